"""Stored structures as scenes for the viewer, as pictures and as files."""

from collections.abc import Sequence

from flask import Blueprint, Response, jsonify, render_template

from qsdb.api.exhibits import NoAtoms, stored_exhibit, stored_exhibits
from qsdb.api.gallery import Gallery
from qsdb.plots.molstar import molstar_scene
from qsdb.plots.picture import draw, encoded
from qsdb.plots.scene import Scene, legend_of
from qsdb.store.light import check_whole
from qsdb.web import arguments
from qsdb.web.site import database, revalidated
from qsdb.web.tables import attachment

MMCIF = "chemical/x-mmcif"
PICTURE_SIZE = 360

pages = Blueprint("structures", __name__)


@pages.get("/scene/<path:id>")
@revalidated
def scene(id: str) -> Response:
    return scene_response([_scene(id)])


@pages.get("/picture/<path:id>")
@revalidated
def picture(id: str) -> Response:
    try:
        image = draw(_scene(id), size=PICTURE_SIZE)
    except NoAtoms:
        return Response(render_template("no_atoms.svg"), mimetype="image/svg+xml")
    return Response(encoded(image, "webp"), mimetype="image/webp")


@pages.get("/coordinates/<path:id>")
def coordinates(id: str) -> Response:
    check_whole(database().connection)
    exhibit = stored_exhibit(database(), id)
    return attachment(exhibit.mmcif(), f"{exhibit.name}.cif", MMCIF)


def scene_response(scenes: Sequence[Scene]) -> Response:
    tree, models = molstar_scene(scenes)
    legend = list(legend_of(scenes).items())
    return jsonify(
        tree=tree,
        models=models,
        legend=legend,
        radius=max(each.radius for each in scenes),
        half_width=max(each.half_width for each in scenes),
    )


def _scene(id: str) -> Scene:
    """`on` names the one whose orientation and colours it takes."""
    exhibits = stored_exhibits(database(), list(dict.fromkeys([arguments.text("on") or id, id])))
    return Gallery.of(database(), exhibits).scene(exhibits[-1], exhibits[0])

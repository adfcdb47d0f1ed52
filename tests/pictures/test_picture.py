from dataclasses import replace

import numpy as np
import pytest
from PIL import Image

import qsdb
from qsdb.api.exhibits import Exhibit
from qsdb.api.gallery import Gallery
from qsdb.plots import palette
from qsdb.plots.palette import Molecule, Palette, rgb
from qsdb.plots.picture import common_widths, draw
from qsdb.plots.scene import legend_of, place


def upright(structure):
    return Gallery(others=[structure]).scene(Exhibit("it", structure, structure.assemblies[0]))


def share_of_hue(image, colour):
    """Shading changes a pixel's brightness, and leaves the direction of its colour."""
    pixels = np.asarray(image).reshape(-1, 4).astype(float)
    solid, wanted = pixels[pixels[:, 3] == 255, :3] + 0.01, np.array(rgb(colour))
    return (solid @ wanted / np.linalg.norm(solid, axis=1) / np.linalg.norm(wanted) > 0.999).mean()


def test_the_picture_covers_the_atoms_and_nothing_else(sample_structure):
    scene, size = upright(sample_structure("1ubi")), 100
    xy = place(scene.chains[0].xyz, scene.assembly.operators)[0, :, :2]
    centres = (np.arange(size) + 0.5 - size / 2) * 2 * scene.half_width / size
    gaps = np.hypot(centres[None, :, None] - xy[:, 0], -centres[:, None, None] - xy[:, 1]).min(axis=2)
    alpha = np.asarray(draw(scene, size=size))[..., 3]
    assert (alpha[gaps < 0.8] == 255).all() and (alpha[gaps > 2.6] == 0).all()


def test_the_nearer_chain_hides_the_farther(sample_structure):
    structure = sample_structure("1ubi")
    scene = upright(structure)
    for lift, seen in ((60, "#0000ff"), (-60, "#ff0000")):
        operators = np.repeat(scene.assembly.operators, 2, axis=0)
        operators[1, 2, 3] += lift
        pair = replace(scene.assembly, chains=np.array([0, 0]), operators=operators, copy_ids=("A", "B"))
        assert share_of_hue(draw(replace(scene, assembly=pair, colours=["#ff0000", "#0000ff"]), size=60), seen) == 1


@pytest.mark.parametrize(
    ("entry_id", "colour", "name"), [("1lcd", palette.NUCLEIC_ACID, "DNA"), ("19hc", palette.LIGAND, "HEM")]
)
def test_nucleic_acids_and_ligands_are_shown_and_additives_are_not(sample_structure, entry_id, colour, name):
    scene = upright(sample_structure(entry_id))
    assert legend_of([scene])[colour] == name
    assert share_of_hue(draw(scene, size=120), colour) > 0.01


def test_a_capsid_is_round_and_has_a_colour_for_each_protein(sample_structure):
    scene = upright(sample_structure("3nap"))
    image = draw(scene, size=120)
    assert 0.6 < (np.asarray(image)[..., 3] > 0).mean() < np.pi / 4
    assert len(scene.proteins) == 3 and all(share_of_hue(image, colour) > 0.1 for colour in scene.proteins)


def test_constructs_share_a_colour_and_mature_chains_do_not():
    b_chain, a_chain = "FVNQHLCGSHLVEALYLVCGERGFFYTPKT", "GIVEQCCTSICSLYQLENYCN"
    sequences = b_chain, b_chain[:20], a_chain, a_chain.replace("TSI", "ASV")
    legend = Palette().legend(Molecule("Insulin", sequence) for sequence in sequences)
    assert list(legend.values()) == ["Insulin (30 aa)", "Insulin (21 aa)"]
    palette = Palette(Molecule("Insulin", sequence) for sequence in sequences)
    assert list(palette.legend([Molecule("Insulin", b_chain + a_chain)]).values()) == ["Insulin (51 aa)"]


def test_structures_share_a_scale_unless_one_would_be_a_speck():
    assert common_widths([30, 20]) == [30, 30]
    assert common_widths([300, 18]) == [300, 40]


def test_the_command_and_the_notebook_show_it(cli, sample_db, sample_file, tmp_path):
    assert cli("view", "1hvr", sample_file("4e43"), "-o", tmp_path / "two.png", "--db", sample_db).status == 0
    assert share_of_hue(Image.open(tmp_path / "two.png"), palette.PROTEIN_COLOURS[0]) > 0.05
    assert qsdb.view("1hvr-1", db=sample_db)._repr_png_().startswith(b"\x89PNG")
    assert "has no assembly 7" in cli("view", "1hvr-7", "-o", tmp_path / "no.png", "--db", sample_db).err

"""The pictures of structures in reports."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import polars as pl

from qsdb.api.exhibits import stored_exhibits
from qsdb.api.gallery import Gallery
from qsdb.api.state_pictures import captions, example_of
from qsdb.errors import InputError
from qsdb.plots.cards import Card, CardGroup
from qsdb.plots.page import Section
from qsdb.plots.scene import Scene
from qsdb.plots.wording import readable, shape
from qsdb.row_text import capitalised, counted
from qsdb.store.connection import Database
from qsdb.templates.summary import likely_structures

MAX_PICTURES = 24
TEMPLATES_OF_A_REGION = 3


def state_pictures(database: Database, rows: pl.DataFrame, *, share_colours: bool = True) -> list[Section]:
    """Of the supported states among some rows of `qsdb.states`; or else of those that were deposited."""
    is_supported = rows["is_supported"].any()
    states = rows.filter("is_supported") if is_supported else rows
    complexes = [each.to_dicts() for each in states.head(MAX_PICTURES).partition_by("complex_id")]
    scenes = _scenes(database, [list(map(example_of, each)) for each in complexes], share_colours)
    groups = []
    for own, drawn in zip(complexes, scenes, strict=True):
        cards = [
            Card(state["state_id"], capitalised(state["label"]), lines, scene)
            for state, lines, scene in zip(own, captions(database, own), drawn, strict=True)
        ]
        groups.append(CardGroup(own[0]["complex_id"], readable(own[0]["complex"]), cards))
    text = "A complex's states are in one orientation, and the copies of a protein in shades of one colour."
    if len(states) > MAX_PICTURES:
        text += f" These are the first {MAX_PICTURES} of {len(states):,}."
    return [Section("pictures", "The states" if is_supported else "What was deposited", text, groups)] if groups else []


def template_pictures(database: Database, templates: pl.DataFrame) -> list[Section]:
    """Of the likeliest structures of each region."""
    likeliest = likely_structures(templates).group_by("region", maintain_order=True).head(TEMPLATES_OF_A_REGION)
    regions = [each.to_dicts() for each in likeliest.head(MAX_PICTURES).partition_by("region")]
    groups = []
    with suppress(InputError):  # the rows may come from another database
        scenes = _scenes(database, [[row["assembly_id"] for row in own] for own in regions], False)
        for own, drawn in zip(regions, scenes, strict=True):
            cards = [_template_card(row, scene) for row, scene in zip(own, drawn, strict=True)]
            heading = f"Region {own[0]['region']}, residues {own[0]['region_ranges']}"
            groups.append(CardGroup(heading, heading, cards))
    text = "The best template of each, with all that is bound to it."
    return [Section("pictures", "The likeliest structures", text, groups)] if groups else []


def _template_card(row: dict[str, Any], scene: Scene | None) -> Card:
    title = "Monomer" if row["chain_count"] == 1 else shape(row["stoichiometry"])
    lines = [f"{row['support']:.0%} support, from {counted(row['templates'], 'template')}"]
    lines.append(f"{row['assembly_id']}, {row['identity']:.0%} identical")
    return Card(f"{row['assembly_id']} {row['region']}", title, lines, scene)


def _scenes(database: Database, groups: Sequence[Sequence[str]], share_colours: bool) -> list[list[Scene | None]]:
    """Each group in one orientation; None for a structure whose atoms are not stored."""
    ids = [id for group in groups for id in group]
    exhibits = {id: each for id, each in zip(ids, stored_exhibits(database, ids), strict=True) if each.atom_count}
    shared = Gallery.of(database, list(exhibits.values())) if share_colours else None
    scenes = []
    for group in groups:
        own = {id: exhibits[id] for id in group if id in exhibits}
        gallery = shared or Gallery.of(database, list(own.values()))
        drawn = dict(zip(own, gallery.aligned(list(own.values())), strict=True)) if own else {}
        scenes.append([drawn.get(id) for id in group])
    return scenes

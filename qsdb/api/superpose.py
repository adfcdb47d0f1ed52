"""Two assemblies, or two states, laid on each other."""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import replace
from itertools import count, product
from pathlib import Path
from string import ascii_uppercase
from typing import Any

import numpy as np
import polars as pl

from qsdb.api.inputs import Input
from qsdb.csv_text import csv_text
from qsdb.errors import InputError
from qsdb.files import PathLike
from qsdb.outputs import check_unused, replacing
from qsdb.scoring.graph import Graph
from qsdb.scoring.superposition import OwnContact, Side, fit_core, match_residues, own_contacts
from qsdb.states.viewer import Site, chimerax_script, pymol_script
from qsdb.structure.model import IDENTITY, Assembly
from qsdb.structure.operators import compose
from qsdb.structure.write import mmcif_block, to_gemmi

MAX_RESIDUES = 1_000_000  # in an assembly; a ribosome has 12,000

_SCRIPTS = {".pml": pymol_script, ".cxc": chimerax_script}
_COLUMNS = [f"{name}_{end}" for end in "ab" for name in ("copy", "chain", "number", "residue")]


def write_superposition(
    inputs: Sequence[Input],
    graphs: Sequence[Graph],
    mapping: Mapping[str, str],
    output: PathLike,
    *,
    by_position: bool,
    overwrite: bool,
) -> dict[str, Any]:
    """Lay the second on the first, given the `mapping` of their score. In the files, mapped chains share a name."""
    script = Path(output).expanduser()
    if script.suffix.lower() not in _SCRIPTS:
        raise InputError(f"cannot write {output}; end its name with .pml for PyMOL or .cxc for ChimeraX")
    stem = re.sub(r"[^A-Za-z0-9_.-]", "_", script.stem)  # plain enough to stand in a command
    files = [script.with_name(f"{stem}_{end}") for end in ("first.cif", "second.cif", "contacts.tsv")]
    check_unused(script, *files, overwrite=overwrite)
    sides = list(map(_side, inputs))
    matches = match_residues(sides[0], sides[1], mapping, by_position=by_position)
    try:
        fit = fit_core(matches)
    except InputError as error:
        raise InputError(f"cannot superpose {inputs[0].name} and {inputs[1].name}: {error}") from None
    names = _chain_names(sides[0].assembly, sides[1].assembly, mapping)
    contacts = [sorted(own_contacts(graphs[k], matches, k), key=lambda each: each.distance) for k in (0, 1)]
    rows = [list(_contact_rows(*each)) for each in zip(inputs, sides, names, contacts, strict=True)]
    sites = [[(row.pop("site_a"), row.pop("site_b")) for row in own] for own in rows]
    table = pl.DataFrame(
        rows[0] + rows[1], ["only_in", *_COLUMNS, "distance", "other_distance"], infer_schema_length=None
    )
    texts = [
        "\n".join(_SCRIPTS[script.suffix.lower()](files[:2], sites)) + "\n",
        _mmcif(inputs[0], sides[0].assembly, names[0], IDENTITY),
        _mmcif(inputs[1], sides[1].assembly, names[1], fit.operator),
        csv_text(table, separator="\t", float_precision=2),
    ]
    with ExitStack() as stack:
        for path, text in zip([script, *files], texts, strict=True):
            stack.enter_context(replacing(path, overwrite=overwrite)).write_text(text, encoding="utf-8")
    facts = {"rmsd": fit.rmsd, "fitted": fit.fitted, "compared": fit.compared}
    return facts | {"only_in_a": len(rows[0]), "only_in_b": len(rows[1])}


def _side(given: Input) -> Side:
    chains, assembly = given.structure.chains, given.assembly()
    size = sum(len(chains[index].positions) for index in assembly.chains.tolist())
    if size > MAX_RESIDUES:
        raise InputError(f"{given.name} has {size:,} residues, and a superposition is of {MAX_RESIDUES:,} at most")
    return Side(chains, assembly)


def _chain_names(first: Assembly, second: Assembly, mapping: Mapping[str, str]) -> list[dict[str, str]]:
    """By copy id, for each. Letters alone are safe in both viewers' commands."""
    free = ("".join(letters) for size in count(1) for letters in product(ascii_uppercase, repeat=size))
    own = {copy_id: next(free) for copy_id in first.copy_ids}
    return [own, {copy_id: own[mapping[copy_id]] if copy_id in mapping else next(free) for copy_id in second.copy_ids}]


def _contact_rows(
    given: Input, side: Side, names: Mapping[str, str], contacts: Sequence[OwnContact]
) -> Iterator[dict[str, Any]]:
    chains = dict(zip(side.assembly.copy_ids, map(side.chains.__getitem__, side.assembly.chains), strict=True))
    for contact in contacts:
        row = {"only_in": given.name, "distance": contact.distance, "other_distance": contact.other_distance}
        for end, (copy_id, position) in zip("ab", contact.residues, strict=True):
            chain = chains[copy_id]
            k = np.searchsorted(chain.positions, position)
            code = chr(chain.insertion_codes[k])
            number = f"{chain.auth_numbers[k]}{code if code.isascii() and code.isalpha() else ''}"
            row |= {f"copy_{end}": copy_id, f"chain_{end}": names[copy_id], f"number_{end}": number}
            row[f"residue_{end}"] = (chain.sequence or chain.nucleotides)[position]
            row[f"site_{end}"] = Site(names[copy_id], number, "C3'" if chain.nucleotides else "CA")
        yield row


def _mmcif(given: Input, assembly: Assembly, names: Mapping[str, str], motion: np.ndarray) -> str:
    moved = replace(
        assembly,
        operators=compose(motion, assembly.operators),
        copy_ids=tuple(map(names.__getitem__, assembly.copy_ids)),
        ligands=tuple(each._replace(operator=compose(motion, each.operator)) for each in assembly.ligands),
    )
    structure = given.structure
    model = to_gemmi(structure.chains, moved, name=structure.entry_id, title=structure.title, ligands=structure.ligands)
    return mmcif_block(model).as_string()

"""Scripts that show an interface in PyMOL or ChimeraX, with their coordinates in a file beside them."""

import re
from pathlib import Path

import numpy as np

from qsdb.errors import InputError
from qsdb.interface.bridges import LigandSites
from qsdb.interface.burial import MIN_BURIED, Side
from qsdb.interface.companions import with_ligands, with_polymers
from qsdb.interface.whole import WholeSurvey
from qsdb.outputs import check_unused, replacing
from qsdb.structure.ligands import TOUCH
from qsdb.structure.model import IDENTITY, Assembly
from qsdb.structure.write import mmcif_block, to_gemmi

# For each chain: the rest, the interface's rim, and its core.
_COLOURS = {"A": ("lightblue", "skyblue", "blue"), "B": ("wheat", "orange", "red")}
_OTHERS_COLOUR = "gray"


def script_files(script: Path, *, overwrite: bool) -> tuple[Path, Path]:
    """The script and its coordinates, whose name is plain enough to stand in a command."""
    if script.suffix.lower() not in (".pml", ".cxc"):
        raise InputError(f"cannot write {script}; end its name with .pml for PyMOL or .cxc for ChimeraX")
    files = script, script.with_name(re.sub(r"[^A-Za-z0-9_.-]", "_", script.stem) + "_interface.cif")
    check_unused(*files, overwrite=overwrite)
    return files


def write_script(found: WholeSurvey, sites: LigandSites, index: int, script: Path, *, overwrite: bool = False) -> None:
    """The chains of an interface are named A and B, and keep their author numbers.

    The nucleic acids, peptides and ligands that go with them are written too.
    """
    _, coordinates = script_files(script, overwrite=overwrite)
    interface, burial = found.interfaces[index], found.burials[index]
    if burial is None:
        raise InputError("an interface of a trace has no surface to show; choose another with --interface")
    sides = {"A": burial.first, "B": burial.second}
    chains = np.array([interface.chain_a, interface.chain_b])
    pair = Assembly("1", chains, np.array([IDENTITY, interface.operator]), tuple(sides))
    bridges = sites.bridges(interface)
    scene = with_ligands(with_polymers(pair, found), sites, bridges)
    structure = to_gemmi(found.chains, scene, name="interface", ligands=sites.ligands)
    lines = (_pymol if script.suffix.lower() == ".pml" else _chimerax)(sides, coordinates, has_bridges=bool(bridges))
    with replacing(script, overwrite=overwrite) as text, replacing(coordinates, overwrite=overwrite) as atoms:
        atoms.write_text(mmcif_block(structure).as_string(), encoding="utf-8")
        text.write_text("\n".join(lines) + "\n")


def _pymol(sides: dict[str, Side], coordinates: Path, *, has_bridges: bool) -> list[str]:
    lines = ["python", f"cmd.load({str(coordinates.absolute())!a}, 'interface')", "python end", "as cartoon, interface"]
    lines += [f"color {_OTHERS_COLOUR}, interface and polymer", "set cartoon_ring_mode, 3, interface"]
    polymers = {chain: f"interface and polymer and chain {chain}" for chain in sides}
    for chain, side in sides.items():
        lines.append(f"color {_COLOURS[chain][0]}, {polymers[chain]}")
        for part, colour, residues in _parts(chain, side):
            numbers = "+".join(residues).replace("-", "\\-")
            lines.append(f"select {part}, {polymers[chain]} and resi {numbers}")
            lines += [f"show sticks, {part}", f"color {colour}, {part}"]
    if has_bridges:
        near = [f"(byres ((interface and not polymer) within {TOUCH:g} of ({own})))" for own in polymers.values()]
        lines.append(f"select bridges, {' and '.join(near)} and not polymer")
        lines += ["show sticks, bridges", "show spheres, bridges and inorganic", "color green, bridges and elem C"]
    bonds = f"distance polar_contacts, {polymers['A']}, {polymers['B']}, mode=2"
    return [*lines, bonds, "hide labels, polar_contacts", "deselect", "orient interface"]


def _chimerax(sides: dict[str, Side], coordinates: Path, *, has_bridges: bool) -> list[str]:
    lines = [f"open ./{coordinates.name}", "hide last-opened atoms", "cartoon last-opened"]
    lines += [f"color last-opened & (protein | nucleic) {_OTHERS_COLOUR}", "show last-opened & nucleic atoms"]
    lines.append("nucleotides last-opened atoms")
    polymers = {chain: f"last-opened & (protein | nucleic) & /{chain}" for chain in sides}
    for chain, side in sides.items():
        lines.append(f"color {polymers[chain]} {_COLOURS[chain][0]}")
        for part, colour, residues in _parts(chain, side):
            lines.append(f"name frozen {part} {polymers[chain]}:{','.join(residues)}")
            lines += [f"show {part} atoms", f"style {part} stick", f"color {part} {colour}"]
    if has_bridges:
        near = " & ".join(f"(({own}) :<{TOUCH:g})" for own in polymers.values())
        lines.append(f"name frozen bridges last-opened & (ligand | ions) & {near}")
        lines += ["show bridges atoms", "color bridges & C green"]
    return [*lines, "hbonds last-opened & /A restrict /B", "view last-opened"]


def _parts(chain_id: str, side: Side) -> list[tuple[str, str, list[str]]]:
    """The name, colour and author numbers of a side's rim and core, unless they are empty."""
    chain = side.surface.chain
    codes = [chr(code) if chr(code).isalpha() and code < 128 else "" for code in chain.insertion_codes.tolist()]
    parts = zip(
        ("rim", "core"), _COLOURS[chain_id][1:], ((side.buried > MIN_BURIED) & ~side.is_core, side.is_core), strict=True
    )
    return [
        (f"{name}_{chain_id}", colour, [f"{chain.auth_numbers[k]}{codes[k]}" for k in np.flatnonzero(is_in)])
        for name, colour, is_in in parts
        if is_in.any()
    ]

"""Scripts that show an interface in PyMOL or ChimeraX, with the two chains in a file beside them."""

import re
from pathlib import Path

import numpy as np

from qsdb.errors import InputError
from qsdb.interface.burial import MIN_BURIED, Burial, Side
from qsdb.outputs import check_unused, replacing
from qsdb.structure.model import IDENTITY, Assembly
from qsdb.structure.write import mmcif_block, to_gemmi

# For each chain: the rest, the interface's rim, and its core.
_COLOURS = {"A": ("lightblue", "skyblue", "blue"), "B": ("wheat", "orange", "red")}


def script_files(script: Path, *, overwrite: bool) -> tuple[Path, Path]:
    """The script and its coordinates, whose name is plain enough to stand in a command."""
    if script.suffix.lower() not in (".pml", ".cxc"):
        raise InputError(f"cannot write {script}; end its name with .pml for PyMOL or .cxc for ChimeraX")
    files = script, script.with_name(re.sub(r"[^A-Za-z0-9_.-]", "_", script.stem) + "_interface.cif")
    check_unused(*files, overwrite=overwrite)
    return files


def write_script(burial: Burial, script: Path, *, overwrite: bool = False) -> None:
    """The chains are named A and B, and keep their author numbers."""
    _, coordinates = script_files(script, overwrite=overwrite)
    sides = {"A": burial.first, "B": burial.second}
    pair = Assembly("1", np.arange(2), np.array([IDENTITY, burial.operator]), tuple(sides))
    structure = to_gemmi([side.surface.chain for side in sides.values()], pair, name="interface")
    lines = (_pymol if script.suffix.lower() == ".pml" else _chimerax)(sides, coordinates)
    with replacing(script, overwrite=overwrite) as text, replacing(coordinates, overwrite=overwrite) as atoms:
        atoms.write_text(mmcif_block(structure).as_string())
        text.write_text("\n".join(lines) + "\n")


def _pymol(sides: dict[str, Side], coordinates: Path) -> list[str]:
    lines = ["python", f"cmd.load({str(coordinates.absolute())!a}, 'interface')", "python end", "as cartoon, interface"]
    for chain, side in sides.items():
        lines.append(f"color {_COLOURS[chain][0]}, interface and chain {chain}")
        for part, colour, residues in _parts(chain, side):
            numbers = "+".join(residues).replace("-", "\\-")
            lines.append(f"select {part}, interface and chain {chain} and resi {numbers}")
            lines += [f"show sticks, {part}", f"color {colour}, {part}"]
    bonds = "distance polar_contacts, interface and chain A, interface and chain B, mode=2"
    return [*lines, bonds, "hide labels, polar_contacts", "deselect", "orient interface"]


def _chimerax(sides: dict[str, Side], coordinates: Path) -> list[str]:
    lines = [f"open ./{coordinates.name}", "hide last-opened atoms", "cartoon last-opened"]
    for chain, side in sides.items():
        lines.append(f"color last-opened & /{chain} {_COLOURS[chain][0]}")
        for part, colour, residues in _parts(chain, side):
            lines.append(f"name frozen {part} last-opened & /{chain}:{','.join(residues)}")
            lines += [f"show {part} atoms", f"style {part} stick", f"color {part} {colour}"]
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

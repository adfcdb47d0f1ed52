"""PyMOL and ChimeraX scripts that show two superposed assemblies, and the contacts that only one of them has."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

DRAWN_CONTACTS = 50  # of each assembly, the closest; the residues of all are coloured

_NAMES = ("assembly_1", "assembly_2")
_COLOURS = (("lightblue", "blue"), ("wheat", "red"))  # of an assembly, and of its own contacts


class Site(NamedTuple):
    """A residue, in words that are safe in a command."""

    chain: str
    number: str  # with any insertion code
    atom: str


Contacts = Sequence[tuple[Site, Site]]  # the closest first


def pymol_script(files: Sequence[Path], contacts: Sequence[Contacts]) -> list[str]:
    lines = []
    for name, file, own, (pale, strong) in zip(_NAMES, files, contacts, _COLOURS, strict=True):
        lines += ["python", f"cmd.load({str(file.absolute())!a}, '{name}')", "python end"]
        lines += [f"as cartoon, {name} and polymer", f"color {pale}, {name} and polymer", f"select only_{name}, none"]
        for chain, numbers in _by_chain(own).items():
            residues = "+".join(numbers).replace("-", "\\-")
            lines.append(
                f"select only_{name}, only_{name} or ({name} and polymer and chain {chain} and resi {residues})"
            )
        lines.append(f"color {strong}, only_{name}")
        for pair in own[:DRAWN_CONTACTS]:
            ends = [f"{name} and chain {s.chain} and resi {s.number} and name {s.atom}" for s in pair]
            lines.append(f"distance contacts_{name}, {', '.join(ends)}".replace("resi -", "resi \\-"))
        if own:
            lines += [f"hide labels, contacts_{name}", f"color {strong}, contacts_{name}"]
    return [*lines, "deselect", "set dash_radius, 0.08", f"orient {' or '.join(_NAMES)}"]


def chimerax_script(files: Sequence[Path], contacts: Sequence[Contacts]) -> list[str]:
    lines = []
    for name, file, own, (pale, strong) in zip(_NAMES, files, contacts, _COLOURS, strict=True):
        lines += [f"open ./{file.name} name {name}", "hide last-opened & (protein | nucleic) atoms"]
        lines += ["cartoon last-opened", f"color last-opened & (protein | nucleic) {pale}"]
        if own:
            residues = "".join(f"/{chain}:{','.join(numbers)}" for chain, numbers in _by_chain(own).items())
            lines.append(f"name frozen only_{name} last-opened & (protein | nucleic) & {residues}")
            lines.append(f"color only_{name} {strong}")
        for pair in own[:DRAWN_CONTACTS]:
            ends = "".join(f"/{site.chain}:{site.number}@{site.atom}" for site in pair)
            lines.append(f"pbond last-opened & {ends} color {strong} name contacts_{name}")
    return [*lines, "view"]


def _by_chain(contacts: Contacts) -> dict[str, list[str]]:
    numbers: dict[str, dict[str, None]] = defaultdict(dict)
    for pair in contacts:
        for site in pair:
            numbers[site.chain][site.number] = None
    return {chain: list(own) for chain, own in sorted(numbers.items())}

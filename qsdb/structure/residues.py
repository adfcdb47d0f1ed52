"""What residue and atom names mean, in the PDB and in simulation packages."""

from functools import cache

import gemmi
import numpy as np

from qsdb.sequence.alphabet import LETTERS, RESIDUE_NAMES
from qsdb.structure.model import ATOM_NAMES

NUCLEOTIDE, OTHER = "+", "?"
ELEMENTS = (*(gemmi.Element(number).name for number in range(119)), "D")  # as gemmi numbers them, from X
SYNONYM = 64  # added to an atom's code where its name is not the PDB's, and gives way to one that is

SIDE_CHAINS = {
    "A": "CB",
    "R": "CB CG CD NE CZ NH1 NH2",
    "N": "CB CG OD1 ND2",
    "D": "CB CG OD1 OD2",
    "C": "CB SG",
    "Q": "CB CG CD OE1 NE2",
    "E": "CB CG CD OE1 OE2",
    "G": "",
    "H": "CB CG ND1 CD2 CE1 NE2",
    "I": "CB CG1 CG2 CD1",
    "L": "CB CG CD1 CD2",
    "K": "CB CG CD CE NZ",
    "M": "CB CG SD CE",
    "F": "CB CG CD1 CD2 CE1 CE2 CZ",
    "P": "CB CG CD",
    "S": "CB OG",
    "T": "CB OG1 CG2",
    "W": "CB CG CD1 CD2 NE1 CE2 CE3 CZ2 CZ3 CH2",
    "Y": "CB CG CD1 CD2 CE1 CE2 CZ OH",
    "V": "CB CG1 CG2",
    "X": "CB",
}
_ATOM_SYNONYMS = {
    "O": ("OT1", "OC1", "O1"),
    "OXT": ("OT2", "OC2", "O2"),
    "SD": ("SE",),
    "SG": ("SE",),
    "CD1": ("CD",),
}

# Protonation and bonding states in AMBER, CHARMM and GROMOS.
_SIMULATION_NAMES = {
    name: letter
    for letter, names in {
        "H": "HID HIE HIP HSD HSE HSP HISA HISB HISD HISE HISH",
        "C": "CYX CYM CYSH CYS2",
        "D": "ASH ASPH ASPP",
        "E": "GLH GLUH GLUP",
        "K": "LYN LSN LYSH",
    }.items()
    for name in names.split()
}
# AMBER's terminal and RNA names, and CHARMM's. Its free bases, which share some of those, have no sugar.
SIMULATION_BASES = {f"{kind}{base}{end}": base for kind in "DR" for base in "ACGTU" for end in "35"}
SIMULATION_BASES |= {f"{base}{end}": base for base in "ACGU" for end in "35"} | {f"R{base}": base for base in "ACGU"}
SIMULATION_BASES |= {"T": "T", "ADE": "A", "CYT": "C", "GUA": "G", "THY": "T", "URA": "U"}
D_RESIDUE_NAMES = (
    *("DAL", "DAR", "DSG", "DAS", "DCY", "DGN", "DGL", "GLY", "DHI", "DIL"),
    *("DLE", "DLY", "MED", "DPN", "DPR", "DSN", "DTH", "DTR", "DTY", "DVA", "UNK"),
)
_LETTER_OF = (
    dict(zip(D_RESIDUE_NAMES, LETTERS.lower() + "X", strict=True))
    | dict(zip(RESIDUE_NAMES, LETTERS + "X", strict=True))
    | _SIMULATION_NAMES
    | {"SEC": "C", "PYL": "K"}
)


@cache
def residue_letter(name: str) -> str:
    """The parent amino acid's letter (lower case for a D-amino acid), NUCLEOTIDE or OTHER."""
    name = name.upper()
    if name in _LETTER_OF:
        return _LETTER_OF[name]
    if len(name) == 4 and name[0] in "NC" and name[1:] in _LETTER_OF:  # AMBER's terminal residues
        return _LETTER_OF[name[1:]]
    if name in SIMULATION_BASES:
        return NUCLEOTIDE
    known = gemmi.find_tabulated_residue(name)
    if known and known.is_amino_acid():
        return letter if (letter := known.one_letter_code.upper()) in LETTERS else "X"
    return NUCLEOTIDE if known and known.is_nucleic_acid() else OTHER


@cache
def is_plain_amino_acid(name: str) -> bool:
    """Whether a name says no more than its letter does: one of the twenty, of either hand, or UNK."""
    name = name.upper()
    is_terminal = len(name) == 4 and name[0] in "NC" and name[1:] in _LETTER_OF
    return is_terminal or (name in _LETTER_OF and name not in ("SEC", "PYL"))


def packed(name: str) -> int:
    """A name as the integer that its eight bytes in a gemmi.FlatStructure make."""
    return int.from_bytes(name.encode(), "little")


def _atom_table() -> tuple[np.ndarray, np.ndarray]:
    names, codes = np.full((21, 32), -1, np.int64), np.zeros((21, 32), np.uint8)
    for row, letter in enumerate(LETTERS + "X"):
        own = ["N", "CA", "C", "O", *SIDE_CHAINS[letter].split(), "OXT"]
        spellings = [(name, name) for name in own]
        spellings += [(synonym, name) for name in own for synonym in _ATOM_SYNONYMS.get(name, ())]
        names[row, : len(spellings)] = [packed(spelling) for spelling, _ in spellings]
        codes[row, : len(spellings)] = [ATOM_NAMES.index(name) + SYNONYM * (text != name) for text, name in spellings]
    return names, codes


# For each residue type, the packed names that its atoms go by (ended by -1), and their indexes in ATOM_NAMES.
ATOM_SPELLINGS, ATOM_CODES = _atom_table()

"""The plain data that every other module works on.

Lengths are in Å. An operator is a (3, 4) float64 array: a rotation, then a translation in the last column.
"""

from dataclasses import dataclass
from datetime import date
from functools import cached_property
from typing import TYPE_CHECKING, Literal, NamedTuple

import numpy as np

from qsdb.sequence.alphabet import UNKNOWN, encode

if TYPE_CHECKING:
    from qsdb.structure.identity import Identity

MIN_LENGTH = 20  # observed residues of a chain that counts
MAX_COORDINATE = 1e6

IDENTITY = np.eye(3, 4)

ChainKind = Literal["protein", "peptide", "trace", "nucleic_acid", "other"]
LigandKind = Literal["ligand", "metal", "glycan"]

# Heavy atoms of the twenty amino acids. An atom is stored as its index here.
ATOM_NAMES = (
    *("N", "CA", "C", "O", "CB", "CG", "CG1", "CG2", "OG", "OG1", "SG", "CD", "CD1", "CD2", "ND1", "ND2", "OD1", "OD2"),
    *("SD", "CE", "CE1", "CE2", "CE3", "NE", "NE1", "NE2", "OE1", "OE2", "CH2", "NH1", "NH2", "OH", "CZ", "CZ2"),
    *("CZ3", "NZ", "OXT"),
)
N, CA, C, O, CB = range(5)  # noqa: E741
# Those, and then the heavy atoms of nucleotides.
POLYMER_ATOM_NAMES = (
    *ATOM_NAMES,
    *("OP3", "P", "OP1", "OP2", "O5'", "C5'", "C4'", "O4'", "C3'", "O3'", "C2'", "O2'", "C1'"),
    *("N9", "C8", "N7", "C5", "C7", "C6", "N6", "O6", "N1", "C2", "N2", "O2", "N3", "C4", "N4", "O4"),
)


class Monomer(NamedTuple):
    """A residue as its file has it, with its A heavy atoms in their first conformer."""

    name: str  # its component id, such as MSE or HEM
    position: int  # index in its chain's sequence; -1 in a ligand
    auth_number: int
    insertion_code: int  # ASCII, a space for none
    atom_names: list[str]
    elements: np.ndarray  # (A,) uint8: atomic numbers, 0 where unknown
    xyz: np.ndarray  # (A, 3) float64
    b_factors: np.ndarray  # (A,) float32


@dataclass(frozen=True, eq=False)
class Ligand:
    """A molecule that is no polymer chain and no water: one residue, or the sugars of a glycan."""

    auth_chain_id: str
    name: str  # empty where the file gives none
    kind: LigandKind
    residues: tuple[Monomer, ...]

    @property
    def xyz(self) -> np.ndarray:
        if len(self.residues) == 1:
            return self.residues[0].xyz
        return np.concatenate([each.xyz for each in self.residues])


@dataclass(frozen=True, eq=False)
class Chain:
    """A deposited polymer chain: first model, first conformer.

    Its arrays hold R observed amino acids or nucleotides with A heavy atoms, a modified one as its parent. A chain of
    neither has none, and nor has a nucleic acid from a database of format 1.
    """

    chain_id: str  # label id in mmCIF, author id in PDB format; unique in its entry
    auth_chain_id: str
    kind: ChainKind  # only "protein" chains count
    sequence: str  # of amino acids, as deposited; X is unknown, and a D-protein is in lower case
    description: str
    positions: np.ndarray  # (R,) int32, rising: index in `sequence`, or in `nucleotides`
    auth_numbers: np.ndarray  # (R,) int32
    insertion_codes: np.ndarray  # (R,) uint8: ASCII, a space for none
    atom_starts: np.ndarray  # (R + 1,) int32: residue r owns atoms atom_starts[r]:atom_starts[r + 1]
    atom_names: np.ndarray  # (A,) uint8: index in POLYMER_ATOM_NAMES
    xyz: np.ndarray  # (A, 3) float64
    b_factors: np.ndarray  # (A,) float32
    cb: np.ndarray  # (R, 3) float64: Cβ, built where it is missing; Cα for glycine; C3′ for a nucleotide
    nucleotides: str = ""  # a nucleic acid's deposited sequence, in place of `sequence`; N is unknown
    is_dna: bool = False
    modified: tuple[Monomer, ...] = ()  # whole, each residue that the arrays lack or hold only as its parent

    @cached_property
    def residue_types(self) -> np.ndarray:
        """(R,) uint8: index in `alphabet.LETTERS`, or UNKNOWN, as every nucleotide is."""
        if self.nucleotides:
            return np.full(len(self.positions), UNKNOWN, np.uint8)
        return encode(self.sequence)[self.positions]

    @cached_property
    def radius(self) -> float:
        """Radius of gyration of the Cβ atoms."""
        size = max(len(self.cb), 1)
        center = np.ones(len(self.cb)) @ self.cb / size
        return round(max(float(np.vdot(self.cb, self.cb) / size - center @ center), 0) ** 0.5, 3)

    @cached_property
    def atom_residues(self) -> np.ndarray:
        """(A,) int32: the observed residue, from 0 to R, that each atom belongs to."""
        return np.repeat(np.arange(len(self.positions), dtype=np.int32), np.diff(self.atom_starts))


class PlacedLigands(NamedTuple):
    """The ligands that one operator puts into an assembly."""

    operator: np.ndarray  # (3, 4)
    indexes: np.ndarray  # int32: in Structure.ligands


@dataclass(frozen=True, eq=False)
class Assembly:
    """K chain copies, each a deposited chain and an operator. Chains of every kind are listed."""

    name: str  # "1" for assembly 4hhb-1; it has no hyphen, so that an id has one reading
    chains: np.ndarray  # (K,) int32: index in Structure.chains
    operators: np.ndarray  # (K, 3, 4)
    copy_ids: tuple[str, ...]  # as wwPDB names them: "A", "A-2"
    is_author: bool = False
    is_software: bool = False
    is_helical: bool = False  # as the file declares it
    declared_size: int | None = None  # the file's own count of polymer chains
    ligands: tuple[PlacedLigands, ...] = ()


@dataclass(frozen=True, eq=False)
class Crystal:
    """A lattice. Files with no cell, or a dummy one, have none."""

    cell: tuple[float, ...]  # a, b, c, α, β, γ
    space_group: str  # extended Hermann-Mauguin symbol, as gemmi.SpaceGroup reads it
    fractionalizer: np.ndarray  # (3, 4): deposited to fractional coordinates, right in non-standard frames too
    ncs: np.ndarray  # (M, 3, 4): the operators that complete the asymmetric unit, identity left out


@dataclass(frozen=True, eq=False)
class Structure:
    """One entry, or one of a user's files."""

    entry_id: str
    chains: tuple[Chain, ...]
    assemblies: tuple[Assembly, ...]
    ligands: tuple[Ligand, ...] = ()
    identity: "Identity | None" = None  # in a structure that was read from a file
    title: str = ""
    method: str = ""  # "X-RAY DIFFRACTION"; empty where the file does not say
    resolution: float | None = None
    release_date: date | None = None
    revision_date: date | None = None
    is_obsolete: bool = False  # withdrawn from the archive, or superseded
    pose: int | None = None  # its number, from 1, in a file that holds several
    crystal: Crystal | None = None
    left_out: tuple[tuple[str, str], ...] = ()  # the name of each assembly that cannot be built, and why
    notes: tuple[str, ...] = ()  # what a user should know of how the file was read
    doubtful_chains: tuple[str, ...] = ()  # ids of those that have, or were cut at, a break that may be a missing loop


def why_left_out(chain: Chain, min_length: int = MIN_LENGTH) -> str:
    """Why a chain does not count."""
    return {
        "peptide": f"{len(chain.positions)} observed residues, under the minimum length of {min_length}",
        "trace": "a Cα trace",
        "nucleic_acid": "a nucleic acid",
    }.get(chain.kind, "not a protein")

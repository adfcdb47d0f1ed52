"""What a file gives, in either format, before its chains are told apart."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from datetime import date

import gemmi
import numpy as np

from qsdb.structure.identity import Identity
from qsdb.structure.model import Chain
from qsdb.structure.recipes import Recipe

MAX_ATOMS = 20_000_000


@dataclass(frozen=True, eq=False)
class Source:
    """One data block, or PDB records up to an END. Within a model, atoms' serial numbers rise in the file's order."""

    structure: gemmi.Structure
    is_mmcif: bool
    recipes: list[Recipe]
    crystal_unit: Recipe | None  # the asymmetric unit in the crystal's frame, where operators give it
    revisions: list[date]
    descriptions: Mapping[str, str]  # by entity id in mmCIF, by chain id in PDB format
    component_names: Mapping[str, str]  # of ligands, by component id
    identify: Callable[[Sequence[Chain]], Identity]  # what the header says of the chains, once they are known
    is_deposited: bool  # it has records that only the archive's curators add
    is_obsolete: bool
    is_helical: bool  # a helical reconstruction
    segments: np.ndarray | None = None  # by serial number: a code for the atom's segment id
    ter_counts: np.ndarray | None = None  # by serial number: the TER records before the atom

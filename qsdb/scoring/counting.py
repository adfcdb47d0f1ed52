"""Which chains a score counts."""

from dataclasses import dataclass

import numpy as np

from qsdb.structure.model import MIN_LENGTH, Chain, why_left_out
from qsdb.structure.nucleotides import C3

# Observed residues, as in OpenStructure.
MIN_PEPTIDE = 6
MIN_NUCLEOTIDES = 4


@dataclass(frozen=True)
class Counting:
    """Every polymer, or else the proteins of the paper's definition. `min_length` replaces all the usual minimums."""

    proteins_only: bool = False
    min_length: int | None = None

    @property
    def min_amino_acids(self) -> int:
        """The `min_length` with which chains must be read."""
        if self.min_length is not None:
            return self.min_length
        return MIN_LENGTH if self.proteins_only else MIN_PEPTIDE

    def why_left_out(self, chain: Chain) -> str | None:
        """None for a chain that counts."""
        if chain.kind == "protein":
            return None
        if self.proteins_only or chain.kind in ("peptide", "trace"):
            return why_left_out(chain, self.min_amino_acids)
        if chain.kind != "nucleic_acid":
            return "neither a protein nor a nucleic acid"
        observed = len(chain.positions)
        minimum = MIN_NUCLEOTIDES if self.min_length is None else self.min_length
        if not observed:
            return "a nucleic acid, which a database of format 1 lacks; score its file, or run `qsdb build` on it again"
        if observed < minimum:
            return f"{observed} observed nucleotides, under the minimum length of {minimum}"
        if 2 * np.count_nonzero(chain.atom_names == C3) < observed:
            return "a trace with no C3′ atoms"
        return None

"""What a set of alignments says about interfaces."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np

from qsdb.evolution.alignment import Alignment
from qsdb.evolution.couplings import FOLD_DISTANCE, MIN_SEPARATION, Couplings, find_couplings
from qsdb.evolution.fingerprint import (
    FINGERPRINT_FEATURES,
    Conservation,
    ConservedChain,
    Fingerprint,
    conservation,
    core_contrast,
    fingerprint,
    no_fingerprint,
    residue_distances,
)
from qsdb.evolution.mapping import Placement, another_protein, place
from qsdb.evolution.pairing import pair_by_species
from qsdb.interface.burial import CONTACT_PAIR, Burial
from qsdb.interface.features import COUNT_THRESHOLDS
from qsdb.interface.surface import Surface
from qsdb.structure.model import Chain

MIN_BURIED = 1.0  # Å² that put a residue in the interface
IDENTITY_MARGIN = 0.05  # of identity, below that of the alignment that suits a chain best
MAX_SHARED_COLUMNS = 10  # columns that two chains may share and still be different parts of a query
COVARIATION_FEATURES = ("covariation_pairs", *COUNT_THRESHOLDS, "coupling_mean")
FEATURES = (*FINGERPRINT_FEATURES, "core_variability", *COVARIATION_FEATURES)
NO_ALIGNMENT = "no alignment"


@dataclass(frozen=True, eq=False)
class Covariation:
    """The couplings of an interface's P pairs of touching residues that no chain's own fold explains."""

    pairs: np.ndarray  # (P, 2): observed residue of each chain
    bonds: np.ndarray  # (P,): the bits of `interface.burial`
    scores: np.ndarray  # (P,): 0 where the method finds no coupling
    reason: str | None = None  # why there are none

    @property
    def features(self) -> dict[str, float | None]:
        """Fukasawa and Tomii's counts, among their contact pairs, and the mean score of all pairs."""
        if self.reason:
            return dict.fromkeys(COVARIATION_FEATURES)
        scores = self.scores[self.bonds & CONTACT_PAIR > 0]
        counts = {name: int((scores > threshold).sum()) for name, threshold in COUNT_THRESHOLDS.items()}
        return {"covariation_pairs": len(scores), **counts, "coupling_mean": float(self.scores.mean())}


@dataclass(frozen=True, eq=False)
class Signals:
    """All that the alignments say about one interface."""

    fingerprint: Fingerprint
    core_variability: float | None
    covariation: Covariation

    @property
    def features(self) -> dict[str, float | None]:
        """FEATURES, with None where there is no evidence; the two parts' reasons say why."""
        return self.fingerprint.features | {"core_variability": self.core_variability} | self.covariation.features


def no_signals(reason: str) -> Signals:
    return Signals(no_fingerprint(reason), None, _no_covariation(reason))


def _no_covariation(reason: str | None) -> Covariation:
    return Covariation(np.zeros((0, 2), np.int32), np.zeros(0, np.uint8), np.zeros(0), reason)


class Evidence:
    """Alignments, matched to chains by sequence. The work for a sequence, or a pair of them, is done once."""

    def __init__(self, alignments: Sequence[Alignment], *, method: str = "psicov", seed: int = 0) -> None:
        self.alignments = tuple(alignments)
        self.method = method
        self.seed = seed
        self._placements = lru_cache(1024)(self._find_placements)
        self._conservation = lru_cache(256)(lambda alignment, *span: conservation(alignment.crop(slice(*span))))
        self._couplings = lru_cache(64)(self._find_couplings)
        self._distances = lru_cache(16)(lambda chain: residue_distances(chain.xyz, chain.atom_starts))

    def check(self, sequences: Iterable[str], name: str) -> None:
        """Raise unless each alignment is of one of these sequences, which `name` describes."""
        used = {alignment for sequence in set(sequences) for alignment in self._placements(sequence)}
        for alignment in self.alignments:
            if alignment not in used:
                raise another_protein(alignment, name)

    def signals(self, burial: Burial) -> Signals:
        sides = [(side.surface, side.buried) for side in (burial.first, burial.second)]
        chains = burial.first.surface.chain, burial.second.surface.chain
        covariation = self.covariation(*chains, burial.residue_pairs, burial.residue_bonds)
        return Signals(self.fingerprint(sides), self.core_variability(sides), covariation)

    def conservation(self, sequence: str) -> Conservation | None:
        """Of each position, from the alignment with the most evidence; None if no alignment is of this protein."""
        found = [
            self._conservation(alignment, placement.span.start, placement.span.stop).at(placement.offsets)
            for alignment, placement in self._placements(sequence).items()
        ]
        return max(found, key=lambda each: np.isfinite(each.variability).sum(), default=None)

    def fingerprint(self, chains: Iterable[tuple[Surface, np.ndarray]]) -> Fingerprint:
        """Of an interface or an assembly, given each chain's surface and the area that its residues bury."""
        sides = []
        for surface, buried in chains:
            chain = surface.chain
            if known := self.conservation(chain.sequence):
                residues = known.at(chain.positions)
                sides.append(
                    ConservedChain(residues, surface.relative_areas, buried > MIN_BURIED, self._distances(chain))
                )
        return fingerprint(sides, seed=self.seed) if sides else no_fingerprint(NO_ALIGNMENT)

    def core_variability(self, chains: Iterable[tuple[Surface, np.ndarray]]) -> float | None:
        """The mean of the sides' `core_contrast`."""
        contrasts = []
        for surface, buried in chains:
            if known := self.conservation(surface.chain.sequence):
                weights = buried * (buried / np.maximum(surface.residue_areas, MIN_BURIED)) ** 2
                is_free = surface.is_surface & (buried <= MIN_BURIED)
                contrasts += core_contrast(known.at(surface.chain.positions), weights, is_free).tolist()
        return float(np.mean(contrasts)) if contrasts else None

    def covariation(self, first: Chain, second: Chain, pairs: np.ndarray, bonds: np.ndarray) -> Covariation:
        """Score pairs of observed residues, (P, 2), leaving out those that a chain's own fold explains."""
        couplings, columns_a, columns_b, is_homomer = self.couplings(first.sequence, second.sequence)
        if couplings.scores is None:
            return _no_covariation(couplings.reason)
        columns_a, columns_b = columns_a[first.positions], columns_b[second.positions]
        i, j = columns_a[pairs[:, 0]], columns_b[pairs[:, 1]]
        keep = (i >= 0) & (j >= 0)
        if is_homomer:
            in_fold = np.fmin(_fold_distances(first, columns_a, i, j), _fold_distances(second, columns_b, i, j))
            keep &= (np.abs(i - j) >= MIN_SEPARATION) & (in_fold > FOLD_DISTANCE)
        reason = None if keep.any() else "no pair of touching residues is aligned, and apart within a chain"
        return Covariation(pairs[keep], bonds[keep], np.nan_to_num(couplings.scores[i[keep], j[keep]]), reason)

    def couplings(self, first: str, second: str) -> tuple[Couplings, np.ndarray, np.ndarray, bool]:
        """The couplings of two sequences, the columns of their positions, and whether they are one protein."""
        if second < first:
            couplings, columns_b, columns_a, is_homomer = self.couplings(second, first)
            return couplings, columns_a, columns_b, is_homomer
        ones, others = self._placements(first), self._placements(second)
        result = Couplings(None, 0.0, NO_ALIGNMENT), np.zeros(0, int), np.zeros(0, int), False
        # An alignment that holds both chains, as one protein or paired by the user, comes before pairing by species.
        choices = [(each, each) for each in ones if each in others] or [(a, b) for a in ones for b in others]
        for one, other in sorted(choices, key=lambda choice: -choice[0].depth * choice[1].depth):
            result = self._joined(one, ones[one], other, others[other])
            if result[0].scores is not None:
                break
        return result

    def _joined(
        self, one: Alignment, here: Placement, other: Alignment, there: Placement
    ) -> tuple[Couplings, np.ndarray, np.ndarray, bool]:
        a, b = here.span, there.span
        if one is other and min(a.stop, b.stop) - max(a.start, b.start) > MAX_SHARED_COLUMNS:
            start, stop = min(a.start, b.start), max(a.stop, b.stop)
            couplings = self._couplings((one, start, stop))
            return couplings, _shifted(here.columns, -start), _shifted(there.columns, -start), True
        couplings = self._couplings((one, a.start, a.stop), (other, b.start, b.stop))
        return couplings, here.offsets, _shifted(there.offsets, a.stop - a.start), False

    def _find_couplings(self, *parts: tuple[Alignment, int, int]) -> Couplings:
        if len({alignment for alignment, _, _ in parts}) == 1:
            joined = parts[0][0].crop(*(slice(start, stop) for _, start, stop in parts))
        else:
            joined = pair_by_species([alignment.crop(slice(start, stop)) for alignment, start, stop in parts])
        couplings = find_couplings(joined, method=self.method)
        if couplings.reason and joined.breaks:
            return replace(couplings, reason=f"{couplings.reason}, once paired")
        return couplings

    def _find_placements(self, sequence: str) -> dict[Alignment, Placement]:
        """The alignments of this protein, without those of its paralogues if it has one of its own."""
        found = {alignment: at for alignment in self.alignments if (at := place(alignment, sequence))}
        best = max((placement.identity for placement in found.values()), default=0)
        return {alignment: at for alignment, at in found.items() if at.identity >= best - IDENTITY_MARGIN}


def _shifted(columns: np.ndarray, by: int) -> np.ndarray:
    return np.where(columns >= 0, columns + by, -1)


def _fold_distances(chain: Chain, columns: np.ndarray, i: np.ndarray, j: np.ndarray) -> np.ndarray:
    """Between the Cβ atoms of columns i and j in one chain; NaN where either is not observed."""
    cb = np.full((max(columns.max(), i.max(initial=0), j.max(initial=0)) + 2, 3), np.nan)
    cb[columns[columns >= 0]] = chain.cb[columns >= 0]
    return np.linalg.norm(cb[i] - cb[j], axis=1)

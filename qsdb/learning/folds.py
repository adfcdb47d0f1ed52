"""Cross-validation that never splits a protein family."""

from collections.abc import Iterator, Sequence

import numpy as np
from sklearn.model_selection import PredefinedSplit

from qsdb.components import components
from qsdb.errors import InputError
from qsdb.sequence.mmseqs import search_hits

FAMILY_IDENTITY = 0.25
FAMILY_COVERAGE = 0.5  # of both sequences


def family_folds(families: Sequence | np.ndarray, count: int = 5, *, seed: int = 0) -> np.ndarray:
    """Each row's fold. Families are dealt in a seeded order, each to the fold that has the fewest rows.

    scikit-learn's `GroupKFold` can even out the rows or take a seed, but not both.
    """
    _, members, sizes = np.unique(np.asarray(families), return_inverse=True, return_counts=True)
    if len(sizes) < count:
        raise InputError(f"{count} folds need {count} families or more, and there are {len(sizes)}")
    folds, filled = np.empty(len(sizes), int), np.zeros(count, int)
    for family in np.random.default_rng(seed).permutation(len(sizes)):
        folds[family] = filled.argmin()
        filled[folds[family]] += sizes[family]
    return folds[members]


def splits(folds: np.ndarray) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """The indexes of the training and the held-out rows, for each fold."""
    return PredefinedSplit(folds).split()


def sequence_families(rows: Sequence[Sequence[str]], known: Sequence[str | None] = ()) -> np.ndarray:
    """A family number for each row of sequences.

    Rows are joined, by single linkage, if any of their sequences are 25% identical or they share a name in `known`.
    """
    sequences = sorted({sequence for row in rows for sequence in row})
    nodes = {sequence: index for index, sequence in enumerate(sequences)}
    first = len(sequences)
    links = [(first + index, nodes[sequence]) for index, row in enumerate(rows) for sequence in row]
    leaders: dict[str, int] = {}
    links += [(first + index, leaders.setdefault(name, first + index)) for index, name in enumerate(known) if name]
    links += _homologues(sequences)
    return components(np.array(links), first + len(rows))[first:]


def _homologues(sequences: Sequence[str]) -> list[tuple[int, int]]:
    flags = f"--min-seq-id {FAMILY_IDENTITY} -c {FAMILY_COVERAGE} --max-seqs 1000 --alignment-mode 3"
    with search_hits(sequences, sequences, "query,target", flags) as hits:
        numbers = list(map(int, hits.read_text().split()))
    return list(zip(numbers[::2], numbers[1::2], strict=True))

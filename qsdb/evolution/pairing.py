"""Pairing the alignments of a heteromer's chains by species."""

import re
from collections import Counter
from collections.abc import Sequence

import numpy as np

from qsdb.evolution.alignment import GAP, Alignment, breaks_of

# Ways in which headers name a species. UniProt codes that start with 9 stand for whole clades.
_SPECIES = (
    re.compile(r"\b(?:OX|TaxID)=(\d+)"),
    re.compile(r"(?:\b(?:OS|Tax)=|\[)([A-Z][^=\[\]]{2,200}?)(?: \w+=|\]?$)"),
    re.compile(r"^(?:(?:sp|tr)\|[\w-]+\|)?[A-Z0-9]{1,10}_([A-Z][A-Z0-9]{2,4})(?:[\s/]|$)"),
)


def pair_by_species(alignments: Sequence[Alignment]) -> Alignment:
    """Join each species' closest homologues of the chains, one row a species.

    The sequences left over follow, with gaps for the other chains, as in ColabFold's files: conservation uses them.
    """
    picks = max((_pairs(alignments, pattern) for pattern in _SPECIES), key=len)
    for chain, alignment in enumerate(alignments):
        left = np.setdiff1d(np.arange(alignment.depth), picks[:, chain])
        alone = np.full((len(left), len(alignments)), -1)
        alone[:, chain] = left
        picks = np.vstack([picks, alone])
    blocks = [np.where(picks[:, [c]] >= 0, each.rows[picks[:, c]], GAP) for c, each in enumerate(alignments)]
    headers = ("\t".join(alignments[c].headers[n] for c, n in enumerate(row) if n >= 0) for row in picks.tolist())
    source = " paired with ".join(alignment.source for alignment in alignments)
    return Alignment(np.hstack(blocks), tuple(headers), source, breaks_of([each.length for each in alignments]))


def _pairs(alignments: Sequence[Alignment], pattern: re.Pattern[str]) -> np.ndarray:
    """(P, chains): the row that each chain gives to each paired row, or -1. The queries come first."""
    closest = []
    for alignment in alignments:
        rising = np.argsort((alignment.identities * alignment.coverages)[1:], kind="stable") + 1
        closest.append({match[1]: n for n in rising if (match := pattern.search(alignment.headers[n]))})
    shared = sorted(name for name, count in Counter(name for rows in closest for name in rows).items() if count > 1)
    return np.array([[0] * len(alignments), *([rows.get(name, -1) for rows in closest] for name in shared)])

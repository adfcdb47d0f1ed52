"""Users' alignments, fitted to the sequences of queries."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np

from qsdb.evolution.alignment import GAP, Alignment
from qsdb.evolution.mapping import another_protein, place
from qsdb.sequence.alphabet import encode
from qsdb.templates.query import Query


def with_alignments(queries: Sequence[Query], alignments: Iterable[Alignment]) -> list[Query]:
    """Each sequence gets the alignment that fits it best, if any does, in its own numbering."""
    fitted: dict[str, tuple[float, Alignment]] = {}
    for alignment in alignments:
        placements = {sequence: place(alignment, sequence) for query in queries for sequence in query.sequences}
        if not any(placements.values()):
            raise another_protein(alignment, "any query sequence")
        for sequence, placement in placements.items():
            if placement and placement.identical > fitted.get(sequence, (0,))[0]:
                rows = np.where(placement.columns >= 0, alignment.rows[:, placement.columns], GAP).astype(np.uint8)
                rows[0] = encode(sequence)
                own = replace(alignment, rows=rows, breaks=())
                fitted[sequence] = placement.identical, own.select(own.coverages > 0)
    return [
        replace(query, alignments=tuple(fitted[s][1] if s in fitted else None for s in query.sequences))
        for query in queries
    ]

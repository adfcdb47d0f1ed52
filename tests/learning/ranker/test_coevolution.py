import numpy as np

import qsdb
from qsdb.api.lookup import find_templates
from qsdb.evolution.alignment import GAP, Alignment
from qsdb.learning.ranker.coevolution import coevolution_agreements, query_couplings
from qsdb.sequence.alphabet import encode
from qsdb.templates.description import shortlist_templates
from qsdb.templates.query import Query


def test_couplings_across_the_interface_raise_the_agreement(sample_db, sample_structure):
    first, second = sample_structure("4e43").chains[:2]
    database, query, rng = qsdb.open(sample_db), encode(first.sequence), np.random.default_rng(0)
    between, within = (np.linalg.norm(first.cb[:, None] - other.cb, axis=2) for other in (second, first))
    pairs = np.argwhere(np.triu((between < 6.5) & (within > 9), 6))

    def agreement(pairs, depth=600):
        rows = np.where(rng.random((depth, len(query))) < 0.6, rng.integers(GAP, size=(depth, len(query))), query)
        for i, j in pairs:
            rows[:, j] = (rows[:, i] - int(query[i]) + int(query[j])) % GAP
        alignment = Alignment(np.vstack([query, rows]).astype(np.uint8), ("row",) * (depth + 1))
        (lookup,) = next(find_templates(database, [Query((first.sequence,), alignments=(alignment,))])).lookups
        couplings, shortlist = query_couplings(lookup.query), shortlist_templates(lookup)[1]
        structures = {entry_id: sample_structure(entry_id) for entry_id in shortlist.templates["entry_id"]}
        return couplings and coevolution_agreements(couplings, shortlist, structures)[0]

    assert agreement(pairs) > agreement([]) + 0.05
    assert agreement(pairs, depth=10) is None

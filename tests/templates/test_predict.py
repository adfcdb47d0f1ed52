import polars as pl
import pytest

import qsdb
from qsdb.templates.predict import DEPOSITED_ACCURACY, credit_own_structures


def credited(*rows, credence=1.0):
    frame = pl.DataFrame(rows, ["geometry", "identity", "coverage", "value"], orient="row")
    return credit_own_structures(frame.with_columns(seat=1.0, form_vote=credence), frame["value"].to_numpy()).tolist()


def test_homologues_keep_their_values():
    assert credited((1, 0.9, 1.0, 0.3), (2, 0.4, 1.0, 0.6)) == [0.3, 0.6]


def test_a_proteins_own_structure_beats_a_homologues():
    assert credited((1, 1.0, 1.0, 0.4), (2, 0.6, 0.6, 0.7)) == pytest.approx([DEPOSITED_ACCURACY, 0.7])
    assert credited((1, 1.0, 1.0, 0.88), (1, 1.0, 1.0, 0.9), (1, 0.6, 1.0, 0.95)) == pytest.approx([0.93, 0.95, 0.95])


def test_a_fragment_or_a_minority_gains_little():
    assert credited((1, 1.0, 0.3, 0.4), (1, 0.6, 1.0, 0.8)) == [0.4, 0.8]
    assert credited(*[(1, 1.0, 1.0, 0.9)] * 9, (2, 1.0, 1.0, 0.1))[-1] == 0.1


def test_a_wrong_annotation_gains_nothing():
    assert credited((1, 1.0, 1.0, 0.2), credence=0.1) == [0.2]


@pytest.mark.parametrize(("entry_id", "stoichiometry"), [("1ubi", "A"), ("3enl", "A2"), ("4e43", "A2")])
def test_the_shipped_ranker_is_sure_of_plain_cases(sample_db, sample_structure, entry_id, stoichiometry):
    rows = qsdb.templates(sample_structure(entry_id).chains[0].sequence, db=sample_db)
    assert rows["stoichiometry"][0] == stoichiometry and rows["predicted_qs"][0] > 0.8
    assert rows["predicted_qs"].is_sorted(descending=True)

import numpy as np
import pytest

from qsdb.sequence.clustering import cluster_sequences
from qsdb.sequence.tags import untagged
from tests.synthetic import random_sequence

UBIQUITIN = "QIFVKTLTGKTITLEVEPSDTIENVKAKIQDKEGIPPDQQRLIFAGKQLEDGRTLSDYNIQKESTLHLVLRLR"
STARTS = [
    "MGSSHHHHHHSSGLVPRGSHM",
    "MHHHHHHSSGVDLGTENLYFQSNA",
    "MKTIIALSYIFCLVFADYKDDDDLEVLFQGPA",
    "MGSSHHHHHHSSGLVPRGSHMASMTGGQQMGRGS",
    "GPLGSPEF",
    "GSHM",
]
ENDS = ["HHHHHH", "LEHHHHHH", "KLAAALEHHHHHH", "GSGENLYFQ", "GWSHPQFEKGGGSGGGSGGSAWSHPQFEK", "GSLVPR"]


@pytest.mark.parametrize("start", ["", *STARTS])
@pytest.mark.parametrize("core", [UBIQUITIN, UBIQUITIN[:14]])
def test_tags_go_from_either_end(start, core):
    ends = ENDS if len(core) > 20 or not start else []
    assert {untagged(start + core + end) for end in ["", *ends]} == {core}


@pytest.mark.parametrize("sequence", ["DYKDDDDK", "GSHSMRY" + UBIQUITIN, UBIQUITIN + "HHHHHH" + UBIQUITIN])
def test_what_is_no_terminal_tag_stays(sequence):
    assert untagged(sequence) == sequence


def test_a_tag_neither_joins_clusters_nor_parts_them():
    protein = "K" + random_sequence(np.random.default_rng(0), 198) + "K"
    # Each is 92% identical to the protein, and 84% to the others.
    relatives = ["".join("W" if 0 <= k - first < 16 else x for k, x in enumerate(protein)) for first in (20, 80, 140)]
    plain = [*relatives, protein[:-1], UBIQUITIN]
    before = cluster_sequences(plain).representatives
    assert len(set(before)) == 4
    after = cluster_sequences([*plain, protein[:-1] + "GSHHHHHH", STARTS[1] + UBIQUITIN + ENDS[2]])
    assert after.representatives == [*before, before[3], before[4]]

import numpy as np
import pytest

from qsdb.evolution.alignment import Alignment
from qsdb.evolution.search import build_profile
from qsdb.sequence.alphabet import LETTERS, encode
from qsdb.templates.diagonals import LANES, STRIDE
from qsdb.templates.hits import find_hits, with_repeats
from qsdb.templates.prefilter import best_segments, make_library
from tests.synthetic import random_sequence


def mutated(rng, sequence, places):
    return "".join(
        rng.choice(list(LETTERS)) if is_changed else c for c, is_changed in zip(sequence, places, strict=True)
    )


def plain_best_segment(scores, sequence):
    cells = np.column_stack([scores, np.full(len(scores), -1)])[:, encode(sequence)]
    sums, best = np.zeros(len(sequence) + 1, int), 0
    for row in cells:
        sums[1:] = np.maximum(sums[:-1] + row, 0)
        best = max(best, sums.max())
    return min(best, 255)


@pytest.mark.parametrize("length", [1, 30, LANES - STRIDE + 1, LANES - STRIDE + 2, LANES, 300, STRIDE * LANES])
@pytest.mark.parametrize("highest", [6, 30])
def test_the_best_segment_is_that_of_a_plain_scan(length, highest):
    rng = np.random.default_rng(length)
    scores = rng.integers(-12, highest, (length, 20)).astype(np.int8)
    sequences = ["", "XAX", *(random_sequence(rng, size) for size in (1, 40, LANES, 500))]
    assert best_segments(scores, make_library(sequences)).tolist() == [plain_best_segment(scores, s) for s in sequences]


def test_homologues_are_found_down_to_a_quarter_and_strangers_are_not():
    rng = np.random.default_rng(0)
    query = random_sequence(rng, 300)
    relatives = [mutated(rng, query, rng.random(300) < share) for share in (0.1, 0.5, 0.72)]
    hits = find_hits(query, make_library([*relatives, *(random_sequence(rng, 300) for _ in range(300))]))
    assert set(hits) == set(relatives)
    for relative in relatives:
        assert hits[relative][0].identity == pytest.approx(np.mean(encode(query) == encode(relative)), abs=0.04)


def test_a_tagged_copy_with_a_long_insertion_is_aligned_from_end_to_end():
    rng = np.random.default_rng(1)
    query = random_sequence(rng, 200)
    target = "MHHHHHH" + query[:100] + random_sequence(rng, 150) + query[100:]
    (hit,) = find_hits(query, make_library([target]))[target]
    assert (hit.mapping[0], hit.mapping[-1]) == (7, len(target) - 1)
    assert hit.coverage > 0.97 and hit.identity > 0.97
    assert (hit.inverse[hit.mapping[hit.mapping >= 0]] == np.flatnonzero(hit.mapping >= 0)).all()


def test_threads_find_the_same_hits_in_the_same_order(monkeypatch):
    monkeypatch.setitem(find_hits.__globals__, "_SHARE", 10)
    rng = np.random.default_rng(6)
    query = random_sequence(rng, 120)
    relatives = [mutated(rng, query, rng.random(120) < share) for share in rng.random(60)]
    library = make_library(["X"] * 30 + relatives)  # the first thread finds nothing
    one, three = (
        [(stored, hit.e_value, *hit.mapping) for stored, parts in found.items() for hit in parts]
        for found in (find_hits(query, library), find_hits(query, library, threads=3))
    )
    assert one == three and 20 < len(one) < 60


def test_a_shared_tag_is_no_homology():
    rng = np.random.default_rng(5)
    query, stranger = ("MHHHHHHSSGVDLGTENLYFQSM" + random_sequence(rng, 50) for _ in range(2))
    hits = find_hits(query, make_library([query, stranger]))
    assert list(hits) == [query] and hits[query][0].coverage == hits[query][0].identity == 1


def test_each_repeat_of_a_query_gets_the_sequences_that_prefer_another():
    rng = np.random.default_rng(3)
    first = random_sequence(rng, 90)
    second = first[:30] + random_sequence(rng, 20) + first[50:]
    query = first + second
    hits = with_repeats(query, find_hits(query, make_library([first, second])), 2, 1e-3)
    assert [sorted(hit.ends for hit in hits[each]) for each in (first, second)] == [[(0, 90), (90, 180)]] * 2


def test_matches_far_apart_on_the_query_claim_nothing_between():
    rng = np.random.default_rng(4)
    stored = random_sequence(rng, 100)
    hits = find_hits(stored[:50] + random_sequence(rng, 400) + stored[50:], make_library([stored]))[stored]
    assert len(hits) == 2 and max(end - start for start, end in (hit.ends for hit in hits)) < 60


def test_repeats_stay_apart():
    query = random_sequence(np.random.default_rng(2), 90)
    hits = find_hits(query, make_library([query + "GGSGG" + query]))[query + "GGSGG" + query]
    assert sorted(hit.mapping[0] for hit in hits) == [0, 95]


def test_a_mirror_image_is_no_homologue_and_a_plain_repeat_finds_itself():
    query, collagen = random_sequence(np.random.default_rng(3), 90), "GPP" * 10
    assert not find_hits(query, make_library([query.lower()]))
    assert find_hits(collagen, make_library([collagen]))[collagen][0].identity == 1


def test_a_profile_reaches_further_than_the_sequence():
    rng = np.random.default_rng(4)
    query, is_free = random_sequence(rng, 150), rng.random(150) > 0.13
    distant, *family = (mutated(rng, query, is_free) for _ in range(200))
    profile = build_profile(Alignment(np.array([encode(s) for s in (query, *family)]), ("",) * 200))
    library = make_library([distant, *(random_sequence(rng, 150) for _ in range(100))])
    assert not find_hits(query, library)
    assert list(find_hits(query, library, profile=profile)) == [distant]

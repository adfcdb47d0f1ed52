import numpy as np
import pytest

from qsdb.errors import QsdbError
from qsdb.sequence import links
from qsdb.sequence.clustering import cluster_sequences
from qsdb.sequence.mmseqs import search_hits
from tests.synthetic import random_sequence


def test_clusters_need_identity_and_coverage_and_one_hand():
    rng = np.random.default_rng(0)
    protein, other = random_sequence(rng, 120), random_sequence(rng, 120)
    mutant = "".join("W" if k % 25 == 12 else letter for k, letter in enumerate(protein))
    homologue = "".join("W" if k % 4 == 2 else letter for k, letter in enumerate(protein))
    sequences = [protein + "HHHHHH", protein, mutant, homologue, protein + other, protein.lower(), mutant.lower()]
    found = cluster_sequences(sequences).representatives
    assert found[0] == found[1] == found[2] in (1, 2)
    assert found[3:5] == [3, 4]
    assert found[5] == found[6] > 4
    assert [6 - index for index in cluster_sequences(sequences[::-1]).representatives][::-1] == found


def test_few_of_many_variants_are_searched_with():
    rng = np.random.default_rng(0)
    protein = list(random_sequence(rng, 60))
    mutants = set()
    while len(mutants) < 1300:
        changes = dict(zip(rng.integers(5, 55, 2).tolist(), random_sequence(rng, 2), strict=True))
        mutants.add("".join(changes.get(k, letter) for k, letter in enumerate(protein)))
    found = cluster_sequences(sorted(mutants))
    assert len(set(found.representatives)) == 1
    assert sum(each is not None for each in found.links.values()) < 100


@pytest.mark.parametrize(("rule", "step"), [(links.CHAIN_CLUSTERS, 0.04), (links.FAMILIES, 0.3)])
def test_kept_links_give_the_same_clusters_and_only_new_sequences_are_searched(rule, step, monkeypatch):
    rng = np.random.default_rng(0)
    tree = [random_sequence(rng, 100)]
    while len(tree) < 90:
        parent = tree[rng.integers(len(tree))]
        changed = np.where(rng.random(len(parent)) < step, list(random_sequence(rng, len(parent))), list(parent))
        tree.append("".join(changed)[rng.integers(2) :] + random_sequence(rng, 1))
    fresh = cluster_sequences(tree[:70], rule).representatives
    assert 5 < len(set(fresh)) < 60
    earlier = cluster_sequences(tree[20:], rule)
    searches, search = [], links._search
    monkeypatch.setattr(links, "_search", lambda *given: searches.append(given[1:3]) or search(*given))
    updated = cluster_sequences(tree[:70], rule, known=earlier.links)
    assert updated.representatives == fresh
    assert len(searches[0][1]) == 20 and sum(len(queries) for queries, _ in searches[1:]) <= 20
    searches.clear()
    assert cluster_sequences(tree[:70], rule, known=updated.links).representatives == fresh and not searches


def test_the_index_is_sized_to_the_jobs_memory(monkeypatch):
    sequences = [random_sequence(np.random.default_rng(seed), 100) for seed in (0, 1)]
    monkeypatch.setenv("SLURM_MEM_PER_NODE", "20")
    with pytest.raises(QsdbError, match="Cannot fit databases into 1[34]M"):
        cluster_sequences(sequences)
    with pytest.raises(QsdbError, match="into 1[34]M"), search_hits(sequences, sequences, "query,target", ""):
        pass

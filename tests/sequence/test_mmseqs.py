import numpy as np
import pytest

from qsdb.errors import QsdbError
from qsdb.sequence.mmseqs import cluster_sequences, search_hits
from tests.synthetic import random_sequence


def test_clusters_need_identity_and_coverage_and_one_hand():
    rng = np.random.default_rng(0)
    protein, other = random_sequence(rng, 120), random_sequence(rng, 120)
    mutant = "".join("W" if k % 25 == 12 else letter for k, letter in enumerate(protein))
    homologue = "".join("W" if k % 4 == 2 else letter for k, letter in enumerate(protein))
    sequences = [protein + "HHHHHH", protein, mutant, homologue, protein + other, protein.lower(), mutant.lower()]
    found = cluster_sequences(sequences)
    assert found[0] == found[1] == found[2] in (1, 2)
    assert found[3:5] == [3, 4]
    assert found[5] == found[6] > 4
    assert [6 - index for index in cluster_sequences(sequences[::-1])][::-1] == found


def test_a_cluster_larger_than_the_limit_on_hits_stays_whole():
    rng = np.random.default_rng(0)
    protein = list(random_sequence(rng, 60))
    mutants = set()
    while len(mutants) < 1300:
        changes = dict(zip(rng.integers(5, 55, 2).tolist(), random_sequence(rng, 2), strict=True))
        mutants.add("".join(changes.get(k, letter) for k, letter in enumerate(protein)))
    assert len(set(cluster_sequences(sorted(mutants)))) == 1


def test_the_index_is_sized_to_the_jobs_memory(monkeypatch):
    sequences = [random_sequence(np.random.default_rng(seed), 100) for seed in (0, 1)]
    monkeypatch.setenv("SLURM_MEM_PER_NODE", "20")
    with pytest.raises(QsdbError, match="Cannot fit databases into 1[34]M"):
        cluster_sequences(sequences)
    with pytest.raises(QsdbError, match="into 1[34]M"), search_hits(sequences, sequences, "query,target", ""):
        pass

from dataclasses import replace

import numpy as np
import pytest
from scipy.sparse.csgraph import connected_components, minimum_spanning_tree
from scipy.spatial.distance import cdist
from scipy.stats import gaussian_kde

from qsdb.evolution import fingerprint as fp
from qsdb.evolution.evidence import FEATURES, Evidence
from qsdb.interface.burial import bury
from qsdb.interface.surface import chain_surface
from qsdb.structure.model import IDENTITY


def test_variability_is_one_less_the_normalised_relative_entropy(family, protein):
    alignment = family(protein(60), 300)
    found = fp.conservation(alignment)
    distinct = np.unique(alignment.rows, axis=0)
    rows = distinct[(distinct == alignment.rows[0]).mean(axis=1) >= 0.5]
    background = np.bincount(distinct.ravel()) / distinct.size
    acids, counts = np.unique(rows[:, 7], return_counts=True)
    shares = counts / counts.sum()
    relative_entropy = shares @ np.log2(shares / background[acids])
    assert found.depths[10] == len(rows)
    assert found.variability[10, 7] == pytest.approx(1 + relative_entropy / (shares @ np.log2(background[acids])), 1e-3)


def test_fragments_duplicates_and_empty_columns_are_no_evidence(family, protein):
    alignment = family(protein(60), 100)
    alignment.rows[1:, :3] = 20
    fragments = alignment.rows.copy()
    fragments[:, 30:] = 20
    padded = replace(alignment, rows=np.vstack([alignment.rows, alignment.rows, fragments]))
    plain = fp.conservation(alignment).variability
    assert np.isnan(plain[:, :3]).all() and np.isfinite(plain[0, 3:]).all()
    assert np.array_equal(fp.conservation(padded).variability, plain, equal_nan=True)


def test_residue_distances_are_between_the_closest_atoms(protease):
    chain = protease.burial.first.surface.chain
    starts = chain.atom_starts[:-1]
    expected = np.minimum.reduceat(np.minimum.reduceat(cdist(chain.xyz, chain.xyz), starts, 0), starts, 1)
    assert np.allclose(fp.residue_distances(chain.xyz, chain.atom_starts), expected, atol=1e-4)


def test_patches_are_connected_and_of_the_size_asked():
    points = np.random.default_rng(0).normal(size=(80, 3))
    distances = cdist(points, points).astype(np.float32)
    is_adjacent = distances <= minimum_spanning_tree(distances).max()
    patches = fp.random_patches(distances, 15, 0)
    assert (patches.sum(axis=1) == 15).all()
    assert all(connected_components(is_adjacent[patch][:, patch])[0] == 1 for patch in patches)


@pytest.mark.parametrize("value", [-9, -1, 0.2, 1.5])
def test_the_p_value_is_a_tail_of_the_kernel_density(value):
    samples = np.random.default_rng(0).uniform(-2, 2, 100)
    density = gaussian_kde(samples, 0.9 * 100**-0.2 * samples.std() / samples.std(ddof=1))
    tails = density.integrate_box_1d(samples.min(), value), density.integrate_box_1d(value, samples.max())
    assert fp.tail_probability(samples[:, None], np.array([value]))[0] == pytest.approx(max(min(tails), 0))


def test_planted_signals_are_found_and_absent_ones_are_not(protease, family):
    found = Evidence([protease.alignment]).signals(protease.burial)
    neutral = Evidence([family(protease.alignment.query, 700)]).signals(protease.burial)
    assert tuple(found.features) == FEATURES
    assert found.features["fingerprint_full"] < -0.1 and found.fingerprint.p_value[0] < 0.01
    assert found.features["core_variability"] < -2 < neutral.features["core_variability"]
    assert neutral.features["fingerprint_abs_max"] < 0.03
    strong = found.covariation.pairs[found.covariation.scores > 2]
    assert {tuple(sorted(pair)) for pair in strong.tolist()} == set(protease.coupled)
    assert found.features["covarying_06"] >= 3
    assert found.features["coupling_mean"] > 3 * neutral.features["coupling_mean"]


def test_pairs_that_the_fold_explains_are_not_counted(protease):
    chain = protease.burial.first.surface.chain
    i, j = Evidence([protease.alignment]).signals(protease.burial).covariation.pairs.T
    assert len(i) < len(protease.burial.residue_pairs)
    assert np.abs(i - j).min() >= 5 and np.linalg.norm(chain.cb[i] - chain.cb[j], axis=1).min() > 8


def test_the_seed_decides_the_patches(protease, family):
    alignment = family(protease.alignment.query, 50)
    one, same, other = (Evidence([alignment], seed=s).signals(protease.burial).fingerprint for s in (1, 1, 2))
    assert one.p_value[0] == same.p_value[0] != other.p_value[0] and one.ratio[0] == other.ratio[0]


def test_no_evidence_is_null_with_a_reason(protease):
    shallow = protease.alignment.select(np.arange(700) < 4)
    for alignments, reason in ([shallow], "too shallow"), ([], "no alignment"):
        found = Evidence(alignments).signals(protease.burial)
        assert set(found.features.values()) == {None}
        assert reason in found.fingerprint.reason and reason in found.covariation.reason


@pytest.mark.parametrize("is_paired", [False, True])
def test_a_heteromer_is_scored_from_a_paired_alignment_or_by_species(sample_structure, family, is_paired):
    heavy, light = sample_structure("3pwp").chains[:2]
    burial = bury(chain_surface(heavy), chain_surface(light), IDENTITY)
    a, b = burial.contact_pairs[0]
    size = 110  # the alignment has only the first domain
    both = family(
        heavy.sequence[:size] + light.sequence, 500, coupled=[(heavy.positions[a], size + light.positions[b])]
    )
    alignments = [both] if is_paired else [both.crop(slice(size, None)), both.crop(slice(size))]
    found = Evidence(alignments).signals(burial).covariation
    assert found.pairs[found.scores > 2].tolist() == [[a, b]]

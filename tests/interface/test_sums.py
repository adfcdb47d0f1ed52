import numpy as np
import pytest
from scipy.spatial.distance import cdist

from qsdb.interface import burial
from qsdb.interface.atoms import APOLAR, HYDROPHOBIC
from qsdb.interface.features import interface_features
from qsdb.interface.profile import PROPERTIES, chain_profile
from qsdb.interface.surface import _own_frame
from qsdb.structure.model import IDENTITY
from qsdb.structure.operators import apply, superpose


@pytest.mark.parametrize("entry_id", ["1hvr", "4e43"])
def test_features_against_numpy(sample_structure, entry_id):
    chains = sample_structure(entry_id).chains[:2]
    profiles = [chain_profile(chain, use_b_factors=True) for chain in chains]
    pair = burial.bury(profiles[0].surface, profiles[1].surface, IDENTITY)
    sides, total = (pair.first, pair.second), 2 * pair.area
    xyz = np.concatenate([side.xyz for side in sides]).astype(float)
    buried = np.concatenate([side.atom_buried for side in sides])
    alone = np.concatenate([side.surface.atom_areas[side.atoms] for side in sides])
    kinds = np.concatenate([side.surface.chemistry[side.atoms] for side in sides])
    properties = np.concatenate([own.properties[side.atoms] for own, side in zip(profiles, sides, strict=True)])
    weights = buried * (buried > 0.1) / total
    depths = cdist(xyz, xyz[alone - buried > 3]).min(axis=1).clip(0, 10)
    offsets = xyz - weights @ xyz
    widths = np.sqrt(np.linalg.eigvalsh(offsets.T * weights @ offsets))
    deep = buried**3 / np.maximum(alone, 1e-6) ** 2
    touched = [np.flatnonzero(side.buried > 0.1) for side in sides]
    gaps = apply(superpose(chains[0].cb, chains[1].cb), chains[0].cb) - chains[1].cb
    expected = {
        "apolar_share": buried @ (kinds & APOLAR > 0) / total,
        "deep_neighbours": deep @ properties[:, PROPERTIES.index("neighbours")] / deep.sum(),
        "mean_depth": weights @ depths,
        "hydrophobic_depth": weights @ (depths * (kinds & HYDROPHOBIC > 0)),
        "burial_share": total / alone[buried > 0.1].sum(),
        "full_burial_share": np.mean((alone - buried)[buried > 0.1] < 0.1),
        "thickness": widths[0],
        "circularity": widths[1] / widths[2],
        "central_hole": np.linalg.norm(offsets[buried > 0.1], axis=1).min(),
        "segment_length": sum(map(len, touched)) / sum((np.diff(each) > 4).sum() + 1 for each in touched),
        "hydrogen_bonds": np.count_nonzero(pair.residue_bonds & burial.HYDROGEN_BOND),
        "salt_bridges": np.count_nonzero(pair.residue_bonds & burial.SALT_BRIDGE),
        "hydrophobic_contacts": np.count_nonzero(pair.residue_bonds & burial.HYDROPHOBIC_CONTACT),
        "aromatic_contacts": np.count_nonzero(pair.residue_bonds & burial.AROMATIC),
        "pi_cation_contacts": np.count_nonzero(pair.residue_bonds & burial.PI_CATION),
        "copy_rmsd": np.sqrt((gaps**2).sum(axis=1).mean()).round(2),
    }
    found = interface_features(pair, *profiles)
    assert {name: found[name] for name in expected} == pytest.approx(expected, rel=1e-4)


@pytest.mark.parametrize("count", [0, 1, 2, 3, 50])
@pytest.mark.parametrize("is_straight", [False, True])
def test_a_chain_of_any_shape_has_a_rigid_frame(count, is_straight):
    points = np.random.default_rng(count).normal(size=(count, 3)) * ([1, 0, 0] if is_straight else 1)
    frame = _own_frame(points)
    assert frame[:, :3] @ frame[:, :3].T == pytest.approx(np.eye(3), abs=1e-9)
    assert np.linalg.det(frame[:, :3]) == pytest.approx(1)
    assert apply(frame, points).sum(axis=0) == pytest.approx(0, abs=1e-9)

import numpy as np
import pytest
from scipy.spatial.distance import cdist

from qsdb.interface import burial
from qsdb.interface.burial import bury
from qsdb.interface.surface import chain_surface
from qsdb.structure.amino_acids import beta_carbons
from qsdb.structure.model import ATOM_NAMES, IDENTITY, Chain


def residue(letter, **atoms):
    """A chain of one residue, whose Cα is out of the way."""
    atoms = dict(sorted(({"CA": (0, 50 + ord(letter), 0)} | atoms).items(), key=lambda a: ATOM_NAMES.index(a[0])))
    names, xyz = np.array([ATOM_NAMES.index(name) for name in atoms], np.uint8), np.array([*atoms.values()], float)
    zero, starts = np.zeros(1, np.int32), np.array([0, len(atoms)], np.int32)
    cb = beta_carbons(letter, zero, starts, names, xyz)
    arrays = zero, zero, np.array([32], np.uint8), starts, names, xyz, np.zeros(len(xyz), np.float32), cb
    return chain_surface(Chain("A", "A", "protein", letter, "", *arrays))


def ring(letter, z):
    turns = np.arange(6) * np.pi / 3
    names = "CG", "CD1", "CE1", "CZ", "CE2", "CD2"
    return residue(letter, **{n: (1.4 * np.cos(t), 1.4 * np.sin(t), z) for n, t in zip(names, turns, strict=True)})


@pytest.mark.parametrize(
    ("first", "second", "expected"),
    [
        (("S", {"CB": (-1.4, 0, 0), "OG": (0, 0, 0)}), ("N", {"OD1": (2.8, 0, 0), "CG": (4, 0, 0)}), ["HYDROGEN_BOND"]),
        (("S", {"CB": (0.7, 1.2, 0), "OG": (0, 0, 0)}), ("N", {"OD1": (3.4, 0, 0), "CG": (4.6, 0, 0)}), []),
        (("Q", {"OE1": (0, 0, 0)}), ("N", {"OD1": (2.8, 0, 0)}), []),
        (("K", {"NZ": (0, 0, 0)}), ("E", {"OE1": (2.8, 0, 0)}), ["HYDROGEN_BOND", "SALT_BRIDGE"]),
        (("K", {"NZ": (0, 0, 0)}), ("E", {"OE1": (3.8, 0, 0)}), ["SALT_BRIDGE"]),
        (("L", {"CD1": (0, 0, 0)}), ("V", {"CG1": (4.0, 0, 0)}), ["HYDROPHOBIC_CONTACT"]),
        (("L", {"CD1": (0, 0, 0)}), ("S", {"CB": (4.0, 0, 0)}), []),
        (0.0, 3.7, ["HYDROPHOBIC_CONTACT", "AROMATIC"]),
        (0.0, ("K", {"NZ": (0, 0, 3.6)}), ["PI_CATION"]),
        (0.0, ("K", {"NZ": (5, 0, 0)}), []),
    ],
)
def test_bonds(first, second, expected):
    one, other = (
        ring(letter, each) if isinstance(each, float) else residue(each[0], **each[1])
        for letter, each in (("F", first), ("Y", second))
    )
    for pair in ((one, other), (other, one)):
        assert bury(*pair, IDENTITY).residue_bonds.tolist() == [sum(getattr(burial, name) for name in expected)]


def test_pairs_are_those_of_a_distance_matrix(protease):
    a, b = protease.first, protease.second
    chains = a.surface.chain, b.surface.chain
    distances = cdist(chains[0].xyz, chains[1].xyz)
    i, j = np.nonzero(distances < burial.CONTACT_DISTANCE)
    assert a.atoms.tolist() == np.flatnonzero(distances.min(axis=1) < burial.NEAR).tolist()
    assert (a.atoms[protease.atom_pairs[:, 0]] == i).all() and (b.atoms[protease.atom_pairs[:, 1]] == j).all()
    assert protease.atom_distances == pytest.approx(distances[i, j], abs=1e-3)
    residues = np.column_stack([chains[0].atom_residues[i], chains[1].atom_residues[j]])
    assert protease.residue_pairs.tolist() == np.unique(residues, axis=0).tolist()
    is_kept = (a.atom_buried[protease.atom_pairs[:, 0]] > 0.1) & (b.atom_buried[protease.atom_pairs[:, 1]] > 0.1)
    is_kept &= a.surface.is_surface[residues[:, 0]] & b.surface.is_surface[residues[:, 1]]
    assert protease.contact_pairs.tolist() == np.unique(residues[is_kept], axis=0).tolist()


def test_a_known_dimer(protease):
    assert 1600 < protease.area < 1900
    assert protease.first.buried.sum() + protease.second.buried.sum() == pytest.approx(2 * protease.area)
    assert (protease.first.buried <= protease.first.surface.residue_areas + 1e-6).all()
    assert {26, 97} <= set(protease.first.surface.chain.auth_numbers[protease.first.is_core])


def test_chains_that_do_not_touch(protease):
    for shift in (100, 288):  # the second is where the search grid wraps around
        far = bury(protease.first.surface, protease.second.surface, IDENTITY + [0, 0, 0, shift])
        assert (far.area, len(far.residue_pairs), far.first.buried.any()) == (0, 0, False)

import gemmi
import numpy as np
import pytest

from qsdb.modelling import backbone
from qsdb.modelling.geometry import dihedrals
from qsdb.modelling.residues import C_N, shape
from qsdb.sequence.alphabet import LETTERS, encode
from qsdb.structure.model import ATOM_NAMES, CA, CB, C, N

FIRST = np.array([[0, 0, 0], [1.458, 0, 0], [2.009, 1.422, 0]])
CLASSES = backbone.ramachandran_classes(encode("AGSPKDL"))


def test_dihedrals_agree_with_gemmi():
    points = np.random.default_rng(0).normal(size=(20, 4, 3))
    expected = [gemmi.calculate_dihedral(*(gemmi.Position(*point) for point in row)) for row in points]
    assert dihedrals(*points.transpose(1, 0, 2)) == pytest.approx(expected)


def test_backbones_have_the_torsions_asked_for():
    torsions = backbone.sample_torsions(CLASSES, 5, np.random.default_rng(0))
    xyz = backbone.build_backbones(torsions, FIRST)
    here, after = xyz[:, :-1].transpose(2, 0, 1, 3), xyz[:, 1:].transpose(2, 0, 1, 3)
    assert np.allclose(np.cos(dihedrals(here[C], after[N], after[CA], after[C]) - torsions[:, 1:, 0]), 1)
    assert np.allclose(np.cos(dihedrals(here[N], here[CA], here[C], after[N]) - torsions[:, :-1, 1]), 1)
    assert np.allclose(np.linalg.norm(here[C] - after[N], axis=-1), C_N)
    assert (dihedrals(here[CA], here[N], here[C], here[CB]) > 0).all()


def test_the_jacobian_matches_finite_differences():
    torsions = backbone.sample_torsions(CLASSES, 1, np.random.default_rng(1))
    steps = 1e-6 * np.eye(torsions.size).reshape(-1, *torsions.shape[1:])
    xyz = backbone.build_backbones(torsions, FIRST)
    moves = (backbone.build_backbones(torsions + steps, FIRST) - xyz)[:, -1, :3].reshape(-1, 9).T / 1e-6
    assert np.allclose(backbone._jacobians(xyz)[0, :, 1:-1], moves[:, 1:-1], atol=0.01)  # the ends never turn


def test_closing_reaches_what_can_be_reached_and_nothing_else():
    torsions = backbone.sample_torsions(CLASSES, 40, np.random.default_rng(2))
    last = backbone.build_backbones(torsions[:1], FIRST)[0, -1, :3]
    mobility = np.ones((len(CLASSES), 2))
    mobility[0, 0] = 0
    closed = backbone.close(torsions[1:], mobility, FIRST, last)
    assert len(closed) > 10
    assert np.abs(backbone.build_backbones(closed, FIRST)[:, -1, :3] - last).max() < 0.3
    assert len(backbone.close(torsions, mobility, FIRST, last + 40)) == 0


@pytest.mark.parametrize("letter", LETTERS)
def test_rotamers_keep_their_bonds_and_have_their_chis(letter):
    kind = shape(LETTERS.index(letter))
    xyz = np.full((len(kind.rotamers), len(ATOM_NAMES), 3), np.nan)
    xyz[:, CA], xyz[:, kind.side_chain] = 0, kind.rotamers
    for (a, b), length in kind.bonds.items():
        lengths = np.linalg.norm(xyz[:, a] - xyz[:, b], axis=1)
        assert np.isnan(lengths).all() == (a < CB and (a != CA or b < CB))
        assert not (np.abs(lengths - length) > 1e-6).any()
    for chi, wanted in list(zip(kind.chis, kind.rotamer_chis.T, strict=True))[1:]:
        assert np.allclose(np.cos(dihedrals(*xyz[:, chi].transpose(1, 0, 2)) - wanted), 1)

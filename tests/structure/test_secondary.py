from dataclasses import replace

import numpy as np

from qsdb.modelling.backbone import build_backbones
from qsdb.structure.secondary import COIL, HELIX, STRAND, secondary_structure


def text(chain):
    return "".join("-HE"[state] for state in secondary_structure(chain))


def regular(chain, phi, psi):
    """The chain's first 20 residues as backbone alone, with one pair of torsions throughout."""
    xyz = build_backbones(np.radians(np.tile([phi, psi], (1, 20, 1))), chain.xyz[:3])[0, :, :4].reshape(-1, 3)
    names, starts = np.tile(np.arange(4, dtype=np.uint8), 20), np.arange(0, 84, 4, dtype=np.int32)
    return replace(
        chain, sequence="A" * 20, positions=chain.positions[:20], atom_starts=starts, atom_names=names, xyz=xyz
    )


def test_ubiquitin_has_its_helix_and_sheet(sample_structure):
    states = secondary_structure(sample_structure("1ubi").chains[0])
    assert (states[22:34] == HELIX).all()
    assert all((states[first:last] == STRAND).all() for first, last in ((1, 7), (11, 16), (40, 45), (65, 71)))
    assert (states[72:] == COIL).all()


def test_ideal_chains(sample_structure):
    chain = sample_structure("1ubi").chains[0]
    assert text(regular(chain, -60, -45)) == "-" + "H" * 18 + "-"
    assert text(regular(chain, -120, 130)) == "-" * 20  # a strand needs a partner


def test_the_frame_does_not_matter(sample_structure):
    chain = sample_structure("3enl").chains[0]
    assert text(replace(chain, xyz=chain.xyz[:, [1, 2, 0]] + 50)) == text(chain)

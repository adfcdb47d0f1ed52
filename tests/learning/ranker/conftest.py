from dataclasses import replace

import numpy as np
import pytest

import qsdb
from qsdb.sequence.alphabet import LETTERS
from qsdb.structure.model import CB
from qsdb.structure.recipes import as_deposited
from qsdb.structure.write import pdb_text, to_gemmi

FAMILIES, MEMBERS = 12, 3


def backbone_of(chain):
    kept = chain.atom_names < CB
    starts = np.cumsum([0, *np.bincount(chain.atom_residues[kept])], dtype=np.int32)
    atoms = {name: getattr(chain, name)[kept] for name in ("atom_names", "xyz", "b_factors")}
    return replace(chain, atom_starts=starts, **atoms)


@pytest.fixture(scope="session")
def families(tmp_path_factory, sample_structure):
    """A folder of unrelated families on one fold: the even ones dimers, the odd ones monomers but for one member."""
    folder, rng = tmp_path_factory.mktemp("families"), np.random.default_rng(0)
    dimer = [backbone_of(chain) for chain in sample_structure("4e43").chains[:2]]
    for family in range(FAMILIES):
        ancestor = rng.choice(list(LETTERS), len(dimer[0].sequence))
        for member in range(MEMBERS):
            letters = np.where(rng.random(len(ancestor)) < 0.2, rng.choice(list(LETTERS), len(ancestor)), ancestor)
            size = 2 if family % 2 == 0 or member == 0 else 1
            chains = [replace(chain, sequence="".join(letters)) for chain in dimer[:size]]
            model = to_gemmi(chains, as_deposited(chains), name="model")
            (folder / f"f{family}m{member}.pdb").write_text(pdb_text(model))
    return folder


@pytest.fixture(scope="session")
def families_db(families, tmp_path_factory):
    path = tmp_path_factory.mktemp("families_db") / "qsdb.duckdb"
    qsdb.build(families, db=path, jobs=1)
    return path

from dataclasses import replace

import pytest

from qsdb.interface.burial import bury
from qsdb.interface.surface import chain_surface
from qsdb.structure.model import IDENTITY
from qsdb.structure.operators import apply


@pytest.fixture(scope="session")
def protease(sample_structure):
    """The interface of HIV protease's two chains."""
    first, second = sample_structure("1hvr").chains
    return bury(chain_surface(first), chain_surface(second), IDENTITY)


@pytest.fixture(scope="session")
def moved():
    return lambda chain, operator: replace(chain, xyz=apply(operator, chain.xyz), cb=apply(operator, chain.cb))

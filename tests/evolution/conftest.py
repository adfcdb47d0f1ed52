"""Simulated families, with conservation and covariation planted where a test wants them."""

from typing import NamedTuple

import numpy as np
import pytest

from qsdb.evolution.alignment import Alignment
from qsdb.evolution.formats import write_a3m
from qsdb.interface.burial import Burial, bury
from qsdb.interface.surface import chain_surface
from qsdb.sequence.alphabet import encode
from qsdb.structure.model import IDENTITY


def simulate(query, depth, *, conserved=(), coupled=(), seed=0):
    """Each column has four amino acids. A coupled pair takes them in step, and a conserved column rarely changes."""
    random = np.random.default_rng(seed)
    length = len(query)
    rates = np.repeat(random.uniform(0.05, 1, (depth, 1)), length, axis=1)
    rates[:, list(conserved)] *= 0.1
    choices = random.integers(1, 4, (depth, length)) * (random.random((depth, length)) < rates)
    choices[0] = 0
    for i, j in coupled:
        choices[:, j] = choices[:, i]
    rows = ((encode(query) + 5 * choices) % 20).astype(np.uint8)
    return Alignment(rows, ("query", *(f"seq{n} protein OX={n}" for n in range(1, depth))))


@pytest.fixture(scope="session")
def family():
    return simulate


@pytest.fixture(scope="session")
def protein():
    """A random sequence."""
    return lambda length, seed=0: "".join(np.random.default_rng(seed).choice(list("ACDEFGHIKLMNPQRSTVWY"), length))


class Dimer(NamedTuple):
    burial: Burial
    alignment: Alignment
    coupled: list[tuple[int, int]]
    path: object


@pytest.fixture(scope="session")
def protease(sample_structure, tmp_path_factory):
    """HIV protease, with a family in which the interface is conserved, but for three pairs that covary across it."""
    first, second = sample_structure("1hvr").chains[:2]
    burial = bury(chain_surface(first), chain_surface(second), IDENTITY)
    coupled = []
    for i, j in burial.contact_pairs.tolist():
        is_apart = j - i >= 5 and np.linalg.norm(first.cb[i] - first.cb[j]) > 10
        if is_apart and len(coupled) < 3 and not {i, j} & set(np.ravel(coupled)):
            coupled.append((i, j))
    conserved = set(np.flatnonzero(burial.first.buried > 1)) - set(np.ravel(coupled))
    alignment = simulate(first.sequence, 700, conserved=conserved, coupled=coupled)
    path = tmp_path_factory.mktemp("alignments") / "protease.a3m"
    write_a3m(alignment, path)
    return Dimer(burial, alignment, coupled, path)

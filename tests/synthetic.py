"""Small random structures, and variants of real files."""

import gzip
from dataclasses import replace

import numpy as np
from scipy.spatial.transform import Rotation

from qsdb.sequence.alphabet import LETTERS
from qsdb.structure.model import IDENTITY, Assembly, Chain
from qsdb.structure.operators import apply


def random_sequence(rng, length):
    return "".join(rng.choice(list(LETTERS), length))


def random_motion(rng, reach=30.0):
    return np.column_stack([Rotation.random(rng=rng).as_matrix(), rng.uniform(-reach, reach, 3)])


def turn(degrees, axis="z", shift=(0, 0, 0)):
    return np.column_stack([Rotation.from_euler(axis, degrees, degrees=True).as_matrix(), shift])


def bead_chain(chain_id, sequence, points, positions=None):
    """A chain with one atom a residue, which is all that the QS-score reads."""
    count = len(points)
    positions = np.arange(count) if positions is None else positions
    return Chain(
        chain_id=chain_id,
        auth_chain_id=chain_id,
        kind="protein",
        sequence=sequence,
        description="",
        positions=np.asarray(positions, np.int32),
        auth_numbers=np.arange(1, count + 1, dtype=np.int32),
        insertion_codes=np.full(count, 32, np.uint8),
        atom_starts=np.arange(count + 1, dtype=np.int32),
        atom_names=np.ones(count, np.uint8),
        xyz=points,
        b_factors=np.zeros(count, np.float32),
        cb=points,
    )


def copies_of(operators, chain_count=1, **flags):
    """The assembly of each of the first chains under each operator."""
    chains = np.tile(np.arange(chain_count, dtype=np.int32), len(operators))
    return Assembly(
        "1", chains, np.repeat(operators, chain_count, axis=0), tuple(map(str, range(len(chains)))), **flags
    )


def placed_chains(chains, assembly, motion=IDENTITY):
    """Every copy as a chain of its own."""
    placed = []
    for index, operator, copy_id in zip(assembly.chains, assembly.operators, assembly.copy_ids, strict=True):
        chain = chains[index]
        xyz, cb = (apply(motion, apply(operator, points)) for points in (chain.xyz, chain.cb))
        placed.append(replace(chain, chain_id=copy_id, xyz=xyz, cb=cb))
    return placed


def text_of(path):
    return gzip.decompress(path.read_bytes()).decode()


def atom_lines(path):
    """The ATOM records of a file in PDB format."""
    return [line for line in text_of(path).splitlines() if line.startswith("ATOM")]


def shifted(lines, distance):
    """ATOM records, moved along x."""
    return [f"{line[:30]}{float(line[30:38]) + distance:8.3f}{line[38:]}" for line in lines]

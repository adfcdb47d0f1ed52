"""From a template and its alignments to an all-atom model of the complex."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain, count, islice, product
from string import ascii_lowercase, ascii_uppercase, digits

import numpy as np

from qsdb.errors import InputError
from qsdb.modelling.draft import Draft, Origin, Threading, thread
from qsdb.modelling.loops import build_loops
from qsdb.modelling.residues import require_extra
from qsdb.modelling.side_chains import build_side_chains
from qsdb.structure.model import CA, CB, Assembly, Chain
from qsdb.structure.operators import apply, invert

MAX_RESIDUES = 100_000  # in the distinct chains together; symmetry copies are free
B_FACTORS = np.array([20, 60, 99], np.float32)  # by Origin, so that colouring by B-factor shows what was guessed


@dataclass(frozen=True, eq=False)
class Model:
    """One chain for each threading, and the assembly that their copies make. Residues are numbered from 1."""

    chains: tuple[Chain, ...]
    assembly: Assembly
    origins: tuple[np.ndarray, ...]  # for each chain, the Origin of every position in its sequence


def build_model(
    chains: Sequence[Chain], assembly: Assembly, threadings: Sequence[Threading], *, seed: int = 0
) -> Model:
    """Thread, close gaps, pack side chains and relax. Template chains with no threading are dropped.

    Each threading is built once, among its symmetry copies, and the copies take its coordinates.
    """
    require_extra()
    from qsdb.modelling.relax import relax

    if (size := sum(len(each.sequence) for each in threadings)) > MAX_RESIDUES:
        raise InputError(f"the model would have {size:,} distinct residues, over the limit of {MAX_RESIDUES:,}")
    draft = thread(chains, assembly, threadings)
    build_loops(draft, np.random.default_rng(seed))
    build_side_chains(draft)
    relax(draft)

    copies = [
        (unit, copy)
        for copy, source in enumerate(assembly.chains.tolist())
        for unit, each in enumerate(threadings)
        if each.chain == source
    ]
    units, sources = np.array(copies, np.int32).T.copy()
    names = _chain_names(len(copies))
    return Model(
        tuple(_chain(draft, unit, names[(units == unit).argmax()], each) for unit, each in enumerate(threadings)),
        Assembly("1", units, assembly.operators[sources], names),
        tuple(
            np.pad(
                draft.origins[draft.span(unit)], (len(each.before), len(each.after)), constant_values=Origin.LEFT_OUT
            )
            for unit, each in enumerate(threadings)
        ),
    )


def _chain_names(size: int) -> tuple[str, ...]:
    """One character for as long as PDB format has one."""
    longer = ("".join(letters) for length in count(2) for letters in product(ascii_uppercase, repeat=length))
    return tuple(islice(chain(ascii_uppercase, ascii_lowercase, digits, longer), size))


def _chain(draft: Draft, unit: int, name: str, threading: Threading) -> Chain:
    """The unit in the template's deposited frame, where the assembly's operators apply to it."""
    origins = draft.origins[draft.span(unit)]
    positions = np.flatnonzero(origins != Origin.LEFT_OUT).astype(np.int32)
    xyz = apply(invert(draft.placements[unit]), draft.xyz[draft.span(unit)][positions])
    is_present = ~np.isnan(xyz[..., 0])
    residues, atoms = np.nonzero(is_present)
    return Chain(
        chain_id=name,
        auth_chain_id=name,
        kind="protein",
        sequence=threading.before + threading.sequence + threading.after,
        description="",
        positions=positions + len(threading.before),
        auth_numbers=positions + len(threading.before) + 1,
        insertion_codes=np.full(len(positions), ord(" "), np.uint8),
        atom_starts=np.cumsum([0, *is_present.sum(axis=1)], dtype=np.int32),
        atom_names=atoms.astype(np.uint8),
        xyz=xyz[is_present],
        b_factors=B_FACTORS[origins[positions][residues]],
        cb=np.where(is_present[:, [CB]], xyz[:, CB], xyz[:, CA]),
    )

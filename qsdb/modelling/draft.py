"""A model in the making: the target threaded on each distinct template chain, and the copies around them."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum

import numpy as np

from qsdb.errors import InputError
from qsdb.modelling.geometry import dihedrals
from qsdb.sequence.alphabet import LETTERS, UNKNOWN, encode
from qsdb.structure.contacts import InterfaceFinder
from qsdb.structure.model import ATOM_NAMES, CA, Assembly, C, Chain, N, O
from qsdb.structure.operators import apply, best_rotation, compose, invert

GLYCINE, PROLINE = LETTERS.index("G"), LETTERS.index("P")
SHORTEST_STRETCH = 4  # aligned residues between two gaps; fewer are more often chance than homology


class UnusableTemplate(InputError):
    """A template that a lookup accepts and no model can be built on."""


class Origin(IntEnum):
    """Where a residue's backbone came from."""

    TEMPLATE = 0
    REBUILT = 1  # it has a template residue, and was moved to close a gap
    NO_TEMPLATE = 2
    LEFT_OUT = 3


@dataclass(frozen=True, eq=False)
class Threading:
    """A target sequence aligned with one deposited chain of the template."""

    chain: int  # index in the template's chains
    sequence: str
    mapping: np.ndarray  # (len(sequence),): position in the chain's deposited sequence, or -1
    before: str = ""  # the residues of its protein that are not to be built
    after: str = ""


@dataclass(frozen=True, eq=False)
class Draft:
    """The R residues of all units, end to end. A unit is one threading, placed as one of its copies.

    The steps of the build fill `xyz`, `origins` and `is_bonded` in place.
    """

    starts: np.ndarray  # (U + 1,): unit u owns residues starts[u]:starts[u + 1]
    types: np.ndarray  # (R,)
    origins: np.ndarray  # (R,) of Origin
    xyz: np.ndarray  # (R, len(ATOM_NAMES), 3), NaN for absent atoms
    is_bonded: np.ndarray  # (R,): to the next residue
    template_xyz: np.ndarray  # as `xyz`: all atoms of the aligned template residue
    placements: np.ndarray  # (U, 3, 4): from the template's deposited frame to the unit's
    images: list[tuple[int, np.ndarray]]  # a unit and its operator, for each other copy that touches a unit

    def span(self, unit: int) -> slice:
        return slice(self.starts[unit], self.starts[unit + 1])

    def copies(self) -> list[tuple[int, np.ndarray]]:
        """The units where they stand, and then their images."""
        return [(unit, np.eye(3, 4)) for unit in range(len(self.placements))] + self.images


def thread(chains: Sequence[Chain], assembly: Assembly, threadings: Sequence[Threading]) -> Draft:
    """Copy the backbone of aligned residues and the side chains of identical ones."""
    placements, images = _arrange(chains, assembly, threadings)
    parts = [
        _thread_one(chains[each.chain], each, placement) for each, placement in zip(threadings, placements, strict=True)
    ]
    types, origins, xyz, is_bonded, template_xyz = (np.concatenate(arrays) for arrays in zip(*parts, strict=True))
    starts = np.cumsum([0, *(len(each.sequence) for each in threadings)])
    return Draft(starts, types, origins, xyz, is_bonded, template_xyz, placements, images)


def _thread_one(chain: Chain, threading: Threading, placement: np.ndarray) -> tuple[np.ndarray, ...]:
    if chain.sequence.islower():
        raise UnusableTemplate(f"chain {chain.auth_chain_id} is a D-protein")
    types, mapping = encode(threading.sequence), threading.mapping
    deposited = np.full((len(chain.sequence) + 1, len(ATOM_NAMES), 3), np.nan)  # the last row serves mapping -1
    deposited[chain.positions[chain.atom_residues], chain.atom_names] = apply(placement, chain.xyz)
    source = deposited[mapping]
    is_aligned = ~np.isnan(source[:, [N, CA, C], 0]).any(axis=1)
    is_conserved = (encode(chain.sequence)[mapping] == types) & (types != UNKNOWN)

    before, after = source[:-1], source[1:]
    omega = dihedrals(before[:, CA], before[:, C], after[:, N], after[:, CA])
    phi = np.degrees(dihedrals(before[:, C], after[:, N], after[:, CA], after[:, C]))
    is_new, is_proline = ~is_conserved[1:], types[1:] == PROLINE
    is_bonded = is_aligned[:-1] & is_aligned[1:] & (np.linalg.norm(before[:, C] - after[:, N], axis=1) < 1.8)
    is_bonded &= ~(is_new & ~is_proline & (np.cos(omega) > 0))  # only proline inherits a cis peptide
    is_bonded &= ~(is_new & is_proline & ((phi > -30) | (phi < -110)))  # its ring allows no other phi
    is_bonded = np.append(is_bonded, False)

    stretch = np.cumsum(np.append(True, ~is_bonded[:-1])) - 1
    is_kept = np.bincount(stretch)[stretch] >= SHORTEST_STRETCH
    if not is_kept.any():
        raise UnusableTemplate(f"chain {chain.auth_chain_id} has no backbone where the target is aligned")
    xyz = np.where(is_kept[:, None, None], source, np.nan)
    xyz[~is_conserved, O + 1 :] = xyz[:, ATOM_NAMES.index("OXT")] = np.nan
    origins = np.where(is_kept, Origin.TEMPLATE, Origin.LEFT_OUT)
    return types, origins, xyz, is_bonded & is_kept, source


def _arrange(
    chains: Sequence[Chain], assembly: Assembly, threadings: Sequence[Threading]
) -> tuple[np.ndarray, list[tuple[int, np.ndarray]]]:
    """Place each unit as the copy with the most neighbours, which matters in a filament, and list those neighbours."""
    used = np.isin(assembly.chains, [each.chain for each in threadings])
    sources, operators = assembly.chains[used], assembly.operators[used]
    edges = InterfaceFinder(chains).edges(sources, operators)[:, :2]
    degrees = np.bincount(edges.ravel(), minlength=len(sources))
    chosen = [int(np.argmax(np.where(sources == each.chain, degrees, -1))) for each in threadings]
    neighbours = np.setdiff1d(edges[np.isin(edges, chosen).any(axis=1)], chosen)
    images = [
        (unit, _rigid(compose(operators[copy], invert(operators[chosen[unit]]))))
        for copy in neighbours
        for unit, each in enumerate(threadings)
        if each.chain == sources[copy]
    ]
    return operators[chosen], images


def _rigid(operator: np.ndarray) -> np.ndarray:
    """Deposited rotations are rounded, and OpenMM takes only exact ones."""
    return np.column_stack([best_rotation(np.eye(3), operator[:, :3].T), operator[:, 3]])

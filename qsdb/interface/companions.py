"""The nucleic acids, peptides and ligands that go with some chain copies of a crystal.

A molecule is a chain, or all the strands that base pairs join. It goes with the copies if it buries about as much with
them as with any chain around it. A ligand goes with the chain that it touches most.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from qsdb.interface.bridges import Bridge, LigandSites
from qsdb.interface.burial import Burial
from qsdb.interface.lattice import TOLERANCE
from qsdb.interface.mixed_features import count_base_pairs
from qsdb.interface.whole import WholeSurvey
from qsdb.structure.contacts import Interface
from qsdb.structure.model import IDENTITY, Assembly, Chain, PlacedLigands
from qsdb.structure.operators import apply, compose, invert

AS_MUCH = 0.75  # of the most that a molecule buries with one chain
BOUND_AREA = 800.0  # Å² from which it goes with the copies whatever else it touches, as a ribosome's RNA must
MIN_BASE_PAIRS = 4  # or half of the shorter strand; the sticky ends that join a crystal's duplexes have fewer

_SAME_AREA = 0.02  # by which copies that symmetry relates may differ


class _Copy(NamedTuple):
    chain: int
    operator: np.ndarray


class _Link(NamedTuple):
    """From a deposited chain to a neighbour."""

    chain: int
    operator: np.ndarray
    area: float  # for a trace, its number of contacts
    is_paired: bool


def with_polymers(core: Assembly, found: WholeSurvey) -> Assembly:
    """`core`, followed by the copies of other polymers than proteins that go with it."""
    crystal = Surroundings(found)
    members = [
        crystal.copy(chain, operator) for chain, operator in zip(core.chains.tolist(), core.operators, strict=True)
    ]
    own = set(members)
    for member in list(members):
        members += [copy for copy in crystal.molecule(member) if copy not in members]
    while more := _best_molecules(crystal, own, members):
        members += more
    added = [crystal.copies[copy] for copy in members[len(core.chains) :]]
    chains = [copy.chain for copy in added]
    return replace(
        core,
        chains=np.array([*core.chains, *chains], np.int32),
        operators=np.array([*core.operators, *(copy.operator for copy in added)]),
        copy_ids=name_copies([found.chains[index] for index in chains], core.copy_ids),
    )


def with_ligands(assembly: Assembly, sites: LigandSites, bridges: Sequence[Bridge] = ()) -> Assembly:
    """`assembly` with its chains' ligands and some `bridges`, each site once."""
    own = defaultdict(list)
    for ligand, home in enumerate(_homes(sites)):
        own[home.chain].append((ligand, home.operator))
    placed = [(bridge.ligand, bridge.operator) for bridge in bridges]
    for chain, operator in zip(assembly.chains.tolist(), assembly.operators, strict=True):
        placed += [(ligand, compose(operator, relative)) for ligand, relative in own[chain]]
    if not placed:
        return replace(assembly, ligands=())
    ligands, operators = map(np.array, zip(*placed, strict=True))
    groups = defaultdict(list)
    for copy in sites.distinct(ligands, operators):
        groups[(operators[copy].round(4) + 0.0).tobytes()].append(copy)
    kept = (PlacedLigands(operators[copies[0]], ligands[copies].astype(np.int32)) for copies in groups.values())
    return replace(assembly, ligands=tuple(kept))


def name_copies(chains: Iterable[Chain], taken: Sequence[str] = ()) -> tuple[str, ...]:
    """`taken`, and then a new id for each copy, as wwPDB names them: A, A-2."""
    names, seen = dict.fromkeys(taken), Counter[str]()
    for chain in chains:
        name = chain.chain_id
        while name in names:
            seen[chain.chain_id] += 1
            name = f"{chain.chain_id}-{seen[chain.chain_id] + 1}"
        names[name] = None
    return tuple(names)


class Surroundings:
    """Chain copies, numbered as they are met, and the mixed interfaces between them."""

    def __init__(self, found: WholeSurvey) -> None:
        self.chains = found.chains
        self.copies: list[_Copy] = []
        self._places: dict[int, tuple[list[int], np.ndarray]] = {}  # a chain's copies, and three points of each
        self._links: dict[int, list[_Link]] = defaultdict(list)
        self._clashes: dict[int, list[_Link]] = defaultdict(list)
        self._neighbours: dict[int, dict[int, _Link]] = {}
        clashes = set(found.mixed.clashes)
        for interface in found.mixed.clashes:
            _add_links(self._clashes, interface, 0.0, False)
        for interface, burial in zip(found.mixed.interfaces, found.mixed.burials, strict=True):
            if interface not in clashes:
                area = burial.area if burial else len(interface.distances)
                _add_links(self._links, interface, area, burial is not None and _is_duplex(burial))

    def copy(self, chain: int, operator: np.ndarray) -> int:
        xyz = self.chains[chain].xyz
        points = apply(operator, xyz[[0, len(xyz) // 2, -1]])
        numbers, places = self._places.get(chain, ([], np.empty((0, 3, 3))))
        gaps = np.abs(places - points).max(axis=(1, 2))
        if len(gaps) and gaps.min() < TOLERANCE:
            return numbers[gaps.argmin()]
        self._places[chain] = [*numbers, len(self.copies)], np.concatenate([places, points[None]])
        self.copies.append(_Copy(chain, operator))
        return len(self.copies) - 1

    def neighbours(self, copy: int) -> dict[int, _Link]:
        if copy not in self._neighbours:
            self._neighbours[copy] = dict(self._follow(copy, self._links))
        return self._neighbours[copy]

    def overlaps(self, copy: int, others: Iterable[int]) -> bool:
        return not dict(self._follow(copy, self._clashes)).keys().isdisjoint(others)

    def molecule(self, first: int) -> list[int]:
        """A copy and the strands that are paired with it. One that runs through the crystal ends where it repeats."""
        strands = [first]
        for strand in strands:
            if not self.chains[self.copies[strand].chain].nucleotides:
                break
            for other, link in self.neighbours(strand).items():
                if link.is_paired and not self._repeats(other, strands) and not self.overlaps(other, strands):
                    strands.append(other)
        return strands

    def _repeats(self, copy: int, others: list[int]) -> bool:
        """Whether a copy is one of the others, or a lattice translation of one."""
        chain, operator = self.copies[copy]
        same = (self.copies[other].operator for other in others if self.copies[other].chain == chain)
        return any(np.allclose(operator[:, :3], each[:, :3], atol=0.05) for each in same)

    def _follow(self, copy: int, links: dict[int, list[_Link]]) -> Iterator[tuple[int, _Link]]:
        chain, operator = self.copies[copy]
        return ((self.copy(link.chain, compose(operator, link.operator)), link) for link in links[chain])


def _add_links(links: dict[int, list[_Link]], interface: Interface, area: float, is_paired: bool) -> None:
    links[interface.chain_a].append(_Link(interface.chain_b, interface.operator, area, is_paired))
    links[interface.chain_b].append(_Link(interface.chain_a, invert(interface.operator), area, is_paired))


def _is_duplex(burial: Burial) -> bool:
    """Whether two chains are strands with enough base pairs."""
    shorter = min(len(burial.first.buried), len(burial.second.buried))
    return count_base_pairs(burial) >= min(MIN_BASE_PAIRS, shorter / 2)


def _best_molecules(crystal: Surroundings, core: set[int], members: list[int]) -> list[int]:
    """The equivalent copies of the next molecule to add: that which buries most with the core, or with one member."""
    inside = set(members)
    present = {crystal.copies[copy].chain for copy in members}
    seen, bound = set[int](), []
    for copy in dict.fromkeys(other for member in members for other in crystal.neighbours(member)):
        chain = crystal.copies[copy].chain
        if copy in seen or chain in present or crystal.chains[chain].kind == "protein":
            continue
        strands = crystal.molecule(copy)
        seen.update(strands)
        areas: dict[int, float] = defaultdict(float)
        for other, link in (each for strand in strands for each in crystal.neighbours(strand).items()):
            areas[other] += link.area * (other not in strands)
        area = max(sum(areas[k] for k in areas.keys() & core), *(areas[k] for k in areas.keys() & inside))
        is_bound = area > 0 and area >= min(AS_MUCH * max(areas.values()), BOUND_AREA)
        if is_bound and not any(crystal.overlaps(strand, inside) for strand in strands):
            bound.append((area, {crystal.copies[strand].chain for strand in strands}, strands))
    bound.sort(key=lambda each: -each[0])
    added: list[int] = []
    for area, chains, strands in bound:
        is_alike = chains == bound[0][1] and math.isclose(area, bound[0][0], rel_tol=_SAME_AREA)
        if is_alike and not any(crystal.overlaps(strand, added) for strand in strands):
            added += [strand for strand in strands if strand not in inside and strand not in added]
    return added


def _homes(sites: LigandSites) -> list[_Copy]:
    """For each ligand, the chain that it touches most and the operator that takes it there; else the nearest chain."""
    best: dict[int, tuple[tuple[int, float], _Copy]] = {}
    chains = [index for index, chain in enumerate(sites.chains) if len(chain.xyz)]
    for chain in chains if len(sites.spheres) else ():
        copies = sites.around(chain)
        for copy, ligand in enumerate(copies.ligands.tolist()):
            touch = sites.touch(copies.atoms(copy), chain)
            rank = touch.atoms, -round(touch.distance, 2)
            if ligand not in best or rank > best[ligand][0]:
                best[ligand] = rank, _Copy(chain, copies.operators[copy])

    def nearest(ligand: int) -> _Copy:
        gaps = [np.square(sites.chains[chain].cb - sites.spheres[ligand, :3]).sum(axis=1).min() for chain in chains]
        return _Copy(chains[np.argmin(gaps)], IDENTITY)

    return [best[ligand][1] if ligand in best else nearest(ligand) for ligand in range(len(sites.spheres))]

"""Every distinct interface between the proteins of an entry, measured."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from qsdb.errors import InputError
from qsdb.interface.burial import Burial, bury
from qsdb.interface.features import FEATURES, MAX_OVERLAP, feature_matrix, interface_features
from qsdb.interface.lattice import TOLERANCE, Lattice, find_lattice
from qsdb.interface.profile import Profile, chain_profile
from qsdb.structure.contacts import Interface, InterfaceFinder
from qsdb.structure.header import is_crystal_method
from qsdb.structure.model import CB, IDENTITY, Chain, Crystal, Structure
from qsdb.structure.operators import apply, invert

METHODS = ("xray", "other")
_EXACT_MATE = 0.05  # Å
SAME_SITE = 5.0  # Å between the centres of a chain and a mate that shares its site, each at part occupancy
MIN_SIDE_CHAINS = 1 / 3  # of a chain's residues reach beyond Cβ; five in six do in a whole protein


@dataclass(frozen=True, eq=False)
class Survey:
    """The known interfaces in their order, then those of the lattice that bury some area."""

    interfaces: list[Interface]
    burials: list[Burial]
    features: np.ndarray  # as `feature_matrix` gives them; one that buries nothing has only its area
    profiles: dict[int, Profile]  # by index in Structure.chains
    lattice: Lattice  # its edges point into `interfaces`
    crystal: Crystal | None  # the one used
    problem: str | None = None  # why the file's lattice was not used

    @property
    def areas(self) -> np.ndarray:
        return self.features[:, FEATURES.index("area")]

    @cached_property
    def unjudged(self) -> list[str | None]:
        """For each interface, why it gets no probability, or None if it gets one."""
        return [why_unjudged(each.first.surface.chain, each.second.surface.chain) for each in self.burials]

    @property
    def operators(self) -> np.ndarray:
        return np.array([each.operator for each in self.interfaces]).reshape(-1, 3, 4)


def assembly_interfaces(structure: Structure) -> tuple[list[Interface], list[list[str]]]:
    """The assemblies' distinct interfaces between proteins, and for each the names of those that hold it."""
    finder = InterfaceFinder(structure.chains)
    edges = {assembly.name: finder.assembly_edges(assembly)[1] for assembly in structure.assemblies}
    return finder.interfaces, holding_assemblies(edges, len(finder.interfaces))


def holding_assemblies(edges: Mapping[str, np.ndarray], count: int) -> list[list[str]]:
    """For each of `count` interfaces, the names of the assemblies whose edges point to it."""
    holders: list[list[str]] = [[] for _ in range(count)]
    for name, own in edges.items():
        for index in np.unique(own[:, 2]).tolist():
            holders[index].append(name)
    return holders


def survey(structure: Structure, known: Sequence[Interface] = (), *, method: str | None = None) -> Survey:
    """Measure the `known` interfaces and the lattice's. `method` overrules what the file says of itself.

    B-factors are used only for a crystal structure. A lattice that cannot be right is left out, and `problem` says why.
    """
    check_method(method)
    is_crystal = method == "xray" if method else is_crystal_method(structure.method)
    is_other = not is_crystal and bool(method or structure.method)
    profiles = {
        index: chain_profile(chain, use_b_factors=is_crystal)
        for index, chain in enumerate(structure.chains)
        if chain.kind == "protein"
    }
    crystal = structure.crystal
    if is_other or (crystal and not is_crystal and _is_box(crystal)):
        crystal = None
    try:
        found = _survey(structure, known, profiles, crystal)
    except InputError as error:
        if crystal is None:
            raise
        found = replace(_survey(structure, known, profiles, None), problem=f"its lattice is not used: {error}")
    if is_other:  # outside a crystal, a contact that never closes a ring is a filament's, and no sign of packing
        screw, order = FEATURES.index("screw_shift"), FEATURES.index("ring_order")
        found.features[np.ix_(found.features[:, order] == 0, [screw, order])] = np.nan
    return found


def why_unjudged(first: Chain, second: Chain) -> str | None:
    """Why the classifier, which has seen only whole proteins, cannot judge an interface between two chains."""
    for chain in (each for each in (first, second) if each.kind == "protein"):
        beyond_cb = np.maximum.reduceat(chain.atom_names, chain.atom_starts[:-1]) > CB
        if np.count_nonzero(beyond_cb) / len(beyond_cb) < MIN_SIDE_CHAINS:
            return f"chain {chain.chain_id} lacks side chains; build them first"
    return None


def find_placement(burial: Burial, placements: Sequence[tuple[str, str, np.ndarray]]) -> int | None:
    """The index of an interface among some pairs of chain ids, each with the operator that moves its second chain."""
    first, second = burial.first.surface.chain, burial.second.surface.chain
    placed = apply(burial.operator, second.cb)
    shifts = {}
    for index, (stays, moves, operator) in enumerate(placements):
        for ids, motion in (((stays, moves), operator), ((moves, stays), invert(operator))):
            if ids == (first.chain_id, second.chain_id):
                shifts[float(np.linalg.norm(apply(motion, second.cb) - placed, axis=1).mean())] = index
    return shifts[min(shifts)] if shifts and min(shifts) < TOLERANCE else None


def check_method(method: str | None) -> None:
    if method is not None and method not in METHODS:
        raise InputError(f"there is no method {method!r}; choose from: {', '.join(METHODS)}")


def _is_box(crystal: Crystal) -> bool:
    """Programs for microscopy and simulation write their box as a cell with no symmetry and round angles."""
    return crystal.space_group == "P 1" and set(crystal.cell[3:]) <= {60, 90, 120}


def _survey(
    structure: Structure, known: Sequence[Interface], profiles: dict[int, Profile], crystal: Crystal | None
) -> Survey:
    finder = InterfaceFinder(structure.chains, known)
    lattice = find_lattice(structure.chains, crystal, finder)
    kept, burials, measured = [], [], []
    for index, interface in enumerate(finder.interfaces):
        first, second = profiles[interface.chain_a], profiles[interface.chain_b]
        burial = bury(first.surface, second.surface, interface.operator)
        is_known = index < len(known)
        is_mate = (
            not is_known and interface.chain_a != interface.chain_b and np.linalg.norm(burial.centre) < _EXACT_MATE
        )
        if is_mate and not np.allclose(interface.operator, IDENTITY):
            raise InputError("some of its chains are symmetry mates of others, so they are no asymmetric unit")
        if not (is_known or burial.area and len(burial.atom_pairs)):
            continue
        features = interface_features(burial, first, second) if burial.area else {"area": 0.0}
        if not is_known and features["overlap"] > MAX_OVERLAP and not np.allclose(interface.operator, IDENTITY):
            if np.linalg.norm(burial.centre) < SAME_SITE:
                continue
            raise InputError("symmetry mates run through each other, so the coordinates are not in the cell's frame")
        kept.append(index)
        burials.append(burial)
        measured.append(features)
    lattice = lattice.keeping(kept)
    return Survey(
        [finder.interfaces[index] for index in kept], burials, feature_matrix(measured), profiles, lattice, crystal
    )

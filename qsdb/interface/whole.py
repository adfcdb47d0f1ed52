"""Every distinct interface of an entry, whatever its polymers: a survey of its proteins, and then the mixed ones."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from qsdb.errors import InputError
from qsdb.interface.burial import Burial, bury
from qsdb.interface.features import MAX_OVERLAP
from qsdb.interface.lattice import Lattice, find_mixed_lattice, operator_names
from qsdb.interface.mixed_features import mixed_features
from qsdb.interface.surface import Surface, chain_surface
from qsdb.interface.survey import Survey, holding_assemblies, why_unjudged
from qsdb.structure.contacts import DISTANCE_UNIT, Interface
from qsdb.structure.mixed_contacts import MixedFinder, pair_kind
from qsdb.structure.model import IDENTITY, Chain, Crystal, Structure

MIN_ATOMS = 2  # for each residue, up to which a chain is a trace of Cα or P atoms and has no surface to speak of

# With no surfaces to go by, the Å between residues' points under which two chains touch, and run through each other.
_TRACE_TOUCH = 8.0
_TRACE_OVERLAP = 2.0


@dataclass(frozen=True, eq=False)
class Mixed:
    """An entry's mixed interfaces: the known ones in their order, then those of the lattice."""

    interfaces: list[Interface]
    burials: list[Burial | None]  # None for a trace's
    clashes: list[Interface]  # placements that cannot both be there, as of a chain and its mate across an axis
    lattice: Lattice | None = None  # its edges point into `interfaces`; None if all chains are proteins
    problem: str | None = None  # why it lacks the crystal's mates


@dataclass(frozen=True, eq=False)
class WholeSurvey:
    """Its lists run over the interfaces of `proteins`, and then over those of `mixed`."""

    chains: Sequence[Chain]
    proteins: Survey
    mixed: Mixed
    surfaces: dict[int, Surface]  # by index in `chains`

    @cached_property
    def interfaces(self) -> list[Interface]:
        return [*self.proteins.interfaces, *self.mixed.interfaces]

    @cached_property
    def burials(self) -> list[Burial | None]:
        return [*self.proteins.burials, *self.mixed.burials]

    @cached_property
    def areas(self) -> np.ndarray:
        """float32, rounded as features are; NaN for a trace's."""
        mixed = np.array([burial.area if burial else np.nan for burial in self.mixed.burials])
        return np.concatenate([self.proteins.areas, mixed.round(3).astype(np.float32)])

    @cached_property
    def kinds(self) -> list[str]:
        return [pair_kind(self.chains[each.chain_a], self.chains[each.chain_b]) for each in self.interfaces]

    @cached_property
    def unjudged(self) -> list[str | None]:
        """For each interface, why it gets no probability, or None if it gets one."""
        mixed = [
            why_unjudged(each.first.surface.chain, each.second.surface.chain) if each else "a trace has no surface"
            for each in self.mixed.burials
        ]
        return [*self.proteins.unjudged, *mixed]

    @cached_property
    def mixed_features(self) -> tuple[list[int], np.ndarray]:
        """The places in `interfaces` of the mixed ones that have surfaces, and their features."""
        own = {k: each for k, each in enumerate(self.mixed.burials, len(self.proteins.interfaces)) if each}
        return list(own), mixed_features(list(own.values()))

    @cached_property
    def operator_names(self) -> list[str]:
        operators = np.array([each.operator for each in self.interfaces]).reshape(-1, 3, 4)
        return operator_names(operators, self.proteins.crystal)

    @property
    def crystal(self) -> Crystal | None:
        """The one whose mates all chains have."""
        return None if self.mixed.problem else self.proteins.crystal


def mixed_assembly_interfaces(structure: Structure) -> tuple[list[Interface], list[list[str]]]:
    """The assemblies' distinct mixed interfaces, and for each the names of those that hold it."""
    finder, edges = MixedFinder(structure.chains), {}
    for assembly in structure.assemblies:
        with suppress(InputError):  # past the limits, an assembly keeps its proteins' interfaces, as in a build
            edges[assembly.name] = finder.mixed_edges(assembly)
    return finder.interfaces, holding_assemblies(edges, len(finder.interfaces))


def survey_whole(structure: Structure, proteins: Survey, known: Sequence[Interface] = ()) -> WholeSurvey:
    """Add the `known` mixed interfaces and the lattice's. Nothing about them changes what `proteins` holds."""
    chains = structure.chains
    surfaces = {index: profile.surface for index, profile in proteins.profiles.items()}
    others = {index: chain for index, chain in enumerate(chains) if chain.kind != "protein" and len(chain.xyz)}
    if not others:
        return WholeSurvey(chains, proteins, Mixed([], [], []), surfaces)
    for index, chain in others.items():
        if chain.kind != "trace" and len(chain.xyz) > MIN_ATOMS * len(chain.positions):
            surfaces[index] = chain_surface(chain)
    mixed, problem = Mixed([], [], []), None
    for crystal in dict.fromkeys([proteins.crystal, None]):
        try:
            mixed = _mixed(chains, known, surfaces, crystal)
            break
        except InputError as error:
            problem = f"its nucleic acids, peptides and traces get no interfaces in the lattice: {error}"
    else:
        mixed = Mixed(list(known), [None] * len(known), [])
    return WholeSurvey(chains, proteins, replace(mixed, problem=problem), surfaces)


def _mixed(
    chains: Sequence[Chain], known: Sequence[Interface], surfaces: dict[int, Surface], crystal: Crystal | None
) -> Mixed:
    finder = MixedFinder(chains, known)
    lattice = find_mixed_lattice(crystal, finder)
    kept, burials, clashes = [], [], []
    for index, interface in enumerate(finder.interfaces):
        burial = None
        if interface.chain_a in surfaces and interface.chain_b in surfaces:
            burial = bury(surfaces[interface.chain_a], surfaces[interface.chain_b], interface.operator)
            touches, is_clash = bool(burial.area and len(burial.atom_pairs)), burial.overlap > MAX_OVERLAP
        else:
            gap = interface.distances.min(initial=2**16 - 1) * DISTANCE_UNIT
            touches, is_clash = gap < _TRACE_TOUCH, gap < _TRACE_OVERLAP
        if is_clash:
            clashes.append(interface)
        if index < len(known) or (touches and (not is_clash or np.allclose(interface.operator, IDENTITY))):
            kept.append(index)
            burials.append(burial)
    return Mixed([finder.interfaces[index] for index in kept], burials, clashes, lattice.keeping(kept))

"""What templates look like from the target: their residues' properties, in the target's numbering."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from qsdb.evolution.alignment import GAP
from qsdb.interface.atoms import REFERENCE_AREAS
from qsdb.interface.surface import regions
from qsdb.sequence.alphabet import encode


@dataclass(frozen=True, eq=False)
class Site:
    """The template chain that stands for one of the target's sequences. It has R observed residues."""

    sequence: str  # deposited
    mapping: np.ndarray  # for each position of the target's sequence, that in the chain's or -1
    positions: np.ndarray  # (R,)
    states: np.ndarray  # (R,): secondary structure
    areas: np.ndarray  # (R,) Å², in the chain alone
    buried: np.ndarray  # (R,) Å², by those of the template's other chains that a model would keep


@dataclass(frozen=True, eq=False)
class Footprints:
    """N templates over the L positions of the target's sequences, end to end. Arrays are (N, L) unless noted."""

    target: np.ndarray  # (L,) residue types
    parts: list[slice]  # the positions of each sequence
    types: np.ndarray  # the template's residue, observed or not; GAP where none is aligned
    is_observed: np.ndarray  # the arrays below are 0 elsewhere
    states: np.ndarray
    regions: np.ndarray  # CORE, SURFACE or INTERFACE
    exposures: np.ndarray  # relative accessible area in the chain alone
    buried: np.ndarray  # Å²
    buried_totals: np.ndarray  # (N,) Å², unaligned residues included
    residue_totals: np.ndarray  # (N,) observed residues, unaligned ones included


def make_footprints(sequences: Sequence[str], templates: Sequence[Sequence[Site]]) -> Footprints:
    """From each template's sites, one for each sequence."""
    edges = np.cumsum([0, *map(len, sequences)]).tolist()
    parts, shape = [slice(*pair) for pair in zip(edges, edges[1:], strict=False)], (len(templates), edges[-1])
    types, is_observed, states = np.zeros(shape, np.uint8), np.zeros(shape, bool), np.zeros(shape, np.uint8)
    areas, buried = np.zeros(shape, np.float32), np.zeros(shape, np.float32)
    for row, sites in enumerate(templates):
        for part, site in zip(parts, sites, strict=True):
            residues = aligned_residues(site.mapping, site.positions)
            own = np.flatnonzero(residues >= 0)
            cells, residues = (row, own + part.start), residues[own]
            types[row, part] = np.append(encode(site.sequence), GAP)[site.mapping]
            is_observed[cells], states[cells] = True, site.states[residues]
            areas[cells], buried[cells] = site.areas[residues], site.buried[residues]
    return Footprints(
        target=encode("".join(sequences)),
        parts=parts,
        types=types,
        is_observed=is_observed,
        states=states,
        regions=regions(types, areas, buried),
        exposures=(areas / REFERENCE_AREAS[types]).astype(np.float32),
        buried=buried,
        buried_totals=np.array([sum(site.buried.sum() for site in sites) for sites in templates]),
        residue_totals=np.array([sum(len(site.positions) for site in sites) for sites in templates]),
    )


def aligned_residues(mapping: np.ndarray, positions: np.ndarray) -> np.ndarray:
    """For each position of the target, the index among a chain's observed `positions` of its partner, or -1."""
    found = np.searchsorted(positions, mapping).clip(max=len(positions) - 1)
    return np.where(positions[found] == mapping, found, -1)

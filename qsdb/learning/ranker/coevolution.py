"""The co-evolution agreement of each template, a ranking that the paper compares its own with."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from qsdb.evolution.couplings import Couplings, agreement, find_couplings
from qsdb.evolution.pairing import pair_by_species
from qsdb.structure.model import Structure
from qsdb.structure.operators import apply
from qsdb.templates.query import Query
from qsdb.templates.sites import Shortlist

MAX_SUBUNITS = 60  # of a template; symmetry repeats what the others would show


class QueryCouplings(NamedTuple):
    couplings: Couplings
    parts: list[slice]  # the columns of each query sequence


def query_couplings(query: Query) -> QueryCouplings | None:
    """None if the query's alignments are missing or too shallow."""
    alignments = [each for each in query.alignments if each]
    if len(alignments) < len(query.sequences):
        return None
    joined = pair_by_species(alignments) if len(alignments) > 1 else alignments[0]
    couplings = find_couplings(joined)
    return None if couplings.scores is None else QueryCouplings(couplings, joined.parts)


def coevolution_agreements(
    found: QueryCouplings, shortlist: Shortlist, structures: Mapping[str, Structure]
) -> np.ndarray:
    """One for each template. `structures` has the entries of the oligomers; a monomer gets 0."""
    values = np.zeros(len(shortlist.matches))
    for row, (assembly_id, entry_id) in enumerate(shortlist.templates["assembly_id", "entry_id"].rows()):
        units = shortlist.matches[row].subunits[:MAX_SUBUNITS]
        if len(units) == 1:
            continue
        structure = structures[entry_id]
        assembly = next(each for each in structure.assemblies if f"{entry_id}-{each.name}" == assembly_id)
        parts = []
        for number, unit in enumerate(units):
            chain = structure.chains[unit.chain_index]
            operator = assembly.operators[assembly.copy_ids.index(unit.copy_id)]
            positions = unit.hit.inverse[chain.positions]
            columns = np.where(positions >= 0, positions + found.parts[unit.query_index].start, -1)
            parts.append((columns, np.full(len(columns), number), apply(operator, chain.cb)))
        values[row] = agreement(found.couplings, *map(np.concatenate, zip(*parts, strict=True)))
    return values

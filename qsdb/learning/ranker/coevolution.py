"""The co-evolution agreement of each template, a ranking that the paper compares its own with."""

import numpy as np

from qsdb.evolution.couplings import agreement, find_couplings
from qsdb.evolution.pairing import pair_by_species
from qsdb.store.connection import Database
from qsdb.store.loading import load_structures
from qsdb.store.templates import Lookup
from qsdb.structure.operators import apply

MAX_SUBUNITS = 60  # of a template; symmetry repeats what the others would show


def coevolution_agreements(database: Database, lookup: Lookup, rows: np.ndarray) -> np.ndarray:
    """For these rows of the templates; NaN where the query's alignments are missing or too shallow."""
    values, alignments = np.full(len(rows), np.nan), [each for each in lookup.query.alignments if each]
    if len(alignments) < len(lookup.query.sequences):
        return values
    joined = pair_by_species(alignments) if len(alignments) > 1 else alignments[0]
    couplings = find_couplings(joined)
    if couplings.scores is None:
        return values
    templates = lookup.templates[rows]
    structures = load_structures(database.connection, templates.filter(templates["chain_count"] > 1)["entry_id"])
    for index, (row, (assembly_id, entry_id)) in enumerate(
        zip(rows, templates.select("assembly_id", "entry_id").rows(), strict=True)
    ):
        units = lookup.matches[row].subunits[:MAX_SUBUNITS]
        if len(units) == 1:
            values[index] = 0
            continue
        structure = structures[entry_id]
        assembly = next(each for each in structure.assemblies if f"{entry_id}-{each.name}" == assembly_id)
        parts = []
        for number, unit in enumerate(units):
            chain = structure.chains[unit.chain_index]
            operator = assembly.operators[assembly.copy_ids.index(unit.copy_id)]
            positions = unit.hit.inverse[chain.positions]
            columns = np.where(positions >= 0, positions + joined.parts[unit.query_index].start, -1)
            parts.append((columns, np.full(len(columns), number), apply(operator, chain.cb)))
        values[index] = agreement(couplings, *map(np.concatenate, zip(*parts, strict=True)))
    return values

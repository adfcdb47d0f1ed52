"""A template that a lookup found, as the builder takes it."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from qsdb.modelling.draft import Threading
from qsdb.structure.model import Assembly, Chain, Structure
from qsdb.templates.matching import Match, Subunit


def matched_template(
    structure: Structure, assembly_id: str, match: Match, sequences: Sequence[str]
) -> tuple[list[Chain], Assembly, list[Threading]]:
    """The arguments of `build_model`: the matched copies, in the order of their sequences.

    A deposited chain is listed once for each role that its copies play, as when a homodimer stands for a heterodimer.
    """
    whole = next(each for each in structure.assemblies if f"{structure.entry_id}-{each.name}" == assembly_id)
    roles: dict[str, list[Subunit]] = defaultdict(list)
    for unit in sorted(match.subunits, key=lambda unit: unit.query_index):
        roles[unit.copy_id].append(unit)
    chains: list[Chain] = []
    threadings, indexes, index_of = [], [], {}
    for units in roles.values():
        key = units[0].chain_index, *(unit.query_index for unit in units)
        if key not in index_of:
            index_of[key] = len(chains)
            threadings += [Threading(len(chains), sequences[unit.query_index], unit.hit.mapping) for unit in units]
            chains.append(structure.chains[units[0].chain_index])
        indexes.append(index_of[key])
    operators = dict(zip(whole.copy_ids, whole.operators, strict=True))
    assembly = Assembly(whole.name, np.array(indexes, np.int32), np.array([operators[k] for k in roles]), tuple(roles))
    return chains, assembly, threadings

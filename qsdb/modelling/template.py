"""A template that a lookup found, as the builder takes it."""

from collections import defaultdict

import numpy as np

from qsdb.modelling.draft import Threading
from qsdb.modelling.loops import MAX_LOOP
from qsdb.structure.model import Assembly, Chain, Structure
from qsdb.templates.matching import Match, Subunit
from qsdb.templates.regions import Region


def matched_template(
    structure: Structure, assembly_id: str, match: Match, region: Region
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
            threadings += [_threading(len(chains), unit, region) for unit in units]
            chains.append(structure.chains[units[0].chain_index])
        indexes.append(index_of[key])
    operators = dict(zip(whole.copy_ids, whole.operators, strict=True))
    assembly = Assembly(whole.name, np.array(indexes, np.int32), np.array([operators[k] for k in roles]), tuple(roles))
    return chains, assembly, threadings


def _threading(chain: int, unit: Subunit, region: Region) -> Threading:
    """The unit's segment, with any short end of its sequence. The chains of a precursor end where they are cut."""
    segment = region.segments[unit.query_index]
    sequence, (start, end) = region.whole.sequences[segment.index], segment.span
    if sum(each.index == segment.index for each in region.segments) == 1:
        start = start if "X" in sequence[:start] or start > MAX_LOOP else 0
        end = end if "X" in sequence[end:] or len(sequence) - end > MAX_LOOP else len(sequence)
    mapping = np.pad(unit.hit.mapping, (segment.span.start - start, end - segment.span.end), constant_values=-1)
    return Threading(chain, sequence[start:end], mapping, sequence[:start], sequence[end:])

"""The regions of a query: each is one segment, or several that some assembly holds together, and has its own answer."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import permutations

import numpy as np

from qsdb.evolution.alignment import Alignment
from qsdb.structure.composition import stoichiometry, type_letter
from qsdb.templates.candidates import Findings
from qsdb.templates.hits import Hits
from qsdb.templates.matching import MAX_SHARED
from qsdb.templates.query import Query, is_peptide
from qsdb.templates.segments import Segment, Span, cut_sequence, is_whole_chain

MIN_GAP = 10  # residues with no template, to be worth a mention

Group = tuple[Segment, ...]  # in the order of the query


@dataclass(frozen=True, eq=False)
class Region:
    whole: Query
    segments: Group  # in the order of their letters

    @cached_property
    def query(self) -> Query:
        """The segments, as a query of their own."""
        whole = self.whole
        sequences = tuple(whole.sequences[each.index][slice(*each.span)] for each in self.segments)
        alignments = [_columns(whole.alignments[each.index], each.span) for each in self.segments if whole.alignments]
        return replace(whole, sequences=sequences, alignments=tuple(alignments))

    @cached_property
    def hits(self) -> list[Hits]:
        return [each.hits for each in self.segments]

    @cached_property
    def indexes(self) -> set[int]:
        """Of the query's sequences that it has a part of."""
        return {each.index for each in self.segments}

    @cached_property
    def letters(self) -> list[str]:
        """A segment has its sequence's letter. Further chains of a precursor take letters that no sequence has."""
        firsts = [each.index for each in self.segments[: len(self.indexes)]]
        spare = len(self.whole.sequences)
        return [type_letter(rank) for rank in (*firsts, *range(spare, spare + len(self.segments) - len(firsts)))]

    def stoichiometry(self, types: np.ndarray, *, is_helical: bool) -> str:
        """Of subunits that stand for the segments `types`."""
        letters = iter(self.letters)
        return re.sub("[A-Z]'*", lambda _: next(letters), stoichiometry(types, is_helical=is_helical))

    def includes(self, other: "Region") -> bool:
        """Whether it has all of the other, in a complex of more of the query's sequences."""
        return self.indexes > other.indexes and all(
            any(own.index == each.index and own.span.covers(each.span) for own in self.segments)
            for each in other.segments
        )


def make_region(query: Query, group: Iterable[Segment]) -> Region:
    ordered = sorted(group, key=_place)
    firsts = {each.index: each for each in reversed(ordered)}
    return Region(query, tuple(sorted(ordered, key=lambda each: each is not firsts[each.index])))


def cut_query(findings: Findings) -> list[Segment]:
    """The segments of all its sequences. An uncut chain serves the segment of its own length, and no mature chain's."""
    query = findings.query
    segments = [
        segment
        for index, (sequence, hits) in enumerate(zip(query.sequences, findings.hits, strict=True))
        for segment in cut_sequence(index, sequence, hits, findings.holders)
    ]
    uncut = defaultdict(set)
    for group in shared_assemblies(findings, segments):
        for first, second in permutations(group, 2):
            if first.index == second.index:
                uncut[first].update(second.hits.keys() - first.natives.keys())
    return [
        replace(each, hits={key: own for key, own in each.hits.items() if key not in uncut[each]}) for each in segments
    ]


def shared_assemblies(findings: Findings, segments: Sequence[Segment]) -> dict[Group, list[str]]:
    """The assemblies with chains for several segments, by those segments."""
    if len(segments) < 2:
        return {}
    offers = defaultdict(list)
    for segment in segments:
        for stored, hit in segment.natives.items():
            for assembly_id in findings.holders.get(stored, ()):
                offers[assembly_id].append((hit.bits, stored, segment))
    groups = defaultdict(list)
    for assembly_id in sorted(offers):
        taken: dict[Segment, str] = {}
        for _, stored, segment in sorted(offers[assembly_id], key=lambda offer: (-offer[0], offer[1])):
            rivals = (each for each in taken.items() if each[0].index == segment.index)
            if all(_are_mature_chains((segment, stored), each) for each in rivals):
                taken[segment] = stored
        if len(taken) > 1:
            groups[tuple(sorted(taken, key=_place))].append(assembly_id)
    return groups


def find_regions(
    findings: Findings,
    segments: Sequence[Segment],
    shared: Mapping[Group, Sequence[str]],
    pieces: Callable[[Region, str], Iterable[Iterable[int]]],
) -> list[Region]:
    """Every region but those that a larger complex includes.

    `pieces` gives the sets of a region's segments that an assembly holds in contact.
    """
    query = findings.query
    regions: dict[frozenset[Segment], Region] = {}

    def is_included(region: Region) -> bool:
        return any(other.includes(region) for other in regions.values())

    for group in sorted(shared, key=len, reverse=True):
        offered = make_region(query, group)
        if is_included(offered):
            continue
        for assembly_id in shared[group]:
            if frozenset(group) in regions:
                break
            for piece in pieces(offered, assembly_id):
                if len(held := frozenset(offered.segments[k] for k in piece)) > 1:
                    regions[held] = make_region(query, held)
    for segment in segments:
        is_protein = any(stored in findings.proteins for stored in segment.hits if _is_own(segment, stored))
        if is_protein and not is_peptide(query.sequences[segment.index]):
            regions[frozenset([segment])] = Region(query, (segment,))
    return [region for region in regions.values() if not is_included(region)]


def uncovered(query: Query, regions: Iterable[Region]) -> list[tuple[int, Span]]:
    """The stretches of each sequence that lie in no region."""
    spans = defaultdict(list)
    for segment in (each for region in regions for each in region.segments):
        spans[segment.index].append(segment.span)
    found = []
    for index, sequence in enumerate(query.sequences):
        reached = 0
        for span in (*sorted(spans[index]), Span(len(sequence), len(sequence))):
            if span.start - reached >= min(MIN_GAP, len(sequence)):
                found.append((index, Span(reached, span.start)))
            reached = max(reached, span.end)
    return found


def _place(segment: Segment) -> tuple[int, Span]:
    return segment.index, segment.span


def _is_own(segment: Segment, stored: str) -> bool:
    """Whether a chain is of the segment's size, and not a far longer one that merely has a peptide's residues."""
    return stored in segment.natives or segment.span.length > segment.hits[stored][0].length / 2


def _are_mature_chains(first: tuple[Segment, str], second: tuple[Segment, str]) -> bool:
    """Whether two stored chains are different parts of one sequence, and not two that are like a repeat in it."""
    (a, stored_a), (b, stored_b) = first, second
    is_apart = a.span.shared(b.span) <= MAX_SHARED * min(a.span.length, b.span.length)
    are_whole = is_whole_chain(a.natives[stored_a]) and is_whole_chain(b.natives[stored_b])
    return is_apart and are_whole and stored_a not in b.hits and stored_b not in a.hits


def _columns(alignment: Alignment | None, span: Span) -> Alignment | None:
    if alignment is None or span.length == alignment.rows.shape[1]:
        return alignment
    own = replace(alignment, rows=alignment.rows[:, slice(*span)].copy())
    return own.select(own.coverages > 0)

"""Cutting one query sequence into segments, by where its templates lie.

Templates that lie alike make one segment. Segments may nest: a template of several domains makes a segment of its own,
and serves each domain's segment too.
"""

from collections.abc import Container
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from qsdb.sequence.alphabet import encode
from qsdb.templates.hits import Hit, Hits

MOST = 0.7  # of a stretch, for another to cover it
WHOLE = 0.8  # of a stored chain
LOOSE_ENDS = 30  # residues by which two constructs may differ, however short, and be of one domain
CLOSER = 0.15  # identity by which a local match must beat the templates around it to stand apart


class Span(NamedTuple):
    """Positions in a sequence, as in a slice."""

    start: int
    end: int

    @property
    def length(self) -> int:
        return self.end - self.start

    def shared(self, other: "Span") -> int:
        return max(min(self.end, other.end) - max(self.start, other.start), 0)

    def joined(self, other: "Span") -> "Span":
        return Span(min(self.start, other.start), max(self.end, other.end))

    def covers(self, other: "Span") -> bool:
        return self.shared(other) >= MOST * other.length

    def is_like(self, other: "Span") -> bool:
        shorter, longer = sorted((self.length, other.length))
        shared = self.shared(other)
        return shared >= MOST * shorter and (shared >= MOST * longer or longer - shared <= LOOSE_ENDS)


@dataclass(frozen=True, eq=False)
class Segment:
    index: int  # of its sequence in the query
    span: Span
    hits: Hits  # in its own numbering, whatever the limits on identity, date and entries
    natives: dict[str, Hit]  # the stored sequences whose best hit lies here rather than in any other segment


def span_of(hit: Hit) -> Span:
    return Span(*hit.ends)


def is_whole_chain(hit: Hit) -> bool:
    """Whether the stored chain is little more than what is aligned, and so marks a domain or a mature chain."""
    return hit.length - hit.aligned <= max((1 - WHOLE) * hit.length, LOOSE_ENDS / 2)


def cut_sequence(index: int, sequence: str, hits: Hits, usable: Container[str]) -> list[Segment]:
    """Only the `usable` stored sequences decide where the cuts are."""
    spans = {hit: span_of(hit) for parts in hits.values() for hit in parts}
    deciding = [hit for stored, parts in hits.items() if stored in usable for hit in parts]
    stacks = _distinct(_stacked(sorted(deciding, key=lambda hit: (-hit.bits, spans[hit]))), len(sequence))
    if not stacks:
        return []
    homes = {span: max(stacks, key=lambda stack: stack.likeness(span)) for span in set(spans.values())}
    segments = []
    for stack in stacks:
        cropped: Hits = {}
        natives = {}
        for stored, parts in hits.items():
            for hit in parts:
                is_home = homes[spans[hit]] is stack
                if not is_home and not spans[hit].covers(stack.core):
                    continue
                part = _crop(hit, stack.extent, sequence, stored)
                if part.aligned and (is_home or 2 * part.aligned >= stack.core.length):
                    cropped.setdefault(stored, []).append(part)
                    if is_home and hit is parts[0]:
                        natives[stored] = hit
        segments.append(Segment(index, stack.extent, cropped, natives))
    return segments


@dataclass(eq=False)
class _Stack:
    """Hits that lie alike."""

    core: Span  # of the best
    extent: Span  # of them all
    identity: float  # of the best
    has_whole_chain: bool = False

    def likeness(self, span: Span) -> tuple[bool, bool, float]:
        shared = self.extent.shared(span)
        return self.core.is_like(span), self.extent.covers(span), shared / (self.extent.length + span.length - shared)


def _stacked(hits: list[Hit]) -> list[_Stack]:
    """Give the best first."""
    stacks: list[_Stack] = []
    for hit in hits:
        span = span_of(hit)
        stack = next((each for each in stacks if each.core.is_like(span)), None)
        if stack is None:
            stacks.append(stack := _Stack(span, span, hit.identity))
        stack.extent = stack.extent.joined(span)
        stack.has_whole_chain |= is_whole_chain(hit)
    return stacks


def _distinct(stacks: list[_Stack], length: int) -> list[_Stack]:
    """Those that mark a domain or cover new ground. A distant alignment that stops short does neither."""
    kept: list[_Stack] = []
    is_covered = np.zeros(length, bool)
    for stack in sorted(stacks, key=lambda each: -each.extent.length):
        around = [each for each in kept if each.extent.shared(stack.extent)]
        if twin := next((each for each in around if each.extent.is_like(stack.extent)), None):
            twin.extent = twin.extent.joined(stack.extent)
        elif (
            stack.has_whole_chain
            or is_covered[slice(*stack.extent)].mean() < MOST
            or all(stack.identity >= each.identity + CLOSER for each in around)
        ):
            kept.append(stack)
        else:
            continue
        is_covered[slice(*stack.extent)] = True
    return kept


def _crop(hit: Hit, span: Span, query: str, stored: str) -> Hit:
    if span.length == len(hit.mapping):
        return hit
    mapping = hit.mapping[span.start : span.end]
    is_aligned = mapping >= 0
    share = np.count_nonzero(is_aligned) / hit.aligned
    identical = hit.identical
    if share < 1:
        is_same = encode(query[span.start : span.end]) == encode(stored)[mapping]
        identical = int(np.count_nonzero(is_same & is_aligned))
    return Hit(mapping, hit.length, identical, hit.bits * share, hit.e_value)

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
    cores = _cores(sorted(deciding, key=lambda hit: (-hit.bits, spans[hit])), spans)
    if not cores:
        return []
    homes = {span: max(cores, key=lambda core: _likeness(core, span)) for span in set(spans.values())}
    segments = []
    for core in cores:
        alike = [spans[hit] for hit in deciding if homes[spans[hit]] == core and core.is_like(spans[hit])]
        extent = Span(min(each.start for each in alike), max(each.end for each in alike))
        cropped: Hits = {}
        natives = {}
        for stored, parts in hits.items():
            for hit in parts:
                is_home = homes[spans[hit]] == core and 2 * extent.shared(spans[hit]) > spans[hit].length
                if not is_home and not spans[hit].covers(core):
                    continue
                part = _crop(hit, extent, sequence, stored)
                if part.aligned and (is_home or 2 * part.aligned >= core.length):
                    cropped.setdefault(stored, []).append(part)
                    if is_home and hit is parts[0]:
                        natives[stored] = hit
        segments.append(Segment(index, extent, cropped, natives))
    return segments


def _cores(hits: list[Hit], spans: dict[Hit, Span]) -> list[Span]:
    """The spans of the hits that start a segment. Give the best first."""
    cores: dict[Span, float] = {}  # with their identities
    is_covered = np.zeros(len(hits[0].mapping) if hits else 0, bool)
    for hit in hits:
        span = spans[hit]
        if any(span.is_like(core) for core in cores):
            continue
        # An alignment of distant homologues often stops short, which marks no domain.
        is_known = any(core.covers(span) for core in cores) or (
            is_covered[span.start : span.end].mean() >= MOST and not any(span.covers(core) for core in cores)
        )
        is_closer = all(hit.identity >= identity + CLOSER for core, identity in cores.items() if core.shared(span))
        if not is_known or is_whole_chain(hit) or is_closer:
            cores[span] = hit.identity
            is_covered[span.start : span.end] = True
    return list(cores)


def _likeness(core: Span, span: Span) -> tuple[bool, float]:
    shared = core.shared(span)
    return core.is_like(span), shared / (core.length + span.length - shared)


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

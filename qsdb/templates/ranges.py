"""Stretches of a query as text: `A:17-125 B:15-29`, with the letters of its sequences and residues counted from 1."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from qsdb.structure.composition import type_letter
from qsdb.templates.segments import Span


class Range(NamedTuple):
    letter: str
    first: int
    last: int


def ranges_text(spans: Iterable[tuple[int, Span]]) -> str:
    """From the index of a sequence and a span of it, for each stretch."""
    return " ".join(f"{type_letter(index)}:{span.start + 1}-{span.end}" for index, span in spans)


def parse_ranges(text: str | None) -> list[Range]:
    found = re.findall(r"([A-Z]'*):(\d+)-(\d+)", text or "")
    return [Range(letter, int(first), int(last)) for letter, first, last in found]

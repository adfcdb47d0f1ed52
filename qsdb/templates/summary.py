"""The answer that a lookup's ranked templates give."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

import polars as pl

from qsdb.templates.ranges import Range, parse_ranges
from qsdb.templates.rows import SEPARATOR
from qsdb.templates.segments import Span

MAX_NAMED = 3  # partners or ligands of one structure
MAX_LISTED = 12  # ranges in a sentence

_IS_CLOSE = pl.col("identity") >= pl.max("identity") - 0.1
_NUCLEIC_ACIDS = ("DNA", "RNA", "nucleic acid")


def likely_structures(templates: pl.DataFrame) -> pl.DataFrame:
    """From the rows of `qsdb.templates`, the best template of each geometry of each region, the likeliest first.

    Its `partners` and `ligands` become those that at least half of the geometry's closest templates have.
    """
    key = ("query", "region", "geometry")
    groups = templates.with_row_index("row").group_by(key, maintain_order=True)
    found = groups.agg(pl.first("row"), pl.col("partners", "ligands").filter(_IS_CLOSE), templates=pl.len())
    usual = (
        pl.Series(name, [SEPARATOR.join(_usual(own)) or None for own in found[name].to_list()], pl.String)
        for name in ("partners", "ligands")
    )
    best = templates[found["row"]].with_columns(*usual, found["templates"])
    return best.sort(pl.col("query").rle_id(), "region", "geometry")


def verdict(templates: pl.DataFrame) -> list[str]:
    """What one query's templates say, in words: a line for each region, and others on what they leave open."""
    regions = templates.sort("region", maintain_order=True).partition_by("region")
    first = regions[0].row(0, named=True)
    ranges = {rows["region"][0]: parse_ranges(rows["region_ranges"][0]) for rows in regions}
    gaps = parse_ranges(first["uncovered_ranges"])
    letters = {each.letter for own in (*ranges.values(), gaps) for each in own}
    is_complex = len(letters) > 1
    held = max(len({each.letter for each in own}) for own in ranges.values())
    lines = []
    if len(regions) == 1 and held == len(letters):
        where = f" (residues {_listed(ranges[first['region']], is_complex)})" if gaps else ""
        lines.append(f"{first['query']}{where} {_answer(regions[0])}")
    else:
        lines.append(f"{first['query']} has templates in {len(regions)} region{'s' if len(regions) > 1 else ''}.")
        if held < len(letters):
            lines.append(_pairs(templates, len(letters)))
        for rows in regions:
            lines.append(f"{_subject(rows, ranges, is_complex)} {_answer(rows)}")
    if gaps:
        lines.append(f"No template covers residues {_listed(gaps, is_complex)}.")
    return lines


def _pairs(templates: pl.DataFrame, count: int) -> str:
    pairs = sorted({pair for text in templates["contacts"].drop_nulls().unique() for pair in text.split()})
    start = f"No template holds {'both' if count == 2 else f'all {count}'} sequences together"
    if pairs:
        return f"{start}. These pairs touch in one: {', '.join(pairs)}."
    return f"{start}{'' if count == 2 else ', or any two'}; pass --batch if they are separate queries."


def _subject(rows: pl.DataFrame, ranges: dict[int, list[Range]], is_complex: bool) -> str:
    closest = rows.row(int((rows["identity"] * rows["coverage"]).to_numpy().argmax()), named=True)
    number = closest["region"]
    facts = [f"residues {_listed(ranges[number], is_complex)}"]
    if len(ranges[number]) <= MAX_NAMED:
        facts.append(f"like {_joined(closest['molecule'].split(SEPARATOR)[:MAX_NAMED])}")
    inner = [str(other) for other, own in ranges.items() if _lies_within(own, ranges[number]) and other != number]
    if len(inner) > 1:
        facts.append(f"spans regions {_joined(inner)}")
    return f"Region {number} ({'; '.join(facts)})"


def _lies_within(inner: Sequence[Range], outer: Sequence[Range]) -> bool:
    def size(ranges: Sequence[Range]) -> int:
        return sum(each.last - each.first for each in ranges)

    return size(inner) < size(outer) and all(
        any(a.letter == b.letter and Span(a.first, a.last).covers(Span(b.first, b.last)) for a in outer) for b in inner
    )


def _answer(templates: pl.DataFrame) -> str:
    leading = templates.sort("geometry").unique("stoichiometry", keep="first", maintain_order=True).head(3).to_dicts()
    own = [templates.filter(stoichiometry=row["stoichiometry"]).filter(_IS_CLOSE) for row in leading]
    partners = [_usual(rows["partners"].to_list()) for rows in own]
    shapes = [_shape(row, names) for row, names in zip(leading, partners, strict=True)]
    shares = [row["stoichiometry_support"] for row in leading]
    if shares[0] < 0.5 and len(leading) > 1:
        listed = ", ".join(f"{shape} ({share:.0%})" for shape, share in zip(shapes, shares, strict=True))
        text = f"has several likely states. The best supported: {listed}."
    else:
        closest = own[0].select(pl.max("identity")).item()
        verb = "is most likely" if shares[0] >= 0.5 else "may be"
        text = f"{verb} {shapes[0]}, with {shares[0]:.0%} support, at up to {closest:.0%} identity."
        if others := [name for name in partners[0] if name not in _NUCLEIC_ACIDS]:
            text += f" In those templates it is mostly bound to {_joined(others)}."
        elif 2 * (own[0]["other_chains"] > 0).sum() > len(own[0]):
            text += " Most of those templates hold other proteins too."
    ranges = parse_ranges(leading[0]["region_ranges"])
    if len({each.letter for each in ranges}) < len(ranges):
        text += " Each range is a chain of its own, and they have the letters in turn."
    return text


def _shape(row: dict[str, Any], partners: Sequence[str]) -> str:
    shape = "a monomer" if row["chain_count"] == 1 else row["stoichiometry"]
    acids = [name for name in _NUCLEIC_ACIDS if name in partners]
    return f"{shape} on {_joined(acids)}" if acids else shape


def _usual(cells: Sequence[str | None]) -> list[str]:
    """The names in at least half of the cells, the commonest first, but nucleic acids before all."""
    counts = Counter(name for cell in cells if cell for name in cell.split(SEPARATOR))
    names = [name for name, count in counts.most_common() if 2 * count >= len(cells)]
    return sorted(names, key=lambda name: name not in _NUCLEIC_ACIDS)[:MAX_NAMED]


def _listed(ranges: Sequence[Range], is_complex: bool) -> str:
    words = [f"{each.letter + ':' if is_complex else ''}{each.first}-{each.last}" for each in ranges]
    return _joined(
        words if len(words) <= MAX_LISTED else [*words[: MAX_LISTED - 1], f"{len(words) - MAX_LISTED + 1} more"]
    )


def _joined(words: Sequence[str]) -> str:
    return f"{', '.join(words[:-1])} and {words[-1]}" if len(words) > 1 else words[0]

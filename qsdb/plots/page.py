"""A report as one HTML page that loads nothing and runs nothing."""

import base64
import io
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from html import escape
from typing import Any

import polars as pl
from matplotlib.figure import Figure

from qsdb.plots import cards
from qsdb.plots.cards import CardGroup, cards_html
from qsdb.plots.wording import NAMED_IDS, worded

MAX_ROWS = 500

_STYLE = """
body { font: 15px/1.5 system-ui, sans-serif; color: #1f2933; background: #fff; max-width: 78rem; margin: 2rem auto;
       padding: 0 1rem; overflow-wrap: break-word }
h1 { line-height: 1.2 } h2 { margin: 2.2rem 0 .3rem; font-size: 1.2rem }
.lead { font-size: 1.15rem; white-space: pre-line }
a { color: #1d66a8; text-decoration: none } a:hover { text-decoration: underline }
nav { display: flex; flex-wrap: wrap; gap: .35rem; font-size: 14px }
nav a { padding: .15rem .7rem; border-radius: 1rem; background: #eef2f6 }
:target { scroll-margin: 3rem } :is(tr, figure, .group):target { background: #fdf1e1 }
img { max-width: 100% } .rows { overflow: auto; max-height: 36rem }
table { border-collapse: collapse; font-size: 13px; font-variant-numeric: tabular-nums }
th { position: sticky; top: 0; background: #eef2f6; vertical-align: bottom }
th, td { padding: .25rem .55rem; border-bottom: 1px solid #e3e6ea; text-align: left }
td { white-space: nowrap; vertical-align: top } td:is(.long, .title) { white-space: normal; min-width: 11rem }
td.title { min-width: 24rem }
.number { text-align: right } footer { margin-top: 3rem; color: #616e7c; font-size: 13px }
"""
_LONG = {"method", "name", "complex", "compositions", "states", "relations", "examples", "associations", "partners"}
_NAMED_IDS = {**NAMED_IDS, "name": "complex_id"}
_HEADINGS = {
    "assembly_id": "assembly",
    "cluster_id": "sequence cluster",
    "consensus_geometry": "consensus",
    "entry_count": "entries",
    "example_assembly_id": "example",
    "forms": "of its forms",
    "forms_with": "seen in",
    "is_association": "associated",
    "is_author": "by the authors",
    "is_pooled": "for its whole stoichiometry",
    "is_present": "more often",
    "label": "state",
    "other_forms": "of their forms",
    "other_forms_with": "in the others",
    "p_value": "p",
    "resolution": "resolution, Å",
}

Anchors = Mapping[str, str]  # by the id of a state, complex, sequence cluster or assembly


@dataclass(frozen=True, eq=False)
class Section:
    name: str  # its key in `figures` or `tables`
    heading: str
    text: str
    content: Figure | pl.DataFrame | list[CardGroup]
    subject: str | None = None  # an id that links to it
    key: str | None = None  # the column of ids that link to its rows


@dataclass(frozen=True, eq=False, repr=False)
class Report:
    title: str
    lead: str
    sections: list[Section]
    footer: str

    @property
    def figures(self) -> dict[str, Figure]:
        return {each.name: each.content for each in self.sections if isinstance(each.content, Figure)}

    @property
    def tables(self) -> dict[str, pl.DataFrame]:
        return {each.name: each.content for each in self.sections if isinstance(each.content, pl.DataFrame)}

    def __repr__(self) -> str:
        return f"<Report {self.title!r}: figures {[*self.figures]}, tables {[*self.tables]}>"

    def _repr_html_(self) -> str:
        """In a notebook, the page in a frame, so that its style and its links stay its own."""
        page = self.html().replace('href="#', 'href="about:srcdoc#')
        return f'<iframe srcdoc="{escape(page)}" style="width: 100%; height: 48em; border: 0"></iframe>'

    def html(self) -> str:
        anchors = {id: f"at-{k}" for k, id in enumerate(id for each in self.sections for id in _targets(each))}
        contents = (f'<a href="#{each.name}">{escape(each.heading)}</a>' for each in self.sections)
        return "\n".join(
            [
                '<!doctype html>\n<html lang="en">\n<meta charset="utf-8">',
                '<meta name="viewport" content="width=device-width, initial-scale=1">',
                '<link rel="icon" href="data:,">',
                f"<title>{escape(self.title)}</title>\n<style>{_STYLE}{cards.STYLE}</style>",
                f'<h1>{escape(self.title)}</h1>\n<p class="lead">{escape(self.lead)}</p>',
                f"<nav>{' '.join(contents)}</nav>",
                *(_section(each, anchors) for each in self.sections),
                f"<footer>{escape(self.footer)}</footer>\n</html>\n",
            ]
        )


def _targets(section: Section) -> Iterator[str]:
    if section.subject:
        yield section.subject
    if isinstance(section.content, list):
        for group in section.content:
            yield from (group.id, *(card.id for card in group.cards))
    elif isinstance(section.content, pl.DataFrame) and section.key:
        yield from section.content[section.key].head(MAX_ROWS)


def _section(section: Section, anchors: Anchors) -> str:
    content = section.content
    if isinstance(content, Figure):
        body = _image(content, section.heading)
    elif isinstance(content, list):
        body = cards_html(content, anchors)
    else:
        body = _table(content, section.key, anchors)
    own = f' id="{anchors[section.subject]}"' if section.subject else ""
    return f'<h2 id="{section.name}">{escape(section.heading)}</h2>\n<p{own}>{escape(section.text)}</p>\n{body}'


def _image(figure: Figure, description: str) -> str:
    figure.savefig(stream := io.BytesIO(), format="svg", dpi=150, metadata={"Date": None})
    source = "data:image/svg+xml;base64," + base64.b64encode(stream.getvalue()).decode()
    return f'<img alt="{escape(description)}" src="{source}">'


def _table(rows: pl.DataFrame, key: str | None, anchors: Anchors) -> str:
    """The hashes that name states and complexes give way to their names."""
    if not len(rows):
        return "<p>None.</p>"
    hidden = {"state_id", "complex_id"}
    if "composition" in rows.columns:
        hidden.add("stoichiometry")  # which starts it
    kinds = {
        name: "number" if kind.is_numeric() else "title" if name == "title" else "long" if name in _LONG else "text"
        for name, kind in rows.schema.items()
        if name not in hidden
    }
    head = "".join(f'<th class="{kind}">{escape(_heading(name))}</th>' for name, kind in kinds.items())
    lines = []
    for row in rows.head(MAX_ROWS).iter_rows(named=True):
        cells = (
            f'<td class="{k}">{_cell(name, row, {} if name == key else anchors)}</td>' for name, k in kinds.items()
        )
        start = f'<tr id="{anchors[row[key]]}">' if key else "<tr>"
        lines.append(f"{start}{''.join(cells)}</tr>\n")
    rest = f"\n<p>The first {MAX_ROWS} of {len(rows):,} rows.</p>" if len(rows) > MAX_ROWS else ""
    return f'<div class="rows" tabindex="0"><table>\n<tr>{head}</tr>\n{"".join(lines)}</table></div>{rest}'


def _heading(column: str) -> str:
    return _HEADINGS.get(column, column.removeprefix("is_").replace("_", " ").replace("qs", "QS"))


def _cell(column: str, row: dict[str, Any], anchors: Anchors) -> str:
    value = row[column]
    if value is None:
        return ""
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, float):
        return f"{value:.1g}" if column == "p_value" else f"{value:.2f}"
    text = escape(worded(column, str(value)))
    anchor = anchors.get(row.get(_NAMED_IDS.get(column, "")) or str(value))
    return f'<a href="#{anchor}">{text}</a>' if anchor else text

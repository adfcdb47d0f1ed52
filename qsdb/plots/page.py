"""A report as one HTML page that loads nothing and runs nothing."""

import base64
import io
from dataclasses import dataclass
from html import escape
from typing import Any

import polars as pl
from matplotlib.figure import Figure

MAX_ROWS = 500

_STYLE = """
body { font: 15px/1.5 system-ui, sans-serif; color: #1f2933; background: #fff; max-width: 78rem; margin: 2rem auto;
       padding: 0 1rem; overflow-wrap: break-word }
h1 { line-height: 1.2 } h2 { margin: 2.2rem 0 .3rem; font-size: 1.2rem }
.lead { font-size: 1.15rem; white-space: pre-line }
img { max-width: 100% } .rows { overflow: auto; max-height: 36rem }
table { border-collapse: collapse; font-size: 13px; font-variant-numeric: tabular-nums }
th { position: sticky; top: 0; background: #eef2f6; vertical-align: bottom }
th, td { padding: .25rem .55rem; border-bottom: 1px solid #e3e6ea; text-align: left }
td { white-space: nowrap; vertical-align: top } td.long { white-space: normal; min-width: 16rem }
.number { text-align: right } footer { margin-top: 3rem; color: #616e7c; font-size: 13px }
"""


@dataclass(frozen=True, eq=False)
class Section:
    name: str  # its key in `figures` or `tables`
    heading: str
    text: str
    content: Figure | pl.DataFrame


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
        """In a notebook, the page in a frame, so that its style stays its own."""
        return f'<iframe srcdoc="{escape(self.html())}" style="width: 100%; height: 48em; border: 0"></iframe>'

    def html(self) -> str:
        return "\n".join(
            [
                '<!doctype html>\n<html lang="en">\n<meta charset="utf-8">',
                '<meta name="viewport" content="width=device-width, initial-scale=1">',
                '<link rel="icon" href="data:,">',
                f"<title>{escape(self.title)}</title>\n<style>{_STYLE}</style>",
                f'<h1>{escape(self.title)}</h1>\n<p class="lead">{escape(self.lead)}</p>',
                *map(_section, self.sections),
                f"<footer>{escape(self.footer)}</footer>\n</html>\n",
            ]
        )


def _section(section: Section) -> str:
    content = section.content
    body = _image(content, section.heading) if isinstance(content, Figure) else _table(content)
    return f"<h2>{escape(section.heading)}</h2>\n<p>{escape(section.text)}</p>\n{body}"


def _image(figure: Figure, description: str) -> str:
    figure.savefig(stream := io.BytesIO(), format="svg", dpi=150, metadata={"Date": None})
    source = "data:image/svg+xml;base64," + base64.b64encode(stream.getvalue()).decode()
    return f'<img alt="{escape(description)}" src="{source}">'


def _table(rows: pl.DataFrame) -> str:
    if not len(rows):
        return "<p>None.</p>"
    kinds = [
        "number" if kind.is_numeric() else "long" if name in ("title", "name", "compositions") else "text"
        for name, kind in rows.schema.items()
    ]
    head = "".join(
        f'<th class="{k}">{escape(n.replace("_", " "))}</th>' for k, n in zip(kinds, rows.columns, strict=True)
    )
    lines = (
        "<tr>"
        + "".join(f'<td class="{k}">{escape(_text(v))}</td>' for k, v in zip(kinds, row, strict=True))
        + "</tr>\n"
        for row in rows.head(MAX_ROWS).iter_rows()
    )
    rest = f"\n<p>The first {MAX_ROWS} of {len(rows):,} rows.</p>" if len(rows) > MAX_ROWS else ""
    return f'<div class="rows" tabindex="0"><table>\n<tr>{head}</tr>\n{"".join(lines)}</table></div>{rest}'


def _text(value: Any) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    return "" if value is None else f"{value:.2f}" if isinstance(value, float) else str(value)

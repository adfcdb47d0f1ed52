"""Values as the pages show them. Every id is a link, and all other text stays text."""

import re
from collections.abc import Callable
from typing import Any
from urllib.parse import urlencode

from flask import request, url_for
from markupsafe import Markup, escape

from qsdb.plots.wording import NAMED_IDS, readable, shape, worded
from qsdb.row_text import capitalised, counted
from qsdb.web.tables import FORMATS, command

_LINK = Markup('<a class="id" href="{}">{}</a>')
_METER = Markup('<span class="share"><meter value="{0:.3f}"></meter>{0:.2f}</span>')
_SHARES = {"p_biological", "probability", "confidence", "support", "stoichiometry_support", "doubt"}
_PERCENTAGES = {"identity", "coverage"}
_LISTED = 6  # items of a list


def entry_address(id: str) -> str:
    return url_for("entry.entry", id=id)


def part_address(id: str) -> str:
    """Of an assembly or an interface, whose own name has no hyphen."""
    return url_for("entry.entry", id=id.rpartition("-")[0], show=id)


_ADDRESSES: dict[str, Callable[[str], str]] = {
    "entry_id": entry_address,
    "crystal_form": entry_address,
    "supporting_entry_ids": entry_address,
    **dict.fromkeys(("assembly_id", "assembly_ids", "example_assembly_id", "examples"), part_address),
    **dict.fromkeys(("interface_id", "weakest_interface_id", "missed_interface_id"), part_address),
    **dict.fromkeys(("accession", "accessions"), lambda id: url_for("states.protein", text=id)),
    "cluster_id": lambda id: url_for("clusters.cluster", id=id),
    "complex_id": lambda id: url_for("states.complex", id=id),
    "state_id": lambda id: url_for("states.state", id=id),
}


def row_cell(column: str, row: dict[str, Any]) -> Markup:
    id = row.get(NAMED_IDS.get(column, ""))
    if column == "protein":
        id = id or row[column]  # one with no accession is found by its name
    if id is None:
        return cell(column, row[column])
    return Markup('<a href="{}">{}</a>').format(
        _ADDRESSES[NAMED_IDS[column]](id), capitalised(readable(row[column] or id))
    )


def cell(column: str, value: Any) -> Markup:
    if value is None:
        return Markup()
    if isinstance(value, list):
        rest = [f"and {len(value) - _LISTED:,} more"] if len(value) > _LISTED else []
        return Markup(", " if column in _ADDRESSES else "; ").join(
            [*(cell(column, each) for each in value[:_LISTED]), *rest]
        )
    if column in _ADDRESSES:
        return _LINK.format(_ADDRESSES[column](value), value)
    if isinstance(value, bool):
        return Markup("yes" if value else "no")
    if column in _SHARES:
        return _METER.format(value)
    if column == "p_value":
        return escape(f"{value:.1g}")
    if isinstance(value, float):
        is_percentage = column in _PERCENTAGES or column.endswith("fraction")
        return escape(format(value, ".0%" if is_percentage else ",.0f" if column.endswith("area") else ".2f"))
    if isinstance(value, int):
        return escape(value if column == "year" else f"{value:,}")
    return escape(worded(column, str(value)))


def here(**changes: object) -> str:
    """The address of this page, with some arguments changed; None removes one."""
    kept = [(name, value) for name, value in request.args.items(multi=True) if name not in changes]
    return "?" + urlencode([*kept, *((name, value) for name, value in changes.items() if value is not None)])


def sentence(message: str) -> str:
    """A message of the command line as a sentence. It may start with an id, which keeps its case."""
    return (capitalised(message) if re.match(r"[a-z]+[ ,'](?!has )", message) else message).rstrip(".") + "."


def with_code(message: str) -> Markup:
    parts = message.split("`")
    return Markup().join(Markup("<code>{}</code>").format(part) if k % 2 else part for k, part in enumerate(parts))


GLOBALS = {"cell": cell, "row_cell": row_cell, "here": here, "command": command, "counted": counted, "FORMATS": FORMATS}
FILTERS = {
    "capitalised": capitalised,
    "shape": shape,
    "readable": readable,
    "sentence": sentence,
    "with_code": with_code,
}

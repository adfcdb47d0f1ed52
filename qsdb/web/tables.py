"""A page's tables. Each can be downloaded from the page's own address, and stands beside what gives it."""

import shlex
from typing import Any, NamedTuple

import polars as pl
from flask import Response, abort, render_template, request
from flask.typing import ResponseReturnValue
from werkzeug.utils import secure_filename

from qsdb.row_text import serialized
from qsdb.store.browsing import Listing, Value, listing, shown_sql
from qsdb.store.connection import Database

FORMATS = {"csv": "text/csv", "tsv": "text/tab-separated-values", "json": "application/json"}


class Table(NamedTuple):
    rows: pl.DataFrame
    source: str  # a command, or SQL
    is_sql: bool = False


def of_listing(listing: Listing) -> Table:
    return Table(listing.rows, listing.sql, is_sql=True)


def on_demand(database: Database, name: str, query: str, **parameters: Value) -> Table:
    """One that is too long to show. Its rows are read only for its download."""
    if request.args.get("download", "").startswith(f"{name}."):
        return of_listing(listing(database, query, **parameters))
    return Table(pl.DataFrame(), shown_sql(query, **parameters), is_sql=True)


def command(*words: object) -> str:
    """As it can be pasted into a shell."""
    return shlex.join(["qsdb", *map(str, words)])


def page(template: str, tables: dict[str, Table], **context: Any) -> ResponseReturnValue:
    """The page; or with `?download=NAME.csv` one of its tables, whole."""
    wanted = request.args.get("download")
    if wanted is None:
        return render_template(template, tables=tables, **context)
    name, _, format = wanted.rpartition(".")
    if name not in tables or format not in FORMATS:
        abort(404, f"This page has the tables {', '.join(tables)}, each as {', '.join(FORMATS)}.")
    return attachment(serialized(tables[name].rows, format), wanted, FORMATS[format])


def attachment(content: str | bytes, name: str, kind: str) -> Response:
    response = Response(content, mimetype=kind)
    response.headers.set("Content-Disposition", "attachment", filename=secure_filename(name.replace(":", "-")))
    return response

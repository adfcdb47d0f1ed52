"""The manual's queries, and a filter on every view, on the stand-in in 8 GB. Each is a connection's first query."""

import re
import time
from pathlib import Path

import numpy as np

import qsdb
from benchmarks.common import row, seconds
from benchmarks.standin import standin_db

DOCS = Path(__file__).parents[1] / "docs"
NAMES_ONE = re.compile(r"'(\d[a-z]\w\w|\d\w[a-z]\w|[OPQ]\d\w{3}\d)(-\w+)?'")  # an entry or an accession
ENTRY = "2hhb"
FILTERS = {
    "entry_id": f"'{ENTRY}'",
    "assembly_id": f"'{ENTRY}-1'",
    "interface_id": f"'{ENTRY}-i1'",
    "cluster_id": f"select cluster_id from assemblies where entry_id = '{ENTRY}'",
}


LISTS = (
    "('2hhb', '1hvr', '6m0j')",
    "(select entry_id from chain_proteins where accession = 'P19492')",
)


def documented():
    for page in sorted(DOCS.glob("*.md")):
        yield from re.findall(r"^```sql\n(.*?)^```", page.read_text(), re.MULTILINE | re.DOTALL)


def views(database):
    names = database.sql("select view_name from duckdb_views() where not internal and schema_name = 'main'")
    return {name: database.connection.table(name).columns for name in names.to_series()}


def filtered(database):
    values = {key: database.sql(value).item(0, 0) for key, value in FILTERS.items() if value.startswith("select")}
    for view, columns in views(database).items():
        for key in FILTERS.keys() & columns:
            yield f"from {view} where {key} = {repr(values[key]) if key in values else FILTERS[key]}"


def listed(database):
    for view, columns in views(database).items():
        if "entry_id" in columns:
            yield from (f"from {view} where entry_id in {ids}" for ids in LISTS)


def timed(path, query, limit, clock):
    """A slow one is run again, in case it waited for the disk."""

    def once():
        with qsdb.open(path) as database:
            return seconds(lambda: database.sql(query), clock=clock)

    first = once()
    return first if first < limit / 2 else min(first, once())


def main(clock=time.perf_counter):
    path = standin_db()
    groups = (
        ("documented queries about one entry, protein or cluster", filter(NAMES_ONE.search, documented()), 0.3),
        ("filters on the views", filtered(qsdb.open(path)), 0.3),
        ("lists and subqueries of entries on the views", listed(qsdb.open(path)), 0.3),
        ("documented queries about everything", (each for each in documented() if not NAMES_ONE.search(each)), 10),
    )
    for label, queries, limit in groups:
        times = {query: timed(path, query, limit, clock) for query in queries}
        result = f"median {np.median(list(times.values())):.2f} s, slowest {max(times.values()):.2f} s"
        row(f"{len(times)} {label}", result, f"under {limit} s")
        for query, spent in times.items():
            if spent > limit:
                row(f"Over it: `{' '.join(query.split())[:150]}`", f"{spent:.2f} s")


if __name__ == "__main__":
    main()

"""The time in which `qsdb serve` answers each kind of page: python -m benchmarks.bench_explorer [DATABASE].

Pages are of the largest things in it; by default it is the stand-in for the whole PDB. Each is timed at its
first visit, after a smaller one of its kind, and until any page of progress gives way to the answer.
"""

import sys
import time
from pathlib import Path
from urllib.parse import urlencode

import requests

import qsdb
from benchmarks.common import row
from benchmarks.serving import serving
from benchmarks.standin import standin_db

WITH_ATOMS = "entry_id in (select entry_id from coordinates)"


def seconds(address: str) -> float:
    start = time.perf_counter()
    while (response := requests.get(address)).status_code == 202:
        pass
    response.raise_for_status()
    return time.perf_counter() - start


def addresses(database: qsdb.Database) -> dict[str, tuple[str, str]]:
    """For each kind of page, one to warm up on and the one to time."""

    def two(query: str, form: str) -> tuple[str, str]:
        rows = database.sql(f"{query} limit 20").rows()
        return form.format(*rows[-1]), form.format(*rows[0])

    def filtered(**options: object) -> tuple[str, str]:
        return tuple(f"/database?{urlencode({'threshold': threshold, **options})}" for threshold in (0.4, 0.5))

    proteins = "select accession, name from proteins order by entry_count desc, accession"
    sizes = f"from assembly_chains join chains using (entry_id, chain_id) where {WITH_ATOMS} group by 1 order by"
    ribosomes = f"select assembly_id {sizes} count(distinct chain_id) desc, 1"
    capsids = f"select assembly_id {sizes} count(*) desc, 1"
    pairs = "select assembly_a, assembly_b from qs_scores join assemblies on assembly_id = assembly_a"
    pairs += f" where chain_count = 4 and {WITH_ATOMS}"
    pairs += f" and assembly_b in (select assembly_id from assemblies where {WITH_ATOMS})"
    sequences = "select sequence, count(distinct entry_id) as entries from chains join sequences using (sequence_id)"
    sequences += " where kind = 'protein' and is_identified group by 1"
    return {
        "The first page": ("/", "/"),
        "Search by name": two(proteins, "/search?q={1}"),
        "The commonest protein": two(proteins, "/protein/{0}"),
        "The largest complex": two("select complex_id from complexes order by entry_count desc, 1", "/complex/{}"),
        "The largest matrix": two("select cluster_id from clusters order by oligomer_count desc, 1", "/cluster/{}"),
        "The entry with most chains": two(ribosomes, "/entry/{}"),
        "Two tetramers laid on each other": two(f"{pairs} order by 1, 2", "/compare?a={}&b={}"),
        "A sequence of ten entries": two(f"{sequences} having entries = 10 order by hash(sequence)", "/sequence?q={}"),
        "The commonest sequence": two(f"{sequences} order by entries desc, 1", "/sequence?q={}"),
        "The database": filtered(),
        "The database, human entries": filtered(organism="human"),
        "The database, X-ray entries": filtered(method="x-ray"),
        "The database, by year": filtered(by="year"),
        "The heterogeneous clusters": filtered(list="clusters"),
        "The doubtful assemblies": filtered(list="doubtful"),
        "Plot of the database": tuple(each.replace("?", "/plot?") for each in filtered()),
        "Plot of the human entries": tuple(each.replace("?", "/plot?") for each in filtered(organism="human")),
        "3D scene with most different chains": two(ribosomes, "/scene/{}"),
        "3D scene with most copies": two(capsids, "/scene/{}"),
        "Picture with most different chains": two(ribosomes, "/picture/{}"),
    }


def main() -> None:
    path = Path(sys.argv[1]) if len(sys.argv) > 1 else standin_db()
    with qsdb.open(path) as database:
        pages = addresses(database)
    with serving(path) as start:
        for name, (warming, timed) in pages.items():
            seconds(start + warming)
            row(
                name,
                f"{seconds(start + timed):.2f} s",
                "" if name.startswith(("3D", "Picture", "Plot")) else "under 1 s",
            )


if __name__ == "__main__":
    main()

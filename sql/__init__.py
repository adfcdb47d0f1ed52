"""Schema, views, macros, checks and queries, as .sql files.

The files in `schema` make the tables, and those in `views` are run after them in the order of their names. Those in
`checks` must return no rows. `stages` has what a build runs, `queries` what reads do, and `migrations/format_N` what
reads and upgrades a file of that format.
"""

from functools import cache
from pathlib import Path

FORMAT_VERSION = 2

_ROOT = Path(__file__).parent


@cache
def text(name: str, format: int = FORMAT_VERSION) -> str:
    """The file `name`.sql, such as `queries/show`. An older format may have a file of that name of its own."""
    own = _ROOT / f"migrations/format_{format}/{name}.sql"
    return (own if own.is_file() else _ROOT / f"{name}.sql").read_text(encoding="utf-8")


def names(folder: str) -> list[str]:
    """The files in a folder, in order."""
    return [f"{folder}/{path.stem}" for path in sorted((_ROOT / folder).glob("*.sql"))]

"""Schema, views, macros, checks and queries, as .sql files.

Files in any folder named `tables` make the schema. Those in `views` are run after them in the order of their names,
at every build. Those in `checks` must return no rows. The rest are asked for by name.
"""

from functools import cache
from pathlib import Path

FORMAT_VERSION = 1

_ROOT = Path(__file__).parent


@cache
def text(name: str) -> str:
    """The file `name`.sql, such as `queries/show`."""
    return (_ROOT / f"{name}.sql").read_text(encoding="utf-8")


def names(folder: str) -> list[str]:
    """The files in every folder called `folder`, in the order of their own names."""
    paths = sorted(_ROOT.glob(f"**/{folder}/*.sql"), key=lambda path: path.name)
    return [path.relative_to(_ROOT).with_suffix("").as_posix() for path in paths]

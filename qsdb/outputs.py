"""Writing files that are whole or absent, and never over a user's unasked."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from qsdb.errors import InputError, encoding_error
from qsdb.files import PathLike


def check_unused(*paths: PathLike, overwrite: bool) -> None:
    """Refuse to go on if any of the paths exists. Call it before long work, as well as when writing."""
    for path in paths:
        if not overwrite and os.path.lexists(path):
            raise InputError(f"{path} exists; choose another name or pass --overwrite")


def check_utf8(path: Path) -> Path:
    """Refuse a path that DuckDB or polars would have to hold, and cannot: one with a name in Latin-1, say."""
    try:
        str(path).encode()
    except UnicodeEncodeError as error:
        raise encoding_error(error) from None
    return path


@contextmanager
def replacing(path: PathLike, *, overwrite: bool = False) -> Iterator[Path]:
    """A scratch path to write to, which becomes `path` only if the block succeeds."""
    target = Path(path)
    check_unused(target, overwrite=overwrite)
    target.parent.mkdir(parents=True, exist_ok=True)
    scratch = target.with_name(f".{target.name}.{os.getpid()}.part")
    try:
        yield scratch
        scratch.replace(target)
    finally:
        scratch.unlink(missing_ok=True)

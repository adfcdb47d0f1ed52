"""Reading users' files within a size limit, and writing files that are whole or absent."""

import io
import os
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from itertools import islice
from pathlib import Path

from isal import igzip, isal_zlib

from qsdb.errors import InputError

PathLike = str | os.PathLike[str]

MAX_FILE_BYTES = 2**30  # uncompressed


def read_bytes(path: PathLike, *, limit: int = MAX_FILE_BYTES) -> bytes:
    """The content of a file, gzipped or not."""
    return decompress(read_raw(path, limit=limit), str(path), limit=limit)


def read_text(path: PathLike, *, limit: int = MAX_FILE_BYTES) -> str:
    """The UTF-8 text of a file, gzipped or not, with `\\n` line ends and no byte-order mark."""
    try:
        return io.TextIOWrapper(io.BytesIO(read_bytes(path, limit=limit)), encoding="utf-8-sig").read()
    except UnicodeDecodeError:
        raise InputError(f"{path} is not UTF-8 text; save it as plain text in UTF-8") from None


def read_raw(path: PathLike, *, limit: int = MAX_FILE_BYTES) -> bytes:
    """The bytes of a file as they are stored."""
    try:
        if Path(path).stat().st_size > limit:
            raise _too_large(str(path), limit)
        return Path(path).read_bytes()
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None


def decompress(raw: bytes, name: str, *, limit: int = MAX_FILE_BYTES) -> bytes:
    if not raw.startswith(b"\x1f\x8b"):
        return raw
    try:
        with igzip.open(io.BytesIO(raw)) as stream:
            start = b"".join(islice(iter(partial(stream.read, 2**20), b""), 64))
            # A file larger than that is measured before it is kept, so that refusing it takes no memory.
            size = stream.seek(limit + 1)
        if size > limit:
            raise _too_large(name, limit)
        return start if size == len(start) else igzip.decompress(raw)
    except (EOFError, OSError, isal_zlib.error):
        raise InputError(f"{name} is a truncated or damaged gzip file; copy or download it again") from None


@contextmanager
def replacing(path: PathLike, *, overwrite: bool = False) -> Iterator[Path]:
    """A scratch path to write to, which becomes `path` only if the block succeeds."""
    target = Path(path)
    if target.exists() and not overwrite:
        raise InputError(f"{target} exists; choose another name or pass --overwrite")
    target.parent.mkdir(parents=True, exist_ok=True)
    scratch = target.with_name(f".{target.name}.{os.getpid()}.part")
    try:
        yield scratch
        scratch.replace(target)
    finally:
        scratch.unlink(missing_ok=True)


def _too_large(name: str, limit: int) -> InputError:
    return InputError(f"{name} is over the limit of {limit / 2**20:,.0f} MiB uncompressed")

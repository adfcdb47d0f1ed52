"""Finding users' files, and reading them within a size limit."""

import io
import os
from functools import partial
from itertools import islice
from pathlib import Path

from isal import igzip, isal_zlib

from qsdb.errors import InputError
from qsdb.ids import is_structure_name

PathLike = str | os.PathLike[str]

MAX_FILE_BYTES = 2**31  # uncompressed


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
        with igzip.IGzipFile(fileobj=io.BytesIO(raw)) as stream:
            start = b"".join(islice(iter(partial(stream.read, 2**20), b""), 64))
            # A file larger than that is measured before it is kept, so that refusing it takes no memory.
            size = stream.seek(limit + 1)
        if size > limit:
            raise _too_large(name, limit)
        return start if size == len(start) else igzip.decompress(raw)
    except (EOFError, OSError, isal_zlib.error):  # type: ignore[misc]
        raise InputError(f"{name} is a truncated or damaged gzip file; copy or download it again") from None


def files_under(folder: Path) -> list[Path]:
    """Every file in a folder and below it, in order, but for hidden ones. Links are followed, each folder once."""

    def fail(error: OSError) -> None:
        raise InputError(f"cannot list {error.filename}: {error.strerror}")

    found, seen = [], set()
    for parent, folders, names in os.walk(folder, onerror=fail, followlinks=True):
        is_new = (real := os.path.realpath(parent)) not in seen
        seen.add(real)
        folders[:] = sorted(name for name in folders if is_new and not name.startswith("."))
        found += [Path(parent, name) for name in sorted(names) if is_new and not name.startswith(".")]
    return found


def file_status(path: PathLike) -> tuple[int, int] | None:
    """A file's size and time of modification in nanoseconds; None if there is no such file, or only a link to one."""
    try:
        status = Path(path).stat()
    except (FileNotFoundError, NotADirectoryError):
        return None
    return status.st_size, status.st_mtime_ns


def is_structure_file(path: PathLike) -> bool:
    """Whether a file that was found in a folder is meant as a structure."""
    return is_structure_name(os.fspath(path))


def structure_files(argument: PathLike) -> list[str]:
    """The structure files in a folder; any other argument as it is."""
    if not Path(argument).is_dir():
        return [os.fspath(argument)]
    return [str(path) for path in files_under(Path(argument)) if is_structure_file(path)]


def _too_large(name: str, limit: int) -> InputError:
    return InputError(f"{name} is over the limit of {limit / 2**20:,.0f} MiB uncompressed")

"""Finding users' files, and reading them within a size limit.

A member of a zip or tar archive has a path as if the archive were a folder: `download.zip/fold/model_0.cif`.
"""

import io
import logging
import os
import re
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

from isal import igzip, isal_zlib

from qsdb.errors import InputError
from qsdb.ids import is_archive_name, is_structure_name, why_unread

if TYPE_CHECKING:
    from qsdb.archives import Archive

PathLike = str | os.PathLike[str]
Paths = PathLike | Iterable[PathLike]

MAX_FILE_BYTES = 2**31  # uncompressed

_GZIP_START = b"\x1f\x8b"
_TELLING_SUFFIX = re.compile(r"\.(?!txt$)[a-z]\w*~?$")
_KEPT_BYTES = 2**26
_HEAD_BYTES = 2**16
_STRUCTURE_LINE = re.compile(
    rb"^(?:PFRMAT TS|SEQRES  |_atom_site\.|_entry\.id\s|(?:ATOM  |HETATM).{24}[ \d-]{4}\.\d{3})", re.MULTILINE
)

logger = logging.getLogger("qsdb")


class UnreadableError(InputError):
    """The system would not give a file's bytes."""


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
        archive, member = _locate(path)
        if (archive.sizes[member] if archive else Path(path).stat().st_size) > limit:
            raise _too_large(str(path), limit)
        if not is_archive_name(os.fspath(path)):
            return archive.read(member, limit) if archive else Path(path).read_bytes()
        if archive:
            raise InputError(f"{path} is an archive within an archive; extract the outer one")
        _open_archive(Path(path))  # which says so if it is damaged
        raise InputError(f"{path} is an archive; name a file in it, as {path}/NAME")
    except OSError as error:
        raise UnreadableError(f"cannot read {path}: {error.strerror}") from None


def decompress(raw: bytes, name: str, *, limit: int = MAX_FILE_BYTES) -> bytes:
    if not raw.startswith(_GZIP_START):
        return raw
    try:
        inflater = isal_zlib.decompressobj(wbits=31)
        start = inflater.decompress(raw, min(limit, _KEPT_BYTES) + 1)
        if inflater.eof and not inflater.unused_data and len(start) <= limit:
            return start
        # A larger file is measured before it is kept, so that refusing it takes no memory.
        with igzip.IGzipFile(fileobj=io.BytesIO(raw)) as stream:
            size = stream.seek(limit + 1)
        if size > limit:
            raise _too_large(name, limit)
        return igzip.decompress(raw)
    except (EOFError, OSError, isal_zlib.error):  # type: ignore[misc]
        raise InputError(f"{name} is a truncated or damaged gzip file; copy or download it again") from None


def files_under(path: Path) -> list[Path]:
    """Every file in a folder or archive and below it, in order, but for hidden ones; for any other file, itself.

    Links are followed, each folder once. A damaged archive is given as itself, and fails when it is read.
    """

    def fail(error: OSError) -> None:
        raise InputError(f"cannot list {error.filename}: {error.strerror}")

    if not path.is_dir():
        return _members(path)
    found, seen = [], set()
    for parent, folders, names in os.walk(path, onerror=fail, followlinks=True):
        is_new = (real := os.path.realpath(parent)) not in seen
        seen.add(real)
        folders[:] = sorted(name for name in folders if is_new and not name.startswith("."))
        for name in sorted(names):
            if is_new and not name.startswith("."):
                found += _members(Path(parent, name)) if is_archive_name(name) else [Path(parent, name)]
    return found


def file_status(path: PathLike) -> tuple[int, int] | None:
    """A file's size and time of modification in nanoseconds; None if there is no such file, or only a link to one.

    A member has its archive's time.
    """
    try:
        try:
            status = Path(path).stat()
            return status.st_size, status.st_mtime_ns
        except NotADirectoryError:
            archive, member = _locate(path)
            return (archive.sizes[member], archive.path.stat().st_mtime_ns) if archive else None
    except (FileNotFoundError, InputError):
        return None


def is_structure_file(path: PathLike) -> bool:
    """Whether a file that `files_under` gave is meant as a structure: by its suffix or, with none, by its content.

    An archive that it could not open is, so that reading it says why.
    """
    name = os.path.basename(path)  # noqa: PTH119
    if is_structure_name(name) or is_archive_name(name):
        return True
    if _TELLING_SUFFIX.search(name.lower().removesuffix(".gz")):
        return False
    try:
        return _STRUCTURE_LINE.search(_head(path)) is not None
    except (OSError, InputError, isal_zlib.error):  # type: ignore[misc]
        return False


def listed(*groups: Paths) -> list[PathLike]:
    """Paths that are given one by one, or in lists."""
    return [path for each in groups for path in ([each] if isinstance(each, str | os.PathLike) else each)]


def structure_files(argument: PathLike) -> list[str]:
    """The structure files in a folder or archive; any other argument as it is."""
    path = Path(os.path.expanduser(argument))  # noqa: PTH111
    files = files_under(path)
    if files == [path]:
        return [os.fspath(argument)]
    for file in files:
        if reason := why_unread(file.name):
            logger.warning("%s is passed over: %s", file, reason)
    return [str(file) for file in files if is_structure_file(file)]


def _members(path: Path) -> list[Path]:
    """The files in an archive, or in one of its folders; else the path itself."""
    for outer in (path, *path.parents):
        if is_archive_name(outer.name) and outer.is_file():
            try:
                members = [outer / member for member in _open_archive(outer).sizes]
            except InputError:
                break
            return members if outer == path else [each for each in members if each.is_relative_to(path)] or [path]
    return [path]


def _locate(path: PathLike) -> "tuple[Archive | None, str]":
    """The archive that holds a file, and its name there."""
    if os.path.exists(path):  # noqa: PTH110
        return None, ""
    for outer in Path(path).parents:
        if is_archive_name(outer.name) and outer.is_file():
            archive, member = _open_archive(outer), Path(path).relative_to(outer).as_posix()
            if member not in archive.sizes:
                raise InputError(f"{outer} has no file {member}")
            return archive, member
    return None, ""


def _open_archive(path: Path) -> "Archive":
    from qsdb.archives import open_archive

    return open_archive(path)


def _head(path: PathLike) -> bytes:
    archive, member = _locate(path)
    head = b""
    if archive:
        head = archive.read(member, _HEAD_BYTES)
    elif Path(path).is_file():  # a pipe would wait for ever
        with Path(path).open("rb") as stream:
            head = stream.read(_HEAD_BYTES)
    if head.startswith(_GZIP_START):
        return isal_zlib.decompressobj(wbits=31).decompress(head, _HEAD_BYTES)
    return head


def _too_large(name: str, limit: int) -> InputError:
    return InputError(f"{name} is over the limit of {limit / 2**20:,.0f} MiB uncompressed")

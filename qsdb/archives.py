"""The members of zip and tar archives, read in place."""

import lzma
import os
import tarfile
import threading
import zipfile
import zlib
from functools import lru_cache
from pathlib import Path, PurePosixPath

from qsdb.errors import InputError

_DAMAGE = (OSError, EOFError, ValueError, KeyError, zlib.error, lzma.LZMAError, tarfile.TarError, zipfile.BadZipFile)


class Archive:
    """`sizes` has the members that are not hidden, in the archive's order: the only quick one in a compressed tar."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._lock = threading.Lock()
        self._file: zipfile.ZipFile | tarfile.TarFile
        try:
            if path.suffix.lower() == ".zip":
                self._file = zipfile.ZipFile(path)
                listed = [(each.filename, each.file_size) for each in self._file.infolist() if not each.is_dir()]
                self._tar_members = {}
            else:
                self._file = tarfile.open(path)  # noqa: SIM115
                self._tar_members = {each.name: each for each in self._file if not (each.isdir() or each.isdev())}
                listed = [(name, each.size) for name, each in self._tar_members.items()]
        except (*_DAMAGE, NotImplementedError):
            raise self._damaged() from None
        self.sizes: dict[str, int] = {}
        self._stored_names: dict[str, str] = {}
        for stored, size in listed:
            parts = PurePosixPath(stored.replace("\\", "/").lstrip("/")).parts
            if parts and not any(part.startswith(".") or part == "__MACOSX" for part in parts):
                self.sizes["/".join(parts)] = size
                self._stored_names["/".join(parts)] = stored

    def __del__(self) -> None:
        if hasattr(self, "_file"):
            self._file.close()

    def read(self, member: str, size: int) -> bytes:
        """The first `size` bytes of a member."""
        stored = self._stored_names[member]
        try:
            if isinstance(self._file, zipfile.ZipFile):
                return self._file.open(stored).read(size)
            with self._lock:
                stream = self._file.extractfile(self._tar_members[stored])
                return stream.read(min(size, self.sizes[member] or size)) if stream else b""  # a link has no size
        except RuntimeError:
            raise InputError(f"{self.path} is encrypted, or compressed in an unusual way; extract it first") from None
        except _DAMAGE:
            raise self._damaged() from None

    def _damaged(self) -> InputError:
        return InputError(f"{self.path} is a truncated or damaged archive; copy or download it again")


def open_archive(path: Path) -> Archive:
    """It stays open while it is unchanged, so that its members are listed once and not for every read."""
    status = path.stat()
    return _open(path.absolute(), status.st_size, status.st_mtime_ns, os.getpid())


@lru_cache(maxsize=4)
def _open(path: Path, size: int, modified_ns: int, process: int) -> Archive:
    return Archive(path)

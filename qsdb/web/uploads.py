"""Uploaded files, which are kept while the explorer runs, each in a folder that is named by its content."""

import hashlib
import os
import re
import shutil
import threading
from pathlib import Path

from werkzeug.exceptions import NotFound
from werkzeug.utils import secure_filename

from qsdb.errors import InputError
from qsdb.files import decompress
from qsdb.ids import is_archive_name

MAX_UPLOAD_BYTES = 50 * 2**20
MAX_UNPACKED_BYTES = 200 * 2**20
MAX_UPLOADS = 20  # the oldest makes room

_MAX_NAME = 100


class Uploads:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._lock = threading.Lock()

    def add(self, name: str, content: bytes) -> str:
        """The key of its address."""
        name = secure_filename(name[-_MAX_NAME:]) or "structure"
        if is_archive_name(name):
            raise InputError(f"{name} is an archive; unpack it, and upload one structure")
        if not decompress(content, name, limit=MAX_UNPACKED_BYTES):
            raise InputError(f"{name} is empty")
        key = hashlib.sha256(name.encode() + b"\0" + content).hexdigest()[:24]
        with self._lock:
            given = self._folder / key / "given"
            if not given.exists():
                given.mkdir(parents=True)
                (given / name).write_bytes(content)
            os.utime(given.parent)
            for old in sorted(self._folder.iterdir(), key=lambda each: each.stat().st_mtime_ns)[:-MAX_UPLOADS]:
                shutil.rmtree(old)
        return key

    def path(self, key: str) -> Path:
        found = list((self._folder / key).glob("given/*")) if re.fullmatch("[0-9a-f]+", key) else []
        if not found:
            raise NotFound(f"The explorer keeps its last {MAX_UPLOADS} uploads, until it stops. Upload this one again.")
        return found[0]

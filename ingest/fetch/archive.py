"""A wwPDB server, in the layout of either side of July 2027."""

import json
import threading
import time
from collections.abc import Callable
from typing import Any
from urllib.parse import urlsplit

import requests
from isal import igzip

from qsdb.errors import InputError, QsdbError
from qsdb.files import MAX_FILE_BYTES, decompress
from qsdb.ids import extended_id, pdb_id

DEFAULT_URL = "https://files.wwpdb.org"

_TIMEOUT = 60
_FIRST_WAIT = 0.5  # seconds before the first retry; it doubles
_PASSING = (408, 425, 429)


class NotFoundError(QsdbError):
    """The server has no such file, in either layout."""


class Archive:
    """`url` is a server with wwPDB's own paths, or the folder of a mirror that holds `data` and `holdings`."""

    def __init__(self, url: str, retries: int) -> None:
        parts = urlsplit(url := url.rstrip("/"))
        if parts.scheme not in ("http", "https") or not parts.hostname:
            raise InputError(f"the base URL must start with https:// or http://, unlike {url!r}")
        is_server = parts.path in ("", "/pub")
        public = url.removesuffix("/pub") + "/pub"
        self._roots = {"divided": f"{public}/pdb", "entries": f"{public}/wwpdb/pdb"} if is_server else {}
        self._url, self._retries = url, retries
        self._layouts = ["divided", "entries"]  # the one that last answered comes first
        self._local = threading.local()

    def entry(self, entry_id: str) -> bytes:
        """An entry's gzipped mmCIF file, checked to be whole."""
        long_id = extended_id(entry_id)
        paths = {
            "divided": f"data/structures/divided/mmCIF/{entry_id[-3:-1]}/{entry_id}.cif.gz",
            "entries": f"data/entries/{long_id[-3:-1]}/{long_id}/structures/{long_id}.cif.gz",
        }
        return self._get(paths, _checked_mmcif)

    def holdings(self, name: str) -> dict[str, Any]:
        """One of the archive's inventories, by entry id."""
        listed = self._get(dict.fromkeys(self._layouts, f"holdings/{name}.json.gz"), _inventory)
        return {entry_id: value for key, value in listed.items() if (entry_id := pdb_id(key))}

    def _get(self, paths: dict[str, str], check: Callable[[bytes], Any]) -> Any:
        for layout in self._layouts:
            url = f"{self._roots.get(layout, self._url)}/{paths[layout]}"
            for attempt in range(self._retries + 1):
                time.sleep(_FIRST_WAIT * 2 ** (attempt - 1) if attempt else 0)
                try:
                    result = check(self._download(url))
                except NotFoundError:
                    break
                except (requests.RequestException, ValueError) as error:
                    if attempt == self._retries:
                        cause = type(error).__name__ if isinstance(error, requests.ConnectionError) else error
                        raise QsdbError(f"cannot get {url} in {attempt + 1} tries: {cause}") from None
                else:
                    self._layouts = sorted(self._layouts, key=lambda other: other != layout)
                    return result
        raise NotFoundError(f"{self._url} has no {paths['divided'].rpartition('/')[2]}")

    def _download(self, url: str) -> bytes:
        if not hasattr(self._local, "session"):
            self._local.session = requests.Session()
        with self._local.session.get(url, timeout=_TIMEOUT, stream=True, headers={"User-Agent": "qsdb"}) as reply:
            if reply.status_code in (404, 410):
                raise NotFoundError
            if 400 <= reply.status_code < 500 and reply.status_code not in _PASSING:
                raise QsdbError(f"{url} was refused: {reply.status_code} {reply.reason}")
            reply.raise_for_status()
            body = bytearray()
            for part in reply.iter_content(2**20):
                body += part
                if len(body) > MAX_FILE_BYTES:
                    raise QsdbError(f"{url} is over the limit of {MAX_FILE_BYTES // 2**20:,} MiB")
            return bytes(body)


def _checked_mmcif(body: bytes) -> bytes:
    text = decompress(body, "the reply")
    if not text.lstrip().startswith(b"data_"):
        raise ValueError("the reply is not an mmCIF file")
    return igzip.compress(text) if text is body else body  # a server may send gzip as an encoding, which is undone


def _inventory(body: bytes) -> dict[str, Any]:
    listed = json.loads(decompress(body, "the reply"))
    if not isinstance(listed, dict):
        raise ValueError("the reply is not an inventory")
    return listed

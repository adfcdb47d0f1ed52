"""A wwPDB server, in the layout of either side of July 2027."""

import json
import threading
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from email.utils import parsedate_to_datetime
from typing import Any
from urllib.parse import urlsplit

import requests
from isal import igzip
from requests.adapters import HTTPAdapter
from urllib3 import Retry
from urllib3.exceptions import MaxRetryError, ProtocolError

from qsdb.errors import InputError, QsdbError
from qsdb.files import MAX_FILE_BYTES, decompress
from qsdb.ids import extended_id, pdb_id

DEFAULT_URL = "https://files.wwpdb.org"

_TIMEOUT = 60
_BACKOFF = 0.5  # the waits between tries are 0, 1, 2, 4... seconds
_LONGEST_WAIT = 300  # seconds, whatever Retry-After asks for
_PASSING = frozenset({408, 425, 429, *range(500, 600)})


class NotFoundError(QsdbError):
    """The server has no such file, in either layout."""


@dataclass(frozen=True)
class Download:
    content: bytes
    modified: int | None  # when the server says that its file last changed, in seconds since 1970


class Archive:
    """`url` is a server with wwPDB's own paths, or the folder of a mirror that holds `data` and `holdings`."""

    def __init__(self, url: str, retries: int) -> None:
        url = url.rstrip("/")
        parts = urlsplit(url)
        if parts.scheme not in ("http", "https") or not parts.hostname:
            raise InputError(f"the base URL must start with https:// or http://, unlike {url!r}")
        is_server = parts.path in ("", "/pub")
        public = url.removesuffix("/pub") + "/pub"
        self._url = url
        self._roots = {"divided": f"{public}/pdb", "entries": f"{public}/wwpdb/pdb"} if is_server else {}
        self._layouts = ["divided", "entries"]  # the one that last answered comes first
        self._local = threading.local()
        self._retry = Retry(
            retries,
            status_forcelist=_PASSING,
            backoff_factor=_BACKOFF,
            retry_after_max=_LONGEST_WAIT,
            raise_on_status=False,
        )

    def entry(self, entry_id: str) -> Download:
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

    def _get(self, paths: dict[str, str], parse: Callable[[requests.Response], Any]) -> Any:
        is_missing = False
        for layout in self._layouts:
            url = f"{self._roots.get(layout, self._url)}/{paths[layout]}"
            try:
                result = self._download(url, parse)
            except requests.HTTPError as error:
                status = error.response.status_code
                failure = QsdbError(f"cannot get {url}: the server answers {status} {error.response.reason}")
                if status not in (403, 404, 410):  # an object store answers 403 for a path that it lacks
                    raise failure from None
                is_missing |= status != 403
            except requests.RequestException as error:
                raise QsdbError(f"cannot get {url}: {type(error).__name__}") from None
            else:
                self._layouts = sorted(self._layouts, key=lambda other: other != layout)
                return result
        if is_missing:
            raise NotFoundError(f"{self._url} has no {paths['divided'].rpartition('/')[2]}")
        raise failure

    def _download(self, url: str, parse: Callable[[requests.Response], Any]) -> Any:
        """urllib3 tries again until it has a good status. A bad body after that is charged to the same `Retry`."""
        if not hasattr(self._local, "session"):
            self._local.session = requests.Session()
            self._local.adapter = HTTPAdapter()
            for scheme in ("http://", "https://"):
                self._local.session.mount(scheme, self._local.adapter)
        retry = self._retry
        while True:
            self._local.adapter.max_retries = retry
            with self._local.session.get(url, timeout=_TIMEOUT, stream=True, headers={"User-Agent": "qsdb"}) as reply:
                reply.raise_for_status()
                try:
                    return parse(reply)
                except (requests.RequestException, ValueError) as error:
                    try:
                        retry = reply.raw.retries.increment("GET", url, error=ProtocolError(error))
                    except MaxRetryError:
                        raise QsdbError(f"cannot get {url} whole: {error}") from None
            retry.sleep()


def _body(reply: requests.Response) -> bytes:
    body = bytearray()
    for part in reply.iter_content(2**20):
        body += part
        if len(body) > MAX_FILE_BYTES:
            raise QsdbError(f"{reply.url} is over the limit of {MAX_FILE_BYTES // 2**20:,} MiB")
    return bytes(body)


def _checked_mmcif(reply: requests.Response) -> Download:
    body = _body(reply)
    text = decompress(body, "the reply")
    if not text.lstrip().startswith(b"data_"):
        raise ValueError("the reply is not an mmCIF file")
    if text is body:  # a server may send gzip as an encoding, which is undone
        body = igzip.compress(text, mtime=0)
    with suppress(KeyError, ValueError):
        return Download(body, int(parsedate_to_datetime(reply.headers["Last-Modified"]).timestamp()))
    return Download(body, None)


def _inventory(reply: requests.Response) -> dict[str, Any]:
    listed = json.loads(decompress(_body(reply), "the reply"))
    if not isinstance(listed, dict):
        raise ValueError("the reply is not an inventory")
    return listed

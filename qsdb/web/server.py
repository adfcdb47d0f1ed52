"""Running the explorer."""

import logging
import os
import shlex
import signal
import socket
import sys
import tempfile
import threading
from collections.abc import Sequence
from importlib.metadata import requires
from importlib.util import find_spec
from pathlib import Path

from qsdb.errors import InputError, QsdbError
from qsdb.files import PathLike
from qsdb.store.connection import Database, database_path

LOOPBACK = "127.0.0.1"

_EXTRA = ("flask", "ipymolstar", "molviewspec", "waitress")
_THREADS = 6  # as many as a browser opens connections


def serve(
    *,
    db: Database | PathLike | None = None,
    port: int = 8000,
    host: str = LOOPBACK,
    allow_host: str | Sequence[str] = (),
) -> None:
    """Serve the explorer until Ctrl-C. Browsers may call it localhost, `host`, or one of `allow_host`."""
    if missing := [name for name in _EXTRA if not find_spec(name)]:
        wanted = [each.partition(";")[0] for each in requires("qsdb") or () if each.startswith(tuple(missing))]
        raise QsdbError(f"the explorer needs the extra `web`; install it with: pip install {shlex.join(wanted)}")
    from waitress.server import create_server

    from qsdb.web.app import create_app
    from qsdb.web.uploads import MAX_UPLOAD_BYTES
    from qsdb.web.warming import kept_warm

    path = db.path if isinstance(db, Database) else database_path(db)
    names = [allow_host] if isinstance(allow_host, str) else allow_host
    if threading.current_thread() is threading.main_thread():
        signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that the uploads are removed
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)  # a page's pictures always queue
    with tempfile.TemporaryDirectory(prefix="qsdb-uploads-") as uploads:
        app = create_app(path, Path(uploads), hosts=[host, *names])
        try:
            listener = socket.create_server((host, port))
        except OSError as error:
            cause = os.strerror(error.errno) if error.errno and error.errno > 0 else "there is no such IPv4 address"
            raise InputError(f"cannot listen on {host}:{port}: {cause}; try another --port or --host") from None
        # With room to spare, so that a file a little too large gets the explorer's own answer.
        server = create_server(app, sockets=[listener], threads=_THREADS, max_request_body_size=4 * MAX_UPLOAD_BYTES)
        address = f"http://{host}:{listener.getsockname()[1]}/"
        print(f"Exploring {path} at {address} (Ctrl-C stops it)", file=sys.stderr, flush=True)
        with kept_warm(app.extensions["qsdb"]):
            server.run()

"""The explorer's frame: its guards, its answers to errors, and the viewer's files."""

from collections.abc import Sequence
from importlib.metadata import distribution
from pathlib import Path

from flask import Flask, Response, abort, jsonify, render_template, request, send_from_directory
from flask.typing import ResponseReturnValue
from werkzeug.exceptions import HTTPException, SecurityError

from qsdb.errors import DatabaseError, QsdbError
from qsdb.web import cells
from qsdb.web.jobs import Unfinished
from qsdb.web.pages import clusters, compare, entry, overview, search, sequence, states, structures, upload
from qsdb.web.site import Site
from qsdb.web.uploads import MAX_UPLOAD_BYTES

_HEADERS = {
    # Mol* makes functions from text as it loads, styles its elements itself, and reads each model from a blob.
    "Content-Security-Policy": "default-src 'self'; script-src 'self' 'unsafe-eval'; style-src 'self' 'unsafe-inline'; "
    "img-src 'self' data: blob:; connect-src 'self' blob: data:; "
    "base-uri 'none'; form-action 'self'; frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}
_ADVICE = {
    404: "There is no page at this address. Search for a protein or an entry above.",
    413: f"An upload may have {MAX_UPLOAD_BYTES // 2**20} MB at most. Gzip the file, or run `qsdb classify` on it.",
    500: "This is a fault in qsdb. The terminal that runs `qsdb serve` has the details.",
}


def create_app(path: Path, uploads: Path, *, hosts: Sequence[str] = ()) -> Flask:
    """`uploads` is a folder of its own. Requests must call it localhost, 127.0.0.1 or one of `hosts`."""
    app = Flask(__name__, template_folder="html")
    app.config.update(TRUSTED_HOSTS=["localhost", "127.0.0.1", *hosts], MAX_CONTENT_LENGTH=MAX_UPLOAD_BYTES)
    app.jinja_options = {"trim_blocks": True, "lstrip_blocks": True}
    app.jinja_env.globals.update(cells.GLOBALS)
    app.jinja_env.filters.update(cells.FILTERS)
    app.extensions["qsdb"] = Site(path, uploads)
    for module in (search, entry, states, clusters, compare, sequence, overview, upload, structures):
        app.register_blueprint(module.pages)
    app.add_url_rule("/molstar/<any(js, css):kind>", "molstar", _molstar)
    app.before_request(_check_origin)
    app.after_request(_add_headers)
    app.register_error_handler(QsdbError, _explain)
    app.register_error_handler(HTTPException, _explain_status)
    app.register_error_handler(SecurityError, _refuse_host)
    app.register_error_handler(Unfinished, _show_progress)
    return app


def _molstar(kind: str) -> Response:
    folder = Path(str(distribution("ipymolstar").locate_file("ipymolstar/static")))
    kinds = {"js": "text/javascript", "css": "text/css"}
    return send_from_directory(folder, f"molviewspec.{kind}", mimetype=kinds[kind], max_age=24 * 3600)


def _check_origin() -> None:
    """Another site's page may hold a form that posts here."""
    origin = request.headers.get("Origin")
    if request.method == "POST" and origin is not None and origin.partition("://")[2] != request.host:
        abort(403, "A file can be uploaded only from the explorer's own page.")


def _add_headers(response: Response) -> Response:
    response.headers.update(_HEADERS)
    return response


def _explain(error: QsdbError) -> ResponseReturnValue:
    if isinstance(error, DatabaseError):
        return _error_page("The database cannot answer", str(error), 503)
    return _error_page("That cannot be shown", str(error), 400)


def _explain_status(error: HTTPException) -> ResponseReturnValue:
    status = error.code or 500
    is_plain = error.description == type(error).description
    return _error_page(error.name.capitalize(), (is_plain and _ADVICE.get(status)) or error.description or "", status)


def _refuse_host(error: SecurityError) -> Response:
    advice = "The explorer does not answer to this name. Use localhost, or start it with --allow-host NAME.\n"
    return Response(advice, 400, mimetype="text/plain")


def _error_page(title: str, message: str, status: int) -> ResponseReturnValue:
    if request.accept_mimetypes.best == "application/json":
        return jsonify(error=cells.sentence(message)), status
    return render_template("error.html", title=title, message=message), status


def _show_progress(waiting: Unfinished) -> ResponseReturnValue:
    return render_template("progress.html", job=waiting.job, ahead=waiting.ahead), 202, {"Refresh": "1"}

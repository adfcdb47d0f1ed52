"""Values from an address."""

from flask import request

from qsdb.errors import InputError
from qsdb.store.connection import DEFAULT_THRESHOLD, check_threshold


def text(name: str) -> str | None:
    """None for one that is absent or blank, as a form's empty field is."""
    return request.args.get(name, "").strip() or None


def year(name: str) -> int | None:
    if (given := text(name)) is None:
        return None
    if not (given.isascii() and given.isdigit() and len(given) == 4):
        raise InputError(f"a year has four digits, such as 2015, and is not {given[:20]!r}")
    return int(given)


def threshold() -> float:
    given = text("threshold")
    try:
        return check_threshold(float(given)) if given else DEFAULT_THRESHOLD
    except ValueError:
        raise InputError(f"the threshold is a QS-score from 0 to 1, such as 0.5, not {given!r}") from None

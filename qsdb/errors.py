"""Errors that users can act on. Each message names the input, the cause and the way out."""


class QsdbError(Exception):
    """Anything that the command line reports in one line, with no traceback."""


class InputError(QsdbError, ValueError):
    """A file, id, option or query that cannot be used."""


class DatabaseError(QsdbError, RuntimeError):
    """A database that is missing, foreign, too new, or being written."""

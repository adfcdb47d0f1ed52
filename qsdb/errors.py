"""Errors that users can act on. Each message names the input, the cause and the way out."""


class QsdbError(Exception):
    """Anything that the command line reports in one line, with no traceback."""


class InputError(QsdbError, ValueError):
    """A file, id, option or query that cannot be used."""


class DatabaseError(QsdbError, RuntimeError):
    """A database that is missing, foreign, too new, or being written."""


def encoding_error(error: UnicodeEncodeError) -> InputError:
    """For a name or an argument whose bytes are not UTF-8, which Python holds as lone surrogates."""
    near = error.object[max(error.start - 80, 0) : error.end + 40]
    shown = near.encode(errors="surrogateescape").decode(errors="backslashreplace")
    return InputError(f"{' '.join(shown.split())} is not UTF-8 text; rename the file or folder, or type it in UTF-8")


def is_interruption(error: RuntimeError) -> bool:
    """Whether this is what DuckDB raises in place of KeyboardInterrupt."""
    return str(error) == "Query interrupted"

"""Lists of ids, as editors, spreadsheets and the PDB's search pages save them."""

import csv
import re

from qsdb.errors import InputError
from qsdb.files import PathLike, read_text

_ID_HEADER = re.compile(r"((pdb|entry|assembly|structure)[ _.-]?)?(ids?|codes?)|pdb|entry|entries", re.IGNORECASE)
_MANGLED = re.compile(r"[\"']?\d[.,]\d+E\+\d+[\"']?", re.IGNORECASE)
_MAX_BYTES = 2**26


def read_id_list(path: PathLike) -> list[str]:
    """The distinct ids in a file, in order.

    They are separated by spaces, commas, semicolons or line ends. Under a header such as `pdb_id` or `Entry ID`, they
    are that column of a table, and whatever stands above the header is a title. Lines that start with # are comments.
    """
    lines = [line for line in read_text(path, limit=_MAX_BYTES).split("\n") if not line.lstrip().startswith("#")]
    ids = _column(lines, path)
    if ids is None:
        ids = [word.strip("\"'") for line in lines for word in re.split(r"[\s,;]+", line)]
    for word in ids:
        if _MANGLED.fullmatch(word):
            raise InputError(f"{path} has {word}: a spreadsheet took an id such as 1e10 for a number; store it as text")
    if not any(ids):
        raise InputError(f"{path} lists no ids")
    return list(dict.fromkeys(filter(None, ids)))


def _column(lines: list[str], path: PathLike) -> list[str] | None:
    for start, line in enumerate(lines[:20]):
        separator = max("\t;,", key=line.count)
        for index, cell in enumerate(line.split(separator)):
            if _ID_HEADER.fullmatch(cell.strip(' "')):
                try:
                    rows = list(csv.reader(lines[start + 1 :], delimiter=separator))
                except csv.Error as error:
                    raise InputError(f"{path} is not a table that can be read: {error}") from None
                return [row[index].strip() for row in rows if len(row) > index]
    return None

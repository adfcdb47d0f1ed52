"""Lists of ids, as editors, spreadsheets and the PDB's search pages save them."""

import re

from qsdb.errors import InputError
from qsdb.files import PathLike, read_text
from qsdb.text_tables import parse_table

# The more telling name comes first: beside `pdb_id`, a column `id` or `entry` is something else.
_ID_HEADERS = (
    re.compile(r"assembly[_.-]?(ids?|codes?)"),
    re.compile(r"(pdb|entry|structure)[_.-]?(ids?|codes?)|pdb"),
    re.compile(r"ids?|codes?|entry|entries"),
)
_MANGLED = re.compile(r"(?<![\w.])\d([.,]\d+)?E\+\d+\b", re.IGNORECASE)
_MAX_BYTES = 2**26


def read_id_list(path: PathLike) -> list[str]:
    """The distinct ids in a file, in order.

    They are separated by spaces, commas, semicolons or line ends. Under a header such as `pdb_id` or `Entry ID`, they
    are that column of a table, and whatever stands above the header is a title. Lines that start with # are comments.
    """
    text = read_text(path, limit=_MAX_BYTES)
    lines = ["" if line.lstrip().startswith("#") else line for line in text.split("\n")]
    table = parse_table(lines, str(path), lambda names: bool(_id_columns(names)))
    if table is None:
        listed = "\n".join(lines)
        ids = split_ids(listed)
    else:
        columns = [[cells[k] for _, cells in table.rows if len(cells) > k] for k in _id_columns(table.names)]
        # RCSB's reports have an `Assembly ID` of 1, 2... beside the entry's id.
        ids = next((column for column in columns if not all(map(str.isdecimal, filter(None, column)))), columns[0])
        listed = "\n".join(ids)
    if number := _MANGLED.search(listed):
        raise InputError(
            f"{path} has {number[0]}: a spreadsheet took an id such as 1e10 for a number; store it as text"
        )
    if not any(ids):
        raise InputError(f"{path} lists no ids")
    return list(dict.fromkeys(filter(None, ids)))


def split_ids(text: str) -> list[str]:
    """The words of a list that has spaces, commas or semicolons between them, and perhaps quotation marks."""
    words = (word.strip("\"'") for word in re.split(r"[\s,;]+", text))
    return [word for word in words if word]


def _id_columns(names: list[str]) -> list[int]:
    return [k for header in _ID_HEADERS for k, name in enumerate(names) if header.fullmatch(name)]

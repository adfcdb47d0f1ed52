"""Lists of ids, as editors, spreadsheets and the PDB's search pages save them."""

import re

from qsdb.errors import InputError
from qsdb.files import PathLike, read_text
from qsdb.text_tables import Table, parse_table

Headers = tuple[re.Pattern[str], ...]

# The more telling name comes first: beside `pdb_id`, a column `id` or `entry` is something else.
_ID_HEADERS = (
    re.compile(r"assembly[_.-]?(ids?|codes?)"),
    re.compile(r"(pdb|entry|structure)[_.-]?(ids?|codes?)|pdb"),
    re.compile(r"ids?|codes?|entry|entries"),
)
_PROTEIN_HEADERS = (
    re.compile(r"uniprot(kb)?([_.-]?(ids?|acs?|accessions?))?|accessions?([_.-]?(ids?|codes?|numbers?))?"),
    re.compile(r"proteins?([_.-]?names?)?|names?"),
)
_MANGLED = re.compile(r"(?<![\w.])\d([.,]\d+)?E\+\d+\b", re.IGNORECASE)
_MAX_BYTES = 2**26


def read_id_list(path: PathLike, *, names: bool = False) -> list[str]:
    """The distinct ids in a file, in order.

    They are separated by spaces, commas, semicolons or line ends. Under a header such as `pdb_id` or `Entry ID`, they
    are that column of a table, and whatever stands above the header is a title. Lines that start with # are comments.

    With `names`, the list may hold proteins too, under a header such as `UniProt` or `protein`. Names have spaces and
    commas, so each line is then returned whole.
    """
    return parse_id_list(read_text(path, limit=_MAX_BYTES), path, names=names)


def parse_id_list(text: str, path: PathLike, *, names: bool = False) -> list[str]:
    """The same, of a file that has been read."""
    lines = ["" if line.lstrip().startswith("#") else line for line in text.split("\n")]
    headers: Headers = _ID_HEADERS
    table = _find_table(lines, path, headers)
    if table is None and names:
        headers = _PROTEIN_HEADERS
        table = _find_table(lines, path, headers)
    if table is None:
        listed = "\n".join(lines)
        ids = [line.strip() for line in lines if split_ids(line)] if names else split_ids(listed)
    else:
        columns = [[cells[k] for _, cells in table.rows if len(cells) > k] for k in _id_columns(table.names, headers)]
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


def _find_table(lines: list[str], path: PathLike, headers: Headers) -> Table | None:
    return parse_table(lines, str(path), lambda names: bool(_id_columns(names, headers)))


def _id_columns(names: list[str], headers: Headers) -> list[int]:
    return [k for header in headers for k, name in enumerate(names) if header.fullmatch(name)]

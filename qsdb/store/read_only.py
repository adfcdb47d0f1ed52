"""Refusing SQL that does more than read.

DuckDB's read-only mode protects the database alone: a statement could still write a file or change a setting. Turning
off its access to files would stop that, and also stop users from joining their own CSV and Parquet files.
"""

import re
from itertools import pairwise
from typing import NamedTuple

import duckdb

from qsdb.errors import InputError

# The first words of statements that read. Their types would not do: `create table t as pivot ...` has that of PIVOT.
_READING = re.compile(r"\(|select|from|with|values|table|(un)?pivot\w*|desc(ribe)?|show|summarize|call|pragma")
_READING_PRAGMAS = re.compile(
    r"\w+_info|database_(list|size)|show\w*|collations|functions|platform|user_agent|version|extension_versions"
)
# The statements that may stand inside a WITH clause, or after one.
_NESTED_WRITING = {"copy", "insert", "update", "delete", "merge", "truncate"}
# Functions that write or change a setting, and those that run SQL which is given as a value.
_WRITING_FUNCTIONS = re.compile(
    r"(add|remove|destroy|(de)?register|enable|disable|truncate|force|start|stop|write)_\w+"
    r"|create_external_\w+|checkpoint|nextval|setval|setseed|query|\w+_execute\w*"
)


class Token(NamedTuple):
    text: str  # as written, with the space after it
    word: str  # in lower case, without quotation marks


def check_reading(connection: duckdb.DuckDBPyConnection, query: str) -> None:
    """Raise InputError unless the query is one statement that only reads, and duckdb.Error if it does not parse."""
    tokens = _tokens(query)
    statements = connection.extract_statements(query)
    if not statements:
        raise InputError("the query is empty")
    if tokens[0].word == "explain":  # which runs its statement, with ANALYZE
        endings = (tokens[start:] for start in range(1, len(tokens)))
        tokens = next((ending for ending in endings if _parses(connection, ending)), tokens)
    if len(statements) > 1 or not _only_reads(connection, tokens):
        raise InputError("the database is read-only: give one SELECT query (`qsdb export` writes files)")
    for token, following in pairwise(tokens):
        if following.word.startswith("(") and _WRITING_FUNCTIONS.fullmatch(token.word):
            raise InputError(f"the database is read-only, and {token.word}() can write or change a setting")


def _only_reads(connection: duckdb.DuckDBPyConnection, tokens: list[Token]) -> bool:
    if not _READING.match(tokens[0].word):
        return False
    if tokens[0].word == "pragma" and not _READING_PRAGMAS.fullmatch(tokens[1].word):
        return False
    # `copy` may also be the name of a column. Only then does the query still parse with the word in quotation marks.
    quoted = [token._replace(text=f' "{token.word}" ') if token.word in _NESTED_WRITING else token for token in tokens]
    return quoted == tokens or _parses(connection, quoted)


def _tokens(query: str) -> list[Token]:
    """Without comments, and without any semicolons before the statement."""
    data = query.encode()  # DuckDB counts bytes
    starts = [*duckdb.tokenize(query), (len(data), None)]
    tokens: list[Token] = []
    for (start, kind), (stop, _) in pairwise(starts):
        text = data[start:stop].decode()
        if kind != duckdb.token_type.comment and (tokens or text.strip() != ";"):
            tokens.append(Token(text, text.strip().strip('"').lower()))
    return tokens


def _parses(connection: duckdb.DuckDBPyConnection, tokens: list[Token]) -> bool:
    try:
        return bool(connection.extract_statements(" ".join(token.text for token in tokens)))
    except duckdb.Error:
        return False

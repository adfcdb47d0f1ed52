"""Protein sequences as users save or type them."""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass

from qsdb.errors import InputError
from qsdb.files import PathLike, read_text
from qsdb.sequence.align import MAX_LENGTH

# MMseqs2 ends each alignment with a null byte, and `cat` leaves each file's byte-order mark at the start of a line.
_LINE = re.compile(r"[^\s\0\ufeff][^\r\n\0]*")
_IGNORED = re.compile(r"[\s\d.-]+")  # spacing, position numbers and alignment gaps
_NUCLEOTIDES = re.compile("[ACGTUN]{15,}")


@dataclass(frozen=True)
class Record:
    """One FASTA record. It holds several chains where colons separate them, as in ColabFold's input."""

    name: str  # the header's first word
    header: str
    chains: tuple[str, ...]  # in upper case


def read_fasta(source: PathLike) -> list[Record]:
    """The records of a FASTA file, which needs no header if it holds one."""
    return parse_fasta(read_text(source), os.fspath(source))


def parse_fasta(text: str, source: str = "the sequence") -> list[Record]:
    found = list(split_fasta(text))
    if not found:
        raise InputError(f"{source} is empty; it should hold protein sequences in FASTA format")
    if len(found) > 1 and found[0][0] is None:
        raise InputError(f"{source} has text before its first '>' header; remove it or give it a header")
    records = []
    for number, (header, body) in enumerate(found, 1):
        name = header.split()[0] if header else f"query{number}"
        chains = _IGNORED.sub("", body).upper().split(":")
        checked = tuple(_checked(chain.removesuffix("*"), f"{source}: {name}") for chain in chains)
        records.append(Record(name, header or "", checked))
    return records


def split_fasta(text: str) -> Iterator[tuple[str | None, str]]:
    """Each header, with its lines joined and unchecked. Any lines before the first header have None for one."""
    header = None
    body: list[str] = []
    for line in content_lines(text):
        if line[0] != ">":
            body.append(line)
            continue
        if header is not None or body:
            yield header, "".join(body)
        header = line[1:].strip()
        body = []
    if header is not None or body:
        yield header, "".join(body)


def stripped_lines(text: str) -> Iterator[str]:
    """The lines that are not blank, one at a time: an alignment can have millions."""
    return (match[0].rstrip() for match in _LINE.finditer(text))


def content_lines(text: str) -> Iterator[str]:
    """Those that are no comment either."""
    return (line for line in stripped_lines(text) if line[0] not in "#;")


def _checked(sequence: str, where: str) -> str:
    if not sequence:
        raise InputError(f"{where} has no sequence")
    if odd := re.search("[^A-Z]", sequence):
        raise InputError(f"{where} has {odd[0]!r} at position {odd.start() + 1}, which is no amino acid")
    if _NUCLEOTIDES.fullmatch(sequence) and len(set(sequence)) > 2:
        raise InputError(f"{where} is DNA or RNA; translate it to protein first")
    if len(sequence) > MAX_LENGTH:
        raise InputError(f"{where} has {len(sequence):,} residues, over the limit of {MAX_LENGTH:,}")
    return sequence

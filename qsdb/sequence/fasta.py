"""Protein sequences as users save or type them."""

import os
import re
from dataclasses import dataclass

from qsdb.errors import InputError
from qsdb.files import PathLike, read_text
from qsdb.sequence.align import MAX_LENGTH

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
    headers: list[str] = []
    bodies: list[list[str]] = []
    for line in map(str.strip, text.splitlines()):
        if not line or line.startswith((";", "#")):
            continue
        if line.startswith(">") or not headers:
            headers.append(line[1:].strip() if line.startswith(">") else "")
            bodies.append([])
        if not line.startswith(">"):
            bodies[-1].append(line)
    if not headers:
        raise InputError(f"{source} is empty; it should hold protein sequences in FASTA format")
    if len(headers) > 1 and not text.lstrip().startswith((">", ";", "#")):
        raise InputError(f"{source} has text before its first '>' header; remove it or give it a header")
    records = []
    for number, (header, body) in enumerate(zip(headers, bodies, strict=True), 1):
        name = header.split()[0] if header else f"query{number}"
        chains = _IGNORED.sub("", "".join(body)).upper().split(":")
        records.append(Record(name, header, tuple(_checked(c.removesuffix("*"), f"{source}: {name}") for c in chains)))
    return records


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

"""Reading A3M, aligned FASTA, Stockholm and PSICOV's format, and writing A3M."""

import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from string import ascii_lowercase

import numpy as np
from isal import igzip

from qsdb.errors import InputError
from qsdb.evolution.alignment import GAP, Alignment, breaks_of, decode
from qsdb.files import PathLike, read_text
from qsdb.outputs import replacing
from qsdb.sequence.alphabet import encode
from qsdb.sequence.fasta import content_lines, split_fasta, stripped_lines

MAX_COLUMNS = 10_000
MAX_SEQUENCES = 500_000
MAX_BYTES = 2**29
MAX_LINES = 10_000_000

Row = tuple[str, str]  # header, aligned sequence

_COLABFOLD_LENGTHS = re.compile(r"#(\d{1,9}(?:,\d{1,9})*)\s+\d+(?:,\d+)*\s*$")
_ANNOTATION = re.compile(r"(ss|sa|aa)_(pred|conf|dssp)\b", re.IGNORECASE)  # rows that HH-suite adds
_NOT_RESIDUE = re.compile(r"[^A-Za-z.~-]")
_INSERTIONS = str.maketrans("", "", ascii_lowercase + ".")


def read_alignment(path: PathLike) -> Alignment:
    """An alignment whose first sequence is the query, gzipped or not. The content decides the format."""
    return parse_alignment(read_text(path, limit=MAX_BYTES), str(path))


def parse_alignment(text: str, source: str = "the alignment") -> Alignment:
    if text.count("\n") + text.count("\0") > MAX_LINES:
        raise InputError(f"{source} is over the limit of {MAX_LINES:,} lines; thin it out with hhfilter")
    first = next(stripped_lines(text), "")
    if first.upper().replace(" ", "").startswith("#STOCKHOLM"):
        records = _stockholm(text, source)
    elif next(content_lines(text), "").startswith(">"):
        records = ((header or "", sequence) for header, sequence in split_fasta(text))
    else:
        records = (("", line) for line in content_lines(text))
    headers, sequences = _collect(records, source)
    rows = _query_columns(headers, sequences, source)
    lengths = [rows.shape[1]]
    if stated := _COLABFOLD_LENGTHS.match(first):
        lengths = [int(length) for length in stated[1].split(",")]
        if sum(lengths) != rows.shape[1] or 0 in lengths:
            raise InputError(
                f"{source}: the first line gives chain lengths of {stated[1][:80]}, "
                f"but the query has {rows.shape[1]} residues"
            )
    return Alignment(rows, tuple(headers), source, breaks_of(lengths))


def format_a3m(alignment: Alignment) -> str:
    """A3M text. A paired alignment starts with its chains' lengths, as ColabFold writes them."""
    lengths = [str(part.stop - part.start) for part in alignment.parts]
    lines = [f"#{','.join(lengths)}\t{','.join('1' * len(lengths))}"] if alignment.breaks else []
    for header, sequence in zip(alignment.headers, [alignment.query, *map(decode, alignment.rows[1:])], strict=True):
        lines += [f">{header}", sequence]
    return "\n".join([*lines, ""])


def write_a3m(alignment: Alignment, path: PathLike, *, overwrite: bool = False) -> None:
    """Gzipped if the name ends in .gz."""
    text = format_a3m(alignment).encode()
    with replacing(path, overwrite=overwrite) as scratch:
        scratch.write_bytes(igzip.compress(text) if Path(path).suffix == ".gz" else text)


def _stockholm(text: str, source: str) -> Iterator[Row]:
    parts: dict[str, list[str]] = defaultdict(list)
    descriptions: dict[str, str] = {}
    lines = stripped_lines(text)
    for line in lines:
        if line == "//" or len(parts) > MAX_SEQUENCES:
            break
        if line[0] != "#":
            name, *residues = line.split(maxsplit=1)
            parts[name] += residues
        elif len(words := line.split(maxsplit=3)) == 4 and words[0] == "#=GS" and words[2] == "DE":
            descriptions[words[1]] = words[3]
    else:
        raise InputError(f"{source} is a truncated Stockholm file: it does not end with //")
    for name, pieces in parts.items():
        yield f"{name} {descriptions.get(name, '')}".strip(), "".join(pieces)
    if any(line[0] != "#" for line in lines):
        raise InputError(f"{source} holds several Stockholm alignments; give one alignment a file")


def _collect(records: Iterator[Row], source: str) -> tuple[list[str], list[str]]:
    headers: list[str] = []
    sequences = []
    for header, sequence in records:
        if _ANNOTATION.match(header):
            continue
        if len(headers) == MAX_SEQUENCES:
            raise InputError(f"{source} is over the limit of {MAX_SEQUENCES:,} sequences; thin it out with hhfilter")
        if _NOT_RESIDUE.search(sequence):
            sequence = re.sub(r"\s", "", sequence).removesuffix("*")
            if stray := _NOT_RESIDUE.search(sequence):
                raise InputError(
                    f"{source}: {_name(len(headers), header)} has {stray[0]!r}, which is neither a residue nor a gap; "
                    "expected an alignment in A3M, FASTA, Stockholm or PSICOV format"
                )
        headers.append(header)
        sequences.append(sequence)
    if not sequences:
        raise InputError(f"{source} holds no sequences")
    return headers, sequences


def _query_columns(headers: list[str], sequences: list[str], source: str) -> np.ndarray:
    """Rows of one width are aligned whatever their case. Otherwise lower case marks insertions, as in A3M."""
    if len(set(map(len, sequences))) > 1:
        if sequences[0].islower():
            raise InputError(
                f"{source} is ragged: its sequences differ in length, and the query is in lower case, "
                "which A3M keeps for insertions"
            )
        sequences = [sequence.translate(_INSERTIONS) for sequence in sequences]
    width = len(sequences[0])
    for n, sequence in enumerate(sequences):
        if len(sequence) != width:
            raise InputError(
                f"{source} is ragged: {_name(n, headers[n])} has {len(sequence)} columns and the query has {width}; "
                "the file is truncated, or its sequences are not aligned"
            )
    letters = np.frombuffer(sequences[0].upper().encode(), np.uint8)
    is_residue = (letters >= ord("A")) & (letters <= ord("Z"))
    if (length := int(is_residue.sum())) > MAX_COLUMNS:
        raise InputError(f"{source} has a query of {length:,} residues, over the limit of {MAX_COLUMNS:,}")
    rows = encode("".join(sequences)).reshape(len(sequences), width).compress(is_residue, axis=1)
    if (rows[0] == GAP).all():
        raise InputError(f"{source}: the first sequence, which is the query, has no amino acids")
    if length >= 30 and set(sequences[0].upper()) <= set("ACGTUN.~-"):
        raise InputError(f"{source} is an alignment of nucleic acids; translate it to protein")
    return rows


def _name(index: int, header: str) -> str:
    return f"sequence {index + 1}" + (f" ({header.split()[0][:40]!r})" if header else "")

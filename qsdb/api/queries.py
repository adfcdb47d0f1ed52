"""The queries of a lookup, from what users give: FASTA, sequences or accessions."""

import logging
import os
import re
from collections.abc import Mapping, Sequence
from pathlib import Path

from qsdb.errors import InputError
from qsdb.files import PathLike, listed, read_text
from qsdb.id_lists import parse_id_list, split_ids
from qsdb.ids import is_structure_name
from qsdb.sequence.fasta import Record, content_lines, parse_fasta
from qsdb.store.accessions import load_sequences
from qsdb.store.connection import Database
from qsdb.structure.model import MIN_LENGTH
from qsdb.templates.motifs import MIN_MOTIF
from qsdb.templates.query import Query, is_peptide, known_length

MAX_SEQUENCES = 200  # distinct, in one complex

Sequences = PathLike | Sequence[str] | Mapping[str, str]  # the last by name

_SEQUENCE_TEXT = re.compile(r"\s*>.*\n.*|[A-Za-z:*\s]{20,}", re.DOTALL)
# The form that UniProt documents, perhaps with an isoform. Colons join those of a complex.
_ACCESSION = r"([OPQ][0-9][A-Z0-9]{3}[0-9]|[A-NR-Z][0-9]([A-Z][A-Z0-9]{2}[0-9]){1,2})(-[0-9]+)?"
_ACCESSIONS = re.compile(rf"{_ACCESSION}(:{_ACCESSION})*", re.IGNORECASE)

logger = logging.getLogger("qsdb")


def read_queries(
    sequences: Sequences, database: Database, *, batch: bool = False, msa: PathLike | Sequence[PathLike] = ()
) -> list[Query]:
    """The queries that `templates` makes of its arguments."""
    records = _records(sequences, database, batch)
    if not batch and all(len(record.chains) == 1 for record in records):
        names = [record.name for record in records]
        name = "+".join(names if len(names) <= 4 else [*names[:4], "..."])
        records = [Record(name, "", tuple(record.chains[0] for record in records))]
    queries: dict[str, Query] = {}
    for number, record in enumerate(records, 1):
        distinct = tuple(dict.fromkeys(record.chains))
        if all(map(is_peptide, distinct)):
            why = f"{record.name} is too short: a chain of under {MIN_LENGTH} residues counts only beside a protein"
            if len(records) == 1:
                raise InputError(why)
            logger.warning("%s", why)
            continue
        kept = tuple(sequence for sequence in distinct if known_length(sequence) >= MIN_MOTIF)
        if len(kept) > MAX_SEQUENCES:
            raise InputError(
                f"{len(kept):,} sequences are over the limit of {MAX_SEQUENCES} for one complex; "
                "pass --batch if they are separate queries"
            )
        if kept != distinct:
            short = ", ".join(sequence[:MIN_LENGTH] for sequence in distinct if sequence not in kept)
            logger.warning("%s: left out %s, of under %d known residues", record.name, short, MIN_MOTIF)
        name = f"{record.name}#{number}" if record.name in queries else record.name
        queries[name] = Query(kept, name)
    if not queries:
        raise InputError(f"every sequence is too short: a query needs a chain of {MIN_LENGTH} residues or more")
    if not (paths := listed(msa)):
        return list(queries.values())

    from qsdb.evolution.formats import read_alignment
    from qsdb.templates.alignments import with_alignments

    return with_alignments(list(queries.values()), map(read_alignment, paths))


def _records(sequences: Sequences, database: Database, batch: bool) -> list[Record]:
    if isinstance(sequences, Mapping):
        return parse_fasta("".join(f">{name}\n{sequence}\n" for name, sequence in sequences.items()), "the dict")
    if not isinstance(sequences, str | os.PathLike):
        return _listed(sequences, database, batch)
    if isinstance(sequences, str) and not os.path.exists(sequences):  # noqa: PTH110
        if (words := split_ids(sequences)) and all(map(_ACCESSIONS.fullmatch, words)):
            return _listed(words, database, batch)
        if _SEQUENCE_TEXT.fullmatch(sequences):
            return parse_fasta(sequences)
    if is_structure_name(os.fspath(sequences)):
        raise InputError(f"{sequences} is a structure; give its sequences as FASTA, or use `qsdb search`")
    if isinstance(sequences, str) and re.fullmatch(r"[\w -]+", sequences) and not os.path.exists(sequences):  # noqa: PTH110
        raise InputError(
            f"{sequences!r} is no file, UniProt accession or sequence of {MIN_LENGTH} residues or more; "
            "`qsdb show` takes a name or an entry, and gives its accessions"
        )
    text = read_text(path := Path(sequences).expanduser())
    lines = content_lines(text)
    if re.search(r"^\s*>", text, re.MULTILINE) or not any(map(_ACCESSIONS.fullmatch, split_ids(" ".join(lines)))):
        return parse_fasta(text, os.fspath(path))
    words = split_ids(" ".join(parse_id_list(text, path, names=True)))
    if odd := [word for word in words if not _ACCESSIONS.fullmatch(word)]:
        raise InputError(f"{path} lists UniProt accessions, and {odd[0]!r} is none")
    return _listed(words, database, batch)


def _listed(items: Sequence[str], database: Database, batch: bool) -> list[Record]:
    """A record for each sequence or accession. A batch goes on without those that the database does not know."""
    named = {item: item.strip().upper().split(":") for item in items if _ACCESSIONS.fullmatch(item.strip())}
    known = load_sequences(database, {each for own in named.values() for each in own}) if named else {}
    records, missing = [], []
    for number, item in enumerate(items, 1):
        if item not in named:
            records += parse_fasta(f">query{number}\n{item}\n", "the list")
        elif unknown := [each for each in named[item] if each not in known]:
            missing += unknown
        else:
            records.append(Record("+".join(named[item]), "", tuple(known[each] for each in named[item])))
    if missing:
        why = f"no entry in {database.path} is of {', '.join(missing)}; give sequences instead, to find homologues"
        if not (batch and records):
            raise InputError(why)
        logger.warning("%s", why)
    return records or parse_fasta("", "the list")

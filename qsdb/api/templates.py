"""The homologous assemblies of a sequence, a complex or a batch of them."""

import logging
import os
import re
from collections.abc import Iterator, Sequence
from datetime import date
from pathlib import Path

import polars as pl

from qsdb.api.lookup import find_templates, predict_qs
from qsdb.errors import InputError
from qsdb.files import PathLike
from qsdb.ids import is_structure_name
from qsdb.sequence.fasta import Record, parse_fasta, read_fasta
from qsdb.store.connection import DEFAULT_THRESHOLD, Database, as_database, check_threshold
from qsdb.store.labels import with_labels
from qsdb.structure.composition import type_letter
from qsdb.structure.model import MIN_LENGTH
from qsdb.templates.hits import E_VALUE
from qsdb.templates.lookup import Lookup
from qsdb.templates.query import MIN_COVERAGE, Limits, Query
from qsdb.templates.summary import likely_structures

MAX_SEQUENCES = 200  # distinct, in one complex

Sequences = PathLike | Sequence[str]

_SEQUENCE_TEXT = re.compile(r"\s*>.*\n.*|[A-Za-z:*\s]{20,}", re.DOTALL)

logger = logging.getLogger("qsdb")


def templates(
    sequences: Sequences,
    *,
    db: Database | PathLike | None = None,
    msa: PathLike | Sequence[PathLike] = (),
    batch: bool = False,
    max_identity: float = 1.0,
    min_identity: float = 0.0,
    min_coverage: float = MIN_COVERAGE,
    e_value: float = E_VALUE,
    released_before: date | str | None = None,
    threshold: float = DEFAULT_THRESHOLD,
    ranker: PathLike | None = None,
    summary: bool = False,
    limit: int | None = None,
    jobs: int | None = None,
) -> pl.DataFrame:
    """One row per template, the best first. `sequences` is a FASTA file, its text, a sequence or a list of them.

    Together they are one complex, whose sequences are A, B... in `stoichiometry`. With `batch`, or if records
    separate their own chains by colons, each record is a query of its own, named in the column `query`.
    A sequence that one of the `msa` files is an alignment of is searched by its profile. `ranker` is a folder
    that `qsdb.train_ranker` wrote, to use in place of the shipped model. `summary` keeps only the best template of
    each structure, the likeliest first, and `limit` only so many rows of each query.
    """
    check_limit(limit)
    limits = make_limits(max_identity, min_identity, min_coverage, e_value, released_before, threshold)
    queries, database = read_queries(sequences, batch=batch, msa=msa), as_database(db)
    ranked = _ranked_templates(database, queries, limits, ranker, jobs)
    return pl.concat((likely_structures(rows) if summary else rows).slice(0, limit) for rows in ranked)


def check_limit(limit: int | None) -> None:
    if limit is not None and limit < 1:
        raise InputError(f"--limit is a number of rows, 1 or more, not {limit}")


def _ranked_templates(
    database: Database, queries: Sequence[Query], limits: Limits, ranker: PathLike | None, jobs: int | None
) -> Iterator[pl.DataFrame]:
    for lookup in find_templates(database, queries, limits, jobs=jobs):
        rows = lookup.templates.with_columns(query=pl.lit(lookup.query.name))
        if not len(rows):
            logger.warning("%s", why_no_templates(lookup, limits))
        else:
            predicted = predict_qs(database, lookup, ranker=ranker)
            rows = rows.with_columns(predicted_qs=pl.Series(predicted, dtype=pl.Float64))
        rows = with_labels(database, rows, "assembly_composition")
        yield rows.sort("predicted_qs", descending=True, maintain_order=True)


def why_no_templates(lookup: Lookup, limits: Limits) -> str:
    start, missing = f"{lookup.query.name} has no templates", [k for k, hits in enumerate(lookup.hits) if not hits]
    if missing:
        which = f"sequence {', '.join(map(type_letter, missing))}" if len(lookup.hits) > 1 else "it"
        floor = f" at {limits.min_identity:.0%} identity" if limits.min_identity else ""
        return (
            f"{start}: no stored chain is homologous to {limits.min_coverage:.0%} or more of {which}{floor}; "
            "a lower --min-coverage finds single domains, and --msa more distant homologues"
        )
    is_limited = limits.max_identity < 1 or limits.released_before or lookup.query.excluded
    within = " within the limits on identity and date" if is_limited else ""
    if len(lookup.hits) == 1:
        return f"{start}: no assembly{within} holds a homologue"
    return (
        f"{start}: each of its {len(lookup.hits)} sequences has homologues, but no assembly{within} holds them all in "
        "contact; pass --batch if they are separate queries"
    )


def make_limits(
    max_identity: float = 1.0,
    min_identity: float = 0.0,
    min_coverage: float = MIN_COVERAGE,
    e_value: float = E_VALUE,
    released_before: date | str | None = None,
    threshold: float = DEFAULT_THRESHOLD,
) -> Limits:
    fractions = {"max-identity": max_identity, "min-identity": min_identity, "min-coverage": min_coverage}
    for name, value in fractions.items():
        if not 0 <= value <= 1:
            raise InputError(f"--{name} is a fraction from 0 to 1, such as 0.95, not {value:g}")
    if min_identity > max_identity:
        raise InputError(f"--min-identity {min_identity:g} is above --max-identity {max_identity:g}")
    if not e_value > 0:
        raise InputError(f"--e-value must be above 0, not {e_value:g}")
    if isinstance(released_before, str):
        try:
            released_before = date.fromisoformat(released_before)
        except ValueError:
            raise InputError(f"--released-before is a date such as 2018-04-30, not {released_before!r}") from None
    return Limits(max_identity, min_identity, min_coverage, e_value, released_before, check_threshold(threshold))


def read_queries(sequences: Sequences, *, batch: bool = False, msa: PathLike | Sequence[PathLike] = ()) -> list[Query]:
    """The queries that `templates` makes of its arguments."""
    records = _records(sequences)
    if not batch and all(len(record.chains) == 1 for record in records):
        names = [record.name for record in records]
        name = "+".join(names if len(names) <= 4 else [*names[:4], "..."])
        records = [Record(name, "", tuple(record.chains[0] for record in records))]
    queries: dict[str, Query] = {}
    for number, record in enumerate(records, 1):
        distinct = tuple(dict.fromkeys(record.chains))
        kept = tuple(sequence for sequence in distinct if len(sequence.replace("X", "")) >= MIN_LENGTH)
        if not kept and len(records) == 1:
            raise InputError(f"{record.name} is too short: chains of under {MIN_LENGTH} residues do not count")
        if len(kept) > MAX_SEQUENCES:
            raise InputError(
                f"{len(kept):,} sequences are over the limit of {MAX_SEQUENCES} for one complex; "
                "pass --batch if they are separate queries"
            )
        if kept != distinct:
            short = ", ".join(sequence[:MIN_LENGTH] for sequence in distinct if sequence not in kept)
            logger.warning("%s: left out %s, of under %d known residues", record.name, short, MIN_LENGTH)
        name = f"{record.name}#{number}" if record.name in queries else record.name
        if kept:
            queries[name] = Query(kept, name)
    if not queries:
        raise InputError(f"every sequence is too short: chains of under {MIN_LENGTH} residues do not count")
    paths = [msa] if isinstance(msa, str | os.PathLike) else msa
    if not paths:
        return list(queries.values())

    from qsdb.evolution.formats import read_alignment
    from qsdb.templates.alignments import with_alignments

    return with_alignments(list(queries.values()), map(read_alignment, paths))


def _records(sequences: Sequences) -> list[Record]:
    if not isinstance(sequences, str | os.PathLike):
        return parse_fasta("".join(f">query{k}\n{each}\n" for k, each in enumerate(sequences, 1)), "the list")
    if isinstance(sequences, str) and _SEQUENCE_TEXT.fullmatch(sequences) and not os.path.exists(sequences):  # noqa: PTH110
        return parse_fasta(sequences)
    if is_structure_name(os.fspath(sequences)):
        raise InputError(f"{sequences} is a structure; give its sequences as FASTA, or use `qsdb search`")
    return read_fasta(Path(sequences).expanduser())

"""Alignments and the couplings between their columns."""

import logging
import os
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import polars as pl

from qsdb.errors import InputError
from qsdb.evolution import diversity
from qsdb.evolution.alignment import Alignment
from qsdb.evolution.couplings import MAX_LENGTH, find_couplings
from qsdb.evolution.formats import MAX_COLUMNS, read_alignment, write_a3m
from qsdb.evolution.pairing import pair_by_species
from qsdb.files import PathLike
from qsdb.outputs import check_unused
from qsdb.sequence.fasta import Record, read_fasta

log = logging.getLogger("qsdb")

MAX_CHAINS = 20  # distinct ones in a paired alignment

_COUPLINGS = {"i": pl.Int32, "j": pl.Int32, "score": pl.Float64, "residue_i": pl.String, "residue_j": pl.String}


def couplings(
    msa: PathLike | Sequence[PathLike],
    *,
    method: str = "psicov",
    split: int | None = None,
    interchain: bool = False,
    top: int | None = None,
    force: bool = False,
    plot: PathLike | None = None,
    overwrite: bool = False,
) -> pl.DataFrame:
    """Covarying pairs of columns, best first: `i` < `j`, counted from 1, and their corrected `score`.

    Several alignments are paired by species, and `split` gives the first chain's length in a paired file that does not
    state it; either adds `is_interchain`, and `interchain` keeps those pairs alone. An alignment that is too shallow
    gives one row of nulls and a `reason`.
    """
    if plot is not None:
        check_unused(plot, overwrite=overwrite)
    alignment = _joined([read_alignment(path) for path in as_paths(msa)])
    if split is not None:
        if alignment.breaks or not 0 < split < alignment.length:
            problem = "already states its chains" if alignment.breaks else f"has {alignment.length} columns"
            raise InputError(f"cannot split after column {split}: {alignment.source} {problem}")
        alignment = replace(alignment, breaks=(split,))
    if alignment.length > MAX_LENGTH:
        raise InputError(
            f"{alignment.source} has {alignment.length:,} columns, over the limit of {MAX_LENGTH:,} for covariation; "
            "cut it into domains"
        )
    if interchain and not alignment.breaks:
        raise InputError(f"{alignment.source} does not state its chains; give the first one's length with --split")
    if top is not None and top < 1:
        raise InputError(f"top must be 1 or more, not {top}")
    found = find_couplings(alignment, method=method, force=force)
    if found.reason:
        log.warning("%s: %s", alignment.source, found.reason)
        return pl.DataFrame(schema=_COUPLINGS).clear(1).with_columns(reason=pl.lit(found.reason))
    i, j, scores = found.ranked()
    letters = pl.Series(list(alignment.query))
    rows = pl.DataFrame([i + 1, j + 1, scores.astype(float).round(5), letters[i], letters[j]], _COUPLINGS, orient="col")
    if alignment.breaks:
        rows = rows.with_columns(is_interchain=np.digitize(i, alignment.breaks) != np.digitize(j, alignment.breaks))
    if interchain:
        rows = rows.filter("is_interchain")
    if plot is not None:
        from qsdb.plots.evolution import contact_map
        from qsdb.plots.saving import save

        shown = rows.head(top or alignment.length // (5 if interchain else 1))
        save(contact_map(shown, alignment.length, alignment.breaks), plot, overwrite=overwrite)
    return rows[:top]


def msa(
    source: PathLike | Sequence[PathLike],
    *,
    sequence_db: PathLike | None = None,
    output: PathLike | None = None,
    each: bool = False,
    e_value: float = 1e-20,
    coverage: float = 0.7,
    rounds: int | None = None,
    polish: bool = False,
    jobs: int | None = None,
    overwrite: bool = False,
) -> pl.DataFrame:
    """Build, pair, polish or convert alignments, write them to `output` as A3M, and describe each in one row.

    With `sequence_db`, `source` is FASTA and HMMER finds each chain's homologues; with `each` too, MMseqs2 does, and
    `output` is a folder with one file a sequence. Without, `source` is alignments. Chains are paired by species.
    """
    paths, threads = as_paths(source), jobs or os.cpu_count() or 1
    if not (e_value > 0 and 0 <= coverage <= 1 and (rounds is None or rounds > 0)):
        raise InputError("the E-value and the rounds must be above 0, and the coverage a fraction from 0 to 1")
    if sequence_db is None:
        if each:
            raise InputError("--each searches for homologues: name a FASTA file of sequences with --sequence-db")
        targets = [None if output is None else Path(output)]
        check_unused(*filter(None, targets), overwrite=overwrite)
        alignments: Iterable[Alignment] = [_joined([read_alignment(path) for path in paths])]
    else:
        from qsdb.evolution import search

        if output is None:
            raise InputError("name a place for the alignment with --output")
        queries = _queries([record for path in paths for record in read_fasta(path)])
        sequences, names = list(queries), list(queries.values())
        settings = search.Settings(sequence_db, e_value, coverage, rounds, threads)
        if each:
            targets = [Path(output) / f"{name}.a3m" for name in _file_names(names)]
            check_unused(*filter(None, targets), overwrite=overwrite)
            alignments = search.batch_search(sequences, settings, names)
        else:
            if len(sequences) > MAX_CHAINS:
                raise InputError(f"{len(sequences):,} sequences are too many for one complex; pass --each")
            targets = [Path(output)]
            check_unused(output, overwrite=overwrite)
            alignments = [_joined([search.profile_search(query, settings, name) for query, name in queries.items()])]
    rows = []
    for alignment, target in zip(alignments, targets, strict=True):
        final = diversity.polish(alignment) if polish else alignment
        if target:
            write_a3m(final, target, overwrite=overwrite)
        rows.append(_describe(final) | {"file": target and str(target)})
    return pl.DataFrame(rows, schema_overrides={"file": pl.String, "paired_sequences": pl.Int64})


def as_paths(paths: PathLike | Sequence[PathLike]) -> list[PathLike]:
    listed = [paths] if isinstance(paths, str | os.PathLike) else list(paths)
    if not listed:
        raise InputError("name at least one file")
    return listed


def _joined(alignments: list[Alignment]) -> Alignment:
    if len(alignments) == 1:
        return alignments[0]
    for alignment in alignments:
        if alignment.breaks:
            raise InputError(f"{alignment.source} is paired already; give it alone, or give one alignment a chain")
    if len({alignment.query for alignment in alignments}) < len(alignments):
        raise InputError("two of the alignments have the same query; a homomer needs only one")
    if (length := sum(alignment.length for alignment in alignments)) > MAX_COLUMNS:
        raise InputError(f"the chains have {length:,} residues in all, over the limit of {MAX_COLUMNS:,}")
    paired = pair_by_species(alignments)
    if len(diversity.informative_rows(paired)) == 1:
        log.warning("no sequences could be paired: their headers share no species (OX=, TaxID=, OS=, Tax= or [name])")
    return paired


def _queries(records: list[Record]) -> dict[str, str]:
    """Each distinct sequence, and the first name that it has."""
    queries: dict[str, str] = {}
    for record in records:
        for sequence in record.chains:
            if len(sequence) > MAX_COLUMNS:
                raise InputError(f"{record.name} has {len(sequence):,} residues, over the limit of {MAX_COLUMNS:,}")
            queries.setdefault(sequence, record.name)
    return queries


def _file_names(names: list[str]) -> list[str]:
    """Safe in any file system, and numbered where they would clash."""
    safe = [re.sub(r"[^A-Za-z0-9_-]+", "_", name)[:100] for name in names]
    counts = Counter(name.lower() for name in safe)
    return [name if counts[name.lower()] == 1 else f"{name}.{number}" for number, name in enumerate(safe, 1)]


def _describe(alignment: Alignment) -> dict[str, object]:
    rows = diversity.informative_rows(alignment)
    effective = float(diversity.psicov_weights(rows).sum())
    return {
        "query": alignment.headers[0][:60],
        "length": alignment.length,
        "sequences": alignment.depth,
        "paired_sequences": len(rows) if alignment.breaks else None,
        "effective_sequences": round(effective, 1),
        "is_diverse": effective >= alignment.length,
        "least_identity": float(alignment.identities[alignment.coverages > 0].min()),
    }

"""The QS-score of files and stored assemblies."""

import logging
import os
from itertools import islice
from typing import TYPE_CHECKING, Any

from qsdb.api.inputs import load_assembly
from qsdb.errors import InputError
from qsdb.files import PathLike, structure_files
from qsdb.scoring.graph import Graph, assembly_graph
from qsdb.scoring.qs import score_against
from qsdb.structure.model import MIN_LENGTH, why_left_out

if TYPE_CHECKING:
    import polars as pl

    from qsdb.store.connection import Database

_BATCH = 100

logger = logging.getLogger("qsdb")


def score(
    a: PathLike, *others: PathLike, db: "Database | PathLike | None" = None, min_length: int = MIN_LENGTH
) -> "pl.DataFrame":
    """One row for each of `others` against `a`: `qs_global`, `qs_best`, and the `mapping` from a's chains to its.

    Each is a file (`x.cif`, `x.cif:2`, `x.cif:asu`), a stored assembly (`4hhb-1`) or, after `a`, a folder of files.
    Among several, one that cannot be used gets null scores and its `error`.
    """
    import polars as pl

    return pl.DataFrame(score_rows(a, *others, db=db, min_length=min_length), infer_schema_length=None)


def score_rows(
    a: PathLike, *others: PathLike, db: "Database | PathLike | None" = None, min_length: int = MIN_LENGTH
) -> list[dict[str, Any]]:
    """`score` as plain rows, which spares the command line the import of polars."""
    names = [name for other in others for name in structure_files(other)]
    if not names:
        raise InputError("there is nothing to score: give two or more structures, or a folder that holds some")
    reference, rows = load_graph(a, db=db, min_length=min_length), []
    pending = iter(names)
    while batch := list(islice(pending, _BATCH)):
        graphs, errors = {}, {}
        for name in batch:
            try:
                graphs[name] = load_graph(name, db=db, min_length=min_length)
            except InputError as error:
                if len(names) == 1:
                    raise
                errors[name] = str(error)
        scores = dict(zip(graphs, score_against(reference, list(graphs.values())), strict=True))
        for name in batch:
            row: dict[str, Any] = {"a": os.fspath(a), "b": name, "qs_global": None, "qs_best": None, "mapping": None}
            if found := scores.get(name):
                if not found.mapping:
                    logger.warning("%s and %s have no homologous chains", a, name)
                partners = {own: other for other, own in found.mapping.items()}
                mapping = " ".join(f"{own}:{partners[own]}" for own in reference.copy_ids if own in partners)
                row |= {"qs_global": found.qs_global, "qs_best": found.qs_best, "mapping": mapping}
            rows.append(row | {"error": errors.get(name)} if len(names) > 1 else row)
    return rows


def load_graph(argument: PathLike, *, db: "Database | PathLike | None" = None, min_length: int = MIN_LENGTH) -> Graph:
    """The graph of the assembly that an argument names. Says which chains it leaves out."""
    structure, assembly = load_assembly(argument, db=db, min_length=min_length)
    chains = [structure.chains[index] for index in dict.fromkeys(assembly.chains.tolist())]
    left_out = ", ".join(f"{c.chain_id} ({why_left_out(c, min_length)})" for c in chains if c.kind != "protein")
    if all(chain.kind != "protein" for chain in chains):
        raise InputError(f"{argument} has no chain that can be scored: {left_out}")
    if left_out:
        logger.warning("%s: left out chain %s", argument, left_out)
    try:
        graph = assembly_graph(structure.chains, assembly)
    except InputError as error:
        raise InputError(f"cannot use {argument}: {error}") from None
    has_mates = structure.crystal and structure.crystal.space_group != "P 1" and assembly.name != "asu"
    if len(graph.copies) > 1 and not len(graph.edges):
        logger.warning("%s: its chains do not touch", argument)
    elif len(graph.copies) == 1 and has_mates and not (assembly.is_author or assembly.is_software):
        logger.warning("%s: a cell but no assembly records, so it is taken as it stands; see `qsdb assemble`", argument)
    return graph

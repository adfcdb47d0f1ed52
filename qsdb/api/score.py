"""The QS-score of files and stored assemblies."""

import logging
import os
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cache, partial
from itertools import groupby, islice
from typing import TYPE_CHECKING, Any, NamedTuple

from qsdb.api.inputs import Input, load_inputs, log_notes, only_input
from qsdb.errors import InputError
from qsdb.files import PathLike, structure_files
from qsdb.ids import printable
from qsdb.scoring.graph import Graph, assembly_graph
from qsdb.scoring.qs import Score, chains_without_partner, score_against
from qsdb.structure.boundaries import Breaks
from qsdb.structure.model import MIN_LENGTH, why_left_out

if TYPE_CHECKING:
    import polars as pl

    from qsdb.store.connection import Database

_BATCH = 100

logger = logging.getLogger("qsdb")


class _Pair(NamedTuple):
    """One row's work: two graphs, or the reason that there are not two."""

    name: str
    reference: Graph | None = None
    graph: Graph | None = None
    error: str | None = None


def score(
    a: PathLike,
    *others: PathLike,
    db: "Database | PathLike | None" = None,
    min_length: int = MIN_LENGTH,
    mapping: str | Mapping[str, str] | None = None,
    by_position: bool = False,
    breaks: Breaks | None = None,
) -> "pl.DataFrame":
    """One row for each of `others` against `a`: `qs_global`, `qs_best`, and the `mapping` from a's chains to its.

    Each is a file (`x.cif`, `x.cif:2`, `x.cif:asu`, the pose `x.pdb#3`), a stored assembly (`4hhb-1`) or, after `a`,
    a folder, an archive or a file of poses. Among several, one that cannot be used gets null scores and its `error`.
    `mapping` (`"A:X B:Y"` or a dict) fixes the chains' partners, and `by_position` pairs residues by their place in
    the sequence, with no alignment. `breaks` is "split" or "join", for a long break under one chain id.
    """
    import polars as pl

    rows = score_rows(a, *others, db=db, min_length=min_length, mapping=mapping, by_position=by_position, breaks=breaks)
    return pl.DataFrame(rows, infer_schema_length=None)


def score_rows(
    a: PathLike,
    *others: PathLike,
    db: "Database | PathLike | None" = None,
    min_length: int = MIN_LENGTH,
    mapping: str | Mapping[str, str] | None = None,
    by_position: bool = False,
    breaks: Breaks | None = None,
) -> list[dict[str, Any]]:
    """`score` as plain rows, which spares the command line the import of polars."""
    names = [name for other in others for name in structure_files(other)]
    if not names:
        raise InputError("there is nothing to score: give two or more structures, or a folder that holds some")
    partners = None if mapping is None else _partners(mapping)
    compare = partial(score_against, mapping=partners, by_position=by_position)
    load = partial(load_inputs, db=db, min_length=min_length, breaks=breaks)
    first = only_input(load(a))
    rows, pairs = [], _pairs(os.fspath(a), first, names, load, min_length)
    while batch := list(islice(pairs, 1 if partners else _BATCH)):  # a mapping may suit one file and not the next
        for _, run in groupby(batch, lambda pair: id(pair.reference)):
            for pair, found in _scored(list(run), compare):
                if found and partners is None and not by_position:
                    _explain_unmapped(first.name, pair, found)
                rows.append(_row(first.name, pair, found))
    if len(rows) == 1 and (error := rows[0].pop("error")):
        raise InputError(error)
    return rows


def load_graph(argument: PathLike, *, db: "Database | PathLike | None" = None, min_length: int = MIN_LENGTH) -> Graph:
    """The graph of the assembly that an argument names. Says which chains it leaves out."""
    given = only_input(load_inputs(argument, db=db, min_length=min_length))
    log_notes([given])
    return _graph(given, min_length)


def _partners(mapping: str | Mapping[str, str]) -> dict[str, str]:
    """From the other structure's chains to the reference's, which is the reverse of what users write."""
    if isinstance(mapping, str):
        items = re.split(r"[\s,;]+", re.sub(r"\s*:\s*", ":", mapping).strip(" ,;"))
        pairs = [tuple(item.split(":")) for item in items]
    else:
        pairs = list(mapping.items())
    if not pairs or not all(len(pair) == 2 and all(pair) for pair in pairs):
        raise InputError(f"cannot read the mapping {mapping!r}; write A:X,B:Y, with the first structure's chains first")
    if any(len(set(side)) < len(pairs) for side in zip(*pairs, strict=True)):
        raise InputError(f"the mapping {mapping!r} gives a chain two partners")
    return {other: own for own, other in pairs}


def _pairs(
    a: str, first: Input, names: Sequence[str], load: Callable[..., list[Input]], min_length: int
) -> Iterator[_Pair]:
    """Each structure with the reference. The chains of either settle the other's doubtful breaks."""

    @cache
    def reference(like: tuple[str, ...]) -> Graph:
        settled = load(a, like=like)[0] if like else first
        log_notes([settled])
        return _graph(settled, min_length)

    is_doubtful, like = bool(first.structure.doubtful_chains), _sure_sequences(first)
    if not is_doubtful:
        reference(())
    for name in names:
        try:
            inputs = load(name, like=like)
        except InputError as error:
            yield _Pair(printable(name), error=printable(str(error)))
            continue
        log_notes(inputs)
        for each in inputs:
            try:
                yield _Pair(
                    each.name, reference(_sure_sequences(each) if is_doubtful else ()), _graph(each, min_length)
                )
            except InputError as error:
                yield _Pair(each.name, error=str(error))


def _sure_sequences(given: Input) -> tuple[str, ...]:
    """Those of an assembly's protein chains whose ends are in no doubt."""
    chains = [given.structure.chains[index] for index in given.assembly().chains.tolist()]
    return tuple(
        c.sequence for c in chains if c.kind == "protein" and c.chain_id not in given.structure.doubtful_chains
    )


def _scored(pairs: list[_Pair], compare: Callable[..., list[Score]]) -> list[tuple[_Pair, Score | None]]:
    """For pairs that have one reference, or none."""
    if pairs[0].reference is None:
        return [(pair, None) for pair in pairs]
    try:
        return list(zip(pairs, compare(pairs[0].reference, [pair.graph for pair in pairs]), strict=True))
    except InputError as error:
        return [(_Pair(pair.name, error=f"cannot score {pair.name}: {error}"), None) for pair in pairs]


def _row(a: str, pair: _Pair, found: Score | None) -> dict[str, Any]:
    row: dict[str, Any] = {"a": a, "b": pair.name, "qs_global": None, "qs_best": None, "mapping": None}
    if found and pair.reference:
        partners = {own: other for other, own in found.mapping.items()}
        mapping = " ".join(f"{own}:{partners[own]}" for own in pair.reference.copy_ids if own in partners)
        row |= {"qs_global": found.qs_global, "qs_best": found.qs_best, "mapping": mapping}
    return row | {"error": pair.error}


def _explain_unmapped(a: str, pair: _Pair, found: Score) -> None:
    """Where both structures have chains left over, say which match no sequence of the other."""
    if not (pair.graph and pair.reference) or len(found.mapping) == min(
        len(pair.graph.copies), len(pair.reference.copies)
    ):
        return
    if not found.mapping:
        logger.warning("%s and %s have no homologous chains", a, pair.name)
    unmatched = zip((pair.name, a), (a, pair.name), chains_without_partner(pair.graph, pair.reference), strict=True)
    clauses = [
        f"chain {', '.join(ids[:10])} of {name} has no partner in {other}" for name, other, ids in unmatched if ids
    ]
    if clauses:
        logger.warning(
            "%s; to pair chains of another sequence, pass --mapping or --by-position", ", and ".join(clauses)
        )


def _graph(given: Input, min_length: int) -> Graph:
    name, structure, assembly = given.name, given.structure, given.assembly()
    chains = [structure.chains[index] for index in dict.fromkeys(assembly.chains.tolist())]
    left_out = ", ".join(f"{c.chain_id} ({why_left_out(c, min_length)})" for c in chains if c.kind != "protein")
    if all(chain.kind != "protein" for chain in chains):
        raise InputError(f"{name} has no chain that can be scored: {left_out}")
    if left_out:
        logger.warning("%s: left out chain %s", name, left_out)
    try:
        graph = assembly_graph(structure.chains, assembly)
    except InputError as error:
        raise InputError(f"cannot use {name}: {error}") from None
    has_mates = structure.crystal and structure.crystal.space_group != "P 1" and assembly.name != "asu"
    if len(graph.copies) > 1 and not len(graph.edges):
        logger.warning("%s: its chains do not touch", name)
    elif len(graph.copies) == 1 and has_mates and not (assembly.is_author or assembly.is_software):
        logger.warning("%s: a cell but no assembly records, so it is taken as it stands; see `qsdb assemble`", name)
    return graph

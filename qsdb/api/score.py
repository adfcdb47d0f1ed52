"""The QS-score of files and stored assemblies."""

import logging
import os
import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cache, partial
from itertools import groupby, islice
from typing import TYPE_CHECKING, Any, NamedTuple

from qsdb import compiling
from qsdb.api.inputs import Input, load_inputs, log_notes, only_input
from qsdb.errors import InputError
from qsdb.files import PathLike, Paths, listed, structure_files
from qsdb.ids import printable
from qsdb.scoring.counting import Counting
from qsdb.scoring.graph import Graph, graph_of
from qsdb.scoring.qs import Score, chains_without_partner, score_against
from qsdb.structure.boundaries import Breaks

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
    *others: Paths,
    db: "Database | PathLike | None" = None,
    proteins_only: bool = False,
    min_length: int | None = None,
    mapping: str | Mapping[str, str] | None = None,
    by_position: bool = False,
    breaks: Breaks | None = None,
    superpose: PathLike | None = None,
    overwrite: bool = False,
) -> "pl.DataFrame":
    """One row for each of `others` against `a`: `qs_global`, `qs_best`, and the `mapping` from a's chains to its.

    Each is a file (`x.cif`, `x.cif:2`, `x.cif:asu`, the pose `x.pdb#3`), a stored assembly (`4hhb-1`) or, after `a`,
    a folder, an archive or a file of poses. Among several, one that cannot be used gets null scores and its `error`.
    Peptides count from 6 observed residues and nucleic acids from 4; `proteins_only` counts protein chains from 20, as
    stored scores do. `min_length` takes the place of those numbers.
    `mapping` (`"A:X B:Y"` or a dict) fixes the chains' partners, and `by_position` pairs residues by their place in
    the sequence, with no alignment. `breaks` is "split" or "join", for a long break under one chain id.

    `superpose` names a script, `.pml` for PyMOL or `.cxc` for ChimeraX, that shows one other structure laid on `a`.
    Beside it go both as mmCIF, and a table of the contacts that only one has. The row then gains the `rmsd` of the
    `fitted` residues, how many were `compared`, and the counts of contacts `only_in_a` and `only_in_b`.
    """
    import polars as pl

    rows = score_rows(
        a,
        *listed(*others),
        db=db,
        proteins_only=proteins_only,
        min_length=min_length,
        mapping=mapping,
        by_position=by_position,
        breaks=breaks,
        superpose=superpose,
        overwrite=overwrite,
    )
    return pl.DataFrame(rows, infer_schema_length=None)


def score_rows(
    a: PathLike,
    *others: PathLike,
    db: "Database | PathLike | None" = None,
    proteins_only: bool = False,
    min_length: int | None = None,
    mapping: str | Mapping[str, str] | None = None,
    by_position: bool = False,
    breaks: Breaks | None = None,
    superpose: PathLike | None = None,
    overwrite: bool = False,
) -> list[dict[str, Any]]:
    """`score` as plain rows, which spares the command line the import of polars."""
    names = [name for other in others for name in structure_files(other)]
    if not names:
        raise InputError("there is nothing to score: give two or more structures, or a folder that holds some")
    compiling.expect("small_scores")
    partners = None if mapping is None else _partners(mapping)
    compare = partial(score_against, mapping=partners, by_position=by_position)
    counting = Counting(proteins_only, min_length)
    load = partial(load_inputs, db=db, min_length=counting.min_amino_acids, breaks=breaks, needs_atoms=bool(superpose))
    first = only_input(load(a))
    if superpose is not None:
        if len(names) > 1:
            raise InputError(f"--superpose lays one structure on another, and you gave {len(names) + 1}")
        inputs = [first, only_input(load(names[0], like=_sure_sequences(first)))]
        return [_superposed(inputs, counting, compare, superpose, by_position=by_position, overwrite=overwrite)]
    rows, pairs = [], _pairs(os.fspath(a), first, names, load, counting)
    while batch := list(islice(pairs, 1 if partners else _BATCH)):  # a mapping may suit one file and not the next
        for _, run in groupby(batch, lambda pair: id(pair.reference)):
            for pair, found in _scored(list(run), compare):
                if found and partners is None and not by_position:
                    _explain_unmapped(first.name, pair, found, proteins_only=proteins_only)
                rows.append(_row(first.name, pair, found))
    if len(rows) == 1 and (error := rows[0].pop("error")):
        raise InputError(error)
    return rows


def _superposed(
    inputs: list[Input], counting: Counting, compare: Callable[..., list[Score]], script: PathLike, **options: bool
) -> dict[str, Any]:
    from qsdb.api.superpose import write_superposition

    log_notes(inputs)
    graphs = [_graph(each, counting) for each in inputs]
    found = compare(graphs[0], graphs[1:])[0]
    row = _row(inputs[0].name, _Pair(inputs[1].name, graphs[0], graphs[1]), found)
    del row["error"]
    return row | write_superposition(inputs, graphs, found.mapping, script, **options)


def load_graph(argument: PathLike, *, db: "Database | PathLike | None" = None) -> Graph:
    """The graph of the proteins of the assembly that an argument names. Says which chains it leaves out."""
    given = only_input(load_inputs(argument, db=db, needs_atoms=False))
    log_notes([given])
    return _graph(given, Counting(proteins_only=True))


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
    a: str, first: Input, names: Sequence[str], load: Callable[..., list[Input]], counting: Counting
) -> Iterator[_Pair]:
    """Each structure with the reference. The chains of either settle the other's doubtful breaks."""

    @cache
    def reference(like: tuple[str, ...]) -> Graph:
        settled = load(a, like=like)[0] if like else first
        log_notes([settled])
        return _graph(settled, counting)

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
                yield _Pair(each.name, reference(_sure_sequences(each) if is_doubtful else ()), _graph(each, counting))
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


def _explain_unmapped(a: str, pair: _Pair, found: Score, *, proteins_only: bool) -> None:
    """Say which chains match no sequence of the other structure.

    That one has more proteins than the other needs no word, but a peptide or a nucleic acid is easily overlooked.
    """
    graph, reference = pair.graph, pair.reference
    if not (graph and reference):
        return
    have_both_spare = len(found.mapping) < min(len(graph.copies), len(reference.copies))
    overlooked = _other_polymers(graph) - {*found.mapping}, _other_polymers(reference) - {*found.mapping.values()}
    if not (have_both_spare or any(overlooked)):
        return
    if not found.mapping:
        logger.warning("%s and %s have no homologous chains", a, pair.name)
    lonely = chains_without_partner(graph, reference)
    remedies = []
    if have_both_spare:
        remedies.append("to pair chains of another sequence, pass --mapping or --by-position")
    if not proteins_only and any(ids.intersection(own) for ids, own in zip(overlooked, lonely, strict=True)):
        remedies.append("to leave out peptides and nucleic acids, pass --proteins-only")
    unmatched = zip((pair.name, a), (a, pair.name), lonely, strict=True)
    clauses = [
        f"chain {', '.join(ids[:10])} of {name} has no partner in {other}" for name, other, ids in unmatched if ids
    ]
    if clauses and remedies:
        logger.warning("%s; %s", ", and ".join(clauses), "; ".join(remedies))


def _other_polymers(graph: Graph) -> set[str]:
    """The copy ids of peptides and nucleic acids."""
    copies = zip(graph.copy_ids, graph.copies.tolist(), strict=True)
    return {copy_id for copy_id, index in copies if not graph.members[index].is_protein}


def _graph(given: Input, counting: Counting) -> Graph:
    name, structure, assembly = given.name, given.structure, given.assembly()
    reasons = [counting.why_left_out(chain) for chain in structure.chains]
    ids_by_reason = defaultdict(list)
    for index in dict.fromkeys(assembly.chains.tolist()):
        ids_by_reason[reasons[index]].append(structure.chains[index].chain_id)
    left_out = ", ".join(f"{', '.join(ids)} ({reason})" for reason, ids in ids_by_reason.items() if reason)
    if None not in ids_by_reason:
        raise InputError(f"{name} has no chain that can be scored: {left_out}")
    if left_out:
        logger.warning("%s: left out chain %s", name, left_out)
    try:
        graph = graph_of(structure.chains, assembly, [reason is None for reason in reasons])
    except InputError as error:
        raise InputError(f"cannot use {name}: {error}") from None
    has_mates = structure.crystal and structure.crystal.space_group != "P 1" and assembly.name != "asu"
    if len(graph.copies) > 1 and not len(graph.edges):
        logger.warning("%s: its chains do not touch", name)
    elif len(graph.copies) == 1 and has_mates and not (assembly.is_author or assembly.is_software):
        logger.warning("%s: a cell but no assembly records, so it is taken as it stands; see `qsdb assemble`", name)
    return graph

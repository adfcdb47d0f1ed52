"""A query's answer as the rows that `qsdb.templates` gives."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from qsdb.structure.additives import ADDITIVES
from qsdb.templates.lookup import Answer, Lookup
from qsdb.templates.matching import Match
from qsdb.templates.predict import Prediction
from qsdb.templates.ranges import ranges_text
from qsdb.templates.regions import Region, uncovered
from qsdb.templates.segments import Span, span_of

SEPARATOR = "; "  # between partners, and between ligands

SCHEMA = pl.Schema(
    {
        "assembly_id": pl.String(),
        **dict.fromkeys(("identity", "coverage"), pl.Float64()),
        "chain_count": pl.Int64(),
        **dict.fromkeys(("oligomeric_state", "stoichiometry"), pl.String()),
        "geometry": pl.Int64(),
        **dict.fromkeys(("consensus_state", "consensus_stoichiometry", "consensus_geometry"), pl.Float64()),
        **dict.fromkeys(("predicted_qs", "support", "stoichiometry_support"), pl.Float64()),
        **dict.fromkeys(("entries", "crystal_forms", "sequence_clusters"), pl.Int64()),
        "e_value": pl.Float64(),
        "chains": pl.String(),
        "other_chains": pl.Int64(),
        **dict.fromkeys(("assembly_stoichiometry", "symmetry"), pl.String()),
        "is_author": pl.Boolean(),
        **dict.fromkeys(("entry_id", "cluster_id", "crystal_form", "method"), pl.String()),
        "resolution": pl.Float64(),
        "release_date": pl.Date(),
        **dict.fromkeys(("title", "query", "assembly_composition", "pseudo_symmetry"), pl.String()),
        **dict.fromkeys(("region", "query_start", "query_end"), pl.Int64()),
        **dict.fromkeys(("query_ranges", "region_ranges"), pl.String()),
        "region_coverage": pl.Float64(),
        "query_length": pl.Int64(),
        **dict.fromkeys(("uncovered_ranges", "contacts", "molecule", "partners", "ligands"), pl.String()),
        "is_best": pl.Boolean(),
        "doubt": pl.Float64(),
    }
)


class ChainLabel(NamedTuple):
    name: str  # DNA or RNA for a nucleic acid
    ligands: Sequence[str]  # the component ids of those that touch it


Labels = Mapping[tuple[str, int], ChainLabel]  # by entry id and chain index


def answer_rows(answer: Answer, predicted: Sequence[Prediction], labels: Labels) -> pl.DataFrame:
    """Region by region, by falling `predicted_qs`."""
    query = answer.findings.query
    gaps = ranges_text(uncovered(query, (lookup.region for lookup in answer.lookups)))
    shared = {"query": query.name, "query_length": len(query.sequences[0]), "uncovered_ranges": gaps or None}
    parts = []
    for number, (lookup, prediction) in enumerate(zip(answer.lookups, predicted, strict=True), 1):
        ranges = ranges_text((each.index, each.span) for each in lookup.region.segments)
        constants = shared | {"region": number, "region_ranges": ranges}
        own = _own_columns(lookup, labels) | {name: [value] * len(lookup.matches) for name, value in constants.items()}
        own |= prediction | {"region_coverage": lookup.templates["coverage"]}
        columns = (pl.Series(n, own[n], kind) if n in own else lookup.templates[n] for n, kind in SCHEMA.items())
        parts.append(pl.DataFrame(list(columns))[np.argsort(-prediction["predicted_qs"], kind="stable")])
    return pl.concat(parts) if parts else SCHEMA.to_frame()


def _own_columns(lookup: Lookup, labels: Labels) -> dict[str, Any]:
    rows = [
        _where(lookup.region, match) | _company(match, entry_id, labels)
        for match, entry_id in zip(lookup.matches, lookup.templates["entry_id"].to_list(), strict=True)
    ]
    return {name: [row[name] for row in rows] for name in rows[0]}


def _where(region: Region, match: Match) -> dict[str, Any]:
    hits, places = [unit.hit for unit in match.best_subunits], []
    for segment, hit in zip(region.segments, hits, strict=True):
        start, end = span_of(hit)
        places.append((segment.index, Span(segment.span.start + start, segment.span.start + end)))
    on_first = [span for index, span in places if index == 0]
    pairs = (f"{region.letters[a]}-{region.letters[b]}" for a, b in _touching(match)) if len(hits) > 1 else ()
    return {
        "coverage": sum(hit.aligned for hit in hits) / sum(map(len, region.whole.sequences)),
        "query_start": min(span.start for span in on_first) + 1 if on_first else None,
        "query_end": max(span.end for span in on_first) if on_first else None,
        "query_ranges": ranges_text(places),
        "contacts": " ".join(pairs) or None,
    }


def _touching(match: Match) -> list[tuple[int, int]]:
    """The pairs of different segments that are in contact."""
    ends = np.sort(match.graph.types[match.graph.edges[:, :2]], axis=1).tolist()
    return sorted({(a, b) for a, b in ends if a != b})


def _company(match: Match, entry_id: str, labels: Labels) -> dict[str, str | None]:
    own = [labels[entry_id, index] for index in {unit.chain_index for unit in match.subunits}]
    found = {
        "molecule": [labels[entry_id, unit.chain_index].name for unit in match.best_subunits],
        "partners": [labels[entry_id, index].name for index in match.neighbours],
        "ligands": sorted({name for each in own for name in each.ligands} - ADDITIVES),
    }
    return {key: SEPARATOR.join(dict.fromkeys(names)) or None for key, names in found.items()}

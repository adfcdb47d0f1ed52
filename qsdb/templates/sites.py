"""The chains that stand for a query in each template, with their buried areas and the verdicts on their interfaces."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
import polars as pl

from qsdb.structure.model import Chain
from qsdb.templates.footprints import Site, aligned_residues
from qsdb.templates.lookup import Lookup
from qsdb.templates.matching import Match, Subunit
from qsdb.templates.votes import FORM, loudness

_AREA_UNIT = 0.1  # Å²
_SITE_COLUMNS = pl.Schema(
    {
        "row": pl.Int64(),
        "assembly_id": pl.String(),
        "entry_id": pl.String(),
        "copy_id": pl.String(),
        "chain_index": pl.Int32(),
        "kept": pl.List(pl.String),
    }
)


@dataclass(frozen=True, eq=False)
class Shortlist:
    """Assemblies that match a lookup's query, and so what must be read to describe them."""

    lookup: Lookup
    templates: pl.DataFrame  # with `assembly_id` and `entry_id`
    matches: Sequence[Match]  # one for each of those rows

    @cached_property
    def representatives(self) -> list[list[int]]:
        """For each match and each query sequence, the subunit that stands for it."""
        return [_representatives(match) for match in self.matches]

    @cached_property
    def units(self) -> list[Subunit]:
        """Those subunits, one template after another."""
        return [match.subunits[k] for match, own in zip(self.matches, self.representatives, strict=True) for k in own]

    @cached_property
    def sites(self) -> pl.DataFrame:
        """A row for each of those subunits, with the copies that a model on its template would keep."""
        ids = self.templates.select("assembly_id", "entry_id").rows()
        rows = [
            (row, *ids[row], match.subunits[k].copy_id, match.subunits[k].chain_index, list(match.graph.copy_ids))
            for row, match in enumerate(self.matches)
            for k in self.representatives[row]
        ]
        return pl.DataFrame(rows, _SITE_COLUMNS, orient="row").with_row_index("site")

    @cached_property
    def folds(self) -> list[tuple[str, Subunit] | None]:
        """For each query sequence with an alignment, the entry and subunit in which most of it is observed."""
        folds: list[tuple[str, Subunit] | None] = [None] * len(self.lookup.query.sequences)
        for index, alignment in enumerate(self.lookup.query.alignments):
            if alignment:
                units = [own[index] for own in self.representatives]
                row = int(np.argmax([_observed(match, k) for match, k in zip(self.matches, units, strict=True)]))
                folds[index] = self.templates["entry_id"][row], self.matches[row].subunits[units[row]]
        return folds

    @cached_property
    def lattices(self) -> pl.DataFrame:
        """The entries of all the lookup's templates, with their crystal forms, whose voices sum to about 1."""
        templates = self.lookup.templates
        loud = loudness(templates)
        return templates.select("entry_id", "cluster_id", form=FORM, voice=loud / (loud @ templates["seat"].to_numpy()))


class SiteChain(NamedTuple):
    """A deposited chain of R observed residues. The last two are None if its interfaces were not measured."""

    sequence: str
    positions: np.ndarray  # (R,)
    states: np.ndarray | None  # (R,): secondary structure
    areas: np.ndarray | None  # (R,) tenths of Å², in the chain alone


class Details(NamedTuple):
    """What is stored on a shortlist."""

    chains: Mapping[tuple[str, int], SiteChain]  # of the sites, by entry id and chain index
    neighbours: pl.DataFrame  # a row for each interface of each site, in its assembly or its lattice
    groups: (
        pl.DataFrame
    )  # the `group_id` of each recurring interface of each `entry_id`, those of the lattices among them
    coordinates: Mapping[str, Sequence[Chain]]  # of the entries of the folds


def make_sites(shortlist: Shortlist, details: Details) -> list[list[Site]]:
    """For each template, a site for each query sequence. That of a chain that was not measured holds zeros."""
    units = shortlist.units
    burials = np.zeros((len(shortlist.sites), max(unit.hit.length for unit in units)))
    cells = details.neighbours.select("site", "positions", "buried").drop_nulls()
    cells = cells.explode("positions", "buried").drop_nulls()
    np.add.at(burials, (cells["site"].to_numpy(), cells["positions"].to_numpy()), cells["buried"].to_numpy())
    sites: list[list[Site]] = [[] for _ in shortlist.matches]
    for (row, entry_id), unit, buried in zip(shortlist.sites["row", "entry_id"].rows(), units, burials, strict=True):
        sequence, positions, states, areas = details.chains[entry_id, unit.chain_index]
        if states is None or areas is None:
            states = areas = np.zeros_like(positions)
        buried = np.minimum(buried[positions], areas)  # where three chains meet, two bury the same area
        sites[row].append(Site(sequence, unit.hit.mapping, positions, states, areas * _AREA_UNIT, buried * _AREA_UNIT))
    return sites


class Patches(NamedTuple):
    """The C residues that the sites bury, each in one of P interfaces that a model would keep."""

    rows: np.ndarray  # (P,): the template
    patches: np.ndarray  # (C,): indexes of those
    positions: np.ndarray  # (C,) in the query's sequences end to end, or -1
    areas: np.ndarray  # (C,) Å²


def make_patches(shortlist: Shortlist, details: Details) -> Patches:
    kept = details.neighbours.select("site", "positions", "buried").drop_nulls().with_row_index("patch")
    cells = kept.explode("positions", "buried").drop_nulls()
    starts = np.cumsum([0, *map(len, shortlist.lookup.query.sequences)])
    inverses = np.full((len(shortlist.units), max(unit.hit.length for unit in shortlist.units)), -1)
    for row, (*_, query_index, hit) in zip(inverses, shortlist.units, strict=True):
        row[: hit.length] = np.where(hit.inverse >= 0, hit.inverse + starts[query_index], -1)
    return Patches(
        shortlist.sites["row"].to_numpy()[kept["site"].to_numpy()],
        cells["patch"].to_numpy(),
        inverses[cells["site"].to_numpy(), cells["positions"].to_numpy()],
        cells["buried"].to_numpy() * _AREA_UNIT,
    )


def are_measured(shortlist: Shortlist, details: Details) -> np.ndarray:
    """For each template, whether the build measured its interfaces."""
    is_measured = np.ones(len(shortlist.matches), bool)
    for row, entry_id, chain_index in shortlist.sites["row", "entry_id", "chain_index"].rows():
        is_measured[row] &= details.chains[entry_id, chain_index].areas is not None
    return is_measured


def fold_coordinates(entry_id: str, unit: Subunit, details: Details) -> np.ndarray:
    """A subunit's Cβ atoms in the query's numbering, (length, 3), NaN where it has no residue."""
    chain = details.coordinates[entry_id][unit.chain_index]
    residues = aligned_residues(unit.hit.mapping, chain.positions)
    return np.where(residues[:, None] >= 0, chain.cb[residues], np.nan)


def interface_features(shortlist: Shortlist, details: Details) -> pl.DataFrame:
    """A row for each template, on the interfaces of its sites."""
    is_kept, area, p = pl.col("is_kept"), pl.col("area"), pl.col("p_biological")
    is_unused = is_kept.is_null()

    def by_area(values: pl.Expr) -> pl.Expr:
        return (values * area).filter(is_kept).sum() / area.filter(is_kept & values.is_not_null()).sum()

    neighbours = (
        details.neighbours.lazy()
        .join(shortlist.sites.lazy().select("site", "row"), "site", maintain_order="left")
        .join(_recurrences(shortlist.lattices, details.groups), "group_id", "left", maintain_order="left")
    )
    features = (
        neighbours.collect()
        .group_by("row")
        .agg(
            p_biological=by_area(p),
            p_biological_best=p.filter(is_kept).max(),
            # A ring, or a dimer of dimers, stands or falls with its second interface.
            p_biological_second=p.filter(is_kept).top_k(2).min(),
            p_biological_unused=p.filter(is_unused).max(),
            area_unused=area.filter(is_unused).max(),
            area_to_others=area.filter(~is_kept).sum(),
            b_factor_contrast=by_area(pl.col("b_excess")),
            recurrence_forms=by_area(pl.col("forms")),
            recurrence_clusters=by_area(pl.col("clusters")),
            recurrence_share=by_area(pl.col("share")),
            recurrence_second=pl.col("share").filter(is_kept).sort_by(area.filter(is_kept)).tail(2).min(),
            recurrence_unused=pl.col("share").filter(is_unused & (pl.col("forms") > 1)).max(),
        )
    )
    everyone = pl.DataFrame({"row": pl.int_range(len(shortlist.matches), eager=True)})
    return everyone.join(features, "row", "left", maintain_order="left").drop("row")


def _recurrences(lattices: pl.DataFrame, groups: pl.DataFrame) -> pl.LazyFrame:
    """Counted among the templates alone, so that an entry which a lookup leaves out informs nothing."""
    forms = groups.lazy().join(lattices.lazy(), "entry_id").group_by("group_id", "form")
    return (
        forms.agg(pl.min("cluster_id"), pl.max("voice"))
        .sort("group_id", "form")  # a sum depends on its order
        .group_by("group_id")
        .agg(forms=pl.len(), clusters=pl.col("cluster_id").n_unique(), share=pl.sum("voice"))
    )


def _representatives(match: Match) -> list[int]:
    """The subunit with the most neighbours, and of those the best aligned and observed."""
    degrees = np.bincount(match.graph.edges[:, :2].ravel(), minlength=len(match.subunits)).tolist()
    merits = [(degrees[k], unit.hit.bits, _observed(match, k)) for k, unit in enumerate(match.subunits)]
    best = {match.subunits[k].query_index: k for k in sorted(range(len(merits)), key=merits.__getitem__)}
    return [best[index] for index in range(len(best))]


def _observed(match: Match, subunit: int) -> int:
    return len(match.graph.members[match.graph.copies[subunit]].positions)

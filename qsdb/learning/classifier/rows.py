"""The rows that the classifier is trained on: their families and their weights."""

import numpy as np
import polars as pl

from qsdb.components import components
from qsdb.learning.folds import sequence_families

MIN_BIOLOGICAL_AREA = 400  # Å²; an assembly's smaller contacts are by-products of its others, and are not trained on
SAMPLED_AREA = 500  # Å²; smaller lattice contacts are many and easy, so only some are trained on
LARGER = 1.25  # times an interface's area, from which others that join the same chains make it a by-product too
ASSEMBLY_WEIGHT = 0.45  # of a row labelled by an assembly, beside one labelled outright
LARGE_HETEROMER = 1000  # Å² from which such a row of different proteins counts in full: labelled dimers have few


def with_families(rows: pl.DataFrame) -> pl.DataFrame:
    """Keep the names in `family` if every row has one; or else number the families by homology and by those names."""
    if not rows["family"].has_nulls():
        return rows
    return rows.with_columns(family=sequence_families(rows["sequences"].to_list(), rows["family"].to_list()))


def needed_interfaces(edges: pl.DataFrame) -> list[str]:
    """Those without which larger ones would not hold an assembly together.

    The edges have `assembly_id`, `interface_id`, `copy_a`, `copy_b` and `area`.
    """
    needed = set[str]()
    for own in edges.partition_by("assembly_id"):
        pairs, areas = own.select("copy_a", "copy_b").to_numpy(), own["area"].to_numpy()
        for area in np.unique(areas):
            pieces = components(pairs[areas > LARGER * area], int(pairs.max()) + 1)[pairs]
            needed.update(own["interface_id"].filter((areas == area) & (pieces[:, 0] != pieces[:, 1])))
    return sorted(needed)


def mixed_rows(interfaces: pl.DataFrame, rows: pl.DataFrame) -> pl.DataFrame:
    """Those of some mixed interfaces that their entry's trusted assemblies label, with its `family` and `fold`.

    None is sampled or left out for its size, so that the probabilities are those of real lattices.
    """
    entries = rows.drop_nulls("trusted_ids").group_by("entry_id").agg(pl.first("trusted_ids", "family", "fold"))
    holders = pl.col("assembly_ids")
    label = holders.list.set_intersection("trusted_ids").list.len() > 0
    own = interfaces.join(entries, on="entry_id", maintain_order="left").filter(label | (holders.list.len() == 0))
    return own.with_columns(label=label, weight=1 / pl.len().over("family", "nucleic_acids", "peptides").sqrt())


def weigh(rows: pl.DataFrame, seed: int = 0) -> pl.DataFrame:
    """Add `weight`, with which a family counts as the square root of its rows."""
    label, area, is_labelled = pl.col("label"), pl.col("area"), pl.col("is_labelled")
    draws = pl.Series(np.random.default_rng(seed).random(len(rows)))
    is_telling = (area >= MIN_BIOLOGICAL_AREA) & pl.col("is_needed")
    is_wanted = pl.when(label).then(is_telling).otherwise((area / SAMPLED_AREA) ** 2 > draws)
    rows = rows.with_columns(is_used=(is_labelled | is_wanted) & label.is_not_null() & (area > 0))
    is_heteromer = pl.col("ring_order").eq_missing(1)
    size = pl.col("is_used").sum().over("family", label, is_labelled, is_heteromer)
    share = pl.when(is_labelled | is_heteromer & (area > LARGE_HETEROMER)).then(1.0).otherwise(ASSEMBLY_WEIGHT)
    return rows.with_columns(weight=pl.when("is_used").then(share / size.sqrt()).otherwise(0.0)).drop("is_used")

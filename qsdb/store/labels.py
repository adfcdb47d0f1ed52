"""`composition` and `pseudo_symmetry`, which a database of format 1 lacks."""

import polars as pl

from qsdb.store.connection import Database

# For `select`: a pattern matches a column only where there is one.
STOICHIOMETRY = ("stoichiometry", "^composition$")
SYMMETRY = ("symmetry", "^pseudo_symmetry$")


def with_labels(database: Database, rows: pl.DataFrame, composition: str = "composition") -> pl.DataFrame:
    """Add those of each row's `assembly_id` as the last columns, the first under the name `composition`."""
    if database.format == 1:
        return rows
    labels = database.query("labels", {"ids": rows["assembly_id"].unique().to_list()})
    return rows.join(labels.rename({"composition": composition}), on="assembly_id", how="left", maintain_order="left")


def in_reading_order(rows: pl.DataFrame) -> pl.DataFrame:
    """With each label after the column that it adds to. `pseudo_symmetry` is left out if it is empty."""
    for label, beside in (("composition", "stoichiometry"), ("pseudo_symmetry", "symmetry")):
        if label in rows.columns and beside in rows.columns:
            column = rows[label]
            rows = rows.drop(label)
            if label == "composition" or column.count():
                rows = rows.insert_column(rows.columns.index(beside) + 1, column)
    return rows

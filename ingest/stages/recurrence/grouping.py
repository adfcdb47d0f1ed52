"""A worker's part of the recurrence stage."""

from itertools import pairwise

import numpy as np
import polars as pl

from qsdb.interface.recurrence import group_signatures, signature
from qsdb.structure.contacts import Interface


def group_interfaces(interfaces: pl.DataFrame, sequences: pl.DataFrame) -> dict[str, pl.DataFrame]:
    """Rows by table, from those of the queries of the same names. A group has the id of its first."""
    rows = interfaces.sort("place")
    text = dict(sequences.iter_rows())
    lists = (_arrays(rows[name]) for name in ("operator", "positions_a", "positions_b", "distances"))
    ids = rows.select("chain_index_a", "chain_index_b", "sequence_a", "sequence_b", "family_a", "family_b").iter_rows()
    signatures = [
        signature(Interface(a, b, operator.reshape(3, 4), *contacts), (text[s], text[t]), (text[f], text[g]))
        for (a, b, s, t, f, g), operator, *contacts in zip(ids, *lists, strict=True)
    ]
    bounds = [*rows["family_pair"].is_first_distinct().arg_true(), len(rows)]
    leaders = np.concatenate([start + group_signatures(signatures[start:stop]) for start, stop in pairwise(bounds)])
    shared = ["interface_id", "entry_id", "family_pair", "group_id"]
    grouped = rows.with_columns(group_id=rows["interface_id"].gather(leaders))
    grouped = grouped.select(*shared, "protein_pair", "input_hash", "form").sort("interface_id")
    other_forms, homologues = (pl.col(name).n_unique() - 1 for name in ("form", "protein_pair"))
    counts = grouped.select(
        *shared,
        other_forms=other_forms.over("group_id", "protein_pair"),
        other_forms_known=other_forms.over("protein_pair"),
        homologues=homologues.over("group_id"),
        homologues_known=homologues.over("family_pair"),
    )
    return {"interface_groups": grouped.drop("form"), "judging.recurrence": counts}


def _arrays(column: pl.Series) -> list[np.ndarray]:
    values = column.to_arrow().flatten().to_numpy().copy()  # kernels are compiled for arrays that can be written
    return [values[start:stop] for start, stop in pairwise([0, *column.list.len().cum_sum()])]

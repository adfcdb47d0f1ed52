"""The stored scores of sequence clusters, as matrices."""

from collections.abc import Iterator

import numpy as np
import polars as pl

from qsdb import sql
from qsdb.ingest.job import Job


def stored_matrices(job: Job, clusters: pl.DataFrame) -> Iterator[np.ndarray]:
    """For each cluster `item`, `qs_global` among its `assembly_ids` above the diagonal; NaN where there is none."""
    numbered = clusters.select(assembly_id=pl.col("assembly_ids").explode()).with_row_index("number")
    with job.frame("numbered", numbered):
        query = sql.text("stages/scores/numbered")
        found = job.connection.execute(query, {"clusters": clusters["item"].to_list()}).fetchnumpy()
    starts = np.cumsum([0, *clusters["assembly_ids"].list.len()]).tolist()
    bounds = np.searchsorted(np.asarray(found["first"]), starts).tolist()
    for start, stop, low, high in zip(starts, starts[1:], bounds, bounds[1:], strict=False):
        matrix = np.full((stop - start, stop - start), np.nan)
        matrix[found["first"][low:high] - start, found["second"][low:high] - start] = found["qs_global"][low:high]
        yield matrix

"""PPI fingerprints of assemblies and of their interfaces."""

import os
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
import polars as pl

from qsdb.api.evolution import as_paths
from qsdb.api.inputs import load_assembly
from qsdb.errors import InputError
from qsdb.evolution.evidence import MIN_BURIED, Evidence
from qsdb.evolution.fingerprint import FINGERPRINT_FEATURES, THRESHOLDS, Fingerprint, no_fingerprint
from qsdb.evolution.formats import read_alignment
from qsdb.files import PathLike
from qsdb.interface.environments import Environments
from qsdb.outputs import check_unused

if TYPE_CHECKING:
    from qsdb.store.connection import Database

_LABELS = {"source": pl.String, "chain_a": pl.String, "chain_b": pl.String}
_CURVE = {"threshold": pl.Float64, "sequences": pl.Int64} | dict.fromkeys(("ratio", "p_value", "score"), pl.Float64)


def fingerprint(
    structures: PathLike | Sequence[PathLike],
    *,
    msa: PathLike | Sequence[PathLike],
    interfaces: bool = False,
    chains: Sequence[str] | None = None,
    features: bool = False,
    seed: int = 0,
    plot: PathLike | None = None,
    overwrite: bool = False,
    db: "Database | PathLike | None" = None,
) -> pl.DataFrame:
    """One row per assembly and identity threshold. A negative `score` means that its interfaces are conserved.

    `interfaces` gives each distinct interface a curve of its own, and `chains` picks the one between two chains.
    `features` gives one row per curve. Where there is no evidence, values are null and `reason` says why.
    """
    if seed < 0:
        raise InputError(f"the seed must be 0 or more, not {seed}")
    if chains is not None and len(chains) != 2:
        raise InputError(f"an interface has two chains, such as A,B; got {','.join(chains)!r}")
    if plot is not None:
        check_unused(plot, overwrite=overwrite)
    evidence = Evidence([read_alignment(path) for path in as_paths(msa)], seed=seed)
    loaded = {os.fspath(argument): load_assembly(argument, db=db) for argument in as_paths(structures)}
    sequences = (structure.chains[k].sequence for structure, assembly in loaded.values() for k in assembly.chains)
    evidence.check(sequences, f"a chain of {' or '.join(loaded)}")
    curves: dict[tuple[str | None, ...], Fingerprint] = {}
    for source, (structure, assembly) in loaded.items():
        environments = Environments(structure.chains, assembly, MIN_BURIED)
        for name in chains or ():
            if name not in environments.names:
                raise InputError(f"{source} has no protein chain {name}; it has: {', '.join(environments.names[:60])}")
        if interfaces or chains:
            found = list(environments.by_interface(set(chains) if chains else None))
        else:
            found = [(None, None, environments.by_chain())]
        for first, second, buried in found:
            if buried:
                curves[source, first, second] = evidence.fingerprint(buried)
        if not any(buried for _, _, buried in found):
            curves[source, None, None] = no_fingerprint("no two protein chains touch")
    if plot is not None:
        from qsdb.plots.evolution import fingerprint_curves
        from qsdb.plots.saving import save

        folder = os.path.commonprefix(list(loaded)).rpartition(os.sep)[0] + os.sep
        names = [str(source).removeprefix(folder) + (f" {a}:{b}" if a else "") for source, a, b in curves]
        save(fingerprint_curves(dict(zip(names, curves.values(), strict=True))), plot, overwrite=overwrite)
    columns: dict[str, Any]
    if features:
        columns = {"sequences": pl.Int64} | dict.fromkeys(FINGERPRINT_FEATURES, pl.Float64)
        rows = [(*key, curve.depths[0], *curve.features.values(), curve.reason) for key, curve in curves.items()]
    else:
        columns, rows = _CURVE, [(*key, *point) for key, curve in curves.items() for point in _points(curve)]
    frame = pl.DataFrame(rows, pl.Schema(_LABELS | columns | {"reason": pl.String}), orient="row").fill_nan(None)
    return frame if interfaces or chains else frame.drop("chain_a", "chain_b")


def _points(curve: Fingerprint) -> Iterator[tuple]:
    for *point, score in zip(THRESHOLDS, curve.depths, curve.ratio, curve.p_value, curve.score, strict=True):
        yield *point, score, (curve.reason or "too few sequences") if np.isnan(score) else None

"""What several models in one file are: copies that make one assembly, or alternatives to each other."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice

import numpy as np

from qsdb.errors import InputError
from qsdb.structure.polymers import Contents
from qsdb.structure.source import Source

_CLASH = 3.0  # Å between Cβ atoms; over half of those of two proteins in one place have another so near
_TOUCH = 8.0  # Å between Cβ atoms
_MAX_CLASHING = 0.05  # the share of a model's residues that may clash with other copies
_MAX_CLASHING_IF_BUILT = 0.5  # in a file that is named as an assembly, in which a small chain may lie on an axis


def arrange(
    unread: Iterator[Contents], sources: list[Source], *, is_built: bool, is_nmr: bool
) -> tuple[list[Contents], bool]:
    """The structures that a file's models make, and whether several were joined into one."""
    models = list(islice(unread, 2))
    if not models:
        raise InputError("it has no polymer atoms in mmCIF or PDB format")
    if len(models) == 1:
        return models, False
    is_deposited = len(sources) == 1 and (is_built or sources[0].is_deposited)
    limit = _MAX_CLASHING_IF_BUILT if is_built and not is_nmr else _MAX_CLASHING
    if is_deposited and _overlap(models, limit):
        if not is_nmr:
            models[0].notes.append("its models overlap, as an ensemble's do, so only the first is read")
        return models[:1], False
    models += unread
    if is_built:
        return [_side_by_side(models)], True
    overlap = _overlap(models, limit)
    if all(len(source.structure) == 1 for source in sources):  # files that were joined, or a viewer's objects
        if all(_are_alike(models[0], model) for model in models) and (overlap or not _all_touch(models)):
            return models, False
        joined = _side_by_side(models)
        if overlap:
            joined.notes.append(f"its {len(models)} parts are read as one structure, though some overlap")
        return [joined], True
    has_atoms = all(any(len(chain.cb) for chain in model.chains) for model in models)
    if not overlap and ((is_deposited and has_atoms) or _all_touch(models)):
        joined = _side_by_side(models)
        joined.notes.append(f"its {len(models)} models do not overlap, so they are read as copies in one assembly")
        return [joined], True
    return models[:1] if is_deposited else models, False


def _overlap(models: Sequence[Contents], limit: float) -> bool:
    """Whether more than the share `limit` of some model's residues clash with other models."""
    # Many poses in one place have too many clashes to list, and the first few show it.
    if len(models) > 2 and _overlap(models[: max(len(models) // 4, 2)], limit):
        return True
    pairs, owners = _near_pairs(models, _CLASH)
    clashes = np.bincount(owners[np.unique(pairs)], minlength=len(models))
    return bool((clashes > limit * np.bincount(owners, minlength=len(models))).any())


def _all_touch(models: Sequence[Contents]) -> bool:
    """Whether every model that has atoms touches another."""
    pairs, owners = _near_pairs(models, _TOUCH)
    return len(np.unique(owners[pairs])) == len(np.unique(owners)) > 0


def _are_alike(first: Contents, second: Contents) -> bool:
    """Whether two models hold the same molecules."""
    return _sequences(first) == _sequences(second)


def _sequences(model: Contents) -> list[str]:
    return [chain.sequence or chain.nucleotides for chain in model.chains]


def _side_by_side(models: Sequence[Contents]) -> Contents:
    """Several models as one. A chain whose id is taken gets its model's number: `A-2`."""
    joined, taken = Contents(), set[str]()
    for number, model in enumerate(models, 1):
        joined.doubtful.update(len(joined.chains) + index for index in model.doubtful)
        joined.notes += (note for note in model.notes if note not in joined.notes)
        joined.ligands += model.ligands
        for chain in model.chains:
            chain_id = chain.chain_id
            while chain_id in taken:
                chain_id += f"-{number}"
            taken.add(chain_id)
            joined.chains.append(replace(chain, chain_id=chain_id))
    return joined


def _near_pairs(models: Sequence[Contents], cutoff: float) -> tuple[np.ndarray, np.ndarray]:
    """Pairs (P, 2) of residues of different models within `cutoff`, and the model of every residue."""
    from scipy.spatial import KDTree

    points = [np.concatenate([chain.cb for chain in model.chains]) for model in models]
    owners = np.repeat(np.arange(len(models)), list(map(len, points)))
    pairs = KDTree(np.concatenate(points)).query_pairs(cutoff, output_type="ndarray")
    return pairs[owners[pairs[:, 0]] != owners[pairs[:, 1]]], owners

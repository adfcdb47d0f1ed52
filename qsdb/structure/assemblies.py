"""A file's assemblies: from its records if they still describe its chains, and else the chains as they stand."""

from collections.abc import Sequence
from typing import NamedTuple

from qsdb.errors import InputError
from qsdb.structure.model import Assembly
from qsdb.structure.polymers import Contents
from qsdb.structure.recipes import Recipe, as_deposited, assembly_name, build_assembly


class Assemblies(NamedTuple):
    built: list[Assembly]
    left_out: list[tuple[str, str]]  # as in Structure
    notes: list[str]


def read_assemblies(recipes: Sequence[Recipe], contents: Contents) -> Assemblies:
    current, notes = _current(recipes, contents)
    built = {} if current else {"1": as_deposited(contents.chains, "1", len(contents.ligands))}
    left_out = []
    for recipe in current:
        name = assembly_name(recipe.name)
        try:
            if name in built:
                raise InputError("an earlier assembly has the same name")
            built[name] = build_assembly(recipe, contents.chains, contents.index_of, contents.ligands_of)
        except InputError as error:
            left_out.append((name, str(error)))
    return Assemblies(list(built.values()), left_out, notes)


def _current(recipes: Sequence[Recipe], contents: Contents) -> tuple[list[Recipe], list[str]]:
    """The records that are not stale. Programs keep a header when chains are renamed, removed or added under it.

    Ligands and waters are often removed too, so an absent id counts only if it has a sequence, or if some chain is
    in no record.
    """
    named = [{name for ids, _ in recipe.steps for name in ids} for recipe in recipes]
    all_named = set().union(*named)
    if not all_named:
        return list(recipes), []
    absent = all_named - contents.present
    lost = absent & contents.declared
    current = [recipe for recipe, ids in zip(recipes, named, strict=True) if lost.isdisjoint(ids)]
    kept_ids = set().union(*(ids for ids in named if lost.isdisjoint(ids)))
    covered = {contents.index_of[name] for name in kept_ids if name in contents.index_of}
    orphans = [index for index, chain in enumerate(contents.chains) if index not in covered and chain.kind != "other"]
    orphan_ids = ", ".join(contents.chains[index].chain_id for index in orphans[:10])
    deposited = {index for name, index in contents.index_of.items() if name in contents.declared}
    if not current or (orphans and (absent or not deposited.issuperset(orphans))):
        cause = f"name chain {min(lost)}, which it lacks" if lost else f"do not know chain {orphan_ids}"
        return [], [f"its assembly records {cause}, so they are stale, and its chains are taken as they stand"]
    if lost:
        return current, [f"the assembly records that name chain {min(lost)}, which it lacks, are left out as stale"]
    return current, [f"no assembly holds chain {orphan_ids}; FILE:asu is all of its chains"] if orphans else []

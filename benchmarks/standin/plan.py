"""Which entry each one of the stand-in copies, and how its sequences differ.

Entries with the same proteins are copied together, as often as it takes to give clusters of the PDB's sizes. The first
copy of each is the real protein. Later ones are its homologues, in `lines`, or belong to unrelated `worlds`, in which
the amino acids have changed places. A world keeps every relation that the real sequences have with each other.
"""

from collections import Counter, defaultdict
from functools import cache
from itertools import product
from math import log
from string import ascii_lowercase, digits

import numpy as np
import polars as pl

WORLDS = 24  # at full size, which gives about as many families as the PDB has
PDB_ENTRIES = 260_000
LARGE = 5  # proteins; from here on, most clusters share all but one of them with others
SHARING = 8  # such clusters
MUTANTS = 5  # one repeat of an entry in so many has a new mutation

_LINE_CHANGES = 0.25
_PARTNER_CHANGES = 0.2
# About as common as each other, so that every world has the usual skew.
_PEERS = ("LAGVE", "SIKRDT", "PNQFY", "MHCW")
_LETTERS = np.frombuffer("".join(_PEERS).encode(), np.uint8)
_KINDS = """
    with proteins as (
        select entry_id, list_sort(list(distinct chain_cluster_id) filter (kind = 'protein')) as proteins
        from chains
        left join sequences using (sequence_id)
        group by entry_id
    )
    select coalesce(len(proteins), 0), list(entry_id order by entry_id) as ids
    from proteins
    group by proteins
    order by count(*) desc, ids
"""


def plan_entries(base, shape, size):
    """One row per entry: `new_id`, the `entry_id` that it copies, and its `world`, `line`, `partner` and `mutant`."""
    kinds = defaultdict(list)
    for proteins, ids in base.sql(_KINDS).fetchall():
        kinds[proteins].append(ids)
    worlds = max(round(WORLDS * size / PDB_ENTRIES), 1)
    uses, rows = Counter(), []
    for wanted, entries in _clusters(shape, size):
        proteins = _nearest(kinds, wanted, uses)
        copy, number = divmod(uses[proteins], len(kinds[proteins]))
        uses[proteins] += 1
        ids = kinds[proteins][number]
        lineage, partner = divmod(copy, SHARING) if proteins >= LARGE else (copy, 0)
        for k in range(entries if copy else max(entries, len(ids))):
            repeat = k // len(ids)
            mutant = k if repeat and k % MUTANTS == 0 else 0
            rows.append(
                (ids[(k + copy) % len(ids)], lineage % worlds, lineage // worlds, partner, mutant, copy + repeat)
            )
    rows += [(each, 0, 0, 0, 0, 0) for count, own in kinds.items() for ids in own[uses[count] :] for each in ids]
    plan = pl.DataFrame(rows, ["entry_id", "world", "line", "partner", "mutant", "generation"], orient="row")
    new_ids = pl.Series(_unused_ids(set(plan["entry_id"]), len(plan)))
    new_id = pl.when(generation=0).then("entry_id").otherwise(new_ids)
    return plan.with_columns(new_id=new_id).drop("generation").sort("new_id")


def derived(sequence, world, line, partner, mutant):
    """Changes depend on a residue's neighbours, so that all the constructs of a protein get the same ones."""
    codes = np.frombuffer(sequence.encode(), np.uint8)
    is_known = np.isin(codes, _LETTERS, kind="table")
    context = codes + (np.roll(codes, 1).astype(np.uint64) << 8) + (np.roll(codes, -1).astype(np.uint64) << 16)
    for seed, share in ((line, _LINE_CHANGES), (partner << 12, _PARTNER_CHANGES)):
        if seed:
            noise = _scrambled(context + (seed << 24))
            codes = np.where(is_known & (noise % 1000 < 1000 * share), _LETTERS[(noise >> 20) % 20], codes)
    if mutant and is_known[place := mutant * 7919 % len(codes)]:
        codes = np.where(np.arange(len(codes)) == place, _LETTERS[mutant // MUTANTS % 20], codes)
    return codes.tobytes().decode().translate(_cipher(world))


@cache
def _cipher(world):
    rng = np.random.default_rng(world)
    shuffled = "".join("".join(rng.permutation(list(peers))) for peers in _PEERS)
    return str.maketrans("".join(_PEERS), shuffled) if world else {}


def _scrambled(values):
    for factor in (0x9E3779B97F4A7C15, 0xBF58476D1CE4E5B9):
        values = values * np.uint64(factor)
        values ^= values >> 31
    return values


def _clusters(shape, size):
    """The proteins and entries of each cluster, the largest first. `shape` is scaled to `size` entries."""
    rows = shape.sort("entries", "proteins", descending=True)
    scale = size / (rows["entries"] * rows["clusters"]).sum()
    counts = np.diff(np.floor(rows["clusters"].cum_sum().to_numpy() * scale + 0.5), prepend=0).astype(int)
    return np.repeat(rows.select("proteins", "entries").to_numpy(), counts, axis=0).tolist()


def _nearest(kinds, wanted, uses):
    """Of the numbers of proteins that real entries have, one close to that wanted; large ones take turns."""
    counts = [count for count in kinds if count and (count >= LARGE) == (wanted >= LARGE)] or [max(kinds)]
    off = {count: abs(log(count / wanted)) for count in counts}
    close = [count for count in counts if off[count] <= min(off.values()) + (0.3 if wanted >= LARGE else 0)]
    return min(close, key=lambda count: (uses[count] / len(kinds[count]), count))


def _unused_ids(taken, count):
    letters = digits + ascii_lowercase
    ids = [name for each in product(digits[1:], letters, letters, letters) if (name := "".join(each)) not in taken]
    return [ids[k] for k in np.random.default_rng(0).choice(len(ids), count, replace=False)]

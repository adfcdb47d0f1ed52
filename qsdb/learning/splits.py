"""Train/test splits in which no homologous chain crosses sides."""

from collections import defaultdict
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import numpy as np
import polars as pl

from qsdb.components import components
from qsdb.learning.nucleic_links import link_entries
from qsdb.sequence.alphabet import encode
from qsdb.sequence.mmseqs import search_hits, searchable
from qsdb.structure.model import MIN_LENGTH
from qsdb.templates.hits import E_VALUE, find_hits, mask_tags
from qsdb.templates.prefilter import Library, make_library

GUARD_E_VALUE = 0.05  # lax enough to take in what other programs put at E_VALUE
SLACK = 3  # identical residues that another aligner may gain by placing its gaps elsewhere
STRETCH = 50  # residues; an alignment that is shorter must cover half of the shorter sequence
MAX_HITS = 300  # of each sequence, in the search of all against all


def split_entries(
    entries: Sequence[Sequence[str]],
    *,
    nucleic_acids: Sequence[Sequence[str]] = (),
    test_share: float,
    identity: float,
    seed: int = 0,
    threads: int = 1,
) -> tuple[np.ndarray, np.ndarray]:
    """For each entry, given as its sequences: its group of entries joined by homologues, and whether it is for testing.

    MMseqs2 finds the groups, which are taken in a seeded order for as long as they fit in the test share. It misses
    some pairs, above all where near relatives crowd out distant ones. So before a group is taken, HMMER searches each
    of its sequences against all the others, and the group grows until nothing more is found.

    `nucleic_acids` gives each entry's nucleotide sequences, which join entries too.
    """
    sequences = sorted({sequence for entry in entries for sequence in entry})
    nodes, first = {sequence: index for index, sequence in enumerate(sequences)}, len(sequences)
    masked = [mask_tags(searchable(sequence)) for sequence in sequences]
    owned = [(nodes[sequence], first + index) for index, entry in enumerate(entries) for sequence in entry]
    twins: dict[str, int] = {}
    owned += [(k, twins.setdefault(sequence, k)) for k, sequence in enumerate(masked) if sequence.strip("X")]
    has_protein = [any(len(sequence) >= MIN_LENGTH for sequence in entry) for entry in entries]
    shared = first + link_entries(nucleic_acids, has_protein, threads)
    pairs = np.vstack([_pairs(owned), _all_against_all(masked, identity, threads), shared])
    groups = components(pairs, first + len(entries))
    sizes, members, holders = np.bincount(groups[first:]), defaultdict(list), {}
    for sequence, group in zip(masked, groups.tolist(), strict=False):
        members[group].append(sequence)
        holders[sequence] = group
    library, room = make_library(list(holders)), round(test_share * len(entries))
    is_test, is_seen, links = np.zeros(len(sizes), bool), np.zeros(len(sizes), bool), []
    with ThreadPoolExecutor(threads) as pool:
        for start in np.random.default_rng(seed).permutation(len(sizes)).tolist():
            grown = [start]
            for group in grown:
                if is_seen[grown].any() or sizes[grown].sum() > room:
                    break
                search = partial(_relatives, library, identity, {each for own in grown for each in members[own]})
                found = {holders[each] for relatives in pool.map(search, members[group]) for each in relatives}
                links += [(group, other) for other in found]
                grown += sorted(other for other in found.difference(grown) if not is_test[other])
            else:
                is_test[grown], room = True, room - sizes[grown].sum()
            is_seen[grown] = True
    # A search is not quite symmetric, so a group that stays behind may have found one that was taken.
    merged = components(_pairs(links), len(sizes))
    is_test &= ~np.isin(merged, merged[~is_test])
    return merged[groups[first:]], is_test[groups[first:]]


def _relatives(library: Library, identity: float, known: set[str], query: str) -> list[str]:
    return [
        sequence
        for sequence, hits in find_hits(query, library, e_value=GUARD_E_VALUE, known=known, is_thorough=True).items()
        if any(_is_close(query, sequence, hit.mapping, identity) for hit in hits)
    ]


def _is_close(query: str, target: str, mapping: np.ndarray, identity: float) -> bool:
    """Aligners differ in how far they go, so any long stretch of aligned residues that is so identical counts."""
    is_same = (encode(query) == encode(target)[mapping])[mapping >= 0]
    if len(is_same) < STRETCH:
        return 2 * len(is_same) >= min(len(query), len(target)) and is_same.sum() + SLACK >= identity * len(is_same)
    surplus = np.cumsum([0, *(is_same - identity)])
    return bool((surplus[STRETCH:] >= np.minimum.accumulate(surplus)[:-STRETCH] - SLACK).any())


def _all_against_all(sequences: list[str], identity: float, threads: int) -> np.ndarray:
    """(P, 2) indexes in `sequences`."""
    if not sequences:
        return _pairs([])
    columns, flags = "query,target,nident,mismatch,qlen,tlen", f"-a --mask 0 -e {E_VALUE} --max-seqs {MAX_HITS}"
    with search_hits(sequences, sequences, columns, flags, threads=threads) as path:
        schema = dict.fromkeys(("query", "target", "same", "other", "first", "second"), pl.Int32)
        hits = pl.scan_csv(path, separator="\t", has_header=False, schema=schema, raise_if_empty=False)
        aligned = pl.col("same") + pl.col("other")
        is_long = (aligned >= STRETCH) | (2 * aligned >= pl.min_horizontal("first", "second"))
        linked = hits.filter(is_long, pl.col("same") >= identity * aligned)
        return linked.select("query", "target").collect().to_numpy()


def _pairs(rows: list[tuple[int, int]]) -> np.ndarray:
    return np.array(rows, np.int64).reshape(-1, 2)

"""Greedy clustering from the longest sequence, as CD-HIT does it, on links that MMseqs2 finds.

Whether two sequences are linked depends on those two alone. So links can be kept from one run to the next, and only
the sequences that may lead a cluster need be searched with.
"""

import hashlib
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from qsdb.sequence.links import CHAIN_CLUSTERS, Rule, link_finder
from qsdb.sequence.tags import untagged

_FEW = 50  # sequences, which cost less to search with than another round does
_ALIKE = 12  # near copies that are searched with in the first round
_GROWTH = 6  # of that, in each further round
_WORD = re.compile("[WCMH].{7}")
_WORDS = 4

# By a hash of each sequence: the later ones that it is linked to, or None if it has not been searched with.
Links = Mapping[int, Sequence[int] | None]


class Clustering(NamedTuple):
    representatives: list[int]  # for each sequence, an index
    links: Links  # for the next run


def cluster_sequences(
    sequences: Sequence[str], rule: Rule = CHAIN_CLUSTERS, *, known: Links | None = None, threads: int = 1
) -> Clustering:
    """The result depends neither on the order given nor on `known`, an earlier run's links by the same rule.

    Tags are left out. Of sequences that differ in nothing else, the shortest stands for all.
    """
    cores = [untagged(sequence) for sequence in sequences]
    plainest: dict[str, int] = {}
    for index in sorted(range(len(sequences)), key=lambda index: (len(sequences[index]), sequences[index])):
        plainest.setdefault(cores[index], index)
    ordered = sorted(plainest, key=lambda core: (-len(core), core))
    keys = list(map(sequence_hash, ordered))
    places = {key: place for place, key in enumerate(keys)}
    known = known or {}
    links = {
        places[key]: [places[other] for other in others if other in places]
        for key, others in known.items()
        if others is not None and key in places
    }
    newcomers = [place for place, key in enumerate(keys) if key not in known]
    leaders = _settle(ordered, links, newcomers, rule, threads)
    representatives = {core: plainest[ordered[leader]] for core, leader in zip(ordered, leaders, strict=True)}
    kept = {key: [keys[k] for k in links[place]] if place in links else None for place, key in enumerate(keys)}
    return Clustering([representatives[core] for core in cores], kept)


def sequence_hash(core: str) -> int:
    return int.from_bytes(hashlib.sha256(core.encode()).digest()[:8])


def _settle(
    sequences: Sequence[str], links: dict[int, list[int]], newcomers: Sequence[int], rule: Rule, threads: int
) -> list[int]:
    """Each sequence's leader. `links` is added to until it has every leader."""
    everyone = range(len(sequences))
    alike = _ALIKE
    with link_finder(sequences, rule, threads) as find:
        for query, target in find(sorted(links), newcomers):
            links[query].append(target)
        while True:
            leaders = _greedy(len(sequences), links)
            pending = [k for k in everyone if leaders[k] == k and k not in links]
            if not pending:
                return leaders
            queries = pending if len(pending) <= _FEW else _unlike(sequences, pending, alike)
            links.update((query, []) for query in queries)
            for query, target in find(queries, range(queries[0] + 1, len(sequences))):
                links[query].append(target)
            alike *= _GROWTH


def _greedy(count: int, links: Mapping[int, Sequence[int]]) -> list[int]:
    leaders = list(range(count))
    for query in sorted(links):
        if leaders[query] == query:
            for target in links[query]:
                if leaders[target] == target:
                    leaders[target] = query
    return leaders


def _unlike(sequences: Sequence[str], pending: Sequence[int], alike: int) -> list[int]:
    """Those that share no word with `alike` earlier ones. The others will mostly turn out to be their members."""
    uses: Counter[str] = Counter()
    chosen = []
    for index in pending:
        words = _WORD.findall(sequences[index])[:_WORDS] or [sequences[index][:8]]
        if all(uses[word] < alike for word in words):
            chosen.append(index)
            uses.update(words)
    return chosen

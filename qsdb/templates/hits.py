"""The homologues of one sequence in a library, found and aligned by HMMER."""

from collections.abc import Container
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from pyhmmer.easel import Alphabet, DigitalSequenceBlock, TextSequence
from pyhmmer.plan7 import Background, Builder, Pipeline

from qsdb.sequence.alphabet import BLOSUM62, LETTERS, UNKNOWN, encode
from qsdb.sequence.tags import untagged
from qsdb.templates.prefilter import Library, candidates, make_library

E_VALUE = 1e-3
MIN_REPEAT = 25  # residues

_SHARE = 10_000  # sequences that repay a thread
_AMINO = Alphabet.amino()
_HMMER_ORDER = [_AMINO.symbols.index(letter) for letter in LETTERS]


@dataclass(frozen=True, eq=False)
class Hit:
    """A query sequence aligned with one part of a deposited sequence."""

    mapping: np.ndarray  # (len(query),): the position in the deposited sequence, or -1
    length: int  # of the deposited sequence
    identical: int
    bits: float
    e_value: float

    @cached_property
    def aligned(self) -> int:
        return int(np.count_nonzero(self.mapping >= 0))

    @cached_property
    def ends(self) -> tuple[int, int]:
        """The first aligned position of the query, and that after the last."""
        own = np.flatnonzero(self.mapping >= 0)
        return int(own[0]), int(own[-1]) + 1

    @property
    def identity(self) -> float:
        return self.identical / self.aligned

    @property
    def coverage(self) -> float:
        return self.aligned / len(self.mapping)

    @cached_property
    def inverse(self) -> np.ndarray:
        """For each deposited position, that in the query or -1."""
        inverse, own = np.full(self.length, -1, np.int32), np.flatnonzero(self.mapping >= 0)
        inverse[self.mapping[own]] = own
        return inverse


Hits = dict[str, list[Hit]]  # by deposited sequence, the best part first


def find_hits(
    query: str,
    library: Library,
    *,
    profile: Any = None,
    e_value: float = E_VALUE,
    known: Container[str] = (),
    is_thorough: bool = False,
    threads: int = 1,
) -> Hits:
    """Search by the sequence, or by an HMM with one column for each of its residues. `known` ones are passed over.

    To save time HMMER drops weak hits of odd composition unscored, as between porins. A thorough search scores them.
    """
    background = Background(_AMINO)
    if profile is None:
        profile = Builder(_AMINO, seed=42).build(_digital("query", mask_tags(query)), background)[0]
    odds = np.asarray(profile.match_emissions)[1:] / np.asarray(background.residue_frequencies)
    bits, size = np.log2(odds[:, _HMMER_ORDER].clip(1e-9)), max(len(library.sequences), 1)

    def search(among: np.ndarray) -> Any:
        passed = candidates(bits, library, among).tolist()
        unknown = (_digital(str(k), library.sequences[k]) for k in passed if library.sequences[k] not in known)
        pipeline = Pipeline(_AMINO, background.copy(), Z=size, E=e_value, bias_filter=not is_thorough)
        return pipeline.search_hmm(profile.copy(), DigitalSequenceBlock(_AMINO, unknown))

    own, *others = np.array_split(np.arange(len(library.sequences)), min(threads, 1 + size // _SHARE))
    with ThreadPoolExecutor(threads) as pool:
        pending = pool.map(search, others)
        merged = search(own).merge(*pending)
    hits, codes = {}, encode(query)
    for found in merged.reported:
        sequence = library.sequences[int(found.name)]
        if parts := _parts(codes, encode(sequence), found, size):
            hits[sequence] = parts
    # HMMER discounts repeats such as collagen's to nothing.
    if query not in hits and query not in known and query in library.sequences:
        hits[query] = [Hit(np.arange(len(query), dtype=np.int32), len(query), len(query), 2.0 * len(query), 0.0)]
    return hits


def with_repeats(query: str, hits: Hits, size: int, e_value: float) -> Hits:
    """HMMER aligns a stored residue once, so it gives a repeat of the query's only the sequences that like it best.

    Each part of the query is searched again, among those that were found elsewhere. `size` is that of their library.
    """
    hits, is_free = dict(hits), np.ones(len(query), bool)
    pending = _tile([hit for parts in hits.values() for hit in parts], is_free)
    pending += runs(is_free, MIN_REPEAT)
    while pending:
        start, end = pending.pop()
        absent = [
            stored
            for stored, parts in hits.items()
            if all(min(hit.ends[1], end) - max(hit.ends[0], start) < MIN_REPEAT for hit in parts)
        ]
        if not absent:
            continue
        scale, added = size / len(absent), []
        for stored, parts in find_hits(query[start:end], make_library(absent), e_value=e_value / scale).items():
            for hit in parts:
                mapping = np.pad(hit.mapping, (start, len(query) - end), constant_values=-1)
                added.append(replace(hit, mapping=mapping, e_value=hit.e_value * scale))
                hits[stored] = [*hits[stored], added[-1]]
        if tiles := _tile(added, is_free):
            pending += tiles + [(start + first, start + last) for first, last in runs(is_free[start:end], MIN_REPEAT)]
    return hits


def _tile(hits: list[Hit], is_free: np.ndarray) -> list[tuple[int, int]]:
    """The ends of the best hits that lie mostly where the query `is_free`, which is then so no longer."""
    tiles = []
    for hit in sorted(hits, key=lambda hit: -hit.bits):
        if 2 * np.count_nonzero(is_free & (hit.mapping >= 0)) > hit.aligned:
            is_free &= hit.mapping < 0
            tiles.append(hit.ends)
    return [(start, end) for start, end in tiles if end - start >= MIN_REPEAT]


def runs(mask: np.ndarray, shortest: int) -> list[tuple[int, int]]:
    """The start and end of each stretch that is true, as in a slice."""
    edges = np.flatnonzero(np.diff(mask, prepend=False, append=False)).reshape(-1, 2).tolist()
    return [(start, end) for start, end in edges if end - start >= shortest]


def mask_tags(sequence: str) -> str:
    """Unrelated proteins share expression tags, which would pass for homology."""
    own = untagged(sequence)
    return ("X" * sequence.index(own) + own).ljust(len(sequence), "X")


def _digital(name: str, sequence: str) -> Any:
    return TextSequence(name=name, sequence=sequence).digitize(_AMINO)


def _parts(query: np.ndarray, target: np.ndarray, found: Any, size: int) -> list[Hit]:
    """HMMER cuts an alignment at a long insertion: its domains are joined again, and only repeats stay apart."""
    parts: list[tuple[np.ndarray, list[Any]]] = []
    for domain in sorted(found.domains, key=lambda domain: -domain.score):
        if parts and domain.pvalue > E_VALUE:
            break
        mapping = _mapping(domain.alignment, len(query))
        for known, domains in parts:
            joined = np.where(known >= 0, known, mapping)
            is_new = 2 * np.count_nonzero(joined != known) > np.count_nonzero(mapping >= 0)
            own = np.flatnonzero(joined >= 0)
            if is_new and (np.diff(joined[own]) > 0).all() and not _is_sparse(own):
                known[:] = joined
                domains.append(domain)
                break
        else:
            parts.append((mapping, [domain]))
    hits = []
    for mapping, domains in parts:
        if mapping.max() < 0:
            continue
        _extend(mapping, query, target)
        pairs = np.flatnonzero(mapping >= 0)
        mapping[pairs[(query[pairs] == UNKNOWN) | (target[mapping[pairs]] == UNKNOWN)]] = -1
        identical = int(np.count_nonzero((mapping >= 0) & (query == target[mapping])))
        e_value = found.evalue if len(parts) == 1 else domains[0].pvalue * size
        hits.append(Hit(mapping, len(target), identical, sum(domain.score for domain in domains), e_value))
    return [hit for hit in hits if hit.aligned]


def _mapping(alignment: Any, length: int) -> np.ndarray:
    in_query = np.frombuffer(alignment.hmm_sequence.encode(), np.uint8) != ord(".")
    in_target = np.frombuffer(alignment.target_sequence.encode(), np.uint8) != ord("-")
    positions = np.where(in_target, in_target.cumsum() + alignment.target_from - 2, -1)
    mapping = np.full(length, -1, np.int32)
    mapping[alignment.hmm_from - 1 : alignment.hmm_to] = positions[in_query]
    while _is_sparse(own := np.flatnonzero(mapping >= 0)):
        mapping[min(np.split(own, [np.diff(own).argmax() + 1]), key=len)] = -1
    return mapping


def _is_sparse(positions: np.ndarray) -> bool:
    """Short matches far apart on the query are of different repeats, and would claim all that lies between."""
    return len(positions) > 1 and positions[-1] - positions[0] >= 2 * len(positions)


def _extend(mapping: np.ndarray, query: np.ndarray, target: np.ndarray) -> None:
    """Carry both ends on without gaps, as far as scores best: HMMER stops short even of identical ends."""
    pairs = np.flatnonzero(mapping >= 0)
    first, last = pairs[0], pairs[-1]
    before = -np.arange(1, min(first, mapping[first]) + 1)
    after = np.arange(1, min(len(query) - last, len(target) - mapping[last]))
    for end, steps in ((first, before), (last, after)):
        if len(steps):
            sums = BLOSUM62[query[end + steps], target[mapping[end] + steps]].cumsum()
            kept = steps[: sums.argmax() + 1 if sums.max() > 0 else 0]
            mapping[end + kept] = mapping[end] + kept

"""Which entries a split must keep together for their nucleic acids."""

import re
from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from qsdb.components import components
from qsdb.sequence.mmseqs import search_hits

IDENTITY = 0.8  # as RNA benchmarks are usually split
LONG = 30  # aligned nucleotides; unrelated proteins are crystallised on the same shorter ones
SHORT = 16  # the same, between entries that have no protein
MIN_EDITED = 10  # nucleotides; single changes would lead from any shorter oligonucleotide to any other
MAX_HITS = 300  # of each sequence

_LOW_COMPLEXITY = re.compile(r"(.)\1{9,}|(..)\2{5,}|(.{3})\3{3,}|(.{4,6})\4{2,}|[^ACGT]")
_COMPLEMENT = str.maketrans("ACGT", "TGCA")

Strands = Mapping[int, Sequence[str]]  # by entry


def link_entries(nucleic_acids: Sequence[Sequence[str]], has_protein: Sequence[bool], threads: int = 1) -> np.ndarray:
    """(P, 2) indexes of entries, each given as its nucleotide sequences. DNA is like RNA, and either strand counts."""
    strands = {entry: [each.replace("U", "T") for each in own] for entry, own in enumerate(nucleic_acids)}
    bare = {entry: own for entry, own in strands.items() if not has_protein[entry]}
    links = [*_aligned(strands, LONG, threads), *_aligned(bare, SHORT, threads), *_nearly_equal(bare)]
    return np.array(links, np.int64).reshape(-1, 2)


def reverse_complement(sequence: str) -> str:
    return sequence.translate(_COMPLEMENT)[::-1]


def _aligned(strands: Strands, length: int, threads: int) -> Iterator[tuple[int, int]]:
    """Entries that align over `length` nucleotides, tandem repeats and unknown ones aside."""
    holders: dict[str, int] = {}
    for entry, own in strands.items():
        for sequence in own:
            informative = _LOW_COMPLEXITY.sub("", sequence)
            if len(informative) >= length:
                yield entry, holders.setdefault(informative, entry)
    sequences = sorted(holders, key=lambda sequence: (-len(sequence), sequence))
    while len(sequences) > 1:
        pairs, is_crowded = _search(sequences, length, threads)
        yield from ((holders[sequences[first]], holders[sequences[second]]) for first, second in pairs.tolist())
        # Near relatives may have crowded out distant ones, so the longest of each group are searched again.
        leaders = np.unique(components(pairs, len(sequences)), return_index=True)[1]
        if not is_crowded or len(leaders) == len(sequences):
            break
        sequences = [sequences[leader] for leader in leaders]


def _search(sequences: list[str], length: int, threads: int) -> tuple[np.ndarray, bool]:
    """(P, 2) indexes of related sequences, and whether any had as many hits as it may."""
    flags = (
        f"--search-type 3 --strand 2 -k 8 --spaced-kmer-mode 0 --mask 0 -a -e 1000 --max-seqs {MAX_HITS} "
        f"--min-seq-id {IDENTITY} --min-aln-len {length}"
    )
    with search_hits(sequences, sequences, "query,target", flags, threads=threads, is_nucleic=True) as path:
        pairs = np.array(path.read_text().split(), np.int64).reshape(-1, 2)
    return pairs, bool((np.bincount(pairs[:, 0]) >= MAX_HITS / 2).any())


def _nearly_equal(strands: Strands) -> Iterator[tuple[int, int]]:
    """Entries with the same strand or, for an oligonucleotide, with one that is a single change away."""
    holders: dict[str, int] = {}
    for entry, own in strands.items():
        for sequence in own:
            # A short strand beside a long one is a substrate or a primer, and not what the entry is of.
            if not sequence.strip("N") or 2 * len(sequence) < min(max(map(len, own)), LONG):
                continue
            variants = [sequence]
            if MIN_EDITED <= len(sequence) < LONG:
                variants += [sequence[:k] + sequence[k + 1 :] for k in range(len(sequence))]
            for variant in variants:
                yield entry, holders.setdefault(min(variant, reverse_complement(variant)), entry)

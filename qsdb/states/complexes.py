"""Which chain clusters are constructs of one protein, and which sequence clusters are one complex."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import NamedTuple

import numpy as np

from qsdb.components import components
from qsdb.sequence.align import align
from qsdb.states import LARGE

SHARED = 0.8  # of the proteins of each of two large ones

_OF_SHORTER = 0.5  # of two constructs' residues, that they must have in common
_OF_LONGER = 0.25
# Files give one accession to unrelated antibodies, for their constant domains, so the sequences must agree too.
_IDENTITY = 0.9
_MUTATIONS = 6  # are allowed however short a construct is


class Construct(NamedTuple):
    """The part of a chain cluster's sequence that is one accession's, with no tag or fusion partner."""

    chain_cluster_id: str
    accession: str
    sequence: str


@dataclass
class _Protein:
    leader: Construct
    core: np.ndarray  # bool: the leader's residues that every construct has


def join_constructs(constructs: Iterable[Construct]) -> dict[str, str]:
    """For each chain cluster, the first that is of the same protein. Give the commonest constructs first.

    All that join have a part in common, so a full-length construct does not make one protein of two domains.
    """
    proteins: dict[str, list[_Protein]] = defaultdict(list)
    leaders: dict[str, str] = {}
    for construct in constructs:
        known = proteins[construct.accession]
        leader = leaders.get(construct.chain_cluster_id)
        if leader is None:
            joined = next((protein for protein in known if _join(protein, construct)), None)
            leader = leaders[joined.leader.chain_cluster_id] if joined else construct.chain_cluster_id
            leaders[construct.chain_cluster_id] = leader
        if leader == construct.chain_cluster_id:
            known.append(_Protein(construct, np.ones(len(construct.sequence), bool)))
    return leaders


def _join(protein: _Protein, construct: Construct) -> bool:
    """Whether the construct is of this protein, whose core it then narrows."""
    shorter, longer = sorted((len(protein.leader.sequence), len(construct.sequence)))
    if shorter < _OF_LONGER * longer:
        return False
    alignment = align(protein.leader.sequence, construct.sequence)
    common = protein.core & (alignment.mapping >= 0)
    if (
        alignment.aligned < max(_OF_SHORTER * shorter, _OF_LONGER * longer)
        or alignment.aligned - alignment.identical > max(_MUTATIONS, (1 - _IDENTITY) * alignment.aligned)
        or common.sum() < _OF_SHORTER * min(protein.core.sum(), shorter)
    ):
        return False
    protein.core = common
    return True


def join_compositions(compositions: Sequence[frozenset[str]]) -> list[int]:
    """A complex's number for each set of proteins."""
    numbers = {each: number for number, each in enumerate(dict.fromkeys(compositions))}
    holders: dict[str, list[int]] = defaultdict(list)
    sizes = np.array([len(each) for each in numbers])
    links = [np.empty((0, 2), np.int64)]
    for proteins, number in numbers.items():
        if len(proteins) < LARGE:
            continue
        others, shared = np.unique(np.fromiter(chain(*map(holders.__getitem__, proteins)), int), return_counts=True)
        alike = others[shared / np.maximum(sizes[others], len(proteins)) >= SHARED]
        links.append(np.column_stack([alike, np.full(len(alike), number)]))
        for protein in proteins:
            holders[protein].append(number)
    labels = components(np.concatenate(links), len(numbers)).tolist()
    return [labels[numbers[each]] for each in compositions]


def find_partners(compositions: Iterable[frozenset[str]]) -> frozenset[str]:
    """The proteins of a complex that take each other's place, as a ribosome's translation factors do.

    Each is in half of its compositions at most, and is never seen with some other such protein. One that is only
    missing from some models has no such rival.
    """
    distinct = set(compositions)
    counts = Counter(chain(*distinct))
    rare = {protein for protein, count in counts.items() if 2 * count <= len(distinct)}
    company: dict[str, set[str]] = defaultdict(set)
    for proteins in distinct:
        for protein in proteins & rare:
            company[protein] |= proteins & rare
    return frozenset(protein for protein in rare if company[protein] != rare)

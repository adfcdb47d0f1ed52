"""Engineered changes and expression tags, from a header's list of differences from UniProt."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal

from qsdb.structure.references import Difference, Origin, Reference
from qsdb.structure.residues import residue_letter

MutationKind = Literal["substitution", "insertion", "deletion", "linker", "tag"]

MAX_UNLISTED_TAG = 50  # residues

_TAG = re.compile(r"\bTAG\b|CLON|ARTIFACT|LEADER")
_ENGINEERED = re.compile(r"ENGINEERED|MUTA")
_UNEXPLAINED = re.compile(r"CONFLICT|SEE |^$")
_AFFINITY_TAG = re.compile("HHHHH|DYKDDDD|WSHPQFEK|ENLYFQ|LEVLFQ|LVPRGS")  # and the sites that cut one off
_SHIFTS = (0, 1, -1, 2, -2, 3, -3)  # by which an unobserved residue's position may be off


@dataclass(frozen=True)
class Mutation:
    """One substituted residue, or one run of added or deleted ones."""

    chain_id: str
    accession: str  # of the stretch that it lies in, or else the nearest
    kind: MutationKind
    position: int | None  # of its first residue in Chain.sequence, from 0; None for a deletion
    uniprot_position: int | None  # of the first residue replaced or deleted, or of the one before an insertion
    original: str  # one-letter codes; empty for what was added
    residues: str  # empty for a deletion


def find_mutations(chain_id: str, sequence: str, origin: Origin) -> list[Mutation]:
    """Those of a chain with at least one reference, and with its references in order."""
    found = []
    for kind, run in _runs(origin):
        first = run[0]
        residues = "".join([_letter(each.residue) for each in run])
        original = "" if kind == "tag" else "".join([_letter(each.original) for each in run])
        if kind == "substitution" and residues == original:  # such as selenomethionine
            continue
        position = None
        if first.position is not None and kind != "deletion":
            position = _locate(sequence, residues, first.position)
        reference = _nearest(origin.references, position, first.accession)
        number = None
        if kind != "tag" and kind != "linker":
            number = _uniprot_position(first, position, reference)
        found.append(Mutation(chain_id, reference.accession, kind, position, number, original, residues))
    return found + list(_unlisted_tags(chain_id, sequence, origin.references, found))


def _runs(origin: Origin) -> Iterator[tuple[MutationKind, list[Difference]]]:
    # Older entries call the changes of a declared mutant conflicts.
    counts_conflicts = origin.molecule.is_mutant and not any(
        _ENGINEERED.search(details.upper()) for details in {each.details for each in origin.differences}
    )
    run: list[Difference] = []
    run_kind = None
    for each in origin.differences:
        kind = _kind(each.details, bool(each.residue), bool(each.original), counts_conflicts)
        if kind != run_kind or not (run and _continues(kind, run[-1], each)):
            if run_kind:
                yield run_kind, run
            run = []
            run_kind = kind
        run.append(each)
    if run_kind:
        yield run_kind, run


@lru_cache(1024)
def _kind(details: str, has_residue: bool, has_original: bool, counts_conflicts: bool) -> MutationKind | None:
    """None for what nobody engineered: a natural variant, a modified residue, the starting methionine."""
    details = details.upper()
    is_meant = _ENGINEERED.search(details) or (counts_conflicts and _UNEXPLAINED.search(details))
    if not has_residue:
        return "deletion" if has_original and (is_meant or "DELET" in details) else None
    if _TAG.search(details):
        return "tag"
    if "LINKER" in details:
        return "linker"
    if has_original:
        return "substitution" if is_meant else None
    return "insertion" if is_meant or "INSERT" in details else None


def _continues(kind: MutationKind | None, last: Difference, following: Difference) -> bool:
    if kind == "deletion":
        return last.uniprot_position is not None and following.uniprot_position == last.uniprot_position + 1
    if kind == "substitution" or last.position is None or following.position is None:
        return False
    return following.position == last.position + 1


@lru_cache(1024)
def _letter(name: str) -> str:
    letter = residue_letter(name).upper() if name else ""
    return letter if letter.isalpha() or not name else "X"


def _locate(sequence: str, residues: str, estimate: int) -> int:
    """Where the residues stand, at or near the estimate."""
    for shift in _SHIFTS:
        if estimate + shift >= 0 and sequence.startswith(residues, estimate + shift):
            return estimate + shift
    if sequence.count(residues) == 1:
        return sequence.index(residues)
    return max(min(estimate, len(sequence) - len(residues)), 0)


def _nearest(references: Sequence[Reference], position: int | None, accession: str) -> Reference:
    if position is None or len(references) == 1:
        return next((each for each in references if each.accession == accession), references[0])
    return min(references, key=lambda each: max(each.start - position, position + 1 - each.stop))


def _uniprot_position(difference: Difference, position: int | None, reference: Reference) -> int | None:
    """The header's, unless it gives none or that of another accession; then counted from the stretch's start."""
    if difference.uniprot_position is not None and difference.accession == reference.accession:
        return difference.uniprot_position
    if position is None or reference.uniprot_start is None or not reference.start <= position <= reference.stop:
        return None
    number = reference.uniprot_start + position - reference.start
    return number if difference.original else number - 1


def _unlisted_tags(
    chain_id: str, sequence: str, references: Sequence[Reference], listed: Sequence[Mutation]
) -> Iterator[Mutation]:
    """Ends that are no part of a protein and hold a known tag. Some entries list no differences for them."""
    last = max(references, key=lambda each: each.stop)
    for start, stop, reference in ((0, references[0].start, references[0]), (last.stop, len(sequence), last)):
        is_tag = stop - start <= MAX_UNLISTED_TAG and _AFFINITY_TAG.search(sequence, start, stop)
        if is_tag and not any(each.position is not None and start <= each.position < stop for each in listed):
            yield Mutation(chain_id, reference.accession, "tag", start, None, "", sequence[start:stop])

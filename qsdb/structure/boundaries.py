"""Where one chain ends and the next begins among residues that share a chain id, or have none, in either format.

A chain can end only at a break in the backbone. These rules are not asked about residues that fit the sequence
which the file declares for them.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum, auto
from itertools import pairwise
from typing import Literal, NamedTuple

import numpy as np

from qsdb.errors import InputError
from qsdb.sequence.align import MAX_LENGTH, align
from qsdb.structure.atoms import Residues
from qsdb.structure.residues import NUCLEOTIDE, OTHER, packed

Breaks = Literal["split", "join"]

# Å between the Cα atoms, or the C3′ atoms, of bonded residues: at full stretch, and the most that is no break.
_STEP, _BREAK = 3.8, 4.5
_NUCLEOTIDE_STEP, _NUCLEOTIDE_BREAK = 7.5, 8.5

_GAP_TRICK = 199  # numbers skipped; predictors of single chains are given a complex with 200 between its chains
_LONG_JUMP = 30  # numbers skipped, as in the same trick with other offsets
_LONG_BREAK = 15.0  # Å; a fusion partner, which is often numbered from 1001, is attached more closely
_MIN_MATCH = 40  # alignment score, which some ten identical residues reach

_END_ATOMS = [packed(name) for name in ("OXT", "OT2", "OC2")]
_CAPS = [packed(name) for name in ("NME", "NMA", "NH2", "NHE", "ACE")]
_SUGAR_ATOMS = [packed("C3'"), packed("C3*")]


@dataclass(frozen=True)
class Settlement:
    """What decides a break that may be a missing loop: the user's word, or else another structure's chains."""

    breaks: Breaks | None = None
    like: Sequence[str] = ()  # the sequences of those chains

    def __post_init__(self) -> None:
        if self.breaks not in (None, "split", "join"):
            raise InputError(f"breaks cannot be {self.breaks!r}; choose from: split, join")


class Verdict(Enum):
    LOOP = auto()
    END = auto()
    LIKELY_LOOP = auto()
    LIKELY_END = auto()


class Break(NamedTuple):
    at: int  # the first residue after it, as an index in the backbone
    distance: float
    skipped: int  # residue numbers
    can_bridge: bool  # whether the residues that the numbering lacks could span it, with one to spare


class Backbone(NamedTuple):
    """The amino acids and nucleotides among some residues."""

    places: np.ndarray  # index in those residues
    rows: np.ndarray  # index in all residues
    atoms: np.ndarray  # Cα or C3′
    is_nucleotide: np.ndarray


def split_chains(
    residues: Residues, rows: np.ndarray, name: str, settlement: Settlement, *, is_experimental: bool
) -> tuple[list[np.ndarray], list[str]]:
    """The rows of each chain among residues `rows`, whose chain id is `name`; and a note on each doubtful break."""
    backbone = _backbone(residues, rows)
    breaks = _breaks(residues, backbone)
    if not breaks:
        return [rows], []
    verdicts = _judge(residues, rows, backbone, breaks, is_named=bool(name))
    if not is_experimental:
        verdicts = _judge_jumps(breaks, verdicts, is_predicted=_looks_predicted(residues, backbone))
    sequence = residues.letters[backbone.rows].tobytes().decode()
    verdicts = _settle(sequence, breaks, verdicts, settlement)
    cuts, notes = [], []
    for each, verdict in zip(breaks, verdicts, strict=True):
        where = f"a break of {each.distance:.0f} Å after residue {residues.numbers[backbone.rows[each.at - 1]]}"
        if verdict in (Verdict.END, Verdict.LIKELY_END):
            cuts.append(backbone.places[each.at])
        if verdict is Verdict.LIKELY_END:
            notes.append(
                f"chain {name or 'with no id'} has {where}, where its numbers jump, and is read as two chains; "
                "if it is a missing loop, pass --breaks join"
            )
        elif verdict is Verdict.LIKELY_LOOP and not (name or each.can_bridge or _has_marks(residues, backbone)):
            raise InputError(
                f"it has no chain ids, and nothing says whether {where} starts a new chain; "
                "add chain ids or TER records, or pass --breaks split or --breaks join"
            )
        elif verdict is Verdict.LIKELY_LOOP:
            notes.append(
                f"chain {name or 'with no id'} has {where}, which is read as a missing loop; "
                "if a new chain starts there, pass --breaks split"
            )
    return np.split(rows, cuts), notes


def _backbone(residues: Residues, rows: np.ndarray) -> Backbone:
    atoms, owners = residues.atoms_of(rows)
    names, letters = residues.atom_names[atoms], residues.letters[rows]
    is_nucleotide = letters == ord(NUCLEOTIDE)
    is_amino_acid = (letters != ord(OTHER)) & ~is_nucleotide
    is_amino_acid[owners[names == packed("N")]] = True
    is_anchor = np.where(is_nucleotide[owners], np.isin(names, _SUGAR_ATOMS), names == packed("CA"))
    is_anchor &= (is_amino_acid | is_nucleotide)[owners] & (np.abs(residues.xyz[atoms, 0]) < 9999)
    places, firsts = np.unique(owners[is_anchor], return_index=True)
    anchors = atoms[is_anchor][firsts]
    is_bonded = _steps(residues, anchors) < np.where(is_nucleotide[places[1:]], _NUCLEOTIDE_BREAK, _BREAK)
    is_kept = ~residues.is_hetero[rows[places]]  # a free amino acid is a ligand
    is_kept[1:] |= is_bonded
    is_kept[:-1] |= is_bonded
    places = places[is_kept]
    return Backbone(places, rows[places], anchors[is_kept], is_nucleotide[places])


def _steps(residues: Residues, atoms: np.ndarray) -> np.ndarray:
    return np.linalg.norm(np.diff(residues.xyz[atoms], axis=0), axis=1)


def _breaks(residues: Residues, backbone: Backbone) -> list[Break]:
    distances, is_nucleotide = _steps(residues, backbone.atoms), backbone.is_nucleotide[1:]
    advances = np.diff(residues.numbers[backbone.rows].astype(np.int64))
    is_break = distances > np.where(is_nucleotide, _NUCLEOTIDE_BREAK, _BREAK)
    is_break |= is_nucleotide != backbone.is_nucleotide[:-1]
    is_break |= (advances < 0) & (np.diff(residues.ter_counts[backbone.atoms]) != 0)  # two ends may lie close
    can_bridge = distances <= np.where(is_nucleotide, _NUCLEOTIDE_STEP, _STEP) * (np.maximum(advances, 1) + 1)
    return [
        Break(k + 1, float(distances[k]), int(advances[k]) - 1, bool(can_bridge[k]))
        for k in np.flatnonzero(is_break).tolist()
    ]


def _judge(
    residues: Residues, rows: np.ndarray, backbone: Backbone, breaks: list[Break], *, is_named: bool
) -> list[Verdict]:
    """What the file's own marks say of each break."""
    keys, places = residues.keys(backbone.rows).tolist(), backbone.places
    segments, ter_counts = residues.segments[backbone.atoms], residues.ter_counts[backbone.atoms]
    # Segments that change along an unbroken backbone are domains, or other data in those columns.
    segment_starts = set((np.flatnonzero(segments[1:] != segments[:-1]) + 1).tolist())
    if not segment_starts <= {each.at for each in breaks}:
        segment_starts = set()
    verdicts, seen = [], set(keys[: breaks[0].at])
    for each, stop in zip(breaks, [*(each.at for each in breaks[1:]), len(keys)], strict=True):
        at, last = each.at, backbone.rows[each.at - 1]
        has_end_atom = np.isin(residues.atom_names[residues.starts[last] : residues.starts[last + 1]], _END_ATOMS).any()
        has_cap = np.isin(residues.names[rows[places[at - 1] : places[at]]], _CAPS).any()
        has_ter = ter_counts[at] != ter_counts[at - 1]
        is_end = (
            not seen.isdisjoint(keys[at:stop])
            or at in segment_starts
            or backbone.is_nucleotide[at] != backbone.is_nucleotide[at - 1]
            or (has_end_atom and not each.can_bridge)
            # Within a named chain, programs also put these at missing loops.
            or (not is_named and (has_ter or has_cap or has_end_atom))
        )
        if is_end:
            seen.clear()
        seen.update(keys[at:stop])
        verdicts.append(Verdict.END if is_end else Verdict.LOOP if each.can_bridge else Verdict.LIKELY_LOOP)
    return verdicts


def _judge_jumps(breaks: list[Break], verdicts: list[Verdict], *, is_predicted: bool) -> list[Verdict]:
    """A predicted model has no missing loops, so if all of its gaps are long jumps in numbering, they may be ends."""
    gaps = [each for each, verdict in zip(breaks, verdicts, strict=True) if verdict is Verdict.LOOP]
    if any(0 < each.skipped < _LONG_JUMP for each in gaps):
        return verdicts

    def judge(gap: Break) -> Verdict:
        if gap.skipped in (_GAP_TRICK, _GAP_TRICK + 1):
            return Verdict.LIKELY_END
        if gap.distance < _LONG_BREAK:
            return Verdict.LOOP
        if gap.skipped > _GAP_TRICK:
            return Verdict.LIKELY_END if is_predicted else Verdict.LIKELY_LOOP
        return Verdict.LIKELY_LOOP if is_predicted and gap.skipped >= _LONG_JUMP else Verdict.LOOP

    return [judge(each) if old is Verdict.LOOP else old for each, old in zip(breaks, verdicts, strict=True)]


def _looks_predicted(residues: Residues, backbone: Backbone) -> bool:
    """Predictors write one confidence for each residue, or nothing, where experiments have a B-factor for each atom."""
    atoms, owners = residues.atoms_of(backbone.rows)
    return bool((residues.b_factors[atoms] == residues.b_factors[backbone.atoms][owners]).mean() > 0.9)


def _settle(sequence: str, breaks: list[Break], verdicts: list[Verdict], settlement: Settlement) -> list[Verdict]:
    """The verdicts, with those that are only likely made certain wherever the settlement can."""
    settled, start = list(verdicts), 0
    open_breaks = [k for k, verdict in enumerate(verdicts) if verdict is not Verdict.LOOP]
    edges = pairwise([*(breaks[k].at for k in open_breaks), len(sequence)])
    for k, (at, stop) in zip(open_breaks, edges, strict=True):
        if verdicts[k] is not Verdict.END and settlement.breaks:
            settled[k] = Verdict.END if settlement.breaks == "split" else Verdict.LOOP
        elif verdicts[k] is not Verdict.END and settlement.like and stop - start <= MAX_LENGTH:
            settled[k] = _compare(sequence[start:at], sequence[at:stop], settlement.like) or verdicts[k]
        if settled[k] in (Verdict.END, Verdict.LIKELY_END):
            start = at
    return settled


def _compare(before: str, after: str, chains: Sequence[str]) -> Verdict | None:
    """A loop if one of the chains runs through both sides of a break, and an end if each side is a chain of its own."""

    def match(piece: str) -> int:
        return max(align(piece, chain).score for chain in set(chains))

    weaker, stronger = sorted((match(before), match(after)))
    if weaker < _MIN_MATCH:
        return None
    if match(before + after) > stronger + weaker / 4:
        return Verdict.LOOP
    return Verdict.END if len(chains) > 1 else None


def _has_marks(residues: Residues, backbone: Backbone) -> bool:
    """Whether the file marks any end among these residues, so that a break with no mark means none."""
    return bool(np.ptp(residues.ter_counts[backbone.atoms]) or np.ptp(residues.segments[backbone.atoms]))

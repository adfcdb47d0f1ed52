"""A complex's QS clusters, turned into the rows of its states."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, NamedTuple, Self

from qsdb.states.names import hashed_id, state_label

if TYPE_CHECKING:
    from qsdb.states.shapes import Shape

Row = dict[str, Any]

_BORDERLINE = 0.4  # a QS-score so near the threshold that two states may be one that flexes


@dataclass(frozen=True, eq=False)
class Member:
    """An assembly, or a monomer within one."""

    assembly_id: str
    entry_id: str
    cluster_id: str
    crystal_form: str
    age: str  # sorts the oldest first
    stoichiometry: str
    symmetry: str | None
    chain_count: int
    accessions: list[str]
    partners: list[str]
    confidence: float | None
    weight: float  # of its support
    is_best: bool
    is_confident: bool
    copies: dict[str, int]  # of each protein
    proteins: dict[int, str]  # by chain index, for the identified chains
    first_chain_id: str
    is_deposited: bool = True

    @classmethod
    def from_row(cls, row: Mapping[str, Any]) -> Self:
        """From a member in `states/items`."""
        chains = [each for each in row["chains"] if each["protein_id"]] or row["chains"]
        copies: Counter[str] = Counter()
        for each in chains:
            copies[each["protein_id"] or ""] += each["copies"]
        return cls(
            **{name: value for name, value in row.items() if name in cls.__dataclass_fields__},
            copies=copies,
            proteins={each["chain_index"]: each["protein_id"] for each in chains if each["protein_id"]},
            first_chain_id=chains[0]["chain_id"],
        )

    @property
    def is_support(self) -> bool:
        return self.is_best and self.is_confident

    @property
    def size(self) -> int:
        return sum(self.copies.values())

    def as_monomer(self) -> Self:
        shape: Row = {"stoichiometry": "A", "symmetry": "C1", "chain_count": 1, "copies": dict.fromkeys(self.copies, 1)}
        return replace(self, **shape, is_best=True, is_deposited=False)


class Complex(NamedTuple):
    complex_id: str
    name: str
    partner_names: Mapping[str, str]
    groups: list[list[Member]]  # its QS clusters, the best attested first
    shapes: "list[Shape]"  # one for each, if there are several


def attested_first(groups: Iterable[list[Member]]) -> list[list[Member]]:
    return sorted(groups, key=_attestation)


def complex_rows(found: Complex) -> dict[str, list[Row]]:
    """By table."""
    states, relations = _merged(_settled(found))
    ids = [_state_id(members) for members in states]
    swapped = {each["state_a"] for each in relations if each["relation"] == "domain-swapped"}
    rows = [_state_row(found, members, id, id in swapped) for members, id in zip(states, ids, strict=True)]
    _name_states(rows, states, found.name)
    placed = [(member, id) for members, id in zip(states, ids, strict=True) for member in members]
    tables = {
        "complexes": [_complex_row(found, [member for member, _ in placed], rows, relations)],
        "states": rows,
        "state_relations": relations,
        "protein_states": [row for pair in zip(states, ids, strict=True) for row in _protein_rows(*pair)],
        "assembly_states": [
            _fields(member, "assembly_id", "entry_id", "is_support") | {"state_id": id}
            for member, id in placed
            if member.is_deposited
        ],
        "state_support": [
            _fields(member, "entry_id", "assembly_id", "is_deposited", "confidence") | {"state_id": id}
            for member, id in placed
            if member.is_support
        ],
    }
    return {table: [row | {"complex_id": found.complex_id} for row in rows] for table, rows in tables.items()}


def _settled(found: Complex) -> Complex:
    """With the doubtful best assemblies that count all the same, and without the doubtful monomers that do not.

    A chain that keeps a part which a supported state swaps is in another state, whichever assembly it makes.
    """
    if not found.shapes:
        return found
    from qsdb.states.swapping import only_unswapped

    groups = list(found.groups)
    supported = [k for k, group in enumerate(groups) if any(each.is_support for each in group)]
    doubtful = [k for k, group in enumerate(groups) if k not in supported and any(each.is_best for each in group)]
    if (k := only_unswapped(found.shapes, supported, doubtful)) is not None:
        groups[k] = [replace(each, is_confident=True) for each in groups[k]]
    kept = [k for k, group in enumerate(groups) if group[0].is_deposited or group[0].is_support]
    kept.sort(key=lambda k: _attestation(groups[k]))
    return found._replace(groups=[groups[k] for k in kept], shapes=[found.shapes[k] for k in kept])


def _merged(found: Complex) -> tuple[list[list[Member]], list[Row]]:
    """The members of each state, the best attested first, and the rows of `state_relations`."""
    if not found.shapes:
        return found.groups, []
    from qsdb.states.merging import merge_shapes  # the sender has no need of the kernels
    from qsdb.states.relations import relate

    states: dict[int, list[Member]] = defaultdict(list)
    for group, leader in zip(found.groups, merge_shapes(found.shapes), strict=True):
        states[leader] += group
    leaders = sorted(states, key=lambda leader: _attestation(states[leader]))
    ids = [_state_id(states[leader]) for leader in leaders]
    relations = [
        {"state_a": ids[a], "state_b": ids[b], "relation": kind, "qs_global": qs_global, "qs_best": qs_best}
        for a, b, kind, qs_global, qs_best in relate([found.shapes[leader] for leader in leaders])
    ]
    return [states[leader] for leader in leaders], relations


def _attestation(members: Sequence[Member]) -> tuple[float, int, int, str]:
    """Sorts the best attested first."""
    return -_evidence(members), -len({each.crystal_form for each in members}), -len(members), members[0].assembly_id


def _evidence(members: Sequence[Member]) -> float:
    forms: dict[str, float] = defaultdict(float)
    for each in members:
        if each.is_support:
            forms[each.crystal_form] = max(forms[each.crystal_form], each.weight)
    return round(sum(forms.values(), 0.0), 3)


def _state_id(members: Sequence[Member]) -> str:
    oldest = min(members, key=lambda each: (not each.is_deposited, each.age))
    return hashed_id("q", oldest.assembly_id if oldest.is_deposited else f"one chain of {oldest.assembly_id}")


def _example(members: Sequence[Member]) -> Member:
    return next((each for each in members if each.is_deposited), members[0])


def _state_row(found: Complex, members: Sequence[Member], state_id: str, is_swapped: bool) -> Row:
    example = _example(members)
    partners = sorted({found.partner_names[each] for each in example.partners})
    supporters = [each for each in members if each.is_support]
    return _fields(example, "stoichiometry", "symmetry", "chain_count") | {
        "state_id": state_id,
        "label": state_label(example.stoichiometry, example.chain_count, is_swapped=is_swapped, partners=partners),
        "partners": partners,
        "example_assembly_id": example.assembly_id,
        "example_chain_id": None if example.is_deposited else example.first_chain_id,
        "entry_count": len({each.entry_id for each in members}),
        "crystal_form_count": len({each.crystal_form for each in members}),
        "supporting_entry_count": len(supporters),
        "supporting_form_count": len({each.crystal_form for each in supporters}),
        "evidence": _evidence(members),
        "is_supported": bool(supporters),
    }


def _name_states(rows: Sequence[Row], states: Sequence[Sequence[Member]], complex_name: str) -> None:
    """Where labels are alike, add their examples; but a supported state yields to no unsupported one."""
    supported = Counter(row["label"] for row in rows if row["is_supported"])
    everyone = Counter(row["label"] for row in rows)
    for row, members in zip(rows, states, strict=True):
        if (supported if row["is_supported"] else everyone)[row["label"]] > 1:
            example = _example(members)
            row["label"] += f" as in {example.entry_id if row['is_supported'] else example.assembly_id}"
        row["name"] = f"{complex_name}, {row['label']}"


def _complex_row(found: Complex, members: Sequence[Member], states: Sequence[Row], relations: Sequence[Row]) -> Row:
    by_id = {state["state_id"]: state for state in states}
    return {
        "name": found.name,
        "accessions": sorted({accession for each in members for accession in each.accessions}),
        "cluster_ids": sorted({each.cluster_id for each in members}),
        "protein_count": len({protein for each in members for protein in each.copies}),
        "entry_count": len({each.entry_id for each in members}),
        "supporting_entry_count": sum(each.is_support for each in members),
        "state_count": len(states),
        "supported_state_count": sum(state["is_supported"] for state in states),
        "evidence": max((_pair_evidence(each, by_id) for each in relations), default=0.0),
    }


def _pair_evidence(relation: Row, states: Mapping[str, Row]) -> float:
    """That two related states both exist, and differ by more than their partners."""
    pair = states[relation["state_a"]], states[relation["state_b"]]
    if relation["relation"] == "other partners":
        return 0.0
    if relation["relation"] == "domain-swapped":  # which no lattice can feign
        return float(min(each["supporting_form_count"] for each in pair))
    is_borderline = relation["relation"] == "another geometry" and relation["qs_global"] >= _BORDERLINE
    return min(each["evidence"] for each in pair) / (2 if is_borderline else 1)


def _protein_rows(members: Sequence[Member], state_id: str) -> list[Row]:
    entries = defaultdict(set)
    supporters: Counter[str] = Counter()
    for member in members:
        for accession in member.accessions:
            entries[accession].add(member.entry_id)
            supporters[accession] += member.is_support
    return [
        {
            "accession": accession,
            "state_id": state_id,
            "entry_count": len(own),
            "supporting_entry_count": supporters[accession],
            "is_supported": supporters[accession] > 0,
        }
        for accession, own in entries.items()
    ]


def _fields(member: Member, *names: str) -> Row:
    return {name: getattr(member, name) for name in names}

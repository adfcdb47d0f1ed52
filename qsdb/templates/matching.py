"""Which chains of an assembly stand for which query sequences, by the three rules of Bertoni et al. 2017.

Every query sequence has a homologous chain, no two use overlapping parts of one chain, and the chains are connected:
by contacts, or through a nucleic acid.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from qsdb.components import components
from qsdb.scoring.graph import Graph, Member
from qsdb.structure.contacts import Interface
from qsdb.templates.hits import Hit, Hits

PARALOGUE_SHARE = 0.6  # of the best chain's bits; a weaker homologue is a partner, as β is to haemoglobin α
MAX_SHARED = 0.2  # of the shorter of two parts of one chain: alignments overrun the ends of domains


class Subunit(NamedTuple):
    """A chain copy, or a part of one, that stands for a query sequence."""

    copy_id: str
    chain_index: int
    query_index: int
    hit: Hit


@dataclass(frozen=True, eq=False)
class Match:
    subunits: list[Subunit]
    graph: Graph  # of the subunits in that order, with the query's sequences and numbering
    neighbours: list[int]  # the indexes of the other chains that touch them

    @cached_property
    def best_subunits(self) -> list[Subunit]:
        """For each query sequence."""
        best = {unit.query_index: unit for unit in sorted(self.subunits, key=lambda unit: unit.hit.bits)}
        return [best[index] for index in range(len(best))]


class _Layout(NamedTuple):
    units: list[Subunit]
    member_of: list[int]  # for each unit, a number that those of one chain and one hit share
    interfaces: list[Interface]
    edges: list[tuple[int, int, int]]
    pieces: list[list[int]]  # the units that are connected


def match_assembly(
    graph: Graph, sequences: Sequence[str], hits: Sequence[Hits], own_contacts: Callable[[int], Interface]
) -> Match | None:
    """The assembly as a template, or None if it is none.

    `own_contacts` gives a chain's contacts with itself, and is called only for a chain that fuses query sequences.
    """
    units, member_of, interfaces, edges, pieces = _lay_out(graph, hits, own_contacts)
    complete = [piece for piece in pieces if len({units[k].query_index for k in piece}) == len(sequences)]
    if not complete:
        return None
    kept = max(complete, key=lambda piece: (len(piece), sum(units[k].hit.bits for k in piece)))
    place = {node: index for index, node in enumerate(kept)}
    renumbered = {}
    for member, unit in {member_of[k]: units[k] for k in kept}.items():
        observed = unit.hit.inverse[graph.members[unit.chain_index].positions]
        renumbered[member] = Member(sequences[unit.query_index], observed[observed >= 0])
    return Match(
        [units[k] for k in kept],
        Graph(
            members=renumbered,
            interfaces=dict(enumerate(interfaces)),
            copies=np.array([member_of[k] for k in kept]),
            types=np.array([units[k].query_index for k in kept]),
            copy_ids=[units[k].copy_id for k in kept],
            edges=np.array([(place[a], place[b], i) for a, b, i in edges if a in place], np.int32).reshape(-1, 3),
            has_screw=graph.has_screw,
            is_helical=graph.is_helical and len(kept) > len(sequences),
        ),
        _neighbours(graph, {units[k].copy_id for k in kept}),
    )


def held_together(graph: Graph, hits: Sequence[Hits], own_contacts: Callable[[int], Interface]) -> list[set[int]]:
    """The query sequences in each connected piece of an assembly, which need not have them all."""
    layout = _lay_out(graph, hits, own_contacts)
    return [{layout.units[k].query_index for k in piece} for piece in layout.pieces]


def fused_sequences(hits: Sequence[Hits]) -> set[str]:
    """The deposited sequences that can hold several query sequences side by side."""
    counts = Counter(sequence for found in hits for sequence in found)
    return {sequence for sequence, count in counts.items() if count > 1 and len(_claims(_options(sequence, hits))) > 1}


def _lay_out(graph: Graph, hits: Sequence[Hits], own_contacts: Callable[[int], Interface]) -> _Layout:
    options = {
        chain: _options(member.sequence, hits) if member.is_protein or len(hits) > 1 and not member.is_nucleic else {}
        for chain, member in graph.members.items()
    }
    roles, chains = _assign(graph, options, len(hits)), graph.copies.tolist()
    units = [
        Subunit(graph.copy_ids[copy], chains[copy], query, hit)
        for copy, role in enumerate(roles)
        for query, hit in role.items()
    ]
    members: dict[tuple[int, Hit], int] = {}
    member_of = [members.setdefault((unit.chain_index, unit.hit), len(members)) for unit in units]
    interfaces, edges = _subunit_edges(graph, roles, member_of, own_contacts)
    links = [edge[:2] for edge in edges] + _nucleic_links(graph, roles)
    pieces = defaultdict(list)
    for node, label in enumerate(components(np.array(links), len(units) + len(chains))[: len(units)].tolist()):
        pieces[label].append(node)
    return _Layout(units, member_of, interfaces, edges, list(pieces.values()))


def _options(sequence: str, hits: Sequence[Hits]) -> dict[int, list[Hit]]:
    return {query: found[sequence] for query, found in enumerate(hits) if sequence in found}


def _subunit_edges(
    graph: Graph, roles: list[dict[int, Hit]], member_of: list[int], own_contacts: Callable[[int], Interface]
) -> tuple[list[Interface], list[tuple[int, int, int]]]:
    """The interfaces in the query's numbering, and an edge for each pair of subunits whose aligned residues touch."""
    nodes = [(copy, query) for copy, role in enumerate(roles) for query in role]
    number = {node: index for index, node in enumerate(nodes)}
    links: list[tuple[int, int, int | None]] = [*map(tuple, graph.edges.tolist())]
    links += [(copy, copy, None) for copy, role in enumerate(roles) if len(role) > 1]
    known: dict[tuple[int | None, int, int], int] = {}
    interfaces: list[Interface] = []
    edges = []
    for a, b, index in links:
        for x, first in roles[a].items():
            for y, second in roles[b].items():
                ends = number[a, x], number[b, y]
                if index is None and x >= y:
                    continue
                if (key := (index, member_of[ends[0]], member_of[ends[1]])) not in known:
                    known[key] = len(interfaces)
                    source = own_contacts(int(graph.copies[a])) if index is None else graph.interfaces[index]
                    interfaces.append(_renumbered(source, key[1], key[2], first, second))
                if len(interfaces[known[key]].distances):
                    edges.append((*ends, known[key]))
    return interfaces, edges


def _nucleic_links(graph: Graph, roles: list[dict[int, Hit]]) -> list[tuple[int, int]]:
    """From each strand to the strands and the aligned residues that touch it. Strands follow the subunits."""
    is_nucleic = [graph.members[chain].is_nucleic for chain in graph.copies.tolist()]
    if not any(is_nucleic):
        return []
    firsts = np.cumsum([0, *map(len, roles)]).tolist()
    links = []
    for a, b, index in graph.edges.tolist():
        if is_nucleic[a] and is_nucleic[b]:
            links.append((firsts[-1] + a, firsts[-1] + b))
        elif is_nucleic[a] or is_nucleic[b]:
            contacts = graph.interfaces[index]
            copy, strand, touching = (b, a, contacts.positions_b) if is_nucleic[a] else (a, b, contacts.positions_a)
            for node, hit in enumerate(roles[copy].values(), firsts[copy]):
                if (hit.inverse[touching] >= 0).any():
                    links.append((node, firsts[-1] + strand))
    return links


def _neighbours(graph: Graph, copy_ids: set[str]) -> list[int]:
    if len(copy_ids) == len(graph.copy_ids):
        return []
    ends = graph.edges[:, :2]
    is_inside = np.array([copy_id in copy_ids for copy_id in graph.copy_ids])[ends]
    return sorted(set(graph.copies[ends[~is_inside & is_inside[:, ::-1]]].tolist()))


def _assign(graph: Graph, options: dict[int, dict[int, list[Hit]]], count: int) -> list[dict[int, Hit]]:
    """For each copy, the hit of each query sequence that it stands for. A sequence may be left with no copy."""
    chains, types = graph.copies.tolist(), graph.types.tolist()
    claims = {chain: _claims(found) for chain, found in options.items()}
    roles = [dict(claims[chain]) for chain in chains]
    for query in range(count):
        if any(query in role for role in roles):
            continue
        # Its homologues all prefer other query sequences. It takes a type that they can spare, or else shares one.
        offers = []
        for kind in dict.fromkeys(types):
            copies = [k for k, chain in enumerate(chains) if types[k] == kind and query in options[chain]]
            for is_whole, given in ((True, copies), (False, _alternate(graph, copies))):
                left = {other for k, role in enumerate(roles) if k not in given for other in role}
                if given and all(left.issuperset(roles[k]) for k in given):
                    offers.append((is_whole, options[chains[given[0]]][query][0].bits, given))
        for copy in max(offers)[2] if offers else ():
            roles[copy] = {query: options[chains[copy]][query][0]}
    for query in range(count):
        best = max((role[query] for role in roles if query in role), key=lambda hit: hit.bits, default=None)
        for role in roles:
            if best and (hit := role.get(query)) and hit is not best:
                is_same_part = 2 * np.count_nonzero((hit.mapping >= 0) & (best.mapping >= 0)) >= hit.aligned
                if not is_same_part or hit.bits / hit.aligned < PARALOGUE_SHARE * best.bits / best.aligned:
                    del role[query]
    return roles


def _claims(options: dict[int, list[Hit]]) -> dict[int, Hit]:
    """The query sequences that one chain can hold side by side, the best-scoring first."""
    claims: dict[int, Hit] = {}
    for query, hit in sorted(((q, hit) for q, parts in options.items() for hit in parts), key=lambda o: -o[1].bits):
        if query not in claims and not any(_overlap(hit, other) for other in claims.values()):
            claims[query] = hit
    return claims


def _overlap(a: Hit, b: Hit) -> bool:
    return bool(np.count_nonzero((a.inverse >= 0) & (b.inverse >= 0)) > MAX_SHARED * min(a.aligned, b.aligned))


def _alternate(graph: Graph, copies: list[int]) -> list[int]:
    """One copy of each pair, when copies are paired off by their largest interfaces."""
    free, chosen = set(copies), []
    for a, b, _ in sorted(graph.edges.tolist(), key=lambda edge: -len(graph.interfaces[edge[2]].distances)):
        if a in free and b in free:
            free -= {a, b}
            chosen.append(max(a, b))
    return chosen or copies[1::2]


def _renumbered(interface: Interface, member_a: int, member_b: int, first: Hit, second: Hit) -> Interface:
    a, b = first.inverse[interface.positions_a], second.inverse[interface.positions_b]
    kept = (a | b) >= 0
    contacts = a[kept].astype(np.uint16), b[kept].astype(np.uint16), interface.distances[kept]
    return Interface(member_a, member_b, interface.operator, *contacts)

"""The polymer chains of one model: which residues make each, and what it is called."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain as chained
from itertools import count, groupby, product
from operator import attrgetter
from string import ascii_lowercase, ascii_uppercase, digits

import gemmi
import numpy as np

from qsdb.structure.atoms import Residues, parent_letter, read_residues, without_strays
from qsdb.structure.boundaries import Settlement, split_chains
from qsdb.structure.chains import Polymer, cut_chain
from qsdb.structure.ligands import group_ligands
from qsdb.structure.model import Chain, Ligand, Monomer
from qsdb.structure.monomers import read_monomers
from qsdb.structure.residues import NUCLEOTIDE, OTHER, residue_letter
from qsdb.structure.source import Source

_MIN_STRAGGLERS = 3  # residues after a chain's TER record; fewer are ligands

_Others = dict[
    tuple[str, str], list[int]
]  # residues of no polymer, by the id that records call them by, and the author's


@dataclass
class Contents:
    """A model's chains and ligands, and what assembly records need to know of them."""

    chains: list[Chain] = field(default_factory=list)
    index_of: dict[str, int] = field(default_factory=dict)  # by the ids that records call the chains by
    ligands: list[Ligand] = field(default_factory=list)
    ligands_of: dict[str, list[int]] = field(default_factory=dict)  # likewise
    present: set[str] = field(default_factory=set)  # every id that has atoms, or is a ligand's or water's
    declared: set[str] = field(default_factory=set)  # every id that the file gives a sequence
    doubtful: set[int] = field(default_factory=set)  # index in `chains`
    notes: list[str] = field(default_factory=list)

    def add_ligands(self, monomers: Sequence[Monomer], aliases: Iterable[str], auth_id: str, source: Source) -> None:
        ligands = group_ligands(monomers, auth_id, source.component_names)
        for alias in aliases:
            self.ligands_of.setdefault(alias, []).extend(range(len(self.ligands), len(self.ligands) + len(ligands)))
        self.ligands += ligands


@dataclass
class _Group:
    """The residues that a file puts under one chain id."""

    auth_chain_id: str
    polymer: Polymer
    rows: list[int] = field(default_factory=list)
    aliases: set[str] = field(default_factory=set)


def read_polymers(structure: gemmi.Structure, source: Source, min_length: int, settlement: Settlement) -> Contents:
    """The chains of a structure that holds one of the source's models. The structure is used up."""
    found = Contents()
    structure.remove_waters()
    if not len(structure) or not structure[0].count_atom_sites():
        return found
    parents = {each.res_id.name: each.parent_comp_id for each in source.structure.mod_residues}
    groups, others = _group(structure, source, parents, found)
    residues = read_residues(structure, source, parents)
    all_rows = [np.array(group.rows) for group in groups.values()]
    residues, strays = without_strays(residues, all_rows)
    if strays:
        found.notes.append(f"atoms that lie far from their chain are left out: {strays}")
    fresh_ids = _unused_ids(found.present | {group.auth_chain_id for group in groups.values()})
    is_experimental = dict(source.structure.info).get("_exptl.method", "THEORETICAL MODEL") != "THEORETICAL MODEL"
    for (chain_id, group), rows in zip(groups.items(), all_rows, strict=True):
        first = len(found.chains)
        names = (chain_id, group.auth_chain_id) if chain_id else (next(fresh_ids),) * 2
        cut = cut_chain(residues, rows, names, group.polymer, min_length)
        cuts, doubts = [cut], list[str]()
        if not cut.fits:
            own = residues
            if cut.repeats:
                own = residues.in_file_order(rows)
                rows = np.arange(len(own.names))
            pieces, doubts = split_chains(own, rows, chain_id, settlement, is_experimental=is_experimental)
            if len(pieces) > 1:
                all_names = [names, *((next(fresh_ids),) * 2 for _ in pieces[1:])]
                cuts = [
                    cut_chain(own, piece, piece_names, group.polymer, min_length, realign=True)
                    for piece, piece_names in zip(pieces, all_names, strict=True)
                ]
        for each in cuts:
            each.check()
            found.add_ligands(each.ligands, group.aliases, group.auth_chain_id, source)
            if each.is_unobserved:
                found.notes.append(f"chain {group.auth_chain_id} is left out, since its atoms have occupancy 0")
            elif each.chain:
                found.chains.append(each.chain)
        if len(found.chains) > first:
            found.index_of |= dict.fromkeys(group.aliases, first)
        if len(cuts) > 1:
            found.declared -= group.aliases
        if doubts:
            found.doubtful.update(range(first, len(found.chains)))
            found.notes += doubts[:3] + ([f"and {len(doubts) - 3} more such breaks"] if len(doubts) > 3 else [])
    _add_ligands(found, residues, others, source)
    return found


def _add_ligands(found: Contents, residues: Residues, others: _Others, source: Source) -> None:
    """They are read all at once, each marked by the place of its ids in `others`."""
    if not others:
        return
    ids, auth_ids = list(others), {auth_id: number for number, (_, auth_id) in enumerate(others)}
    places = [place for place, rows in enumerate(others.values()) for _ in rows]
    chains = np.array([auth_ids[ids[place][1]] for place in places])
    monomers = read_monomers(residues, np.array(list(chained.from_iterable(others.values()))), places, chains)
    for place, own in groupby(monomers, attrgetter("position")):
        alias, auth_id = ids[place]
        found.add_ligands([each._replace(position=-1) for each in own], [alias], auth_id, source)


def _group(
    structure: gemmi.Structure, source: Source, parents: dict[str, str], found: Contents
) -> tuple[dict[str, _Group], _Others]:
    """By chain id, the residues that may be a polymer's; and the rest. Fills `found.present` and `found.declared`."""
    sequences = {entity.name: _letters(entity.full_sequence, parents) for entity in structure.entities}
    has_sequences = any(sequences.values())
    if has_sequences:
        structure.add_entity_types()
        structure.assign_subchains()
        if not source.is_mmcif:
            structure.ensure_entities()
        structure.assign_label_seq_id()
    polymers: dict[str, tuple[str, str]] = {}  # by subchain: the entity's name and its sequence
    nucleic = {
        each.name: each.full_sequence for each in structure.entities if NUCLEOTIDE in sequences.get(each.name, "")
    }
    for entity in structure.entities:
        entity_name, subchains = entity.name, entity.subchains
        polymers |= dict.fromkeys(subchains, (entity_name, sequences.get(entity_name, "")))
        if sequences.get(entity_name):
            found.declared.update(subchains if source.is_mmcif else [entity_name])
        elif source.is_mmcif and entity.entity_type != gemmi.EntityType.Polymer:
            found.present.update(subchains)
    groups: dict[str, _Group] = {}
    stragglers: dict[str, list[int]] = {}
    others: _Others = {}
    row = 0
    for chain in structure[0]:
        for span in chain.subchains():
            label, first = span.subchain_id(), span[0]
            rows = range(row, row + len(span))
            row = rows.stop
            alias = label if source.is_mmcif else chain.name
            found.present.add(alias)
            if not has_sequences or first.entity_type == gemmi.EntityType.Polymer:
                entity_name, sequence = polymers.get(label, ("", ""))
                # Label ids mean one chain each only in files that describe their entities.
                chain_id = label if source.is_mmcif and (sequence or not chain.name) else chain.name
                description = source.descriptions.get(entity_name if source.is_mmcif else chain.name, "")
                polymer = Polymer(sequence, description, nucleic.get(entity_name, ()))
                group = groups.setdefault(chain_id, _Group(chain.name or chain_id, polymer))
                group.rows += rows
                group.aliases.add(alias)
            elif not source.is_mmcif and first.het_flag == "A" and residue_letter(first.name) != OTHER:
                stragglers.setdefault(chain.name, []).extend(rows)
            else:
                others.setdefault((alias, chain.name), []).extend(rows)
    for chain_id, more in stragglers.items():  # gemmi takes all that follows a chain's end for ligands
        if len(more) >= _MIN_STRAGGLERS:
            group = groups.setdefault(chain_id, _Group(chain_id, Polymer("", ""), aliases={chain_id}))
            group.rows = sorted(group.rows + more)
        else:
            others.setdefault((chain_id, chain_id), []).extend(more)
    return groups, others


def _letters(monomers: list[str], parents: dict[str, str]) -> str:
    """A declared sequence. Where a place has several residues, as `SER,THR`, the first stands for it."""
    letters = {name: parent_letter(name.partition(",")[0], parents) for name in set(monomers)}
    return "".join(map(letters.__getitem__, monomers))


def _unused_ids(taken: set[str]) -> Iterator[str]:
    symbols = ascii_uppercase + ascii_lowercase + digits
    spellings = chained.from_iterable(product(symbols, repeat=length) for length in count(1))
    return (name for name in map("".join, spellings) if name not in taken)

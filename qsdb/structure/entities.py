"""The entities of a file that is written: its distinct molecules, and the sequences of the polymers among them."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import gemmi

from qsdb.sequence.alphabet import RESIDUE_NAMES, encode
from qsdb.structure.model import Chain, Ligand
from qsdb.structure.nucleotides import nucleotide_name
from qsdb.structure.residues import D_RESIDUE_NAMES


class Molecule(NamedTuple):
    label: str
    content: Chain | Ligand


@dataclass
class _Sequence:
    """An entity's monomers. Where none of its chains has a residue to show, the parent stands for a modified one."""

    names: list[str]
    observed: set[int]
    labels: list[str]


def monomer_names(chain: Chain) -> list[str]:
    """The component id at each place in a chain's deposited sequence."""
    if chain.nucleotides:
        names = [nucleotide_name(letter, chain.is_dna) for letter in chain.nucleotides]
    elif chain.sequence:
        parents = D_RESIDUE_NAMES if chain.sequence.islower() else RESIDUE_NAMES
        names = [parents[code] for code in encode(chain.sequence).tolist()]
    else:
        return [each.name for each in chain.modified]
    for each in chain.modified:
        names[each.position] = each.name
    return names


def add_entities(structure: gemmi.Structure, molecules: Sequence[Molecule]) -> None:
    chains: dict[Chain, list[str]] = {}
    ligands: dict[tuple[str, ...], list[str]] = {}
    for label, content in molecules:
        if isinstance(content, Chain):
            chains.setdefault(content, []).append(label)
        else:
            ligands.setdefault(tuple(each.name for each in content.residues), []).append(label)
    polymers: dict[tuple[str, gemmi.PolymerType], list[_Sequence]] = {}
    for chain, labels in chains.items():
        _join(polymers.setdefault((chain.sequence or chain.nucleotides, _polymer_type(chain)), []), chain, labels)
    for (_, polymer_type), sequences in polymers.items():
        for sequence in sequences:
            entity = _add_entity(structure, gemmi.EntityType.Polymer, sequence.labels)
            entity.polymer_type, entity.full_sequence = polymer_type, sequence.names
    for names, labels in ligands.items():
        _add_entity(structure, gemmi.EntityType.Branched if len(names) > 1 else gemmi.EntityType.NonPolymer, labels)
    structure.add_entity_ids()


def _join(sequences: list[_Sequence], chain: Chain, labels: list[str]) -> None:
    """Give a chain the first of the sequences that has its residues wherever both were observed, or else a new one."""
    names = monomer_names(chain)
    observed = {*chain.positions.tolist(), *(each.position for each in chain.modified)}
    for known in sequences:
        if len(known.names) == len(names) and all(known.names[k] == names[k] for k in known.observed & observed):
            for position in observed - known.observed:
                known.names[position] = names[position]
            known.observed |= observed
            known.labels += labels
            return
    sequences.append(_Sequence(names, observed, labels))


def _add_entity(structure: gemmi.Structure, kind: gemmi.EntityType, labels: list[str]) -> gemmi.Entity:
    entity = gemmi.Entity(str(len(structure.entities) + 1))
    entity.entity_type, entity.subchains = kind, labels
    structure.entities.append(entity)
    return structure.entities[-1]


def _polymer_type(chain: Chain) -> gemmi.PolymerType:
    if chain.nucleotides:
        return gemmi.PolymerType.Dna if chain.is_dna else gemmi.PolymerType.Rna
    if not chain.sequence:
        return gemmi.PolymerType.Other
    return gemmi.PolymerType.PeptideD if chain.sequence.islower() else gemmi.PolymerType.PeptideL

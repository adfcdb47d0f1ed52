"""Writing an assembly with every copy in place, as mmCIF or PDB format."""

from collections.abc import Iterator, Sequence
from itertools import count
from string import ascii_lowercase, ascii_uppercase, digits

import gemmi
import numpy as np

from qsdb.errors import InputError
from qsdb.structure.entities import Molecule, add_entities, monomer_names
from qsdb.structure.model import POLYMER_ATOM_NAMES, Assembly, Chain, Ligand, Monomer
from qsdb.structure.nucleotides import base_letter
from qsdb.structure.residues import NUCLEOTIDE, OTHER, residue_letter

_PDB_CHAIN_IDS = ascii_uppercase + ascii_lowercase + digits
_PDB_MAX_ATOMS = 99_999
_COMPONENT_TYPES = {
    gemmi.PolymerType.PeptideL: "L-peptide linking",
    gemmi.PolymerType.PeptideD: "D-peptide linking",
    gemmi.PolymerType.Dna: "DNA linking",
    gemmi.PolymerType.Rna: "RNA linking",
}
_NUCLEIC = (gemmi.PolymerType.Dna, gemmi.PolymerType.Rna)


def to_gemmi(
    chains: Sequence[Chain], assembly: Assembly, *, name: str, title: str = "", ligands: Sequence[Ligand] = ()
) -> gemmi.Structure:
    """The assembly's polymers, named by their copy ids, with their deposited sequences; and its copies of `ligands`.

    A ligand joins the copy of the chain that its authors filed it under.
    """
    structure, model = gemmi.Structure(), gemmi.Model(1)
    structure.name = "_".join(name.encode("ascii", "replace").decode().split())
    if title:
        structure.info["_struct.title"] = title
    molecules: list[Molecule] = []
    built = {index: _gemmi_chain(chains[index]) for index in set(assembly.chains.tolist())}
    hosts: dict[tuple[str, bytes], int] = {}  # the place in `model` of an author's chain under an operator
    for index, operator, copy_id in zip(assembly.chains.tolist(), assembly.operators, assembly.copy_ids, strict=True):
        if len(built[index]):
            hosts.setdefault((chains[index].auth_chain_id, _key(operator)), len(model))
            model.add_chain(_placed(built[index], operator, copy_id))
            molecules.append(Molecule(copy_id, chains[index]))
    labels = _unused_labels(set(assembly.copy_ids))
    for operator, indexes in assembly.ligands if ligands else ():
        for ligand in map(ligands.__getitem__, indexes.tolist()):
            copy = _placed(_gemmi_ligand(ligand), operator, next(labels))
            molecules.append(Molecule(copy.name, ligand))
            host = hosts.setdefault((ligand.auth_chain_id, _key(operator)), len(model))
            if host < len(model):
                model[host].append_residues(list(copy))
            else:
                model.add_chain(copy)
    structure.add_model(model)
    add_entities(structure, molecules)
    return structure


def mmcif_block(structure: gemmi.Structure) -> gemmi.cif.Block:
    """An mmCIF block with no cell, to which a caller may add categories before `as_string()`."""
    block = structure.make_mmcif_block(gemmi.MmcifOutputGroups(True, cell=False, symmetry=False, auth_all=True))
    # gemmi leaves these empty. Mol* knows a polymer by its components' types, and biotite reads the canonical sequence.
    types = {name: _component_type(name, each) for each in structure.entities for name in set(each.full_sequence)}
    for row in block.find("_chem_comp.", ["id", "type"]):
        row[1] = gemmi.cif.quote(types.get(row.str(0), "non-polymer"))
    if polymers := block.get_mmcif_category("_entity_poly."):
        sequences = {entity.name: _canonical_sequence(entity) for entity in structure.entities}
        polymers["pdbx_seq_one_letter_code_can"] = [sequences[name] for name in polymers["entity_id"]]
        block.set_mmcif_category("_entity_poly.", polymers)
    return block


def pdb_text(structure: gemmi.Structure) -> str:
    """PDB format. Chains are relettered in order if any id is longer than one character."""
    if len(structure[0]) > len(_PDB_CHAIN_IDS) or structure[0].count_atom_sites() > _PDB_MAX_ATOMS:
        raise InputError(f"{structure.name} has too many chains or atoms for PDB format; write it as .cif")
    structure = structure.clone()
    if any(len(chain.name) > 1 for chain in structure[0]):
        for chain, letter in zip(structure[0], _PDB_CHAIN_IDS, strict=False):
            chain.name = letter
    return structure.make_pdb_string(gemmi.PdbWriteOptions(cryst1_record=False))


def _key(operator: np.ndarray) -> bytes:
    return (operator.round(3) + 0.0).tobytes()


def _unused_labels(taken: set[str]) -> Iterator[str]:
    return (label for label in map("L{}".format, count(1)) if label not in taken)


def _placed(chain: gemmi.Chain, operator: np.ndarray, label: str) -> gemmi.Chain:
    copy = chain.clone()
    copy.name = label
    for residue in copy:
        residue.subchain = label
    motion = gemmi.Transform(gemmi.Mat33(operator[:, :3].tolist()), gemmi.Vec3(*operator[:, 3]))
    copy.whole().transform_pos_and_adp(motion)
    return copy


def _component_type(name: str, entity: gemmi.Entity) -> str:
    if name == "GLY":
        return "peptide linking"
    letter = residue_letter(name)
    if letter == NUCLEOTIDE and gemmi.find_tabulated_residue(name).is_standard():
        return "DNA linking" if name.startswith("D") else "RNA linking"
    if letter not in (OTHER, NUCLEOTIDE, "X"):
        return "D-peptide linking" if letter.islower() else "L-peptide linking"
    return _COMPONENT_TYPES.get(entity.polymer_type, "other")


def _canonical_sequence(entity: gemmi.Entity) -> str:
    if entity.polymer_type in _NUCLEIC:
        return "".join(base_letter(name, {}) for name in entity.full_sequence)
    return "".join(map(residue_letter, entity.full_sequence)).upper().replace(OTHER, "X").replace(NUCLEOTIDE, "X")


def _gemmi_chain(chain: Chain) -> gemmi.Chain:
    names = monomer_names(chain)
    residues = {each.position: _gemmi_residue(each) for each in chain.modified}
    atoms = [_atom(name, gemmi.Element(name[0])) for name in POLYMER_ATOM_NAMES]
    starts, codes, xyz, b_factors = (
        a.tolist() for a in (chain.atom_starts, chain.atom_names, chain.xyz, chain.b_factors)
    )
    for k, position in enumerate(chain.positions.tolist()):
        if position in residues:
            continue
        residue = residues[position] = gemmi.Residue()
        residue.name, residue.het_flag = names[position], "A"
        residue.seqid = gemmi.SeqId(int(chain.auth_numbers[k]), chr(chain.insertion_codes[k]))
        for index in range(starts[k], starts[k + 1]):
            atom = atoms[codes[index]]
            atom.pos, atom.b_iso = gemmi.Position(*xyz[index]), b_factors[index]
            residue.add_atom(atom)
    result = gemmi.Chain(chain.chain_id)
    for position, residue in sorted(residues.items()):
        residue.label_seq, residue.entity_type = position + 1, gemmi.EntityType.Polymer
        result.add_residue(residue)
    return result


def _gemmi_ligand(ligand: Ligand) -> gemmi.Chain:
    result = gemmi.Chain(ligand.auth_chain_id)
    for monomer in ligand.residues:
        residue = _gemmi_residue(monomer)
        residue.entity_type = gemmi.EntityType.Branched if len(ligand.residues) > 1 else gemmi.EntityType.NonPolymer
        result.add_residue(residue)
    return result


def _gemmi_residue(monomer: Monomer) -> gemmi.Residue:
    residue = gemmi.Residue()
    known = gemmi.find_tabulated_residue(monomer.name)
    residue.name, residue.het_flag = monomer.name, "A" if known and known.is_standard() else "H"
    residue.seqid = gemmi.SeqId(monomer.auth_number, chr(monomer.insertion_code))
    columns = (monomer.elements.tolist(), monomer.xyz.tolist(), monomer.b_factors.tolist())
    for name, element, xyz, b_factor in zip(monomer.atom_names, *columns, strict=True):
        atom = _atom(name, gemmi.Element(element))
        atom.pos, atom.b_iso = gemmi.Position(*xyz), b_factor
        residue.add_atom(atom)
    return residue


def _atom(name: str, element: gemmi.Element) -> gemmi.Atom:
    atom = gemmi.Atom()
    atom.name, atom.element = name, element
    return atom

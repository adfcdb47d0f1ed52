"""Writing an assembly with every copy in place, as mmCIF or PDB format."""

from collections.abc import Sequence
from string import ascii_lowercase, ascii_uppercase, digits

import gemmi

from qsdb.errors import InputError
from qsdb.sequence.alphabet import RESIDUE_NAMES, encode
from qsdb.structure.model import ATOM_NAMES, Assembly, Chain
from qsdb.structure.residues import D_RESIDUE_NAMES, residue_letter

_PDB_CHAIN_IDS = ascii_uppercase + ascii_lowercase + digits
_PDB_MAX_ATOMS = 99_999


def to_gemmi(chains: Sequence[Chain], assembly: Assembly, *, name: str, title: str = "") -> gemmi.Structure:
    """The assembly's amino-acid chains, named by their copy ids, with their deposited sequences."""
    structure, model = gemmi.Structure(), gemmi.Model(1)
    structure.name = "_".join(name.encode("ascii", "replace").decode().split())
    if title:
        structure.info["_struct.title"] = title
    entities: dict[str, list[str]] = {}
    built: dict[int, gemmi.Chain] = {}
    for index, operator, copy_id in zip(assembly.chains.tolist(), assembly.operators, assembly.copy_ids, strict=True):
        if not len(chains[index].xyz):
            continue
        if index not in built:
            built[index] = _gemmi_chain(chains[index])
        copy = model.add_chain(built[index])
        copy.name = copy_id
        for residue in copy:
            residue.subchain = copy_id
        motion = gemmi.Transform(gemmi.Mat33(operator[:, :3].tolist()), gemmi.Vec3(*operator[:, 3]))
        copy.whole().transform_pos_and_adp(motion)
        entities.setdefault(chains[index].sequence, []).append(copy_id)
    structure.add_model(model)
    for number, (sequence, subchains) in enumerate(entities.items(), 1):
        entity = gemmi.Entity(str(number))
        entity.entity_type = gemmi.EntityType.Polymer
        entity.polymer_type = gemmi.PolymerType.PeptideD if sequence.islower() else gemmi.PolymerType.PeptideL
        entity.full_sequence, entity.subchains = _residue_names(sequence), subchains
        structure.entities.append(entity)
    structure.add_entity_ids()
    return structure


def mmcif_block(structure: gemmi.Structure) -> gemmi.cif.Block:
    """An mmCIF block with no cell, to which a caller may add categories before `as_string()`."""
    block = structure.make_mmcif_block(gemmi.MmcifOutputGroups(True, cell=False, symmetry=False, auth_all=True))
    # gemmi leaves these empty. Mol* knows a polymer by its components' types, and biotite reads the canonical sequence.
    for row in block.find("_chem_comp.", ["id", "type"]):
        row[1] = gemmi.cif.quote(_component_type(row.str(0)))
    if polymers := block.get_mmcif_category("_entity_poly."):
        sequences = {entity.name: entity.full_sequence for entity in structure.entities}
        polymers["pdbx_seq_one_letter_code_can"] = [
            "".join(map(residue_letter, sequences[name])).upper() for name in polymers["entity_id"]
        ]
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


def _component_type(name: str) -> str:
    if name == "GLY":
        return "peptide linking"
    return "D-peptide linking" if residue_letter(name).islower() else "L-peptide linking"


def _residue_names(sequence: str) -> list[str]:
    names = D_RESIDUE_NAMES if sequence.islower() else RESIDUE_NAMES
    return [names[code] for code in encode(sequence).tolist()]


def _gemmi_chain(chain: Chain) -> gemmi.Chain:
    result, names = gemmi.Chain(chain.chain_id), _residue_names(chain.sequence)
    atoms = [gemmi.Atom() for _ in ATOM_NAMES]
    for atom, atom_name in zip(atoms, ATOM_NAMES, strict=True):
        atom.name, atom.element = atom_name, gemmi.Element(atom_name[0])
    starts, codes, xyz, b_factors = (
        a.tolist() for a in (chain.atom_starts, chain.atom_names, chain.xyz, chain.b_factors)
    )
    for k, position in enumerate(chain.positions.tolist()):
        residue = gemmi.Residue()
        residue.name, residue.label_seq, residue.het_flag = names[position], position + 1, "A"
        residue.seqid = gemmi.SeqId(int(chain.auth_numbers[k]), chr(chain.insertion_codes[k]))
        residue.entity_type = gemmi.EntityType.Polymer
        for index in range(starts[k], starts[k + 1]):
            atom = atoms[codes[index]]
            atom.pos, atom.b_iso = gemmi.Position(*xyz[index]), b_factors[index]
            residue.add_atom(atom)
        result.add_residue(residue)
    return result

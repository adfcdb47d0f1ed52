"""Comparing two structures atom for atom."""

import gemmi
import numpy as np
from scipy.spatial import KDTree

from qsdb.files import read_bytes


def expanded(path, name):
    """An assembly as gemmi makes it; the deposited atoms if the file has no records, and None if gemmi loses them."""
    structure = gemmi.read_structure(str(path))
    if not structure.assemblies and b"_pdbx_struct_assembly_gen." in read_bytes(path):
        return None
    present = {residue.subchain for chain in structure[0] for residue in chain}
    for assembly in structure.assemblies:
        for generator in assembly.generators:
            generator.subchains = [each for each in generator.subchains if each in present]
            generator.chains = [each for each in generator.chains if structure[0].find_chain(each)]
    if structure.assemblies:
        del structure[1:]
        structure.transform_to_assembly(name, gemmi.HowToNameCopiedChain.AddNumber, merge_dist=0)
    return structure


def heavy_atoms(structure):
    """The element and place of each observed heavy atom of the first model, in its first conformer, but for water."""
    del structure[1:]
    structure.remove_waters()
    structure.remove_hydrogens()
    if structure[0].count_occupancies():
        gemmi.Selection(";q=0").remove_selected(structure)
        for chain in structure[0]:
            for index in reversed([k for k, residue in enumerate(chain) if not len(residue)]):
                del chain[index]
        structure.remove_empty_chains()
    structure.remove_alternative_conformations()
    for chain in structure[0]:
        chain.name = ""  # which may be too long for a flat structure
        for residue in chain:
            residue.subchain = ""
    flat = gemmi.FlatStructure(structure)
    return np.column_stack([100.0 * flat.elements, flat.pos])


def unmatched(first, second):
    """How many atoms of each have none of the same element within 0.01 Å in the other."""
    return tuple(int((KDTree(b).query(a)[0] > 0.01).sum()) for a, b in ((first, second), (second, first)))


def same_atoms(first, second):
    return len(first) == len(second) and unmatched(first, second) == (0, 0)

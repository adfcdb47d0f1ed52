"""The monomer that is an entry's best assembly, where none is deposited."""

from qsdb.structure.model import Assembly, Structure


def one_chain(structure: Structure, assembly: Assembly, chain_id: str) -> Assembly:
    """The first copy of a chain in an assembly, with the ligands that its authors filed under it."""
    copy = next(k for k, index in enumerate(assembly.chains.tolist()) if structure.chains[index].chain_id == chain_id)
    author_id, operator = structure.chains[assembly.chains[copy]].auth_chain_id, assembly.operators[copy]
    ligands = tuple(
        each._replace(indexes=each.indexes[[structure.ligands[k].auth_chain_id == author_id for k in each.indexes]])
        for each in assembly.ligands
        if len(each.indexes) and abs(each.operator - operator).max() < 1e-3
    )
    kept = slice(copy, copy + 1)
    return Assembly(
        assembly.name, assembly.chains[kept], assembly.operators[kept], assembly.copy_ids[kept], ligands=ligands
    )

"""An entry as the rows that store it."""

from collections import Counter, defaultdict

from qsdb.errors import InputError
from qsdb.store.rows import Row, coordinates_row, interface_id, interface_row, sequence_id
from qsdb.structure.composition import is_unidentified
from qsdb.structure.contacts import InterfaceFinder
from qsdb.structure.model import Assembly, Structure, why_left_out
from qsdb.structure.quaternary import describe_assembly


def entry_rows(structure: Structure, path: str, sha256: str) -> dict[str, list[Row]]:
    """By table."""
    entry_id, crystal = structure.entry_id, structure.crystal
    rows: dict[str, list[Row]] = defaultdict(list)

    def skip(source: str, kind: str, reason: str) -> None:
        rows["skipped"].append({"source": source, "reason": reason, "kind": kind, "entry_id": entry_id})

    rows["entries"].append(
        {
            "entry_id": entry_id,
            "title": structure.title or None,
            "method": structure.method or None,
            "resolution": structure.resolution,
            "release_date": structure.release_date,
            "revision_date": structure.revision_date,
            "space_group": crystal and crystal.space_group,
            "cell": crystal and list(crystal.cell),
            "fractionalizer": crystal and crystal.fractionalizer.ravel().tolist(),
            "ncs_operators": crystal and crystal.ncs.ravel().tolist(),
            "source": path,
            "sha256": sha256,
            "is_obsolete": structure.is_obsolete,
        }
    )
    for index, chain in enumerate(structure.chains):
        identifier = sequence_id(chain.sequence) if chain.sequence else None
        rows["chains"].append(
            {
                "entry_id": entry_id,
                "chain_id": chain.chain_id,
                "auth_chain_id": chain.auth_chain_id,
                "chain_index": index,
                "kind": chain.kind,
                "sequence_id": identifier,
                "description": chain.description or None,
                "residue_count": len(chain.positions),
                "atom_count": len(chain.xyz),
                "radius": chain.radius,
            }
        )
        if identifier:
            is_identified = not is_unidentified(chain.sequence)
            rows["sequences"].append(
                {"sequence_id": identifier, "sequence": chain.sequence, "is_identified": is_identified}
            )
            rows["coordinates"].append(coordinates_row(entry_id, index, chain))
        if chain.kind != "protein":
            skip(f"{entry_id}:{chain.chain_id}", "chain", f"not scored: {why_left_out(chain)}")
    for note in structure.notes:
        skip(entry_id, "note", note)
    for name, reason in structure.left_out:
        skip(f"{entry_id}-{name}", "assembly", reason)
    finder = InterfaceFinder(structure.chains)
    for index, assembly in enumerate(structure.assemblies):
        try:
            _add_assembly(rows, entry_id, index, assembly, finder)
        except InputError as error:
            skip(f"{entry_id}-{assembly.name}", "assembly", str(error))
    rows["interface_contacts"] = [
        interface_row(entry_id, *item, structure.chains) for item in enumerate(finder.interfaces)
    ]
    return rows


def _add_assembly(
    rows: dict[str, list[Row]], entry_id: str, index: int, assembly: Assembly, finder: InterfaceFinder
) -> None:
    found, chains = describe_assembly(assembly, finder), finder.chains
    key = {"assembly_id": f"{entry_id}-{assembly.name}", "entry_id": entry_id}
    members, copies = assembly.chains.tolist(), found.copies.tolist()
    kinds = Counter(chains[member].kind for member in members)
    rows["assemblies"].append(
        {
            **key,
            "assembly_index": index,
            "chain_count": len(copies),
            "oligomeric_state": found.state,
            "stoichiometry": found.stoichiometry,
            "symmetry": found.symmetry,
            "is_author": assembly.is_author,
            "is_software": assembly.is_software,
            "is_helical": found.is_helical,
            "is_connected": found.is_connected,
            "peptide_count": kinds["peptide"],
            "nucleic_acid_count": kinds["nucleic_acid"],
            "trace_count": kinds["trace"],
            "declared_size": assembly.declared_size,
        }
    )
    types = dict(zip(copies, found.types.tolist(), strict=True))
    rows["assembly_chains"] += (
        {
            **key,
            "copy_index": k,
            "copy_id": assembly.copy_ids[k],
            "chain_id": chains[members[k]].chain_id,
            "chain_index": members[k],
            "chain_type": types.get(k),
            "operator": operator,
        }
        for k, operator in enumerate(assembly.operators.reshape(-1, 12))
    )
    rows["assembly_edges"] += (
        {**key, "copy_a": copies[a], "copy_b": copies[b], "interface_id": interface_id(entry_id, interface)}
        for a, b, interface in found.edges.tolist()
    )

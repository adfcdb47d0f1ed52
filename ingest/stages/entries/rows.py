"""An entry as the rows that store it."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import replace

from qsdb.errors import InputError
from qsdb.store.rows import (
    Row,
    coordinates_row,
    interface_from,
    interface_id,
    interface_row,
    ligand_id,
    monomer_row,
    sequence_id,
)
from qsdb.structure.composition import is_unidentified
from qsdb.structure.contacts import Interface, InterfaceFinder
from qsdb.structure.identity import Identity
from qsdb.structure.labels import composition
from qsdb.structure.ligands import touched_chains
from qsdb.structure.mixed_contacts import MixedFinder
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
            "ph": structure.identity and structure.identity.ph,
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
                "nucleotides": chain.nucleotides or None,
                "is_dna": chain.is_dna if chain.nucleotides else None,
            }
        )
        rows["modified_residues"] += (
            {"entry_id": entry_id, "chain_id": chain.chain_id, "position": each.position + 1, **monomer_row(each)}
            for each in chain.modified
        )
        if len(chain.xyz):
            rows["coordinates"].append(coordinates_row(entry_id, index, chain))
        if identifier:
            is_identified = not is_unidentified(chain.sequence)
            rows["sequences"].append(
                {"sequence_id": identifier, "sequence": chain.sequence, "is_identified": is_identified}
            )
        if chain.kind not in ("protein", "nucleic_acid"):
            skip(f"{entry_id}:{chain.chain_id}", "chain", f"not scored: {why_left_out(chain)}")
    _add_ligands(rows, structure)
    if structure.identity:
        _add_identity(rows, entry_id, structure.identity)
    for note in structure.notes:
        skip(entry_id, "note", note)
    for name, reason in structure.left_out:
        skip(f"{entry_id}-{name}", "assembly", reason)
    finder = InterfaceFinder(structure.chains)
    mixed = MixedFinder(structure.chains)
    for index, assembly in enumerate(structure.assemblies):
        try:
            _add_assembly(rows, entry_id, index, assembly, finder)
        except InputError as error:
            skip(f"{entry_id}-{assembly.name}", "assembly", str(error))
            continue
        try:
            _add_mixed_edges(rows, entry_id, assembly, mixed)
        except InputError as error:
            skip(entry_id, "note", f"assembly {assembly.name} has only its contacts between proteins: {error}")
    rows["interface_contacts"] = [
        interface_row(entry_id, index, interface, structure.chains)
        for each in (finder, mixed)
        for index, interface in enumerate(each.interfaces)
    ]
    return rows


def as_stored(structure: Structure, rows: Mapping[str, list[Row]]) -> tuple[Structure, list[Interface]]:
    """The entry and its interfaces as they would be loaded from its rows."""
    assemblies = tuple(structure.assemblies[row["assembly_index"]] for row in rows.get("assemblies", ()))
    interfaces = [interface_from(row) for row in rows["interface_contacts"]]
    return replace(structure, assemblies=assemblies, identity=None), interfaces


def _add_identity(rows: dict[str, list[Row]], entry_id: str, identity: Identity) -> None:
    rows["chain_proteins"] += (
        {
            "entry_id": entry_id,
            "chain_id": each.chain_id,
            "accession": each.protein.accession,
            "chain_start": each.start + 1,
            "chain_end": each.stop,
            "uniprot_start": each.uniprot_start,
            "uniprot_end": each.uniprot_end,
            "isoform": each.isoform,
            "is_fusion_partner": each.is_fusion_partner,
            "name": each.protein.name or None,
            "organism": each.protein.organism,
            "taxon_id": each.protein.taxon_id,
            "ec": each.protein.ec,
        }
        for each in identity.stretches
    )
    rows["mutations"] += (
        {"entry_id": entry_id, **vars(each), "position": None if each.position is None else each.position + 1}
        for each in identity.mutations
    )


def _add_ligands(rows: dict[str, list[Row]], structure: Structure) -> None:
    touches = touched_chains(structure.ligands, structure.chains).tolist()
    for index, (ligand, counts) in enumerate(zip(structure.ligands, touches, strict=True)):
        key = {"ligand_id": ligand_id(structure.entry_id, index), "entry_id": structure.entry_id}
        rows["ligands"].append(
            {
                **key,
                "ligand_index": index,
                "component_id": ligand.residues[0].name,
                "name": ligand.name or None,
                "kind": ligand.kind,
                "auth_chain_id": ligand.auth_chain_id,
                "auth_number": ligand.residues[0].auth_number,
                "atom_count": sum(len(each.atom_names) for each in ligand.residues),
                "chain_ids": [chain.chain_id for chain, count in zip(structure.chains, counts, strict=True) if count],
            }
        )
        rows["ligand_residues"] += (
            {**key, "residue_index": k, **monomer_row(each)} for k, each in enumerate(ligand.residues)
        )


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
            "pseudo_symmetry": found.pseudo_symmetry,
            "is_author": assembly.is_author,
            "is_software": assembly.is_software,
            "is_helical": found.is_helical or (assembly.is_helical and found.state == "mono"),
            "is_connected": found.is_connected,
            "peptide_count": kinds["peptide"],
            "nucleic_acid_count": kinds["nucleic_acid"],
            "trace_count": kinds["trace"],
            "declared_size": assembly.declared_size,
            "composition": composition(found.stoichiometry, [chains[k] for k in members], is_helical=found.is_helical),
        }
    )
    rows["assembly_ligands"] += (
        {**key, "operator_index": k, "operator": operator.ravel(), "ligand_indexes": indexes}
        for k, (operator, indexes) in enumerate(assembly.ligands)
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


def _add_mixed_edges(rows: dict[str, list[Row]], entry_id: str, assembly: Assembly, finder: MixedFinder) -> None:
    key = {"assembly_id": f"{entry_id}-{assembly.name}", "entry_id": entry_id}
    rows["assembly_edges"] += [
        {**key, "copy_a": a, "copy_b": b, "interface_id": interface_id(entry_id, interface, is_mixed=True)}
        for a, b, interface in finder.mixed_edges(assembly).tolist()
    ]

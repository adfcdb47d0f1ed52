"""Which rows of each table and view belong to a selection. Every one in the schema `main` must be declared here."""

from collections.abc import Sequence


def of_selected_entries(among: str = "true") -> str:
    """DuckDB takes an unnested list for short, and so hands its ids to the tables beneath a view."""
    return f"entry_id in (select unnest(list(entry_id)) from selected_entries where {among})"


_BY_ENTRY = of_selected_entries()
_BY_ASSEMBLY = "assembly_id in (select unnest(list(assembly_id)) from selected_assemblies)"
_BY_CLUSTER = f"cluster_id in (select cluster_id from assemblies where {_BY_ASSEMBLY})"
_BY_INTERFACE = f"interface_id in (select interface_id from interface_contacts where {_BY_ENTRY})"
_BY_SEQUENCE = f"sequence_id in (select sequence_id from chains where {_BY_ENTRY})"
_SELECTED_SEQUENCES = f"from sequences where {_BY_SEQUENCE}"
_SELECTED_STATES = (
    f"(select state_id from assembly_states where {_BY_ASSEMBLY} "
    f"union select state_id from state_support where {_BY_ASSEMBLY})"
)
_BY_STATE = f"state_id in {_SELECTED_STATES}"
_OF_NO_ENTRY = "true"

CONDITIONS = {
    "alignment_files": f"query in (select sequence {_SELECTED_SEQUENCES})",
    "assemblies": _BY_ASSEMBLY,
    "assembly_chains": _BY_ASSEMBLY,
    "assembly_edges": _BY_ASSEMBLY,
    "assembly_ligands": _BY_ASSEMBLY,
    "assembly_states": _BY_ASSEMBLY,
    "atoms": _BY_ENTRY,
    "best_assemblies": _BY_ENTRY,
    "build_changes": "id in (from selected_entries)",
    "build_stages": _OF_NO_ENTRY,
    "chain_areas": _BY_ENTRY,
    "chain_families": f"chain_cluster_id in (select chain_cluster_id {_SELECTED_SEQUENCES})",
    "chain_proteins": _BY_ENTRY,
    "chains": _BY_ENTRY,
    "changes": f"{_BY_ASSEMBLY} or assembly_id is null and {_BY_ENTRY}",
    "classifier_trees": _OF_NO_ENTRY,
    "classifier_weights": _OF_NO_ENTRY,
    "cluster_spreads": _BY_CLUSTER,
    "clusters": _BY_CLUSTER,
    "complexes": f"complex_id in (select complex_id from assembly_states where {_BY_ASSEMBLY})",
    "consensus": _BY_ASSEMBLY,
    "contacts": _BY_ENTRY,
    "coordinates": _BY_ENTRY,
    "disagreements": _BY_ASSEMBLY,
    "doubtful_assemblies": _BY_ASSEMBLY,
    "entries": _BY_ENTRY,
    "fingerprints": _BY_INTERFACE,
    "interface_burial": _BY_ENTRY,
    "interface_contacts": _BY_ENTRY,
    "interface_evolution": _BY_ENTRY,
    "interface_features": _BY_ENTRY,
    "interface_groups": _BY_ENTRY,
    "interface_ligands": _BY_ENTRY,
    "interface_recurrence": _BY_ENTRY,
    "interface_residues": _BY_ENTRY,
    "interface_scores": _BY_ENTRY,
    "interfaces": _BY_ENTRY,
    "ligand_atoms": _BY_ENTRY,
    "ligand_residues": _BY_ENTRY,
    "ligands": _BY_ENTRY,
    # A tree is kept only if its whole cluster is.
    "linkage": f"cluster_id in (select cluster_id from assemblies where chain_count > 1 "
    f"group by cluster_id having bool_and({_BY_ASSEMBLY}))",
    "mixed_features": _BY_ENTRY,
    "mixed_trees": _OF_NO_ENTRY,
    "modified_residues": _BY_ENTRY,
    "mutations": _BY_ENTRY,
    "protein_states": f"{_BY_STATE} and accession in (select accession from chain_proteins where {_BY_ENTRY})",
    "proteins": f"accession in (select accession from chain_proteins where {_BY_ENTRY})",
    "qs_scores": "assembly_a in (from selected_assemblies) and assembly_b in (from selected_assemblies)",
    "qsdb_format": _OF_NO_ENTRY,
    "residue_areas": _BY_ENTRY,
    "residue_contacts": _BY_ENTRY,
    "residues": _BY_ENTRY,
    "sequences": _BY_SEQUENCE,
    "skipped": _BY_ENTRY,
    "state_factors": _BY_STATE,
    "state_relations": f"state_a in {_SELECTED_STATES} and state_b in {_SELECTED_STATES}",
    "state_support": _BY_ASSEMBLY,
    "states": _BY_STATE,
    # In format 1 only.
    "sources": f"path in (select source from entries where {_BY_ENTRY})",
    "stage_versions": _OF_NO_ENTRY,
}

# A selection names no other entry, so a state whose example is not selected has none.
_OWN_EXAMPLE = "example_assembly_id in (from selected_assemblies)"
COLUMNS = {
    "states": f"""* replace (
        if({_OWN_EXAMPLE}, example_assembly_id, null) as example_assembly_id,
        if({_OWN_EXAMPLE}, example_chain_id, null) as example_chain_id,
        if({_OWN_EXAMPLE}, label, split_part(label, ' as in ', 1)) as label,
        if({_OWN_EXAMPLE}, name, split_part(name, ' as in ', 1)) as name
    )""",
}

# Views with a row for each residue, atom or contact, which is billions in the PDB. Each has an `entry_id`.
UNPACKED = {"atoms", "contacts", "interface_residues", "residue_areas", "residue_contacts", "residues"}

_USERS_KEYS = {
    "assembly_id": _BY_ASSEMBLY,
    "interface_id": _BY_INTERFACE,
    "entry_id": _BY_ENTRY,
    "sequence_id": _BY_SEQUENCE,
    "cluster_id": _BY_CLUSTER,
}


def users_condition(text_columns: Sequence[str]) -> str | None:
    """For a user's own table: by the first of qsdb's ids that it has as a column of text; None if it has none."""
    names = {name.lower() for name in text_columns}
    return next((condition for key, condition in _USERS_KEYS.items() if key in names), None)

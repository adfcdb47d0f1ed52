"""mmCIF, as the archive and as other programs write it."""

import re
from functools import partial

import gemmi

from qsdb.errors import InputError
from qsdb.structure import header
from qsdb.structure.identity_mmcif import mmcif_identity
from qsdb.structure.recipes import mmcif_recipes
from qsdb.structure.source import Source

# Long tables of no use here, which are a quarter of the archive's bytes.
_UNUSED_TABLES = (
    *("atom_site_anisotrop", "pdbx_poly_seq_scheme", "pdbx_nonpoly_scheme", "chem_comp_atom", "chem_comp_bond"),
    *("pdbx_unobs_or_zero_occ_atoms", "pdbx_unobs_or_zero_occ_residues", "pdbx_validate_torsion", "ma_qa_metric_local"),
)
_UNUSED_HEADING = re.compile(rf"# *\nloop_(?:\n_(?:{'|'.join(_UNUSED_TABLES)})\.\S+ *)++".encode())

# Each column of _atom_site that is needed, under any of its names.
_NEEDED = (
    *(("Cartn_x",), ("Cartn_y",), ("Cartn_z",)),
    *(("label_atom_id", "auth_atom_id"), ("label_comp_id", "auth_comp_id"), ("label_seq_id", "auth_seq_id")),
)
# gemmi would expand ranges of any size, fails on SIFTS rows beside a second model, and spends time on the others.
_KEPT_FROM_GEMMI = (
    *("_pdbx_struct_assembly_gen.", "_pdbx_sifts_xref_db.", "_struct_conn.", "_struct_conf.", "_struct_sheet."),
    "_struct_mon_prot_cis.",
)


def parse_mmcif(data: bytes) -> list[Source]:
    """The data blocks that have atoms. PyMOL writes one for each object."""
    try:
        document = gemmi.cif.read_string(_without_unused_tables(data))
    except ValueError as error:
        cause = re.sub(r"^\w+:(\d+)[\d:()]*", r"line \1:", str(error))
        raise InputError(f"it is not valid mmCIF, and may be truncated ({cause})") from None
    sources = read_blocks(document)
    # An archive file closes every category with "#", which shows one that was cut between two lines.
    last_line = data[-1000:].rstrip().rpartition(b"\n")[2]
    is_cut = last_line.startswith((b"ATOM", b"HETATM")) or not (sources[-1].recipes or last_line.startswith(b"#"))
    if is_cut and re.search(rb"\n# *\r?\n_pdbx_database_status\.", data):
        raise InputError("it is truncated: it has an archive file's header but does not end with a '#' line")
    return sources


def read_blocks(document: gemmi.cif.Document) -> list[Source]:
    sources = [_read_block(block) for block in document if len(block.find_mmcif_category("_atom_site."))]
    if not sources:
        raise InputError("it has no atoms (it may be truncated, or hold other data than coordinates)")
    return sources


def _read_block(block: gemmi.cif.Block) -> Source:
    recipes, crystal_unit = mmcif_recipes(block)
    revisions = header.mmcif_revisions(block)
    is_deposited = bool(revisions or block.find_values("_pdbx_sifts_xref_db.unp_acc"))
    _complete_atom_sites(block)
    for category in _KEPT_FROM_GEMMI:
        block.find_mmcif_category(category).erase()
    structure = gemmi.make_structure_from_block(block)
    block.find_mmcif_category("_atom_site.").erase()  # most of the memory; the block is kept for its header
    if not structure.spacegroup_hm:
        structure.spacegroup_hm = gemmi.cif.as_string(block.find_value("_space_group.name_H-M_alt") or "?")
    rises = block.find_values("_em_helical_entity.axial_rise_per_subunit")
    return Source(
        structure,
        is_mmcif=True,
        recipes=recipes,
        crystal_unit=crystal_unit,
        revisions=revisions,
        descriptions=header.mmcif_descriptions(block),
        component_names=header.mmcif_component_names(block),
        identify=partial(mmcif_identity, block),
        is_deposited=is_deposited,
        is_obsolete="OBS" in map(gemmi.cif.as_string, block.find_values("_pdbx_database_status.status_code")),
        is_helical=any(abs(gemmi.cif.as_number(rise)) > 0 for rise in rises),
    )


def _complete_atom_sites(block: gemmi.cif.Block) -> None:
    """Add the columns that gemmi insists on and qsdb can do without, and number the atoms in order."""
    table = block.find_mmcif_category("_atom_site.")
    present = {tag.lower().removeprefix("_atom_site.") for tag in table.tags}
    for names in _NEEDED:
        if present.isdisjoint(name.lower() for name in names):
            raise InputError(f"it lacks the column _atom_site.{names[0]}")
    if missing := {"id", "type_symbol", "label_alt_id", "label_asym_id"} - present:
        table.ensure_loop()
        table.loop.add_columns([f"_atom_site.{name}" for name in sorted(missing)], ".")
    if "label_asym_id" in missing:
        labels = block.find_values("_atom_site.label_asym_id")
        for row, chain_id in enumerate(block.find_values("_atom_site.auth_asym_id")):
            labels[row] = chain_id
    ids = block.find_values("_atom_site.id")
    if ids[len(ids) - 1] != str(len(ids)):
        for row in range(len(ids)):
            ids[row] = str(row + 1)


def _without_unused_tables(data: bytes) -> bytes:
    """Blank lines in place of those that stand alone between two `#` lines, as in the archive."""
    view, kept, done = memoryview(data), list[bytes | memoryview](), 0
    start = data.find(b"#")
    while start >= 0 and (stop := data.find(b"#", start + 1)) >= 0:
        heading = _UNUSED_HEADING.match(data, start)
        if heading and data[stop - 1] == ord("\n") and data.find(b"_", heading.end(), stop) < 0:
            kept += [view[done:start], b"\n" * data.count(b"\n", start, stop)]
            done = stop
        start = stop
    return b"".join([*kept, view[done:]]) if kept else data

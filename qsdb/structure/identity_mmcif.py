"""Identity and conditions from mmCIF: `_struct_ref*`, SIFTS' segments, and the entity and source categories."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import repeat

import gemmi

from qsdb.structure.identity import Identity, identify
from qsdb.structure.model import Chain
from qsdb.structure.references import (
    Difference,
    Molecule,
    Organism,
    Origin,
    Reference,
    choose_ph,
    find_accession,
    integer,
    organisms_of,
)

_SOURCES = (
    ("_entity_src_gen.", "pdbx_gene_src_scientific_name", "pdbx_gene_src_ncbi_taxonomy_id"),
    ("_entity_src_nat.", "pdbx_organism_scientific", "pdbx_ncbi_taxonomy_id"),
    ("_pdbx_entity_src_syn.", "organism_scientific", "ncbi_taxonomy_id"),
)
_PH_TAGS = (
    "_exptl_crystal_grow.pH",
    "_em_buffer.pH",
    "_pdbx_nmr_exptl_sample_conditions.pH",
    "_exptl_crystal_grow.pdbx_pH_range",
)

Referenced = dict[str, tuple[str, list[Reference]]]  # by chain: its entity and its references


def mmcif_identity(block: gemmi.cif.Block, chains: Sequence[Chain]) -> Identity:
    """Of the chains that were read from a block. SIFTS' mapping, where there is one, overrules the depositors'."""
    deposited = _deposited_references(block)
    sifts = _sifts_references(block)
    molecules = _molecules(block, {entity for entity, found in (*deposited.values(), *sifts.values()) if found})
    differences = _differences(block)

    def origin(chain: Chain) -> Origin | None:
        found = sifts.get(chain.chain_id) or deposited.get(chain.auth_chain_id)
        if found is None:
            return None
        entity, references = found
        return Origin(molecules.get(entity, Molecule()), tuple(references), tuple(differences[chain.auth_chain_id]))

    return identify(((chain, origin(chain)) for chain in chains), _ph(block))


def _rows(block: gemmi.cif.Block, category: str, *items: str) -> Iterator[tuple[str, ...]]:
    """A null, or an item that the category lacks, is an empty string. Without the first item there are no rows."""
    table = block.get_mmcif_category(category)
    if items[0] not in table:
        return iter(())
    columns = [[value or "" for value in table[item]] if item in table else repeat("") for item in items]
    return zip(*columns, strict=False)


def _deposited_references(block: gemmi.cif.Block) -> Referenced:
    """By author's chain id."""
    items = ("id", "entity_id", "pdbx_db_isoform", "pdbx_db_accession", "db_code")
    entries = {id: rest for id, *rest in _rows(block, "_struct_ref.", *items)}
    items = ("pdbx_strand_id", "ref_id", "pdbx_db_accession", "seq_align_beg", "seq_align_end")
    found: Referenced = {}
    for chain, id, own, begin, end, *span in _rows(block, "_struct_ref_seq.", *items, "db_align_beg", "db_align_end"):
        if id not in entries:
            continue
        entity, isoform, accession, code = entries[id]
        references = found.setdefault(chain, (entity, []))[1]
        if reference := _reference(begin, end, find_accession(isoform, own, accession, code), span, code):
            references.append(reference)
    return found


def _sifts_references(block: gemmi.cif.Block) -> Referenced:
    """By label chain id."""
    items = ("asym_id", "entity_id", "unp_acc", "best_mapping", "seq_id_start", "seq_id_end", "unp_start", "unp_end")
    found: Referenced = {}
    for chain, entity, accession, is_best, begin, end, *span in _rows(block, "_pdbx_sifts_unp_segments.", *items):
        if is_best.lower() != "n" and (reference := _reference(begin, end, find_accession(accession), span, "")):
            found.setdefault(chain, (entity, []))[1].append(reference)
    return found


def _reference(
    begin: str, end: str, accession: tuple[str, int | None] | None, span: Sequence[str], code: str
) -> Reference | None:
    first, last = integer(begin), integer(end)
    if accession is None or first is None or last is None:
        return None
    return Reference(first - 1, last, *accession, integer(span[0]), integer(span[1]), code)


def _molecules(block: gemmi.cif.Block, entities: set[str]) -> dict[str, Molecule]:
    organisms: dict[str, list[Organism]] = defaultdict(list)
    for category, *items in _SOURCES:
        if entities <= organisms.keys():
            break
        rows = _rows(block, category, "entity_id", *items, "pdbx_beg_seq_num", "pdbx_end_seq_num")
        for entity, names, taxon_ids, begin, end in rows:
            first, last = integer(begin), integer(end)
            span = range(first - 1, last) if first and last else None
            organisms[entity] += organisms_of(" ".join(names.split()), taxon_ids, span)
    return {
        entity: Molecule(" ".join(name.split()), ec, tuple(organisms[entity]), mutation.upper() not in ("", "NO"))
        for entity, name, ec, mutation in _rows(block, "_entity.", "id", "pdbx_description", "pdbx_ec", "pdbx_mutation")
        if entity in entities
    }


def _differences(block: gemmi.cif.Block) -> dict[str, list[Difference]]:
    """By author's chain id."""
    items = ("pdbx_pdb_strand_id", "seq_num", "mon_id", "db_mon_id", "pdbx_seq_db_seq_num")
    rows = _rows(block, "_struct_ref_seq_dif.", *items, "pdbx_seq_db_accession_code", "details")
    found = defaultdict(list)
    for chain, number, residue, original, uniprot_number, accession, details in rows:
        position = int(number) - 1 if number.isdecimal() else None
        accession = accession.partition("-")[0]
        found[chain].append(Difference(position, residue, original, integer(uniprot_number), accession, details))
    return found


def _ph(block: gemmi.cif.Block) -> float | None:
    stated = [value for tag in _PH_TAGS for value in block.find_values(tag)]
    return choose_ph(stated, lambda: " ".join(block.find_values("_exptl_crystal_grow.pdbx_details")))

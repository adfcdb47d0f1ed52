"""Reading mmCIF and PDB format files, gzipped or not."""

import codecs
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import date

import gemmi
import numpy as np

from qsdb.errors import InputError
from qsdb.files import PathLike, read_bytes
from qsdb.ids import entry_id_of, is_built_assembly
from qsdb.structure import header
from qsdb.structure.chains import Polymer, Residues
from qsdb.structure.loose_pdb import name_chains
from qsdb.structure.model import MIN_LENGTH, Chain, Structure
from qsdb.structure.recipes import Recipe, as_deposited, build_assembly, mmcif_recipes, pdb_recipes

MAX_ATOMS = 20_000_000

_MMCIF_START = re.compile(rb"(?:\s|#[^\n]*+)*+data_", re.IGNORECASE)
_ANISOTROPY = re.compile(rb"\nloop_(?:\n_atom_site_anisotrop\.\S+ *)++(?:\n[0-9].*+)++(?=\n#)")
_FLAT_NAME_LENGTH = 7  # the most that gemmi.FlatStructure holds


@dataclass(frozen=True)
class _Parsed:
    structure: gemmi.Structure
    recipes: list[Recipe]
    revisions: list[date]
    descriptions: dict[str, str]  # by entity id in mmCIF, by chain id in PDB format
    is_mmcif: bool
    has_unread_part: bool = False  # atoms after an END record
    further: tuple["_Parsed", ...] = ()  # data blocks, of which PyMOL writes one for each object


def read_structure(path: PathLike, *, min_length: int = MIN_LENGTH) -> Structure:
    """The chains and biological assemblies of a file. Protein chains under `min_length` residues are peptides."""
    return parse_structure(read_bytes(path), str(path), min_length=min_length)


def parse_structure(data: bytes, path: str, *, min_length: int = MIN_LENGTH) -> Structure:
    """`read_structure` for the uncompressed content of the file at `path`."""
    try:
        return _interpret(_parse(data.removeprefix(codecs.BOM_UTF8)), path, min_length)
    except (ValueError, RuntimeError, IndexError) as error:  # gemmi raises all three
        raise InputError(f"cannot use {path}: {' '.join(str(error).split())[:300]}") from None


def parse_structures(data: bytes, path: str, *, min_length: int = MIN_LENGTH) -> list[Structure]:
    """Every structure in the uncompressed content of the file at `path`."""
    return [parse_structure(data, path, min_length=min_length)]


def _parse(data: bytes) -> _Parsed:
    if not data or data.isspace():
        raise InputError("the file is empty")
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        raise InputError("it is UTF-16 text; save it as plain text in UTF-8")
    if len(data) > MAX_ATOMS and data.count(b"\n") > MAX_ATOMS:
        raise InputError(f"it is over the limit of {MAX_ATOMS:,} atoms or other lines")
    if not data.isascii():
        if odd := re.search(rb"(?m)^(?:ATOM|HETATM)[^\r\n]*[\x80-\xff]", data):
            line = data.count(b"\n", 0, odd.start()) + 1
            raise InputError(f"line {line} has a character that is not ASCII, such as a no-break space; retype it")
        data = data.decode(errors="replace").encode()
    if b"\n" not in data:
        data = data.replace(b"\r", b"\n")
    return _parse_mmcif(data) if _MMCIF_START.match(data) else _parse_pdb(data)


def _parse_mmcif(data: bytes) -> _Parsed:
    document = gemmi.cif.read_string(_without_anisotropy(data))
    blocks = [_parse_block(block, data) for block in document if block.find_values("_atom_site.Cartn_x")]
    if not blocks:
        raise InputError("it has no atoms (it may be truncated, or hold other data than coordinates)")
    return replace(blocks[0], further=tuple(blocks[1:]))


def _parse_block(block: gemmi.cif.Block, data: bytes) -> _Parsed:
    recipes = mmcif_recipes(block)
    block.find_mmcif_category("_pdbx_struct_assembly_gen.").erase()  # gemmi would expand ranges of any size
    structure = gemmi.make_structure_from_block(block)
    if not structure.spacegroup_hm:
        structure.spacegroup_hm = gemmi.cif.as_string(block.find_value("_space_group.name_H-M_alt") or "?")
    # An archive file closes every category with "#", which shows one that was cut between two lines.
    last_line = data[-1000:].rstrip().rpartition(b"\n")[2]
    is_cut = last_line.startswith((b"ATOM", b"HETATM")) or not (recipes or last_line.startswith(b"#"))
    if is_cut and re.search(rb"\n# *\r?\n_pdbx_database_status\.", data):
        raise InputError("it is truncated: it has an archive file's header but does not end with a '#' line")
    return _Parsed(structure, recipes, header.mmcif_revisions(block), header.mmcif_descriptions(block), True)


def _without_anisotropy(data: bytes) -> bytes:
    """Anisotropic B-factors are a seventh of the archive's bytes, and of no use here."""
    loop = _ANISOTROPY.search(data)
    return data[: loop.start()] + data[loop.end() :] if loop else data


def _parse_pdb(data: bytes) -> _Parsed:
    start = data.find(b"SEQRES ")
    if start >= 0 and b"\nREVDAT" in data[:start] and not re.search(rb"\n(END|MASTER|CONECT|TER)", data[-400:]):
        raise InputError("it is truncated: it has an archive file's header but no END record")
    # Files from before 1997 carry their id and a line number where the element now goes.
    is_numbered = data.startswith(b"HEADER") and data[62:66] == data[72:76] and data[72:76].strip() != b""
    text = data if start >= 0 else name_chains(data)
    structure = gemmi.read_pdb_string(text, max_line_length=72 if is_numbered else 0)
    head, end = data[: max(start, 0)], None if start >= 0 else re.search(rb"\nEND\s", data)
    return _Parsed(
        structure,
        pdb_recipes(structure, head or data),
        header.pdb_revisions(head),
        header.pdb_descriptions(head),
        is_mmcif=False,
        has_unread_part=bool(end and data.find(b"\nATOM", end.start()) > 0),
    )


def _pieces(parsed: _Parsed, is_built: bool) -> Iterator[tuple[gemmi.Structure, _Parsed]]:
    """One-model structures that stand side by side. The models of a .pdb1 file do; any others are an ensemble."""
    for part in (parsed, *parsed.further):
        if not is_built or part.is_mmcif:
            del part.structure[1:]
            yield part.structure, part
            continue
        for model in part.structure:
            piece = gemmi.Structure()
            piece.entities = part.structure.entities
            piece.add_model(model)
            yield piece, part


def _interpret(parsed: _Parsed, path: str, min_length: int) -> Structure:
    source, is_built = parsed.structure, is_built_assembly(path)
    has_unread_models = parsed.has_unread_part or (len(source) > 1 and not is_built)
    chains: list[Chain] = []
    index_of: dict[str, int] = {}
    for number, (piece, part) in enumerate(_pieces(parsed, is_built)):
        for chain, aliases in _read_chains(piece, part, min_length):
            index_of |= dict.fromkeys(() if number else aliases, len(chains))
            chains.append(replace(chain, chain_id=f"{chain.chain_id}-{number + 1}") if number else chain)
    if not chains:
        raise InputError("it has no polymer atoms in mmCIF or PDB format")
    recipes = [] if is_built or parsed.further else parsed.recipes
    assemblies, left_out = {} if recipes else {"1": as_deposited(chains)}, []
    for recipe in recipes:
        try:
            if recipe.name in assemblies:
                raise InputError("an earlier assembly has the same name")
            assemblies[recipe.name] = build_assembly(recipe, chains, index_of)
        except InputError as error:
            left_out.append((recipe.name, str(error)))
    described = header.describe(source, parsed.revisions)
    return Structure(
        entry_id=entry_id_of(path),
        chains=tuple(chains),
        assemblies=tuple(assemblies.values()),
        crystal=None if is_built else header.read_crystal(source, described["method"]),
        left_out=tuple(left_out),
        notes=("only its first model is read",) if has_unread_models and not described["method"] else (),
        **described,
    )


def _read_chains(source: gemmi.Structure, parsed: _Parsed, min_length: int) -> list[tuple[Chain, set[str]]]:
    """The polymer chains of a one-model structure, each with the ids that assembly records may call it by."""
    source.remove_waters()
    if not len(source) or not source[0].count_atom_sites():
        return []
    has_sequences = any(entity.full_sequence for entity in source.entities)
    if has_sequences:
        source.add_entity_types()
        source.assign_subchains()
        if not parsed.is_mmcif:
            source.ensure_entities()
        source.assign_label_seq_id()
    entities = {subchain: entity for entity in source.entities for subchain in entity.subchains}
    groups: dict[str, tuple[str, Polymer, list[int], set[str]]] = {}
    row = 0
    for chain in source[0]:
        for span in chain.subchains():
            label, entity = span.subchain_id(), entities.get(span.subchain_id())
            if not has_sequences or span[0].entity_type == gemmi.EntityType.Polymer:
                monomers = entity.full_sequence if entity else []
                # Label ids mean one chain each only in files that describe their entities.
                chain_id = label if parsed.is_mmcif and monomers else chain.name or label or "A"
                molecule = entity.name if parsed.is_mmcif and entity else chain.name
                polymer = Polymer(monomers, parsed.descriptions.get(molecule, ""))
                _, _, rows, aliases = groups.setdefault(chain_id, (chain.name or chain_id, polymer, [], set()))
                rows += range(row, row + len(span))
                aliases.add(label if parsed.is_mmcif else chain.name)
            row += len(span)
            if max(len(label), len(span[0].entity_id)) > _FLAT_NAME_LENGTH:
                for residue in span:
                    residue.subchain = residue.entity_id = ""
        chain.name = ""
    residues = Residues(source, {mod.res_id.name: mod.parent_comp_id for mod in parsed.structure.mod_residues})
    cut = (
        (residues.chain(np.array(rows), chain_id, auth_id, polymer, min_length), aliases)
        for chain_id, (auth_id, polymer, rows, aliases) in groups.items()
    )
    return [(chain, aliases) for chain, aliases in cut if chain]

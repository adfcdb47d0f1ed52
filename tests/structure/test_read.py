import gzip
import re
from dataclasses import replace
from datetime import date

import gemmi
import numpy as np
import pytest

import qsdb.structure.read
from qsdb.errors import InputError
from qsdb.files import read_bytes
from qsdb.structure.model import CB
from qsdb.structure.read import parse_structure, read_structure
from qsdb.structure.recipes import as_deposited
from qsdb.structure.write import mmcif_block, pdb_text, to_gemmi
from tests.synthetic import atom_lines, shifted, text_of


def parse(lines, name="model.pdb"):
    return parse_structure(("\n".join(lines) + "\n" if isinstance(lines, list) else lines).encode(), name)


def assert_same_atoms(found, expected):
    assert len(found.chains) == len(expected.chains)
    for chain, other in zip(found.chains, expected.chains, strict=True):
        assert chain.residue_types.tolist() == other.residue_types.tolist()
        assert chain.atom_names.tolist() == other.atom_names.tolist()
        assert np.allclose(chain.xyz, other.xyz)


def test_header_and_chains(sample_structure):
    entry = sample_structure("1bd2")
    assert (entry.method, entry.resolution, entry.release_date) == ("X-RAY DIFFRACTION", 2.5, date(1998, 8, 19))
    assert [chain.kind for chain in entry.chains] == ["protein", "protein", "peptide", "protein", "protein"]
    assert entry.crystal.space_group == "P 21 21 21"
    assert sample_structure("7ddo").crystal is None
    assert len(sample_structure("3nap").crystal.ncs) == 29
    assert {chain.kind for chain in sample_structure("1lzh").chains} == {"trace"}


def test_residues_are_their_parents_at_their_deposited_positions(sample_structure):
    assert sample_structure("1a8o").chains[0].sequence.startswith("MDIRQGPKEP")  # selenomethionine
    assert sample_structure("1hvr").chains[0].sequence[66] == "C"  # hydroxycysteine
    two_types = sample_structure("3jqh").chains[0]
    assert (len(two_types.sequence), len(two_types.positions)) == (167, 23)
    gapped = sample_structure("3hsy").chains[0]
    assert np.diff(gapped.positions).max() > 1
    assert len(set(gapped.auth_numbers - gapped.positions)) == 1


def test_a_missing_beta_carbon_is_built(sample_file):
    lines = atom_lines(sample_file("1ubi"))
    whole, backbone = (
        parse(lines).chains[0],
        parse([x for x in lines if x[12:16].strip() in ("N", "CA", "C")]).chains[0],
    )
    assert CB not in backbone.atom_names
    assert np.linalg.norm(whole.cb - backbone.cb, axis=1).mean() < 0.2


def after_each_chain(lines, change, separator):
    first, second = ([change(line) for line in lines if line[21] == chain] for chain in "AB")
    return [*first, *separator, *second, *separator]


def unnamed(line):
    return line[:21] + " " + line[22:]


SAVED_FORMS = {
    "crlf": lambda lines: "\r\n".join(lines),
    "cr": lambda lines: "\r".join(lines),
    "byte-order mark": lambda lines: "\ufeff" + "\n".join(lines),
    "blank lines": lambda lines: "\n\n".join(lines),
    "no element column": lambda lines: [line[:66] for line in lines],
    "coordinates only": lambda lines: [line[:54] for line in lines],
    "amber names": lambda lines: [re.sub(" CYS ", " CYX ", re.sub(" HIS ", " HIE ", line)) for line in lines],
    "charmm names": lambda lines: [line.replace(" CD1 ILE", " CD  ILE").replace(" HIS ", " HSD ") for line in lines],
    "gromos names": lambda lines: [line.replace(" LYS ", " LYSH") for line in lines],
    "hydrogens": lambda lines: [x for line in lines for x in (line, line[:12] + " HA " + line[16:66])],
    "no ids, TER": lambda lines: after_each_chain(lines, unnamed, ["TER"]),
    "no ids, numbers restart": lambda lines: after_each_chain(lines, unnamed, []),
    "no ids, segments": lambda lines: [unnamed(line)[:72] + "PRO" + line[21] for line in lines],
    "one id": lambda lines: after_each_chain(lines, lambda line: line[:21] + "A" + line[22:], ["TER"]),
    "solvent": lambda lines: [*lines, "ATOM   9999  OH2 TIP3W   1       0.000   0.000   0.000  1.00  0.00"],
}


@pytest.mark.parametrize("form", SAVED_FORMS)
def test_files_as_programs_save_them(sample_file, form):
    lines = [line for line in atom_lines(sample_file("19hc")) if float(line[54:60])]
    assert_same_atoms(parse(SAVED_FORMS[form](lines)), parse(lines))


def test_chains_that_nothing_tells_apart_are_refused(sample_file):
    lines = [
        unnamed(x)[:22] + f"{int(x[22:26]) + 292 * (x[21] == 'B'):4}" + x[26:] for x in atom_lines(sample_file("19hc"))
    ]
    with pytest.raises(InputError, match="no chain ids"):
        parse([line for line in lines if "OXT" not in line])


def test_models_that_lie_apart_are_copies_only_in_an_assembly_file(sample_file):
    lines = atom_lines(sample_file("1ubi"))
    models = ["MODEL        1", *lines, "ENDMDL", "MODEL        2", *shifted(lines, 100), "ENDMDL"]
    assert [chain.chain_id for chain in parse(models, "1ubi.pdb1").chains] == ["A", "A-2"]
    assert [chain.chain_id for chain in parse(models, "1ubi.pdb").chains] == ["A"]


def test_a_d_protein_is_in_lower_case(sample_structure):
    chain = sample_structure("1ubi").chains[0]
    mirrored = replace(chain, sequence=chain.sequence.lower())
    written = to_gemmi([mirrored], sample_structure("1ubi").assemblies[0], name="d")
    assert parse(mmcif_block(written).as_string(), "d.cif").chains[0].sequence == chain.sequence.lower()


@pytest.mark.parametrize("write", [lambda structure: mmcif_block(structure).as_string(), pdb_text])
def test_a_written_assembly_reads_back(sample_structure, write):
    entry = sample_structure("4zmj")
    again = parse(write(to_gemmi(entry.chains, entry.assemblies[0], name="4zmj-1")))
    assert [chain.sequence for chain in again.chains] == [entry.chains[k].sequence for k in entry.assemblies[0].chains]
    assert again.chains[0].positions.tolist() == entry.chains[0].positions.tolist()
    assert np.array_equal(again.chains[0].xyz, entry.chains[0].xyz)


def test_mmcif_with_no_header_and_long_chain_ids(sample_file, sample_structure):
    source = gemmi.read_structure(str(sample_file("1hvr")))
    source.rename_chain("A", "a_long_chain_name")
    found = parse(source.make_mmcif_block(gemmi.MmcifOutputGroups(False, atoms=True, block_name=True)).as_string())
    assert found.chains[0].auth_chain_id == "a_long_chain_name"
    assert_same_atoms(found, sample_structure("1hvr"))


def test_assembly_records(sample_file):
    text = text_of(sample_file("1a8o"))
    assert parse(text).assemblies[0].copy_ids == ("A", "A-2")
    undefined = parse(re.sub(r"(oper_expression +)1,2", r"\g<1>1,7", text))
    assert not undefined.assemblies and "operator '7'" in undefined.left_out[0][1]
    assert "limit" in parse(re.sub(r"(oper_expression +)1,2", r"\1(1-999999999)", text)).left_out[0][1]
    assert len(parse(re.sub(r"(_assembly.details +)\w+", r"\1?", text)).assemblies[0].chains) == 2
    assert len(parse(re.sub(r"(_assembly.details +)\w+", r"\1'icosahedral pentamer'", text)).assemblies[0].chains) == 1


@pytest.mark.parametrize("entry_id", ["1a8o", "1hvr"])
def test_truncated_files_are_refused(sample_file, tmp_path, entry_id):
    text = text_of(sample_file(entry_id))
    for cut in range(text.index("\nATOM") + 500, text.rindex("\nATOM"), 4999):
        for part in (text[:cut], text[: text.rindex("\n", 0, cut) + 1]):
            with pytest.raises(InputError, match="cannot use"):
                parse(part)
    (tmp_path / "cut.gz").write_bytes(sample_file(entry_id).read_bytes()[:-100])
    with pytest.raises(InputError, match="truncated"):
        read_structure(tmp_path / "cut.gz")


@pytest.mark.parametrize("entry_id", ["1a8o", "1ubi"])
def test_damaged_files_are_read_or_refused(sample_file, entry_id):
    rng, data, read = np.random.default_rng(0), np.frombuffer(read_bytes(sample_file(entry_id)), np.uint8), 0
    for _ in range(150):
        damaged = data.copy()
        damaged[rng.integers(0, len(data), 4)] = rng.choice(list(b"\n\x00\xff-.9 ?'A"), 4)
        try:
            chains = parse_structure(damaged.tobytes(), "x").chains
        except InputError:
            continue
        assert all(np.isfinite(chain.cb).all() and (np.diff(chain.positions) > 0).all() for chain in chains)
        read += 1
    assert read


def test_limits(sample_file, tmp_path, monkeypatch):
    (tmp_path / "large.gz").write_bytes(gzip.compress(b" " * 2000))
    with pytest.raises(InputError, match="over the limit"):
        read_bytes(tmp_path / "large.gz", limit=1999)
    assert len(read_bytes(tmp_path / "large.gz", limit=2000)) == 2000
    monkeypatch.setattr(qsdb.structure.read, "MAX_ATOMS", 100)
    with pytest.raises(InputError, match="over the limit"):
        read_structure(sample_file("1ubi"))


def test_a_mistyped_scale_record_gives_way_to_the_cell(sample_file, sample_structure):
    text, right = text_of(sample_file("1ubi")), sample_structure("1ubi").crystal.fractionalizer
    assert np.allclose(parse(re.sub(r"(SCALE1 +0\.0)1", r"\g<1>4", text)).crystal.fractionalizer, right, atol=1e-6)
    assert parse(re.sub(r"(SCALE1 .*)0\.00000 *\n", r"\g<1>0.25000\n", text)).crystal.fractionalizer[0, 3] == 0.25


def test_a_modifying_groups_oxygens_are_not_the_backbones(sample_file):
    lines = atom_lines(sample_file("1ubi"))
    at = next(k for k, line in enumerate(lines) if " TYR " in line)
    sulfate = [lines[at][:12] + name + lines[at][16:30] + "  99.000" * 3 for name in (" O1 ", " O2 ")]
    assert_same_atoms(parse([*lines[:at], *sulfate, *lines[at:]]), parse(lines))


def test_data_blocks_are_objects(sample_structure):
    blocks = [
        mmcif_block(to_gemmi([chain], as_deposited([chain]), name=chain.chain_id)).as_string()
        for chain in sample_structure("1hvr").chains
    ]
    assert parse("".join(blocks)).assemblies[0].copy_ids == ("A", "B")


def test_a_space_group_under_its_newer_name(sample_file):
    text = text_of(sample_file("1a8o")).replace("_symmetry.space_group_name_H-M ", "_space_group.name_H-M_alt ")
    assert parse(text).crystal.space_group == "P 43 21 2"


def test_free_text_names_a_part_only_beside_a_biological_record(sample_file):
    text = text_of(sample_file("3o21"))
    for changed, names in ((1, ["2"]), (2, ["1", "2"])):
        edited = re.sub(r"author\w+_assembly", "'trisymmetron capsid unit'", text, count=changed)
        assert [assembly.name for assembly in parse(edited).assemblies] == names


def test_an_archive_file_reads_the_same_without_its_closing_records(sample_file, sample_structure):
    for entry_id in ("1hvr", "3hsy", "4e43", "7ddo"):
        edited = parse(re.sub(r"\nMASTER.*", "", text_of(sample_file(entry_id))))
        assert_same_atoms(edited, sample_structure(entry_id))
        assert not edited.notes


def test_obsolete_entries(sample_file, sample_structure):
    assert not sample_structure("1a8o").is_obsolete and not sample_structure("1ubi").is_obsolete
    assert parse(re.sub(r"(status\.status_code +)REL", r"\1OBS", text_of(sample_file("1a8o")))).is_obsolete
    assert parse(text_of(sample_file("1ubi")).replace("\nTITLE", "\nOBSLTE     31-JAN-94 1UBI\nTITLE", 1)).is_obsolete


def test_a_helical_reconstruction(sample_file):
    for rise, is_helical in (("4.7", True), ("?", False)):
        text = text_of(sample_file("1a8o")) + f"_em_helical_entity.axial_rise_per_subunit {rise}\n#\n"
        assert parse(text).assemblies[0].is_helical == is_helical
    assert parse(text_of(sample_file("7ddo")).replace(": SINGLE PARTICLE", ": HELICAL")).assemblies[0].is_helical


def test_a_shear_is_no_operator(sample_file):
    text = re.sub(r"(BIOMT1   1  1.000000  0.)0", r"\g<1>5", text_of(sample_file("1ubi")))
    assert parse(text).left_out == (("1", "one of its operators is not a rigid motion"),)


def test_atoms_at_occupancy_zero_are_not_observed(sample_file):
    lines = atom_lines(sample_file("1ubi"))
    zeroed = [line[:54] + "  0.00" + line[60:] for line in lines]
    is_seen = [int(line[22:26]) < 70 and line[12:16] != " NZ " for line in lines]
    mixed = [line if seen else zero for line, zero, seen in zip(lines, zeroed, is_seen, strict=True)]
    assert_same_atoms(parse(mixed), parse([line for line, seen in zip(lines, is_seen, strict=True) if seen]))
    assert_same_atoms(parse(zeroed), parse(lines))


@pytest.mark.parametrize("name", ["N", "CA", "CB"])
@pytest.mark.parametrize("position", ["9999.999" * 3, "9999.999   1.000   1.000", "-999.999" * 3])
def test_a_stray_atom_is_left_out(sample_file, name, position):
    text = text_of(sample_file("1ubi"))
    atom = rf"(ATOM.{{9}}{name:4}ILE A  44    ).{{24}}(.*\n)"
    found = parse(re.sub(atom, rf"\g<1>{position}\2", text))
    assert_same_atoms(found, parse(re.sub(atom, "", text)))
    assert "far from their chain" in found.notes[0]


def test_written_components_and_sequences_are_complete(sample_structure):
    entry = sample_structure("1a8o")
    block = mmcif_block(to_gemmi(entry.chains, entry.assemblies[0], name="x"))
    assert set(block.get_mmcif_category("_chem_comp")["type"]) == {"L-peptide linking", "peptide linking"}
    assert block.get_mmcif_category("_entity_poly")["pdbx_seq_one_letter_code_can"] == [entry.chains[0].sequence]


def test_two_archive_files_joined(sample_file):
    joined = parse(text_of(sample_file("1hvr")) + text_of(sample_file("1ubi")))
    assert joined.assemblies[0].copy_ids == ("A", "B", "A-2")


def test_a_table_that_follows_an_unused_one_is_kept(sample_file, sample_structure):
    text = text_of(sample_file("1a8o"))
    unused = "# \nloop_\n_chem_comp_bond.comp_id\n_chem_comp_bond.atom_id_1\nALA N\nALA CA\n"
    edited, count = re.subn(r"# \n(?=loop_\n_atom_site\.)", unused, text)
    assert count == 1
    assert_same_atoms(parse(edited), sample_structure("1a8o"))


def test_a_revision_that_mentions_seqres_does_not_end_the_header(sample_file, sample_structure):
    text = re.sub(r"(\nREVDAT.{33}).{6}", r"\1SEQRES", text_of(sample_file("1hvr")), count=1)
    assert parse(text).release_date == sample_structure("1hvr").release_date

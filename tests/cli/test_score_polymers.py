"""Which chains `score` counts, and what it says of the others."""

import json
import shutil

import duckdb
import gemmi
import pytest

import qsdb


@pytest.fixture
def variant(sample_file, tmp_path):
    """A file of a bundled entry's first model, in which `change` has edited the chains with these author ids."""

    def write(entry_id, chain_ids, change):
        structure = gemmi.read_structure(str(sample_file(entry_id)))
        del structure[1:]
        structure.assemblies.clear()
        for chain in structure[0]:
            if chain.name in chain_ids:
                change(chain)
        structure.remove_empty_chains()
        path = tmp_path / f"{entry_id}_{chain_ids}_{change.__name__}.cif"
        structure.make_mmcif_document().write_file(str(path))
        return path

    return write


def displace(chain):
    for residue in chain:
        for atom in residue:
            atom.pos += gemmi.Position(35, 0, 0)


def remove(chain):
    del chain[:]


def cut_to_three(chain):
    del chain[3:]


def keep_phosphorus(chain):
    for residue in chain:
        for k in reversed(range(len(residue))):
            if residue[k].name != "P":
                del residue[k]


def test_a_displaced_peptide_scores_low(sample_file, variant):
    files = sample_file("4zhl"), variant("4zhl", "P", displace)
    row = qsdb.score(*files).row(0, named=True)
    assert row["qs_global"] < 0.3 and row["mapping"] == "A:A B:B"
    assert qsdb.score(*files, proteins_only=True)["qs_global"].item() == 1


def test_displaced_dna_keeps_only_the_contacts_between_its_strands(sample_file, variant):
    files = sample_file("1lcd"), variant("1lcd", "BC", displace)
    assert 0 < qsdb.score(*files)["qs_global"].item() < 0.5
    assert qsdb.score(*files, proteins_only=True)["qs_global"].item() == 1


@pytest.mark.parametrize(("entry_id", "mapping"), [("1lcd", "A:A B:B C:C"), ("4zhl", "A:A B:B")])
def test_a_stored_entry_is_its_file(cli, sample_db, sample_file, entry_id, mapping):
    run = cli("score", entry_id, sample_file(entry_id), "--db", sample_db, "--format", "json")
    [row] = json.loads(run.out)
    assert (row["qs_global"], row["mapping"], run.err) == (1, mapping, "")


def test_nucleic_acids_alone(cli, sample_file, variant):
    duplex = variant("1lcd", "A", remove)
    assert qsdb.score(duplex, duplex).select("qs_global", "mapping").row(0) == (1, "A:A B:B")
    assert qsdb.score(duplex, sample_file("1lcd"))["qs_best"].item() == 1
    run = cli("score", duplex, duplex, "--proteins-only")
    assert run.status == 1 and "no chain that can be scored: A, B (a nucleic acid)" in run.err


@pytest.mark.parametrize(
    ("entry_id", "options", "mapping"),
    [
        ("1lcd", {"min_length": 11}, "A:A B:B C:C"),
        ("1lcd", {"min_length": 12}, "C:C"),
        ("1lcd", {"min_length": 5, "proteins_only": True}, "C:C"),
        ("4zhl", {"min_length": 11}, "A:A"),
        ("4zhl", {"proteins_only": True}, "A:A"),
        ("4zhl", {"min_length": 10, "proteins_only": True}, "A:A B:B"),
    ],
)
def test_the_minimum_length_holds_for_every_kind(sample_db, sample_file, entry_id, options, mapping):
    assert qsdb.score(entry_id, sample_file(entry_id), db=sample_db, **options)["mapping"].item() == mapping
    assert qsdb.score(entry_id, entry_id, db=sample_db, **options)["mapping"].item() == mapping


@pytest.mark.parametrize(
    ("entry_id", "chain_ids", "change", "message"),
    [
        ("1lcd", "B", cut_to_three, "left out chain A (3 observed nucleotides, under the minimum length of 4)"),
        ("1lcd", "B", keep_phosphorus, "left out chain A (a trace with no C3′ atoms)"),
        ("4zhl", "P", cut_to_three, "left out chain B (3 observed residues, under the minimum length of 6)"),
        ("1lcd", "BC", remove, "to leave out peptides and nucleic acids, pass --proteins-only"),
        ("4zhl", "P", remove, "chain B of 4zhl has no partner"),
    ],
)
def test_it_says_what_one_side_lacks(cli, sample_db, variant, entry_id, chain_ids, change, message):
    run = cli("score", entry_id, variant(entry_id, chain_ids, change), "--db", sample_db)
    assert run.status == 0 and message in run.err


def test_an_entry_stored_without_its_nucleic_acids_says_so(cli, sample_db, tmp_path):
    path = shutil.copy(sample_db, tmp_path / "old.duckdb")
    with duckdb.connect(path) as connection:
        connection.execute("delete from coordinates where entry_id = '1lcd' and chain_index < 2")
    run = cli("score", "1lcd", "1lcd", "--db", path)
    assert run.status == 0 and "a database of format 1 lacks" in run.err

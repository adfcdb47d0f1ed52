import json

import gemmi
import pytest

import qsdb
from qsdb.errors import InputError
from qsdb.structure.read import read_structure


@pytest.fixture(scope="module")
def protease(sample_structure):
    return sample_structure("4e43").chains[0].sequence


def test_a_model_from_homologues_matches_the_native(cli, sample_db, sample_file, protease, tmp_path):
    fasta, path = tmp_path / "in.fasta", tmp_path / "out.cif"
    fasta.write_text(f">protease\n{protease}\n")
    run = cli("model", fasta, "-o", path, "--db", sample_db, "--max-identity", 0.99, "--format", "json")
    (row,) = json.loads(run.out)
    best = qsdb.templates(fasta, db=sample_db, max_identity=0.99).row(0, named=True)
    assert (row["template"], row["stoichiometry"], row["residues"], row["faults"]) == ("1hvr-1", "A2", 198, 0)
    recorded = gemmi.cif.read(str(path)).sole_block().get_mmcif_category("_qsdb_model")
    assert recorded["template"] == [best["assembly_id"]]
    assert float(recorded["predicted_qs"][0]) == pytest.approx(best["predicted_qs"], abs=0.001)
    assert qsdb.score(path, sample_file("4e43"), proteins_only=True)["qs_global"][0] > 0.85


def test_a_heteromer_on_a_chosen_template(sample_db, sample_structure, tmp_path):
    sequences = [chain.sequence for chain in sample_structure("6m0j").chains if chain.kind == "protein"][::-1]
    rows = qsdb.model(sequences, tmp_path / "out.PDB", db=sample_db, template="7DDO", stoichiometry="a1b1")
    assert rows["template"][0] == "7ddo-1"
    assert [chain.sequence for chain in read_structure(tmp_path / "out.PDB").chains] == sequences


def test_a_region_is_built_in_the_numbering_of_its_sequence(cli, sample_db, sample_structure, protease, tmp_path):
    sequence = sample_structure("1ubi").chains[0].sequence + "GS" * 20 + protease
    run = cli("model", sequence, "-o", tmp_path / "a.cif", "--db", sample_db, "--format", "json")
    (row,) = json.loads(run.out)
    assert (row["region_ranges"], row["stoichiometry"], row["left_out_ranges"]) == ("A:117-215", "A2", "A:1-116")
    assert "--region builds another: 2 (A:1-76)" in run.err
    chain = read_structure(tmp_path / "a.cif").chains[0]
    assert chain.sequence == sequence and chain.auth_numbers.tolist() == list(range(117, 216))
    assert qsdb.model(sequence, tmp_path / "b.cif", db=sample_db, region=2)["template"][0] == "1ubi-1"


def test_a_homodimer_can_stand_for_a_heterodimer(sample_db, sample_structure, tmp_path):
    first = sample_structure("1a8o").chains[0].sequence
    sequences = [first, first[:20] + "AAA" + first[23:50] + "GG" + first[50:]]
    qsdb.model(sequences, tmp_path / "out.cif", db=sample_db)
    assert [chain.sequence for chain in read_structure(tmp_path / "out.cif").chains] == sequences


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"sequences": "MKWVTFISLLFLFSSAYSRGVFRRDAHKSEVAHRFKDLGEENFKALVLIAFAQYLQQCPF"}, "has no templates"),
        ({"max_identity": 0.5}, "has no templates"),
        ({"template": "1ubi"}, "not among the templates"),
        ({"template": "9zzz"}, "has no entry"),
        ({"stoichiometry": "A3"}, "there are: A2"),
        ({"region": 2}, "it has: 1 .A:1-99."),
        ({"output": "out.txt"}, ".cif or .pdb"),
    ],
)
def test_with_no_usable_template_nothing_is_written(sample_db, protease, tmp_path, monkeypatch, options, message):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(InputError, match=message):
        qsdb.model(**{"sequences": protease, "output": "new/out.cif", "db": sample_db} | options)
    assert not list(tmp_path.iterdir())


def test_a_file_is_replaced_only_on_request(sample_db, protease, tmp_path):
    path = tmp_path / "out.cif"
    path.write_text("mine")
    with pytest.raises(InputError, match="--overwrite"):
        qsdb.model(protease, path, db=sample_db)
    assert path.read_text() == "mine"
    qsdb.model(protease, path, db=sample_db, overwrite=True)
    assert len(read_structure(path).chains) == 2

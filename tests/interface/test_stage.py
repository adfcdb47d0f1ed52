import shutil

import duckdb
import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal

import qsdb
from qsdb.errors import InputError
from qsdb.files import read_text
from qsdb.interface.classifier import Classifier
from qsdb.interface.features import FEATURES
from qsdb.interface.mixed_features import MIXED_FEATURES
from qsdb.interface.surface import regions
from qsdb.learning.linear import probability


@pytest.fixture(scope="module")
def database(sample_db):
    with qsdb.open(sample_db) as opened:
        yield opened


@pytest.mark.parametrize("entry_id", ["1ubi", "3o21", "3pwp", "8fae", "1lcd", "4zhl", "1lzh"])
def test_the_database_and_classify_agree(database, sample_file, entry_id):
    expected = qsdb.classify(sample_file(entry_id), features=True).sort("interface_id")
    found = database.sql(
        "select * exclude (area), interfaces.area from interfaces "
        "left join (from interface_features union all by name from mixed_features) using (interface_id, entry_id) "
        "where entry_id = ? order by interface_id",
        [entry_id],
    )
    columns = ["interface_id", "chain_a", "chain_b", "pair_kind", "evidence", "p_biological"]
    columns += dict.fromkeys(FEATURES + MIXED_FEATURES)
    assert_frame_equal(found.select(columns), expected.select(columns), check_dtypes=False, rel_tol=0, abs_tol=1e-6)
    assert found["symmetry_operator"].equals(expected["operator"], check_names=False)
    assert [[each[5:] for each in ids] for ids in found["assembly_ids"]] == expected["assemblies"].to_list()
    bridges = database.sql("select interface_id, component_id from interface_ligands where entry_id = ?", [entry_id])
    assert sorted(bridges.rows()) == sorted(
        (key, name) for key, own in expected["interface_id", "ligands"].rows() for name in own
    )
    assert qsdb.classify(entry_id, db=database)["p_biological"].sort().equals(expected["p_biological"].sort())


def test_every_feature_is_a_column_and_the_classifier_runs_on_them_in_sql(database):
    assert database.sql("from interface_features limit 0").columns == ["interface_id", "entry_id", *FEATURES]
    rows = database.sql(
        "select again.log_odds as again, stored.log_odds as stored, interface_features.* from interface_features "
        "join classifier_log_odds('interface_features') as again using (interface_id) "
        "join interface_scores as stored using (interface_id)"
    )
    assert len(rows) == len(database.sql("from interfaces where pair_kind = 'protein-protein'"))
    for column in ("again", "stored"):
        assert rows[column].to_numpy() == pytest.approx(Classifier.load().log_odds(rows), abs=1e-9)


def test_so_does_that_for_peptides_and_nucleic_acids(database):
    assert database.sql("from mixed_features limit 0").columns == ["interface_id", "entry_id", *MIXED_FEATURES]
    rows = database.sql(
        "select again.log_odds as again, stored.log_odds as stored from mixed_log_odds('mixed_features') as again "
        "join interface_scores as stored using (interface_id)"
    )
    assert len(rows) == len(database.sql("from interfaces where pair_kind <> 'protein-protein' and area >= 0")) > 5
    assert rows["again"].to_numpy() == pytest.approx(rows["stored"].to_numpy(), abs=1e-9)


def test_evolutionary_rows_change_the_view_as_they_change_classify(sample_db, tmp_path):
    model, rng = Classifier.load(), np.random.default_rng(0)
    with duckdb.connect(shutil.copy(sample_db, tmp_path)) as connection:
        known = connection.sql("select interface_id, entry_id, '' as alignments_hash from interface_features").pl()
        for name, low, high in model.weights.select("feature", "low", "high").rows():
            values = np.where(rng.random(len(known)) < 0.3, rng.uniform(2 * low - high, 2 * high, len(known)), np.nan)
            known = known.with_columns(pl.Series(name, values, nan_to_null=True))
        connection.register("known", known)
        connection.execute("insert into interface_evolution by name from known")
        rows = connection.sql(
            "from interfaces join (select * exclude (area) from interface_features) using (interface_id)"
        ).pl()
    assert rows["p_biological"].to_numpy() == pytest.approx(probability(model.log_odds(rows)), abs=1e-9)
    assert rows["evidence"].equals(model.predict(rows)["evidence"])
    assert rows["evidence"].str.ends_with("fingerprint, covariation").any()


def test_residues_and_their_bonds(database, protease):
    rows = database.sql("from interface_residues where interface_id = '1hvr-i1' and side = 'a' order by position")
    side, surface = protease.first, protease.first.surface
    is_in = side.buried > 0.1
    assert rows["auth_number"].to_list() == surface.chain.auth_numbers[is_in].tolist()
    assert rows["buried_area"].to_numpy() == pytest.approx(side.buried[is_in], abs=0.051)
    assert rows["is_core"].to_list() == side.is_core[is_in].tolist()
    classes = regions(surface.chain.residue_types, surface.residue_areas, side.buried)[is_in]
    assert rows["region"].to_list() == [("core", "surface", "interface")[k] for k in classes]
    alone = database.sql("from residue_areas where entry_id = '1hvr' and chain_id = 'A' order by position")
    assert (alone["area"] / alone["reference_area"]).to_numpy() == pytest.approx(surface.relative_areas, abs=0.001)
    bonds = database.sql("from residue_contacts where interface_id = '1hvr-i1'")
    assert bonds["is_contact_pair"].sum() == len(protease.contact_pairs)
    assert (8, 29) in bonds.filter("is_salt_bridge").select("auth_number_a", "auth_number_b").rows()
    assert (1, 99) in bonds.filter("is_hydrogen_bond").select("auth_number_a", "auth_number_b").rows()


def test_a_dimer_recurs_in_other_forms_and_in_a_homologue_and_packing_does_not(database):
    rows = database.sql("from interfaces join interface_recurrence using (interface_id, entry_id) order by area desc")
    protease, receptor = rows.filter(entry_id="1hvr"), rows.filter(entry_id="3hsy")
    assert protease["other_forms"][0] + protease["homologues"][0] == 1
    assert protease["support"][0] > 0 > protease["support"][1:].max()
    assert (receptor["homologues"][0], receptor["homologues_known"][0]) == (1, 1)
    assert rows.filter(entry_id="1ubi")["support"].abs().max() == 0


def test_wrong_assemblies_rank_first(sample_file, tmp_path):
    text = read_text(sample_file("3enl"))
    dimer, monomer = tmp_path / "dimer.pdb", tmp_path / "monomer.pdb"
    dimer.write_text(text)
    monomer.write_text("".join(line for line in text.splitlines(True) if not line.startswith("REMARK 350")))
    contact = qsdb.classify(dimer).row(1, named=True)
    qsdb.build(dimer, db=tmp_path / "a.duckdb", jobs=1)
    with qsdb.open(tmp_path / "a.duckdb") as opened:
        (operator,) = opened.sql("select operator from interfaces where interface_id = ?", [contact["interface_id"]])[
            "operator"
        ]
    matrix = iter(operator.to_numpy().reshape(3, 4))
    (tmp_path / "packed.pdb").write_text(
        "".join(
            "{}{:10.6f}{:10.6f}{:10.6f}{:15.5f}\n".format(line[:23], *next(matrix))
            if line.startswith("REMARK 350   BIOMT") and line[22] == "2"
            else line
            for line in text.splitlines(True)
        )
    )
    qsdb.build(tmp_path.glob("*.pdb"), db=tmp_path / "a.duckdb", jobs=1)
    with qsdb.open(tmp_path / "a.duckdb") as opened:
        rows = opened.sql("from doubtful_assemblies")
        best = opened.sql("select entry_id, assembly_id, stoichiometry from best_assemblies order by 1").rows()
    assert best == [("dimer", "dimer-1", "A2"), ("monomer", None, "A2"), ("packed", None, "A2")]
    packed, monomer, dimer = (rows.filter(entry_id=name).row(0, named=True) for name in ("packed", "monomer", "dimer"))
    assert rows["entry_id"][2] == "dimer"
    assert dimer["doubt"] < 0.5 < min(monomer["doubt"], packed["doubt"])
    assert monomer["reason"] == "leaves out a likely interface" and packed["p_weakest"] < 0.2


def test_every_entry_has_a_best_assembly_and_its_doubt_agrees(database):
    rows = database.sql("from best_assemblies left join doubtful_assemblies using (entry_id, assembly_id)")
    assert sorted(rows["entry_id"]) == sorted(database.sql("from entries")["entry_id"])
    judged = rows.drop_nulls(["assembly_id", "confidence"])
    assert len(judged) > 10 and (judged["confidence"] + judged["doubt"]).to_numpy() == pytest.approx(1)
    assert rows.filter(entry_id="1lcd").select("assembly_id", "confidence").row(0) == ("1lcd-1", None)
    assert rows.filter(entry_id="1hvr")["interface_ids"].to_list() == [["1hvr-i1"]]


def test_an_export_can_keep_the_best_assemblies(database, tmp_path):
    qsdb.export(tmp_path, db=database, best=True, tables="assemblies")
    kept = pl.read_parquet(tmp_path / "assemblies.parquet")["assembly_id"]
    assert set(kept) == set(database.sql("from best_assemblies")["assembly_id"].drop_nulls())
    other = database.sql("from assemblies anti join best_assemblies using (assembly_id)")["assembly_id"][0]
    with pytest.raises(InputError, match="best of its entry"):
        qsdb.export(tmp_path / "none", db=database, best=True, ids=other)


def test_the_stage_can_be_skipped_and_added_and_updates_equal_a_fresh_build(database, sample_file, tmp_path):
    path, ids = tmp_path / "a.duckdb", ["1hvr", "4e43"]
    qsdb.build(sample_file("1hvr"), db=path, jobs=1, interfaces=False)
    with qsdb.open(path) as opened:
        assert opened.sql("select area, p_biological from interfaces").rows() == [(None, None)]
    qsdb.build(sample_file("1hvr"), db=path, jobs=1)
    report = qsdb.build(map(sample_file, ids), db=path, jobs=1)
    with qsdb.open(path) as opened:
        assert report.filter(stage="interfaces")["items"].item() == 1
        for table in ("interfaces", "interface_groups", "interface_recurrence"):
            query = f"from {table} where entry_id in (select unnest(?)) order by interface_id"
            assert_frame_equal(opened.sql(query, [ids]), database.sql(query, [ids]))

import re
import shutil
from contextlib import closing

import duckdb
import gemmi
import numpy as np
import polars as pl
import pytest

import qsdb
from qsdb.ingest.job import Job
from qsdb.ingest.request import Request
from qsdb.ingest.runner import run_stages
from qsdb.ingest.stages.states.stage import STATES
from qsdb.ingest.workers import Workers
from tests.building import differences, items, rows, tables
from tests.web.conftest import Explorer


def groups(db, column):
    query = f"select list(entry_id order by entry_id) from assembly_states group by {column}"
    return [set(each) for (each,) in rows(db, query)]


def state_of(db, entry_id):
    return qsdb.open(db).sql("select state_id from assembly_states where entry_id = ?", [entry_id]).item()


def test_constructs_of_one_protein_are_one_complex_but_separate_domains_are_not(states_db):
    assert (
        len(
            rows(
                states_db, "select distinct cluster_id from assemblies where entry_id in ('whole', 'short', 'puzzled')"
            )
        )
        == 3
    )
    complexes = groups(states_db, "complex_id")
    assert any(each >= {"whole", "short", "puzzled"} for each in complexes)
    assert not any(each >= {"head", "tail"} for each in complexes)
    assert {"whole", "short", "puzzled"} in groups(states_db, "state_id")


def test_a_missing_chain_makes_no_state_but_another_partner_does(states_db):
    assert {"core", "gap", "with6", "with7"} in groups(states_db, "complex_id")
    states = groups(states_db, "state_id")
    assert all(each in states for each in ({"core", "gap"}, {"with6"}, {"with7"}))
    found = qsdb.states("with6", db=states_db).filter(example_assembly_id="with6-1").row(0, named=True)
    assert all(text.startswith("other partners than") and "(QS 0." in text for text in found["relations"])
    assert "with PROTEIN Q00006: 1/1 against 0/3" in found["factors"]


def test_a_swapped_dimer_is_told_from_a_plain_one(states_db):
    closed, swapped, plain = (state_of(states_db, each) for each in ("closed0", "swapped0", "paralogue"))
    relations = rows(states_db, "select state_a, state_b, relation from state_relations")
    assert (swapped, closed, "domain-swapped") in relations
    assert (closed, plain, "part of") in relations
    assert not [each for each in relations if each[0] == plain and each[2] == "domain-swapped"]


def test_a_metal_is_associated_and_an_additive_is_left_out(states_db):
    query = "select factor, forms_with, forms, other_forms_with, other_forms, is_association from state_factors"
    found = rows(states_db, f"{query} where state_id = '{state_of(states_db, 'swapped0')}'")
    assert ("ZN", 5, 5, 0, 6, True) in found
    assert not rows(states_db, f"{query} where factor = 'CL'")
    assert rows(states_db, "from ligands where component_id = 'CL'")


def test_a_protein_has_only_the_states_of_its_own_entries(states_db):
    assert sorted(qsdb.states("P0CG48", db=states_db)["label"]) == ["domain-swapped dimer", "monomer"]
    assert qsdb.states("p0cg47", db=states_db)["label"].to_list() == ["dimer"]
    assert len(qsdb.states("paralogue", db=states_db)) == 3
    assert rows(states_db, "select count(*) from protein_states where accession = 'P0CG48'") == [(2,)]


def test_the_ranking_puts_other_partners_last(cli, states_db):
    ranked = qsdb.states(db=states_db)
    assert ranked["evidence"].to_list() == [5, 1, 0]
    assert "ZN" in ranked["associations"][0]
    assert "domain-swapped dimer" in cli("states", "--db", states_db).out
    assert "with ZN: 5/5 against 0/6, associated" in cli("states", "closed0", "--db", states_db).out


def test_show_finds_the_states_of_other_constructs(states_db):
    shown = qsdb.open(states_db).show("with6")
    assert shown["state_id"].n_unique() == 3
    assert set(shown.filter(is_own=False)["relation"]) == {"other partners"}


@pytest.mark.parametrize(
    ("own", "other", "relation"),
    [
        ("closed0", "dimer", "contains"),
        ("paralogue", "monomer", "part of"),
        ("closed0", "domain-swapped dimer", "domain-swapped"),
        ("swapped0", "monomer", "unswapped"),
    ],
)
def test_show_gives_each_relation_from_the_other_structure(states_db, own, other, relation):
    assert set(qsdb.open(states_db).show(own).filter(state=other)["relation"]) == {relation}


def test_domains_of_one_protein_are_told_apart_by_their_residues(states_db):
    names = set(qsdb.states("P19491", db=states_db)["complex"])
    assert len(names) > 1 and len(names) == qsdb.states("P19491", db=states_db)["complex_id"].n_unique()
    assert all(re.search(r", residues \d+-\d+$", name) for name in names)


@pytest.mark.parametrize("text", ["nothing", "q0123456789abc", "whole-9", "x' or '1"])
def test_an_unknown_subject_is_an_error(cli, states_db, text):
    run = cli("states", text, "--db", states_db)
    assert run.status == 1 and text in run.err


def test_an_update_equals_a_fresh_build_and_says_what_it_merged(cli, entries_folder, states_db, tmp_path):
    db, later = tmp_path / "a.duckdb", ("core", "swapped0", "swapped1", "swapped2", "swapped3", "swapped4", "short")
    qsdb.build([path for path in entries_folder.iterdir() if path.stem not in later], db=db, interfaces=False, jobs=1)
    assert {"gap"} in groups(db, "complex_id")  # five of seven proteins are too few, until `core` stands between
    done = items(qsdb.build(entries_folder, db=db, interfaces=False, jobs=1))
    assert not differences(db, tables(states_db))
    assert done["states"] < len(rows(db, "from complexes"))
    novelty = dict(qsdb.open(db).changes().select("entry_id", "state_novelty").rows())
    assert (novelty["swapped0"], novelty["short"]) == ("new state", "seen before")
    assert rows(db, "select change, entry_count from build.regroupings where level = 'complex'")[0] == ("merged", 3)
    assert "merged" in cli("changes", "--db", db).out


def test_a_subset_has_the_figures_of_a_database_of_its_own(entries_folder, states_db, tmp_path):
    ids = ["closed0", "closed1", "swapped0", "paralogue", "whole", "short", "with6"]
    qsdb.build([entries_folder / f"{each}.pdb" for each in ids], db=tmp_path / "a.duckdb", interfaces=False, jobs=1)
    assert qsdb.stats([0.1, 0.5], ids=ids, db=states_db).equals(qsdb.stats([0.1, 0.5], db=tmp_path / "a.duckdb"))


@pytest.mark.parametrize(
    ("by", "subset", "options"),
    [
        ("year", "2001", {"since": 2001, "until": 2001}),
        ("method", "SOLUTION NMR", {"method": "NMR"}),
        ("method", "ELECTRON MICROSCOPY", {"method": "cryo-EM"}),
        ("taxon", "Homo sapiens (9606)", {"organism": "Human"}),
        ("taxon", "Escherichia coli (562)", {"organism": "E. coli"}),
        ("taxon", "Escherichia coli (562)", {"organism": 562}),
    ],
)
def test_each_row_of_a_category_is_that_subset(states_db, by, subset, options):
    row = qsdb.stats(by=by, db=states_db).filter(subset=subset).drop("subset", "entries")
    assert row.rows() == qsdb.stats(db=states_db, **options).select(row.columns).rows()


@pytest.mark.parametrize("name", ["states", "clusters"])
def test_the_explorer_ranks_the_chosen_entries(states_db, tmp_path, name):
    explorer = Explorer(states_db, tmp_path)
    late, others = (
        explorer.get("/database", list=name, download=f"{name}.json", **filters).json
        for filters in ({"since": 2004}, {"organism": "E. coli"})
    )
    assert [row.get("entries") or row["entry_count"] for row in late] == [2] and others == []


def test_only_the_chosen_entries_give_states(states_db):
    for options in ({}, {"organism": "human"}, {"method": "nmr"}, {"since": 2003}, {"organism": "E. coli"}):
        assert (
            len(qsdb.states(db=states_db, **options)) == qsdb.stats(db=states_db, **options)["multistate_complexes"][0]
        )
    late = qsdb.states(since=2004, db=states_db).row(0, named=True)
    assert sorted(late["examples"]) == ["closed4-1", "swapped4-1"] and late["entry_count"] == 2
    assert qsdb.states("P0CG48", method="em", db=states_db)["stoichiometry"].to_list() == ["A2"]
    with pytest.raises(qsdb.InputError, match="none of the chosen entries has P19491"):
        qsdb.states("P19491", method="em", db=states_db)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"by": "colour"}, "year, method or taxon"),
        ({"organism": "unicorn"}, "unicorn"),
        ({"since": 2090}, "empty"),
        ({"since": 2004, "until": 2001}, "no year is both"),
    ],
)
def test_a_subset_that_cannot_be_is_an_error(states_db, options, message):
    with pytest.raises(qsdb.InputError, match=message):
        qsdb.stats(db=states_db, **options)


def test_stats_draws_its_rows(cli, states_db, tmp_path):
    assert cli("stats", "--by", "Year", "--plot", tmp_path / "a.svg", "--db", states_db).status == 0
    assert "several supported states" in (tmp_path / "a.svg").read_text()


def test_export_by_state_organism_and_protein(states_db, tmp_path):
    def exported(name, table="assemblies", **options):
        qsdb.export(tmp_path / name, db=states_db, tables="assemblies", **options)
        return pl.read_parquet(tmp_path / name / f"{table}.parquet")

    swapped = {f"swapped{k}" for k in range(5)}
    assert set(exported("a", states=state_of(states_db, "swapped0"))["entry_id"]) == swapped
    assert set(exported("b", states="swapped3")["entry_id"]) == swapped
    assert set(exported("c", organism="escherichia coli")["entry_id"]) == {"paralogue"}
    assert len(exported("d", proteins="P0CG48", per_state=True)) == 2
    supported = [each for (each,) in rows(states_db, "select state_id from states where is_supported order by 1")]
    assert sorted(exported("e", "representatives", per_state=True)["state_id"]) == supported


def judged(states_db, folder, *verdicts):
    """A copy in which entries have a best assembly, None for an undeposited monomer, at a confidence."""
    db = shutil.copy(states_db, folder / "a.duckdb")
    columns = "entry_id, assembly_id, confidence, stoichiometry, chain_count, reason, interface_ids"
    with duckdb.connect(db) as connection, closing(Workers(1)) as workers:
        connection.executemany(
            f"insert into judging.crystal_verdicts ({columns}) values (?, ?, ?, 'A', 1, '', [])", verdicts
        )
        run_stages([STATES], Job(connection, Request()), workers)
    return db


def test_a_doubtful_entry_supports_only_the_unswapped_form_that_nothing_else_shows(states_db, tmp_path):
    closed = [(f"closed{k}", f"closed{k}-1", 0.5) for k in range(5)]
    db = judged(states_db, tmp_path, *closed, ("paralogue", "paralogue-1", 0.5), ("with6", "with6-1", 0.5))
    assert sorted(qsdb.states("closed0", db=db).filter("is_supported")["label"]) == ["domain-swapped dimer", "monomer"]
    assert not rows(db, "from state_support where entry_id in ('with6', 'paralogue')")


def test_a_monomer_that_nobody_deposited_is_a_state(states_db, tmp_path):
    db = judged(states_db, tmp_path, ("short", None, 0.95), ("whole", None, 0.6))
    assert rows(db, "select is_deposited from state_support where entry_id in ('short', 'whole')") == [(False,)]
    monomer = qsdb.states("short", db=db).filter(label="monomer")
    assert monomer["supporting_entry_ids"][0].to_list() == ["head", "short"]
    qsdb.export(tmp_path / "out", db=db, ids="short", per_state=True, mmcif=True)
    assert len(gemmi.read_structure(str(tmp_path / "out/mmcif/short-1_A.cif"))[0]) == 1


@pytest.mark.parametrize("suffix", ["pml", "cxc"])
def test_two_states_are_laid_on_each_other(states_db, tmp_path, suffix):
    ids = [state_of(states_db, each) for each in ("swapped0", "closed0")]
    row = qsdb.score(*ids, superpose=tmp_path / f"my; file.{suffix}", db=states_db).row(0, named=True)
    assert (row["fitted"], row["compared"], row["only_in_b"]) == (41, 76, 0) and row["rmsd"] < 0.01
    first, second = (gemmi.read_structure(str(tmp_path / f"my__file_{each}.cif"))[0] for each in ("first", "second"))
    name = second[0].name
    assert first[name][60]["CA"][0].pos.dist(second[name][60]["CA"][0].pos) < 0.01
    contacts = pl.read_csv(tmp_path / "my__file_contacts.tsv", separator="\t")
    assert len(contacts) == row["only_in_a"] > 50 and contacts["distance"].max() <= 8
    assert "my__file_second.cif" in (tmp_path / f"my; file.{suffix}").read_text()
    with pytest.raises(qsdb.InputError, match="overwrite"):
        qsdb.score(*ids, superpose=tmp_path / f"my; file.{suffix}", db=states_db)


def test_a_moved_copy_has_no_contact_of_its_own(entries_folder, tmp_path):
    structure = gemmi.read_structure(str(entries_folder / "whole.pdb"))
    structure[0].transform_pos_and_adp(
        gemmi.Transform(gemmi.Mat33(np.roll(np.eye(3), 1, 0).tolist()), gemmi.Vec3(9, 8, 7))
    )
    structure.write_pdb(str(tmp_path / "moved.pdb"))
    row = qsdb.score(entries_folder / "whole.pdb", tmp_path / "moved.pdb", superpose=tmp_path / "a.pml").row(
        0, named=True
    )
    assert row["fitted"] == row["compared"] and row["rmsd"] < 0.01 and row["only_in_a"] == row["only_in_b"] == 0

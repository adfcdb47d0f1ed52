import json

import numpy as np
import polars as pl
import pytest

import qsdb
from qsdb.api import lookup_batches
from qsdb.templates.hits import Hit
from qsdb.templates.motifs import find_motifs
from qsdb.templates.patchwork import Stretch, piece_together
from qsdb.templates.ranges import parse_ranges
from qsdb.templates.segments import cut_sequence, span_of
from qsdb.templates.summary import verdict
from tests.synthetic import random_sequence


def linker(length, seed=0):
    return random_sequence(np.random.default_rng(seed), length)


def answers(rows):
    return rows.filter(geometry=1).unique("region", maintain_order=True).select("region_ranges", "stoichiometry").rows()


@pytest.fixture(scope="module")
def polyprotein(chains):
    """Protease at 151-249, ubiquitin at 350-425 and enolase at 426-861."""
    return linker(150) + chains("4e43")[0] + linker(100, 1) + chains("1ubi")[0] + chains("3enl")[0]


def test_each_domain_has_its_own_answer(database, polyprotein):
    rows = qsdb.templates(polyprotein, db=database)
    assert answers(rows) == [("A:426-861", "A2"), ("A:151-249", "A2"), ("A:350-425", "A")]
    assert set(rows["uncovered_ranges"]) == {"A:1-150 A:250-349"}
    ubiquitin = rows.filter(entry_id="1ubi").select("query_start", "query_end", "coverage", "region_coverage")
    assert ubiquitin.rows() == [(350, 425, 76 / 861, 1)]
    assert verdict(rows)[-1] == "No template covers residues 1-150 and 250-349."
    assert qsdb.templates(polyprotein, db=database, min_coverage=0.25)["entry_id"].to_list() == ["3enl"]
    assert qsdb.templates(polyprotein, db=database, limit=3)["region"].to_list() == [1, 2, 3]


def test_a_region_is_answered_as_its_construct_is(database, chains):
    columns = ("assembly_id", "identity", "geometry", "consensus_geometry", pl.col("support").round(2))
    alone = qsdb.templates(chains("4e43"), db=database).select(columns)
    within = qsdb.templates(linker(300) + chains("4e43")[0] + linker(200, 1), db=database).select(columns)
    assert sorted(alone.rows()) == sorted(within.rows())


def test_every_copy_of_a_repeat_is_found(database, chains):
    rows = qsdb.templates(chains("1ubi")[0] * 3, db=database)
    assert sorted(answers(rows)) == [("A:1-76", "A"), ("A:153-228", "A"), ("A:77-152", "A")]


def test_a_precursor_gives_its_mature_chains_and_how_they_fit(database, chains):
    rows = qsdb.templates("".join(chains("4zmj")), db=database)
    assert [(len(ranges.split()), label) for ranges, label in answers(rows)] == [(2, "A3B3"), (1, "A3"), (1, "A3")]
    assert "spans regions 2 and 3" in verdict(rows)[1]


@pytest.mark.parametrize("flank", [0, 120])
def test_a_peptide_or_a_motif_is_a_partner(database, chains, flank):
    (peptide,) = chains("4zhl", "peptide")
    rows = qsdb.templates([*chains("4zhl"), linker(flank) + peptide + linker(flank, 1)], db=database)
    assert rows.select("assembly_id", "stoichiometry", "contacts", "other_chains").rows() == [
        ("4zhl-1", "AB", "A-B", 0)
    ]
    assert parse_ranges(rows["query_ranges"][0])[1] == ("B", flank + 1, flank + len(peptide))


def test_an_unrelated_peptide_is_said_to_have_no_template(database, chains):
    rows = qsdb.templates([*chains("4zhl"), "WDEMKHLNQGTF"], db=database)
    assert rows.select("stoichiometry", "uncovered_ranges", "partners").rows() == [("A", "B:1-12", "peptide")]
    assert "No template holds both sequences" in verdict(rows)[1]


def test_a_motif_is_rarely_found_by_chance():
    random = np.random.default_rng(0)
    peptides = [random_sequence(random, size) for size in random.integers(5, 20, 50)]
    assert sum(bool(find_motifs(random_sequence(random, 400), peptides)) for _ in range(100)) <= 3


def test_sub_complexes_are_given_if_no_template_has_it_all(database, chains):
    rows = qsdb.templates([*chains("1ubi"), *chains("6m0j"), *chains("4zmj")], db=database)
    assert [label for _, label in answers(rows)] == ["BC", "D3E3", "A"]
    assert rows.filter(region=1)["query_start"].is_null().all()
    assert verdict(rows)[1].endswith("These pairs touch in one: B-C, D-E.")


def test_partners_and_ligands_stand_beside_a_structure(database, chains):
    rows = qsdb.templates(chains("1lcd"), db=database)
    assert rows["partners"].to_list() == ["DNA"] and "a monomer on DNA" in verdict(rows)[0]
    receptor = qsdb.templates(chains("6m0j")[0], db=database, summary=True).row(0, named=True)
    assert "ZN" in receptor["ligands"].split("; ") and "Spike" in receptor["partners"]


def test_an_accession_is_a_query(cli, database, tmp_path):
    rows = qsdb.templates("q9byf1:P0DTC2", db=database)
    assert set(rows.select("query", "entry_id", "stoichiometry").rows()) == {
        ("Q9BYF1+P0DTC2", entry_id, "AB") for entry_id in ("6m0j", "7ddo")
    }
    assert rows.filter(entry_id="6m0j")["query_ranges"].item() == "A:19-615 B:319-541"  # UniProt's numbers
    (tmp_path / "list.txt").write_text("\ufeffEntry\tLength\r\nQ9BYF1\t805\r\n\r\nP0DTC2 \t1273\r\nP04637\t393")
    run = cli("templates", tmp_path / "list.txt", "--batch", "--db", database.path, "--format", "json")
    assert {row["query"] for row in json.loads(run.out)} == {"Q9BYF1", "P0DTC2"} and "is of P04637" in run.err
    for name in ("P04637", "Q9BYF1-3"):
        with pytest.raises(qsdb.InputError, match=f"no entry .* is of {name}"):
            qsdb.templates(name, db=database)


def test_a_batch_is_printed_as_one_table(cli, database, chains):
    text = f">a\n{chains('1ubi')[0]}\n>b\n{linker(80)}\n>c\n{chains('4e43')[0]}\n"
    printed = pl.read_csv(cli("templates", text, "--batch", "--db", database.path, "--format", "csv").out.encode())
    assert printed["assembly_id"].equals(qsdb.templates(text, db=database, batch=True)["assembly_id"])


def test_worker_processes_give_the_same_rows(database, chains, monkeypatch, caplog):
    queries = [*chains("1ubi"), linker(80), *chains("4e43"), *chains("1a8o")]
    expected = qsdb.templates(queries, db=database, batch=True)
    monkeypatch.setattr(lookup_batches, "BATCH", 1)
    caplog.clear()
    assert qsdb.templates(queries, db=database, batch=True, jobs=2).equals(expected)
    assert "query2 has no templates" in caplog.text


def test_a_sequence_is_pieced_together_from_its_constructs():
    whole = linker(60)
    mutant, shifted = whole[10:20] + "W" + whole[21:40], whole[12:30]
    stretches = [Stretch(whole[5:40], 6, 40, 2), Stretch(mutant, 11, 40, 1), Stretch(shifted, 30, 47, 1)]
    assert piece_together([*stretches, Stretch(whole[50:], 51, 60, 1)]) == "X" * 5 + whole[5:40] + "X" * 10 + whole[50:]


def hit(start, end, length, bits=100.0):
    mapping = np.full(600, -1, np.int32)
    mapping[start:end] = np.arange(end - start)
    return Hit(mapping, length, (end - start) // 2, bits, 0.0)


def cut(*hits):
    found = {linker(each.length, seed): [each] for seed, each in enumerate(hits)}
    return cut_sequence(0, linker(600), found, found)


def test_a_template_of_two_domains_serves_both_and_their_union():
    segments = cut(hit(0, 500, 500, 300), hit(0, 200, 200), hit(250, 500, 250))
    assert [(each.span, len(each.hits)) for each in segments] == [((0, 500), 1), ((250, 500), 2), ((0, 200), 2)]


def test_an_alignment_that_stops_short_marks_no_domain():
    assert [(each.span, len(each.hits)) for each in cut(hit(0, 500, 500, 300), hit(0, 200, 480))] == [((0, 500), 2)]


@pytest.mark.parametrize("seed", range(20))
def test_no_hit_is_hidden(seed):
    random = np.random.default_rng(seed)
    starts, sizes = random.integers(0, 300, 8), random.integers(25, 300, 8)
    hits = [hit(a, a + n, n + random.integers(200), random.random()) for a, n in zip(starts, sizes, strict=True)]
    segments = cut(*hits)
    assert len({stored for each in segments for stored in each.hits}) == len(hits)
    is_covered = np.zeros(600, bool)
    for each in segments:
        is_covered[slice(*each.span)] = True
    assert min(is_covered[slice(*span_of(each))].mean() for each in hits) >= 0.7

import json

import polars as pl
import pytest

import qsdb
from qsdb.api.lookup import find_templates, match_stored
from qsdb.templates.query import Query
from tests.synthetic import text_of

STRANGER = "MKTAYIAKQRQISFVKSHFSRQLEERLGLIEVQAPILSRVGDGTQDNLSGAEKAVQVKVKALPDAQFEVV"


@pytest.fixture(scope="module")
def soaks(tmp_path_factory, sample_file):
    """A dimer in four entries of one crystal form and one of another, and one entry that calls it a monomer."""
    folder = tmp_path_factory.mktemp("soaks")
    for number in range(4):
        (folder / f"soak{number}.pdb").write_text(text_of(sample_file("4e43")))
    (folder / "other.pdb").write_text(text_of(sample_file("1hvr")))
    lines = text_of(sample_file("4e43")).splitlines(keepends=True)
    (folder / "half.pdb").write_text("".join(line for line in lines if line.startswith("ATOM") and line[21] == "A"))
    qsdb.build(folder, db=folder / "qsdb.duckdb", jobs=1, interfaces=False)
    return qsdb.open(folder / "qsdb.duckdb")


def test_homologues_of_other_sequence_clusters_share_a_geometry(database, chains):
    rows = qsdb.templates(chains("3o21"), db=database).sort("assembly_id")
    assert rows["assembly_id"].to_list() == ["3hsy-1", "3o21-1", "3o21-2", "3p3w-1", "3p3w-2", "6flr-1"]
    assert 0.5 < rows["identity"][0] < 0.65 and (rows["identity"][1:] == 1).all()
    assert set(rows["stoichiometry"]) == {"A2"} and (rows["consensus_stoichiometry"] == 1).all()
    assert rows.unique("geometry")["support"].sum() == pytest.approx(rows["stoichiometry_support"][0], abs=1e-5)
    assert 0.8 < rows["stoichiometry_support"][0] < 1
    assert rows.filter(assembly_id="3hsy-1")["sequence_clusters"].item() == 2
    assert qsdb.templates(chains("3o21"), db=database, threshold=0.2)["geometry"].max() == 1


def test_within_one_cluster_the_lookup_agrees_with_the_view(database, chains):
    columns = ("assembly_id", "consensus_state", "consensus_stoichiometry", "consensus_geometry", "crystal_forms")
    rows = qsdb.templates(chains("3o21"), db=database, min_identity=0.9).select(columns)
    stored = database.sql("from consensus where assembly_id in ?", [rows["assembly_id"].to_list()]).select(columns)
    assert sorted(rows.rows()) == sorted(stored.rows())
    assert stored.filter(assembly_id="3o21-1")["consensus_geometry"].item() == pytest.approx(1 / 6, abs=1e-6)


def test_a_complex_and_a_part_of_one(database, chains):
    rows = qsdb.templates(chains("4zmj") * 3, db=database)
    assert sorted(rows.select("assembly_id", "stoichiometry").rows()) == [("4zmj-1", "A3B3"), ("8fae-1", "A3B3")]
    part = qsdb.templates(chains("6m0j")[0], db=database)
    assert set(part.select("stoichiometry", "other_chains", "assembly_stoichiometry").rows()) == {("A", 1, "AB")}


def test_limits_apply_before_the_vote(database, chains):
    rows = qsdb.templates(chains("3o21"), db=database, max_identity=0.95)
    assert rows.select("assembly_id", "consensus_geometry").rows() == [("3hsy-1", 1)]
    day = database.sql("select release_date from entries where entry_id = '6flr'").item()
    early = qsdb.templates(chains("3o21"), db=database, released_before=str(day))
    assert set(early["entry_id"]) == {"3hsy", "3o21", "3p3w"}


def test_an_excluded_entry_can_be_scored_against_the_templates(database, chains):
    (lookup,) = next(find_templates(database, [Query(tuple(chains("3o21")), excluded=frozenset(["3o21"]))])).lookups
    (native,) = match_stored(database, [lookup], ["3o21-2"])
    scores = dict(zip(lookup.templates["assembly_id"], lookup.scores_to(native), strict=True))
    assert "3o21-1" not in scores
    assert scores["6flr-1"] == pytest.approx(qsdb.score("3o21-2", "6flr-1", db=database)["qs_global"].item())


def test_soaks_of_one_crystal_are_one_voice(soaks, chains):
    dimer = qsdb.templates(chains("4e43"), db=soaks).filter(assembly_id="soak0-1").row(0, named=True)
    assert (dimer["entries"], dimer["crystal_forms"], dimer["sequence_clusters"]) == (5, 2, 1)
    assert dimer["consensus_state"] == pytest.approx(5 / 6, abs=1e-6)
    assert dimer["geometry"] == 1


def test_the_odd_one_out_disagrees(soaks):
    rows = soaks.sql("select assembly_id, differs_in, majority_stoichiometry, entry_has_majority from disagreements")
    assert rows.rows() == [("half-1", "state", "A2", False)]


def test_votes(database):
    members = """
        with members(family, entry_id, crystal_form, has_vote, oligomeric_state, composition, geometry) as (values
            (1, 'a', 'a', true, 'hetero', 'a2b', 1), (1, 'a', 'a', true, 'hetero', 'ab2', 1),
            (1, 'b', null, true, 'hetero', 'a2b', 2), (1, 'c', 'c', false, 'mono', 'a', 0),
            (2, 'c', 'c', false, 'mono', 'a', 0))
        select consensus_state, consensus_stoichiometry, consensus_geometry
        from consensus_shares('members') order by family, entry_id, composition
    """
    expected = [(1, 0.75, 0.25), (1, 0.25, 0.25), (1, 0.75, 0.5), (0, 0, 0), (None, None, None)]
    assert database.sql(members).rows() == expected


def test_a_batch_gives_each_query_its_own_answer(database, chains):
    queries = {"env": ":".join(chains("4zmj")), "none": STRANGER, "protease": chains("1hvr")[0]}
    rows = qsdb.templates("".join(f">{name}\n{text}\n" for name, text in queries.items()), db=database)
    assert rows["query"].unique(maintain_order=True).to_list() == ["env", "protease"]
    alone = qsdb.templates(queries["protease"], db=database)
    assert rows.filter(query="protease").drop("query").equals(alone.drop("query"))


def test_an_alignment_of_a_longer_construct_is_fitted_to_the_query(database, chains, tmp_path):
    (query,) = chains("4e43")
    (tmp_path / "own.a3m").write_text(f">q\nMSEDW{query}\n>a\n-----{chains('1hvr')[0]}\n")
    rows = qsdb.templates(query, db=database, msa=tmp_path / "own.a3m")
    assert rows.filter(entry_id="4e43").select("identity", "coverage").row(0) == (1, 1)
    with pytest.raises(qsdb.InputError, match="another protein"):
        qsdb.templates(STRANGER, db=database, msa=tmp_path / "own.a3m")


@pytest.mark.parametrize("form", [">q\r\n{}\r\n", "\ufeff>q\n\n{}*\n\n", "{}"])
def test_fasta_as_users_save_it(cli, database, chains, tmp_path, form):
    (query,) = chains("4e43")
    (tmp_path / "q.fasta").write_bytes(form.format(query.lower()).encode())
    rows = json.loads(cli("templates", tmp_path / "q.fasta", "--db", database.path, "--format", "json").out)
    expected = qsdb.templates(query, db=database).select("assembly_id", "identity").rows()
    assert [(row["assembly_id"], row["identity"]) for row in rows] == expected


def test_the_table_leads_with_the_answer(cli, database, chains):
    assert cli("templates", chains("4e43")[0], "--db", database.path).out.startswith("query1 is most likely A2")
    out = cli("templates", chains("3o21")[0], "--db", database.path, "--summary", "--format", "json").out
    assert [row["geometry"] for row in json.loads(out)] == [1, 2]


def test_summary_and_limit_apply_to_each_query(database, chains):
    queries = [chains("3o21")[0], chains("4e43")[0]]
    whole = qsdb.templates(queries, db=database, batch=True)
    firsts = qsdb.templates(queries, db=database, batch=True, limit=1)
    assert firsts.equals(whole.unique("query", keep="first", maintain_order=True))
    summary = qsdb.templates(queries, db=database, batch=True, summary=True)
    assert summary.select("query", "geometry").rows() == [("query1", 1), ("query1", 2), ("query2", 1)]
    assert summary["templates"].sum() == len(whole)
    assert qsdb.templates(STRANGER, db=database, summary=True).columns == summary.columns
    assert qsdb.search("3o21-2", db=database, limit=2).equals(qsdb.search("3o21-2", db=database).head(2))
    with pytest.raises(qsdb.InputError, match="1 or more"):
        qsdb.templates(queries, db=database, limit=0)


def test_two_halves_of_a_chain_find_it_as_their_fusion(database, chains):
    (whole,) = chains("3enl")
    rows = qsdb.templates([whole[:140], whole[140:]], db=database)
    assert rows.select("assembly_id", "stoichiometry").rows() == [("3enl-1", "A2B2")]


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("", (), "is empty"),
        ("ATGGCGTACGTTAGCCGATTACGGA", (), "DNA"),
        ("MKWVEL", (), "too short"),
        (STRANGER, ("--max-identity", 95), "fraction"),
        (STRANGER, ("--released-before", "1/2/2020"), "2018-04-30"),
    ],
)
def test_bad_queries(cli, database, tmp_path, text, options, message):
    (tmp_path / "q.fasta").write_text(text)
    run = cli("templates", tmp_path / "q.fasta", "--db", database.path, *options)
    assert run.status == 1 and message in run.err and not run.out


def test_no_hits_says_why(cli, database, chains):
    run = cli("templates", STRANGER, "--db", database.path, "--format", "json")
    assert json.loads(run.out) == [] and "no templates" in run.err
    assert "--batch" in cli("templates", f"{chains('1ubi')[0]}:{chains('4e43')[0]}", "--db", database.path).out


@pytest.mark.parametrize("entry_id", ["3o21", "1bd2", "1ubi"])
def test_search_gives_the_scores_and_mappings_of_score(database, sample_file, entry_id):
    rows = qsdb.search(sample_file(entry_id), db=database)
    assert rows.select("assembly_id", "qs_global", "identity").row(0) == (f"{entry_id}-1", 1, 1)
    assert rows["qs_global"].is_sorted(descending=True)
    columns = ("qs_global", "qs_best", "mapping")
    assert rows.select(columns).equals(
        qsdb.score(sample_file(entry_id), *rows["assembly_id"], db=database, proteins_only=True).select(columns)
    )


def test_search_limits(cli, database, soaks, sample_file):
    assert qsdb.search("3o21-2", db=database, max_identity=0.9)["assembly_id"].to_list() == ["3hsy-1"]
    assert qsdb.search("3o21-2", db=database, min_score=0.8).select(
        pl.col("entry_id").sort()
    ).to_series().to_list() == ["3o21", "3p3w", "6flr"]
    run = cli("search", sample_file("1ubi"), "--db", soaks.path, "--format", "json")
    assert json.loads(run.out) == [] and "no stored assembly" in run.err

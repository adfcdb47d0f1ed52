"""Proteins by accession and by name, on the sample and on entries made from it."""

import json
import re

import polars as pl
import pytest

import qsdb
from qsdb.store.names import index_names, match_names
from qsdb.store.proteins import find_protein
from qsdb.store.selection import split_names
from tests.synthetic import text_of

GLUA3 = {"3o21", "3p3w", "6flr"}


@pytest.fixture(scope="module")
def database(sample_db):
    return qsdb.open(sample_db)


def entries_of(database, text):
    return set(find_protein(database, text).assemblies["entry_id"])


def exported(database, folder, **options):
    qsdb.export(folder, db=database, tables="entries", **options)
    return set(pl.read_parquet(folder / "entries.parquet")["entry_id"])


@pytest.mark.parametrize(
    "text",
    ["P19492", " p19492-2", "GLUTAMATE  receptor 3", "rat glutamate receptor 3", "glutam receptor 3 (R. norvegicus)"],
)
def test_ways_to_name_a_protein(database, text):
    assert entries_of(database, text) == GLUA3


@pytest.mark.parametrize(
    ("text", "matches"),
    [
        ("insulin", ["Insulin"]),
        ("human insulin", ["Insulin"]),
        ("hemoglobin", ["Hemoglobin", "Hemoglobin subunit alpha"]),
        ("receptor", ["Insulin receptor"]),
        ("insul", ["Insulin", "Insulin receptor", "Proinsulin"]),
        ("haemoglobin α", ["Hemoglobin subunit alpha"]),  # noqa: RUF001
        ("E. coli GroEL", ["GroEL"]),
        ("human", []),
        ("mouse insulin", []),
        (".*", []),
        ("", []),
    ],
)
def test_whole_names_come_before_words_and_words_before_parts(text, matches):
    names = ["Insulin", "Insulin receptor", "Proinsulin", "Hemoglobin subunit alpha", "Hemoglobin", "GroEL"]
    index = index_names(pl.DataFrame({"name": names, "organism": ["HOMO SAPIENS"] * 5 + ["Escherichia coli"]}))
    assert sorted(match_names(index, text)["name"]) == matches


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("glutamate receptor", r"2 proteins.*\n +P19492 +Glutamate receptor 3; Rattus norvegicus; 3 entries\n +P19491"),
        ("ubiqitin", "did you mean 'Ubiquitin'"),
        ("Q99999", "no protein of that accession"),
        ("9zzz", "no entry '9zzz'; `qsdb build` adds its file"),
        ("1hvr_A", "without its chain, as 1hvr"),
        ("1hvr.cif", "for a file, use `qsdb search`"),
        ("UBI", "did you mean 'Ubiquitin'"),  # such a part of a word may be the symbol of another gene
        ("gp12", "did you mean .*gp120"),
    ],
)
def test_what_is_not_one_protein_is_explained(cli, sample_db, text, message):
    run = cli("show", text, "--db", sample_db)
    assert run.status == 1 and re.search(message, run.err), run.err


def test_show_of_a_protein(cli, database):
    rows = database.show("P19492")
    assert rows.select("composition", "is_alone", "entries").rows() == [("A2", True, 3), ("A2", True, 1)]
    assert "On its own in 3 entries" in cli("show", "P19492", "--db", database.path).out
    assert not database.show("beta-2-microglobulin")["is_alone"].any()


def test_show_of_an_entry_says_what_it_holds(cli, database):
    text = cli("show", "4e43", "--db", database.path).out
    assert "A2 + peptide" in text and re.search(r"Chains +A,B: Protease \(\w+, Human immuno", text) and "pH " in text
    assert re.search(r"Ligands .*HEM", cli("show", "19hc", "--db", database.path).out)
    [own] = [
        row for row in json.loads(cli("show", "4zmj", "--db", database.path, "--format", "json").out) if row["is_own"]
    ]
    assert any("I556P T602C" in line for line in own["mutations"])
    assert "A + peptide" in cli("show", "4zhl", "--db", database.path).out
    assert re.search(r"Best +A2 \(4e43-1\), confidence [01]\.\d\d: the authors'", text)


def test_composition_stands_beside_the_stoichiometry(database, sample_structure):
    found = qsdb.search("1hvr", db=database)
    templates = qsdb.templates(sample_structure("4e43").chains[0].sequence, db=database)
    tables = [found, templates.rename({"assembly_composition": "composition"}), database.changes()]
    tables += [database.sql("from consensus"), qsdb.report("4e43", db=database).tables["assemblies"]]
    for rows in tables:
        assert rows.filter(assembly_id="4e43-1").select("stoichiometry", "composition").row(0) == ("A2", "A2 + peptide")


@pytest.mark.parametrize(
    "text",
    [
        "1ubi P19492\nenolase\n",
        "1ubi-1 3enl-1\nP19492-2",
        "1ubi, Glutamate receptor 3; yeast enolase",
        '"Glutamate receptor 3, rat";;\r\n;;\r\n1UBI;;\r\n3enl-1;;\r\n',
        "Targets\nUniProt ID,note\nP19492,a\nP00924,b\n1ubi,\n",
        "protein\tnote\nglutamate receptor 3\ta\nUbiquitin\tb\nENOLASE\t\n",
    ],
)
def test_lists_of_ids_accessions_and_names(database, tmp_path, text):
    (tmp_path / "ids.txt").write_bytes(text.encode())
    assert exported(database, tmp_path / "out", ids_from=tmp_path / "ids.txt") == {"1ubi", "3enl", *GLUA3}


def test_two_names_are_not_taken_for_one_that_has_the_words_of_both(database):
    lines = ["glutamate receptor 3, rat glutamate receptor 3", "glutamate receptor 3, rat"]
    assert split_names(database, lines) == ["glutamate receptor 3", "rat glutamate receptor 3", lines[1]]


def test_report_tells_a_name_from_a_sequence(database, sample_structure):
    assert qsdb.report("p19492", db=database).title == "Glutamate receptor 3 (P19492, Rattus norvegicus)"
    assert "tree" in qsdb.report("glutamate receptor 3", db=database).figures
    sequence = sample_structure("1ubi").chains[0].sequence
    for pasted in (sequence[:40].lower(), " ".join(re.findall(".{1,10}", sequence))):
        assert qsdb.report(pasted, db=database).title.startswith("Templates of")


@pytest.fixture(scope="module")
def made(tmp_path_factory, sample_file):
    """Entries of the sample under other names."""
    folder = tmp_path_factory.mktemp("made")

    def write(name, source, molecule, references, head=""):
        text = re.sub(r"(?m)^(DBREF|SEQADV).*\n", "", text_of(sample_file(source)))
        text = re.sub(r"(COMPND   2 MOLECULE: ).*", rf"\g<1>{molecule};", text)
        text = re.sub(r"(ORGANISM_SCIENTIFIC: ).*", r"\1A VIRUS;", text) if "P33333" in str(references) else text
        records = "".join(
            f"DBREF  {source.upper()} {chain} {first:4}  {last:4}  "
            f"UNP    {accession:8} {'':12} {start:5}  {start + last - first:5}\n"
            for chain, first, last, accession, start in references
        )
        text = text.replace("\nSEQRES", f"\n{records}SEQRES", 1).replace("\nTITLE", f"\n{head}TITLE", 1)
        (folder / f"{name}.pdb").write_text(text)

    write("plain", "1ubi", "PROTEIN (PHOSPHORIBOSYLTRANSFERASE)", [("A", 1, 76, "P11111", 1)])
    write("gone", "1ubi", "WITHDRAWN", [("A", 1, 76, "P11111", 1)], "OBSLTE     01-JAN-00 1UBI      9ZZZ\n")
    write("nameless", "1ubi", "BINDER 4E10, NA+/K+", [])
    write("domain", "1hvr", "TAIL", [("A", 1, 76, "P44444", 300)])
    write("top", "4e43", "HEAD", [("A", 1, 99, "P44444", 1)])
    fused = [("A", 1, 200, "P22222", 1), ("A", 201, 300, "P11111", 1), ("A", 301, 436, "P22222", 211)]
    write("fused", "3enl", "RECEPTOR, PHOSPHORIBOSYLTRANSFERASE", fused)
    write("protease", "1hvr", "PROTEASE", [(chain, 1, 99, "P33333", 500) for chain in "AB"])
    write("receptor", "4e43", "ASPARTIC PROTEINASE", [(chain, 1, 99, "P33333", 500) for chain in "AB"])
    write("far", "19hc", "INTEGRASE", [("A", 1, 292, "P33333", 1200)])
    qsdb.build(folder, db=folder / "qsdb.duckdb", jobs=1, interfaces=False)
    return qsdb.open(folder / "qsdb.duckdb")


def test_fusion_partners_and_obsolete_entries_do_not_count(cli, made):
    assert entries_of(made, "P11111") == entries_of(made, "phosphoribosyltransferase") == {"plain"}
    assert entries_of(made, "P22222") == {"fused"}
    assert "is obsolete" in cli("show", "gone", "--db", made.path).out
    with pytest.raises(qsdb.InputError, match="no protein"):
        made.show("withdrawn")


def test_ids_win_and_descriptions_are_names(made):
    assert made.show("receptor")["entry_id"][0] == "receptor"
    assert entries_of(made, "binder 4e10") == {"nameless"}
    with pytest.raises(qsdb.InputError, match="no entry '4e10'"):
        made.show("4e10")


def test_names_that_look_like_a_sequence_or_a_path(made):
    assert qsdb.report("phosphoribosyltransferase", db=made).title.startswith("Phosphoribosyltransferase (P11111")
    assert qsdb.report("Na+/K+", db=made).title.startswith("BINDER")
    with pytest.raises(qsdb.InputError, match="did you mean"):
        qsdb.report("phosphoribosyltransferrase", db=made)


def test_a_polyprotein_is_not_named_after_one_part(made):
    assert made.sql("select name from proteins where accession = 'P33333'").item() == "Polyprotein"
    assert entries_of(made, "P33333") == {"protease", "receptor", "far"}
    assert entries_of(made, "aspartic proteinase") == {"protease", "receptor"}


def test_any_name_of_another_protein_means_all_of_it(made):
    assert entries_of(made, "head") == entries_of(made, "tail") == {"top", "domain"}


def test_clusters_are_named_after_their_proteins(database, made):
    query = "select name from clusters join assemblies using (cluster_id) where assembly_id = ?"
    assert made.sql(query, ["plain-1"]).item() == "Phosphoribosyltransferase"
    assert made.sql(query, ["fused-1"]).item() == "Receptor"
    assert database.sql(query, ["4zmj-1"]).item().count("Envelope") == 1

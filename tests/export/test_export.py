import csv
import json
import re
import shutil

import duckdb
import gemmi
import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal

import qsdb
from qsdb.sequence.fasta import read_fasta
from qsdb.store import narrowing, writers
from qsdb.store.trees import ClusterTree


@pytest.fixture(scope="module")
def database(sample_db):
    return qsdb.open(sample_db)


def assert_same_rows(first, second):
    keys = [name for name, kind in first.schema.items() if not kind.is_nested()]
    assert_frame_equal(first.sort(keys), second.sort(keys))


def column(folder, table, name):
    return sorted(set(pl.read_parquet(folder / f"{table}.parquet")[name]))


def test_parquet_reads_back_equal(database, tmp_path):
    files = qsdb.export(tmp_path, db=database)
    manifest = json.loads((tmp_path / "manifest.json").read_text())
    assert manifest["files"] == files.to_dicts() and manifest["database"]["stage_versions"]["score"]
    assert {path.name for path in tmp_path.iterdir()} == {"manifest.json", *files["file"]}
    for name in database.sql("show tables")["name"]:
        assert_same_rows(pl.read_parquet(tmp_path / f"{name}.parquet"), database.sql(f"from {name}"))


def test_a_large_database_leaves_out_contacts_until_they_are_asked_for(database, tmp_path, monkeypatch):
    monkeypatch.setattr(writers, "PART_ATOMS", 15_000)
    qsdb.export(tmp_path, db=database, ids=["3o21", "4zmj", "8fae"])
    assert "contacts" in json.loads((tmp_path / "manifest.json").read_text())["left_out"]
    assert not list(tmp_path.glob("contacts*"))
    for atoms in (40_000, 60_000):
        monkeypatch.setattr(writers, "PART_ATOMS", atoms)
        assert len(qsdb.export(tmp_path, db=database, tables="contacts", overwrite=True)) > 1
        assert_same_rows(pl.read_parquet(tmp_path / "contacts"), database.sql("from contacts"))


def test_the_parts_of_a_selection_hold_none_of_the_entries_between(database, tmp_path, monkeypatch):
    monkeypatch.setattr(writers, "PART_ATOMS", 15_000)
    ids = ["1hvr", "3enl", "3o21", "8fae"]
    assert len(qsdb.export(tmp_path, db=database, ids=ids, tables="residues")) > 1
    assert_same_rows(pl.read_parquet(tmp_path / "residues"), database.sql("from residues where entry_id in ?", [ids]))


def test_a_selection_is_closed_under_its_references(database, tmp_path):
    qsdb.export(tmp_path, db=database, ids=["3O21-2", "pdb_00006flr", "1lzh"], clusters="1hvr")
    assert column(tmp_path, "assemblies", "assembly_id") == ["1hvr-1", "1lzh-1", "1lzh-2", "3o21-2", "4e43-1", "6flr-1"]
    assert column(tmp_path, "entries", "entry_id") == ["1hvr", "1lzh", "3o21", "4e43", "6flr"]
    assert column(tmp_path, "qs_scores", "assembly_a") == ["1hvr-1", "3o21-2"]
    assert column(tmp_path, "linkage", "assembly_a") == ["1hvr-1"]
    assert column(tmp_path, "sequences", "sequence_id") == column(tmp_path, "chains", "sequence_id")
    assert set(column(tmp_path, "assembly_edges", "interface_id")) <= set(column(tmp_path, "contacts", "interface_id"))


def test_selection_by_query_and_by_file(cli, database, tmp_path):
    (tmp_path / "ids.csv").write_bytes(b"\xef\xbb\xbfPDB ID,note\r\n4ZMJ,x\r\n1UBI,y\r\n")
    options = ("--ids-from", tmp_path / "ids.csv", "--query", "from assemblies where chain_count > 1;")
    assert cli("export", tmp_path / "out", "--table", "entries,chains", *options, "--db", database.path).status == 0
    assert column(tmp_path / "out", "entries", "entry_id") == ["4zmj"]


@pytest.mark.parametrize("threshold", [0.5, 0.8])
def test_the_non_redundant_set_has_one_of_each_qs_cluster(database, tmp_path, threshold):
    qsdb.export(tmp_path, db=database, tables="assemblies", non_redundant=True, threshold=threshold)
    members = database.sql("from qs_clusters(?)", [threshold])
    kept = members.filter(pl.col("assembly_id").is_in(column(tmp_path, "assemblies", "assembly_id")))
    assert sorted(kept.select("cluster_id", "qs_cluster").rows()) == sorted(
        set(members.select("cluster_id", "qs_cluster").rows())
    )
    assert pl.read_parquet(tmp_path / "representatives.parquet")["represents"].sum() == len(members)


def test_the_non_redundant_set_keeps_nucleic_acids_and_says_what_it_cannot(cli, sample_file, tmp_path):
    model = gemmi.read_structure(str(sample_file("1lcd")))[0]
    strands = [chain for chain in model if chain[0].name.startswith("D")]
    for name, kept in (("duplex", strands), ("again", strands), ("strand", strands[:1])):
        structure = gemmi.Structure()
        own = structure.add_model(gemmi.Model(1))
        for chain in kept:
            own.add_chain(chain)
        structure.write_pdb(str(tmp_path / f"{name}.pdb"))
    db = tmp_path / "a.duckdb"
    qsdb.build(*tmp_path.glob("*.pdb"), sample_file("1ubi"), sample_file("1lzh"), db=db, interfaces=False, jobs=1)
    run = cli("export", tmp_path / "out", "--non-redundant", "--table", "entries", "--db", db)
    chosen = pl.read_parquet(tmp_path / "out/representatives.parquet")
    assert dict(chosen.select("entry_id", "represents").rows()) == {"1ubi": 1, "again": 2, "strand": 1}
    assert "sequence alone: 2" in run.err and "left out: " in run.err
    assert "nothing was exported" in cli("export", tmp_path / "no", "--non-redundant", "--ids", "1lzh", "--db", db).err


def test_mmcif_scores_1_against_the_original(database, sample_file, tmp_path):
    names = ["3o21-2", "3enl-1", "4zmj-1", "1bd2-1", "1hvr-1", "1a8o-1"]
    files = qsdb.export(tmp_path, db=database, ids=names, mmcif=True)
    assert sorted(files["file"]) == sorted(f"mmcif/{name}.cif" for name in names)
    for entry_id, name in (each.split("-") for each in names):
        score = qsdb.score(f"{sample_file(entry_id)}:{name}", tmp_path / "mmcif" / f"{entry_id}-{name}.cif")
        assert score["qs_global"].item() == pytest.approx(1, abs=1e-4)  # copies are rounded to 0.001 Å


def test_the_matrix_and_the_tree_are_those_of_the_scores(database, tmp_path):
    matrix, tree = (
        tmp_path / name
        for name in sorted(qsdb.export(tmp_path, db=database, clusters="3o21", trees=True, format="csv")["file"])
    )
    cells = {(a, b): score for a, b, score in pl.read_csv(matrix).unpivot(index="assembly_id").rows()}
    scores = database.sql("select assembly_a, assembly_b, qs_global from qs_scores where assembly_a ~ '3[op].*'").rows()
    assert len(cells) == 25 and len(scores) == 10
    assert all(cells[a, b] == cells[b, a] == score for a, b, score in scores)
    assert sorted(re.findall("'(.+?)'", tree.read_text())) == sorted({a for a, _ in cells})


def test_newick():
    tree = ClusterTree(["a", "it's", "c (1)"], np.eye(3), [(1, 2, 3, 0.9), (0, 1, 3, 0.25)])
    assert tree.newick() == "('a':0.750000,('it''s':0.100000,'c (1)':0.100000):0.650000);\n"


@pytest.mark.parametrize(("format", "separator"), [("csv", ","), ("tsv", "\t")])
def test_text_stays_text(hostile_db, hostile_text, sample_structure, tmp_path, format, separator):
    qsdb.export(tmp_path, db=hostile_db, ids="4zmj", format=format, tables="entries", fasta=True)
    with (tmp_path / f"entries.{format}").open(newline="", encoding="utf-8") as stream:
        assert [row["title"] for row in csv.DictReader(stream, delimiter=separator)] == ["'" + hostile_text]
    expected = [(f"4zmj_{c.chain_id}", (c.sequence,)) for c in sample_structure("4zmj").chains if c.sequence]
    assert [(record.name, record.chains) for record in read_fasta(tmp_path / "sequences.fasta")] == expected


def test_nucleic_acids_have_a_fasta_file_of_their_own(database, sample_structure, tmp_path):
    assert qsdb.export(tmp_path, db=database, ids="1lcd", fasta=True)["rows"].to_list() == [1, 2]
    chains = sample_structure("1lcd").chains
    assert [each.chains[0] for each in read_fasta(tmp_path / "sequences.fasta")] == [
        c.sequence for c in chains if c.sequence
    ]
    lines = (tmp_path / "nucleic_acids.fasta").read_text().splitlines()
    assert lines[1::2] == [c.nucleotides for c in chains if c.nucleotides] and lines[0].split()[1] == "DNA"


def test_a_split_keeps_homologues_together(database, tmp_path):
    qsdb.export(tmp_path, db=database, split=0.3)
    rows = pl.read_parquet(tmp_path / "splits.parquet")
    assert rows["split"].value_counts().sort("split").rows() == [("test", 7), ("train", 15)]
    for family in (["3hsy", "3o21", "3p3w", "6flr"], ["1bd2", "3kpr", "3pwp"], ["4zmj", "8fae"]):
        assert rows.filter(pl.col("entry_id").is_in(family)).n_unique(["split", "homology_group"]) == 1


@pytest.mark.parametrize("name", ["entries.parquet", "sequences.fasta", "manifest.json"])
def test_nothing_is_overwritten_unasked(database, tmp_path, name):
    (tmp_path / name).write_text("mine")
    with pytest.raises(qsdb.InputError, match="--overwrite"):
        qsdb.export(tmp_path, db=database, tables=["chains", "entries"], fasta=True)
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [(name, "mine")]
    qsdb.export(tmp_path, db=database, tables=["chains", "entries"], fasta=True, overwrite=True)
    assert (tmp_path / name).read_bytes() != b"mine"


def test_a_stopped_export_leaves_the_one_before(database, tmp_path, monkeypatch):
    def stop(_):
        yield from ()
        raise KeyboardInterrupt

    qsdb.export(tmp_path, db=database, tables="entries", ids="1ubi")
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    monkeypatch.setattr(writers.ExportSource, "fasta_records", stop)
    with pytest.raises(KeyboardInterrupt):
        qsdb.export(tmp_path, db=database, tables="entries", fasta=True, overwrite=True)
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (("--ids", "9zzz"), "no entry '9zzz'"),
        (("--ids", "3o21-7"), "it has: 3o21-1, 3o21-2"),
        (("--ids", ""), "names no ids"),
        (("--cluster", "1lzh"), "no sequence cluster"),
        (("--table", "entries; drop table chains"), "there is no table"),
        (("--query", "select 1 as x"), "must return assembly_id"),
        (("--query", "from entries where false"), "selection is empty"),
        (("--query", "delete from entries"), "read-only"),
        (("--query", "with a as (copy entries to 'out') from entries"), "read-only"),
        (("--split", 20), "between 0 and 1"),
    ],
)
def test_bad_requests_write_nothing(cli, database, tmp_path, options, message):
    run = cli("export", tmp_path / "out", "--db", database.path, *options)
    assert run.status == 1 and message in run.err and not (tmp_path / "out").exists()


def test_every_table_and_view_declares_how_it_is_narrowed(database):
    names = database.query("export/relations")["name"]
    assert len(names) > 30 and not set(names) - set(narrowing.CONDITIONS), "declare them in qsdb/store/narrowing.py"


def test_a_selection_holds_nothing_of_other_entries(database, tmp_path):
    files = qsdb.export(tmp_path, db=database, ids="1hvr", format="csv")
    others = database.sql("select entry_id from entries where entry_id <> '1hvr'")["entry_id"]
    for name in files["file"]:
        assert not re.findall(rf"\b({'|'.join(others)})\b", (tmp_path / name).read_text(encoding="utf-8")), name
    counts = dict(files.select("file", "rows").rows())
    assert counts["build_changes.csv"] == counts["chain_families.csv"] == counts["sequences.csv"] == 1
    assert counts["classifier_trees.csv"] == len(database.sql("from classifier_trees"))


def test_a_users_tables_are_narrowed_or_left_out(sample_db, tmp_path):
    path = shutil.copy(sample_db, tmp_path / "mine.duckdb")
    with duckdb.connect(path) as connection:
        connection.execute(
            """create table notes as select entry_id from entries;
            create table "My/Assays" as select entry_id as pdb, '=1'::enum('=1') as "@x" from entries;
            create schema private; create table private.plans as select entry_id from entries"""
        )

    def rows(**options):
        files = qsdb.export(tmp_path / "out", db=path, ids="1ubi", overwrite=True, **options)
        return dict(files.select("file", "rows").rows())

    usual = rows()
    assert usual["notes.parquet"] == 1 and not [name for name in usual if "Assays" in name or "plans" in name]
    assert json.loads((tmp_path / "out/manifest.json").read_text())["left_out"] == ["My/Assays"]
    assert rows(tables="my/assays", format="csv") == {"My%2FAssays.csv": 22}
    assert re.match(r"pdb,'@x\n\w+,'=1\n", (tmp_path / "out/My%2FAssays.csv").read_text())

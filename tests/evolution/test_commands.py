import gzip
import json

import polars as pl
import pytest

import qsdb
from qsdb.evolution.alignment import decode
from qsdb.evolution.formats import read_alignment, write_a3m


@pytest.fixture
def searchable(family, protein, tmp_path):
    """Two queries, and a database with homologues of each, one with an insertion, a fragment and decoys."""
    queries = [protein(120, 1), protein(90, 2)]
    lines = [f">decoy{n}\n{protein(150, n + 10)}" for n in range(50)] + [f">fragment\n{queries[0][:70]}"]
    for name, query in zip("ab", queries, strict=True):
        homologues = family(query, 30)
        rows = homologues.select(homologues.identities > 0.7).rows[1:6]
        lines += [f">{name}{n} protein OX={n}\nMM{decode(row)}" for n, row in enumerate(rows)]
    lines.append(f">insertion\n{queries[0][:60]}PPPP{queries[0][60:]}")
    (tmp_path / "db.fasta.gz").write_bytes(gzip.compress(("\ufeff" + "\r\n".join(lines)).encode()))
    (tmp_path / "q.fasta").write_text(f">sp|A/1\n{queries[0]}\n>b\n{queries[1]}\n")
    return tmp_path / "q.fasta", tmp_path / "db.fasta.gz"


def test_a_complex_is_searched_and_paired(searchable, tmp_path):
    rows = qsdb.msa(searchable[0], sequence_db=searchable[1], output=tmp_path / "out.a3m", jobs=1)
    assert rows.select("length", "sequences", "paired_sequences", "is_diverse").row(0) == (210, 7, 6, False)
    found = read_alignment(tmp_path / "out.a3m")
    assert found.breaks == (120,) and found.headers[1] == "a0 protein OX=0\tb0 protein OX=0"
    assert decode(found.rows[found.headers.index("insertion")]) == found.query[:120] + "-" * 90


def test_each_sequence_gets_a_file(searchable, tmp_path):
    rows = qsdb.msa(searchable[0], sequence_db=searchable[1], output=tmp_path / "out", each=True, rounds=1, jobs=1)
    assert rows["sequences"].to_list() == [7, 6]
    found = read_alignment(tmp_path / "out" / "sp_A_1.a3m")
    assert decode(found.rows[found.headers.index("insertion")]) == found.query


@pytest.mark.parametrize("content", [b"", b"not fasta", b">dna\nACGTACGT", gzip.compress(b">a\nMKV\n" * 999)[:-20]])
@pytest.mark.parametrize("each", [False, True])
def test_a_bad_sequence_database_is_refused(searchable, tmp_path, content, each, capfd):
    (tmp_path / "bad").write_bytes(content)
    with pytest.raises(qsdb.InputError, match="bad"):
        qsdb.msa(searchable[0], sequence_db=tmp_path / "bad", output=tmp_path / "out", each=each)
    assert not (tmp_path / "out").exists() and not capfd.readouterr().err


def test_polishing_writes_a_smaller_alignment_and_replaces_nothing(cli, protease, tmp_path):
    command = "msa", protease.path, "--polish", "-o", tmp_path / "out.a3m", "--format", "json"
    (row,) = json.loads(cli(*command).out)
    assert row["is_diverse"] and row["sequences"] == read_alignment(tmp_path / "out.a3m").depth < 700
    assert "exists" in cli(*command).err


def test_couplings_count_from_one_and_draw(cli, protease, tmp_path):
    rows = json.loads(cli("couplings", protease.path, "--top", 3, "--plot", tmp_path / "a.png", "--format", "json").out)
    assert sorted((row["i"] - 1, row["j"] - 1) for row in rows) == protease.coupled
    assert rows[0]["residue_i"] == protease.alignment.query[rows[0]["i"] - 1]
    assert (tmp_path / "a.png").read_bytes().startswith(b"\x89PNG")


def test_pairing_files_equals_splitting_one(protease, tmp_path):
    for name, span in ("a", slice(50)), ("b", slice(50, None)):
        write_a3m(protease.alignment.crop(span), tmp_path / name)
    paired, split = (
        qsdb.couplings([tmp_path / "a", tmp_path / "b"], top=3),
        qsdb.couplings(protease.path, split=50, top=3),
    )
    assert paired.drop("score").sort("i").equals(split.drop("score").sort("i"))
    assert paired["is_interchain"].to_list() == ((paired["i"] <= 50) & (paired["j"] > 50)).to_list()
    assert qsdb.couplings(protease.path, split=50, interchain=True)["i"].max() <= 50


def test_shallow_and_oversized_alignments(cli, protein, tmp_path):
    (tmp_path / "shallow").write_text(protein(50))
    (row,) = json.loads(cli("couplings", tmp_path / "shallow", "--format", "json").out)
    assert row["score"] is None and "too shallow" in row["reason"]
    (tmp_path / "long").write_text(protein(1501))
    assert "limit of 1,500" in cli("couplings", tmp_path / "long").err


def test_fingerprints_side_by_side(cli, protease, sample_file, sample_db, tmp_path):
    options = "--msa", protease.path, "--db", sample_db, "--plot", tmp_path / "a.svg", "--format", "json"
    rows = pl.DataFrame(json.loads(cli("fingerprint", sample_file("1hvr"), "1hvr-1", "1ubi", "6m0j", *options).out))
    file, stored, monomer, other = rows.partition_by("source", include_key=False)
    assert len(file) == 20 and file["score"][0] < -0.1 and file.equals(stored)
    assert monomer["score"].is_null().all() and monomer["reason"][0] == "no two protein chains touch"
    assert other["reason"][0] == "no alignment"
    assert "<svg" in (tmp_path / "a.svg").read_text()


def test_a_dimers_interface_has_the_fingerprint_of_the_assembly(protease, sample_file):
    whole, each, chosen = (
        qsdb.fingerprint(sample_file("1hvr"), msa=protease.path, features=True, **option)
        for option in ({}, {"interfaces": True}, {"chains": ["B", "A"]})
    )
    assert each.equals(chosen) and each.drop("chain_a", "chain_b").equals(whole)


def test_fingerprint_errors(cli, protease, sample_file):
    assert "another protein" in cli("fingerprint", sample_file("3enl"), "--msa", protease.path).err
    command = "fingerprint", sample_file("1hvr"), "--msa", protease.path
    assert "it has: A, B" in cli(*command, "--chains", "A,Z").err
    assert ".png" in cli(*command, "--plot", "a.doc").err

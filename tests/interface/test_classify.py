import json
import re
import shutil

import gemmi
import numpy as np
import polars as pl
import pytest

import qsdb
from qsdb.errors import InputError
from qsdb.files import read_text
from qsdb.sequence.alphabet import LETTERS
from qsdb.structure.read import read_structure


@pytest.fixture
def dimer(sample_file, tmp_path):
    """Writes HIV protease with another header, or other B-factors."""

    def write(name, header="", seed=None):
        rng = np.random.default_rng(seed)
        atoms = [line for line in read_text(sample_file("1hvr")).splitlines() if line.startswith(("ATOM", "HETATM"))]
        if seed is not None:
            atoms = [f"{line[:60]}{rng.uniform(20, 99):6.2f}{line[66:]}" for line in atoms]
        (tmp_path / name).write_text("\n".join([header, *atoms]))
        return tmp_path / name

    return write


def test_a_dimer_among_its_crystal_contacts(cli, sample_file):
    first, *others = json.loads(cli("classify", sample_file("3enl"), "--format", "json").out)
    assert (first["chain_a"], first["chain_b"], first["assemblies"]) == ("A", "A", ["1"])
    assert first["p_biological"] > 0.7 and 1500 < first["area"] < 1900
    assert first["evidence"] == "structure, B-factors"
    assert re.fullmatch(r"([\w -]+ [+-]\d+\.\d(, |$)){3}", first["reasons"])
    assert others and all(row["p_biological"] < 0.2 and not row["assemblies"] for row in others)
    assert gemmi.Op(first["operator"]).rot_type() == 2


def test_a_monomer_has_crystal_contacts_only(sample_file):
    assert qsdb.classify(sample_file("1ubi"))["p_biological"].max() < 0.5


@pytest.mark.parametrize("header", ["", "EXPDTA    SOLUTION NMR", "EXPDTA    ELECTRON MICROSCOPY"])
def test_b_factors_count_only_in_a_crystal_structure(dimer, header):
    files = dimer("real.pdb", header), dimer("scrambled.pdb", header, seed=0)
    rows = qsdb.classify(files)
    assert rows["p_biological"][0] == rows["p_biological"][1] > 0.5
    assert rows["evidence"].to_list() == ["structure"] * 2
    told = qsdb.classify(files, method="xray")
    assert told["p_biological"][0] != told["p_biological"][1]
    assert qsdb.classify(dimer("x.pdb", "EXPDTA    X-RAY DIFFRACTION"))["p_biological"][0] == told["p_biological"][0]


def test_parts_of_an_entry(sample_file):
    path = sample_file("3o21")
    everything = qsdb.classify(path).drop("source")
    assert qsdb.classify(f"{path}:2").drop("source").equals(everything.filter(pl.col("assemblies").list.contains("2")))
    assert qsdb.classify(f"{path}:asu").drop("source").equals(everything.filter(operator="x,y,z"))
    with pytest.raises(InputError, match="has no assembly 9"):
        qsdb.classify(f"{path}:9")


def test_no_interface_gives_no_rows(cli, sample_file, caplog):
    assert qsdb.classify(sample_file("1ubi"), method="other").schema == qsdb.classify(sample_file("1ubi")).schema
    assert json.loads(cli("classify", sample_file("1ubi"), "--method", "other", "--format", "json").out) == []
    assert "no interface" in caplog.text


def test_chains_on_top_of_each_other_are_ruled_out(sample_file, tmp_path):
    atoms = [line for line in read_text(sample_file("1ubi")).splitlines() if line.startswith("ATOM")]
    (tmp_path / "twice.pdb").write_text(
        "\n".join([*atoms, "TER", *(f"{a[:21]}B{a[22:30]}{float(a[30:38]) + 1:8.3f}{a[38:]}" for a in atoms)])
    )
    (row,) = qsdb.classify(tmp_path / "twice.pdb").rows(named=True)
    assert row["p_biological"] < 1e-6 and row["reasons"].startswith("overlapping atoms")


def alignment(path, chain, variability, depth):
    rng, rows = np.random.default_rng(0), [chain.sequence]
    for rate in rng.uniform(0.1, 1, depth):
        is_changed = rng.random(len(variability)) < rate * variability
        rows.append("".join(np.where(is_changed, rng.choice(list(LETTERS), len(is_changed)), list(chain.sequence))))
    path.write_text("".join(f">s{k}\n{row}\n" for k, row in enumerate(rows)))
    return path


def test_alignments_move_the_call_the_way_that_they_point(sample_file, protease, tmp_path, caplog):
    source, chain, is_buried = f"{sample_file('1hvr')}:1", protease.first.surface.chain, protease.first.buried > 5

    def call(variability, depth=80):
        return qsdb.classify(source, msa=alignment(tmp_path / "a.a3m", chain, variability, depth)).row(0, named=True)

    plain = qsdb.classify(source).row(0, named=True)
    conserved, variable = call(np.where(is_buried, 0.05, 0.9)), call(np.where(is_buried, 0.9, 0.05))
    assert variable["p_biological"] < plain["p_biological"] < conserved["p_biological"]
    assert conserved["evidence"] == "structure, B-factors, fingerprint"
    assert call(np.full(len(is_buried), 0.3), depth=1) == plain
    assert "no fingerprint evidence" in caplog.text
    with pytest.raises(InputError, match="another protein"):
        qsdb.classify(sample_file("1ubi"), msa=tmp_path / "a.a3m")


@pytest.mark.parametrize("suffix", [".pml", ".cxc"])
def test_scripts(cli, sample_file, tmp_path, suffix):
    script = tmp_path / f"it's; here{suffix}"
    assert cli("classify", sample_file("1hvr"), "--script", script).status == 0
    assert [chain.chain_id for chain in read_structure(tmp_path / "it_s__here_interface.cif").chains] == ["A", "B"]
    assert re.search(r"core_A.*\b26\b.*\b97\b", script.read_text()) and "it's" not in script.read_text()
    assert "exists" in cli("classify", sample_file("1hvr"), "--script", script).err


def test_bad_requests(sample_file, tmp_path):
    path = sample_file("1hvr")
    for sources, options, message in [
        ([path], {"method": "nmr"}, "choose from: xray, other"),
        ([path], {"model": tmp_path}, "is not a model"),
        ([path], {"script": tmp_path / "a.py"}, r"\.pml for PyMOL"),
        ([path, path], {"script": tmp_path / "a.pml"}, "one structure"),
        ([path], {"script": tmp_path / "a.pml", "interface": 99}, "no interface 99"),
        ([tmp_path], {}, "no structure files"),
    ]:
        with pytest.raises(InputError, match=message):
            qsdb.classify(sources, **options)
    assert not list(tmp_path.iterdir())


def test_the_tables_give_the_answer_first_and_fit_a_terminal(cli, sample_file, tmp_path):
    lines = cli("classify", sample_file("3enl"), "--method", "X-ray").out.splitlines()
    rows = qsdb.classify(sample_file("3enl"))
    assert f"{len(rows)} interfaces, 1 likely biological" in lines[0] and lines[1].lower() == "  a: enolase"
    assert f"{rows['interface_id'][0]}: {rows['summary'][0]}" in lines and max(map(len, lines[1:])) < 140
    assert "interfaces, not judged" in cli("classify", sample_file("1lzh")).out
    run = cli("assemble", sample_file("3enl"), "-o", tmp_path / "dimer.cif")
    assert run.out.splitlines()[3].split()[:3] == ["1", "A2", "C2"] and "[" not in run.out and "Wrote" in run.err


def test_a_bad_file_in_a_folder_is_reported_and_the_rest_are_classified(cli, sample_file, tmp_path):
    (tmp_path / "0.cif").write_text("no structure")
    good = shutil.copy(sample_file("1hvr"), tmp_path)
    rows = qsdb.classify(tmp_path, features=True)
    bad = {name: value for name, value in rows.row(0, named=True).items() if value is not None}
    assert list(bad) == ["source", "error"] and "0.cif" in bad["error"]
    assert rows[1:].drop("error").equals(qsdb.classify(good, features=True))
    run = cli("classify", tmp_path)
    assert "1hvr-i1" in run.out and "1 of the inputs could not be classified" in run.err
    with pytest.raises(InputError, match="0.cif"):
        qsdb.classify(tmp_path / "0.cif")

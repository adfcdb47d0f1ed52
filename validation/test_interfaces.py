"""Surface areas against FreeSASA, well-known interfaces, and the classifier and recurrence in the database."""

import subprocess

import numpy as np
import polars as pl
import pytest

import qsdb
from benchmarks.common import DATA, archive_db, entry_file
from qsdb.interface.burial import bury
from qsdb.interface.classifier import Classifier
from qsdb.interface.surface import chain_surface
from qsdb.learning.linear import probability
from qsdb.learning.metrics import binary_metrics
from qsdb.structure.model import IDENTITY
from qsdb.structure.read import read_structure
from qsdb.structure.write import pdb_text, to_gemmi

HEN_LYSOZYMES = ["132l", "193l", "194l", "1aki", "1dpx", "1hel", "1hew", "1lys", "4lyz", "6lyz"]


@pytest.fixture(scope="module")
def database():
    with qsdb.open(archive_db()) as opened:
        yield opened


def freesasa_total(path, *options):
    command = ["freesasa", "-t", "1", "--hetatm", *options, path]  # modified residues are HETATM records
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    return [float(line.split(":")[1]) for line in done.stdout.splitlines() if line.startswith("Total")]


def test_areas_are_freesasas(tmp_path):
    totals, interfaces, pair = [], [], tmp_path / "pair.pdb"
    for path in sorted((DATA / "interfaces").iterdir())[::16]:
        structure = read_structure(path)
        pair.write_text(pdb_text(to_gemmi(structure.chains, structure.assemblies[0], name="pair")))  # the same atoms
        (together,), apart = freesasa_total(pair), freesasa_total(pair, "--separate-chains")
        surfaces = [chain_surface(chain) for chain in structure.chains]
        totals += [(surface.atom_areas.sum(), area) for surface, area in zip(surfaces, apart, strict=True)]
        interfaces.append((bury(*surfaces, IDENTITY).area, (sum(apart) - together) / 2))
    for name, pairs in (("chains", np.array(totals)), ("interfaces", np.array(interfaces))):
        each = np.abs(pairs[:, 0] / pairs[:, 1] - 1)
        total = pairs[:, 0].sum() / pairs[:, 1].sum() - 1
        print(f"\n{len(pairs)} {name}: {total:+.2%} in total, {each.mean():.2%} on average, {each.max():.2%} at most")
        assert abs(total) < 0.01 and each.mean() < 0.01


def test_lysozyme_packs():
    lysozyme = qsdb.classify(map(entry_file, HEN_LYSOZYMES))["p_biological"]
    print(f"\nHen lysozyme: p is {lysozyme.max():.3f} at most in {len(lysozyme)} contacts")
    assert lysozyme.max() < 0.5


def test_lysozyme_is_a_monomer_and_haemoglobin_binds():
    assert {qsdb.assemble(entry_file(each))["stoichiometry"][0] for each in HEN_LYSOZYMES} == {"A"}
    pair = qsdb.classify(entry_file("4hhb")).filter(chain_a="A", chain_b="B", operator="x,y,z")["p_biological"].item()
    print(f"\nHaemoglobin α1β1: {pair:.3f}")
    assert pair > 0.5


def test_sql_and_python_agree_on_every_interface(database):
    rows = database.sql(
        "select p_biological, f.* from interfaces join interface_features as f using (interface_id) "
        "where unjudged_reason is null"
    )
    error = np.abs(rows["p_biological"].to_numpy() - probability(Classifier.load().log_odds(rows))).max()
    left_out = database.sql("select source, kind from skipped where kind in ('interfaces', 'lattice') order by 1")
    print(f"\n{len(rows):,} interfaces, differing by {error:.1e} at most; skipped: {left_out.rows()}")
    assert error < 1e-9
    assert "interfaces" not in left_out["kind"] and len(left_out) <= 3


def test_doubt_finds_the_assemblies_that_piqsi_corrects(database):
    curated = pl.read_csv(DATA / "piqsi.tsv", separator="\t", schema_overrides={"entry_id": pl.String})
    rows = database.sql(
        "select assemblies.entry_id, chain_count, doubt from doubtful_assemblies join assemblies using (assembly_id) "
        "where assembly_index = 0"
    ).join(curated, on="entry_id")
    is_wrong = (rows["chain_count"] != rows["curated_size"]).to_numpy()
    found = binary_metrics(is_wrong, rows["doubt"].to_numpy())
    share = database.sql("select avg((doubt > 0.5)::integer) from doubtful_assemblies").item()
    print(f"\n{is_wrong.sum()} of {len(rows)} first assemblies differ from PiQSi: {found}")
    print(f"{share:.0%} of all assemblies are over 0.5")
    assert found["auc"] > 0.75

"""The build of the 2,497 entries, and its scores, against other programs' values."""

from dataclasses import replace

import numpy as np
import polars as pl
import pytest
from sklearn.metrics import adjusted_rand_score

import qsdb
from benchmarks.common import DATA, archive_db, entry_file
from qsdb.api.inputs import load_assembly
from qsdb.files import read_bytes
from qsdb.scoring.graph import assembly_graph
from qsdb.scoring.qs import score_against, score_pairs
from qsdb.store.loading import load_graphs
from qsdb.structure.model import CB
from qsdb.structure.read import read_structure


@pytest.fixture(scope="module")
def database():
    return qsdb.open(archive_db())


def reference(name):
    return pl.read_csv(DATA / f"{name}.tsv", separator="\t", schema_overrides={"entry_id": pl.String})


def scored(database, name):
    pairs = reference(name)
    graphs = load_graphs(database.connection, [*pairs["assembly_a"], *pairs["assembly_b"]])
    index = {assembly_id: k for k, assembly_id in enumerate(graphs)}
    numbered = [(index[a], index[b]) for a, b in pairs.select("assembly_a", "assembly_b").iter_rows()]
    ours = score_pairs(list(graphs.values()), np.array(numbered))[:, 0]
    return pairs.with_columns(ours=ours, difference=np.abs(ours - pairs["qs_global"].to_numpy()))


def test_the_build_is_whole(database):
    assert database.check()["faults"].sum() == 0
    assert len(database.sql("from entries")) == len(list((DATA / "archive").glob("*/*.gz")))
    assert database.sql("from skipped where kind not in ('chain', 'lattice')").rows() == []
    counts = "select assembly_id, count(*) as copies from assembly_chains group by all"
    sizes = database.sql(f"select declared_size = copies from assemblies join ({counts}) using (assembly_id)")
    assert sizes.to_series().all() and sizes.to_series().count() > 800


def test_hard_entries(database):
    rows = {row["assembly_id"]: row for row in database.sql("from assemblies").iter_rows(named=True)}
    assert (rows["1m4x-1"]["chain_count"], rows["1m4x-1"]["symmetry"]) == (5040, "I")
    assert [name for name in rows if name.startswith("1m4x")] == ["1m4x-1"]
    assert rows["3i40-1"]["oligomeric_state"] == "hetero"
    assert qsdb.score("5gob-1", "5gob-2", db=database)["qs_global"][0] == 0
    assert rows["1mqd-1"]["cluster_id"] != rows["3hsy-1"]["cluster_id"]
    assert (rows["2tmv-1"]["stoichiometry"], rows["4hhb-1"]["stoichiometry"]) == ("An", "A2B2")
    assert qsdb.score("1pov", "2plv", db=database)["qs_best"][0] > 0.9


def test_every_assembly_scores_one_against_itself(database):
    graphs = list(load_graphs(database.connection, database.sql("from assemblies")["assembly_id"]).values())
    assert score_pairs(graphs, np.repeat(np.arange(len(graphs)), 2)).min() == 1


@pytest.mark.parametrize("length", [6, 20, 50])
def test_a_helix_matches_a_shortened_copy(length):
    structure, helix = load_assembly(entry_file("2tmv"))
    kept = np.flatnonzero([structure.chains[k].kind == "protein" for k in helix.chains])[:length]
    piece = replace(helix, chains=helix.chains[kept], operators=helix.operators[kept], is_helical=False)
    graphs = [assembly_graph(structure.chains, each) for each in (helix, piece)]
    assert score_against(graphs[0], graphs[1:])[0].qs_global > 0.999


def test_chain_clusters(database):
    ours = database.sql(
        "select entry_id, auth_chain_id, chain_cluster_id from chains join sequences using (sequence_id)"
    )
    both = reference("reference_chain_clusters").join(ours, on=["entry_id", "auth_chain_id"])
    index = adjusted_rand_score(both["cdhit_cluster"], both["chain_cluster_id"])
    print(f"\nAdjusted Rand index against CD-HIT, {len(both):,} chains: {index:.3f}")
    assert index >= 0.97


def without_incomplete_residues(database, assembly_id):
    """The assembly as OpenStructure sees it, which drops residues that lack a backbone atom or their Cβ."""
    structure, assembly = load_assembly(assembly_id, db=database)
    chains = []
    for chain in structure.chains:
        found = np.bincount(chain.atom_residues[np.isin(chain.atom_names, (0, 1, 2, CB))], minlength=len(chain.cb))
        is_whole = found >= 4 - (chain.residue_types == 7)
        chains.append(replace(chain, positions=chain.positions[is_whole], cb=chain.cb[is_whole]))
    return assembly_graph(chains, assembly)


def test_scores_within_clusters(database):
    pairs = scored(database, "reference_qs_scores")
    share = pairs.group_by("sequence_cluster").agg((pl.col("difference") <= 0.01).mean())["difference"].mean()
    print(f"\nWithin 0.01 of OpenStructure, averaged by cluster, {len(pairs):,} pairs: {share:.1%}")
    worst = pairs.sort("difference", descending=True)
    print("Largest differences, overall and by cluster: OpenStructure, qsdb, qsdb without incomplete residues")
    for row in pl.concat(
        [worst[:20], worst.unique("sequence_cluster", maintain_order=True, keep="first")[:20]]
    ).iter_rows(named=True):
        first, second = (without_incomplete_residues(database, row[key]) for key in ("assembly_a", "assembly_b"))
        values = row["qs_global"], row["ours"], score_against(first, [second])[0].qs_global
        print(row["assembly_a"], row["assembly_b"], *(f"{value:.3f}" for value in values))
    assert share >= 0.95


def test_scores_of_homologues(database):
    share = (scored(database, "reference_homolog_scores")["difference"] <= 0.05).mean()
    print(f"\nHomologue pairs within 0.05 of OpenStructure: {share:.1%}")
    assert share >= 0.9


@pytest.mark.parametrize(
    ("a", "b", "qs_global", "qs_best"),
    [
        ("3ia3.1", "3ia3.2", [0.980], [0.980]),
        ("4ux8.1", "3fub.2", [0.825], [1.000]),
        ("4ux8.1", "3fub.au", [0.356], [0.419]),
        ("2vjt.1", "3dbj.1", [0.360], [0.959]),
        ("1mog.1", "2cc6.1", [0.954], [0.995]),
        ("3vcd.1", "4ddf.1", [0.975], [0.976]),
        ("1efu.1", "4pc6.1", [0.313, 0.325], [0.94, 0.98]),
        ("4dvh.1", "4br6.1", [0.148, 0.167], [0.79, 0.93]),
    ],
)
def test_openstructures_own_cases(a, b, qs_global, qs_best):
    found = qsdb.score(*(DATA / "assemblies" / f"{name}.pdb.gz" for name in (a, b))).row(0, named=True)
    for value, expected in ((found["qs_global"], qs_global), (found["qs_best"], qs_best)):
        rounding = 0.001 if len(expected) == 1 else 0.005
        assert min(expected) - rounding <= value <= max(expected) + rounding


def test_heterogeneity(database):
    found = database.stats([0.1, 0.3, 0.5, 0.7, 0.9])
    print("\nHeterogeneous:", *(f"{value:.1%}" for value in found["fraction"]), found.row(2, named=True))
    assert found["fraction"][2] == pytest.approx(0.324, abs=0.03)


@pytest.mark.parametrize("twin", sorted((DATA / "forms/legacy").glob("*.gz")), ids=lambda path: path.name)
def test_the_two_formats_agree(twin):
    structures = read_structure(twin), read_structure(entry_file(twin.name[:4]))
    chains = [
        sorted((c.auth_chain_id, c.sequence, c.positions.tolist()) for c in s.chains if c.kind == "protein")
        for s in structures
    ]
    assert chains[0] == chains[1]
    assert qsdb.score(twin, entry_file(twin.name[:4]))["qs_global"][0] > 0.999


@pytest.mark.parametrize("built", sorted((DATA / "forms").glob("*.gz")), ids=lambda path: path.name)
def test_ready_built_assemblies(built):
    structure, assembly = load_assembly(built)
    assert len(assembly.chains) == len(structure.chains) >= read_bytes(built).count(b"\nMODEL ")
    for source in (DATA / "archive").glob(f"*/*{built.name[:4]}.*"):
        number = structure.entry_id.partition("-assembly")[2] or 1
        assert qsdb.score(built, f"{source}:{number}")["qs_global"][0] > 0.999

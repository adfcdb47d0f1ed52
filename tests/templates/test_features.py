import numpy as np
import polars as pl
import pytest

import qsdb
from qsdb.api.lookup import describe_templates, find_templates, rank_templates
from qsdb.evolution.alignment import GAP, Alignment
from qsdb.interface.surface import buried_areas, chain_surface
from qsdb.learning.ranker.network import Example, accuracy, train_predictor
from qsdb.sequence.alphabet import encode
from qsdb.structure.secondary import secondary_structure
from qsdb.templates import description
from qsdb.templates.features import sequence_features
from qsdb.templates.footprints import Site, make_footprints
from qsdb.templates.predictor import Predictor, make_profile
from qsdb.templates.query import Query
from qsdb.templates.ranker import MAX_IDENTITY, load_ranker


def described(db, sequences, limits=None, **options):
    database = qsdb.open(db)
    (lookup,) = next(find_templates(database, [Query(tuple(sequences), **options)], limits)).lookups
    (found,) = describe_templates(database, [lookup])
    return lookup, found, found.table(load_ranker().predictor)


def test_regions_are_averaged_and_weighted_by_coverage():
    # Of eight residues six are aligned: two in the interface, two in the core, one on the surface, one unobserved.
    areas, buried = np.array([100, 100, 0, 0, 100, 90.0]), np.array([95, 95, 0, 0, 0, 10.0])
    site = Site(
        "AGAAGAA", np.array([0, 1, 2, 3, 4, 5, -1, -1]), np.array([0, 1, 2, 3, 4, 6]), np.zeros(6), areas, buried
    )
    found = {name: values[0] for name, values in sequence_features(make_footprints(["A" * 8], [[site]])).items()}
    shares = [found[f"identity_{region}"] / 0.75 for region in ("chain", "interface", "core", "surface")]
    assert shares == pytest.approx([0.6, 0.5, 1, 0])
    assert (found["observed_coverage"], found["buried_coverage"]) == pytest.approx((5 / 8, 0.95))


def test_stored_areas_are_those_of_the_coordinates(sample_db, sample_structure):
    structure = sample_structure("3enl")
    chain, surface = structure.chains[0], chain_surface(structure.chains[0])
    prints = described(sample_db, [chain.sequence])[1].footprints
    buried = buried_areas(surface, [(surface, structure.assemblies[0].operators[1])])
    assert prints.buried[0, chain.positions] == pytest.approx(buried, abs=2.5)
    assert prints.exposures[0, chain.positions] == pytest.approx(surface.relative_areas, abs=0.01)
    assert np.array_equal(prints.states[0, chain.positions], secondary_structure(chain))


def test_a_dimers_main_interface_is_all_that_it_buries(sample_db, sample_structure):
    row = described(sample_db, [sample_structure("3enl").chains[0].sequence])[2].row(0, named=True)
    assert row["main_area"] == row["second_area"] == pytest.approx(row["buried_area"], rel=0.01)
    assert (row["main_identity"], row["main_energy_change"], row["buried_insertions"]) == (1, 0, 0)


def test_an_excluded_entry_informs_no_feature_but_the_stored_verdicts(tmp_path, sample_file, sample_structure):
    """3hsy shares its dimer with the other two, so it would show in their consensus and their recurrence."""
    query, tables = [sample_structure("3hsy").chains[0].sequence], []
    for name, ids in (("with", ("3hsy", "3o21", "6flr")), ("without", ("3o21", "6flr"))):
        qsdb.build([sample_file(each) for each in ids], db=tmp_path / name, jobs=1)
        tables.append(described(tmp_path / name, query, excluded=frozenset(["3hsy"]))[2].drop("log_e_value"))
    tables = [each.drop("^(credence|credible_|support).*$") for each in tables]
    assert tables[0]["recurrence_forms"].max() == 2
    np.testing.assert_allclose(*(each.to_numpy() for each in tables), rtol=1e-6)


def test_a_conserved_interface_shows_in_the_fingerprint(sample_db, sample_structure):
    sequence, rng = sample_structure("3enl").chains[0].sequence, np.random.default_rng(0)
    _, plain, features = described(sample_db, [sequence])
    assert features["fingerprint_min"][0] is None
    is_changed = (rng.random((60, len(sequence))) < 0.4) & (plain.footprints.buried[0] == 0)
    rows = np.where(is_changed, rng.integers(GAP, size=is_changed.shape), encode(sequence)).astype(np.uint8)
    alignment = Alignment(np.vstack([encode(sequence), rows]), ("row",) * 61)
    features = described(sample_db, [sequence], alignments=(alignment,))[2]
    assert features["fingerprint_min"][0] < -0.1 and features["core_variability"][0] < -1


def test_a_database_without_interfaces_is_still_ranked(tmp_path, sample_file, sample_structure):
    qsdb.build([sample_file("3enl")], db=tmp_path / "db", jobs=1, interfaces=False)
    sequence = sample_structure("3enl").chains[0].sequence
    features = described(tmp_path / "db", [sequence])[2]
    assert features.select("buried_area", "secondary_chain", "energy", "identity").row(0) == (None, None, None, 1)
    assert qsdb.templates(sequence, db=tmp_path / "db")["predicted_qs"][0] > 0.5


def test_templates_past_the_bound_follow_their_geometry(sample_db, sample_structure, monkeypatch):
    monkeypatch.setattr(description, "MAX_DESCRIBED", 1)
    residues = list(sample_structure("3o21").chains[0].sequence)
    residues[::8] = "A" * len(residues[::8])  # a homologue of every template, so that none is credited as its own
    lookup, found, _ = described(sample_db, ["".join(residues)])
    assert lookup.templates["identity"].max() < MAX_IDENTITY
    assert len(found.rows) == lookup.templates["geometry"].n_unique() < len(lookup.templates)
    rows = lookup.templates.with_columns(
        predicted_qs=rank_templates(qsdb.open(sample_db), [lookup], load_ranker())[0]["predicted_qs"]
    )
    assert rows["predicted_qs"].is_between(0, 1).all()
    assert (rows.group_by("geometry").agg(pl.col("predicted_qs").n_unique())["predicted_qs"] == 1).all()


def test_copies_of_a_sequence_do_not_change_a_profile():
    rows = np.random.default_rng(0).integers(GAP + 1, size=(4, 30)).astype(np.uint8)
    rows[0] %= GAP
    assert make_profile(np.vstack([rows, rows])) == pytest.approx(make_profile(rows), abs=1e-5)
    assert np.isfinite(make_profile(encode("XXAW")[None])).all()


def test_the_predictor_learns_and_survives_its_table():
    rng, examples = np.random.default_rng(0), []
    for _ in range(60):
        states = np.repeat(rng.integers(3, size=60), 5)
        types = (states * 6 + rng.integers(6, size=300)).astype(np.uint8)
        examples.append(Example(make_profile(types[None]), np.arange(300), states, types % 6 < 3))
    predictor = Predictor.from_table(train_predictor(examples[1:]).to_table())
    assert min(accuracy(predictor, examples[0]).values()) > 0.85


def test_the_shipped_predictor_beats_chance(sample_structure):
    chain = sample_structure("3enl").chains[0]
    profile, is_exposed = make_profile(encode(chain.sequence)[None]), chain_surface(chain).is_surface
    example = Example(profile, chain.positions, secondary_structure(chain), is_exposed)
    assert min(accuracy(load_ranker().predictor, example).values()) > 0.6

import json
from dataclasses import replace
from itertools import product

import numpy as np
import pytest

import qsdb
from qsdb.components import components
from qsdb.errors import InputError
from qsdb.files import read_text
from qsdb.interface.assemble import assemble
from qsdb.interface.lattice import cartesian
from qsdb.interface.recurrence import group_signatures
from qsdb.interface.survey import survey
from qsdb.structure.contacts import InterfaceFinder
from qsdb.structure.read import read_structure


@pytest.mark.parametrize(
    ("entry_id", "stoichiometry", "symmetry"),
    [("1ubi", "A", "C1"), ("3enl", "A2", "C2"), ("4zmj", "A3B3", "C3"), ("3nap", "A60B60C60", "I")],
)
def test_known_assemblies(sample_file, entry_id, stoichiometry, symmetry):
    best = qsdb.assemble(sample_file(entry_id)).row(0, named=True)
    assert (best["stoichiometry"].replace("A1", "A"), best["symmetry"]) == (stoichiometry, symmetry)
    assert 0.5 <= best["confidence"] <= 1


def test_the_written_file_is_the_deposited_assembly_though_its_records_are_not_seen(cli, sample_file, tmp_path):
    lines = read_text(sample_file("3enl")).splitlines(keepends=True)
    (tmp_path / "bare.pdb").write_text("".join(line for line in lines if not line.startswith("REMARK 350")))
    run = cli("assemble", tmp_path / "bare.pdb", "-o", tmp_path / "out.cif", "--format", "json")
    assert [row["chain_count"] for row in json.loads(run.out)] == [2]
    assert [chain.chain_id for chain in read_structure(tmp_path / "out.cif").chains] == ["A", "A-2"]
    assert qsdb.score(tmp_path / "out.cif", sample_file("3enl"))["qs_global"][0] > 0.999
    assert "exists" in cli("assemble", tmp_path / "bare.pdb", "-o", tmp_path / "out.cif").err


@pytest.mark.parametrize(("entry_id", "seed"), list(product(["1hvr", "3jqh", "3o21"], range(4))))
def test_whatever_the_odds_assemblies_are_finite_connected_and_cover_the_unit(sample_structure, entry_id, seed):
    structure = sample_structure(entry_id)
    found = survey(structure)
    odds = np.random.default_rng(seed).normal(1, 3, len(found.areas))
    predictions = assemble(structure.chains, found.interfaces, found.lattice, found.areas, odds)
    assert sorted(k for each in predictions for k in set(each.assembly.chains.tolist())) == list(found.profiles)
    for each in predictions:
        chains, operators = each.assembly.chains, each.assembly.operators
        assert not components(InterfaceFinder(structure.chains).edges(chains, operators)[:, :2], len(chains)).any()
        rotations = {
            (k, (operator[:, :3].round(2) + 0.0).tobytes()) for k, operator in zip(chains, operators, strict=True)
        }
        assert len(rotations) == len(chains) == len(set(each.assembly.copy_ids))


def test_two_good_interfaces_beat_one_better_that_excludes_them(sample_structure):
    """Three two-fold axes: the first is parallel to the second and skew to the third, and the other two cross."""
    structure = sample_structure("1ubi")
    found = survey(structure)
    axes = [([-1, -1, 1], [1, 1, 0]), ([-1, -1, 1], [0, 0, 0]), ([1, -1, -1], [0, 0, 0])]
    symmetries = np.array([np.column_stack([np.diag(signs), shift]) for signs, shift in axes], float)
    lattice = replace(found.lattice, edges=np.array([[0, 0, k] for k in range(3)]), symmetries=symmetries)
    for odds, size, chosen in (([3, 2, 2], 4, [1, 2]), ([5, 2, 2], 2, [0])):
        (best,) = assemble(structure.chains, found.interfaces[:3], lattice, np.full(3, 300.0), np.array(odds, float))
        assert (len(best.assembly.chains), best.interfaces) == (size, chosen)
    assert best.assembly.operators[1] == pytest.approx(cartesian(symmetries[0], lattice.fractionalizer))
    for area, size in ((300.0, 2), (2000.0, 4)):  # dimers join on a doubtful interface only if they bury much
        (best,) = assemble(structure.chains, found.interfaces[:3], lattice, np.full(3, area), np.array([-9.0, 4, -1]))
        assert len(best.assembly.chains) == size


@pytest.mark.parametrize("seed", range(5))
def test_groups_are_those_of_a_plain_leader_algorithm(seed):
    rng = np.random.default_rng(seed)
    sets = [set(rng.integers(start, start + 60, rng.integers(0, 80)).tolist()) for start in rng.integers(0, 200, 60)]
    found = group_signatures([np.array(sorted(each), np.int64) for each in sets]).tolist()
    for item, leader in enumerate(found):
        shares = {k: len(sets[k] & sets[item]) / max(len(sets[k] | sets[item]), 1) for k in set(found[:item])}
        best = max(shares.values(), default=0)
        assert shares[leader] == best if best > 0.3 else leader == item


def test_bad_requests(sample_file, tmp_path):
    for source, options, message in [
        (sample_file("1lzh"), {}, "no protein chain"),
        (f"{sample_file('3enl')}:1", {}, "name the entry alone"),
        (sample_file("3enl"), {"assembly": 2}, "there is no assembly 2"),
        (sample_file("3enl"), {"output": tmp_path / "a.pdb"}, "written as mmCIF"),
    ]:
        with pytest.raises(InputError, match=message):
            qsdb.assemble(source, **options)

import json
from dataclasses import replace

import numpy as np
import pytest

import qsdb
from qsdb.components import components
from qsdb.errors import InputError
from qsdb.files import read_text
from qsdb.interface.assemble import Ranking, compare
from qsdb.interface.assembler import Assembler
from qsdb.interface.bridges import LigandSites
from qsdb.interface.candidates import find_candidates
from qsdb.interface.crystal_graph import MEASURES, STEPS, CrystalGraph, Record, Shape, StoredCrystal
from qsdb.interface.links import crystal_graph
from qsdb.interface.records import Hypotheses
from qsdb.interface.recurrence import group_signatures
from qsdb.interface.survey import survey
from qsdb.interface.verdict import Answer
from qsdb.interface.whole import survey_whole
from qsdb.structure.contacts import InterfaceFinder
from qsdb.structure.operators import apply, best_rotation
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


def graph_of(structure):
    found = survey_whole(structure, survey(structure))
    return found.proteins, crystal_graph(found, LigandSites(structure, found.crystal))


@pytest.mark.parametrize("entry_id", ["1hvr", "3jqh", "3o21", "3pwp"])
def test_candidates_are_finite_connected_and_cover_the_unit_and_know_their_contacts(sample_structure, entry_id):
    structure = sample_structure(entry_id)
    found, graph = graph_of(structure)
    candidates = find_candidates(graph)
    assert len({row.tobytes() for row in candidates.inside}) == len(candidates) > 1
    assert (candidates.parents[1:] < np.arange(1, len(candidates))).all()
    strengths = candidates.inside @ graph.edge_strengths
    for row, parent in list(enumerate(candidates.parents))[1:]:
        is_within = ~(candidates.inside & ~candidates.inside[row]).any(axis=1) & (np.arange(len(candidates)) != row)
        assert is_within[parent] and strengths[parent] == pytest.approx(strengths[is_within].max(), abs=0.01)
    for row in np.random.default_rng(0).permutation(len(candidates))[:8]:
        is_chosen = np.arange(len(candidates)) == row
        ranking = Ranking(candidates, is_chosen * 1.0, [Answer(row, is_chosen, 1.0)])
        predictions = ranking.predictions(0, structure.chains, found.lattice)
        assert sorted(k for each in predictions for k in set(each.assembly.chains.tolist())) == list(found.profiles)
        for each in predictions:
            chains, operators = each.assembly.chains, each.assembly.operators
            edges = InterfaceFinder(structure.chains, found.interfaces).edges(chains, operators, tolerance=2)
            assert not components(edges[:, :2], len(chains)).any()
            shape = graph.shape(chains, edges[edges[:, 2] < len(found.interfaces), 2])
            assert each.shape.areas == pytest.approx(shape.areas, abs=0.1)
            turns = {(k, (op[:, :3].round(2) + 0.0).tobytes()) for k, op in zip(chains, operators, strict=True)}
            assert len(turns) == len(chains) == len(set(each.assembly.copy_ids))


def three_axes(measures):
    """Two-fold axes: the first is parallel to the second and skew to the third, and the other two cross."""
    axes = [([-1, -1, 1], [STEPS, STEPS, 0]), ([-1, -1, 1], [0, 0, 0]), ([1, -1, -1], [0, 0, 0])]
    return CrystalGraph(
        space_group="P 2 2 2",
        chains=np.zeros(1, int),
        proteins=np.zeros(1, int),
        lengths=np.array([200]),
        edges=np.array([[0, 0, link] for link in range(3)]),
        symmetries=np.array([np.column_stack([np.diag(signs), shift]) for signs, shift in axes]),
        classes=np.arange(3),
        measures=np.array([[own.get(name, 0.0) for name in MEASURES] for own in measures]),
    )


@pytest.mark.parametrize(("odds", "size", "links"), [([4, 4, 4], 4, [1, 2]), ([6, -4, -4], 2, [0]), ([-7] * 3, 1, [])])
def test_only_closed_choices_are_listed_and_two_good_interfaces_beat_one(odds, size, links):
    areas = [1100 if each > 0 else 400 for each in odds]
    ranking = Ranking.of(three_axes([{"area": area} for area in areas]), np.array(odds, float), Assembler.load())
    found, row = ranking.found, ranking.answers[0].row
    assert sorted(found.links(each, 0) for each in range(len(found))) == [[], [0], [1], [1, 2], [2]]
    assert (found.sizes[row, 0], found.links(row, 0)) == (size, links)
    assert ranking.probabilities.sum() == pytest.approx(1)


@pytest.mark.parametrize(("glue", "amount"), [("nucleic_acid", 700), ("disulfide", 1), ("metal", 1), ("glue", 12)])
def test_what_holds_a_weak_pair_counts_for_it(glue, amount):
    def chance(held):
        graph = three_axes([{"area": 400} | held, {"area": 200}, {"area": 200}])
        ranking = Ranking.of(graph, np.array([-2.0, -6, -6]), Assembler.load())
        return ranking.probabilities @ ranking.found.inside[:, 0]

    assert chance({glue: amount}) > 1.5 * chance({})


def test_a_record_may_name_a_part_of_the_truth():
    graph = three_axes([{"area": 300}, {"area": 1500}, {"area": 900}])
    flags = {"is_author": True, "is_software": False, "is_unmoved": False, "is_connected": True, "is_held": False}
    dimer = Record("x-1", chains=np.zeros(2, int), edges=np.array([[0, 1, 1]]), **flags)
    hypotheses = Hypotheses.of(StoredCrystal("x", graph, np.zeros(3), np.zeros((3, 4)), [dimer]))
    links = [hypotheses.found.links(row, 0) for row in range(len(hypotheses.found))]
    assert [links[row] for row in np.flatnonzero(hypotheses.is_part[0])] == [[1, 2]]
    chances = hypotheses.posteriors(np.full(len(links), 1 / len(links)), Assembler.load().rate)
    assert [links[row] for row in np.argsort(-chances)[:2]] == [[1], [1, 2]]


def test_an_inhibitor_is_glue_and_an_additive_is_not(sample_structure):
    structure = sample_structure("1hvr")
    (inhibitor,) = structure.ligands
    renamed = replace(inhibitor, residues=(inhibitor.residues[0]._replace(name="PG4"),))
    columns = [MEASURES.index("ligand"), MEASURES.index("glue")]
    assert graph_of(structure)[1].measures[:, columns].max(axis=0).min() > 10
    assert graph_of(replace(structure, ligands=(renamed,)))[1].measures[:, columns].max() == 0


def test_proteins_that_do_not_touch_are_linked_by_the_dna_that_both_bind(sample_structure):
    structure = sample_structure("1lcd")
    protein = next(chain for chain in structure.chains if chain.kind == "protein")
    strands = [chain for chain in structure.chains if chain.nucleotides]
    # The duplex's own two-fold axis puts a second headpiece on its other end.
    here, there = (np.concatenate([chain.cb for chain in order]) for order in (strands, strands[::-1]))
    rotation = best_rotation(here - here.mean(axis=0), there - there.mean(axis=0))
    operator = np.column_stack([rotation, there.mean(axis=0) - rotation @ here.mean(axis=0)])
    second = replace(protein, chain_id="Z", xyz=apply(operator, protein.xyz), cb=apply(operator, protein.cb))
    graph = graph_of(replace(structure, chains=(*structure.chains, second)))[1]
    assert graph.edges[:, :2].tolist() == [[0, 1], [1, 0]]
    assert graph.edge_measures[0, MEASURES.index("nucleic_acid")] > 200


def test_runners_up_and_the_comparison_with_the_records(sample_file):
    best = qsdb.assemble(sample_file("3pwp")).row(0, named=True)
    assert (best["composition"], best["deposited"]) == ("ABCD + peptide", "same as 1")
    answer = qsdb.assemble(sample_file("6flr")).row(0, named=True)
    second = qsdb.assemble(sample_file("6flr"), runner_up=1).row(0, named=True)
    assert answer["runners_up"][0] == f"{second['stoichiometry']} {second['confidence']:.2f}"
    assert second["confidence"] <= min(answer["confidence"], 1 - answer["confidence"] + 1e-9)
    assert answer["deciding_interface"] in set(answer["interfaces"]) ^ set(second["interfaces"])
    with pytest.raises(InputError, match="no runner-up 9"):
        qsdb.assemble(sample_file("6flr"), runner_up=9)
    area = qsdb.classify(sample_file("3enl"))["area"][0]
    assert qsdb.assemble(sample_file("3enl"))["buried_area"][0] == pytest.approx(2 * area, abs=0.2)


def test_how_shapes_compare():
    shapes = {"1": ([1], [0, 0]), "2": ([2], [900, 0]), "3": ([2], [0, 500]), "4": ([4], [1800, 1000])}
    shapes = {name: Shape(*map(np.array, each)) for name, each in shapes.items()}
    assert compare(shapes["2"], shapes) == "same as 2; part of 4; contains 1; differs from 3"
    assert compare(shapes["2"], {}) is None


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

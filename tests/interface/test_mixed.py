"""Interfaces of nucleic acids, peptides and traces; bridging ligands; and whole predicted assemblies."""

from dataclasses import replace
from itertools import product

import gemmi
import numpy as np
import polars as pl
import pytest
from scipy.spatial import KDTree
from scipy.spatial.transform import Rotation

import qsdb
from qsdb.interface import bases
from qsdb.interface.bridges import LigandSites
from qsdb.interface.companions import with_ligands, with_polymers
from qsdb.interface.lattice import cartesian
from qsdb.interface.surface import chain_surface
from qsdb.interface.survey import survey
from qsdb.interface.whole import survey_whole
from qsdb.store.loading import load_graphs
from qsdb.structure.contacts import find_contacts
from qsdb.structure.mixed_contacts import BURYING_DISTANCE, MixedFinder
from qsdb.structure.model import IDENTITY, Assembly, Crystal, Ligand, Monomer, PlacedLigands
from qsdb.structure.operators import apply, invert
from qsdb.structure.read import read_structure
from tests.whole import expanded, heavy_atoms, same_atoms


@pytest.fixture(scope="module")
def database(sample_db):
    with qsdb.open(sample_db) as opened:
        yield opened


def whole(structure):
    return survey_whole(structure, survey(structure))


def mates(crystal, xyz, home):
    """The atoms of every symmetry mate within two cells of a point."""
    to_cell = crystal.fractionalizer
    for operation in gemmi.SpaceGroup(crystal.space_group).operations():
        image = apply(np.array(operation.float_seitz()[:3], float), apply(to_cell, xyz))
        for shift in np.round(apply(to_cell, home) - image.mean(axis=0)) + list(product(range(-2, 3), repeat=3)):
            yield apply(invert(to_cell), image + shift)


def zinc(at):
    ion = Monomer("ZN", -1, 900, 32, ["ZN"], np.array([30], np.uint8), np.array([at], float), np.ones(1, np.float32))
    return Ligand("A", "", "metal", (ion,))


def in_p2(structure, moved, point, axis):
    """In a wide cell whose two-fold runs through a point."""
    turn = Rotation.align_vectors([[0, 1, 0]], [axis])[0].as_matrix()
    chains = tuple(moved(chain, np.column_stack([turn, -turn @ point])) for chain in structure.chains)
    crystal = Crystal((200, 200, 200, 90, 90, 90), "P 1 2 1", IDENTITY / 200, np.empty((0, 3, 4)))
    return replace(structure, chains=chains, crystal=crystal, ligands=(), method="X-RAY DIFFRACTION")


@pytest.mark.parametrize("entry_id", ["4zhl", "3pwp"])
def test_a_peptide_is_bound_where_its_assembly_has_it(sample_file, entry_id):
    rows = qsdb.classify(sample_file(entry_id)).filter(pair_kind="protein-peptide")
    assert rows["p_biological"][0] > 0.9 and "hydrogen bonds" in rows["summary"][0]
    assert not (rows.filter(pl.col("assemblies").list.len() == 0)["p_biological"] > 0.5).any()


def test_a_protein_on_dna(database):
    rows = database.sql("from interfaces where entry_id = '1lcd' order by interface_id")
    assert rows["interface_id"].to_list() == ["1lcd-j1", "1lcd-j2", "1lcd-j3"]
    assert sorted(rows["pair_kind"]) == ["DNA-DNA", "protein-DNA", "protein-DNA"] and rows["area"].min() > 200
    assert rows["p_biological"].min() > 0.5 and rows["assembly_ids"].to_list() == [["1lcd-1"]] * 3
    assert sorted(database.sql("from mixed_features where entry_id = '1lcd'")["base_pairs"]) == [0, 0, 11]
    bonds = database.sql("from residue_contacts where entry_id = '1lcd'")
    pairs = bonds.filter("is_hydrogen_bond").select(pl.col("nucleotide_a") + pl.col("nucleotide_b")).drop_nulls()
    assert pairs.to_series().is_in(["AT", "TA", "GC", "CG"]).sum() >= 10
    assert {"K", "R"} >= set(bonds.filter("is_salt_bridge")["amino_acid_b"]) != set()
    for view, side in (("contacts", "_a"), ("contacts", "_b"), ("interface_residues", ""), ("residue_areas", "")):
        letters = database.sql(f"select amino_acid{side}, nucleotide{side} from {view} where entry_id = '1lcd'")
        assert all((first is None) != (second is None) for first, second in letters.rows())
        assert letters[:, 1].is_not_null().any()


def test_nucleotides_have_the_same_reference_areas_in_sql(database, sample_structure):
    strand = sample_structure("1lcd").chains[0]
    rows = database.sql("from residue_areas where entry_id = '1lcd' and chain_id = 'A' order by position")
    assert rows["reference_area"].to_list() == bases.REFERENCE_AREAS[bases.base_types(strand)].tolist()
    assert (rows["area"] / rows["reference_area"]).to_numpy() == pytest.approx(
        chain_surface(strand).relative_areas, abs=1e-3
    )
    assert rows["secondary_structure"].is_null().all()


def test_traces_have_contacts_and_no_area(database):
    rows = database.sql("from interfaces where entry_id = '1lzh'")
    assert (
        set(rows["pair_kind"]) == {"trace-trace"} and rows["contact_count"].min() > 0 and rows["area"].is_null().all()
    )


def test_stored_graphs_hold_only_proteins(database):
    graph = load_graphs(database.connection, ["3pwp-1"])["3pwp-1"]
    kinds = database.sql(
        "select pair_kind from assembly_edges join interfaces using (interface_id) where assembly_id = '3pwp-1'"
    )
    assert len(graph.edges) == len(graph.interfaces) == len(kinds.filter(pair_kind="protein-protein")) < len(kinds)


def test_strands_touch_by_their_atoms_however_far_their_sugars(sample_structure):
    chains, rng = sample_structure("1lcd").chains[:2], np.random.default_rng(0)
    tree, by_atoms_alone = KDTree(chains[0].xyz), 0
    for turn in Rotation.random(400, random_state=0).as_matrix():
        centre = chains[0].cb.mean(axis=0) + rng.normal(size=3) * 15
        operator = np.column_stack([turn, centre - turn @ chains[1].cb.mean(axis=0)])
        is_near = tree.query(apply(operator, chains[1].xyz))[0].min() < BURYING_DISTANCE
        has_contacts = len(find_contacts(*chains, operator)[0]) > 0
        edges = MixedFinder(chains).edges(np.arange(2), np.array([IDENTITY, operator]))
        assert len(edges) == (is_near or has_contacts)
        by_atoms_alone += is_near and not has_contacts
    assert by_atoms_alone


@pytest.mark.parametrize("entry_id", ["4zhl", "3pwp"])
def test_every_mate_that_touches_a_peptide_is_found_once(sample_structure, entry_id):
    structure = sample_structure(entry_id)
    (peptide,) = (chain for chain in structure.chains if chain.kind == "peptide")
    tree = KDTree(peptide.xyz)
    expected = sum(
        tree.query(mate, distance_upper_bound=5)[0].min() < 5
        for chain in structure.chains
        if chain is not peptide
        for mate in mates(structure.crystal, chain.xyz, peptide.cb[0])
    )
    found = whole(structure).mixed
    pairs = zip(found.interfaces, found.burials, strict=True)
    assert (
        sum(each.chain_a != each.chain_b and burial.atom_distances.min() < 5 for each, burial in pairs) == expected > 1
    )


def test_a_crystal_of_dna_alone(sample_structure, moved):
    structure = sample_structure("1lcd")
    strands = structure.chains[:2]
    xyz = np.concatenate([chain.xyz for chain in strands])
    edge = xyz[xyz[:, 0].argmax()] + [1.8, 0, 0]
    found = whole(in_p2(replace(structure, chains=strands, assemblies=()), moved, edge, [0, 1, 0]))
    assert set(found.kinds) == {"DNA-DNA"} and set(found.operator_names) == {"x,y,z", "-x,y,-z"}


def test_a_duplex_on_an_axis_costs_no_lattice_and_is_written_once(sample_structure, moved):
    structure = sample_structure("1lcd")
    strands = np.concatenate([chain.xyz for chain in structure.chains[:2]])
    along = np.linalg.svd(strands - strands.mean(axis=0), full_matrices=False)[2][0]
    structure = in_p2(structure, moved, strands.mean(axis=0), along)
    found = whole(structure)
    assert found.crystal and found.mixed.clashes and not found.proteins.problem
    assert not set(found.mixed.clashes) & set(found.interfaces)
    complete = with_polymers(Assembly("1", np.array([2]), IDENTITY[None], ("C",)), found)
    assert sorted(complete.chains) == [0, 1, 2] and np.allclose(complete.operators, IDENTITY)


def test_a_duplex_that_a_two_fold_completes_is_whole(sample_structure):
    """The second strand is deposited as a mate, far from the rest."""
    structure = sample_structure("1lcd")
    crystal = Crystal((300, 300, 300, 90, 90, 90), "P 1 2 1", IDENTITY / 300, np.empty((0, 3, 4)))
    mate = cartesian(np.array([[-1, 0, 0, 1], [0, 1, 0, 0], [0, 0, -1, 1.0]]), crystal.fractionalizer)
    first, second, protein = structure.chains
    chains = first, replace(second, xyz=apply(mate, second.xyz), cb=apply(mate, second.cb)), protein
    found = whole(replace(structure, chains=chains, crystal=crystal, method="X-RAY DIFFRACTION"))
    complete = with_polymers(Assembly("1", np.array([2]), IDENTITY[None], ("C",)), found)
    assert sorted(complete.copy_ids) == ["A", "B", "C"]
    assert complete.operators[complete.copy_ids.index("B")] == pytest.approx(mate, abs=1e-6)


@pytest.mark.parametrize("entry_id", ["1hvr", "19hc", "4zmj"])
def test_bridges_are_those_of_a_plain_search(sample_structure, entry_id):
    structure = sample_structure(entry_id)
    found = whole(structure)
    sites, total = LigandSites(structure, found.crystal), 0
    trees = [KDTree(chain.xyz) for chain in structure.chains]
    for chain in {each.chain_a for each in found.interfaces}:
        home = structure.chains[chain].cb.mean(axis=0)
        copies = [(k, xyz) for k, each in enumerate(structure.ligands) for xyz in mates(found.crystal, each.xyz, home)]
        copies = [(k, xyz) for k, xyz in copies if np.abs(xyz[0] - home).max() < 90]
        copies = [
            (k, xyz, gap) for k, xyz in copies if (gap := trees[chain].query(xyz, distance_upper_bound=4)[0].min()) < 4
        ]
        for interface in (each for each in found.interfaces if each.chain_a == chain):
            back, tree = invert(interface.operator), trees[interface.chain_b]
            expected = [(k, gap, tree.query(apply(back, xyz))[0].min()) for k, xyz, gap in copies]
            bridges = [(each.ligand, each.first.distance, each.second.distance) for each in sites.bridges(interface)]
            assert np.array(sorted(bridges)) == pytest.approx(
                np.array(sorted(each for each in expected if each[2] < 4))
            )
            total += len(bridges)
    assert total


def test_a_metal_on_an_axis_counts_once_in_a_crystal_and_in_an_assembly(sample_structure):
    structure = sample_structure("3enl")
    found, (chain,), (dimer,) = whole(structure), structure.chains, structure.assemblies
    interface = found.interfaces[found.areas.argmax()]
    on_axis = (chain.xyz + apply(interface.operator, chain.xyz)) / 2
    site = on_axis[np.abs(KDTree(chain.xyz).query(on_axis)[0] - 2.2).argmin()]
    placed = tuple(PlacedLigands(operator, np.zeros(1, np.int32)) for operator in dimer.operators)
    structure = replace(structure, ligands=(zinc(site),))
    for sites in (
        LigandSites(structure, found.crystal),
        LigandSites(structure, None, [replace(dimer, ligands=placed)]),
    ):
        (bridge,) = sites.bridges(interface)
        assert bridge.first.distance == pytest.approx(bridge.second.distance, abs=0.01)
        assert [len(each.indexes) for each in with_ligands(dimer, sites).ligands] == [1]


@pytest.mark.parametrize(
    ("entry_id", "label"), [("4zhl", "A + peptide"), ("1lcd", "A + DNA2"), ("3enl", "A2"), ("4zmj", "A3B3")]
)
def test_the_written_assembly_is_whole(sample_file, tmp_path, entry_id, label):
    rows = qsdb.assemble(sample_file(entry_id), output=tmp_path / "out.cif")
    assert rows["composition"].to_list() == [label]
    written = heavy_atoms(gemmi.read_structure(str(tmp_path / "out.cif")))
    assert same_atoms(written, heavy_atoms(expanded(sample_file(entry_id), "1")))


@pytest.mark.parametrize("suffix", [".pml", ".cxc"])
def test_scripts_hold_the_duplex_and_the_ligands(sample_file, tmp_path, suffix):
    qsdb.classify(sample_file("1lcd"), script=tmp_path / f"dna{suffix}", interface="1lcd-J2")
    assert sorted(chain.kind for chain in read_structure(tmp_path / "dna_interface.cif").chains) == [
        "nucleic_acid",
        "nucleic_acid",
        "protein",
    ]
    qsdb.classify(sample_file("1hvr"), script=tmp_path / f"drug{suffix}")
    assert [each.residues[0].name for each in read_structure(tmp_path / "drug_interface.cif").ligands] == ["XK2"]
    assert "bridges" in (tmp_path / f"drug{suffix}").read_text()
    with pytest.raises(qsdb.InputError, match="no surface"):
        qsdb.classify(sample_file("1lzh"), script=tmp_path / f"trace{suffix}")

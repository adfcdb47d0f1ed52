from dataclasses import replace
from functools import cache
from importlib.resources import files

import gemmi
import numpy as np
import pytest

from qsdb.errors import InputError, QsdbError
from qsdb.modelling import residues
from qsdb.modelling.build import build_model
from qsdb.modelling.draft import Origin, Threading
from qsdb.modelling.loops import MAX_LOOP
from qsdb.modelling.quality import Faults, find_faults
from qsdb.modelling.write import model_text, segments
from qsdb.scoring.graph import assembly_graph
from qsdb.scoring.qs import score_against
from qsdb.sequence.alphabet import LETTERS
from qsdb.structure.model import ATOM_NAMES, CA, N
from qsdb.structure.read import parse_structure, read_structure
from qsdb.structure.residues import SIDE_CHAINS

SOUND = Faults(0, 0, 0)


@cache
def entry(name):
    return read_structure(files("qsdb") / "data" / f"{name}.gz")


def edited(chain, index, edits):
    """A threading of the chain's own sequence, with each (start, stop, text) put in place of that slice."""
    letters, mapping = list(chain.sequence), list(range(len(chain.sequence)))
    for start, stop, text in sorted(edits, reverse=True):
        letters[start:stop] = text
        if len(text) != stop - start:
            mapping[start:stop] = [-1] * len(text)
    return Threading(index, "".join(letters), np.array(mapping))


def model_of(name, edits):
    structure = entry(name)
    assembly = structure.assemblies[0]
    used = [k for k in np.unique(assembly.chains) if structure.chains[k].kind == "protein"]
    threadings = [edited(structure.chains[k], k, edits) for k in used]
    return build_model(structure.chains, assembly, threadings)


@pytest.fixture(scope="module")
def protease():
    return model_of("4e43.pdb", [(0, 0, "MGS"), (16, 16, "DGSK"), (38, 40, ""), (60, 64, "WFRP")])


def test_a_template_of_the_same_sequence_hardly_moves():
    template, model = entry("1ubi.pdb").chains[0], model_of("1ubi.pdb", [])
    assert np.array_equal(model.chains[0].atom_names, template.atom_names)
    assert np.sqrt(((model.chains[0].xyz - template.xyz) ** 2).sum(axis=1).mean()) < 0.3
    assert segments(model) == []


def test_every_residue_has_all_its_atoms_and_no_others(protease):
    for chain in protease.chains:
        assert len(chain.positions) == len(chain.sequence)
        for k, letter in enumerate(chain.sequence):
            names = {ATOM_NAMES[code] for code in chain.atom_names[chain.atom_residues == k]}
            end = {"OXT"} if k == len(chain.sequence) - 1 else set()
            assert names == {"N", "CA", "C", "O", *SIDE_CHAINS[letter].split(), *end}


def test_gaps_are_closed_and_the_interface_is_kept(protease):
    template = entry("4e43.pdb")
    assert find_faults(protease.chains, protease.assembly) == SOUND
    graphs = assembly_graph(template.chains, template.assemblies[0]), assembly_graph(protease.chains, protease.assembly)
    assert score_against(graphs[0], graphs[1:])[0].qs_best > 0.9
    assert np.flatnonzero(protease.origins[0] == Origin.NO_TEMPLATE).tolist() == [0, 1, 2, 19, 20, 21, 22]


@pytest.mark.parametrize("seed", range(5))
def test_random_edits_give_sound_models_among_symmetry_copies(seed):
    rng = np.random.default_rng(seed)

    def text(size):
        return "".join(rng.choice(list(LETTERS), size))

    edits = [(k, k + 1, text(1)) for k in range(0, 70, 3) if not (20 < k < 30 or 44 < k < 54)]
    edits += [(22, 22 + rng.integers(5), text(rng.integers(7))), (46, 46 + rng.integers(5), text(rng.integers(7)))]
    model = model_of("1a8o.cif", edits)
    assert (len(model.chains), len(model.assembly.chains)) == (1, 2)
    assert len(model.chains[0].positions) == len(model.chains[0].sequence)
    assert find_faults(model.chains, model.assembly) == SOUND


def test_a_capsid_is_built_once_and_does_not_clash_with_its_copies():
    model = model_of("3nap.pdb", [(100, 104, "WRWF"), (150, 150, "GKS")])
    assert (len(model.chains), len(set(model.assembly.copy_ids))) == (3, 180)
    assert find_faults(model.chains, model.assembly) == SOUND


def test_the_same_input_gives_the_same_model():
    first, second = (model_of("1ubi.pdb", [(9, 9, "GDT")]).chains[0].xyz for _ in range(2))
    assert np.array_equal(first, second)


def test_long_stretches_with_no_template_are_left_out_and_unknown_residues_built():
    model = model_of("1ubi.pdb", [(0, 0, "S" * (MAX_LOOP + 1)), (5, 6, "X"), (47, 47, "Q" * 40)])
    assert segments(model) == [("A", 1, 31, "left_out"), ("A", 79, 118, "left_out")]
    assert len(model.chains[0].positions) == 76


def test_two_sequences_can_share_one_template_chain():
    structure = entry("1ubi.pdb")
    sequence = structure.chains[0].sequence
    halves = [Threading(0, sequence[:36], np.arange(36)), Threading(0, sequence[38:], np.arange(38, 76))]
    model = build_model(structure.chains, structure.assemblies[0], halves)
    assert [chain.sequence for chain in model.chains] == [sequence[:36], sequence[38:]]
    assert find_faults(model.chains, model.assembly) == SOUND


def test_faults_are_found():
    structure = entry("1ubi.pdb")
    chain, assembly = structure.chains[0], structure.assemblies[0]
    assert find_faults([chain], assembly) == SOUND
    assert find_faults([replace(chain, xyz=chain.xyz * [1, 1, -1])], assembly).inverted_residues == 70
    xyz = chain.xyz.copy()
    xyz[chain.atom_starts[10] + N] = xyz[chain.atom_starts[50] + CA]
    faults = find_faults([replace(chain, xyz=xyz)], assembly)
    assert faults.bad_peptide_bonds == 1 and faults.severe_clashes > 0


@pytest.mark.parametrize("as_pdb", [False, True])
def test_the_file_reads_back_and_records_its_origin(protease, as_pdb):
    text = model_text(protease, {"template": "4e43-1"}, name="it's mine", as_pdb=as_pdb)
    for read, built in zip(parse_structure(text.encode(), "model").chains, protease.chains, strict=True):
        assert read.sequence == built.sequence
        assert np.abs(read.xyz - built.xyz).max() < 0.001
    if as_pdb:
        assert "REMARK 999 template: 4e43-1" in text and "REMARK 999 no_template: chain B residues 20-23" in text
    else:
        block = gemmi.cif.read_string(text).sole_block()
        assert block.get_mmcif_category("_qsdb_model")["template"] == ["4e43-1"]
        rows = zip(*block.get_mmcif_category("_qsdb_model_segment").values(), strict=True)
        assert ("B", "20", "23", "no_template") in rows


def test_an_alignment_that_reaches_no_backbone_is_refused():
    structure = entry("1ubi.pdb")
    with pytest.raises(InputError, match="no backbone"):
        build_model(structure.chains, structure.assemblies[0], [Threading(0, "A" * 30, np.full(30, -1))])


def test_a_missing_extra_is_named(monkeypatch):
    monkeypatch.setattr(residues, "find_spec", lambda name: None)
    with pytest.raises(QsdbError, match="pip install openmm"):
        model_of("1ubi.pdb", [])

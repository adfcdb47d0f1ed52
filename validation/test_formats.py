"""Real files of other programs, capsids in another frame, and what other programs make of qsdb's files."""

import json
import os
import subprocess
from collections import Counter
from pathlib import Path

import biotite.structure
import gemmi
import pytest
from biotite.structure.io import pdbx

import qsdb
from benchmarks.common import DATA, SCRATCH, entry_file
from qsdb.files import read_bytes, structure_files
from qsdb.ingest.demo import SAMPLE
from qsdb.structure.read import parse_structure, parse_structures, read_structure

PROGRAMS = DATA / "programs"
MOLSTAR = "molstar@5.6.1"

# The kinds of each file's chains, by their first letter: protein (P), peptide (p) and nucleic acid (n).
CHAINS = {
    "af3/**/*.cif": "Pp",
    "afserver/*": "Pnn",
    "bcif/*": "PPp",
    "boltz/*": "Pnnn",
    "casp/*/*": "PP",
    "chai/*": "Pnnn",
    "haddock/*": "PP",
    "md/*": "PP",
    "protenix/*": "Pnn",
    "rfdiffusion/channel-toxin.pdb": "PPPPP",
    "rfdiffusion/design_ppi_0.pdb": "PP",
}


def kinds(structure):
    return "".join("P" if chain.kind == "protein" else chain.kind[0] for chain in structure.chains)


@pytest.mark.parametrize("pattern", CHAINS)
def test_real_files_have_their_chains(pattern):
    paths = list(PROGRAMS.glob(pattern))
    assert paths
    for path in paths:
        structures = parse_structures(read_bytes(path), str(path))
        assert {kinds(each) for each in structures} == {CHAINS[pattern]}
        assert not any(each.notes for each in structures)


def test_a_designs_target_is_split_as_its_input_was():
    """RFdiffusion writes the four chains of the channel under one id, with running numbers."""
    design, given = PROGRAMS / "rfdiffusion/binder__0.pdb", PROGRAMS / "rfdiffusion/channel-toxin.pdb"
    assert len(read_structure(design).notes) == 3
    row = qsdb.score(given, design).row(0, named=True)
    assert len(row["mapping"].split()) == 4 and row["qs_best"] > 0.9


def test_every_real_file_and_pose_is_scored_and_classified():
    files = structure_files(PROGRAMS)
    assert len(files) == len((PROGRAMS / "sources.tsv").read_text().splitlines()) - 1
    poses = qsdb.score(PROGRAMS / "haddock/T161-rescoring-ens.pdb#1", PROGRAMS / "haddock")["qs_global"]
    assert len(poses) == 5 and poses[0] == 1 and poses[1:].max() < 1
    assert qsdb.score(PROGRAMS / "bcif/1a4w.cif", PROGRAMS / "bcif")["qs_global"].to_list() == [1, 1]
    rows = qsdb.classify(PROGRAMS, method="other").filter(pair_kind="protein-protein")
    unjudged = {Path(name).name for name in rows.filter(rows["p_biological"].is_null())["source"]}
    assert unjudged == {"binder__0.pdb", "design_ppi_0.pdb"}


def test_entries_with_no_header_keep_their_chains():
    """Missing loops, fusions and odd numbering must not pass for the ends of chains."""
    paths, wrong = sorted((DATA / "archive").glob("*/*.ent.gz")), []
    for path in paths:
        lines = read_bytes(path).partition(b"\nENDMDL")[0].splitlines(keepends=True)
        atoms = [line for line in lines if line.startswith((b"ATOM", b"HETATM"))]
        chain_ids = {line[21:22].decode().strip() or "A" for line in atoms}
        if {chain.chain_id for chain in parse_structure(b"".join(atoms), "x.pdb").chains} - chain_ids:
            wrong.append(path.name)
    print(f"\nEntries with a chain split once their header is gone: {len(wrong)} of {len(paths)}")
    assert not wrong


@pytest.mark.parametrize(
    ("entry_id", "stoichiometry"),
    [("1bmv", "A60B60"), ("1ihm", "A180"), ("1rb8", "A60B60C60"), ("1ayn", "A60B60C60D60")],
)
def test_capsids_in_another_frame(entry_id, stoichiometry):
    assert qsdb.assemble(entry_file(entry_id)).select("stoichiometry", "symmetry").row(0) == (stoichiometry, "I")


@pytest.fixture(scope="module")
def written(tmp_path_factory):
    """A file from each command that writes mmCIF."""
    folder = tmp_path_factory.mktemp("written")
    db, sources = (
        folder / "db.duckdb",
        [next(SAMPLE.glob(f"{name}.*")) for name in ("1a8o", "1hvr", "1bd2", "4zmj", "1lcd")],
    )
    qsdb.build(sources, db=db, jobs=1)
    qsdb.export(folder / "export", db=db, mmcif=True, jobs=1)
    qsdb.assemble(SAMPLE / "3enl.pdb.gz", output=folder / "assembled.cif")
    qsdb.classify(SAMPLE / "3enl.pdb.gz", script=folder / "view.pml")
    protease = read_structure(SAMPLE / "4e43.pdb.gz").chains[0].sequence
    qsdb.model([protease[:40] + "GS" + protease[40:]], folder / "model.cif", db=db)
    paths = sorted(folder.rglob("*.cif"))
    assert len(paths) == 8
    return {path: read_structure(path).chains for path in paths}


def test_molstar_finds_every_polymer(written):
    folder = SCRATCH / "molstar"
    if not (folder / "node_modules/molstar").is_dir():
        subprocess.run(["npm", "install", "--prefix", folder, "--ignore-scripts", "--no-audit", MOLSTAR], check=True)
    command = ["node", Path(__file__).with_name("molstar.cjs"), *written]
    output = subprocess.check_output(command, env=os.environ | {"NODE_PATH": str(folder / "node_modules")})
    for found, (path, chains) in zip(json.loads(output), written.items(), strict=True):
        assert found["residues"] == {chain.chain_id: len(chain.positions) for chain in chains}
        assert found["atoms"] == gemmi.read_structure(str(path))[0].count_atom_sites()


@pytest.mark.filterwarnings("error")
def test_biotite_reads_atoms_and_sequences(written):
    for path, chains in written.items():
        file = pdbx.CIFFile.read(path)
        sequences = {chain_id: str(sequence) for chain_id, sequence in pdbx.get_sequence(file).items()}
        assert sequences == {chain.chain_id: chain.sequence or chain.nucleotides for chain in chains}
        atoms = pdbx.get_structure(file, model=1, extra_fields=["b_factor"])
        assert len(atoms) == gemmi.read_structure(str(path))[0].count_atom_sites()
        alpha_carbons = atoms[biotite.structure.filter_amino_acids(atoms) & (atoms.atom_name == "CA")]
        proteins = {chain.chain_id: len(chain.positions) for chain in chains if chain.sequence}
        assert Counter(alpha_carbons.chain_id.tolist()) == proteins

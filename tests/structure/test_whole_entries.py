"""Nucleic acids, ligands and modified residues: read, stored and written again."""

import gemmi
import numpy as np
import pytest

import qsdb
from qsdb.structure.labels import composition
from qsdb.structure.ligands import TOUCH, touched_chains
from qsdb.structure.model import POLYMER_ATOM_NAMES
from qsdb.structure.read import parse_structure
from qsdb.structure.write import mmcif_block, to_gemmi
from tests.synthetic import text_of
from tests.whole import expanded, heavy_atoms, same_atoms

SUGAR = {"P": 0, "O5'": 1, "C4'": 2, "C3'": 3, "C1'": 4}


def strand(names, chain="A", *, is_rna=False, extra=(), star=False):
    """Made-up nucleotides in a row, 6 Å apart, with no header."""
    lines = []
    for number, name in enumerate(names.split(), 1):
        for atom, y in [*SUGAR.items(), *([("O2'", 5)] if is_rna else []), *(extra if name == "5CM" else ())]:
            record = "HETATM" if name in ("5CM", "ATP") else "ATOM  "
            x = 6 * number + 50 * (name == "ATP")
            atom = atom.replace("'", "*") if star else atom
            lines.append(f"{record}    1  {atom:<3} {name:>3} {chain}{number:4}    {x:8.3f}{y:8.3f}{ord(chain):8.3f}")
    return "".join(f"{line}  1.00 20.00\n" for line in lines)


def read(text):
    return parse_structure(text.encode(), "made.pdb")


def written(structure):
    model = to_gemmi(structure.chains, structure.assemblies[0], name="x", ligands=structure.ligands)
    return mmcif_block(model).as_string()


@pytest.mark.parametrize(
    ("names", "options", "letters"),
    [
        ("DA DC DG DT", {}, "ACGT"),
        ("DA5 DC DG DT3", {}, "ACGT"),
        ("ADE CYT GUA THY", {}, "ACGT"),
        ("DA DC DG DT", {"star": True}, "ACGT"),
        ("A C G U", {"is_rna": True}, "ACGU"),
        ("RA5 RC RG U3", {"is_rna": True}, "ACGU"),
    ],
)
def test_nucleotides_under_any_programs_names(names, options, letters):
    (chain,) = read(strand(names, **options)).chains
    assert (chain.kind, chain.nucleotides, chain.sequence) == ("nucleic_acid", letters, "")
    assert chain.is_dna == ("T" in letters) and not chain.modified
    assert chain.cb.tolist() == [[6 * k, 3, 65] for k in (1, 2, 3, 4)]
    assert [POLYMER_ATOM_NAMES[code] for code in chain.atom_names[:4]] == ["P", "O5'", "C4'", "C3'"]


def test_a_modified_nucleotide_is_in_its_chain_and_a_free_one_is_a_ligand():
    structure = read(strand("DA 5CM DG DT ATP", extra=[("C5A", 6)]))
    for each in (structure, parse_structure(written(structure).encode(), "again.cif")):
        (chain,), (ligand,) = each.chains, each.ligands
        assert len(chain.positions) == 4 and ligand.residues[0].name == "ATP"
        assert [(m.name, m.position, m.atom_names[-1]) for m in chain.modified] == [("5CM", 1, "C5A")]


def test_a_simulations_water_is_no_ligand_but_a_ligand_of_its_name_is():
    water = "HETATM    1  O   T3P W   1      90.000  90.000  90.000  1.00 20.00\n"
    nucleotide = strand("T3P", "B").replace("ATOM  ", "HETATM")
    assert [len(each.xyz) for each in read(strand("DA DC DG DT") + nucleotide + water).ligands] == [len(SUGAR)]


def test_of_ligands_that_take_turns_the_first_is_kept_in_each_chain(sample_file):
    text = text_of(sample_file("1hvr")).partition("\nCONECT")[0]
    for name, altloc, chain in [("ZN", "A", "A"), ("CD", "B", "A"), ("ZN", "A", "B")]:
        text += f"\nHETATM 9999 {name}  {altloc} {name} {chain} 300       1.000   2.000{ord(chain):8.3f}  0.50 20.00"
    found = [(each.residues[0].name, each.auth_chain_id) for each in read(text + "\nEND\n").ligands]
    assert found == [("XK2", "A"), ("ZN", "A"), ("ZN", "B")]


def test_ligands_have_their_names_kinds_and_chains(sample_structure):
    protease, receptor, envelope = map(sample_structure, ("1hvr", "6m0j", "4zmj"))
    (inhibitor,) = protease.ligands
    assert (inhibitor.residues[0].name, inhibitor.kind, len(inhibitor.xyz)) == ("XK2", "ligand", 46)
    assert inhibitor.name.startswith("[4R-(4ALPHA,5ALPHA,6BETA,7BETA)]-HEXAHYDRO-5,6-DIHYDROXY-1,3-BIS")
    assert touched_chains(protease.ligands, protease.chains).all()
    kinds = {each.residues[0].name: (each.kind, each.name) for each in receptor.ligands}
    assert kinds["ZN"] == ("metal", "ZINC ION") and kinds["CL"][0] == "ligand" and kinds["NAG"][0] == "glycan"
    assert max(len(each.residues) for each in envelope.ligands) > 1
    assert {each.kind for each in envelope.ligands} == {"glycan"}


def test_glycans_are_the_same_in_both_formats(sample_file, sample_structure):
    text = gemmi.read_structure(str(sample_file("4zmj"))).make_pdb_string()
    names = [
        sorted(each.name for each in s.ligands if "-" in each.name[:4]) for s in (read(text), sample_structure("4zmj"))
    ]
    assert [name for name in names[0] if name.startswith("NAG")] == [n for n in names[1] if n.startswith("NAG")] != []


def test_the_atoms_that_touch_are_counted_as_by_brute_force(sample_structure):
    structure = sample_structure("19hc")
    expected = [
        [
            (np.linalg.norm(ligand.xyz[:, None] - chain.xyz, axis=2) < TOUCH).any(axis=1).sum()
            for chain in structure.chains
        ]
        for ligand in structure.ligands
    ]
    assert touched_chains(structure.ligands, structure.chains).tolist() == expected and np.any(expected)


def test_modified_residues_keep_their_own_names_and_atoms(sample_structure):
    cysteines = [each for chain in sample_structure("1hvr").chains for each in chain.modified]
    assert [(each.name, each.position, "OD" in each.atom_names) for each in cysteines] == [("CSO", 66, True)] * 2
    assert {"SE" in each.atom_names for each in sample_structure("1a8o").chains[0].modified} == {True}


def test_every_exported_assembly_has_the_heavy_atoms_of_gemmis_own(sample_db, sample_file, tmp_path):
    query = "from assemblies where chain_count < 30"
    qsdb.export(tmp_path, db=sample_db, mmcif=True, query=query)
    for assembly_id, entry_id in qsdb.open(sample_db).sql(query).select("assembly_id", "entry_id").rows():
        source = expanded(sample_file(entry_id), assembly_id.rpartition("-")[2])
        ours = gemmi.read_structure(str(tmp_path / f"mmcif/{assembly_id}.cif"))
        assert same_atoms(heavy_atoms(ours), heavy_atoms(source)), assembly_id


def test_the_tables_and_views_show_them(tmp_path, sample_file):
    (tmp_path / "duplex.pdb").write_text(strand("DA DC DG DT") + strand("DA DC DG DT", "E"))
    qsdb.build(tmp_path / "duplex.pdb", sample_file("1hvr"), sample_file("4e43"), db=tmp_path / "db", interfaces=False)
    database = qsdb.open(tmp_path / "db")
    assert dict(database.sql("select entry_id, composition from assemblies").rows()) == {
        "duplex": "DNA2",
        "1hvr": "A2",
        "4e43": "A2 + peptide",
    }
    assert database.sql("from skipped where entry_id = 'duplex'").is_empty()
    query = (
        "select string_agg(nucleotide, '' order by position) from residues where entry_id = 'duplex' and chain_id = 'E'"
    )
    assert database.sql(query).item() == "ACGT"
    assert database.sql("select x, y, z from atoms where atom_name = 'C3''' and position = 2 order by z").rows() == [
        (12, 3, 65),
        (12, 3, 69),
    ]
    ligand = database.sql("from ligands where entry_id = '1hvr'").row(0, named=True)
    assert (ligand["ligand_id"], ligand["component_id"], ligand["chain_ids"]) == ("1hvr-l1", "XK2", ["A", "B"])
    first = database.sql("select atom_name, element, x, y, z, b_factor from ligand_atoms where entry_id = '1hvr'").row(
        0
    )
    line = next(line for line in text_of(sample_file("1hvr")).splitlines() if line[:6] + line[17:20] == "HETATMXK2")
    assert first == (line[12:16].strip(), "C", *(float(line[k : k + 8]) for k in (30, 38, 46)), float(line[60:66]))
    assert database.sql("select accession, taxon_id is not null, entry_count from proteins").rows()[0][1:] == (True, 1)
    assert database.check()["faults"].sum() == 0


def test_labels(sample_structure):
    dna, rna = (read(strand(names, is_rna="U" in names)).chains[0] for names in ("DA DC DG DT", "A C G U"))
    peptide, trace = sample_structure("4e43").chains[2], sample_structure("1lzh").chains[0]
    assert composition("A2", [dna, dna]) == "A2 + DNA2"
    assert composition("A", [peptide]) == "A + peptide"
    assert composition(None, [trace] * 12) == "12 traces"
    assert composition("AB", [rna, dna, peptide, peptide]) == "AB + DNA + RNA + 2 peptides"
    assert composition("An", [rna] * 49, is_helical=True) == "An + RNAn"

"""Made entries with no lattice, so each supports what it holds. Their atoms are cut from the bundled ones."""

import textwrap
from itertools import groupby

import pytest

import qsdb
from tests.synthetic import atom_lines, shifted


def residues_of(path, chain_id):
    lines = [line for line in atom_lines(path) if line[21] == chain_id and line[16] in " A"]
    return [list(atoms) for _, atoms in groupby(lines, lambda line: line[22:27])]


def moved(residues, distance):
    return [shifted(atoms, distance) for atoms in residues]


def unknown(residues):
    return [[f"{line[:17]}UNK{line[20:]}" for line in atoms[:5]] for atoms in residues]


def write_entry(path, *chains, ligand=None, year=2000, method="SOLUTION NMR", taxon=9606):
    """A chain is its residues, its accession or None, and the number of its first residue in UniProt."""
    organism = {9606: "HOMO SAPIENS", 562: "ESCHERICHIA COLI"}[taxon]
    names = "ABCDEFGH"[: len(chains)]
    head = []
    for number, (name, (_, accession, _)) in enumerate(zip(names, chains, strict=True), 1):
        head += [f"MOL_ID: {number};", f"MOLECULE: PROTEIN {accession};", f"CHAIN: {name};"]
    lines = [f"COMPND {k + 1 if k else '':>3}{' ' * bool(k)}{text}" for k, text in enumerate(head)]
    source = [
        f"MOL_ID: {k + 1};\nORGANISM_SCIENTIFIC: {organism};\nORGANISM_TAXID: {taxon};" for k in range(len(names))
    ]
    lines += [f"SOURCE {k + 1 if k else '':>3}{' ' * bool(k)}{t}" for k, t in enumerate("\n".join(source).splitlines())]
    lines += [f"EXPDTA    {method}", f"REVDAT   1   01-JAN-{year % 100:02} 0XXX    0"]
    atoms = []
    for name, (residues, accession, start) in zip(names, chains, strict=True):
        size = len(residues)
        if accession:
            lines.append(
                f"DBREF  0XXX {name}    1  {size:4}  UNP    {accession:8} {'':12} {start:5}  {start + size - 1:5}"
            )
        for k, text in enumerate(textwrap.wrap(" ".join(each[0][17:20] for each in residues), 51), 1):
            lines.append(f"SEQRES {k:3} {name} {size:4}  {text}")
        for number, residue in enumerate(residues, 1):
            atoms += [f"{line[:16]} {line[17:21]}{name}{number:4} {line[27:]}" for line in residue]
        atoms.append("TER")
    if ligand:
        site = shifted(atoms[1:2], 2.0)[0]
        atoms.append(f"HETATM 9999 {ligand[:2]:4} {ligand:>3} A 900    {site[30:66]}          {ligand[:2]:>2}")
    path.write_text("\n".join([*lines, *atoms, "END", ""]))


@pytest.fixture(scope="session")
def entries_folder(tmp_path_factory, sample_file):
    folder = tmp_path_factory.mktemp("states")

    def write(name, *chains, **facts):
        write_entry(folder / f"{name}.pdb", *chains, **facts)

    # A monomer, and a dimer whose chains trade their first 35 residues; zinc goes with the dimer.
    here = residues_of(sample_file("1ubi"), "A")
    there = moved(here, 22)
    for k in range(5):
        write(f"closed{k}", (here, "P0CG48", 1), ligand="CL", year=2000 + k)
        swapped = (here[:35] + there[35:], "P0CG48", 1), (there[:35] + here[35:], "P0CG48", 1)
        write(f"swapped{k}", *swapped, ligand="ZN", year=2000 + k, method="ELECTRON MICROSCOPY")
    write("paralogue", (here, "P0CG47", 1), (moved(here, 26), "P0CG47", 1), taxon=562)

    # One dimer: whole, cut short, and with a chain that nobody could identify. Then two pieces that do not overlap.
    a, b = (residues_of(sample_file("3hsy"), name) for name in "AB")
    write("whole", (a, "P19491", 1), (b, "P19491", 1))
    write("short", (a[:250], "P19491", 1), (b[:250], "P19491", 1))
    write("puzzled", (a, "P19491", 1), (b, "P19491", 1), (unknown(moved(here, 60)), None, 1))
    write("head", (a[:150], "P19491", 1))
    write("tail", (a[200:], "P19491", 201))

    write("bystander", (residues_of(sample_file("4e43"), "A"), None, 1))

    # A large complex, with a chain missing, and with either of two partners.
    enolase = residues_of(sample_file("3enl"), "A")
    parts = [(enolase[k * 54 : k * 54 + 54], f"Q0000{k}", 1) for k in range(8)]
    write("core", *parts[:6])
    write("gap", *parts[1:6])
    write("with6", *parts[:7])
    write("with7", *parts[:6], parts[7])
    return folder


@pytest.fixture(scope="session")
def states_db(entries_folder, tmp_path_factory):
    path = tmp_path_factory.mktemp("states_db") / "qsdb.duckdb"
    qsdb.build(entries_folder, db=path, interfaces=False, jobs=1)
    return path

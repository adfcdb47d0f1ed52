"""Point groups against PDBe's, which take homologous chains as alike, on the archive and the varied entries."""

import polars as pl
import pytest

from benchmarks.common import DATA
from qsdb.structure.contacts import InterfaceFinder
from qsdb.structure.quaternary import describe_assembly
from qsdb.structure.read import read_structure

_CUBIC_ORDERS = {"T": 12, "O": 24, "I": 60}


def order(group):
    return _CUBIC_ORDERS.get(group) or int(group[1:]) * (2 if group[0] == "D" else 1)


@pytest.fixture(scope="module")
def compared():
    """One row for each assembly with a chain that counts, of those that PDBe calls symmetric."""
    reference = dict(pl.read_csv(DATA / "reference_symmetry.tsv", separator="\t").iter_rows())
    entry_ids = {assembly_id.partition("-")[0] for assembly_id in reference}
    rows = []
    for path in (path for folder in ("archive", "varied") for path in sorted((DATA / folder).rglob("*.gz"))):
        if path.name.partition(".")[0][-4:] not in entry_ids:
            continue
        structure = read_structure(path)
        finder = InterfaceFinder(structure.chains)
        for assembly in structure.assemblies:
            assembly_id = f"{structure.entry_id}-{assembly.name}"
            if (theirs := reference.get(assembly_id)) and (ours := describe_assembly(assembly, finder)).symmetry:
                rows.append(
                    {
                        "assembly_id": assembly_id,
                        "stoichiometry": ours.stoichiometry,
                        "symmetry": ours.symmetry,
                        "pseudo_symmetry": ours.pseudo_symmetry,
                        "pdbe": theirs,
                        "agrees": theirs in (ours.symmetry, ours.pseudo_symmetry),
                        "is_protein": all(structure.chains[k].kind in ("protein", "peptide") for k in assembly.chains),
                        "has_enough_chains": theirs == "H" or order(theirs) <= len(ours.copies),
                    }
                )
    return pl.DataFrame(rows, infer_schema_length=None)


@pytest.mark.xfail(strict=True, reason="95.96%; two thirds of the rest have too few chains for PDBe's group")
def test_agreement_on_all_assemblies(compared):
    print(f"\nSymmetry or pseudo-symmetry is PDBe's, {len(compared):,} assemblies: {compared['agrees'].mean():.2%}")
    assert compared["agrees"].mean() >= 0.96


def test_agreement_on_assemblies_of_protein_alone(compared):
    proteins = compared.filter("is_protein")
    print(f"\nOf the {len(proteins):,} of protein alone: {proteins['agrees'].mean():.2%}")
    assert proteins["agrees"].mean() >= 0.96


def test_agreement_where_there_are_enough_chains_for_the_group(compared):
    possible = compared.filter("has_enough_chains")
    print(f"\nOf the {len(possible):,} with enough chains for PDBe's group: {possible['agrees'].mean():.2%}")
    differences = compared.filter(~pl.col("agrees")).group_by("stoichiometry", "symmetry", "pseudo_symmetry", "pdbe")
    for *labels, ids in differences.agg("assembly_id").sort(-pl.col("assembly_id").list.len().cast(int)).iter_rows():
        print(*labels, len(ids), *ids[:7])
    assert possible["agrees"].mean() >= 0.96


@pytest.mark.parametrize(
    ("assembly_id", "symmetry", "pseudo_symmetry"),
    [
        ("4hhb-1", "C2", "D2"),
        ("1bmf-1", "C1", "C3"),
        ("4wzj-1", "C1", "C7"),
        ("5kxi-1", "C1", "C5"),
        ("1ewk-1", "C2", None),
        ("1jzo-1", "C2", None),
        ("1cag-1", "H", "C3"),
    ],
)
def test_known_cases(compared, assembly_id, symmetry, pseudo_symmetry):
    found = compared.filter(assembly_id=assembly_id).select("symmetry", "pseudo_symmetry")
    assert found.rows() == [(symmetry, pseudo_symmetry)]

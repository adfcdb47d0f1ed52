"""Scores that count peptides and nucleic acids, on real entries and models."""

from dataclasses import replace

import numpy as np
import polars as pl
import pytest

import qsdb
from benchmarks.common import DATA, entry_file
from qsdb.api.inputs import load_assembly
from qsdb.scoring.counting import MIN_PEPTIDE, Counting
from qsdb.scoring.graph import graph_of
from qsdb.scoring.qs import score_against
from qsdb.structure.recipes import as_deposited
from tests.brute_force import brute_force
from tests.synthetic import placed_chains

PROGRAMS = DATA / "programs"
COMPLEMENTS = str.maketrans("ACGT", "TGCA")


def counted_chains(path):
    """Each copy that counts, as a chain of its own."""
    structure, assembly = load_assembly(path, min_length=MIN_PEPTIDE)
    return [chain for chain in placed_chains(structure.chains, assembly) if not Counting().why_left_out(chain)]


def score(first, second):
    graphs = [graph_of(chains, as_deposited(chains), [True] * len(chains)) for chains in (first, second)]
    return score_against(graphs[0], graphs[1:])[0]


def varied_file(entry_id):
    return next((DATA / "varied").rglob(f"*{entry_id}.*gz"))


def table(name):
    return pl.read_csv(DATA / f"{name}.tsv", separator="\t", quote_char=None, schema_overrides={"entry_id": pl.String})


def test_a_model_with_dna_scores_as_in_openstructure():
    found = qsdb.score(PROGRAMS / "ost/3l1p.1.pdb", PROGRAMS / "ost/3l1p.1_model.pdb")["qs_global"].item()
    print(f"\n3l1p against its model: {found:.4f}; OpenStructure gives 0.472")
    assert found == pytest.approx(0.472, abs=0.01)


def test_a_displaced_peptide():
    mdm2, p53 = counted_chains(entry_file("1ycr"))
    outwards = p53.cb.mean(axis=0) - mdm2.cb.mean(axis=0)
    for direction in (*np.eye(3), *-np.eye(3), -outwards / np.linalg.norm(outwards)):
        assert score([mdm2, p53], [mdm2, replace(p53, cb=p53.cb + 35 * direction)]).qs_global < 0.3


def test_brute_force_agrees_on_shaken_entries():
    rng = np.random.default_rng(0)
    kinds, worst = {"nucleic acid": 0, "palindrome": 0, "peptide": 0}, 0
    archive = table("entries").filter(pl.col("tags").str.contains("protein_na"))
    files = [*map(varied_file, table("varied").filter(pl.col("atoms") < 10_000)["entry_id"])]
    for path in (*files, *map(entry_file, archive["entry_id"])):
        chains = counted_chains(path)
        strands = [chain.nucleotides for chain in chains if chain.nucleotides]
        has_peptide = any(chain.sequence and len(chain.cb) < 20 for chain in chains)
        if not (2 <= len(chains) <= 6 and (strands or has_peptide)) or max(c.positions[-1] for c in chains) > 400:
            continue
        shaken = [replace(chains[k], cb=chains[k].cb + rng.normal(size=3)) for k in rng.permutation(len(chains))]
        worst = max(worst, abs(score(chains, shaken).qs_global - brute_force(chains, shaken)))
        kinds["nucleic acid"] += bool(strands)
        kinds["palindrome"] += any(strands.count(s) > 1 and s == s.translate(COMPLEMENTS)[::-1] for s in strands)
        kinds["peptide"] += has_peptide
    print(f"\nLargest difference from brute force: {worst:.6f}; entries with each kind: {kinds}")
    assert worst < 1e-4 and min(kinds.values()) >= 5


def test_the_largest_entries_with_nucleic_acids_match_their_shuffled_copies():
    rng = np.random.default_rng(0)
    for entry_id in table("varied").filter(pl.col("has_nucleic_acid") == 1).top_k(5, by="atoms")["entry_id"]:
        chains = counted_chains(varied_file(entry_id))
        found = score(chains, [chains[k] for k in rng.permutation(len(chains))])
        assert found.qs_global > 0.9999 and len(found.mapping) == len(chains), entry_id


@pytest.mark.parametrize(
    ("reference", "model"),
    [
        ("native/7rss.cif", "protenix/7rss_protenix_pred.cif"),
        ("boltz/prot_dna_ligand_model_0.cif", "chai/pred.model_idx_0.cif"),
    ],
)
def test_the_nucleic_acids_of_predictors_files_find_their_partners(reference, model):
    row = qsdb.score(PROGRAMS / reference, PROGRAMS / model).row(0, named=True)
    chains = counted_chains(PROGRAMS / reference)
    assert any(chain.nucleotides for chain in chains) and len(row["mapping"].split()) == len(chains)
    assert 0.3 < row["qs_global"] < 1

"""Covariation against PSICOV, FreeContact and the structures; searches of real Swiss-Prot."""

import numpy as np
import polars as pl
import pytest

import qsdb
from benchmarks.common import DATA
from benchmarks.kept import kept
from qsdb.evolution.couplings import find_couplings
from qsdb.evolution.formats import read_alignment
from qsdb.structure.read import read_structure
from validation.evolution import (
    DEEP,
    column_coordinates,
    deep_alignment,
    freecontact_pairs,
    precision,
    swissprot,
)

EXAMPLES = DATA / "alignments/examples"


def test_the_top_pairs_are_psicovs():
    overlaps, errors = [], []
    for (name,), expected in pl.read_csv(DATA / "reference_psicov.tsv", separator="\t").group_by("alignment"):
        found, length = qsdb.couplings(DEEP[name]), deep_alignment(name).length
        overlaps.append(len(expected.top_k(length, by="score").join(found.head(length), ["i", "j"])) / length)
        both = expected.join(found, ["i", "j"])
        errors.append((both["score"] - both["score_right"]).abs().max())
    print(f"\ntop L shared with PSICOV: least {min(overlaps):.1%}; largest difference in a score {max(errors):.3f}")
    assert len(overlaps) == 10 and min(overlaps) >= 0.9


def test_precision_against_the_structures():
    def precisions(method):
        return pl.DataFrame(
            {
                method: [
                    precision(name, *find_couplings(deep_alignment(name), method=method).ranked()[:2]) for name in DEEP
                ]
            }
        )

    psicov, dca = precisions("psicov").to_series(), kept("dca-precision", lambda: precisions("dca")).to_series()
    peer = np.mean([precision(name, *freecontact_pairs(name)) for name in DEEP])
    print(f"\ntop L/5 of {len(DEEP)}: PSICOV {psicov.mean():.3f}, DCA {dca.mean():.3f}, FreeContact {peer:.3f}")
    assert len(DEEP) == 45 and dca.mean() >= psicov.mean() >= peer


@pytest.mark.parametrize("method", ["psicov", "dca"])
def test_pard_and_pare_covary_where_they_touch(method):
    path = EXAMPLES / "5ceg_ParD3-ParE3.a3m.gz"
    alignment = read_alignment(path)
    cb = np.array([column_coordinates(alignment, chain) for chain in read_structure(EXAMPLES / "5ceg.pdb.gz").chains])
    pairs = qsdb.couplings(path, split=93, method=method).filter("is_interchain").head(10)
    distances = np.linalg.norm(cb[:, None, pairs["i"].to_numpy() - 1] - cb[None, :, pairs["j"].to_numpy() - 1], axis=3)
    touching = int((distances < 8).any(axis=(0, 1)).sum())
    print(f"\nParD-ParE, {method}: {touching} of the best 10 pairs between the chains are under 8 Å apart")
    assert touching >= 4  # under 2% of all pairs between the chains are


def test_both_searches_agree_on_swiss_prot(tmp_path):
    names = ["1cznA", "1whiA", "2vxnA"]
    (tmp_path / "all.fasta").write_text("".join(f">{name}\n{deep_alignment(name).query}\n" for name in names))
    qsdb.msa(tmp_path / "all.fasta", sequence_db=swissprot(), output=tmp_path, each=True)
    for name in names:
        (tmp_path / "one.fasta").write_text(deep_alignment(name).query)
        qsdb.msa(tmp_path / "one.fasta", sequence_db=swissprot(), output=tmp_path / "one.a3m", overwrite=True)
        hmmer, mmseqs = (set(read_alignment(tmp_path / f"{stem}.a3m").headers[1:]) for stem in ("one", name))
        print(f"\n{name}: HMMER {len(hmmer)} homologues, MMseqs2 {len(mmseqs)}, both {len(hmmer & mmseqs)}")
        assert len(hmmer & mmseqs) >= 0.9 * len(hmmer | mmseqs) > 20

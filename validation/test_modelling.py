"""Models of 30 complexes against their native structures, beside ProMod3's from the same alignments."""

from dataclasses import asdict

import numpy as np
import polars as pl
import pytest

import qsdb
from benchmarks.common import archive_db
from qsdb.modelling.build import build_model
from qsdb.modelling.draft import Origin
from qsdb.modelling.quality import find_faults
from qsdb.structure.model import ATOM_NAMES
from qsdb.structure.residues import SIDE_CHAINS
from validation.modelling import compare, jobs, promod3

FAULTS = ("bad_peptide_bonds", "inverted_residues", "severe_clashes")


def has_its_atoms(chain, sequence):
    wanted = [sorted(["N", "CA", "C", "O", *SIDE_CHAINS[sequence[k]].split()]) for k in chain.positions]
    names = np.split(np.array(ATOM_NAMES)[chain.atom_names], chain.atom_starts[1:-1])
    return chain.sequence == sequence and wanted == [sorted(set(each) - {"OXT"}) for each in names]


@pytest.fixture(scope="module")
def results():
    rows = []
    for job in jobs(qsdb.open(archive_db())):
        model, peer = build_model(*job.template), promod3(job)[0]
        is_target = all(
            has_its_atoms(chain, each.before + each.sequence + each.after)
            for chain, each in zip(model.chains, job.template[2], strict=True)
        )
        left_out = sum(np.count_nonzero(origins == Origin.LEFT_OUT) for origins in model.origins)
        for program, built in (("qsdb", (model.chains, model.assembly)), ("ProMod3", peer)):
            row = {"program": program, "target": job.target_id, "template": job.template_id, "identity": job.identity}
            row |= dict(zip(("qs", "tm"), compare(built, job.native), strict=True)) | asdict(find_faults(*built))
            residues = sum(len(built[0][index].positions) for index in built[1].chains)
            rows.append(row | {"residues": residues, "is_target": is_target, "left_out": left_out})
    return pl.DataFrame(rows)


def test_models_have_the_targets_sequence_and_no_faults(results):
    own = results.filter(program="qsdb")
    with pl.Config(tbl_cols=-1):
        print(results.group_by("program", maintain_order=True).agg(pl.col("residues", *FAULTS).sum()))
    print(f"targets with a stretch left out: {(own['left_out'] > 0).sum()}")
    assert len(own) == 30 and own["is_target"].all()
    assert own.select(FAULTS).to_numpy().sum() == 0


def test_models_are_as_close_to_the_native_as_promod3s(results):
    means = results.group_by("program", maintain_order=True).agg(pl.col("qs", "tm").mean())
    with pl.Config(tbl_rows=-1, tbl_cols=-1, float_precision=3):
        print(results.pivot("program", index=["target", "template", "identity"], values=["qs", "tm"]), means)
    (_, qs, tm), (_, peer_qs, peer_tm) = means.rows()
    assert qs >= peer_qs - 0.02
    assert tm >= peer_tm - 0.02

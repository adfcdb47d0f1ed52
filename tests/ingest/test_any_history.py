"""Whatever has happened to the files, the models and the workers, an update gives what a fresh build does."""

import random
import shutil
import sys
from contextlib import suppress
from itertools import count

import polars as pl
import pytest

import qsdb
from qsdb import interface
from qsdb.ingest import pipeline
from qsdb.ingest.job import Job
from tests.building import change_stage, differences, rows, stage, tables, write_alignment
from tests.synthetic import text_of

SOURCES = ("1hvr", "4e43", "1ubi")
NAMES = ("aa/1aaa.pdb", "aa/2aaa.pdb", "bb/1bbb.pdb", "bb/2bbb.pdb", "x/model.pdb", "y/model.pdb")
STEPS = 6


class History:
    """A mirror and a folder of alignments, and the things that can happen to them and to their builds."""

    def __init__(self, seed, folder, monkeypatch, sample_file, sample_structure):
        self.random, self.root, self.monkeypatch = random.Random(seed), folder, monkeypatch
        self.texts = [text_of(sample_file(name)) for name in SOURCES]
        self.queries = [sample_structure(name).chains[0].sequence for name in SOURCES]
        self.mirror, self.alignments, self.db = folder / "mirror", folder / "msa", folder / "qsdb.duckdb"
        self.numbers = count()
        self.write("cc/1ccc.pdb")  # this one never changes, so that a moved folder can be recognised
        write_alignment(self.alignments / "lasting.a3m", sample_structure("1a8o").chains[0].sequence, 0)
        for change in (self.add, self.add, self.add, self.change_alignment):
            change()

    def build(self, db=None, **options):
        usual = {"db": db or self.db, "jobs": 1, "prune": True, "max_removed": 9, "alignments": self.alignments}
        return qsdb.build(self.mirror, **usual | options)

    def write(self, name):
        """One of three proteins, perhaps with a tag, which changes the ids of its clusters."""
        text = self.random.choice(self.texts)
        text = text.replace("THR LEU ASN PHE\n", "THR LEU ASN PHE" + " HIS" * self.random.randrange(3) + "\n")
        (self.mirror / name).parent.mkdir(parents=True, exist_ok=True)
        (self.mirror / name).write_text(f"{text}REMARK {next(self.numbers)}\nEND\n")

    def pick(self, *, present):
        return self.random.choice([name for name in NAMES if (self.mirror / name).exists() == present] or NAMES)

    def add(self):
        self.write(self.pick(present=False))

    def revise(self):
        self.write(self.pick(present=True))

    def remove(self):
        (self.mirror / self.pick(present=True)).unlink(missing_ok=True)

    def move(self):
        self.mirror = self.mirror.rename(self.root / f"mirror{next(self.numbers)}")

    def copy(self):
        self.build()  # a copy that differs too much from what is stored is another collection
        self.mirror = shutil.copytree(self.mirror, self.root / f"mirror{next(self.numbers)}")

    def change_alignment(self):
        path = self.alignments / f"{self.random.randrange(2)}.a3m"
        if path.exists() and self.random.random() < 0.6:
            path.unlink()
        else:
            write_alignment(path, self.random.choice(self.queries), next(self.numbers))

    def change_model(self):
        model = shutil.copytree(interface.SHIPPED_MODEL, self.root / f"model{next(self.numbers)}")
        trees = pl.read_parquet(model / "trees.parquet")
        trees.with_columns(pl.col("value") * 0.9).write_parquet(model / "trees.parquet")
        self.monkeypatch.setattr(interface, "SHIPPED_MODEL", model)

    def change_method(self):
        change_stage(self.monkeypatch, self.random.choice(pipeline.STAGES).name, version=f"new {next(self.numbers)}")

    def crash_workers(self):
        """A build after a revision, in which the workers of one stage crash more often than not."""
        self.revise()
        doomed = stage(self.random.choice([each.name for each in pipeline.STAGES if not each.is_local]))
        with self.monkeypatch.context() as patch, suppress(qsdb.InputError):  # if no file at all is read
            work = lambda inputs: sys.exit() if self.random.random() < 0.8 else doomed.work(inputs)  # noqa: E731
            change_stage(patch, doomed.name, work=work)
            self.build()

    def interrupt(self):
        """A build after a revision, which is stopped in one of its transactions."""
        self.revise()
        begin, left = Job.transaction, iter(range(self.random.randrange(16)))

        def transaction(job):
            if next(left, None) is None:
                raise KeyboardInterrupt
            return begin(job)

        with self.monkeypatch.context() as patch, suppress(KeyboardInterrupt):
            patch.setattr(Job, "transaction", transaction)
            self.build()

    def build_less(self):
        """A build after a revision, without alignments and perhaps without interfaces or pruning."""
        self.revise()
        prune = self.random.random() < 0.5
        self.build(
            alignments=None, interfaces=self.random.random() < 0.5, prune=prune, max_removed=9 if prune else None
        )


EVENTS = (
    *(History.add, History.revise, History.remove, History.move, History.copy, History.change_alignment),
    *(History.change_model, History.change_method, History.crash_workers, History.interrupt, History.build_less),
)


@pytest.mark.parametrize("seed", range(3))
def test_the_database_always_equals_a_fresh_build(seed, tmp_path, monkeypatch, sample_file, sample_structure, quick):
    history = History(seed, tmp_path, monkeypatch, sample_file, sample_structure)
    history.build()
    events = history.random.sample(EVENTS * 2, 2 * len(EVENTS))
    for step in range(STEPS):
        for event in events[step::STEPS]:
            event(history)
        history.build()
        history.build(fresh := tmp_path / f"fresh{step}.duckdb")
        assert not differences(history.db, tables(fresh)), [event.__name__ for event in events[step::STEPS]]
    assert history.build().is_empty() and rows(history.db, "from build.failures") == []

"""Small jobs that between them call, and so compile, every kernel. Run as a module, it takes their names."""

import gc
import logging
import sys
from contextlib import chdir
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

import qsdb
from qsdb.scoring.graph import Graph, Member
from qsdb.scoring.qs import score_against
from qsdb.sequence.alphabet import LETTERS
from qsdb.structure.contacts import Interface
from qsdb.structure.model import IDENTITY

_SAMPLE = Path(qsdb.__file__).parent / "data"
_PROTEASE = "PQITLWQRPLVTIKIGGQLKEALLDTGADDTVLEEMSLPGRWKPKMIGGIGGFIKVRQYDQILIEICGHKAIGTVLVGPTPVNIIGRNLLTQIGCTLNF"


def _file(entry_id: str) -> Path:
    return next(_SAMPLE.glob(f"{entry_id}.*.gz"))


def _string(size: int, *, sequence: str = _PROTEASE, is_helical: bool = False) -> Graph:
    """Copies of a chain in a row. It is made without reading a file, which another process is busy compiling."""
    positions = np.arange(len(sequence), dtype=np.uint16)
    copies = np.arange(size, dtype=np.int32)
    return Graph(
        members={0: Member(sequence, positions)},
        interfaces={0: Interface(0, 0, IDENTITY, positions, positions, positions)},
        copies=0 * copies,
        types=0 * copies,
        copy_ids=list(map(str, copies)),
        edges=np.column_stack([copies[:-1], copies[1:], 0 * copies[1:]]),
        has_screw=is_helical,
        is_helical=is_helical,
    )


def small_scores() -> None:
    score_against(_string(2), [_string(3)])
    score_against(_string(2), [_string(3, sequence=_PROTEASE[1:])])


def large_scores() -> None:
    score_against(_string(10), [_string(12)])
    score_against(_string(10, is_helical=True), [_string(12, is_helical=True)])


def interfaces() -> None:
    for entry_id in ("4e43", "19hc", "1lcd"):
        qsdb.classify(_file(entry_id))
        qsdb.score(_file(entry_id), _file(entry_id))
    qsdb.assemble(_file("4e43"))


def evolution() -> None:
    rng = np.random.default_rng(0)
    shape = 400, len(_PROTEASE)
    rows = np.where(rng.random(shape) < 0.5, rng.choice(list(LETTERS), shape), "")
    mutants = ["".join(new or old for new, old in zip(row, _PROTEASE, strict=True)) for row in rows]
    with TemporaryDirectory() as folder, chdir(folder):
        Path("a.a3m").write_text("".join(f">{k}\n{row}\n" for k, row in enumerate([_PROTEASE, *mutants])))
        qsdb.couplings("a.a3m", force=True)
        qsdb.couplings("a.a3m", method="dca", force=True)
        qsdb.msa("a.a3m", polish=True)
        qsdb.fingerprint(_file("1hvr"), msa="a.a3m")


def database() -> None:
    with TemporaryDirectory() as folder, chdir(folder), qsdb.demo(db="qsdb.duckdb", jobs=1) as built:
        qsdb.score("4zmj-1", "8fae-1", db=built)
        qsdb.classify("4e43", db=built)
        qsdb.search("1hvr", db=built, jobs=1)
        Path("a.fasta").write_text(f">a\n{_PROTEASE[:39]}GSGS{_PROTEASE[39:]}\n")  # with a loop to build
        qsdb.templates("a.fasta", db=built, jobs=1)
        if find_spec("openmm"):
            qsdb.model("a.fasta", "a.cif", db=built)


if __name__ == "__main__":
    gc.set_threshold(100_000)
    logging.disable()
    for name in sys.argv[1:]:
        globals()[name]()

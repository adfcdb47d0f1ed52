import polars as pl

import qsdb
from benchmarks.standin import mirror_of
from benchmarks.standin.making import make_standin
from benchmarks.standin.plan import derived
from qsdb.sequence.align import align
from tests.building import items, rows


def test_a_stand_in_has_the_shape_asked_for_and_is_a_current_database(shared_folder, db, tmp_path, quick):
    qsdb.build(shared_folder, db=db)
    shape = pl.DataFrame({"proteins": [1, 1], "entries": [6, 1], "clusters": [2, 10]})
    make_standin(db, shape, 22, path := tmp_path / "standin.duckdb", 1)
    sizes = [size for (size,) in rows(path, "select entry_count from clusters order by 1 desc")]
    assert sizes[:2] == [6, 6] and len(sizes) == 12
    assert items(qsdb.build(mirror_of(path), db=path)) == {}


def test_copies_are_mutants_homologues_or_unrelated(sample_structure):
    real = sample_structure("3enl").chains[0].sequence
    variants = [derived(real, *each) for each in ((0, 0, 0, 0), (0, 0, 0, 5), (0, 1, 0, 0), (1, 0, 0, 0))]
    same, mutant, homologue, other = (align(real, each).identical / len(real) for each in variants)
    assert 1 == same > mutant > 0.99 and 0.6 < homologue < 0.9 and other < 0.3

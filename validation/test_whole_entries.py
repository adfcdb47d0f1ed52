"""The archive and the varied entries in one database, and what is exported from it."""

import re
from collections import Counter

import numpy as np
import pytest

import qsdb
from benchmarks.common import DATA, whole_db
from qsdb.files import read_bytes
from qsdb.store.loading import load_structures
from qsdb.structure.write import to_gemmi
from tests.whole import expanded, heavy_atoms

PRODUCT = re.compile(rb"\d\)\([\dX]")  # of operators, of which gemmi applies only the first factor


@pytest.fixture(scope="module")
def database():
    with qsdb.open(whole_db()) as opened:
        yield opened


def test_every_entry_is_built_in_little_room(database):
    files = [path for folder in ("archive", "varied") for path in (DATA / folder).rglob("*.gz")]
    assert database.sql("select count(*) from entries").item() == len(files)
    assert database.check()["faults"].sum() == 0
    share = database.path.stat().st_size / sum(path.stat().st_size for path in files)
    print(f"\nThe database is {share:.3f} of its gzipped input")
    assert share < 0.55


def are_alike(first, second):
    """Whether two sets of atoms have as many of each element, with one centre and one spread."""
    if Counter(first[:, 0].tolist()) != Counter(second[:, 0].tolist()):
        return False
    return np.allclose([first.sum(axis=0), first.std(axis=0)], [second.sum(axis=0), second.std(axis=0)], 1e-6, 0.5)


def test_an_assembly_has_the_heavy_atoms_of_gemmis_expansion(database):
    entries = database.sql("select entry_id, source from entries order by entry_id")
    compared, unlike = 0, {}
    for part in entries.iter_slices(100):
        structures = load_structures(database.connection, part["entry_id"])
        for entry_id, source in part.iter_rows():
            structure = structures[entry_id]
            for assembly in structure.assemblies:
                if len(assembly.chains) > 59 and PRODUCT.search(read_bytes(source)):
                    continue
                expansion = expanded(source, assembly.name)
                if expansion is None:
                    continue
                ours = heavy_atoms(to_gemmi(structure.chains, assembly, name="x", ligands=structure.ligands))
                theirs = heavy_atoms(expansion)
                compared += 1
                if not are_alike(ours, theirs):
                    unlike[f"{entry_id}-{assembly.name}"] = len(ours), len(theirs)
    print(f"\n{len(unlike)} of {compared} assemblies differ from gemmi's: {unlike}")
    assert compared > 4000 and not unlike

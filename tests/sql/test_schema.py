import shutil

import duckdb
import numpy as np
import pytest

import qsdb
from qsdb import sql
from qsdb.structure.model import ATOM_NAMES


def test_everything_has_a_comment(sample_db):
    query = """
        select table_name from duckdb_tables() where comment is null
        union all select view_name from duckdb_views() where comment is null and not internal
        union all select table_name || '.' || column_name from duckdb_columns() where comment is null and not internal
        union all select function_name from duckdb_functions() where comment is null and database_name = 'qsdb'
    """
    assert qsdb.open(sample_db).sql(query).rows() == []


def test_the_views_unpack_what_was_read(sample_db, sample_structure):
    database, (first, second) = qsdb.open(sample_db), sample_structure("3hsy").chains
    atoms = database.sql("from atoms where entry_id = '3hsy' and chain_id = 'A' order by position, x, y")
    order = np.lexsort((first.xyz[:, 1], first.xyz[:, 0], first.atom_residues))
    assert np.allclose(atoms.select("x", "y", "z", "b_factor"), np.column_stack([first.xyz, first.b_factors])[order])
    assert atoms["atom_name"].to_list() == [ATOM_NAMES[code] for code in first.atom_names[order]]
    contacts = database.sql("from contacts where interface_id = '3hsy-i1'")
    a, b = (np.searchsorted(c.positions, contacts[f"position_{s}"] - 1) for c, s in ((first, "a"), (second, "b")))
    assert np.allclose(contacts["distance"], np.linalg.norm(first.cb[a] - second.cb[b], axis=1), atol=0.001)
    assert contacts["auth_number_b"].to_list() == second.auth_numbers[b].tolist()


def test_crystal_forms(sample_db):
    forms = dict(qsdb.open(sample_db).sql("select entry_id, crystal_form from entries").rows())
    assert (forms["1hvr"], forms["4e43"], forms["7ddo"]) == ("1hvr", "4e43", None)


@pytest.mark.parametrize(
    ("check", "damage"),
    [
        ("unique_ids", "insert into entries from entries limit 1"),
        ("references", "delete from entries where entry_id = '1ubi'"),
        ("files_accounted_for", "update entries set source = ''"),
        ("coordinates", "delete from coordinates where entry_id = '1ubi'"),
        ("chain_counts", "update assemblies set chain_count = 3"),
        ("sequences_clustered", "update sequences set chain_cluster_id = null"),
        ("every_pair_scored", "delete from qs_scores where assembly_a = '1hvr-1'"),
        ("scores_in_range", "update qs_scores set qs_best = 2"),
        ("trees_match_scores", "update linkage set qs_score = 1"),
    ],
)
def test_each_check_finds_its_fault(sample_db, tmp_path, check, damage):
    connection = duckdb.connect(shutil.copy(sample_db, tmp_path / "copy.duckdb"))
    assert not connection.sql(sql.text(f"checks/{check}")).fetchall()
    connection.execute(damage)
    assert connection.sql(sql.text(f"checks/{check}")).fetchall()

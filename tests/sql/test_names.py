"""The names of proteins and clusters, from descriptions as depositors write them."""

import duckdb
import pytest

from qsdb import sql


def named(*entries):
    """Each entry is one cluster's assembly, and a list of chains: description, accession, first and last residue."""
    connection = duckdb.connect()
    for table in ("proteins", "chain_proteins"):
        connection.execute(sql.text(f"schema/{table}"))
    connection.execute(
        "create table given (entry_id text, chain_id text, description text, accession text, first int, last int)"
    )
    rows = [(f"e{k}", str(n), *chain) for k, entry in enumerate(entries) for n, chain in enumerate(entry)]
    connection.executemany("insert into given values (?, ?, ?, ?, ?, ?)", rows)
    connection.execute("""
        create table entries as select distinct entry_id, false as is_obsolete from given;
        create table assemblies as select entry_id, entry_id as assembly_id, 'c' as cluster_id from entries;
        create table clusters as select 'c' as cluster_id, 'untitled' as name;
        create table chains as select entry_id, chain_id, description, chain_id as sequence_id from given;
        create table sequences as select distinct sequence_id, sequence_id as chain_cluster_id from chains;
        create table assembly_chains as select entry_id, entry_id as assembly_id, chain_id, 0 as chain_type from given;
        insert into chain_proteins
        select entry_id, chain_id, accession, 1, last - first + 1, first, last, null, false, description,
            'SUS SCROFA', 9823, null
        from given where accession is not null;
    """)
    for name in ("spellings", "proteins", "cluster_names"):
        connection.execute(sql.text(f"stages/membership/{name}"))
    cluster = connection.sql("select name from clusters").fetchall()[0][0]
    return cluster, connection.sql("select name, organism from proteins").fetchall()


def test_a_protein_of_two_chains_is_named_once():
    cluster, proteins = named(
        [("INSULIN A CHAIN (PH 7)", "P01315", 88, 108), ("PROTEIN (INSULIN B CHAIN)", "P01315", 25, 54)],
        [("INSULIN (CHAIN A)", None, 1, 21), ("INSULIN (CHAIN B)", None, 1, 30)],
    )
    assert (cluster, proteins) == ("Insulin", [("Insulin", "Sus scrofa")])


@pytest.mark.parametrize(
    ("descriptions", "name"),
    [
        (["D1.3 FAB (HEAVY CHAIN)", "D1.3 FAB (LIGHT CHAIN)", "LYSOZYME PRECURSOR"], "Lysozyme + D1.3 FAB"),
        (["MCG IMMUNOGLOBULIN (LIGHT CHAIN)"], "MCG immunoglobulin light chain"),
        (["GROEL PROTEIN", "Chaperonin GroEL"], "Chaperonin GroEL + GroEL protein"),
        (["tRNA ligase", "tyrosyl-tRNA synthetase"], "tRNA ligase + Tyrosyl-tRNA synthetase"),
        (["Porin,Porin, Porin"], "Porin"),
        ([None], "untitled"),
    ],
)
def test_chains_with_no_accession(descriptions, name):
    assert named([(each, None, 1, 100) for each in descriptions])[0] == name


def test_a_cluster_is_named_after_its_part_of_a_polyprotein():
    cluster, proteins = named([("Gag-Pol polyprotein", "P04585", 489, 587)], [("Protease", "P04585", 489, 587)])
    assert (cluster, proteins[0][0]) == ("Protease", "Gag-Pol polyprotein")

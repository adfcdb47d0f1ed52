"""The view's values, on a cluster that is small enough to count by hand."""

import duckdb
import polars as pl
import pytest

from qsdb import sql

# assembly, crystal form, stoichiometry, QS cluster, is_author, resolution
MAJORITY = [(f"m{k}-1", f"form{k % 2}", "A2", 1, k > 0, 1.0 + k) for k in range(8)]
DISSENT = [
    ("m0-2", "form0", "A", 0, True, 1.0),
    ("soak-1", "form1", "A4", 2, False, 2.0),
    ("own-1", None, "A2", 3, True, None),
]


def disagreements(rows, traces=()):
    columns = ["assembly_id", "crystal_form", "stoichiometry", "qs_cluster", "is_author", "resolution"]
    connection = duckdb.connect()
    connection.register("given", pl.DataFrame(rows, columns, orient="row"))
    connection.execute(
        """
        create table assemblies as
        select *, split_part(assembly_id, '-', 1) as entry_id, 'c' as cluster_id, false as is_helical,
            stoichiometry || case when is_author then '' else ' + DNA2' end as composition,
            list_contains($traces, assembly_id)::integer as trace_count,
            case stoichiometry when 'A' then 'mono' else 'homo' end as oligomeric_state
        from (select assembly_id, stoichiometry, is_author from given)
        """,
        {"traces": ["", *traces]},
    )
    connection.execute(
        """
        create table entries as
        select distinct entry_id, crystal_form, resolution from given join assemblies using (assembly_id);
        create table sequences as select 's' as sequence_id, 's' as chain_cluster_id;
        create table chains as select entry_id, 0 as chain_index, 's' as sequence_id from entries;
        create table assembly_chains as
        select assembly_id, entry_id, 0 as chain_index, 0 as chain_type,
            unnest(range(coalesce(try_cast(stoichiometry[2:] as integer), 1))) as copy_index
        from assemblies;
        create macro qs_clusters(t) as table select assembly_id, 'c' as cluster_id, qs_cluster from given;
        """
    )
    connection.execute(sql.text("schema/stored_views"))
    for name in sql.names("views"):
        if "consensus" in name or "disagreements" in name:
            connection.execute(sql.text(name))
    connection.execute(sql.text("stages/consensus/store"))
    return connection.sql("from disagreements order by assembly_id").pl()


def test_each_dissenter_is_described_beside_the_majority():
    found = disagreements(MAJORITY + DISSENT)
    own = found.select("assembly_id", "differs_in", "stoichiometry", "is_author", "consensus_geometry", "crystal_forms")
    assert own.rows() == [
        ("m0-2", "state", "A", True, 0.05, 1),
        ("own-1", "geometry", "A2", True, 0.1, 1),
        ("soak-1", "stoichiometry", "A4", False, 0.1, 1),
    ]
    assert found.select("entry_has_majority", "form_has_majority").rows() == [
        (True, True),
        (False, False),
        (False, True),
    ]
    # Of ten entries, seven and a half vote for it. Its best resolved member is not the authors'.
    assert found.select("^majority_.*$").unique().rows() == [("m1-1", "A2", 0.75, 2, "A2")]


@pytest.mark.parametrize(
    ("majority", "dissent", "count"),
    [
        pytest.param(MAJORITY[:4], DISSENT[1:], 2, id="two thirds are enough"),
        pytest.param(MAJORITY[:3], DISSENT[1:], 0, id="three fifths are not"),
        pytest.param(MAJORITY[:2], DISSENT[2:], 0, id="nor are two entries"),
        pytest.param(MAJORITY[::2], DISSENT[2:], 0, id="nor is one crystal form"),
    ],
)
def test_a_majority_must_be_well_supported(majority, dissent, count):
    assert len(disagreements(majority + dissent)) == count


def test_an_assembly_that_lost_a_trace_does_not_dissent():
    assert disagreements(MAJORITY + DISSENT, traces=["own-1"])["assembly_id"].to_list() == ["m0-2", "soak-1"]

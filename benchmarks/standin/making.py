"""Making the stand-in. Stages that work entry by entry are copied, as are scores and the links between sequences.

All others are run as in any build.
"""

import logging
import time
from contextlib import closing

import polars as pl

import qsdb
from benchmarks.standin import mirror_of
from benchmarks.standin.plan import derived, plan_entries
from qsdb.ingest import pipeline, runner
from qsdb.ingest.request import Request, structure_listing
from qsdb.ingest.stages.clusters import link_rows
from qsdb.ingest.stages.entries.stage import INGEST
from qsdb.ingest.workers import Workers
from qsdb.ingest.workspace import Workspace
from qsdb.sequence.clustering import sequence_hash
from qsdb.sequence.tags import untagged
from qsdb.store.rows import sequence_id

_AT_ONCE = 4000  # entries
_VARIANT = ["world", "line", "partner", "mutant"]
_GROUPED = {
    "cluster": ("clusters/sequences", ["chain_cluster_id", "world", "line", "partner"]),
    "families": ("recurrence/representatives", ["family_id", "world"]),
}
_SCORES = """
    truncate qs_scores;
    truncate build.scored;
    create temporary table oligomers as
    select assembly_id, cluster_id, reading_id, plan.entry_id || substr(assembly_id, length(new_id) + 1) as real_id
    from assemblies
    join build.readings using (entry_id)
    join plan on new_id = assemblies.entry_id
    where chain_count > 1 and cluster_id in (select cluster_id from clusters where oligomer_count > 1);
    insert into qs_scores
    select a.cluster_id, a.assembly_id, b.assembly_id, coalesce(qs_global, 1), coalesce(qs_best, 1)
    from oligomers as a
    join oligomers as b on a.cluster_id = b.cluster_id and a.assembly_id < b.assembly_id
    left join real_scores on assembly_a = least(a.real_id, b.real_id) and assembly_b = greatest(a.real_id, b.real_id)
    where qs_global is not null or a.real_id = b.real_id
    order by 1, 2;
    insert into build.scored select assembly_id, cluster_id, reading_id, ? from oligomers order by cluster_id;
"""
_BEGUN = "from build.items where stage = ? and version = ? limit 1"
_LINEAGE = "if(world + line = 0, '', ' K' || world || '.' || line)"
# Beside these, text that begins with a row's entry_id is taken for an id.
_CHANGED = {
    "accession": f"if({_LINEAGE} = '', accession, 'A0A0' || upper(md5(accession || {_LINEAGE})[:6]))",
    "description": f"description || {_LINEAGE}",
    "chain_proteins.name": f"name || {_LINEAGE}",
    "entries.sha256": "sha256(sha256 || new_id)",
    "entries.source": "path",
    "build.readings.home": "path",
    "reading_id": "uuid()",
}

logger = logging.getLogger("qsdb")


def make_standin(base_path, shape, size, path, jobs):
    """Its `build_stages` has the cost of the stages that were run, and of copying the others.

    A stand-in of the same entries at `path` keeps the stages whose versions are current.
    """
    base = qsdb.open(base_path).connection
    plan = _with_files(plan_entries(base, shape, size), mirror_of(path))
    files = structure_listing([mirror_of(path)], path, prune=False)
    request = Request(path, [mirror_of(path)], files, interfaces=True, jobs=jobs)
    chains, sequences = _chains(base, plan)
    if path.exists() and not qsdb.open(path).sql("select entry_id from entries order by 1").to_series().equals(
        plan["new_id"]
    ):
        path.unlink()
    copied = [each for each in pipeline.STAGES if each is INGEST or {t.item for t in each.tables} == {"entry_id"}]
    with closing(Workers(jobs)) as workers, Workspace(request) as workspace:
        job, reports, filled = workspace.job, [], {"sequences", "build.sources"}
        for stage in pipeline.STAGES:
            cpu, wall = time.process_time(), time.monotonic()
            is_begun = bool(job.connection.execute(_BEGUN, [stage.name, stage.version]).fetchall())
            tables = [table.name for table in stage.tables if table.name not in filled]
            filled.update(tables)
            if stage in copied and not is_begun:
                if stage is INGEST:
                    _refill(job, "sequences", sequences.select("sequence_id", "sequence", "is_identified"))
                    _refill(job, "build.sources", plan.select("path", claim="new_id"))
                for table in tables:
                    _copy(job, base, table, plan, chains)
                job.connection.execute("delete from build.items where stage = ?", [stage.name])
                runner.adopt([stage], job, stage.version)
            elif stage.name in _GROUPED and not is_begun:
                _link_by_descent(job, stage, sequences)
            elif stage.name == "score" and not is_begun:
                _copy_scores(job, stage, base, plan)
            own = time.process_time() - cpu
            report = runner.run_stages([stage], job, workers).with_columns(
                pl.col("cpu_seconds") + own, wall_seconds=time.monotonic() - wall
            )
            logger.info("%s: %s items, %.0f CPU s, %.0f s", *report.row(0))
            reports.append(report)
        _refill(job, "build_stages", pl.concat(reports))
        workspace.publish()


def _refill(job, table, rows):
    job.connection.execute(f"truncate {table}")
    job.insert(table, rows)


def _with_files(plan, folder):
    paths = [folder / each[1:3] / f"{each}.cif.gz" for each in plan["new_id"]]
    for parent in {path.parent for path in paths}:
        parent.mkdir(parents=True, exist_ok=True)
    present = set(folder.glob("*/*"))
    for path in present.difference(paths):
        path.unlink()
    for path in set(paths) - present:
        path.touch()
    return plan.with_columns(path=pl.Series(map(str, paths)))


def _chains(base, plan):
    """The new `sequence_id` of each `new_id` and `chain_index`, and those sequences."""
    real = base.sql("""
        select *, chain_cluster_id = min(chain_cluster_id) filter (kind = 'protein') over own as is_varied
        from (select entry_id, chain_index, kind, sequence_id from chains)
        join sequences using (sequence_id)
        left join chain_families using (chain_cluster_id)
        window own as (partition by entry_id)
    """).pl()
    chains = plan.join(real, "entry_id").with_columns(
        pl.col("partner", "mutant") * pl.col("is_varied").fill_null(False)
    )
    key = ["sequence_id", *_VARIANT]
    distinct = chains.unique(key).sort(key)
    texts = [derived(*row) for row in distinct.select("sequence", *_VARIANT).iter_rows()]
    distinct = distinct.with_columns(sequence=pl.Series(texts), own_id=pl.Series(map(sequence_id, texts)))
    chains = chains.join(distinct.select(*key, "own_id"), key).select("new_id", "chain_index", sequence_id="own_id")
    sequences = distinct.select(
        "sequence", "is_identified", "chain_cluster_id", "family_id", *_VARIANT, sequence_id="own_id"
    )
    return chains, sequences.unique("sequence_id", keep="first", maintain_order=True)


def _copy(job, base, table, plan, chains):
    rows = base.table(table).pl().drop_nulls("entry_id")
    columns = ", ".join(f'{_renamed(table, rows, name)} as "{name}"' for name in rows.columns)
    job.connection.execute(f"truncate {table}")
    for part in plan.iter_slices(_AT_ONCE * (1 if rows.estimated_size() > 2**24 else 10)):
        copies = part.join(rows, "entry_id", maintain_order="left_right")
        if table == "chains":
            copies = copies.drop("sequence_id").join(chains, ["new_id", "chain_index"], "left", maintain_order="left")
        with job.frame("copies", copies):
            job.connection.execute(f"insert into {table} by name select {columns} from copies")


def _renamed(table, rows, name):
    """SQL for a column of a copy."""
    if changed := _CHANGED.get(f"{table}.{name}") or _CHANGED.get(name):
        return changed
    if rows.schema[name] not in (pl.String, pl.List(pl.String)):
        return f'"{name}"'
    is_list = rows.schema[name] != pl.String
    values = rows.select("entry_id", value=name)
    values = (values.explode("value") if is_list else values).drop_nulls()
    if not values.select(pl.col("value").str.starts_with(pl.col("entry_id")).all()).item():
        return f'"{name}"'
    renamed = "new_id || substr({}, length(entry_id) + 1)"
    return f'[{renamed.format("each")} for each in "{name}"]' if is_list else renamed.format(f'"{name}"')


def _link_by_descent(job, stage, sequences):
    """Links as the real sequences' groups give them, which spares the search. An update searches as usual."""
    query, key = _GROUPED[stage.name]
    wanted = job.query(query).filter("is_searched").join(sequences.drop("sequence"), "sequence_id")
    cores = wanted.with_columns(core=pl.Series(map(untagged, wanted["sequence"]))).unique("core")
    found = {}
    for own in (
        cores.sort(-pl.col("core").str.len_bytes().cast(int), "core").group_by(key).agg("core")["core"].to_list()
    ):
        leader, *members = map(sequence_hash, own)
        found |= {leader: members} | dict.fromkeys(members)
    job.connection.execute("delete from build.sequence_links where stage = ?", [stage.name])
    job.insert("build.sequence_links", link_rows(found, stage.name, stage.version))


def _copy_scores(job, stage, base, plan):
    """Those of the real assemblies. The stage finds any others."""
    with job.frame("plan", plan), job.frame("real_scores", base.table("qs_scores").pl()):
        job.connection.execute(_SCORES, [stage.version])

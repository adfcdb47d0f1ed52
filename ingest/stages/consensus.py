"""The stage that stores what the views `consensus` and `disagreements` read. It takes seconds for the whole PDB."""

from qsdb.ingest.stage import WHOLE, Stage, Table, Task
from qsdb.ingest.stages.trees import LINK

CONSENSUS: Stage[None] = Stage(
    name="consensus",
    label="Counting each cluster's votes",
    version="1",
    needs=[LINK],
    tables=[Table("judging.consensus")],
    items=lambda job: job.query("consensus/items"),
    load=lambda job, _: [Task([WHOLE], None, count=0)],
    work=lambda _: {},
    write=lambda job, _: job.run("consensus/store"),
    is_local=True,
)

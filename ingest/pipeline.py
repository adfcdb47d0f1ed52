"""The stages of a build, in the order that their needs give them."""

from typing import Any

from qsdb.ingest.stage import Stage
from qsdb.ingest.stages.consensus import CONSENSUS
from qsdb.ingest.stages.evolution.stage import EVOLUTION
from qsdb.ingest.stages.states.factors import FACTORS


def with_needs(*stages: Stage[Any]) -> list[Stage[Any]]:
    """The stages and all that they need, each after its needs."""
    ordered: list[Stage[Any]] = []
    for stage in stages:
        ordered += [*with_needs(*stage.needs), stage]
    return list(dict.fromkeys(ordered))


STAGES = with_needs(FACTORS, CONSENSUS, EVOLUTION)

"""Thirty modelling jobs, and running ProMod3 and TMscore on them."""

import json
import os
import re
import subprocess
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from string import ascii_uppercase

import numpy as np
import polars as pl

from benchmarks.kept import kept_folder
from qsdb.api.lookup import find_templates
from qsdb.learning.ranker.cases import is_of_whole_target
from qsdb.modelling.draft import Threading
from qsdb.modelling.template import matched_template
from qsdb.scoring.graph import assembly_graph
from qsdb.scoring.qs import score_against
from qsdb.sequence.align import align
from qsdb.store.connection import Database
from qsdb.store.loading import load_structures
from qsdb.store.training import load_targets
from qsdb.structure.model import CA, Assembly, Chain
from qsdb.structure.operators import apply
from qsdb.structure.read import read_structure
from qsdb.structure.write import pdb_text, to_gemmi
from qsdb.templates.query import Limits, Query
from qsdb.templates.ranker import MAX_IDENTITY

JOBS = 30
MAX_HETEROMERS = 6
MAX_RESIDUES = 700  # in the whole complex, which keeps ProMod3 to minutes
MIN_COVERAGE = 0.8

Complex = tuple[Sequence[Chain], Assembly]

_SCRIPT = Path(__file__).parents[1] / "benchmarks" / "peer_promod3.py"


@dataclass(frozen=True)
class Job:
    target_id: str
    template_id: str
    identity: float
    native: Complex
    template: tuple[list[Chain], Assembly, list[Threading]]


def jobs(database: Database) -> Iterator[Job]:
    """The best-resolved small targets, none a homologue of an earlier one.

    Each is built on its closest template of the right stoichiometry, whatever that template's interface.
    """
    sizes = database.sql("select assembly_id as target_id, chain_count, stoichiometry from assemblies")
    targets = load_targets(database).join(sizes, "target_id", maintain_order="left")
    length = pl.col("sequences").list.eval(pl.element().str.len_chars()).list.mean()
    seen: set[str] = set()
    count = 0
    for state, total in (("hetero", MAX_HETEROMERS), ("homo", JOBS)):
        rows = targets.filter(length * pl.col("chain_count") <= MAX_RESIDUES, state=state).rows(named=True)
        queries = [Query(tuple(row["sequences"]), excluded=frozenset([row["entry_id"]])) for row in rows]
        for row, answer in zip(rows, find_templates(database, queries, Limits(MAX_IDENTITY)), strict=True):
            if not is_of_whole_target(answer):
                continue
            lookup = answer.lookups[0]
            share = sum(map(len, lookup.query.sequences)) / sum(map(len, row["sequences"]))
            fitting = lookup.templates.with_row_index().filter(
                share * pl.col("coverage") >= MIN_COVERAGE, stoichiometry=row["stoichiometry"]
            )
            if fitting.is_empty() or seen.intersection(row["sequences"]):
                continue
            seen.update(*answer.findings.hits)
            best = fitting.row(0, named=True)
            structures = load_structures(database.connection, [row["entry_id"], best["entry_id"]])
            own = structures[row["entry_id"]]
            assembly = next(each for each in own.assemblies if f"{own.entry_id}-{each.name}" == row["target_id"])
            template = matched_template(
                structures[best["entry_id"]], best["assembly_id"], lookup.matches[best["index"]], lookup.region
            )
            yield Job(row["target_id"], best["assembly_id"], best["identity"], (own.chains, assembly), template)
            if (count := count + 1) == total:
                break


def promod3(job: Job, *, fresh: bool = False) -> tuple[Complex, float]:
    """ProMod3's model and its CPU seconds. They are kept, by their input, unless `fresh`."""
    whole, assembly, threadings = job.template
    chains = [replace(chain, modified=()) for chain in whole]  # only the residues that are aligned, as their parents
    copies = [(copy, each) for copy, chain in enumerate(assembly.chains) for each in threadings if each.chain == chain]
    rows, names = [copy for copy, _ in copies], tuple(ascii_uppercase[: len(copies)])
    expanded = Assembly("1", assembly.chains[rows], assembly.operators[rows], names)
    aligned = {name: _aligned_rows(chains[each.chain], each) for name, (_, each) in zip(names, copies, strict=True)}
    inputs = {"template.pdb": pdb_text(to_gemmi(chains, expanded, name="template")), "rows.json": json.dumps(aligned)}
    folder = kept_folder(f"promod3/{job.target_id}", inputs, _SCRIPT.read_text())
    if fresh or not (folder / "seconds").exists():
        for name, text in inputs.items():
            (folder / name).write_text(text)
        command = ["/usr/bin/python3", _SCRIPT, *inputs, "model.pdb"]
        environment = os.environ | {"PM3_OPENMM_CPU_THREADS": "1"}
        done = subprocess.run(command, cwd=folder, capture_output=True, text=True, env=environment)
        assert done.returncode == 0, done.stderr
        (folder / "seconds").write_text(done.stdout.split()[-1])
    model = read_structure(folder / "model.pdb")
    numbered = [
        replace(chain, sequence=each.sequence, positions=chain.auth_numbers - 1)
        for chain, (_, each) in zip(model.chains, copies, strict=True)
    ]
    return (numbered, model.assemblies[0]), float((folder / "seconds").read_text())


def compare(model: Complex, native: Complex) -> tuple[float, float]:
    """The QS-score, and the TM-score of the whole complex under the QS-score's chain mapping."""
    (score,) = score_against(assembly_graph(*native), [assembly_graph(*model)])
    natives, models = _traces(*native), _traces(*model)
    partners = {theirs: ours for ours, theirs in score.mapping.items()}
    points: tuple[list, list] = [], []
    for number, (name, (chain, xyz)) in enumerate(natives.items()):
        points[1].extend(zip(chain.positions + 1000 * number, xyz, strict=True))
        if name in partners:
            own, xyz = models[partners[name]]
            positions = align(own.sequence, chain.sequence).mapping[own.positions]
            points[0].extend(zip(positions[positions >= 0] + 1000 * number, xyz[positions >= 0], strict=True))
    with tempfile.TemporaryDirectory() as folder:
        for name, rows in zip(("model.pdb", "native.pdb"), points, strict=True):
            lines = (f"ATOM  {k:5}  CA  ALA A{k:4}    {x:8.3f}{y:8.3f}{z:8.3f}\n" for k, (x, y, z) in rows)
            (Path(folder) / name).write_text("".join(lines))
        text = subprocess.run(["TMscore", "model.pdb", "native.pdb"], cwd=folder, capture_output=True, text=True).stdout
    return score.qs_global, float(re.findall(r"TM-score\s+= ([\d.]+)", text)[0])


def _traces(chains: Sequence[Chain], assembly: Assembly) -> dict[str, tuple[Chain, np.ndarray]]:
    return {
        name: (
            chains[index],
            apply(operator, chains[index].xyz.take(chains[index].atom_starts[:-1] + CA, 0, mode="clip")),
        )
        for name, index, operator in zip(assembly.copy_ids, assembly.chains, assembly.operators, strict=True)
        if chains[index].kind == "protein"
    }


def _aligned_rows(chain: Chain, threading: Threading) -> tuple[str, str]:
    """The target and the template's observed residues, with gaps."""
    target = template = ""
    waiting = chain.positions.tolist()
    for letter, position in zip(threading.sequence, threading.mapping.tolist(), strict=True):
        while position >= 0 and waiting and waiting[0] < position:
            target, template = target + "-", template + chain.sequence[waiting.pop(0)]
        target += letter
        template += chain.sequence[waiting.pop(0)] if waiting and waiting[0] == position else "-"
    return target + "-" * len(waiting), template + "".join(chain.sequence[position] for position in waiting)

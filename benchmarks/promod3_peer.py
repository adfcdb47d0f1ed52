"""Running Debian's ProMod3 and TM-align on qsdb's templates, alignments and models."""

import json
import os
import subprocess
from collections.abc import Sequence
from pathlib import Path
from string import ascii_uppercase

from qsdb.modelling.draft import Threading
from qsdb.structure.model import Assembly, Chain
from qsdb.structure.write import pdb_text, to_gemmi

_SCRIPT = Path(__file__).with_name("promod3_script.py")


def run_promod3(chains: Sequence[Chain], assembly: Assembly, threadings: Sequence[Threading], output: Path) -> float:
    """Write ProMod3's model of every threaded copy to `output`, and return its CPU seconds."""
    copies = [(copy, each) for copy, chain in enumerate(assembly.chains) for each in threadings if each.chain == chain]
    rows, names = [copy for copy, _ in copies], tuple(ascii_uppercase[: len(copies)])
    template = to_gemmi(chains, Assembly("1", assembly.chains[rows], assembly.operators[rows], names), name="template")
    inputs = output.with_suffix(".template.pdb"), output.with_suffix(".json")
    inputs[0].write_text(pdb_text(template))
    alignments = {name: _aligned_rows(chains[each.chain], each) for name, (_, each) in zip(names, copies, strict=True)}
    inputs[1].write_text(json.dumps(alignments))
    environment = os.environ | {"PM3_OPENMM_CPU_THREADS": "1"}
    done = subprocess.run(
        ["/usr/bin/python3", _SCRIPT, *inputs, output], capture_output=True, text=True, env=environment
    )
    assert done.returncode == 0, done.stderr
    return float(done.stdout.split()[-1])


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

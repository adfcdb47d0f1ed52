"""The QS-score beside Debian's OpenStructure, and on the largest assemblies."""

import subprocess
import tempfile
from functools import partial
from itertools import combinations
from pathlib import Path

import numpy as np

import qsdb
from benchmarks.common import archive_db, entry_file, row, run, run_qsdb, seconds
from benchmarks.copies import copies
from qsdb.api.inputs import load_assembly
from qsdb.scoring.qs import score_pairs
from qsdb.sequence.align import align
from qsdb.store.loading import load_graphs
from qsdb.structure.write import pdb_text, to_gemmi

PEER = ("/usr/bin/python3", Path(__file__).with_name("peer_openstructure.py"))

# Up to six assemblies of one size from each of the three clusters that have the most.
FAMILIES = """
    select list(assembly_id order by assembly_id)[:6] as ids
    from assemblies
    where chain_count = ? and is_connected and not is_helical
    group by cluster_id
    having count(*) > 1
    order by count(*) desc, ids
    limit 3
"""


def written(database, assembly_id, folder):
    structure, assembly = load_assembly(assembly_id, db=database)
    built = to_gemmi(structure.chains, assembly, name=assembly_id)
    for index, copy_id in zip(assembly.chains, assembly.copy_ids, strict=True):
        if structure.chains[index].kind != "protein":
            built[0].remove_chain(copy_id)
    (path := folder / f"{assembly_id}.pdb").write_text(pdb_text(built))
    return path


def against_openstructure(database, size, folder):
    ours = theirs = count = 0
    for ids in database.sql(FAMILIES, [size])["ids"].to_list():
        files, graphs = [written(database, name, folder) for name in ids], load_graphs(database.connection, ids)
        pairs = np.array(list(combinations(range(len(ids)), 2)))
        printed = subprocess.run([*PEER, *(files[k] for k in pairs.ravel())], capture_output=True, check=True).stdout
        theirs += sum(float(line.split()[1]) for line in printed.splitlines())
        ours += seconds(partial(score_pairs, [graphs[name] for name in ids], pairs), repeats=5)
        count += len(pairs)
    result = f"{theirs / ours:,.0f}× ({ours / count * 1e6:,.0f} µs against {theirs / count * 1e3:,.0f} ms)"
    row(f"{count} pairs of {size}-mers: speed over OpenStructure's, alignments included", result, "1,000×")


def main():
    with qsdb.open(archive_db()) as database, tempfile.TemporaryDirectory() as name:
        for size in (2, 4, 12, 24):
            against_openstructure(database, size, Path(name))
        files = [written(database, assembly_id, Path(name)) for assembly_id in ("4hhb-1", "1a3n-1")]
        ours, theirs = (
            min(job().wall for _ in range(7))
            for job in (partial(run_qsdb, "score", *files), partial(run, *PEER, *files))
        )
        row(
            "`qsdb score` of two tetramers, whole process, over OpenStructure's",
            f"{ours / theirs:.2f} ({ours:.2f} s against {theirs:.2f} s)",
            "under 1",
        )
    for label, entry_id, target in (
        ("180-chain capsid", "1f2n", "under 0.1 s"),
        ("1m4x (5,040 chains)", "1m4x", "seconds"),
    ):
        [copy] = copies(f"copy-{entry_id}", [entry_file(entry_id)], [1]).glob("*.gz")
        found = qsdb.score(entry_file(entry_id), copy)["qs_global"][0]
        align.cache_clear()
        time = seconds(partial(qsdb.score, entry_file(entry_id), copy))
        row(f"A {label} against a perturbed, mutated copy, from the files", f"{time:.3f} s (score {found:.2f})", target)


if __name__ == "__main__":
    main()

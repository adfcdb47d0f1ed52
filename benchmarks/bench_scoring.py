"""The QS-score beside Debian's OpenStructure, and on the largest assemblies."""

import subprocess
import tempfile
from dataclasses import replace
from functools import partial
from itertools import combinations
from pathlib import Path

import numpy as np

import qsdb
from benchmarks.common import DATA, archive_db, entry_file, row, seconds
from benchmarks.copies import copies
from qsdb.api.inputs import load_assembly
from qsdb.scoring.graph import assembly_graph
from qsdb.scoring.qs import score_pairs
from qsdb.sequence.align import align
from qsdb.store.loading import load_graphs
from qsdb.structure.operators import apply
from qsdb.structure.recipes import as_deposited
from qsdb.structure.write import pdb_text, to_gemmi

PEER = ("/usr/bin/python3", Path(__file__).with_name("peer_openstructure.py"))
NOISE = 0.3  # Å along each axis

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
        ours += seconds(partial(score_pairs, [graphs[name] for name in ids], pairs), repeats=15)
        count += len(pairs)
    result = f"{theirs / ours:,.0f}× ({ours / count * 1e6:,.0f} µs against {theirs / count * 1e3:,.0f} ms)"
    row(f"{count} pairs of {size}-mers: speed over OpenStructure's, alignments included", result, "2,000×")


def graph_of_file(entry_id, assembly="1"):
    [path] = DATA.glob(f"*/{entry_id[1:3]}/*{entry_id}.*")
    structure, assembly = load_assembly(f"{path}:{assembly}")
    return assembly_graph(structure.chains, assembly)


def deposited_apart(entry_id, count, seed):
    """The `count` protein chains around an assembly's first, in any order, each with coordinates of its own."""
    [path] = DATA.glob(f"*/{entry_id[1:3]}/*{entry_id}.*")
    structure, assembly = load_assembly(path)
    rng = np.random.default_rng(seed)
    chains = []
    for index, operator, copy_id in zip(assembly.chains, assembly.operators, assembly.copy_ids, strict=True):
        if (chain := structure.chains[index]).kind == "protein":
            points = apply(operator, chain.cb) + rng.normal(0, NOISE, chain.cb.shape)
            chains.append(replace(chain, chain_id=copy_id, cb=points, xyz=points))
    centres = np.array([chain.cb.mean(axis=0) for chain in chains])
    nearest = np.argsort(np.linalg.norm(centres - centres[0], axis=1).round(), kind="stable")[:count]
    chains = [chains[k] for k in rng.permutation(nearest)]
    return assembly_graph(chains, as_deposited(chains))


def separately_deposited():
    """Each case has the milliseconds that its kind took at commit 7242a05."""
    cases = [
        ("Two ribosomal subunits of 20 proteins", [graph_of_file("4lf4"), graph_of_file("4lf5")], 3),
        ("Two of 34 proteins", [graph_of_file("4v5o", "1"), graph_of_file("4v5o", "2")], 7),
        ("Two tau fibrils of 15 chains", [deposited_apart("7sp1", 15, seed) for seed in (1, 2)], 4),
        ("Two capsids of 240 chains", [deposited_apart("2plv", 240, seed) for seed in (1, 2)], 285),
        ("Two pieces of a capsid, of 1,356 chains", [deposited_apart("1m4x", 1356, seed) for seed in (1, 2)], 3300),
    ]
    for label, graphs, before in cases:
        job = partial(score_pairs, graphs, np.array([[0, 1]]))
        result = f"{seconds(job, repeats=7) * 1e3:,.2f} ms (score {job()[0, 0]:.2f})"
        row(f"{label}, every chain deposited apart", result, f"under {before / 5:g} ms")


def main():
    with qsdb.open(archive_db()) as database, tempfile.TemporaryDirectory() as name:
        for size in (2, 4, 12, 24):
            against_openstructure(database, size, Path(name))
    separately_deposited()
    for label, entry_id, target in (
        ("180-chain capsid", "1f2n", "under 0.1 s"),
        ("1m4x (5,040 chains)", "1m4x", "under 0.59 s"),
    ):
        [copy] = copies(f"copy-{entry_id}", [entry_file(entry_id)], [1]).glob("*.gz")
        found = qsdb.score(entry_file(entry_id), copy)["qs_global"][0]
        align.cache_clear()
        time = seconds(partial(qsdb.score, entry_file(entry_id), copy))
        row(f"A {label} against a perturbed, mutated copy, from the files", f"{time:.3f} s (score {found:.2f})", target)


if __name__ == "__main__":
    main()

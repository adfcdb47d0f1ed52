"""Every command and its Python function, on a small and a large input."""

import logging
import tempfile
import time
from contextlib import chdir
from dataclasses import replace
from itertools import count
from pathlib import Path

import numpy as np

import qsdb
from benchmarks.common import DATA, archive_db, entry_file, row, run_qsdb, seconds
from benchmarks.copies import copies
from benchmarks.standin import standin_db
from qsdb.store.loading import load_chains
from qsdb.structure.recipes import as_deposited
from qsdb.structure.write import mmcif_block, to_gemmi

PSICOV = DATA / "alignments/psicov"
fresh = map("out{}".format, count())


def ribosome_sized(database, path):
    """A hundred different chains, side by side on a grid."""
    query = """
        select min(entry_id) from chains join sequences using (sequence_id)
        where chain_index = 0 and kind = 'protein' and residue_count between 180 and 320
        group by chain_cluster_id order by 1 limit 100
    """
    chains = []
    for k, (chain, *_) in enumerate(load_chains(database.connection, database.sql(query).to_series()).values()):
        place = 42 * np.array(np.unravel_index(k, (4, 5, 5))) - chain.xyz.mean(axis=0)
        chains.append(replace(chain, chain_id=f"C{k}", xyz=chain.xyz + place))
    path.write_text(mmcif_block(to_gemmi(chains, as_deposited(chains), name="large")).as_string())
    return f"100 different chains, {sum(len(chain.xyz) for chain in chains):,} atoms"


def write_query(database, name, length):
    query = "select sequence from sequences where is_identified order by abs(length(sequence) - ?), sequence limit 1"
    sequence = database.sql(query, [length]).item()
    Path(name).write_text(f">query\n{sequence}\n")
    return f"{len(sequence):,} residues"


def timed(name, words, call):
    """`OUT` among the words, and the argument of `call`, is a new output path."""
    python = seconds(lambda: call(next(fresh)), clock=time.perf_counter)
    if python < 3:  # the first call also imported and loaded what it needs
        python = seconds(lambda: call(next(fresh)), clock=time.perf_counter)
    command = run_qsdb(*(str(word).replace("OUT", next(fresh)) for word in words)).wall
    row(name, f"{command:.2f} s", f"{python:.3f} s" if python < 0.1 else f"{python:.2f} s")


def on_files(large):
    dimer, capsid = entry_file("1a3a"), entry_file("1f2n")
    for label, file in (("a dimer", dimer), ("a 180-chain capsid", capsid), (large, "large.cif")):
        timed(f"`build`: {label}", ["build", file, "--db", "OUT"], lambda out, file=file: qsdb.build(file, db=out))
        timed(f"`score`: {label}", ["score", file, file], lambda _, file=file: qsdb.score(file, file))
        timed(f"`classify`: {label}", ["classify", file], lambda _, file=file: qsdb.classify(file))
        if file != "large.cif":
            timed(f"`assemble`: {label}", ["assemble", file], lambda _, file=file: qsdb.assemble(file))
    models = copies("models", [dimer], range(200))
    timed("`score`: 200 models", ["score", dimer, models], lambda _: qsdb.score(dimer, models))
    msa = DATA / "alignments/examples/1a3a_A.a3m.gz"
    timed("`fingerprint`: a dimer", ["fingerprint", dimer, "--msa", msa], lambda _: qsdb.fingerprint(dimer, msa=msa))
    timed("`msa --polish`", ["msa", msa, "--polish"], lambda _: qsdb.msa(msa, polish=True))
    for name in ("1aapA", "1xffA"):
        [file] = PSICOV.glob(f"{name}*")
        timed(f"`couplings`: {name}", ["couplings", file], lambda _, file=file: qsdb.couplings(file))


def on_database(db, size, entry_id, queries):
    def ask(name, words, call):
        timed(f"{name}, {size}", [words[0], "--db", db, *words[1:]], call)

    database, capsid = qsdb.open(db), entry_file("1f2n")
    ask("`stats`", ["stats"], lambda _: database.stats())
    ask("`show` of insulin", ["show", entry_id], lambda _: database.show(entry_id))
    ask("`stats` of a subset", ["stats", "--since", 2010], lambda _: qsdb.stats(db=db, since=2010))
    ask("`states`", ["states"], lambda _: qsdb.states(db=db))
    ask("`states` of insulin", ["states", entry_id], lambda _: qsdb.states(entry_id, db=db))
    ask(
        "`view` of insulin",
        ["view", entry_id, "-o", "OUT.png"],
        lambda out: qsdb.view(entry_id, output=f"{out}.png", db=db),
    )
    ask("`changes`", ["changes"], lambda _: database.changes())
    ask("`check`", ["check"], lambda _: database.check())
    for file, label in queries.items():
        ask(f"`templates`: {label}", ["templates", file], lambda _, file=file: qsdb.templates(file, db=db))
    for label, file in (("haemoglobin", entry_file("4hhb")), ("a capsid", capsid)):
        ask(f"`search`: {label}", ["search", file], lambda _, file=file: qsdb.search(file, db=db))
    ask(
        "`model`: " + queries["short.fasta"],
        ["model", "short.fasta", "-o", "OUT.cif"],
        lambda out: qsdb.model("short.fasta", f"{out}.cif", db=db),
    )
    ask("`report`", ["report", "-o", "OUT.html"], lambda out: qsdb.report(output=f"{out}.html", db=db))
    ask(
        "`report` of insulin",
        ["report", entry_id, "-o", "OUT.html"],
        lambda out: qsdb.report(entry_id, output=f"{out}.html", db=db),
    )
    ask("`export` of an entry", ["export", "OUT", "--ids", entry_id], lambda out: qsdb.export(out, db=db, ids=entry_id))


def main():
    logging.getLogger("qsdb").setLevel(logging.ERROR)
    db = archive_db()
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        database = qsdb.open(db)
        on_files(ribosome_sized(database, Path("large.cif")))
        queries = {
            name: write_query(database, name, length) for name, length in (("short.fasta", 110), ("long.fasta", 1500))
        }
        on_database(db, "2,497 entries", "3i40", queries)
        timed("`export`, 2,497 entries", ["export", "OUT", "--db", db], lambda out: qsdb.export(out, db=db))
        timed("`light`, 2,497 entries", ["light", "OUT", "--db", db], lambda out: qsdb.light(out, db=db))
        on_database(standin_db(), "the stand-in", "3i40", queries)


if __name__ == "__main__":
    main()

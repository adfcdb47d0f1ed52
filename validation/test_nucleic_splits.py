"""The links between entries' nucleic acids, against BLAST."""

import subprocess

import numpy as np

from benchmarks.common import DATA
from qsdb.components import components
from qsdb.learning.nucleic_links import IDENTITY, LONG, link_entries
from qsdb.sequence.mmseqs import write_numbered_fasta
from qsdb.structure.read import read_structure


def test_blast_finds_no_related_nucleic_acids_in_different_groups(tmp_path):
    paths = sorted((DATA / "varied").rglob("*.gz"))
    entries = [{chain.nucleotides for chain in read_structure(path).chains} - {""} for path in paths]
    groups = components(link_entries([sorted(each) for each in entries], [True] * len(entries)), len(entries))
    owners, strands = zip(*((k, strand) for k, own in enumerate(entries) for strand in sorted(own)), strict=True)
    write_numbered_fasta(tmp_path / "all", (strand.replace("U", "T") for strand in strands))
    blast = ["blastn", "-task", "blastn", "-query", "all", "-subject", "all", "-evalue", "1e-3"]
    blast += ["-outfmt", "6 qseqid sseqid pident length"]
    lines = subprocess.run(blast, cwd=tmp_path, check=True, capture_output=True, text=True).stdout.splitlines()
    related = {
        (owners[int(query)], owners[int(target)])
        for query, target, identity, length in map(str.split, lines)
        if float(identity) >= 100 * IDENTITY and int(length) >= LONG and owners[int(query)] < owners[int(target)]
    }
    leaks = [(paths[a].name, paths[b].name) for a, b in sorted(related) if groups[a] != groups[b]]
    print(f"\n{len(related)} related pairs of entries, largest group {np.bincount(groups).max()}, apart: {leaks}")
    assert len(related) > 100 and not leaks

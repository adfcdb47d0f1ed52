"""The files of an export that are no table of the database: sequences, coordinates, trees and splits."""

import logging
from collections.abc import Mapping
from pathlib import Path

import polars as pl

from qsdb.csv_text import csv_text
from qsdb.store.writers import ExportSource, Written, file_name

logger = logging.getLogger("qsdb")


def write_fasta(source: ExportSource, folder: Path) -> Written:
    path = folder / "sequences.fasta"
    count = 0
    with path.open("w", encoding="utf-8", newline="\n") as stream:
        for record in source.fasta_records():
            stream.write(record)
            count += 1
    yield path, count
    # A file of their own, since a reader of proteins would take nucleotides for amino acids.
    if records := source.nucleic_acids()["record"].to_list():
        path = folder / "nucleic_acids.fasta"
        path.write_text("".join(records), encoding="utf-8", newline="\n")
        yield path, len(records)


def write_mmcif(source: ExportSource, folder: Path, lone_chains: Mapping[str, str]) -> Written:
    from qsdb.states.monomers import one_chain
    from qsdb.structure.write import mmcif_block, to_gemmi

    (folder / "mmcif").mkdir()
    wanted = source.assembly_ids()
    for entry_id, structure in source.structures():
        for assembly in structure.assemblies:
            if (name := f"{entry_id}-{assembly.name}") not in wanted:
                continue
            if name in lone_chains:
                assembly = one_chain(structure, assembly, lone_chains[name])
                name += f"_{lone_chains[name]}"
            model = to_gemmi(structure.chains, assembly, name=name, title=structure.title, ligands=structure.ligands)
            if not len(model[0]):
                logger.warning("%s has no stored atoms, so it gets no mmCIF file; build it again", name)
                continue
            path = folder / "mmcif" / file_name(name, "cif")
            path.write_text(mmcif_block(model).as_string(), encoding="utf-8")
            yield path, model[0].count_atom_sites()


def write_trees(source: ExportSource, folder: Path, format: str) -> Written:
    (folder / "trees").mkdir()
    for cluster_id, tree in source.trees():
        path = folder / "trees" / f"{cluster_id}.nwk"
        path.write_text(tree.newick(), encoding="utf-8")
        yield path, len(tree.leaves)
        matrix = pl.DataFrame(tree.matrix, tree.leaves).insert_column(0, pl.Series("assembly_id", tree.leaves))
        yield _write_frame(matrix, path.with_suffix(f".{format}"))
    if not any((folder / "trees").iterdir()):
        logger.warning("no selected cluster has two oligomers, so there is no tree to write")


def write_splits(
    source: ExportSource, path: Path, *, test_share: float, identity: float, seed: int, threads: int
) -> Written:
    from qsdb.learning.splits import split_entries

    entries = source.entry_sequences()
    groups, is_test = split_entries(
        entries["sequences"].to_list(),
        nucleic_acids=entries["nucleotides"].to_list(),
        test_share=test_share,
        identity=identity,
        seed=seed,
        threads=threads,
    )
    sides = pl.when(pl.Series(is_test)).then(pl.lit("test")).otherwise(pl.lit("train"))
    rows = entries.select("entry_id", split=sides, homology_group=pl.Series(groups))
    sizes = rows["homology_group"].unique_counts()
    message = "%d of %d entries are for testing; the largest of %d groups of homologues has %d"
    logger.info(message, is_test.sum(), len(rows), len(sizes), sizes.max())
    yield _write_frame(rows, path)


def _write_frame(rows: pl.DataFrame, path: Path) -> tuple[Path, int]:
    if path.suffix == ".parquet":
        rows.write_parquet(path)
    else:
        path.write_bytes(csv_text(rows, separator="," if path.suffix == ".csv" else "\t").encode())
    return path, len(rows)

"""The sequence search, exports and splits on the archive."""

import subprocess

import numpy as np
import polars as pl
import pyhmmer
import pytest

import qsdb
from benchmarks.common import archive_db
from qsdb.sequence.mmseqs import write_numbered_fasta
from qsdb.templates.hits import E_VALUE, find_hits, mask_tags
from qsdb.templates.prefilter import make_library
from validation.evolution import swissprot_sequences

AMINO = pyhmmer.easel.Alphabet.amino()


@pytest.fixture(scope="module")
def database():
    return qsdb.open(archive_db())


def phmmer(queries, sequences):
    def digital(texts):
        named = (pyhmmer.easel.TextSequence(name=str(k), sequence=text) for k, text in enumerate(texts))
        return pyhmmer.easel.DigitalSequenceBlock(AMINO, (each.digitize(AMINO) for each in named))

    for hits in pyhmmer.phmmer(digital(queries), digital(sequences), cpus=1, E=E_VALUE):
        yield {sequences[int(hit.name)]: hit.best_domain.alignment for hit in hits.reported if hit.domains}


def identity_and_length(alignment):
    pairs = zip(alignment.hmm_sequence.upper(), alignment.target_sequence.upper(), strict=True)
    same = [a == b for a, b in pairs if a.isalpha() and b.isalpha()]
    return np.mean(same), len(same)


def test_the_prefilter_keeps_what_phmmer_finds(database):
    sequences = database.sql("from sequences where is_identified and sequence = upper(sequence) order by 1")
    sequences = sequences["sequence"].to_list()
    queries, library = [each for each in map(mask_tags, sequences) if len(each) >= 50][::16], make_library(sequences)
    pairs = []
    for query, expected in zip(queries, phmmer(queries, sequences), strict=True):
        found = find_hits(query, library)
        pairs += [(identity_and_length(each)[0], sequence in found) for sequence, each in expected.items()]
    identities, kept = np.array(pairs).T
    for low, high, floor in ((0, 0.3, 0.99), (0.3, 1.01, 0.999)):
        chosen = kept[(low <= identities) & (identities < high)]
        print(f"\nidentity {low} to {high}: {chosen.mean():.3f} of {len(chosen)} hits of {len(queries)} queries")
        assert chosen.mean() >= floor


def test_the_prefilter_keeps_what_phmmer_finds_in_a_library_of_the_archives_size(database):
    """There it lets through a tenth of the share that it does in a small one."""
    short = [each for each in swissprot_sequences().values() if len(each) < 450]
    sequences = [short[k] for k in np.random.default_rng(0).permutation(len(short))[:150_000]]
    stored = database.sql("from sequences where sequence_id = chain_cluster_id and length(sequence) > 50 order by 1")
    queries, library = [*map(mask_tags, stored["sequence"].head(30))], make_library(sequences)
    kept = []
    for query, expected in zip(queries, phmmer(queries, sequences), strict=True):
        found = find_hits(query, library)
        kept += [sequence in found for sequence in expected]
    print(f"\n{np.mean(kept):.4f} of {len(kept)} hits of {len(queries)} queries")
    assert np.mean(kept) >= 0.99


def test_exported_mmcif_scores_1_against_the_original(database, tmp_path):
    """Every 20th oligomer, and one of each symmetry."""
    chosen = database.sql(
        "from assemblies join entries using (entry_id) where chain_count between 2 and 200 qualify "
        "row_number() over (order by assembly_id) % 20 = 0 "
        "or row_number() over (partition by symmetry order by chain_count, assembly_id) = 1"
    )
    qsdb.export(tmp_path, db=database, ids=chosen["assembly_id"], mmcif=True)
    scores = {
        name: qsdb.score(f"{source}:{name.partition('-')[2]}", tmp_path / "mmcif" / f"{name}.cif")["qs_global"].item()
        for name, source in chosen.select("assembly_id", "source").rows()
    }
    print(f"\nlowest of {len(scores)} exported assemblies: {min(scores.items(), key=lambda item: item[1])}")
    assert min(scores.values()) > 0.999


def test_every_view_is_exported_in_2_gb_with_no_spilling(database, tmp_path):
    """A poor order of joins would fill the disk, and shows only at this size."""
    with qsdb.open(database.path) as limited:
        limited.connection.execute("set memory_limit = '2GB'; set max_temp_directory_size = '10MB'; set threads = 2")
        rows = dict(qsdb.export(tmp_path, db=limited).select("file", "rows").rows())
    assert rows["contacts.parquet"] == database.sql("select sum(contact_count) from interface_contacts").item()


@pytest.mark.parametrize(("identity", "seed"), [(0.3, 0), (0.3, 1), (0.5, 2)])
def test_blast_finds_no_homologue_across_a_split(database, tmp_path, identity, seed):
    qsdb.export(tmp_path, db=database, split=0.2, identity=identity, seed=seed)
    chains = database.sql("from chains join sequences using (sequence_id) where is_identified")
    splits = pl.read_parquet(tmp_path / "splits.parquet")
    test, train = (
        chains.join(splits.filter(split=side), on="entry_id")["sequence"].unique().sort().to_list()
        for side in ("test", "train")
    )
    for side, sequences in (("test", test), ("train", train)):
        write_numbered_fasta(tmp_path / side, map(mask_tags, sequences))
    subprocess.run(["makeblastdb", "-in", "train", "-dbtype", "prot"], cwd=tmp_path, check=True, capture_output=True)
    blast = ["blastp", "-query", "test", "-db", "train", "-evalue", "1e-3", "-outfmt", "6 qseqid sseqid pident length"]
    hits = subprocess.run(blast, cwd=tmp_path, check=True, capture_output=True, text=True).stdout.splitlines()
    leaks = [hit for hit in map(str.split, hits) if float(hit[2]) >= 100 * identity and int(hit[3]) >= 50]
    share, largest = (splits["split"] == "test").mean(), splits["homology_group"].unique_counts().max()
    print(
        f"\ntest share {share:.3f}, largest group {largest}, {len(test)} by {len(train)} sequences, "
        f"{len(hits)} hits, leaks {leaks}"
    )
    assert abs(share - 0.2) < 0.02
    assert not leaks

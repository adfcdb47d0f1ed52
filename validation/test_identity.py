"""Accessions from headers against SIFTS (June 2019), and the two formats against each other."""

import re
from collections import Counter, defaultdict

import gemmi
import polars as pl
import pytest

from benchmarks.common import DATA
from qsdb.files import files_under, read_bytes
from qsdb.ids import entry_id_of
from qsdb.structure.identity_mmcif import mmcif_identity
from qsdb.structure.identity_pdb import pdb_identity
from qsdb.structure.read import parse_structure

FILES = {entry_id_of(path): path for folder in ("archive", "varied") for path in files_under(DATA / folder)}


def read(path):
    """A file's content, its identity, and the authors' id of each chain."""
    data = read_bytes(path)
    chains = parse_structure(data, str(path)).chains
    is_mmcif = ".cif" in path.name
    identity = mmcif_identity(gemmi.cif.read_string(data)[0], chains) if is_mmcif else pdb_identity(data, chains)
    return data, identity, {chain.chain_id: chain.auth_chain_id for chain in chains}


@pytest.fixture(scope="module")
def verdicts():
    """How many entries agree with SIFTS in every chain that it lists, and how many differ for each cause."""
    rows = pl.read_csv(DATA / "reference_uniprot.tsv", separator="\t", infer_schema=False)
    counts = Counter()
    for (entry_id,), listed in rows.partition_by("entry_id", as_dict=True).items():
        data, identity, auth_ids = read(FILES[entry_id])
        expected = set(listed.select("auth_chain_id", "accession").rows())
        found = {(auth_ids[each.chain_id], each.protein.accession) for each in identity.stretches}
        found = {pair for pair in found if pair[0] in listed["auth_chain_id"]}
        missed = expected - found
        if found == expected:
            counts["agrees"] += 1
        elif any(re.search(rb"(UNP|SWS|DBREF2).*" + accession.encode(), data) for _, accession in missed):
            counts["the file has SIFTS' accession"] += 1
        elif not missed:
            counts["the file has one more"] += 1
        elif {chain for chain, _ in missed} & {chain for chain, _ in found}:
            counts["the file has another"] += 1
        else:
            counts["the file has none"] += 1
    print({cause: f"{count} ({count / counts.total():.1%})" for cause, count in counts.most_common()})
    return counts


@pytest.mark.xfail(strict=True, reason="86%: the other files hold a superseded accession, another strain's, or none")
def test_accessions_agree_with_sifts(verdicts):
    assert verdicts["agrees"] >= 0.9 * verdicts.total()


def test_an_accession_that_the_file_holds_is_found(verdicts):
    assert verdicts["the file has SIFTS' accession"] <= 0.005 * verdicts.total()


def summary(path):
    _, identity, auth_ids = read(path)
    chains = defaultdict(list)
    for each in identity.stretches:
        chains[auth_ids[each.chain_id]].append((each.protein.accession, each.start, each.stop, each.uniprot_start))
    for each in identity.mutations:
        chains[auth_ids[each.chain_id]].append((each.kind, each.position, each.uniprot_position, each.residues))
    return dict(chains), identity.ph


@pytest.mark.parametrize("path", sorted((DATA / "forms/legacy").iterdir()), ids=entry_id_of)
def test_twins_agree(path):
    assert summary(path) == summary(FILES[entry_id_of(path)])

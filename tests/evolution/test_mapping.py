from dataclasses import replace

import numpy as np
import pytest

from qsdb.evolution.alignment import decode
from qsdb.evolution.diversity import informative_rows
from qsdb.evolution.formats import parse_alignment
from qsdb.evolution.mapping import place
from qsdb.evolution.pairing import pair_by_species


def test_a_tagged_mutant_with_a_deletion_is_mapped(protein):
    query = protein(100)
    chain = "HHHHHHHH" + query[10:30] + "W" + query[31:50] + query[56:]
    columns = place(parse_alignment(query), chain).columns
    assert columns.tolist() == [-1] * 8 + [*range(10, 50), *range(56, 100)]


@pytest.mark.parametrize("seed", range(1, 20))
def test_another_protein_is_refused(protein, seed):
    assert place(parse_alignment(protein(80)), protein(20 + 10 * seed, seed)) is None


@pytest.mark.parametrize("breaks", [(), (60,)])
def test_each_chain_finds_its_part_of_a_paired_query(protein, breaks):
    first, second = protein(60, 1), protein(80, 2)
    alignment = replace(parse_alignment(first + second), breaks=breaks)
    assert place(alignment, first + "HHHHHH").span == slice(0, 60)
    assert place(alignment, second).span == slice(60, 140)


@pytest.mark.parametrize(
    "header",
    [
        "tr|A{0}|A{0}_9BACL Toxin OS=Bacillus sp. OX={1} GN=x",
        "UniRef90_A{0} Toxin n=1 Tax=Bacillus TaxID={1} RepID=A{0}_9BACL",
        "sp|P{0}|TOX{0}_BAC{1}/2-5",
        "WP_{0}.1 toxin [Bacillus strain {1}]",
        "P{0} Toxin OS=Bacillus strain {1} GN=x{0}",
    ],
)
def test_the_closest_homologues_of_a_species_are_paired(header):
    def alignment(query, *hits):
        lines = [f">{header.format(query + str(n), species)}\n{row}" for n, (species, row) in enumerate(hits)]
        return parse_alignment("\n".join([">query", query, *lines]))

    first = alignment("MKVL", (1, "MRAA"), (1, "MKVA"), (2, "AKVL"))
    paired = pair_by_species([first, alignment("WWY", (3, "WFF"), (1, "WWF"))])
    assert list(map(decode, paired.rows)) == ["MKVLWWY", "MKVAWWF", "MRAA---", "AKVL---", "----WFF"]
    assert paired.breaks == (4,)
    assert np.array_equal(informative_rows(paired), paired.rows[:2])


@pytest.mark.parametrize("header", ["UniRef100_A0A2W5TM77", "tr|A0A1|A0A1_9BACL", "seq_ONE", ""])
def test_headers_without_a_species_pair_nothing(header):
    paired = pair_by_species([parse_alignment(f">q\n{query}\n>{header}\nAAA") for query in ("MKV", "WWY")])
    assert len(informative_rows(paired)) == 1

from itertools import product

import numpy as np
import pytest

from qsdb.learning import nucleic_links, splits
from qsdb.learning.nucleic_links import reverse_complement
from qsdb.sequence.align import align
from qsdb.sequence.alphabet import LETTERS
from qsdb.templates.prefilter import make_library
from tests.synthetic import random_sequence

TAG = "MGSSHHHHHHSSGLVPRGSHM"


def drifted(rng, sequence, share):
    return "".join(rng.choice(list(LETTERS)) if rng.random() < share else letter for letter in sequence)


def closest_across(entries, is_test):
    sides = [{s for entry, side in zip(entries, is_test, strict=True) for s in entry if side == k} for k in (0, 1)]
    return max(align(a, b).identical / min(len(a), len(b)) for a, b in product(*sides))


def test_chains_of_relatives_and_shared_subunits_stay_on_one_side():
    rng, entries = np.random.default_rng(0), []
    for _ in range(10):
        line = [random_sequence(rng, 120)]
        for _ in range(3):  # the ends of the line are under 30% identical, so no one representative covers it
            line.append(drifted(rng, line[-1], 0.45))
        partner, peptide = random_sequence(rng, 120), random_sequence(rng, 9)
        entries += [*([each] for each in line), [drifted(rng, line[0], 0.2), partner], [partner[:70], peptide]]
        entries += [[random_sequence(rng, 120), peptide]]
    entries += [[TAG + random_sequence(rng, 15)], [TAG + random_sequence(rng, 15)], []]
    groups, is_test = splits.split_entries(entries, test_share=0.3, identity=0.3)
    assert (groups[:70].reshape(10, 7) == groups[:70:7, None]).all() and len(set(groups)) == 13
    assert 15 <= is_test.sum() <= 22
    assert closest_across([entry[:1] for entry in entries[:70]], is_test[:70]) < 0.3
    assert closest_across([entry[:1] for entry in entries[:70]], rng.permutation(is_test[:70])) > 0.5


def test_near_relatives_do_not_hide_distant_ones(monkeypatch):
    rng, entries = np.random.default_rng(1), []
    for _ in range(4):
        first = random_sequence(rng, 120)
        entries += [[drifted(rng, root, 0.05)] for root in (first, drifted(rng, first, 0.5)) for _ in range(4)]
    monkeypatch.setattr(splits, "MAX_HITS", 3)
    groups, is_test = splits.split_entries(entries, test_share=0.65, identity=0.3)
    assert is_test.sum() == 16 and len(set(groups[is_test])) == 2  # five subfamilies would fit, but two families do
    assert closest_across(entries, is_test) < 0.3


def strand(rng, length):
    return "".join(rng.choice(list("ACGT"), length))


def mutated(rng, sequence, share):
    return "".join(rng.choice(list("ACGT")) if rng.random() < share else letter for letter in sequence)


def groups_of(proteins, nucleic_acids):
    return splits.split_entries(proteins, nucleic_acids=nucleic_acids, test_share=0.4, identity=0.3)[0].tolist()


@pytest.mark.parametrize("seed", [0, 1])
def test_long_nucleic_acids_join_unrelated_proteins_and_short_or_repetitive_ones_do_not(seed):
    rng = np.random.default_rng(seed)
    ribosomal, transfer, site, oligo = (strand(rng, length) for length in (1500, 76, 40, 20))
    related = [
        (ribosomal, mutated(rng, ribosomal[:700] + ribosomal[710:], 0.18)),
        (transfer.replace("T", "U"), mutated(rng, transfer, 0.1)),
        (site, strand(rng, 20) + reverse_complement(site)),
    ]
    unrelated = [oligo, oligo, "T" * 60, "A" * 50, "TTAGGG" * 8, "TTAGGG" * 9, "N" * 80, "N" * 80]
    unrelated += [strand(rng, 25) + "A" * 40, strand(rng, 25) + "A" * 40, strand(rng, 3000), strand(rng, 3000)]
    strands = [[each] for pair in related for each in pair] + [[each] for each in unrelated]
    groups = groups_of([[random_sequence(rng, 80)] for _ in strands], strands)
    assert groups[0:6:2] == groups[1:6:2] and len(set(groups)) == len(related) + len(unrelated)


def test_entries_of_nucleic_acid_alone_are_joined_by_their_oligonucleotides():
    rng = np.random.default_rng(0)
    hairpin = strand(rng, 24)
    families = [
        ["CGCGAATTCGCG", "CGCGAAUUCGCG", "CGCGAATTAGCG"],
        ["GGGGTTTTGGGG", "CCCCAAAACCCC"],
        [hairpin, f"GGC{hairpin}GCC"],
        ["CGCGCG", "CGCGCG"],
        ["CGCACG"],
    ]
    strands = [[each] for family in families for each in family]
    assert groups_of([[] for _ in strands], strands) == [k for k, family in enumerate(families) for _ in family]


def test_near_nucleic_acids_do_not_hide_distant_ones(monkeypatch):
    rng = np.random.default_rng(2)
    first = strand(rng, 300)
    strands = [[mutated(rng, root, 0.02)] for root in (first, mutated(rng, first, 0.15)) for _ in range(6)]
    monkeypatch.setattr(nucleic_links, "MAX_HITS", 3)
    assert len(set(groups_of([[] for _ in strands], strands))) == 1


def test_homologues_of_odd_composition_stay_on_one_side():
    """Two bacterial porins, from PDB entries 2POR and 1PRN, which HMMER's filter of biased sequences would drop."""
    porins = [
        "EVKLSGDARMGVMYNGDDWNFSSRSRVLFTMSGTTDSGLEFGASFKAHESVGAETGEDGTVFLSGAFGKIEMGDALGASEALFGDLYEVGYTDLDDRGGND"
        "IPYLTGDERLTAEDNPVLLYTYSAGAFSVAASMSDGKVGETSEDDAQEMAVAAAYTFGNYTVGLGYEKIDSPDTALMADMEQLELAAIAKFGATNVKAYYA"
        "DGELDRDFARAVFDLTPVAAAATAVDHKAYGLSVDSTFGATTVGGYVQVLDIDTIDDVTYYGLGASYDLGGGASIVGGIADNDLPNSDMVADLGVKFKF",
        "MISLNGYGRFGLQYVEDRGVGLEDTIISSRLRINIVGTTETDQGVTFGAKLRMQWDDGDAFAGTAGNAAQFWTSYNGVTVSVGNVDTAFDSVALTYDSEMG"
        "YEWSSFGDAQSSFFAYNSKYDASGALDNYNGIAVTYSISGVNLYLSYVDPDQTVDSSLVTEEFGIAADWSNDMISLAAAYTTDAGGIVDNDIAFVGAAYKF"
        "NDAGTVGLNWYDNGLSTAGDQVTLYGNYAFGATTVRAYVSDIDRAGADTAYGIGADYQFAEGVKVSGSVQSGFANETVADVGVRFDF",
    ]
    assert splits._relatives(make_library(porins), 0.3, {porins[0]}, porins[0]) == [porins[1]]

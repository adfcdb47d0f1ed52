from dataclasses import replace

import gemmi
import numpy as np
import pytest

from qsdb.files import read_bytes
from qsdb.sequence.alphabet import LETTERS, RESIDUE_NAMES
from qsdb.structure.identity import Identity, Protein
from qsdb.structure.identity_mmcif import mmcif_identity
from qsdb.structure.identity_pdb import pdb_identity
from qsdb.structure.mutations import Mutation
from qsdb.structure.references import choose_ph, find_accession
from tests.synthetic import random_sequence

LYSOZYME = "NIFEMLRIDEGLRLKIYKDTEGYYTIGIGHLLTKSPSLNAAKSELDKAIGRNTNGVITKD"
RECEPTOR = random_sequence(np.random.default_rng(0), 120)
UNUSUAL = random_sequence(np.random.default_rng(1), 60)
THREE = dict(zip(LETTERS, RESIDUE_NAMES, strict=False))


@pytest.fixture(scope="module")
def identity_of(sample_file, sample_structure):
    def read(entry_id):
        data, chains = read_bytes(sample_file(entry_id)), sample_structure(entry_id).chains
        if data.startswith(b"data_"):
            return mmcif_identity(gemmi.cif.read_string(data)[0], chains)
        return pdb_identity(data, chains)

    return read


@pytest.fixture(scope="module")
def chain(sample_structure):
    """Chain A with this sequence, and the authors' labels, such as 12 or "12A", of its observed positions."""

    def make(sequence, labels=None, name="A"):
        labels = labels or {k: k + 1 for k in range(len(sequence))}
        texts = [str(label) for label in labels.values()]
        return replace(
            sample_structure("1ubi").chains[0],
            chain_id=name,
            auth_chain_id=name,
            sequence=sequence,
            description="",
            positions=np.array(list(labels), np.int32),
            auth_numbers=np.array([int(text.rstrip("ABC")) for text in texts], np.int32),
            insertion_codes=np.array([ord(text[-1] if text[-1].isalpha() else " ") for text in texts], np.uint8),
        )

    return make


def label(value):
    return f"{value:>5}" if str(value)[-1].isalpha() else f"{value:>4} "


def dbref(first, last, accession, name, start, end, database="UNP"):
    return f"DBREF  1ABC A {label(first)} {label(last)} {database:6} {accession:8} {name:12} {start:5}  {end:5}"


def seqadv(residue, number, original, uniprot_number, details):
    own = f"{THREE.get(residue, residue):3} A {label(number) if residue else '':5}"
    return f"SEQADV 1ABC {own} UNP  P07550    {THREE.get(original, ''):3} {uniprot_number:>5} {details}"


def header(*lines):
    return "\n".join(["HEADER", *lines, ""]).encode()


def chimera(chain, parts, name="", source=()):
    """Of (sequence, accession, entry name, first UniProt number) parts. One with no accession gets no DBREF."""
    lines, start = [], 0
    for sequence, accession, entry_name, first in parts:
        if accession:
            lines.append(
                dbref(start + 1, start + len(sequence), accession, entry_name, first, first + len(sequence) - 1)
            )
        start += len(sequence)
    compound = [
        "COMPND    MOL_ID: 1;",
        f"COMPND   2 MOLECULE: {name};",
        "COMPND   3 CHAIN: A;",
        "COMPND   4 EC: 3.2.1.17",
    ]
    sources = [f"SOURCE   {k} {text};" for k, text in enumerate(["MOL_ID: 1", *source], 1)]
    return pdb_identity(header(*compound, *sources, *lines), [chain("".join(part[0] for part in parts))]).stretches


def test_an_entry_in_pdb_format(identity_of):
    found = identity_of("3enl")
    [stretch] = found.stretches
    assert stretch.protein == Protein("P00924", "ENOLASE", "SACCHAROMYCES CEREVISIAE", 4932, "4.2.1.11")
    assert (stretch.start, stretch.stop, stretch.is_fusion_partner) == (0, 436, False)


def test_a_polyprotein(identity_of):
    found = identity_of("3nap")
    assert [(each.protein.accession, each.uniprot_start, each.uniprot_end) for each in found.stretches] == [
        ("Q9QEY5", 598, 868),
        ("Q9QEY5", 1, 255),
        ("Q9QEY5", 313, 597),
    ]
    assert found.ph == 5.6 and not found.mutations  # its one conflict was not engineered


def test_an_entry_in_mmcif(identity_of):
    found = identity_of("4zmj")
    assert [(each.start, each.stop, each.uniprot_start) for each in found.stretches] == [(0, 475, 30), (0, 153, 509)]
    assert found.stretches[0].protein.taxon_id == 11676
    assert found.mutations[:3] == (
        Mutation("A", "Q2N0S6", "substitution", 300, 330, "T", "N"),
        Mutation("A", "Q2N0S6", "substitution", 468, 498, "A", "C"),
        Mutation("A", "Q2N0S6", "tag", 475, None, "", "RRRRRR"),
    )


@pytest.mark.parametrize("entry_id", ["3hsy", "3o21", "3p3w", "3pwp", "4e43", "6flr", "6m0j", "7ddo", "8fae"])
def test_changes_stand_where_the_sequence_has_them(identity_of, sample_structure, entry_id):
    sequences = {chain.chain_id: chain.sequence for chain in sample_structure(entry_id).chains}
    found = identity_of(entry_id)
    assert found.stretches
    for each in found.mutations:
        assert each.kind == "deletion" or sequences[each.chain_id].startswith(each.residues, each.position)


def test_every_kind_of_change(chain):
    sequence = "GSHM" + RECEPTOR[:20] + "WW" + RECEPTOR[20:30] + RECEPTOR[33:40]
    labels = {k: k - 3 for k in range(6, 24)} | {24: "20A", 25: "20B"} | {k: k - 5 for k in range(26, 36)}
    lines = [
        dbref(1, 37, "P07550", "ADRB2_HUMAN", 101, 140),
        *(seqadv(letter, k - 4, "", "", "EXPRESSION TAG") for k, letter in enumerate("GSHM")),  # 0 is skipped
        seqadv(RECEPTOR[4], 5, "W", 105, "ENGINEERED"),
        seqadv(RECEPTOR[5], 6, "W", 106, "VARIANT"),
        seqadv("MSE", 7, "M", 107, "MODIFIED RESIDUE"),
        *(seqadv("W", number, "", "", "INSERTION") for number in ("20A", "20B")),
        *(seqadv("", "", letter, 131 + k, "DELETION") for k, letter in enumerate("ACD")),
    ]
    found = pdb_identity(header(*lines), [chain(sequence, labels)])
    assert [(each.start, each.stop) for each in found.stretches] == [(4, 43)]
    assert [(m.kind, m.position, m.uniprot_position, m.original, m.residues) for m in found.mutations] == [
        ("tag", 0, None, "", "GSHM"),
        ("substitution", 8, 105, "W", RECEPTOR[4]),
        ("insertion", 24, 120, "", "WW"),
        ("deletion", None, 131, "ACD", ""),
    ]


@pytest.mark.parametrize(("mutation", "count"), [("YES", 1), ("NO", 0)])
def test_the_conflicts_of_a_declared_mutant_are_engineered(chain, mutation, count):
    lines = [f"COMPND    MOL_ID: 1; CHAIN: A; MUTATION: {mutation}", dbref(1, 120, "P07550", "", 1, 120)]
    text = header(*lines, seqadv(RECEPTOR[4], 5, "W", 5, "CONFLICT"))
    assert len(pdb_identity(text, [chain(RECEPTOR)]).mutations) == count


def test_a_tag_that_no_record_lists(chain):
    found = pdb_identity(header(dbref(1, 120, "P07550", "", 1, 120)), [chain(RECEPTOR + "LEHHHHHH")])
    assert found.mutations == (Mutation("A", "P07550", "tag", 120, None, "", "LEHHHHHH"),)


def test_ranges_survive_any_numbering_and_missing_residues(chain):
    rng = np.random.default_rng(0)
    for _ in range(200):
        start, stop, offset = rng.integers(0, 20), rng.integers(100, 121), rng.integers(-50, 2000)
        observed = np.flatnonzero(np.repeat(rng.random(12) < 0.7, 10) | (np.arange(120) == 60))
        text = header(dbref(start + offset, stop - 1 + offset, "P07550", "", 1, stop - start))
        [stretch] = pdb_identity(text, [chain(RECEPTOR, {k: k + offset for k in observed})]).stretches
        assert (stretch.start, stretch.stop) == (start, stop)


def test_insertion_codes_at_the_ends(chain):
    labels = {1: "1B", 2: "1A", 3: 1, 4: 2, 5: "2A", 6: "2B"}
    for first, last, expected in (("1A", "2A", (2, 6)), (1, 2, (3, 5)), ("1C", "2C", (0, 8))):
        text = header(dbref(first, last, "P00734", "", 1, 3))
        assert [(each.start, each.stop) for each in pdb_identity(text, [chain("ACDEFGHI", labels)]).stretches] == [
            expected
        ]


def test_a_long_accession_and_a_copy_of_the_chain(chain):
    text = header(
        "DBREF1 1ABC A    1   120  UNP                  A0A0J9XUF2_BRUMA",
        "DBREF2 1ABC A     A0A0J9XUF2                         11         130",
    )
    found = pdb_identity(text, [chain(RECEPTOR), chain(RECEPTOR, name="B"), chain(UNUSUAL, name="C")]).stretches
    assert [(each.chain_id, each.protein.accession, each.uniprot_start) for each in found] == [
        ("A", "A0A0J9XUF2", 11),
        ("B", "A0A0J9XUF2", 11),
    ]


@pytest.mark.parametrize(
    ("codes", "expected"),
    [
        (("P06213-2",), ("P06213", 2)),
        (("", "Q8Z0M1_ANASP"), ("Q8Z0M1", None)),
        (("LYS_BPT4", "p00720"), ("P00720", None)),
        (("CAA05093", "S81747", "1438988", "1ABC", "NOR00228", "LYS_BPT4"), None),
    ],
)
def test_accessions_among_other_codes(codes, expected):
    assert find_accession(*codes) == expected


def test_a_receptor_with_lysozyme_in_a_loop(chain):
    parts = [
        (RECEPTOR[:60], "P07550", "ADRB2_HUMAN", 1),
        (LYSOZYME, "D9IEF7", "D9IEF7_BPT4", 2),
        (RECEPTOR[60:], "P07550", "ADRB2_HUMAN", 93),
    ]
    source = ("ORGANISM_SCIENTIFIC: HOMO SAPIENS, PHAGE T4", "ORGANISM_TAXID: 9606, 10665")
    first, middle, last = chimera(chain, parts, "LYSOZYME/BETA-2 RECEPTOR CHIMERA", source)
    assert first.protein == last.protein == Protein("P07550", "BETA-2 RECEPTOR", "HOMO SAPIENS", 9606, None)
    assert middle.protein == Protein("D9IEF7", "T4 lysozyme", "PHAGE T4", 10665, None)
    assert [each.is_fusion_partner for each in (first, middle, last)] == [False, True, False]


@pytest.mark.parametrize(
    ("parts", "expected"),
    [
        ([(LYSOZYME, "P00720", "", 2), ("LEHHHHHH", "", "", 0)], [False]),
        ([(LYSOZYME, "P00720", "", 2), (UNUSUAL, "", "", 0)], [True]),
        ([(LYSOZYME, "P00720", "", 2), (RECEPTOR[:15], "P07550", "", 1)], [True, False]),
        ([(RECEPTOR, "P07550", "A_HUMAN", 1), (UNUSUAL, "P12345", "B_MOUSE", 1)], [False, False]),
        (
            [
                (RECEPTOR, "P07550", "A_HUMAN", 1),
                (UNUSUAL, "P12345", "B_ECOLI", 1),
                (RECEPTOR, "P07550", "A_HUMAN", 130),
            ],
            [False, True, False],
        ),
        (
            [
                (RECEPTOR, "P07550", "A_HUMAN", 1),
                (UNUSUAL, "P12345", "A_MOUSE", 119),
                (RECEPTOR, "P07550", "A_HUMAN", 181),
            ],
            [False, False, False],
        ),
    ],
    ids=["alone", "on a design", "on a peptide", "two proteins", "an unusual insert", "a homologue's piece"],
)
def test_fusion_partners(chain, parts, expected):
    assert [each.is_fusion_partner for each in chimera(chain, parts)] == expected


def test_sifts_overrules_the_depositors(sample_file, sample_structure):
    block = gemmi.cif.read_string(read_bytes(sample_file("4zmj")))[0]
    items = ["entity_id", "asym_id", "unp_acc", "unp_start", "unp_end", "seq_id_start", "seq_id_end", "best_mapping"]
    loop = block.init_loop("_pdbx_sifts_unp_segments.", items)
    loop.add_row(["1", "A", "P04578-2", "31", "505", "1", "475", "y"])
    loop.add_row(["1", "A", "P03377", "31", "505", "1", "475", "n"])
    found = mmcif_identity(block, sample_structure("4zmj").chains)
    assert [(each.protein.accession, each.isoform) for each in found.stretches] == [("P04578", 2), ("Q2N0S6", None)]
    assert (found.mutations[0].accession, found.mutations[0].uniprot_position) == ("P04578", 331)


@pytest.mark.parametrize(
    ("stated", "conditions", "ph"),
    [
        (["NULL", "?", "6.5-7.0"], "", 6.75),
        (["7.5; 8.0"], "PH 4", 7.5),
        (["5.5-7.5"], "ACETATE PH 5.5", 5.5),
        (["0", "298"], "GRAPH 3", None),
        ([], "0.1 M TRIS PH 8.5, PEG 4000, pH 8.5", 8.5),
        ([], "TRIS PH 8.5, ACETATE PH 4.6", None),
    ],
)
def test_ph(stated, conditions, ph):
    assert choose_ph(stated, lambda: conditions) == ph


def test_a_damaged_or_absent_header_is_no_error(sample_file, sample_structure):
    chains = sample_structure("3pwp").chains
    assert pdb_identity(b"", chains) == mmcif_identity(gemmi.cif.Block("x"), chains) == Identity()
    data = read_bytes(sample_file("3pwp"))
    text = np.frombuffer(data[: data.index(b"\nSEQRES")], np.uint8)
    lengths = {chain.chain_id: len(chain.sequence) for chain in chains}
    rng = np.random.default_rng(0)
    for _ in range(300):
        damaged = text.copy()
        damaged[rng.integers(data.index(b"\nDBREF"), len(text), 30)] = rng.choice(list(b" -019A\n\xe9"), 30)
        for each in pdb_identity(damaged.tobytes(), chains).stretches:
            assert 0 <= each.start < each.stop <= lengths[each.chain_id]

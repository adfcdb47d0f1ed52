"""One dimer, written as other programs write it, through `score`, `classify` and `build`."""

import io
import json
import os
import re
import zipfile
from typing import NamedTuple

import gemmi
import numpy as np
import pytest
from biotite.structure.io import pdbx

import qsdb
from qsdb.errors import InputError
from qsdb.structure.read import parse_structures, read_structure
from tests.synthetic import atom_lines, shifted, text_of

LENGTH = 292
IDENTITY_RECORD = [
    "REMARK 350 BIOMOLECULE: 1",
    "REMARK 350 APPLY THE FOLLOWING TO CHAINS: A, B",
    "REMARK 350   BIOMT1   1  1.000000  0.000000  0.000000        0.00000",
    "REMARK 350   BIOMT2   1  0.000000  1.000000  0.000000        0.00000",
    "REMARK 350   BIOMT3   1  0.000000  0.000000  1.000000        0.00000",
]


class Dimer(NamedTuple):
    a: list[str]
    b: list[str]
    seqres_a: list[str]
    seqres_b: list[str]
    path: object
    area: float


@pytest.fixture(scope="module")
def dimer(sample_file, tmp_path_factory):
    source = sample_file("19hc")
    lines = [
        x[:16] + " " + x[17:54] + "  1.00" + x[60:] for x in atom_lines(source) if x[16] in " A" and "OXT" not in x
    ]
    a, b = ([line for line in lines if line[21] == chain] for chain in "AB")
    seqres = (re.findall(rf"SEQRES.{{5}}{chain}.*", text_of(source)) for chain in "AB")
    path = save(tmp_path_factory.mktemp("dimer") / "dimer.pdb", [*a, "TER", *b, "TER", "END"])
    return Dimer(a, b, *seqres, path, qsdb.classify(path)["area"].item())


def as_bytes(content):
    if isinstance(content, list):
        content = "\n".join(content) + "\n"
    return content.encode() if isinstance(content, str) else content


def save(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(as_bytes(content))
    return path


def edit(lines, chain=None, offset=0, segment=""):
    """ATOM records under another chain id, of one or two letters, with other numbers or in a segment."""
    return [f"{x[:20]}{chain or x[21]:>2}{int(x[22:26]) + offset:4}{x[26:72]}{segment:4}{x[76:]}" for x in lines]


def models(*contents):
    return [line for k, lines in enumerate(contents, 1) for line in (f"MODEL {k:8}", *lines, "ENDMDL")]


def mmcif(lines, without=()):
    structure = gemmi.read_pdb_string("\n".join(lines))
    structure.setup_entities()
    structure.assign_label_seq_id()
    block = structure.make_mmcif_block()
    for column in without:
        block.find_mmcif_category("_atom_site.").loop.remove_column(f"_atom_site.{column}")
    return block.as_string()


def bare_mmcif(lines):
    """Atoms alone, in the order given, with the serial numbers that they have."""
    columns = "id label_atom_id label_comp_id label_asym_id label_seq_id Cartn_x Cartn_y Cartn_z B_iso_or_equiv"
    fields = ((6, 11), (12, 16), (17, 20), (21, 22), (22, 26), (30, 38), (38, 46), (46, 54), (60, 66))
    rows = [" ".join(line[start:stop] for start, stop in fields) for line in lines]
    return ["data_x", "loop_", *(f"_atom_site.{name}" for name in columns.split()), *rows]


def binary_cif(text):
    block, stream = pdbx.BinaryCIFBlock(), io.BytesIO()
    atoms = pdbx.get_structure(pdbx.CIFFile.deserialize(text), 1, extra_fields=["b_factor"], use_author_fields=False)
    atoms.chain_id = np.char.replace(atoms.chain_id, "xp", "")
    pdbx.set_structure(block, atoms)
    pdbx.compress(pdbx.BinaryCIFFile({"x": block})).write(stream)
    return stream.getvalue()


def zipped(name, content):
    with zipfile.ZipFile(stream := io.BytesIO(), "w") as archive:
        archive.writestr(name, as_bytes(content))
    return stream.getvalue()


def amber(lines):
    prefixes = {1: "N", LENGTH: "C"}
    return [f"{x[:17]}{prefixes.get(int(x[22:26]), '') + x[17:20]:5}{x[22:]}" for x in lines]


def with_sifts(header, lines):
    """Two models, of which the second lacks a residue that SIFTS maps."""
    text = mmcif([*header, *models(lines, [line for line in lines if int(line[22:26]) != 5])])
    columns = ("entity_id", "asym_id", "seq_id_ordinal", "seq_id", "observed", "unp_res", "unp_num", "unp_acc")
    return "\n".join([text, "loop_", *(f"_pdbx_sifts_xref_db.{name}" for name in columns), "A Axp 1 5 y P 5 P00000\n"])


def with_ligand(d):
    return mmcif([*d.a, *d.b, "HETATM 9999  C1  LIG L   1       0.000   0.000   0.000  1.00  0.00           C"])


FORMS = {
    "segments.pdb": lambda d: [*edit(d.a, "A", 400, "RA0"), "TER", *edit(d.b, "A", 0, "LA0"), "TER"],
    "overlapping_numbers.pdb": lambda d: [*edit(d.a, "A", 26), *edit(d.b, "A")],
    "gap_trick.pdb": lambda d: [*d.a, *edit(d.b, "A", LENGTH + 200)],
    "gap_trick_too.cif": lambda d: mmcif([*d.a, *edit(d.b, "A", LENGTH + 200)]),
    "renamed.pdb": lambda d: [*IDENTITY_RECORD, *d.seqres_a, *d.seqres_b, *d.a, "TER", *edit(d.b, "X"), "TER"],
    "renamed_too.pdb": lambda d: [
        *IDENTITY_RECORD,
        *d.seqres_a,
        *(line.replace(" B ", " X ") for line in d.seqres_b),
        *(*d.a, "TER", *edit(d.b, "X"), "TER"),
    ],
    "added.pdb": lambda d: [*(x.removesuffix(", B") for x in IDENTITY_RECORD), *d.seqres_a, *d.a, "TER", *d.b],
    "copies.pdb": lambda d: ["EXPDTA    X-RAY DIFFRACTION", *d.seqres_a, *models(d.a, edit(d.b, "A"))],
    "9zzz-assembly1.cif": lambda d: mmcif([*d.seqres_a, *models(d.a, edit(d.b, "A"))]),
    "joined.pdb": lambda d: [*d.seqres_a, *d.a, "TER", "END", *d.b, "TER", "END"],
    "joined_with_one_id.pdb": lambda d: [*d.seqres_a, *d.a, "END", *d.seqres_a, *edit(d.b, "A"), "END"],
    "seqres_segments.pdb": lambda d: [*d.seqres_a, *edit(d.a, "A", 0, "1"), "TER", *edit(d.b, "A", 0, "2"), "TER"],
    "seqres_one_ter.pdb": lambda d: [*d.seqres_a, *d.a, "TER", *edit(d.b, "A")],
    "seqres_no_ter.pdb": lambda d: [*d.seqres_a, *d.a, *edit(d.b, "A")],
    "casp/T0000TS001_1": lambda d: ["PFRMAT TS", "TARGET T0000", "MODEL 1", "PARENT N/A", *d.a, "TER", *d.b, "END"],
    "amber.pdb": lambda d: [*amber(d.a), "TER", *amber(d.b), "TER"],
    "two_letters.pdb": lambda d: [*edit(d.a, "AA"), *edit(d.b, "AB")],
    "binary.bcif": lambda d: binary_cif(mmcif(d.a + d.b)),
    "download.zip": lambda d: zipped("fold/model_0.cif", mmcif(d.a + d.b)),
    "long_name.cif": lambda d: with_ligand(d).replace("LIG", "MY_LIGAND"),
    "no_alt_id.cif": lambda d: mmcif(d.a + d.b, ["label_alt_id"]),
    "few_columns.cif": lambda d: mmcif(d.a + d.b, ["id", "type_symbol", "label_asym_id", "occupancy"]),
    "shared_id.cif": lambda d: bare_mmcif([*d.a, *edit(d.b, "A")]),
    "sifts.cif": lambda d: with_sifts(d.seqres_a + d.seqres_b, d.a + d.b),
    os.fsdecode(b"mod\xe8le.pdb"): lambda d: d.a + d.b,
}


@pytest.mark.parametrize("name", FORMS, ids=ascii)
def test_score_and_classify(dimer, tmp_path, name):
    save(tmp_path / name, FORMS[name](dimer))
    assert qsdb.score(dimer.path, tmp_path)["qs_global"].to_list() == [1]
    assert qsdb.classify(tmp_path)["area"].to_list() == pytest.approx([dimer.area], abs=0.1)


def test_build(dimer, tmp_path):
    for name, form in FORMS.items():
        save(tmp_path / "files" / name, form(dimer))
    save(tmp_path / "files/poses.pdb", models(dimer.a + shifted(dimer.b, 1), dimer.a + dimer.b))
    qsdb.build(tmp_path / "files", db=tmp_path / "db.duckdb", jobs=1, interfaces=False)
    with qsdb.open(tmp_path / "db.duckdb") as database:
        assert database.sql("from assemblies")["stoichiometry"].to_list() == ["A2"] * (len(FORMS) + 2)
        assert set(database.sql("from chains")["residue_count"]) == {LENGTH}
        assert qsdb.score(dimer.path, "poses#2", db=database)["qs_global"].item() == 1


def test_copies_keep_the_declared_sequence(dimer):
    cut = [line for line in edit(dimer.b, "A") if not 100 <= int(line[22:26]) < 110]
    (found,) = parse_structures(as_bytes([*dimer.seqres_a, *dimer.a, "TER", *cut, "TER"]), "x.pdb")
    assert [(len(chain.sequence), len(chain.positions)) for chain in found.chains] == [(292, 292), (292, 282)]


def test_running_numbers_are_settled_by_the_other_structure(cli, dimer, tmp_path):
    path = save(tmp_path / "running.pdb", [*dimer.a, *edit(dimer.b, "A", LENGTH)])
    for pair in ((dimer.path, path), (path, dimer.path)):
        run = cli("score", *pair, "--format", "json")
        assert (json.loads(run.out)[0]["qs_global"], run.err) == (1, "")
    for command in (("score", path, path), ("classify", path)):
        assert re.search(r"break of \d+ Å after residue 292.*--breaks split", cli(*command).err)
    assert qsdb.score(path, path, breaks="split")["mapping"].item() == "A:A B:B"
    assert qsdb.classify(path, breaks="split")["area"].item() == dimer.area
    assert "break" not in cli("classify", path, "--breaks", "join").err


def test_a_renumbered_missing_loop_stays_one_chain(cli, dimer, tmp_path):
    before, after = ([x for x in dimer.a if low <= int(x[22:26]) <= high] for low, high in ((1, 100), (131, LENGTH)))
    path = save(tmp_path / "renumbered.pdb", [*before, *edit(after, "A", -30), *dimer.b])
    assert read_structure(path).doubtful_chains == ("A",)
    run = cli("score", dimer.path, path, "--format", "json")
    assert (json.loads(run.out)[0]["mapping"], run.err) == ("A:A B:B", "")


def test_missing_loops_never_split_a_chain(dimer):
    rng = np.random.default_rng(0)
    for _ in range(30):
        start = rng.integers(5, 200)
        stop = start + rng.integers(1, 80)
        before, after = ([x for x in dimer.a if test(int(x[22:26]))] for test in (int(start).__gt__, int(stop).__le__))
        (found,) = parse_structures(as_bytes([*before, *["TER"] * rng.integers(2), *after]), "x.pdb")
        assert (len(found.chains), found.notes) == (1, ())


def test_a_jump_is_a_missing_domain_in_an_experiment(dimer):
    lines = FORMS["gap_trick.pdb"](dimer)
    assert "--breaks join" in parse_structures(as_bytes(lines), "x.pdb")[0].notes[0]
    assert len(parse_structures(as_bytes(lines), "x.pdb", breaks="join")[0].chains) == 1
    assert len(parse_structures(as_bytes(["EXPDTA    X-RAY DIFFRACTION", *lines]), "x.pdb")[0].chains) == 1


def test_stale_records_are_noted_but_a_removed_ligand_is_no_cause(dimer, sample_file):
    assert "stale" in parse_structures(as_bytes(FORMS["renamed.pdb"](dimer)), "x.pdb")[0].notes[0]
    dry = re.sub(r"HETATM.* HOH .*\n", "", text_of(sample_file("1a8o")))
    (found,) = parse_structures(dry.encode(), "x.cif")
    assert (found.assemblies[0].copy_ids, found.notes) == (("A", "A-2"), ())


def test_poses(cli, dimer, tmp_path):
    poses = [dimer.a + shifted(dimer.b, 200), dimer.a + dimer.b]
    frames = [*poses[0], "END", *poses[1], "END"]
    for name, content in (("a.pdb", models(*poses)), ("b.pdb", frames), ("c.cif", mmcif(models(*poses)))):
        path = save(tmp_path / name, content)
        assert qsdb.score(dimer.path, path).select("b", "qs_global").rows() == [(f"{path}#1", 0), (f"{path}#2", 1)]
    assert qsdb.score(f"{path}#2:asu", dimer.path)["qs_global"].item() == 1
    assert qsdb.classify(path).select("source", "interface_id").rows() == [(f"{path}#2", "c#2-i1")]
    assert "has no pose 3; it has 2" in cli("score", dimer.path, f"{path}#3").err
    assert "2 poses, of which the first" in cli("score", path, dimer.path).err
    assert len(parse_structures(as_bytes(["EXPDTA    SOLUTION NMR", *models(*poses)]), "x.pdb")) == 1


@pytest.mark.parametrize(
    ("head", "tail", "count"),
    [([], [], 2), (["NUMMDL    16"], [], 2), (["NUMMDL    2"], [], 1), ([], ["MASTER        0", "END"], 1)],
)
def test_under_an_archive_header_only_the_depositors_models_are_an_ensemble(dimer, head, tail, count):
    revision = "REVDAT   1   15-OCT-92 1XYZ    0"
    poses = [line for line in models(dimer.a + shifted(dimer.b, 200), dimer.a + dimer.b) if line != "END"]
    assert len(parse_structures(as_bytes(["HEADER", *head, revision, *poses, *tail]), "x.pdb")) == count


def test_joined_models_that_lie_apart_are_poses(dimer):
    whole = dimer.a + dimer.b
    assert [each.pose for each in parse_structures(as_bytes([*whole, "END", *shifted(whole, 300)]), "x")] == [1, 2]


def test_a_member_of_an_archive_can_be_named(dimer, tmp_path):
    path = save(tmp_path / "download.zip", FORMS["download.zip"](dimer))
    assert qsdb.score(f"{path}/fold/model_0.cif:1", dimer.path)["qs_global"].item() == 1
    with pytest.raises(InputError, match="name a file in it"):
        qsdb.score(path, dimer.path)


def test_zero_bytes_in_a_header_do_not_make_a_file_binary(sample_file, tmp_path):
    (tmp_path / "x.pdb").write_text("\n".join(["REMARK   1 made\0\0\0", *atom_lines(sample_file("1ubi")), "END\n"]))
    assert len(read_structure(tmp_path / "x.pdb").chains[0].sequence) == 76


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("x.mmtf", b"\x83\xabmmtfVersion\xa31.0", "MMTF.*mmCIF"),
        ("x.bcif", b"\x83\xabmmtfVersion\xa31.0", "MMTF.*mmCIF"),
        ("x.bcif", b"\x83\xaadataBlocks\x91", "damaged BinaryCIF"),
        ("conf", "Protein\n    1\n    1ALA      N    1   1.000   1.000   1.000\n", "GRO.*editconf"),
        ("x.pdb", "\x1b[31mATOM      1  N   ALA A   1\x1b[0m\n", "colour codes"),
        ("x.duckdb", b"\x01" * 8 + b"DUCK\0\x1b[", "a database, not a structure"),
        ("x.mtz", b"MTZ \0\0\x1b[", "a binary file"),
        ("x.cif", "data_x\n_struct.title 'cut sho", r"not valid mmCIF, and may be truncated \(line 2: "),
        ("x.pdb", "HEADER\nSEQRES   1 A    2 \u00a0ALA GLY\n", "line 2 .* no-break space"),
        ("x.cif", "data_x\nloop_\n_atom_site.Cartn_x\n1.0\n", r"column _atom_site\.Cartn_y"),
    ],
)
def test_what_cannot_be_read_is_named(tmp_path, name, content, message):
    with pytest.raises(InputError, match=message):
        read_structure(save(tmp_path / name, content))


def backbone(lines):
    return [line for line in lines if line[12:16].strip() in ("N", "CA", "C", "O")]


def test_a_backbone_gets_no_probability(dimer, tmp_path):
    path = save(tmp_path / "design.pdb", dimer.a + backbone(dimer.b))
    rows = qsdb.classify(path, dimer.path)
    assert rows["p_biological"].is_null().to_list() == [True, False]
    assert "chain B lacks side chains" in rows["reasons"][0]
    assert qsdb.assemble(path)["confidence"].is_null().all()


def test_a_polyglycine_binder(cli, dimer, tmp_path):
    reference = save(tmp_path / "reference.pdb", dimer.a + [x[:17] + "GLY" + x[20:] for x in backbone(dimer.b)])
    path = save(tmp_path / "design.pdb", dimer.a + [x[:17] + "ALA" + x[20:] for x in backbone(edit(dimer.b, "X"))])
    assert re.search(
        "chain X of .*design.pdb has no partner.*--mapping or --by-position", cli("score", reference, path).err
    )
    by_user = qsdb.score(dimer.path, path, mapping="A:A, B:X").row(0, named=True)
    assert by_user == qsdb.score(dimer.path, path, mapping={"A": "A", "B": "X"}).row(0, named=True)
    assert by_user["mapping"] == "A:A B:X" and by_user["qs_global"] > 0.8
    assert qsdb.score(dimer.path, path, by_position=True)["qs_global"].item() >= by_user["qs_global"]
    for mapping, message in (("A", "write A:X"), ("A:X,B:X", "two partners"), ("A:Q", "Q")):
        assert message in cli("score", dimer.path, path, "--mapping", mapping).err


def test_a_chain_at_occupancy_zero_has_no_interface(cli, dimer, tmp_path):
    path = save(tmp_path / "unseen.pdb", dimer.a + [line[:54] + "  0.00" + line[60:] for line in dimer.b])
    assert qsdb.classify(path).is_empty()
    assert "chain B is left out, since its atoms have occupancy 0" in cli("score", dimer.path, path).err


def test_an_assembly_id_has_one_reading(sample_file, tmp_path):
    text = text_of(sample_file("1a8o"))
    save(tmp_path / "files/x-1.cif", text)
    path = save(tmp_path / "files/x.cif", re.sub(r"(_struct_assembly(\.id|_gen\.assembly_id) +)1", r"\g<1>1-1", text))
    qsdb.build(path.parent, db=tmp_path / "db.duckdb", jobs=1, interfaces=False)
    with qsdb.open(tmp_path / "db.duckdb") as database:
        assert set(database.sql("from assemblies")["assembly_id"]) == {"x-1-1", "x-1_1"}
        assert qsdb.score(f"{path}:1-1", "x-1_1", db=database)["qs_global"].item() == 1

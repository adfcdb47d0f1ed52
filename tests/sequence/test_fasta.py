import pytest

from qsdb.errors import InputError
from qsdb.sequence.fasta import read_fasta


@pytest.mark.parametrize(
    "text",
    [
        ">q\nMKWVTF\nISLL\n",
        ">q x\r\nmkwvtf\r\n\r\nisll*\r\n",
        "\ufeff\n>q\rMKWVTFISLL",
        "MKWVTFISLL",
        ">q\n 1 MKWVT FISLL 10\n",
    ],
)
def test_saved_forms_agree(tmp_path, text):
    (tmp_path / "q.fasta").write_bytes(text.encode())
    assert [record.chains for record in read_fasta(tmp_path / "q.fasta")] == [("MKWVTFISLL",)]


def test_colons_separate_chains(tmp_path):
    (tmp_path / "q.fasta").write_text(">a\nMKW:VTF\n>b\nMM\n")
    assert [(r.name, r.chains) for r in read_fasta(tmp_path / "q.fasta")] == [("a", ("MKW", "VTF")), ("b", ("MM",))]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "empty"),
        (">q\n", "no sequence"),
        (">q\nATGGCGTACGTTAGCTAG", "DNA"),
        (">q\nMK*W", "position 3"),
        ("MK\n>q\nMK", "before"),
    ],
)
def test_bad_input_names_its_cause(tmp_path, text, cause):
    (tmp_path / "q.fasta").write_text(text)
    with pytest.raises(InputError, match=cause):
        read_fasta(tmp_path / "q.fasta")

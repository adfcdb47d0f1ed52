import gzip

import numpy as np
import pytest

from qsdb import InputError
from qsdb.evolution import formats
from qsdb.evolution.alignment import decode
from qsdb.evolution.formats import format_a3m, parse_alignment, read_alignment, write_a3m

ROWS = ["MKVLAW", "MR-LAW", "-KVIGF"]
FILES = {
    "a3m": ">q\nMKVLAW\n>a one\nMRkk-LAW\n>b\n-KVIGFe\n",
    "hhblits": "#name\n>ss_pred\nCCHHHC\n>ss_conf\n987654\n>q\nMKVLAW\n>a one\nMRkk-LAW\n>b\n-KVIGF\n",
    "colabfold": "#6\t2\n>101\nMKVLAW\n>a\t12\t0.5\nMRkk-LAW\n\0>b\n-KVIGF\n\0",
    "a2m": ">q\nMK..VLAW\n>a\nMRkk-LAW\n>b\n-K..VIGF\n",
    "fasta": ">q\nMK--V\nLAW\n\n>a\nMRKK-\nLAW\n>b\n-K--V\nIGF",
    "lower case": ">q\nmk--vlaw\n>a\nmrkk-law\n>b\n-k--vigf\n",
    "spaces and stops": ">q\nMKV LAW*\n>a\n  MR- LAW*\n>b\n-KV\tIGF* \n",
    "psicov": "MKVLAW\nMRXLAW\n-KVIGF\n\n",
    "stockholm": "# STOCKHOLM 1.0\n#=GS a/1-7 DE one\nq MK..V\na/1-7 MRkk-\n#=GR a/1-7 PP 99**.\nb -K..V\n\n"
    "q LAW\na/1-7 LAW\nb IGF\n#=GC RF xxx\n//\n",
}


@pytest.mark.parametrize("name", FILES)
@pytest.mark.parametrize("save", [bytes, gzip.compress, lambda data: b"\xef\xbb\xbf" + data.replace(b"\n", b"\r\n")])
def test_every_format_gives_the_same_rows(name, save, tmp_path):
    (tmp_path / "file").write_bytes(save(FILES[name].encode()))
    assert list(map(decode, read_alignment(tmp_path / "file").rows)) == ROWS


def test_stockholm_keeps_descriptions():
    assert parse_alignment(FILES["stockholm"]).headers == ("q", "a/1-7 one", "b")


@pytest.mark.parametrize("name", ["out.a3m", "out.a3m.gz"])
def test_a_paired_alignment_survives_writing(name, tmp_path):
    alignment = parse_alignment("#2,4\t1,1\n>q\nMXVLAW\n>a\nMRkk-LAW\n")
    write_a3m(alignment, tmp_path / name)
    again = read_alignment(tmp_path / name)
    assert (again.breaks, again.query, again.headers) == ((2,), "MXVLAW", ("q", "a"))
    assert np.array_equal(again.rows, alignment.rows)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "no sequences"),
        (">q\nMKVLAW\n>a\nMKV\n", r"ragged: sequence 2 \('a'\) has 3 columns and the query has 6"),
        ("MKVLAW\nMKV\n", "ragged: sequence 2"),
        (">q\nmkvlaw\n>a\nmrkk-law\n", "lower case"),
        (">q\n---\n>a\nMKV\n", "no amino acids"),
        ("ATOM 1 N", "'1', which is neither"),
        (">q\n" + "ACGT" * 10, "nucleic"),
        ("# STOCKHOLM 1.0\nq MKV\n", "truncated"),
        ("# STOCKHOLM 1.0\nq MKV\n//\n" * 2, "several"),
        ("#2,9\t1,1\n>q\nMKVLAW\n", "chain lengths"),
        (">q\n" + "MK" * 5001, "over the limit of 10,000"),
    ],
)
def test_bad_input_is_explained(text, message):
    with pytest.raises(InputError, match=message):
        parse_alignment(text)


def test_too_many_sequences(monkeypatch):
    monkeypatch.setattr(formats, "MAX_SEQUENCES", 2)
    for text in FILES.values():
        with pytest.raises(InputError, match="limit of 2 sequences"):
            parse_alignment(text)


def test_a_damaged_file_is_read_or_refused():
    random = np.random.default_rng(0)
    pieces = [*">#\n\t -.~*/:,0aZé\0\x0c\x85", "//", ""]
    read = 0
    for text in list(FILES.values()) * 300:
        for start in random.integers(0, len(text), random.integers(1, 4)):
            text = text[:start] + pieces[random.integers(len(pieces))] + text[start + random.integers(4) :]
        try:
            alignment = parse_alignment(text)
        except InputError:
            continue
        read += 1
        assert alignment.rows.max() <= 20 and len(alignment.headers) == alignment.depth
        assert format_a3m(alignment).count("\n>") >= alignment.depth - 1
    assert read > 100

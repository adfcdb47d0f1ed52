import numpy as np
import pytest

from qsdb.errors import InputError
from qsdb.id_lists import read_id_list
from qsdb.ids import entry_id_of, extended_id, is_companion, pdb_id, version_of


@pytest.mark.parametrize(
    ("name", "entry_id"),
    [
        ("hh/4hhb.cif.gz", "4hhb"),
        ("pdb4hhb.ent.gz", "4hhb"),
        ("4HHB.PDB", "4hhb"),
        ("pdb_00004hhb.cif.gz", "4hhb"),
        ("PDB_1ABC5678.cif", "pdb_1abc5678"),
        ("4hhb_updated.cif", "4hhb"),
        ("4hhb.pdb2.gz", "4hhb-assembly2"),
        ("pdb_00004hhb-assembly1.cif.gz", "4hhb-assembly1"),
        ("My modèle.v2.CIF", "My modèle.v2"),
        ("pdb_00001a8o_xyz-enrich.cif.gz", "1a8o"),
        ("pdb_00001a8o_xyz_v1-5.cif.gz", "1a8o"),
        ("1a8o.bcif.gz", "1a8o"),
        ("mod\udce8le.pdb", "mod\\xe8le"),
        ("pdb1.pdb", "pdb1"),
    ],
)
def test_ids_of_files(name, entry_id):
    assert entry_id_of(name) == entry_id


def test_companions_in_the_new_layout():
    folder = "hh/pdb_00004hhb"
    assert not is_companion(f"{folder}/structures/pdb_00004hhb.cif.gz")
    assert is_companion(f"{folder}/assemblies/pdb_00004hhb-assembly1.cif.gz")
    assert not is_companion("data/pdb_download/ub/1ubi.cif")
    assert not is_companion(f"{folder}/pdb_00004hhb_xyz-enrich.cif.gz")
    assert not is_companion(f"{folder}/pdb_00004hhb_xyz_v4-2.cif.gz")
    assert is_companion(f"{folder}/pdb_00004hhb_xyz-no-atom-enrich.cif.gz")


def test_versions():
    names = ("pdb_00004hhb_xyz_v1-10.cif.gz", "pdb_00004hhb_xyz_v2.cif.gz", "a_xyz_v3.d/4hhb.cif")
    assert list(map(version_of, names)) == [(1, 10), (2, 0), (0, 0)]


def test_any_text_has_an_id_and_pdb_ids_round_trip():
    rng, valid = np.random.default_rng(0), 0
    for _ in range(3000):
        text = "".join(
            rng.choice(["pdb", "_", "0000", "1a", "BC", ".", "cif", "gz", "-assembly1", "\n", "é"], 2 + rng.integers(4))
        )
        assert entry_id_of(text) or not text.strip(".")
        if found := pdb_id(text):
            assert pdb_id(extended_id(found)) == found
            valid += 1
    assert valid


@pytest.mark.parametrize(
    "text",
    [
        "4hhb\n1e10\n",
        "4hhb, 1e10",
        "\ufeff# mine\r\n4hhb\r\n\r\n1e10;\r\n4hhb",
        'My list\n\nyear;PDB ID\n1984;"4hhb"\n;\n2000;1e10\n',
        'entry_id,title\n4hhb,"a, b"\n1e10,c\n',
    ],
)
def test_lists_as_people_save_them(tmp_path, text):
    (tmp_path / "ids.csv").write_bytes(text.encode())
    assert read_id_list(tmp_path / "ids.csv") == ["4hhb", "1e10"]


def test_an_id_that_a_spreadsheet_took_for_a_number(tmp_path):
    (tmp_path / "ids.csv").write_text("4hhb\n1.00E+10\n")
    with pytest.raises(InputError, match="spreadsheet"):
        read_id_list(tmp_path / "ids.csv")


@pytest.mark.parametrize(
    "text",
    [
        "id,PDB ID\n7,4hhb\n8,1e10\n",
        "Assembly ID\tEntry ID\n1\t4hhb\n2\t1e10\n",
        '"name; in full",pdb\n"two\nlines",4hhb\nx,1e10\n',
        "```csv\npdb_id,x\n4hhb,1\n1e10,2\n```\n",
    ],
)
def test_the_column_of_ids_among_others(tmp_path, text):
    (tmp_path / "ids.csv").write_text(text)
    assert read_id_list(tmp_path / "ids.csv") == ["4hhb", "1e10"]

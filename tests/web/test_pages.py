"""Each page says what the commands say, and its links lead somewhere."""

import io
import shlex
import zipfile

import gemmi
import numpy as np
import pytest

import qsdb
from qsdb.plots.wording import readable
from qsdb.row_text import serialized
from tests.synthetic import text_of

PROTEASE = "PQITLWQRPLVTIKIGGQLKEALLDTGADDTVLEEMSLPGRWKPKMIGGIGGFIKVRQYDQILIEICGHKAIGTVLVGPTPVNIIGRNLLTQIGCTLNF"
UBIQUITIN = "MQIFVKTLTGKTITLEVEPSDTIENVKAKIQDKEGIPPDQQRLIFAGKQLEDGRTLSDYNIQKESTLHLVLRLRGG"
PAGES = [
    "/",
    "/entry/1hvr",
    "/protein/3o21",
    "/database?by=year",
    "/database?list=stoichiometries&organism=human&method=x-ray&since=2000&until=2015",
    f"/sequence?q={PROTEASE}",
    "/compare?a=1hvr-1&b=4e43-1",
]


@pytest.mark.parametrize(
    ("typed", "start"),
    [
        (" 1HVR ", "/entry/1hvr"),
        ("pdb_00001hvr", "/entry/1hvr"),
        ("1HVR-I1", "/entry/1hvr?show=1hvr-I1"),
        ("p00924", "/protein/p00924"),
        ("enolase", "/protein/enolase"),
        (UBIQUITIN.lower(), "/sequence"),
        (f">sp|P0CG48| Ubiquitin\r\n{UBIQUITIN[:60]}\r\n{UBIQUITIN[60:]}*\r\n", "/sequence"),
        (" ".join(UBIQUITIN[k : k + 10] for k in range(0, 76, 10)), "/sequence"),
        ("", "/"),
    ],
)
def test_the_search_box_knows_what_was_typed(explorer, typed, start):
    page = explorer.page("/search", q=typed)
    assert page.status == 200 and page.address.startswith(start)


def test_a_failed_search_says_what_to_do(explorer):
    assert "Did you mean Enolase" in explorer.page("/search", q="enolaze").text
    assert "upload it" in explorer.page("/search", q="9xyz").text
    assert "--msa" in explorer.page("/search", q="ACDEFGHIKLMNPQRSTVWY" * 2).text
    choices = explorer.page("/search", q="receptor")
    assert "Choose one" in choices.text and sum(link.startswith("/protein/") for link in choices.links) > 2


@pytest.mark.parametrize("address", PAGES)
def test_every_kind_of_link_leads_somewhere(explorer, address):
    page = explorer.page(address)
    assert page.status == 200
    kinds = {
        (link.split("/")[1].partition("?")[0], link.rpartition("?")[2][:4] if "?" in link else ""): link
        for link in page.links
    }
    assert len(kinds) > 4
    assert [link for link in kinds.values() if explorer.get(link.partition("#")[0]).status_code != 200] == []


@pytest.mark.parametrize("address", PAGES[1:])
def test_each_download_is_what_its_command_or_query_gives(explorer, cli, sample_db, monkeypatch, tmp_path, address):
    monkeypatch.chdir(tmp_path)
    page, given = explorer.page(address), []
    for source in page.sources:
        if not source.startswith("qsdb "):
            given.append(serialized(qsdb.open(sample_db).sql(source), "csv"))
        elif "--format" in source:
            given.append(cli(*shlex.split(source)[1:], "--db", sample_db).out)
    downloads = [link for link in page.links if link.endswith(".csv") and "contacts" not in link]
    assert downloads and [link for link in downloads if explorer.get(link).text not in given] == []


def test_the_ranked_lists_are_of_the_chosen_entries(explorer):
    rows = explorer.get("/database", list="stoichiometries", method="nmr", download="stoichiometries.json").json
    assert [(row["label"], row["assemblies"]) for row in rows] == [("A", 1)]
    assert "The chosen entries have none" in explorer.page("/database", list="doubtful", method="nmr").text


def test_a_structure_downloads_as_its_command_writes_it(explorer, cli, sample_db, tmp_path):
    assert cli("view", "1hvr-i1", "-o", tmp_path / "pair.cif", "--db", sample_db).status == 0
    assert explorer.get("/coordinates/1hvr-i1").text == (tmp_path / "pair.cif").read_text()
    with zipfile.ZipFile(io.BytesIO(explorer.get("/compare/files", a="1hvr-1", b="4e43-1").data)) as archive:
        assert all(name in archive.read("overlay.cxc").decode() for name in archive.namelist() if ".cif" in name)


def test_an_entry_gives_the_reasons_of_classify(explorer, sample_db):
    row = qsdb.classify("3enl", db=sample_db).row(0, named=True)
    text = explorer.page("/entry/3enl", show=row["interface_id"]).text
    assert row["reasons"] in text and row["summary"] in text and f"{row['p_biological']:.2f}" in text


def test_an_upload_gives_the_commands_answers(explorer, sample_file):
    path = sample_file("3enl")
    page = explorer.upload(path.open("rb"), path.name)
    assert f"Likeliest assembly {qsdb.assemble(path)['composition'][0]} " in page.text
    rows = explorer.get(page.address, download="interfaces.json").json
    assert [row["p_biological"] for row in rows] == qsdb.classify(path)["p_biological"].to_list()
    for part, chains in (("assembly-1", 2), ("i1", 2), ("asu", 1)):
        model = gemmi.read_structure_string(explorer.get(f"{page.address}/coordinates/{part}").text)[0]
        assert sum(len(chain.get_polymer()) > 0 for chain in model) == chains
        assert explorer.get(f"{page.address}/scene/{part}").json["models"]


def test_an_upload_with_no_method_offers_to_use_its_b_factors(explorer, sample_file):
    lines = text_of(sample_file("1ubi")).splitlines(keepends=True)
    bare = "".join(line for line in lines if line.startswith(("CRYST1", "ATOM")))
    page = explorer.upload(io.BytesIO(bare.encode()), "refined.pdb")
    assert "Likeliest assembly Monomer" in page.text
    [again] = [link for link in page.links if link.endswith("?method=xray")]
    assert "Judge it again" not in explorer.page(again).text
    assert {row["evidence"] for row in explorer.get(f"{again}&download=interfaces.json").json} == {
        "structure, B-factors"
    }


def test_an_entry_names_what_is_no_protein(explorer):
    assert "protein-DNA" in explorer.page("/entry/1lcd").text
    assert "with no protein to judge it by" in explorer.page("/entry/1lzh").text
    assert readable("A PROTEIN-DNA COMPLEX WITH ZINC ION AT 1.8 A RESOLUTION") == (
        "A protein-DNA complex with zinc ion at 1.8 Å resolution"
    )


def test_a_sequence_has_its_regions(explorer):
    text = explorer.page("/sequence", q=UBIQUITIN + "GSGSGSGSGS" + PROTEASE).text
    assert "Sequence of 185 residues" in text and "Region 2" in text and "1ubi-1" in text and "1hvr-1" in text


def built(model_text):
    """The Cα atoms of all the assemblies that a scene's model declares."""
    structure, points = gemmi.read_structure_string(model_text), []
    for assembly in structure.assemblies:
        model = gemmi.make_assembly(assembly, structure[0], gemmi.HowToNameCopiedChain.AddNumber)
        points += [site.atom.pos.tolist() for site in model.all() if site.atom.name == "CA"]
    return np.array(points)


def test_a_capsid_is_sent_once_with_its_operators(explorer, sample_structure):
    model = explorer.get("/scene/3nap-1").json["models"][0]
    points = built(model)
    assert len(points) == 60 * sum(len(chain.cb) for chain in sample_structure("3nap").chains)
    assert len(model) < 300_000 and np.linalg.norm(points, axis=1).min() > 80


def test_structures_are_shown_in_one_orientation(explorer):
    first = built(explorer.get("/scene/1hvr-1").json["models"][0])
    second = built(explorer.get("/scene/4e43-1", on="1hvr-1").json["models"][0])
    overlay = [built(each) for each in explorer.get("/compare/scene", a="1hvr-1", b="4e43-1").json["models"]]
    for a, b in ((first, second), overlay):
        assert np.median(np.linalg.norm(a[:, None] - b, axis=2).min(axis=1)) < 1.5

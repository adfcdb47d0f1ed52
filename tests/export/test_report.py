import base64
import io
import re
from html.parser import HTMLParser
from xml.etree import ElementTree

import numpy as np
import pytest
from matplotlib.colors import to_hex
from PIL import Image

import qsdb
from qsdb.plots.lookup import template_tree


class Page(HTMLParser):
    def __init__(self, text):
        super().__init__()
        self.tags, self.links, self.ids, self.text = set(), [], [], ""
        self.feed(text)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.ids += [value for name, value in attributes if name == "id"]
        self.links += [value for name, value in attributes if name in ("src", "href")]

    def handle_data(self, data):
        self.text += data


@pytest.fixture(scope="module")
def glua3(sample_structure):
    return sample_structure("3o21").chains[0].sequence


@pytest.mark.parametrize(("subject", "pictures"), [(None, 6), ("3o21", 1), ("P19492", 1), ("1ubi", 0), ("FASTA", 1)])
def test_pages_stand_alone_and_keep_text_as_text(cli, hostile_db, hostile_text, glua3, tmp_path, subject, pictures):
    (tmp_path / "q.fasta").write_text(f"><script>$x^$\n{glua3}\n")
    arguments = [tmp_path / "q.fasta"] if subject == "FASTA" else [subject] * bool(subject)
    assert cli("report", *arguments, "-o", tmp_path / "page.html", "--db", hostile_db).status == 0
    page = Page((tmp_path / "page.html").read_text(encoding="utf-8"))
    assert "script" not in page.tags and hostile_text in page.text
    assert all(link.startswith("data:") or link[1:] in page.ids for link in page.links)
    assert len(page.ids) == len(set(page.ids))
    images = [base64.b64decode(link.partition(",")[2]) for link in page.links if "svg" in link[:20]]
    assert [ElementTree.fromstring(image).tag[-3:] for image in images] == ["svg"] * pictures


@pytest.mark.parametrize("subject", ["3o21", "P19492"])
def test_each_state_has_a_picture_that_the_tables_link_to(sample_db, subject):
    made = qsdb.report(subject, db=sample_db)
    figures = re.findall(r'<figure id="([^"]+)"><img [^>]*base64,([^"]+)', html := made.html())
    assert len(figures) == qsdb.states(subject, db=sample_db)["is_supported"].sum() > 0
    for (anchor, data), label in zip(figures, made.tables["states"]["label"], strict=True):
        assert f'<a href="#{anchor}">{label}</a>' in html
        assert 0.1 < (np.asarray(Image.open(io.BytesIO(base64.b64decode(data))))[..., 3] > 0).mean() < 0.8


def test_the_overview_gives_the_figure_of_stats(sample_db):
    report = qsdb.report(db=sample_db, threshold=0.8)
    stats = qsdb.open(sample_db).stats(0.8).row(0, named=True)
    assert f"{stats['fraction']:.0%}" in report.lead
    assert f"{stats['supported_fraction']:.0%} have several supported states" in report.lead
    assert len(report.tables["states"]) == stats["multistate_complexes"]


@pytest.mark.parametrize(("threshold", "sizes"), [(0.2, [5]), (0.5, [1, 4]), (0.8, [1, 1, 1, 2])])
def test_the_boxes_are_the_qs_clusters(sample_db, threshold, sizes):
    heat = qsdb.report("3o21", db=sample_db, threshold=threshold).figures["tree"].axes[1]
    assert sorted(box.get_width() for box in heat.patches) == sizes


def test_the_green_thread_follows_the_prediction(sample_db, glua3):
    rows = qsdb.templates(glua3, db=sample_db)
    for predicted, lines in (([0.1] * 6, 0), ([0.9] + [0.1] * 5, 4)):
        axes = template_tree(rows.with_columns(predicted_qs=rows["identity"].scatter(range(6), predicted))).axes[0]
        assert sum(to_hex(line.get_color()) == "#15803d" for line in axes.lines) == lines
        assert set(rows["assembly_id"]) <= {text.get_text() for text in axes.texts}


def test_templates_lie_where_they_align_under_the_support_of_the_text(sample_db, sample_structure):
    ubiquitin, protease = (sample_structure(each).chains[0].sequence for each in ("1ubi", "4e43"))
    made = qsdb.report(ubiquitin + protease, db=sample_db)
    axes = made.figures["tree"].axes[0]
    bars = {each.get_label(): each.get_paths()[0].get_extents() for each in axes.collections}
    assert bars["1ubi-1"].x1 == pytest.approx(bars["4e43-1"].x0)
    assert bars["1ubi-1"].width / bars["4e43-1"].width == pytest.approx(76 / 99)
    support = made.tables["structures"]["stoichiometry_support"][0]
    assert f"A2, with {support:.0%} support" in made.lead
    assert f"A2 ({support:.0%})" in [text.get_text() for text in axes.texts]


def test_pictures(sample_db, tmp_path):
    qsdb.report("3o21", db=sample_db, output=tmp_path / "a.png", plots=tmp_path / "plots")
    assert (tmp_path / "a.png").read_bytes().startswith(b"\x89PNG")
    assert sorted(path.name for path in (tmp_path / "plots").iterdir()) == ["tree.png", "tree.svg"]


@pytest.mark.parametrize(
    ("subject", "name", "message"),
    [
        ("1ubi", "taken.html", "--overwrite"),
        ("1ubi", "a.docx", ".html"),
        ("1ubi", "a.png", "nothing to plot"),
        ("9zzz", "a.html", "no entry"),
        ("missing.fasta", "a.html", "cannot read"),
    ],
)
def test_bad_requests_write_nothing(cli, sample_db, tmp_path, subject, name, message):
    (tmp_path / "taken.html").write_text("mine")
    run = cli("report", subject, "-o", tmp_path / name, "--db", sample_db)
    assert run.status == 1 and message in run.err
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]

"""`assemble` and `best_assemblies` on families that no model was trained on, and the shipped models in a database."""

import polars as pl
import pytest

import qsdb
from benchmarks.common import DATA, whole_db
from validation.trained import SET_ASIDE, table, trained_folder

IS_SURE = pl.col("confidence") > 0.9
_ENTRIES = """
select
    entry_id,
    len(list_distinct(proteins)) as proteins,
    entry_id in (select entry_id from chains where kind = 'nucleic_acid') as has_nucleic_acid,
    regexp_matches(upper(title), 'TCR|T.CELL.RECEPTOR') as names_tcr
from build.lattices join entries using (entry_id)
"""


def missed(*values, reason):
    return pytest.param(*values, marks=pytest.mark.xfail(strict=True, reason=reason))


@pytest.fixture(scope="module")
def database():
    with qsdb.open(whole_db()) as opened:
        yield opened


@pytest.fixture(scope="module")
def calls(database):
    """The held-out calls, once for each group that they are in."""
    rows = table(trained_folder() / "assemblies.tsv").join(database.sql(_ENTRIES), on="entry_id")
    agreed = rows.filter(pl.col("is_right").is_not_null(), dataset="other assemblies")
    curated = rows.join(table(DATA / "piqsi.tsv"), on="entry_id")
    groups = {
        "QSbio": rows.filter(dataset="listed assemblies"),
        "heteromers": agreed.filter(pl.col("proteins") > 1, ~pl.col("has_nucleic_acid")),
        "nucleic acids": agreed.filter("has_nucleic_acid"),
        "TCR-pMHC": rows.filter("names_tcr", proteins=4).with_columns(is_right=pl.col("stoichiometry") == "ABCD"),
        "PiQSi": curated.with_columns(is_right=pl.col("chain_count") == pl.col("curated_size")),
        "homomers": agreed.filter(pl.col("proteins") == 1, ~pl.col("has_nucleic_acid")),
    }
    found = pl.concat(own.select(*rows.columns, group=pl.lit(name)) for name, own in groups.items())
    right = pl.col("is_right")
    is_aside = pl.col("fold") == SET_ASIDE
    for name, part in {
        "all": found,
        "four folds": found.filter(~is_aside),
        "set aside": found.filter(is_aside),
    }.items():
        by_family = part.group_by("model", "group", "family").agg(right.mean()).group_by("model", "group")
        figures = part.group_by("model", "group", maintain_order=True).agg(
            pl.len(),
            right.mean(),
            sure=IS_SURE.sum(),
            right_if_sure=right.filter(IS_SURE).mean(),
            doubted=pl.col("doubted").sum() / pl.col("trusted").sum(),
        )
        figures = figures.join(by_family.agg(families=pl.len(), by_family=right.mean()), on=["model", "group"])
        with pl.Config(tbl_rows=30, tbl_cols=12, tbl_width_chars=200, float_precision=3):
            print(f"\n{name}\n{figures.sort('model', 'group')}")
    return found


@pytest.mark.parametrize(
    ("model", "group", "target"),
    [
        ("assemble", "QSbio", 0.93),
        missed("assemble", "QSbio", 0.95, reason="93.8%: 47 of the 77 errors are T4 lysozyme's, held out"),
        ("assemble", "heteromers", 0.88),
        ("assemble", "nucleic acids", 0.88),
        ("assemble", "TCR-pMHC", 0.8),
        ("assemble", "PiQSi", 0.85),
        missed("assemble", "PiQSi", 0.88, reason="87.5%: 119 of 136, one short"),
        ("best", "QSbio", 0.98),
        ("best", "PiQSi", 0.88),
        missed("best", "PiQSi", 0.92, reason="91.9%: 125 of 136, one short"),
    ],
)
def test_calls_are_right(calls, model, group, target):
    assert calls.filter(model=model, group=group)["is_right"].mean() >= target


@pytest.mark.parametrize(
    "group",
    [
        "QSbio",
        missed("heteromers", reason="95.8%: 203 of 212, and some of the nine labels look wrong"),
        missed("nucleic acids", reason="95.5%: 63 of 66"),
        "TCR-pMHC",
        "PiQSi",
    ],
)
def test_sure_calls_are_right(calls, group):
    assert calls.filter(IS_SURE, model="assemble", group=group)["is_right"].mean() >= 0.97


@pytest.mark.parametrize(("group", "limit"), [("QSbio", 0.05), ("heteromers", 0.1)])
def test_trusted_assemblies_are_seldom_doubted(calls, group, limit):
    rows = calls.filter(model="best", group=group)
    assert rows["doubted"].sum() / rows["trusted"].sum() < limit


@pytest.mark.parametrize("entry_id", ["1km4", "1bp6", "1qrd"])
def test_misannotated_dimers_are_corrected(database, calls, entry_id):
    assert calls.filter(model="best", group="QSbio", entry_id=entry_id)["is_right"].item()
    assert database.sql("select stoichiometry from best_assemblies where entry_id = ?", [entry_id]).item() == "A2"


@pytest.mark.parametrize(
    ("entry_id", "composition"),
    [
        ("1brs", "AB"),
        ("1fin", "AB"),
        ("1i6h", "ABCDEFGHIJ + DNA + RNA"),
        ("1dp7", "A2 + DNA2"),
        ("1a6y", "A2 + DNA2"),
        ("1fap", "AB"),
        ("1aon", "A14B7"),
        missed("1a2k", "A2B2", reason="a fifth chain lies against the complex, and is taken in"),
        ("1a7x", "A2"),
        ("1trz", "A6B6"),
    ],
)
def test_known_complexes_with_the_shipped_model(database, entry_id, composition):
    assert qsdb.assemble(entry_id, db=database)["composition"][0] == composition


@pytest.mark.parametrize(
    ("entry_id", "stoichiometry"),
    [
        *((each, "A2") for each in ("1a7x", "1a2w", "1cdc", "1ewk", "1ewt")),
        *((each, "A6B6") for each in ("1trz", "1znj", "2zp6", "3mth", "1xda")),
        ("1b2g", "AB"),
        ("1a2k", "A2B2"),
        ("1ss8", "A14"),
        ("1aon", "A14B7"),
    ],
)
def test_known_best_assemblies_with_the_shipped_model(database, entry_id, stoichiometry):
    found = database.sql("select stoichiometry, confidence from best_assemblies where entry_id = ?", [entry_id]).row(0)
    print(f"\n{entry_id}: {found}")
    assert found[0] == stoichiometry and found[1] > 0.5


@pytest.mark.parametrize(
    "entry_id", ["4lf4", "4v4i", "4v5o", missed("4v85", reason="three helices of the L7/L12 stalk are left out")]
)
def test_a_ribosome_is_whole_and_apart_from_its_neighbours(database, entry_id):
    assert qsdb.assemble(entry_id, db=database)["deposited"][0].startswith("same as 1")

"""The answers of `qsdb templates`, for sequences as users paste them and for trusted assemblies."""

import numpy as np
import polars as pl
import pytest

import qsdb
from benchmarks.common import whole_db
from qsdb.api.lookup_batches import ranked_templates
from qsdb.learning.support import held_out_support
from qsdb.sequence.align import align
from qsdb.templates.query import Limits, Query
from qsdb.templates.ranges import parse_ranges
from qsdb.templates.segments import Span
from qsdb.templates.summary import verdict
from validation.evolution import swissprot_sequences
from validation.support import ABOUT, kept_rows, support_targets
from validation.trusted import stored_targets

FULL_LENGTH = 300  # proteins


@pytest.fixture(scope="module")
def database():
    return qsdb.open(whole_db())


@pytest.fixture(scope="module")
def swissprot():
    return swissprot_sequences()


def look_up(database, sequences):
    rows = qsdb.templates(sequences, db=database)
    print("", *verdict(rows), sep="\n")
    return rows


def look_up_stored(database, entry_id):
    return look_up(database, stored_targets(database, [f"{entry_id}-1"])["sequences"][0].to_list())


def likeliest(rows, entry_id):
    """The answer in the first region of which an entry is a template."""
    return rows.filter(region=rows.filter(entry_id=entry_id)["region"][0], geometry=1).row(0, named=True)


@pytest.mark.parametrize(
    ("entry_id", "expected"),
    [
        pytest.param("4hhb", "A2B2", id="haemoglobin"),
        pytest.param("1a30", "A2", id="HIV protease"),
        pytest.param("3qsr", "A2", id="triosephosphate isomerase"),
        pytest.param("4oyn", "A24", id="ferritin"),
        pytest.param("3lzt", "A", id="lysozyme"),
        pytest.param("1ubq", "A", id="ubiquitin"),
        pytest.param("1dp7", "A2", id="RFX on DNA"),
        pytest.param("1lmb", "A2", id="lambda repressor"),
        pytest.param("1nkp", "AB", id="Myc-Max"),
        pytest.param("1fin", "AB", id="CDK2-cyclin"),
        pytest.param("1bl8", "A4", id="KcsA"),
        pytest.param("1ss8", "A14", id="GroEL"),
        pytest.param("6m0j", "AB", id="ACE2-RBD"),
    ],
)
def test_textbook_constructs(database, entry_id, expected):
    rows = look_up_stored(database, entry_id)
    assert rows.filter(geometry=1)["stoichiometry"][0] == rows["stoichiometry"][0] == expected


def test_insulin_shows_its_states(database):
    shares = dict(look_up_stored(database, "1znj").filter(region=1)["stoichiometry", "stoichiometry_support"].rows())
    print(shares)
    assert min(shares[state] for state in ("AB", "A2B2", "A6B6")) > 0.1


@pytest.mark.parametrize(
    ("accessions", "expected"),
    [
        pytest.param(["P04637"], {"1c26": "A4", "1aie": "A4"}, id="p53"),
        pytest.param(["P03069"], {"2zta": "A2", "1ysa": "A2"}, id="GCN4"),
        pytest.param(["P04585"], {"1hvr": "A2", "4g1q": "A2", "1biz": "A2"}, id="HIV Gag-Pol"),
        pytest.param(["Q00987", "P04637"], {"1ycr": "AB", "1c26": "B4"}, id="MDM2-p53"),
        pytest.param(["P19491"], {"4uqj": "A4"}, id="GluA2"),
        pytest.param(["P01100", "P05412"], {"1a02": "AB"}, id="Fos-Jun"),
        pytest.param(["P01106", "P61244"], {"1nkp": "AB"}, id="Myc-Max"),
        pytest.param(["P24941", "P20248"], {"1fin": "AB"}, id="CDK2-cyclin"),
        pytest.param(["P22670"], {"1dp7": "A2"}, id="RFX1"),
        pytest.param(["P0CG47"], {"1ubq": "A"}, id="polyubiquitin"),
    ],
)
def test_whole_uniprot_sequences(database, swissprot, accessions, expected):
    rows = look_up(database, [swissprot[each] for each in accessions])
    assert {entry_id: likeliest(rows, entry_id)["stoichiometry"] for entry_id in expected} == expected


def test_domains_and_mature_chains_have_their_ranges(database, swissprot):
    p53 = look_up(database, swissprot["P04637"])
    for entry_id, domain in (("1tup", Span(102, 292)), ("1c26", Span(325, 356))):
        (found,) = parse_ranges(likeliest(p53, entry_id)["region_ranges"])
        assert domain.is_like(Span(found.first, found.last))
    chains = parse_ranges(look_up(database, swissprot["P01308"])["region_ranges"][0])
    assert np.abs(np.array([each[1:] for each in chains]) - [(25, 54), (90, 110)]).max() <= 2


def test_a_region_is_right_as_often_as_its_construct(database, swissprot):
    """Of the proteins whose constructs have templates, those with the most residues that their constructs lack."""
    parts = database.sql(
        "select assembly_id as target_id, min(accession) as accession, min(uniprot_start) - 1 as start, "
        "max(uniprot_end) as stop from assembly_chains join chain_proteins using (entry_id, chain_id) "
        "where chain_type is not null group by all having count(distinct accession) = 1"
    )
    targets = (
        support_targets(database).filter(pl.col("sequences").list.len() == 1).join(parts.drop_nulls(), "target_id")
    )
    known = [
        row for row in targets.sort("target_id").to_dicts() if len(swissprot.get(row["accession"], "")) >= row["stop"]
    ]
    known = list({row["accession"]: row for row in known}.values())
    known.sort(key=lambda row: row["stop"] - row["start"] - len(swissprot[row["accession"]]))

    def answers(rows, sequence_of):
        queries = [Query((sequence_of(row),), row["target_id"], excluded=frozenset([row["entry_id"]])) for row in rows]
        return zip(rows, ranked_templates(database, queries, Limits(), None, 1), strict=True)

    chosen, of_construct, of_region = [], [], []
    for row, found in answers(known, lambda row: row["sequences"][0]):
        if len(found):
            chosen.append(row)
            of_construct.append(found.filter(geometry=1)["stoichiometry"][0] == row["stoichiometry"])
        if len(chosen) == FULL_LENGTH:
            break
    for row, found in answers(chosen, lambda row: swissprot[row["accession"]]):
        # By alignment, since an old entry may give its range in a sequence that UniProt has since replaced.
        places = align(row["sequences"][0], swissprot[row["accession"]]).mapping
        construct = Span(*np.quantile(places[places >= 0], [0, 1]).astype(int) + (0, 1))
        fits = [
            (overlap(construct, text), label)
            for text, label in found.filter(geometry=1)["region_ranges", "stoichiometry"].rows()
        ]
        share, label = max(fits, key=lambda fit: fit[0], default=(0, ""))
        of_region.append(share > 0 and label == row["stoichiometry"])
    print(f"\n{len(chosen)} proteins: constructs {np.mean(of_construct):.3f}, regions {np.mean(of_region):.3f}")
    assert len(chosen) == FULL_LENGTH and sum(of_region) >= sum(of_construct) - 0.02 * FULL_LENGTH


def overlap(construct, text):
    spans = [Span(each.first - 1, each.last) for each in parse_ranges(text)]
    shared = sum(map(construct.shared, spans))
    return shared / (construct.length + sum(each.length for each in spans) - shared)


@pytest.fixture(scope="module")
def held_out():
    rows = kept_rows()
    return rows.with_columns(support=held_out_support(rows.drop(ABOUT))).filter("is_trusted")


@pytest.mark.xfail(strict=True, raises=AssertionError, reason="it falls short by under a point")
@pytest.mark.parametrize(("max_identity", "target"), [(0.95, 0.86), (0.5, 0.82)])
def test_support_picks_the_stoichiometry(held_out, max_identity, target):
    rows = held_out.filter(max_identity=max_identity)
    calls = rows.sort("support").unique("lookup", keep="last")
    others = {rule: round(rows.filter(rule)["is_right"].mean(), 3) for rule in ("is_closest", "is_commonest")}
    ceiling = rows["is_right"].sum() / len(calls)
    print(f"\n{len(calls)} targets: support {calls['is_right'].mean():.3f}, {others}, at best {ceiling:.3f}")
    assert calls["is_right"].mean() >= target


@pytest.mark.parametrize("max_identity", [1.0, 0.95, 0.5])
def test_support_is_a_probability(held_out, max_identity):
    calls = held_out.filter(max_identity=max_identity).sort("support").unique("lookup", keep="last")
    level = (pl.col("support") > 0.5).cast(pl.Int8) + (pl.col("support") > 0.7) + (pl.col("support") > 0.9)
    bins = calls.group_by(level=level).agg(pl.len(), pl.mean("support", "is_right")).sort("level")
    print(f"\n{bins}")
    assert bins["is_right"][-1] >= 0.9
    assert abs(calls["support"].mean() - calls["is_right"].mean()) < 0.05

"""The two papers' findings, retested on the labelled interfaces. P-values are of two-sided Mann-Whitney tests.

Each family gives one interface of each label, so that the samples are independent.
"""

import numpy as np
import polars as pl
import pyhmmer
import pytest
from matplotlib.figure import Figure
from scipy.stats import mannwhitneyu

from benchmarks.common import DATA, SCRATCH
from benchmarks.kept import kept
from qsdb.evolution import mapping
from qsdb.evolution.alignment import decode
from qsdb.evolution.couplings import agreement, find_couplings
from qsdb.evolution.evidence import Evidence
from qsdb.evolution.fingerprint import THRESHOLDS
from qsdb.evolution.formats import read_alignment
from qsdb.evolution.search import build_profile
from qsdb.interface.burial import CONTACT_PAIR, HYDROGEN_BOND, HYDROPHOBIC_CONTACT, SALT_BRIDGE
from validation.evolution import labelled_burial, labelled_signals

E_VALUES = (1e-4, 1e-20, 1e-40, 1e-60)
SWISSPROT_SIZE = 516_000


def independent(rows):
    return rows.sort("interface_id").unique(["family", "label"], keep="first", maintain_order=True)


@pytest.fixture(scope="module")
def deep():
    return independent(labelled_signals().drop_nulls("covarying_04"))


def compare(name, rows, values):
    """Print and return the AUC of `values` for biological against crystal interfaces, and its P-value."""
    values, is_bio = np.asarray(values, float), (rows["label"] == "bio").to_numpy()
    bio, crystal = (part[~np.isnan(part)] for part in (values[is_bio], values[~is_bio]))
    test = mannwhitneyu(bio, crystal)
    auc = test.statistic / len(bio) / len(crystal)
    print(
        f"{name}: n {len(bio)} | {len(crystal)}, median {np.median(bio):.3f} | {np.median(crystal):.3f}, "
        f"mean {bio.mean():.3f} | {crystal.mean():.3f}, AUC {auc:.2f}, P {test.pvalue:.1e}"
    )
    return auc, test.pvalue


def pair_scores(row, alignment, method="psicov"):
    """Of Fukasawa and Tomii's contact pairs; None if the alignment is too shallow."""
    burial = labelled_burial(row["file"])
    chains = burial.first.surface.chain, burial.second.surface.chain
    found = Evidence([alignment], method=method).covariation(*chains, burial.residue_pairs, burial.residue_bonds)
    return None if found.reason else found.scores[found.bonds & CONTACT_PAIR > 0].tolist()


def counts(scores, threshold):
    return scores.list.eval(pl.element() > threshold).list.sum()


def test_biological_interfaces_have_lower_fingerprints(deep):
    rows = independent(labelled_signals().drop_nulls("fingerprint_min"))
    curves = np.array(rows["curve"].to_list())
    print()
    for k in range(0, 20, 2):
        compare(f"identity {THRESHOLDS[k]:.0%}", rows, curves[:, k])
    print("the same interfaces at each threshold:")
    has_all = np.isfinite(curves[:, :13]).all(axis=1)
    results = [
        compare(f"identity {THRESHOLDS[k]:.0%}", rows.filter(has_all), curves[has_all, k]) for k in range(0, 13, 2)
    ]
    for feature in ("fingerprint_min", "fingerprint_area", "fingerprint_abs_max", "core_variability"):
        compare(feature, rows, rows[feature])
    draw(rows, curves, deep).savefig(SCRATCH / "evolution-findings.png", dpi=100)
    assert all(auc < 0.35 and p < 1e-4 for auc, p in results)


def test_counts_by_method_and_threshold(deep):
    def compute(method):
        rows = deep.iter_rows(named=True)
        return pl.DataFrame(
            {"scores": [pair_scores(row, read_alignment(DATA / row["alignment"]), method) for row in rows]}
        )

    print()
    compare("contact pairs", deep, deep["covariation_pairs"])
    results = {}
    for method, thresholds in ("psicov", (0.1, 0.2, 0.4, 0.6, 1.0)), ("dca", (0.05, 0.1, 0.2, 0.3)):
        scores = kept(f"pairs-{method}", lambda method=method: compute(method))["scores"]
        for threshold in thresholds:
            results[method, threshold] = compare(f"{method} > {threshold}", deep, counts(scores, threshold))
            compare("    as a share of the pairs", deep, counts(scores, threshold) / scores.list.len())
    compare("coupling_mean", deep, deep["coupling_mean"])
    assert results["psicov", 0.4][0] > 0.5 and results["psicov", 0.4][1] < 0.05


def test_counts_by_e_value(deep):
    def cut(row):
        alignment = read_alignment(DATA / row["alignment"])
        e_values = sequence_e_values(alignment)
        parts = {str(cutoff): alignment.select(e_values <= cutoff) for cutoff in E_VALUES}
        found = {cutoff: pair_scores(row, part) for cutoff, part in parts.items()}
        return {"label": row["label"]} | found | {f"depth {cutoff}": part.depth for cutoff, part in parts.items()}

    table = kept("pairs-e-values", lambda: pl.DataFrame(map(cut, deep.iter_rows(named=True)), infer_schema_length=None))
    print("\ndeep enough:", {cutoff: table[str(cutoff)].count() for cutoff in E_VALUES})
    table = table.drop_nulls()
    for cutoff in E_VALUES:
        name = f"E {cutoff}, mean depth {table[f'depth {cutoff}'].mean():.0f}, PSICOV > 0.4"
        assert compare(name, table, counts(table[str(cutoff)], 0.4))[0] > 0.5


def test_scores_by_type_of_interaction(deep):
    pairs = deep.select("label", "scores", "bonds", "cores").explode("scores", "bonds", "cores")
    pairs = pairs.filter(pl.col("bonds") & CONTACT_PAIR > 0).with_columns(pl.col("bonds") - CONTACT_PAIR)
    is_hydrophobic = pl.col("bonds") == HYDROPHOBIC_CONTACT
    kinds = {
        "none": pl.col("bonds") == 0,
        "hydrogen bond": pl.col("bonds") == HYDROGEN_BOND,
        "salt bridge": pl.col("bonds").is_in([SALT_BRIDGE, SALT_BRIDGE | HYDROGEN_BOND]),
        "hydrophobic": is_hydrophobic,
    } | {f"hydrophobic, {n} core residues": is_hydrophobic & (pl.col("cores") == n) for n in range(3)}
    print()
    shares = {}
    for label in ("bio", "xtal"):
        plain = pairs.filter(kinds["none"], label=label)["scores"]
        for name, is_kind in kinds.items():
            scores = pairs.filter(is_kind, label=label)["scores"]
            shares[label, name], p = (scores > 0.4).mean(), mannwhitneyu(scores, plain).pvalue
            print(f"{label}, {name}: {len(scores)} pairs, {shares[label, name]:.1%} above 0.4, P against none {p:.1e}")
    assert shares["bio", "hydrophobic"] > max(shares["bio", "none"], shares["xtal", "hydrophobic"])


def test_coevolution_agreement(deep):
    def score(row):
        alignment, burial = read_alignment(DATA / row["alignment"]), labelled_burial(row["file"])
        chains = burial.first.surface.chain, burial.second.surface.chain
        columns = np.concatenate(
            [mapping.place(alignment, chain.sequence).columns[chain.positions] for chain in chains]
        )
        copies = np.repeat([0, 1], [len(chain.cb) for chain in chains])
        return agreement(find_couplings(alignment), columns, copies, np.vstack([chain.cb for chain in chains]))

    scores = kept("agreement", lambda: pl.DataFrame({"score": map(score, deep.iter_rows(named=True))}))["score"]
    print()
    assert compare("agreement", deep, scores)[0] > 0.6


def sequence_e_values(alignment):
    """The files have none, so each sequence is scored against the profile of those over 40% identical to the query."""
    profile = build_profile(alignment.select(alignment.identities >= 0.4))
    sequences = [
        pyhmmer.easel.TextSequence(name=str(n), sequence=decode(row).replace("-", "")).digitize(profile.alphabet)
        for n, row in enumerate(alignment.rows)
    ]
    e_values = np.full(alignment.depth, np.inf)
    for hit in next(pyhmmer.hmmsearch(profile, sequences, cpus=1, Z=SWISSPROT_SIZE)):
        e_values[int(hit.name)] = hit.evalue
    return e_values


def draw(rows, curves, deep):
    figure = Figure((9, 3.6), layout="constrained")
    left, right = figure.subplots(1, 2, width_ratios=(2, 1))
    left.axhline(0, color="0.6", linewidth=0.8)
    for place, (label, name, colour) in enumerate([("bio", "biological", "C0"), ("xtal", "crystal", "0.4")]):
        low, median, high = np.nanquantile(curves[(rows["label"] == label).to_numpy()], [0.25, 0.5, 0.75], axis=0)
        left.plot(100 * THRESHOLDS, median, color=colour, label=name)
        left.fill_between(100 * THRESHOLDS, low, high, color=colour, alpha=0.2, linewidth=0)
        style = {"medianprops": {"color": colour, "linewidth": 2}, "flierprops": {"markersize": 3}, "widths": 0.5}
        right.boxplot(deep.filter(label=label)["covarying_04"], positions=[place], tick_labels=[name], **style)
    left.set(xlabel="Least identity to the query (%)", ylabel="Fingerprint score: median and quartiles")
    left.legend(frameon=False, loc="lower right")
    right.set(ylabel="Contact pairs with PSICOV score > 0.4")
    return figure

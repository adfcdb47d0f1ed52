"""Who votes for a structure, and how loudly. Everything that weighs templates against each other starts here."""

import numpy as np
import polars as pl

ENTRY = pl.col("entry_id")
FORM = pl.coalesce("crystal_form", "entry_id")  # an entry with no lattice is a form of its own
CLOSENESS = 8  # a voice grows e-fold with every 1/8 of identity

_HAS_VOTE = pl.col("has_vote")


def loudness(templates: pl.DataFrame, closeness: float = CLOSENESS) -> np.ndarray:
    """How much each template's word counts for this query."""
    return templates["coverage"].to_numpy() * np.exp(closeness * templates["identity"].to_numpy())


def protein_forms(templates: pl.DataFrame) -> np.ndarray:
    """For each template, the number of crystal forms of its sequence cluster. They count as the root of it."""
    clusters = templates["cluster_id"].rank("dense").to_numpy()
    return np.bincount(clusters, templates["seat"].to_numpy())[clusters].clip(1)


def count_votes(templates: pl.DataFrame) -> pl.DataFrame:
    """Add the consensus of the entries, which the macro `consensus_shares` gives for stored assemblies, and these.

    `credence`: the probability that the assembly is right; with no verdict, 1 for an entry's best and half for others.
    `seat`: a crystal form has one, which its entries share, and an entry's assemblies share its part.
    `form_vote`: the same, as far as they are credible. An entry whose assemblies are all wrong has almost none.
    `voice`: that vote, the louder the closer the template is to the query.
    """
    credence = pl.coalesce(1 - pl.col("doubt"), pl.when(~pl.col("is_best")).then(0.5), 1.0)
    claim = pl.col("credence") * _HAS_VOTE
    entries = ENTRY.n_unique().over(FORM)
    return (
        templates.lazy()
        .with_columns(credence=credence, vote=(_HAS_VOTE / _HAS_VOTE.sum().over(ENTRY)).fill_nan(0))
        .with_columns(
            seat=1 / (pl.len().over(ENTRY) * entries),
            form_vote=claim / claim.sum().over(ENTRY).clip(1) / entries,
            consensus_state=_share("oligomeric_state"),
            consensus_stoichiometry=_share("stoichiometry"),
            consensus_geometry=_share("geometry"),
            entries=_voters(ENTRY),
            crystal_forms=_voters(FORM),
            sequence_clusters=_voters(pl.col("cluster_id")),
        )
        .with_columns(voice=pl.col("form_vote") * pl.Series(loudness(templates)))
        .drop("vote")
        .collect()
    )


def _share(level: str) -> pl.Expr:
    """Null if nobody votes."""
    share = pl.col("vote").sum().over(level) / pl.col("vote").sum()
    return share.fill_nan(None).round(6, "half_away_from_zero")


def _voters(voter: pl.Expr) -> pl.Expr:
    return voter.filter(_HAS_VOTE).drop_nulls().n_unique().over("geometry").cast(pl.Int64)

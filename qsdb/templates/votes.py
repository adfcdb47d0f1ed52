"""Who votes for a structure, and how loudly. Everything that weighs templates against each other starts here.

The expressions read `entry_id`, `crystal_form`, `identity` and `coverage` from a frame of one lookup's templates.
"""

import polars as pl

ENTRY = pl.col("entry_id")
FORM = pl.coalesce("crystal_form", "entry_id")  # an entry with no lattice is a form of its own
CLOSENESS = 8  # a voice grows e-fold with every 1/8 of identity

_EQUAL = pl.col("entry_id").is_not_null()
_HAS_VOTE = pl.col("has_vote")


def vote(voter: pl.Expr, claim: pl.Expr = _EQUAL) -> pl.Expr:
    """Each voter has one vote, which its templates share in proportion to their claims, if they have any."""
    claim = claim.cast(pl.Float64)
    return (claim / claim.sum().over(voter)).fill_nan(0)


def loudness(closeness: float = CLOSENESS) -> pl.Expr:
    """How much a template's word counts for this query."""
    return pl.col("coverage") * (closeness * pl.col("identity")).exp()


def voice(closeness: float = CLOSENESS, claim: pl.Expr = _EQUAL) -> pl.Expr:
    """However many entries a crystal form has, it has one vote, which is the louder the closer it is to the query."""
    return vote(FORM, claim) * loudness(closeness)


def count_votes(templates: pl.DataFrame) -> pl.DataFrame:
    """Add the consensus of the entries and the support of the crystal forms, and number geometries from the likeliest.

    The macro `consensus_shares` gives the same consensus for stored assemblies, in clients that have no Python.
    """
    support, stoichiometry_support = pl.col("support"), pl.col("stoichiometry_support")
    return (
        templates.lazy()
        .with_columns(vote=vote(ENTRY, _HAS_VOTE))
        .with_columns(voice=voice(claim=pl.col("vote")))
        .with_columns(
            consensus_state=_share("vote", "oligomeric_state"),
            consensus_stoichiometry=_share("vote", "stoichiometry"),
            consensus_geometry=_share("vote", "geometry"),
            support=_share("voice", "geometry").fill_null(0),
            stoichiometry_support=_share("voice", "stoichiometry").fill_null(0),
            entries=_voters(ENTRY),
            crystal_forms=_voters(FORM),
            sequence_clusters=_voters(pl.col("cluster_id")),
        )
        .with_columns(geometry=pl.struct(-stoichiometry_support, -support, "geometry").rank("dense").cast(pl.Int64))
        .drop("vote", "voice")
        .collect()
    )


def _share(weight: str, level: str) -> pl.Expr:
    """Null if nobody votes."""
    share = pl.col(weight).sum().over(level) / pl.col(weight).sum()
    return share.fill_nan(None).round(6, "half_away_from_zero")


def _voters(voter: pl.Expr) -> pl.Expr:
    return voter.filter(_HAS_VOTE).drop_nulls().n_unique().over("geometry").cast(pl.Int64)

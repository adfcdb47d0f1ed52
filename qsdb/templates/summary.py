"""The answer that a lookup's ranked templates give."""

import polars as pl


def likely_structures(templates: pl.DataFrame) -> pl.DataFrame:
    """From the rows of `qsdb.templates`, the best template of each geometry, the likeliest first."""
    counted = templates.with_columns(templates=pl.len().over("query", "geometry"))
    best = counted.unique(["query", "geometry"], keep="first", maintain_order=True)
    return best.sort(pl.col("query").rle_id(), "geometry")


def verdict(templates: pl.DataFrame) -> str:
    """What one query's templates say, in words."""
    leading = templates.sort("geometry").unique("stoichiometry", keep="first", maintain_order=True).head(3).to_dicts()
    shapes = ["a monomer" if row["chain_count"] == 1 else row["stoichiometry"] for row in leading]
    shares = [row["stoichiometry_support"] for row in leading]
    name, support = leading[0]["query"], shares[0]
    if support < 0.5 and len(leading) > 1:
        listed = ", ".join(f"{shape} ({share:.0%})" for shape, share in zip(shapes, shares, strict=True))
        return f"{name} has several likely states. The best supported: {listed}."
    rows = templates.filter(stoichiometry=leading[0]["stoichiometry"])
    closest, bound = rows.select(pl.max("identity")).item(), rows.filter(pl.col("other_chains") > 0)
    text = f"{name} is most likely {shapes[0]}, with {support:.0%} of the support, at up to {closest:.0%} identity."
    if 2 * len(bound) > len(rows):
        return f"{text} Most of those templates hold other proteins too: {_as_a_whole(bound)}."
    if "assembly_composition" in rows.columns:
        bound = rows.filter(pl.col("assembly_composition") != pl.col("assembly_stoichiometry"))
        if 2 * len(bound) > len(rows):
            return f"{text} Most of those templates hold other polymers too: {_as_a_whole(bound)}."
    return text


def _as_a_whole(templates: pl.DataFrame) -> str:
    best = templates.row(0, named=True)
    return f"{best['assembly_id']} as a whole is {best.get('assembly_composition') or best['assembly_stoichiometry']}"

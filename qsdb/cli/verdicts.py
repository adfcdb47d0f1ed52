"""The tables that `classify` and `assemble` print: the answer first, and narrow enough for a terminal."""

import polars as pl

from qsdb.cli.options import Format
from qsdb.cli.output import print_rows
from qsdb.row_text import cell_text, counted

SHOWN_MOLECULES = 8
SHOWN_SUMMARIES = 8
WIDTH = 70  # characters of a molecule's name, or of a list


def print_interfaces(rows: pl.DataFrame) -> None:
    for own in rows.partition_by("source"):
        source = own["source"][0]
        if "error" in own and own["error"][0]:
            print(cell_text(own["error"][0]), end="\n\n")
            continue
        likely = own.filter(pl.col("p_biological") > 0.5)
        verdict = f"{len(likely) or 'none'} likely biological, at a p_biological over 0.5"
        if unjudged := own["p_biological"].null_count():
            verdict = "not judged" if unjudged == len(own) else f"{verdict}; {unjudged} not judged"
        lines = [f"{source}: {counted(len(own), 'interface')}, {verdict}", *_molecules(own)]
        if len(evidence := own["evidence"].drop_nulls().str.split(", ").explode().unique(maintain_order=True)):
            lines.append(f"  Evidence: {', '.join(evidence)}")
        chains, authors = (pl.format("{}:{}", f"{kind}_a", f"{kind}_b") for kind in ("chain", "auth_chain"))
        shown = own.select(
            "interface_id",
            chains.alias("chains"),
            pl.when((chains != authors).any()).then(authors).alias("auth_chains"),
            "operator",
            "area",
            "p_biological",
            _joined("assemblies"),
            pl.when((pl.col("pair_kind") != "protein-protein").any()).then("pair_kind"),
            _joined("ligands"),
            "reasons",
        )
        print_rows(_without_empty(shown), Format.table, title="\n".join(map(cell_text, lines)))
        summaries = [f"{id}: {text}" for id, text in likely.select("interface_id", "summary").rows()]
        if summaries:
            print("\n".join(map(cell_text, summaries[:SHOWN_SUMMARIES])), end="\n\n")


def print_assemblies(rows: pl.DataFrame) -> None:
    shown = rows.select(
        *("assembly", "composition", "symmetry", "confidence", _joined("chains"), "buried_area", "deposited"),
        *(_joined("runners_up"), "deciding_interface", _joined("interfaces", "; ")),
    )
    print_rows(_without_empty(shown), Format.table, title=cell_text(rows["source"][0]))


def _molecules(rows: pl.DataFrame) -> list[str]:
    sides = pl.concat(rows.select(chain=f"chain_{side}", name=f"molecule_{side}") for side in "ab")
    named = sides.drop_nulls().unique().sort("chain", "name").group_by("name", maintain_order=True).agg("chain")
    lines = [f"  {','.join(chains)}: {name[:WIDTH]}" for name, chains in named.head(SHOWN_MOLECULES).rows()]
    if len(named) > SHOWN_MOLECULES:
        lines.append(f"  and {counted(len(named) - SHOWN_MOLECULES, 'more molecule')}")
    return lines


def _joined(column: str, separator: str = ", ") -> pl.Expr:
    text = pl.col(column).list.join(separator)
    cut = pl.when(text.str.len_chars() > WIDTH).then(text.str.head(WIDTH - 1) + "…").otherwise(text)
    return pl.when(text != "").then(cut).alias(column)


def _without_empty(rows: pl.DataFrame) -> pl.DataFrame:
    return rows.select(column.name for column in rows if column.null_count() < len(rows))

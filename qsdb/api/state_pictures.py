"""Which of a protein's states are shown, and what is said under each."""

from typing import Any

import polars as pl

from qsdb.plots.scene import MAX_LIGAND_NAME
from qsdb.plots.wording import shape
from qsdb.row_text import counted
from qsdb.store.connection import Database
from qsdb.store.states import load_factors

_BOUND = ("ligand", "metal", "nucleic acid")

State = dict[str, Any]  # a row of `qsdb.states`


def shown_states(rows: pl.DataFrame) -> list[State]:
    """The supported states of the first complex that has any; or else the states of the first."""
    chosen = rows.filter("is_supported") if rows["is_supported"].any() else rows
    return chosen.filter(complex_id=chosen["complex_id"][0]).to_dicts()


def example_of(state: State) -> str:
    """Its id for `view`. A monomer that nobody deposited is one chain of an assembly, and is known by its state."""
    return state["example_assembly_id"] if state["is_deposited"] else state["state_id"]


def largest(states: list[State]) -> State:
    """The one to lay the others on."""
    return max(states, key=lambda state: state["chain_count"])


def support_of(state: State) -> str:
    if not state["is_supported"]:
        return f"Deposited in {counted(state['entry_count'], 'entry', 'entries')}, but unsupported"
    entries = counted(state["supporting_entry_count"], "entry", "entries")
    if state["supporting_entry_count"] == 1:
        return entries
    return f"{entries} in {counted(state['supporting_form_count'], 'crystal form')}"


def captions(database: Database, states: list[State]) -> list[list[str]]:
    """For each, its support, its example, and the association or else the bound molecule that most sets it apart."""
    factors = load_factors(database, [state["state_id"] for state in states])
    telling = factors.filter(pl.col("is_association") | pl.col("kind").is_in(_BOUND))
    firsts = {row["state_id"]: row for row in telling.unique("state_id", keep="first").to_dicts()}
    lines = []
    for state in states:
        example = f"{'Shown:' if state['is_deposited'] else 'Shown: one chain of'} {state['example_assembly_id']}"
        factor = firsts.get(state["state_id"])
        lines.append([support_of(state), *([_set_apart(factor, state)] if factor else []), example])
    return lines


def _set_apart(factor: dict[str, Any], state: State) -> str:
    has_name = factor["kind"] in _BOUND and 0 < len(factor["name"] or "") <= MAX_LIGAND_NAME
    name = factor["name"].lower() if has_name else factor["factor"]
    if factor["kind"] not in _BOUND:
        name = f"{factor['kind']} {name}"
    own, others = (f"{factor[f'{side}_with']}/{factor[side]}" for side in ("forms", "other_forms"))
    forms = f"{shape(state['stoichiometry'])} forms" if factor["is_pooled"] else "forms"
    return f"{'With' if factor['is_present'] else 'Without'} {name}: {own} {forms}, {others} others"

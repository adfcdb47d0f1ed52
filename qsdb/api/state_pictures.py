"""Which of a protein's states are shown, and what is said under each."""

from typing import Any

import polars as pl

from qsdb.row_text import capitalised, counted

ASSOCIATED = ", associated ("  # in the text of such a factor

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


def caption_of(state: State) -> list[str]:
    """Its support, its example, and the factor that is most clearly associated with it."""
    example = f"{'as in' if state['is_deposited'] else 'one chain of'} {state['example_assembly_id']}"
    associated = [text.partition(ASSOCIATED)[0] for text in state["factors"] if ASSOCIATED in text]
    return [f"{support_of(state)}, {example}", *map(capitalised, associated[:1])]

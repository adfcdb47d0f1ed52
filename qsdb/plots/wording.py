"""Names and labels as people like to read them."""

import re

from qsdb.row_text import capitalised

# Columns of names that stand for an id in the same row.
NAMED_IDS = {
    "complex": "complex_id",
    "state": "state_id",
    "label": "state_id",
    "cluster": "cluster_id",
    "protein": "accession",
}

_SHAPES = {"composition", "stoichiometry", "assembly_composition"}
_PROSE = {"title", "name", "complex", "method", "molecule_a", "molecule_b"}
_SPELLINGS = {
    r"\b(of|with|in|to|as|by) A ": r"\1 a ",
    r"\bPH(?= \d)": "pH",
    r"\bx-ray": "X-ray",
    r"(?<=\d) A resolution": " Å resolution",
    **{
        rf"(?i)\b{name}\b": name for name in ("RNase", "DNase", "ATPase", "GTPase", "tRNA", "mRNA", "DNA", "RNA", "HIV")
    },
}
_SPELLED_PROTEINS = 8
_SHORT_WORDS = {"OF", "THE", "AND", "AT", "IN", "TO", "ITS", "FOR", "BY", "AN", "ON", "AS", "IS", "OR", "TWO", "ION"}


def worded(column: str, text: str) -> str:
    """A cell of a table."""
    return shape(text) if column in _SHAPES else readable(text) if column in _PROSE else text


def readable(name: str) -> str:
    """Files in PDB format have only capitals. Short words, and those with digits, may be acronyms and keep them."""
    if not name.isupper():
        return name
    words = [word.lower() if word in _SHORT_WORDS or _is_long_word(word) else word for word in name.split()]
    text = capitalised(" ".join(words))
    for pattern, spelling in _SPELLINGS.items():
        text = re.sub(pattern, spelling, text)
    return text


def shape(composition: str | None) -> str:
    """A ribosome's stoichiometry runs through the alphabet twice, and is given as a count."""
    proteins, plus, rest = (composition or "").partition(" + ")
    kinds = len(re.findall("[A-Z]", proteins))
    return f"{kinds} proteins{plus}{rest}" if kinds > _SPELLED_PROTEINS else composition or ""


def _is_long_word(word: str) -> bool:
    return sum(map(str.isalpha, word)) > 3 and not any(map(str.isdigit, word))

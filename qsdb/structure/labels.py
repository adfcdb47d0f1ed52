"""What to call a whole assembly."""

from collections import Counter
from collections.abc import Iterable

from qsdb.structure.model import Chain

_PLURALS = {"peptide": "peptides", "trace": "traces", "other": "other polymers"}


def composition(stoichiometry: str | None, copies: Iterable[Chain], *, is_helical: bool = False) -> str:
    """The proteins' stoichiometry and the other polymers: `A2 + DNA2`, `A + peptide`, `12 traces`."""
    counts = Counter(("DNA" if chain.is_dna else "RNA") if chain.nucleotides else chain.kind for chain in copies)
    parts = [stoichiometry] if stoichiometry else []
    for name in ("DNA", "RNA"):
        if counts[name]:
            parts.append(name + ("" if counts[name] == 1 else "n" if is_helical else str(counts[name])))
    for kind, plural in _PLURALS.items():
        if counts[kind] == 1:
            parts.append(plural.removesuffix("s"))
        elif counts[kind]:
            parts.append(plural if is_helical else f"{counts[kind]} {plural}")
    return " + ".join(parts)

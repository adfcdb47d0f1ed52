"""What to call a complex and its states."""

import hashlib
import re
from collections import Counter
from collections.abc import Sequence

_OLIGOMERS = {1: "monomer", 2: "dimer", 3: "trimer", 4: "tetramer", 5: "pentamer", 6: "hexamer", 8: "octamer"}
_LISTED_TYPES = 6  # of chain, in a stoichiometry that can still be read
_LISTED = 3  # partners or paralogues
_EMPTY_WORDS = {
    *("protein", "subunit", "chain", "polypeptide", "complex", "factor", "of", "type", "alpha", "beta"),
    *("uncharacterized", "hypothetical", "putative", "unnamed", "polyprotein"),
}


def hashed_id(prefix: str, text: str) -> str:
    return prefix + hashlib.sha256(text.encode()).hexdigest()[:13]


def shared_name(names: Sequence[str]) -> str | None:
    """A large complex's name from the longest phrase that most of its proteins' names have; None if there is none."""
    counts: Counter[str] = Counter()
    spellings: dict[str, str] = {}
    for name in sorted(names):
        words = name.split()
        phrases = {" ".join(words[i:j]) for i in range(len(words)) for j in range(i + 1, len(words) + 1)}
        own = {re.sub(r"(?<=[a-z])s\b", "", phrase.lower()): phrase for phrase in sorted(phrases)}  # plurals too
        counts.update(own.keys())
        spellings = own | spellings
    shared = [
        phrase
        for phrase, count in counts.items()
        if 3 * count >= 2 * len(names) and not _EMPTY_WORDS.issuperset(phrase.split()) and len(phrase) > 3
    ]
    if not shared:
        return None
    phrase = spellings[max(shared, key=lambda phrase: (len(phrase), phrase))]
    phrase = re.sub(r"[ ,]+(subunit|chain|polypeptide|complex).*", "", phrase, flags=re.IGNORECASE).strip(" ,")
    return f"{phrase[0].upper()}{phrase[1:]} complex"


def paralogues_name(names: Sequence[str]) -> str | None:
    """`GTPase HRas / GTPase KRas`, from one organism's proteins in a cluster; None if the names are of one protein."""
    kept: dict[str, set[str]] = {}
    for name in names:
        words = set(re.findall(r"\w+", name.lower()))
        if "polyprotein" not in words and not any(words <= other or other <= words for other in kept.values()):
            kept[name] = words
    return " / ".join([*kept][:_LISTED]) if len(kept) > 1 else None


def state_label(stoichiometry: str, chain_count: int, *, is_swapped: bool, partners: Sequence[str]) -> str:
    """`domain-swapped dimer`, `A2B2`, `filament` or `53 chains with Elongation factor G`."""
    types = len(re.findall("[A-Z]", stoichiometry))
    if "n" in stoichiometry:
        label = "filament"
    elif types == 1:
        label = _OLIGOMERS.get(chain_count, f"{chain_count}-mer")
    else:
        label = stoichiometry if types <= _LISTED_TYPES else f"{chain_count} chains"
    if is_swapped:
        label = f"domain-swapped {label}"
    if partners:
        label += " with " + " + ".join(partners[:_LISTED])
    if len(partners) > _LISTED:
        label += f" + {len(partners) - _LISTED} more"
    return label

"""Expression tags at the ends of a sequence, judged from its letters alone."""

import re

MIN_UNTAGGED = 10  # residues; with fewer left, the tag is what was studied

# His, FLAG, Strep, Myc, HA, Avi, V5 and T7, and the sites of TEV protease, 3C protease and thrombin.
_MOTIF = (
    "(?:H{5,}|DYKDDDD?K?|WSHPQFEK|EQKLISEEDL|YPYDVPDYA|GLNDIFEAQKIEWHE|GKPIPNPLLGLDST|ASMTGGQQMGR?"
    "|ENLYFQ|LEVLFQ(?:GP)?|LVPRGS)"
)
# Too short to be told from a protein's own residues, except beside a motif.
_FOLLOWER = f"(?:{_MOTIF}|IEGR|DDDDK|LEAQTQGP|STSLYKKAGL?)"
_REMNANT = "(?:GPLGS|GSH(?=M)|GPH(?=M)|GAM[GDA]|GSSGSSG|GIDPFT)"  # what a cut leaves

# A protein's own last few residues may go with the linker, which is harmless; a linker left behind is not.
_AFTER = "(?:QDP|D?PEF|NA|[GSA]){0,12}H?M?(?:AS)?"
_BEFORE = "(?:(?:(?:D?PNSSS)?VD)?KLAAALE|LE|[GSA]){0,12}"
_N_TERMINAL = re.compile(f"(?:.{{0,20}}?{_MOTIF}(?:.{{0,20}}?{_FOLLOWER})*|{_REMNANT}){_AFTER}")
_C_TERMINAL = re.compile(f"{_BEFORE}(?:(?:{_FOLLOWER}.{{0,20}}?)*{_MOTIF}.{{0,10}}|LVPR|IEGR|DDDDK)$")
_SIGN = re.compile(f"{_MOTIF}|^{_REMNANT}|(?:LVPR|IEGR|DDDDK)$")  # quick to rule out
_LONGEST = 120  # residues of a tag


def untagged(sequence: str) -> str:
    """The sequence without its terminal affinity tags, their linkers and their cleavage sites."""
    if not _SIGN.search(sequence[:40] + " " + sequence[-30:]):
        return sequence
    # In a short sequence a tag is near both ends, and belongs to the end that leaves more.
    from_start = _without_end(_without_start(sequence))
    from_end = _without_start(_without_end(sequence))
    core = max(from_start, from_end, key=len)
    return core if len(core) >= MIN_UNTAGGED else sequence


def _without_start(sequence: str) -> str:
    tag = _N_TERMINAL.match(sequence, 0, _LONGEST)
    return sequence[tag.end() :] if tag else sequence


def _without_end(sequence: str) -> str:
    tag = _C_TERMINAL.search(sequence, max(len(sequence) - _LONGEST, 0))
    return sequence[: tag.start()] if tag else sequence

"""The id that each file claims."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from pathlib import PurePath

from qsdb.ids import entry_id_of, pdb_id

_POSE = re.compile(r"#(?=\d+$)")  # such an ending names a pose of another file


def is_pdb_entry(entry_id: str) -> bool:
    return pdb_id(entry_id.partition("-assembly")[0]) is not None


def claimed_ids(paths: Iterable[str], fixed: Mapping[str, str]) -> dict[str, str]:
    """By path. `fixed` has the ids of the stored files that are not among `paths`.

    A PDB id is the same entry wherever its file lies. Any other name is one only within a folder: namesakes in several
    folders get as many of those folders' names as tell them apart.
    """
    claims, places = {}, defaultdict(list)
    for path in paths:
        claims[path] = entry_id_of(path)
        if not is_pdb_entry(claims[path]):
            places[_place(path)].append(path)
    kept = {_place(path): claim for path, claim in fixed.items() if not is_pdb_entry(claim)} if places else {}
    depths = dict.fromkeys(places.keys() | kept.keys(), 1)
    while True:
        names = {place: "_".join(place[-depth:]) for place, depth in depths.items()}
        uses = Counter(names.values())
        uses.update(claim for place, claim in kept.items() if claim != names[place])
        clashing = [place for place, name in names.items() if uses[name] > 1 and depths[place] < len(place)]
        if not clashing:
            break
        for place in clashing:
            depths[place] += 1
    return claims | {path: kept.get(place, names[place]) for place, own in places.items() for path in own}


def _place(path: str) -> tuple[str, ...]:
    return *PurePath(path).parts[1:-1], _POSE.sub("_", entry_id_of(path))

"""Recognising the files of stored entries in new places."""

import hashlib
import os
from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import islice
from pathlib import PurePath
from typing import NamedTuple

from qsdb.errors import InputError
from qsdb.files import file_status, read_raw
from qsdb.ids import entry_id_of, printable
from qsdb.ingest.request import Request
from qsdb.ingest.stages.entries.naming import is_pdb_entry

_SAMPLE = 50  # files that are compared to tell a folder's copy from another with the same names


class Stored(NamedTuple):
    """The file that one or more entries came from."""

    claim: str
    home: str  # where a build expects it
    sha256: str
    reader: str  # the version of the method that read it
    entry_count: int


class _Match(NamedTuple):
    stored: Stored
    path: str
    depth: int  # how many of the last names in their paths agree

    @property
    def folders(self) -> tuple[str, str]:
        """The old folder and the new, below which the two paths agree."""
        old, new = (str(PurePath(path).parents[self.depth - 1]) for path in (self.stored.home, self.path))
        return old, new


def follow_moves(stored: Sequence[Stored], newcomers: Iterable[str], request: Request) -> dict[str, str]:
    """The new home of each claim whose file has moved to one of `newcomers`, or whose whole folder has.

    When a folder moves, its revised files are revisions, and those that it has lost are lost from the new place.
    """
    absent = [each for each in stored if each.home not in request.files]
    if not absent:
        return {}
    by_folder = defaultdict(list)
    for match in _matches(absent, newcomers, request):
        by_folder[match.folders[0]].append(match)
    homes: dict[str, str] = {}
    for old, matches in sorted(by_folder.items()):
        new = matches[0].folders[1]
        held = [each for each in absent if each.home.startswith(old + os.sep)]
        if old != new and _has_moved(held, matches, request):
            homes |= {each.claim: new + each.home.removeprefix(old) for each in held}
        else:
            matches = [each for each in matches if not file_status(each.stored.home) and _is_copy(each, request)]
        homes |= {match.stored.claim: match.path for match in matches}
    return homes


def _matches(absent: Sequence[Stored], newcomers: Iterable[str], request: Request) -> list[_Match]:
    """Pairs of files with one id, in which the most of the folders that lead to them agree."""
    names = {entry_id_of(each.home) for each in absent}
    roots = {printable(path) for path in request.paths}
    by_ending: dict[tuple[str, ...], str] = {}
    for path in newcomers:
        if entry_id_of(path) in names:
            parents = [str(parent) for parent in PurePath(path).parents]
            below_root = next((depth for depth, parent in enumerate(parents, 1) if parent in roots), 1)
            for ending in _endings(path)[:below_root]:
                by_ending.setdefault(ending, path)
    found = [
        _Match(each, by_ending[ending], len(ending))
        for each in absent
        for ending in _endings(each.home)
        if ending in by_ending
    ]
    matches, used = [], set[str]()
    for match in sorted(found, key=lambda match: -match.depth):
        if used.isdisjoint((match.path, match.stored.home)):
            used |= {match.path, match.stored.home}
            matches.append(match)
    return matches


def _endings(path: str) -> list[tuple[str, ...]]:
    """Its id, then that with its folder's name before it, and so on."""
    names = (*PurePath(path).parts[1:-1], entry_id_of(path))
    return [names[-depth:] for depth in range(1, len(names) + 1)]


def _has_moved(held: Sequence[Stored], matches: Sequence[_Match], request: Request) -> bool:
    """Whether a folder of which some files turn up elsewhere has moved as a whole. An old copy may remain."""
    if 2 * len(matches) < len(held) and any(file_status(each.home) for each in held):
        return False
    if request.prune and all(is_pdb_entry(match.stored.claim) for match in matches):
        return True  # a mirror that was downloaded anew may share no file with the old one, byte for byte
    return any(_is_copy(match, request) for match in islice(matches, _SAMPLE))


def _is_copy(match: _Match, request: Request) -> bool:
    try:
        return hashlib.sha256(read_raw(request.files[match.path].path)).hexdigest() == match.stored.sha256
    except InputError:
        return False

"""The items of the ingest stage. A claim is an id, with the files that would have it."""

import os
from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import PurePath
from typing import NamedTuple

from qsdb.files import file_status, is_structure_file
from qsdb.ids import is_archive_name, is_companion, printable, version_of, why_unread
from qsdb.ingest.request import Request
from qsdb.ingest.stages.entries.moves import Stored, follow_moves
from qsdb.ingest.stages.entries.naming import claimed_ids
from qsdb.ingest.stages.entries.pruning import check_removal, gone_test
from qsdb.ingest.stages.entries.reading import taken


class Claim(NamedTuple):
    item: str  # the id; for a file that is no structure, its path
    paths: list[str]  # of the files given, the one to prefer first
    refusal: str | None = None  # why none of them is to be read
    stored: Stored | None = None  # what the database holds under the id, and is to keep unless a file replaces it
    is_requested: bool = True  # false if this build has no news of it


def plan_claims(request: Request, stored: Sequence[Stored], known: Mapping[str, str]) -> list[Claim]:
    """Every claim that the database is to hold. `known` has the claim of each file that it has a record of."""
    homes = {each.home for each in stored}
    named = {printable(path) for path in request.paths}
    refusals = {path: why for path in request.files.keys() - named - homes if (why := _refusal(path, request))}
    structures = [path for path in request.files if path not in refusals]
    moved = follow_moves(stored, [path for path in structures if path not in homes], request)
    stored = [each._replace(home=moved.get(each.claim, each.home)) for each in stored]
    is_gone = gone_test(request)
    lost = [each for each in stored if request.prune and is_gone(each.home)]
    kept = {each.claim: each for each in stored if not (request.prune and is_gone(each.home))}
    ids = claimed_ids(structures, {each.home: claim for claim, each in kept.items() if each.home not in request.files})
    kept = {claim: each for claim, each in kept.items() if ids.get(each.home, claim) == claim}  # others are renamed
    contenders = defaultdict(list)
    for path, claim in ids.items():
        contenders[claim].append(path)
    check_removal([each for each in lost if each.claim not in contenders], stored, request)

    claims = [Claim(path, [path], why) for path, why in refusals.items()]
    claims += [_contested(claim, paths, kept.get(claim), request) for claim, paths in contenders.items()]
    elsewhere = {claim for path, claim in known.items() if path not in request.files and not is_gone(path)}
    changed = {claim for path, claim in known.items() if path in request.files or is_gone(path)}
    changed |= {each.claim for each in stored if each.claim in moved or each.claim not in kept}
    for claim in (kept.keys() | elsewhere) - contenders.keys() - refusals.keys():
        if claim in kept or claim not in changed:
            claims.append(Claim(claim, [], stored=kept.get(claim), is_requested=claim in changed))
    return _in_order(claims, request)


def _in_order(claims: list[Claim], request: Request) -> list[Claim]:
    """By id, so that an entry is found by the range of its row group; but a tar archive is read from its start."""
    is_packed = cache(lambda folder: any(map(is_archive_name, PurePath(folder).parts)))
    places = {path: place for place, path in enumerate(request.files) if is_packed(path.rpartition(os.sep)[0])}
    return sorted(claims, key=lambda claim: (places.get(claim.paths[0], -1) if claim.paths else -1, claim.item))


def _refusal(path: str, request: Request) -> str | None:
    """Why a file that was found in a folder is no entry."""
    if not is_structure_file(request.files[path].path):
        return why_unread(path) or "its name is not that of a structure file"
    if is_companion(path):
        return "it accompanies an archive entry, which is read from its own file"
    return None


def _contested(claim: str, paths: list[str], stored: Stored | None, request: Request) -> Claim:
    """The latest version comes first, then the file that is stored, then mmCIF."""
    home = stored.home if stored else None
    if len(paths) > 1:
        paths = sorted(paths, key=lambda path: (version_of(path), path == home, _is_cif(path)), reverse=True)
    if home is None or home in paths or version_of(paths[0]) > version_of(home):
        return Claim(claim, paths, stored=stored)
    if file_status(home):
        return Claim(claim, paths, taken(claim, home), stored)
    if request.prune:
        return Claim(claim, paths, stored=stored)
    return Claim(claim, paths, f"{taken(claim, home)}, or pass --prune to replace that missing file's entry", stored)


def _is_cif(path: str) -> bool:
    return "cif" in path[-9:].lower()

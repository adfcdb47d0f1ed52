"""Which files have gone, and whether so many can have been meant to."""

import os
from collections.abc import Callable, Sequence
from pathlib import PurePath

from qsdb.errors import InputError
from qsdb.files import file_status
from qsdb.ids import printable
from qsdb.ingest.request import Request
from qsdb.ingest.stages.entries.moves import Stored

MAX_REMOVED = 100  # the archive withdraws about ten entries a week
MAX_REMOVED_SHARE = 1 / 3


def gone_test(request: Request) -> Callable[[str], bool]:
    """Whether a path has gone from the folders given, or from those of the files given."""
    given = [printable(path) for path in request.paths]
    parents = {str(PurePath(path).parent) for path in given if path in request.files}
    folders = tuple(path + os.sep for path in given if path not in request.files)

    def is_gone(path: str) -> bool:
        if path in request.files:
            return False
        is_within = path.startswith(folders) or path.rpartition(os.sep)[0] in parents
        return is_within and not (os.path.lexists(path) or file_status(path))

    return is_gone


def check_removal(lost: Sequence[Stored], stored: Sequence[Stored], request: Request) -> None:
    """Refuse to prune what looks like a failed copy or a missing disk, unless the user has allowed that many."""
    count = sum(each.entry_count for each in lost)
    total = sum(each.entry_count for each in stored)
    if request.max_removed is not None:
        cause = f"--max-removed is {request.max_removed:,}" if count > request.max_removed else None
    else:
        cause = _accident(lost, count, total, request)
    if cause:
        raise InputError(
            f"nothing was pruned: the files of {count:,} of the {total:,} entries have gone, such as {lost[0].home}, "
            f"and {cause}. If they are all meant to go, add --max-removed {count}"
        )


def _accident(lost: Sequence[Stored], count: int, total: int, request: Request) -> str | None:
    for each in lost:
        for folder in map(str, PurePath(each.home).parents):
            if folder in request.files:  # listed as a file, so it could not be entered
                return f"{folder} is a dangling link or a damaged archive"
    if count > max(1, min(MAX_REMOVED, MAX_REMOVED_SHARE * total)):
        return "that looks like an unfinished copy or a disk that is not mounted"
    return None

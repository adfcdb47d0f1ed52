"""What a build is asked to do, and the files that it is given."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from qsdb.errors import InputError
from qsdb.files import PathLike, file_status, files_under
from qsdb.ids import printable

if TYPE_CHECKING:
    from qsdb.structure.boundaries import Breaks

_ALIGNMENT = re.compile(r"[^.].*\.(a3m|a2m|afa|fasta|fas|fa|faa|sto|stk|stockholm|aln|psicov)(\.gz)?", re.IGNORECASE)


class File(NamedTuple):
    path: str  # as the system spells it
    size: int
    modified_ns: int


Files = Mapping[str, File]  # by their paths as the database spells them


@dataclass(frozen=True)
class Request:
    db: Path = Path()  # where the finished database goes
    paths: Sequence[Path] = ()  # as given
    files: Files = field(default_factory=dict)  # under them
    prune: bool = False
    max_removed: int | None = None
    breaks: "Breaks | None" = None
    interfaces: bool = False
    alignments: Files = field(default_factory=dict)
    sequence_db: File | None = None
    jobs: int = 1
    progress: bool = False

    @property
    def evolution(self) -> bool:
        return bool(self.alignments or self.sequence_db)


def absolute(path: PathLike) -> Path:
    """Folders' links are resolved, but not a file's own, whose name is its id."""
    path = Path(path).expanduser()
    return path.resolve() if path.is_dir() else path.parent.resolve() / path.name


def structure_listing(paths: Sequence[Path], database: Path, *, prune: bool) -> Files:
    """Every file under the paths but for the database's own."""
    files: dict[str, File] = {}
    unpruned = "; nothing was pruned, in case it is not mounted" if prune else ""
    for path in paths:
        if file_status(path) is None:
            raise InputError(f"there is no file or folder {path}{unpruned}")
        files |= _listing(file for file in files_under(path) if not f"{file}.".startswith(f"{database}."))
    if not files:
        raise InputError(f"there are no files in {', '.join(map(str, paths)) or 'an empty list of paths'}{unpruned}")
    return files


def alignment_listing(path: Path) -> Files:
    if not path.exists():
        raise InputError(f"there is no file or folder {path}")
    if path.is_file():
        return _listing([path])
    if files := _listing(file for file in files_under(path) if _ALIGNMENT.fullmatch(file.name)):
        return files
    raise InputError(f"{path} holds no alignments: files named .a3m, .fasta, .sto or .aln, gzipped or not")


def sequence_database(path: Path) -> File:
    if not path.is_file():
        raise InputError(f"there is no FASTA file {path}")
    return _file(path)


def _listing(paths: Iterable[Path]) -> dict[str, File]:
    return {printable(path): _file(path) for path in paths}


def _file(path: Path) -> File:
    return File(str(path), *file_status(path) or (0, 0))  # a link may lead nowhere

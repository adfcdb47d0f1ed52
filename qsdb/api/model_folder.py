"""The folder that a training writes."""

import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from qsdb.files import PathLike
from qsdb.outputs import check_unused


def prepare_folder(output: PathLike, names: Sequence[str], *, overwrite: bool) -> Path:
    """Refuse before a long training what could not be written after it."""
    folder = Path(output).expanduser()
    check_unused(*(folder / name for name in names), overwrite=overwrite)
    folder.mkdir(parents=True, exist_ok=True)
    return folder


@contextmanager
def filling(folder: Path, names: Sequence[str], *, overwrite: bool) -> Iterator[Path]:
    """A scratch folder. If the block succeeds, its files take the place of all those names, so no two runs mix."""
    with tempfile.TemporaryDirectory(prefix=".qsdb-", dir=folder) as scratch:
        yield Path(scratch)
        check_unused(*(folder / name for name in names), overwrite=overwrite)
        for name in names:
            if Path(scratch, name).exists():
                Path(scratch, name).replace(folder / name)
            else:
                (folder / name).unlink(missing_ok=True)

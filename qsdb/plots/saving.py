"""Writing a figure to a file that is whole or absent."""

from pathlib import Path

from matplotlib.figure import Figure

from qsdb.errors import InputError
from qsdb.files import PathLike
from qsdb.outputs import replacing

FORMATS = ("png", "svg", "pdf")


def save(figure: Figure, path: PathLike, *, overwrite: bool = False) -> None:
    kind = Path(path).suffix[1:].lower()
    if kind not in FORMATS:
        raise InputError(f"cannot draw {path}; end its name with one of: {', '.join('.' + each for each in FORMATS)}")
    with replacing(path, overwrite=overwrite) as scratch:
        figure.savefig(scratch, format=kind, dpi=130)

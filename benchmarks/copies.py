"""Larger inputs, made of renamed and perturbed copies of real entries."""

import numpy as np
from isal import igzip

from benchmarks.common import DATA, SCRATCH
from qsdb.files import read_bytes
from qsdb.ids import entry_id_of

MUTATIONS = {1: (b" MET ", b" LEU "), 4: (b" TRP ", b" PHE "), 7: (b" CYS ", b" SER ")}  # by copy number, modulo 10


def perturbed(source, numbers):
    """Gzipped copies of a file. Each coordinate gets random last digits, and three copies in ten are mutated."""
    data = read_bytes(source)
    start, stop = data.find(b"\nATOM "), data.rfind(b"\nATOM ")
    text = np.frombuffer(data, np.uint8)
    points = start + np.flatnonzero(text[start:stop] == ord("."))
    is_digit = text[points[:, None] + np.arange(1, 5)] - ord("0") < 10
    points = points[is_digit[:, :3].all(axis=1) & ~is_digit[:, 3]]
    for number in numbers:
        copy, rng = text.copy(), np.random.default_rng(number)
        for decimal in (2, 3):
            copy[points + decimal] = rng.integers(ord("0"), ord("9") + 1, len(points))
        mutation = MUTATIONS.get(number % 10)
        yield igzip.compress(copy.tobytes().replace(*mutation) if mutation else copy.tobytes(), 2)


def copies(name, sources, numbers):
    """A folder of copies, made once."""
    folder = SCRATCH / name
    if not (folder / ".done").exists():
        folder.mkdir(parents=True, exist_ok=True)
        for source in sources:
            for number, content in zip(numbers, perturbed(source, numbers), strict=True):
                (folder / f"{entry_id_of(source)}_{number}{''.join(source.suffixes)}").write_bytes(content)
        (folder / ".done").touch()
    return folder


def archive_files():
    return sorted((DATA / "archive").glob("*/*.gz"))

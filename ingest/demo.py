"""The bundled sample."""

import shutil
from pathlib import Path

import qsdb
from qsdb.errors import InputError
from qsdb.files import PathLike
from qsdb.ingest.build import build
from qsdb.store.connection import Database, database_path

SAMPLE = Path(qsdb.__file__).parent / "data"
FOLDER = "qsdb-sample"


def demo(*, db: PathLike | None = None, jobs: int | None = None, progress: bool = False) -> Database:
    """Copy the bundled entries into `qsdb-sample` beside the database, build it from them, and open it."""
    path = database_path(db)
    files = {path.parent / FOLDER / file.name: file for file in sorted(SAMPLE.glob("*.gz"))}
    if path.exists():
        with Database(path) as existing:
            sources = {Path(source).parts[-2:] for source in existing.sql("select source from entries")["source"]}
        if not sources & {copy.parts[-2:] for copy in files}:
            raise InputError(f"{path} holds other entries than the sample; name a new file with --db")
    for copy, file in files.items():
        if not copy.exists():
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(file, copy)
    build(files, db=path, jobs=jobs, progress=progress)
    return Database(path)

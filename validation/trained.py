"""One run of `qsdb train classifier` on all the large data, which made the shipped models."""

from pathlib import Path

import polars as pl

import qsdb
from benchmarks.common import DATA, whole_db
from benchmarks.kept import kept_folder, source_digest

SET_ASIDE = 0  # the fold, a fifth of the families, on which no choice of feature or setting was made


def table(path: Path) -> pl.DataFrame:
    texts = dict.fromkeys(("entry_id", "assembly", "qsbio_assemblies"), pl.String)
    return pl.read_csv(path, separator="\t", quote_char=None, schema_overrides=texts, infer_schema_length=None)


def trained_folder() -> Path:
    folder = kept_folder("classifier", source_digest())
    if not (folder / "assemblies.tsv").exists():
        varied = table(DATA / "varied.tsv").select("entry_id", assembly=pl.col("qsbio_assemblies").str.split(","))
        listed = [table(DATA / "qsbio.tsv").select("entry_id", "assembly"), varied.explode("assembly").drop_nulls()]
        pl.concat(listed).write_csv(trusted := folder / "trusted.tsv", separator="\t")
        labels = DATA / "interfaces.tsv"
        qsdb.train_classifier(labels, output=folder, db=whole_db(), assemblies=trusted, method="xray", overwrite=True)
    return folder


if __name__ == "__main__":
    print(trained_folder())

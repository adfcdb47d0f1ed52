"""Matching what a user types with the names of proteins and of their organisms."""

import difflib
import re
from collections.abc import Iterable

import polars as pl

MIN_PART = 3  # letters
# Any other part of a word may be a gene's symbol: TP53 is not TP53RK, nor ABL a probable kinase.
_SAFE_PART = r"^\p{L}{5,}$"

_SPELLINGS = {"haem": "hem", "sulph": "sulf", "α": " alpha ", "β": " beta ", "γ": " gamma ", "δ": " delta "}  # noqa: RUF001
_SUBUNIT = r"\b(\w+[ -](chain|subunit)\W*$|(chain|subunit) \w+\W*$)"
_FILLERS = ["of", "from", "the"]
_COMMON_NAMES = {
    "homo sapiens": "human",
    "mus musculus": "mouse murine",
    "rattus": "rat",
    "bos taurus": "cow bovine cattle",
    "sus scrofa": "pig porcine",
    "equus caballus": "horse equine",
    "ovis aries": "sheep ovine",
    "oryctolagus": "rabbit",
    "physeter": "sperm whale",
    "gallus": "chicken hen",
    "meleagris": "turkey",
    "xenopus": "frog",
    "danio": "zebrafish",
    "drosophila": "fruit fly",
    "caenorhabditis": "worm",
    "saccharomyces": "yeast",
    "human immunodeficiency virus": "hiv hiv1 hiv2",
    "severe acute respiratory syndrome": "sars cov",
    "phage": "bacteriophage phage",
    "escherichia virus": "bacteriophage phage",
}


def index_names(names: pl.DataFrame) -> pl.DataFrame:
    """Add each row's `source`, which is what its `organism` may be called, and `text`, which is its `name` and that."""
    organism = pl.col("organism").str.to_lowercase()
    common = [pl.when(organism.str.contains(key)).then(pl.lit(known)) for key, known in _COMMON_NAMES.items()]
    initial = organism.str.slice(0, 1)  # E. coli
    source = pl.concat_str(organism, initial, *common, separator=" ", ignore_nulls=True)
    sources = names.select("organism").unique().with_columns(source=source)
    rows = names.filter(pl.col("name") != "").join(sources, on="organism", how="left", nulls_equal=True)
    return rows.with_columns(text=_plain(pl.col("name")) + " " + pl.col("source"))


def match_organisms(organisms: Iterable[str], text: str) -> list[str]:
    """Those that a common name, such as human, or the start of a scientific one, such as E. coli, stands for."""
    words = re.findall(r"\w+", text.lower())
    if known := [key for key, common in _COMMON_NAMES.items() if words and set(words) <= set(common.split())]:
        return [name for name in organisms if any(key in name.lower() for key in known)]
    found = []
    for name in organisms:
        own = re.findall(r"\w+", name.lower())[: len(words)]
        if own and words in (own, [own[0][0], *own[1:]]) and len("".join(words)) >= MIN_PART:
            found.append(name)
    return found


def match_names(index: pl.DataFrame, text: str, *, whole: bool = False) -> pl.DataFrame:
    """The rows that `text` is the whole name of; or else, unless `whole`, whole words of; or else part of.

    A whole name may gain or lose its organism, and lose its subunit: `Human hemoglobin alpha chain` is `hemoglobin`.
    """
    found = _matches(index, text, whole)
    return found.filter(pl.col("missing").list.eval(pl.element().str.contains(_SAFE_PART)).list.all())


def _matches(index: pl.DataFrame, text: str, whole: bool = False) -> pl.DataFrame:
    """With the words that are `missing` from each, but for being part of a longer one."""
    words = _split(text)
    if len("".join(words)) < MIN_PART:
        return index.clear().with_columns(missing=pl.lit([], pl.List(pl.String)))
    found = index.filter(pl.col("text").str.contains(word, literal=True) for word in words)
    name = _plain(pl.col("name"))
    missing = pl.lit(words, pl.List(pl.String)).list.set_difference(_words(pl.col("text")))
    found = found.filter(name.str.contains_any(words)).with_columns(missing=missing)  # an organism alone is no name
    whole_words = found.filter(pl.col("missing").list.len() == 0)
    core = _words(name.str.replace(_SUBUNIT, "")).list.set_difference(_words(pl.col("source")))
    whole_name = whole_words.filter(core.list.set_difference(words).list.len() == 0)
    if whole or len(whole_name):
        return whole_name
    if len(whole_words):
        return whole_words
    return found.filter(pl.col("missing").list.eval(pl.element().str.len_chars()).list.min() >= MIN_PART)


def near_names(index: pl.DataFrame, text: str, count: int = 3) -> list[str]:
    """Names that have the words within theirs, or that match once each word is put right; the shortest first."""
    known = index.select(_words(pl.col("text")).explode().drop_nulls().unique())["text"].to_list()
    mended = [near for word in _split(text) for near in difflib.get_close_matches(word, known, 1, cutoff=0.8)]
    names = _matches(index, text)["name"].to_list() or match_names(index, " ".join(mended))["name"].to_list()
    spellings = {name.lower(): name for name in sorted(names)}
    return sorted(spellings.values(), key=len)[:count]


def _split(text: str) -> list[str]:
    return pl.select(_words(_plain(pl.lit(text)))).item().to_list()


def _plain(text: pl.Expr) -> pl.Expr:
    return text.str.to_lowercase().str.replace_many(_SPELLINGS)


def _words(plain: pl.Expr) -> pl.Expr:
    return plain.str.extract_all(r"[\p{L}\d]+").list.set_difference(_FILLERS)

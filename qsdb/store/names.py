"""Matching what a user types with the names of proteins and of their organisms."""

import difflib

import polars as pl

MIN_PART = 3  # letters; a shorter word must be a whole word of the name

_SPELLINGS = {"haem": "hem", "sulph": "sulf", "α": " alpha ", "β": " beta ", "γ": " gamma ", "δ": " delta "}  # noqa: RUF001
_SUBUNIT = r"(?i)\b(\w+[ -](chain|subunit)\W*$|(chain|subunit) \w+\W*$)"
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
    """Add the `words` of each row's `name`; `all_words`, with those of its `organism`; and its `core_words`.

    The core of `Human hemoglobin alpha chain` is `hemoglobin`.
    """
    organisms = names.select("organism").unique().with_columns(text=pl.col("organism").str.to_lowercase())
    text = pl.col("text")
    common = (pl.when(text.str.contains(key, literal=True)).then(pl.lit(known)) for key, known in _COMMON_NAMES.items())
    initial = text.str.slice(0, 1)  # E. coli
    sources = organisms.select(
        "organism", source=pl.concat_str(text, initial, *common, separator=" ", ignore_nulls=True)
    )
    rows = names.filter(pl.col("name") != "").join(sources, on="organism", how="left")
    whole = pl.concat_str("name", "source", separator=" ", ignore_nulls=True)
    core = _words(pl.col("name").str.replace(_SUBUNIT, "")).list.set_difference(_words(pl.col("source").fill_null("")))
    return rows.with_columns(
        words=_words(pl.col("name")).list.join(" "), all_words=_words(whole).list.join(" "), core_words=core
    )


def match_names(index: pl.DataFrame, text: str) -> pl.DataFrame:
    """The rows that `text` is the whole name of, perhaps with the organism; or else whole words of; or else part of."""
    words = _split(text)
    if len("".join(words)) < MIN_PART:
        return index.clear()
    padded = " " + pl.col("all_words") + " "
    parts = (word if len(word) >= MIN_PART else f" {word} " for word in words)
    holding = index.filter(padded.str.contains(part, literal=True) for part in parts)
    # An organism alone names no protein.
    holding = holding.filter(pl.col("words").str.contains_any(words))
    whole_words = holding.filter(padded.str.contains(f" {word} ", literal=True) for word in words)
    whole_name = whole_words.filter(pl.col("core_words").list.set_difference(words).list.len() == 0)
    return next((rows for rows in (whole_name, whole_words) if len(rows)), holding)


def near_names(index: pl.DataFrame, text: str, count: int = 3) -> list[str]:
    """Names that match once each word is put right, the shortest first."""
    known = index["all_words"].str.split(" ").explode().drop_nulls().unique().to_list()
    mended = [near for word in _split(text) for near in difflib.get_close_matches(word, known, 1, cutoff=0.8)]
    names = match_names(index, " ".join(mended))["name"]
    spellings = {name.lower(): name for name in sorted(names)}
    return sorted(spellings.values(), key=len)[:count]


def _split(text: str) -> list[str]:
    return pl.select(_words(pl.lit(text))).item().to_list()


def _words(text: pl.Expr) -> pl.Expr:
    words = text.str.to_lowercase().str.replace_many(_SPELLINGS).str.extract_all(r"[\p{L}\d]+")
    return words.list.set_difference(_FILLERS)

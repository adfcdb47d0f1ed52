"""The sequence of a UniProt accession, as far as the stored chains show it."""

from collections import defaultdict
from collections.abc import Collection

from qsdb.errors import InputError
from qsdb.store.connection import Database
from qsdb.templates.patchwork import Stretch, piece_together


def load_sequences(database: Database, accessions: Collection[str]) -> dict[str, str]:
    """Of the known ones, in UniProt's numbering, with X where no chain has the residue. P06213-2 is an isoform."""
    if database.format == 1:
        raise InputError(f"{database.path} was built before qsdb stored accessions; `qsdb build` will add them")
    stretches: dict[str, dict[int | None, list[Stretch]]] = defaultdict(lambda: defaultdict(list))
    ids = sorted({each.partition("-")[0] for each in accessions})
    for row in database.query("templates/stretches", {"ids": ids}).iter_rows(named=True):
        originals = {each["position"]: each["original"] for each in row["substitutions"]}
        places = range(row["chain_start"], min(row["chain_end"], len(row["sequence"])) + 1)
        residues = "".join(originals.get(place) or row["sequence"][place - 1] for place in places).upper()
        stretch = Stretch(residues, row["uniprot_start"], row["uniprot_end"], row["entries"])
        stretches[row["accession"]][row["isoform"]].append(stretch)
    sequences = {}
    for name in sorted(accessions):
        accession, _, isoform = name.partition("-")
        by_isoform, wanted = stretches[accession], int(isoform) if isoform else None
        if by_isoform and wanted in (None, 1, *by_isoform):
            chosen = by_isoform.get(wanted) or by_isoform.get(None) or max(by_isoform.values(), key=len)
            sequences[name] = piece_together(chosen)
    return sequences

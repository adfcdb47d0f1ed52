"""Telling the protein under study from those fused to it, and sharing out a chimera's names."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from qsdb.structure.references import Molecule, Organism, Reference

MIN_DOMAIN = 40  # residues; fewer are a tag, a linker or a grafted loop


class Carrier(NamedTuple):
    """A protein that is fused to others to express, fold, see or crystallise them."""

    name: str
    other_names: str  # a pattern
    words: str  # from its sequence: carriers go under many accessions, and one word survives most mutants


CARRIERS = (
    Carrier("Maltose-binding protein", "malto|mbp", "LVIWINGDKG YPIAVEALSL AMTINGPWAW"),
    Carrier("T4 lysozyme", "lysozyme|endolysin|t4l", "LRLKIYKDTE LINMVFQMGE RWYNQTPNRA"),
    Carrier("Soluble cytochrome b562", "b.?562|bril", "LNDNLKVIEK ALTKMRAAAL LVGQIDDALK"),
    Carrier("Glutathione S-transferase", "glutathione|gst", "GYWKIKGLVQ YYIDGDVKLT"),
    Carrier("Green fluorescent protein", "fluorescent|[gyc]fp", "TGVVPILVEL TGKLPVPWPT QNTPIGDGPV"),
    Carrier("Red fluorescent protein", "fluorescent|rfp|cherry", "GEGEGRPYEG KGGPLPFAWD"),
    Carrier("SUMO", "sumo|smt3|ubiquitin", "DGSSEIFFKI RLMEAFAKRQ DSSEIHFKVK DGSVVQFKIK"),
    Carrier("Thioredoxin", "thioredoxin|trx", "ADGAILVDFW KLNIDQNPGT"),
    Carrier("Protein G, B1 domain", "protein g|gb1", "LNGKTLKGET WTYDDATKTF"),
    Carrier("Rubredoxin", "rubredoxin", "GYIYNPEDGD KDIPDDWVCP"),
    Carrier("Flavodoxin", "flavodoxin", "GSTTGNTEYT WGDDSIELQD"),
    Carrier("Glycogen synthase", "glycogen|glga|pgs", "MFIGRFDRGQ FVIIPSYFEP"),
    Carrier("GCN4 leucine zipper", "gcn4|general control|zipper", "QLEDKVEELL YHLENEVARL QIEDKIEEIL YHIENEIARI"),
    Carrier("Fibritin foldon", "fibritin|foldon", "EAPRDGQAYV RKDGEWVLLS"),
)

_BETWEEN_NAMES = (r"(?<!\d),|,(?!\d)", "/", " - ", "(?i) and ")  # in the order in which they are tried
_CHIMERA = re.compile(r"^(chimer\w+|fusion)( protein)? of |[ ,]*\b(chimer\w+|fusion)( protein| construct)?$", re.I)


def find_partners(sequence: str, references: Sequence[Reference], unreferenced: int) -> dict[str, Carrier | None]:
    """The accessions in a chain that are fusion partners, each with its carrier if it is a usual one.

    `unreferenced` counts the residues that are neither in UniProt nor a tag, such as those of a designed protein.
    """
    accessions = {reference.accession for reference in references}
    has_unnamed_protein = unreferenced >= MIN_DOMAIN
    if len(accessions) + has_unnamed_protein < 2:
        return {}
    partners: dict[str, Carrier | None] = {}
    for before, middle, after in zip(references, references[1:], references[2:], strict=False):
        if _is_inserted(before, middle, after):
            partners[middle.accession] = None
    inserted = set(partners)
    for reference in references:
        stretch = sequence[reference.start : reference.stop]
        for carrier in CARRIERS:
            if any(word in stretch for word in carrier.words.split()):
                partners[reference.accession] = carrier
    if len(partners) == len(accessions) and not has_unnamed_protein:  # something must be the protein
        return {accession: partners[accession] for accession in inserted if len(inserted) < len(accessions)}
    return partners


def share_names(
    description: str, references: Sequence[Reference], partners: dict[str, Carrier | None]
) -> dict[str, str]:
    """A name for each accession. A chimera's description lists its parts in order, or else names them all."""
    names = {accession: carrier.name for accession, carrier in partners.items() if carrier}
    others = list(dict.fromkeys(each.accession for each in references if each.accession not in names))
    of_carriers = [re.compile(carrier.other_names, re.IGNORECASE) for carrier in partners.values() if carrier]
    shared = description
    for separator in _BETWEEN_NAMES:
        parts = list(dict.fromkeys(part.strip() for part in re.split(separator, _CHIMERA.sub("", description))))
        own = [part for part in parts if part and not any(pattern.search(part) for pattern in of_carriers)]
        if len(own) == len(others):
            return names | dict(zip(others, own, strict=True))
        if 0 < len(own) < len(parts):
            shared = ", ".join(own)
            break
    return names | dict.fromkeys(others, shared)


def share_organisms(
    molecule: Molecule, references: Sequence[Reference], partners: dict[str, Carrier | None]
) -> dict[str, Organism]:
    """The organism of each accession for which the header settles it."""
    found = {}
    for reference in references:
        middle = (reference.start + reference.stop) // 2
        covering = {each[:2] for each in molecule.organisms if each.span and middle in each.span}
        if len(covering) == 1:
            found[reference.accession] = Organism(*covering.pop())
    listed = [Organism(*each) for each in dict.fromkeys(each[:2] for each in molecule.organisms)]
    if len(listed) > 1 and found:
        return found
    groups: dict[str, list[str]] = {}
    for reference in references:
        groups.setdefault(_species(reference) or reference.accession, []).append(reference.accession)
    if len(listed) < len(groups):  # the partners' are the ones that go unsaid
        groups = {species: group for species, group in groups.items() if not set(group) <= set(partners)}
    if len(listed) != len(groups):
        return {}
    return {accession: each for each, group in zip(listed, groups.values(), strict=True) for accession in group}


def _is_inserted(before: Reference, middle: Reference, after: Reference) -> bool:
    """A foreign domain in a loop. A piece swapped in from a homologue carries on the numbering instead."""
    if not before.accession == after.accession != middle.accession or middle.stop - middle.start < MIN_DOMAIN:
        return False
    if _species(middle) and _species(middle) == _species(before):
        return False
    if before.uniprot_end is None or middle.uniprot_start is None or after.uniprot_start is None:
        return True
    replaced = after.uniprot_start - before.uniprot_end
    is_in_place = abs(middle.uniprot_start - before.uniprot_end) < MIN_DOMAIN
    return not (is_in_place and abs(replaced - (middle.stop - middle.start)) < MIN_DOMAIN)


def _species(reference: Reference) -> str:
    """UniProt's code, such as HUMAN."""
    return reference.entry_name.partition("_")[2]

"""Which proteins an entry's chains are, how they were changed, and the pH: all from the file's own header."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from qsdb.structure.fusions import find_partners, share_names, share_organisms
from qsdb.structure.model import Chain
from qsdb.structure.mutations import Mutation, find_mutations
from qsdb.structure.references import Organism, Origin, Reference

_WRAPPED_NAME = re.compile(r"PROTEIN \((.+)\)")  # as entries of about 1999 have it
_UNKNOWN = Organism(None, None)


@dataclass(frozen=True)
class Protein:
    """An accession as one entry describes it. For a polyprotein, `name` and `ec` are those of the chain's part."""

    accession: str
    name: str
    organism: str | None
    taxon_id: int | None
    ec: str | None  # one number, or several with ", " between them; None in a chimera, which does not say whose it is


@dataclass(frozen=True)
class Stretch:
    """`Chain.sequence[start:stop]` is residues `uniprot_start` to `uniprot_end` of a protein, counted from 1."""

    chain_id: str
    protein: Protein
    start: int
    stop: int
    uniprot_start: int | None
    uniprot_end: int | None
    isoform: int | None  # where the numbers are an isoform's: 2 for P06213-2
    is_fusion_partner: bool


@dataclass(frozen=True)
class Identity:
    stretches: tuple[Stretch, ...] = ()  # by chain, then by position; a chain with no accession has none
    mutations: tuple[Mutation, ...] = ()
    ph: float | None = None  # of the crystal's growth, or of the sample


def identify(origins: Iterable[tuple[Chain, Origin | None]], ph: float | None) -> Identity:
    """A chain with no accession, such as a copy in an assembly file, takes that of one with the same sequence."""
    origins = list(origins)
    twins = {chain.sequence: each for chain, each in origins if each and each.references and chain.sequence.strip("X")}
    stretches: list[Stretch] = []
    mutations: list[Mutation] = []
    for chain, own in origins:
        origin = own if own and own.references else twins.get(chain.sequence)
        if origin and (references := _within(origin, len(chain.sequence))):
            origin = Origin(origin.molecule, references, origin.differences)
            changes = find_mutations(chain.chain_id, chain.sequence, origin)
            stretches += _stretches(chain, origin, changes)
            mutations += changes
    return Identity(tuple(stretches), tuple(mutations), ph)


def _within(origin: Origin, length: int) -> tuple[Reference, ...]:
    """The references in order, each once, and cut to the sequence: some give the range of the whole protein."""
    references = origin.references
    if len(references) == 1 and _uniprot_length(references[0]) == length and _is_ungapped(origin):
        # The authors' numbers of the ends are often wrong, or lack their insertion codes.
        return (Reference(0, length, *references[0][2:]),)
    kept = {}
    for each in references:
        if each.start < 0 or each.stop > length:
            each = _cut(each, max(each.start, 0), min(each.stop, length))
        if each.start < each.stop:
            kept[each.start, each.stop, each.accession] = each
    return tuple([kept[key] for key in sorted(kept)])


def _uniprot_length(reference: Reference) -> int | None:
    if reference.uniprot_start is None or reference.uniprot_end is None:
        return None
    return reference.uniprot_end - reference.uniprot_start + 1


def _is_ungapped(origin: Origin) -> bool:
    return all(each.residue and each.original for each in origin.differences)


def _cut(reference: Reference, start: int, stop: int) -> Reference:
    first, last = reference.uniprot_start, reference.uniprot_end
    if first is not None and last is not None and _uniprot_length(reference) == reference.stop - reference.start:
        first += start - reference.start
        last -= reference.stop - stop
    return reference._replace(start=start, stop=stop, uniprot_start=first, uniprot_end=last)


def _stretches(chain: Chain, origin: Origin, changes: list[Mutation]) -> list[Stretch]:
    molecule, references, _ = origin
    explained = sum([each.stop - each.start for each in references])
    explained += sum([len(each.residues) for each in changes if not each.original])
    partners = find_partners(chain.sequence, references, len(chain.sequence) - explained)
    wrapped = _WRAPPED_NAME.fullmatch(molecule.name)
    name = wrapped[1] if wrapped else molecule.name
    accessions = {each.accession for each in references}
    is_chimera = len(accessions) > 1 or bool(partners)
    names = share_names(name, references, partners) if is_chimera else dict.fromkeys(accessions, name)
    if is_chimera or len(molecule.organisms) != 1:
        organisms = share_organisms(molecule, references, partners)
    else:
        organisms = dict.fromkeys(accessions, molecule.organisms[0])
    ec = None if is_chimera or not molecule.ec else ", ".join(molecule.ec.replace(",", " ").split())
    stretches = []
    for start, stop, accession, isoform, first, last, _ in references:
        organism = organisms.get(accession, _UNKNOWN)
        protein = Protein(accession, names[accession], organism.name, organism.taxon_id, ec)
        stretches.append(Stretch(chain.chain_id, protein, start, stop, first, last, isoform, accession in partners))
    return stretches

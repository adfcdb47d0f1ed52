"""Identity and conditions from PDB format: DBREF, SEQADV, COMPND, SOURCE and the remarks on the experiment."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

from qsdb.structure.identity import Identity, identify
from qsdb.structure.model import Chain
from qsdb.structure.references import (
    Difference,
    Molecule,
    Numbering,
    Origin,
    Reference,
    choose_ph,
    find_accession,
    integer,
    organisms_of,
)

_KEYS = {"MOL_ID", "MOLECULE", "CHAIN", "EC", "MUTATION", "ORGANISM_SCIENTIFIC", "ORGANISM_TAXID"}
# X-rays, NMR, neutrons, electron diffraction and electron microscopy.
_PH = re.compile(rb"\nREMARK 2(?:00|10|30|40|45) +PH +:(.{0,25})")


def pdb_identity(header: bytes, chains: Sequence[Chain]) -> Identity:
    """Of the chains that were read from a file. `header` must hold its DBREF and SEQADV records."""
    width = 72 if header[62:66] == header[72:76] != b"    " else 80  # before 1997, lines ended in the id and a number
    header = b"\n" + header  # any record may be the first
    start = header.find(b"\nDBREF")
    if start < 0:
        return Identity(ph=_ph(header))
    references = _by_chain(_lines(header, b"\nDBREF", start), 12)
    differences = _by_chain(_lines(header, b"\nSEQADV", start), 16)
    molecules = _molecules(header, width)

    def origin(chain: Chain) -> Origin | None:
        name = chain.auth_chain_id
        if name not in references:
            return None
        numbering = Numbering(chain)
        found = tuple(_references(references[name], numbering))
        changes = tuple(_differences(differences[name], numbering)) if found else ()
        return Origin(molecules.get(name) or Molecule(chain.description), found, changes)

    return identify(((chain, origin(chain)) for chain in chains), _ph(header))


def _lines(header: bytes, record: bytes, start: int = 0) -> list[str]:
    """The first run of lines of one record, whose name is given with the line end before it."""
    start = header.find(record, start)
    run = re.compile(rb"(?:%b.*)+" % record).match(header, start) if start >= 0 else None
    return run[0][1:].decode(errors="replace").splitlines() if run else []


def _by_chain(lines: list[str], column: int) -> dict[str, list[str]]:
    grouped = defaultdict(list)
    for line in lines:
        grouped[line[column - 1 : column + 1].strip()].append(line.ljust(80))
    return grouped


def _references(lines: list[str], numbering: Numbering) -> Iterator[Reference]:
    """DBREF1 and DBREF2 are one DBREF whose codes are too long for it."""
    for line, following in zip(lines, [*lines[1:], ""], strict=True):
        if line.startswith("DBREF "):
            code, name, uniprot_start, uniprot_end = line[33:41], line[42:54], line[55:60], line[62:67]
        elif line.startswith("DBREF1") and following.startswith("DBREF2"):
            code, name, uniprot_start, uniprot_end = following[18:40], line[47:67], following[45:55], following[57:67]
        else:
            continue
        accession = find_accession(code.strip(), name.strip())
        first, last = integer(line[14:18]), integer(line[20:24])
        if accession and first is not None and last is not None:
            start = numbering.position(first, line[18])
            stop = numbering.position(last, line[24], is_end=True) + 1
            yield Reference(start, stop, *accession, integer(uniprot_start), integer(uniprot_end), name.strip())


def _differences(lines: list[str], numbering: Numbering) -> Iterator[Difference]:
    position = last_number = None
    for line in lines:
        residue, original = line[12:15].strip(), line[39:42].strip()
        number = integer(line[18:22]) if residue else None
        if number is None:
            position = None
        elif not original and position is not None and _follows(last_number, number):
            position += 1  # tags are most of these records, and mostly unobserved
        else:
            position = numbering.position(number, line[22])
        last_number = None if original else number
        accession = line[29:39].strip().partition("-")[0]
        yield Difference(position, residue, original, integer(line[43:48].strip()), accession, line[49:70].strip())


def _follows(last: int | None, number: int) -> bool:
    """Residues with insertion codes share a number, and many authors skip 0."""
    return last == number - 1 or last == number or (last, number) == (-1, 1)


def _molecules(header: bytes, width: int) -> dict[str, Molecule]:
    """By chain id."""
    fields: dict[str, dict[str, str]] = defaultdict(dict)
    for record in (b"\nCOMPND", b"\nSOURCE"):
        # A line that ends in a hyphen is continued with no space.
        text = "\n".join([line[10:width].strip() for line in _lines(header, record)])
        molecule_id = ""
        for field in text.replace("-\n", "-").replace("\n", " ").split(";"):
            key, _, value = field.partition(":")
            key = key.strip()
            if key not in _KEYS:
                continue
            value = value.strip()
            if key == "MOL_ID":
                molecule_id = value
            elif key.startswith("ORGANISM") and key in fields[molecule_id]:  # one for each fragment of a chimera
                fields[molecule_id][key] += f", {value}"
            else:
                fields[molecule_id].setdefault(key, value)
    molecules = {}
    for own in fields.values():
        organisms = tuple(organisms_of(own.get("ORGANISM_SCIENTIFIC"), own.get("ORGANISM_TAXID")))
        molecule = Molecule(own.get("MOLECULE", ""), own.get("EC"), organisms, own.get("MUTATION", "NO") != "NO")
        for chain in own.get("CHAIN", "").split(","):
            molecules[chain.strip()] = molecule
    return molecules


def _ph(header: bytes) -> float | None:
    stated = [value.decode(errors="replace") for value in _PH.findall(header)]
    return choose_ph(stated, lambda: " ".join([line[11:].strip() for line in _lines(header, b"\nREMARK 280")]))

"""One colour for each protein, in every structure that is shown with it."""

import colorsys
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

from qsdb.plots.wording import readable
from qsdb.structure.model import Chain

# Orange, magenta and red are kept for what is no protein.
PROTEIN_COLOURS = (
    *("#4f93d2", "#5cb88a", "#9b84d6", "#e3c354", "#4fbfcb", "#de8f9d"),
    *("#a3c25b", "#6f7fd8", "#b99878", "#3f9e96", "#c28fcf", "#8fa6b8"),
)
NUCLEIC_ACID = "#f0a055"
LIGAND = "#e23d96"
METAL = "#d8342a"
OTHER = "#b4bac2"
OVERLAY_COLOURS = ("#4f93d2", "#e9c04a")  # of a structure, and of one that is laid on it

_GOLDEN_TURN = 0.381966
_WORD = 5  # residues
_SHARED_WORDS = 0.3  # of the shorter sequence's, as at about 80% identity


@dataclass(frozen=True)
class Molecule:
    """What a chain of amino acids is."""

    name: str
    sequence: str
    cluster: str | None = None  # its chain cluster, if it is stored

    @cached_property
    def words(self) -> set[str]:
        words = (self.sequence[k : k + _WORD] for k in range(len(self.sequence) - _WORD + 1))
        return {word for word in words if "X" not in word}

    def is_same(self, other: "Molecule") -> bool:
        """Two constructs of a protein are, and two mature chains of a polyprotein are not."""
        if self.sequence == other.sequence or (self.cluster is not None and self.cluster == other.cluster):
            return True
        return len(self.words & other.words) > _SHARED_WORDS * min(len(self.words), len(other.words))


class Palette:
    """Colours in the order in which the molecules are first met."""

    def __init__(self, molecules: Iterable[Molecule] = ()) -> None:
        self._numbers: dict[Molecule, int] = {}
        self._firsts: list[Molecule] = []
        for molecule in molecules:
            self._number(molecule)

    def colour(self, molecule: Molecule) -> str:
        number = self._number(molecule)
        if number < len(PROTEIN_COLOURS):
            return PROTEIN_COLOURS[number]
        hue = 0.14 + 0.64 * (number * _GOLDEN_TURN % 1)  # from yellow to violet
        return _hex(colorsys.hls_to_rgb(hue, 0.52 + 0.07 * (number % 3), 0.45))

    def legend(self, molecules: Iterable[Molecule]) -> dict[str, str]:
        """The name that goes with each of their colours."""
        shown: dict[str, Molecule] = {}
        for molecule in molecules:
            shown.setdefault(self.colour(molecule), molecule)
        return {colour: self._name(molecule) for colour, molecule in shown.items()}

    def _name(self, molecule: Molecule) -> str:
        """Insulin's two chains have one name, and are told apart by their lengths."""
        first = self._firsts[self._number(molecule)]
        is_shared = sum(each.name == first.name for each in self._firsts) > 1
        return f"{first.name} ({len(molecule.sequence)} aa)" if is_shared else first.name

    def _number(self, molecule: Molecule) -> int:
        if molecule not in self._numbers:
            alike = (number for known, number in self._numbers.items() if known.is_same(molecule))
            self._numbers[molecule] = next(alike, len(self._firsts))
            if self._numbers[molecule] == len(self._firsts):
                self._firsts.append(molecule)
        return self._numbers[molecule]


def molecule_of(chain: Chain) -> Molecule:
    """For a chain of a file, which is known by its sequence alone."""
    return Molecule(readable(chain.description) or f"Chain {chain.auth_chain_id}", chain.sequence)


def shaded(colour: str, amount: float) -> str:
    """Towards white, or below 0 towards black."""
    return _hex(value + amount * (1 - value if amount > 0 else value) for value in rgb(colour))


def rgb(colour: str) -> tuple[float, ...]:
    return tuple(value / 255 for value in bytes.fromhex(colour[1:]))


def _hex(values: Iterable[float]) -> str:
    return "#" + bytes(round(255 * value) for value in values).hex()

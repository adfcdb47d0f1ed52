"""An assembly as it is to be seen: coloured, centred, and turned to a viewer who looks down the z axis."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
from scipy.spatial import KDTree

from qsdb.plots import palette
from qsdb.plots.palette import Molecule, Palette, shaded
from qsdb.structure.additives import ADDITIVES
from qsdb.structure.model import Assembly, Chain, Ligand, PlacedLigands, Structure
from qsdb.structure.operators import apply, compose

MAX_LIGAND_NAME = 16  # letters; a longer one gives way to its component id

_SHADES = (0.0, 0.42, -0.22)  # of a protein's colour, which tell its copies apart
_MANY_COPIES = 24  # beyond which those of one deposited chain share a shade, as shows a capsid's lattice best
_MAX_NAMED = 6
_SAMPLED_POINTS = 20_000
_TOUCH = 4.5  # Å between atoms
_MARGIN = 6.0  # Å from a residue's Cβ to its farthest atoms


@dataclass(frozen=True, eq=False)
class Scene:
    chains: Sequence[Chain]
    ligands: Sequence[Ligand]
    assembly: Assembly  # with no chain that lacks atoms, and no crystallisation additive
    colours: Sequence[str]  # for each chain copy
    proteins: dict[str, str]  # the name that goes with each of their colours
    marked: Mapping[int, np.ndarray] = field(default_factory=dict)  # for some copies, positions in their sequences

    @cached_property
    def points(self) -> np.ndarray:
        """(N, 3): evenly sampled residues."""
        step = 1 + sum(len(self.chains[chain].cb) for chain in self.assembly.chains) // _SAMPLED_POINTS
        placed = (place(self.chains[chain].cb[::step], self.assembly.operators[own]) for chain, own in self.copies())
        return np.concatenate([each.reshape(-1, 3) for each in placed])

    @property
    def radius(self) -> float:
        """Of a sphere about the origin that holds it."""
        return float(np.linalg.norm(self.points, axis=1).max()) + _MARGIN

    @property
    def half_width(self) -> float:
        """Of a square about the origin that holds it, as it is seen."""
        return 1.02 * float(np.abs(self.points[:, :2]).max()) + _MARGIN

    @property
    def atom_count(self) -> int:
        return sum(len(self.chains[chain].xyz) for chain in self.assembly.chains)

    def copies(self) -> Iterator[tuple[int, np.ndarray]]:
        """Each deposited chain, and the indexes of its copies."""
        for chain in np.unique(self.assembly.chains).tolist():
            yield chain, np.flatnonzero(self.assembly.chains == chain)

    def moved(self, operator: np.ndarray) -> "Scene":
        ligands = tuple(PlacedLigands(compose(operator, each.operator), each.indexes) for each in self.assembly.ligands)
        operators = compose(operator, self.assembly.operators)
        return replace(self, assembly=replace(self.assembly, operators=operators, ligands=ligands))

    def with_interface(self) -> "Scene":
        """With the residues marked by which its first two copies touch."""
        pair = [self.chains[chain] for chain in self.assembly.chains[:2]]
        points = [apply(operator, each.xyz) for each, operator in zip(pair, self.assembly.operators, strict=False)]
        marked = {}
        for side, (chain, own, other) in enumerate(zip(pair, points, points[::-1], strict=True)):
            gaps = KDTree(other).query(own, distance_upper_bound=_TOUCH)[0]
            marked[side] = chain.positions[np.unique(chain.atom_residues[gaps < _TOUCH])]
        return replace(self, marked=marked)

    def facing(self) -> np.ndarray:
        """The operator that shows its broadest side, or looks down the axis of a ring that is not much longer."""
        centre = self.points.mean(axis=0)
        spreads, axes = np.linalg.eigh(np.cov((self.points - centre).T, bias=True))
        is_barrel = spreads[1] < 1.03 * spreads[0] and spreads[2] < 1.6 * spreads[1]
        x, y = axes.T[[1, 0] if is_barrel else [2, 1]]
        rotation = np.array([x, y, np.cross(x, y)])
        return np.column_stack([rotation, -rotation @ centre])


def make_scene(structure: Structure, assembly: Assembly, molecules: Mapping[str, Molecule], colours: Palette) -> Scene:
    """Where it was deposited. `molecules` has what is known of some sequences."""
    chains = structure.chains
    kept = [copy for copy, chain in enumerate(assembly.chains) if len(chains[chain].cb)]
    is_shown = np.array([each.residues[0].name not in ADDITIVES for each in structure.ligands], bool)
    ligands = (PlacedLigands(operator, own[is_shown[own]]) for operator, own in assembly.ligands)
    assembly = replace(
        assembly,
        chains=assembly.chains[kept],
        operators=assembly.operators[kept],
        copy_ids=tuple(assembly.copy_ids[copy] for copy in kept),
        ligands=tuple(each for each in ligands if len(each.indexes)),
    )
    present = np.unique(assembly.chains).tolist()
    proteins = {
        k: molecules.get(chains[k].sequence) or palette.molecule_of(chains[k])
        for k in present
        if not chains[k].nucleotides
    }
    base = [colours.colour(proteins[k]) if k in proteins else palette.NUCLEIC_ACID for k in assembly.chains]
    return Scene(
        chains, structure.ligands, assembly, _shades(chains, assembly, base), colours.legend(proteins.values())
    )


def centring(scenes: Sequence[Scene]) -> np.ndarray:
    """The operator that brings the middle of them all to the origin."""
    points = np.concatenate([each.points for each in scenes])
    return np.column_stack([np.eye(3), -(points.min(axis=0) + points.max(axis=0)) / 2])


def legend_of(scenes: Sequence[Scene]) -> dict[str, str]:
    """What each colour stands for. A ribosome's proteins are too many to name, and only the first few are."""
    proteins = {colour: name for scene in scenes for colour, name in scene.proteins.items()}
    if len(proteins) > _MAX_NAMED:
        *named, (colour, _) = list(proteins.items())[:_MAX_NAMED]
        proteins = {**dict(named), colour: f"{len(proteins) - len(named)} other proteins"}
    others = defaultdict(set)
    for scene in scenes:
        for chain in (scene.chains[k] for k, _ in scene.copies() if scene.chains[k].nucleotides):
            others[palette.NUCLEIC_ACID].add("DNA" if chain.is_dna else "RNA")
        for ligand in (scene.ligands[k] for each in scene.assembly.ligands for k in each.indexes):
            others[ligand_colour(ligand)].add(_ligand_name(ligand))
    return proteins | {colour: _listed(sorted(names)) for colour, names in others.items()}


def ligand_colour(ligand: Ligand) -> str:
    return {"metal": palette.METAL, "glycan": palette.OTHER}.get(ligand.kind, palette.LIGAND)


def place(xyz: np.ndarray, operators: np.ndarray) -> np.ndarray:
    """(K, N, 3): points (N, 3) under each of K operators."""
    return xyz @ operators[:, :, :3].transpose(0, 2, 1) + operators[:, None, :, 3]


def _shades(chains: Sequence[Chain], assembly: Assembly, base: list[str]) -> list[str]:
    """Each copy takes the shade of its colour that lies farthest from it."""
    colours = list(base)
    for colour in set(base):
        copies = [copy for copy, own in enumerate(base) if own == colour]
        if len(copies) > _MANY_COPIES:
            shades = np.unique(assembly.chains[copies], return_inverse=True)[1] % len(_SHADES)
        else:
            middles = [chains[assembly.chains[copy]].cb.mean(axis=0) for copy in copies]
            centres = np.array([assembly.operators[k] @ [*at, 1] for k, at in zip(copies, middles, strict=True)])
            gaps = np.full((len(_SHADES) if len(copies) % 2 else 2, len(copies)), np.inf)
            shades = np.zeros(len(copies), int)
            for _ in copies:
                nearest = gaps.min(axis=0)
                turn = int(np.where(nearest > 0, nearest, np.inf).argmin())  # the neighbour of those that have one
                shades[turn] = gaps[:, turn].argmax()
                gaps[shades[turn]] = np.minimum(gaps[shades[turn]], np.linalg.norm(centres - centres[turn], axis=1))
        variants = [shaded(colour, amount) for amount in _SHADES]
        for copy, shade in zip(copies, shades, strict=True):
            colours[copy] = variants[shade]
    return colours


def _ligand_name(ligand: Ligand) -> str:
    if ligand.kind == "glycan":
        return "glycans"
    is_plain = 0 < len(ligand.name) <= MAX_LIGAND_NAME and not any(map(str.isdigit, ligand.name))
    return ligand.name.lower() if is_plain else ligand.residues[0].name


def _listed(names: list[str]) -> str:
    return ", ".join(names[:4]) + (f" and {len(names) - 4} more" if len(names) > 4 else "")

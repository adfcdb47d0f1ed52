"""Closing insertions and deletions, and growing the ends of chains."""

from dataclasses import dataclass

import numpy as np

from qsdb.kernels import kernel
from qsdb.modelling import backbone
from qsdb.modelling.draft import GLYCINE, PROLINE, Draft, Origin
from qsdb.modelling.geometry import dihedrals, frames
from qsdb.modelling.residues import RADII
from qsdb.structure.model import CA, CB, C, N, O
from qsdb.structure.operators import apply

MAX_LOOP = 30  # residues in a row with no template; a longer stretch is left out, as its shape would be invention

_TRIALS = 48
_WIDENINGS = (0, 1, 2, 3, 4, 6, 8, 11, 15, 20, 26)  # template residues freed around a gap
_GOOD_ENOUGH = 6.0  # energy that ends the search for a wider window
_RISE = 3.5  # Å that one residue of extended chain spans
_APART = 9.0  # Å from Cα beyond which an atom is ignored
_FOREIGN = 10**6  # in place of a residue offset, for an atom of another chain
_CONTACT_COST = 0.1  # for each atom of another chain nearby: a guessed loop should claim no interface


@dataclass(frozen=True)
class _Candidate:
    energy: float
    first: int
    xyz: np.ndarray  # (n, 5, 3), the anchors included


def build_loops(draft: Draft, rng: np.random.Generator) -> None:
    """Fill every gap that can be closed, and then the chains' ends, which have the more room to give way."""
    units = range(len(draft.placements))
    for unit in units:
        done = -1
        while True:
            placed = _placed(draft, unit)
            gaps = placed[:-1][~draft.is_bonded[placed[:-1]] & (placed[:-1] > done)]
            if not len(gaps):
                break
            done = gaps[0]
            _close_gap(draft, unit, placed, int(np.searchsorted(placed, done)), rng)
    for unit in units:
        placed, span = _placed(draft, unit), draft.span(unit)
        for first, last, anchor in ((span.start, placed[0], -1), (placed[-1], span.stop - 1, 0)):
            if 0 < last - first <= MAX_LOOP:
                _grow_end(draft, unit, first, last, anchor, rng)


def _placed(draft: Draft, unit: int) -> np.ndarray:
    return np.flatnonzero(draft.origins[draft.span(unit)] != Origin.LEFT_OUT) + draft.starts[unit]


def _close_gap(draft: Draft, unit: int, placed: np.ndarray, gap: int, rng: np.random.Generator) -> None:
    """Try ever wider windows around the gap after `placed[gap]`, and keep the best closed stretch."""
    if placed[gap + 1] - placed[gap] - 1 > MAX_LOOP:
        return
    surroundings = _Surroundings(draft, unit)
    candidates: list[_Candidate] = []
    fruitful = 0
    for widening in _WIDENINGS:
        for left in sorted({widening * share // 4 for share in ((1, 2, 3) if widening > 3 else range(5))}):
            first = placed[max(gap - left, 0)]
            last = placed[min(gap + 1 + widening - left, len(placed) - 1)]
            reach = np.linalg.norm(draft.xyz[first, CA] - draft.xyz[last, CA])
            if 3 <= last - first <= 2 * MAX_LOOP and reach < _RISE * (last - first):
                candidates += _closed_stretch(draft, surroundings, first, last, rng)
        fruitful += bool(candidates)
        if fruitful >= 4 or fruitful >= 2 and min(each.energy for each in candidates) < _GOOD_ENOUGH:
            break
    if candidates:
        best = min(candidates, key=lambda each: each.energy)
        _install(draft, best.first, best.xyz, slice(1, -1))


def _closed_stretch(
    draft: Draft, surroundings: "_Surroundings", first: int, last: int, rng: np.random.Generator
) -> list[_Candidate]:
    window = slice(first, last + 1)
    types, known = draft.types[window], _known_torsions(draft, first, last)
    classes = backbone.ramachandran_classes(draft.types[first : last + 2])[: len(types)]
    torsions = backbone.sample_torsions(classes, _TRIALS, rng)
    keeps = rng.random((_TRIALS, len(types), 1)) < rng.uniform(0.3, 1, (_TRIALS, 1, 1))
    torsions = np.where(keeps & ~np.isnan(known), known, torsions)
    mobility = np.ones((len(types), 2))
    mobility[types == PROLINE, 0] = 0.05
    for end in ((0, 0), (-1, 1)):  # these two belong to the neighbours' bonds
        mobility[end] = 0
        if not np.isnan(known[end]):
            torsions[:, *end] = known[end]
    torsions = backbone.close(torsions, mobility, draft.xyz[first, :3], draft.xyz[last, :3])
    if not len(torsions):
        return []
    xyz = backbone.build_backbones(torsions, draft.xyz[first, :3])
    is_template = draft.origins[window] == Origin.TEMPLATE
    shifts = np.linalg.norm(xyz[:, is_template, CA] - draft.xyz[window][is_template, CA], axis=2)
    energies = (backbone.torsion_energies(classes, torsions) - 1).sum(axis=1) + np.minimum(shifts, 4).sum(axis=1)
    energies += 0.5 * is_template[1:-1].sum() + surroundings.energies(xyz, first, slice(1, -1))
    return [_Candidate(energies.min(), first, xyz[energies.argmin()])]


def _grow_end(draft: Draft, unit: int, first: int, last: int, anchor: int, rng: np.random.Generator) -> None:
    """Add residues `first` to `last`, of which the one at index `anchor` (0 or -1) is in place."""
    classes = backbone.ramachandran_classes(draft.types[first : last + 1])
    torsions = backbone.sample_torsions(classes, 6 * _TRIALS, rng)
    known = _known_torsions(draft, first, last)[anchor]
    torsions[:, anchor, anchor] = known[anchor]
    fixed = draft.xyz[first : last + 1][anchor, :3]
    xyz = backbone.build_backbones(torsions, fixed)
    ends = xyz[:, anchor]
    turns = frames(ends[:, N], ends[:, CA], ends[:, C]).transpose(0, 2, 1) @ frames(*fixed)
    xyz = (xyz - ends[:, None, None, CA]) @ turns[:, None] + fixed[CA]
    new = slice(0, -1) if anchor else slice(1, None)
    energies = 0.3 * backbone.torsion_energies(classes, torsions).sum(axis=1)
    energies += _Surroundings(draft, unit).energies(xyz, first, new)
    _install(draft, first, xyz[energies.argmin()], new)


def _known_torsions(draft: Draft, first: int, last: int) -> np.ndarray:
    """Phi and psi (n, 2) of the residues as they stand, NaN where a bond is missing."""
    rows = np.arange(first, last + 1)
    before, here, after = draft.xyz[rows - 1, :3], draft.xyz[rows, :3], draft.xyz[(rows + 1) % len(draft.xyz), :3]
    phi = dihedrals(before[:, C], here[:, N], here[:, CA], here[:, C])
    psi = dihedrals(here[:, N], here[:, CA], here[:, C], after[:, N])
    return np.where(np.column_stack([draft.is_bonded[rows - 1], draft.is_bonded[rows]]), np.c_[phi, psi], np.nan)


def _install(draft: Draft, first: int, xyz: np.ndarray, new: slice) -> None:
    rows = np.arange(first, first + len(xyz))[new]
    draft.xyz[rows] = np.nan
    draft.xyz[rows, :CB] = xyz[new, :CB]
    draft.xyz[first, O] = xyz[0, O]
    draft.origins[rows] = np.where(np.isnan(draft.template_xyz[rows, CA, 0]), Origin.NO_TEMPLATE, Origin.REBUILT)
    draft.is_bonded[first : first + len(xyz) - 1] = True


class _Surroundings:
    """The atoms that a new stretch of one unit must avoid, those of symmetry copies included."""

    def __init__(self, draft: Draft, unit: int) -> None:
        self.types = draft.types
        self.own_images = np.array([operator for each, operator in draft.images if each == unit]).reshape(-1, 3, 4)
        parts = []
        for number, (other, operator) in enumerate(draft.copies()):
            xyz = draft.xyz[draft.span(other)]
            residues, atoms = np.nonzero(~np.isnan(xyz[..., 0]))
            is_foreign = np.full(len(atoms), number != unit)
            parts.append((apply(operator, xyz[residues, atoms]), residues + draft.starts[other], atoms, is_foreign))
        self.xyz, self.residues, self.atoms, self.is_foreign = map(np.concatenate, zip(*parts, strict=True))

    def energies(self, xyz: np.ndarray, first: int, new: slice) -> np.ndarray:
        """The cost (T,) of the overlaps that the `new` residues of each stretch (T, n, 5, 3) make."""
        rows = np.arange(first, first + xyz.shape[1])[new]
        radii = np.tile(RADII[:5], (len(rows), 1))
        radii[:, CB] = np.where(self.types[rows] == GLYCINE, -9, radii[:, CB] + 0.3)  # room for a side chain
        moving = np.ascontiguousarray(xyz[:, new])
        low, high = moving.min(axis=(0, 1, 2)) - _APART, moving.max(axis=(0, 1, 2)) + _APART
        near = np.flatnonzero(((self.xyz > low) & (self.xyz < high)).all(axis=1))
        residues = self.residues[near]
        near = near[(residues < rows[0]) | (residues > rows[-1]) | self.is_foreign[near] & ~np.isin(residues, rows)]
        offsets = np.where(self.is_foreign[near], _FOREIGN, self.residues[near] - rows[0])
        return _overlaps(moving, radii, self.xyz[near].T.copy(), RADII[self.atoms[near]], offsets, self.own_images)


@kernel(fastmath=True)
def _overlaps(
    xyz: np.ndarray,
    radii: np.ndarray,
    others: np.ndarray,
    other_radii: np.ndarray,
    offsets: np.ndarray,
    images: np.ndarray,
) -> np.ndarray:
    """The energy of each stretch among `others` (3, M), with itself, and with its own images.

    `offsets` has each other atom's residue, counted from the stretch's first, so that bonded neighbours are spared.
    """
    energies, squared, moved = np.zeros(len(xyz)), np.empty(len(offsets)), np.empty((5, 3))
    for trial in range(len(xyz)):
        stretch, energy = xyz[trial], 0.0
        for k in range(len(stretch)):
            x, y, z = stretch[k, CA, 0], stretch[k, CA, 1], stretch[k, CA, 2]
            for j in range(len(offsets)):
                squared[j] = (others[0, j] - x) ** 2 + (others[1, j] - y) ** 2 + (others[2, j] - z) ** 2
            for j in range(len(offsets)):
                if squared[j] < _APART**2 and abs(offsets[j] - k) > 1:
                    energy += _CONTACT_COST * (offsets[j] == _FOREIGN)
                    if squared[j] < 36:
                        energy += _overlap(
                            stretch[k], radii[k], others[0, j], others[1, j], others[2, j], other_radii[j]
                        )
            for image in range(-1, len(images)):
                for atom in range(5):
                    for axis in range(3):
                        moved[atom, axis] = stretch[k, atom, axis] if image < 0 else images[image, axis, 3]
                        for column in range(3 * (image >= 0)):
                            moved[atom, axis] += images[image, axis, column] * stretch[k, atom, column]
                for j in range(k - 1 if image < 0 else len(stretch)):
                    x, y, z = stretch[j, CA, 0], stretch[j, CA, 1], stretch[j, CA, 2]
                    if (moved[CA, 0] - x) ** 2 + (moved[CA, 1] - y) ** 2 + (moved[CA, 2] - z) ** 2 < _APART**2:
                        energy += 5 * _CONTACT_COST * (image >= 0)
                        for atom in range(5):
                            x, y, z = moved[atom, 0], moved[atom, 1], moved[atom, 2]
                            energy += _overlap(stretch[j], radii[j], x, y, z, radii[k, atom])
        energies[trial] = energy
    return energies


@kernel(fastmath=True)
def _overlap(residue: np.ndarray, radii: np.ndarray, x: float, y: float, z: float, radius: float) -> float:
    energy = 0.0
    for atom in range(5):
        distance = np.sqrt((residue[atom, 0] - x) ** 2 + (residue[atom, 1] - y) ** 2 + (residue[atom, 2] - z) ** 2)
        energy += max(radii[atom] + radius - distance, 0.0) ** 2
    return energy

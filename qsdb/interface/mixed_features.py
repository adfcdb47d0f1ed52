"""An interface of a peptide or a nucleic acid as named numbers. `sql/schema/mixed_features.sql` says what each means.

Such a chain nearly always has a partner, so an interface is also measured against the others of its two chains.
"""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from qsdb.interface.atoms import APOLAR, BACKBONE
from qsdb.interface.bases import PAIRING_ATOMS
from qsdb.interface.burial import AROMATIC, HYDROGEN_BOND, MIN_BURIED, SALT_BRIDGE, Burial, Side
from qsdb.interface.features import feature_matrix
from qsdb.structure.model import Chain

# Under the headings by which the classifier gives its reasons.
MIXED_THEMES = {
    "size": ("area", "surface_share", "residue_share"),
    "molecules": ("nucleic_acids", "peptides", "guest_length", "host_length", "own_copy"),
    "other contacts": ("guest_rank", "host_rank", "guest_best_area"),
    "burial": ("burial_share", "contact_density", "end_share"),
    "composition": ("apolar_share", "backbone_share"),
    "polar bonds": ("hydrogen_bonds", "hydrogen_bond_density", "salt_bridges"),
    "base pairs and stacking": ("base_pairs", "aromatic_contacts"),
    "overlapping atoms": ("overlap",),
}
MIXED_FEATURES = tuple(name for names in MIXED_THEMES.values() for name in names)


def mixed_features(burials: Sequence[Burial]) -> np.ndarray:
    """For all of an entry's mixed interfaces that have surfaces, as `feature_matrix` gives them."""
    best: dict[tuple[Chain, str], float] = defaultdict(float)  # a chain's largest interface with each kind of chain
    pairs = [_guest_and_host(burial) for burial in burials]
    for burial, sides in zip(burials, pairs, strict=True):
        for key in _keys(*sides):
            best[key] = max(best[key], burial.area)
    rows = []
    for burial, sides in zip(burials, pairs, strict=True):
        kinds = [side.surface.chain.kind for side in sides]
        row = {"area": burial.area, "nucleic_acids": kinds.count("nucleic_acid"), "peptides": kinds.count("peptide")}
        if burial.area:
            of_guest, of_host = (best[key] for key in _keys(*sides))
            row |= {"guest_rank": burial.area / of_guest, "host_rank": burial.area / of_host}
            row |= {"guest_best_area": of_guest, **_own_features(burial, *sides)}
        rows.append(row)
    return feature_matrix(rows, MIXED_FEATURES)


def count_base_pairs(burial: Burial) -> int:
    """The first chain's bases that have a hydrogen bond between pairing atoms."""
    chains = burial.first.surface.chain, burial.second.surface.chain
    if not (chains[0].nucleotides and chains[1].nucleotides):
        return 0
    bonded = burial.atom_pairs[burial.atom_bonds & HYDROGEN_BOND > 0]
    atoms = burial.first.atoms[bonded[:, 0]], burial.second.atoms[bonded[:, 1]]
    is_pair = np.isin([chains[0].atom_names[atoms[0]], chains[1].atom_names[atoms[1]]], PAIRING_ATOMS).all(axis=0)
    return len(np.unique(chains[0].atom_residues[atoms[0][is_pair]]))


def _guest_and_host(burial: Burial) -> list[Side]:
    """The guest is the chain that is no protein, or else the one with fewer atoms."""
    sides = burial.first, burial.second
    return sorted(sides, key=lambda side: (side.surface.chain.kind == "protein", len(side.surface.xyz)))


def _keys(guest: Side, host: Side) -> list[tuple[Chain, str]]:
    chains = guest.surface.chain, host.surface.chain
    return [(chains[0], chains[1].kind), (chains[1], chains[0].kind)]


def _own_features(burial: Burial, guest: Side, host: Side) -> dict[str, float]:
    chains, total, bonds = (guest.surface.chain, host.surface.chain), 2 * burial.area, burial.residue_bonds
    buried = np.concatenate([side.atom_buried for side in (guest, host)])
    alone = np.concatenate([side.surface.atom_areas[side.atoms] for side in (guest, host)])
    chemistry = np.concatenate([side.surface.chemistry[side.atoms] for side in (guest, host)])
    hydrogen_bonds = np.count_nonzero(bonds & HYDROGEN_BOND)
    return {
        "surface_share": burial.area / guest.surface.atom_areas.sum(),
        "residue_share": np.mean(guest.buried > MIN_BURIED),
        "guest_length": len(guest.buried),
        "host_length": len(host.buried),
        "own_copy": chains[0] is chains[1],
        "burial_share": total / alone[buried > 0].sum(),
        "contact_density": len(burial.atom_pairs) / burial.area,
        "end_share": (guest.buried[0] + guest.buried[-1]) / max(guest.buried.sum(), 1),
        "apolar_share": buried @ (chemistry & APOLAR > 0) / total,
        "backbone_share": buried @ (chemistry & BACKBONE > 0) / total,
        "hydrogen_bonds": hydrogen_bonds,
        "hydrogen_bond_density": 100 * hydrogen_bonds / burial.area,
        "salt_bridges": np.count_nonzero(bonds & SALT_BRIDGE),
        "aromatic_contacts": np.count_nonzero(bonds & AROMATIC),
        "base_pairs": count_base_pairs(burial),
        "overlap": burial.overlap,
    }

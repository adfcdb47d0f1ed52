"""Nucleic acids' areas against FreeSASA, bridging ligands, and whole assemblies from the crystal alone."""

from collections import defaultdict
from functools import cache

import numpy as np
import polars as pl
import pytest

import qsdb
from benchmarks.common import DATA
from qsdb.interface import bases
from qsdb.interface.atoms import BACKBONE
from qsdb.interface.burial import bury
from qsdb.interface.surface import chain_surface, hidden_points, open_areas
from qsdb.structure.labels import composition
from qsdb.structure.model import IDENTITY, Assembly
from qsdb.structure.read import read_structure
from qsdb.structure.write import pdb_text, to_gemmi
from validation.test_interfaces import freesasa_total


def entry_path(entry_id):
    return next(DATA.glob(f"*/{entry_id[1:3]}/*{entry_id}.*"))


@pytest.fixture(scope="module")
def structures():
    return mixed_entries("varied")


@cache
def mixed_entries(folder):
    """Those with other polymers than proteins, but for the largest."""
    paths = sorted(path for path in (DATA / folder).glob("*/*") if path.stat().st_size < 300_000)
    found = {path: read_structure(path) for path in paths}
    return {path: each for path, each in found.items() if any(chain.kind != "protein" for chain in each.chains)}


def is_plain(chain):
    return not chain.modified and len(chain.xyz) > 5 * len(chain.positions) > 0 and "N" not in chain.nucleotides


def test_areas_are_freesasas(structures, tmp_path):
    found, path = defaultdict(list), tmp_path / "pair.pdb"
    pair = Assembly("1", np.arange(2), np.array([IDENTITY] * 2), ("A", "B"))
    for structure in structures.values():
        chains = list(filter(is_plain, structure.chains))
        strands = [chain for chain in chains if chain.nucleotides]
        for other in [*strands[1:2], *[chain for chain in chains if chain.sequence][:1]] if strands else ():
            surfaces = chain_surface(strands[0]), chain_surface(other)
            if (area := bury(*surfaces, IDENTITY).area) > 200:
                path.write_text(pdb_text(to_gemmi([strands[0], other], pair, name="pair")))
                (together,), apart = freesasa_total(path), freesasa_total(path, "--separate-chains")
                found["strands"].append((surfaces[0].atom_areas.sum(), apart[0]))
                found["with strands" if other.nucleotides else "with proteins"].append(
                    (area, (sum(apart) - together) / 2)
                )
    assert len(found) == 3
    for name, values in found.items():
        pairs = np.array(values)
        each, total = np.abs(pairs[:, 0] / pairs[:, 1] - 1), pairs[:, 0].sum() / pairs[:, 1].sum() - 1
        print(f"\n{len(pairs)} {name}: {total:+.2%} in total, {each.mean():.2%} on average, {each.max():.2%} at most")
        assert abs(total) < 0.01 and each.mean() < 0.01


def test_reference_areas_are_the_medians_between_neighbours_without_bases(structures):
    areas = defaultdict(list)
    for chain in (chain for each in structures.values() for chain in each.chains if chain.nucleotides):
        if not is_plain(chain):
            continue
        surface, starts = chain_surface(chain), chain.atom_starts
        for k in np.flatnonzero(chain.positions[2:] - chain.positions[:-2] == 2)[:30] + 1:
            own, near = np.arange(starts[k], starts[k + 1]), np.arange(starts[k - 1], starts[k + 2])
            near = np.union1d(own, near[surface.chemistry[near] & BACKBONE > 0])
            hidden = hidden_points(surface.xyz[own], surface.radii[own], surface.xyz[near], surface.radii[near])
            areas[chain.nucleotides[chain.positions[k]]].append(open_areas(hidden, surface.radii[own]).sum())
    medians = [np.median(areas[letter]) for letter in "ACGTU"]
    print(f"\nA, C, G, T and U: {np.round(medians, 1)}, of {sum(map(len, areas.values())):,} nucleotides")
    assert bases.REFERENCE_AREAS[:5] == pytest.approx(medians, abs=1)


@pytest.mark.parametrize(("entry_id", "ligand"), [("1trz", "ZN"), ("1fap", "RAP"), ("1a7x", "FKA")])
def test_known_bridges(entry_id, ligand):
    rows = qsdb.classify(entry_path(entry_id)).filter(pl.col("ligands").list.contains(ligand))
    assert len(rows.filter(pair_kind="protein-protein"))
    if ligand == "ZN":  # each on the three-fold axis, between the copies of one chain
        assert rows.filter(pl.col("chain_a") == pl.col("chain_b"))["ligands"].list.count_matches("ZN").to_list() == [
            1,
            1,
        ]


@pytest.mark.parametrize("folder", ["varied", "archive"])
def test_predicted_proteins_take_the_polymers_that_were_deposited_with_them(folder):
    """Among the crystals whose proteins are predicted as in a deposited assembly."""
    agreeing, differing = 0, []
    for path, structure in mixed_entries(folder).items():
        proteins = {k for k, chain in enumerate(structure.chains) if chain.kind == "protein"}
        if not (proteins and structure.crystal):
            continue
        best = qsdb.assemble(path).row(0, named=True)
        labels = set()
        for assembly in structure.assemblies:
            own = [structure.chains[k].chain_id for k in assembly.chains if k in proteins]
            if len(own) == best["chain_count"] and set(own) == set(best["chains"]):
                copies = [structure.chains[k] for k in assembly.chains if len(structure.chains[k].xyz)]
                labels.add(composition(best["stoichiometry"], copies))
        agreeing += best["composition"] in labels
        if labels and best["composition"] not in labels:
            differing.append((structure.entry_id, best["composition"], *labels))
    print(f"\n{agreeing} of {agreeing + len(differing)} agree; not {differing}")
    assert agreeing > 0.9 * (agreeing + len(differing))

"""Scenes for the viewer Mol*: an mmCIF model that holds each deposited chain once, and a MolViewSpec tree."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import gemmi
import numpy as np
from molviewspec import ComponentExpression, create_builder

from qsdb.plots.scene import Scene, ligand_colour
from qsdb.structure.model import IDENTITY, POLYMER_ATOM_NAMES, Assembly, Chain, PlacedLigands
from qsdb.structure.write import mmcif_block, to_gemmi

MAX_CARTOON_ATOMS = 200_000  # beyond which a residue is a bead, or a nucleotide three

_BEAD_ATOMS = [POLYMER_ATOM_NAMES.index(name) for name in ("CA", "P", "C1'", "C4")]
_BEAD_SCALE = 2.5  # of an atom's radius
_LIGANDS = "ligands"
_ASSEMBLY_FACTS = ("details", "method_details", "oligomeric_details", "oligomeric_count")

Copies = dict[str, list[np.ndarray]]  # the operators of each chain or ligand, by its label


class _Layer(NamedTuple):
    """Chain copies that Mol* builds as one assembly. It colours all the copies of a chain in an assembly alike."""

    copies: Copies
    colours: dict[str, str]
    marked: dict[str, np.ndarray]


def molstar_scene(scenes: Sequence[Scene]) -> tuple[dict[str, Any], list[str]]:
    """The tree, and the text of each scene's model. The tree calls the address of model k `model:k`."""
    builder, models = create_builder(), []
    for number, scene in enumerate(scenes):
        is_coarse = scene.atom_count > MAX_CARTOON_ATOMS or all(len(each.xyz) <= len(each.cb) for each in scene.chains)
        model, labels = _deposited(scene, is_coarse)
        parsed, layers = builder.download(url=f"model:{number}").parse(format="mmcif"), _layers(scene)
        assemblies = {str(place): layer.copies for place, layer in enumerate(layers, 1)}
        for name, layer in zip(assemblies, layers, strict=True):
            _show_polymers(parsed.assembly_structure(assembly_id=name), layer, is_coarse)
        if labels:
            assemblies[_LIGANDS] = defaultdict(list)
            for operator, indexes in scene.assembly.ligands:
                for index in indexes.tolist():
                    assemblies[_LIGANDS][labels[index]].append(operator)
            colours = {label: ligand_colour(scene.ligands[index]) for index, label in labels.items()}
            whole = parsed.assembly_structure(assembly_id=_LIGANDS).component(selector="all")
            _colour(whole.representation(type="spacefill"), colours)
        models.append(_with_assemblies(mmcif_block(model), assemblies).as_string())
    return builder.get_state().to_dict(), models


def _deposited(scene: Scene, is_coarse: bool) -> tuple[gemmi.Structure, dict[int, str]]:
    """The chains and ligands that it has copies of, and the label of each ligand."""
    indexes = np.unique(scene.assembly.chains)
    ligands = sorted({index for each in scene.assembly.ligands for index in each.indexes.tolist()})
    chains = [_beads(chain) for chain in scene.chains] if is_coarse else scene.chains
    names = tuple(chains[index].chain_id for index in indexes)
    placed = (PlacedLigands(IDENTITY, np.array(ligands, np.int32)),)
    once = Assembly("1", indexes, np.repeat(IDENTITY[None], len(indexes), axis=0), names, ligands=placed)
    model = to_gemmi(chains, once, name="qsdb", ligands=scene.ligands)
    labels = {label for entity in model.entities for label in entity.subchains} - set(names)
    return model, dict(zip(ligands, sorted(labels, key=lambda label: (len(label), label)), strict=True))


def _beads(chain: Chain) -> Chain:
    is_kept = np.isin(chain.atom_names, _BEAD_ATOMS) | (len(chain.xyz) <= len(chain.cb))  # as a light copy has it
    starts = np.concatenate([[0], is_kept.cumsum()])[chain.atom_starts]
    atoms = {name: getattr(chain, name)[is_kept] for name in ("atom_names", "xyz", "b_factors")}
    return replace(chain, atom_starts=starts, modified=(), **atoms)


def _layers(scene: Scene) -> list[_Layer]:
    layers: list[_Layer] = []
    for index, copies in scene.copies():
        label, styles = scene.chains[index].chain_id, defaultdict(list)
        for copy in copies.tolist():
            styles[scene.colours[copy], copy if copy in scene.marked else -1].append(scene.assembly.operators[copy])
        for place, ((colour, copy), operators) in enumerate(styles.items()):
            if place == len(layers):
                layers.append(_Layer({}, {}, {}))
            layers[place].copies[label] = operators
            layers[place].colours[label] = colour
            if len(scene.marked.get(copy, ())):
                layers[place].marked[label] = scene.marked[copy]
    return layers


def _show_polymers(structure: Any, layer: _Layer, is_coarse: bool) -> None:
    style = {"type": "spacefill", "size_factor": _BEAD_SCALE} if is_coarse else {"type": "cartoon"}
    _colour(structure.component(selector="all").representation(**style), layer.colours)
    for label, positions in layer.marked.items():
        residues = [ComponentExpression(label_asym_id=label, label_seq_id=each + 1) for each in positions.tolist()]
        structure.component(selector=residues).representation(type="spacefill").color(color=layer.colours[label])


def _colour(representation: Any, colours: dict[str, str]) -> None:
    for colour in dict.fromkeys(colours.values()):
        own = [ComponentExpression(label_asym_id=label) for label in colours if colours[label] == colour]
        representation.color(color=colour, selector=own)


def _with_assemblies(block: gemmi.cif.Block, assemblies: dict[str, Copies]) -> gemmi.cif.Block:
    numbers: dict[tuple[float, ...], str] = {}
    steps = defaultdict(list)
    for name, copies in assemblies.items():
        for label, operators in copies.items():
            own = (numbers.setdefault(tuple(each.round(6).flat), str(len(numbers) + 1)) for each in operators)
            steps[name, ",".join(own)].append(label)
    unknown = dict.fromkeys(_ASSEMBLY_FACTS, [None] * len(assemblies))
    block.set_mmcif_category("_pdbx_struct_assembly.", {"id": list(assemblies), **unknown})
    generators = {
        "assembly_id": [name for name, _ in steps],
        "oper_expression": [f"({expression})" for _, expression in steps],
        "asym_id_list": [",".join(labels) for labels in steps.values()],
    }
    block.set_mmcif_category("_pdbx_struct_assembly_gen.", generators)
    cells = [
        f"matrix[{row}][{column}]" if column < 4 else f"vector[{row}]" for row in (1, 2, 3) for column in range(1, 5)
    ]
    values = {cell: [f"{operator[k]:.6f}" for operator in numbers] for k, cell in enumerate(cells)}
    block.set_mmcif_category(
        "_pdbx_struct_oper_list.", {"id": list(numbers.values()), "type": [None] * len(numbers), **values}
    )
    return block

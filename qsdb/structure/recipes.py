"""Assembly records of either format, and the assemblies that they describe.

gemmi's own expansion reads only the first bracket of an expression and drops what it does not know, so mmCIF's
records are read here.
"""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import gemmi
import numpy as np

from qsdb.errors import InputError
from qsdb.structure.model import IDENTITY, Assembly, Chain, PlacedLigands
from qsdb.structure.operators import are_rigid, check_copies, expand

_BIOLOGICAL = re.compile(r"author|software|complete|representative")
# Details of the records that describe a part of a particle, or its place in a frame.
_NOT_BIOLOGICAL = re.compile(r"asymmetric.unit|icosahedral (pentamer|23 hexamer)|(point|crystal|helical) frame")
_REMARK_285 = re.compile(rb"\nREMARK 285([^\n]{0,70})")
_DECIMAL = re.compile(r"-?\d+\.\d+")
_FRAME_ROW = re.compile(rf"\b(X\d+) +[123]((?: *{_DECIMAL.pattern}){{4}})")
_FRAME_STEP = re.compile(r"\((X[X\d,]+)\)\*(?:\(BIOMT([\d,-]+)\)\*)?CHAINS(\w(?:,\w)*)")
_MATRIX_ITEMS = [
    f"matrix[{row}][{column}]" if column < 4 else f"vector[{row}]" for row in (1, 2, 3) for column in (1, 2, 3, 4)
]


@dataclass(frozen=True)
class Recipe:
    name: str
    details: str
    steps: list[tuple[list[str], str]]  # chain ids, and the expression to apply to them
    operators: Mapping[str, np.ndarray]
    declared_size: int | None = None


def mmcif_recipes(block: gemmi.cif.Block) -> tuple[list[Recipe], Recipe | None]:
    """The biological assemblies, and the crystal's asymmetric unit if a record gives it."""
    operators = {
        row.str(0): np.array([gemmi.cif.as_number(row[k]) for k in range(1, 13)]).reshape(3, 4)
        for row in block.find("_pdbx_struct_oper_list.", ["id", *_MATRIX_ITEMS])
    }
    steps: dict[str, list[tuple[list[str], str]]] = {}
    for row in block.find("_pdbx_struct_assembly_gen.", ["assembly_id", "asym_id_list", "oper_expression"]):
        steps.setdefault(row.str(0), []).append((row.str(1).replace(",", " ").split(), row.str(2)))
    described = {
        row.str(0): (row.str(1).lower() if row.has(1) else "", row.str(2) if row.has(2) else "")
        for row in block.find("_pdbx_struct_assembly.", ["id", "?details", "?oligomeric_count"])
    }
    recipes, crystal_unit = [], None
    for name in described | steps:
        details, size = described.get(name, ("", ""))
        if "crystal asymmetric unit" in details:
            crystal_unit = Recipe(name, details, steps.get(name, []), operators)
        elif not _NOT_BIOLOGICAL.search(details):
            declared = int(size) if re.fullmatch("[0-9]{1,9}", size) else None
            recipes.append(Recipe(name, details, steps.get(name, []), operators, declared))
    # Beside a record that is plainly biological, free text names some part of it, such as a trisymmetron.
    if any(_BIOLOGICAL.search(recipe.details) for recipe in recipes):
        recipes = [recipe for recipe in recipes if not recipe.details or _BIOLOGICAL.search(recipe.details)]
    return recipes, crystal_unit


def pdb_recipes(structure: gemmi.Structure, header: bytes) -> list[Recipe]:
    """The records of REMARK 350."""
    recipes = []
    is_helical = b"HELICAL SYMMETRY" in header[header.find(b"REMARK 300") : header.rfind(b"REMARK 350")]
    for assembly in structure.assemblies:
        operators: dict[str, np.ndarray] = {}
        steps = []
        for generator in assembly.generators:
            names = []
            for operator in generator.operators:
                name, matrix = operator.name, as_matrix(operator.transform)
                known = operators.setdefault(name, matrix)
                if known is not matrix and not np.array_equal(known, matrix):  # each group may count from 1
                    operators[name := str(len(operators) + 1)] = matrix
                names.append(name)
            steps.append((generator.chains, ",".join(names)))
        words = {"author": assembly.author_determined, "software": assembly.software_determined, "helical": is_helical}
        recipes.append(Recipe(assembly.name, " ".join(word for word in words if words[word]), steps, operators))
    return recipes


def pdb_crystal_unit(header: bytes, recipes: Sequence[Recipe]) -> Recipe | None:
    """The record of REMARK 285, such as `(X0) * (BIOMT 1-20) * CHAINS A,B`, whose numbers are the first assembly's."""
    start = header.find(b"\nREMARK 285")
    if start < 0:
        return None
    text = " ".join(line.decode() for line in _REMARK_285.findall(header, start))
    operators = dict(recipes[0].operators) if recipes else {"1": IDENTITY}
    rows: dict[str, list[list[float]]] = {}
    for name, numbers in _FRAME_ROW.findall(text):
        rows.setdefault(name, []).append([float(number) for number in _DECIMAL.findall(numbers)])
    operators |= {name: np.array(matrix) for name, matrix in rows.items() if len(matrix) == 3}
    steps = [
        (chains.split(","), f"({frames})({numbers})" if numbers else frames)
        for frames, numbers, chains in _FRAME_STEP.findall("".join(text.split()))
    ]
    return Recipe("285", "crystal asymmetric unit", steps, operators) if steps else None


def as_matrix(transform: gemmi.Transform) -> np.ndarray:
    return np.array([[*row, shift] for row, shift in zip(transform.mat.tolist(), transform.vec.tolist(), strict=True)])


def build_assembly(
    recipe: Recipe, chains: Sequence[Chain], index_of: Mapping[str, int], ligands_of: Mapping[str, list[int]]
) -> Assembly:
    """Follow a recipe. Its ids name a chain, some ligands, both or, as those of waters do, neither."""
    ligands: dict[bytes, tuple[np.ndarray, set[int]]] = {}
    copies: dict[tuple[int, bytes], tuple[str, np.ndarray]] = {}
    asked = 0
    for ids, expression in recipe.steps:
        members = list(dict.fromkeys(index_of[name] for name in ids if name in index_of))
        own_ligands = {index for name in ids for index in ligands_of.get(name, ())}
        if not (members or own_ligands):
            continue
        names, matrices = expand(expression, recipe.operators)
        check_copies(asked := asked + len(members) * len(names))
        if not are_rigid(matrices):
            raise InputError("one of its operators is not a rigid motion")
        moved = (np.abs(matrices - IDENTITY).max(axis=(1, 2)) > 1e-4).tolist()
        for name, matrix, rounded, is_moved in zip(names, matrices, matrices.round(3) + 0.0, moved, strict=True):
            if own_ligands:
                ligands.setdefault(rounded.tobytes(), (matrix, set()))[1].update(own_ligands)
            for member in members:  # a copy that is listed twice is one copy
                copy_id = f"{chains[member].chain_id}-{name}" if is_moved else chains[member].chain_id
                copies.setdefault((member, rounded.tobytes()), (copy_id, matrix))
    if not copies:
        raise InputError("it names no polymer chain of the file")
    return Assembly(
        name=assembly_name(recipe.name),
        chains=np.array([member for member, _ in copies], np.int32),
        operators=np.array([matrix for _, matrix in copies.values()]),
        copy_ids=tuple(copy_id for copy_id, _ in copies.values()),
        is_author="author" in recipe.details or "software" not in recipe.details,
        is_software="software" in recipe.details,
        is_helical="helical" in recipe.details,
        declared_size=recipe.declared_size,
        ligands=tuple(PlacedLigands(matrix, np.array(sorted(own), np.int32)) for matrix, own in ligands.values()),
    )


def assembly_name(text: str) -> str:
    """With no hyphen, the last one in `ENTRY-NAME` ends the entry's id."""
    return text.replace("-", "_")


def as_deposited(chains: Sequence[Chain], name: str = "1", ligand_count: int = 0) -> Assembly:
    """Every chain and ligand where it stands."""
    operators = np.repeat(IDENTITY[None], len(chains), axis=0)
    copy_ids = tuple(chain.chain_id for chain in chains)
    ligands = (PlacedLigands(IDENTITY, np.arange(ligand_count, dtype=np.int32)),) if ligand_count else ()
    return Assembly(name, np.arange(len(chains), dtype=np.int32), operators, copy_ids, ligands=ligands)

"""Coordinates that operators bring into the crystal's frame."""

import re

import gemmi
import numpy as np
import pytest

import qsdb
from qsdb.structure.model import IDENTITY
from qsdb.structure.operators import compose, invert
from qsdb.structure.read import read_structure
from tests.synthetic import text_of, turn

MOTION = turn(40, "x", (12, -7, 30))
NCS = turn(90, "z", (5, 0, 0))


def moved(path):
    structure = gemmi.read_structure(str(path))
    motion = gemmi.Transform(gemmi.Mat33(MOTION[:, :3].tolist()), gemmi.Vec3(*MOTION[:, 3]))
    structure[0].transform_pos_and_adp(motion)
    structure.assemblies.clear()
    structure.raw_remarks = []
    structure.setup_entities()
    return structure


def as_mmcif(structure, operators):
    block = structure.make_mmcif_block()
    items = [f"matrix[{row}][{column}]" if column < 4 else f"vector[{row}]" for row in "123" for column in (1, 2, 3, 4)]
    values = np.array([invert(MOTION), *operators]).reshape(-1, 12).T.tolist()
    ids = ["X0", *map(str, range(1, len(operators) + 1))]
    block.set_mmcif_category("_pdbx_struct_oper_list", {"id": ids, **dict(zip(items, values, strict=True))})
    block.set_pairs("_pdbx_struct_assembly.", {"id": "6", "details": "crystal asymmetric unit, crystal frame"})
    step = {"assembly_id": "6", "oper_expression": f"(X0)(1-{len(operators)})", "asym_id_list": "Axp"}
    block.set_pairs("_pdbx_struct_assembly_gen.", step)
    return block.as_string()


def as_pdb(structure, operators):
    def numbers(row):
        return f"{row[0]:10.6f}{row[1]:10.6f}{row[2]:10.6f}{row[3]:15.5f}"

    structure.raw_remarks = [
        *(f"REMARK 285 X0  {k} {numbers(row)}" for k, row in enumerate(invert(MOTION), 1)),
        "REMARK 285 CRYSTAL AU =",
        f"REMARK 285 (X0) * (BIOMT 1-{len(operators)}) *",
        "REMARK 285 CHAINS A",
        "REMARK 350 BIOMOLECULE: 1",
        "REMARK 350 APPLY THE FOLLOWING TO CHAINS: A",
    ]
    for number, operator in enumerate(operators, 1):
        structure.raw_remarks += [f"REMARK 350   BIOMT{k}{number:4}{numbers(row)}" for k, row in enumerate(operator, 1)]
    return structure.make_pdb_string()


@pytest.mark.parametrize("write", [as_mmcif, as_pdb])
def test_the_frame_gives_back_the_lattice(sample_file, tmp_path, write):
    (path := tmp_path / "moved").write_text(write(moved(sample_file("3enl")), [IDENTITY]))
    found, expected = qsdb.classify(path), qsdb.classify(sample_file("3enl"))
    assert found["area"].to_list() == pytest.approx(expected["area"].to_list(), rel=0.02, abs=2)
    assert qsdb.assemble(path)["stoichiometry"].to_list() == ["A2"]


@pytest.mark.parametrize("write", [as_mmcif, as_pdb])
def test_further_operators_complete_the_asymmetric_unit(sample_file, sample_structure, tmp_path, write):
    (path := tmp_path / "moved").write_text(write(moved(sample_file("1ubi")), [IDENTITY, NCS]))
    crystal = read_structure(path).crystal
    assert np.allclose(crystal.ncs, NCS[None], atol=1e-4)
    assert np.allclose(
        compose(crystal.fractionalizer, MOTION), sample_structure("1ubi").crystal.fractionalizer, atol=1e-4
    )


def test_a_stray_atom_does_not_cost_the_lattice(sample_file, tmp_path):
    text = re.sub(r"(ATOM.{9}CB  ILE A   3    ).{24}", r"\g<1>" + "9999.999" * 3, text_of(sample_file("1ubi")))
    (path := tmp_path / "stray.pdb").write_text(text)
    assert len(qsdb.classify(path)) == len(qsdb.classify(sample_file("1ubi"))) > 0


def test_a_lattice_that_cannot_be_used_leaves_no_confidence(cli, sample_file, tmp_path):
    shear = [
        "MTRIX1   2  1.000000  0.500000  0.000000       90.00000",
        "MTRIX2   2  0.000000  1.000000  0.000000        0.00000",
        "MTRIX3   2  0.000000  0.000000  1.000000        0.00000",
    ]
    (path := tmp_path / "shear.pdb").write_text(
        text_of(sample_file("1hvr")).replace("\nATOM", "\n".join(["", *shear, "ATOM"]), 1)
    )
    assert "not a rigid motion" in cli("assemble", path).err
    assert qsdb.assemble(path)["confidence"].is_null().all()

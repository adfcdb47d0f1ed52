"""A model as mmCIF or PDB text that says where it came from."""

from collections.abc import Mapping
from itertools import groupby

from qsdb.modelling.build import Model
from qsdb.modelling.draft import Origin
from qsdb.structure.write import mmcif_block, pdb_text, to_gemmi


def model_text(model: Model, facts: Mapping[str, str], *, name: str, as_pdb: bool) -> str:
    """The coordinates, with `facts` and the stretches of residues that are not the template's.

    mmCIF has them in `_qsdb_model` and `_qsdb_model_segment`, and PDB format in REMARK 999.
    """
    structure = to_gemmi(model.chains, model.assembly, name=name, title=f"Homology model of {name}")
    rows = segments(model)
    if as_pdb:
        lines = [f"{key}: {value}" for key, value in facts.items()]
        lines += [f"{origin}: chain {chain} residues {first}-{last}" for chain, first, last, origin in rows]
        structure.raw_remarks = [f"REMARK 999 {line}" for line in lines]
        return pdb_text(structure)
    block = mmcif_block(structure)
    block.set_pairs("_qsdb_model.", dict(facts))
    if rows:
        columns = zip(("asym_id", "beg_seq_id", "end_seq_id", "origin"), zip(*rows, strict=True), strict=True)
        block.set_mmcif_category("_qsdb_model_segment", {key: list(map(str, values)) for key, values in columns})
    return block.as_string()


def segments(model: Model) -> list[tuple[str, int, int, str]]:
    """Chain, first and last residue from 1, and origin, of each stretch whose backbone is not the template's."""
    rows = []
    for unit, name in zip(model.assembly.chains.tolist(), model.assembly.copy_ids, strict=True):
        last = 0
        for origin, run in groupby(model.origins[unit].tolist()):
            first, last = last + 1, last + len(list(run))
            if origin != Origin.TEMPLATE:
                rows.append((name, first, last, Origin(origin).name.lower()))
    return rows

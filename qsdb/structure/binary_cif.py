"""BinaryCIF, decoded by biotite into the categories that mmCIF has. Importing this module is slow."""

import io

import gemmi
from biotite import DeserializationError
from biotite.structure.io.pdbx import BinaryCIFColumn, BinaryCIFFile, MaskValue

from qsdb.errors import InputError
from qsdb.structure.mmcif import read_blocks
from qsdb.structure.source import MAX_ATOMS, Source


def parse_binary_cif(data: bytes) -> list[Source]:
    document = gemmi.cif.Document()
    try:
        for name, categories in BinaryCIFFile.read(io.BytesIO(data)).items():
            block = document.add_new_block(name)
            for category_name, category in categories.items():
                if category.row_count > MAX_ATOMS:
                    raise InputError(f"it is over the limit of {MAX_ATOMS:,} atoms or other rows")
                if category.row_count:
                    columns = {key: _values(column) for key, column in category.items()}
                    block.set_mmcif_category(f"_{category_name}", columns)
    except InputError:
        raise
    except (DeserializationError, ValueError, TypeError, KeyError, AttributeError):
        raise InputError("it is a truncated or damaged BinaryCIF file; copy or download it again") from None
    return read_blocks(document)


def _values(column: BinaryCIFColumn) -> list[str | bool | None]:
    """As gemmi takes them: False for `.`, and None for `?`."""
    values = column.data.array.astype(str).astype(object)
    if column.mask is not None:
        values[column.mask.array == MaskValue.INAPPLICABLE] = False
        values[column.mask.array == MaskValue.MISSING] = None
    return values.tolist()

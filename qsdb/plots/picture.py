"""A scene as a picture: flat spheres with outlines and soft shadows, in the manner of David Goodsell's.

The time depends on the pixels and hardly on the atoms, since only the front sphere of each small cell is drawn.
"""

import io
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from PIL import Image
from scipy.ndimage import uniform_filter

from qsdb.plots.palette import rgb
from qsdb.plots.scene import Scene, ligand_colour, place

SIZE = 480  # pixels

_OVERSAMPLING = 2
_ATOM_RADIUS, _RESIDUE_RADIUS, _METAL_RADIUS = 1.9, 4.2, 2.3  # Å
_MIN_ATOM_PIXELS = 3.5  # in an atom's radius, under which a residue is one sphere
_MIN_SPHERE_PIXELS = 1.5
_STEP = 4.0  # Å of depth between neighbouring pixels from which an edge is drawn
_BURIED_OPACITY = 0.55  # of a ligand that is seen through the chains
_MIN_FILL = 0.45  # of its frame, by the smallest of several structures
_EMPTY = np.iinfo(np.int64).min
_OWNER_BITS = 20


class _Spheres(NamedTuple):
    xyz: np.ndarray  # (N, 3)
    owners: np.ndarray  # (N,): the chain copy, or the ligand
    radius: float


def common_widths(widths: Sequence[float]) -> list[float]:
    """Frames for structures side by side: at one scale, but for those that would be specks."""
    return [min(max(widths), width / _MIN_FILL) for width in widths]


def draw(scene: Scene, *, size: int = SIZE, half_width: float | None = None) -> Image.Image:
    """A square with a clear ground that reaches `half_width` Å from the origin; by default just beyond the scene."""
    pixels = size * _OVERSAMPLING
    scale = pixels / 2 / (half_width or scene.half_width)
    depth, owners = _nearest(_polymers(scene, scale), pixels, scale)
    image = _paint(depth, owners, scene.colours, scale)
    if scene.assembly.ligands:
        own_depth, own = _nearest(_ligands(scene), pixels, scale)
        layer = _paint(own_depth, own, [ligand_colour(each) for each in scene.ligands], scale, is_shaded=False)
        is_seen_through = _ATOM_RADIUS * scale >= _MIN_ATOM_PIXELS  # in a capsid they would be a haze
        layer[own_depth < depth - 1, 3] *= _BURIED_OPACITY * is_seen_through
        return Image.alpha_composite(_image(image), _image(layer)).reduce(_OVERSAMPLING)
    return _image(image).reduce(_OVERSAMPLING)


def encoded(image: Image.Image, format: str = "png") -> bytes:
    """As `png`, or as `webp`, which is a fifth of the size."""
    image.save(stream := io.BytesIO(), format, quality=88, method=1, compress_level=3)
    return stream.getvalue()


def _polymers(scene: Scene, scale: float) -> Iterator[_Spheres]:
    for index, copies in scene.copies():
        chain = scene.chains[index]
        has_atoms = _ATOM_RADIUS * scale >= _MIN_ATOM_PIXELS and len(chain.xyz) > 2 * len(chain.cb)
        if has_atoms:
            xyz, radius = chain.xyz, _ATOM_RADIUS
        elif chain.nucleotides and len(chain.xyz) > 2 * len(chain.cb):
            xyz, radius = chain.xyz[::7], _RESIDUE_RADIUS
        else:
            xyz, radius = chain.cb, _RESIDUE_RADIUS
        yield _Spheres(place(xyz, scene.assembly.operators[copies]).reshape(-1, 3), copies.repeat(len(xyz)), radius)


def _ligands(scene: Scene) -> Iterator[_Spheres]:
    for operator, indexes in scene.assembly.ligands:
        for index in indexes.tolist():
            ligand = scene.ligands[index]
            radius = _METAL_RADIUS if ligand.kind == "metal" else _ATOM_RADIUS
            yield _Spheres(place(ligand.xyz, operator[None])[0], np.full(len(ligand.xyz), index), radius)


def _nearest(spheres: Iterator[_Spheres], pixels: int, scale: float) -> tuple[np.ndarray, np.ndarray]:
    """For each pixel, the height in Å of the nearest surface and its owner; -inf and -1 where there is none."""
    groups = list(spheres)
    front = np.full((pixels, pixels), _EMPTY)
    for radius in {each.radius for each in groups}:
        xyz = np.concatenate([each.xyz for each in groups if each.radius == radius])
        owners = np.concatenate([each.owners for each in groups if each.radius == radius])
        np.maximum(front, _splat(xyz, owners, max(radius, _MIN_SPHERE_PIXELS / scale), pixels, scale), out=front)
    is_empty = front == _EMPTY
    depth = np.where(is_empty, -np.inf, (front >> _OWNER_BITS) / 100).astype(np.float32)
    return depth, np.where(is_empty, -1, front & (2**_OWNER_BITS - 1))


def _splat(xyz: np.ndarray, owners: np.ndarray, radius: float, pixels: int, scale: float) -> np.ndarray:
    """(pixels, pixels): the greatest of a height in 0.01 Å with an owner in its low bits, so one maximum gives both."""
    reach = min(int(radius * scale) + 1, pixels)
    side = pixels + 2 * reach
    columns, rows = np.rint(xyz[:, :2].T * [[scale], [-scale]] + pixels / 2).astype(np.int64)
    is_in = (np.minimum(rows, columns) >= 0) & (np.maximum(rows, columns) < pixels)
    rows, columns = rows[is_in] + reach, columns[is_in] + reach
    keys = (np.rint(xyz[is_in, 2] * 100).astype(np.int64) << _OWNER_BITS) + owners[is_in]
    cell = max(reach // 2, 1)
    cells, tops = rows // cell * side + columns // cell, np.full(side * (side // cell + 1), _EMPTY)
    np.maximum.at(tops, cells, keys)
    is_front = keys == tops[cells]
    centres, keys = (rows * side + columns)[is_front], keys[is_front]
    front, across = np.full(side * side, _EMPTY), np.arange(-reach, reach + 1)
    for down in across:
        squares = radius**2 - (across**2 + down**2) / scale**2
        heights = np.rint(100 * np.sqrt(squares[squares > 0])).astype(np.int64) << _OWNER_BITS
        places = centres[:, None] + down * side + across[squares > 0]
        np.maximum.at(front, places.ravel(), (keys[:, None] + heights).ravel())
    return front.reshape(side, side)[reach:-reach, reach:-reach]


def _paint(
    depth: np.ndarray, owners: np.ndarray, colours: Sequence[str], scale: float, *, is_shaded: bool = True
) -> np.ndarray:
    """(pixels, pixels, 4) from 0 to 1."""
    is_solid = owners >= 0
    table = np.array([*((*rgb(colour), 1) for colour in colours), (0, 0, 0, 0)], np.float32)
    image = table[owners]
    if not is_solid.any():
        return image
    low, high = depth[is_solid].min(), depth[is_solid].max()
    depth = np.where(is_solid, depth, low - 2 * _STEP)
    step, edges = max(_STEP, 9 / scale), np.zeros(depth.shape, np.float32)
    for shift in ((0, 2), (2, 0), (0, -2), (-2, 0)):
        drop = depth - np.roll(depth, shift, (0, 1))
        is_border = (owners != np.roll(owners, shift, (0, 1))) & (drop >= 0)
        np.maximum(edges, np.where(is_border, 0.62, np.clip(drop / step - 0.7, 0, 0.5)), out=edges)
    light = 1 - edges
    if is_shaded:
        span = high - low + 1
        for reach, strength in ((max(2.0, 3 / scale), 0.16), (max(9.0, span / 14), 0.3)):
            hollow = uniform_filter(depth, 2 * round(reach * scale) + 1) - depth
            light *= 1 - strength * np.clip(hollow / reach, -0.3, 1.2)
        light *= 1.06 - 0.22 * (high - depth) / span
    image[..., :3] *= light[..., None]
    return image


def _image(values: np.ndarray) -> Image.Image:
    return Image.fromarray((np.minimum(values, 1) * 255).astype(np.uint8))

"""The outline of what a Sprite shows, for fitting a collider to it."""

from math import ceil

import numpy as np

from greenroom.engine import engine_of
from greenroom.scene.columns import Floats
from greenroom.scene.component_state import state_of
from greenroom.scene.objects import GameObject

from .quads import SpriteQuads
from .sprite import Sprite

_TRACED = 256
"""A larger frame is traced in blocks of pixels, with this many along its longer side."""
_FEW_POINTS = 32


def silhouette_of(obj: GameObject) -> tuple[list[Floats], Floats] | None:
    """Simple outlines of the opaque parts of its sprite's frame, and four corners right around them, in local space."""
    if (sprite := obj.get(Sprite)) is None or not sprite.enabled:
        return None
    engine, slot = engine_of(obj.scene), state_of(sprite).slot
    quads = engine.simulation.helper(SpriteQuads)
    quads.sync()
    corners, texels, image = quads.corners[slot].copy(), quads.texels[slot], quads.images[quads.image[slot]]
    if not image or quads.repeats[slot]:
        return [corners], corners
    (left, top), (right, bottom) = texels.min(axis=0).round().astype(int), texels.max(axis=0).round().astype(int)
    alpha = engine.assets.image(image).pixels[top:bottom, left:right, 3]
    if not alpha.any():
        return None
    opaque = alpha > alpha.max() / 2
    (rows,), (columns,) = opaque.any(axis=1).nonzero(), opaque.any(axis=0).nonzero()
    low, high = np.array([columns[0], rows[0]]), np.array([columns[-1], rows[-1]]) + 1
    into = np.linalg.inv(texels[[1, 3]] - texels[0]) @ (corners[[1, 3]] - corners[0])

    def placed(pixels: Floats) -> Floats:
        return np.asarray((pixels + low + (left, top) - texels[0]) @ into + corners[0])

    loops = _traced(opaque[low[1] : high[1], low[0] : high[0]])
    return [placed(each) for each in loops], placed(np.array([(0, 0), (1, 0), (1, 1), (0, 1)]) * (high - low))


def _traced(opaque: np.ndarray) -> list[Floats]:
    from manifold3d import CrossSection

    size, block = opaque.shape[::-1], ceil(max(opaque.shape) / _TRACED)
    for axis in (0, 1):
        opaque = np.logical_or.reduceat(opaque, np.arange(0, opaque.shape[axis], block), axis)
    rows, ends = np.nonzero(np.diff(opaque, axis=1, prepend=False, append=False))
    y, start, stop = rows[::2], ends[::2], ends[1::2]
    runs = np.array([(start, y), (stop, y), (stop, y + 1), (start, y + 1)], np.float64).transpose(2, 0, 1)
    whole = CrossSection(list(np.ascontiguousarray(np.minimum(runs * block, size))))
    # Begin by smoothing only the stairs of the pixels.
    best, tolerance = whole, 0.9 * block
    while (simple := whole.simplify(tolerance)).area() > whole.area() / 2:
        best, tolerance = simple, tolerance * 1.3
        if simple.num_vert() <= _FEW_POINTS:
            break
    return list(best.to_polygons())

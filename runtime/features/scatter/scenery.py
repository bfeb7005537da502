"""A Scatter's copies, as scenery for indirect light."""

from collections.abc import Iterator

import numpy as np

from greenroom.assets.cache import Assets
from greenroom.assets.color import to_linear
from greenroom.components.scenery import Batch, look_of
from greenroom.scene.columns import Floats

from .placement import Placement

_SMALLEST = 0.75
"""Copies below this many metres, such as grass, hardly change the light, and come by the million."""


def copies_as_scenery(placement: Placement, world: Floats, casts_shadows: bool, assets: Assets) -> Iterator[Batch]:
    scale = np.linalg.norm(world[:3, :3], axis=0).max()
    sizes = np.array([*(np.ptp(item.box, axis=0).max() * scale for item in placement.items), 0])
    for keys in placement.batches(placement.keys) if casts_shadows else ():
        placed = placement.place(keys)
        placed = placed.only(sizes[placed.kinds] * placed.scales >= _SMALLEST)
        for kind in np.unique(placed.kinds).tolist():
            some = placed.only(placed.kinds == kind)
            for part in placement.items[kind].parts:
                if found := look_of(part.component, assets):
                    matrices = world[:3, :3] @ some.matrices @ part.matrix
                    matrices[:, :, 3] += world[:3, 3]
                    yield Batch(found[0], matrices, to_linear(some.records["tint"] / 255) * found[1])

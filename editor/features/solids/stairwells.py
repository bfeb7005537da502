"""Opening the floor above a flight of stairs, which is hard to aim at from inside a room."""

import numpy as np

from greenroom.core.errors import InvalidValueError
from greenroom.editor.ui.panels.viewport.debug_draw import matrix_of
from greenroom.editor.ui.panels.viewport.stage import Stage
from greenroom.features.solids.solid import Solid
from greenroom.scene.internal import row_of
from greenroom.scene.objects import GameObject
from greenroom.spatial.rays import AXES, Ray, cross, unit

from .sketching import Gauge, Plane, Sketch

CLIMBED = ("stairs", "spiral_stairs", "ramp")
_REACH = 0.5
"""How far above the top step the ceiling may be, in metres."""


def cut_stairwell(stage: Stage, stairs: Solid) -> list[GameObject]:
    """Cut the footprint of the stairs through the ceiling and the floor that they reach. Returns the openings."""
    sides, flags = matrix_of(stairs.object)[:, :3] * np.array(stairs.size), stage.row_flags
    height, ignored = abs(sides[1, 1]), flags.hidden | flags.locked
    ignored[row_of(stairs.object)] = True
    middle = matrix_of(stairs.object)[:, 3]
    hit = stage.shapes.cast(Ray(middle, AXES[1]), ignored)
    ceiling = hit.object.get(Solid) if hit and hit.object else None
    if hit is None or ceiling is None or hit.point[1] - middle[1] > height / 2 + _REACH:
        raise InvalidValueError(f"{stairs.object.name} reaches no Solid above it.")
    across = unit(sides[:, 0] * (1, 0, 1))
    axes = np.array([across, -AXES[1], cross(across, -AXES[1])])
    corners = np.outer((-0.5, 0.5), np.abs(axes[::2] @ sides).sum(axis=1))
    plane = Plane(np.array([middle[0], round(hit.point[1], 5), middle[2]]), axes, ceiling)
    sketch = Sketch(plane, "cylinder" if stairs.shape == "spiral_stairs" else "box", corners)
    depth, solids = Gauge(stage, ceiling).through(sketch)
    if not depth:
        raise InvalidValueError(f"The middle of {stairs.object.name} is inside {ceiling.object.name}.")
    sketch.height = -depth
    return [sketch.create(each.object) for each in solids if each is not stairs]

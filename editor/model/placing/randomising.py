"""Randomise: varies the position, turn, scale and tint of objects, the same way for the same seed."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from greenroom.components.generated_mesh import generated_below
from greenroom.components.mesh_renderer import MeshRenderer
from greenroom.core.errors import InvalidValueError
from greenroom.scene import geometry, tree
from greenroom.scene.columns import Floats
from greenroom.scene.component_state import state_of
from greenroom.scene.objects import GameObject
from greenroom.spatial.index import SpatialIndex
from greenroom.spatial.rays import AXES, Ray

from .row_flags import Mask
from .transforming import Transforming

MOST_RANDOMISED = 5_000


@dataclass
class Variation:
    """Each amount is the greatest change, either way."""

    position: list[float] = field(default_factory=lambda: [0.0, 0.0, 0.0])
    """Metres along the world's axes."""
    turn: list[float] = field(default_factory=lambda: [0.0, 180.0, 0.0])
    """Degrees about each object's own axes."""
    scale: float = 0.15
    """A share of its size, the same on every axis."""
    tint: float = 0.0
    """The share by which a colour may darken. Its channels differ a little, which shifts the hue."""
    keep_on_ground: bool = True
    seed: int = 1


def hold_count(count: int) -> None:
    if count > MOST_RANDOMISED:
        raise InvalidValueError(f"At most {MOST_RANDOMISED:,} objects can be randomised at once. Select fewer.")


def randomise(objects: Sequence[GameObject], variation: Variation, shapes: SpatialIndex, ignored: Mask) -> None:
    """Vary objects, none below another. `ignored` flags the rows that do not count as ground."""
    hold_count(len(objects))
    # Every number is drawn whatever the amounts, so that changing one amount leaves the rest of the result alone.
    draws = np.random.default_rng(variation.seed % 2**64).uniform(-1, 1, (len(objects), 11))
    moving, offsets = Transforming(objects), (draws[:, :3] * variation.position).round(3)
    if variation.keep_on_ground and offsets[:, ::2].any():
        before, after = (_ground_heights(each, shapes, ignored) for each in (moving.origins, moving.origins + offsets))
        offsets[:, 1] += np.nan_to_num(after - before).round(6)
    moving.move(offsets)
    moving.scale((1 + draws[:, 6:7] * variation.scale).round(3))
    shades = 1 - variation.tint * ((draws[:, 7:8] * 0.75 + draws[:, 8:] * 0.25) + 1) / 2
    for obj, turn, shade in zip(objects, (draws[:, 3:6] * variation.turn).round(1), shades, strict=True):
        if turn.any():
            former = tuple(obj.rotation)
            turned = geometry.rotation_matrix(former) * geometry.rotation_matrix(tuple(turn.tolist()))
            obj.rotation = np.round(geometry.rotation_like(turned, former), 6).tolist()
        if variation.tint:
            _tint(obj, shade)


def _tint(top: GameObject, shade: Floats) -> None:
    renderers = [found for obj in tree.subtree(top) if (found := obj.get(MeshRenderer))]
    for state in map(state_of, [*renderers, *generated_below(top)]):
        if declared := state.info.fields.get("color"):
            color = state.stored("color")
            state.assign(declared, (*(color[:3] * shade).round(4).tolist(), *color[3:]))


def _ground_heights(points: Floats, shapes: SpatialIndex, ignored: Mask) -> Floats:
    """The height of the highest Landscape above or below each point, or NaN."""
    grounds = (pieces := shapes.pieces()).only(shapes.grounds(pieces))
    if not len(grounds.rows):
        return np.full(len(points), np.nan)
    top = grounds.boxes[:, 1, 1].max() + 1
    hits = [shapes.cast(Ray(np.array([x, top, z]), -AXES[1]), ignored, grounds) for x, _, z in points]
    return np.array([hit.point[1] if hit else np.nan for hit in hits])

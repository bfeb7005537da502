"""Arrays and Randomise for programs and plug-ins. They work on any scene, and need no window."""

from collections.abc import Iterable

import numpy as np

from greenroom.core.errors import InvalidTypeError, InvalidValueError
from greenroom.engine import engine_of
from greenroom.scene import tree
from greenroom.scene.field_types import NumberType, Range
from greenroom.scene.internal import graph_of, living, row_of
from greenroom.scene.objects import GameObject
from greenroom.scene.values import finite, flag, shown, triple
from greenroom.spatial.rays import unit

from .model.operations import in_tree_order
from .model.placing import randomising
from .model.placing.arrays import MOST_IN_A_CIRCLE, Block, Circle, make_array
from .model.selection import topmost

Objects = GameObject | Iterable[GameObject]
Numbers = Iterable[float]


def array(objects: Objects, count: int, step: Numbers) -> list[GameObject]:
    """Copy objects along a line, each set a world-space `step` from the last, and return the copies.

    `count` includes the originals.
    """
    line = Block([_whole(count, "count", 1, None)], np.array([triple(step, "step")]))
    return make_array(_subtrees(objects), line)


def array_around(
    objects: Objects,
    count: int,
    center: Numbers,
    *,
    axis: Numbers = (0, 1, 0),
    degrees: float = 360.0,
    rise: float = 0.0,
    turn: bool = True,
) -> list[GameObject]:
    """Copy objects round a world point, each set `rise` further along the axis than the last, and return the copies.

    `count` includes the originals. A whole turn is shared evenly, and any other arc has a set at each end.
    """
    tops, direction = _subtrees(objects), np.array(triple(axis, "axis"))
    if not direction.any():
        raise InvalidValueError("axis cannot be (0, 0, 0).")
    pivot = None if flag(turn, "turn") or not tops else np.mean([tuple(obj.world_position) for obj in tops], axis=0)
    arc = finite(degrees, "degrees"), finite(rise, "rise")
    count, middle = _whole(count, "count", 1, MOST_IN_A_CIRCLE), np.array(triple(center, "center"))
    return make_array(tops, Circle(count, middle, unit(direction), *arc, pivot))


def randomise(
    objects: Objects,
    *,
    position: Numbers = (0, 0, 0),
    turn: Numbers = (0, 0, 0),
    scale: float = 0.0,
    tint: float = 0.0,
    keep_on_ground: bool = True,
    seed: int = 1,
) -> None:
    """Vary each object by up to these amounts: metres, degrees, and shares of its size and its brightness."""
    variation = randomising.Variation(
        list(triple(position, "position")),
        list(triple(turn, "turn")),
        NumberType(False, Range(0, 0.99)).check(scale, "scale"),
        NumberType(False, Range(0, 1)).check(tint, "tint"),
        flag(keep_on_ground, "keep_on_ground"),
        _whole(seed, "seed", None, None),
    )
    if tops := _subtrees(objects):
        (transforms := graph_of(tops[0]).transforms).propagate()
        own_rows = np.zeros(len(transforms.owners), np.bool_)
        own_rows[[row_of(obj) for top in tops for obj in tree.subtree(top)]] = True
        randomising.randomise(tops, variation, engine_of(tops[0].scene).spatial, own_rows)


def _whole(value: int, what: str, least: int | None, most: int | None) -> int:
    return int(NumberType(True, Range(least, most)).check(value, what))


def _subtrees(objects: Objects) -> list[GameObject]:
    """The objects that are not below another of them, in the hierarchy's order."""
    listed = list(objects) if isinstance(objects, Iterable) else [objects]
    for obj in listed:
        if not isinstance(obj, GameObject):
            raise InvalidTypeError(f"{shown(obj)} is not a GameObject.")
        if living(obj).parent is None or obj.scene is not listed[0].scene:
            raise InvalidValueError("Give objects of one scene, and not its root.")
    return in_tree_order(topmost(list(dict.fromkeys(listed)))) if listed else []

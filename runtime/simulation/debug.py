"""Debug drawing: lines and text that a program shows beside its scene, and that no run depends on."""

from __future__ import annotations

import heapq
from collections import deque
from collections.abc import Iterable
from dataclasses import dataclass
from math import inf
from typing import TYPE_CHECKING, Any, Literal

import numpy as np

from greenroom.core.constant import Constant
from greenroom.core.errors import InvalidTypeError, InvalidValueError
from greenroom.scene import values
from greenroom.scene.converted import ColorLike
from greenroom.scene.field_types import ColorType
from greenroom.scene.objects import GameObject
from greenroom.scene.values import ZERO, Vec3, not_negative, shown, triple

if TYPE_CHECKING:
    from numpy.typing import ArrayLike

    from .loop import Simulation

MOST_SHAPES = 20_000
"""Of those that last a step, and again of those with a lifetime. Beyond it the oldest or soonest to end go."""
Point = GameObject | Iterable[float]
Kind = Literal["line", "lines", "arrow", "box", "sphere", "text"]
_COLOR = ColorType()
_YELLOW = (1.0, 0.85, 0.2, 1.0)


@dataclass(frozen=True, eq=False)
class Shape(Constant):
    """Only what was given is kept. Segments are worked out when it is drawn, which a headless run never does."""

    kind: Kind
    data: Any
    color: tuple[float, ...]


class Drawing:
    """The shapes that are showing."""

    def __init__(self) -> None:
        self._brief: deque[Shape] = deque(maxlen=MOST_SHAPES)
        self._before_pause: list[Shape] | None = None
        """While the game is paused, what its last step drew."""
        self._lasting: list[tuple[float, int, Shape]] = []
        """A heap, by the game time at which each ends."""
        self._added = 0

    @property
    def stamp(self) -> object:
        """Changes whenever the shapes do."""
        return self._added, len(self._brief), len(self._before_pause or ()), len(self._lasting)

    def shapes(self) -> list[Shape]:
        return [*(each[2] for each in self._lasting), *(self._before_pause or ()), *self._brief]

    def add(self, shape: Shape, until: float | None) -> None:
        self._added += 1
        if until is None:
            self._brief.append(shape)
        else:
            push = heapq.heappush if len(self._lasting) < MOST_SHAPES else heapq.heapreplace
            push(self._lasting, (until, self._added, shape))

    def begin_step(self, time: float, *, paused: bool) -> None:
        if not paused:
            self._before_pause = None
        elif self._before_pause is None:
            self._before_pause = list(self._brief)
        self._brief.clear()
        while self._lasting and self._lasting[0][0] <= time + 1e-9:
            heapq.heappop(self._lasting)

    def clear(self) -> None:
        self._brief.clear()
        self._lasting, self._before_pause = [], None


class Debug:
    """Draws in world space, until the next step or for `seconds` of game time. A point may be 2D, or an object."""

    __slots__ = ("_simulation",)

    def __init__(self, simulation: Simulation) -> None:
        self._simulation = simulation

    def line(self, start: Point, end: Point, color: ColorLike = _YELLOW, seconds: float = 0.0) -> None:
        """A line between two points."""
        self._add("line", (_point(start, "start"), _point(end, "end")), color, seconds)

    def lines(self, starts: ArrayLike, ends: ArrayLike, color: ColorLike = _YELLOW, seconds: float = 0.0) -> None:
        """Many lines from (N, 3) or (N, 2) arrays. Either end may be one point for all."""
        first, second = _points(starts, "starts"), _points(ends, "ends")
        if len(first) != len(second) and 1 not in (len(first), len(second)):
            raise InvalidValueError(f"There are {len(first)} starts and {len(second)} ends.")
        self._add("lines", np.stack(np.broadcast_arrays(first, second), axis=1), color, seconds)

    def arrow(self, start: Point, end: Point, color: ColorLike = _YELLOW, seconds: float = 0.0) -> None:
        """A line with a head at `end`."""
        self._add("arrow", (_point(start, "start"), _point(end, "end")), color, seconds)

    def box(
        self,
        center: Point,
        size: Iterable[float] | float = 1.0,
        color: ColorLike = _YELLOW,
        seconds: float = 0.0,
        *,
        rotation: Iterable[float] | float = ZERO,
    ) -> None:
        """The edges of a box. `rotation` is Euler angles, or one angle about Z."""
        sides = _point(size, "size") if isinstance(size, Iterable) else values.scale(size, "size")
        turn = triple(rotation if isinstance(rotation, Iterable) else (0, 0, rotation), "rotation")
        self._add("box", (_point(center, "center"), sides, turn), color, seconds)

    def sphere(self, center: Point, radius: float = 0.5, color: ColorLike = _YELLOW, seconds: float = 0.0) -> None:
        """Three circles around a point."""
        self._add("sphere", (_point(center, "center"), not_negative(radius, "radius")), color, seconds)

    def text(self, position: Point, text: object, color: ColorLike = _YELLOW, seconds: float = 0.0) -> None:
        """Text centred on a point, the same size at any distance and in front of everything."""
        self._add("text", (_point(position, "position"), values.text(str(text), "text")), color, seconds)

    def clear(self) -> None:
        """Remove every shape, whatever its lifetime."""
        self._simulation.drawing.clear()

    def _add(self, kind: Kind, data: object, color: ColorLike, seconds: float) -> None:
        shape = Shape(kind, data, _YELLOW if color is _YELLOW else _COLOR.check(color, "color"))
        lifetime = inf if seconds == inf else not_negative(seconds, "seconds")
        self._simulation.drawing.add(shape, self._simulation.time + lifetime if lifetime else None)


def _point(value: Any, what: str) -> Vec3:
    if isinstance(value, GameObject):
        value = value.world_position
    return triple((*value, 0.0) if hasattr(value, "__len__") and len(value) == 2 else value, what)


def _points(value: Any, what: str) -> Any:
    try:
        array = np.asarray(value, np.float64)
        array = np.atleast_2d(array) if array.size else np.zeros((0, 3))
        if array.ndim != 2 or array.shape[1] not in (2, 3):
            raise ValueError
    except (TypeError, ValueError):
        raise InvalidTypeError(f"{what} takes numbers of shape (N, 3) or (N, 2), not {shown(value)}.") from None
    if not np.isfinite(array).all():
        raise InvalidValueError(f"{what} must be finite.")
    return np.pad(array, ((0, 0), (0, 3 - array.shape[1])))

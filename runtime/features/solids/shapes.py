"""The shapes of Solids, as closed triangle meshes with named faces. Each is centred, and fills its size."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, lru_cache
from math import ceil
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from greenroom.scene.columns import Floats
from greenroom.scene.values import Vec3
from greenroom.spatial.rays import unit

SMALLEST, LARGEST = 1e-4, 100_000.0
"""The limits of each side, in metres."""
MOST_STEPS, MOST_SEGMENTS, MOST_CORNERS = 500, 128, 1000
SIDES = ("right", "left", "top", "bottom", "front", "back")
"""The faces towards +X, -X, +Y, -Y, +Z and -Z."""
_HIGHEST_STEP = 0.2
_SMOOTH_FROM = 12
_TOP, _BOTTOM, _SIDE = 0, 1, 2
_CORNERS = np.indices((2, 2, 2)).reshape(3, 8).T - 0.5
_QUADS = np.array([(4, 6, 7, 5), (0, 1, 3, 2), (2, 3, 7, 6), (0, 4, 5, 1), (1, 5, 7, 3), (0, 2, 6, 4)])
_BOX = _QUADS[:, [0, 1, 2, 0, 2, 3]].reshape(-1, 3)

Ints = NDArray[np.intp]


class Form(NamedTuple):
    """A shape's name, its size and the values of its `PARAMETERS`."""

    shape: str
    size: Vec3
    parameters: tuple[Any, ...]


PARAMETERS = {
    "stairs": ("steps",),
    "spiral_stairs": ("steps", "turn", "column", "segments"),
    "cylinder": ("segments",),
    "sphere": ("segments",),
    "arch": ("thickness", "segments"),
    "outline": ("outline",),
}


class Curve(NamedTuple):
    """The ellipsoid that a smooth face lies on. Its normal at a point is `(point - centre) * weights`."""

    centre: Vec3
    weights: Vec3
    has_legs: bool = False
    """Whether it goes straight down below its centre."""

    def normals(self, points: Floats) -> Floats:
        offsets = points - self.centre
        if self.has_legs:
            offsets[..., 1] = offsets[..., 1].clip(0)
        return offsets * self.weights


@dataclass(frozen=True, eq=False)
class Shape:
    points: Floats
    triangles: Ints
    faces: Ints
    """The index of each triangle's face in `face_names`, in ascending order."""
    curves: dict[int, Curve]

    @cached_property
    def edges(self) -> Floats:
        """The (N, 2, 3) creases, for an outline."""
        ends = self.triangles[:, [0, 1, 1, 2, 2, 0]].reshape(-1, 2)
        pairs = np.lexsort(np.sort(ends).T).reshape(-1, 2)
        one, other = normals_of(self.points[self.triangles])[pairs.T // 3]
        return np.asarray(self.points[ends[pairs[(one * other).sum(axis=1) < 0.9995, 0]]])


def normals_of(corners: Floats) -> Floats:
    a, b = corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0]
    return unit(a[:, [1, 2, 0]] * b[:, [2, 0, 1]] - a[:, [2, 0, 1]] * b[:, [1, 2, 0]])


def face_names(form: Form) -> tuple[str, ...]:
    match form.shape:
        case "cylinder" | "spiral_stairs":
            return "top", "bottom", "side"
        case "sphere":
            return ("side",)
        case "outline":
            return "top", "bottom", *(f"side_{index}" for index in range(len(form.parameters[0])))
        case "arch":
            return "front", "back", "bottom", "outside", "inside"
        case "ramp":
            return "right", "left", "top", "bottom", "back"
        case "prism":
            return "right", "left", "bottom", "front", "back"
    return SIDES


def fault_of(form: Form) -> str:
    """Why a form has no shape, or ""."""
    if min(form.size) < SMALLEST:
        return f"its size is under {SMALLEST * 1000:g} mm along {'XYZ'[int(np.argmin(form.size))]}"
    if form.shape == "outline":
        if len(form.parameters[0]) > MOST_CORNERS:
            return f"its outline has more than {MOST_CORNERS:,} points"
        if len(form.parameters[0]) < 3 or not len(shape_of(form).triangles):
            return "its outline needs three points that are not in a line"
    return ""


def fitted_outline(outline: Any, size: Vec3) -> Floats:
    """The outline's points as X and Z, stretched to fill the size."""
    points = np.array(outline, float)
    points /= max(np.abs(points).max(), 1e-300)
    low, high = points.min(axis=0), points.max(axis=0)
    return np.asarray((points - (low + high) / 2) / np.maximum(high - low, 1e-300) * size[::2])


@lru_cache(4096)
def shape_of(form: Form) -> Shape:
    if form.shape == "box":
        return Shape(_CORNERS * form.size, _BOX, np.arange(6).repeat(2), {})
    solid, classify, curves = _BUILDERS[form.shape](form.size, *form.parameters)
    mesh = solid.to_mesh64()
    points, triangles = np.array(mesh.vert_properties)[:, :3], np.array(mesh.tri_verts, np.intp)
    corners = points[triangles]
    faces = np.asarray(classify(normals_of(corners), corners.mean(axis=1)), np.intp)
    order = np.argsort(faces, kind="stable")
    return Shape(points, triangles[order], faces[order], curves)


_Built = tuple[Any, Callable[[Floats, Floats], Any], dict[int, Curve]]
"""A Manifold, a function from its triangles' normals and centres to their faces, and the smooth faces."""


def _extruded(profile: Any, depth: float, axis: int) -> Any:
    """A centred extrusion. The profile's two numbers are Z and Y along X, X and Z along Y, or X and Y along Z."""
    from manifold3d import CrossSection

    matrix = np.zeros((3, 4))
    matrix[((2, 1, 0), (0, 2, 1), (0, 1, 2))[axis], (0, 1, 2)], matrix[axis, 3] = 1, -depth / 2
    return CrossSection.even_odd([np.array(profile, float)]).extrude(depth).transform(matrix)


def _circle(start: float, stop: float, segments: int) -> Floats:
    angles = np.radians(np.linspace(start, stop, segments + 1))
    return np.column_stack([np.cos(angles), np.sin(angles)]).round(12)


def _six_sides(normals: Floats, _centres: Floats) -> Ints:
    axes = np.abs(normals).argmax(axis=1)
    return np.asarray(axes * 2 + (normals[np.arange(len(normals)), axes] < 0))


def _caps_and_side(normals: Floats, _centres: Floats) -> Any:
    return np.select([normals[:, 1] > 0.5, normals[:, 1] < -0.5], [_TOP, _BOTTOM], _SIDE)


def _step_count(steps: int, height: float) -> int:
    return steps or min(max(ceil(height / _HIGHEST_STEP - 1e-6), 1), MOST_STEPS)


def _ramp(size: Vec3) -> _Built:
    def classify(normals: Floats, _centres: Floats) -> Any:
        x, y, _ = normals.T
        return np.select([x > 0.5, x < -0.5, y > 1e-12, y < -0.5], [0, 1, 2, 3], 4)

    return _extruded(np.array([(1, -1), (-1, -1), (-1, 1)]) * size[:0:-1] / 2, size[0], 0), classify, {}


def _prism(size: Vec3) -> _Built:
    def classify(normals: Floats, _centres: Floats) -> Any:
        x, y, z = normals.T
        return np.select([z > 0.5, z < -0.5, y < -0.5, x > 0], [3, 4, 2, 0], 1)

    return _extruded(np.array([(-1, -1), (1, -1), (0, 1)]) * size[:2] / 2, size[2], 2), classify, {}


def _stairs(size: Vec3, steps: int) -> _Built:
    count = _step_count(steps, size[1])
    shares = np.linspace(-0.5, 0.5, count + 1).repeat(2)
    profile = np.vstack([np.column_stack([-shares[:-1], shares[1:]]), (-0.5, -0.5)])
    return _extruded(profile * size[:0:-1], size[0], 0), _six_sides, {}


def _spiral_stairs(size: Vec3, steps: int, turn: float, column: float, segments: int) -> _Built:
    from manifold3d import Manifold, OpType

    count, radii = _step_count(steps, size[1]), np.array(size[::2]) / 2
    rise, sweep = size[1] / count, float(np.clip(turn / count, -180, 180))
    parts = [_extruded(_circle(0, 360, segments)[:-1] * radii * column, size[1], 1)]
    for step in range(count):
        # The first tread starts at +Z. Seen from above, a positive turn goes from there towards +X.
        rim = _circle(90 - step * sweep, 90 - (step + 1) * sweep, max(ceil(abs(sweep) * segments / 360), 1)) * radii
        low, high = max(step - 1, 0) * rise, (step + 1) * rise
        tread = _extruded(np.vstack([rim, rim[::-1] * column / 4]), high - low, 1)
        parts.append(tread.translate((0, (low + high - size[1]) / 2, 0)))
    return Manifold.batch_boolean(parts, OpType.Add), _caps_and_side, {}


def _cylinder(size: Vec3, segments: int) -> _Built:
    curve = Curve((0, 0, 0), (size[0] ** -2, 0, size[2] ** -2))
    solid = _extruded(_circle(0, 360, segments)[:-1] * size[::2] / 2, size[1], 1)
    return solid, _caps_and_side, {_SIDE: curve} if segments >= _SMOOTH_FROM else {}


def _sphere(size: Vec3, segments: int) -> _Built:
    from manifold3d import Manifold

    curve = Curve((0, 0, 0), (size[0] ** -2, size[1] ** -2, size[2] ** -2))
    solid = Manifold.sphere(0.5, max(segments, 4)).scale(size)
    return solid, lambda normals, _: np.zeros(len(normals)), {0: curve} if segments >= _SMOOTH_FROM else {}


def _arch(size: Vec3, thickness: float, segments: int) -> _Built:
    """Half an ellipse on straight legs. It is half a circle if the height allows."""
    width, rise, base = size[0] / 2, min(size[0] / 2, size[1]), -size[1] / 2
    spring, half = size[1] / 2 - rise, _circle(0, 180, max(segments // 4, 1) * 2)
    rims = [(width, rise)] + [(width - thickness, rise - thickness)] * (0 < thickness < rise - SMALLEST)
    paths = [np.vstack([(x, base), half * (x, y) + (0, spring), (-x, base)]) for x, y in rims]

    def classify(normals: Floats, centres: Floats) -> Any:
        inwards = (normals * (centres - (0, base, 0)))[:, :2].sum(axis=1) < 0
        is_foot = centres[:, 1] < base + size[1] * 1e-9
        return np.select([normals[:, 2] > 0.5, normals[:, 2] < -0.5, is_foot, inwards], [0, 1, 2, 4], 3)

    curves = {3 + index: Curve((0, spring, 0), (x**-2, y**-2, 0), True) for index, (x, y) in enumerate(rims)}
    profile = np.vstack([paths[0], *(each[::-1] for each in paths[1:])])
    return _extruded(profile, size[2], 2), classify, curves if segments >= _SMOOTH_FROM else {}


def _outline(size: Vec3, outline: Any) -> _Built:
    starts = fitted_outline(outline, size)
    runs = np.roll(starts, -1, axis=0) - starts

    def classify(normals: Floats, centres: Floats) -> Any:
        faces = _caps_and_side(normals, centres)
        for index in np.flatnonzero(faces == _SIDE).tolist():
            offsets = centres[index, ::2] - starts
            shares = ((offsets * runs).sum(axis=1) / np.maximum((runs * runs).sum(axis=1), 1e-300)).clip(0, 1)
            faces[index] += np.hypot(*(offsets - runs * shares[:, None]).T).argmin()
        return faces

    return _extruded(starts, size[1], 1), classify, {}


_BUILDERS: dict[str, Callable[..., _Built]] = {
    "ramp": _ramp,
    "prism": _prism,
    "stairs": _stairs,
    "spiral_stairs": _spiral_stairs,
    "cylinder": _cylinder,
    "sphere": _sphere,
    "arch": _arch,
    "outline": _outline,
}

"""Moving, rotating and scaling many objects, relative to their transforms at the start of a gesture.

Each call starts from the initial values, so errors do not accumulate and unaffected numbers stay bit-identical.
"""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
from pyglm import glm

from greenroom.core.arrays import pieces_of
from greenroom.core.errors import InvalidValueError
from greenroom.scene import edits, geometry
from greenroom.scene.batch import RowSet
from greenroom.scene.columns import Floats
from greenroom.scene.geometry import NOISE
from greenroom.scene.internal import graph_of
from greenroom.scene.objects import GameObject
from greenroom.scene.transform_kernels import derive_eulers
from greenroom.spatial.rays import AXES, unit


def tidied(values: Floats) -> Floats:
    """Remove rounding noise, so that 0.1 + 0.2 gives 0.3 and not 0.30000000000000004."""
    rounded = values.round(6)
    return np.where(np.abs(rounded - values) <= NOISE * np.maximum(np.abs(values), 1e-1), rounded, values) + 0.0


def rotation_about(axis: Floats, degrees: float) -> Floats:
    """The (3, 3) matrix of a rotation about an axis."""
    return _turned(_quaternions(axis[None], degrees), AXES).T


def _quaternions(axes: Floats, degrees: float) -> Floats:
    half = np.radians(degrees) / 2
    return np.hstack([axes * np.sin(half), np.full((len(axes), 1), np.cos(half))])


def _turned(quaternions: Floats, vectors: Floats) -> Floats:
    twice = 2 * np.cross(quaternions[:, :3], vectors)
    result: Floats = vectors + quaternions[:, 3:] * twice + np.cross(quaternions[:, :3], twice)
    return result


def _product(a: Floats, b: Floats) -> Floats:
    (ax, ay, az, aw), (bx, by, bz, bw) = a.T, b.T
    x, y = aw * bx + ax * bw + ay * bz - az * by, aw * by - ax * bz + ay * bw + az * bx
    z, w = aw * bz + ax * by - ay * bx + az * bw, aw * bw - ax * bx - ay * by - az * bz
    return np.stack([x, y, z, w], axis=1)


def _eulers_near(quaternions: Floats, former: Floats) -> Floats:
    """For each quaternion, the equivalent Euler angles closest to `former`."""
    count, angles = len(former), np.zeros_like(former)
    rows = np.arange(count, dtype=np.int32)
    derive_eulers(count, rows, angles.reshape(-1), quaternions.reshape(-1), np.zeros(count, np.uint8))
    first, second = (each + 360 * ((former - each) / 360).round() for each in (angles, angles * (-1, 1, 1) + 180))
    angles = np.where(
        (np.abs(first - former).sum(axis=1) <= np.abs(second - former).sum(axis=1))[:, None], first, second
    )
    return np.where(np.abs(angles - former) < 1e-9, former, angles)


def _cosines(a: Floats, b: Floats) -> Floats:
    """1 where two unit vectors are parallel, -1 where they are opposite, else 0."""
    cosines = np.einsum("ij,ij->i", a, b)
    apart = a - b * np.sign(cosines)[:, None]
    return np.where(np.einsum("ij,ij->i", apart, apart) < NOISE**2, np.sign(cosines), 0.0)


class Transforming:
    """Transforms a set of objects, none a descendant of another. Vectors and points are in world space."""

    def __init__(self, objects: Sequence[GameObject]) -> None:
        self.objects, self._graph = objects, graph_of(objects[0])
        self._graph.transforms.propagate()
        self._batch = RowSet(self._graph, objects)
        rows, columns = self._batch.rows, self._graph.transforms.columns
        self._structure = self._graph.structure_version
        self._first = {field: columns.read_many(rows, field) for field in ("position", "scale")}
        self._written: set[str] = set()
        self._shears: dict[int, tuple[float, float, float]] = {}
        self.origins: Floats = columns.world[rows, :, 3]
        parents, self._parent_of = np.unique(columns.parent[rows], return_inverse=True)
        self._above = columns.world[parents, :, :3]
        volumes = np.linalg.det(self._above)
        if (flat := np.abs(volumes) <= 1e-14 * np.linalg.norm(self._above, axis=1).prod(axis=1)).any():
            name = objects[int(np.argmax(flat[self._parent_of]))].name
            raise InvalidValueError(f"Cannot transform {name!r}: an object above it has a zero scale.")
        self._inverse, self._handedness = np.linalg.inv(self._above), np.sign(volumes)

    @property
    def intact(self) -> bool:
        """False once a playing scene has destroyed one of the objects."""
        if self._structure != self._graph.structure_version and all(obj.alive for obj in self.objects):
            self._structure = self._graph.structure_version
        return self._structure == self._graph.structure_version

    @cached_property
    def _first_quaternions(self) -> Floats:
        rows, columns = self._batch.rows, self._graph.transforms.columns
        self._first["rotation"] = columns.read_many(rows, "rotation")
        return unit(columns.quaternions(rows))

    def _write(self, field: str, values: Floats) -> None:
        # Skip writes that change nothing, since any write inside a prefab instance creates an override.
        if field in self._written or not np.array_equal(values, self._first[field], equal_nan=True):
            self._written.add(field)
            if field != "rotation" and not np.isfinite(values).all():
                raise InvalidValueError(f"{field} must be finite.")
            self._batch.edit(field, values)

    def reset(self) -> None:
        for field in self._written:
            self._write(field, self._first[field])

    def move(self, offsets: Floats) -> None:
        """Translate by one offset, or by one per object."""
        if offsets.ndim == 1:
            local = (self._inverse @ offsets).take(self._parent_of, axis=0)
        else:
            local = np.einsum("nij,nj->ni", self._inverse.take(self._parent_of, axis=0), offsets)
        first, size = self._first["position"], np.abs(local)
        noise = NOISE * (size[:, 0] + size[:, 1] + size[:, 2] + 0.01)
        self._write("position", np.where(size > noise[:, None], tidied(first + local), first))

    def move_about(self, centre: Floats, change: Floats, offset: Floats | None = None) -> None:
        """Transform the origins by a (3, 3) matrix about `centre`, then translate them by `offset`."""
        offsets = (self.origins - centre) @ (change - AXES).T
        self.move(offsets if offset is None else offsets + offset)

    def turn(self, axis: Floats, degrees: float) -> None:
        """Rotate each object about its own origin. Euler angles stay Euler angles, unwrapped: 350 + 20 is 370."""
        if not degrees:
            if "rotation" in self._written:
                self._write("rotation", self._first["rotation"])
            return
        quaternions, first = self._first_quaternions, self._first["rotation"]
        axes = (unit(self._inverse @ axis) * self._handedness[:, None]).take(self._parent_of, axis=0)
        result = np.empty_like(first)
        for piece in pieces_of(len(first)):
            result[piece] = _rotations_after(axes[piece], degrees, first[piece], quaternions[piece])
        self._write("rotation", result)

    def scale(self, factors: Floats) -> None:
        """Scale each object along its local axes."""
        first = self._first["scale"]
        self._write("scale", np.where(factors == 1, first, tidied(first * factors)))

    def stretch(self, factors: Floats) -> None:
        """Scale exactly along the world axes, which shears objects that are not aligned with them."""
        quaternions, count = self._first_quaternions, len(self.objects)
        changes = (self._inverse * factors @ self._above).take(self._parent_of, axis=0)
        own, askew = np.empty((count, 3)), np.zeros(count, np.bool_)
        for axis in range(3):
            before = _turned(quaternions, AXES[axis])
            after = np.einsum("nij,nj->ni", changes, before)
            own[:, axis] = np.einsum("ij,ij->i", before, after)
            askew |= _cosines(before, unit(after)) == 0
        askew |= self._graph.transforms.columns.shear_slot[self._batch.rows] > 0
        first, rotations = self._first["scale"], self._first["rotation"].copy()
        scales = np.where(np.abs(own - 1) <= NOISE, first, tidied(first * own))
        for index in np.flatnonzero(askew).tolist():
            obj, width = self.objects[index], 3 if np.isnan(rotations[index, 3]) else 4
            shear = self._shears.setdefault(index, edits.read(obj, "shear"))
            change = glm.dmat3(*changes[index].T.ravel().tolist())
            rotation, scale = tuple(rotations[index, :width].tolist()), tuple(first[index].tolist())
            rotations[index, :width], shear, scales[index] = geometry.rebased(change, rotation, shear, scale)
            if shear != edits.read(obj, "shear"):
                edits.edit(obj, "shear", shear)
        self._write("rotation", rotations)
        self._write("scale", scales)


def _rotations_after(axes: Floats, degrees: float, first: Floats, quaternions: Floats) -> Floats:
    """Rotate about `axes`. `first` (stored form) and `quaternions` are the same rotations. Returns stored form."""
    result, by_euler = first.copy(), np.isnan(first[:, 3])
    left = np.ones(len(first), np.bool_)
    # A rotation about one Euler angle's gimbal axis changes only that angle.
    for angle in (1, 0, 2):
        at = np.flatnonzero(left & by_euler)
        signs = _cosines(axes[at], _gimbal_axes(angle, first[at]))
        at, signs = at[signs != 0], signs[signs != 0]
        result[at, angle], left[at] = tidied(first[at, angle] + signs * degrees), False
    result[left] = _product(_quaternions(axes[left], degrees), quaternions[left])
    if (again := left & by_euler).any():
        result[again, :3], result[again, 3] = _eulers_near(result[again], first[again, :3]), np.nan
    return result


def _gimbal_axes(angle: int, eulers: Floats) -> Floats:
    """The axis, in the parent's space, that one angle of Ry * Rx * Rz turns about."""
    if angle == 1:
        return np.broadcast_to(AXES[1], (len(eulers), 3))
    pitch, yaw = np.radians(eulers[:, 0]), np.radians(eulers[:, 1])
    if angle == 0:
        return np.stack([np.cos(yaw), np.zeros_like(yaw), -np.sin(yaw)], axis=1)
    return np.stack([np.sin(yaw) * np.cos(pitch), -np.sin(pitch), np.cos(yaw) * np.cos(pitch)], axis=1)

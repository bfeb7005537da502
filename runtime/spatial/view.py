"""A camera's pose and projection. Nothing here needs GL."""

from __future__ import annotations

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal

import numpy as np
from pyglm import glm

from greenroom.components.camera import Camera
from greenroom.core.errors import InvalidValueError
from greenroom.scene.columns import Floats
from greenroom.scene.geometry import rotation_matrix
from greenroom.scene.graph import Graph
from greenroom.scene.internal import origin_of
from greenroom.scene.lookups import in_hierarchy_order
from greenroom.scene.objects import GameObject

_FRAMING_FOV = 40.0
_FRAMING_MARGIN = 1.05
_FLAT = 0.02


@dataclass(frozen=True)
class View:
    """Pixels count from the top left corner, with their centres at +0.5. Depth is metres along `forward`."""

    matrix: glm.dmat4
    """From the camera to the world, with no scale."""
    size: tuple[int, int]
    projection: Literal["perspective", "orthographic"] = "perspective"
    fov: float = 60.0
    height: float = 10.0
    """What an orthographic view shows from top to bottom, in metres."""
    near: float = 0.1
    far: float = 1000.0
    parallax_from: tuple[float, float] | None = None
    """For a view that shows a part of another: that one's `viewpoint`."""

    @classmethod
    def of_camera(cls, obj: GameObject, size: tuple[int, int]) -> View:
        camera = obj.get(Camera)
        if camera is None:
            raise InvalidValueError(f"{obj.name!r} has no Camera. Add one, or leave `camera` out.")
        matrix = _placed(glm.dmat3(glm.mat3_cast(obj.world_quaternion)), obj.world_position)
        # While the user edits the clip planes, `far` may be less than `near`.
        far = max(camera.far, camera.near * 1.001)
        return cls(matrix, size, camera.projection, camera.fov, camera.size, camera.near, far)

    @classmethod
    def framing(cls, bounds: Any, size: tuple[int, int], yaw: float | None = None, pitch: float | None = None) -> View:
        """A view that frames a bounding box, from a distance that is the same at every angle.

        By default it looks from above and the side, but head-on at a 2D scene in an XY plane.
        """
        low, high = (glm.dvec3(*corner) for corner in (((-1,) * 3, (1,) * 3) if bounds is None else bounds))
        radius = glm.distance(low, high) / 2 or 1.0
        narrowest = math.atan(math.tan(math.radians(_FRAMING_FOV / 2)) * min(1.0, size[0] / size[1]))
        distance = radius * _FRAMING_MARGIN / math.sin(narrowest)
        # The sprites of a 2D scene stand a little apart in depth, to be drawn in order.
        is_flat = low.y < high.y and high.z - low.z <= _FLAT * min(high.x - low.x, high.y - low.y)
        usual = (0.0, 0.0) if is_flat else (-25.0, 35.0)
        axes = rotation_matrix((usual[0] if pitch is None else pitch, usual[1] if yaw is None else yaw, 0.0))
        matrix = _placed(axes, (low + high) / 2 + axes[2] * distance)
        return cls(matrix, size, fov=_FRAMING_FOV, height=2 * radius, near=distance / 50, far=distance * 20)

    @property
    def position(self) -> glm.dvec3:
        return glm.dvec3(self.matrix[3])

    @property
    def viewpoint(self) -> tuple[float, float]:
        """The x and y from which parallax is worked out."""
        return self.parallax_from or (self.matrix[3].x, self.matrix[3].y)

    @property
    def forward(self) -> glm.dvec3:
        return -glm.dvec3(self.matrix[2])

    @property
    def orthographic(self) -> bool:
        return self.projection == "orthographic"

    @cached_property
    def half_extent(self) -> tuple[float, float]:
        """Half the width and height that are seen: at a depth of one metre, or at any if orthographic."""
        half = self.height / 2 if self.orthographic else math.tan(math.radians(self.fov / 2))
        return half * self.size[0] / self.size[1], half

    @cached_property
    def view_matrix(self) -> glm.dmat4:
        return glm.dmat4(glm.inverse(self.matrix))

    @cached_property
    def projection_matrix(self) -> glm.dmat4:
        # Built explicitly, because glm's projection functions return float32.
        (x, y), near, far = self.half_extent, self.near, self.far
        span = near - far
        if self.orthographic:
            return glm.dmat4(1 / x, 0, 0, 0, 0, 1 / y, 0, 0, 0, 0, 2 / span, 0, 0, 0, (far + near) / span, 1)
        return glm.dmat4(1 / x, 0, 0, 0, 0, 1 / y, 0, 0, 0, 0, (far + near) / span, -1, 0, 0, 2 * far * near / span, 0)

    @cached_property
    def clip_matrix(self) -> glm.dmat4:
        """From a world position minus the camera's, to clip space."""
        return glm.dmat4(self.projection_matrix * _placed(glm.transpose(glm.dmat3(self.matrix)), (0, 0, 0)))

    @property
    def intrinsics(self) -> Floats:
        """[[fx, 0, cx], [0, fy, cy], [0, 0, 1]], for x right, y down and z forward. Orthographic: pixels a metre."""
        focal = self.size[1] / 2 / self.half_extent[1]
        return np.array([[focal, 0, self.size[0] / 2], [0, focal, self.size[1] / 2], [0, 0, 1]])

    def unproject(self, x: float, y: float, depth: float) -> glm.dvec3:
        return glm.dvec3(self.position + self._offset(x, y, depth))

    def project(self, point: Any) -> glm.dvec3:
        """A world point as x, y and depth. In perspective, x and y mean nothing unless depth is positive."""
        local = glm.dvec3(glm.transpose(glm.dmat3(self.matrix)) * (glm.dvec3(*point) - self.position))
        focal = self.size[1] / 2 / self.half_extent[1] / (1.0 if self.orthographic else -local.z or 1e-30)
        return glm.dvec3(self.size[0] / 2 + local.x * focal, self.size[1] / 2 - local.y * focal, -local.z)

    def ray(self, x: float, y: float) -> tuple[glm.dvec3, glm.dvec3]:
        """The origin and unit direction of the ray through a point of the picture."""
        if self.orthographic:
            return self.unproject(x, y, min(self.near, 0.0)), self.forward
        return self.position, glm.dvec3(glm.normalize(self._offset(x, y, 1.0)))

    def _offset(self, x: float, y: float, depth: float) -> glm.dvec3:
        spread = self.half_extent[1] * (1.0 if self.orthographic else depth) / self.size[1]
        local = glm.dvec3((2 * x - self.size[0]) * spread, (self.size[1] - 2 * y) * spread, -depth)
        return glm.dvec3(glm.dmat3(self.matrix) * local)


def _placed(axes: Any, position: Any) -> glm.dmat4:
    ((a, b, c), (d, e, f), (g, h, i)), (x, y, z) = axes, position
    matrix: glm.dmat4 = glm.dmat4(a, b, c, 0, d, e, f, 0, g, h, i, 0, x, y, z, 1)
    return matrix


def frustum_planes(clip: Floats, origin: Floats) -> Floats:
    """(6, 4) world planes of a clip matrix that is relative to `origin`: inside, `normal . point + w >= 0`."""
    planes = np.concatenate([clip[3] + clip[:3], clip[3] - clip[:3]])
    planes[:, 3] -= planes[:, :3] @ origin
    return planes


def scene_camera(graph: Graph) -> GameObject | None:
    """The active camera: highest priority, then the scene's own before a prefab instance's, then tree order."""
    cameras = [each for each in graph.tables.of(Camera) if each.enabled and each.object.active_in_hierarchy]
    if len(cameras) > 1:
        ranks = [(-each.priority, origin_of(each.object) is not None) for each in cameras]
        best = min(ranks)
        cameras = in_hierarchy_order([each for each, rank in zip(cameras, ranks, strict=True) if rank == best])
    return cameras[0].object if cameras else None

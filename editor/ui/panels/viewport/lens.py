"""Projection between world points and window coordinates, for one frame."""

from dataclasses import dataclass, replace
from functools import cached_property
from itertools import product
from math import atan, degrees, radians, tan

import numpy as np
from pyglm import glm

from greenroom.core.arrays import pieces_of
from greenroom.editor.model.placing.row_flags import Mask
from greenroom.scene.columns import Floats
from greenroom.spatial.rays import Ray, cross, unit
from greenroom.spatial.view import View


@dataclass(frozen=True, eq=False)
class Lens:
    eye: Floats
    axes: Floats
    """The camera's right, up and back vectors, as rows."""
    orthographic: bool
    fov: float
    height: float
    """The height of an orthographic view, in metres."""
    near: float
    far: float
    corner: Floats
    """The viewport's top left corner in the window."""
    size: Floats

    @cached_property
    def _pixel(self) -> float:
        """A pixel's size in metres. In perspective, at a depth of one metre."""
        return (self.height if self.orthographic else 2 * tan(radians(self.fov) / 2)) / float(self.size[1])

    @cached_property
    def middle(self) -> Floats:
        return self.corner + self.size / 2

    def project(self, points: Floats) -> Floats:
        """Project (..., 3) points to window x and y. Points nearer than the near plane give NaN."""
        local = (points - self.eye) @ self.axes.T
        depth = np.where(local[..., 2:] < -self.near, 1.0 if self.orthographic else -local[..., 2:], np.nan)
        return self.middle + local[..., :2] * (1, -1) / (depth * self._pixel)

    def rectangles(self, boxes: Floats) -> tuple[Floats, Floats]:
        """The minimum and maximum pixels of (N, 2, 3) boxes. NaN for a box that crosses the near plane."""
        low, high = np.full((2, len(boxes)), np.inf), np.full((2, len(boxes)), -np.inf)
        for piece in pieces_of(len(boxes)):
            # With the long axis last, numpy is many times faster than calling `project` on all the corners.
            sides = np.ascontiguousarray((boxes[piece] - self.eye).transpose(2, 1, 0))
            for corner in product(*sides):
                local = self.axes @ np.array(corner)
                seen = local[:2] / np.where(local[2] < -self.near, 1.0 if self.orthographic else -local[2], np.nan)
                seen[1] *= -1
                low[:, piece], high[:, piece] = np.minimum(low[:, piece], seen), np.maximum(high[:, piece], seen)
        return self.middle + low.T / self._pixel, self.middle + high.T / self._pixel

    def depth(self, points: Floats) -> Floats:
        depths: Floats = (self.eye - points) @ self.axes[2]
        return depths

    def may_show(self, centres: Floats, radii: Floats) -> Mask:
        """Conservative frustum test: False only for spheres that are entirely out of view."""
        local, half = (centres - self.eye) @ self.axes.T, self.size * self._pixel / 2
        seen = half if self.orthographic else half * (radii - local[:, 2])[:, None]
        within = np.abs(local[:, :2]) - radii[:, None] <= seen
        inside: Mask = within[:, 0] & within[:, 1]
        return inside

    def shows(self, pixels: Floats, margin: float = 0.0) -> Mask:
        """Whether projected points lie inside the viewport."""
        beyond = np.abs(pixels - self.middle) - self.size / 2
        inside: Mask = np.maximum(beyond[..., 0], beyond[..., 1]) <= margin
        return inside

    def pixel_size(self, point: Floats) -> float:
        """The size of a pixel in metres at that point."""
        return self._pixel * (1.0 if self.orthographic else max(float(self.depth(point)), self.near))

    def pixel_sizes(self, points: Floats) -> Floats:
        """The same for (N, 3) points."""
        return self._pixel * (np.ones(len(points)) if self.orthographic else np.maximum(self.depth(points), self.near))

    def towards_eye(self, point: Floats) -> Floats:
        return self.axes[2] if self.orthographic else unit(self.eye - point)

    @cached_property
    def _view(self) -> View:
        """The view at its size in window coordinates, which may be fractional."""
        return replace(self.view(), size=tuple(self.size.tolist()))

    def ray(self, pixel: Floats) -> Ray:
        origin, direction = self._view.ray(*(pixel - self.corner).tolist())
        return Ray(np.array(origin.to_list()), np.array(direction.to_list()))

    def narrowed(self, pixel: Floats, pixels: int) -> "Lens":
        """A small square view centred on one pixel, for picking."""
        ray, small = self.ray(pixel), replace(self, size=np.full(2, float(pixels)))
        if self.orthographic:
            return replace(small, eye=ray.at(-self.near), height=self._pixel * pixels)
        right = unit(cross(ray.direction, self.axes[1]))
        axes = np.array([right, cross(right, ray.direction), -ray.direction])
        return replace(small, axes=axes, fov=2 * degrees(atan(self._pixel * pixels / 2)))

    def view(self, density: float = 1.0) -> View:
        """The View for the renderer. `density` is the framebuffer pixels per window unit."""
        columns = np.column_stack([np.vstack([self.axes, self.eye]), (0, 0, 0, 1)])
        width, height = (max(round(each * density), 1) for each in self.size.tolist())
        return View(
            glm.dmat4(*columns.ravel().tolist()),
            (width, height),
            "orthographic" if self.orthographic else "perspective",
            self.fov,
            self.height,
            self.near,
            self.far,
        )

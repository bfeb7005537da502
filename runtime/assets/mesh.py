"""Mesh geometry, in local space."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from .material import PLAIN, Material

Attribute = NDArray[np.float32]


@dataclass(frozen=True, eq=False)
class MorphTarget:
    """Per-vertex offsets, each (vertices, 3)."""

    positions: Attribute | None = None
    normals: Attribute | None = None


@dataclass(frozen=True, eq=False)
class Primitive:
    """Vertices with one material. Readers turn strips, fans and loops into plain lists."""

    positions: Attribute
    indices: NDArray[np.uint32]
    """A 1D array: three per triangle (anticlockwise from the front), two per line, or one per point."""
    mode: Literal["triangles", "lines", "points"] = "triangles"
    material: Material = PLAIN
    normals: Attribute | None = None
    """Without them, triangles are shaded flat."""
    tangents: Attribute | None = None
    """(vertices, 4), with the handedness in w."""
    uv0: Attribute | None = None
    uv1: Attribute | None = None
    colors: Attribute | None = None
    """(vertices, 4), linear, from 0 to 1."""
    joints: NDArray[np.uint16] | None = None
    """(vertices, 4) indices into the joints of the object's skin."""
    weights: Attribute | None = None
    targets: tuple[MorphTarget, ...] = ()
    projections: Attribute | None = None
    """(vertices, 3), for mapping in world space in place of `uv0`: the local direction that textures are projected
    from, the same all over a triangle. Its length is the number of repeats in a metre."""

    @property
    def used(self) -> NDArray[np.bool_]:
        """Which vertices the indices refer to."""
        used = np.zeros(len(self.positions), np.bool_)
        used[self.indices] = True
        return used


@dataclass(frozen=True, eq=False)
class Mesh:
    primitives: tuple[Primitive, ...]
    name: str = ""
    inverse_binds: NDArray[np.float64] | None = None
    """The inverse bind matrices of a skinned mesh, (joints, 4, 4), with the translation in `[:, :3, 3]`.

    A vertex is transformed by the weighted sum of each joint's world matrix times this. The object's own matrix is not
    used.
    """

    @cached_property
    def triangle_count(self) -> int:
        return sum(len(each.indices) // 3 for each in self.primitives if each.mode == "triangles")

    @cached_property
    def target_count(self) -> int:
        """The number of morph targets."""
        return max((len(each.targets) for each in self.primitives), default=0)

    @cached_property
    def points(self) -> NDArray[np.float64]:
        """The vertices that the primitives use, (N, 3)."""
        used = [each.positions[each.used] for each in self.primitives]
        return np.concatenate([np.zeros((0, 3)), *used])

    @cached_property
    def bounds(self) -> NDArray[np.float64]:
        """The minimum and maximum corner, (2, 3). Zeros if there are no vertices."""
        if not len(self.points):
            return np.zeros((2, 3))
        return np.array([self.points.min(axis=0), self.points.max(axis=0)])

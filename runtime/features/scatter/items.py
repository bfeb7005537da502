"""What a Scatter copies: a model or a prefab, flattened to its meshes and its collision triangles."""

from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from msgspec.structs import replace

from greenroom.api import Scene, scene_from_records
from greenroom.assets.file_kinds import split_part
from greenroom.assets.mesh import Mesh
from greenroom.components.generated_mesh import GeneratedMesh
from greenroom.components.mesh_renderer import MeshRenderer
from greenroom.core.errors import GreenroomError
from greenroom.engine import engine_of
from greenroom.features.physics.collider3d import Collider3D
from greenroom.features.physics.hulls import hull_around, hull_of
from greenroom.scene.columns import Floats
from greenroom.scene.component import Component
from greenroom.scene.component_state import state_of
from greenroom.scene.records import ObjectRecord
from greenroom.scene.values import BUILTIN
from greenroom.spatial.bounds import around, transformed
from greenroom.spatial.triangles import triangles_of
from greenroom.storage.prefab_cache import PrefabCache

from .turns import moved

_SIDES = 12
"""Of the round colliders."""
_LEVELS = np.linspace(0.02, 0.98, 7)
"""The shares of an item's height at which its width is measured."""


class Part(NamedTuple):
    component: MeshRenderer | GeneratedMesh
    mesh: Mesh
    matrix: Floats
    """(4, 4), from the mesh's space to the copy's."""


def is_mesh(path: str) -> bool:
    """Whether an item is one mesh, and not a file that can be instantiated."""
    return path.startswith(BUILTIN) or bool(split_part(path)[1])


class Item:
    """It is read as a scene of its own, so nested prefabs, overrides and generated meshes are as in an instance."""

    def __init__(self, path: str, prefabs: PrefabCache) -> None:
        self.path, self._assets, self.failure = path, prefabs.assets, ""
        records = [ObjectRecord(1, 0, "Item", actor=True)]
        if path and not is_mesh(path):
            prefab = prefabs.get_or_stand_in(path)
            records, self.failure = [*map(_without_scatters, prefab.records)], prefab.missing
        self._scene: Scene = scene_from_records(records, None, prefabs)
        root = engine_of(self._scene).graph.root
        root.position = 0, 0, 0
        if is_mesh(path):
            root.add(MeshRenderer(mesh=path))
        self.root_matrix = np.array(root.world_matrix)
        self.parts = list(self._parts())
        self.files = sorted(engine_of(self._scene).dependencies() | {split_part(path)[0]} - {""})
        self._versions = self._assets.versions(*self.files)
        boxes = [transformed(each.mesh.bounds[None], each.matrix[None, :3])[0] for each in self.parts]
        self.box = around(np.array(boxes)) if boxes else np.zeros((2, 3))
        self.triangle_count = sum(each.mesh.triangle_count for each in self.parts)

    @property
    def is_current(self) -> bool:
        return self._versions == self._assets.versions(*self.files)

    def _active(self, kind: Any) -> list[Any]:
        every = engine_of(self._scene).graph.tables.components()
        return [each for each in every if isinstance(each, kind) and each.enabled and each.object.active_in_hierarchy]

    def _parts(self) -> Iterator[Part]:
        for each in self._active((MeshRenderer, GeneratedMesh)):
            try:
                if isinstance(each, GeneratedMesh):
                    mesh = state_of(each).mesh
                else:
                    mesh = self._assets.mesh(each.mesh) if each.mesh else None
            except GreenroomError as error:
                # The mesh pass draws a missing mesh as a cube.
                mesh, self.failure = self._assets.mesh("builtin:cube"), self.failure or str(error)
            if mesh is not None and len(mesh.points):
                yield Part(each, mesh, _matrix_of(each))

    @cached_property
    def triangles(self) -> Floats:
        """(N, 3, 3): those of its solid colliders if it has any Collider3D, and otherwise those that it draws."""
        colliders, found = self._active(Collider3D), [np.zeros((0, 3, 3))]
        for collider in colliders:
            with suppress(GreenroomError):
                found += [self._collider_triangles(collider)] if collider.solid else []
        for part in self.parts:
            if getattr(part.component, "collide", not colliders):
                found.append(moved(part.matrix, triangles_of(part.mesh).corners))
        return np.concatenate(found)

    @cached_property
    def profile(self) -> Floats:
        """(levels, 2): some heights, and how far from its Y axis it reaches around each."""
        drawn = [moved(each.matrix, triangles_of(each.mesh).corners) for each in self.parts]
        corners, heights = np.concatenate([np.zeros((0, 3, 3)), *drawn]), _LEVELS * max(self.box[1, 1], 0)
        starts, ends = corners.reshape(-1, 3), np.roll(corners, 1, axis=1).reshape(-1, 3)
        half, reaches = (heights[1] - heights[0]) / 2, []
        for height in heights:
            with np.errstate(all="ignore"):
                shares = (height - starts[:, 1]) / (ends[:, 1] - starts[:, 1])
            crosses = (shares >= 0) & (shares <= 1)
            crossings = starts[crosses] + (ends - starts)[crosses] * shares[crosses, None]
            near = np.concatenate([crossings, starts[np.abs(starts[:, 1] - height) <= half]])
            reaches.append(np.hypot(near[:, 0], near[:, 2]).max(initial=0))
        return np.stack([heights, reaches], axis=1)

    @cached_property
    def solid_box(self) -> Floats:
        points = self.triangles.reshape(-1, 3)
        return np.array([points.min(axis=0), points.max(axis=0)]) if len(points) else np.zeros((2, 3))

    def _collider_triangles(self, collider: Collider3D) -> Floats:
        shape, state, matrix = collider.shape, state_of(collider), _matrix_of(collider)
        shift = matrix[:3, :3] @ state.stored("center")
        if state.is_from_meshes:
            meshes = [(each.mesh, _matrix_of(each)) for each in state.lenders()] or [(collider.mesh, matrix)]
            parts = [moved(at, triangles_of(self._assets.mesh(path)).corners) for path, at in meshes if path]
            corners = np.concatenate([np.zeros((0, 3, 3)), *parts]) + shift
            if shape == "mesh":
                return np.asarray(corners)
            hull = hull_around(corners.reshape(-1, 3))
            return np.asarray(corners[:0] if hull is None else hull.pieces[0][hull.triangles])
        if shape == "convex":
            hull = hull_of(state.stored("points"))
            corners = np.zeros((0, 3, 3)) if hull is None else hull.pieces[0][hull.triangles]
        elif shape == "box":
            corners = triangles_of(self._assets.mesh("builtin:cube")).corners * state.stored("size")
        else:
            corners = _round(shape, collider.radius, collider.height)
        return np.asarray(moved(matrix, corners) + shift)


def _without_scatters(record: ObjectRecord) -> ObjectRecord:
    """An item's own Scatters are not copied. They could name the scene that it is an item of."""
    return replace(record, components=tuple(each for each in record.components if each.key != "Scatter"))


def _matrix_of(component: Component) -> Floats:
    return np.array(component.object.world_matrix)


def _round(shape: str, radius: float, height: float) -> Floats:
    """A sphere, a capsule or a cylinder, with few enough triangles for a wood."""
    if shape == "cylinder":
        top = np.array([(0, height / 2), (radius, height / 2)])
    else:
        angles, middle = np.radians([0, 30, 60, 90]), max(height / 2 - radius, 0) * (shape == "capsule")
        top = np.stack([np.sin(angles) * radius, np.cos(angles) * radius + middle], axis=1)
    out, up = np.concatenate([top, top[::-1] * (1, -1)]).T[:, :, None]
    turns = np.arange(_SIDES + 1) % _SIDES * 2 * np.pi / _SIDES
    rings = np.stack(np.broadcast_arrays(out * np.sin(turns), up, out * np.cos(turns)), axis=2)
    a, b, c, d = rings[:-1, :-1], rings[1:, :-1], rings[1:, 1:], rings[:-1, 1:]
    corners: Floats = np.stack([a, b, c, a, c, d], axis=2).reshape(-1, 3, 3)
    return corners[np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0]).any(axis=1)]

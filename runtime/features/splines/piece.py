"""A prefab or model flattened into plain meshes, to be repeated: what it shows, and what it collides as."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from contextvars import ContextVar
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any
from weakref import WeakKeyDictionary

import numpy as np

from greenroom.api import scene_from_records
from greenroom.assets.cache import Assets
from greenroom.assets.mesh import Mesh, Primitive
from greenroom.assets.shapes import builtin_mesh
from greenroom.assets.world_mapping import with_baked_uvs
from greenroom.components.generated_mesh import GeneratedMesh, material_or
from greenroom.components.mesh_renderer import MeshRenderer
from greenroom.core.errors import GreenroomError, InvalidValueError
from greenroom.engine import engine_of
from greenroom.features.physics.collider3d import Collider3D
from greenroom.features.physics.generated import GeneratedCollider
from greenroom.features.physics.hulls import hull_around
from greenroom.generated_export import without_scripts
from greenroom.prefabs.prefab import Prefab
from greenroom.scene.columns import Floats
from greenroom.scene.component import Component
from greenroom.scene.component_state import class_info, state_of
from greenroom.scene.internal import components_of
from greenroom.scene.tree import subtree
from greenroom.spatial.rays import unit
from greenroom.storage.dependencies import dependencies_of_records
from greenroom.storage.export.materials import tinted

from .spline import world_of

if TYPE_CHECKING:
    from greenroom.simulation.loop import Simulation
    from greenroom.storage.prefab_cache import PrefabCache

PIECE_FIELDS = ("prefab", "post")
"""The fields of a SplineRepeat that name what it repeats."""
_PLAIN = {name: each.default for name, each in class_info(MeshRenderer).fields.items()}
_flattening: ContextVar[tuple[str, ...]] = ContextVar("flattening", default=())


@dataclass(frozen=True, eq=False)
class Piece:
    shown: Mesh
    solid: Mesh
    may_simplify: bool
    """Whether none of its MeshRenderers has turned levels of detail off."""


class Pieces:
    """A scene's cache of flattened prefabs."""

    def __init__(self, simulation: Simulation) -> None:
        self._prefabs: PrefabCache = engine_of(simulation.graph.host.scene).prefabs
        self._known: WeakKeyDictionary[Prefab, tuple[object, Piece]] = WeakKeyDictionary()

    def version_of(self, path: str) -> object:
        """Changes with the prefab, and with the files that it names."""
        assets, prefab = self._prefabs.assets, self._prefabs.get_or_stand_in(path)
        return assets.versions(path, *prefab.asset_files)

    def files_of(self, path: str) -> set[str]:
        found = prefabs_within(path, self._prefabs)
        records = [record for prefab in found.values() for record in prefab.records]
        return {*found, *dependencies_of_records(records, self._prefabs.assets)}

    def get(self, path: str) -> Piece:
        if path in _flattening.get():
            raise InvalidValueError(f"{path} repeats itself.")
        prefab, version = self._prefabs.get(path), self.version_of(path)
        if prefab not in self._known or self._known[prefab][0] != version:
            token = _flattening.set((*_flattening.get(), path))
            try:
                self._known[prefab] = version, _flattened(prefab, self._prefabs)
            finally:
                _flattening.reset(token)
        return self._known[prefab][1]


def prefabs_within(path: str, prefabs: PrefabCache) -> dict[str, Prefab]:
    """A prefab, and those that it repeats in turn, by path."""
    found, waiting = dict[str, Prefab](), [path]
    while waiting:
        if (path := waiting.pop()) and path not in found:
            found[path] = prefab = prefabs.get_or_stand_in(path)
            components = (each for record in prefab.records for each in record.components)
            waiting += [
                each.values.get(name, "") for each in components if each.key == "SplineRepeat" for name in PIECE_FIELDS
            ]
    return found


def _flattened(prefab: Prefab, prefabs: PrefabCache) -> Piece:
    scene, assets = scene_from_records(list(map(without_scripts, prefab.records)), None, prefabs), prefabs.assets
    # A copy has a transform of its own in place of the root's.
    scene.root.world_matrix = np.eye(4)
    shown: list[Primitive] = []
    solid: list[Primitive] = []
    may_simplify = True
    for obj in subtree(scene.root):
        for each in components_of(obj).values() if obj.active_in_hierarchy else ():
            if each.enabled:
                may_simplify &= not isinstance(each, MeshRenderer) or each.levels_of_detail
                shown += [copied(part, world_of(obj)[None]) for part in _shown(each, assets)]
                solid += [copied(part, matrix[None]) for mesh, matrix in _solid(each, assets) for part in bare(mesh)]
    return Piece(Mesh(tuple(shown)), Mesh(tuple(solid)), may_simplify)


def _shown(component: Component, assets: Assets) -> Iterator[Primitive]:
    state: Any = state_of(component)
    if isinstance(component, MeshRenderer) and component.mesh:
        values, image = _PLAIN | state.values, None
        with suppress(GreenroomError):
            image = assets.image(values["texture"]) if values["texture"] else None
        for part in assets.mesh(values["mesh"]).primitives:
            yield replace(part, material=tinted(material_or(assets, values["material"], part.material), values, image))
    elif isinstance(component, GeneratedMesh) and state.mesh:
        for part in with_baked_uvs(state.mesh, world_of(component.object)).primitives:
            yield replace(part, material=tinted(part.material, _PLAIN | {"color": state.tint()}, None))


def _solid(component: Component, assets: Assets) -> Iterator[tuple[Mesh, Floats]]:
    """A collider's triangles, with their world matrices. Round shapes get facets."""
    if not isinstance(component, (Collider3D, GeneratedCollider)) or not component.solid:
        return
    world = world_of(component.object)
    if isinstance(component, GeneratedCollider):
        if mesh := state_of(component).collision_mesh():
            yield mesh, world
        return
    state, shift = state_of(component), np.outer(world[:, :3] @ np.array(component.center), (0, 0, 0, 1))
    if state.is_from_meshes:
        owners: list[Component] = [*state.lenders()] or [component]
        named = [(state_of(each).stored("mesh"), world_of(each.object) + shift) for each in owners]
        meshes = [(assets.mesh(reference), matrix) for reference, matrix in named if reference]
        if component.shape == "mesh":
            yield from meshes
        elif meshes:
            yield _hull(np.concatenate([mesh.points @ at[:, :3].T + at[:, 3] for mesh, at in meshes])), np.eye(3, 4)
    elif component.shape == "convex":
        yield _hull(np.array(state.stored("points"))), world + shift
    else:
        across, height = 2 * component.radius, component.height
        name, size = {
            "box": ("cube", tuple(component.size)),
            "sphere": ("sphere", (across,) * 3),
            "capsule": ("capsule", (across, max(height, across) / 2, across)),
            "cylinder": ("cylinder", (across, height, across)),
        }[component.shape]
        yield builtin_mesh(f"builtin:{name}"), world * (*size, 1) + shift


def _hull(points: Floats) -> Mesh:
    if (hull := hull_around(points)) is None or hull.triangles is None:
        return Mesh(())
    return Mesh((Primitive(hull.pieces[0].astype(np.float32), hull.triangles.astype(np.uint32).ravel()),))


def bare(mesh: Mesh) -> list[Primitive]:
    """A mesh's triangles, without what only drawing needs."""
    return [Primitive(each.positions, each.indices) for each in mesh.primitives if each.mode == "triangles"]


def copied(part: Primitive, matrices: Floats) -> Primitive:
    """One primitive with a copy of `part`, at rest, for each (3, 4) matrix. All or none of them must mirror."""
    linear, count = matrices[:, :, :3].transpose(0, 2, 1).astype(np.float32), len(matrices)
    sign = -1 if np.linalg.det(linear[0]) < 0 else 1
    indices = part.indices.reshape(-1, 3)[:, ::sign].ravel() if part.mode == "triangles" else part.indices
    cofactors = np.cross(linear[:, [1, 2, 0]], linear[:, [2, 0, 1]]) * sign
    tangents = None
    if part.tangents is not None:
        sides = np.tile(part.tangents[:, 3:] * sign, (count, 1))
        tangents = np.hstack([_unit(part.tangents[:, :3] @ linear), sides])
    uv0, uv1, colors = (
        None if each is None else np.tile(each, (count, 1)) for each in (part.uv0, part.uv1, part.colors)
    )
    return Primitive(
        (part.positions @ linear + matrices[:, None, :, 3].astype(np.float32)).reshape(-1, 3),
        (indices + np.arange(count, dtype=np.uint32)[:, None] * np.uint32(len(part.positions))).ravel(),
        part.mode,
        part.material,
        None if part.normals is None else _unit(part.normals @ cofactors),
        tangents,
        uv0,
        uv1,
        colors,
    )


def _unit(vectors: Any) -> Any:
    return unit(vectors.reshape(-1, 3)).astype(np.float32)

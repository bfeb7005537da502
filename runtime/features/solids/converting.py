"""Turns Solids into ordinary meshes."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from greenroom.assets.material import Material as Drawn
from greenroom.assets.memory.material import Material
from greenroom.assets.memory.mesh import Mesh
from greenroom.assets.memory.texture import Texture
from greenroom.assets.mesh import Primitive
from greenroom.assets.world_mapping import with_baked_uvs
from greenroom.components.generated_mesh import material_or
from greenroom.components.mesh_renderer import MeshRenderer
from greenroom.core.errors import InvalidValueError
from greenroom.features.physics.collider3d import Collider3D
from greenroom.scene import edits
from greenroom.scene.columns import Floats
from greenroom.scene.component import Component
from greenroom.scene.component_state import state_of
from greenroom.scene.internal import components_of, first_child, graph_of, name_counters, names_in, of_family
from greenroom.scene.names import unique_name
from greenroom.scene.objects import GameObject
from greenroom.scene.tree import subtree
from greenroom.spatial.rays import unit

from .meshing import GRID, GRID_IMAGE
from .solid import Solid, solid_above

_IN_PLACE = np.eye(4)


def _solids_below(top: GameObject) -> list[Solid]:
    return [solid for obj in subtree(top) if (solid := of_family(obj, Solid)) is not None]


def _baked(solid: Solid) -> tuple[Primitive, ...]:
    mesh = state_of(solid).mesh
    return with_baked_uvs(mesh, np.array(solid.object.world_matrix)[:3]).primitives if mesh else ()


def _joined(parts: Sequence[tuple[Primitive, Floats]]) -> Mesh:
    """One mesh of primitives, each moved by a (4, 4) matrix."""
    arrays: list[tuple[Any, ...]] = [(np.zeros((0, 3)), np.zeros((0, 3)), np.zeros((0, 2)))]
    for part, matrix in parts:
        axes = matrix[:3, :3]
        order = part.indices[:: -1 if np.linalg.det(axes) < 0 else 1]
        normals = unit(np.asarray(part.normals) @ np.linalg.pinv(axes))
        arrays.append(((part.positions @ axes.T + matrix[:3, 3])[order], normals[order], np.asarray(part.uv0)[order]))
    positions, normals, uvs = map(np.concatenate, zip(*arrays, strict=True))
    return Mesh(positions, np.arange(len(positions)).reshape(-1, 3), normals, uvs)


def merged_mesh(top: Solid) -> Mesh:
    inverse = np.linalg.pinv(np.array(top.object.world_matrix))
    solids = [(each, inverse @ np.array(each.object.world_matrix)) for each in _solids_below(top.object)]
    return _joined([(part, _IN_PLACE if each is top else matrix) for each, matrix in solids for part in _baked(each)])


def convert(top: Solid) -> None:
    if state_of(top).is_cutter:
        raise InvalidValueError(f"{top.object.name!r} cuts, so it has no mesh of its own. Convert the Solid above it.")
    if not top.object.active_in_hierarchy:
        raise InvalidValueError(f"{top.object.name!r} is inactive, so it has no mesh. Make it active first.")
    # Inactive Solids stay as they are, since they have no mesh to stand for them.
    solids = [each for each in _solids_below(top.object) if each.object.active_in_hierarchy and each.enabled]
    materials = _materials(top)
    made = [(each, state_of(each).is_cutter, _components(each, materials)) for each in solids]
    for solid, is_cutter, components in reversed(made):
        (obj := solid.object).remove(solid)
        if is_cutter and not components_of(obj) and first_child(obj) is None:
            obj.destroy()
        for component in components:
            if of_family(obj, type(component)) is None:
                obj.add(component)
            else:
                scope = edits.scope_below(obj)
                obj.create(unique_name(f"{obj.name} part", names_in(scope), name_counters(scope)), component)


def _materials(top: Solid) -> dict[Drawn, Any]:
    """What to give a MeshRenderer for each material that the Solid's tree may show."""
    while (above := solid_above(top.object)) is not None:
        top = above
    assets, found = graph_of(top.object).host.simulation.assets, dict[Drawn, Any]()
    for solid in _solids_below(top.object):
        for named in filter(None, (solid.material, *solid.face_materials.values())):
            stored = state_of(solid).checked(state_of(solid).info.field("material"), named)
            found[material_or(assets, stored, GRID)] = named
    return found | {GRID: Material(base_color_texture=Texture(GRID_IMAGE.pixels), roughness=GRID.roughness)}


def _components(solid: Solid, materials: dict[Drawn, Any]) -> list[Component]:
    parts = _baked(solid)
    meshes = [_joined([(each, _IN_PLACE)]) for each in parts]
    made: list[Component] = [
        MeshRenderer(mesh=mesh, material=materials[part.material], color=solid.color, cast_shadows=solid.cast_shadows)
        for part, mesh in zip(parts, meshes, strict=True)
    ]
    if parts and solid.collide:
        whole = meshes[0] if len(parts) == 1 else _joined([(each, _IN_PLACE) for each in parts])
        filters = {name: state_of(solid).stored(name) for name in ("group", "collides_with", "solid")}
        made.append(Collider3D(shape="mesh", mesh=whole, **filters))
    return made

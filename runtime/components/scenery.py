"""What components show, as plain immutable data that another thread may trace rays through."""

from __future__ import annotations

from typing import NamedTuple

from greenroom.assets.cache import Assets
from greenroom.assets.color import linear_color
from greenroom.assets.image import PLACEHOLDER, Image
from greenroom.assets.material import Material
from greenroom.assets.mesh import Mesh
from greenroom.core.errors import GreenroomError
from greenroom.scene.columns import Floats
from greenroom.scene.component_state import state_of

from .generated_mesh import GeneratedMesh, material_or
from .mesh_renderer import MeshRenderer


class Look(NamedTuple):
    """A mesh, and what a component puts on top of its materials. Colours are linear."""

    mesh: Mesh
    material: Material | None = None
    texture: Image | None = None
    alpha: float = 1.0
    emissive: tuple[float, ...] = (0.0, 0.0, 0.0)
    emissive_strength: float = 1.0
    casts_shadows: bool = True
    is_ground: bool = False


class Batch(NamedTuple):
    """Instances of one look."""

    look: Look
    matrices: Floats
    """(N, 3, 4)."""
    tints: Floats
    """(N, 3), linear."""


def look_of(component: MeshRenderer | GeneratedMesh, assets: Assets) -> tuple[Look, tuple[float, ...]] | None:
    """A component's look and its tint. None if it has no triangles that keep their shape."""
    if not component.enabled:
        return None
    if isinstance(component, GeneratedMesh):
        mesh, color = state_of(component).mesh, state_of(component).tint()
        look = mesh and Look(mesh, alpha=color[3], casts_shadows=component.cast_shadows)
    else:
        look, color = _renderer_look(component, assets), component.color
    if look:
        materials = [look.material or each.material for each in look.mesh.primitives]
        if all(each.shader and assets.shader(each.shader).reads_behind for each in materials):
            return None
    return (look, linear_color(tuple(color[:3]))) if look and look.mesh.triangle_count else None


def _renderer_look(renderer: MeshRenderer, assets: Assets) -> Look | None:
    stored = state_of(renderer).stored
    try:
        mesh = assets.mesh(stored("mesh")) if stored("mesh") else None
    except GreenroomError:
        return None
    if mesh is None or mesh.inverse_binds is not None:
        return None
    try:
        texture = assets.image(stored("texture")) if stored("texture") else None
    except GreenroomError:
        texture = PLACEHOLDER
    material = material_or(assets, stored("material"), Material()) if stored("material") else None
    glow, strength = linear_color(tuple(renderer.emissive)), min(renderer.emissive_strength, 1e20)
    return Look(mesh, material, texture, renderer.color[3], glow, strength, renderer.cast_shadows)

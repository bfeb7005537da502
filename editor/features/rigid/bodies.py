"""RigidBodies that work as soon as they are added: each gets a collider that fits, if it has none."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING, Any

from imgui_bundle import icons_fontawesome_6 as fa
from imgui_bundle import imgui

from greenroom.components.mesh_renderer import MeshRenderer
from greenroom.editor.features.physics.solids import sprite_collider
from greenroom.editor.ui.panels.inspector.adding import AddListener
from greenroom.editor.ui.widgets import note
from greenroom.features.physics.carriers import carries
from greenroom.features.physics.collider import Collider
from greenroom.features.physics.collider2d import Collider2D
from greenroom.features.physics.collider3d import Collider3D
from greenroom.features.physics.fitting import silhouette_of
from greenroom.features.rigid.joint import Joint, rigid_body_of
from greenroom.features.rigid.outlines import fault_of
from greenroom.features.rigid.rigid_body import RigidBody
from greenroom.scene.component import Component
from greenroom.scene.component_state import state_of
from greenroom.scene.internal import components_of
from greenroom.scene.objects import GameObject

if TYPE_CHECKING:
    from greenroom.editor.ui.editor import Editor

_EXACT = {f"builtin:{name}": name for name in ("sphere", "cylinder", "capsule")} | {"builtin:cube": "box"}
_LEAST_THICKNESS = 0.02
"""The share of its width that a flat model's box is given."""


def parts_of(top: GameObject) -> Iterator[GameObject]:
    """An object and the active ones below it that have no body of their own."""
    waiting = [top]
    while waiting:
        yield (obj := waiting.pop())
        waiting += [each for each in obj.children if each.active and not carries(each)]


def is_solid(obj: GameObject) -> bool:
    return any(isinstance(each, Collider) and each.enabled and each.solid for each in components_of(obj).values())


def has_shape(top: GameObject) -> bool:
    return any(map(is_solid, parts_of(top)))


def give_shape(top: GameObject) -> bool:
    """Add a collider that fits what an object shows, unless it is solid already. Returns whether it is solid now."""
    if has_shape(top):
        return True
    parts = list(parts_of(top))
    meshes = {obj: found.mesh for obj in parts if (found := obj.get(MeshRenderer)) and found.enabled and found.mesh}
    if meshes and not top.get(Collider3D):
        shape: Any = _EXACT.get(state_of(top.require(MeshRenderer)).stored("mesh")) if [*meshes] == [top] else None
        # A round shape cannot be stretched.
        if shape in ("sphere", "capsule") and max(top.world_scale) - min(top.world_scale) > 1e-6:
            shape = None
        collider = top.add(Collider3D(shape=shape or "convex"))
        if collider.fit() and fault_of(top):
            collider.shape = "box"
            collider.fit()
            collider.size = [max(each, round(max(collider.size) * _LEAST_THICKNESS, 6)) for each in collider.size]
    elif not meshes and not top.get(Collider2D) and any(map(silhouette_of, parts)):
        top.add(sprite_collider(top) or Collider2D(shape="polygon")).fit()
    return has_shape(top)


def make_body(obj: GameObject) -> None:
    if not obj.get(RigidBody):
        obj.add(RigidBody())
    give_shape(obj)


def crate() -> list[Component]:
    return [MeshRenderer(), Collider3D(), RigidBody()]


def ball() -> list[Component]:
    return [MeshRenderer(mesh="builtin:sphere"), Collider3D(shape="sphere"), RigidBody(bounce=0.5)]


class FittedBodies(AddListener):
    def component_added(self, component: Component) -> None:
        if isinstance(component, RigidBody):
            give_shape(component.object)
        elif isinstance(component, Joint) and rigid_body_of(component.object) is None:
            make_body(component.object)


def draw_body(editor: Editor, bodies: list[RigidBody]) -> None:
    def fit(objects: list[GameObject]) -> None:
        with editor.shown.history.step("Add a collider"):
            for obj in objects:
                if not give_shape(obj) and not obj.get(Collider3D):
                    obj.add(Collider3D())

    if len(bodies) > 1:
        return
    if not has_shape(obj := bodies[0].object):
        note("It has no solid collider, so it falls through everything.")
        if not obj.get(Collider3D) and imgui.button(f"{fa.ICON_FA_VECTOR_SQUARE}  Add a collider", (-1, 0)):
            editor.later(partial(fit, [obj]), "Add a collider")
    elif editor.playing:
        note("Asleep. Drag it in the viewport to wake it." if bodies[0].sleeping else "Awake. Drag it in the viewport.")

"""Colliders that fit: when they are added, by the Fit button, and by Make solid."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from imgui_bundle import icons_fontawesome_6 as fa
from imgui_bundle import imgui

from greenroom.components.mesh_renderer import MeshRenderer, renderers_of
from greenroom.core.collector import collector_paused
from greenroom.editor.model.labels import counted
from greenroom.editor.ui.panels.inspector.adding import AddListener
from greenroom.editor.ui.service import Command
from greenroom.editor.ui.widgets import tooltip
from greenroom.features.physics.body import Body
from greenroom.features.physics.collider import Collider
from greenroom.features.physics.collider2d import Collider2D
from greenroom.features.physics.collider3d import Collider3D
from greenroom.features.physics.fitting import silhouette_of
from greenroom.scene.component import Component
from greenroom.scene.internal import components_of, graph_of
from greenroom.scene.objects import GameObject
from greenroom.scene.tree import children, subtree

if TYPE_CHECKING:
    from greenroom.editor.ui.editor import Editor


def draw_fit(editor: Editor, colliders: list[Collider2D | Collider3D]) -> None:
    what = "sprites or meshes" if isinstance(colliders[-1], Collider2D) else "meshes"

    def fit() -> None:
        with editor.shown.history.step("Fit the collider" + "s" * (len(colliders) > 1)):
            fitted = [each.fit() for each in colliders]
        if not any(fitted):
            editor.messages.add("warning", f"There are no {what} on or below {colliders[-1].object.name!r} to fit.")

    if imgui.button(f"{fa.ICON_FA_COMPRESS}  Fit", (-1, 0)):
        editor.later(fit, "Fit")
    tooltip(f"Fit this shape to the {what} on and below the object.")


class MakeSolid(AddListener):
    def commands(self) -> Iterator[Command]:
        yield Command(
            "Object",
            "Make solid",
            self._run,
            icon=fa.ICON_FA_VECTOR_SQUARE,
            enabled=lambda: self.editor.shown.selection.active,
            group=15,
            context=True,
        )

    def component_added(self, component: Component) -> None:
        if isinstance(component, Collider2D | Collider3D):
            component.fit()

    def _run(self) -> None:
        document, count = self.editor.shown, 0
        with document.history.step("Make solid"), collector_paused():
            waiting = [each for each in document.selection.tops if not _is_covered(each)]
            while waiting:
                obj = waiting.pop()
                if (collider := _collider_for(obj)) is not None:
                    obj.add(collider).fit()
                    count += 1
                if not _covers_children(obj):
                    waiting += [each for each in children(obj) if each.active]
        if count:
            self.editor.messages.add("info", f"Added {counted(count, 'collider')}")
        else:
            self.editor.messages.add("info", "The selection has no mesh or sprite that lacks a collider")


def _has_collider(obj: GameObject) -> bool:
    return any(isinstance(each, Collider) for each in components_of(obj).values())


def _covers_children(obj: GameObject) -> bool:
    """Whether its collider stands for what is below it: a model's does, and a character's."""
    return bool(obj.get(Collider3D) and not obj.get(MeshRenderer)) or bool(obj.get(Body) and _has_collider(obj))


def _is_covered(obj: GameObject) -> bool:
    """Whether a mesh or convex collider above it is made from its mesh."""
    while (parent := obj.parent) is not None:
        if (above := parent.get(Collider3D)) and above.shape in ("mesh", "convex") and _covers_children(parent):
            return not above.mesh
        obj = parent
    return False


def _collider_for(obj: GameObject) -> Collider2D | Collider3D | None:
    if _has_collider(obj):
        return None
    is_whole = obj.get(Body) or obj.id in graph_of(obj).instances
    is_whole = is_whole and not any(map(_has_collider, subtree(obj)))
    meshes = [each.mesh for each in renderers_of(obj) if each.mesh] if is_whole or obj.get(MeshRenderer) else []
    if obj.get(Body):
        # A Body slides best as a plain shape.
        if meshes and is_whole:
            return Collider3D()
        return Collider2D() if is_whole and any(map(silhouette_of, subtree(obj))) else None
    if meshes:
        is_cube = meshes == ["builtin:cube"] and not children(obj)
        return Collider3D() if is_cube else Collider3D(shape="mesh")
    return sprite_collider(obj)


def sprite_collider(obj: GameObject) -> Collider2D | None:
    """A collider of the right shape for an object's own sprite, still to be fitted."""
    if found := silhouette_of(obj):
        is_full = [set(map(tuple, each.round(6))) for each in found[0]] == [set(map(tuple, found[1].round(6)))]
        return Collider2D() if is_full else Collider2D(shape="polygon")
    return None

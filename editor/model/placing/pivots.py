"""Moving an object's origin while everything on and below it stays where it is."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from greenroom.components.mesh_renderer import MeshRenderer
from greenroom.core.errors import InvalidValueError
from greenroom.scene import edits, properties, tree
from greenroom.scene.columns import Floats
from greenroom.scene.component import Component, Placeholder
from greenroom.scene.component_state import state_of
from greenroom.scene.internal import components_of
from greenroom.scene.objects import GameObject
from greenroom.simulation.scripting.script import Script

from .. import operations
from ..document import Document
from .transforming import Transforming, tidied

# Components go by name, since the model must work without the features that declare them.
_PLACELESS = ("Body", "Environment")
_OFFSET = ("MeshRenderer", "Sprite", "Collider2D", "Collider3D")
_LEAST = 1e-9


def _check(objects: Sequence[GameObject]) -> None:
    """Raise if one of the objects has something that could not stay in place."""
    for obj in objects:
        if obj.parent is None:
            raise _refusal(obj, "it is the scene's root. Select an object in it.")
        for component in components_of(obj).values():
            name = type(component).__name__
            if name not in (*_PLACELESS, *_OFFSET) and not isinstance(component, Script | Placeholder):
                raise _refusal(obj, f"its {name} depends on it. Group it (Ctrl+G), and move the group's pivot.")
        above: GameObject | None = obj.parent
        while above is not None:
            if "Animator3D" in components_of(above):
                raise _refusal(obj, f"the clips of {above.name!r} depend on it.")
            above = above.parent


def move_pivots(document: Document, objects: Sequence[GameObject], offsets: Floats) -> None:
    """Move the origins by one world offset, or one each. Call it in a history step, which a refusal rolls back."""
    _check(objects)
    for obj, offset in zip(objects, np.broadcast_to(offsets, (len(objects), 3)), strict=True):
        if np.abs(offset).max() < _LEAST:
            continue
        local = np.array(edits.inverse_of(obj.world_matrix, obj, "move the pivot")) @ offset
        _offset_components(document, obj, local)
        Transforming([obj]).move(offset)
        if children := tree.children(obj):
            Transforming(children).move(-offset)


def _refusal(obj: GameObject, reason: str) -> InvalidValueError:
    return InvalidValueError(f"Cannot move the pivot of {obj.name!r}: {reason}")


def _offset_components(document: Document, obj: GameObject, local: Floats) -> None:
    parts: dict[str, Any] = {type(each).__name__: each for each in components_of(obj).values()}
    renderer = obj.get(MeshRenderer)
    if (collider := parts.get("Collider3D")) is not None:
        if collider.shape == "mesh" and not collider.mesh and renderer is not None:
            # Once the renderer is on a child, the collider would take every other mesh below it too.
            collider.mesh = renderer.mesh
        # A shape that is borrowed from the children stays in place with them.
        if collider.shape != "mesh" or collider.mesh:
            _add(collider, "center", -local)
    if (collider := parts.get("Collider2D")) is not None:
        _add(collider, "center", -local[:2])
    if (sprite := parts.get("Sprite")) is not None:
        _offset_sprite(document, sprite, local)
    if renderer is not None:
        _hand_to_child(obj, renderer)


def _add(component: Component, field: str, amount: Floats) -> None:
    # An edit that changes nothing would still be an override.
    if np.abs(amount).max() >= _LEAST:
        setattr(component, field, tidied(np.array([*getattr(component, field)]) + amount).tolist())


def _offset_sprite(document: Document, sprite: Component, local: Floats) -> None:
    if abs(local[2]) >= _LEAST:
        raise _refusal(sprite.object, "a Sprite's pivot cannot leave its plane. Move it along its own X and Y.")
    # Flips, pixel density and trimmed frames all bear on what a unit of pivot is worth, so measure it.
    state, assets = state_of(sprite), document.engine.assets
    before, first = state.vertices(assets)[0, :2].copy(), np.array(state.stored("pivot"))
    _add(sprite, "pivot", np.ones(2))
    worth = state.vertices(assets)[0, :2] - before
    if not worth.all():
        raise _refusal(sprite.object, "its Sprite has no picture to keep in place.")
    _add(sprite, "pivot", first - local[:2] / worth - np.array(state.stored("pivot")))


def _hand_to_child(obj: GameObject, renderer: MeshRenderer) -> None:
    """A mesh has no offset of its own, so a new child carries it."""
    child = obj.create(operations.free_name(f"{obj.name} mesh", obj), MeshRenderer())
    for name, stored in state_of(renderer).data().items():
        properties.edit(child, "MeshRenderer", name, stored)
    obj.remove(renderer)

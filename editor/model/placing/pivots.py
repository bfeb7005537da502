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
from greenroom.scene.internal import components_of, graph_of
from greenroom.scene.objects import GameObject
from greenroom.scene.values import referred_ids
from greenroom.simulation.scripting.script import Script

from .. import operations
from ..document import Document
from .transforming import Transforming, tidied

# Components go by name, since the model must work without the features that declare them.
_PLACELESS = ("Body", "Environment", "Actions", "Animator3D")
_OFFSET = ("Sprite", "Collider2D", "Collider3D")
_CARRIED = {
    "MeshRenderer": "mesh",
    "Light3D": "light",
    "Light2D": "light",
    "Camera": "camera",
    "Text": "text",
    "TileMap": "tiles",
    "Landscape": "ground",
    "Decal": "decal",
    "ParticleSystem": "particles",
}
"""These have no offset of their own, so a new child carries them. The word ends the child's name."""
_SOLID = ("TileMap", "Landscape")
_EVERYWHERE = {
    ("Light3D", "kind", "directional"): "a directional light shines the same from anywhere",
    ("Light2D", "kind", "global"): "a global light shines the same from anywhere",
    ("Text", "space", "screen"): "text on the screen is placed by its anchor and offset",
}
"""The values with which a component does not depend on its object's position, and why."""
_GROUP_IT = "Group it (Ctrl+G), and move the group's pivot."
_LEAST = 1e-9


def _why_placeless(component: Component) -> str:
    name, stored = type(component).__name__, state_of(component).stored
    return next(
        (why for (kind, field, value), why in _EVERYWHERE.items() if kind == name and stored(field) == value), ""
    )


def _check(obj: GameObject) -> None:
    """Raise if the object has something that could not stay in place, or nothing that has a place."""
    if obj.parent is None:
        raise _refusal(obj, "it is the scene's root. Select an object in it.")
    components, children = list(components_of(obj).values()), tree.children(obj)
    for component in components:
        name = type(component).__name__
        if name not in (*_PLACELESS, *_OFFSET, *_CARRIED) and not isinstance(component, Script | Placeholder):
            raise _refusal(obj, f"its {name} depends on it. {_GROUP_IT}")
    if components and not children and all(map(_why_placeless, components)):
        raise _refusal(obj, f"{_why_placeless(components[0])}, so it has no pivot.")
    ids = {each.id for each in (obj, *children)}
    for user in graph_of(obj).references.candidates(ids):
        name, stored = type(user).__name__, state_of(user).stored
        if name == "Animator3D" and not ids.isdisjoint(referred_ids(stored("targets"))):
            advice = _GROUP_IT if user.object is obj else ""
            raise _refusal(obj, f"the clips of {user.object.name!r} depend on it. {advice}".strip())
        if name == "MeshRenderer" and obj.id in referred_ids(stored("joints")):
            raise _refusal(obj, f"it is a bone of {user.object.name!r}, whose skin would bend.")


def move_pivots(document: Document, objects: Sequence[GameObject], offsets: Floats) -> None:
    """Move the origins by one world offset, or one each. Call it in a history step, which a refusal rolls back."""
    for obj, offset in zip(objects, np.broadcast_to(offsets, (len(objects), 3)), strict=True):
        if np.abs(offset).max() < _LEAST:
            continue
        _check(obj)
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
        is_borrowed = state_of(collider).is_from_meshes
        if is_borrowed and not collider.mesh and renderer is not None:
            # Once the renderer is on a child, the collider would take every other mesh below it too.
            collider.mesh = renderer.mesh
        # A shape that is borrowed from the children stays in place with them.
        if not is_borrowed or collider.mesh:
            _add(collider, "center", -local)
    if (collider := parts.get("Collider2D")) is not None:
        _add(collider, "center", -local[:2])
    if (sprite := parts.get("Sprite")) is not None:
        _offset_sprite(document, sprite, local)
    if carried := [each for name, each in parts.items() if name in _CARRIED and not _why_placeless(each)]:
        _hand_to_child(obj, carried)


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


def _hand_to_child(obj: GameObject, carried: list[Component]) -> None:
    names = [type(each).__name__ for each in carried]
    word = next(word for name, word in _CARRIED.items() if name in names)
    child = obj.create(operations.free_name(f"{obj.name} {word}", obj), *(type(each)() for each in carried))
    if obj.tags and any(name in _SOLID for name in names):
        # Scripts tell what they ran into by its tags.
        child.tags = obj.tags
    for component in carried:
        for name, stored in state_of(component).data().items():
            properties.edit(child, state_of(component).key, name, stored)
        obj.remove(component)

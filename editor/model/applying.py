"""Applying a dropped material, texture or script to objects."""

import os

from greenroom.core.errors import InvalidValueError
from greenroom.scene import tree
from greenroom.scene.component import Component, short_name
from greenroom.scene.component_state import class_info
from greenroom.scene.field_types import AssetType
from greenroom.scene.internal import components_of
from greenroom.scene.objects import GameObject

from . import scripts
from .document import Document
from .project_files import SUFFIXES, fits

APPLICABLE = (*SUFFIXES["material"], *SUFFIXES["image"], *SUFFIXES["script"])


def apply_to_each(document: Document, objects: list[GameObject], path: str) -> None:
    """Apply a file to the objects as one undo step.

    If an object has no field for the file, as with a model's Actor, it is applied to the descendants.
    """
    name, who = os.path.basename(path), objects[0].name if len(objects) == 1 else f"{len(objects):,} objects"
    with document.history.step(f"Put {name} on {who}"):
        if fits(path, SUFFIXES["script"]):
            key = _script_in(path)
            for obj in objects:
                if key not in components_of(obj):
                    scripts.add_script(obj, key)
            return
        accepts = "material" if fits(path, SUFFIXES["material"]) else "image"
        takers = [each for obj in objects for each in ([obj] if _first_field(obj, accepts) else tree.subtree(obj))]
        if not (fields := [found for each in takers if (found := _first_field(each, accepts))]):
            raise InvalidValueError(f"No component of {who} takes {name}. Add a MeshRenderer first.")
        for component, field in fields:
            setattr(component, field, path)


def _script_in(path: str) -> str:
    """The key of the file's only script class, or of the one named after the file."""
    keys, name = scripts.keys_in(path), os.path.basename(path)
    namesakes = [key for key in keys if short_name(key).lower() == name[:-3].lower().replace("_", "")]
    if len(chosen := namesakes or keys) == 1:
        return chosen[0]
    if keys:
        raise InvalidValueError(f"{name} holds {' and '.join(map(short_name, keys))}. Choose one with Add component.")
    raise InvalidValueError(f"{name} holds no class that derives from greenroom.Script, or has a syntax error.")


def _first_field(obj: GameObject, accepts: str) -> tuple[Component, str] | None:
    takers = ("image", "sprite", "tileset") if accepts == "image" else (accepts,)
    for component in obj.components:
        for name, declared in class_info(component).fields.items():
            if isinstance(declared.field_type, AssetType) and declared.field_type.accepts in takers:
                return component, name
    return None

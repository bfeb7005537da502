"""Applying a dropped material, shader, texture or script to objects."""

import os
from contextlib import suppress
from itertools import count

from greenroom.assets.material import MATERIAL_SUFFIX, Material, Texture
from greenroom.assets.shaders.shader import is_shader
from greenroom.components.uniforms import ScreenEffect
from greenroom.core.errors import GreenroomError, InvalidValueError
from greenroom.scene import tree
from greenroom.scene.component import Component, short_name
from greenroom.scene.component_state import class_info
from greenroom.scene.field_types import AssetType
from greenroom.scene.internal import components_of
from greenroom.scene.objects import GameObject

from . import scripts
from .document import Document
from .materials import save_material
from .project_files import SUFFIXES, fits

APPLICABLE = (*SUFFIXES["material"], *SUFFIXES["shader"], *SUFFIXES["image"], *SUFFIXES["script"])


def apply_to_each(document: Document, objects: list[GameObject], path: str) -> None:
    """Apply a file to the objects as one undo step.

    If an object has no field for the file, as with a model's Actor, it is applied to the descendants. What takes
    only materials, such as a Solid, gets a picture as a material.
    """
    name, who = os.path.basename(path), objects[0].name if len(objects) == 1 else f"{len(objects):,} objects"
    with document.history.step(f"Put {name} on {who}"):
        if fits(path, SUFFIXES["script"]):
            key = _script_in(path)
            for obj in objects:
                if key not in components_of(obj):
                    scripts.add_script(obj, key)
            return
        if is_shader(path) and "effect" in document.assets.shader(path).functions:
            for obj in objects:
                (obj.get(ScreenEffect) or obj.add(ScreenEffect())).shader = path
            return
        is_picture = fits(path, SUFFIXES["image"])

        def field_of(obj: GameObject) -> tuple[Component, str, str] | None:
            return (_first_field(obj, "image") if is_picture else None) or _first_field(obj, "material")

        takers = [each for obj in objects for each in ([obj] if field_of(obj) else tree.subtree(obj))]
        if not (fields := [found for each in takers if (found := field_of(each))]):
            raise InvalidValueError(f"No component of {who} takes {name}. Add a MeshRenderer first.")
        material = as_material(document, path) if any(kind == "material" for *_, kind in fields) else ""
        for component, field, kind in fields:
            setattr(component, field, material if kind == "material" else path)


def as_material(document: Document, path: str) -> str:
    """A material's own path. For a picture or a shader, that of a material beside it with it, made if need be."""
    if fits(path, SUFFIXES["material"]):
        return path
    stem = os.path.splitext(path)[0]
    if is_shader(path):
        wanted = Material(shader=path)
    else:
        wanted = Material(base_color_texture=Texture(document.assets.image(path)), roughness=0.9)
    for number in count(1):
        found = f"{stem}{f' {number}' * (number > 1)}{MATERIAL_SUFFIX}"
        if not os.path.lexists(found):
            save_material(document, wanted, found, [])
            break
        with suppress(GreenroomError):
            there = document.assets.material(found)
            if path in (there.shader, there.base_color_texture and there.base_color_texture.image.path):
                break
    return found


def _script_in(path: str) -> str:
    """The key of the file's only script class, or of the one named after the file."""
    keys, name = scripts.keys_in(path), os.path.basename(path)
    namesakes = [key for key in keys if short_name(key).lower() == name[:-3].lower().replace("_", "")]
    if len(chosen := namesakes or keys) == 1:
        return chosen[0]
    if keys:
        raise InvalidValueError(f"{name} holds {' and '.join(map(short_name, keys))}. Choose one with Add component.")
    raise InvalidValueError(f"{name} holds no class that derives from greenroom.Script, or has a syntax error.")


def _first_field(obj: GameObject, accepts: str) -> tuple[Component, str, str] | None:
    takers = ("image", "sprite", "tileset") if accepts == "image" else (accepts,)
    for component in obj.components:
        for name, declared in class_info(component).fields.items():
            if isinstance(declared.field_type, AssetType) and declared.field_type.accepts in takers:
                return component, name, accepts
    return None

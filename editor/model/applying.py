"""A material, a texture or a script that is dropped on an object."""

import os

from ...errors import InvalidValueError
from ...scene import tree
from ...scene.component import Component
from ...scene.kinds import AssetKind
from ...scene.objects import GameObject
from .document import Document
from .project_files import SUFFIXES, fits

APPLICABLE = (*SUFFIXES["material"], *SUFFIXES["image"], *SUFFIXES["script"])


def apply_file(document: Document, obj: GameObject, path: str) -> None:
    """One undo step. An object with no field for the file hands it to all below it, as a model's Actor must."""
    name = os.path.basename(path)
    with document.history.step(f"Put {name} on {obj.name}"):
        accepts = "material" if fits(path, SUFFIXES["material"]) else "image"
        own = _first_field(obj, accepts)
        fields = [own] if own else [found for each in tree.subtree(obj) if (found := _first_field(each, accepts))]
        if not fields:
            raise InvalidValueError(f"{obj.name!r} has no component that takes {name}. Add a MeshRenderer first.")
        for component, field in fields:
            setattr(component, field, path)


def _first_field(obj: GameObject, accepts: str) -> tuple[Component, str] | None:
    takers = ("image", "sprite") if accepts == "image" else (accepts,)
    for component in obj.components:
        for name, declared in component._fields.items():
            if isinstance(declared.kind, AssetKind) and declared.kind.accepts in takers:
                return component, name
    return None

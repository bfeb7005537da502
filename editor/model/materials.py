"""Editing material files. An edit shows at once on every user of the material, and is saved when the gesture ends."""

import os
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache, partial

from greenroom.assets.image import Image
from greenroom.assets.limits import read_asset
from greenroom.assets.material import Material
from greenroom.assets.material_fields import with_paths, with_texture
from greenroom.components.mesh_renderer import MeshRenderer
from greenroom.core.files import write_file
from greenroom.storage.material_writing import material_bytes, with_image_files

from .document import Document, content_of
from .history import Side
from .moving.paths import Moves


class _MaterialEdit:
    """A material edit: the history's `Draft` during the gesture, then an `Effect` of the committed step."""

    def __init__(self, document: Document, path: str) -> None:
        self.path, self._assets, self._history = path, document.assets, document.history
        self.old = self.new = self._assets.material(path)
        self._warn, self._is_written = document.warn, False

    def keep(self) -> str:
        self.discard()
        if material_bytes(self.new, self.path) == material_bytes(self.old, self.path):
            return ""
        self.restore("new")
        self._history.add_effect(self)
        return f"Edit {os.path.basename(self.path)}"

    def discard(self) -> None:
        self._assets.forget(self.path)

    def restore(self, side: Side) -> None:
        """Write only the edited fields, skipping any that have since been saved with another value."""
        wanted, other = (self.old, self.new) if side == "old" else (self.new, self.old)
        edited = {name: value for name, value in vars(wanted).items() if value != getattr(other, name)}
        self.discard()
        if os.path.exists(self.path):
            found = self._assets.material(self.path)
            later = [name for name in edited if self._differ(found, name, wanted) and self._differ(found, name, other)]
            if later and self._is_written:
                self._warn(f"{os.path.basename(self.path)} was saved again since, and keeps its {', '.join(later)}.")
                edited = {name: value for name, value in edited.items() if name not in later}
            wanted = replace(found, **edited)
        write_file(self.path, material_bytes(wanted, self.path))
        self._is_written = True
        self.discard()

    def follow(self, moves: Moves) -> None:
        @cache
        def image_at(old: Image) -> Image:
            path = moves.path(old.path)
            return old if path == old.path else Image(path, partial(read_asset, path), path, upright=True)

        def moved(material: Material) -> Material:
            for name, texture in material.textures.items():
                material = with_texture(material, name, replace(texture, image=image_at(texture.image)))
            return with_paths(material, moves.path)

        self.path, self.old, self.new = moves.path(self.path), moved(self.old), moved(self.new)

    def _differ(self, material: Material, name: str, other: Material) -> bool:
        """Compare a field in serialized form, since each read of an image creates a new object."""
        changed = replace(material, **{name: getattr(other, name)})
        return material_bytes(changed, self.path) != material_bytes(material, self.path)


@dataclass
class _Replacement:
    document: Document
    path: str
    old: bytes
    new: bytes

    def restore(self, side: Side) -> None:
        expected, wanted = (self.new, self.old) if side == "old" else (self.old, self.new)
        if content_of(self.path) in (None, expected, wanted):
            write_file(self.path, wanted)
            self.document.assets.forget(self.path)
        else:
            self.document.warn(f"{os.path.basename(self.path)} was saved again since, and stays as it is.")

    def follow(self, moves: Moves) -> None:
        self.old, self.new = moves.content(self.old, self.path), moves.content(self.new, self.path)
        self.path = moves.path(self.path)


def edit_material(document: Document, path: str, change: Callable[[Material], Material]) -> None:
    """Edit a material as part of the open undo step. The file is written when the step is committed."""
    history = document.history
    if not (isinstance(edit := history.draft, _MaterialEdit) and edit.path == path):
        history.commit()
        history.draft = edit = _MaterialEdit(document, path)
    edit.new = change(edit.new)
    document.assets.preview_material(path, edit.new)


def save_material(document: Document, material: Material, path: str, renderers: list[MeshRenderer]) -> None:
    """Write a material file and assign it to the renderers."""
    with document.history.step(f"Save {os.path.basename(path)}"):
        former, content = content_of(path), material_bytes(with_image_files(material, path), path)
        write_file(path, content)
        document.assets.forget(path)
        if former is not None:
            document.history.add_effect(_Replacement(document, path, former, content))
        for renderer in renderers:
            renderer.material = path

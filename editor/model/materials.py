"""Editing material files: seen at once on every object that uses one, and written when the gesture ends."""

import os
from collections.abc import Callable
from dataclasses import replace

from ...assets.material import Material
from ...components.mesh_renderer import MeshRenderer
from ...files import write_file
from ...storage.material_writing import material_bytes, with_image_files
from .document import Document
from .history import Side
from .prefabs.rewriting import write_source


class _MaterialEdit:
    """The history's draft while the gesture lasts, and then the effect of its step."""

    def __init__(self, document: Document, path: str) -> None:
        self.path, self._assets, self._history = path, document.scene._assets, document.history
        self.old = self.new = self._assets.material(path)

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
        """Only the edited fields are written, so what else was changed in the file since is kept."""
        wanted, other = (self.old, self.new) if side == "old" else (self.new, self.old)
        edited = {name: value for name, value in vars(wanted).items() if value != getattr(other, name)}
        self.discard()
        if os.path.exists(self.path):
            wanted = replace(self._assets.material(self.path), **edited)
        write_file(self.path, material_bytes(wanted, self.path))
        self.discard()


def edit_material(document: Document, path: str, change: Callable[[Material], Material]) -> None:
    """It joins the open undo step. The file is written when that is committed."""
    history = document.history
    if not (isinstance(edit := history.draft, _MaterialEdit) and edit.path == path):
        history.commit()
        history.draft = edit = _MaterialEdit(document, path)
    edit.new = change(edit.new)
    document.scene._assets.preview_material(path, edit.new)


def save_material(document: Document, material: Material, path: str, renderers: list[MeshRenderer]) -> None:
    """Make a material file, and have these use it."""
    with document.history.step(f"Save {os.path.basename(path)}"):
        write_source(document, path, material_bytes(with_image_files(material, path), path))
        for renderer in renderers:
            renderer.material = path

"""Importing a format that a plug-in reads. The result is ordinary objects, so the scene never needs the plug-in."""

import os

import numpy as np
from imgui_bundle import imgui

from greenroom.editor.model.operations import free_name

from ..panels.viewport.arriving import Arriving
from ..panels.viewport.stage import Stage
from ..service import Service


class Converting(Service):
    @property
    def suffixes(self) -> tuple[str, ...]:
        return tuple(suffix for registry in self.editor.registries for suffix in registry.converters)

    def take_files(self, paths: list[str]) -> list[str]:
        return self.convert(paths, dropped=True)

    def convert(self, paths: list[str], *, dropped: bool = False) -> list[str]:
        """Import each file that has a converter as one undo step. Returns the other files."""
        others = []
        for path in paths:
            if suffix := max(filter(path.lower().endswith, self.suffixes), key=len, default=""):
                with self.editor.guard(f"Importing {os.path.basename(path)}"):
                    self._convert(path, suffix, dropped)
            else:
                others.append(path)
        return others

    def _convert(self, path: str, suffix: str, dropped: bool) -> None:
        editor, document, name = self.editor, self.editor.shown, os.path.basename(path)
        converter = next(each.converters[suffix] for each in editor.registries if suffix in each.converters)
        stage, arriving = editor.service(Stage), editor.service(Arriving)
        mouse = np.array([*imgui.get_mouse_pos()])
        if dropped and stage.visible and imgui.is_mouse_pos_valid() and stage.covers(mouse):
            stage.point_at(mouse)
            surface = stage.surface()
        else:
            surface = arriving.surface_in_view()
        with document.history.step(f"Import {name}"):
            root = document.scene.create_actor(free_name(name[: -len(suffix)] or name, document.scene.root))
            converter(path, root)
            root.position += surface.point.round(3).tolist()
            document.selection.set([root])
            arriving.settle(surface)

"""Wraps a plug-in's functions in the classes that built-in features are made of, for the same registry."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from imgui_bundle import imgui

from greenroom.core.errors import ScriptError
from greenroom.scene.component import Placeholder
from greenroom.scene.objects import Actor

from .. import theme
from ..panels.viewport import extending
from ..panels.viewport.stage import Drag
from ..registry import Converter, Section
from ..service import Command, Panel, Service
from ..widgets import em, note
from .host import Host
from .viewport import Tool, Viewport

if TYPE_CHECKING:
    from ..editor import Editor

Dock = Literal["left", "right", "bottom"]
_AFTER_BUILT_INS = 100
_HIDDEN_OVERLAYS = "hidden_overlays"


def command_part(command: Command) -> type[Service]:
    class PluginCommand(Service):
        def commands(self) -> Iterator[Command]:
            yield command

    return PluginCommand


def panel_part(host: Host, name: str, glyph: str, side: Dock, function: Callable[[], object]) -> type[Service]:
    class PluginPanel(Panel):
        title, icon, dock, order = name, glyph, side, _AFTER_BUILT_INS

        def draw(self) -> None:
            _show(host.draw(f"panel {name}", function))

    return PluginPanel


def overlay_part(host: Host, name: str, function: Callable[[Viewport], object]) -> type[Service]:
    settings = host.editor.settings

    def is_shown() -> bool:
        return name not in settings.get(_HIDDEN_OVERLAYS, [])

    def toggle() -> None:
        others = [each for each in settings.get(_HIDDEN_OVERLAYS, []) if each != name]
        settings.set(_HIDDEN_OVERLAYS, [*others, name] if is_shown() else others)

    class PluginOverlay(extending.SceneOverlay):
        def commands(self) -> Iterator[Command]:
            yield Command("View/Show", name, toggle, checked=is_shown, group=_AFTER_BUILT_INS)

        def draw(self) -> None:
            if is_shown():
                host.draw(f"overlay {name}", function, Viewport(self.editor))

    return PluginOverlay


def tool_part(host: Host, label: str, glyph: str, shortcuts: tuple[str, ...], tool: Tool) -> type[Service]:
    class PluginTool(extending.Tool):
        name, icon, keys, order = label, glyph, shortcuts, _AFTER_BUILT_INS
        palette_width = 0.0 if type(tool).options is Tool.options else 15.0

        def draw(self) -> None:
            host.draw(f"tool {label}", tool.draw, Viewport(self.editor))

        def draw_palette(self) -> None:
            imgui.push_item_width(em(8))
            _show(host.draw(f"options of {label}", tool.options))
            imgui.pop_item_width()

        def press(self) -> Drag:
            return _Stroke(host, label, tool).drag

    return PluginTool


class _Stroke:
    """One use of a tool. After a failure it takes its edits back, and waits for the button to come up."""

    def __init__(self, host: Host, label: str, tool: Tool) -> None:
        self._host, self._label, self._tool = host, label, tool
        self._began = self._over = False
        self.drag = Drag(label, self._update, partial(self._call, tool.release), self._cancel)

    def _update(self) -> None:
        if not self._began:
            self._began = True
            self._call(self._tool.press)
        self._call(self._tool.drag)

    def _call(self, hook: Callable[[Viewport], None]) -> None:
        if self._over:
            return
        host = self._host
        try:
            with host.running(f"tool {self._label}", hook):
                hook(Viewport(host.editor))
        except ScriptError as failure:
            host.editor.shown.history.rollback()
            host.report(failure)
            self._cancel()
        self.drag.label = host.undo_label or self.drag.label

    def _cancel(self) -> None:
        was_running, self._over = self._began and not self._over, True
        if was_running and self._host.alive:
            self._host.ask(f"tool {self._label}", self._tool.cancel)


def section_part(host: Host, component: str, function: Callable[[list[Any]], object]) -> Section:
    def draw(editor: Editor, components: list[Any]) -> None:
        # A script that has not loaded has none of its class's members.
        if type(components[-1]) is not Placeholder:
            _show(host.draw(f"section of {component}", function, list(components)))

    return draw


def converter_part(host: Host, function: Callable[[Path, Actor], object]) -> Converter:
    def convert(path: str, root: Actor) -> None:
        with host.running(f"importing {Path(path).name}"):
            function(Path(path), root)

    return convert


def _show(failure: str) -> None:
    if failure:
        note(failure, theme.ERROR)

"""Create > UI. A new widget goes into the selected panel, or beside the selected widget."""

from collections.abc import Callable, Iterator
from functools import partial

from imgui_bundle import icons_fontawesome_6 as fa

from greenroom.editor.model import operations
from greenroom.editor.ui.service import Command, Service
from greenroom.features.ui.widgets import Bar, Button, Panel, Picture, Slider, TextBox, Toggle, lineage, widget_on
from greenroom.scene.component import Component
from greenroom.scene.objects import GameObject

from . import presets
from .panel import UiPanel

ICONS = {
    "Panel": fa.ICON_FA_WINDOW_MAXIMIZE,
    "Row": fa.ICON_FA_GRIP_LINES_VERTICAL,
    "Column": fa.ICON_FA_GRIP_LINES,
    "Label": fa.ICON_FA_FONT,
    "Button": fa.ICON_FA_HAND_POINTER,
    "Picture": fa.ICON_FA_IMAGE,
    "Bar": fa.ICON_FA_BARS_PROGRESS,
    "Slider": fa.ICON_FA_SLIDERS,
    "Toggle": fa.ICON_FA_TOGGLE_ON,
    "TextBox": fa.ICON_FA_I_CURSOR,
}
_PARTS: dict[str, Callable[[], Component]] = {
    "Panel": partial(Panel, padding=(20, 20)),
    "Row": partial(presets.group, layout="row", size=(240, 48)),
    "Column": partial(presets.group, layout="column", size=(240, 160)),
    "Label": presets.label,
    "Button": Button,
    "Picture": Picture,
    "Bar": Bar,
    "Slider": Slider,
    "Toggle": Toggle,
    "TextBox": partial(TextBox, text="Type here"),
}
_WHOLES = {
    "Title menu": (fa.ICON_FA_HOUSE, presets.title_menu),
    "Pause menu": (fa.ICON_FA_PAUSE, presets.pause_menu),
    "HUD": (fa.ICON_FA_HEART, presets.hud),
}


class Creating(Service):
    def commands(self) -> Iterator[Command]:
        for name, (icon, _) in _WHOLES.items():
            yield Command("Create/UI", name, partial(self._create_whole, name), icon=icon, group=20)
        for name in _PARTS:
            yield Command("Create/UI", name, partial(self._create_part, name), icon=ICONS[name], group=21)

    def _create_part(self, name: str) -> None:
        document = self.editor.shown
        panels = (each for each in lineage(document.selection.active) if isinstance(widget_on(each), Panel))
        operations.create(document, name, _PARTS[name](), parent=next(panels, None))
        self.editor.layout.show(self.editor.service(UiPanel))

    def _create_whole(self, name: str) -> None:
        document = self.editor.shown
        with document.history.step(f"Create {name}"):
            top = operations.create(document, name, actor=True)
            _WHOLES[name][1](top)
            if name == "HUD":
                self._put_under_menus(top)
        document.selection.set([next((each for each in (top, *top.walk()) if widget_on(each)), top)])
        self.editor.layout.show(self.editor.service(UiPanel))

    def _put_under_menus(self, top: GameObject) -> None:
        root = top.scene.root
        menus = (each for each in root.find_all(component=Panel) if each.require(Panel).menu)
        if menu := next(menus, None):
            operations.reparent(self.editor.shown, [top], root, list(lineage(menu))[-2])

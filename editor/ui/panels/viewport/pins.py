"""Pinned previews, which outlast the selection, and the list of them over the viewport."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

from imgui_bundle import icons_fontawesome_6 as fa
from imgui_bundle import imgui

from greenroom.editor.ui import theme
from greenroom.editor.ui.service import Command, Service
from greenroom.editor.ui.widgets import colored, elided, em, flat_button, icon_button, literal
from greenroom.scene.objects import GameObject

from .extending import StagePart

_WIDTH, _AXIS_WIDGET = 19.0, 6.4
"""In font heights."""
_MOST_ROWS = 4.5
"""A longer list scrolls."""


@dataclass(frozen=True)
class Pin:
    owner: GameObject
    label: str
    time: float
    playing: bool
    toggle_playing: Callable[[], object]
    unpin: Callable[[], object]


class Pinning(Service):
    """A service whose previews can be pinned."""

    def pins(self) -> Iterable[Pin]:
        raise NotImplementedError

    def follow_edits(self) -> None:
        """Called when a drag may have edited the scene in this frame, before the views are drawn."""


class Pins(StagePart):
    def _all(self) -> list[Pin]:
        return [] if self.editor.playing else [pin for part in self.editor.parts(Pinning) for pin in part.pins()]

    def commands(self) -> Iterator[Command]:
        yield Command("View", "Unpin all previews", self._unpin_all, (), fa.ICON_FA_THUMBTACK, self._all, group=12)

    def _unpin_all(self) -> None:
        for pin in self._all():
            pin.unpin()

    def draw(self) -> None:
        if not (pins := self._all()):
            return
        lens, margin = self.stage.lens_of(self.stage.views.shown[0]), em(0.25)
        (corner, size), width = self.stage.area, min(em(_WIDTH), self.stage.area[1][0])
        left = lens.corner[0] + max(lens.size[0] - em(_AXIS_WIDGET) - width, 0) // 2
        height = min(len(pins), _MOST_ROWS) * imgui.get_frame_height() + 2 * margin
        imgui.set_cursor_screen_pos((min(left, corner[0] + size[0] - width), corner[1] + em(0.5)))
        imgui.push_style_var(imgui.StyleVar_.window_padding, (margin, margin))
        with colored(child_bg=imgui.get_style_color_vec4(imgui.Col_.window_bg)):
            shown = imgui.begin_child("Pins", (width, height), imgui.ChildFlags_.always_use_window_padding)
        imgui.pop_style_var()
        for index, pin in enumerate(pins if shown else ()):
            imgui.push_id(index)
            self._draw_pin(pin)
            imgui.pop_id()
        imgui.end_child()

    def _draw_pin(self, pin: Pin) -> None:
        imgui.push_style_var(imgui.StyleVar_.item_spacing, (0, 0))
        width, time = imgui.get_content_region_avail().x - em(3.6), f"  {pin.time:.2f} s"
        name = elided(pin.label, width - imgui.calc_text_size(time).x - em(2.4))
        with colored(text=theme.ACCENT):
            if flat_button(f"{fa.ICON_FA_THUMBTACK}  {literal(name)}{time}###Pinned", "Select it", width):
                self.stage.document.selection.set([pin.owner])
        imgui.same_line()
        icon, action = (fa.ICON_FA_PAUSE, "Pause") if pin.playing else (fa.ICON_FA_PLAY, "Play")
        if icon_button(icon, f"{action} the pinned preview"):
            pin.toggle_playing()
        imgui.same_line()
        if icon_button(fa.ICON_FA_XMARK, "Unpin"):
            pin.unpin()
        imgui.pop_style_var()

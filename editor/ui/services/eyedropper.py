"""Picking an object for a field by clicking it. The viewport, the hierarchy and the table hand it their clicks."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

from imgui_bundle import icons_fontawesome_6 as fa
from imgui_bundle import imgui

from greenroom.editor.model.document import Document
from greenroom.scene.objects import GameObject

from .. import theme
from ..service import Service
from ..widgets import em, glyph_button

Objection = Callable[[GameObject], str]
"""Why an object does not suit a field, or ""."""


@dataclass(frozen=True)
class Request:
    label: str
    owner: GameObject
    """The object whose field it is."""
    take: Callable[[GameObject], object]
    objection: Objection
    several: bool = False
    """Whether it goes on after a pick, as for a list."""


class Eyedropper(Service):
    request: Request | None = None
    _button = 0
    _begun_in: tuple[Document, int] | None = None

    def gestures(self) -> Iterator[tuple[str, str]]:
        yield "Click", "Pick that object for the field, in the viewport or the hierarchy"
        yield "Ctrl+click", "Pick the part of a model or prefab"
        yield "Escape", "Stop picking"

    def button(self, name: str, request: Request) -> None:
        """Draw the button that starts and stops picking for a field."""
        item = imgui.get_id(name)
        on = self.request is not None and self._button == item
        if glyph_button(fa.ICON_FA_EYE_DROPPER, name, theme.ACCENT if on else theme.DIM, em(1.3)):
            self.request, self._button, self._begun_in = None if on else request, item, self._now()
            # An open popup would swallow the click.
            imgui.internal.close_popups_except_modals()

    def _now(self) -> tuple[Document, int]:
        return self.editor.shown, self.editor.shown.selection.version

    def offer(self, obj: GameObject | None) -> bool:
        """Take a click on an object, or on nothing. Returns False if no field is waiting for one."""
        if (request := self.request) is None:
            return False
        if obj is not None and self.suited(request, [obj]):
            self.editor.later(lambda: self._take(request, obj), f"Setting {request.label}")
        return True

    def suited(self, request: Request, objects: list[GameObject]) -> list[GameObject]:
        """The objects that a field takes. One warning tells of the others."""
        reasons = {obj: request.objection(obj) for obj in objects}
        if refused := [obj for obj in objects if reasons[obj]]:
            more = f" It leaves out {len(refused) - 1:,} more." if len(refused) > 1 else ""
            text = f"{request.label} cannot take “{refused[0].name}”. {reasons[refused[0]]}{more}"
            self.editor.messages.add("warning", text)
        return [obj for obj in objects if not reasons[obj]]

    def _take(self, request: Request, obj: GameObject) -> None:
        if self.request is request and self._begun_in == self._now() and obj.alive:
            self.request = request if request.several else None
            with self.editor.shown.history.step(""):
                request.take(obj)

    def update(self) -> None:
        if self.request and (
            imgui.is_key_pressed(imgui.Key.escape, False)
            or not self.request.owner.alive
            or self._begun_in != self._now()
        ):
            self.request = None
        if self.request is None:
            self._begun_in = None

    def status(self) -> None:
        if request := self.request:
            what, end = ("objects", "finishes") if request.several else ("an object", "cancels")
            imgui.text_colored(
                theme.ACCENT, f"{fa.ICON_FA_EYE_DROPPER}  Click {what} for {request.label}. Escape {end}."
            )

"""The field in which one object is renamed. Get it with `editor.service(NameField)`."""

from dataclasses import dataclass
from functools import partial

from imgui_bundle import imgui

from greenroom.core.errors import InvalidValueError
from greenroom.editor.model.renaming import free_name_for
from greenroom.scene.names import checked_name
from greenroom.scene.objects import GameObject

from . import theme
from .dialogs import enter_pressed
from .entry import Entry
from .service import Service
from .widgets import colored, elided, em


@dataclass
class _Offer:
    item: int
    obj: GameObject
    typed: str
    free: str
    shown: bool = False


class NameField(Service):
    """When Enter confirms a taken name, the field stays open with that text and offers a free name."""

    _offer: _Offer | None = None

    def draw(self, label: str, obj: GameObject, *, start: bool = False) -> bool:
        """Returns whether it is being typed in."""
        item, entry = imgui.get_id(label), self.editor.service(Entry)
        write = partial(self._rename, item, obj)
        if start:
            self._offer = None
        if (offer := self._offer) is None or offer.item != item or offer.obj is not obj:
            return entry.text(label, obj.name, write, start=start)
        typing = entry.text(label, offer.typed, write, start=not offer.shown)
        if offer.shown and typing and enter_pressed():
            # Entry reports edited text at the end of this frame, and that withdraws the offer.
            self.editor.later(partial(self._accept, offer), "Rename")
        elif typing:
            _draw_offer(offer)
        else:
            self._offer = None
        offer.shown = True
        return typing

    def _rename(self, item: int, obj: GameObject, text: str) -> None:
        self._offer = None
        if not obj.alive:
            return
        # Surrounding spaces are invisible, and would make `find` miss the object.
        name = checked_name(text.strip())
        if (free := free_name_for(obj, name)) == name:
            obj.name = name
            return
        # A click elsewhere has taken the focus, and the field must not take it back.
        if imgui.is_key_down(imgui.Key.enter) or imgui.is_key_down(imgui.Key.keypad_enter):
            self._offer = _Offer(item, obj, name, free)
        raise InvalidValueError(f"{obj.actor.name!r} already has an object named {name!r}. {free!r} is free.")

    def _accept(self, offer: _Offer) -> None:
        if self._offer is offer and offer.obj.alive:
            self._offer = None
            with self.editor.shown.history.step(""):
                offer.obj.name = free_name_for(offer.obj, offer.free)


def _draw_offer(offer: _Offer) -> None:
    imgui.set_next_window_pos((imgui.get_item_rect_min().x, imgui.get_item_rect_max().y + em(0.2)))
    if imgui.begin_tooltip():
        with colored(text=theme.WARNING):
            imgui.text_unformatted(f"Another object is called “{elided(offer.typed, em(12))}”.")
        imgui.text_unformatted(f"Press Enter for “{elided(offer.free, em(12))}”,\nor type another name.")
        imgui.end_tooltip()

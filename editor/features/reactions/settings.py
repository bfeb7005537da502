"""Widgets for the settings of a When or a Do."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice
from typing import Any, cast

from imgui_bundle import icons_fontawesome_6 as fa
from imgui_bundle import imgui

from greenroom.core.errors import GreenroomError
from greenroom.editor.model.labels import field_label
from greenroom.editor.model.search import find_objects
from greenroom.editor.ui import theme
from greenroom.editor.ui.entry import Entry
from greenroom.editor.ui.icons import component_icon, object_icon
from greenroom.editor.ui.panels.inspector import lines
from greenroom.editor.ui.panels.inspector.sections.naming import drop_down_button
from greenroom.editor.ui.panels.inspector.slot import Slot, draw_widget
from greenroom.editor.ui.panels.inspector.widgets.references import accept_suited
from greenroom.editor.ui.picker import MOST_OBJECTS, Option, Picker, narrowed, object_option
from greenroom.editor.ui.services.eyedropper import Eyedropper, Request
from greenroom.editor.ui.widgets import elided, em
from greenroom.features.reactions.dos import Tween
from greenroom.features.reactions.members import split_field
from greenroom.features.reactions.parts import Part, When
from greenroom.features.reactions.problems import Checker
from greenroom.features.reactions.settings import OTHER, NameType, TargetType
from greenroom.scene.field_types import ReferenceType
from greenroom.scene.objects import GameObject
from greenroom.scene.values import Ref

from . import names

_ICONS = {
    "tag": fa.ICON_FA_TAG,
    "group": fa.ICON_FA_LAYER_GROUP,
    "key": fa.ICON_FA_KEYBOARD,
    "event": fa.ICON_FA_BULLHORN,
    "value": fa.ICON_FA_HASHTAG,
    "clip": fa.ICON_FA_FILM,
}


@dataclass(frozen=True)
class SettingSlot(Slot):
    """A slot for one setting, which knows the rest of its row."""

    owner: Part | None = None
    when: When | None = None
    update: Callable[[dict[str, Any]], object] = lambda settings: None
    """Sets several of the part's settings at once."""

    @property
    def subject(self) -> GameObject | None:
        """The object that the part acts on or watches. None if it is gone, or known only once the game runs."""
        return Checker(self.component.object).object(getattr(self.owner, "target", getattr(self.owner, "object", None)))


def draw_object(given: Slot, *, as_value: bool = False) -> None:
    """With `as_value`, it is for a field that is set to an object, where None means no object and not this one."""
    slot, editor, own = cast(SettingSlot, given), given.editor, given.component.object
    obj = Checker(own).object(slot.value)
    other = slot.when.other if slot.when and isinstance(slot.field_type, TargetType) else ""
    if as_value and slot.value is None:
        icon, text, is_sound = fa.ICON_FA_BAN, "None", True
    elif slot.value == OTHER:
        icon, text, is_sound = fa.ICON_FA_HAND_POINTER, other or "The other object", bool(other)
    elif obj is None:
        icon, text, is_sound = fa.ICON_FA_TRIANGLE_EXCLAMATION, "Missing", False
    else:
        icon, text, is_sound = object_icon(obj), obj.name if slot.value else "This object", True

    def take(chosen: GameObject) -> None:
        slot.set(None if chosen is own and not as_value else Ref(chosen.id))

    def finder() -> Callable[[str], list[Option]]:
        fixed = [Option(fa.ICON_FA_BAN, "None", partial(slot.set, None))] * as_value
        fixed.append(Option(object_icon(own), "This object", partial(take, own), own.name))
        if other:
            fixed.append(Option(fa.ICON_FA_HAND_POINTER, other, partial(slot.set, OTHER)))
        if obj and slot.value:
            fixed.append(Option(fa.ICON_FA_ARROW_POINTER, f"Go to {obj.name}", partial(editor.show_objects, [obj])))

        def find(typed: str) -> list[Option]:
            found = [
                object_option(each, take) for each in islice(find_objects(editor.shown.graph, typed), MOST_OBJECTS)
            ]
            return found + narrowed(fixed, typed) if typed.strip() else fixed + found

        return find

    width = imgui.calc_item_width() - em(1.3)
    shown = f"{icon}  {elided(text, width - em(2.4))}"
    if lines.field_button(shown, slot.name, width, theme.TEXT if is_sound else theme.ERROR):
        imgui.open_popup(slot.id)
    request = Request(field_label(slot.name.rpartition(".")[2]), own, take, lambda _: "")
    accept_suited(slot, request, lambda objects: take(objects[-1]))
    editor.service(Picker).popup(slot.id, finder)
    imgui.same_line(0, 0)
    editor.service(Eyedropper).button(f"Pick {slot.name}", request)


def _label(kind: str, name: str) -> tuple[str, str]:
    """A name as it is listed, and its component."""
    if kind == "field":
        owner, field, axis = split_field(name)
        return field_label(field) + ("" if axis is None else f" {'XYZ'[axis]}"), owner
    if kind == "method":
        return name.rpartition(".")[2], name.rpartition(".")[0]
    return name.replace("_", " ").title() if kind == "key" else name, ""


def draw_name(given: Slot) -> None:
    slot, kind = cast(SettingSlot, given), cast(NameType, given.field_type)
    obj, width = slot.subject, imgui.calc_item_width()

    def take(name: str) -> None:
        if kind.kind == "field" and name != slot.value:
            slot.update({"field": name, "value": names.present_value(obj, name)})
        else:
            slot.set(name)

    def option(name: str) -> Option:
        label, owner = _label(kind.kind, name)
        icon = _ICONS.get(kind.kind) or (component_icon(owner) if owner else fa.ICON_FA_UP_DOWN_LEFT_RIGHT)
        return Option(icon, label, partial(take, name), owner)

    def finder() -> Callable[[str], list[Option]]:
        known = names.names_of(kind.kind, slot.editor.shown.graph, obj, blending=isinstance(slot.owner, Tween))
        options = [Option(fa.ICON_FA_ASTERISK, kind.unset, partial(take, ""))] * bool(kind.unset)
        options += map(option, known)

        def find(typed: str) -> list[Option]:
            found, name = narrowed(options, typed), typed.strip()
            if not (kind.kind in names.OPEN_KINDS or obj is None) or name in known:
                return found
            if not name:
                return found or [Option(fa.ICON_FA_PEN, "Type a name", lambda: None, enabled=False)]
            new = Option(fa.ICON_FA_PLUS, f"Use “{name}”", partial(take, name))
            # Enter takes the first, and "coin" typed in full must not become "coins".
            return [new, *found] if kind.kind in ("event", "value") else [*found, new]

        return find

    label, owner = _label(kind.kind, slot.value)
    text = (f"{owner}: {label}" if owner else label) if slot.value else kind.unset or "Choose…"
    color = theme.TEXT if slot.value else theme.DIM if kind.unset else theme.WARNING
    slot.editor.service(Picker).popup(drop_down_button(slot.name, text, width, color), finder)


def _typed(text: str) -> Any:
    """A number, on or off if it reads as one. Quotes make it text."""
    text = text.strip()
    if len(text) > 1 and text[0] == text[-1] == '"':
        return text[1:-1]
    for convert in (int, float):
        try:
            if abs(number := convert(text)) < 1e18:
                return number
        except ValueError:
            continue
    return {"": None, "on": True, "true": True, "off": False, "false": False}.get(text.lower(), text)


def draw_plain(slot: Slot) -> None:
    value = slot.value
    if isinstance(value, str):
        shown = value if _typed(value) == value else f'"{value}"'
    else:
        shown = "" if value is None else "on" if value is True else "off" if value is False else str(value)
    slot.editor.service(Entry).text(slot.id, shown, lambda text: slot.set(_typed(text)), hint="None")


def draw_field_value(given: Slot) -> None:
    """The widget of the field that is set."""
    slot = cast(SettingSlot, given)
    path = getattr(slot.owner, "field", "")
    if (found := names.property_named(slot.subject, path)) is None:
        draw_plain(slot)
        return
    kind, folder = found.field_type, slot.editor.shown.graph.folder

    if isinstance(kind, ReferenceType):
        value = slot.value if type(slot.value) is Ref or slot.value == OTHER else None
        draw_object(replace(slot, field_type=TargetType(), value=value), as_value=True)
        return

    def fitted(value: Any) -> Any:
        try:
            return kind.check(value, path)
        except GreenroomError:
            return names.present_value(slot.subject, path)

    inner = slot.through(
        lambda change: lambda old: kind.anchored(kind.check(change(fitted(old)), path), folder),
        field_type=kind,
        declared=replace(found.declared.declared, when=None),
        value=fitted(slot.value),
    )
    draw_widget(inner, imgui.calc_item_width())

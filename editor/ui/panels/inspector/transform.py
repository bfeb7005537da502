"""The inspector's Transform group: position, rotation, scale and shear, and the resulting world transform."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

from imgui_bundle import icons_fontawesome_6 as fa
from imgui_bundle import imgui
from pyglm import glm

from greenroom.editor.model import prefabs
from greenroom.editor.model.labels import field_label
from greenroom.editor.model.multi_edit import FEW, Objects
from greenroom.editor.model.typed_numbers import short_text
from greenroom.editor.ui import keying, theme
from greenroom.editor.ui.entry import MIXED, Entry, NumberStyle
from greenroom.editor.ui.widgets import colored, em
from greenroom.scene import edits, geometry
from greenroom.scene.internal import origin_of
from greenroom.scene.objects import GameObject
from greenroom.scene.own_fields import DEFAULTS, OWN_FIELDS, TRANSFORM_FIELDS
from greenroom.scene.records import OBJECT
from greenroom.scene.values import ZERO

from . import lines, overrides
from .field_filter import FieldFilter

if TYPE_CHECKING:
    from greenroom.editor.ui.editor import Editor

_UNITS = {name: OWN_FIELDS[name].declared.unit for name in TRANSFORM_FIELDS} | {"world_position": "m"}
_HELP = {name: OWN_FIELDS[name].declared.help for name in TRANSFORM_FIELDS}


def draw_axes(editor: Editor, chosen: Objects, field: str, width: float, *, evenly: bool = False) -> None:
    """Draw a transform field's three numbers on one line."""
    entry, keyed = editor.service(Entry), (chosen.last, OBJECT, field.removeprefix("world_"))
    with keying.reading(editor, *keyed):
        values, mixed = chosen.vector(field), chosen.mixed_axes(field)
    step, unit = 0.5 if field == "rotation" else 0.01, _UNITS.get(field, "")
    for axis, room in enumerate(lines.columns(width, 3)):
        if axis:
            lines.beside()
        write = partial(chosen.scale_evenly, axis) if evenly else partial(chosen.change_axis, field, axis)
        style = NumberStyle(step, unit, axis=None if field == "shear" else axis, keeps_spread=True)
        imgui.set_next_item_width(room)
        with keying.tinted(editor, *keyed):
            entry.number(f"##{field}.{'xyz'[axis]}", values[axis], keying.on_pose(editor, write), style, mixed[axis])


class TransformGroup:
    def __init__(self, editor: Editor) -> None:
        self._editor = editor
        self._open = True
        self._sheared = False
        self._copied: dict[str, object] = {}

    def draw(self, chosen: Objects, wanted: FieldFilter) -> None:
        editor = self._editor
        # Keep the shear line visible while a drag passes through zero.
        held = self._sheared and imgui.is_any_item_active()
        self._sheared = held or any(chosen.vector("shear")) or any(chosen.mixed_axes("shear"))
        fields = [field for field in TRANSFORM_FIELDS[: 3 + self._sheared] if wanted.fits("Transform", field)]
        world = wanted.fits("Transform", "world")
        if not (fields or world):
            return
        imgui.push_id("Transform")
        menu = keying.on_pose(editor, partial(self._draw_menu, chosen, TRANSFORM_FIELDS))
        is_open = lines.bar(fa.ICON_FA_UP_DOWN_LEFT_RIGHT, "Transform", self._open or bool(wanted), menu)
        if not wanted:
            self._open = is_open
        for field in fields if is_open or wanted else ():
            overridden = prefabs.is_overridden(chosen.last, OBJECT, field)
            restore: lines.Action | None = None
            if overridden:
                restore = partial(overrides.revert, editor, chosen.objects, OBJECT, field)
            elif not origin_of(chosen.last) and (
                chosen.vector(field) != DEFAULTS[field] or any(chosen.mixed_axes(field))
            ):
                restore = keying.on_pose(editor, partial(chosen.assign, field, DEFAULTS[field]))
            evenly = field == "scale" and editor.settings.get("scale_evenly", False)
            text = f"Scale {fa.ICON_FA_LINK}" if evenly else field_label(field)
            menu = keying.on_pose(editor, partial(self._draw_menu, chosen, (field,)))
            width = lines.label(text, help=_HELP[field], overridden=overridden, restore=restore, menu=menu, narrow=True)
            width = keying.draw_key(editor, chosen.last, OBJECT, field, lambda: chosen.objects, width)
            draw_axes(editor, chosen, field, width, evenly=evenly)
        if world and (is_open or wanted):
            self._draw_world(chosen)
        imgui.pop_id()

    def _draw_menu(self, chosen: Objects, fields: tuple[str, ...]) -> None:
        settings = self._editor.settings
        if lines.menu_item("Reset", fa.ICON_FA_ARROW_ROTATE_LEFT):
            for field in fields:
                chosen.assign(field, DEFAULTS[field])
        if lines.menu_item("Copy values", fa.ICON_FA_COPY):
            self._copied = {field: edits.read(chosen.last, field) for field in fields}
        if lines.menu_item("Paste values", fa.ICON_FA_PASTE, not self._copied.keys().isdisjoint(fields)):
            for field in filter(self._copied.__contains__, fields):
                chosen.assign(field, self._copied[field])
        evenly = settings.get("scale_evenly", False)
        if "scale" in fields and imgui.internal.menu_item_ex("Scale evenly", fa.ICON_FA_LINK, "", evenly):
            settings.set("scale_evenly", not evenly)
        # Name each field, since an instance root's position and rotation are only reverted or applied when named.
        overrides.draw_menu_items(self._editor, chosen.objects, OBJECT, fields)

    def _draw_world(self, chosen: Objects) -> None:
        with colored(text=theme.DIM):
            imgui.separator_text("World")
        imgui.push_id("World")
        width = lines.label("Position", help="Metres from the scene's origin.", narrow=True)
        width -= (margin := keying.room(self._editor))
        if len(chosen) <= FEW:
            draw_axes(self._editor, chosen, "world_position", width)
        else:
            _draw_read_only([None] * 3, width, "")
        with keying.posed(self._editor):
            worlds = [_world_turn_and_scale(obj) for obj in chosen.objects] if len(chosen) <= 16 else []
        for index, (name, unit) in enumerate((("Rotation", "°"), ("Scale", ""))):
            width = lines.label(name, help=f"The {name.lower()} that results from this and all above it.", narrow=True)
            found = [{round(world[index][axis], 9) for world in worlds} for axis in range(3)]
            _draw_read_only([each.pop() if len(each) == 1 else None for each in found], width - margin, unit)
        imgui.pop_id()


def _world_turn_and_scale(obj: GameObject) -> tuple[tuple[float, ...], tuple[float, ...]]:
    above = glm.dmat3(obj.parent.world_matrix) if obj.parent else glm.dmat3()
    if above == glm.dmat3():
        return tuple(obj.rotation), tuple(obj.scale)
    turn, _, scale = geometry.decompose(glm.dmat3(obj.world_matrix))
    return geometry.rotation_like(turn, ZERO), tuple(scale)


def _draw_read_only(values: list[float | None], width: float, unit: str) -> None:
    left, gap = imgui.get_cursor_pos_x(), imgui.get_style().item_inner_spacing.x
    for axis, (value, room) in enumerate(zip(values, lines.columns(width, 3), strict=True)):
        if axis:
            imgui.same_line()
        imgui.set_cursor_pos_x(left + em(1.05))
        imgui.align_text_to_frame_padding()
        digits = int((room - em(1.25)) / imgui.calc_text_size("0").x)
        imgui.text_disabled(MIXED if value is None else short_text(value, digits) + unit)
        left += room + gap

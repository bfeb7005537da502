"""The top of the inspector: whether the objects are active, their name and their tags."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

from imgui_bundle import icons_fontawesome_6 as fa
from imgui_bundle import imgui

from greenroom.editor.model import prefabs
from greenroom.editor.model.multi_edit import Objects
from greenroom.editor.ui import keying, theme
from greenroom.editor.ui.entry import Entry
from greenroom.editor.ui.icons import object_icon
from greenroom.editor.ui.name_field import NameField
from greenroom.editor.ui.widgets import colored, elided, em, end_popup, literal, tooltip
from greenroom.scene.internal import is_actor
from greenroom.scene.names import checked_name
from greenroom.scene.records import OBJECT

from . import lines, overrides

if TYPE_CHECKING:
    from greenroom.editor.ui.editor import Editor


def draw_heading(editor: Editor, chosen: Objects) -> None:
    obj, top = chosen.last, imgui.get_cursor_screen_pos().y
    overridden = [field for field in ("active", "name") if prefabs.is_overridden(obj, OBJECT, field)]
    if overridden:
        lines.mark_override(top, top + imgui.get_frame_height())
    imgui.begin_group()
    whole = imgui.get_content_region_avail().x
    keying.draw_key(editor, obj, OBJECT, "active", lambda: chosen.objects, whole)
    with keying.reading(editor, obj, OBJECT, "active"):
        is_active, mixed = obj.active, chosen.mixed_active
    with keying.tinted(editor, obj, OBJECT, "active"):
        active = lines.check_box("##active", is_active, mixed)
    if active is not None:
        keying.on_pose(editor, chosen.assign)("active", active)
    tooltip("An inactive object, and all below it, is not drawn, updated or collided with.")
    imgui.same_line()
    imgui.text_colored(theme.DIM, object_icon(obj) if len(chosen) == 1 else fa.ICON_FA_LAYER_GROUP)
    tooltip("An Actor: it finds the objects below it by name." if is_actor(obj) and len(chosen) == 1 else "")
    imgui.same_line()
    imgui.push_font(editor.fonts.bold, 0)
    if len(chosen) == 1:
        imgui.set_next_item_width(-1 - keying.room(editor))
        editor.service(NameField).draw("##name", obj)
    else:
        imgui.text_unformatted(f"{len(chosen):,} objects")
    imgui.pop_font()
    imgui.end_group()
    if overridden and imgui.begin_popup_context_item("Name menu"):
        imgui.text_disabled(" and ".join(overridden).capitalize())
        overrides.draw_menu_items(editor, chosen.objects, OBJECT, tuple(overridden))
        end_popup()
    _draw_tags(editor, chosen)
    if len(chosen) == 1:
        overrides.draw_link(editor, obj)


def _draw_tags(editor: Editor, chosen: Objects) -> None:
    overridden = prefabs.is_overridden(chosen.last, OBJECT, "tags")

    def menu() -> None:
        if lines.menu_item("Remove all tags", fa.ICON_FA_XMARK):
            chosen.assign("tags", ())
        overrides.draw_menu_items(editor, chosen.objects, OBJECT, ("tags",))

    revert = partial(overrides.revert, editor, chosen.objects, OBJECT, "tags") if overridden else None
    help = "Words to group objects by. Search for one with tag:word."
    width = lines.label("Tags", help=help, overridden=overridden, restore=revert, menu=menu, narrow=True)
    left = imgui.get_cursor_pos_x()

    def make_room(needed: float) -> None:
        if imgui.get_cursor_pos_x() > left and imgui.get_content_region_avail().x < needed:
            imgui.new_line()
            imgui.set_cursor_pos_x(left)

    imgui.push_style_var(imgui.StyleVar_.frame_rounding, em(1))
    for index, (tag, in_all) in enumerate(list(chosen.tags().items())[:50]):
        text = f"{literal(elided(tag, width - em(2.2)))}  {fa.ICON_FA_XMARK}"
        make_room(imgui.calc_text_size(text).x + em(1))
        with colored(text=theme.TEXT if in_all else theme.DIM):
            if imgui.button(f"{text}###tag {index}"):
                _retag(chosen, set(), {tag})
        tooltip("Remove this tag" if in_all else "Only some have this tag. Click to remove it from them.")
        lines.beside()
    imgui.pop_style_var()
    make_room(em(4.5))
    imgui.set_next_item_width(-1)
    editor.service(Entry).text("##Add tag", "", lambda text: _retag(chosen, typed_tags(text), set()), hint="Add tag")


def typed_tags(text: str) -> set[str]:
    return {checked_name(tag.strip(), "A tag") for tag in text.split(",") if tag.strip()}


def _retag(chosen: Objects, added: set[str], removed: set[str]) -> None:
    for obj in chosen.objects:
        if obj.alive and (tags := (obj.tags | added) - removed) != obj.tags:
            obj.tags = tags

"""Inspector controls for reverting and applying a prefab instance's overrides."""

from __future__ import annotations

import os
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from imgui_bundle import icons_fontawesome_6 as fa
from imgui_bundle import imgui

from greenroom.editor.model import prefabs
from greenroom.editor.model.labels import field_label
from greenroom.editor.ui import theme
from greenroom.editor.ui.services.prefabs import Prefabs
from greenroom.editor.ui.widgets import colored, drop_down, elided, em, end_popup, literal, note, tooltip
from greenroom.scene.component import short_name
from greenroom.scene.internal import graph_of, origin_of
from greenroom.scene.objects import GameObject
from greenroom.scene.overrides import overrides_of
from greenroom.scene.records import OBJECT, STATE
from greenroom.scene.tree import subtree

from .lines import menu_item

if TYPE_CHECKING:
    from greenroom.editor.ui.editor import Editor

_MOST_LISTED = 30


def revert(editor: Editor, objects: list[GameObject], key: str, *fields: str | None) -> None:
    """Revert some fields of a component. A field of None means the whole component."""

    def run() -> None:
        what = (
            short_name(key)
            if None in fields
            else field_label(fields[0] or "").lower()
            if len(fields) == 1
            else "fields"
        )
        with editor.shown.history.step(
            f"Revert {what} of {objects[0].name if len(objects) == 1 else 'several objects'}"
        ):
            prefabs.revert_fields(editor.shown, objects, key, fields)

    editor.later(run, "Reverting")


def draw_menu_items(editor: Editor, objects: list[GameObject], key: str, fields: tuple[str | None, ...]) -> None:
    """Draw Revert and Apply for some fields, or for the whole component given None. Apply uses the last object."""
    obj = objects[-1]
    if not (actor := prefabs.instance_of(obj)):
        return
    overridden = [field for field in fields if prefabs.is_overridden(obj, key, field)]
    imgui.separator()

    def apply() -> int:
        with editor.shown.history.step(f"Apply {obj.name} to {_file_name(actor)}"):
            return sum(prefabs.apply(editor.shown, obj, key, field) for field in overridden)

    if menu_item("Revert", fa.ICON_FA_ARROW_ROTATE_LEFT, bool(overridden)):
        revert(editor, objects, key, *fields)
    _apply_item(editor, actor, f"Apply to {_file_name(actor)}", apply, bool(overridden))


def _apply_item(editor: Editor, actor: GameObject, label: str, apply: Callable[[], object], any_left: bool) -> None:
    def run() -> None:
        if apply():
            editor.messages.add("warning", "Overrides that depend on objects outside the prefab stay on the instance.")

    reason = "Stop playing first." if editor.playing else prefabs.why_not_apply(actor)
    if menu_item(label, fa.ICON_FA_UPLOAD, any_left and not reason):
        editor.later(run, "Applying")
    tooltip(reason)


def _file_name(actor: GameObject) -> str:
    return os.path.basename(graph_of(actor).instances[actor.id].path)


def draw_link(editor: Editor, obj: GameObject) -> None:
    """Draw the line that names the prefab that an object comes from, or was added to."""
    actor = prefabs.instance_of(obj) or (prefabs.instance_of(obj.parent or obj) if prefabs.is_added(obj) else None)
    if actor is None:
        return
    link, whole = graph_of(actor).instances[actor.id], imgui.get_content_region_avail().x
    text = _file_name(actor) if origin_of(obj) else f"Added to {_file_name(actor)}"
    imgui.align_text_to_frame_padding()
    with colored(text=theme.LINKED if origin_of(obj) else theme.ACCENT):
        imgui.text_unformatted(f"{fa.ICON_FA_BOX}  {elided(text, whole - em(8))}")
    tooltip(link.path)
    imgui.same_line(imgui.get_cursor_pos_x() + whole - em(6))
    if imgui.button(f"Overrides  {fa.ICON_FA_CARET_DOWN}", (em(6), 0)):
        imgui.open_popup("Overrides")
    drop_down("Overrides", 12, 12)
    if imgui.begin_popup("Overrides"):
        _draw_overrides(editor, actor)
        end_popup()
    with colored(text=theme.WARNING):
        for text in link.notes[:3] if obj is actor else ():
            imgui.text_wrapped(text)


def _draw_overrides(editor: Editor, actor: GameObject) -> None:
    document, service = editor.shown, editor.service(Prefabs)
    entries: list[tuple[str, str, Callable[[], object], Callable[[], object]]] = []
    for obj in subtree(actor):
        if prefabs.instance_of(obj) is actor and prefabs.is_overridden(obj):
            actions = partial(prefabs.revert, document, obj), partial(prefabs.apply, document, obj)
            entries.append((obj.name, _summary(obj), *actions))
        elif obj is not actor and prefabs.is_added(obj) and prefabs.instance_of(obj.parent or obj) is actor:
            entries.append((obj.name, "added", obj.destroy, partial(prefabs.apply_added, document, obj)))
    for source_id, name in prefabs.removed_children(actor):
        restore, remove = (
            partial(each, document, actor, source_id) for each in (prefabs.restore_child, prefabs.apply_removal)
        )
        entries.append((name, "deleted", restore, remove))
    for index, (name, what, take_back, apply) in enumerate(entries[:_MOST_LISTED]):
        if imgui.begin_menu(f"{literal(elided(f'{name}: {what}', em(22)))}###{index}"):
            if menu_item("Revert", fa.ICON_FA_ARROW_ROTATE_LEFT):
                editor.later(take_back, "Reverting")
            _apply_item(editor, actor, f"Apply to {_file_name(actor)}", apply, True)
            imgui.end_menu()
    if not entries or len(entries) > _MOST_LISTED:
        imgui.text_disabled(f"and {len(entries) - _MOST_LISTED:,} more" if entries else "No overrides")
    imgui.separator()
    if menu_item("Revert all", fa.ICON_FA_ARROW_ROTATE_LEFT, bool(entries)):
        editor.later(partial(service.revert_all, actor), "Reverting")
    _apply_item(editor, actor, "Apply all", partial(service.apply_all, actor), bool(entries))
    imgui.separator()
    if menu_item("Open prefab", fa.ICON_FA_PEN, not (editor.playing or prefabs.why_not_apply(actor))):
        editor.later(partial(service.open, actor), "Opening the prefab")
    if menu_item("Unpack", fa.ICON_FA_BOX_OPEN):
        editor.later(partial(service.unpack, actor), "Unpacking")


def _summary(obj: GameObject) -> str:
    words = []
    for (key, field), value in overrides_of(obj).items():
        if field == STATE:
            words.append(f"{short_name(key)} {value}")
        elif key == OBJECT and (
            field == "index" or (obj.id in graph_of(obj).instances and field in ("position", "rotation"))
        ):
            continue
        elif not prefabs.component_state(obj, key):
            words.append(field_label(field).lower())
    return ", ".join(words)


def draw_removed_components(editor: Editor, obj: GameObject) -> None:
    for key in prefabs.removed_components(obj):
        imgui.push_id(literal(key))
        if imgui.button("Restore"):
            revert(editor, [obj], key, None)
        if imgui.begin_popup_context_item():
            draw_menu_items(editor, [obj], key, (None,))
            end_popup()
        imgui.same_line()
        note(f"{short_name(key)} was removed from this instance.")
        imgui.pop_id()

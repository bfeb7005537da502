"""One component of the selected objects, drawn from its fields."""

from __future__ import annotations

import inspect
import os
from functools import lru_cache, partial
from typing import TYPE_CHECKING, Any

from imgui_bundle import icons_fontawesome_6 as fa
from imgui_bundle import imgui

from greenroom.components.uniforms import Uniforms
from greenroom.core.collector import collector_paused
from greenroom.core.errors import GreenroomError
from greenroom.editor.model import prefabs
from greenroom.editor.model.labels import field_label
from greenroom.editor.model.multi_edit import FEW, Components
from greenroom.editor.ui import keying, theme
from greenroom.editor.ui.icons import component_icon
from greenroom.editor.ui.registry import editor_registry
from greenroom.editor.ui.services.scripts import Scripts
from greenroom.editor.ui.widgets import colored, em
from greenroom.scene import attachment
from greenroom.scene.component import Placeholder, short_name
from greenroom.scene.component_state import class_info, state_of
from greenroom.scene.fields import Field
from greenroom.scene.internal import components_of, origin_of
from greenroom.storage.dependencies import script_file

from . import lines, overrides, unknown_fields
from .field_filter import FieldFilter
from .slot import Slot, draw_widget, sections_of

if TYPE_CHECKING:
    from greenroom.editor.ui.editor import Editor


class ComponentGroups:
    def __init__(self, editor: Editor) -> None:
        self._editor = editor
        self._closed: set[str] = set()
        self._copied: tuple[str, dict[str, Any]] = ("", {})
        """The copied component's key and values."""
        self._to_reveal = ""

    def reveal(self, key: str) -> None:
        """Expand a component, and scroll to it if necessary, when it is next drawn."""
        self._to_reveal = key
        self._closed.discard(key)

    def draw(self, group: Components, wanted: FieldFilter) -> None:
        editor, key, obj = self._editor, group.key, group.last.object
        title = short_name(key)
        fields = [
            each
            for name, each in state_of(group.last).declarations().items()
            if name != "enabled" and wanted.fits(title, name)
        ]
        # A state that lists the fields itself has put them in order.
        if class_info(group.last).is_built_in and state_of(group.last).declarations() is class_info(group.last).fields:
            fields.sort(key=partial(_depth, type(group.last)))
        whole = wanted.fits(title)
        has_kept = whole or any(wanted.fits(title, name) for name in state_of(group.last).unknown_fields)
        if not (has_kept or any(_applies(each, group) for each in fields)):
            return
        if key == self._to_reveal:
            self._to_reveal = ""
            if not 0 <= imgui.get_cursor_pos_y() - imgui.get_scroll_y() <= imgui.get_window_height() - em(10):
                imgui.set_scroll_here_y(0.25)
        state, top = (
            prefabs.component_state(obj, key),
            imgui.get_cursor_screen_pos().y + imgui.get_style().item_spacing.y,
        )
        is_open = lines.bar(
            component_icon(key),
            short_name(key),
            bool(wanted) or key not in self._closed,
            partial(self._draw_menu, group),
            help=_summary(group),
            color=theme.LINKED if prefabs.is_overridden(obj, key) else theme.TEXT if group.last.enabled else theme.DIM,
            switch=partial(self._draw_switch, group),
        )
        if state or prefabs.is_overridden(obj, key, "enabled"):
            lines.mark_override(top, imgui.get_item_rect_max().y, added=bool(state))
        # A filter shows its matches in folded components too, and leaves the folds as they were.
        if not wanted:
            (self._closed.discard if is_open else self._closed.add)(key)
            if not is_open:
                return
        for declared in fields:
            if _applies(declared, group):
                self._draw_field(group, declared)
            if whole and (heading := editor_registry().headings.get(f"{key}.{declared.name}")):
                with colored(text=theme.DIM):
                    imgui.separator_text(heading)
        if has_kept:
            unknown_fields.draw_kept(editor, group, partial(wanted.fits, title))
        for draw in sections_of(editor, key) if whole else ():
            with editor.guard(short_name(key)):
                draw(editor, group.all)

    def _draw_switch(self, group: Components) -> None:
        editor, field = self._editor, (group.last.object, group.key, "enabled")
        mixed = len(set(group.samples("enabled"))) > 1
        keying.draw_key(editor, *field, group.objects, -em(0.4))
        with keying.reading(editor, *field):
            enabled = group.last.enabled
        with keying.tinted(editor, *field):
            on = lines.check_box(f"##{short_name(group.key)} enabled", enabled, mixed)
        if on is not None:
            keying.on_pose(editor, group.change)("enabled", lambda old: on)

    def _draw_field(self, group: Components, declared: Field) -> None:
        editor, name, last = self._editor, declared.name, group.last
        field = last.object, group.key, name
        preview = keying.on_pose(editor, partial(group.preview, name)) if len(group.all) > FEW else None
        in_preview = group.previewed == name and editor.shown.history.has_open_edits
        samples = [] if in_preview else group.samples(name)
        with keying.reading(editor, *field):
            value = state_of(last).stored(name)
        slot = Slot(
            editor,
            name,
            declared.field_type,
            declared.declared,
            last,
            value,
            samples,
            keying.on_pose(editor, partial(group.change, name)),
            preview,
        )
        linked = origin_of(last.object) is not None and not prefabs.component_state(last.object, group.key)
        overridden = linked and prefabs.is_overridden(last.object, group.key, name)
        restore: lines.Action | None = None
        if overridden:
            restore = lambda: overrides.revert(editor, group.objects(), group.key, name)  # noqa: E731
        elif not linked and (value != declared.default or slot.mixed or _is_own_uniform(group, name)):
            restore = keying.on_pose(editor, partial(group.reset, [name]))
        imgui.push_id(name)
        menu = keying.on_pose(editor, partial(self._draw_field_menu, group, name))
        width = lines.label(field_label(name), help=_help(declared), overridden=overridden, restore=restore, menu=menu)
        width = keying.draw_key(editor, *field, group.objects, width)
        with keying.tinted(editor, *field):
            draw_widget(slot, width)
        imgui.pop_id()

    def _draw_field_menu(self, group: Components, name: str) -> None:
        if lines.menu_item("Reset", fa.ICON_FA_ARROW_ROTATE_LEFT):
            group.reset([name])
        if lines.menu_item("Copy value", fa.ICON_FA_COPY):
            self._copied = "", {"": state_of(group.last).stored(name)}
        if lines.menu_item("Paste value", fa.ICON_FA_PASTE, self._fits(state_of(group.last).declaration(name))):
            group.change(name, lambda old: self._copied[1][""])
        if origin_of(group.last.object):
            overrides.draw_menu_items(self._editor, group.objects(), group.key, (name,))

    def _fits(self, declared: Field) -> bool:
        try:
            declared.field_type.check(self._copied[1][""], declared.label)
        except (KeyError, GreenroomError):
            return False
        return True

    def _draw_menu(self, group: Components) -> None:
        editor, last, title = self._editor, group.last, short_name(group.key)
        has_class = type(last) is not Placeholder
        if lines.menu_item("Reset", fa.ICON_FA_ARROW_ROTATE_LEFT, has_class):
            with editor.shown.history.step(f"Reset {title}"):
                group.reset([name for name in state_of(last).declarations() if name != "enabled"])
        if lines.menu_item("Copy values", fa.ICON_FA_COPY, has_class):
            self._copied = group.key, {name: state_of(last).stored(name) for name in state_of(last).declarations()}
        if lines.menu_item("Paste values", fa.ICON_FA_PASTE, self._copied[0] == group.key):
            with editor.shown.history.step(f"Paste {title}"):
                for name in filter(self._copied[1].__contains__, class_info(last).fields):
                    group.change(name, lambda old, name=name: self._copied[1][name])  # type: ignore[misc]
        if (file := script_file(group.key)) and lines.menu_item("Edit script", fa.ICON_FA_PEN, os.path.isfile(file)):
            editor.later(partial(editor.service(Scripts).edit, file), "Opening the script")
        if lines.menu_item("Remove", fa.ICON_FA_TRASH):
            editor.later(partial(_remove, group), f"Removing {title}")
        if origin_of(last.object):
            overrides.draw_menu_items(editor, group.objects(), group.key, (None,))


def _remove(group: Components) -> None:
    with collector_paused():
        for obj in group.objects():
            attachment.remove(obj, components_of(obj)[group.key])


def _is_own_uniform(group: Components, name: str) -> bool:
    """Such a value can be reset even while it equals the material's, which it would otherwise stop following."""
    return isinstance(group.last, Uniforms) and name in state_of(group.last).given()


def _depth(cls: type, declared: Field) -> int:
    """How far up its bases a class got a field. Its own, such as a Solid's shape, matter more than any collider's."""
    return next((depth for depth, base in enumerate(cls.__mro__) if declared.name in vars(base)), len(cls.__mro__))


def _applies(declared: Field, group: Components) -> bool:
    """Whether a field should be shown. With mixed values, it is shown if it applies to any of the components."""
    if group.key == "MeshRenderer" and declared.name in ("joints", "morph_weights"):
        # Only a model's mesh can be skinned or morphed.
        return bool(state_of(group.last).stored(declared.name)) or not state_of(group.last).stored("mesh").startswith(
            "builtin:"
        )
    when = (declared.declared.when or {}).items()
    return all(
        any(each in allowed for each in group.samples(other) or [state_of(group.last).stored(other)])
        for other, allowed in when
    )


@lru_cache(maxsize=256)
def _help(declared: Field) -> str:
    low, high, unit = declared.declared.min, declared.declared.max, declared.declared.unit
    limits = [f"{word} {limit:g}" for word, limit in (("at least", low), ("at most", high)) if limit is not None]
    facts = ", ".join([declared.name, *([f"in {unit}"] if unit else []), *limits])
    return f"{declared.declared.help}\n{facts}".strip()


def _summary(group: Components) -> str:
    own = None if type(group.last) is Placeholder else type(group.last).__doc__
    text = inspect.cleandoc(own or "").partition("\n\n")[0].replace("\n", " ")
    return f"{text}\n{script_file(group.key)}".strip()

"""The Inspector panel."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from imgui_bundle import icons_fontawesome_6 as fa
from imgui_bundle import imgui

from greenroom.editor.model.applying import APPLICABLE
from greenroom.editor.model.inspector_lock import InspectorLock
from greenroom.editor.model.multi_edit import FEW, Objects, is_about_transforms
from greenroom.editor.ui.dragging import Dragging
from greenroom.editor.ui.service import Command, Panel
from greenroom.editor.ui.widgets import colored, elided, em, literal, note, tooltip
from greenroom.scene.changes import Change
from greenroom.scene.component import is_script_key, short_name

from ..hierarchy.drops import give_files
from . import overrides
from .adding import draw_add_button
from .components import ComponentGroups
from .field_filter import FieldFilter
from .heading import draw_heading
from .lines import beside, columns
from .top_row import draw_top_row
from .transform import TransformGroup

if TYPE_CHECKING:
    from greenroom.editor.ui.editor import Editor

_MOST_BELOW = 3


class Inspector(Panel):
    title = "Inspector"
    icon = fa.ICON_FA_SLIDERS
    dock = "right"
    order = 10

    def __init__(self, editor: Editor) -> None:
        super().__init__(editor)
        self._transform, self._components = TransformGroup(editor), ComponentGroups(editor)
        self._chosen: Objects | None = None
        self._compared_at: object = None
        self._add_in = 0
        self._lock, self._filter_text = InspectorLock(), ""

    def commands(self) -> Iterator[Command]:
        def selected() -> object:
            return self.editor.shown.selection.active

        yield Command(
            "Object", "Add component…", self._add, ("Ctrl+K",), fa.ICON_FA_CIRCLE_PLUS, selected, group=10, context=True
        )
        yield Command(
            "View",
            "Lock inspector",
            self._toggle_lock,
            ("Ctrl+L",),
            fa.ICON_FA_LOCK,
            lambda: self._lock.on or selected(),
            lambda: self._lock.on,
        )

    def gestures(self) -> Iterator[tuple[str, str]]:
        yield "Drag a number", "Change it; with Shift finely, with Ctrl in steps"
        yield "Click a number", "Type a value, a sum such as 360/7, or +=1"
        yield "Escape", "Take back the drag or the typing"
        yield "Right click a line", "Reset, copy, paste, revert or apply it"

    def opened(self) -> None:
        self._chosen, self._filter_text = None, ""
        self._lock.unlock()

    def _toggle_lock(self) -> None:
        self._lock.unlock() if self._lock.on else self._lock.lock(self.editor.shown)

    def _reveal(self, key: str) -> None:
        self._filter_text = ""
        self._components.reveal(key)

    def _add(self) -> None:
        # The command is about the selection, so it must not add to other objects that are locked here.
        if self._lock.objects(self.editor.shown) != self.editor.shown.selection.objects:
            self._lock.unlock()
        self.editor.layout.show(self)
        self._add_in = 2

    def _selected(self) -> Objects | None:
        """The selection for multi-edit. Comparing very many objects is slow, so it waits for the gesture to end."""
        document, chosen = self.editor.shown, self._chosen
        objects, moment = self._lock.objects(document), (document.history.version, int(document.scene.time))
        if chosen is None or (chosen.objects is not objects and chosen.objects != objects):
            self._chosen, self._compared_at = Objects(objects) if objects else None, moment
            if self._hear not in document.history.on_played:
                document.history.on_played.append(self._hear)
            return self._chosen
        chosen.objects = objects
        if len(chosen) <= FEW:
            chosen.forget()
        elif self._compared_at != moment and not (imgui.is_any_mouse_down() or imgui.is_any_item_active()):
            self._compared_at = moment
            chosen.forget_transforms()
        return chosen

    def is_mixed(self, key: str, field: str) -> bool:
        """Whether the selected objects differ in a component's field. Uses cached samples, so sections can call it."""
        shared = self._chosen.components()[0] if self._chosen else []
        return any(len(set(group.samples(field))) > 1 for group in shared if group.key == key)

    def _hear(self, changes: list[Change], side: str) -> None:
        if self._chosen is not None and not all(map(is_about_transforms, changes)):
            self._chosen.forget()

    @property
    def edits_objects(self) -> bool:
        return True

    def draw(self) -> None:
        editor, chosen = self.editor, self._selected()
        self._add_in -= 1
        self._filter_text = draw_top_row(editor, self._lock, self._filter_text)
        if chosen is None:
            imgui.dummy((0, em(0.5)))
            if self._lock.on:
                note("What the inspector is locked to was deleted. Undo that, or unlock the inspector.")
            else:
                note("Select an object, in the hierarchy or the viewport, to see its fields here.")
            return
        # Scope the ids to the selection, so that an active field does not carry over to the next one.
        imgui.push_id(f"{chosen.last.id} {len(chosen)}")
        draw_heading(editor, chosen)
        wanted, top = FieldFilter(self._filter_text), imgui.get_cursor_pos_y()
        self._transform.draw(chosen, wanted)
        shared, others = chosen.components()
        # Scripts come first, since a few long built-in components would push them out of view.
        out_of_sight, bottom = [], imgui.get_scroll_y() + imgui.get_window_height()
        for group in sorted(shared, key=lambda each: not is_script_key(each.key)):
            start = imgui.get_cursor_pos_y()
            with editor.guard(short_name(group.key)):
                imgui.push_id(literal(group.key))
                self._components.draw(group, wanted)
                imgui.pop_id()
            if is_script_key(group.key) and bottom - em(2) < start < imgui.get_cursor_pos_y():
                out_of_sight.append(group.key)
        if imgui.get_cursor_pos_y() == top:
            note(f"No field fits “{self._filter_text.strip()}”.")
        if others:
            imgui.dummy((0, em(0.2)))
            note(f"{others} more component{' is' if others == 1 else 's are'} on only some of these objects.")
        if len(chosen) == 1 and not wanted:
            overrides.draw_removed_components(editor, chosen.last)
        draw_add_button(editor, chosen, self._add_in == 0, self._reveal)
        imgui.invisible_button("##Empty space", (-1, max(imgui.get_content_region_avail().y, em(1))))
        editor.service(Dragging).accept_files_from_anywhere(
            APPLICABLE, lambda paths: give_files(editor, chosen.objects, chosen.last, paths)
        )
        imgui.pop_id()
        if out_of_sight:
            self._draw_scripts_below(out_of_sight, bottom)

    def _draw_scripts_below(self, keys: list[str], bottom: float) -> None:
        """Name the scripts that are further down, in a strip over the panel's lower edge."""
        height = imgui.get_frame_height() + em(0.5)
        imgui.set_cursor_pos_y(bottom - height)
        with colored(child_bg=imgui.get_style_color_vec4(imgui.Col_.window_bg)):
            flags = imgui.WindowFlags_.no_scrollbar | imgui.WindowFlags_.no_scroll_with_mouse
            imgui.begin_child("Scripts below", (0, height), window_flags=flags)
        imgui.set_cursor_pos_y(em(0.25))
        shown = keys[:_MOST_BELOW]
        for key, width in zip(shown, columns(imgui.get_content_region_avail().x, len(shown)), strict=True):
            label = f"{fa.ICON_FA_ARROW_DOWN}  {literal(elided(short_name(key), width - em(2.2)))}"
            imgui.push_id(literal(key))
            if imgui.button(f"{label}###Go to {literal(short_name(key))}", (width, 0)):
                self._components.reveal(key)
            tooltip(f"Scroll to {short_name(key)}")
            imgui.pop_id()
            beside()
        imgui.dummy((0, 0))
        imgui.end_child()

"""The Conflicts panel: the scene's merge conflicts, each with both sides to preview and pick from."""

from __future__ import annotations

from contextlib import AbstractContextManager, nullcontext
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from imgui_bundle import icons_fontawesome_6 as fa
from imgui_bundle import imgui

from greenroom.editor.model import conflicts
from greenroom.editor.model.conflict_preview import SidePreview
from greenroom.editor.model.labels import counted
from greenroom.scene.component_state import class_info
from greenroom.scene.internal import components_of, graph_of, origin_of
from greenroom.scene.objects import GameObject
from greenroom.scene.records import Conflict
from greenroom.spatial.bounds import around
from greenroom.storage.comparing.wording import Wording

from .. import theme
from ..service import Panel
from ..swatches import SWATCH_WIDTH, Rgba, color_in, draw_swatch, hex_of
from ..widgets import colored, em, icon_button, literal, note, tooltip, visible_rows
from .viewport.extending import SceneOverlay
from .viewport.spotlight import Spotlight, frame_box

if TYPE_CHECKING:
    from ..editor import Editor

_SIDES: tuple[conflicts.Side, ...] = ("ours", "theirs")
_DISPUTED = (1.0, 0.45, 0.9, 1.0)
_TABLE = imgui.TableFlags_.row_bg | imgui.TableFlags_.scroll_y | imgui.TableFlags_.resizable


class Choice(NamedTuple):
    holder: GameObject
    conflict: Conflict
    side: conflicts.Side


class ConflictPreviews(SceneOverlay):
    """Shows one side of a conflict in the viewport, and marks what is disputed."""

    def opened(self) -> None:
        self.pinned: Choice | None = None
        self._pointed: tuple[Choice, int] | None = None
        """The side under the mouse, and the frame in which it last was."""
        self._made_for: object = None
        self._made: tuple[SidePreview, Spotlight | None] | None = None

    def point_at(self, choice: Choice) -> None:
        if not self._pointed or self._pointed[0] != choice:
            self.editor.keep_awake()
        self._pointed = choice, imgui.get_frame_count()

    def _current(self) -> tuple[SidePreview, Spotlight | None] | None:
        document = self.editor.document
        choice = self._pointed[0] if self._pointed else self.pinned
        if choice is None or self.editor.playing or not self._is_open(choice):
            return None
        if document.history.has_open_edits:
            # The preview would hide the edit that is being made.
            return None
        if self._made_for != (state := (choice, document.history.version)):
            self._made_for, self._made = state, None
            self._made = self._preview(choice)
        return self._made

    def _is_open(self, choice: Choice) -> bool:
        preserved = self.editor.document.graph.preserved.get(choice.holder.id)
        return choice.holder.alive and preserved is not None and choice.conflict in preserved.conflicts

    def _preview(self, choice: Choice) -> tuple[SidePreview, Spotlight | None]:
        document = self.editor.document
        preview = SidePreview(document, *choice)
        if (subject := preview.subject) is None:
            return preview, None
        cells = preview.disputed_cells
        with nullcontext() if preview.is_deleted else preview.shown():
            if cells is not None:
                return preview, Spotlight.on_cells(subject, cells)
            return preview, Spotlight.on_object(document.engine.spatial, subject)

    def frame(self, holder: GameObject, conflict: Conflict) -> None:
        """Bring what both sides show into view."""
        if self._is_open(Choice(holder, conflict, "ours")):
            marks = [self._preview(Choice(holder, conflict, side))[1] for side in _SIDES]
            if boxes := [each.box for each in marks if each]:
                frame_box(self.stage, around(np.array(boxes)))

    def update(self) -> None:
        if self._pointed and self._pointed[1] < imgui.get_frame_count() - 1:
            self._pointed = None
        if self.pinned and not (
            self._is_open(self.pinned) and self.editor.layout.is_open(self.editor.service(Conflicts))
        ):
            self.pinned = None

    def preview_version(self) -> object:
        return current[0] if (current := self._current()) else None

    def previewing(self) -> AbstractContextManager[object]:
        return current[0].shown() if (current := self._current()) else nullcontext()

    def draw(self) -> None:
        if (current := self._current()) is None:
            return
        (preview, mark), stage = current, self.stage
        if mark:
            mark.draw(stage, _DISPUTED)
        if stage.in_first_view and preview.subject:
            text = (
                f"Previewing {preview.side}: {literal(preview.subject.name[:60])}{' is deleted' * preview.is_deleted}"
            )
            left = stage.lens.middle[0] - imgui.calc_text_size(text).x / 2
            stage.debug_draw.label((left, stage.lens.corner[1] + em(0.5)), text, _DISPUTED)


class Conflicts(Panel):
    title = "Conflicts"
    icon = fa.ICON_FA_CODE_MERGE
    order = 60
    open_at_first = False

    def __init__(self, editor: Editor) -> None:
        super().__init__(editor)
        self._listed: list[tuple[GameObject, Conflict]] = []
        self._listed_for = -1

    def opened(self) -> None:
        self._listed, self._listed_for = [], -1

    def update(self) -> None:
        """Relist when the structure changes: conflicts only appear or disappear when their object is rebuilt."""
        graph = self.editor.document.graph
        if self._listed_for != graph.structure_version:
            former, self._listed, self._listed_for = (
                self._listed,
                conflicts.conflicts_in(graph),
                graph.structure_version,
            )
            if self._listed and not former:
                self.editor.layout.show(self)

    def badge(self) -> str:
        return f"({len(self._listed):,})" if self._listed else ""

    def status(self) -> None:
        if count := len(self._listed):
            with colored(text=theme.WARNING, button=theme.CLEAR):
                if imgui.button(f"{self.icon}  {counted(count, 'merge conflict')}"):
                    self.editor.layout.show(self)
            imgui.separator()

    def draw(self) -> None:
        if not self._listed:
            note("No conflicts. When a merge cannot keep both sides of something, it is listed here.")
            return
        imgui.begin_disabled(self.editor.playing is not None)
        for side in _SIDES:
            if imgui.button(f"Take all {side}"):
                self.editor.later(partial(conflicts.resolve_all, self.editor.document, side), "Settling conflicts")
            imgui.same_line()
        imgui.text_disabled("Point at a side to see it in the viewport. Click the side to keep, then save.")
        if imgui.begin_table("Conflicts", 4, _TABLE):
            for heading, weight in (("Object", 1.0), ("Conflict", 2.2), ("Ours", 1.5), ("Theirs", 1.5)):
                imgui.table_setup_column(heading, imgui.TableColumnFlags_.width_stretch, weight)
            imgui.table_setup_scroll_freeze(0, 1)
            imgui.table_headers_row()
            for index in visible_rows(len(self._listed)):
                imgui.push_id(index)
                self._draw_row(*self._listed[index])
                imgui.pop_id()
            imgui.end_table()
        imgui.end_disabled()

    def _draw_row(self, holder: GameObject, conflict: Conflict) -> None:
        document = self.editor.document
        subject = conflicts.subject_of(holder, conflict) or holder
        about, *words = Wording.live(document.graph).sides(conflict, holder.id in document.graph.instances)
        imgui.table_next_row()
        imgui.table_next_column()
        imgui.align_text_to_frame_padding()
        if imgui.text_link(f"{literal(subject.name)}###Name"):
            self.editor.show_objects([subject])
            self.editor.later(partial(self.editor.service(ConflictPreviews).frame, holder, conflict))
        imgui.table_next_column()
        imgui.text_unformatted(about)
        tooltip(about)
        for side, text in zip(_SIDES, words, strict=True):
            imgui.table_next_column()
            self._draw_side(Choice(holder, conflict, side), text)

    def _draw_side(self, choice: Choice, text: str) -> None:
        previews, side = self.editor.service(ConflictPreviews), choice.side
        is_pinned = previews.pinned == choice
        imgui.begin_group()
        if icon_button(fa.ICON_FA_EYE, f"Preview {side}", on=is_pinned):
            previews.pinned = None if is_pinned else choice
            if not is_pinned:
                self.editor.later(partial(previews.frame, choice.holder, choice.conflict))
        imgui.same_line(0, em(0.15))
        color = _color_of(choice)
        if imgui.button(f"{literal(hex_of(color) if color else text)}###{side}", (-1, 0)):
            self.editor.later(partial(conflicts.resolve, self.editor.document, *choice), "Settling a conflict")
        if color and imgui.get_item_rect_size().x > em(SWATCH_WIDTH):
            draw_swatch(imgui.get_item_rect_min() + imgui.get_style().frame_padding, color)
        tooltip(f"Take {side}: {text}")
        imgui.end_group()
        if imgui.is_item_hovered(imgui.HoveredFlags_.allow_when_blocked_by_active_item):
            previews.point_at(choice)


def _color_of(choice: Choice) -> Rgba | None:
    """The side's value, if the conflict is about one colour."""
    holder, conflict, side = choice
    slots, subject = list(conflict.ours | conflict.theirs), conflicts.subject_of(holder, conflict)
    if len(slots) != 1 or subject is None or (component := components_of(subject).get(slots[0][0])) is None:
        return None
    (key, name), origin = slots[0], origin_of(subject)
    if (field := class_info(component).fields.get(name)) is None:
        return None
    # A side that leaves the field unset has the prefab's value, or else the default.
    source = graph_of(subject).instances[origin[0]].originals[origin[1]].components if origin else ()
    unset = next((each.values.get(name, field.default) for each in source if each.key == key), field.default)
    return color_in(field, getattr(conflict, side).get(slots[0], unset))

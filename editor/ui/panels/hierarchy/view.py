"""The hierarchy's view state for one document, and its handling of clicks and keys."""

from imgui_bundle import imgui

from greenroom.editor.model import operations
from greenroom.editor.model.document import Document
from greenroom.editor.model.outline import Outline
from greenroom.editor.model.search import Matches
from greenroom.scene.internal import first_child, next_sibling, previous_sibling
from greenroom.scene.objects import GameObject

TRANSFORM_ROWS = ("position", "rotation", "scale")


class View:
    def __init__(self, document: Document) -> None:
        self.document = document
        self.outline = Outline(document.graph)
        self.matches: Matches | None = None
        self.unfolded: set[int] = set()
        """Ids of the objects whose transform shows in the tree."""
        self.renaming: GameObject | None = None
        self.rename_begins = False
        self.pressed: GameObject | None = None
        """The row on which the mouse button went down."""
        self.wants_menu = False
        self.lines = 20
        """How many lines fit in the panel."""
        self._to_reveal: GameObject | None = None
        self._pivot: GameObject | None = None
        """The anchor of a Shift range selection."""
        self._selection_seen = -1

    @property
    def rows(self) -> Outline | Matches:
        return self.outline if self.matches is None else self.matches

    def search(self, text: str) -> None:
        if text.strip() != (self.matches.text if self.matches is not None else ""):
            self.matches = Matches(self.document.graph, text.strip()) if text.strip() else None
            self._to_reveal = None if text.strip() else self.document.selection.active

    def restore_folding(self, all_open: bool | None, exceptions: dict[int, bool], top: int, unfolded: set[int]) -> None:
        """Show the rows as they were left, even if that hides the selection."""
        self.outline.set_folding(all_open, exceptions, top)
        self.unfolded, self._selection_seen = unfolded, self.document.selection.version

    def reveal(self, obj: GameObject | None) -> None:
        self._to_reveal = obj

    def rename(self, obj: GameObject) -> None:
        self.renaming, self.rename_begins, self._to_reveal = obj, True, obj

    def refresh(self) -> bool:
        """Update for changes to the scene and selection. Returns whether counting or searching is still in progress."""
        document, selection = self.document, self.document.selection
        if self.matches is not None:
            self.matches.note_edits(document.history.version)
        busy = self.rows.refresh()
        if self._selection_seen != selection.version:
            self._selection_seen = selection.version
            # Do not scroll to the last object after Select all.
            if len(selection.ids) < max(len(document.graph.objects) - 1, 2):
                self._to_reveal = self._pivot = selection.active
        obj, self._to_reveal = self._to_reveal, None
        if obj is not None and obj.alive and self.rows.uncover(obj):
            self._scroll_to(obj)
        return busy

    def _scroll_to(self, obj: GameObject) -> None:
        if obj in self.page():
            return
        self.rows.put_on_top(obj)
        self._scroll_back(self.lines // 2)

    def _scroll_back(self, spare_lines: int) -> None:
        while (top := self.rows.page(1)) and (above := self.rows.neighbour(top[0], -1)) is not top[0]:
            spare_lines -= self.height(above)
            if spare_lines < 0:
                return
            self.rows.scroll(-1)

    def height(self, obj: GameObject) -> int:
        return 1 + len(TRANSFORM_ROWS) if obj.id in self.unfolded else 1

    def page(self, extra_lines: int = 0) -> list[GameObject]:
        """The rows that are fully visible."""
        rows: list[GameObject] = []
        room = self.lines + extra_lines
        for obj in self.rows.page(room):
            room -= self.height(obj)
            if room < 0 and rows:
                break
            rows.append(obj)
        return rows

    def fill_page(self) -> None:
        """Limit scrolling so that at most one empty line follows the last row."""
        page = self.rows.page(self.lines)
        if not page:
            self.rows.scroll(-self.lines)
        elif (spare := self.lines - 1 - sum(map(self.height, page))) > 0:
            self._scroll_back(spare)

    def choose(self, obj: GameObject, *, toggle: bool = False, extend: bool = False) -> None:
        selection = self.document.selection
        if extend and self._pivot is not None and self._pivot.alive:
            (selection.add if toggle else selection.set)(self.rows.between(self._pivot, obj))
        else:
            selection.toggle(obj) if toggle else selection.set([obj])
            self._pivot = obj
        self._selection_seen = selection.version

    def with_selected(self, obj: GameObject) -> list[GameObject]:
        """The objects that a gesture on a row applies to: the whole selection if the row is selected."""
        return self.document.selection.objects if obj in self.document.selection else [obj]

    def take_keys(self) -> None:
        io, rows, active = imgui.get_io(), self.rows, self.document.selection.active
        keys, page = imgui.Key, max(self.lines - 1, 1)
        for key, steps in ((keys.up_arrow, -1), (keys.down_arrow, 1), (keys.page_up, -page), (keys.page_down, page)):
            if not (imgui.is_key_pressed(key) and (ends := rows.ends())):
                continue
            if io.key_ctrl and abs(steps) == 1:
                self._shift_among_siblings(steps)
                continue
            target = rows.neighbour(active, steps) if active else ends[0]
            if active in (shown := self.page()) and target not in shown:
                rows.scroll(steps)
            self._go_to(target)
        for key, end in ((keys.home, 0), (keys.end, -1)):
            if imgui.is_key_pressed(key, False) and (ends := rows.ends()):
                self._go_to(ends[end])
        if io.key_alt and io.key_shift:
            # With Left and Right, these are the shortcuts that reparent.
            return
        for key, opening in ((keys.left_arrow, False), (keys.right_arrow, True)):
            if imgui.is_key_pressed(key) and active and self.matches is None:
                if first_child(active) is not None and (io.key_alt or self.outline.is_open(active) != opening):
                    self.outline.set_open(active, opening, below_too=io.key_alt)
                elif further := first_child(active) if opening else active.parent:
                    self._go_to(further)

    def _go_to(self, obj: GameObject) -> None:
        self.choose(obj, extend=imgui.get_io().key_shift)
        self._to_reveal = obj

    def _shift_among_siblings(self, steps: int) -> None:
        moving = operations.selected_subtrees(self.document)
        if not moving or (parent := moving[0].parent) is None or any(obj.parent is not parent for obj in moving):
            return
        if passed := previous_sibling(moving[0]) if steps < 0 else next_sibling(moving[-1]):
            operations.reparent(self.document, moving, parent, passed if steps < 0 else next_sibling(passed))
            self._to_reveal = moving[0]

"""The commands that step back and forward through selections."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING

from imgui_bundle import icons_fontawesome_6 as fa
from imgui_bundle import imgui

from greenroom.editor.model.selection_trail import SelectionTrail
from greenroom.editor.ui.service import Command, Service

if TYPE_CHECKING:
    from greenroom.editor.ui.editor import Editor


class SelectionSteps(Service):
    def __init__(self, editor: Editor) -> None:
        super().__init__(editor)
        self.opened()

    def opened(self) -> None:
        self._trail = SelectionTrail()
        self._noted: object = None
        self._possible: dict[int, tuple[object, bool]] = {}

    def commands(self) -> Iterator[Command]:
        for label, keys, icon, direction in (
            ("Previous selection", "Ctrl+Left bracket", fa.ICON_FA_CHEVRON_LEFT, -1),
            ("Next selection", "Ctrl+Right bracket", fa.ICON_FA_CHEVRON_RIGHT, 1),
        ):
            step, enabled = partial(self._step, direction), partial(self._can_step, direction)
            yield Command("Edit/Select related", label, step, (keys,), icon, enabled, group=90, selects=True)

    def update(self) -> None:
        # A box selection changes all through its drag, and only its result is a step.
        if not imgui.is_any_mouse_down():
            self._note()

    def _note(self) -> None:
        document = self.editor.shown
        if self._noted != (now := (id(document), document.selection.version)):
            self._noted, self._possible = now, {}
            self._trail.note(document)

    def _can_step(self, direction: int) -> bool:
        """Cached, since buttons ask every frame and a step can hold very many objects."""
        document = self.editor.shown
        now = id(document), document.selection.version, document.graph.structure_version
        if direction not in self._possible or self._possible[direction][0] != now:
            self._possible[direction] = now, self._trail.find(document, direction) is not None
        return self._possible[direction][1]

    def _step(self, direction: int) -> None:
        self._note()
        self._trail.step(self.editor.shown, direction)

"""Moving and renaming files from the editor, as an undo step."""

from __future__ import annotations

import os
from collections import deque
from collections.abc import Callable, Iterable
from concurrent.futures import Future
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING

from greenroom.core.errors import GreenroomError
from greenroom.core.paths import project_folder, real_path
from greenroom.editor.model.history import Side
from greenroom.editor.model.labels import counted
from greenroom.editor.model.moving.carrying import Edit, carry_out
from greenroom.editor.model.moving.following import follow_moves
from greenroom.editor.model.moving.planning import Plan, plan_move
from greenroom.editor.model.project_files import short_path
from greenroom.storage.project import has_project_file

from ..dialogs import Question
from ..service import Service
from .jobs import Jobs

if TYPE_CHECKING:
    from ..editor import Editor

_MOST_LISTED = 12


class Moving(Service):
    def __init__(self, editor: Editor) -> None:
        super().__init__(editor)
        self.undoing: deque[Callable[[], None]] = deque()
        """Starts each undo or redo of a move. One is planned only once those before it are done."""

    def move(self, moves: dict[str, str], then: Callable[[], object] = lambda: None) -> None:
        """Move each old absolute path to its new one, after asking if that breaks anything. `then` runs if it moved."""
        self._move(moves, then, [])

    def _move(self, moves: dict[str, str], then: Callable[[], object], accepted: list[str]) -> None:
        self.plan(self._project_of(moves), moves, partial(self._planned, moves, then, accepted))

    def _planned(
        self, moves: dict[str, str], then: Callable[[], object], accepted: list[str], planned: Future[Plan]
    ) -> None:
        if planned.cancelled():
            return
        editor = self.editor
        with editor.guard("Moving files"):
            plan = planned.result()
            if not plan.moves.pairs:
                return
            if not set(plan.warnings) <= set(accepted):
                # The plan is made again after the answer, since files may change while the question is open.
                answers = {"Cancel": None, "Move anyway": partial(self._move, moves, then, plan.warnings)}
                editor.ask(Question("Some references cannot be rewritten", _question(plan.warnings), answers))
                return
            effect = _Moved(self, plan)
            self.carry_out(plan)
            verb, what = _wording(plan)
            with editor.shown.history.step(f"{verb} {what}"):
                editor.shown.history.add_effect(effect)
            count = len(plan.edits)
            also = f", and rewrote the references in {counted(count, 'file')}" if count else ""
            editor.messages.add("info", f"{verb}d {what}{also}")
            for warning in plan.warnings:
                editor.messages.add("warning", f"Not rewritten: {warning}")
            then()

    def _project_of(self, paths: Iterable[str]) -> str:
        marked = (project_folder(os.path.dirname(path)) for path in paths)
        return next(filter(has_project_file, marked), self.editor.home.project)

    def plan(self, project: str, moves: dict[str, str], then: Callable[[Future[Plan]], object]) -> None:
        for document in (*self.editor.documents, self.editor.shown):
            document.history.commit()
        # An open scene follows in memory, so its file must too, even outside the project.
        outside = [each.path for each in self.editor.documents if each.path and each.project != project]
        self.editor.service(Jobs).search("Moving files", project, partial(plan_move, project, moves, outside), then)

    def carry_out(self, plan: Plan) -> None:
        editor = self.editor
        carry_out(plan.transaction)
        follow_moves(editor.documents, plan.moves, plan.edits, editor.playing)
        editor.tell_services("files_moved", plan.moved)
        editor.keep_awake()

    def files_moved(self, moves: dict[str, str]) -> None:
        settings = self.editor.settings
        settings.refresh()
        settings.set("recent_files", list(dict.fromkeys(moves.get(path, path) for path in settings.recent_files)))


class _Moved:
    """The effect of a move. Undoing it is a move back, so it also covers references that were made since."""

    def __init__(self, service: Moving, plan: Plan) -> None:
        self._service, self._last, self._side = service, plan, "new"
        self._new_folders = {each for new in plan.moves.pairs.values() for each in _missing_folders(new)}

    def restore(self, side: Side) -> None:
        self._service.undoing.append(partial(self._start, side))
        if len(self._service.undoing) == 1:
            self._start(side)

    def _start(self, side: Side) -> None:
        back = {new: old for old, new in self._last.moves.pairs.items()} if side != self._side else {}
        self._service.plan(self._last.project, back, partial(self._planned, side))

    def _planned(self, side: Side, planned: Future[Plan]) -> None:
        waiting = self._service.undoing
        try:
            if planned.cancelled():
                self._service.editor.messages.add("warning", "The files stay where they are.")
            elif side != self._side:
                self._move_back(side, planned)
        finally:
            waiting.popleft()
            if waiting:
                waiting[0]()

    def _move_back(self, side: Side, planned: Future[Plan]) -> None:
        service, last = self._service, self._last
        try:
            plan = planned.result()
            # A file that has not changed since gets its very bytes back, however its paths were spelt.
            former = {(real_path(last.moves.path(each.path)), each.new): each.old for each in last.edits}
            if any(plan.moves.renaming(old).ids for old in plan.moves.pairs):
                # A scene that was saved since may have a mesh's new id, and so needs the aliases in its prefabs.
                former = {}
            plan.edits = [
                Edit(each.path, each.old, former.get((real_path(each.path), each.old), each.new)) for each in plan.edits
            ]
            service.carry_out(plan)
        except GreenroomError as error:
            # Raising would bar the way to every earlier step.
            service.editor.messages.add("warning", f"The files stay where they are. {error}")
            return
        self._last, self._side = plan, side
        for folder in sorted(self._new_folders, reverse=True) if side == "old" else ():
            with suppress(OSError):
                os.rmdir(folder)
        service.editor.messages.add("info", "{}d {}".format(*_wording(plan)))


def _missing_folders(path: str) -> list[str]:
    found = []
    while not os.path.exists(path := os.path.dirname(path)) and path not in found:
        found.append(path)
    return found


def _wording(plan: Plan) -> tuple[str, str]:
    (old, new), *others = plan.moves.pairs.items()
    if others:
        return "Move", f"{len(others) + 1:,} files"
    if os.path.dirname(old) == os.path.dirname(new):
        return "Rename", f"{os.path.basename(old)} to {os.path.basename(new)}"
    folder = os.path.dirname(new)
    where = "the top folder" if folder == plan.project else short_path(folder, plan.project)
    return "Move", f"{os.path.basename(old)} to {where}"


def _question(warnings: list[str]) -> str:
    listed = "".join(f"  \u2022 {each}\n" for each in warnings[:_MOST_LISTED])
    more = f"  and {len(warnings) - _MOST_LISTED:,} more\n" if warnings[_MOST_LISTED:] else ""
    return (
        f"Scenes, prefabs, materials and replays will follow, but these may stop working:\n\n{listed}{more}\n"
        "If you go on, the Console lists them for you to correct."
    )

"""A run that can be wound back: its input and edits by step, and snapshots to run them again from."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout, suppress
from copy import copy
from io import StringIO
from math import inf
from time import perf_counter, thread_time

from greenroom.core.errors import ScriptError
from greenroom.player.runs import Run
from greenroom.scene.changes import Change, PrefabChange
from greenroom.simulation.input import Event

from ..document import Document
from ..history import Side, Step
from .edit_log import Act, Applied, Deed, EditLog, Recorded, repeat
from .keyframes import Keyframe, Keyframes
from .trails import Trails

_RUN_UP = 30
"""A long seek leaves a keyframe this many steps short of its goal, so that stepping back from there is quick."""


class Tape:
    """Positions are counts of steps. A position shows the scene after that step and the edits that followed it.

    Short of `end`, a step takes its input from the tape. At the end it takes the player's, and the tape grows.
    """

    def __init__(self, document: Document, run: Run) -> None:
        self.document, self.run = document, run
        self._simulation = document.simulation
        self._queue = document.simulation.input_feed.events
        self.start = self.end = self.now
        self.goal: int | None = None
        """Where a seek that is under way is going."""
        self.mark: int | None = None
        """Where the input was last run again from."""
        self.failure: ScriptError | None = None
        """What a script raised in the step that a seek ended on."""
        self.events: dict[int, list[Event]] = {}
        """The player's input, by the position that its step began at."""
        self.log, self.trails, self.keyframes = EditLog(), Trails(document), Keyframes(document.engine)
        self.made: dict[Step, None] = {}
        """Every edit that the user has not undone, in the order of making, wherever on the tape it is or was."""
        self.first_saves = dict(self._simulation.saves.files)
        self._fed = len(self._queue)
        self._logged_at_mark = 0
        self._is_edited = self._must_restore = False
        self._code = self._simulation.scripts.loader.compiled
        document.history.on_applied.append(self._hear)
        document.history.observers.append(self._hear_step)
        self._keep()

    @property
    def now(self) -> int:
        return self._simulation.steps

    def step(self) -> None:
        """One step, which raises what the scripts raise."""
        self.goal = None
        self.follow_scripts()
        # Without this, a seek would lose whatever an edit did beyond its change records.
        if self._is_edited and not self.document.history.has_open_edits and not self.keyframes.would_hitch:
            self._keep()
        try:
            self._run_step()
        finally:
            if (frame := self.keyframes.before(self.now)).step == self.now:
                # The tape's own moment, which scripts that were saved since may not have led to.
                self._restore(frame)
            if self.log.at(self.now):
                self._show_history()
        if self.keyframes.is_due and not self.keyframes.would_hitch:
            self._keep()

    def _run_step(self) -> None:
        now, queue, began = self.now, self._queue, thread_time()
        if now < self.end:
            queue[self._fed :] = self.events.get(now, ())
        elif len(queue) > self._fed:
            self.events[now] = queue[self._fed :]
        try:
            self.run.step(self._fed)
        finally:
            self.keyframes.work += thread_time() - began
            self._fed, self.end = len(queue), max(self.end, self.now)
            if self.now not in self.trails.present:
                self.trails.note(self.now)
            self._repeat_edits(0)

    def _repeat_edits(self, first: int) -> None:
        for entry in self.log.at(self.now)[first:]:
            repeat(self.document.engine, entry.deed)

    def _keep(self) -> None:
        hands = self._queue[self._fed :]
        del self._queue[self._fed :]
        self.keyframes.take(len(self.log.at(self.now)), self._fed)
        self._queue += hands
        self._is_edited = False

    def _restore(self, frame: Keyframe) -> None:
        self.keyframes.restore(frame)
        self._fed, self._must_restore, self._is_edited = frame.fed, False, False
        self._simulation.scripts.wake_all()
        self._repeat_edits(frame.edits)

    def _show_history(self) -> None:
        history = self.document.history
        history.done, history.undone = self.log.history_at(self.now)
        history.version += 1

    def seek(self, goal: int, seconds: float = inf) -> None:
        """Go to a position. If that takes longer than `seconds`, `goal` stays set, and another call goes on."""
        deadline, keyframes = perf_counter() + seconds, self.keyframes
        self.document.history.commit()
        self.follow_scripts()
        # The end is kept too, so that coming back finds it as it was, whatever the scripts do when run again.
        leaves_end = goal < self.now == self.end and keyframes.before(self.now).step < self.now
        if (self._is_edited or leaves_end) and not self._must_restore:
            self._keep()
        self.goal = goal = min(max(goal, self.start), self.end)
        with silence():
            frame = keyframes.before(goal)
            if (is_trial := self._must_restore) or not frame.step <= self.now <= goal:
                self.failure = None
                self._restore(frame)
                # The mark's keyframe lacks the globals of a script that was saved since, so it is taken anew.
                self._is_edited = is_trial and self.now == goal
            while self.now < goal:
                self._step_quietly()
                if keyframes.is_due or (goal - self.now == _RUN_UP and keyframes.work > 0.05 + 2 * keyframes.cost):
                    self._keep()
                if perf_counter() > deadline:
                    break
        if self.now >= goal:
            self.goal = None
        self._show_history()

    def _step_quietly(self) -> None:
        self.failure = None
        try:
            with suppress(SystemExit):
                self._run_step()
        except ScriptError as error:
            self.failure = error

    def resume(self) -> None:
        """Give up what follows this moment, so that the next step takes the player's input."""
        is_rewound, self.goal, self.mark = self.now < self.end, None, None
        self._branch()
        self.trails.drop_ghost()
        self.events = {step: events for step, events in self.events.items() if step < self.now}
        self.log.drop_after(self.now)
        self.end = self.now
        del self._queue[self._fed :]
        if is_rewound and (last := self.log.last_act()) and last.let_go:
            self.act(Act(last.what, last.let_go))

    def held(self) -> set[str]:
        """The buttons that the player was holding at this moment."""
        steps = [each for each in sorted(self.events) if each < self.now]
        last = {name: down for each in steps for kind, name, down in self.events[each] if kind == "button"}
        return {str(name) for name, down in last.items() if down}

    def again(self, *, from_mark: bool = False) -> None:
        """Prepare to run the input again from here, or else from the mark, with the edits made since moved to it."""
        self.document.history.commit()
        self.follow_scripts()
        if from_mark and self.mark is not None:
            self._branch(self.mark)
            for deed in self.log.take_since(self._logged_at_mark, self.mark):
                self._add(self.mark, deed)
            self._must_restore, self.goal = True, self.mark
        else:
            self._branch()
            self.mark, self.goal = self.now, None
            self._keep()
        self._logged_at_mark = self.log.count

    def _branch(self, step: int | None = None) -> None:
        """What follows a step may now go another way."""
        if (step := self.now if step is None else step) < self.end:
            self.keyframes.drop_after(step)
            self.trails.branch(step)
            self.run.rewind(step)

    def follow_scripts(self) -> None:
        """Notice that a script was saved."""
        former, self._code = self._code, self._simulation.scripts.loader.compiled
        if former is not self._code and any(self._code.get(file) != code for file, code in former.items()):
            self._branch()
            self._is_edited = True

    def act(self, act: Act) -> None:
        """Do something to the run that is no edit, and do it again whenever the tape passes here."""
        self._note(act)
        act.run(self.document.engine)

    def touch(self) -> None:
        """Note that code of the user's may have changed the run in ways that cannot be repeated."""
        self.goal, self._is_edited = None, True
        self._branch()

    def _hear(self, change: Change, side: Side, is_edit: bool) -> None:
        # A restore follows reloaded prefabs by itself. The history merges later writes into `change`, hence the copy.
        if not isinstance(change, PrefabChange):
            self._note(Applied(copy(change), side, is_edit))
            self._is_edited = True

    def _hear_step(self, changes: list[Change]) -> None:
        history = self.document.history
        is_done = not (history.undone and history.undone[-1].changes is changes)
        step = (history.done if is_done else history.undone)[-1]
        self.log.add(self.now, Recorded(step, is_done))
        self.made.pop(step, None)
        if is_done:
            self.made[step] = None

    def _note(self, deed: Deed) -> None:
        self.goal = None
        self._branch()
        self._add(self.now, deed)

    def _add(self, step: int, deed: Deed) -> None:
        if isinstance(deed, Applied) and step < self.end:
            self.log.supersede(step, deed.change)
        self.log.add(step, deed)


@contextmanager
def silence() -> Iterator[None]:
    """What scripts print was shown when the step first ran."""
    with redirect_stdout(unread := StringIO()), redirect_stderr(unread):
        yield

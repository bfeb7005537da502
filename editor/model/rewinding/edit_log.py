"""What the user did to a running scene, by the step after which it was done."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from contextlib import suppress
from dataclasses import dataclass
from typing import NamedTuple

from msgspec.structs import replace

from greenroom.core.errors import GreenroomError
from greenroom.engine import Engine
from greenroom.scene import undo
from greenroom.scene.changes import BatchChange, Change, ComponentChange, FieldChange, SubtreeChange

from ..history import Side, Step
from ..scripts import all_dormant, dormant


class Applied(NamedTuple):
    """A change that reached the scene, as an edit or else by undo, redo or a cancelled drag."""

    change: Change
    side: Side
    is_edit: bool


class Recorded(NamedTuple):
    """An undo step that was committed or redone, or else undone."""

    step: Step
    is_done: bool


class Act(NamedTuple):
    """Something done to the run that leaves no change record, such as pulling a body."""

    what: str
    """For a message, such as "a body was dragged"."""
    run: Callable[[Engine], object]
    """It must find objects by id, since running the steps again makes spawned ones anew."""
    let_go: Callable[[Engine], object] | None = None
    """Set while the user's hand is still at it. A resume from that moment calls this."""


Deed = Applied | Recorded | Act


@dataclass(eq=False)
class Entry:
    number: int
    """Counts up in the order in which the user made them, which a rewind makes differ from the order of steps."""
    deed: Deed


class EditLog:
    def __init__(self) -> None:
        self.by_step: dict[int, list[Entry]] = {}
        self.count = 0

    def at(self, step: int) -> list[Entry]:
        return self.by_step.get(step, [])

    def add(self, step: int, deed: Deed) -> None:
        self.by_step.setdefault(step, []).append(Entry(self.count, deed))
        self.count += 1

    def supersede(self, step: int, change: Change) -> None:
        """Forget later edits of the same field, which would take a new value back in the middle of its trial."""
        if (field := _field_of(change)) is None:
            return

        def is_stale(deed: Deed) -> bool:
            changes = [deed.change] if isinstance(deed, Applied) else [] if isinstance(deed, Act) else deed.step.changes
            return set(map(_field_of, changes)) - {None} == {field}

        for later in [each for each in self.by_step if each > step]:
            self._keep(later, [each for each in self.by_step[later] if not is_stale(each.deed)])

    def take_since(self, number: int, after: int) -> list[Deed]:
        """Remove and return what the user has done since `count` was `number`, at steps later than `after`."""
        taken: list[Entry] = []
        for step in [each for each in self.by_step if each > after]:
            entries = self.by_step[step]
            moving = {each for each in entries if each.number >= number and not isinstance(each.deed, Act)}
            self._keep(step, [each for each in entries if each not in moving])
            taken += moving
        return [each.deed for each in sorted(taken, key=lambda each: each.number)]

    def last_act(self) -> Act | None:
        deeds = (each.deed for step in sorted(self.by_step, reverse=True) for each in reversed(self.by_step[step]))
        return next((each for each in deeds if isinstance(each, Act)), None)

    def drop_after(self, step: int) -> None:
        self.by_step = {each: entries for each, entries in self.by_step.items() if each <= step}

    def _keep(self, step: int, entries: list[Entry]) -> None:
        if entries:
            self.by_step[step] = entries
        else:
            del self.by_step[step]

    def history_at(self, now: int) -> tuple[list[Step], list[Step]]:
        """The steps that Undo and Redo reach at that moment. An edit of a file is not rewound, so it always counts."""
        done: dict[Step, None] = {}
        undone: dict[Step, None] = {}
        for at in sorted(self.by_step):
            for deed in (each.deed for each in self.by_step[at]):
                if isinstance(deed, Recorded) and (at <= now or not deed.step.changes):
                    source, target = (undone, done) if deed.is_done else (done, undone)
                    if deed.is_done and deed.step not in undone:
                        undone.clear()
                    source.pop(deed.step, None)
                    target[deed.step] = None
        return list(done), list(undone)


def _field_of(change: Change) -> Hashable:
    if isinstance(change, BatchChange):
        return tuple(change.ids.tolist()), "", change.field
    return ((change.id,), change.component, change.field) if isinstance(change, FieldChange) else None


def repeat(engine: Engine, deed: Deed) -> None:
    """Do it again, unrecorded. In a run that has gone another way, its target may be gone; it then does nothing."""
    with engine.graph.listening(None), suppress(GreenroomError):
        if isinstance(deed, Act):
            deed.run(engine)
        elif isinstance(deed, Applied):
            change, side, is_edit = deed
            value = getattr(change, side)
            # Scripts may have been loaded anew since, so the record's classes are not the scene's.
            if isinstance(change, SubtreeChange) and value:
                change = replace(change, **{side: all_dormant(value)})
            elif isinstance(change, ComponentChange) and value:
                change = replace(change, **{side: dormant(value)})
            # An edit has effects beyond its record: `on_destroy` is called, and a moved body is put in its new place.
            has_effects = isinstance(change, FieldChange) or value is None
            undo.apply(engine.graph, change, side, as_edit=is_edit and has_effects)
            engine.simulation.scripts.wake_all()

"""The snapshots that a seek starts from: when to take one, and which to give up for memory."""

from __future__ import annotations

from bisect import bisect_right
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum
from time import perf_counter, thread_time
from typing import Any

from greenroom.core.checkpoint import Group
from greenroom.core.collector import collector_paused
from greenroom.core.constant import is_ours
from greenroom.core.state_kinds import ARRAY, PACKED, listed_transients, transient_names
from greenroom.engine import Engine
from greenroom.scene.objects import GameObject
from greenroom.simulation.scripting.namespaces import NAMESPACE
from greenroom.snapshots.snapshot import Snapshot, restore_now, take_now

MOST_BYTES = 256 << 20
"""For all snapshots but that of the start."""
_MOST = 400
"""More would only lengthen the pauses of Python's cycle collector."""
_RECENT_STEPS = 60 * 60
_LEAST_WORK = 0.035
_WORK_RATIO = 32
"""Steps must have cost `_LEAST_WORK` seconds, and this many snapshots' worth, before the next snapshot."""
_HITCH_SECONDS, _HITCH_OBJECTS = 0.03, 10_000
_BYTES_AN_OBJECT, _BYTES_A_ROW, _BYTES_AN_ITEM = 270, 800, 8
_ABSENT = object()
_UNCHANGING = (type(None), bool, int, float, complex, str, bytes, Enum, Snapshot, GameObject)


@dataclass(eq=False)
class Keyframe:
    step: int
    edits: int
    """How many of the edits made after that step it includes."""
    fed: int
    """How many input events scripts had queued for the next step."""
    snapshot: Snapshot
    transients: list[tuple[Any, str, Any]]
    """What scripts keep out of their own restores, such as a count of deaths. A rewind takes that back too."""
    size: int


class Keyframes:
    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self.frames: list[Keyframe] = []
        self.size = 0
        """The estimated bytes that count towards MOST_BYTES."""
        self.refusal = ""
        """Why the last attempt captured nothing, if so."""
        self.work = 0.0
        """Processor seconds spent on steps since the last keyframe was taken or restored."""
        self._costs: deque[float] = deque(maxlen=3)

    @property
    def cost(self) -> float:
        """The seconds that a snapshot takes. The least of the last few, as a busy machine can only add time."""
        return min(self._costs, default=0.0)

    @property
    def is_due(self) -> bool:
        return self.work >= max(_LEAST_WORK, self.cost * _WORK_RATIO) * (10 if self.refusal else 1)

    @property
    def would_hitch(self) -> bool:
        is_slow = len(self._costs) == self._costs.maxlen and self.cost > _HITCH_SECONDS
        return is_slow or len(self._engine.graph.objects) > _HITCH_OBJECTS

    def take(self, edits: int, fed: int) -> None:
        began, used, self.work = perf_counter(), thread_time(), 0.0
        step = self._engine.simulation.steps
        try:
            with collector_paused(to_keep=True):
                snapshot = take_now(self._engine)
        except Exception as error:  # A script's objects may raise anything when read, and the game must play on.
            self.refusal = str(error)
            return
        finally:
            # Windows counts a thread's time in ticks that are longer than most snapshots.
            self._costs.append(thread_time() - used or perf_counter() - began)
        groups = snapshot.__greenroom__.groups
        transients = [(owner, name, vars(owner).get(name, _ABSENT)) for owner, name in _transients(groups)]
        for owner, name, value in transients if self.frames else ():
            if value is not _ABSENT and not _is_unchanging(value):
                holder = getattr(owner, "__name__", type(owner).__name__)
                self.refusal = f"{holder}.{name} is transient, and holds a {type(value).__name__}."
                return
        self.refusal = ""
        size = _size(snapshot) + _BYTES_A_ROW * len(self._engine.graph.objects) if self.frames else 0
        at = bisect_right(self.frames, step, key=lambda each: each.step)
        # The start is kept whatever follows, as it is the one moment before any script has run.
        if at > 1 and self.frames[at - 1].step == step:
            self.size -= self.frames.pop(at := at - 1).size
        self.frames.insert(at, Keyframe(step, edits, fed, snapshot, transients, size))
        self.size += size
        while self.size > MOST_BYTES or len(self.frames) > _MOST:
            self.size -= self.frames.pop(self._least_useful(step)).size

    def _least_useful(self, now: int) -> int:
        """The one that leaves the shortest gap. A gap counts for less the further it lies beyond the last minute."""
        steps = [each.step for each in self.frames]

        def loss(at: int) -> float:
            if steps[at] == now:
                return float("inf")
            age = abs(now - steps[at]) / _RECENT_STEPS
            return (steps[min(at + 1, len(steps) - 1)] - steps[at - 1]) / (1 if age <= 1 else 8 * age)

        return min(range(1, len(steps)), key=loss)

    def before(self, step: int) -> Keyframe:
        """The last one at or before a step."""
        return self.frames[bisect_right(self.frames, step, key=lambda each: each.step) - 1]

    def drop_after(self, step: int) -> None:
        while self.frames[-1].step > step:
            self.size -= self.frames.pop().size

    def restore(self, frame: Keyframe) -> None:
        restore_now(self._engine, frame.snapshot)
        for owner, name, value in frame.transients:
            if value is not _ABSENT:
                setattr(owner, name, value)
            elif name in vars(owner):
                delattr(owner, name)
        self.work = 0.0


def _transients(groups: list[Group]) -> Iterator[tuple[Any, str]]:
    for kind, objects, _ in groups:
        if kind is NAMESPACE:
            yield from ((each, name) for each in objects for name in listed_transients(vars(each)))
        elif objects and hasattr(objects[0], "__dict__") and not is_ours(cls := type(objects[0])):
            yield from ((each, name) for name in transient_names(cls) for each in objects)


def _is_unchanging(value: object) -> bool:
    return all(map(_is_unchanging, value)) if isinstance(value, (tuple, frozenset)) else isinstance(value, _UNCHANGING)


def _size(snapshot: Snapshot) -> int:
    content = snapshot.__greenroom__
    total = content.frozen.size if content.frozen else 0
    for kind, objects, states in content.groups:
        total += _BYTES_AN_OBJECT * len(objects)
        if kind is ARRAY:
            total += sum(each.nbytes for each in states)
        elif states and isinstance(states[0], (list, bytes)):
            total += sum(map(len, states)) * (1 if kind is PACKED else _BYTES_AN_ITEM)
    return total

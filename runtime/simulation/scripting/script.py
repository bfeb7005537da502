from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, ClassVar

from greenroom.core.errors import InvalidTypeError, InvalidValueError
from greenroom.scene.component import Component
from greenroom.scene.hooks import check_hooks, check_runs_when_called
from greenroom.scene.internal import graph_of
from greenroom.scene.values import finite, shown

from ..timers import ScheduledCall

if TYPE_CHECKING:
    from greenroom import GameObject, Hit, Joint

SHORTEST_PERIOD = 0.001
_HOOKS = (
    "start",
    "update",
    "late_update",
    "on_collision_enter",
    "on_collision_stay",
    "on_collision_exit",
    "on_joint_break",
    "on_event",
    "on_widget",
    "on_destroy",
)


class Timer:
    """A scheduled call, as returned by `Script.after` and `Script.every`."""

    __slots__ = ("_call",)

    def __init__(self, owner: Script, callback: Callable[[], object], delay: float, period: float) -> None:
        if not callable(callback):
            raise InvalidTypeError(f"A timer takes a function, not {shown(callback)}. Leave out the brackets after it.")
        check_runs_when_called(callback, f"A timer's function {getattr(callback, '__name__', '')}")
        self._call, simulation = ScheduledCall(owner, callback, period), graph_of(owner.object).host.simulation
        simulation.timers.add(self._call, simulation.time + delay)

    @property
    def pending(self) -> bool:
        """Whether a call is still to come."""
        return self._call.pending

    def cancel(self) -> None:
        """Make no further call."""
        self._call.callback = None


class Script(Component, abstract=True):
    """The base class of scripts. Subclass it, declare fields as annotated attributes, and define the hooks you need."""

    __slots__ = ()

    runs_while_paused: ClassVar[bool] = False
    """Set it in a class that must keep running while `scene.paused`, such as a pause menu."""

    def start(self) -> None:
        """Called once, before the script's first other hook."""

    def update(self, dt: float) -> None:
        """Called every step, with its length in seconds."""

    def late_update(self, dt: float) -> None:
        """Called every step, after all updates, animators and bodies. Use it to follow a moving object."""

    def on_collision_enter(self, hit: Hit) -> None:
        """The object has begun to touch `hit.other`."""

    def on_collision_stay(self, hit: Hit) -> None:
        """The object still touches `hit.other`."""

    def on_collision_exit(self, hit: Hit) -> None:
        """The object no longer touches `hit.other`, which may be destroyed but can still be read."""

    def on_joint_break(self, joint: Joint) -> None:
        """The object's Joint has broken, and is now switched off."""

    def on_event(self, name: str, sender: GameObject | None) -> None:
        """A named event was sent, by `scene.send_event` or by a reaction."""

    def on_widget(self, what: str, widget: GameObject) -> None:
        """A widget on or below the object was "clicked", "changed", "submitted" or "cancelled", paused or not."""

    def on_destroy(self) -> None:
        """The last hook of a script that has started. Its object is destroyed, but can still be read."""

    def after(self, seconds: float, callback: Callable[[], object]) -> Timer:
        """Call a function once, after `seconds` of game time, unless this script has been removed by then."""
        return Timer(self, callback, finite(seconds, "seconds"), 0.0)

    def every(self, seconds: float, callback: Callable[[], object]) -> Timer:
        """Call a function every `seconds` of game time, until this script is removed."""
        if finite(seconds, "seconds") < SHORTEST_PERIOD:
            raise InvalidValueError(f"A timer cannot repeat every {seconds:g} s. The least is {SHORTEST_PERIOD} s.")
        return Timer(self, callback, seconds, seconds)


def check_script_hooks(cls: type) -> None:
    check_hooks(cls, Script, _HOOKS)

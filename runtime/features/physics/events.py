"""Sends collision enter, stay and exit events in a fixed order, with exactly one exit for each enter.

A contact between unchanged colliders costs nothing, unless a script listens for its stay events.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

from pyglm import glm

from greenroom.scene.component_state import state_of
from greenroom.scene.internal import graph_of, row_of
from greenroom.scene.objects import GameObject
from greenroom.scene.values import Vec3

from .collider import Collider, Hit
from .contact_points import Side, contact_point
from .dynamics import Impact
from .listeners import ENTER, EXIT, STAY, ContactListeners
from .space import Space

if TYPE_CHECKING:
    from greenroom.simulation.loop import Simulation

Pair = tuple[Collider, GameObject, Collider, GameObject]
"""Two colliders, each with its object, because a removed collider no longer refers to its object."""
Receiver = tuple[GameObject, bool]
"""An object with a script that listens, and whether it is on the pair's first side."""


class Touch(NamedTuple):
    """One contact. Enter and stay events are sent in the sort order of these tuples."""

    time: float
    ranks: tuple[int, int]
    proxies: tuple[int, int]
    pair: Pair
    depth: float
    normal: list[float]
    sides: tuple[Side, Side]
    impact: Impact | None = None

    def locate(self) -> Vec3:
        if self.impact:
            return self.impact.point
        # A swept hit has its shapes as they first touched.
        return contact_point(*self.sides, self.normal, 0.0 if 0 <= self.time < 1 else self.depth)


@dataclass(slots=True)
class _Entered:
    number: int
    touch: Touch
    receivers: list[Receiver]
    """The receivers that got an enter event and so must get an exit."""


class Events:
    def __init__(self, simulation: Simulation, space: Space, contact_listeners: ContactListeners) -> None:
        self._simulation, self._space, self._contact_listeners = simulation, space, contact_listeners
        self.changed = space.follow()
        """The proxies that changed since the last `send` began."""
        self.entered: dict[Pair, _Entered] = {}
        self._by_proxy: dict[int, set[Pair]] = {}
        self._staying: dict[Pair, Touch] = {}
        self._enters = 0

    def send(self, touches: dict[Pair, Touch]) -> None:
        """Send a step's events, given the contacts with a changed collider. Exits go before enters and stays."""
        parted = [pair for pair in self._of_changed() if pair not in touches]
        self.changed.take()
        self._exit(parted)
        touches = self._staying | touches
        for touch in sorted(touches.values()):
            if _holds(touch.pair):
                self._enter_or_stay(touch)
        if parted or touches:
            self.send_broken()

    def send_broken(self) -> None:
        """Send exits for pairs with a removed or disabled collider. Repeats, since a handler may remove more."""
        while self.entered:
            self._space.refresh()
            if not (broken := [pair for pair in self._of_changed() if not _holds(pair)]):
                break
            self._exit(broken)

    def _of_changed(self) -> set[Pair]:
        by_proxy, items = self._by_proxy, self.changed.items
        if len(items) < len(by_proxy):
            return {pair for proxy in items.tolist() for pair in by_proxy.get(proxy, ())}
        flags = self.changed.flags.data
        return {pair for proxy, pairs in by_proxy.items() if flags[proxy] for pair in pairs}

    def _enter_or_stay(self, touch: Touch) -> None:
        pair, receivers_of = touch.pair, self._contact_listeners.receivers
        receivers = [(obj, True) for obj in receivers_of(pair[1])] + [(obj, False) for obj in receivers_of(pair[3])]
        entered = self.entered.get(pair)
        if entered is None:
            if not receivers:
                return
            self._enters += 1
            entered = self.entered[pair] = _Entered(self._enters, touch, [])
        elif entered.touch.proxies != touch.proxies:
            self._unlist(entered.touch)
        entered.touch = touch
        for proxy in touch.proxies:
            self._by_proxy.setdefault(proxy, set()).add(pair)
        self._staying.pop(pair, None)
        wanting_stays = self._simulation.listeners(STAY)
        for receiver in receivers:
            if stays := receiver[0].id in wanting_stays:
                self._staying[pair] = touch
            if receiver not in entered.receivers:
                entered.receivers.append(receiver)
                self._tell(receiver, ENTER, touch, touch.depth)
            elif stays and _holds(pair):
                self._tell(receiver, STAY, touch, touch.depth)

    def _exit(self, pairs: list[Pair]) -> None:
        for entered in sorted(map(self.entered.pop, pairs), key=lambda each: each.number):
            self._unlist(entered.touch)
            for receiver in entered.receivers:
                if row_of(receiver[0]):
                    self._tell(receiver, EXIT, entered.touch, 0.0)

    def _unlist(self, touch: Touch) -> None:
        self._staying.pop(touch.pair, None)
        for proxy in touch.proxies:
            self._by_proxy[proxy].discard(touch.pair)
            if not self._by_proxy[proxy]:
                del self._by_proxy[proxy]

    def _tell(self, receiver: Receiver, hook: str, touch: Touch, depth: float) -> None:
        (x, y, z), (one, first, other, second) = touch.normal, touch.pair
        impulse = touch.impact.impulse if touch.impact and hook != EXIT else 0.0
        if receiver[1]:
            hit = Hit(second, glm.dvec3(x, y, z), depth, one, other, impulse, touch.locate)
        else:
            hit = Hit(first, glm.dvec3(0.0 - x, 0.0 - y, 0.0 - z), depth, other, one, impulse, touch.locate)
        self._simulation.send(receiver[0], hook, hit)


def _holds(pair: Pair) -> bool:
    one, first, other, second = pair
    active_in_hierarchy = graph_of(first).cells.active_in_hierarchy
    return bool(
        state_of(one).object is first
        and state_of(other).object is second
        and active_in_hierarchy[row_of(first)]
        and active_in_hierarchy[row_of(second)]
        and state_of(one).values.get("enabled", True)
        and state_of(other).values.get("enabled", True)
    )

"""Enter, stay and exit: their order, and that each enter has one exit.

A contact between colliders that have not changed costs nothing, unless someone wants its stays.
"""

from __future__ import annotations

from dataclasses import dataclass
from itertools import count
from typing import TYPE_CHECKING, NamedTuple

from pyglm import glm

from ...components.collider import Collider, Hit
from ...scene.objects import GameObject
from .hearing import ENTER, EXIT, STAY, Hearing
from .space import Space

if TYPE_CHECKING:
    from ..loop import Simulation

Pair = tuple[Collider, GameObject, Collider, GameObject]
"""With the objects, because a collider that is taken off forgets its own."""
Hearer = tuple[GameObject, bool]
"""An object with a script that listens, and whether it is on the pair's first side."""


class Touch(NamedTuple):
    """Enters and stays are sent in the order of these."""

    time: float
    ranks: tuple[int, int]
    proxies: tuple[int, int]
    pair: Pair
    depth: float
    normal: list[float]


@dataclass(slots=True)
class _Entered:
    number: int
    touch: Touch
    hearers: list[Hearer]
    """Those who are owed an exit."""


class Events:
    def __init__(self, simulation: Simulation, space: Space, hearing: Hearing) -> None:
        self._simulation, self._space, self._hearing = simulation, space, hearing
        self.changed = space.follow()
        """The proxies that changed since the last `send` began."""
        self.entered: dict[Pair, _Entered] = {}
        self._by_proxy: dict[int, set[Pair]] = {}
        self._staying: dict[Pair, Touch] = {}
        self._numbers = count()

    def send(self, touches: dict[Pair, Touch]) -> None:
        """`touches` are those with a changed side. Exits go first, so that one leaves a place before the next."""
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
        """Send the exits of pairs with a side that has gone. A handler may break more."""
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
        pair, hearers_of = touch.pair, self._hearing.hearers
        hearers = [(obj, True) for obj in hearers_of(pair[1])] + [(obj, False) for obj in hearers_of(pair[3])]
        entered = self.entered.get(pair)
        if entered is None:
            if not hearers:
                return
            entered = self.entered[pair] = _Entered(next(self._numbers), touch, [])
        elif entered.touch.proxies != touch.proxies:
            self._unlist(entered.touch)
        entered.touch = touch
        for proxy in touch.proxies:
            self._by_proxy.setdefault(proxy, set()).add(pair)
        self._staying.pop(pair, None)
        wanting_stays = self._simulation.listeners(STAY)
        for hearer in hearers:
            if stays := hearer[0]._id in wanting_stays:
                self._staying[pair] = touch
            if hearer not in entered.hearers:
                entered.hearers.append(hearer)
                self._tell(hearer, ENTER, touch, touch.depth)
            elif stays and _holds(pair):
                self._tell(hearer, STAY, touch, touch.depth)

    def _exit(self, pairs: list[Pair]) -> None:
        for entered in sorted(map(self.entered.pop, pairs), key=lambda each: each.number):
            self._unlist(entered.touch)
            for hearer in entered.hearers:
                if hearer[0]._row:
                    self._tell(hearer, EXIT, entered.touch, 0.0)

    def _unlist(self, touch: Touch) -> None:
        self._staying.pop(touch.pair, None)
        for proxy in touch.proxies:
            self._by_proxy[proxy].discard(touch.pair)
            if not self._by_proxy[proxy]:
                del self._by_proxy[proxy]

    def _tell(self, hearer: Hearer, hook: str, touch: Touch, depth: float) -> None:
        (x, y, z), (one, first, other, second) = touch.normal, touch.pair
        if hearer[1]:
            hit = Hit(second, glm.dvec3(x, y, z), depth, one, other)
        else:
            hit = Hit(first, glm.dvec3(0.0 - x, 0.0 - y, 0.0 - z), depth, other, one)
        self._simulation.send(hearer[0], hook, hit)


def _holds(pair: Pair) -> bool:
    one, first, other, second = pair
    live = first._graph.cells.live
    return bool(
        one._object is first
        and other._object is second
        and live[first._row]
        and live[second._row]
        and one._values.get("enabled", True)
        and other._values.get("enabled", True)
    )

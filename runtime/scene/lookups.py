"""Finding objects by name, tag and component, in hierarchy order, at the cost of the results.

A graph has no index until its first query, so a scene that is never searched pays nothing for one.
"""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Collection, Iterable
from functools import lru_cache
from itertools import islice
from typing import TYPE_CHECKING, Any, TypeVar

from greenroom.core.errors import InvalidTypeError, ScriptError

from . import tree
from .attachment import is_instance
from .component import Component, Placeholder, is_script_key
from .component_state import class_info, state_of
from .names import checked_name
from .values import shown

if TYPE_CHECKING:
    from .graph import Graph
    from .objects import GameObject
    from .tables import Watcher

C = TypeVar("C", bound=Component)
_RANK_GAP = 1 << 30


class _Family:
    """One table's components, grouped by class."""

    def __init__(self, watcher: Watcher[Any]) -> None:
        self._watcher = watcher
        self._keys: dict[int, str] = {}
        self._groups: dict[str, dict[int, Component]] = {}

    def groups(self) -> list[Collection[Component]]:
        items, keys, groups = self._watcher.table.items, self._keys, self._groups
        for slot in self._watcher.changed():
            if (key := keys.pop(slot, None)) is not None:
                del groups[key][slot]
                if not groups[key]:
                    del groups[key]
            if (component := items[slot]) is not None:
                key = keys[slot] = state_of(component).key
                groups.setdefault(key, {})[slot] = component
        return [group.values() for group in groups.values()]


class Lookups:
    """The indexes of one graph. They are derived data: a restore drops them, and no result depends on their history."""

    def __init__(self, graph: Graph) -> None:
        self._graph = graph
        self._tagged: defaultdict[str, dict[GameObject, None]] | None = None
        self._families: dict[type[Component], _Family] = {}
        self.ranks: dict[GameObject, int] = {}
        """Numbers that rise from sibling to sibling. An object gets one when a query first has to order it."""

    def add_tags(self, objects: Iterable[GameObject]) -> None:
        if (tagged := self._tagged) is not None:
            for obj in objects:
                for tag in obj._tags:
                    tagged[tag][obj] = None

    def drop_tags(self, obj: GameObject) -> None:
        if (tagged := self._tagged) is not None:
            for tag in obj._tags:
                del tagged[tag][obj]
                if not tagged[tag]:
                    del tagged[tag]

    def forget(self, gone: list[GameObject]) -> None:
        for obj in gone:
            self.drop_tags(obj)
            self.ranks.pop(obj, None)

    def tagged(self, tag: str) -> Collection[GameObject]:
        if self._tagged is None:
            self._tagged = defaultdict(dict)
            self.add_tags([obj for obj in self._graph.objects.values() if obj._tags])
        return self._tagged.get(tag, ())

    def groups(self, cls: type[Component]) -> list[Collection[Component]]:
        """The components that `get(cls)` accepts, one collection for each class."""
        if class_info(cls).key == "Script":
            # Only loading tells a script from another class in a file, and `get` must then give what was found.
            for each in [each for group in self._groups_of(Placeholder) for each in group]:
                if is_script_key(state_of(each).key):
                    self._graph.host.wake(each)
        families = [each for each in self._graph.tables.families() if _may_hold(each, cls)]
        groups = [group for family in families for group in self._groups_of(family)]
        return [group for group in groups if _accepts(self._graph, cls, next(iter(group)))]

    def _groups_of(self, family: type[Component]) -> list[Collection[Component]]:
        if family not in self._families:
            self._families[family] = _Family(self._graph.watch(family))
        return self._families[family].groups()

    def in_order(self, found: set[GameObject], top: GameObject) -> list[GameObject]:
        """Those that lie below `top`, as `walk` orders them. Only they and their ancestors are visited."""
        below: defaultdict[GameObject | None, list[GameObject]] = defaultdict(list)
        for obj in found:
            while obj is not top:
                parent = obj._parent
                is_linked = parent is None or parent in below or parent in found
                below[parent].append(obj)
                if is_linked or parent is None:
                    break
                obj = parent
        ordered, stack = [], [top]
        while stack:
            obj = stack.pop()
            if obj in found and obj is not top:
                ordered.append(obj)
            if children := below.get(obj):
                stack += self._last_first(children) if len(children) > 1 else children
        return ordered

    def _last_first(self, siblings: list[GameObject]) -> list[GameObject]:
        for obj in siblings:
            if obj not in self.ranks:
                self._rank_around(obj)
        return sorted(siblings, key=self.ranks.__getitem__, reverse=True)

    def _rank_around(self, obj: GameObject) -> None:
        """Number the run of unranked siblings that holds this one, between the ranks on either side of it."""
        ranks = self.ranks
        while obj._previous is not None and obj._previous not in ranks:
            obj = obj._previous
        run = [obj]
        while (after := run[-1]._next) is not None and after not in ranks:
            run.append(after)
        span = (len(run) + 1) * _RANK_GAP
        low = ranks[obj._previous] if obj._previous is not None else 0 if after is None else ranks[after] - span
        step = _RANK_GAP if after is None else (ranks[after] - low) // (len(run) + 1)
        if not step:
            run, low, step = tree.children(obj._parent or obj), 0, _RANK_GAP
        ranks.update(zip(run, range(low + step, low + step * (len(run) + 1), step), strict=True))


def _may_hold(family: type[Component], cls: type[Component]) -> bool:
    if family is Placeholder:
        return is_script_key(class_info(cls).key) or cls is Component
    # A user's class may be a second base of any other, and a file that was imported twice has two of each family.
    return issubclass(cls, family) or issubclass(family, cls) or class_info(family).is_users or class_info(cls).is_users


def _accepts(graph: Graph, cls: type[Component], component: Component) -> bool:
    """Whether `get(cls)` would give this component. A script's file may run, but the script stays a placeholder."""
    key, wanted = state_of(component).key, class_info(cls).key
    if type(component) is not Placeholder:
        return is_instance(type(component), cls)
    if key == wanted or not (is_script_key(key) and is_script_key(wanted)):
        return key == wanted
    try:
        loaded = graph.host.simulation.load_class(key)
    except ScriptError:
        return False
    return issubclass(loaded, Component) and is_instance(loaded, cls)


@lru_cache(maxsize=256)
def _pattern(name: str) -> re.Pattern[str]:
    """`*` and `?` are wildcards. Brackets are not, since names often have them."""
    from fnmatch import translate

    return re.compile(translate(name.replace("[", "[[]")))


def checked_class(cls: type[C], what: str) -> type[C]:
    if not (isinstance(cls, type) and issubclass(cls, Component)):
        raise InvalidTypeError(f"{what} takes a component class, such as Camera, not {shown(cls)}.")
    return cls


def _lookups_of(graph: Graph) -> Lookups:
    lookups = graph.lookups = graph.lookups or Lookups(graph)
    return lookups


def in_hierarchy_order(components: list[C]) -> list[C]:
    """Components of one scene, as `walk` orders their objects, with the root's first."""
    if len(components) < 2:
        return components
    graph = components[0].object._graph
    below_root = _lookups_of(graph).in_order({each.object for each in components}, graph.root)
    place = {obj: index for index, obj in enumerate((graph.root, *below_root))}
    return sorted(components, key=lambda each: place[each.object])


def find_all(
    top: GameObject, name: str | None, tag: str | None, cls: type[Component] | None, *, with_top: bool = False
) -> list[GameObject]:
    """The objects below `top` that meet every given condition. `with_top` lets `top` match a tag or a component."""
    lookups = _lookups_of(graph := top._graph)
    pattern = None if name is None else _pattern(checked_name(name))
    tag = None if tag is None else checked_name(tag, "A tag")
    groups = None if cls is None else lookups.groups(checked_class(cls, "component"))
    tagged = None if tag is None else lookups.tagged(tag)
    if groups is not None and (tagged is None or sum(map(len, groups)) < len(tagged)):
        most, indexed = sum(map(len, groups)), (each.object for group in groups for each in group)
    elif tagged is not None:
        most, indexed = len(tagged), (obj for obj in tagged)
    else:
        most, indexed = None, None

    # A small subtree is quicker to walk than the whole scene's matches are to filter.
    walked = None
    if indexed is None or most is None or not top._alive:
        walked = tree.subtree(top)[1:]
    elif top is not graph.root and len(some := list(islice(tree.descendants(top), most + 1))) <= most:
        walked = some
    found = list(indexed or ()) if walked is None else walked
    if tag is not None:
        found = [obj for obj in found if tag in obj._tags]
    if cls is not None and groups is not None and (walked is not None or tagged is not None):
        keys = {state_of(next(iter(group))).key for group in groups}
        if not top._alive:
            keys |= {key for obj in found for key, each in obj._components.items() if _accepts(graph, cls, each)}
        found = [obj for obj in found if not keys.isdisjoint(obj._components)]
    if pattern is not None:
        found = [obj for obj in found if pattern.match(obj._name)]
    if walked is not None:
        return found
    matches = set(found)
    return [top] * (with_top and top in matches) + lookups.in_order(matches, top)

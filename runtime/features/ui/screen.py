"""Keeps a scene's layouts, and makes one again only when a widget, a label or the words in one have changed."""

from __future__ import annotations

from collections import ChainMap
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from greenroom.features.text.text import Text
from greenroom.features.text.values import filled
from greenroom.scene import lookups, tree
from greenroom.scene.component_state import state_of
from greenroom.scene.internal import of_family, row_of
from greenroom.scene.objects import GameObject
from greenroom.simulation.loop import Simulation

from .bindings import is_bound
from .layout import Layout, Node, Pair
from .widgets import Bound, Lettered, Panel, Widget, value_above, widget_on

_MOST_LAYOUTS = 4


class _Entry(NamedTuple):
    part: Widget | Text
    parent: int
    """The index of the widget that it is in, or -1."""
    values: dict[str, Any]
    row: int


class Screen:
    """A `Simulation.helper`. The input and each view may differ in size, so it keeps a few layouts."""

    def __init__(self, simulation: Simulation) -> None:
        self._simulation, self._graph = simulation, simulation.graph
        self._stamp: object = None
        self._entries: list[_Entry] = []
        self._rows = np.zeros(0, np.intp)
        self._templates: list[Widget | Text] = []
        """The parts whose words have values in them. Nothing reports a change to those."""
        self._content: object = None
        self._layouts: dict[tuple[Pair, frozenset[GameObject]], Layout] = {}
        self._revealed: frozenset[GameObject] = frozenset()
        self.bound: list[Bound] = []
        self.label_slots = np.zeros(0, np.intp)

    @contextmanager
    def revealing(self, objects: frozenset[GameObject]) -> Iterator[None]:
        """Lay these objects out as if they were active, and no menu that is open. The editor shows a closed one so."""
        self._revealed = objects
        try:
            yield
        finally:
            self._revealed = frozenset()

    def refresh(self) -> None:
        graph, tables = self._graph, self._graph.tables
        graph.transforms.propagate()
        versions = [tables.of(each).version for each in tables.families() if issubclass(each, (Widget, Text))]
        if self._stamp == (stamp := (versions, graph.structure_version, graph.transforms.layout_version)):
            return
        self._stamp, entries = stamp, self._listed()
        self.label_slots = np.array([state_of(each.part).slot for each in entries if isinstance(each.part, Text)], int)
        if entries != self._entries:
            self._entries, self._rows = entries, np.array([each.row for each in entries], np.intp)
            self._templates = [part for part, *_ in entries if "{" in getattr(part, "text", "")]
            self.bound = [part for part, *_ in entries if isinstance(part, Bound) and is_bound(part)]
            self._layouts.clear()

    def _listed(self) -> list[_Entry]:
        entries: list[_Entry] = []
        holders: dict[GameObject | None, int] = {}
        for top in lookups.find_all(self._graph.root, None, None, Widget, with_top=True):
            for obj in () if top in holders else tree.subtree(top):
                holders[obj] = holders.get(obj.parent, -1)
                if widget := widget_on(obj):
                    entries.append(_Entry(widget, holders[obj], state_of(widget).values, row_of(obj)))
                    holders[obj] = len(entries) - 1
                if (text := of_family(obj, Text)) and text.space == "screen":
                    entries.append(_Entry(text, holders[obj], state_of(text).values, row_of(obj)))
        return entries

    def layout(self, size: Pair) -> Layout:
        """The same object for as long as nothing in it changes."""
        self.refresh()
        active = self._graph.transforms.columns.active_in_hierarchy[self._rows]
        words = [self._words(each) for each in self._templates if each.object.active_in_hierarchy or self._revealed]
        content = active.tobytes(), words, self._simulation.assets.version
        if content != self._content or len(self._layouts) > _MOST_LAYOUTS:
            self._content = content
            self._layouts.clear()
        if (key := (size, self._revealed)) not in self._layouts or self._revealed:
            self._layouts[key] = Layout(self._nodes(active), size, self._simulation.assets)
        return self._layouts[key]

    def _nodes(self, active: NDArray[Any]) -> list[Node]:
        nodes: dict[int, Node] = {}
        for index, ((part, above, *_), is_active) in enumerate(zip(self._entries, active.tolist(), strict=True)):
            if (above < 0 or above in nodes) and part.enabled and (is_active or self._is_revealed(part.object)):
                if is_active and self._revealed and _is_menu(part) and part.object not in self._revealed:
                    continue
                node = nodes[index] = Node(part, nodes.get(above), self._words(part))
                if node.parent:
                    node.parent.children.append(node)
        return list(nodes.values())

    def _is_revealed(self, obj: GameObject | None) -> bool:
        while self._revealed and obj is not None and (obj.active or obj in self._revealed):
            obj = obj.parent
        return obj is None

    def _words(self, part: Widget | Text) -> str:
        if not isinstance(part, Lettered):
            return part.shown if isinstance(part, Text) else ""
        if "{" not in part.text:
            return part.text
        value, state = value_above(part.object), self._simulation.state
        return filled(part.text, state if value is None else ChainMap({"value": value}, state))


def _is_menu(part: Widget | Text) -> bool:
    return isinstance(part, Panel) and (part.menu or part.pauses)


def label_slots(simulation: Simulation) -> NDArray[np.intp]:
    """The slots of the Texts that widgets place and draw."""
    (screen := simulation.helper(Screen)).refresh()
    return screen.label_slots

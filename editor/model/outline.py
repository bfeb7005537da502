"""The hierarchy's visible rows, for a panel that shows one page at a time."""

from greenroom.scene import tree
from greenroom.scene.graph import Graph
from greenroom.scene.internal import first_child, last_child, next_sibling, previous_sibling
from greenroom.scene.objects import GameObject

from .prefabs import is_placed_file

SLICE = 1000
"""How many rows are counted in one frame."""


class Outline:
    """The tree as a list of rows. A page is read directly from the tree, so it is current in a scene of any size.

    Only the scroll bar needs all the rows. They are counted incrementally, and the count may lag.
    """

    def __init__(self, graph: Graph) -> None:
        self._graph = graph
        self._all_open: bool | None = None
        """Whether rows are expanded by default. None expands all except prefab instances."""
        self._open = {graph.root.id: True}
        self._rows: list[GameObject] = [graph.root]
        self._counted = 0
        self._counting_for = self._checked_for = -1
        self._depths: dict[GameObject | None, int] = {None: -1}
        self._top: GameObject = graph.root
        self._page: list[GameObject] = []
        self.first = 0
        """The index of the top row."""
        self.refresh(len(graph.objects))

    def __len__(self) -> int:
        return len(self._rows)

    def is_open(self, obj: GameObject) -> bool:
        chosen = self._open.get(obj.id, self._all_open)
        return not is_placed_file(obj) if chosen is None else chosen

    def set_open(self, obj: GameObject, is_open: bool, *, below_too: bool = False) -> None:
        for each in tree.subtree(obj) if below_too else [obj]:
            if first_child(each) is not None:
                self._open[each.id] = is_open
        self._start_again()

    def set_all_open(self, is_open: bool) -> None:
        self._all_open, self._open = is_open, {self._graph.root.id: True}
        self._start_again()
        self.refresh(len(self._graph.objects))

    def folding(self) -> tuple[bool | None, dict[int, bool], int]:
        """The fold state: whether rows are expanded by default, the exceptions by id, and the top row's id."""
        return self._all_open, self._open.copy(), self._top.id

    def copy_from(self, other: "Outline") -> None:
        """Take the fold state and scroll position from the outline of another copy of the scene."""
        self.set_folding(*other.folding())
        self.first = other.first

    def set_folding(self, all_open: bool | None, exceptions: dict[int, bool], top: int) -> None:
        self._all_open, self._open, self._top = all_open, exceptions, self._graph.objects.get(top, self._top)
        self._start_again()

    def _start_again(self) -> None:
        self._counted, self._counting_for, self._checked_for = 0, -1, -1

    def refresh(self, most: int = SLICE) -> bool:
        """Update for changes to the scene. Returns whether rows remain to be counted."""
        version = self._graph.structure_version
        if self._checked_for != version:
            self._checked_for, self._depths = version, {None: -1}
            nearby = [self._top, *self._page, *reversed(self._rows[max(self.first - 50, 0) : self.first])]
            self._top = self._shown_for(next((obj for obj in nearby if obj.alive), self._graph.root))
        if self._counted or self._counting_for != version:
            self._count(most)
        return bool(self._counted) or self._counting_for != version

    def _count(self, most: int) -> None:
        rows, start = self._rows, self._counted
        while start and not rows[start - 1].alive:
            start -= 1
        if not start:
            self._counting_for = self._graph.structure_version
        found = self._run(self._after(rows[start - 1]) if start else self._graph.root, most + 1)
        rows[start : start + len(found)] = found
        finished = len(found) <= most
        self._counted = 0 if finished else start + len(found)
        if finished:
            del rows[start + len(found) :]
        if finished and not start:
            self.jump(self.first)
        elif self._top in found:
            self.first = start + found.index(self._top)

    def _run(self, obj: GameObject | None, most: int) -> list[GameObject]:
        found: list[GameObject] = []
        while obj is not None and len(found) < most:
            found.append(obj)
            obj = next_sibling(obj) if first_child(obj) is None and next_sibling(obj) is not None else self._after(obj)
        return found

    def _after(self, obj: GameObject) -> GameObject | None:
        if first_child(obj) is not None and self.is_open(obj):
            return first_child(obj)
        while next_sibling(obj) is None and obj.parent is not None:
            obj = obj.parent
        return next_sibling(obj)

    def _before(self, obj: GameObject) -> GameObject | None:
        return obj.parent if (earlier := previous_sibling(obj)) is None else self._last_within(earlier)

    def _last_within(self, obj: GameObject) -> GameObject:
        while (last := last_child(obj)) is not None and self.is_open(obj):
            obj = last
        return obj

    def _shown_for(self, obj: GameObject) -> GameObject:
        """The object if it has a row, else its outermost collapsed ancestor."""
        above = obj.parent
        while above is not None:
            obj, above = obj if self.is_open(above) else above, above.parent
        return obj

    def depth(self, obj: GameObject) -> int:
        trail, depths = [], self._depths
        above: GameObject | None = obj
        while above is not None and above not in depths:
            trail.append(above)
            above = above.parent
        depths.update((each, depth) for depth, each in enumerate(reversed(trail), depths[above] + 1))
        return depths[obj]

    def page(self, count: int) -> list[GameObject]:
        self._page = self._run(self._top, count)
        return self._page

    def ends(self) -> list[GameObject]:
        """The first row and the last."""
        return [self._graph.root, self._last_within(self._graph.root)]

    def neighbour(self, obj: GameObject, steps: int) -> GameObject:
        """The row `steps` further down (up if negative), clamped to the ends."""
        obj = self._shown_for(obj)
        for _ in range(abs(steps)):
            obj = (self._after(obj) if steps > 0 else self._before(obj)) or obj
        return obj

    def between(self, start: GameObject, end: GameObject) -> list[GameObject]:
        """The rows from `start` to `end`, inclusive and in that order."""
        down, up, end = [self._shown_for(start)], [self._shown_for(start)], self._shown_for(end)
        while down[-1] is not end and up[-1] is not end:
            for run, following in ((down, self._after(down[-1])), (up, self._before(up[-1]))):
                if following is not None:
                    run.append(following)
        return down if down[-1] is end else up

    def scroll(self, steps: int) -> None:
        self._top = self.neighbour(self._top, steps)
        self.first = 0 if self._top.parent is None else min(max(self.first + steps, 1), len(self) - 1)

    def jump(self, index: int) -> None:
        self.first = min(max(index, 0), len(self) - 1)
        if (row := self._rows[self.first]).alive:
            self._top = self._shown_for(row)

    def uncover(self, obj: GameObject) -> bool:
        """Expand an object's ancestors. Returns whether it now has a row, which in an outline is always so."""
        way: list[GameObject] = []
        above = obj.parent
        while above is not None:
            way.append(above)
            above = above.parent
        is_inside, on_the_way = False, {obj, *way}
        for above in reversed(way):
            if not self.is_open(above):
                is_inside |= is_placed_file(above)
                self.set_open(above, True)
            # A model that is opened to show one row keeps its other branches, such as its skeleton, folded.
            for child in tree.children(above) if is_inside else ():
                if child not in on_the_way and first_child(child) is not None:
                    self._open.setdefault(child.id, False)
        self.refresh()
        return True

    def put_on_top(self, obj: GameObject) -> None:
        self._top = obj
        if obj in self._rows:
            self.first = self._rows.index(obj)

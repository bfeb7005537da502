"""Searching for objects by parts of a name, by component (`t:Light`) or by tag (`tag:enemy`)."""

from collections.abc import Sequence
from itertools import chain
from unicodedata import normalize

from greenroom.scene import tree
from greenroom.scene.component import is_script_key, short_name
from greenroom.scene.graph import Graph
from greenroom.scene.internal import components_of, sorted_tags
from greenroom.scene.objects import GameObject

SORTED_UP_TO = 50_000
"""In a larger scene, sorting the results into hierarchy order would take longer than the search."""
SLICE = 5000


def folded(text: str) -> str:
    return normalize("NFC", text).casefold()


def matching(candidates: Sequence[GameObject | None], text: str) -> list[GameObject]:
    """The candidates that match every word, ignoring case."""
    words = folded(text).split()
    # Filter by the longest name fragment first, since it leaves the fewest candidates.
    longest = max((word for word in words if not word.startswith(("t:", "tag:"))), key=len, default="")
    found = [obj for obj in candidates if obj is not None and (not longest or longest in obj.name.casefold())]
    for word in words:
        if word.startswith("t:"):
            found = _with_component(found, word[2:])
        elif word.startswith("tag:"):
            found = [
                obj for obj in found if sorted_tags(obj) and any(word[4:] in tag.casefold() for tag in sorted_tags(obj))
            ]
        elif word != longest:
            found = [obj for obj in found if word in obj.name.casefold()]
    return [obj for obj in found if obj.alive]


def _with_component(objects: list[GameObject], word: str) -> list[GameObject]:
    objects = list(filter(components_of, objects))
    keys = set(chain.from_iterable(map(components_of, objects)))
    fitting = {key for key in keys if word in short_name(key).casefold() or (word == "script" and is_script_key(key))}
    return [obj for obj in objects if not fitting.isdisjoint(components_of(obj))]


def find_objects(graph: Graph, text: str) -> list[GameObject]:
    return matching(_candidates(graph), text)


def _candidates(graph: Graph) -> Sequence[GameObject | None]:
    return tree.subtree(graph.root) if len(graph.objects) <= SORTED_UP_TO else graph.transforms.owners


def place_of(obj: GameObject) -> str:
    """The names of an object's nearest ancestors, to distinguish it from others with the same name."""
    names: list[str] = []
    above = obj.parent
    while above is not None and above.parent is not None and len(names) < 3:
        names.append(above.name)
        above = above.parent
    return " / ".join(reversed(names))


class Matches:
    """Search results as rows that scroll like an Outline's. After a change it searches again, one slice per frame."""

    def __init__(self, graph: Graph, text: str) -> None:
        self._graph, self.text = graph, text
        self.rows = find_objects(graph, text)
        self.first = 0
        self._looked_for = self._version()
        self._edits = -1
        self._candidates: Sequence[GameObject | None] = ()
        self._found: list[GameObject] = []
        self._looked_at = 0

    def __len__(self) -> int:
        return len(self.rows)

    def _version(self) -> tuple[int, int]:
        return self._graph.structure_version, self._graph.names_version

    def note_edits(self, version: int) -> None:
        """Search again after any edit if the query uses tags or components, which have no version counter."""
        if ":" in self.text and self._edits not in (-1, version):
            self._looked_for = (-1, -1)
        self._edits = version

    def refresh(self) -> bool:
        """Search the next slice. Returns whether there is more to search."""
        if not self._candidates and self._looked_for != self._version():
            small = len(self._graph.objects) <= SLICE
            self._candidates = _candidates(self._graph) if small else self._graph.transforms.owners
            self._looked_for, self._found, self._looked_at = self._version(), [], 0
        if self._candidates:
            self._found += matching(self._candidates[self._looked_at : self._looked_at + SLICE], self.text)
            self._looked_at += SLICE
            if self._looked_at >= len(self._candidates):
                self.rows, self._candidates = self._found, ()
                self.jump(self.first)
        return bool(self._candidates) or self._looked_for != self._version()

    def page(self, count: int) -> list[GameObject]:
        # An object whose transform row changed during the search may have been found twice.
        return [obj for obj in dict.fromkeys(self.rows[self.first : self.first + count]) if obj.alive]

    def ends(self) -> list[GameObject]:
        return [obj for obj in self.rows[:1] + self.rows[-1:] if obj.alive]

    def _index(self, obj: GameObject) -> int:
        try:
            return self.rows.index(obj)
        except ValueError:
            return -1

    def neighbour(self, obj: GameObject, steps: int) -> GameObject:
        found = self.rows[min(max(self._index(obj) + steps, 0), len(self) - 1)] if self.rows else obj
        return found if found.alive else obj

    def between(self, start: GameObject, end: GameObject) -> list[GameObject]:
        one, other = self._index(start), self._index(end)
        if min(one, other) < 0:
            return [end]
        return self.rows[one : other + 1] if one <= other else self.rows[other : one + 1][::-1]

    def scroll(self, steps: int) -> None:
        self.jump(self.first + steps)

    def jump(self, index: int) -> None:
        self.first = max(min(index, len(self) - 1), 0)

    def uncover(self, obj: GameObject) -> bool:
        return obj in self.rows

    def put_on_top(self, obj: GameObject) -> None:
        self.jump(self._index(obj))

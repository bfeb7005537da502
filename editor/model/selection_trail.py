"""Earlier selections, to step back and forward through."""

from itertools import zip_longest

from .document import Document

MOST_STEPS = 100
_MOST_IDS = 2_000_000


class SelectionTrail:
    """Holds ids rather than objects, so that a step outlasts undo and is also valid in Play's copy."""

    def __init__(self) -> None:
        self._steps: list[tuple[int, ...]] = []
        self._at = -1

    def note(self, document: Document) -> None:
        """Make the present selection the newest step, unless it is empty or is the step that we are on."""
        if not document.selection.objects or (self._steps and _is_selected(self._steps[self._at], document)):
            return
        self._steps[self._at + 1 :] = [tuple(document.selection.ids)]
        del self._steps[:-MOST_STEPS]
        while len(self._steps) > 2 and sum(map(len, self._steps)) > _MOST_IDS:
            del self._steps[0]
        self._at = len(self._steps) - 1

    def find(self, document: Document, direction: int) -> int | None:
        """The nearest step back (-1) or forward (1) that would select something else."""
        # Going back starts at the present step, which brings back a selection that was cleared.
        for index in range(self._at, -1, -1) if direction < 0 else range(self._at + 1, len(self._steps)):
            ids = self._steps[index]
            if not document.graph.objects.keys().isdisjoint(ids) and not _is_selected(ids, document):
                return index
        return None

    def step(self, document: Document, direction: int) -> None:
        if (index := self.find(document, direction)) is not None:
            self._at = index
            document.selection.set_ids(self._steps[index])


def _is_selected(ids: tuple[int, ...], document: Document) -> bool:
    living = (obj for obj in map(document.graph.objects.get, ids) if obj is not None)
    return all(one is other for one, other in zip_longest(living, document.selection.objects))

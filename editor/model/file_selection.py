"""Which of the listed files are selected."""

from collections.abc import Iterable


class FileSelection:
    def __init__(self) -> None:
        self.listed: list[str] = []
        self._places: dict[str, int] = {}
        self._chosen: set[str] = set()
        self._ordered: list[str] | None = None
        self._anchor = self._cursor = ""

    def __contains__(self, path: str) -> bool:
        return path in self._chosen

    @property
    def paths(self) -> list[str]:
        """In the order of the list."""
        if self._ordered is None:
            self._ordered = sorted(self._chosen, key=self._places.__getitem__)
        return self._ordered

    @property
    def cursor(self) -> int | None:
        """The place of the file that was clicked or stepped to last."""
        return self._places.get(self._cursor)

    def show(self, listed: list[str]) -> None:
        """Change the list. What is no longer in it is deselected."""
        self.listed, self._places = listed, {path: place for place, path in enumerate(listed)}
        self._choose(self._chosen)

    def set(self, paths: list[str]) -> None:
        self._choose(set(paths))
        self._anchor = self._cursor = paths[0] if paths else ""

    def pick(self, path: str, *, extend: bool = False, toggle: bool = False) -> None:
        """Select as a click does. Shift is `extend`, and Ctrl is `toggle`."""
        if extend and self._anchor in self._places:
            first, last = sorted((self._places[self._anchor], self._places[path]))
            self._choose({*self.listed[first : last + 1], *(self._chosen if toggle else ())})
        else:
            self._choose(self._chosen ^ {path} if toggle else {path})
            self._anchor = path
        self._cursor = path

    def step(self, count: int, *, extend: bool) -> None:
        if self.listed:
            # With nothing selected, an arrow goes to the first file, and End to the last.
            start = self.cursor if self.cursor is not None else -count if count < len(self.listed) else 0
            place = min(max(start + count, 0), len(self.listed) - 1)
            self.pick(self.listed[place], extend=extend)

    def _choose(self, paths: Iterable[str]) -> None:
        self._chosen, self._ordered = self._places.keys() & paths, None

"""The editor's tabs, and their labels."""

import os
from collections import defaultdict
from dataclasses import dataclass, field
from itertools import count
from pathlib import PurePath

from greenroom.core.paths import is_same_file

from .document import Document

_numbers = count(1)


@dataclass(eq=False)
class Tab:
    document: Document | None = None
    """None until the tab is first shown."""
    unread: str = ""
    """The file to read when the tab is first shown."""
    shown_at: float = 0.0
    """When it last came to the front, in seconds since the epoch."""
    opened_by: int = 0
    """For a file that was opened as a prefab, the `number` of the tab that it was opened from."""
    number: int = field(default_factory=lambda: next(_numbers))

    @property
    def file(self) -> str:
        """The scene or model in the tab, or "" for a new scene."""
        return str(self.document.path or self.document.opened_from or "") if self.document else self.unread

    @property
    def name(self) -> str:
        return os.path.basename(self.file) or "Untitled"

    @property
    def unsaved(self) -> bool:
        return self.document is not None and self.document.unsaved

    @property
    def is_untouched(self) -> bool:
        """Whether it is a new scene with nothing to save or to redo."""
        return not (self.document is None or self.file or self.unsaved or self.document.history.undone)

    def is_at(self, path: str) -> bool:
        return bool(self.file) and is_same_file(path, self.file)


def labels(tabs: list[Tab]) -> dict[Tab, str]:
    """Each tab's file name. Namesakes get as many folders as tell them apart, and new scenes a number."""
    by_name: dict[str, list[Tab]] = defaultdict(list)
    for tab in sorted(tabs, key=lambda each: each.number):
        by_name[tab.name].append(tab)
    found: dict[Tab, str] = {}
    for name, namesakes in by_name.items():
        if len(namesakes) == 1 or not namesakes[0].file:
            found |= {tab: f"{name} {index + 1}" if index else name for index, tab in enumerate(namesakes)}
            continue
        paths = [PurePath(tab.file).parts for tab in namesakes]
        depths = range(2, max(map(len, paths)) + 1)
        depth = next((each for each in depths if len({parts[-each:] for parts in paths}) == len(paths)), 2)
        found |= {tab: PurePath(*parts[-depth:]).as_posix() for tab, parts in zip(namesakes, paths, strict=True)}
    return found

"""The mapping from old paths to new ones, and the list of a project's files."""

import os
from collections.abc import Iterable, Mapping
from functools import cache
from unicodedata import normalize

from greenroom.core.paths import plain_path

from ..project_files import files_of, walk
from .mesh_names import Renaming, may_rename_mesh, renaming
from .references import rewritten, with_aliases

_MOST_NAMES = 50
"""With more names than this, reading every reference is quicker than searching for each name."""


def all_files(folder: str) -> list[str]:
    """Every file at any depth, except hidden ones and Python's. There is no limit, as a move must miss none."""
    return files_of(walk(folder, whole=True))


def names_of(paths: Iterable[str]) -> list[bytes] | None:
    """What a file must mention to refer to one of the paths, or to something in one."""
    names = {normalize(form, os.path.basename(path)) for path in paths for form in ("NFC", "NFD")}
    return None if len(names) > _MOST_NAMES or any('"' in each for each in names) else list(map(os.fsencode, names))


class Moves:
    """Where files and folders go. Make a new one after the disk has changed, since it caches symbolic links."""

    def __init__(self, pairs: Mapping[str, str], later: "Moves | None" = None) -> None:
        """`later` are the moves that followed, if these are long past."""
        self.later = later
        self.pairs = {str(old): str(new) for old, new in pairs.items()}
        self.names = names_of(pairs)
        self._real_folder = cache(lambda folder: plain_path(os.path.realpath(folder.replace("\0", ""))))
        self._real_pairs = {self._real(old): self._real(new) for old, new in self.pairs.items()}
        self._known: dict[str, str] = {}
        self._renamings: dict[str, Renaming] = {}
        self._renames_models = any(may_rename_mesh(old, new) for old, new in self.pairs.items())

    def path(self, old: str) -> str:
        """The new path of a file, which is the old one if it stays."""
        if old not in self._known:
            self._known[old] = _looked_up(old, self.pairs) or self._through_links(old) or old
        return self._known[old]

    def content(self, content: bytes, old: str) -> bytes:
        """What a scene, material or replay at `old` holds after the move."""
        if self._renames_models:
            content = with_aliases(content, old, self.renaming, self.names)
        return rewritten(content, old, self.path(old), self.reference, self.names)

    def reference(self, old: str, rest: str) -> tuple[str, str]:
        """The new path of a file, and what follows it in a reference, such as `#part`."""
        new = self.path(old)
        return new, self.renaming(old).parts.get(rest, rest) if rest and new != old else rest

    def renaming(self, old: str) -> Renaming:
        if old not in self._renamings:
            self._renamings[old] = renaming(old, self.path(old), self._latest(old))
        return self._renamings[old]

    def _latest(self, path: str) -> str:
        moves: Moves | None = self
        while moves:
            path, moves = moves.path(path), moves.later
        return path

    def _real(self, path: str) -> str:
        folder, name = os.path.split(path)
        return f"{self._real_folder(folder).rstrip('/')}/{name}"

    def _through_links(self, old: str) -> str:
        if not os.path.isabs(old) or not (new := _looked_up(real := self._real(old), self._real_pairs)):
            return ""
        # Keep the link in the path for as long as it leads there.
        spelt_top, real_top = without_common_end(old, real)
        return spelt_top + new[len(real_top) :] if new.startswith(f"{real_top}/") else new


def without_common_end(first: str, second: str) -> tuple[str, str]:
    """Two paths, without the names that both end in."""
    while "/" in first and "/" in second and first.rpartition("/")[2] == second.rpartition("/")[2]:
        first, second = first.rpartition("/")[0], second.rpartition("/")[0]
    return first, second


def _looked_up(path: str, pairs: dict[str, str]) -> str:
    above = path
    while above and above not in pairs:
        above = above.rpartition("/")[0]
    return above and pairs[above] + path[len(above) :]

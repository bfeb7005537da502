"""The mapping from old paths to new ones, and the list of a project's files."""

import os
from collections.abc import Iterable, Mapping
from functools import cache
from unicodedata import normalize

from greenroom.assets.cache import Assets, read_model
from greenroom.assets.dependencies import Dependencies
from greenroom.assets.model import part_name
from greenroom.core.errors import GreenroomError
from greenroom.core.paths import plain_path

from ..project_files import files_of, walk
from .references import rewritten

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

    def __init__(self, pairs: Mapping[str, str]) -> None:
        self.pairs = {str(old): str(new) for old, new in pairs.items()}
        self.names = names_of(pairs)
        self._real_folder = cache(lambda folder: plain_path(os.path.realpath(folder.replace("\0", ""))))
        self._real_pairs = {self._real(old): self._real(new) for old, new in self.pairs.items()}
        self._known: dict[str, str] = {}
        self._renamed: dict[str, bool] = {}

    def path(self, old: str) -> str:
        """The new path of a file, which is the old one if it stays."""
        if old not in self._known:
            self._known[old] = _looked_up(old, self.pairs) or self._through_links(old) or old
        return self._known[old]

    def content(self, content: bytes, old: str) -> bytes:
        """What a scene, material or replay at `old` holds after the move."""
        return rewritten(content, old, self.path(old), self.reference, self.names)

    def reference(self, old: str, rest: str) -> tuple[str, str]:
        """The new path of a file, and what follows it in a reference, such as `#part`."""
        new = self.path(old)
        if new != old and rest == f"#{_stem(old)}" and self.renames_mesh(old):
            return new, f"#{part_name(_stem(new), (), {})}"
        return new, rest

    def renames_mesh(self, old: str) -> bool:
        """Whether it is a model whose mesh has no name of its own, and so takes the file's new name."""
        if old not in self._renamed:
            new = self.path(old)
            is_flat = _stem(old) != _stem(new) and old.lower().endswith((".obj", ".ply", ".stl"))
            self._renamed[old] = is_flat and _has_unnamed_mesh(old if os.path.exists(old) else new)
        return self._renamed[old]

    def _real(self, path: str) -> str:
        folder, name = os.path.split(path)
        return f"{self._real_folder(folder).rstrip('/')}/{name}"

    def _through_links(self, old: str) -> str:
        if not os.path.isabs(old) or not (new := _looked_up(real := self._real(old), self._real_pairs)):
            return ""
        # Keep the link in the path for as long as it leads there.
        spelt_top, real_top = without_common_end(old, real)
        return spelt_top + new[len(real_top) :] if new.startswith(f"{real_top}/") else new


def _stem(path: str) -> str:
    return os.path.splitext(os.path.basename(path))[0]


def _has_unnamed_mesh(path: str) -> bool:
    """Read the model under a name that no mesh has, and see whether one takes it."""
    dependencies = Dependencies(path, Assets().image)
    dependencies.stem = os.urandom(8).hex()
    try:
        return dependencies.stem in read_model(dependencies, lambda _: None).meshes
    except GreenroomError:
        return False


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

"""A document's unsaved changes to prefab files, which are saved together with the document.

Apply moves objects from a level into a prefab. If only one of the two files were written, those objects would be in
both or in neither.
"""

import os
from collections.abc import Iterator

from msgspec import Struct
from msgspec.structs import replace

from greenroom.assets.cache import Assets
from greenroom.core.errors import GreenroomError
from greenroom.core.files import read_file
from greenroom.core.paths import link_target, real_path
from greenroom.storage.comparing.merge import merge_files
from greenroom.storage.prefab_cache import PrefabCache
from greenroom.storage.scene_format import MAX_BYTES

from .moving.paths import Moves


class Rewrite(Struct, frozen=True, array_like=True):
    """A change to a file's content, as stored in journals."""

    path: str
    old: bytes
    new: bytes
    is_undo: bool = False
    actor: int = 0
    """The id of the instance that was applied."""
    carried: tuple[tuple[int, int], ...] = ()
    """For each added object that went into the prefab, its id in the scene and its id there."""

    def reversed(self) -> "Rewrite":
        return replace(self, old=self.new, new=self.old, is_undo=not self.is_undo)

    def moved(self, moves: Moves) -> "Rewrite":
        old, new = moves.content(self.old, self.path), moves.content(self.new, self.path)
        return replace(self, path=moves.path(self.path), old=old, new=new)


class UnsavedPrefabs:
    """An overlay on the prefab files, through which a document sees its unsaved changes."""

    def __init__(self, assets: Assets) -> None:
        self._assets = assets
        self.rewrites: tuple[Rewrite, ...] = ()

    @property
    def paths(self) -> list[str]:
        return list({real_path(each.path): link_target(each.path) for each in self.rewrites}.values())

    def set(self, rewrites: tuple[Rewrite, ...]) -> None:
        former, self.rewrites = self.rewrites, rewrites
        for path in {each.path for each in set(former).symmetric_difference(rewrites)}:
            self._assets.forget(path)

    def add(self, rewrite: Rewrite) -> None:
        """Add a change. One that reverses the previous change cancels it, so that the file is not rewritten."""
        takes_back = self.rewrites[-1:] == (rewrite.reversed(),)
        self.rewrites = self.rewrites[:-1] if takes_back else (*self.rewrites, rewrite)
        self._assets.forget(rewrite.path)

    def content(self, path: str) -> bytes:
        """The file's current content with the changes merged in. Clashes are stored in it as conflicts."""
        rewrites = list(self._of(path))
        content = rewrites[0].old if rewrites and not os.path.exists(path) else read_file(path, MAX_BYTES)
        for each in rewrites:
            if content == each.old:
                content = each.new
            elif content != each.new:
                content = merge_files(each.old, content, each.new, path, PrefabCache(self._assets)).content
        return content

    def differs_on_disk(self, path: str) -> bool:
        try:
            return self.content(path) != read_file(path, MAX_BYTES)
        except GreenroomError:
            return True

    def _of(self, path: str) -> Iterator[Rewrite]:
        return (each for each in self.rewrites if real_path(each.path) == real_path(path))

"""A scene that is being edited, with its history and selection."""

import os
import re
from collections.abc import Callable, Iterable
from functools import lru_cache

from greenroom.api import Scene, load_scene
from greenroom.assets.file_kinds import is_foreign
from greenroom.components.camera import Camera
from greenroom.components.environment import Environment
from greenroom.components.light3d import Light3D
from greenroom.core.errors import GreenroomError
from greenroom.core.files import read_file, stage_file
from greenroom.core.paths import is_same_file, project_folder
from greenroom.core.samples import sample_at
from greenroom.engine import engine_of, scene_path
from greenroom.scene.changes import SubtreeChange
from greenroom.storage.prefab_cache import PrefabCache
from greenroom.storage.scene_format import MAX_BYTES

from .former_file import without_applied
from .history import History
from .memory_versions import MemoryVersions
from .selection import Selection
from .transactions import finish_interrupted_writes, write_together
from .unsaved_prefabs import UnsavedPrefabs


def content_of(path: str | None) -> bytes | None:
    """The file's bytes, or None if it is missing or unreadable."""
    try:
        return read_file(path, MAX_BYTES) if path else None
    except GreenroomError:
        return None


@lru_cache(maxsize=1)
def _line_ids(content: bytes) -> frozenset[int]:
    return frozenset(int(each, 16) for each in re.findall(rb'"id"\s*:\s*"?([0-9a-fA-F]+)', content.replace(b"\0", b"")))


def add_sky(scene: Scene) -> None:
    """These are off by default only so that scenes from before them keep their look."""
    scene.create("Sky", Environment(indirect_light=True, ambient_occlusion=True))


class Document:
    def __init__(self, scene: Scene, opened_from: str | None = None, on_disk: bytes | None = None) -> None:
        self.scene = scene
        self.engine = engine = engine_of(scene)
        self.graph, self.assets = engine.graph, engine.assets
        self.prefabs, self.simulation = engine.prefabs, engine.simulation
        engine.refreshes_files = False
        self.history = History(self.graph)
        self.selection = Selection(self.graph)
        self.opened_from = opened_from
        """The scene file or model that was opened."""
        self.on_disk = (on_disk or content_of(self.path)) if self.path else None
        """The file's content when last read or written, to detect external changes."""
        self.is_lent = False
        """Whether the scene belongs to the program that opened the editor, which keeps the edits without a save."""
        self.hidden: set[int] = set()
        """Ids of objects hidden in the viewport, along with their descendants. Not saved."""
        self.isolated: set[int] = set()
        """If not empty, the viewport shows only these objects and their descendants. Not saved."""
        self.locked: set[int] = set()
        """Ids of objects that the viewport does not pick or move, along with their descendants. Not saved."""
        self.on_disk_noted: list[Callable[[], None]] = []
        """Called after a save, and after a change on disk was reloaded, merged or ignored."""
        self.warn: Callable[[str], object] = lambda text: None
        """Warns the user that an undo or redo was only partly carried out."""
        # The copy that Play runs shares the edited scene's unsaved prefabs.
        if not isinstance(overlay := engine.prefabs.overlay, UnsavedPrefabs):
            overlay = engine.prefabs.overlay = UnsavedPrefabs(engine.assets)
        self.unsaved_prefabs = overlay
        self.history.catch_up = self.follow_sources
        self._saved_memory = MemoryVersions(self.graph)

    @classmethod
    def new(cls) -> "Document":
        scene = Scene()
        scene.create("Camera", Camera(), position=(0, 3, 8), rotation=(-15, 0, 0))
        scene.create("Sun", Light3D(), position=(0, 4, 0), rotation=(-50, 30, 0))
        add_sky(scene)
        return cls(scene)

    @classmethod
    def open(cls, path: str, prefab_cache: PrefabCache | None = None) -> "Document":
        finish_interrupted_writes()
        file, prefab_cache = scene_path(path), prefab_cache or PrefabCache()
        content = None if is_foreign(file) else prefab_cache.read_bytes(file)
        return cls(load_scene(file, prefab_cache, content), file, content)

    @property
    def path(self) -> str | None:
        return self.graph.path

    @property
    def folder(self) -> str:
        """The scene's folder, or the likely one if it has not been saved yet."""
        return os.path.dirname(self.opened_from) if self.opened_from and not self.path else self.graph.folder

    @property
    def project(self) -> str:
        """The project's top folder: the nearest with a project file, or else the scene's own."""
        return project_folder(self.folder)

    @property
    def name(self) -> str:
        return os.path.basename(self.path or self.opened_from or "Untitled")

    @property
    def unsaved(self) -> bool:
        return self.differs_from_file or bool(self.unsaved_prefabs.rewrites)

    @property
    def differs_from_file(self) -> bool:
        return self.history.unsaved or self._saved_memory.are_outdated

    @property
    def is_only_copy(self) -> bool:
        """Whether closing would lose data: there are unsaved edits, or the file is gone."""
        if self.is_lent:
            return bool(self.unsaved_prefabs.rewrites)
        return self.unsaved or (self.path is not None and not os.path.exists(self.path))

    def is_at(self, path: str) -> bool:
        """Whether `path` is the scene's file, even through a symbolic link or in another letter case on macOS."""
        return self.path is not None and is_same_file(path, self.path)

    def was_saved(self, identity: int) -> bool:
        """Whether the saved file contains that id, so that other scenes may refer to it."""
        return identity in _line_ids(self.on_disk or b"")

    def save(self, path: str | None = None) -> list[str]:
        """Write the scene and its changed prefabs. If this raises, the old files are intact and it stays unsaved.

        Returns the files written, the scene's first. The caller must ask before overwriting external changes.
        """
        self.history.commit()
        file, prefabs = self.engine.save_target(path), self.unsaved_prefabs
        own = {file: self.engine.to_save(file)}
        others = {each: prefabs.content(each) for each in prefabs.paths if not is_same_file(each, file)}
        former = {} if self.is_at(file) else self._former_file_in_step()
        # Write the file that gains objects first, so that they are always in at least one file.
        write_together((own | others if all(each.is_undo for each in prefabs.rewrites) else others | own) | former)
        prefabs.set(())
        self.engine.note_saved(file, own[file])
        self.note_on_disk(own[file], saved=True)
        return [file, *others, *former]

    def _former_file_in_step(self) -> dict[str, bytes]:
        """For Save as: the new content of the present file, if it holds objects that were applied to a prefab."""
        path, rewrites = self.path, self.unsaved_prefabs.rewrites
        if path and sample_at(path):
            return {}
        if not (path and any(each.carried for each in rewrites) and (found := content_of(path))):
            return {}
        try:
            if (content := without_applied(found, path, rewrites, self.prefabs)) is None:
                return {}
            # Save as is the way out for a scene that cannot be written, so that must not stop it.
            os.remove(stage_file(path, b""))
        except GreenroomError as error:
            self.warn(f"{self.name} may now show the objects that you applied twice. {error}")
            return {}
        return {path: content}

    def note_on_disk(self, content: bytes | None, *, saved: bool) -> None:
        """Record `content` as the file's content. `saved` says whether the scene matches it."""
        self.on_disk, self._saved_memory = content, MemoryVersions(self.graph)
        self.history.mark_saved() if saved else self.history.mark_unsaved()
        for observer in self.on_disk_noted:
            observer()

    def follow_sources(self, ids: Iterable[int] | None = None) -> None:
        """Update the given instances, or all, to match reloaded prefabs. This does not count as an edit."""
        if self.assets.version:
            with self.history.aside():
                self.engine.follow_prefabs(ids)

    def undo(self) -> None:
        """Undo a step, and select the objects that it had deleted."""
        self._select([each.id for each in self.history.undo() if isinstance(each, SubtreeChange) and not each.new])

    def redo(self) -> None:
        """Redo a step, and select the objects that it creates."""
        self._select([each.id for each in self.history.redo() if isinstance(each, SubtreeChange) and not each.old])

    def _select(self, ids: list[int]) -> None:
        if any(each in self.graph.objects for each in ids):
            self.selection.set_ids(ids)

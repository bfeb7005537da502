"""Telling a lost file from another of its name, by what its users expect of it, git's history and file times."""

import os
import re
from collections import defaultdict
from collections.abc import Mapping
from pathlib import Path

from greenroom.assets.file_kinds import is_model
from greenroom.core.errors import GreenroomError
from greenroom.scene.records import OBJECT
from greenroom.storage.prefab_cache import PrefabCache
from greenroom.storage.scene_format import read_scene

from .. import git
from ..document import content_of
from .references import Reference


class Evidence:
    def __init__(self, project: str, lost: list[str], unsaved: Mapping[str, bytes]) -> None:
        self._beside, self._unsaved = git.last_seen_with(project, lost), unsaved
        self._prefabs = PrefabCache()
        self._targets: dict[str, defaultdict[str, set[int]]] = {}

    def allows(self, file: str, lost: str, references: list[tuple[str, Reference]]) -> bool:
        """Whether nothing speaks against `file` being the one that was at `lost`."""
        if file in self._beside.get(lost, ()):
            return False
        classes = {each.rest[1:].partition(".")[0] for _, each in references if each.role == "class"}
        parts = {each.rest[1:] for _, each in references if each.rest.startswith("#")}
        holders = {holder for holder, each in references if each.label == "link"}
        ids = {identity for holder in holders for identity in self._targets_of(holder)[lost]}
        try:
            return _has_class(file, classes) and self._has_part(file, parts) and self._has_object(file, ids)
        except GreenroomError:
            return False

    def may_have_moved(self, file: str, lost: str, references: list[tuple[str, Reference]]) -> bool:
        """False if the name is all that speaks for `file`, and it was in place before its users were last saved."""
        if lost in self._beside or any(each.role == "class" for _, each in references):
            return True
        try:
            saved = min(os.stat(holder).st_mtime_ns for holder in {holder for holder, _ in references})
            folders = [each for each in Path(file).parents if each not in Path(lost).parents]
            # A move changes a file's ctime, except on Windows, and the mtime of the folder that it goes into.
            times = [os.stat(file).st_ctime_ns]
            times += [max(each.st_ctime_ns, each.st_mtime_ns) for each in map(os.stat, folders)]
        except OSError:
            return True
        return max(times) >= saved

    def _has_part(self, file: str, parts: set[str]) -> bool:
        if not parts or not is_model(file):
            return True
        model = self._prefabs.assets.model(file)
        return not parts.isdisjoint((*model.meshes, *model.materials, *(clip.name for clip in model.clips)))

    def _has_object(self, file: str, ids: set[int]) -> bool:
        if not ids:
            return True
        # A prefab that has moved may miss its own prefabs, and with them some of its objects.
        prefab = self._prefabs.get(file)
        return bool(prefab.missing) or not ids.isdisjoint((*prefab.by_id, *prefab.aliases))

    def _targets_of(self, holder: str) -> defaultdict[str, set[int]]:
        """For each prefab of a scene, the objects in it that the scene overrides or adds to."""
        if holder in self._targets:
            return self._targets[holder]
        found = self._targets[holder] = defaultdict(set)
        try:
            records = read_scene(self._unsaved.get(holder) or content_of(holder) or b"", holder)
        except GreenroomError:
            return found
        # An instance with aliases may name its objects by ids that they no longer have.
        links = {
            each.id: each.instance
            for each in records
            if each.instance and not (each.preserved and each.preserved.aliases)
        }
        for link in links.values():
            found[link.path] |= {
                each for each, own in link.overrides.items() if each and (OBJECT, "removed") not in own
            }
        for record in records:
            if record.under and record.parent in links:
                found[links[record.parent].path].add(record.under)
        return found


def _has_class(file: str, names: set[str]) -> bool:
    """Whether a script defines, imports or assigns one of the names."""
    if not names:
        return True
    name = "|".join(map(re.escape, names))
    binding = rf"(?m)^\s*(class\s+({name})\b|({name})\s*=|from\s+\S+\s+import\s*(\*|(\([^)]*|.*)\b({name})\b))"
    return bool(re.search(binding, (content_of(file) or b"").decode("utf-8-sig", "replace")))

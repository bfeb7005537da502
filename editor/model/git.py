"""Scenes in git: setting up the merge driver, and finding the scenes that git stopped at without it.

The tracked attributes tell git not to merge a scene, so in a fresh clone it stops with our side in the file. Only
the local attributes, which `set_up` writes, name the driver.
"""

import hashlib
import os
import re
import shlex
import shutil
import subprocess
import sysconfig
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from greenroom.assets.file_kinds import is_foreign
from greenroom.core.errors import FileError, GreenroomError
from greenroom.core.files import read_file, write_file
from greenroom.prefabs.instancing import prefabs_behind
from greenroom.scene.graph import Graph
from greenroom.storage.comparing.merge import Merged, merge_files
from greenroom.storage.prefab_cache import PrefabCache
from greenroom.storage.scene_format import MAX_BYTES

from .desktop import find_program

TRACKED_ATTRIBUTES = "*.scene.json text eol=lf merge=binary"
_LOCAL_ATTRIBUTES = "*.scene.json merge=greenroom"


def _git(folder: str, *arguments: str) -> bytes:
    if (program := find_program("git")) is None:
        raise FileError("Git is not installed.")
    # A stranger's repository can name programs to run for watching files and for fetching missing objects.
    command = [program, "-c", "core.fsmonitor=", "--literal-pathspecs", "-C", folder, *arguments]
    environment = os.environ | {"GIT_ALLOW_PROTOCOL": "none", "GIT_NO_LAZY_FETCH": "1"}
    try:
        return subprocess.run(
            command, capture_output=True, check=True, env=environment, stdin=subprocess.DEVNULL
        ).stdout
    except subprocess.CalledProcessError as error:
        raise FileError(f"Git failed: {os.fsdecode(error.stderr).strip()}") from None
    except OSError as error:
        raise FileError(f"Git could not be started: {error.strerror}.") from None


def _line(folder: str, *arguments: str) -> str:
    return os.fsdecode(_git(folder, *arguments)).strip()


def _git_path(folder: str, name: str) -> str:
    return os.path.join(folder, _line(folder, "rev-parse", "--git-path", name))


def set_up(folder: str) -> str:
    """Make the folder a repository, unless it lies in one, and give that the merge driver. Gives its top folder."""
    try:
        _git(folder, "rev-parse", "--git-dir")
    except FileError:
        _git(folder, "init")
    # By its full path, because a git client with a window of its own does not know the virtual environment.
    found = shutil.which("greenroom", path=sysconfig.get_path("scripts"))
    program = f'"$(command -v {shlex.quote(Path(found).as_posix())} || echo greenroom)"' if found else "greenroom"
    _git(folder, "config", "merge.greenroom.name", "Greenroom scene merge")
    _git(folder, "config", "merge.greenroom.driver", f"{program.replace('%', '%%')} merge %O %A %B --path %P")
    _git(folder, "config", "difftool.greenroom.cmd", f'{program} diff "$LOCAL" "$REMOTE"')
    _add_line(_git_path(folder, "info/attributes"), _LOCAL_ATTRIBUTES)
    _add_line(os.path.join(folder, ".gitattributes"), TRACKED_ATTRIBUTES, rb"\*\.scene\.json\s.*\bmerge=greenroom\b.*")
    return _line(folder, "rev-parse", "--show-toplevel")


def _add_line(path: str, line: str, outdated: bytes = b"") -> None:
    lines = read_file(path).splitlines() if os.path.exists(path) else []
    if line.encode() not in lines:
        kept = [each for each in lines if not (outdated and re.fullmatch(outdated, each))]
        write_file(path, b"\n".join([*kept, line.encode(), b""]))


def index_file(folder: str) -> str:
    """The file that changes when git stops at a conflict. "" outside a repository."""
    if any((each / ".git").exists() for each in (Path(folder), *Path(folder).parents)):
        with suppress(FileError):
            return _git_path(folder, "index")
    return ""


@dataclass(frozen=True)
class Unmerged:
    """A scene in which git stopped, and which lacks the other side's work."""

    path: str
    base: bytes
    ours: bytes
    theirs: bytes

    def merge(self) -> Merged:
        """What was saved to the file since git stopped is part of our side."""
        folder = os.path.dirname(self.path)
        merged = merge_files(self.base, read_file(self.path, MAX_BYTES), self.theirs, self.path, merged_sources(folder))
        write_file(self.path, merged.content)
        note_merged(folder, self.base, self.theirs, merged.content)
        return merged


def scene_files(graph: Graph) -> list[str]:
    """A scene's own file, and its prefabs at any depth."""
    return [
        path
        for path in (graph.path, *prefabs_behind(graph.instances.values()))
        if path and not is_foreign(path) and os.path.isfile(path)
    ]


def unmerged_scenes(paths: Iterable[str]) -> list[Unmerged]:
    by_folder: dict[str, list[str]] = {}
    for folder, name in map(os.path.split, map(os.path.realpath, paths)):
        by_folder.setdefault(folder, []).append(name)
    found = []
    for folder, names in by_folder.items():
        if index_file(folder):
            with suppress(GreenroomError):
                found += _unmerged_in(folder, names)
    return found


def _unmerged_in(folder: str, names: list[str]) -> list[Unmerged]:
    stages: dict[str, dict[bytes, str]] = {}
    for blob, stage, name in re.findall(rb"\d+ (\w+) (\d)\t([^\0]+)", _git(folder, "ls-files", "-uz", "--", *names)):
        stages.setdefault(os.fsdecode(name), {})[stage] = blob.decode()
    found = []
    for name, blobs in stages.items():
        # Without both sides, one of them deleted the file, and git says so itself.
        if b"2" in blobs and b"3" in blobs:
            sides = (
                _git(folder, "cat-file", "blob", blobs[each]) if each in blobs else b"" for each in (b"1", b"2", b"3")
            )
            scene = Unmerged(os.path.join(folder, name).replace("\\", "/"), *sides)
            if not _was_merged(scene):
                found.append(scene)
    return found


def _receipt(folder: str, base: bytes, theirs: bytes) -> str:
    return _git_path(folder, f"greenroom-merged/{hashlib.sha256(base + theirs).hexdigest()}")


def note_merged(folder: str, base: bytes, theirs: bytes, result: bytes) -> None:
    """Git lists a file as unmerged until `git add`, whether it holds one side or both."""
    with suppress(GreenroomError):
        write_file(_receipt(folder, base, theirs), hashlib.sha256(result).digest())


def _was_merged(scene: Unmerged) -> bool:
    if not os.path.exists(receipt := _receipt(os.path.dirname(scene.path), scene.base, scene.theirs)):
        return False
    # The receipt may be from an attempt that was aborted. Then the file is our side again.
    content = read_file(scene.path, MAX_BYTES).replace(b"\r\n", b"\n")
    return content != scene.ours or read_file(receipt) == hashlib.sha256(content).digest()


class _MergedPrefabs:
    """Git runs the driver before it updates any file, so on disk a level's prefabs still lack the other side."""

    def __init__(self, base: str, theirs: str) -> None:
        self._commits = base, theirs

    def content(self, path: str) -> bytes:
        folder, name = os.path.split(os.path.realpath(path))
        base, theirs = (self._blob(folder, f"{commit}:./{name}") for commit in self._commits)
        if theirs and not os.path.exists(path):
            return theirs
        ours = read_file(path, MAX_BYTES)
        return ours if theirs in (b"", base, ours) else merge_files(base, ours, theirs, path).content

    @staticmethod
    def _blob(folder: str, name: str) -> bytes:
        try:
            return _git(folder, "cat-file", "blob", name)
        except FileError:
            return b""


def merged_sources(folder: str) -> PrefabCache:
    """The prefabs as they will be once the merge that is under way is over."""
    named = [name.removeprefix("GITHEAD_") for name in os.environ if name.startswith("GITHEAD_")]
    with suppress(FileError):
        head = _line(folder, "rev-parse", "HEAD")
        theirs = next((each.lower() for each in named if each.lower() != head), "MERGE_HEAD")
        return PrefabCache(overlay=_MergedPrefabs(_line(folder, "merge-base", head, theirs), theirs))
    return PrefabCache()

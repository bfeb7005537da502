"""Scenes in git: reading the committed version, setting up the merge driver, and finding scenes left unmerged.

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
from functools import cache
from pathlib import Path

import msgspec

from greenroom.assets.file_kinds import is_foreign
from greenroom.core.errors import FileError, GreenroomError
from greenroom.core.files import hold, read_file, write_file
from greenroom.core.paths import real_path
from greenroom.prefabs.instancing import prefabs_behind
from greenroom.scene.graph import Graph
from greenroom.storage.comparing.merge import Merged, merge_files
from greenroom.storage.comparing.slots import conflicts_of
from greenroom.storage.prefab_cache import PrefabCache
from greenroom.storage.scene_format import MAX_BYTES, read_scene

from .desktop import find_program

TRACKED_ATTRIBUTES = "*.scene.json text eol=lf merge=binary"
_LOCAL_ATTRIBUTES = "*.scene.json merge=greenroom"
_MOST_DELETIONS = 500
"""How many of the latest commits that deleted a file are searched."""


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
    """Configure the merge driver, after `git init` if the folder is in no repository. Returns the top folder."""
    try:
        _git(folder, "rev-parse", "--git-dir")
    except FileError:
        _git(folder, "init")
    # Use the full path, because a GUI git client does not run in the virtual environment.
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


def _is_below_repository(folder: str) -> bool:
    return any((each / ".git").exists() for each in (Path(folder), *Path(folder).parents))


def index_file(folder: str) -> str:
    """The path of git's index, which changes when git stops at a conflict. "" outside a repository."""
    if _is_below_repository(folder):
        with suppress(FileError):
            return _git_path(folder, "index")
    return ""


def committed(path: str) -> bytes:
    """A file's content in HEAD. Raises FileError, with a sentence for the user, if it has none."""
    folder, name = os.path.split(os.path.realpath(path))
    if find_program("git") is None:
        raise FileError("Git is not installed.")
    if not _is_below_repository(folder):
        raise FileError(f"{name} is not in a git repository.")
    if not _line(folder, "rev-list", "--max-count=1", "--ignore-missing", "HEAD", "--"):
        raise FileError("This repository has no commit yet.")
    if not (entry := _git(folder, "ls-tree", "-l", "-z", "HEAD", "--", name).split()):
        raise FileError(f"{name} has not been committed yet.")
    if entry[3].isdigit():
        hold(int(entry[3]), MAX_BYTES, f"{name} in HEAD", "bytes")
    return _git(folder, "cat-file", "blob", entry[2].decode())


def last_seen_with(folder: str, paths: Iterable[str]) -> dict[str, set[str]]:
    """For each of these paths that was ever committed, the folder's files in the last commit that had it."""

    @cache
    def files(commit: str) -> set[str]:
        names = _git(folder, "ls-tree", "-r", "-z", "--name-only", commit).split(b"\0")
        return {f"{folder}/{os.fsdecode(name)}" for name in names}

    found, waiting = {}, set(paths)
    if not waiting or not _is_below_repository(folder):
        return {}
    with suppress(FileError):
        found = dict.fromkeys(waiting & files("HEAD"), files("HEAD"))
        waiting -= found.keys()
        options = ("--no-show-signature", "--no-renames", "--diff-filter=D", "--name-only", "--relative", "-z")
        log = _git(folder, "log", *options, f"--max-count={_MOST_DELETIONS}", "--format=%x01%H") if waiting else b""
        for entry in log.split(b"\1")[1:]:
            commit, *names = (os.fsdecode(each).strip("\n") for each in entry.split(b"\0"))
            for path in waiting.intersection(f"{folder}/{name}" for name in names):
                found[path] = files(f"{commit}^")
                waiting.remove(path)
    return found


def head_files(folder: str) -> list[str]:
    """Files of which one changes when HEAD does. Empty outside a repository."""
    if _is_below_repository(folder):
        with suppress(FileError):
            return [_git_path(folder, name) for name in ("HEAD", "logs/HEAD", "index")]
    return []


@dataclass(frozen=True)
class Unmerged:
    """A scene in which git stopped, and which lacks the other side's work."""

    path: str
    base: bytes
    ours: bytes
    theirs: bytes

    def merge(self) -> Merged:
        """Merge their side into the file. Edits saved since git stopped count as part of our side."""
        folder = os.path.dirname(self.path)
        merged = merge_files(self.base, read_file(self.path, MAX_BYTES), self.theirs, self.path, merged_sources(folder))
        write_file(self.path, merged.content)
        note_merged(self, merged.content, as_driver=False)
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
    unresolved = _stages(folder, "--unmerged", names)
    # `git add` moves a file's stages to the resolve-undo list. That list outlasts the commit, so it counts only while
    # the merge is in progress.
    added = _stages(folder, "--resolve-undo", names)
    if added and not _stop_stamp(folder):
        added = {}
    found = []
    for name, blobs in (added | unresolved).items():
        # Without both sides, one of them deleted the file, and git says so itself.
        if b"2" in blobs and b"3" in blobs:
            sides = (
                _git(folder, "cat-file", "blob", blobs[each]) if each in blobs else b"" for each in (b"1", b"2", b"3")
            )
            scene = Unmerged(os.path.join(folder, name).replace("\\", "/"), *sides)
            content = read_file(scene.path, MAX_BYTES).replace(b"\r\n", b"\n")
            # A file that is exactly as git left it always counts, so that `greenroom merge FILE` accepts it.
            is_untouched = name in unresolved and content == scene.ours
            if not (_has_receipt(scene, content) or (not is_untouched and _contains_theirs(scene, content))):
                found.append(scene)
    return found


def _stages(folder: str, option: str, names: list[str]) -> dict[str, dict[bytes, str]]:
    """Blob ids by file name and stage: 1 is the base, 2 is ours and 3 is theirs."""
    stages: dict[str, dict[bytes, str]] = {}
    listing = _git(folder, "ls-files", "-z", option, "--", *names)
    for blob, stage, name in re.findall(rb"\d+ (\w+) (\d)\t([^\0]+)", listing):
        stages.setdefault(os.fsdecode(name), {})[stage] = blob.decode()
    return stages


def _contains_theirs(scene: Unmerged, content: bytes) -> bool:
    """Whether merging their side into the content would change nothing."""
    prefabs = merged_sources(os.path.dirname(scene.path))
    try:
        normalized = merge_files(content, content, content, scene.path, prefabs).content
        return merge_files(scene.base, content, scene.theirs, scene.path, prefabs).content == normalized
    except GreenroomError:
        return False


def _stop_stamp(folder: str) -> str:
    """Modification times of the files that git writes on stopping at a conflict, and removes on commit or abort."""
    stamp = ""
    for name in ("MERGE_MSG", "AUTO_MERGE"):
        with suppress(OSError):
            stamp += f" {os.stat(_git_path(folder, name)).st_mtime_ns}"
    return stamp


def _reflog_stamp(folder: str) -> str:
    """A hash of HEAD's reflog, which grows with every reset, abort, checkout and commit. "" without a reflog."""
    with suppress(FileError):
        if entries := _git(folder, "rev-list", "--walk-reflogs", "HEAD", "--"):
            return hashlib.sha256(entries).hexdigest()
    return ""


class _Receipt(msgspec.Struct):
    """A record that a scene was merged.

    The content alone cannot show that: picking our side of a conflict, or a later edit, also removes their changes.
    """

    attempt: str
    """Identifies the run of git, so that the receipt expires when that merge is aborted."""
    result_hash: str
    ours_is_valid: bool
    """Whether picking our side of every conflict may give exactly our version."""


def _receipt_path(folder: str, path: str, base: bytes, theirs: bytes) -> str:
    key = hashlib.sha256(os.fsencode(real_path(path)) + base + theirs).hexdigest()
    return _git_path(folder, f"greenroom-merged/{key}")


def note_merged(scene: Unmerged, result: bytes, *, as_driver: bool) -> None:
    """Write a receipt, because git's index is the same whether the file holds one side or both."""
    # Git runs a driver at the top of the repository, before it writes the scene's folder or the stop files.
    folder = "." if as_driver else os.path.dirname(scene.path)
    with suppress(GreenroomError):
        attempt = _reflog_stamp(folder) + ("" if as_driver else _stop_stamp(folder))
        receipt = _Receipt(attempt, hashlib.sha256(result).hexdigest(), _differs_only_in_conflicts(scene, result))
        write_file(_receipt_path(folder, scene.path, scene.base, scene.theirs), msgspec.json.encode(receipt))


def _differs_only_in_conflicts(scene: Unmerged, result: bytes) -> bool:
    """Whether the result takes no object from their side without a conflict."""
    base, ours, merged = (
        {record.id: record for record in read_scene(content, scene.path)} if content.strip() else {}
        for content in (scene.base, scene.ours, result)
    )
    # An object that we deleted comes back only as part of a conflict.
    restored = base.keys() - ours.keys()
    return ours.keys() <= merged.keys() and all(
        record == ours.get(identity) or conflicts_of(record) or identity in restored
        for identity, record in merged.items()
    )


def _has_receipt(scene: Unmerged, content: bytes) -> bool:
    """Whether the content is the result of a merge, or an edit of one made since git last stopped."""
    folder = os.path.dirname(scene.path)
    try:
        data = read_file(_receipt_path(folder, scene.path, scene.base, scene.theirs))
        receipt = msgspec.json.decode(data, type=_Receipt)
    except (FileError, msgspec.DecodeError):
        return False
    if receipt.result_hash == hashlib.sha256(content).hexdigest():
        return True
    reflog = _reflog_stamp(folder)
    is_current = bool(receipt.attempt) and receipt.attempt in (reflog, reflog + _stop_stamp(folder))
    # `git checkout --ours` discards the merge without ending the attempt.
    return is_current and (content != scene.ours or receipt.ours_is_valid)


class _MergedPrefabs:
    """Merges prefabs in memory. Git runs the driver before it updates any file, so on disk they lack their side."""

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
    """The prefabs as they will be after the merge in progress."""
    named = [name.removeprefix("GITHEAD_") for name in os.environ if name.startswith("GITHEAD_")]
    with suppress(FileError):
        head = _line(folder, "rev-parse", "HEAD")
        theirs = next((each.lower() for each in named if each.lower() != head), "MERGE_HEAD")
        return PrefabCache(overlay=_MergedPrefabs(_line(folder, "merge-base", head, theirs), theirs))
    return PrefabCache()

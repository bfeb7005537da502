"""Finding a project's script classes without running them, and tracking which folders are trusted."""

import ast
import keyword
import os
import re
from collections.abc import Iterable, Iterator
from functools import lru_cache

from msgspec.structs import replace

from greenroom.core.errors import FileError, InvalidValueError
from greenroom.core.files import read_file, write_file
from greenroom.core.paths import is_within, joined_path, project_folder, resolved_path
from greenroom.scene.component import NO_FILE, Placeholder, built, is_script_key
from greenroom.scene.component_state import class_info, component_record, state_of
from greenroom.scene.graph import Graph
from greenroom.scene.objects import GameObject
from greenroom.scene.records import ComponentRecord, ObjectRecord
from greenroom.scene.values import leaves
from greenroom.simulation.scripting.script import Script
from greenroom.storage.dependencies import script_file

from .project_files import file_stamp, project_files
from .samples import copies_folder
from .settings import Settings

_TEMPLATE = """import greenroom as gr


class {name}(gr.Script):
    speed: float = 60.0

    def start(self) -> None:
        print(f"{name} started on {{self.object.name}}")

    def update(self, dt: float) -> None:
        self.object.rotation.y += self.speed * dt
"""
_SCRIPT_ROOTS = ("Script", "Component")
_TRUSTED = "trusted_folders"
_Bases = dict[tuple[str, str], set[str]]


def script_files(graph: Graph) -> set[str]:
    """The files of a scene's scripts and actions, loaded or not."""
    keys = {state_of(each).key for family in (Script, Placeholder) for each in graph.tables.of(family)}
    for family in graph.tables.families():
        for name in [name for name, field in class_info(family).fields.items() if field.holds_classes]:
            keys.update(key for each in graph.tables.of(family) for key in leaves(state_of(each).stored(name)) if key)
    return set(filter(None, map(script_file, keys)))


def keys_in(file: str) -> list[str]:
    """The script keys in one file. Its classes may derive from scripts anywhere in its project."""
    files = dict.fromkeys([file, *project_files(project_folder(os.path.dirname(file)), (".py",))])
    return [key for key in script_keys(files) if script_file(key) == resolved_path(NO_FILE, file)]


def _classes_in(file: str) -> _Bases:
    """The names of the bases of each class in a file, which is parsed again only once it has changed."""
    return _parsed(file, stamp) if (stamp := file_stamp(file)) else {}


@lru_cache(maxsize=1 << 14)
def _parsed(file: str, _stamp: object) -> _Bases:
    try:
        body = ast.parse(read_file(file)).body
    except (FileError, SyntaxError, ValueError, RecursionError, MemoryError):
        return {}
    return {
        (resolved_path(NO_FILE, file), node.name): {ast.unparse(base).rpartition(".")[2] for base in node.bases}
        for node in body
        if isinstance(node, ast.ClassDef)
    }


def script_keys(files: Iterable[str], roots: tuple[str, ...] = _SCRIPT_ROOTS) -> list[str]:
    """`file:Class` for every class that derives from one of `roots`. Bases are matched by name, as nothing is run."""
    bases = {key: names for file in files for key, names in _classes_in(file).items()}
    scripts = set(roots)
    while derived := {name for (_, name), names in bases.items() if names & scripts} - scripts:
        scripts |= derived
    return [f"{file}:{name}" for (file, name), names in bases.items() if names & scripts and not name.startswith("_")]


def imported_by(script: str, *homes: str) -> Iterator[str]:
    """The files that a script's imports may stand for, beside it or in one of `homes`."""
    try:
        tree = ast.parse(read_file(script))
    except (FileError, SyntaxError, ValueError, RecursionError, MemoryError):
        return
    own = os.path.dirname(script)
    for node in ast.walk(tree):
        if isinstance(node, (ast.Import, ast.ImportFrom)):
            start, level = (node.module or "", node.level) if isinstance(node, ast.ImportFrom) else ("", 0)
            for alias in node.names:
                for folder in [joined_path(own, "../" * (level - 1) or ".")] if level else (own, *homes):
                    for part in filter(None, f"{start}.{alias.name}".split(".")):
                        folder = f"{folder}/{part}"
                        yield from (f"{folder}.py", f"{folder}/__init__.py")


def add_script(obj: GameObject, key: str) -> None:
    obj.add(built(ComponentRecord(key, Placeholder, {}, {})))


def write_new_script(path: str) -> str:
    """Write a script from the template, with a class named after the file, and return its key."""
    words = re.findall(r"[^\W_]+", os.path.splitext(os.path.basename(path))[0])
    name = "".join(word[0].upper() + word[1:] for word in words)
    if not name.isidentifier() or keyword.iskeyword(name):
        raise InvalidValueError(f"{os.path.basename(path)} cannot name a class. Begin the name with a letter.")
    write_file(path, _TEMPLATE.format(name=name).encode())
    return f"{resolved_path(NO_FILE, path)}:{name}"


def dormant(record: ComponentRecord) -> ComponentRecord:
    """Turn a script's record into an unloaded placeholder, so that the scene it goes into loads it anew."""
    if record.cls is Placeholder or not script_file(record.key):
        return record
    return component_record(record.key, Placeholder, record.unknown_fields | record.values)


def all_dormant(records: list[ObjectRecord]) -> list[ObjectRecord]:
    # Scripts come last among an object's components.
    return [
        replace(each, components=tuple(map(dormant, each.components)))
        if each.components and is_script_key(each.components[-1].key)
        else each
        for each in records
    ]


class Trust:
    """The folders whose scripts the user has agreed to run."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings

    def missing(self, file: str, scene_folder: str) -> str:
        """The folder that must be trusted before `file` may run, or "" if it already is.

        That is the scene's project, or the file's own folder if it lies outside.
        """
        folder, trusted = os.path.dirname(os.path.realpath(file)), self._settings.get(_TRUSTED, [])
        if folder in trusted or is_within(folder, str(copies_folder())):
            return ""
        # A scene's folder may have been trusted before it was part of a project. That covers what is below it only.
        around = [os.path.realpath(each) for each in (project_folder(scene_folder), scene_folder)]
        around = [each for each in around if is_within(folder, each)]
        return "" if any(each in trusted for each in around) else next(iter(around), folder)

    def grant(self, folders: Iterable[str]) -> None:
        self._settings.refresh()
        self._settings.set(_TRUSTED, [*self._settings.get(_TRUSTED, []), *folders])

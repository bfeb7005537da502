"""What a game is made of: all that its first scene leads to."""

import os
from collections.abc import Iterable
from dataclasses import dataclass, field
from fnmatch import fnmatch
from glob import glob

from greenroom.api import Scene
from greenroom.assets.cache import Assets
from greenroom.assets.file_kinds import is_foreign
from greenroom.assets.material import MATERIAL_SUFFIX
from greenroom.assets.shaders.shader import is_shader
from greenroom.core.errors import GreenroomError
from greenroom.core.files import missing, read_file
from greenroom.core.paths import PROJECT_FILE, joined_path, plain_path, real_path
from greenroom.engine import engine_of
from greenroom.prefabs.instancing import prefabs_behind
from greenroom.scene.component_state import state_of
from greenroom.scene.values import leaves, shown
from greenroom.storage.dependencies import dependencies_of_records, named_files, script_file
from greenroom.storage.project import Project
from greenroom.storage.scene_format import SUFFIX

from ..cancelling import cancellable
from ..checking import file_problems, scene_problems
from ..moving.paths import all_files
from ..project_files import short_path
from .code import as_path, path_pattern, paths_in, project_modules
from .imports import Import, imports_in, is_installed, parsed, submodules
from .licenses import is_license

_FOR_DEVELOPERS = ("test_*.py", "*_test.py", "conftest.py", "*.replay.json")
"""These are shipped only when they are named in full."""
_NOT_IN_A_GAME = ("greenroom.editor", "greenroom.testing", "greenroom.scenes", "imgui_bundle")


@dataclass
class Contents:
    files: dict[str, str] = field(default_factory=dict)
    """Each file, by its path from the project's folder."""
    levels: list[str] = field(default_factory=list)
    """Those that are opened or spawned, and not just placed in others."""
    libraries: set[str] = field(default_factory=set)
    """The installed modules that scripts import."""
    icon: str = ""
    problems: list[str] = field(default_factory=list)


def contents_of(project: Project) -> Contents:
    return _Finder(project).find()


class _Finder:
    def __init__(self, project: Project) -> None:
        self._project, self._top, self._found = project, project.folder, Contents()
        self._assets = Assets()
        self._listed = all_files(project.folder)
        self._waiting: list[tuple[str, bool]] = []
        self._seen: set[tuple[str, bool]] = set()
        self._starts = {project.folder: None}
        """The folders that a script's imports and paths may start from, besides its own."""
        self._scripts: dict[str, int] = {}
        """How many of those there were when each script was read."""
        self._unresolved: dict[tuple[str, Import], str] = {}
        """Imports that lead nowhere so far, by file. A scene that is found later may supply the folder."""

    def find(self) -> Contents:
        self._add(self._project.first_scene, PROJECT_FILE, opened=True)
        self._read_settings()
        while self._waiting:
            for file, opened in cancellable(self._waiting):
                try:
                    self._follow(file, opened)
                except GreenroomError as error:
                    self._found.problems.append(str(error))
            self._waiting = [(file, True) for file, count in self._scripts.items() if count < len(self._starts)]
        self._add_licenses()
        self._found.problems += self._unresolved.values()
        self._found.problems = list(dict.fromkeys(each.replace(f"{self._top}/", "") for each in self._found.problems))
        return self._found

    def _name(self, file: str) -> str:
        """The path from the project's folder, or "" for a file outside. A link in the project is part of it."""
        if file.startswith(f"{self._top}/"):
            return short_path(file, self._top)
        top = os.path.join(real_path(self._top), "")
        return plain_path(os.path.realpath(file)[len(top) :]) if real_path(file).startswith(top) else ""

    def _add(self, file: str, user: str, *, opened: bool) -> None:
        if not (name := self._name(file)):
            self._found.problems.append(f"{user}: {file} is outside the project. Move or copy it in.")
        elif (file, opened) not in self._seen:
            self._seen.add((file, opened))
            self._found.files[name] = file
            self._waiting.append((file, opened))

    def _read_settings(self) -> None:
        values, problems = self._project.values, self._found.problems
        if not isinstance(icon := values.get("icon", ""), str):
            problems.append(f'{PROJECT_FILE}: icon must be a picture, such as "icon.png", not {shown(icon)}.')
        elif icon and not os.path.isfile(file := joined_path(self._top, icon)):
            problems.append(f"{PROJECT_FILE}: icon: {missing(file)}")
        elif icon and not self._name(file):
            self._add(file, PROJECT_FILE, opened=False)
        elif icon:
            self._found.icon = file
        listed = values.get("include", [])
        if not isinstance(listed, list) or not all(isinstance(each, str) and each.isprintable() for each in listed):
            problems.append(f'{PROJECT_FILE}: include must be a list such as ["data/*.csv"], not {shown(listed)}.')
            return
        for pattern in listed:
            matches = {
                joined_path(self._top, each) for each in glob(plain_path(pattern), root_dir=self._top, recursive=True)
            }
            named = joined_path(self._top, pattern)
            exact: list[str] = [named] if os.path.isfile(named) else []
            matches.add(named)
            folders = tuple(f"{each}/" for each in matches)
            files = exact or [each for each in self._listed if each in matches or each.startswith(folders)]
            if not files:
                problems.append(f"{PROJECT_FILE}: include: no file of the project matches {shown(pattern)}.")
            for each in exact or _for_players(files):
                self._add(each, PROJECT_FILE, opened=True)

    def _follow(self, file: str, opened: bool) -> None:
        if file.lower().endswith(".py"):
            self._read_script(file)
        elif not opened:
            return
        elif file == self._project.first_scene or file.lower().endswith(SUFFIX) or is_foreign(file):
            self._read_scene(file)
        else:
            if kind := "material" if file.lower().endswith(MATERIAL_SUFFIX) else "shader" * is_shader(file):
                self._found.problems += [f"{file}: {each}" for each in file_problems(file, kind)]
            self._add_existing(self._assets.files_named_by(file), file)

    def _add_existing(self, files: Iterable[str], user: str) -> None:
        # One that is missing is among its user's problems.
        for each in sorted(files):
            if os.path.isabs(each) and os.path.isfile(each):
                self._add(each, user, opened=False)

    def _read_scene(self, file: str) -> None:
        engine = engine_of(scene := Scene.load(file))
        self._found.levels.append(self._name(file))
        self._found.problems += [f"{file}: {each}" for each in scene_problems(scene)]
        self._starts[engine.graph.folder] = None
        self._add_existing(engine.dependencies(), file)
        # A prefab's own values are read too, even where every instance overrides them.
        for path, prefab in prefabs_behind(engine.graph.instances.values()).items():
            self._add_existing(dependencies_of_records(list(prefab.records), engine.assets), path)
        records = [state_of(each).record() for each in engine.graph.tables.components()]
        for named in sorted(named_files(records)):
            if named.lower().endswith(SUFFIX) and os.path.isfile(named):
                self._add(named, file, opened=True)
        # A script's text field may hold a path.
        values = [(each.values, each.unknown_fields) for each in records if script_file(each.key)]
        for text in {leaf for each in values for leaf in leaves(each) if type(leaf) is str}:
            if path := as_path(text):
                self._add_named(path, file, engine.graph.folder)

    def _read_script(self, file: str) -> None:
        if self._scripts.get(file) == len(self._starts):
            return
        self._scripts[file] = len(self._starts)
        try:
            tree = parsed(read_file(file), file)
        except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
            line, fault = getattr(error, "lineno", 1) or 1, getattr(error, "msg", "this is not Python source")
            self._found.problems.append(f"{file}, line {line}: {fault}.")
            return
        for wanted in imports_in(tree):
            place, spelt = f"{file}, line {wanted.line}", [f"{wanted.module}.{name}" for name in ("", *wanted.names)]
            if own := project_modules(wanted, file, self._starts):
                for each in own:
                    self._add(each, place, opened=True)
            elif any(each.startswith(_NOT_IN_A_GAME) for each in spelt):
                if not wanted.is_optional:
                    self._found.problems.append(f"{place}: a built game has no editor, tests or samples to import.")
            elif not wanted.level and is_installed(wanted.module):
                if wanted.module.partition(".")[0] != "greenroom":
                    self._found.libraries |= {wanted.module, *submodules(wanted.module, wanted.names)}
            elif not wanted.is_optional:
                self._unresolved[file, wanted] = f"{place}: there is no module {wanted.module or wanted.names[0]!r}."
                continue
            self._unresolved.pop((file, wanted), None)
        for line, path in paths_in(tree):
            self._add_named(path, f"{file}, line {line}", os.path.dirname(file))

    def _add_named(self, path: str, user: str, folder: str) -> None:
        if exact := [each for start in (folder, *self._starts) if os.path.isfile(each := joined_path(start, path))]:
            if os.path.isabs(path) and self._name(exact[0]):
                self._found.problems.append(
                    f"{user}: {path} is a path of this machine. Write it from the scene's folder."
                )
            for each in [each for each in exact if self._name(each)] or exact[:1] * bool(os.path.splitext(path)[1]):
                self._add(each, user, opened=True)
            return
        pattern, start = path_pattern(path), len(self._top)
        for file in _for_players([file for file in self._listed if pattern.search(file, start)]):
            self._add(file, user, opened=True)

    def _add_licenses(self) -> None:
        """Those of the project and of its assets lie beside the files, or in a folder above."""
        folders = {name[:end] for name in self._found.files for end in range(len(name)) if name[end] == "/"} | {""}
        for file in self._listed:
            folder, name = os.path.split(inner := short_path(file, self._top))
            is_text = os.path.splitext(name)[1].lower() in ("", ".txt", ".md", ".html", ".lesser")
            if folder in folders and is_text and (is_license(name) or name.lower().startswith("credits.")):
                self._found.files[inner] = file


def _for_players(files: list[str]) -> list[str]:
    return [file for file in files if not any(fnmatch(os.path.basename(file), each) for each in _FOR_DEVELOPERS)]

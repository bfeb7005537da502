"""Where a plug-in's code comes from: a file that a project lists, or an installed package's entry point."""

import importlib
import importlib.util
import os
import sys
import traceback
from collections.abc import Callable
from contextlib import suppress
from importlib.metadata import EntryPoint, entry_points
from types import ModuleType
from typing import Any, cast

from greenroom.core.errors import FormatError, InvalidValueError, ScriptError
from greenroom.core.paths import PROJECT_FILE, joined_path
from greenroom.scene.values import shown
from greenroom.simulation.scripting.failures import script_error
from greenroom.simulation.scripting.loader import Loader
from greenroom.storage.project import read_project

from .project_files import file_stamp
from .scripts import Trust

ENTRY_POINT_GROUP = "greenroom.plugins"
Register = Callable[[Any], object]


class Source:
    """One reading of a plug-in's code. A reload makes another, so that the first lasts until that one works."""

    key: str
    """Tells the plug-in from all others, across runs."""
    name: str

    def __init__(self) -> None:
        self.stamps: dict[str, tuple[int, ...]] = {}
        """The files that it was read from, as they were then."""
        self.untrusted = ""
        """The folder that must be trusted before it can be read."""

    def is_stale(self) -> bool:
        return any(file_stamp(file) != stamp for file, stamp in self.stamps.items())

    def read(self, *, again: bool) -> Register:
        """Run the plug-in's top level, and give its `register`. `again` says that this is a reload."""
        raise NotImplementedError

    def discard(self) -> None:
        """Take what was read out of `sys.modules`."""

    def failure(self, error: BaseException, doing: str) -> ScriptError:
        return script_error(error, doing)

    def _register_in(self, found: object) -> Register:
        register = getattr(found, "register", None) if isinstance(found, ModuleType) else found
        if not callable(register):
            raise InvalidValueError("It has no function `register(plugin)`.")
        return cast(Register, register)


class ProjectFile(Source):
    """It is loaded as a script is, so it imports the files beside it and those at the top of the project."""

    def __init__(self, file: str, project: str, trust: Trust) -> None:
        super().__init__()
        self.key, self.name = file, os.path.basename(file)
        self._project, self._trust = project, trust
        self._loader = Loader(lambda: project)
        self._loader.objection = self._objection

    def _missing(self, file: str) -> str:
        # The project comes first, or a stranger's could list, and so run, any file of one that is trusted.
        listing = joined_path(self._project, PROJECT_FILE)
        return self._trust.missing(listing, self._project) or self._trust.missing(file, self._project)

    def _objection(self, file: str) -> str:
        self.stamps[file] = file_stamp(file)
        if folder := self._missing(file):
            self.untrusted = folder
        return folder and f"The Python files in {folder} have not been allowed to run."

    def is_stale(self) -> bool:
        now_trusted = self.untrusted and self.untrusted not in map(self._missing, self.stamps)
        return bool(now_trusted) or super().is_stale()

    def read(self, *, again: bool) -> Register:
        return self._register_in(self._loader.load_module(self.key))

    def discard(self) -> None:
        self._loader.release()


class Installed(Source):
    """The entry point's module and its submodules are reloaded. The rest of its package counts as a library."""

    def __init__(self, entry: EntryPoint) -> None:
        super().__init__()
        self.key, self.name, self._entry = entry.value, entry.name, entry

    def _modules(self) -> dict[str, ModuleType]:
        prefix = f"{self._entry.module}."
        return {name: module for name, module in list(sys.modules.items()) if f"{name}.".startswith(prefix)}

    def is_stale(self) -> bool:
        changed = [file for file, stamp in self.stamps.items() if file_stamp(file) != stamp]
        for file in changed:
            # Python checks its bytecode to the second, and would miss a quick edit that keeps the file's size.
            with suppress(OSError):
                os.remove(importlib.util.cache_from_source(file))
        return bool(changed)

    def read(self, *, again: bool) -> Register:
        former, failed = self._modules() if again else {}, list[str]()
        for name in former:
            del sys.modules[name]
        importlib.invalidate_caches()
        try:
            return self._register_in(self._entry.load())
        except BaseException as error:
            failed = [file for file, _ in self._places(error)]
            sys.modules.update(former)
            raise
        finally:
            files = [*failed, *(vars(module).get("__file__") for module in self._modules().values())]
            self.stamps = {file: file_stamp(file) for file in files if file}

    def _places(self, error: BaseException) -> list[tuple[str, int]]:
        package = self._entry.module.partition(".")[0]
        places = [
            (frame.f_code.co_filename, line)
            for frame, line in traceback.walk_tb(error.__traceback__)
            if frame.f_globals.get("__name__", "").partition(".")[0] == package
        ]
        return (
            [*places, (error.filename, error.lineno or 0)]
            if isinstance(error, SyntaxError) and error.filename
            else places
        )

    def failure(self, error: BaseException, doing: str) -> ScriptError:
        failure = script_error(error, doing)
        # A script's error passes over the frames in site-packages, which is where this code is.
        if not failure.file and (places := self._places(error)):
            failure.file, failure.line = places[-1]
            failure.args = (f"{failure} ({failure.file}, line {failure.line})",)
        return failure


def installed_entry_points() -> list[EntryPoint]:
    return sorted(entry_points(group=ENTRY_POINT_GROUP), key=lambda entry: entry.name)


def listed_files(project: str) -> list[str]:
    """The files under `plugins` in a project's file. Reading the list runs nothing."""
    listed = read_project(project).values.get("plugins", [])
    if not (isinstance(listed, list) and all(isinstance(each, str) and each.isprintable() for each in listed)):
        raise FormatError(
            f'{joined_path(project, PROJECT_FILE)}: plugins must be a list of files, such as ["tools/scatter.py"], '
            f"not {shown(listed)}."
        )
    return list(dict.fromkeys(joined_path(project, each.replace("\\", "/")) for each in listed))

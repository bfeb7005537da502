"""Loads a scene's Python files as modules private to that scene.

They bypass `sys.path`, so two projects can each have a `player.py`, every run starts with fresh globals, and no
`__pycache__` is written. A file that the host program has already imported is reused.
"""

import builtins
import importlib.util
import os
import sys
import weakref
import zlib
from collections import defaultdict
from collections.abc import Callable, Sequence
from contextvars import ContextVar
from functools import partial, reduce
from types import CodeType, ModuleType
from typing import Any
from unicodedata import normalize

from greenroom.core.errors import FileError, ScriptError, did_you_mean
from greenroom.core.files import read_file
from greenroom.core.paths import project_folder

from .failures import script_error

_PACKAGE_FILE = "__init__.py"


importing_script: ContextVar[str] = ContextVar("importing_script", default="")
"""The file whose top level is being run for a scene, if any."""


class _Forbidden(ScriptError):
    """Running a file is not permitted.

    Unlike other failures this is not cached, since permission may be given later.
    """


def is_forbidden(error: ScriptError) -> bool:
    return isinstance(error.__context__, _Forbidden)


class _ScriptModule(ModuleType):
    pass


def script_file_of(module: object) -> str:
    """The file of a module that a scene loaded for itself, or "" for any other."""
    return module.__file__ or "" if type(module) is _ScriptModule else ""


class Loader:
    def __init__(self, scene_folder: Callable[[], str]) -> None:
        self._scene_folder = scene_folder
        self._modules: dict[str, ModuleType] = {}
        """Modules by real path. A folder without `__init__.py` is keyed by the path that file would have."""
        self._importers: defaultdict[str, set[str]] = defaultdict(set)
        self._classes: dict[str, type | ScriptError] = {}
        self._changed: set[str] = set()
        self.compiled: dict[str, CodeType] = {}
        """By real path. A copy of the scene runs the same code, whatever has happened to the file since."""
        self.objection: Callable[[str], str] = lambda file: ""
        """Returns why a file may not be run, or "" if it may. Called for scripts and the project files they import."""
        self.retired: weakref.WeakSet[type] = weakref.WeakSet()
        """Old versions of classes whose file has been reloaded."""

    def load_class(self, key: str) -> type:
        """The class for `path:Class`. A failure raises ScriptError, and is cached until `reload`."""
        if key not in self._classes:
            file, _, name = key.rpartition(":")
            self._permit(file)
            try:
                self._classes[key] = self._find_class(file, name)
            except _Forbidden:
                raise
            except ScriptError as error:
                self._classes[key] = error
        if isinstance(found := self._classes[key], ScriptError):
            raise found.with_traceback(None)
        return found

    def load_name(self, file: str, qualified_name: str) -> Any:
        """A class or function of a file, or with no name its module."""
        try:
            module = self._module(file)
        except (FileError, _Forbidden) as error:
            raise ScriptError(str(error)) from None
        except (Exception, SystemExit) as error:
            raise script_error(error, "") from error
        try:
            return reduce(getattr, qualified_name.split("."), module) if qualified_name else module
        except AttributeError:
            raise ScriptError(f"{file} no longer has {qualified_name}.") from None

    def own_modules(self) -> list[ModuleType]:
        return [each for each in self._modules.values() if type(each) is _ScriptModule]

    def keep_only(self, modules: list[ModuleType]) -> None:
        """Forget the files loaded besides these, so that each starts with fresh globals when it is needed again."""
        kept = {each.__file__ for each in modules}
        for real, module in list(self._modules.items()):
            if type(module) is _ScriptModule and module.__file__ not in kept:
                del self._modules[real]
                self._classes.clear()

    def follow(self, other: "Loader") -> None:
        self.compiled, self.objection = other.compiled.copy(), other.objection

    def load_module(self, file: str) -> ModuleType:
        """Run a file, even if the host program has imported it. Its own exceptions pass through."""
        return self._module(file, fresh=True)

    def release(self) -> None:
        """Take the loaded files out of `sys.modules`, unless a later load has taken their names."""
        for name, module in list(sys.modules.items()):
            if type(module) is _ScriptModule and self._modules.get(os.path.realpath(module.__file__ or "")) is module:
                del sys.modules[name]

    def reload(self, files: Sequence[str]) -> bool:
        """Reload changed files and the files that import them. Return whether any was loaded before.

        If reloading raises, the old code stays in use, and the files are retried on the next change.
        """
        self._changed.update(map(os.path.realpath, files))
        stale = sorted(self._changed)
        for file in stale:
            stale += sorted(self._importers.get(file, set()).difference(stale))
        self._classes.clear()
        before, code = self._modules.copy(), self.compiled
        self.compiled = {file: each for file, each in code.items() if file not in stale}
        old = {file: self._modules.pop(file) for file in stale if file in before}
        try:
            for file in filter(os.path.isfile, old):
                self._module(file, fresh=True)
        except (Exception, SystemExit) as error:
            self._modules, self.compiled = before, {file: each for file, each in code.items() if file in before}
            raise script_error(error, "") from error
        self._changed.clear()
        for module in old.values():
            self.retired.update(each for each in vars(module).values() if _is_class_of(each, module))
        return bool(old)

    def _permit(self, file: str) -> None:
        if reason := self.objection(file):
            raise _Forbidden(reason)

    def _find_class(self, file: str, name: str) -> type:
        try:
            module = self._module(file)
        except _Forbidden:
            raise
        except FileError as error:
            raise ScriptError(str(error)) from None
        except (Exception, SystemExit) as error:
            raise script_error(error, "") from error
        found: object = module
        for part in name.split("."):
            found = getattr(found, part, None)
        if not isinstance(found, type):
            known = [other for other, each in vars(module).items() if _is_class_of(each, module)]
            raise ScriptError(f"{file} has no class {name!r}.{did_you_mean(name, known)}")
        return found

    def _module(self, file: str, *, fresh: bool = False) -> ModuleType:
        real = os.path.realpath(file)
        if real in self._modules:
            return self._modules[real]
        if not fresh and (imported := imported_by_program(file, real)):
            self._modules[real] = imported
            return imported
        self._permit(file)
        folder, name = os.path.split(file)
        is_package = name == _PACKAGE_FILE
        if (code := self.compiled.get(real)) is None:
            source = b"" if is_package and not os.path.exists(file) else read_file(file)
            code = compile(source, file, "exec", dont_inherit=True)
        stem = os.path.basename(folder) if is_package else name.partition(".")[0]
        module = _ScriptModule(f"{stem}_{zlib.crc32(os.fsencode(real)):08x}")
        module.__file__ = file
        # Use a weak reference, or `sys.modules` would keep the whole scene alive.
        importing = partial(Loader._import, weakref.proxy(self), file)
        vars(module)["__builtins__"] = vars(builtins) | {"__import__": importing}
        # Dataclasses, pickle and field declarations look a class's module up by name.
        self._modules[real] = sys.modules[module.__name__] = module
        outer = importing_script.set(file)
        try:
            exec(code, vars(module))
        except BaseException:
            del self._modules[real]
            raise
        finally:
            importing_script.reset(outer)
        self.compiled[real] = code
        return module

    def _import(
        self,
        importer: str,
        name: str,
        globals: Any = None,
        locals: Any = None,
        fromlist: Sequence[str] | None = (),
        level: int = 0,
    ) -> ModuleType:
        """`__import__` for one script: its own folder, the scene's, the project's, then Python's usual places."""
        own_folder = os.path.dirname(importer)
        if level:
            folder = os.path.normpath(os.path.join(own_folder, *[".."] * (level - 1)))
            return self._import_from(folder, importer, name, fromlist)
        top, scene_folder = name.partition(".")[0], self._scene_folder()
        folders = dict.fromkeys((own_folder, scene_folder, project_folder(scene_folder)))
        for folder in folders:
            # Skip the importer itself, so that `import random` in a script named random.py gets Python's module.
            if (file := _file_of(folder, top)) and os.path.isfile(file) and not os.path.samefile(file, importer):
                return self._import_from(folder, importer, name, fromlist)
        for folder in folders:
            if _has_in_plain_folder(folder, name, fromlist) and not _is_installed(top):
                return self._import_from(folder, importer, name, fromlist)
        try:
            return builtins.__import__(name, globals, locals, fromlist or ())
        except ModuleNotFoundError as error:
            plain_folder = next((folder for folder in folders if _file_of(folder, top)), None)
            if error.name != top or plain_folder is None:
                raise
        return self._import_from(plain_folder, importer, name, fromlist)

    def _import_from(self, folder: str, importer: str, name: str, fromlist: Sequence[str] | None) -> ModuleType:
        def take(file: str) -> ModuleType:
            self._importers[os.path.realpath(file)].add(os.path.realpath(importer))
            return self._module(file.replace(os.sep, "/"))

        chain = [] if name else [take(os.path.join(folder, _PACKAGE_FILE))]
        for part in name.split(".") if name else ():
            if not (file := _file_of(folder, part)):
                raise ModuleNotFoundError(f"No module named {name!r}", name=name)
            chain.append(take(file))
            if len(chain) > 1:
                setattr(chain[-2], part, chain[-1])
            folder = os.path.join(folder, part)
        for wanted in fromlist or ():
            if (file := _file_of(folder, wanted)) and isinstance(getattr(chain[-1], wanted, sys), ModuleType):
                setattr(chain[-1], wanted, take(file))
        return chain[-1] if fromlist else chain[0]


def _file_of(folder: str, name: str) -> str:
    """The file of module `name` in a folder, or "". For a subfolder, its `__init__.py`, which need not exist."""
    package, plain = os.path.join(folder, name, _PACKAGE_FILE), os.path.join(folder, f"{name}.py")
    has_folder = os.path.isdir(os.path.dirname(package)) and _is_listed(folder, name)
    if os.path.isfile(plain) and _is_listed(folder, f"{name}.py") and not (has_folder and os.path.isfile(package)):
        return plain
    return package if has_folder else ""


def _has_in_plain_folder(folder: str, name: str, fromlist: Sequence[str] | None) -> bool:
    """Whether the import names a subfolder of `folder`, or a module that exists in that subfolder."""
    top, *rest = name.split(".")
    if not _file_of(folder, top).endswith(_PACKAGE_FILE):
        return False
    inner = rest[:1] or fromlist or ()
    return not inner or any(_file_of(os.path.join(folder, top), each) for each in inner)


def _is_installed(name: str) -> bool:
    """Whether Python has a module or a regular package of that name.

    Namespace packages do not count: on Windows, Python's own `Scripts` and `Lib` folders are importable as such.
    """
    if name in sys.modules:
        spec = getattr(sys.modules[name], "__spec__", None)
        return spec is None or spec.origin is not None
    return (spec := importlib.util.find_spec(name)) is not None and spec.origin is not None


def _is_listed(folder: str, name: str) -> bool:
    """Whether the folder has this name in exactly this case.

    Otherwise `import math` would find Math.py on Windows and macOS, where Python's own import is case-sensitive too.
    """
    return any(normalize("NFC", entry) == name for entry in os.listdir(folder))


def imported_by_program(file: str, real: str) -> ModuleType | None:
    name = os.path.basename(file)
    for module in list(sys.modules.values()):
        # Use `vars`, because `getattr` would trigger a lazy module's import.
        theirs = vars(module).get("__file__") if type(module) is ModuleType else None
        if isinstance(theirs, str) and theirs.endswith(name) and os.path.realpath(theirs) == real:
            return module
    return None


def _is_class_of(value: object, module: ModuleType) -> bool:
    return isinstance(value, type) and value.__module__ == module.__name__

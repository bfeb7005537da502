"""Finds the fields of a script's class by parsing its source, without running it."""

import ast
import os

from greenroom.core.errors import GreenroomError
from greenroom.core.files import read_file
from greenroom.core.paths import project_folder
from greenroom.scene.component_state import class_info
from greenroom.scene.registry import BUILT_IN

_ADD_NO_FIELDS = {"Script", "Component", "object", "ABC", "Generic", "Protocol"}


class ScriptReader:
    def __init__(self, scene_folder: str) -> None:
        self._scene_folder = scene_folder
        self._modules: dict[str, list[ast.stmt]] = {}
        self._fields: dict[tuple[str, str], set[str] | None] = {}

    def fields(self, key: str) -> set[str] | None:
        """Every name that may be a field of `path:Class`, or None if that cannot be known without running it."""
        file, _, name = key.rpartition(":")
        return self._of_name(file, name)

    def _of_name(self, file: str, name: str) -> set[str] | None:
        if (file, name) not in self._fields:
            # Store None first, so that circular imports do not recurse forever.
            self._fields[file, name] = None
            self._fields[file, name] = self._look_up(file, name)
        return self._fields[file, name]

    def _module(self, file: str) -> list[ast.stmt]:
        if file not in self._modules:
            try:
                self._modules[file] = ast.parse(read_file(file)).body
            except (GreenroomError, SyntaxError, ValueError, RecursionError, MemoryError):
                self._modules[file] = []
        return self._modules[file]

    def _look_up(self, file: str, dotted: str) -> set[str] | None:
        first, _, rest = dotted.partition(".")
        for statement in reversed(self._module(file)):
            if isinstance(statement, ast.ClassDef) and statement.name == first:
                return self._of_class(file, statement, rest)
            if isinstance(statement, ast.Import):
                for alias in statement.names:
                    if dotted.startswith(prefix := f"{alias.asname or alias.name}."):
                        return self._imported(file, f"{alias.name}.{dotted.removeprefix(prefix)}", 0)
            elif isinstance(statement, ast.ImportFrom):
                for alias in statement.names:
                    if (alias.asname or alias.name) == first:
                        parts = filter(None, (statement.module, alias.name, rest))
                        return self._imported(file, ".".join(parts), statement.level)
        return set() if dotted == "object" else None

    def _imported(self, file: str, dotted: str, level: int) -> set[str] | None:
        *modules, name = dotted.split(".")
        own = os.path.join(os.path.dirname(file), *[".."] * (level - 1))
        for folder in (own,) if level else (own, self._scene_folder, project_folder(self._scene_folder)):
            start = os.path.normpath(os.path.join(folder, *modules))
            for candidate in (os.path.join(start, "__init__.py"), f"{start}.py"):
                if os.path.isfile(candidate):
                    return self._of_name(candidate, name)
        if modules[:1] == ["greenroom"] and name in BUILT_IN:
            return set(class_info(BUILT_IN[name]).fields)
        return {"enabled"} if modules[:1] in (["greenroom"], ["abc"], ["typing"]) and name in _ADD_NO_FIELDS else None

    def _of_class(self, file: str, node: ast.ClassDef, inner: str) -> set[str] | None:
        if inner:
            first, _, rest = inner.partition(".")
            nested = next((each for each in node.body if isinstance(each, ast.ClassDef) and each.name == first), None)
            return self._of_class(file, nested, rest) if nested else None
        if node.decorator_list or node.keywords:
            return None
        names = set()
        for base in node.bases:
            inherited = self._of_name(file, ast.unparse(base.value if isinstance(base, ast.Subscript) else base))
            if inherited is None:
                return None
            names |= inherited
        return names | self._own_names(node)

    def _own_names(self, node: ast.ClassDef) -> set[str]:
        names = set()
        statements: list[ast.AST] = list(node.body)
        for statement in statements:
            if isinstance(statement, ast.AnnAssign):
                names.add(ast.unparse(statement.target))
            elif isinstance(statement, ast.Assign) and isinstance(statement.value, (ast.Call, ast.Name)):
                names.update(map(ast.unparse, statement.targets))
            elif not isinstance(statement, (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)):
                statements += ast.iter_child_nodes(statement)
        return names

"""The installed modules that Python files import. The files are parsed, and never run."""

import ast
import warnings
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from importlib.machinery import ModuleSpec, PathFinder
from importlib.util import find_spec
from typing import NamedTuple


class Import(NamedTuple):
    line: int
    module: str
    level: int
    names: tuple[str, ...]
    """What `from` takes, each of which may be a module."""
    is_optional: bool
    """Whether it is inside a `try`."""


def parsed(source: bytes, file: str) -> ast.Module:
    with warnings.catch_warnings(action="ignore"):
        return ast.parse(source, file)


def running_nodes(tree: ast.AST) -> Iterator[tuple[ast.AST, bool]]:
    """Each node that can run when the file is imported and used, and whether it is inside a `try`."""
    waiting = [(tree, False)]
    while waiting:
        node, is_tried = waiting.pop()
        yield node, is_tried
        if isinstance(node, ast.If) and ast.unparse(node.test).endswith(("TYPE_CHECKING", "__name__ == '__main__'")):
            waiting += [(each, is_tried) for each in node.orelse]
        elif not (isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)):
            is_tried |= isinstance(node, ast.Try) and bool(node.handlers)
            waiting += [(each, is_tried) for each in ast.iter_child_nodes(node)]


def imports_in(tree: ast.AST) -> Iterator[Import]:
    for node, is_tried in running_nodes(tree):
        match node:
            case ast.Import():
                yield from (Import(node.lineno, alias.name, 0, (), is_tried) for alias in node.names)
            case ast.ImportFrom():
                names = tuple(alias.name for alias in node.names if alias.name != "*")
                yield Import(node.lineno, node.module or "", node.level, names, is_tried)
            case ast.Call(
                func=ast.Name(id="import_module") | ast.Attribute(attr="import_module"),
                args=[ast.Constant(value=str(name))],
            ):
                yield Import(node.lineno, name, 0, (), is_tried)


@cache
def _spec(module: str) -> ModuleSpec | None:
    """Unlike `find_spec`, this imports no package on the way."""
    package, _, _ = module.rpartition(".")
    if not package:
        with suppress(ImportError, ValueError):
            return find_spec(module)
    elif (outer := _spec(package)) and outer.submodule_search_locations:
        with suppress(KeyError):
            return PathFinder.find_spec(module, list(outer.submodule_search_locations))
    return None


def is_installed(module: str) -> bool:
    return _spec(module.partition(".")[0]) is not None


def submodules(module: str, names: tuple[str, ...]) -> list[str]:
    """Those of the names in `from module import ...` that are modules."""
    return [f"{module}.{name}" for name in names if _spec(f"{module}.{name}")]

"""The files and libraries that a script needs. It is parsed, and never run."""

import ast
import os
import re
from collections.abc import Iterable, Iterator

from greenroom.assets.file_kinds import split_part
from greenroom.core.paths import joined_path

from .imports import Import, running_nodes

_LONGEST_PATH = 400
_HOLE = re.compile(r"\{[^{}]*\}|%[-+0-9.]*[sdif]")
_JOINS = ("Path", "path.join", "joinpath", "listdir", "scandir", "walk")


def project_modules(wanted: Import, script: str, starts: Iterable[str]) -> list[str]:
    """The files of the project that an import loads. `starts` are the folders of the scenes and of the project."""
    own, found = os.path.dirname(script), []
    for start in [joined_path(own, "../" * (wanted.level - 1) + ".")] if wanted.level else (own, *starts):
        parts = wanted.module.split(".") if wanted.module else []
        stems = ["/".join([start, *parts[:count]]) for count in range(bool(parts), len(parts) + 1)]
        stems += [f"{stems[-1]}/{name}" for name in wanted.names]
        found += [each for stem in stems for each in (f"{stem}.py", f"{stem}/__init__.py") if os.path.isfile(each)]
    return [each for each in found if each != script]


def paths_in(tree: ast.AST) -> Iterator[tuple[int, str]]:
    """The line of each expression that may be a path, and that path, with * for what only the running code knows."""
    inner: set[ast.AST] = set()
    for node, _ in running_nodes(tree):
        if isinstance(node, ast.expr) and node not in inner and (path := as_path(_written(node, inner))):
            yield node.lineno, path


def as_path(text: str) -> str:
    """The path in a text such as `tree.glb#Trunk` or `door.py:Door`, or "" if it does not look like one."""
    if len(text) > _LONGEST_PATH or not text.isprintable():
        return ""
    path = re.sub(r"\*+", "*", split_part(re.sub(r"(?<=\.py):[\w.]+$", "", text))[0].replace("\\", "/"))
    path = re.sub(r"^(\*/)+", "", re.sub("(?<=.)/+", "/", path))
    return path if re.search(r"\.\w+$|\w\.\*$|\w/", path) else ""


def _written(node: ast.expr, inner: set[ast.AST]) -> str:
    """What an expression spells. The parts that it is made of are added to `inner`."""
    match node:
        case ast.Constant(value=str(text)):
            return _HOLE.sub("*", text)
        case ast.JoinedStr(values=parts):
            glue = ""
        case ast.BinOp(op=ast.Add() | ast.Div() as sign):
            parts, glue = [node.left, node.right], "/" * isinstance(sign, ast.Div)
        case ast.Call(args=parts) if parts and ast.unparse(node.func).endswith(_JOINS):
            glue = "/"
        case _:
            return "*"
    inner.update(parts)
    text = glue.join(_written(each, inner) for each in parts)
    # A bare word that is joined into a path names a folder.
    return f"{text}/" if glue and re.search(r"(^|/)[^./*]+$", text) else text


def path_pattern(path: str) -> re.Pattern[str]:
    """Matches each file that a path may stand for, wherever it starts, and all that is in such a folder."""
    spelt = "[^/]*".join(map(re.escape, re.sub(r"^(\.*/)+", "", path).rstrip("/").split("*")))
    return re.compile(f"/{spelt}(/|$)")

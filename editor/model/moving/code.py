"""Finding the imports and paths in Python code that a move would break. The code is parsed, and never run."""

import ast
import os
import re
import warnings
from collections.abc import Iterator
from typing import cast

from greenroom.assets.file_kinds import split_part
from greenroom.core.errors import GreenroomError
from greenroom.core.files import read_file
from greenroom.core.paths import joined_path, plain_path

from .paths import Moves
from .references import mentions

_LONGEST_PATH = 400


class CodeCheck:
    def __init__(self, project: str, moves: Moves, moved: dict[str, str]) -> None:
        """`moved` lists every file and folder that moves."""
        self._project, self._moves = project, moves
        self._by_name: dict[str, list[str]] = {}
        for path in moved:
            self._by_name.setdefault(os.path.basename(path), []).append(path)
        self._names = moves.names and [name.removesuffix(b".py") for name in moves.names]

    def breaks(self, file: str, scenes: set[str]) -> list[tuple[int, str]]:
        """The number and text of each line that may stop working. `scenes` use the script, and move."""
        try:
            source = read_file(file)
            if not (scenes or self._moves.path(file) != file or mentions(source, self._names)):
                return []
            with warnings.catch_warnings(action="ignore"):
                tree = ast.parse(source)
        except (GreenroomError, SyntaxError, ValueError, RecursionError, MemoryError):
            return []
        # A script's paths start at its own folder or at its scene's, and so do its imports.
        starts = [(os.path.dirname(each), os.path.dirname(self._moves.path(each))) for each in (file, *sorted(scenes))]
        starts.append((self._project, self._moves.path(self._project)))
        numbers = {number for number, module, level in _imports(tree) if self._loses(module, level, starts)}
        numbers |= {number for number, text, is_joined in _texts(tree) if self._misses(text, is_joined, starts)}
        lines = source.splitlines()
        return [(number, lines[number - 1].decode(errors="replace").strip()[:120]) for number in sorted(numbers)]

    def _loses(self, module: str, level: int, starts: list[tuple[str, str]]) -> bool:
        stem = "../" * (level - 1) + module.replace(".", "/")
        starts = starts[:1] if level else starts
        for written in (f"{stem}/__init__.py", f"{stem}.py"):
            for old, _ in starts:
                if os.path.isfile(found := joined_path(old, written)):
                    return all(joined_path(new, written) != self._moves.path(found) for _, new in starts)
        return False

    def _misses(self, text: str, is_joined: bool, starts: list[tuple[str, str]]) -> bool:
        written = plain_path(split_part(re.sub(r"(?<=\.py):[\w.]+$", "", text))[0])
        if not (is_joined or re.search("[./]", written)) or not written.strip("./"):
            return False
        reached = [(found, new) for old, new in starts if os.path.exists(found := joined_path(old, written))]
        if reached:
            return any(joined_path(new, written) != self._moves.path(found) for found, new in reached[:2])
        # The path may start at a folder that only the running code knows.
        end = "/" + re.sub(r"^(\.*/)+", "", written).rstrip("/")
        return any(path.endswith(end) for path in self._by_name.get(os.path.basename(end), ()))


def _imports(tree: ast.AST) -> Iterator[tuple[int, str, int]]:
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from ((node.lineno, alias.name, 0) for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            inner = [".".join(filter(None, (node.module, alias.name))) for alias in node.names]
            yield from ((node.lineno, module, node.level) for module in filter(None, (node.module, *inner)))


def _texts(tree: ast.AST) -> Iterator[tuple[int, str, bool]]:
    """Each short string, and whether it is joined into a path, so that a bare word may name a folder."""
    for parent in ast.walk(tree):
        is_joined = (isinstance(parent, ast.BinOp) and isinstance(parent.op, ast.Div)) or (
            isinstance(parent, ast.Call) and ast.unparse(parent.func).endswith(("Path", "path.join", "listdir"))
        )
        for node in ast.iter_child_nodes(parent):
            text = node.value if isinstance(node, ast.Constant) else None
            if isinstance(text, str) and len(text) < _LONGEST_PATH and text.isprintable():
                # Of a pattern or a template, only the folder is known.
                is_open = isinstance(parent, ast.JoinedStr) and node is not parent.values[-1]
                known = re.split(r"[*{%]", f"{text}*" if is_open else text)
                yield (
                    cast(ast.Constant, node).lineno,
                    known[0][: known[0].rfind("/") + 1] if known[1:] else text,
                    is_joined,
                )

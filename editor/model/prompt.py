"""The interpreter behind the editor's Python prompt."""

import ast
import codeop
import io
import os
import re
import rlcompleter
import sys
import traceback
from contextlib import redirect_stderr, redirect_stdout
from importlib import import_module
from itertools import count, takewhile
from typing import Any

import numpy as np
from pyglm import glm

from greenroom.core.errors import InvalidTypeError
from greenroom.scene.internal import graph_of
from greenroom.scene.objects import GameObject

from .document import Document

_FILE = "<prompt>"
_INDEXED = re.compile(r"""(?<![\w.)\]])((?:[\w.]*\[(?:-?\d+|"[^"]*"|'[^']*')\])+)(\.[\w.]*)$""")
"""Matches text such as `selection[0].po`, which rlcompleter skips. It has no calls, so it is safe to evaluate."""


def is_unfinished(source: str) -> bool:
    """Whether more input is needed. As at Python's own prompt, a block continues until an empty line."""
    last_line = source.rpartition("\n")[2]
    try:
        if codeop.compile_command(source, _FILE, "exec") is None:
            return True
    except (SyntaxError, ValueError, OverflowError):
        return False
    in_block = hasattr(statements[-1], "body") if (statements := ast.parse(source).body) else False
    return in_block and last_line[:1].isspace() and bool(last_line.strip())


class Interpreter:
    """Runs prompt entries in one persistent namespace. `scene` and `selection` are rebound for each entry."""

    def __init__(self) -> None:
        package = import_module(__name__.partition(".")[0])
        self._names: dict[str, Any] = {"__name__": "__prompt__", "gr": package, "glm": glm, "np": np}

    def _turn_to(self, document: Document) -> None:
        self._names |= {"scene": document.scene, "selection": list(document.selection.objects)}

    def run(self, document: Document, source: str) -> tuple[str, str]:
        """Run an entry as one undo step, rolled back if it raises. Returns its output and its error text, if any."""
        self._turn_to(document)
        printed, stdin, before = io.StringIO(), sys.stdin, document.selection.objects
        # Reading from the terminal would block the editor.
        sys.stdin = io.StringIO()
        try:
            label = source.strip().partition("\n")[0][:60]
            with redirect_stdout(printed), redirect_stderr(printed), document.history.step(label):
                self._execute(source)
                self._take_selection(document, before)
        except BaseException as error:
            return printed.getvalue(), _described(error)
        finally:
            sys.stdin = stdin
        return printed.getvalue(), ""

    def _execute(self, source: str) -> None:
        module = ast.parse(source, _FILE)
        last = module.body[-1] if module.body else None
        if isinstance(last, ast.Expr):
            module.body.pop()
        exec(compile(module, _FILE, "exec"), self._names)
        if isinstance(last, ast.Expr):
            value = eval(compile(ast.Expression(last.value), _FILE, "eval"), self._names)
            if value is not None:
                self._names["_"] = value
                print(repr(value))

    def _take_selection(self, document: Document, before: list[GameObject]) -> None:
        value = self._names.get("selection", before)
        objects = [value] if isinstance(value, GameObject) else list(value or ())
        if objects == before:
            return
        if not all(isinstance(obj, GameObject) and graph_of(obj) is document.graph for obj in objects):
            raise InvalidTypeError("selection takes objects of this scene.")
        document.selection.set(objects)

    def complete(self, document: Document, text: str) -> tuple[str, list[str]]:
        """Complete the name at the end of `text`. Returns the text to append, and all the candidates."""
        self._turn_to(document)
        names, word = self._names, re.split(r"[^\w.]", text)[-1]
        if indexed := _INDEXED.search(text):
            try:
                names, word = {"_": eval(indexed[1], names)}, f"_{indexed[2]}"
            except Exception:
                return "", []
        completer = rlcompleter.Completer(names)
        ways = (
            [way or "" for way in takewhile(bool, (completer.complete(word, index) for index in count()))]
            if word
            else []
        )
        added = os.path.commonprefix(ways)[len(word) :]  # noqa: RUF071
        return added, [indexed[1] + way[1:] for way in ways] if indexed else ways


def _described(error: BaseException) -> str:
    """Format an error, with a line number from the typed code only."""
    frames = [frame for frame in traceback.extract_tb(error.__traceback__) if frame.filename == _FILE]
    place = f"Line {frames[-1].lineno}: " if frames and (frames[-1].lineno or 1) > 1 else ""
    if isinstance(error, SyntaxError):
        return "".join(traceback.format_exception_only(error)).rstrip()
    return f"{place}{type(error).__name__}: {error}"

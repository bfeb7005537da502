"""Reads a shader file: joins its includes, and finds its functions, uniforms and pragmas."""

from __future__ import annotations

import json
import os
import re
from bisect import bisect_left
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from importlib.resources import files
from typing import Any

from greenroom.core.constant import Constant
from greenroom.core.errors import FormatError, GreenroomError, NotFoundError, did_you_mean
from greenroom.core.paths import base_folder
from greenroom.scene.values import BUILTIN

from ..dependencies import Dependencies
from ..limits import read_asset
from .uniforms import Uniform, read_uniform

SHADER_SUFFIX = ".glsl"
MATERIAL_EXAMPLES = tuple([BUILTIN + name for name in ("toon", "outline", "wind", "water")])
EFFECT_EXAMPLES = tuple([BUILTIN + name for name in ("ink", "vignette")])
MOST_BYTES = 1 << 18
MOST_FILES = 64
MOST_IMAGES = 8

SIGNATURES = {
    "vertex": "void vertex(inout Vertex v)",
    "surface": "void surface(inout Surface s)",
    "light": "vec3 light(Surface s, vec3 to_light)",
    "hull": "void hull(inout Vertex v)",
    "effect": "vec4 effect(Pixel p)",
}
WORD = re.compile(r"\b[A-Za-z_]\w*")
_COMMENT = re.compile(r'"[^"\n]*"|//[^\n]*|/\*.*?(?:\*/|\Z)', re.DOTALL)
_INCLUDE = re.compile(r'\s*#\s*include\b\s*(?:"([^"]+)"\s*$)?')
_REACH = re.compile(r"^[ \t]*#[ \t]*pragma[ \t]+reach\b(.*)", re.MULTILINE)
_DIRECTIVE = re.compile(r"^[ \t]*#.*", re.MULTILINE)
_DROPPED = re.compile(r"\s*#\s*(version|line)\b")
_HEAD = re.compile(r"(\w+)\s+(\w+)\s*\(([^()]*)\)\s*\{")


@dataclass(eq=False)
class Shader(Constant):
    """One reading of a shader file. A file that is missing or wrong gives one with a `fault`."""

    path: str
    source: str = ""
    """Plain ASCII with no comments, includes or defaults."""
    origins: list[tuple[str, int]] = field(default_factory=list)
    """The file and the line number of each line of `source`."""
    uniforms: dict[str, Uniform] = field(default_factory=dict)
    functions: dict[str, list[tuple[int, int]]] = field(default_factory=dict)
    """Where each function's definitions lie in `source`."""
    reach: list[float | str] | None = None
    """Numbers and names of uniforms, whose product is the furthest that a vertex moves. None if it is not declared."""
    fault: str = ""

    def at_line(self, index: int, message: str) -> str:
        path, number = self.origins[min(max(index, 0), len(self.origins) - 1)]
        return f"{path}, line {number}: {message}"

    def at(self, offset: int, message: str) -> str:
        return self.at_line(self.source.count("\n", 0, offset), message)

    def words_used_by(self, *functions: str) -> set[str]:
        """Every name in these functions, in the directives, and in the functions that either use."""
        waiting, found = [*functions, *WORD.findall(" ".join(_DIRECTIVE.findall(self.source)))], set()
        while waiting:
            if (word := waiting.pop()) not in found:
                found.add(word)
                for start, end in self.functions.get(word, ()):
                    waiting += WORD.findall(self.source, start, end)
        return found

    @cached_property
    def reads_behind(self) -> bool:
        """Whether it shows what is behind it, as water does. Light then passes through it too."""
        return bool({"color_behind", "depth_behind"} & self.words_used_by(*self.functions) - self.functions.keys())

    def misuse(self, as_effect: bool) -> str:
        """Why it cannot be a material's shader or an effect's, or ""."""
        wanted = ["effect"] if as_effect else [name for name in SIGNATURES if name != "effect"]
        if self.fault or self.functions.keys() & wanted:
            return self.fault
        user = "An effect" if as_effect else "A material"
        return f"{self.path}, line 1: {user}'s shader needs {' or '.join(f'`{SIGNATURES[e]}`' for e in wanted)}."

    def refusals(self, given: Mapping[str, Any], *, unknown: bool = True) -> Iterator[str]:
        """What is wrong with these values of its uniforms. `unknown` counts the names that it does not have."""
        title = os.path.basename(self.path)
        for name, value in given.items():
            if name in self.uniforms and value is not None:
                try:
                    self.uniforms[name].field.field_type.check(value, name)
                except GreenroomError as error:
                    yield f"{title}: {error}"
            elif unknown and value is not None and not self.fault:
                yield f"{title} has no uniform {name!r}.{did_you_mean(name, self.uniforms)}"


def is_shader(path: str) -> bool:
    return path.lower().endswith(SHADER_SUFFIX)


def example_text(name: str) -> str:
    if name not in (known := MATERIAL_EXAMPLES + EFFECT_EXAMPLES):
        raise NotFoundError(f"There is no shader {name!r}.{did_you_mean(name, known)}")
    return files("greenroom.shaders").joinpath(f"examples/{name.removeprefix(BUILTIN)}.glsl").read_text("utf-8")


def read_shader(dependencies: Dependencies) -> Shader:
    shader = Shader(dependencies.model)
    try:
        reader = _Reader(shader, dependencies)
        reader.add(shader.path, _text(shader.path))
        reader.finish()
    except GreenroomError as error:
        shader.fault = str(error)
    return shader


def _text(path: str) -> str:
    if path.startswith(BUILTIN):
        return example_text(path)
    if not is_shader(path):
        raise FormatError(f"{path} is not a shader: its name must end in {SHADER_SUFFIX}.")
    data = read_asset(path, MOST_BYTES)
    text = data.decode(json.detect_encoding(data), "replace")
    return text.replace("\r\n", "\n").replace("\r", "\n").replace("\xa0", " ")


def blanked(text: str) -> str:
    """As much white space, with the same line breaks."""
    return "\n".join(" " * len(line) for line in text.split("\n"))


class _Reader:
    def __init__(self, shader: Shader, dependencies: Dependencies) -> None:
        self._shader, self._dependencies = shader, dependencies
        self._seen = {shader.path}
        self._lines: list[str] = []
        self._comments: list[str] = []

    def add(self, path: str, text: str) -> None:
        code = _COMMENT.sub(lambda found: found[0] if found[0][0] == '"' else blanked(found[0]), text)
        for number, (line, whole) in enumerate(zip(code.split("\n"), text.split("\n"), strict=True), 1):
            if include := _INCLUDE.match(line):
                self._include(path, number, include[1])
                continue
            if strange := re.search(r"[^\t -~]", line := line.rstrip()):
                raise FormatError(f"{path}, line {number}: GLSL allows {strange[0]!r} only in a comment.")
            self._lines.append("" if _DROPPED.match(line) else line)
            self._comments.append(whole[len(line) :].strip().removesuffix("*/").lstrip("/* \t"))
            self._shader.origins.append((path, number))

    def _include(self, path: str, number: int, written: str | None) -> None:
        try:
            if written is None:
                raise FormatError('Write an include as #include "file.glsl".')
            other = written if written.startswith(BUILTIN) else self._dependencies.path(written, base_folder(path))
            if other in self._seen:
                return
            if len(self._seen) == MOST_FILES:
                raise FormatError(f"A shader is made of {MOST_FILES} files at most.")
            self._seen.add(other)
            text = _text(other)
        except GreenroomError as error:
            raise FormatError(f"{path}, line {number}: {error}") from None
        self.add(other, text)

    def finish(self) -> None:
        shader = self._shader
        shader.source = source = "\n".join(self._lines)
        self._breaks = [found.start() for found in re.finditer("\n", source)]
        code, pieces, done = _DIRECTIVE.sub(lambda found: blanked(found[0]), source), [], 0
        for start, end in self._statements(code):
            statement = code[start:end]
            if head := _HEAD.match(statement):
                self._add_function(head, start, end)
            elif re.match(r"uniform\b", statement):
                pieces += [source[done:start], self._add_uniform(statement, start, end)]
                done = end
        shader.source = "".join([*pieces, source[done:]])
        if reach := _REACH.search(source):
            shader.reach = [self._factor(each.strip(), reach.start(1)) for each in reach[1].split("*")]

    def _statements(self, code: str) -> Iterator[tuple[int, int]]:
        """The span of each declaration and definition outside all braces."""
        start, opened = 0, []
        for mark in re.finditer("[{};]", code):
            if mark[0] == "{":
                opened.append(mark.start())
            elif mark[0] == "}":
                if not opened:
                    raise FormatError(self._shader.at(mark.start(), "This } closes nothing."))
                opened.pop()
            if not opened:
                yield mark.end() - len(code[start : mark.end()].lstrip()), mark.end()
                start = mark.end()
        if opened:
            raise FormatError(self._shader.at(opened[-1], "This { is never closed."))

    def _add_function(self, head: re.Match[str], start: int, end: int) -> None:
        if wanted := _HEAD.match(f"{SIGNATURES.get(head[2], '')}{{"):
            types = [
                (found[1], [[e for e in part.split()[:-1] if e not in ("in", "const")] for part in found[3].split(",")])
                for found in (head, wanted)
            ]
            if types[0] != types[1]:
                raise FormatError(self._shader.at(start, f"Declare this function as `{SIGNATURES[head[2]]}`."))
        self._shader.functions.setdefault(head[2], []).append((start, end))

    def _add_uniform(self, statement: str, start: int, end: int) -> str:
        """Returns what takes the statement's place, which has the same length and number of lines."""
        first, last = bisect_left(self._breaks, start), bisect_left(self._breaks, end)
        above = self._comments[first - 1] if first and not self._lines[first - 1] else ""
        try:
            uniform = read_uniform(statement, self._comments[last] or above)
        except GreenroomError as error:
            raise FormatError(self._shader.at(start, str(error))) from None
        self._shader.uniforms[uniform.field.name] = uniform
        if sum(each.glsl_type == "sampler2D" for each in self._shader.uniforms.values()) > MOST_IMAGES:
            raise FormatError(self._shader.at(start, f"A shader has {MOST_IMAGES} images at most."))
        head, equals, default = statement[:-1].partition("=")
        return f"{head}{blanked(equals + default)};"

    def _factor(self, word: str, offset: int) -> float | str:
        if word in self._shader.uniforms and self._shader.uniforms[word].glsl_type in ("float", "int"):
            return word
        if re.fullmatch(r"\d+\.?\d*|\.\d+", word):
            return float(word)
        message = "A reach is a product of numbers and of float uniforms, such as `#pragma reach 2 * height`."
        raise FormatError(self._shader.at(offset, message))

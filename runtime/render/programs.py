"""Loads and compiles GLSL from the shaders folder, and assigns the shared uniform blocks and texture units."""

import re
from collections.abc import Iterable
from importlib.resources import files
from typing import Any

import moderngl
import numpy as np

from greenroom.core.errors import GraphicsError

BLOCKS = {
    "Eye": 1,
    "Lights": 2,
    "Shadows": 3,
    "Material": 4,
    "Lights2D": 5,
    "Probes": 15,
    "Peeling": 11,
    "Reflections": 12,
}
UNITS = {
    "u_environment": 11,
    "u_split_sum": 12,
    "u_shadow_atlas": 13,
    "u_surfaces": 14,
    "u_probe_table": 22,
    "u_probe_maps": 23,
    "u_behind": 26,
    "u_peeled": 27,
    "u_reflections": 28,
    "u_occlusion": 29,
}
"""Shared texture units. Units 0 to 10 are free for passes. moderngl uploads through the last, which may be 15."""

_INCLUDE = re.compile(r'^#include "(.+)"$', re.MULTILINE)
_VERSION = "#version 330 core\n"


def shader_source(name: str | tuple[str, ...], defines: Iterable[str] = ()) -> str:
    """The source of a file, or of several in a row, with each include expanded once and the defines at the top."""
    seen: set[str] = set()

    def expand(path: str) -> str:
        if path in seen:
            return ""
        seen.add(path)
        text = files("greenroom.shaders").joinpath(path).read_text("utf-8")
        return _INCLUDE.sub(lambda match: expand(match[1]), text)

    text = "".join(map(expand, (name,) if isinstance(name, str) else name))
    return _VERSION + "".join(f"#define {each}\n" for each in defines) + text.replace(_VERSION, "")


def compile_program(ctx: moderngl.Context, vertex: str, fragment: str, defines: tuple[str, ...]) -> moderngl.Program:
    """With the define WIDE, the geometry shader that is named like the vertex shader runs between the two."""
    geometry = shader_source(vertex.replace(".vert", ".geom"), defines) if "WIDE" in defines else None
    try:
        program = ctx.program(shader_source(vertex, defines), shader_source(fragment, defines), geometry)
    except moderngl.Error as error:
        raise GraphicsError(f"The graphics driver refused {vertex} with {fragment}: {error}") from error
    assign_bindings(program)
    return program


def assign_bindings(program: moderngl.Program) -> None:
    for name, binding in BLOCKS.items():
        if isinstance(block := program.get(name, None), moderngl.UniformBlock):
            block.binding = binding
    set_uniforms(program, **UNITS)


def id_words(identity: int) -> tuple[int, int]:
    """An object's id as the uvec2 that include/output.glsl takes."""
    return identity & 0xFFFFFFFF, identity >> 32


def set_uniforms(program: moderngl.Program, **values: Any) -> None:
    """Set uniforms, skipping any that the compiler optimized out. Pass matrices and arrays as bytes."""
    for name, value in values.items():
        if isinstance(uniform := program.get(name, None), moderngl.Uniform):
            if isinstance(value, bytes):
                uniform.write(value)
                continue
            try:
                uniform.value = value
            except OverflowError:
                # Newer Pythons refuse to pack a number that is too large for float32.
                uniform.value = np.clip(value, -3e38, 3e38).tolist()

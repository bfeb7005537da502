"""The programs of users' shaders on one GL context, and the last version of each shader that compiled."""

from __future__ import annotations

import math
from collections.abc import Hashable
from typing import TYPE_CHECKING, NamedTuple
from weakref import WeakSet

import moderngl

from greenroom.assets.cache import Assets
from greenroom.assets.shaders.shader import Shader
from greenroom.core.errors import ShaderError

from ..graphics import Graphics
from ..programs import assign_bindings, set_uniforms, shader_source
from ..render_context import CELL, FURTHEST_CELL, RenderContext
from .assembly import INTERFACE, Assembly

if TYPE_CHECKING:
    from .values import Values

_FIRST_IMAGE_UNIT = 36
_CELLS_IN_A_TILE = 64
"""As in custom/interface.glsl."""


class Stages(NamedTuple):
    vertex: tuple[str, ...]
    fragment: tuple[str, ...]


_Key = tuple[str, Stages, tuple[str, ...]]
_VERTEX = ("mesh.vert", INTERFACE, "custom/vertex.glsl")
PICTURE = Stages(_VERTEX, ("mesh.frag", INTERFACE, "custom/fragment.glsl"))
SHADOW = Stages(_VERTEX, ("mesh_shadow.frag",))
CUT_SHADOW = Stages(_VERTEX, ("custom/shadow.frag", INTERFACE))
HULL = Stages(_VERTEX, ("custom/hull.frag",))
EFFECT = Stages(("fullscreen.vert",), ("custom/effect.frag", INTERFACE))


def defines_of(shader: Shader) -> tuple[str, ...]:
    """Those of a material's shader, in every stage."""
    found = [f"CUSTOM_{name.upper()}" for name in ("vertex", "surface", "light") if name in shader.functions]
    return "CUSTOM", *found, *["CUSTOM_BEHIND"] * shader.reads_behind


class Program:
    """A linked program. It uploads only the uniforms that differ from those of its last draw."""

    def __init__(self, linked: moderngl.Program, shader: Shader, assembly: Assembly) -> None:
        self.linked = linked
        self._names = {name: assembly.name(name) for name in shader.uniforms}
        self._frame: Hashable = None
        self._numbers: dict[str, object] = {}
        images = [name for name, each in shader.uniforms.items() if each.glsl_type == "sampler2D"]
        self._units = {name: unit for unit, name in enumerate(images, _FIRST_IMAGE_UNIT)}
        assign_bindings(linked)
        set_uniforms(linked, **{self._names[n]: unit for n, unit in self._units.items()})

    def use(self, context: RenderContext, time: float, values: Values) -> None:
        view = context.view
        if self._frame != (frame := (time, view.size, *view.position)):
            self._frame = frame
            cell = [math.floor(min(max(part / CELL + 0.5, -FURTHEST_CELL), FURTHEST_CELL)) for part in view.position]
            set_uniforms(
                self.linked,
                user_TIME=time,
                user_RESOLUTION=view.size,
                u_camera_cell=tuple(cell),
                u_camera_within_cell=tuple([a - b * CELL for a, b in zip(view.position, cell, strict=True)]),
                u_tile_cell=tuple([round(part / _CELLS_IN_A_TILE) * _CELLS_IN_A_TILE for part in cell]),
            )
        if values.numbers is not self._numbers:
            former, self._numbers = self._numbers, values.numbers
            set_uniforms(self.linked, **{self._names[n]: v for n, v in values.numbers.items() if former.get(n) != v})
        for name, texture in values.images.items():
            texture.use(self._units[name])

    def release(self) -> None:
        self.linked.release()


class Library:
    def __init__(self, graphics: Graphics) -> None:
        self._graphics, self._ctx = graphics, graphics.ctx
        self._programs: dict[_Key, Program] = {}
        self._logs: dict[_Key, str] = {}
        self._users: dict[str, WeakSet[Shader]] = {}
        """By source. Whatever draws with a program holds one of these."""
        self._last_good: dict[tuple[str, bool], Shader] = {}

    @staticmethod
    def of(graphics: Graphics) -> Library:
        return graphics.resources.shared(Library, lambda: Library(graphics))

    def usable(self, assets: Assets, path: str, *, as_effect: bool = False) -> tuple[Shader | None, str]:
        """The shader to draw with and, if that is not the file as it is now, the reason."""
        shader = assets.shader(path)
        if not (fault := shader.misuse(as_effect)):
            try:
                if as_effect:
                    self.program(shader, EFFECT, ())
                else:
                    hull = ("CUSTOM_HULL",) * ("hull" in shader.functions)
                    self.program(shader, PICTURE, (*defines_of(shader), *hull, "NO_LIGHT"))
                self._last_good[path, as_effect] = shader
            except ShaderError as error:
                assets.note(path, fault := str(error))
        return self._last_good.get((path, as_effect)), fault

    def program(self, shader: Shader, stages: Stages, defines: tuple[str, ...]) -> Program:
        if shader.source not in self._users:
            self._release_unused()
        self._users.setdefault(shader.source, WeakSet()).add(shader)
        if (key := (shader.source, stages, defines)) not in self._programs:
            assembly = Assembly(shader, *stages, defines)
            geometry = shader_source("mesh.geom", defines) if "WIDE" in defines else None
            if key not in self._logs:
                try:
                    linked = self._ctx.program(assembly.vertex, assembly.fragment, geometry)
                    self._programs[key] = Program(linked, shader, assembly)
                except moderngl.Error as error:
                    self._logs[key] = str(error)
            if key in self._logs:
                raise ShaderError(assembly.fault(self._logs[key]))
        return self._programs[key]

    def _release_unused(self) -> None:
        self._users = {source: users for source, users in self._users.items() if users}
        self._logs = {key: log for key, log in self._logs.items() if key[0] in self._users}
        for key in [key for key in self._programs if key[0] not in self._users]:
            # `Graphics.fill` keeps a vertex array by the program's number, which OpenGL will give to another.
            if (array := ("fill", self._programs[key].linked.glo)) in self._graphics.shared_objects:
                self._graphics.resources.drop(array)
            self._programs.pop(key).release()

    def release(self) -> None:
        for program in self._programs.values():
            program.release()

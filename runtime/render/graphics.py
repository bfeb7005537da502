"""What all the scenes and views on one GL context share, and who frees it."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Hashable
from typing import Any, Protocol, TypeVar

import moderngl

from greenroom.assets.image import Image

from .options import PRESETS, Preset, Quality
from .programs import compile_program
from .textures import Sampling, upload_image

_SOFTWARE_RENDERERS = ("llvmpipe", "softpipe", "swiftshader", "software", "basic render")


class Releasable(Protocol):
    def release(self) -> None: ...


R = TypeVar("R", bound=Releasable)


class Graphics:
    """The context must be current whenever this, or anything made from it, is used."""

    def __init__(self, ctx: moderngl.Context) -> None:
        self.ctx = ctx
        self.software = any(name in ctx.info["GL_RENDERER"].lower() for name in _SOFTWARE_RENDERERS)
        self.largest_texture = int(ctx.info["GL_MAX_TEXTURE_SIZE"])
        self.shared_objects: dict[Hashable, Any] = {}
        self.user_counts: Counter[Hashable] = Counter()
        self.resources = Resources(self)
        """What lasts as long as this does."""
        if ctx.screen is None and ctx.extra is None:
            # moderngl keeps binding the last framebuffer again, so one must last as long as the context.
            ctx.extra = ctx.framebuffer([ctx.renderbuffer((1, 1))])

    def preset(self, quality: Quality) -> Preset:
        return PRESETS[("low" if self.software else "high") if quality == "auto" else quality]

    def program(self, vertex: str, fragment: str, *defines: str) -> moderngl.Program:
        """Two files of the shaders folder, compiled when first asked for."""
        key = (vertex, fragment, defines)
        return self.resources.shared(key, lambda: compile_program(self.ctx, *key))

    def fill(self, program: moderngl.Program) -> None:
        """Cover the viewport, with a program whose vertex shader is fullscreen.vert."""
        self.resources.shared(("fill", program.glo), lambda: self.ctx.vertex_array(program, [])).render(vertices=3)

    def rest(self) -> None:
        """Leave GL as it starts out, with none of our framebuffers bound."""
        self.ctx.enable_only(moderngl.NOTHING)
        self.ctx.blend_func = moderngl.SRC_ALPHA, moderngl.ONE_MINUS_SRC_ALPHA
        self.ctx.depth_func, self.ctx.front_face, self.ctx.cull_face = "<", "ccw", "back"
        self.ctx.wireframe = False
        self.ctx.polygon_offset = (0.0, 0.0)
        (self.ctx.screen or self.ctx.extra).use()

    def release(self) -> None:
        """Free what is shared. Release the pipelines and targets first."""
        self.resources.release()


class Resources:
    """GL objects that are freed together. A shared one lasts until the last of its users is released."""

    def __init__(self, graphics: Graphics) -> None:
        self._graphics = graphics
        self._owned: dict[int, Releasable] = {}
        self._borrowed: dict[Hashable, Any] = {}

    def own(self, thing: R) -> R:
        self._owned[id(thing)] = thing
        return thing

    def part(self) -> Resources:
        """For a user that drops shared objects, which must not take them from another user of these resources."""
        return self.own(Resources(self._graphics))

    def free(self, thing: Releasable) -> None:
        """Release something that is owned, ahead of the rest."""
        self._owned.pop(id(thing)).release()

    def shared(self, key: Hashable, make: Callable[[], R]) -> R:
        """The context's one object for `key`, made if nobody has it yet."""
        if key not in self._borrowed:
            everyones = self._graphics.shared_objects
            if key not in everyones:
                everyones[key] = make()
            self._borrowed[key] = everyones[key]
            self._graphics.user_counts[key] += 1
        found: R = self._borrowed[key]
        return found

    def drop(self, key: Hashable) -> None:
        """Stop using a shared object."""
        thing, users = self._borrowed.pop(key), self._graphics.user_counts
        users[key] -= 1
        if not users[key]:
            del users[key], self._graphics.shared_objects[key]
            thing.release()

    def texture(self, image: Image | None, **sampling: Any) -> moderngl.Texture:
        """An image with (0, 0) at its top left, by the fields of Sampling. A missing one is a placeholder."""
        how = Sampling(**sampling)
        return self.shared((image, how), lambda: upload_image(self._graphics.ctx, image, how))

    def release(self) -> None:
        for thing in self._owned.values():
            thing.release()
        self._owned.clear()
        for key in list(self._borrowed):
            self.drop(key)

"""GPU resources shared by all scenes and views on one GL context, and their ownership."""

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
    """A GL context and its shared resources. The context must be current whenever any of them is used."""

    def __init__(self, ctx: moderngl.Context) -> None:
        self.ctx = ctx
        self.software = any(name in ctx.info["GL_RENDERER"].lower() for name in _SOFTWARE_RENDERERS)
        self.defines: tuple[str, ...] = () if self.software else ("BRANCHES",)
        """For lit programs. A GPU skips the side of an `if` that no pixel takes, where software runs both."""
        self.largest_texture = int(ctx.info["GL_MAX_TEXTURE_SIZE"])
        self.shared_objects: dict[Hashable, Any] = {}
        self.user_counts: Counter[Hashable] = Counter()
        self.resources = Resources(self)
        """Resources that live as long as this Graphics."""
        if ctx.screen is None and ctx.extra is None:
            # moderngl keeps rebinding the last used framebuffer, so one must live as long as the context.
            ctx.extra = ctx.framebuffer([ctx.renderbuffer((1, 1))])

    def preset(self, quality: Quality) -> Preset:
        return PRESETS[("low" if self.software else "high") if quality == "auto" else quality]

    def program(self, vertex: str, fragment: str, *defines: str) -> moderngl.Program:
        """The program for two files in the shaders folder, compiled on first use."""
        key = (vertex, fragment, defines)
        return self.resources.shared(key, lambda: compile_program(self.ctx, *key))

    def fill(self, program: moderngl.Program) -> None:
        """Draw a full-screen triangle. The program's vertex shader must be fullscreen.vert."""
        self.resources.shared(("fill", program.glo), lambda: self.ctx.vertex_array(program, [])).render(vertices=3)

    def rest(self) -> None:
        """Reset the GL state to its defaults, and bind the default framebuffer."""
        self.ctx.enable_only(moderngl.NOTHING)
        self.ctx.blend_func = moderngl.SRC_ALPHA, moderngl.ONE_MINUS_SRC_ALPHA
        self.ctx.depth_func, self.ctx.front_face, self.ctx.cull_face = "<", "ccw", "back"
        self.ctx.wireframe = False
        self.ctx.polygon_offset = (0.0, 0.0)
        (self.ctx.screen or self.ctx.extra).use()

    def release(self) -> None:
        """Free the shared resources. Release the pipelines and targets first."""
        self.resources.release()


class Resources:
    """A set of GL objects that are freed together. Shared objects are reference counted."""

    def __init__(self, graphics: Graphics) -> None:
        self._graphics = graphics
        self._owned: dict[int, Releasable] = {}
        self._borrowed: dict[Hashable, Any] = {}

    def own(self, thing: R) -> R:
        self._owned[id(thing)] = thing
        return thing

    def part(self) -> Resources:
        """Create a child set with its own references, so that dropping a shared object there affects no other user."""
        return self.own(Resources(self._graphics))

    def free(self, thing: Releasable) -> None:
        """Release one owned object early."""
        self._owned.pop(id(thing)).release()

    def shared(self, key: Hashable, make: Callable[[], R]) -> R:
        """The context-wide object for `key`, created with `make` on first use."""
        if key not in self._borrowed:
            everyones = self._graphics.shared_objects
            if key not in everyones:
                everyones[key] = make()
            self._borrowed[key] = everyones[key]
            self._graphics.user_counts[key] += 1
        found: R = self._borrowed[key]
        return found

    def drop(self, key: Hashable) -> None:
        """Drop the reference to a shared object, and release it if that was the last."""
        thing, users = self._borrowed.pop(key), self._graphics.user_counts
        users[key] -= 1
        if not users[key]:
            del users[key], self._graphics.shared_objects[key]
            thing.release()

    def texture(self, image: Image | None, **sampling: Any) -> moderngl.Texture:
        """The shared texture of an image, with (0, 0) at its top left. A missing image gives the placeholder.

        `sampling` takes the fields of Sampling.
        """
        how = Sampling(**sampling)
        return self.shared((image, how), lambda: upload_image(self._graphics.ctx, image, how))

    def release(self) -> None:
        for thing in self._owned.values():
            thing.release()
        self._owned.clear()
        for key in list(self._borrowed):
            self.drop(key)

"""The textures that one view is drawn into."""

from collections.abc import Callable, Hashable
from typing import Any, TypeVar

import moderngl
import numpy as np
from numpy.typing import NDArray

from greenroom.core.errors import InvalidValueError

from .graphics import Graphics, Resources
from .options import Ids
from .programs import UNITS
from .surface import Surface
from .textures import blank_texture

T = TypeVar("T")
_PLANES = ((4, "f1"), (2, "u4"), (1, "u4"), (1, "u4"))
"""The outputs of planes.frag."""


class Target:
    """A render target. Its textures are bottom row first, and are recreated when the size changes."""

    color: moderngl.Texture
    """The finished picture: sRGB, with premultiplied alpha."""
    depth: moderngl.Texture
    """GL's depth buffer, from 0 to 1."""
    selection: moderngl.Texture
    """1 where a selected object is seen."""
    light: moderngl.Texture
    """Linear HDR colour, after exposure and before tone mapping."""
    plain: moderngl.Texture
    """In red, the fraction of each pixel that bypasses tone mapping. Then that of include/ambient_share.glsl."""
    surfaces: moderngl.Texture
    """Packed ids, depth and normals. See Surface."""
    framebuffer: moderngl.Framebuffer
    """`color` and `depth`, for drawing over the finished picture."""
    scene_framebuffer: moderngl.Framebuffer
    light_framebuffer: moderngl.Framebuffer
    """The scene's framebuffer without `surfaces`, which can then be read."""
    selection_framebuffer: moderngl.Framebuffer

    def __init__(self, graphics: Graphics) -> None:
        self._graphics = graphics
        self.resources = Resources(graphics)
        self.size = (0, 0)
        self.resize((1, 1))

    def resize(self, size: tuple[int, int]) -> None:
        if size == self.size:
            return
        ctx, own, largest = self._graphics.ctx, self.resources.own, self._graphics.largest_texture
        if not 1 <= min(size) <= max(size) <= largest:
            raise InvalidValueError(f"A picture's sides must be from 1 to {largest} pixels, not {size}.")
        self.release()
        self.size = size
        self.color = own(blank_texture(ctx, size, 4, "f1", smooth=True))
        self.selection = own(blank_texture(ctx, size, 1, "f1"))
        self.light = own(blank_texture(ctx, size, 4, "f2", smooth=True))
        self.plain = own(blank_texture(ctx, size, 4, "f1"))
        self.surfaces = own(blank_texture(ctx, size, 4, "u4"))
        self.depth = own(ctx.depth_texture(size))
        self.depth.compare_func = ""
        self.depth.filter = (moderngl.NEAREST, moderngl.NEAREST)
        self.depth.repeat_x = self.depth.repeat_y = False
        self.framebuffer = own(ctx.framebuffer([self.color], self.depth))
        self.scene_framebuffer = own(ctx.framebuffer([self.light, self.plain, self.surfaces], self.depth))
        self.light_framebuffer = own(ctx.framebuffer([self.light, self.plain], self.depth))
        self.selection_framebuffer = own(ctx.framebuffer([self.selection]))
        self.selection_framebuffer.clear()
        self.marked: Ids = frozenset()
        """The ids that `selection` was last drawn for."""
        self._planes: moderngl.Framebuffer | None = None
        self._scratch: dict[tuple[int, str], tuple[moderngl.Texture, moderngl.Framebuffer]] = {}
        self._kept: dict[Hashable, Any] = {}

    def kept(self, key: Hashable, make: Callable[[], T]) -> T:
        """Something that is made once for each size. Its GL objects belong in `resources`."""
        if key not in self._kept:
            self._kept[key] = make()
        found: T = self._kept[key]
        return found

    def scratch(self, halvings: int, dtype: str) -> tuple[moderngl.Texture, moderngl.Framebuffer]:
        """A temporary texture and framebuffer for an effect, at the target's size halved `halvings` times."""
        if (halvings, dtype) not in self._scratch:
            ctx, own = self._graphics.ctx, self.resources.own
            size = max(self.size[0] >> halvings, 1), max(self.size[1] >> halvings, 1)
            texture = own(blank_texture(ctx, size, 4, dtype, smooth=True))
            self._scratch[halvings, dtype] = texture, own(ctx.framebuffer([texture]))
        return self._scratch[halvings, dtype]

    def show(self, framebuffer: moderngl.Framebuffer) -> None:
        """Stretch the picture over a framebuffer's viewport."""
        framebuffer.use()
        self._graphics.ctx.enable_only(moderngl.NOTHING)
        self.color.use(0)
        self._graphics.fill(self._graphics.program("fullscreen.vert", "copy.frag"))

    def read_color(self) -> NDArray[np.uint8]:
        """(height, width, 4), top row first."""
        return self._read_color(self._take_apart())

    def read_surface(self, x: int, y: int, width: int = 1, height: int = 1) -> Surface:
        """Read back a rectangle, clipped to the target. `x` and `y` are its top left pixel."""
        left, top = max(x, 0), max(y, 0)
        right, bottom = min(x + width, self.size[0]), min(y + height, self.size[1])
        return _read_surface(self._take_apart(), (left, top, max(right - left, 0), max(bottom - top, 0)))

    def read(self) -> tuple[NDArray[np.uint8], Surface]:
        """The colours and the surface of the whole picture."""
        planes = self._take_apart()
        return self._read_color(planes), _read_surface(planes, (0, 0, *self.size))

    def _take_apart(self) -> moderngl.Framebuffer:
        graphics, own = self._graphics, self.resources.own
        if self._planes is None:
            buffers = [own(graphics.ctx.renderbuffer(self.size, count, dtype=dtype)) for count, dtype in _PLANES]
            self._planes = own(graphics.ctx.framebuffer(buffers))
        self._planes.use()
        graphics.ctx.enable_only(moderngl.NOTHING)
        self.color.use(0)
        self.surfaces.use(UNITS["u_surfaces"])
        graphics.fill(graphics.program("fullscreen.vert", "planes.frag"))
        graphics.rest()
        return self._planes

    def _read_color(self, planes: moderngl.Framebuffer) -> NDArray[np.uint8]:
        pixels = np.empty((self.size[1], self.size[0], 4), np.uint8)
        planes.read_into(pixels, components=4)
        return pixels

    def release(self) -> None:
        self._graphics.rest()
        self.resources.release()


def _read_surface(planes: moderngl.Framebuffer, box: tuple[int, int, int, int]) -> Surface:
    shape = box[3], box[2]
    ids, depth, normals = np.empty(shape, np.int64), np.empty(shape, np.float32), np.empty((*shape, 2), np.int16)
    for attachment, array in enumerate((ids, depth, normals) if ids.size else (), 1):
        planes.read_into(array, box, _PLANES[attachment][0], attachment, dtype="u4")
    return Surface(ids, depth, normals)

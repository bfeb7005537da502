"""The sky: the background and the image-based lighting."""

from __future__ import annotations

from collections.abc import Hashable
from functools import cached_property
from typing import NamedTuple

import moderngl
import numpy as np

from greenroom.assets.cache import Assets
from greenroom.assets.color import linear_color, to_linear
from greenroom.assets.hdr import read_hdr
from greenroom.components.daylight import Daylight
from greenroom.components.environment import Environment
from greenroom.core.errors import GreenroomError
from greenroom.scene.columns import Floats
from greenroom.scene.graph import Graph
from greenroom.scene.internal import origin_of

from .graphics import Graphics, Resources
from .prefilter import Panorama, blurred_by_roughness, polar_angles, resized, split_sum
from .programs import UNITS, set_uniforms
from .render_context import RenderContext
from .sun_sky import SunSkyTextures

_LARGEST_HALF_FLOAT = 65000.0
_BACKGROUND_ROWS = 2048


class SkySource(NamedTuple):
    """The sky's light, for the CPU."""

    radiance: Daylight | Panorama
    key: object
    """Equal for equal radiance."""
    turn: float
    intensity: float


class SkyTextures:
    def __init__(self, ctx: moderngl.Context, panorama: Panorama, lighting_size: tuple[int, int]) -> None:
        self._ctx, self._lighting_size = ctx, lighting_size
        self.panorama = panorama
        rows, columns = panorama.shape[:2]
        shown = resized(panorama, min(rows, _BACKGROUND_ROWS), min(columns, _BACKGROUND_ROWS * 2))
        self.background = ctx.texture((shown.shape[1], shown.shape[0]), 4, _half_floats(shown), dtype="f2")
        self.background.repeat_y = False

    @cached_property
    def lighting(self) -> moderngl.Texture3D:
        rows, columns = self._lighting_size
        levels = blurred_by_roughness(self.panorama, rows, columns)
        texture = self._ctx.texture3d((columns, rows, len(levels)), 4, _half_floats(levels), dtype="f2")
        texture.repeat_y = texture.repeat_z = False
        return texture

    def release(self) -> None:
        self.background.release()
        if "lighting" in vars(self):
            self.lighting.release()


class Sky:
    def __init__(self, graphics: Graphics, resources: Resources, graph: Graph, assets: Assets) -> None:
        self._graphics, self._resources, self._assets = graphics, resources, assets
        self._table = graph.tables.of(Environment)
        self._default = Environment()
        self._key: Hashable = None

    def environment(self) -> Environment:
        """The active Environment, preferring the scene's own to one in a prefab instance. With none, the defaults."""
        usable = [each for each in self._table if each.enabled and each.object.active_in_hierarchy]
        return min(usable, key=lambda each: (origin_of(each.object) is not None, each.object.id), default=self._default)

    def bind(self, context: RenderContext) -> None:
        self._textures(context).lighting.use(UNITS["u_environment"])
        self._graphics.resources.shared(split_sum, self._response).use(UNITS["u_split_sum"])

    def draw(self, context: RenderContext, sun: Floats) -> None:
        """Draw the background where there is no object. `sun` holds the direction to the sun and its colour."""
        environment, options = context.environment, context.options
        if environment.background == "sky" and options.mode == "lit" and not options.transparent:
            daylight = context.daylight
            program = self._graphics.program("fullscreen.vert", "background.frag", "SKY", *["HEAVENS"] * bool(daylight))
            self._textures(context).background.use(0)
            set_uniforms(
                program,
                u_strength=environment.intensity * environment.exposure,
                u_turn=context.sky_turn,
                u_to_sun=tuple(sun[0]),
                u_sun_color=(0, 0, 0) if environment.hdr else tuple(sun[1]),
            )
            if daylight:
                set_uniforms(
                    program, u_to_sun=daylight.to_sun, u_sun_color=tuple(daylight.disc), u_night=daylight.night
                )
        else:
            program = self._graphics.program("fullscreen.vert", "background.frag")
            color = (0, 0, 0, 0) if options.transparent else (*linear_color(environment.background_color), 1)
            set_uniforms(program, u_color=color)
        context.fill(program)

    def source(self, context: RenderContext) -> SkySource:
        textures = self._textures(context)
        radiance = textures.panorama if isinstance(textures, SkyTextures) else context.daylight
        assert radiance is not None
        key = context.daylight or (self._key, self._assets.version_of(context.environment.hdr))
        return SkySource(radiance, key, context.sky_turn, context.environment.intensity)

    def _textures(self, context: RenderContext) -> SkyTextures | SunSkyTextures:
        ctx, environment = self._graphics.ctx, context.environment
        if context.daylight:
            textures = self._resources.shared((SunSkyTextures, id(self)), lambda: SunSkyTextures(ctx))
            textures.paint(context.daylight)
            return textures
        try:
            picture = self._assets.load(environment.hdr, read_hdr) if environment.hdr else None
        except GreenroomError:
            picture = None
        colors = environment.sky_color, environment.horizon_color, environment.ground_color
        # SkyTextures keeps the image alive, so its id() cannot be reused while the key exists.
        key = (SkyTextures, colors if picture is None else id(picture))
        if self._key not in (key, None):
            self._resources.drop(self._key)
        self._key = key
        if picture is None:
            return self._resources.shared(key, lambda: SkyTextures(ctx, _gradient(*colors), (32, 1)))
        return self._resources.shared(key, lambda: SkyTextures(ctx, picture, (256, 512)))

    def _response(self) -> moderngl.Texture:
        table = split_sum()
        texture = self._graphics.ctx.texture((table.shape[1], table.shape[0]), 2, table, dtype="f2")
        texture.repeat_x = texture.repeat_y = False
        return texture


def _gradient(*colors: tuple[float, ...]) -> Panorama:
    sky, horizon, ground = to_linear(colors)
    height = np.cos(polar_angles(512))[:, None, None]
    haze = (1 - np.abs(height)) ** np.where(height > 0, 5, 7)
    return np.asarray(np.where(height > 0, sky, ground) * (1 - haze) + horizon * haze, np.float32)


def _half_floats(colors: Panorama) -> bytes:
    padded = np.ones((*colors.shape[:-1], 4), np.float16)
    padded[..., :3] = np.minimum(colors, _LARGEST_HALF_FLOAT)
    return padded.tobytes()

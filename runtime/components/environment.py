import math
from typing import Literal, get_args

from pyglm import glm

from greenroom.scene.component import Component
from greenroom.scene.field_types import Asset, ChoiceType, OpaqueColor
from greenroom.scene.fields import field
from greenroom.scene.graph import Graph
from greenroom.scene.internal import graph_of
from greenroom.scene.objects import GameObject

from .daylight import STAND_IN_BACK, Daylight, find_sun
from .light3d import Light3D

ToneMapping = Literal["neutral", "aces", "agx", "reinhard", "none"]
_OCCLUDED = {"ambient_occlusion": (True,)}
_NO_PICTURE = {"hdr": ("",)}
_GRADIENT = _NO_PICTURE | {"sky": ("painted",)}
TimeOfDay = Literal["noon", "afternoon", "evening", "sunset", "dusk", "night"]
SUN_ELEVATIONS = dict(zip(get_args(TimeOfDay), (65, 32, 12, 3, -5, -28), strict=True))


class Environment(Component):
    """The sky, ambient light, fog and post-processing settings. A scene without one uses these defaults."""

    __slots__ = ()

    hdr: Asset = field("", accepts="hdr", help="An equirectangular .hdr or .exr picture, in place of the sky.")
    sky: Literal["painted", "sun"] = field(
        "painted", help="Your own colours, or those of the hour that the sun's height gives.", when=_NO_PICTURE
    )
    sky_color: OpaqueColor = field((0.53, 0.62, 0.76), help="Straight up.", when=_GRADIENT)
    horizon_color: OpaqueColor = field((0.8, 0.82, 0.85), help="Where sky and ground meet.", when=_GRADIENT)
    ground_color: OpaqueColor = field((0.42, 0.42, 0.43), help="Below the horizon.", when=_NO_PICTURE)
    intensity: float = field(1.0, min=0, max=1e9, help="Multiplies the sky and the light it gives.")
    rotation: float = field(0.0, unit="°", help="Turns the sky's picture about the vertical.")
    indirect_light: bool = field(False, help="Walls block the sky, and light bounces off what stays still.")
    ambient_occlusion: bool = field(False, help="Darkens the sky's light in corners and under things.")
    occlusion_radius: float = field(
        1.0, min=0.001, max=1e4, unit="m", help="How far from a surface things still shade it.", when=_OCCLUDED
    )
    occlusion_strength: float = field(1.0, min=0, max=4, help="Above 1, corners are darker than life.", when=_OCCLUDED)
    background: Literal["sky", "color"] = field("sky", help="What is seen behind everything. The sky lights either.")
    background_color: OpaqueColor = field((0.13, 0.14, 0.16), help="Shown as it is.", when={"background": ("color",)})
    fog_density: float = field(0.0, min=0, max=1e6, unit="1/m", help="At 0.01, fog hides 63% of what is 100 m into it.")
    fog_start: float = field(0.0, min=0, max=1e9, unit="m", help="How far from the camera the fog begins.")
    fog_color: OpaqueColor = field((0.74, 0.78, 0.83), help="What distant things fade to.")
    exposure: float = field(1.0, min=0, max=1e9, help="Multiplies all light. Twice as much is one stop brighter.")
    tone_mapping: ToneMapping = field("neutral", help="How bright light is fitted to a screen. Neutral keeps hues.")
    bloom: float = field(0.0, min=0, max=10, help="How strongly bright things glow.")
    bloom_threshold: float = field(1.0, min=0, max=1e4, help="Only light above this glows. White is 1.")
    antialiasing: bool = field(True, help="Smooths edges, except in an orthographic view of crisp pixel art.")
    shadow_distance: float = field(100.0, min=0.01, unit="m", help="How far sun shadows reach. Less is sharper.")

    def set_time_of_day(self, time: TimeOfDay) -> GameObject:
        """Switch to the sky that follows the sun, and raise or lower the sun to that hour. It keeps its bearing.

        The sun is the brightest directional light, and is created if there is none. Returns its object.
        """
        elevation = SUN_ELEVATIONS[ChoiceType(get_args(TimeOfDay)).check(time, "time")]
        light = find_sun(graph_of(self.object))
        x, _, z = STAND_IN_BACK if light is None else -light.object.forward
        sun = self.scene.create("Sun", Light3D()) if light is None else light.object
        sun.world_quaternion = glm.dquat(glm.dvec3(-math.radians(elevation), math.atan2(x, z), 0))
        self.sky, self.hdr = "sun", ""
        return sun


def daylight_of(graph: Graph, environment: Environment) -> Daylight | None:
    """The hour of a scene whose sky follows the sun, or None for any other sky."""
    if environment.sky != "sun" or environment.hdr:
        return None
    sun = find_sun(graph)
    back = STAND_IN_BACK if sun is None else -sun.object.forward
    x, y, z = back if 0 < math.hypot(*back) < math.inf else (0, 0, 1)
    length = math.hypot(x, y, z)
    return Daylight((x / length, y / length, z / length), tuple(environment.ground_color), sun)

from typing import Literal

from greenroom.scene.component import Component
from greenroom.scene.field_types import Asset, OpaqueColor
from greenroom.scene.fields import field

ToneMapping = Literal["neutral", "aces", "agx", "reinhard", "none"]
_OCCLUDED = {"ambient_occlusion": (True,)}
_GRADIENT = {"hdr": ("",)}


class Environment(Component):
    """The sky, ambient light, fog and post-processing settings. A scene without one uses these defaults."""

    __slots__ = ()

    hdr: Asset = field("", accepts="hdr", help="An equirectangular .hdr picture, in place of the painted sky.")
    sky_color: OpaqueColor = field((0.53, 0.62, 0.76), help="Straight up.", when=_GRADIENT)
    horizon_color: OpaqueColor = field((0.8, 0.82, 0.85), help="Where sky and ground meet.", when=_GRADIENT)
    ground_color: OpaqueColor = field((0.42, 0.42, 0.43), help="Below the horizon.", when=_GRADIENT)
    intensity: float = field(1.0, min=0, max=1e9, help="Multiplies the sky and the light it gives.")
    rotation: float = field(0.0, unit="°", help="Turns the .hdr picture about the vertical.")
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

from typing import Literal

from pyglm import glm

from ..scene.component import Component
from ..scene.fields import field
from ..scene.kinds import Asset, Color

Anchor = Literal["top_left", "top", "top_right", "left", "center", "right", "bottom_left", "bottom", "bottom_right"]
_ON_SCREEN, _IN_WORLD = {"space": ("screen",)}, {"space": ("world",)}


class Text(Component):
    """A label on the screen or in the world, in any script that the system has a font for."""

    __slots__ = ()

    text: str = field("Text", help="What it says. A line break starts a new line.")
    space: Literal["screen", "world"] = field(
        "screen", help="On the screen it lies over the picture; in the world it is centred on its object."
    )
    color: Color = field((1.0, 1.0, 1.0), help="The colour of the letters.")
    size: float = field(24.0, min=1, max=1000, unit="px", help="The size of the font.", when=_ON_SCREEN)
    anchor: Anchor = field("top_left", help="The corner or side of the view that it keeps to.", when=_ON_SCREEN)
    margin: float = field(16.0, unit="px", help="Its distance from the edges that it keeps to.", when=_ON_SCREEN)
    offset: glm.dvec2 = field(unit="px", help="Moves it rightwards and downwards from there.", when=_ON_SCREEN)
    reference_height: float = field(
        0.0,
        min=0,
        unit="px",
        help="If not 0, size, margin and offset are for a view this high, and grow with the view.",
        when=_ON_SCREEN,
    )
    height: float = field(0.5, min=1e-6, unit="m", help="The size of the font.", when=_IN_WORLD)
    billboard: bool = field(True, help="Face the camera, and not along the object's +Z.", when=_IN_WORLD)
    font: Asset = field(accepts="font", help="A TrueType or OpenType file. What it lacks comes from the system.")
    bold: bool = field(False, help="Heavier letters.")
    align: Literal["auto", "left", "center", "right"] = field(
        "auto", help="How lines of different lengths line up. With auto they follow the anchor."
    )
    wrap: float = field(0.0, min=0, unit="em", help="If not 0, the width at which lines break, in font sizes.")
    outline: float = field(0.0, min=0, max=0.2, unit="em", help="The width of a rim round the letters.")
    outline_color: Color = field((0.0, 0.0, 0.0), help="The colour of that rim.")

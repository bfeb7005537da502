from collections import ChainMap
from typing import ClassVar, Literal

import numpy as np

from greenroom.assets.cache import Assets
from greenroom.scene.columns import Floats
from greenroom.scene.component import Component
from greenroom.scene.component_state import ComponentState
from greenroom.scene.converted import Vector2
from greenroom.scene.field_types import Asset, Color
from greenroom.scene.fields import field
from greenroom.scene.graph import Graph
from greenroom.scene.internal import graph_of
from greenroom.scene.registry import registry

from .values import PLACEHOLDER, filled

Anchor = Literal["top_left", "top", "top_right", "left", "center", "right", "bottom_left", "bottom", "bottom_right"]
_ON_SCREEN, _IN_WORLD = {"space": ("screen",)}, {"space": ("world",)}


class TextState(ComponentState["Text"]):
    def extent(self, assets: Assets) -> Floats | None:
        """World-space bounds that contain the label in any orientation, since a billboard turns to the camera."""
        from .layout import MARGIN, face_of, lay_out

        text = self.component
        if text.space != "world" or not text.text:
            return None
        layout = lay_out(text.shown, face_of(text.font, assets), bold=text.bold, align=0.5, wrap=text.wrap)
        world = np.array(text.object.world_matrix)
        half = (np.array([layout.width, layout.height]) / 2 + MARGIN) * text.height
        reach = np.linalg.norm(half * np.linalg.norm(world[:3, :2], axis=0))
        return np.array([world[:3, 3] - reach, world[:3, 3] + reach])


class Text(Component):
    """A label on the screen or in the world, in any script that the system has a font for."""

    __slots__ = ()
    __greenroom__: ClassVar[TextState]

    text: str = field("Text", help="What it says. A line break starts a new line.")
    show_values: bool = field(False, help="Replace each {name} in the text by that value of scene.state.")
    space: Literal["screen", "world"] = field(
        "screen", help="On the screen it lies over the picture; in the world it is centred on its object."
    )
    color: Color = field((1.0, 1.0, 1.0), help="The colour of the letters.")
    size: float = field(24.0, min=1, max=1000, unit="px", help="The size of the font.", when=_ON_SCREEN)
    anchor: Anchor = field("top_left", help="The corner or side of the view that it keeps to.", when=_ON_SCREEN)
    margin: float = field(16.0, unit="px", help="Its distance from the edges that it keeps to.", when=_ON_SCREEN)
    offset: Vector2 = field(unit="px", help="Moves it rightwards and downwards from there.", when=_ON_SCREEN)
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

    @property
    def shown(self) -> str:
        """What is drawn: the text, with its values filled in if `show_values` is on. One that is not set shows 0."""
        obj = self.__greenroom__.object
        if not self.show_values:
            return self.text
        state = graph_of(obj).host.simulation.state if obj else {}
        is_label = obj and "{value" in self.text and graph_of(obj).tables.holds("Widget")
        value = registry().service("widget value")(obj) if is_label else None
        return filled(self.text, state if value is None else ChainMap({"value": value}, state))


def shown_names(graph: Graph) -> set[str]:
    """The names of the values that the scene's Texts show."""
    texts = [each.text for each in graph.tables.of(Text) if each.show_values]
    return {each[1] for text in texts for each in PLACEHOLDER.finditer(text) if each[1]}

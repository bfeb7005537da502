from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Annotated, Any, ClassVar, Literal

import numpy as np

from greenroom.assets.cache import Assets
from greenroom.core.errors import GreenroomError, InvalidValueError
from greenroom.scene.columns import Floats
from greenroom.scene.component import Component
from greenroom.scene.component_state import ComponentState
from greenroom.scene.converted import Converted, Vector2, VectorLike
from greenroom.scene.field_types import Asset, Color, Range, VectorType
from greenroom.scene.fields import field
from greenroom.scene.graph import Graph
from greenroom.scene.internal import graph_of
from greenroom.spatial.index import Scrolling

from .atlas import is_atlas, load_atlas
from .sheet import MAX_PIXEL, Cell, Sheet

if TYPE_CHECKING:
    from .quads import SpriteShapes

MAX_REPEAT = 10_000


class RegionType(VectorType):
    """x, y, width and height. It reads as a tuple, so a write to one part raises."""

    def __init__(self) -> None:
        super().__init__(4, Range(0, MAX_PIXEL))

    def present(self, stored: Any, owner: ComponentState[Any], field: str) -> Any:
        return stored


Region = Annotated[Converted[tuple[float, float, float, float], VectorLike], RegionType()]


class SpriteState(ComponentState["Sprite"], Scrolling):
    dependents: ClassVar = {"image": ("region",)}

    @classmethod
    def reshaped(cls, graph: Graph) -> Iterable[int]:
        """The slots whose quads changed, including by an animator, which does not edit the Sprite's fields."""
        return _shapes(graph).take_changed()

    @classmethod
    def parallax(cls, graph: Graph) -> Floats:
        return _shapes(graph).parallax()

    def vertices(self, assets: Assets) -> Floats:
        return np.pad(_shapes(graph_of(self.component.object)).corners(self.slot), ((0, 0), (0, 1)))

    def bounds(self, assets: Assets) -> Floats:
        (left, bottom), (right, top) = _shapes(graph_of(self.component.object)).corners(self.slot)[::2].tolist()
        return np.array([(min(left, right), min(bottom, top), 0), (max(left, right), max(bottom, top), 0)])

    def sheet(self, assets: Assets) -> Sheet:
        """The atlas, or else the region as one frame. Raises if a file cannot be read or the frames do not fit."""
        if is_atlas(image := self.stored("image")):
            return load_atlas(assets, image)
        if not image:
            return Sheet("", (Cell.plain(0, 0, self.component.pixels_per_unit, self.component.pixels_per_unit),))
        (x, y, width, height), (rows, columns) = (
            self.component.region,
            assets.image(image).pixels.shape[:2],
        )
        if x + max(width, 1) > columns or y + max(height, 1) > rows:
            raise InvalidValueError(f"The region reaches outside the image, which is {columns} by {rows} pixels.")
        return Sheet(image, (Cell.plain(x, y, width or columns - x, height or rows - y),))

    def cell(self, sheet: Sheet) -> Cell:
        return sheet.cells[sheet.frame_named(self.component.frame) if self.component.frame and sheet.names else 0]

    def problems(self, assets: Assets) -> Iterator[str]:
        try:
            sheet = self.sheet(assets)
            cell = self.cell(sheet)
            yield from (f"Sprite: {note}" for note in sheet.notes)
            if sheet.names:
                rows, columns = assets.image(sheet.image).pixels.shape[:2]
                if cell.x + cell.width > columns or cell.y + cell.height > rows:
                    yield f"Sprite: the frame lies outside {sheet.image}, which is {columns} by {rows} pixels."
        except GreenroomError as error:
            yield f"Sprite: {error}"


class Sprite(Component):
    """A flat picture in its object's XY plane. With no image it is a square of its tint, one metre on a side."""

    __slots__ = ()
    __greenroom__: ClassVar[SpriteState]

    image: Asset = field("", accepts="sprite", help="An image, or an atlas: an XML or Aseprite JSON file.")
    frame: str = field("", help="The name of the atlas's frame to show. Leave it empty for the first.")
    region: Region = field(
        unit="px", help="The part of an image to use: x, y, width, height from the top left. A size of 0 is the rest."
    )
    pivot: Vector2 = field((0.5, 0.5), help="The point that sits on the object: (0, 0) bottom left, (1, 1) top right.")
    flip_x: bool = field(False, help="Mirror it left to right, about the pivot.")
    flip_y: bool = field(False, help="Mirror it top to bottom, about the pivot.")
    tint: Color = field((1, 1, 1, 1), help="Multiplies the picture's colours and its alpha.")
    order: int = field(0, min=-1_000_000, max=1_000_000, help="A sprite with a higher order is drawn over the others.")
    crisp: bool = field(False, help="Show pixels as sharp squares, for pixel art.")
    lit: bool = field(True, help="Whether 2D lights apply. Switch it off for what glows, and for a backdrop.")
    pixels_per_unit: float = field(100.0, min=0.001, unit="px/m", help="How many of its pixels make a metre.")
    repeat: Vector2 = field(
        (1, 1), min=0.001, max=MAX_REPEAT, help="How many copies of the picture it is wide and high."
    )
    endless: Literal["none", "x", "y", "both"] = field("none", help="The axes along which the copies go on for ever.")
    parallax: Vector2 = field(
        (1, 1),
        min=-1e6,
        max=1e6,
        help="How fast it scrolls past a camera: 1 with the level, 0 not at all, like the sky.",
    )


def _shapes(graph: Graph) -> "SpriteShapes":
    from .quads import SpriteShapes

    return graph.host.simulation.helper(SpriteShapes)

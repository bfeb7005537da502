from collections.abc import Iterator
from typing import Annotated, Any, ClassVar

from pyglm import glm

from ..assets.atlas import is_atlas, read_atlas
from ..assets.cache import Assets
from ..assets.sheet import MAX_PIXEL, Cell, Sheet
from ..errors import GreenroomError, InvalidValueError
from ..scene.component import Component
from ..scene.fields import field
from ..scene.kinds import Asset, Color, Range, VectorKind


class RegionKind(VectorKind):
    """x, y, width and height. It reads as a tuple, so a write to one part raises."""

    def __init__(self) -> None:
        super().__init__(4, Range(0, MAX_PIXEL))

    def present(self, stored: Any, owner: Component, field: str) -> Any:
        return stored


Region = Annotated[tuple[float, float, float, float], RegionKind()]


class Sprite(Component):
    """A flat picture in its object's XY plane. With no image it is a square of its tint, one metre on a side."""

    __slots__ = ()
    _dependents: ClassVar = {"image": ("region",)}

    image: Asset = field("", accepts="sprite", help="An image, or an atlas: an XML or Aseprite JSON file.")
    frame: str = field("", help="The name of the atlas's frame to show. Leave it empty for the first.")
    region: Region = field(
        unit="px", help="The part of an image to use: x, y, width, height from the top left. A size of 0 is the rest."
    )
    pivot: glm.dvec2 = field(
        (0.5, 0.5), help="The point that sits on the object: (0, 0) bottom left, (1, 1) top right."
    )
    flip_x: bool = field(False, help="Mirror it left to right, about the pivot.")
    flip_y: bool = field(False, help="Mirror it top to bottom, about the pivot.")
    tint: Color = field((1, 1, 1, 1), help="Multiplies the picture's colours and its alpha.")
    order: int = field(0, min=-1_000_000, max=1_000_000, help="A sprite with a higher order is drawn over the others.")
    crisp: bool = field(False, help="Show pixels as sharp squares, for pixel art.")
    lit: bool = field(True, help="Whether 2D lights apply. Switch it off for what glows, and for a backdrop.")
    pixels_per_unit: float = field(100.0, min=0.001, unit="px/m", help="How many of its pixels make a metre.")

    def _sheet(self, assets: Assets) -> Sheet:
        """The atlas, or else the region as one frame. Raises if a file cannot be read or the frames do not fit."""
        if is_atlas(self.image):
            return assets.load(self.image, read_atlas)
        if not self.image:
            return Sheet("", (Cell.plain(0, 0, self.pixels_per_unit, self.pixels_per_unit),))
        (x, y, width, height), (rows, columns) = self.region, assets.image(self.image).pixels.shape[:2]
        if x + max(width, 1) > columns or y + max(height, 1) > rows:
            raise InvalidValueError(f"The region reaches outside the image, which is {columns} by {rows} pixels.")
        return Sheet(self.image, (Cell.plain(x, y, width or columns - x, height or rows - y),))

    def _cell(self, sheet: Sheet) -> Cell:
        return sheet.cells[sheet.frame_named(self.frame) if self.frame and sheet.names else 0]

    def _faults(self, assets: Assets) -> Iterator[str]:
        try:
            sheet = self._sheet(assets)
            cell = self._cell(sheet)
            yield from (f"Sprite: {note}" for note in sheet.notes)
            if sheet.names:
                rows, columns = assets.image(sheet.image).pixels.shape[:2]
                if cell.x + cell.width > columns or cell.y + cell.height > rows:
                    yield f"Sprite: the frame lies outside {sheet.image}, which is {columns} by {rows} pixels."
        except GreenroomError as error:
            yield f"Sprite: {error}"

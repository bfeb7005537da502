"""Tilesets: which part of which image each tile number shows. Numbers and flips are Tiled's."""

from bisect import bisect_left
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from itertools import product
from typing import NamedTuple

import numpy as np

from greenroom.assets.image import ComputedImage, Image, Pixels
from greenroom.core.errors import InvalidValueError
from greenroom.scene.grid import Layout

from .terrains import TerrainSet

TILES = Layout("<u4", max_chunks=4096, noun="tile")
MAX_NUMBER = 65_535
"""The highest tile number that a tileset may use."""
FLIP_X, FLIP_Y, FLIP_DIAGONAL, TURN_120 = 1 << 31, 1 << 30, 1 << 29, 1 << 28
NUMBER = TURN_120 - 1
"""The mask that removes the flip bits from a cell."""
USUAL_SIZE, MAX_SIZE = 16, 8192
"""The default and the largest side of a tile, in pixels."""
Frames = tuple[tuple[int, float], ...]
"""An animation: for each frame, a tile's number and its seconds."""


class Picture(NamedTuple):
    """A tile's rectangle in an image, in pixels from the top left."""

    image: Image
    x: int
    y: int
    width: int
    height: int


@dataclass(frozen=True)
class Page:
    """A range of tile numbers, which Tiled calls a tileset: one image cut into a grid, or a collection of images."""

    name: str
    first: int
    size: tuple[int, int]
    image: Image | None = None
    margin: int = 0
    spacing: int = 0
    loose: tuple[tuple[int, Picture], ...] = ()
    """The pictures of an image collection, each with its number relative to `first`."""
    offset: tuple[float, float] = (0, 0)
    """The drawing offset from the cell's bottom left, in pixels to the right and up."""
    fitted: bool = False
    """Whether pictures are stretched to fill their cell."""
    anchor: str = ""
    """Tiled's object alignment: the pivot of a tile that is placed as an object."""
    former_sizes: tuple[tuple[int, int], ...] = ()
    """The sizes that the image had while tiles were placed, oldest first. Those tiles keep their numbers."""
    animations: Mapping[int, Frames] = field(default_factory=dict, compare=False)
    source: str = field(default="", compare=False)
    """The file of a Tiled tileset that is not embedded in its map. There its numbers start at 1."""

    @property
    def grid(self) -> tuple[int, int]:
        """Columns and rows. Raises if the image cannot be read."""
        height, width = self.image.pixels.shape[:2] if self.image else (0, 0)
        return self._grid_of((width, height))

    def _grid_of(self, pixels: tuple[int, int]) -> tuple[int, int]:
        columns, rows = (
            max((whole - self.margin + self.spacing) // (one + self.spacing), 0)
            for whole, one in zip(pixels, self.size, strict=True)
        )
        return columns, rows

    @cached_property
    def _renumbered(self) -> dict[int, tuple[int, int]] | None:
        """The row and column of each number, in the image's order. None while numbers simply run along the rows."""
        grids = (*map(self._grid_of, self.former_sizes), self.grid)
        is_plain = all(columns == self.grid[0] for columns, _ in grids)
        if self.image is None or is_plain or max(columns * rows for columns, rows in grids) > MAX_NUMBER:
            return None
        return _numbering(self.first, grids)

    @property
    def shown(self) -> Sequence[int]:
        """The tile numbers in the image's order, row by row."""
        return self.numbers if self._renumbered is None else list(self._renumbered)

    @property
    def numbers(self) -> Sequence[int]:
        if self._renumbered is not None:
            return sorted(self._renumbered)
        columns, rows = self.grid
        return [self.first + each for each, _ in self.loose] or range(self.first, self.first + columns * rows)

    def picture(self, number: int) -> Picture | None:
        if self.image is None:
            return next((picture for each, picture in self.loose if each == number - self.first), None)
        if number not in (self.numbers if self._renumbered is None else self._renumbered):
            return None
        row, column = self._renumbered[number] if self._renumbered else divmod(number - self.first, self.grid[0])
        width, height = self.size
        x, y = self.margin + column * (width + self.spacing), self.margin + row * (height + self.spacing)
        return Picture(self.image, x, y, width, height)


@lru_cache(maxsize=16)
def _numbering(first: int, grids: tuple[tuple[int, int], ...]) -> dict[int, tuple[int, int]]:
    """Map tile numbers to (row, column). `grids` runs oldest first, and each one's new cells take the next numbers."""
    numbers: dict[tuple[int, int], int] = {}
    for columns, rows in grids:
        for cell in product(range(rows), range(columns)):
            numbers.setdefault(cell, first + len(numbers))
    return {numbers[cell]: cell for cell in product(range(grids[-1][1]), range(grids[-1][0]))}


@dataclass(frozen=True)
class Tileset:
    pages: tuple[Page, ...]
    """Sorted by first tile number."""
    tile_size: tuple[int, int]
    """The pixels that one cell covers, unless a TileMap says otherwise."""
    solid: frozenset[int] = field(default=frozenset(), compare=False)
    """The numbers that a Tiled file marks as colliding."""
    terrain_sets: tuple[TerrainSet, ...] = field(default=(), compare=False)
    chances: Mapping[int, float] = field(default_factory=dict, compare=False)
    """How likely a tile is to be chosen among others that would do, where that is not 1."""

    def __post_init__(self) -> None:
        for page in self.pages:
            if (numbers := page.numbers) and numbers[-1] > MAX_NUMBER:
                raise InvalidValueError(
                    f"{page.name} has tile numbers up to {numbers[-1]:,}; the limit is {MAX_NUMBER:,}."
                )

    @cached_property
    def animations(self) -> dict[int, Frames]:
        return {number: frames for page in self.pages for number, frames in page.animations.items()}

    def page_of(self, number: int) -> Page | None:
        return next((page for page in reversed(self.pages) if page.first <= number), None)

    def picture(self, number: int) -> Picture | None:
        return page.picture(number) if (page := self.page_of(number)) else None

    def numbered(self) -> Iterator[tuple[Page, Sequence[int]]]:
        """Each page with its tile numbers, cut off where an enlarged image would overlap the next page's range."""
        ends = [*(page.first for page in self.pages[1:]), MAX_NUMBER + 1]
        for page, end in zip(self.pages, ends, strict=False):
            numbers = page.numbers
            yield page, numbers[: bisect_left(numbers, end)]

    def pictures(self) -> Iterator[tuple[int, Page, Picture]]:
        for page, numbers in self.numbered():
            loose = {page.first + each: picture for each, picture in page.loose}
            for number in numbers:
                if (picture := loose.get(number) or page.picture(number)) is not None:
                    yield number, page, picture


def cut(
    image: Image,
    size: tuple[int, int],
    margin: int = 0,
    spacing: int = 0,
    former_sizes: tuple[tuple[int, int], ...] = (),
) -> Tileset:
    page = Page(image.name, 1, size, image, margin, spacing, former_sizes=former_sizes)
    if not page.numbers:
        height, width = image.pixels.shape[:2]
        raise InvalidValueError(
            f"{image.name} is {width} by {height} pixels: too few for a tile of {size[0]} by {size[1]}."
        )
    return Tileset((page,), size)


def _plain_colors() -> Pixels:
    colors = bytes.fromhex("d9dde3ff 7d8590ff 8a5a3cff 5fa84aff 3f8fd6ff e8c547ff d9534fff 8e62c9ff")
    return np.frombuffer(colors, np.uint8).reshape(1, -1, 4)


def plain_tileset() -> Tileset:
    """Eight plain colours, for blocking out a level before it has art."""
    return Tileset((Page("Plain colours", 1, (1, 1), _PLAIN, fitted=True),), (USUAL_SIZE, USUAL_SIZE))


_PLAIN = ComputedImage("plain colours", _plain_colors)

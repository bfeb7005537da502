from collections.abc import Iterable, Iterator, Mapping, Sized
from contextlib import suppress
from functools import lru_cache
from os.path import basename
from typing import Annotated, Any, ClassVar, Literal

import numpy as np
from numpy.typing import NDArray
from pyglm import glm

from greenroom.assets.cache import Assets
from greenroom.core.errors import GreenroomError, InvalidTypeError, InvalidValueError, NotFoundError, did_you_mean
from greenroom.engine import engine_of
from greenroom.features.physics.surface import Surface, SurfaceState
from greenroom.scene import values
from greenroom.scene.columns import Floats
from greenroom.scene.component import Component
from greenroom.scene.component_state import state_of
from greenroom.scene.converted import Converted, ListOf, Vector2, VectorLike
from greenroom.scene.edits import inverse_of
from greenroom.scene.field_types import Asset, Color
from greenroom.scene.fields import field
from greenroom.scene.grid import CHUNK, REACH, Grid
from greenroom.scene.grid_type import GridType
from greenroom.scene.internal import origin_of
from greenroom.scene.objects import Numbers
from greenroom.scene.overrides import overrides_of

from . import autotiling, regions, terrains, tileset
from .animations import AnimationsType
from .file_kinds import TILED_SUFFIXES
from .lattice import Lattice, Rectangle, Shape, Stagger, common, holds
from .scattering import scattered
from .solid_tiles import SolidTiles
from .terrain_field import TerrainsType
from .terrains import Terrain, TerrainSet
from .tiled import load_tiled
from .tileset import MAX_NUMBER, MAX_SIZE, NUMBER, TILES, USUAL_SIZE, Frames, Tileset

_HEXAGONS = {"shape": ("hexagon",)}
_COLLIDING = {"collision": ("all", "listed")}
_SPAN = 32
_shared_lattice = lru_cache(maxsize=64)(Lattice)
"""Lattices are shared because each caches its matrices, which every step and frame needs."""


class TileMapState(SurfaceState["TileMap"]):
    dependents: ClassVar = {"tileset": ("cells", "solid_tiles", "one_way_tiles", "terrains", "animations")}

    is_2d = True

    @property
    def lattice(self) -> Lattice:
        return _shared_lattice(
            self.component.shape, self.stored("cell_size"), self.component.stagger, self.component.hex_side
        )

    def tileset(self, assets: Assets) -> Tileset:
        """Raises if a file cannot be read, or an image holds no tile."""
        if not self.stored("tileset"):
            return tileset.plain_tileset()
        if self.stored("tileset").lower().endswith(TILED_SUFFIXES):
            return load_tiled(assets, self.stored("tileset")).tileset
        sizes = tuple((round(width), round(height)) for width, height in self.stored("sheet_sizes"))
        size = self.cell_pixels((USUAL_SIZE,) * 2)
        return tileset.cut(
            assets.image(self.stored("tileset")), size, self.component.margin, self.component.spacing, sizes
        )

    def animations(self, of: Tileset | None) -> dict[int, Frames]:
        """The tileset's animations, with the layer's own over them."""
        own = {int(number): frames for number, frames in self.stored("animations").items()}
        return {number: frames for number, frames in ((of.animations if of else {}) | own).items() if frames}

    def terrain_sets(self, assets: Assets) -> tuple[TerrainSet, ...]:
        """The layer's own, and then its tileset's. Raises as `tileset` does."""
        own = tuple((name, tuple(tiles.items())) for name, tiles in self.stored("terrains").items())
        return (
            *(each for each in terrains.defined_sets(own) if each.tiles),
            *(each for each in self.tileset(assets).terrain_sets if each.tiles),
        )

    def terrains(self, assets: Assets) -> dict[str, Terrain]:
        return terrains.by_name(self.terrain_sets(assets))

    def with_terrain(
        self, grid: Grid, name: str, corner: tuple[int, int], where: regions.Mask, erase: bool = False
    ) -> Grid:
        """`grid` with a terrain painted on, or erased from, the cells of a mask."""
        assets = engine_of(self.component.scene).assets
        if self.component.shape == "hexagon":
            raise InvalidValueError("Terrains need rectangular or isometric cells.")
        if (terrain := (known := self.terrains(assets)).get(name)) is None:
            raise NotFoundError(f"There is no terrain {name!r} with tiles.{did_you_mean(name, list(known))}")
        sets, chances = self.terrain_sets(assets), self.tileset(assets).chances
        return autotiling.painted(grid, corner, where, terrain, sets, chances, erase)

    def edit(self, name: str, stored: Any) -> None:
        if name in ("cells", "terrains", "animations") and self.slot >= 0:
            self.note_sheet_size(engine_of(self.component.scene).assets)
        # A different image is numbered afresh. The same file name in another folder keeps its numbering.
        is_replaced = (
            name == "tileset" and self.stored("tileset") and basename(str(stored)) != basename(self.stored("tileset"))
        )
        if is_replaced and self.stored("sheet_sizes"):
            self.reset("sheet_sizes")
        super().edit(name, stored)

    def pin_to_assets(self, assets: Assets) -> None:
        overridden = {name for key, name in overrides_of(self.component.object) if key == self.key}
        # If an instance inherits both its tileset and its cells, the prefab records the sheet size.
        if len(self.component.cells) and (
            origin_of(self.component.object) is None or overridden & {"tileset", "cells"}
        ):
            self.note_sheet_size(assets)

    def note_sheet_size(self, assets: Assets) -> None:
        if not self.stored("tileset") or self.stored("tileset").lower().endswith(TILED_SUFFIXES):
            return
        with suppress(GreenroomError):
            height, width = assets.image(self.stored("tileset")).pixels.shape[:2]
            sizes = self.stored("sheet_sizes")
            if not any(width <= former[0] and height <= former[1] for former in sizes):
                self.component.sheet_sizes = [*sizes, glm.dvec2(width, height)]

    def cell_pixels(self, otherwise: tuple[int, int]) -> tuple[int, int]:
        """The size of a cell in pixels: `tile_size`, or `otherwise` where that is 0."""
        width, height = self.stored("tile_size")
        return round(width) or otherwise[0], round(height) or otherwise[1]

    @property
    def solid_tiles(self) -> SolidTiles:
        stored, shapes = self.stored, None
        one_way = stored("one_way_tiles")
        if stored("tileset").lower().endswith(TILED_SUFFIXES):
            # `problems` reports a file that cannot be read.
            with suppress(GreenroomError):
                file = load_tiled(engine_of(self.component.scene).assets, stored("tileset"))
                one_way = (*one_way, *sorted(file.collisions.one_way))
                if stored("tile_shapes"):
                    shapes = file.collisions.shapes(self.lattice, self.cell_pixels(file.tileset.tile_size))
        listed = {"all": None, "listed": (*stored("solid_tiles"), *stored("one_way_tiles")), "none": ()}
        return SolidTiles(self.lattice, listed[stored("collision")], None if stored("one_way") else one_way, shapes)

    def solid_cells(self, area: Rectangle) -> NDArray[np.bool_]:
        """The cells that collide whole."""
        solid = self.solid_tiles
        return solid.split(solid.read(self.component.cells, area), *area[:2])[0]

    def bounds(self, assets: Assets | None = None) -> Floats | None:
        """The minimum and maximum corners of the cells that hold tiles, in local space."""
        if not len(self.component.cells):
            return None
        hull = self.lattice.hull(self.component.bounds)
        return np.array([(*hull.min(axis=0), 0), (*hull.max(axis=0), 0)])

    def collision_bounds(self) -> Floats | None:
        if self.component.collision == "none" or (bounds := self.bounds()) is None:
            return None
        return np.asarray(bounds + np.array([(-1, -1, 0), (1, 1, 0)]) * self.solid_tiles.overhang)

    def span(self) -> float:
        return float(min(self.stored("cell_size")) * _SPAN)

    def pieces(self, low: Floats, high: Floats) -> Floats:
        return self.solid_tiles.pieces(self.component.cells, low, high)

    def pieces_for_bodies(self, low: Floats, high: Floats) -> Iterator[tuple[Floats, bool]]:
        # The world's +Y as seen from the layer, in the form that compares with a side's outward normal there.
        (a, b), (c, d) = np.array(self.component.object.world_matrix)[:2, :2].tolist()
        return self.solid_tiles.pieces_for_bodies(self.component.cells, low, high, np.array([-b, a]) * (a * d - b * c))

    def region_key(self, low: Floats, high: Floats) -> Rectangle:
        return self.solid_tiles.area_around(self.component.cells, low, high)

    def outline(self, area: Rectangle) -> Floats:
        """(N, 2, 2): the outline of the solid tiles among some cells, in its own space, with the solid on the left."""
        x, y, width, height = common(area, self.component.bounds)
        solid = self.solid_cells((x - 1, y - 1, width + 2, height + 2))
        shaped = self.solid_tiles.shape_outlines(self.component.cells, (x, y, width, height))
        return np.concatenate([regions.rim(solid, x - 1, y - 1, self.lattice), shaped])

    def cell_outline(self, marked: NDArray[np.bool_], x: int, y: int) -> Floats:
        return np.pad(regions.rim(marked, x, y, self.lattice), ((0, 0), (0, 0), (0, 1)))

    def problems(self, assets: Assets) -> Iterator[str]:
        try:
            numbers = [0, *(number for _, run in self.tileset(assets).numbered() for number in run)]
        except GreenroomError as error:
            yield f"TileMap: {error}"
            return
        unknown = np.ones(max(numbers) + 2, np.bool_)
        unknown[numbers] = False
        for number, frames in self.animations(self.tileset(assets)).items():
            if lost := next((each for each, _ in frames if each >= len(unknown) or unknown[each]), 0):
                yield f"TileMap: the tileset has no tile {lost}, which is a frame of tile {number}."
                break
        # This runs after every stroke, so check each chunk's distinct numbers before scanning any cells.
        held = [chunk.distinct for _, chunk in self.component.cells.chunks()]
        if not held or not unknown.take(np.concatenate(held) & NUMBER, mode="clip").any():
            return
        for (column, row), chunk in self.component.cells.chunks():
            if (strange := unknown.take(chunk.cells & NUMBER, mode="clip")).any():
                y, x = (np.argwhere(strange)[0] + (row * CHUNK, column * CHUNK)).tolist()
                yield f"TileMap: the tileset has no tile {self.component.get_tile(x, y)}, which cell ({x}, {y}) holds."
                return


class TileMap(Surface, Component):
    """One layer of tiles in its object's XY plane. Cell (0, 0) lies to the right of the object and above it.

    A cell holds 0 for nothing, or a tile's number: 1 is the tileset's top left. Add flips to a number with `|`.
    """

    __slots__ = ()
    __greenroom__: ClassVar[TileMapState]

    FLIP_X: ClassVar[int] = tileset.FLIP_X
    FLIP_Y: ClassVar[int] = tileset.FLIP_Y
    FLIP_DIAGONAL: ClassVar[int] = tileset.FLIP_DIAGONAL

    tileset: Asset = field(
        "", accepts="tileset", help="An image, or a Tiled tileset or map. With none there are eight plain colours."
    )
    tile_size: Vector2 = field(
        (0, 0), min=0, max=MAX_SIZE, unit="px", help="The pixels that fill a cell. 0 is a Tiled file's own, else 16."
    )
    margin: int = field(0, min=0, max=MAX_SIZE, unit="px", help="Between an image's top left and its first tile.")
    spacing: int = field(0, min=0, max=MAX_SIZE, unit="px", help="Between the tiles of an image.")
    sheet_sizes: Converted[list[glm.dvec2], Iterable[VectorLike]] = field(
        [],
        min=0,
        max=1e6,
        unit="px",
        help="The sizes that the image has had, noted by itself, so that tiles keep their numbers when it is widened.",
    )
    cell_size: Vector2 = field((1, 1), min=0.001, max=1e6, unit="m", help="The width and height of one cell.")
    shape: Shape = field("rectangle", help="Of a cell. Isometric cells are diamonds, with +X leading right and down.")
    stagger: Stagger = field(
        "odd rows", help="The rows that are half a cell to the right, or the columns half a cell down.", when=_HEXAGONS
    )
    hex_side: float = field(
        0.5, min=0, max=0.99, help="The straight sides as a share of the cell. 0 makes diamonds.", when=_HEXAGONS
    )
    tint: Color = field((1, 1, 1, 1), help="Multiplies the tiles' colours and their alpha.")
    order: int = field(
        -10, min=-1_000_000, max=1_000_000, help="It is drawn over the tile maps and sprites with a lower order."
    )
    crisp: bool = field(True, help="Show pixels as sharp squares, for pixel art.")
    collision: Literal["all", "listed", "none"] = field("all", help="The tiles that collide.")
    solid_tiles: ListOf[int] = field(
        [], min=1, max=MAX_NUMBER, help="The numbers of the tiles that collide.", when={"collision": ("listed",)}
    )
    tile_shapes: bool = field(
        True, help="Use the collision shapes of a Tiled tileset. A tile without any is its whole cell.", when=_COLLIDING
    )
    one_way: bool = field(
        False, help="Bodies stand on every tile, and pass through from below and from the side.", when=_COLLIDING
    )
    one_way_tiles: ListOf[int] = field(
        [], min=1, max=MAX_NUMBER, help="The numbers of the tiles that are one-way platforms.", when=_COLLIDING
    )
    terrains: Annotated[Converted[dict[str, dict[str, str]], Mapping[str, Mapping[Any, str]]], TerrainsType()] = field(
        {}, help="For autotiling: by each terrain's name, the sides and corners that it covers on each of its tiles."
    )
    animations: Annotated[
        Converted[dict[str, list[tuple[int, float]]], Mapping[Any, Iterable[VectorLike]]], AnimationsType()
    ] = field({}, help="By a tile's number, its frames: each a tile and its seconds. They replace a Tiled tileset's.")
    cells: Annotated[Grid, GridType(TILES)] = field(
        help="Every cell, as a snapshot that can be assigned back or to another TileMap."
    )

    @property
    def bounds(self) -> Rectangle:
        """x, y, width and height of the cells that hold tiles; all 0 if none does."""
        return self.cells.bounds()

    def get_tile(self, x: int, y: int, *, flips: bool = False) -> int:
        """The tile number in a cell, or 0. With `flips=True` it includes the flip bits."""
        tile = int(self.cells.at(*_wholes(x=x, y=y)))
        return tile if flips else tile & NUMBER

    def get_tiles(self, x: int, y: int, width: int, height: int, *, flips: bool = False) -> NDArray[np.uint32]:
        """A read-only array of a rectangle of cells, indexed [y, x] from its bottom left."""
        tiles = self.cells.read(*_area(x, y, width, height))
        if not flips:
            tiles &= NUMBER
        tiles.flags.writeable = False
        return tiles

    def set_tile(self, x: int, y: int, tile: int) -> None:
        """Put a tile in a cell; 0 empties it."""
        self.fill(x, y, 1, 1, tile)

    def set_tiles(self, x: int, y: int, tiles: Any) -> None:
        """Write an array, or a list of rows with the lowest first, so that `tiles[0][0]` is at x, y."""
        x, y = _wholes(x=x, y=y)
        self.cells = self.cells.written(x, y, _tiles(tiles, 2, "rows of whole numbers, all of one length"))

    def fill(self, x: int, y: int, width: int, height: int, tile: int) -> None:
        """Put one tile in every cell of a rectangle, whose bottom left is x, y."""
        x, y, width, height = _area(x, y, width, height)
        self.cells = self.cells.written(x, y, np.broadcast_to(_tiles(tile, 0, "a whole number"), (height, width)))

    def flood_fill(self, x: int, y: int, tile: int) -> None:
        """Replace the connected region of equal cells that contains x, y. It stops at `bounds`."""
        x, y = _wholes(x=x, y=y)
        tiles, within = _tiles(tile, 0, "a whole number"), self.bounds
        area, mask = regions.flooded(
            self.cells, (x, y), within if holds(within, (x, y)) else (x, y, 1, 1), state_of(self).lattice
        )
        self.cells = self.cells.written(area[0], area[1], np.broadcast_to(tiles, mask.shape), mask)

    def fill_random(
        self,
        x: int,
        y: int,
        width: int,
        height: int,
        tiles: Iterable[int],
        *,
        weights: Iterable[float] | None = None,
        seed: int = 0,
    ) -> None:
        """Put one of `tiles` in each cell of a rectangle. A cell's choice depends only on its place and the seed."""
        area, listed = (
            _area(x, y, width, height),
            _tiles(list(tiles) if isinstance(tiles, Iterable) else tiles, 1, "a list"),
        )
        shares = np.ones(len(listed)) if weights is None else np.array(values.numbers(weights, len(listed), "weights"))
        if not shares.any() or shares.min() < 0:
            raise InvalidValueError("Give at least one tile, and weights that are not negative and not all 0.")
        _hold_reach(area[:2])
        self.cells = self.cells.written(*area[:2], scattered(area, listed, shares, *_wholes(seed=seed)))

    def draw_line(self, start: tuple[int, int], end: tuple[int, int], tile: int) -> None:
        """Put a tile in each cell of a straight line, both ends included."""
        grid, tiles = self.cells, _tiles(tile, 0, "a whole number")
        first, last = _cells([start, end]).tolist()
        TILES.hold(max(abs(last[0] - first[0]), abs(last[1] - first[1])) // CHUNK)
        for piece in regions.pieces_of(regions.line(first, last)):
            corner, mask = regions.mask_of(piece)
            grid = grid.written(*corner, np.broadcast_to(tiles, mask.shape), mask)
        self.cells = grid

    @property
    def terrain_names(self) -> list[str]:
        """The terrains that can be painted: those of `terrains`, and then those of a Tiled tileset's Wang sets."""
        return list(state_of(self).terrains(engine_of(self.scene).assets))

    def add_terrain(self, name: str, block: Any) -> None:
        """Define a terrain, or add to it, from tiles that are laid out as a piece of it: rows with the lowest first."""
        tiles = _tiles(block, 2, "rows of whole numbers, all of one length") & np.uint32(NUMBER)
        known = state_of(self).stored("terrains")
        marks = {str(number): points for number, points in terrains.block_marks(tiles)}
        self.terrains = {**known, name: {**known.get(values.text(name, "name"), {}), **marks}}

    def paint_terrain(self, name: str, cells: Iterable[tuple[int, int]], *, erase: bool = False) -> None:
        """Paint cells with a terrain, or empty them, and choose the tiles that fit there and around them."""
        if len(listed := _cells(cells)):
            autotiling.hold_area(*(np.ptp(listed, axis=0) + 1).tolist())
            name, erase = values.text(name, "name"), values.flag(erase, "erase")
            self.cells = state_of(self).with_terrain(self.cells, name, *regions.mask_of(listed), erase)

    def move_tiles(self, x: int, y: int, width: int, height: int, by: tuple[int, int]) -> None:
        """Move a rectangle of tiles. The destination may overlap it, and its empty cells erase nothing."""
        x, y, width, height = _area(x, y, width, height)
        across, up = (_wholes(by=each)[0] for each in values.numbers(by, 2, "by"))
        block = self.cells.read(x, y, width, height)
        self.cells = self.cells.written(x, y, np.zeros_like(block)).written(x + across, y + up, block, block != 0)

    def clear(self) -> None:
        """Empty every cell."""
        self.cells = Grid(TILES)

    def cell_at(self, point: Numbers) -> tuple[int, int]:
        """The cell at a point of the world, of two numbers or three."""
        world, size = self.object.world_matrix, 2 if isinstance(point, Sized) and len(point) == 2 else 3
        given = glm.dvec3(*(*values.numbers(point, size, "point"), world[3].z)[:3])
        local = inverse_of(world, self.object, "find a cell") * (given - glm.dvec3(world[3]))
        return state_of(self).lattice.cell_at(np.array(local)[:2])

    def cell_center(self, x: int, y: int) -> glm.dvec3:
        """The middle of a cell, in the world."""
        across, up = state_of(self).lattice.centres(_wholes(x=x, y=y)).tolist()
        return glm.dvec3(self.object.world_matrix * glm.dvec4(across, up, 0, 1))


def _wholes(**given: Any) -> tuple[int, ...]:
    for name, value in given.items():
        if type(value) is not int and not values.finite(value, name).is_integer():
            raise InvalidValueError(f"{name} counts cells, so it cannot be {value}. cell_at gives the cell at a point.")
    return tuple(map(int, given.values()))


def _cells(given: Any) -> regions.Whole:
    try:
        cells = np.array(given if isinstance(given, np.ndarray) else list(given))
    except (ValueError, TypeError):
        cells = np.array(None)
    if cells.size and (cells.shape[1:] != (2,) or cells.dtype.kind not in "iu"):
        raise InvalidTypeError(f"Cells are given as pairs of whole numbers, not {values.shown(given)}.")
    _hold_reach((cells.min(initial=0), cells.max(initial=0)))
    return cells.astype(np.intp)


def _hold_reach(numbers: Iterable[int]) -> None:
    if not all(-REACH <= each < REACH for each in numbers):
        raise InvalidValueError(f"A tile's x and y run from {-REACH:,} to {REACH - 1:,}.")


def _area(x: Any, y: Any, width: Any, height: Any) -> Rectangle:
    x, y, width, height = _wholes(x=x, y=y, width=width, height=height)
    if min(width, height) < 0:
        raise InvalidValueError(f"A rectangle of cells cannot be {width} by {height}.")
    TILES.hold(width * height // CHUNK**2)
    return (x, y, width, height) if width and height else (x, y, 0, 0)


def _tiles(given: Any, dimensions: int, wanted: str) -> NDArray[np.uint32]:
    try:
        tiles = np.asarray(given)
    except ValueError:
        tiles = np.array(None)
    if tiles.ndim != dimensions or (tiles.size and tiles.dtype.kind not in "iub"):
        raise InvalidTypeError(f"Tiles are given as {wanted}, not {values.shown(given)}.")
    if tiles.size and not 0 <= int(tiles.min()) <= int(tiles.max()) < 1 << 32:
        raise InvalidValueError(f"A tile is 0 for none or a number from 1, with its flips; not {values.shown(given)}.")
    # Flip bits without a tile number mean an empty cell.
    tiles = tiles.astype(np.uint32)
    return np.where(tiles & NUMBER, tiles, np.uint32(0))

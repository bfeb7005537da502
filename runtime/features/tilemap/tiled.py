"""Tiled's maps and tilesets, read. Tile numbers stay Tiled's global ids, and its row r is y = -1 - r."""

import os
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cache
from typing import Any, NamedTuple

import pytiled_parser as tiled
from pytiled_parser.tiled_object import Tile, TiledObject

from greenroom.assets.cache import Assets
from greenroom.assets.dependencies import Dependencies
from greenroom.assets.image import ComputedImage, Image
from greenroom.assets.limits import hold
from greenroom.core.errors import FormatError, GreenroomError
from greenroom.scene.grid import CHUNK, Grid

from .dialects import MAX_BYTES, Json, Xml, decoded, layer_info, object_info, read_document, with_template
from .file_kinds import TILED_SUFFIXES
from .tileset import MAX_NUMBER, MAX_SIZE, NUMBER, TILES, Page, Picture, Tileset

MAX_CELLS = 1 << 25
"""In all the layers of a map."""
MAX_OBJECTS = 100_000
MAX_TILESETS = 1000
_SOLID = ("solid", "collides", "collision")
"""The names that maps give a property that says so."""
_DAMAGE = (ValueError, TypeError, LookupError, AttributeError, ArithmeticError, RecursionError, zlib.error)


class Thing(NamedTuple):
    """An object."""

    info: TiledObject
    opacity: float
    page: Page | None = None
    """The tileset's, if it is a tile."""


@dataclass
class Layer:
    info: tiled.Layer
    cells: Grid | None = None
    image: str = ""
    things: list[Thing] = field(default_factory=list)
    by_height: bool = True
    """Whether lower things are drawn over higher ones, rather than later over earlier."""
    layers: list["Layer"] = field(default_factory=list)


@dataclass
class TiledFile:
    tileset: Tileset
    tileset_path: str
    """The file that a TileMap should name: a map's only tileset, or else the file itself."""
    notes: tuple[str, ...]
    header: Mapping[str, Any] | None = None
    """A map's own attributes, as text or as numbers. A tileset has none."""
    layers: list[Layer] = field(default_factory=list)


def says_solid(properties: Mapping[str, Any] | None) -> bool | None:
    """None if nothing is said."""
    return next((value == "true" for name, value in (properties or {}).items() if name.lower() in _SOLID), None)


@contextmanager
def reading(path: str, part: str = "") -> Iterator[None]:
    """The library trusts what it is given, so damage shows as any of Python's errors."""
    try:
        yield
    except FormatError:
        raise
    except _DAMAGE as error:
        cause = f"it lacks {error}" if type(error) is KeyError else str(error).rstrip(".")
        raise FormatError(f"{path}{part} cannot be read: {cause}.") from error


def load_tiled(assets: Assets, path: str) -> TiledFile:
    return assets.load_with_dependencies(path, read_tiled)


def read_tiled(dependencies: Dependencies) -> TiledFile:
    with reading(dependencies.model):
        return _Reader(dependencies).read()


class _Reader:
    def __init__(self, dependencies: Dependencies) -> None:
        self._dependencies, self._path = dependencies, dependencies.model
        self._parsed = cache(read_document)
        self._external = cache(lambda path, first: self._page(self._document(path), path, first))
        self._solid: set[int] = set()
        self._tiles: dict[int, Mapping[int, tiled.Tile]] = {}
        """What each page, by its `id`, says of its tiles."""
        self._bytes = self._cells = self._chunks = self._objects = 0

    def _document(self, path: str) -> Xml | Json:
        self._bytes += os.path.getsize(path) if os.path.isfile(path) else 0
        hold(self._bytes, MAX_BYTES, self._path, "or more bytes, with its tilesets and templates")
        return self._parsed(path)

    def _count_objects(self, count: int) -> None:
        self._objects += count
        hold(self._objects, MAX_OBJECTS, self._path, "or more layers, objects and corners")

    def read(self) -> TiledFile:
        root, path = self._document(self._path), self._path
        if root.kind == "tileset":
            only = self._page(root, path, 1)
            return TiledFile(Tileset((only,), only.size, frozenset(self._solid)), path, tuple(self._dependencies.notes))
        if root.kind != "map":
            raise FormatError(f"{path} is neither a map nor a tileset of Tiled's.")
        entries = sorted(root.parts("tileset"), key=lambda each: int(each.fields["firstgid"]))
        hold(len(entries), MAX_TILESETS, path, "tilesets")
        pages = [page for each in entries if (page := self._listed(each, path))]
        self._tileset = Tileset(tuple(pages), _tile_size(root.fields), frozenset(self._solid))
        source = entries[0].fields.get("source", "") if len(entries) == 1 else ""
        if [page.first for page in pages] == [1] and source.lower().endswith(TILED_SUFFIXES):
            path = self._dependencies.path(source)
        layers = [self._layer(each) for each in root.parts("layer")]
        header = {name: value for name, value in root.fields.items() if type(value) is not list}
        return TiledFile(self._tileset, path, tuple(self._dependencies.notes), header, layers)

    def _listed(self, entry: Xml | Json, holder: str) -> Page | None:
        """One that is not to be had leaves a note, and its tiles show as placeholders."""
        first = int(entry.fields["firstgid"])
        if not 0 < first <= MAX_NUMBER:
            raise ValueError(f"a tileset's numbers start at {first:,}, and must be from 1 to {MAX_NUMBER:,}")
        try:
            if "source" not in entry.fields:
                return self._page(entry, holder, first)
            return self._external(self._dependencies.path(entry.fields["source"], os.path.dirname(holder)), first)
        except GreenroomError as error:
            self._dependencies.note(f"A tileset cannot be used: {error}")
            return None

    def _page(self, document: Xml | Json, path: str, first: int) -> Page:
        with reading(path):
            info, folder, size = document.tileset(), os.path.dirname(path), _tile_size(document.fields)
            margin, spacing, tiles = int(info.margin), int(info.spacing), sorted((info.tiles or {}).items())
            if min(margin, spacing, *(number for number, _ in tiles)) < 0:
                raise ValueError("a margin, a spacing or a tile's id is negative")
            self._take_notes(info, tiles, first)
            image = self._image(document.image, folder, info.transparent_color) if document.image else None
            pictures = (
                [] if image else [(int(number), self._loose(tile, folder)) for number, tile in tiles if tile.image]
            )
            right, down = info.tile_offset or (0, 0)
            page = Page(
                str(info.name),
                first,
                size,
                image,
                margin,
                spacing,
                tuple((number, picture) for number, picture in pictures if picture),
                (int(right), -int(down)),
                info.tile_render_size == "grid",
                str(info.alignment or ""),
                _former_sizes(info, size),
            )
            self._tiles[id(page)] = dict(tiles)
            return page

    def _take_notes(self, info: tiled.Tileset, tiles: list[tuple[int, tiled.Tile]], first: int) -> None:
        if info.fill_mode == "preserve-aspect-fit":
            self._dependencies.note(f"Tiles of {info.name!r} that are resized are stretched, whatever its fill mode.")
        for number, tile in tiles:
            shaped, said = bool(getattr(tile.objects, "tiled_objects", None)), says_solid(tile.properties)
            if shaped if said is None else said:
                self._solid.add(first + int(number))
            if tile.animation:
                self._dependencies.note(f"The animated tiles of {info.name!r} stand still.")

    def _image(self, written: str, folder: str, clear: tiled.Color | None = None) -> Image:
        image = self._dependencies.required_image(written, folder)
        pixels = image.pixels
        if clear is None:
            return image
        shown = (pixels[..., :3] != clear[:3]).any(axis=2, keepdims=True)
        return ComputedImage(image.name, lambda: pixels * shown, image.path)

    def _loose(self, tile: tiled.Tile, folder: str) -> Picture | None:
        try:
            image = self._image(str(tile.image), folder)
        except GreenroomError as error:
            self._dependencies.note(f"A tile's image cannot be used: {error}")
            return None
        (rows, columns), x, y = image.pixels.shape[:2], int(tile.x), int(tile.y)
        width, height = min(int(tile.width or columns), columns - x), min(int(tile.height or rows), rows - y)
        if min(x, y, width - 1, height - 1) < 0:
            raise ValueError(f"tile {tile.id} lies outside its image")
        return Picture(image, x, y, width, height)

    def _layer(self, document: Xml | Json) -> Layer:
        with reading(self._path, f", layer {document.fields.get('name', '')!r},"):
            fields = document.described()
            if document.kind == "imagelayer" and "offsetx" not in fields:
                # Before Tiled 0.15, its x and y are its offset.
                fields = {"offsetx": fields.get("x", 0), "offsety": fields.get("y", 0)} | fields
            layer, objects = Layer(layer_info(fields)), document.parts("object")
            self._note_unshown(layer.info, fields)
            self._count_objects(1 + len(objects))
            if document.kind == "tilelayer":
                layer.cells = self._grid(document)
            if document.image:
                layer.image = self._dependencies.path(document.image)
            layer.things = [self._thing(each) for each in objects]
            layer.by_height = document.fields.get("draworder") != "index"
            layer.layers = [self._layer(each) for each in document.parts("layer")]
            return layer

    def _note_unshown(self, info: tiled.Layer, fields: Mapping[str, Any]) -> None:
        if tuple(info.parallax_factor) != (1, 1) or info.repeat_x or info.repeat_y:
            self._dependencies.note(f"The parallax or repeating of the layer {info.name!r} is left out.")
        if fields.get("mode", "normal") != "normal":
            self._dependencies.note(f"The blend mode of the layer {info.name!r} is left out.")
        if fields.get("transparentcolor"):
            self._dependencies.note(f"The layer {info.name!r} shows its transparent colour. Give the image alpha.")

    def _grid(self, document: Xml | Json) -> Grid:
        grid = Grid(TILES)
        for place, encoding, data in document.blocks():
            x, row, width, height = (int(place.get(name, 0)) for name in ("x", "y", "width", "height"))
            if min(width, height) < 0:
                raise ValueError(f"it is {width} by {height} tiles")
            self._cells += width * height
            # A few cells far apart, or a thin strip, take whole chunks.
            TILES.hold(chunks := -(-width // CHUNK) * -(-height // CHUNK))
            stored = (self._chunks + max(len(grid), chunks)) * CHUNK**2
            hold(max(self._cells, stored), MAX_CELLS, self._path, "or more cells in its layers")
            tiles = decoded(encoding, data, width * height).reshape(height, width)[::-1]
            if tiles.size:
                grid = grid.written(x, -row - height, tiles * (tiles & NUMBER != 0))
        self._chunks += len(grid)
        return grid

    def _thing(self, document: Xml | Json) -> Thing:
        path = self._dependencies.path(document.fields["template"]) if "template" in document.fields else ""
        template = self._document(path) if path else None
        fields = with_template(document.described(), template.parts("object")[0].described() if template else {})
        info, opacity = object_info(fields), float(fields.get("opacity", 1))
        self._count_objects(len(getattr(info, "points", ())))
        if fields.get("capsule"):
            self._dependencies.note("Capsules have become rectangles.")
        if not isinstance(info, Tile):
            return Thing(info, opacity)
        if template and "gid" not in document.fields:
            page = self._listed(template.parts("tileset")[0], path)
        else:
            page = self._tileset.page_of(info.gid & NUMBER)
        if page and (tile := self._tiles[id(page)].get((info.gid & NUMBER) - page.first)):
            self._bytes += sum(len(name) + len(str(value)) + 1 for name, value in (tile.properties or {}).items())
            hold(self._bytes, MAX_BYTES, self._path, "or more bytes, with the properties that its objects inherit")
            info.class_ = info.class_ or tile.class_ or ""
            info.properties = (tile.properties or {}) | info.properties
        if page and isinstance(page.image, ComputedImage):
            self._dependencies.note(f"Tile objects of {page.name!r} show its transparent colour. Give the image alpha.")
        return Thing(info, opacity, page)


def _former_sizes(info: tiled.Tileset, size: tuple[int, int]) -> tuple[tuple[int, int], ...]:
    """The image as Tiled last saw it. If it has been widened since, the numbers still count in its old columns."""
    columns, count = int(info.columns or 0), int(info.tile_count or 0)
    if not 0 < columns <= count:
        return ()
    width, height = (
        int(info.margin) + n * (one + int(info.spacing))
        for n, one in zip((columns, -(-count // columns)), size, strict=True)
    )
    return ((width - int(info.spacing), height - int(info.spacing)),)


def _tile_size(fields: Mapping[str, Any]) -> tuple[int, int]:
    width, height = int(fields["tilewidth"]), int(fields["tileheight"])
    if not (0 < width <= MAX_SIZE and 0 < height <= MAX_SIZE):
        raise ValueError(f"a tile is from 1 to {MAX_SIZE:,} pixels on a side, not {width} by {height}")
    return width, height

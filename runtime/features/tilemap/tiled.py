"""Loads a Tiled map or tileset with the tilesets, templates and images that it names, within the size limits.

Tile numbers stay Tiled's global ids. Tiled's row r becomes y = -1 - r.
"""

import os
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import cache
from typing import NamedTuple

from greenroom.assets.cache import Assets
from greenroom.assets.dependencies import Dependencies
from greenroom.assets.image import ComputedImage, Image
from greenroom.assets.limits import hold, read_asset
from greenroom.core.errors import FormatError, GreenroomError
from greenroom.core.files import decode_json
from greenroom.scene.grid import CHUNK, Grid

from . import tiled_format, tiled_terrains
from .animations import LONGEST_FRAME, MAX_FRAMES
from .file_kinds import TILED_SUFFIXES
from .terrains import TerrainSet
from .tile_shapes import TileCollisions, drawing_of
from .tiled_format import LayerInfo, MapInfo, ObjectInfo, Rgba, TileInfo, TilesetInfo, integer, string
from .tiled_xml import Fields, parse_xml
from .tileset import MAX_NUMBER, NUMBER, TILES, Frames, Page, Picture, Tileset

MAX_BYTES = 64 << 20
"""The size of a map plus its tilesets and templates. A template counts once for each use."""
MAX_CELLS = 1 << 25
"""The total over all layers of a map."""
MAX_OBJECTS = 100_000
MAX_TILESETS = 1000
_MALFORMED = (ValueError, TypeError, LookupError, AttributeError, ArithmeticError, RecursionError, zlib.error)


class MapObject(NamedTuple):
    info: ObjectInfo
    page: Page | None = None
    """The tileset page of a tile object."""


@dataclass
class Layer:
    info: LayerInfo
    cells: Grid | None = None
    image: str = ""
    objects: list[MapObject] = field(default_factory=list)
    layers: list["Layer"] = field(default_factory=list)


@dataclass
class TiledFile:
    tileset: Tileset
    tileset_path: str
    """The file that a TileMap should name: a map's only tileset, or else the file itself."""
    notes: tuple[str, ...]
    map: MapInfo | None = None
    """None if the file is a tileset."""
    layers: list[Layer] = field(default_factory=list)
    collisions: TileCollisions = field(default_factory=TileCollisions)


@contextmanager
def reading(path: str, part: str = "") -> Iterator[None]:
    """Turn the Python errors that a malformed file causes into a FormatError that names the file."""
    try:
        yield
    except FormatError:
        raise
    except _MALFORMED as error:
        cause = f"it lacks {error}" if type(error) is KeyError else str(error).rstrip(".")
        if type(error) is AttributeError:
            cause = f"a value has the wrong type ({cause})"
        raise FormatError(f"{path}{part} cannot be read: {cause}.") from error


def load_tiled(assets: Assets, path: str) -> TiledFile:
    return assets.load_with_dependencies(path, read_tiled)


def read_tiled(dependencies: Dependencies) -> TiledFile:
    with reading(dependencies.model):
        reader = _Reader(dependencies)
        return replace(reader.read(), collisions=reader.collisions)


def _parse(path: str) -> Fields:
    data = read_asset(path)
    if not path.lower().endswith((".json", ".tmj", ".tsj", ".tj")):
        return parse_xml(data, path)
    if type(fields := decode_json(data, path)) is not dict:
        raise FormatError(f"{path} is not a file of Tiled's.")
    return fields


class _Reader:
    def __init__(self, dependencies: Dependencies) -> None:
        self._dependencies, self._path = dependencies, dependencies.model
        self._parsed = cache(_parse)
        self._external_page = cache(lambda path, first: self._page(self._document(path), path, first))
        self._solid: set[int] = set()
        self.collisions = TileCollisions()
        self._terrains: dict[int, tuple[list[TerrainSet], dict[int, float]]] = {}
        """The Wang sets and the tiles' probabilities of each page, keyed by `id(page)`."""
        self._tiles: dict[int, dict[int, TileInfo]] = {}
        """The tiles of each page, keyed by `id(page)`, for tile objects to inherit from."""
        self._bytes = self._cells = self._chunks = self._objects = self._frames = 0

    def _document(self, path: str) -> Fields:
        self._bytes += os.path.getsize(path) if os.path.isfile(path) else 0
        hold(self._bytes, MAX_BYTES, self._path, "or more bytes, with its tilesets and templates")
        return self._parsed(path)

    def _count_objects(self, count: int) -> None:
        self._objects += count
        hold(self._objects, MAX_OBJECTS, self._path, "or more layers, objects and corners")

    def read(self) -> TiledFile:
        root, path = self._document(self._path), self._path
        # Older JSON files have no "type".
        kind = root.get("type") or ("map" if "layers" in root else "tileset")
        if kind == "tileset":
            only = self._page(root, path, 1)
            return TiledFile(
                self._with_terrains(Tileset((only,), only.size, frozenset(self._solid))),
                path,
                tuple(self._dependencies.notes),
            )
        if kind != "map":
            raise FormatError(f"{path} is neither a map nor a tileset of Tiled's.")
        entries = sorted(root.get("tilesets", ()), key=lambda each: integer(each, "firstgid", None))
        hold(len(entries), MAX_TILESETS, path, "tilesets")
        pages = [page for each in entries if (page := self._resolve_tileset(each, path))]
        self._tileset = Tileset(tuple(pages), tiled_format.tile_size(root), frozenset(self._solid))
        self._tileset = self._with_terrains(self._tileset)
        source = string(entries[0], "source") if len(entries) == 1 else ""
        if [page.first for page in pages] == [1] and source.lower().endswith(TILED_SUFFIXES):
            path = self._dependencies.path(source)
        layers = [self._layer(each) for each in root.get("layers", ())]
        return TiledFile(self._tileset, path, tuple(self._dependencies.notes), tiled_format.read_map(root), layers)

    def _with_terrains(self, tileset: Tileset) -> Tileset:
        found = [self._terrains.get(id(page), ([], {})) for page in tileset.pages]
        chances = {number: chance for _, stated in found for number, chance in stated.items()}
        return replace(tileset, terrain_sets=tuple(each for sets, _ in found for each in sets), chances=chances)

    def _read_terrains(self, page: Page, fields: Fields) -> None:
        """A fault here costs only the terrains, since the map is drawn without them."""
        try:
            with reading(f"The terrains of {page.name!r}"):
                sets = list(tiled_terrains.read_sets(fields, page.first))
                self._terrains[id(page)] = sets, tiled_terrains.read_chances(fields, page.first)
        except FormatError as error:
            self._dependencies.note(str(error))

    def _resolve_tileset(self, entry: Fields, referrer: str) -> Page | None:
        """Load an embedded or external tileset. If that fails, add a note: its tiles are drawn as placeholders."""
        first = integer(entry, "firstgid", None)
        if not 0 < first <= MAX_NUMBER:
            raise ValueError(f"a tileset's numbers start at {first:,}, and must be from 1 to {MAX_NUMBER:,}")
        try:
            if not (source := string(entry, "source")):
                return self._page(entry, referrer, first)
            return self._external_page(self._dependencies.path(source, os.path.dirname(referrer)), first)
        except GreenroomError as error:
            self._dependencies.note(f"A tileset cannot be used: {error}")
            return None

    def _page(self, fields: Fields, path: str, first: int) -> Page:
        with reading(path):
            info, folder = tiled_format.read_tileset(fields), os.path.dirname(path)
            if fields.get("fillmode") == "preserve-aspect-fit":
                self._dependencies.note(
                    f"Tiles of {info.name!r} that are resized are stretched, whatever its fill mode."
                )
            self._solid.update(first + number for number, tile in info.tiles.items() if tile.solid)
            page = Page(
                info.name,
                first,
                info.tile_size,
                self._image(info.image, folder, info.transparent_color) if info.image else None,
                info.margin,
                info.spacing,
                loose=() if info.image else tuple(self._collection(info, folder)),
                offset=(info.offset[0], -info.offset[1]),
                fitted=fields.get("tilerendersize") == "grid",
                anchor=string(fields, "objectalignment"),
                former_sizes=_former_sizes(info),
                animations=self._animations(info, first),
                source="" if path == self._path else path,
            )
            self._tiles[id(page)] = info.tiles
            self._read_collisions(page, info, fields.get("grid") or {})
            self._read_terrains(page, fields)
            return page

    def _animations(self, info: TilesetInfo, first: int) -> dict[int, Frames]:
        """A fault here costs only that tile's animation."""
        found = {}
        for number, tile in [each for each in info.tiles.items() if each[1].frames]:
            try:
                with reading(f"The animation of tile {number} of {info.name!r}"):
                    if self._frames + len(tile.frames) > MAX_FRAMES:
                        raise ValueError(f"a file may have {MAX_FRAMES:,} frames, with its tilesets")
                    self._frames += len(tile.frames)
                    found[first + number] = tuple(_frame(each, first) for each in tile.frames)
            except FormatError as error:
                self._dependencies.note(f"{error} The tile stands still.")
        return found

    def _read_collisions(self, page: Page, info: TilesetInfo, grid: Fields) -> None:
        is_isometric = grid.get("orientation") == "isometric"
        diamond = (max(integer(grid, "width"), 1), max(integer(grid, "height"), 1)) if is_isometric else None
        sizes = {number: (picture.width, picture.height) for number, picture in page.loose}
        for number, tile in info.tiles.items():
            if tile.solid and tiled_format.is_one_way(tile.properties):
                self.collisions.one_way.add(page.first + number)
            self._count_objects(sum(1 + len(tiled_format.raw_points(each)) for each in tile.shapes))
            try:
                with reading(f"The collision shapes of tile {number} of {page.name!r}"):
                    objects = [tiled_format.read_object(each) for each in tile.shapes]
                    if objects and (drawing := drawing_of(objects, page, sizes.get(number, page.size), diamond)):
                        self.collisions.drawings[page.first + number] = drawing
            except FormatError as error:
                self._dependencies.note(f"{error} Its whole cell collides.")

    def _image(self, written: str, folder: str, color_key: Rgba | None = None) -> Image:
        image = self._dependencies.required_image(written, folder)
        pixels = image.pixels
        if color_key is None:
            return image
        opaque = (pixels[..., :3] != color_key[:3]).any(axis=2, keepdims=True)
        return ComputedImage(image.name, lambda: pixels * opaque, image.path)

    def _collection(self, info: TilesetInfo, folder: str) -> Iterator[tuple[int, Picture]]:
        """The pictures of an image collection. Like Tiled, use each image's real size and not the one in the file."""
        for number, tile in info.tiles.items():
            if not tile.image:
                continue
            try:
                image = self._image(tile.image, folder)
            except GreenroomError as error:
                self._dependencies.note(f"A tile's image cannot be used: {error}")
                continue
            (rows, columns), (x, y, width, height) = image.pixels.shape[:2], tile.region
            width, height = min(width or columns, columns - x), min(height or rows, rows - y)
            if min(x, y, width - 1, height - 1) < 0:
                raise ValueError(f"tile {number} lies outside its image")
            yield number, Picture(image, x, y, width, height)

    def _layer(self, fields: Fields) -> Layer:
        with reading(self._path, f", layer {fields.get('name', '')!r},"):
            layer, objects = Layer(tiled_format.read_layer(fields)), fields.get("objects", ())
            self._note_unsupported(layer.info, fields)
            self._count_objects(1 + len(objects))
            if fields.get("type") == "tilelayer":
                layer.cells = self._grid(fields)
            if image := string(fields, "image"):
                layer.image = self._dependencies.path(image)
            layer.objects = [self._object(each) for each in objects]
            layer.layers = [self._layer(each) for each in fields.get("layers", ())]
            return layer

    def _note_unsupported(self, info: LayerInfo, fields: Fields) -> None:
        if info.parallax != (1, 1) and not all(
            each.get("type") == "imagelayer" for each in fields.get("layers", [fields])
        ):
            self._dependencies.note(f"The parallax of the layer {info.name!r} is left out, except on image layers.")
        if fields.get("mode", "normal") != "normal":
            self._dependencies.note(f"The blend mode of the layer {info.name!r} is left out.")
        if fields.get("transparentcolor"):
            self._dependencies.note(f"The layer {info.name!r} shows its transparent colour. Give the image alpha.")

    def _grid(self, layer: Fields) -> Grid:
        grid = Grid(TILES)
        for chunk in layer.get("chunks", [layer]):
            x, row, width, height = tiled_format.rectangle(chunk)
            if min(width, height) < 0:
                raise ValueError(f"it is {width} by {height} tiles")
            self._cells += width * height
            # Memory is taken in whole chunks, so count those too: a thin strip or scattered cells take many.
            TILES.hold(chunks := -(-width // CHUNK) * -(-height // CHUNK))
            stored = (self._chunks + max(len(grid), chunks)) * CHUNK**2
            hold(max(self._cells, stored), MAX_CELLS, self._path, "or more cells in its layers")
            tiles = tiled_format.decode_tiles(layer, chunk["data"], width * height).reshape(height, width)[::-1]
            if tiles.size:
                grid = grid.written(x, -row - height, tiles * (tiles & NUMBER != 0))
        self._chunks += len(grid)
        return grid

    def _object(self, own: Fields) -> MapObject:
        path = self._dependencies.path(written) if (written := string(own, "template")) else ""
        template = self._document(path) if path else {}
        fields = tiled_format.with_template(own, template["object"]) if path else own
        self._count_objects(len(tiled_format.raw_points(fields)))
        info = tiled_format.read_object(fields)
        if fields.get("capsule"):
            self._dependencies.note("Capsules have become rectangles.")
        if info.shape != "tile":
            return MapObject(info)
        # A gid that comes from a template counts in the template's own tileset.
        if path and "gid" not in own:
            page = self._resolve_tileset(template["tileset"], path)
        else:
            page = self._tileset.page_of(info.gid & NUMBER)
        if page and (tile := self._tiles[id(page)].get((info.gid & NUMBER) - page.first)):
            self._bytes += sum(len(name) + len(value) + 1 for name, value in tile.properties.items())
            hold(self._bytes, MAX_BYTES, self._path, "or more bytes, with the properties that its objects inherit")
            properties = tile.properties | info.properties
            info = info._replace(class_name=info.class_name or tile.class_name, properties=properties)
        if page and isinstance(page.image, ComputedImage):
            self._dependencies.note(f"Tile objects of {page.name!r} show its transparent colour. Give the image alpha.")
        return MapObject(info, page)


def _frame(fields: Fields, first: int) -> tuple[int, float]:
    tile, milliseconds = integer(fields, "tileid", None), integer(fields, "duration")
    if not (0 <= tile <= MAX_NUMBER - first and 0 <= milliseconds <= LONGEST_FRAME * 1000):
        raise ValueError(f"a frame cannot show tile {tile} for {milliseconds} ms")
    return first + tile, milliseconds / 1000


def _former_sizes(info: TilesetInfo) -> tuple[tuple[int, int], ...]:
    """The image's size when the tileset was saved. If it has been widened since, ids still count in the old columns."""
    if not 0 < info.columns <= info.tile_count:
        return ()
    counts = info.columns, -(-info.tile_count // info.columns)
    width, height = (
        info.margin + count * (side + info.spacing) - info.spacing
        for count, side in zip(counts, info.tile_size, strict=True)
    )
    return ((width, height),)

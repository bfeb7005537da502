"""A Tiled map as the objects of a link's source. A cell is one metre wide, and the map's top left is the origin."""

from collections.abc import Iterator, Mapping
from itertools import count
from math import atan2, degrees
from typing import Any
from unicodedata import normalize

import numpy as np
from pytiled_parser import tiled_object as shapes
from pytiled_parser.util import parse_color

from greenroom.assets.cache import Assets
from greenroom.core.errors import FormatError
from greenroom.core.paths import AssetPath
from greenroom.prefabs.prefab import Prefab
from greenroom.scene.columns import Floats
from greenroom.scene.names import unique_name
from greenroom.scene.own_fields import OWN_FIELDS
from greenroom.scene.records import ComponentRecord, ObjectRecord
from greenroom.scene.values import triple
from greenroom.storage.model_records import imported_component as component

from .lattice import SQUARE, Lattice
from .tiled import Layer, Thing, TiledFile, load_tiled, reading, says_solid
from .tileset import FLIP_X, FLIP_Y, NUMBER

_ROOT, _LAYERS, _OBJECTS, _CORNERS = 1, 1 << 56, 2 << 56, 3 << 56
"""Where ids start. Tiled's own are added, so that overrides survive a change to the map."""
_ORDER_STEP = 10
_DEPTH_STEP = 1e-4
"""Metres between the tile objects of one layer, which share an order."""
_WHITE = np.ones(4)


def _checked_tags(tags: Any) -> Any:
    return OWN_FIELDS["tags"].field_type.check(tags, "tags")


def read_prefab(assets: Assets, path: str, name: str) -> Prefab:
    file = load_tiled(assets, path)
    if file.header is None:
        raise FormatError(f"{path} is a tileset, not a map. Give it to a TileMap as its tileset.")
    with reading(path), np.errstate(all="ignore"):
        builder = _Builder(file, file.header, name)
    return Prefab(builder.records, (*file.notes, *(f"{name}: {note}" for note in builder.notes)))


def _cells(header: Mapping[str, Any], tile_size: tuple[int, int]) -> tuple[Lattice, tuple[int, int]]:
    """With the pixels that one of them covers."""
    orientation = header.get("orientation", "orthogonal")
    if orientation in ("orthogonal", "isometric"):
        size = (1.0, tile_size[1] / tile_size[0])
        return Lattice("rectangle" if orientation == "orthogonal" else "isometric", size), tile_size
    if orientation not in ("hexagonal", "staggered"):
        raise ValueError(f"the orientation {orientation!r} is not orthogonal, isometric, staggered or hexagonal")
    in_columns, odd = header.get("staggeraxis") == "x", header.get("staggerindex", "odd") == "odd"
    side = max(int(header.get("hexsidelength", 0)), 0) * (orientation == "hexagonal")
    # Tiled halves in whole pixels what the straight sides leave, so a cell can be one less than the tile size.
    sides = (side, 0) if in_columns else (0, side)
    width, height = (max(whole - (whole - part) % 2, 1) for whole, part in zip(tile_size, sides, strict=True))
    size, share = (1.0, height / width), min(side / (width if in_columns else height), 0.99)
    if in_columns:
        return Lattice("hexagon", size, "odd columns" if odd else "even columns", share), (width, height)
    # Tiled's odd rows are even ones here.
    return Lattice("hexagon", size, "even rows" if odd else "odd rows", share), (width, height)


def _depth_first(layers: list[Layer]) -> Iterator[Layer]:
    for layer in layers:
        yield layer
        yield from _depth_first(layer.layers)


class _Builder:
    def __init__(self, file: TiledFile, header: Mapping[str, Any], name: str) -> None:
        self._file, self._rows = file, float(header.get("height", 0))
        self._lattice, self._pixels = _cells(header, file.tileset.tile_size)
        self._metres = np.array([1, -1]) / self._pixels[0]
        """Of a pixel to the right and of one down."""
        self._orders = count(-_ORDER_STEP * len(list(_depth_first(file.layers))), _ORDER_STEP)
        self._names: set[str] = set()
        self._counters: dict[str, int] = {}
        self._ids, self._spare_ids = {_ROOT}, count(_ROOT + 1)
        self.records = [ObjectRecord(_ROOT, 0, name, actor=True)]
        self.notes: dict[str, None] = {}
        if color := header.get("backgroundcolor"):
            shade = np.divide(parse_color(color)[:3], 255).tolist()
            self.records[0].components = (component("Environment", background="color", background_color=shade),)
        large = any(np.greater(page.size, self._pixels).any() for page in file.tileset.pages)
        if large and self._lattice.shape == "rectangle" and header.get("renderorder", "right-down") != "right-down":
            self.notes["Tiles that overlap are drawn in the order Right Down, whatever the map's."] = None
        for layer in file.layers:
            self._add_layer(layer, _ROOT, _WHITE, None)

    def _add(self, identity: int, parent: int, name: str, place: Floats, *components: ComponentRecord) -> ObjectRecord:
        identity = next(self._spare_ids) if identity in self._ids else identity
        name = unique_name(normalize("NFC", name), self._names, self._counters)
        self._ids.add(identity)
        self._names.add(name)
        position = triple((*(place + 0.0).tolist(), 0), f"The position of {name!r}")
        self.records.append(ObjectRecord(identity, parent, name, position=position, components=components))
        return self.records[-1]

    def _add_described(self, first_id: int, parent: int, info: Any, name: str, place: Floats) -> ObjectRecord:
        """A layer or an object. Its class and its properties become tags."""
        record = self._add(
            first_id + int(info.id or 0) % (1 << 32), parent, str(info.name or info.class_ or name), place
        )
        tags = [info.class_, *(f"{key}={value}" for key, value in (info.properties or {}).items())]
        record.active, record.tags = bool(info.visible), _checked_tags(filter(None, tags))
        return record

    def _add_layer(self, layer: Layer, parent: int, tint: Floats, solid: bool | None) -> None:
        info, order, place = layer.info, next(self._orders), self._metres * layer.info.offset
        tint = (tint * np.divide(info.tint_color or 255, 255) * (1, 1, 1, info.opacity)).clip(0, 1)
        solid = solid if (said := says_solid(info.properties)) is None else said
        look = {"tint": tint.tolist(), "order": order, "crisp": True}
        if layer.cells is not None and self._lattice.shape == "hexagon":
            place = place + self._first_hexagon() - self._lattice.centres((0, -1))
        elif layer.image and self._lattice.shape == "isometric":
            # It starts at the top left of the box round the map, where all else starts at the map's top corner.
            place = place - (self._rows / 2, 0)
        record = self._add_described(_LAYERS, parent, info, "Layer", place)
        if layer.cells is not None:
            record.components = (self._tile_map(layer, solid, look),)
        elif layer.image:
            image, scale = AssetPath(layer.image), self._pixels[0]
            record.components = (component("Sprite", image=image, pivot=(0, 1), pixels_per_unit=scale, **look),)
        pictures = []
        for thing in layer.things:
            added = self._add_thing(thing, record.id, solid, look)
            pictures += [added] * isinstance(thing.info, shapes.Tile)
        for rank, each in enumerate(sorted(pictures, key=lambda each: -each.position[1] * layer.by_height)):
            each.position = (*each.position[:2], round(rank * _DEPTH_STEP, 9))
        for inner in layer.layers:
            self._add_layer(inner, record.id, tint, solid)

    def _first_hexagon(self) -> Floats:
        """Where Tiled has the middle of its first cell."""
        lattice = self._lattice
        shifted = lattice.parity == (0 if lattice.in_columns else 1)
        return np.multiply(lattice.size, (0.5, -0.5)) + lattice.shift * shifted

    def _tile_map(self, layer: Layer, solid: bool | None, look: dict[str, Any]) -> ComponentRecord:
        lattice, listed = self._lattice, sorted(self._file.tileset.solid)
        return component(
            "TileMap",
            tileset=AssetPath(self._file.tileset_path),
            tile_size=self._pixels,
            cell_size=lattice.size,
            shape=lattice.shape,
            stagger=lattice.stagger,
            hex_side=lattice.side,
            collision="all" if solid else "listed" if listed and solid is None else "none",
            solid_tiles=listed,
            cells=layer.cells,
            **look,
        )

    def _projected(self, pixels: Any) -> Floats:
        """An isometric map measures objects along its slanted axes, in tile heights."""
        if self._lattice.shape == "isometric":
            return np.asarray(np.multiply(pixels, (1, -1)) / self._pixels[1] @ self._lattice.basis.T)
        return np.asarray(self._metres * pixels)

    def _add_thing(self, thing: Thing, parent: int, solid: bool | None, look: dict[str, Any]) -> ObjectRecord:
        info, angle = thing.info, np.radians(-float(thing.info.rotation))
        solid = bool(solid if (said := says_solid(info.properties)) is None else said)
        flat = isinstance(info, shapes.Text) or self._lattice.shape != "isometric"
        boxed = isinstance(info, (shapes.Ellipse, shapes.Text)) or (isinstance(info, shapes.Rectangle) and flat)
        # Tiled turns a box about its top left; here it is placed by its middle.
        x, y = (self._metres * info.size if flat else self._projected(info.size)) / 2 * boxed
        middle = (x * np.cos(angle) - y * np.sin(angle), x * np.sin(angle) + y * np.cos(angle))
        record = self._add_described(_OBJECTS, parent, info, "Object", self._projected(info.coordinates) + middle)
        record.rotation = triple((0, 0, 0.0 - info.rotation), f"The rotation of {record.name!r}")
        size = np.abs(self._metres * info.size).tolist()
        look = look | {"tint": np.multiply(look["tint"], (1, 1, 1, thing.opacity)).clip(0, 1).tolist()}
        if isinstance(info, shapes.Tile):
            self._make_sprite(record, thing, info.gid, look, solid)
        elif isinstance(info, shapes.Text):
            record.components = (self._text(info, look["tint"]),)
        elif isinstance(info, shapes.Ellipse):
            if size[0] != size[1] or not flat:
                self.notes["Ellipses have become circles."] = None
            record.components = (component("Collider2D", shape="circle", radius=sum(size) / 4, solid=solid),)
        elif isinstance(info, (shapes.Polygon, shapes.Polyline)):
            self._add_corners(record, self._projected(info.points), isinstance(info, shapes.Polygon), solid)
        elif any(size) and flat:
            record.components = (component("Collider2D", size=size, solid=solid),)
        elif any(size):
            self._add_corners(record, self._projected(SQUARE * info.size), True, solid)
        return record

    def _text(self, info: shapes.Text, tint: list[float]) -> ComponentRecord:
        return component(
            "Text",
            text=info.text,
            space="world",
            billboard=False,
            height=info.font_size / self._pixels[0],
            color=(np.divide(info.color, 255) * tint).tolist(),
            bold=info.bold,
            align=info.horizontal_align if info.horizontal_align in ("center", "right") else "left",
            wrap=info.size.width / info.font_size if info.wrap and info.font_size > 0 else 0,
        )

    def _make_sprite(self, record: ObjectRecord, thing: Thing, tile: int, look: dict[str, Any], solid: bool) -> None:
        if thing.page is None or (picture := thing.page.picture(tile & NUMBER)) is None:
            self.notes[f"No tileset has the tile {tile & NUMBER} of {record.name!r}."] = None
            return
        anchor, size = thing.page.anchor, np.array(picture[3:], float)
        if anchor in ("", "unspecified"):
            anchor = "bottom" if self._lattice.shape == "isometric" else "bottomleft"
        pivot = np.array([("right" in anchor) - ("left" in anchor), ("top" in anchor) - ("bottom" in anchor)]) / 2 + 0.5
        pivot, flips = pivot - thing.page.offset / size, (bool(tile & FLIP_X), bool(tile & FLIP_Y))
        record.scale = triple((*np.where(thing.info.size, thing.info.size / size, 1).tolist(), 1), "A tile's size")
        # A Sprite flips about its pivot, and a tile in its place.
        placed = {"pivot": np.where(flips, 1 - pivot, pivot).tolist(), "flip_x": flips[0], "flip_y": flips[1]}
        image, scale = AssetPath(picture.image.path), self._pixels[0]
        record.components = (
            component("Sprite", image=image, region=picture[1:], pixels_per_unit=scale, **placed, **look),
        )
        if solid:
            box = {"size": (size / scale).tolist(), "center": ((0.5 - pivot) * size / scale).tolist()}
            record.components = (component("Collider2D", **box), *record.components)

    def _add_corners(self, shape: ObjectRecord, points: Floats, closed: bool, solid: bool) -> None:
        """A child at each corner, with its X along the edge to the next. If solid, it has that edge's collider."""
        for index, (point, edge) in enumerate(zip(points, np.roll(points, -1, axis=0) - points, strict=True)):
            identity = _CORNERS + (shape.id % (1 << 32) << 24) + index
            corner = self._add(identity, shape.id, f"{shape.name} corner {index + 1}", point)
            if (closed or index < len(points) - 1) and (length := float(np.hypot(*edge))):
                corner.rotation = (0.0, 0.0, degrees(atan2(edge[1], edge[0])))
                if solid:
                    corner.components = (component("Collider2D", size=(length, 0), center=(length / 2, 0)),)

"""Converts a loaded Tiled map into a prefab. A cell is one metre wide, and the map's top left is the origin."""

from collections.abc import Iterator
from itertools import count
from math import atan2, degrees
from typing import Any
from unicodedata import normalize

import numpy as np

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
from .tiled import Layer, MapObject, TiledFile, load_tiled, reading
from .tiled_format import LayerInfo, MapInfo, ObjectInfo, TextInfo, is_one_way, is_solid
from .tileset import FLIP_X, FLIP_Y, NUMBER

_ROOT, _LAYERS, _OBJECTS, _CORNERS = 1, 1 << 56, 2 << 56, 3 << 56
"""The base id of each kind of object. Tiled's own id is added to it, so that overrides survive edits to the map."""
_ORDER_STEP = 10
_DEPTH_STEP = 1e-4
"""The Z distance in metres that sorts the tile objects of one layer, which all have the same `order`."""
_WHITE = np.ones(4)


def _checked_tags(tags: Any) -> Any:
    return OWN_FIELDS["tags"].field_type.check(tags, "tags")


def read_prefab(assets: Assets, path: str, name: str) -> Prefab:
    file = load_tiled(assets, path)
    if file.map is None:
        raise FormatError(f"{path} is a tileset, not a map. Give it to a TileMap as its tileset.")
    with reading(path), np.errstate(all="ignore"):
        builder = _Builder(file, file.map, name)
    return Prefab(builder.records, (*file.notes, *(f"{name}: {note}" for note in builder.notes)))


def _lattice_of(info: MapInfo, tile_size: tuple[int, int]) -> tuple[Lattice, tuple[int, int]]:
    """The map's lattice, and the size of one cell in pixels."""
    orientation = info.orientation
    if orientation in ("orthogonal", "isometric"):
        size = (1.0, tile_size[1] / tile_size[0])
        return Lattice("rectangle" if orientation == "orthogonal" else "isometric", size), tile_size
    if orientation not in ("hexagonal", "staggered"):
        raise ValueError(f"the orientation {orientation!r} is not orthogonal, isometric, staggered or hexagonal")
    in_columns, odd = info.stagger_axis == "x", info.stagger_index == "odd"
    side = max(info.hex_side, 0) * (orientation == "hexagonal")
    # Tiled rounds (tile size - side length) / 2 down, so a cell can be one pixel smaller than the tile size.
    sides = (side, 0) if in_columns else (0, side)
    width, height = (max(whole - (whole - part) % 2, 1) for whole, part in zip(tile_size, sides, strict=True))
    size, share = (1.0, height / width), min(side / (width if in_columns else height), 0.99)
    if in_columns:
        return Lattice("hexagon", size, "odd columns" if odd else "even columns", share), (width, height)
    # Row r becomes -1 - r, which swaps odd and even.
    return Lattice("hexagon", size, "even rows" if odd else "odd rows", share), (width, height)


def _make_one_way(records: list[ObjectRecord]) -> None:
    for record in records:
        record.components = tuple(
            component(each.key, **each.values, one_way=True) if each.key == "Collider2D" else each
            for each in record.components
        )


def _depth_first(layers: list[Layer]) -> Iterator[Layer]:
    for layer in layers:
        yield layer
        yield from _depth_first(layer.layers)


class _Builder:
    def __init__(self, file: TiledFile, info: MapInfo, name: str) -> None:
        self._file, self._rows = file, info.rows
        self._lattice, self._pixels = _lattice_of(info, file.tileset.tile_size)
        self._metres = np.array([1, -1]) / self._pixels[0]
        """Metres per pixel along x and y. Tiled's y points down."""
        self._parallax_origin = self._metres * info.parallax_origin
        self._orders = count(-_ORDER_STEP * len(list(_depth_first(file.layers))), _ORDER_STEP)
        self._names: set[str] = set()
        self._counters: dict[str, int] = {}
        self._ids, self._spare_ids = {_ROOT}, count(_ROOT + 1)
        self.records = [ObjectRecord(_ROOT, 0, name, actor=True)]
        self.notes: dict[str, None] = {}
        if info.background:
            shade = np.divide(info.background[:3], 255).tolist()
            self.records[0].components = (component("Environment", background="color", background_color=shade),)
        large = any(np.greater(page.size, self._pixels).any() for page in file.tileset.pages)
        if large and self._lattice.shape == "rectangle" and info.render_order != "right-down":
            self.notes["Tiles that overlap are drawn in the order Right Down, whatever the map's."] = None
        for layer in file.layers:
            self._add_layer(layer, _ROOT, _WHITE, None, np.ones(2))

    def _add(self, identity: int, parent: int, name: str, place: Floats, *components: ComponentRecord) -> ObjectRecord:
        identity = next(self._spare_ids) if identity in self._ids else identity
        name = unique_name(normalize("NFC", name), self._names, self._counters)
        self._ids.add(identity)
        self._names.add(name)
        position = triple((*(place + 0.0).tolist(), 0), f"The position of {name!r}")
        self.records.append(ObjectRecord(identity, parent, name, position=position, components=components))
        return self.records[-1]

    def _add_tagged(
        self, first_id: int, parent: int, info: LayerInfo | ObjectInfo, name: str, place: Floats
    ) -> ObjectRecord:
        """Add the record of a layer or an object. Its class and its properties become tags."""
        record = self._add(first_id + info.id % (1 << 32), parent, info.name or info.class_name or name, place)
        tags = [info.class_name, *(f"{key}={value}" for key, value in info.properties.items())]
        record.active, record.tags = info.visible, _checked_tags(filter(None, tags))
        return record

    def _add_layer(self, layer: Layer, parent: int, tint: Floats, solid: bool | None, parallax: Floats) -> None:
        info, order, place = layer.info, next(self._orders), self._metres * layer.info.offset
        tint = (tint * np.divide(info.tint, 255) * (1, 1, 1, info.opacity)).clip(0, 1)
        solid, parallax = is_solid(info.properties, solid), parallax * info.parallax
        look = {"tint": tint.tolist(), "order": order, "crisp": True}
        if layer.cells is not None and self._lattice.shape == "hexagon":
            place = place + self._first_hexagon() - self._lattice.centres((0, -1))
        elif layer.image and self._lattice.shape == "isometric":
            # An image layer's origin is the top left of the map's bounding box, not the diamond's top corner.
            place = place - (self._rows / 2, 0)
        if layer.image:
            place = place - (1 - parallax) * self._parallax_origin
        record = self._add_tagged(_LAYERS, parent, info, "Layer", place)
        if layer.cells is not None:
            record.components = (self._tile_map(layer, solid, look),)
        elif layer.image:
            image, scale = AssetPath(layer.image), self._pixels[0]
            endless = ("none", "x", "y", "both")[info.repeats[0] + 2 * info.repeats[1]]
            far = {"endless": endless, "parallax": parallax.tolist()}
            record.components = (component("Sprite", image=image, pivot=(0, 1), pixels_per_unit=scale, **far, **look),)
        pictures = []
        for obj in layer.objects:
            first = len(self.records)
            added = self._add_object(obj, record.id, solid, look)
            if is_one_way(info.properties | obj.info.properties):
                _make_one_way(self.records[first:])
            pictures += [added] * (obj.info.shape == "tile")
        for rank, each in enumerate(sorted(pictures, key=lambda each: -each.position[1] * info.y_sorted)):
            each.position = (*each.position[:2], round(rank * _DEPTH_STEP, 9))
        for inner in layer.layers:
            self._add_layer(inner, record.id, tint, solid, parallax)

    def _first_hexagon(self) -> Floats:
        """The centre of Tiled's cell (0, 0)."""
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
            one_way=is_one_way(layer.info.properties),
            cells=layer.cells,
            **look,
        )

    def _projected(self, pixels: Any) -> Floats:
        """Convert object coordinates to metres. On an isometric map they run along the grid's axes, in tile heights."""
        if self._lattice.shape == "isometric":
            return np.asarray(np.multiply(pixels, (1, -1)) / self._pixels[1] @ self._lattice.basis.T)
        return np.asarray(self._metres * pixels)

    def _add_object(self, obj: MapObject, parent: int, solid: bool | None, look: dict[str, Any]) -> ObjectRecord:
        info, angle = obj.info, np.radians(-obj.info.rotation)
        solid = is_solid(info.properties, bool(solid))
        upright = info.shape == "text" or self._lattice.shape != "isometric"
        boxed = info.shape in ("ellipse", "text") or (info.shape == "rectangle" and upright)
        # Tiled positions and rotates a box by its top left corner. The object here sits at the box's centre.
        x, y = (self._metres * info.size if upright else self._projected(info.size)) / 2 * boxed
        middle = (x * np.cos(angle) - y * np.sin(angle), x * np.sin(angle) + y * np.cos(angle))
        record = self._add_tagged(_OBJECTS, parent, info, "Object", self._projected(info.position) + middle)
        record.rotation = triple((0, 0, 0.0 - info.rotation), f"The rotation of {record.name!r}")
        size = np.abs(self._metres * info.size).tolist()
        look = look | {"tint": np.multiply(look["tint"], (1, 1, 1, info.opacity)).clip(0, 1).tolist()}
        if info.shape == "tile":
            self._make_sprite(record, obj, info.gid, look, solid)
        elif info.text:
            record.components = (self._text(info.text, info.size[0], look["tint"]),)
        elif info.shape == "ellipse":
            if size[0] != size[1] or not upright:
                self.notes["Ellipses have become circles."] = None
            record.components = (component("Collider2D", shape="circle", radius=sum(size) / 4, solid=solid),)
        elif info.shape in ("polygon", "polyline"):
            self._add_corners(record, self._projected(info.points), info.shape == "polygon", solid)
        elif any(size) and upright:
            record.components = (component("Collider2D", size=size, solid=solid),)
        elif any(size):
            self._add_corners(record, self._projected(SQUARE * info.size), True, solid)
        return record

    def _text(self, info: TextInfo, width: float, tint: list[float]) -> ComponentRecord:
        return component(
            "Text",
            text=info.text,
            space="world",
            billboard=False,
            height=info.size / self._pixels[0],
            color=(np.divide(info.color, 255) * tint).tolist(),
            bold=info.bold,
            align=info.align if info.align in ("center", "right") else "left",
            wrap=width / info.size if info.wrap and info.size > 0 else 0,
        )

    def _make_sprite(self, record: ObjectRecord, obj: MapObject, tile: int, look: dict[str, Any], solid: bool) -> None:
        if obj.page is None or (picture := obj.page.picture(tile & NUMBER)) is None:
            self.notes[f"No tileset has the tile {tile & NUMBER} of {record.name!r}."] = None
            return
        anchor, size = obj.page.anchor, np.array(picture[3:], float)
        if anchor in ("", "unspecified"):
            anchor = "bottom" if self._lattice.shape == "isometric" else "bottomleft"
        pivot = np.array([("right" in anchor) - ("left" in anchor), ("top" in anchor) - ("bottom" in anchor)]) / 2 + 0.5
        pivot, flips = pivot - obj.page.offset / size, (bool(tile & FLIP_X), bool(tile & FLIP_Y))
        record.scale = triple((*np.where(obj.info.size, obj.info.size / size, 1).tolist(), 1), "A tile's size")
        # A Sprite flips about its pivot but a tile flips in place, so mirror the pivot too.
        placed = {"pivot": np.where(flips, 1 - pivot, pivot).tolist(), "flip_x": flips[0], "flip_y": flips[1]}
        image, scale = AssetPath(picture.image.path), self._pixels[0]
        record.components = (
            component("Sprite", image=image, region=picture[1:], pixels_per_unit=scale, **placed, **look),
        )
        if (number := tile & NUMBER) in obj.page.animations:
            own = obj.page.source, number - obj.page.first + 1
            path, number = own if obj.page.source else (self._file.tileset_path, number)
            record.components = (component("AnimatedTile", tileset=AssetPath(path), tile=number), *record.components)
        if solid:
            box = {"size": (size / scale).tolist(), "center": ((0.5 - pivot) * size / scale).tolist()}
            parts = component("Collider2D", **box), *record.components
            record.components = tuple(sorted(parts, key=lambda each: each.key))

    def _add_corners(self, shape: ObjectRecord, points: Floats, closed: bool, solid: bool) -> None:
        """Add a child at each vertex, with its X axis along the next edge, and that edge's collider if solid."""
        for index, (point, edge) in enumerate(zip(points, np.roll(points, -1, axis=0) - points, strict=True)):
            identity = _CORNERS + (shape.id % (1 << 32) << 24) + index
            corner = self._add(identity, shape.id, f"{shape.name} corner {index + 1}", point)
            if (closed or index < len(points) - 1) and (length := float(np.hypot(*edge))):
                corner.rotation = (0.0, 0.0, degrees(atan2(edge[1], edge[0])))
                if solid:
                    corner.components = (component("Collider2D", size=(length, 0), center=(length / 2, 0)),)

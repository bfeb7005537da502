"""Tiled's JSON layout as typed records, with the format's defaults and the spellings of older versions.

Nothing here opens a file or follows a reference.
"""

import base64
import zlib
from collections.abc import Callable
from typing import Any, Literal, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from greenroom.scene.values import shown

from .tiled_xml import Fields
from .tileset import MAX_SIZE

T = TypeVar("T")
Pair = tuple[float, float]
Rgba = tuple[int, int, int, int]
Properties = dict[str, str]
Shape = Literal["tile", "ellipse", "point", "polygon", "polyline", "text", "rectangle"]
_SHAPE_KEYS: tuple[Shape, ...] = ("ellipse", "point", "polygon", "polyline", "text")
_SOLID_NAMES = ("solid", "collides", "collision")
_ONE_WAY_NAMES = ("one_way", "oneway", "one-way", "one way")


class MapInfo(NamedTuple):
    orientation: str
    rows: float
    stagger_axis: str
    stagger_index: str
    hex_side: int
    render_order: str
    background: Rgba | None
    parallax_origin: Pair


class LayerInfo(NamedTuple):
    id: int
    name: str
    class_name: str
    visible: bool
    properties: Properties
    opacity: float
    offset: Pair
    tint: Rgba
    y_sorted: bool
    """Whether objects lower on the map are drawn on top. Otherwise they are drawn in file order."""
    parallax: Pair
    repeats: tuple[bool, bool]


class TextInfo(NamedTuple):
    text: str
    size: float
    color: Rgba
    bold: bool
    wrap: bool
    align: str


class ObjectInfo(NamedTuple):
    id: int
    name: str
    class_name: str
    visible: bool
    properties: Properties
    opacity: float
    shape: Shape
    position: Pair
    size: Pair
    rotation: float
    gid: int
    points: list[Pair]
    text: TextInfo | None


class TileInfo(NamedTuple):
    class_name: str
    properties: Properties
    solid: bool
    shapes: list[Fields]
    """Its collision objects, unparsed."""
    frames: list[Fields]
    """Its animation, unparsed."""
    image: str
    region: tuple[int, int, int, int]
    """x, y, width and height within `image`. A size of 0 means the rest of the image."""


class TilesetInfo(NamedTuple):
    name: str
    tile_size: tuple[int, int]
    margin: int
    spacing: int
    columns: int
    tile_count: int
    image: str
    transparent_color: Rgba | None
    offset: tuple[int, int]
    tiles: dict[int, TileInfo]
    """By local id, ascending."""


def read_map(fields: Fields) -> MapInfo:
    return MapInfo(
        orientation=string(fields, "orientation", "orthogonal"),
        rows=_number(fields, "height"),
        stagger_axis=string(fields, "staggeraxis", "y"),
        stagger_index=string(fields, "staggerindex", "odd"),
        hex_side=integer(fields, "hexsidelength"),
        render_order=string(fields, "renderorder", "right-down"),
        background=_color(fields, "backgroundcolor"),
        parallax_origin=(_number(fields, "parallaxoriginx"), _number(fields, "parallaxoriginy")),
    )


def read_layer(fields: Fields) -> LayerInfo:
    # Before Tiled 0.15, an image layer stores its offset as x and y.
    legacy = _pair(fields) if fields.get("type") == "imagelayer" and "offsetx" not in fields else (0.0, 0.0)
    parallax = _number(fields, "parallaxx", 1), _number(fields, "parallaxy", 1)
    return LayerInfo(
        id=integer(fields, "id"),
        name=string(fields, "name"),
        class_name=string(fields, "class"),
        visible=_flag(fields, "visible", True),
        properties=_properties(fields),
        opacity=_number(fields, "opacity", 1),
        offset=(_number(fields, "offsetx", legacy[0]), _number(fields, "offsety", legacy[1])),
        tint=_color(fields, "tintcolor") or (255, 255, 255, 255),
        y_sorted=fields.get("draworder") != "index",
        parallax=parallax,
        repeats=(_flag(fields, "repeatx"), _flag(fields, "repeaty")),
    )


def with_template(own: Fields, template: Fields) -> Fields:
    """An object's fields and properties, laid over those of its template."""
    inherited = template | {"type": _class_name(template), "class": None}
    return inherited | own | {"properties": _properties(template) | _properties(own)}


def raw_points(fields: Fields) -> list[Any]:
    """The unparsed vertices of a polygon or polyline, so that they can be counted before they are converted."""
    return fields.get("polygon") or fields.get("polyline") or []


def read_object(fields: Fields) -> ObjectInfo:
    gid = integer(fields, "gid")
    shape: Shape = "tile" if gid else next((key for key in _SHAPE_KEYS if fields.get(key)), "rectangle")
    return ObjectInfo(
        id=integer(fields, "id"),
        name=string(fields, "name"),
        class_name=_class_name(fields),
        visible=_flag(fields, "visible", True),
        properties=_properties(fields),
        opacity=_number(fields, "opacity", 1),
        shape=shape,
        position=_pair(fields),
        size=(_number(fields, "width"), _number(fields, "height")),
        rotation=_number(fields, "rotation"),
        gid=gid,
        points=[_point(each) for each in raw_points(fields)],
        text=_read_text(fields["text"]) if shape == "text" else None,
    )


def _read_text(fields: Fields) -> TextInfo:
    return TextInfo(
        text=string(fields, "text"),
        size=_number(fields, "pixelsize", 16),
        color=_color(fields, "color") or (0, 0, 0, 255),
        bold=_flag(fields, "bold"),
        wrap=_flag(fields, "wrap"),
        align=string(fields, "halign", "left"),
    )


def read_tileset(fields: Fields) -> TilesetInfo:
    listed, offset = fields.get("tiles") or {}, fields.get("tileoffset") or {}
    if type(listed) is dict:
        # Before Tiled 1.2, tiles are keyed by id and their properties are in a separate table.
        properties = fields.get("tileproperties") or {}
        listed = [listed.get(key, {}) | {"id": key, "properties": properties.get(key)} for key in listed | properties]
    tiles = {integer(each, "id", None): _read_tile(each) for each in listed}
    margin, spacing = integer(fields, "margin"), integer(fields, "spacing")
    if min(margin, spacing, *tiles) < 0:
        raise ValueError("a margin, a spacing or a tile's id is negative")
    return TilesetInfo(
        name=string(fields, "name"),
        tile_size=tile_size(fields),
        margin=margin,
        spacing=spacing,
        columns=integer(fields, "columns"),
        tile_count=integer(fields, "tilecount"),
        image=string(fields, "image"),
        transparent_color=_color(fields, "transparentcolor"),
        offset=(integer(offset, "x"), integer(offset, "y")),
        tiles=dict(sorted(tiles.items())),
    )


def _read_tile(fields: Fields) -> TileInfo:
    properties, shapes = _properties(fields), list((fields.get("objectgroup") or {}).get("objects") or ())
    return TileInfo(
        class_name=_class_name(fields),
        properties=properties,
        solid=is_solid(properties, bool(shapes)),
        shapes=shapes,
        frames=fields.get("animation") or [],
        image=string(fields, "image"),
        region=rectangle(fields),
    )


def tile_size(fields: Fields) -> tuple[int, int]:
    width, height = integer(fields, "tilewidth", None), integer(fields, "tileheight", None)
    if not (0 < width <= MAX_SIZE and 0 < height <= MAX_SIZE):
        raise ValueError(f"a tile is from 1 to {MAX_SIZE:,} pixels on a side, not {width} by {height}")
    return width, height


def is_solid(properties: Properties, default: T) -> bool | T:
    """The value of the first `solid`, `collides` or `collision` property; else True if one-way; else `default`."""
    stated = (value == "true" for name, value in properties.items() if name.lower() in _SOLID_NAMES)
    return next(stated, is_one_way(properties) or default)


def is_one_way(properties: Properties) -> bool:
    return any(value == "true" for name, value in properties.items() if name.lower() in _ONE_WAY_NAMES)


def decode_tiles(layer: Fields, data: Any, count: int) -> NDArray[np.uint32]:
    """Decode `count` global tile ids. Compressed data is inflated only that far, whatever it expands to."""
    if layer.get("encoding") == "base64":
        packed, compression = base64.b64decode(data or ""), layer.get("compression")
        if compression in ("zlib", "gzip"):
            packed = zlib.decompressobj(zlib.MAX_WBITS | 32).decompress(packed, count * 4 + 4)
        elif compression:
            raise ValueError(f"{compression} compression is not read; set Tile Layer Format to zlib, gzip or CSV")
        numbers = np.frombuffer(packed, "<u4", len(packed) // 4)
    else:
        numbers = np.fromstring(data, np.int64, sep=",") if type(data) is str else np.array(data, np.int64)
    if numbers.shape != (count,):
        raise ValueError(
            f"its size calls for {count:,} tiles, but it holds {'more' if numbers.size > count else 'fewer'}"
        )
    if count and not 0 <= int(numbers.min()) <= int(numbers.max()) < 1 << 32:
        raise ValueError("a tile's number does not fit 32 bits")
    return numbers.astype(np.uint32)


def _class_name(fields: Fields) -> str:
    # Tiled 1.9 writes "class" where every other version writes "type".
    return string(fields, "type" if fields.get("class") is None else "class")


def _properties(fields: Fields) -> Properties:
    """Custom properties as strings, because they become tags. They are a dict before Tiled 1.2, and a list since."""
    given = fields.get("properties") or {}
    pairs = given.items() if type(given) is dict else ((each["name"], each["value"]) for each in given)
    return {name: _format_property(value) for name, value in pairs}


def _format_property(value: Any) -> str:
    if type(value) is dict:
        return "{" + ", ".join(f"{name}={_format_property(member)}" for name, member in sorted(value.items())) + "}"
    if type(value) is list:
        return "[" + ", ".join(_format_property(item["value"] if type(item) is dict else item) for item in value) + "]"
    return str(value).lower() if type(value) is bool else str(value)


def _converted(fields: Fields, name: str, convert: Callable[[Any], T], wanted: str, default: T | None) -> T:
    """One field, converted. XML gives 5 as "5", and other tools' JSON as "5" or 5.0. No default means required."""
    if (value := fields.get(name)) is None:
        if default is None:
            raise KeyError(name)
        return default
    try:
        return convert(value)
    except (ValueError, TypeError, OverflowError):
        raise ValueError(f"its {name} is {shown(value)}, which is not {wanted}") from None


def string(fields: Fields, name: str, default: str = "") -> str:
    return _converted(fields, name, _as_text, "text", default)


def _as_text(value: Any) -> str:
    if type(value) in (list, dict):
        raise TypeError
    return str(value)


def integer(fields: Fields, name: str, default: int | None = 0) -> int:
    return _converted(fields, name, int, "a whole number", default)


def rectangle(fields: Fields) -> tuple[int, int, int, int]:
    return integer(fields, "x"), integer(fields, "y"), integer(fields, "width"), integer(fields, "height")


def _number(fields: Fields, name: str, default: float | None = 0) -> float:
    return float(_converted(fields, name, float, "a number", default))


def _pair(fields: Fields, default: float | None = 0) -> Pair:
    return _number(fields, "x", default), _number(fields, "y", default)


def _point(point: str | Fields) -> Pair:
    """A vertex: "x,y" in XML, an object in JSON."""
    return _pair(dict(zip("xy", point.split(",", 1), strict=False)) if isinstance(point, str) else point, None)


def _flag(fields: Fields, name: str, default: bool = False) -> bool:
    return bool(value := fields.get(name, default)) and value not in ("0", "false")


def _color(fields: Fields, name: str) -> Rgba | None:
    return _converted(fields, name, _parse_color, "a colour like #RRGGBB", None) if fields.get(name) else None


def _parse_color(value: Any) -> Rgba:
    """RRGGBB or AARRGGBB, with or without a leading #."""
    channels = bytes.fromhex(str(value).removeprefix("#"))
    alpha, red, green, blue = b"\xff" + channels if len(channels) == 3 else channels
    return red, green, blue, alpha

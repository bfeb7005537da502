"""Tiled's XML and JSON, each taken apart for pytiled-parser.

That library is handed one layer, object or tileset at a time, and no tile data: left to itself it would open
whatever a map names, and inflate data without limit. Layers and objects reach it in JSON's spelling, so that an
object and its template may differ in dialect.
"""

import base64
import zlib
from collections.abc import Iterator, Mapping
from typing import Any
from xml.etree import ElementTree

import numpy as np
import pytiled_parser as tiled
from numpy.typing import NDArray
from pytiled_parser.parsers.json import layer as json_layer
from pytiled_parser.parsers.json import tiled_object as json_object
from pytiled_parser.parsers.json import tileset as json_tileset
from pytiled_parser.parsers.tmx import tileset as xml_tileset
from pytiled_parser.tiled_object import TiledObject

from greenroom.assets.limits import hold, read_asset
from greenroom.core.errors import FormatError
from greenroom.core.files import decode_json, refuse_conflict

MAX_BYTES = 64 << 20
"""Of a map, with its tilesets and with a template counted each time it is used."""
MAX_TAGS = 4_000_000
_UTF8 = "utf-8"
_XML_LAYERS = {"layer": "tilelayer", "objectgroup": "objectgroup", "imagelayer": "imagelayer", "group": "group"}
_NUMBERS = dict.fromkeys(("x", "y", "width", "height", "rotation", "offsetx", "offsety"), 0)
_NUMBERS |= dict.fromkeys(("opacity", "parallaxx", "parallaxy"), 1)
_OPTIONAL = _NUMBERS | {"name": "", "id": 0, "visible": 1}
_OPTIONAL_IN_TILESETS = {"name": "", "tilecount": 0, "columns": 0, "spacing": 0, "margin": 0}
"""The format lets a file leave these out, and the library does not."""
_WHOLE_IMAGE = 0
"""Given as a picture's width and height. Those that the file noted may be out of date, and Tiled does not use them."""

Fields = dict[str, Any]
Block = tuple[Mapping[str, Any], Mapping[str, Any], Any]
"""What gives the place and size of some tiles, what gives their encoding, and their data."""


class Xml:
    def __init__(self, element: ElementTree.Element) -> None:
        self._element, self.fields = element, element.attrib

    @property
    def kind(self) -> str:
        return _XML_LAYERS.get(self._element.tag, self._element.tag)

    @property
    def image(self) -> str:
        return next((each.get("source", "") for each in self._element.iterfind("image")), "")

    def parts(self, name: str) -> list["Xml | Json"]:
        """The layers, or else each "tileset" or "object"."""
        return [Xml(each) for each in self._element if each.tag in (_XML_LAYERS if name == "layer" else (name,))]

    def blocks(self) -> Iterator[Block]:
        for data in self._element.iterfind("data"):
            for chunk in data.findall("chunk") or ([data] if len(data) or (data.text or "").strip() else []):
                content = chunk.text if "encoding" in data.attrib else [int(each.get("gid", 0)) for each in chunk]
                yield self.fields if chunk is data else chunk.attrib, data.attrib, content

    def described(self) -> Fields:
        """A layer or an object, without its content, as JSON would have it. Numbers are still text."""
        fields: Fields = self.fields | {"properties": _xml_properties(self._element)}
        for each in self._element:
            if each.tag in ("ellipse", "point", "capsule"):
                fields[each.tag] = True
            elif each.tag in ("polygon", "polyline"):
                points = (point.split(",") for point in each.attrib["points"].split())
                fields[each.tag] = [{"x": x, "y": y} for x, y in points]
            elif each.tag == "text":
                fields["text"] = each.attrib | {"text": each.text or ""}
            elif each.tag == "image":
                fields["transparentcolor"] = each.get("trans")
        return fields

    def tileset(self) -> tiled.Tileset:
        element = _with_defaults(self._element, _OPTIONAL_IN_TILESETS)
        element[:] = [each for each in element if each.tag not in ("wangsets", "transformations", "grid")]
        for each in element.iter():
            each.attrib.pop("template", None)
            if each.tag in ("image", "object", "objectgroup", "tileoffset"):
                _with_defaults(each, _OPTIONAL | {"source": ""})
            if each.tag == "image":
                each.attrib |= dict.fromkeys(("width", "height"), str(_WHOLE_IMAGE))
            elif each.tag == "property":
                # The library need not make sense of the type, and refuses an unset colour.
                each.attrib = {"name": each.attrib["name"], "value": _spelt(_xml_value(each))}
                del each[:]
        return xml_tileset.parse(element, 1, _UTF8)


def _with_defaults(element: ElementTree.Element, defaults: Mapping[str, object]) -> ElementTree.Element:
    element.attrib |= {name: str(value) for name, value in defaults.items() if name not in element.attrib}
    return element


def _xml_properties(holder: ElementTree.Element) -> Fields:
    return {each.attrib["name"]: _xml_value(each) for each in holder.iterfind("properties/property")}


def _xml_value(element: ElementTree.Element) -> Any:
    if element.get("type") == "class":
        return _xml_properties(element)
    if element.get("type") == "list":
        return [{"value": _xml_value(each)} for each in element.iterfind("item")]
    return element.get("value", element.text or "")


class Json:
    def __init__(self, fields: Fields) -> None:
        self.fields = fields

    @property
    def kind(self) -> str:
        return str(self.fields.get("type") or ("map" if "layers" in self.fields else "tileset"))

    @property
    def image(self) -> str:
        return str(self.fields.get("image", ""))

    def parts(self, name: str) -> list["Xml | Json"]:
        one = [self.fields[name]] if name in self.fields else []
        return [Json(each) for each in self.fields.get(f"{name}s", one)]

    def blocks(self) -> Iterator[Block]:
        for chunk in self.fields.get("chunks", [self.fields]):
            yield chunk, self.fields, chunk["data"]

    def described(self) -> Fields:
        return self.fields

    def tileset(self) -> tiled.Tileset:
        kept = ("id", "type", "class", "image", "x", "y", "width", "height", "animation")
        sizes, tiles = dict.fromkeys(("imagewidth", "imageheight"), _WHOLE_IMAGE), []
        for tile in self._tiles():
            tiles.append(
                {name: tile[name] for name in kept if name in tile} | sizes | {"properties": _properties(tile)}
            )
            if shapes := tile.get("objectgroup", {}).get("objects"):
                objects = [_completed(each) for each in shapes]
                tiles[-1]["objectgroup"] = _OPTIONAL | {"type": "objectgroup", "draworder": "", "objects": objects}
        unused = dict.fromkeys(("wangsets", "transformations", "grid", "properties"))
        offset = {"tileoffset": {"x": 0, "y": 0} | (self.fields.get("tileoffset") or {})}
        fields: Any = _OPTIONAL_IN_TILESETS | self.fields | unused | offset | {"tiles": tiles}
        return json_tileset.parse(fields, 1, _UTF8)

    def _tiles(self) -> list[Fields]:
        tiles, properties = self.fields.get("tiles", {}), self.fields.get("tileproperties", {})
        if type(tiles) is list:
            return tiles
        # Before Tiled 1.2 they are listed by id, with their properties apart.
        return [tiles.get(key, {}) | {"id": int(key), "properties": properties.get(key)} for key in tiles | properties]


def layer_info(fields: Fields) -> tiled.Layer:
    """What all kinds of layer have."""
    repeats = {name: _is_on(fields.get(name)) for name in ("repeatx", "repeaty")}
    return json_layer.parse(_completed(fields) | repeats | {"type": "group", "layers": []}, _UTF8)


def with_template(own: Fields, template: Fields) -> Fields:
    # Tiled 1.9 alone writes an object's type as "class".
    inherited = template | {"type": template.get("class", template.get("type")), "class": None}
    return inherited | own | {"properties": _properties(template) | _properties(own)}


def object_info(fields: Fields) -> TiledObject:
    return json_object.parse(_completed(fields), _UTF8)


def _completed(given: Fields) -> Any:
    """With what the format lets a file leave out. XML, and other programs' JSON, spell 5 as "5" or 5.0."""
    fields: Fields = _OPTIONAL | given | {"template": None, "properties": _properties(given)}
    fields |= {name: float(fields[name]) for name in _NUMBERS}
    fields |= {"gid": int(fields.get("gid", 0)), "visible": _is_on(fields["visible"])}
    for name in ("polygon", "polyline"):
        fields[name] = [{axis: float(point[axis]) for axis in "xy"} for point in fields.get(name, ())]
    if text := fields.get("text"):
        flags = {name: _is_on(text.get(name)) for name in ("bold", "wrap")}
        fields["text"] = text | flags | {"pixelsize": float(text.get("pixelsize", 16))}
    return fields


def _is_on(flag: Any) -> bool:
    return bool(flag) and flag != "0"


def _properties(holder: Fields) -> dict[str, str]:
    """As text, since they become tags. JSON has a list of them since Tiled 1.2."""
    given = holder.get("properties") or {}
    pairs = given.items() if type(given) is dict else ((each["name"], each["value"]) for each in given)
    return {name: _spelt(value) for name, value in pairs}


def _spelt(value: Any) -> str:
    if type(value) is dict:
        return "{" + ", ".join(f"{name}={_spelt(member)}" for name, member in sorted(value.items())) + "}"
    if type(value) is list:
        return "[" + ", ".join(_spelt(item["value"] if type(item) is dict else item) for item in value) + "]"
    return str(value).lower() if type(value) is bool else str(value)


def read_document(path: str) -> Xml | Json:
    data = read_asset(path)
    if path.lower().endswith((".json", ".tmj", ".tsj", ".tj")):
        if type(fields := decode_json(data, path)) is not dict:
            raise FormatError(f"{path} is not a file of Tiled's.")
        return Json(fields)
    hold(data.count(b"<"), MAX_TAGS, path, "XML tags")
    # Without zeros, UTF-16 reads as ASCII. The parser never fetches a DTD, so old maps may go on naming one.
    if b"<!ENTITY" in data.replace(b"\0", b""):
        raise FormatError(f"{path} declares XML entities, which can grow without limit. Tiled writes none.")
    try:
        return Xml(ElementTree.fromstring(data))
    except (ElementTree.ParseError, LookupError, ValueError) as error:
        refuse_conflict(data.decode("utf-8", "replace"), path)
        raise FormatError(f"{path} is not XML that can be read: {error}.") from None


def decoded(encoding: Mapping[str, Any], data: Any, count: int) -> NDArray[np.uint32]:
    """`count` global ids. No more than that is ever inflated."""
    if encoding.get("encoding") == "base64":
        packed, compression = base64.b64decode(data or ""), encoding.get("compression")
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

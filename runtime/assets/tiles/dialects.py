"""Tiled's XML and JSON, each taken apart for pytiled-parser.

That library is handed one layer, object or tileset at a time, and no tile data: left to itself it would open
whatever a map names, and inflate data without limit.
"""

import base64
import zlib
from collections.abc import Iterator, Mapping
from copy import deepcopy
from typing import Any
from xml.etree import ElementTree

import numpy as np
import pytiled_parser as tiled
from numpy.typing import NDArray
from pytiled_parser.parsers.json import layer as json_layer
from pytiled_parser.parsers.json import tiled_object as json_object
from pytiled_parser.parsers.json import tileset as json_tileset
from pytiled_parser.parsers.tmx import layer as xml_layer
from pytiled_parser.parsers.tmx import tiled_object as xml_object
from pytiled_parser.parsers.tmx import tileset as xml_tileset
from pytiled_parser.tiled_object import TiledObject

from ...errors import FormatError
from ...files import decode_json, read_file
from ..limits import hold

MAX_BYTES = 64 << 20
"""Of a map, with its tilesets and with a template counted each time it is used."""
MAX_TAGS = 4_000_000
_UTF8 = "utf-8"
_XML_LAYERS = {"layer": "tilelayer", "objectgroup": "objectgroup", "imagelayer": "imagelayer", "group": "group"}
_OPTIONAL = {"name": "", "id": 0, "x": 0, "y": 0, "width": 0, "height": 0, "rotation": 0, "opacity": 1, "visible": 1}
_OPTIONAL_IN_TILESETS = {"name": "", "tilecount": 0, "columns": 0, "spacing": 0, "margin": 0}
"""The format lets a file leave these out, and the library does not."""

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

    def layer(self) -> tiled.Layer:
        """What all kinds of layer have."""
        bare = ElementTree.Element("group", self.fields)
        bare.extend(self._element.iterfind("properties"))
        return xml_layer.parse(_with_values(bare), _UTF8)

    def tileset(self) -> tiled.Tileset:
        element = _with_defaults(self._element, _OPTIONAL_IN_TILESETS)
        element[:] = [each for each in element if each.tag not in ("wangsets", "transformations", "grid")]
        for each in element.iter():
            each.attrib.pop("template", None)
            if each.tag in ("image", "object"):
                _with_defaults(each, _OPTIONAL | {"source": ""})
        return xml_tileset.parse(_with_values(element), 1, _UTF8)

    def object(self, template: "Xml | Json | None") -> TiledObject:
        if isinstance(template, Json):
            raise ValueError("a TMX map cannot use a JSON template; save the template as .tx")
        element = deepcopy(template._element) if template else ElementTree.Element("object")
        element.attrib |= {name: value for name, value in self.fields.items() if name != "template"}
        for own in self._element:
            if own.tag == "properties" and (inherited := element.find("properties")) is not None:
                inherited.extend(own)
            else:
                element.insert(0, own)
        return xml_object.parse(_with_values(_with_defaults(element, _OPTIONAL)), _UTF8)


def _with_defaults(element: ElementTree.Element, defaults: Mapping[str, object]) -> ElementTree.Element:
    element.attrib |= {name: str(value) for name, value in defaults.items() if name not in element.attrib}
    return element


def _with_values(element: ElementTree.Element) -> ElementTree.Element:
    """Properties become tags, so the library need not make sense of their types: it refuses an unset colour."""
    for each in element.iter("property"):
        each.attrib.pop("type", None)
    return element


class Json:
    def __init__(self, fields: dict[str, Any]) -> None:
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

    def layer(self) -> tiled.Layer:
        bare: Any = _OPTIONAL | _as_text(self.fields) | {"type": "group", "layers": []}
        return json_layer.parse(bare, _UTF8)

    def tileset(self) -> tiled.Tileset:
        kept = ("id", "type", "class", "image", "x", "y", "width", "height", "animation", "properties")
        sizes, tiles = {"imagewidth": 0, "imageheight": 0}, []
        for tile in self.fields.get("tiles", ()):
            tiles.append(sizes | _as_text({name: tile[name] for name in kept if name in tile}))
            if shapes := tile.get("objectgroup", {}).get("objects"):
                objects = [_OPTIONAL | _without(_as_text(each), "template") for each in shapes]
                tiles[-1]["objectgroup"] = _OPTIONAL | {"type": "objectgroup", "draworder": "", "objects": objects}
        fields: Any = _OPTIONAL_IN_TILESETS | sizes | _without(_as_text(self.fields), "wangsets") | {"tiles": tiles}
        return json_tileset.parse(fields, 1, _UTF8)

    def object(self, template: "Xml | Json | None") -> TiledObject:
        if isinstance(template, Xml):
            raise ValueError("a JSON map cannot use an XML template; save the template as .tj")
        inherited = template.fields if template else {}
        properties = {"properties": [*inherited.get("properties", ()), *self.fields.get("properties", ())]}
        fields: Any = _without(_as_text(_OPTIONAL | inherited | self.fields | properties), "template")
        # Other programs that write the format spell 5 as 5.0 or "5".
        numbers = {name: float(fields[name]) for name in ("x", "y", "width", "height", "rotation")}
        return json_object.parse(fields | numbers | {"gid": int(fields.get("gid", 0))}, _UTF8)


def _without(fields: dict[str, Any], name: str) -> dict[str, Any]:
    return {key: value for key, value in fields.items() if key != name}


def _as_text(fields: dict[str, Any]) -> dict[str, Any]:
    """With its properties spelt as XML spells them."""
    properties = [
        each | {"type": "string", "value": str(value).lower() if type(value := each["value"]) is bool else str(value)}
        for each in fields.get("properties", ())
    ]
    return fields | {"properties": properties}


def read_document(path: str) -> Xml | Json:
    data = read_file(path)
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

"""Parses Tiled's XML files (TMX, TSX, TX) into the layout of its JSON files, so that one reader serves both.

Values stay strings. They are converted and checked in `tiled_format`, where an error can name its layer.
"""

from typing import Any
from xml.etree import ElementTree

from greenroom.assets.limits import hold
from greenroom.core.errors import FormatError
from greenroom.core.files import refuse_conflict

MAX_TAGS = 4_000_000
_LAYER_TYPES = {"layer": "tilelayer", "objectgroup": "objectgroup", "imagelayer": "imagelayer", "group": "group"}
_WANG_LISTS = {
    "wangtile": "wangtiles",
    "wangcolor": "colors",
    "wangedgecolor": "edgecolors",
    "wangcornercolor": "cornercolors",
}

Fields = dict[str, Any]


def parse_xml(data: bytes, path: str) -> Fields:
    hold(data.count(b"<"), MAX_TAGS, path, "XML tags")
    # Dropping zero bytes lets the check see UTF-16 too. A DTD is allowed: old maps name one, and it is never fetched.
    if b"<!ENTITY" in data.replace(b"\0", b""):
        raise FormatError(f"{path} declares XML entities, which can grow without limit. Tiled writes none.")
    try:
        root = ElementTree.fromstring(data)
    except (ElementTree.ParseError, LookupError, ValueError) as error:
        refuse_conflict(data.decode("utf-8", "replace"), path)
        raise FormatError(f"{path} is not XML that can be read: {error}.") from None
    try:
        return _as_json(root) | {"type": root.tag}
    except RecursionError:
        raise FormatError(f"{path} cannot be read: its elements are nested too deeply.") from None


def _as_json(element: ElementTree.Element) -> Fields:
    fields: Fields = element.attrib
    if element.tag == "layer":
        fields["chunks"] = []
    for child in element:
        match element.tag, child.tag:
            case ("template", "object" | "tileset") | ("tile", "objectgroup") | ("tileset", "tileoffset" | "grid"):
                fields[child.tag] = _as_json(child)
            case ("map", "tileset") | ("tileset", "tile") | ("objectgroup", "object"):
                fields.setdefault(f"{child.tag}s", []).append(_as_json(child))
            case "tileset", "transformations":
                fields[child.tag] = child.attrib
            case "tileset", "wangsets" | "terraintypes":
                fields["wangsets" if child.tag == "wangsets" else "terrains"] = [_as_json(each) for each in child]
            case "wangset", tag if tag in _WANG_LISTS:
                fields.setdefault(_WANG_LISTS[tag], []).append(child.attrib)
            case "map" | "group", tag if tag in _LAYER_TYPES:
                fields.setdefault("layers", []).append(_as_json(child) | {"type": _LAYER_TYPES[tag]})
            case "layer", "data":
                fields |= {name: child.get(name) for name in ("encoding", "compression")}
                fields["chunks"] = _chunks(child, element)
            case "tile", "animation":
                fields["animation"] = [frame.attrib for frame in child]
            case "object", "ellipse" | "point" | "capsule":
                fields[child.tag] = True
            case "object", "polygon" | "polyline":
                fields[child.tag] = child.get("points", "").split()
            case "object", "text":
                fields["text"] = child.attrib | {"text": child.text or ""}
            case _, "image":
                fields |= {"image": child.get("source"), "transparentcolor": child.get("trans")}
            case _, "properties":
                fields["properties"] = [each.attrib | {"value": _value(each)} for each in child.iterfind("property")]
    return fields


def _chunks(data: ElementTree.Element, layer: ElementTree.Element) -> list[Fields]:
    """The chunks of an infinite layer. A finite layer becomes one chunk, or none if its data is empty."""

    def chunk(bounds: ElementTree.Element, tiles: ElementTree.Element) -> Fields:
        content = (tiles.text or "") if "encoding" in data.attrib else [each.get("gid", 0) for each in tiles]
        return {name: bounds.get(name) for name in ("x", "y", "width", "height")} | {"data": content}

    if chunks := data.findall("chunk"):
        return [chunk(each, each) for each in chunks]
    return [chunk(layer, data)] if len(data) or (data.text or "").strip() else []


def _value(element: ElementTree.Element) -> Any:
    """The value of a custom property. A multi-line string is the element's text."""
    if element.get("type") == "class":
        return {each.get("name", ""): _value(each) for each in element.iterfind("properties/property")}
    if element.get("type") == "list":
        return [{"value": _value(each)} for each in element.iterfind("item")]
    return element.get("value", element.text or "")

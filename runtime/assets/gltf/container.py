"""Parses a .gltf or .glb file into its validated JSON and its binary chunk."""

import struct
from collections.abc import Sequence
from typing import TypeVar

import msgspec

from greenroom.core.errors import FormatError
from greenroom.core.files import decode_json

from .schema import Gltf, Header

T = TypeVar("T")

MAGIC, JSON_CHUNK, BINARY_CHUNK = b"glTF", b"JSON", b"BIN\0"
SUPPORTED = frozenset(
    {
        "EXT_mesh_gpu_instancing",
        "EXT_meshopt_compression",
        "EXT_texture_webp",
        "KHR_draco_mesh_compression",
        "KHR_lights_punctual",
        "KHR_materials_clearcoat",
        "KHR_materials_emissive_strength",
        "KHR_materials_ior",
        "KHR_materials_pbrSpecularGlossiness",
        "KHR_materials_sheen",
        "KHR_materials_specular",
        "KHR_materials_transmission",
        "KHR_materials_unlit",
        "KHR_materials_variants",
        "KHR_materials_volume",
        "KHR_mesh_quantization",
        "KHR_node_visibility",
        "KHR_texture_transform",
    }
)


def item(items: Sequence[T], index: int, kind: str) -> T:
    if index >= len(items):
        raise FormatError(f"It refers to {kind} {index}, and has only {len(items)} of them.")
    return items[index]


def parse(data: bytes, path: str) -> tuple[Gltf, memoryview | None]:
    """The JSON and the binary chunk, if any. Errors name the file."""
    text, binary = _chunks(memoryview(data), path) if data.startswith(MAGIC) else (data, None)
    return decode_json(bytes(text), path, lambda source: _checked(source, path)), binary


def _checked(source: str, path: str) -> Gltf:
    # Some exporters pad the JSON chunk with zeros.
    source = source.rstrip("\0")
    _admit(msgspec.json.decode(source, type=Header), path)
    return msgspec.json.decode(source, type=Gltf, strict=False)


def _admit(header: Header, path: str) -> None:
    version = header.asset.min_version or header.asset.version
    if version.partition(".")[0] != "2" or header.asset.min_version not in (None, "2.0"):
        raise FormatError(f"{path} is glTF {version}. Export it as glTF 2.0.")
    if unknown := [name for name in header.extensions_required if name not in SUPPORTED]:
        raise FormatError(
            f"{path} requires {' and '.join(unknown)}, which Greenroom does not support. Export it without."
        )


def _chunks(data: memoryview, path: str) -> tuple[memoryview, memoryview | None]:
    if len(data) < 20:
        raise FormatError(f"{path} is cut short.")
    version, length = struct.unpack_from("<II", data, 4)
    if version != 2:
        raise FormatError(f"{path} is GLB version {version}. Export it as glTF 2.0.")
    found: dict[bytes, memoryview] = {}
    at = 12
    while at + 8 <= min(length, len(data)) and BINARY_CHUNK not in found:
        size, kind = struct.unpack_from("<I4s", data, at)
        if at + 8 + size > len(data):
            raise FormatError(f"{path} is cut short: it has {len(data):,} of {max(length, at + 8 + size):,} bytes.")
        found.setdefault(kind, data[at + 8 : at + 8 + size])
        at += 8 + size
    if JSON_CHUNK not in found:
        raise FormatError(f"{path} has no JSON chunk.")
    return found[JSON_CHUNK], found.get(BINARY_CHUNK)

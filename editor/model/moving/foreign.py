"""The paths inside files that other programs write: models, their materials, Tiled files and atlases.

They are picked from the text, because importing every model of a project would take minutes.
"""

import html
import json
import os
import re
from collections.abc import Iterator
from contextlib import suppress
from urllib.parse import unquote

from greenroom.core.paths import joined_path, plain_path

_JSON = re.compile(rb'"(?:uri|image|source|template)"\s*:\s*("(?!data:)[^"\\\n]*(?:\\.[^"\\\n]*)*")')
_XML = re.compile(rb"""\b(?:source|template|imagePath)\s*=\s*("[^"]*"|'[^']*')""")
_PATTERNS = {
    **dict.fromkeys((".gltf", ".glb", ".tmj", ".tsj", ".tj", ".json"), _JSON),
    **dict.fromkeys((".tmx", ".tsx", ".tx", ".xml"), _XML),
    ".obj": re.compile(rb"mtllib[ \t]+(.*)"),
    ".mtl": re.compile(rb"(?im)^[ \t]*(?:map_\w+|bump|norm|disp)[ \t]+(.*)"),
    ".ply": re.compile(rb"(?i)comment[ \t]+TextureFile[ \t]+(.*)"),
}
SUFFIXES = tuple(_PATTERNS)
_PLY_HEADER = 1 << 16


def text_of(path: str) -> bytes:
    """The part of a file that can hold paths."""
    with open(path, "rb") as file:
        if path.lower().endswith(".glb"):
            return file.read(min(int.from_bytes(file.read(20)[12:16], "little"), os.fstat(file.fileno()).st_size))
        return file.read(_PLY_HEADER if path.lower().endswith(".ply") else -1)


def foreign_references(text: bytes, path: str) -> dict[str, str]:
    """The existing files that a file names, each with the path that finds it from the file's folder."""
    folder, found = os.path.dirname(path), {}
    for written in _spellings(text, path):
        if written and os.path.isfile(target := joined_path(folder, written)):
            found[str(target)] = written
    # An atlas that names no picture uses the one with its own name.
    is_atlas = path.lower().endswith((".json", ".xml")) and re.search(rb'"frames"|<TextureAtlas', text)
    if not found and is_atlas and os.path.isfile(picture := f"{os.path.splitext(path)[0]}.png"):
        found[picture] = ""
    return found


def _spellings(text: bytes, path: str) -> Iterator[str]:
    pattern = _PATTERNS.get(os.path.splitext(path)[1].lower())
    for raw in dict.fromkeys(pattern.findall(text) if pattern else ()):
        written = raw.decode(errors="replace").strip()
        if pattern is _JSON:
            with suppress(ValueError):
                written = json.loads(written)
            yield unquote(written)
        elif pattern is _XML:
            written = html.unescape(written[1:-1])
        else:
            # A name may hold spaces, and may follow options or other names.
            words = written.split()[-16:]
            yield from (*words, *(" ".join(words[index:]) for index in range(len(words))))
        yield written
        if re.match(r"/|[a-zA-Z]:/", plain_path(written)):
            yield plain_path(written).rpartition("/")[2]

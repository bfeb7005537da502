"""Finds system fonts, and fallback fonts for a character."""

import os
import sys
from functools import cache
from importlib.util import find_spec
from typing import Any

from greenroom.core.errors import FormatError

from .cache import Assets
from .limits import read_asset

FONT_SUFFIXES = (".ttf", ".otf", ".ttc", ".otc")
_FOLDERS = {
    "win32": ("%WINDIR%/Fonts", "%LOCALAPPDATA%/Microsoft/Windows/Fonts"),
    "darwin": ("/System/Library/Fonts", "/Library/Fonts", "~/Library/Fonts"),
    "linux": ("/usr/share/fonts", "/usr/local/share/fonts", "~/.local/share/fonts", "~/.fonts"),
}
_USUAL = {
    "Arabic, Hebrew, symbols": ("dejavusans", "segoeui", "arial unicode"),
    "Korean": ("notosanscjk-regular", "nanumgothic", "malgun", "applesdgothicneo"),
    "Chinese": ("notosanscjk-regular", "wqy-microhei", "droidsansfallbackfull", "msyh", "hiragino sans gb"),
    "Japanese": ("notosanscjk-regular", "ipagp", "yugothr"),
    "Thai": ("notosansthai-regular", "loma", "leelawui", "thonburi"),
    "Devanagari": ("notosansdevanagari-regular", "lohit-devanagari", "nirmala", "kohinoor"),
}
"""The standard fonts that Linux, Windows and macOS ship for each script, by file name."""


def _stem(path: str) -> str:
    return os.path.splitext(os.path.basename(path))[0].lower()


@cache
def system_fonts() -> tuple[str, ...]:
    """Every font file. Short names come first, as a family's regular style has the shortest."""
    found = [
        os.path.join(folder, name)
        for top in _FOLDERS.get(sys.platform, _FOLDERS["linux"])
        for folder, _, names in os.walk(os.path.expanduser(os.path.expandvars(top)))
        for name in names
        if name.lower().endswith(FONT_SUFFIXES)
    ]
    return tuple(
        sorted(filter(os.path.isfile, found), key=lambda path: (len(_stem(path).removesuffix("-regular")), path))
    )


def fallback_fonts() -> list[str]:
    """A few font files that together cover the widely used scripts. They are chosen by name, without opening any."""
    by_stem = {_stem(path): path for path in system_fonts()}
    chosen = (next((by_stem[stem] for stem in stems if stem in by_stem), "") for stems in _USUAL.values())
    return list(filter(None, dict.fromkeys(chosen)))


def default_font(bold: bool) -> str:
    """Roboto, from a package that Greenroom needs anyway, so that Latin text is the same on every machine."""
    name = f"Roboto-{'Bold' if bold else 'Regular'}.ttf"
    if hasattr(sys, "frozen"):
        # A built game has no ImGui, and holds the font beside this file.
        return os.path.join(os.path.dirname(__file__), name)
    spec = find_spec("imgui_bundle")
    assert spec is not None and spec.origin is not None
    return f"{os.path.dirname(spec.origin)}/assets/fonts/Roboto/{name}"


def load_font(assets: Assets, path: str) -> object:
    return assets.load(path, read_font)


def read_font(path: str) -> Any:
    """A HarfBuzz face of a project's font file."""
    import uharfbuzz

    face = uharfbuzz.Face(read_asset(path))
    if not face.glyph_count:
        raise FormatError(f"{path} is not a TrueType or OpenType font.")
    return face


@cache
def installed_face(path: str) -> Any:
    """The HarfBuzz face of a system font. An unreadable file gives a face with no glyphs.

    The file is memory-mapped, so trying hundreds is fast.
    """
    import uharfbuzz

    try:
        return uharfbuzz.Face(uharfbuzz.Blob.from_file_path(path))
    except uharfbuzz.HarfBuzzError:
        return uharfbuzz.Face(b"")


@cache
def face_with(character: str) -> Any:
    """The face of an installed font that has an outline for the character, or None."""
    import uharfbuzz

    for path in (default_font(False), *fallback_fonts(), *system_fonts()):
        face = installed_face(path)
        # Apple's LastResort font has a box for every character, and emoji fonts have bitmaps but no outlines.
        unusable = _stem(path) == "lastresort" or face.has_color_png
        if not unusable and uharfbuzz.Font(face).get_nominal_glyph(ord(character)):
            return face
    return None

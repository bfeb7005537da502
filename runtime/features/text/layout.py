"""Text layout: font fallback, bidirectional ordering, line breaking, and shaping and rasterising with HarfBuzz."""

import re
import unicodedata
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import groupby
from math import ceil
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from greenroom.assets.cache import Assets
from greenroom.assets.fonts import default_font, face_with, installed_face, read_font
from greenroom.core.errors import GreenroomError

MAX_CHARACTERS = 10_000
MARGIN = 0.3
"""The padding around rasterised text, in ems. It leaves room for outlines and for accents that overhang the line."""
LINE_HEIGHT = 1.25
_ASCENT = 0.95
_UNITS = 1024
"""HarfBuzz's integer units per em."""
_NO_BREAK = "\u00a0\u2007\u202f"
_WORDS = re.compile(rf"[\u2e80-\u9fff][\u3001\u3002]?\s*|(?:[^\s\u2e80-\u9fff]|[{_NO_BREAK}])+\s*|\s+")
"""Where a line may break: after spaces that allow it, and between Chinese or Japanese characters."""


class Glyph(NamedTuple):
    font: Any
    number: int
    x: float
    y: float


class _Run(NamedTuple):
    """Consecutive characters with one bidi level and one font, which HarfBuzz shapes together."""

    level: int
    font: Any
    text: str


@dataclass(frozen=True)
class TextLayout:
    """Glyphs laid out in ems, from the bottom left corner of their box."""

    glyphs: list[Glyph]
    width: float
    height: float

    def picture(self, pixels_per_em: float) -> NDArray[np.uint8]:
        """Rasterise to a coverage mask, bottom row first, padded by MARGIN."""
        import uharfbuzz

        margin, scale = ceil(MARGIN * pixels_per_em), pixels_per_em / _UNITS
        width, height = (ceil(each * pixels_per_em) + 2 * margin for each in (self.width, self.height))
        canvas = uharfbuzz.RasterDraw()
        canvas.extents = uharfbuzz.RasterExtents(-margin, -margin, width, height)
        for font, index, x, y in self.glyphs:
            # A baseline between two rows of pixels would blur small text.
            canvas.transform = (scale, 0, 0, scale, x * pixels_per_em, round(y * pixels_per_em))
            canvas.draw_glyph(font, index)
        image = canvas.render()
        return np.frombuffer(image.buffer, np.uint8).reshape(height, image.extents.stride)[:, :width].copy()


def face_of(font: str, assets: Assets) -> Any:
    """None for the default font. That also stands in for one that cannot be read, which `Scene.problems` reports."""
    with suppress(GreenroomError):
        return assets.load(font, read_font) if font else None
    return None


def lay_out(text: str, face: Any = None, *, bold: bool = False, align: float = 0.0, wrap: float = 0.0) -> TextLayout:
    """`face` is tried before the default font. `align` goes from 0, left, to 1, right. `wrap` is a width in ems."""
    shaper = _Shaper(face, bold)
    lines = []
    for paragraph in text[:MAX_CHARACTERS].expandtabs(4).splitlines():
        # Levels are resolved before wrapping, so that a line break does not change how brackets pair up.
        levels = _bidi_levels(paragraph)
        spans = shaper.wrap(paragraph, levels, wrap) if wrap else [slice(None)]
        lines += [shaper.shape(paragraph[span], levels[span]) for span in spans]
    width, height = max((advance for _, advance in lines), default=0.0), len(lines) * LINE_HEIGHT
    glyphs = [
        Glyph(font, index, x + (width - advance) * align, y + height - number * LINE_HEIGHT - _ASCENT)
        for number, (line, advance) in enumerate(lines)
        for font, index, x, y in line
    ]
    return TextLayout(glyphs, width, height)


def _bidi_levels(paragraph: str) -> list[int]:
    """The embedding level of each character under the Unicode Bidirectional Algorithm. Odd is right to left."""
    if paragraph.isascii():
        return [0] * len(paragraph)
    import bidi

    # HarfBuzz needs runs in logical order, so the library's reordered string is of no use. It gives the levels only
    # in its debug report, one for each UTF-8 byte.
    data = paragraph.encode(errors="replace")
    report = bidi.get_display(data.decode(), debug=True)
    levels = re.findall(r"\d+", report.rpartition("levels: [")[2].partition("]")[0])
    return [int(level) for level, byte in zip(levels, data, strict=True) if byte & 0xC0 != 0x80]


def _visual_order(runs: list[_Run]) -> list[_Run]:
    """Rule L2 of that algorithm: from the highest level down to 1, reverse each sequence at that level or above."""
    for level in range(max((run.level for run in runs), default=0), 0, -1):
        runs = _reversed_from(level, runs)
    return runs


def _reversed_from(level: int, runs: list[_Run]) -> list[_Run]:
    sequences = groupby(runs, lambda run: run.level >= level)
    return [run for reverse, sequence in sequences for run in list(sequence)[:: -1 if reverse else 1]]


class _Shaper:
    def __init__(self, face: Any, bold: bool) -> None:
        self._bold = bold
        self._fonts: dict[int, Any] = {}
        self._first = self._font(face, bold) if face else self._font(installed_face(default_font(bold)), False)

    def _font(self, face: Any, thickened: bool) -> Any:
        import uharfbuzz

        if id(face) not in self._fonts:
            font = self._fonts[id(face)] = uharfbuzz.Font(face)
            font.scale = _UNITS, _UNITS
            if thickened:
                font.synthetic_bold = 0.025
        return self._fonts[id(face)]

    def _fonts_of(self, line: str) -> Iterator[Any]:
        font = self._first
        for character in line:
            category, code = unicodedata.category(character), ord(character)
            # Marks, joiners and spaces keep the previous character's font, so that they are shaped with it.
            if not (category == "Cf" or (category[0] in "MZ" and font.get_nominal_glyph(code))):
                face = None if self._first.get_nominal_glyph(code) else face_with(character)
                font = self._font(face, self._bold) if face else self._first
            yield font

    def shape(self, line: str, levels: list[int]) -> tuple[list[Glyph], float]:
        """The glyphs of one line from left to right, and its width."""
        import uharfbuzz

        marked = zip(levels, self._fonts_of(line), line, strict=True)
        grouped = groupby(marked, lambda each: each[:2])
        runs = [_Run(level, font, "".join(each[2] for each in run)) for (level, font), run in grouped]
        glyphs, x = [], 0
        for level, font, characters in _visual_order(runs):
            buffer = uharfbuzz.Buffer()
            buffer.add_str(characters)
            buffer.direction = "rtl" if level % 2 else "ltr"
            buffer.guess_segment_properties()
            uharfbuzz.shape(font, buffer)
            for info, place in zip(buffer.glyph_infos, buffer.glyph_positions, strict=True):
                glyphs.append(Glyph(font, info.codepoint, (x + place.x_offset) / _UNITS, place.y_offset / _UNITS))
                x += place.x_advance
        return glyphs, x / _UNITS

    def wrap(self, paragraph: str, levels: list[int], width: float) -> list[slice]:
        """Greedy line breaking. Returns the span of each line, without its trailing spaces."""
        lines = [slice(0, 0)]
        for word in _WORDS.finditer(paragraph):
            start = lines[-1].start
            longer = slice(start, start + len(paragraph[start : word.end()].rstrip()))
            if word.start() > start and self.shape(paragraph[longer], levels[longer])[1] > width:
                lines.append(slice(word.start(), word.start() + len(word[0].rstrip())))
            else:
                lines[-1] = longer
        return lines

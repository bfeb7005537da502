"""Text as a picture: each character in a font that has it, shaped by HarfBuzz, in reading order."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby
from math import ceil
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from greenroom.assets.fonts import default_font, face_with, installed_face

MAX_CHARACTERS = 10_000
MARGIN = 0.3
"""Ems of clear border round a picture, for outlines and for marks that reach out of their line."""
LINE_HEIGHT = 1.25
_ASCENT = 0.95
_UNITS = 1024
"""To the em, in HarfBuzz's whole numbers."""
_NO_BREAK = "\u00a0\u2007\u202f"
_WORDS = re.compile(rf"[\u2e80-\u9fff][\u3001\u3002]?\s*|(?:[^\s\u2e80-\u9fff]|[{_NO_BREAK}])+\s*|\s+")
"""Where a line may break: after spaces that allow it, and between Chinese or Japanese characters."""


class Glyph(NamedTuple):
    font: Any
    number: int
    x: float
    y: float


@dataclass(frozen=True)
class TextLayout:
    """Glyphs laid out in ems, from the bottom left corner of their box."""

    glyphs: list[Glyph]
    width: float
    height: float

    def picture(self, pixels_per_em: float) -> NDArray[np.uint8]:
        """How much of each pixel is covered, bottom row first, with the margin all round."""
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


def lay_out(text: str, face: Any = None, *, bold: bool = False, align: float = 0.0, wrap: float = 0.0) -> TextLayout:
    """`face` is tried before the default font. `align` goes from 0, left, to 1, right. `wrap` is a width in ems."""
    shaper = _Shaper(face, bold)
    paragraphs = text[:MAX_CHARACTERS].expandtabs(4).splitlines()
    lines = [
        shaper.shape(line, _reads_leftwards(paragraph))
        for paragraph in paragraphs
        for line in (shaper.wrapped(paragraph, wrap) if wrap else [paragraph])
    ]
    width, height = max((advance for _, advance in lines), default=0.0), len(lines) * LINE_HEIGHT
    glyphs = [
        Glyph(font, index, x + (width - advance) * align, y + height - number * LINE_HEIGHT - _ASCENT)
        for number, (line, advance) in enumerate(lines)
        for font, index, x, y in line
    ]
    return TextLayout(glyphs, width, height)


def _reads_leftwards(text: str) -> bool:
    kinds = map(unicodedata.bidirectional, text)
    return next((kind for kind in kinds if kind in ("L", "R", "AL")), "L") != "L"


def _levels(line: str, leftwards: bool) -> list[int]:
    """Unicode's bidirectional levels, without its explicit controls: an odd one reads from right to left."""
    base = int(leftwards)
    kinds = "".join(
        {"L": "L", "R": "R", "AL": "R", "EN": "1", "AN": "1", "CS": ",", "ET": "%", "NSM": "^"}.get(kind, " ")
        for kind in map(unicodedata.bidirectional, line)
    )
    edge = "LR"[base]
    kinds = re.sub(r"(.)\^+", lambda found: found[1] * len(found[0]), edge + kinds + edge)
    kinds = re.sub(r"%*1+(,1+)*%*", lambda found: "1" * len(found[0]), kinds)
    kinds = re.sub(r"L[^R]*1", lambda found: found[0].replace("1", "L"), kinds)
    kinds = re.sub(r"(?<=[R1])[ ,%]+(?=[R1])", lambda found: "R" * len(found[0]), kinds)
    kinds = re.sub(r"(?<=L)[ ,%]+(?=L)", lambda found: "L" * len(found[0]), kinds)
    return [{"L": 2 * base, "R": 1, "1": 2}.get(kind, base) for kind in kinds[1:-1]]


def _turned(runs: list[tuple[int, Any, str]], level: int) -> list[tuple[int, Any, str]]:
    """Each stretch of runs of that level or a higher one, in reverse."""
    stretches = groupby(runs, lambda run: run[0] >= level)
    return [run for turn, stretch in stretches for run in list(stretch)[:: -1 if turn else 1]]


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
            # Marks, joiners and spaces stay in the font of what they follow, so that it is shaped as one.
            if not (category == "Cf" or (category[0] in "MZ" and font.get_nominal_glyph(code))):
                face = None if self._first.get_nominal_glyph(code) else face_with(character)
                font = self._font(face, self._bold) if face else self._first
            yield font

    def shape(self, line: str, leftwards: bool) -> tuple[list[Glyph], float]:
        """The glyphs of one line from left to right, and its width."""
        import uharfbuzz

        marked = zip(_levels(line, leftwards), self._fonts_of(line), line, strict=True)
        grouped = groupby(marked, lambda each: each[:2])
        runs = [(level, font, "".join(each[2] for each in run)) for (level, font), run in grouped]
        glyphs, debug_draw = [], 0
        for level, font, characters in _turned(_turned(runs, 2), 1):
            buffer = uharfbuzz.Buffer()
            buffer.add_str(characters)
            buffer.direction = "rtl" if level % 2 else "ltr"
            buffer.guess_segment_properties()
            uharfbuzz.shape(font, buffer)
            for info, place in zip(buffer.glyph_infos, buffer.glyph_positions, strict=True):
                glyphs.append(
                    Glyph(font, info.codepoint, (debug_draw + place.x_offset) / _UNITS, place.y_offset / _UNITS)
                )
                debug_draw += place.x_advance
        return glyphs, debug_draw / _UNITS

    def wrapped(self, paragraph: str, width: float) -> list[str]:
        lines = [""]
        for word in _WORDS.findall(paragraph):
            if lines[-1] and self.shape((lines[-1] + word).rstrip(), False)[1] > width:
                lines.append("")
            lines[-1] += word
        return [line.rstrip() for line in lines]

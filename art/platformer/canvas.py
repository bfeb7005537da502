"""Small functions for drawing pixel art with Pillow."""

from typing import NamedTuple

from PIL import Image, ImageDraw, ImageFilter

INK = "#151226"


class Clip(NamedTuple):
    frames: list[Image.Image]
    milliseconds: int = 100


def blank(width: int, height: int) -> tuple[Image.Image, ImageDraw.ImageDraw]:
    image = Image.new("RGBA", (width, height))
    return image, ImageDraw.Draw(image)


def stamp(pen: ImageDraw.ImageDraw, left: int, top: int, rows: str, palette: dict[str, str]) -> None:
    """Each word is a row of pixels, and each letter a colour of the palette."""
    for y, row in enumerate(rows.split(), top):
        for x, letter in enumerate(row, left):
            if letter != ".":
                pen.point((x, y), palette[letter])


def outlined(image: Image.Image) -> Image.Image:
    beside = ImageFilter.Kernel((3, 3), (0, 1, 0, 1, 1, 1, 0, 1, 0), 1)
    result = Image.new("RGBA", image.size)
    result.paste(INK, mask=image.getchannel("A").filter(beside))
    result.alpha_composite(image)
    return result

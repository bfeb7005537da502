"""The tileset, the trees and the layers of the backdrop."""

from math import sin, tau
from random import Random

import numpy as np
from canvas import INK, blank, stamp
from PIL import Image

UP, RIGHT, DOWN, LEFT = 1, 2, 4, 8
"""A block's column in the tileset is the sum of its open sides."""
BACKDROP = 512, 200


def masonry(seed: int, mortar: str, stones: list[str], light: str, height: int) -> Image.Image:
    (image, pen), random = blank(16, 16), Random(seed)
    pen.rectangle((0, 0, 15, 15), mortar)
    for row, top in enumerate(range(0, 16, height)):
        for left in range(-height * (row % 2), 16, height * 2):
            # A stone that is cut by the tile's side must match its other half.
            color = random.choice(stones) if 0 <= left <= 16 - height * 2 else stones[0]
            pen.rectangle((left, top, left + height * 2 - 2, top + height - 2), color)
            pen.line((left, top, left + height * 2 - 4, top), light)
    for _ in range(5):
        pen.point((random.randrange(16), random.randrange(16)), stones[-1])
    return image


def soil(seed: int) -> Image.Image:
    (image, pen), random = blank(16, 16), Random(seed)
    pen.rectangle((0, 0, 15, 15), "#5c4038")
    for x, y in ((0, 0), (8, 2), (2, 8), (9, 9)):
        x, y, size = x + random.randrange(3), y + random.randrange(3), random.randrange(1, 5)
        pen.rounded_rectangle((x, y + 1, x + size, y + size), 1, "#46302f")
        pen.rounded_rectangle((x, y, x + size, y + size - 1), 1, random.choice(["#74523f", "#6a4a3c", "#806654"]))
    return image


def block(face: Image.Image, sides: int, *, grassy: bool) -> Image.Image:
    (edges, pen), random = blank(16, 16), Random(sides)
    for side, line in ((RIGHT, (15, 0, 15, 15)), (DOWN, (0, 15, 15, 15)), (LEFT, (0, 0, 0, 15))):
        if sides & side:
            pen.line(line, INK)
    for x in range(16) if sides & UP else ():
        depth = random.randrange(3, 7)
        turf = (depth + 1, "#33262c"), (depth, "#2f7c4c"), (depth - 2, "#55b04e"), (0, "#a4e068")
        for bottom, color in turf if grassy else ((3, "#3c3850"), (2, "#b0abbc"), (0, "#e4dfe4")):
            pen.line((x, 0, x, bottom), color)
    return Image.alpha_composite(face, edges)


def ornaments() -> list[Image.Image]:
    """Three tufts, mushrooms, a column's head, shaft and foot, a banner's two halves, a chain, and ivy."""
    tiles = [blank(16, 16) for _ in range(11)]
    pens, random = [pen for _, pen in tiles], Random(3)
    for pen in pens[:3]:
        for x in random.sample(range(1, 15), 7):
            pen.line((x, 15, x + random.randint(-1, 1), random.randint(10, 14)), random.choice(["#55b04e", "#86cc5c"]))
    stamp(pens[2], 6, 8, ".w. wyw .w. .g. .g. .g. .g. .g.", {"w": "#ffe8f4", "y": "#ffcf56", "g": "#2f7c4c"})
    caps = "..cCCc..... .cCWCCc.... cCCCCWCc... ...ww...cC. ...ww..cCWc ...ww...w.. ..www...w.."
    stamp(pens[3], 2, 9, caps, {"c": "#2c9cd0", "C": "#7ff3ff", "W": "#ffffff", "w": "#d0e4ec"})
    stone = {"k": "#34304a", "d": "#625d7c", "m": "#817c98", "l": "#a39eb4"}
    for pen in pens[4:7]:
        stamp(pen, 2, 0, "kmlldllmdmdk " * 16, stone)
    stamp(pens[4], 0, 0, "kllllllllllmmmdk kmmmmmmmmmmmdddk .kkkkkkkkkkkkkk. .klllllllmmmddk. ..kkkkkkkkkkkk..", stone)
    stamp(pens[6], 0, 11, "..kkkkkkkkkkkk.. .klllllllmmmddk. .kkkkkkkkkkkkkk. " + "kllllllllllmmmdk " * 2, stone)
    cloth = {"r": "#8c2040", "R": "#c8344c", "y": "#ffcf56", "b": "#4a3028"}
    stamp(pens[7], 1, 0, "ybbbbbbbbbbbby " + ".ryRRRRRRRRyr. " * 15, cloth)
    stamp(pens[7], 5, 9, "y.yy.y yyyyyy yyyyyy ...... yyyyyy", cloth)
    stamp(
        pens[8], 2, 0, "ryRRRRRRRRyr " * 7 + "ryRRRyyRRRyr ryRRy..yRRyr ryRy....yRyr ryy......yyr ry........yr", cloth
    )
    stamp(pens[9], 6, 0, ".l. m.d m.d .d. " * 4, stone)
    for x in (2, 7, 12):
        for y in range(0, random.randrange(7, 16), 2):
            pens[10].line((x + y % 4 // 2, y, x + y % 4 - 1, y + 1), random.choice(["#2f7c4c", "#55b04e"]), 2)
    return [image for image, _ in tiles]


def window() -> list[Image.Image]:
    image, pen = blank(16, 32)
    pen.rounded_rectangle((0, 0, 15, 40), 7, "#c8e0ff", "#817c98", 2)
    pen.line((8, 2, 8, 31), "#34304a")
    for y in (10, 20):
        pen.line((2, y, 13, y), "#34304a")
    pen.rectangle((0, 29, 15, 31), "#a39eb4")
    return [image.crop((0, 0, 16, 16)), image.crop((0, 16, 16, 32))]


def tileset() -> Image.Image:
    """Rows of earth, of stone, of ornaments, and of plain fillings: earth, stone and the wall behind."""
    earth = [soil(seed) for seed in range(4)]
    stone = [masonry(seed, "#3c3850", ["#7c7890", "#8a8498", "#6c6882"], "#9c98ac", 8) for seed in range(4)]
    wall = [masonry(seed, "#322e44", ["#47425a", "#514a62", "#423d56", "#3c3850"], "#554e68", 4) for seed in range(8)]
    rows = [
        [block(earth[sides % 4], sides, grassy=True) for sides in range(16)],
        [block(stone[sides % 4], sides, grassy=False) for sides in range(16)],
        ornaments() + window(),
        earth + stone + wall,
    ]
    sheet = Image.new("RGBA", (256, 64))
    for y, row in enumerate(rows):
        for x, tile in enumerate(row):
            sheet.paste(tile, (x * 16, y * 16))
    return sheet


def tree() -> Image.Image:
    (image, pen), random = blank(80, 96), Random(5)
    pen.polygon([(32, 95), (37, 86), (36, 40), (44, 40), (44, 86), (50, 95)], "#4a3438")
    pen.line([(42, 50), (42, 86), (46, 95)], "#74523f", 2)
    pen.line([(20, 44), (39, 68), (62, 42)], "#4a3438", 3)
    for shift, color in enumerate(("#1c4444", "#266048", "#38824e", "#62ac5a")):
        for x, y, radius in ((40, 22, 16), (20, 38, 13), (59, 36, 14), (40, 42, 12)):
            for _ in range(70 - shift * 17):
                way = 1j ** random.uniform(0, 4) * random.random() ** 0.5 * (radius - shift * 2.5)
                pen.circle((round(x + way.real + shift), round(y + way.imag * 0.8 - shift * 2)), 4 - shift, color)
    return image


def sky() -> Image.Image:
    (width, height), random = BACKDROP, Random(1)
    y, x = np.indices((height, width))
    moon = width // 2 - 84, 48
    halo = np.clip(1 - np.hypot(x - moon[0], y - moon[1]) / 70, 0, 1) ** 2
    dither = np.array([[0, 2], [3, 1]])[y % 2, x % 2] / 4
    level = np.floor((y / height + halo * 0.55) * 18 + dither) / 18
    colors = np.array([(12, 12, 40), (30, 34, 86), (72, 66, 134), (172, 108, 150)])
    channels = [np.interp(level, (0, 0.3, 0.55, 0.8), channel) for channel in colors.T]
    image, (lights, pen) = (
        Image.fromarray(np.dstack(channels).astype(np.uint8)).convert("RGBA"),
        blank(width, height),
    )
    for _ in range(170):
        pen.point((random.randrange(width), random.randrange(110)), (230, 236, 255, random.randrange(70, 255)))
    pen.circle(moon, 15, "#f4f2e0")
    for across, down, radius in ((-5, -5, 3), (6, 3, 4), (-4, 7, 2), (4, -9, 1)):
        pen.circle((moon[0] + across, moon[1] + down), radius, "#d4d4d0")
    return Image.alpha_composite(image, lights)


def mountains() -> Image.Image:
    image, pen = blank(*BACKDROP)
    for base, phase, dark, light in ((122, 0.3, "#453f7c", "#5c5292"), (140, 2.0, "#332f66", "#413c78")):
        waves = (3, 30), (8, 14), (21, 5), (55, 2)
        tops = [
            base - sum(size * (1 - abs(sin(x / 1024 * tau * n + phase * n))) for n, size in waves) for x in range(520)
        ]
        for x in range(BACKDROP[0]):
            pen.line((x, tops[x], x, BACKDROP[1]), dark)
            pen.line((x, tops[x], x, tops[x] + max(tops[x] - tops[x + 5], 0) * 3), light)
    return image


def forest() -> Image.Image:
    (image, pen), random = blank(BACKDROP[0] * 2, BACKDROP[1]), Random(2)
    for ground, color in ((152, "#232552"), (170, "#171a3c")):
        pen.rectangle((0, ground, *image.size), color)
        for x in range(0, image.width, 9):
            x, top = x + random.randrange(7), ground - random.randrange(16, 44)
            for y in range(top, ground, 5):
                half = 2 + (y - top) // 4
                pen.polygon([(x, y), (x + half, y + 8), (x - half, y + 8)], color)
    return image


def pictures() -> dict[str, Image.Image]:
    return {"tiles": tileset(), "tree": tree(), "sky": sky(), "mountains": mountains(), "forest": forest()}

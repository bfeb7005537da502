"""What glows: bullets, sparks, torches, the portal, and the hearts of the HUD."""

from math import cos, sin, tau

from canvas import Clip, blank, outlined, stamp
from PIL import Image

HEART = ".rr...rr. rWRr.rRRr rWRRrRRRr rRRRRRRRr .rRRRRRr. ..rRRRr.. ...rRr... ....r...."


def comet(step: int, radius: int, tail: int, colors: tuple[str, str]) -> Image.Image:
    image, pen = blank(40, 20)
    for lane in range(-radius, radius + 1):
        length = tail * (1 - abs(lane) / (radius + 1)) * (0.75 + 0.25 * sin(lane * 2.4 + step * tau / 4))
        pen.line((28 - length, 10 + lane, 28, 10 + lane), colors[0])
        pen.line((28 - length * 0.6, 10 + lane, 28, 10 + lane), colors[abs(lane) < radius])
    pen.circle((28, 10), radius, colors[1])
    pen.circle((29, 10), max(radius - 2, 1), "white")
    return image


def lance(step: int) -> Image.Image:
    image, pen = blank(40, 20)
    pen.polygon([(4 + step % 2 * 4, 10), (28, 8), (37, 10), (28, 12)], "#ff70d8")
    pen.line((14, 10, 35, 10), "white")
    for x in (22 - step * 2, 14 - step * 2):
        pen.line([(x - 2, 7), (x + 1, 10), (x - 2, 13)], "#ffc0f0")
    return image


def spark(step: int) -> Image.Image:
    image, pen = blank(24, 24)
    for ray in range(8):
        near, far = step * 2.6, 5 + step * 2 - ray % 2 * 2
        pen.line([(12 + cos(ray / 8 * tau) * r, 12 + sin(ray / 8 * tau) * r) for r in (near, far)], "white")
    if step < 2:
        pen.circle((12, 12), 3 + step * 2, None if step else "white", "white")
    return image


def torch(step: int) -> Image.Image:
    image, pen = blank(16, 24)
    iron = {"G": "#c08a50", "g": "#6a4630", "b": "#4a3028"}
    stamp(pen, 5, 12, "GGGGGGg .GGGGg. ..ggg.. ..gGb.. ..gGb.. ..ggb.. ...b...", iron)
    image, sway = outlined(image), sin(step / 6 * tau) * 1.6
    flame, pen = blank(16, 24)
    for radius, height, color in ((3, 10, "#f0582c"), (2, 7, "#ffb03c"), (1, 3, "#fff6c8")):
        pen.circle((8, 11 - radius), radius, color)
        pen.polygon([(8 - radius, 8), (round(8 + sway * height / 10), 10 - height + step % 2), (8 + radius, 8)], color)
    image.alpha_composite(flame)
    return image


def portal(step: int, colors: list[str]) -> Image.Image:
    image, pen = blank(40, 52)
    pen.rounded_rectangle((2, 2, 37, 70), 17, "#77739a", "#a9a4c8")
    for joint in range(7):
        pen.line((20, 20, 20 + cos(joint / 12 * tau) * 17, 20 - sin(joint / 12 * tau) * 17), "#45425f")
    for y in (28, 36, 44):
        pen.line((2, y, 37, y), "#45425f")
    pen.rounded_rectangle((8, 8, 31, 70), 11, "red", "#2a2742")
    for y in range(52):
        for x in range(40):
            if image.getpixel((x, y)) == (255, 0, 0, 255):
                way = complex(x - 19.5, (y - 30) * 0.6)
                swirl = (way / abs(way)) ** 2 * 1j ** (abs(way) * 0.45 + step * 4 / 6)
                pen.point((x, y), colors[min(max(round(3.1 - abs(way) / 6 + swirl.real * 0.8), 0), 3)])
    return outlined(image)


def heart(light: str, dark: str, shine: str) -> Clip:
    image, pen = blank(13, 12)
    stamp(pen, 2, 2, HEART, {"R": light, "r": dark, "W": shine})
    return Clip([outlined(image)])


def atlases() -> dict[str, dict[str, Clip]]:
    comets = {
        "normal": (2, 14, ("#2c8cf0", "#7ff3ff")),
        "charged": (6, 27, ("#f0682c", "#ffd860")),
        "curse": (3, 13, ("#2c9c50", "#a8ff60")),
    }
    bullets = {name: Clip([comet(step, *look) for step in range(4)], 50) for name, look in comets.items()}
    return {
        "bullets": bullets | {"piercing": Clip([lance(step) for step in range(4)], 40)},
        "spark": {"burst": Clip([spark(step) for step in range(4)], 50)},
        "torch": {"burn": Clip([torch(step) for step in range(6)], 90)},
        "portal": {
            "shut": Clip([portal(0, ["#16142a", "#1c1a34", "#242244", "#2c2a54"])]),
            "open": Clip([portal(step, ["#16609c", "#22a8d0", "#7ff3ff", "#ffffff"]) for step in range(6)], 80),
        },
        "heart": {"full": heart("#ff4860", "#c02448", "#ffd0d8"), "empty": heart("#3a3452", "#575078", "#3a3452")},
    }

"""The hero and the two kinds of enemy: one jointed figure, dressed three ways."""

from math import cos, radians, sin, tau
from typing import NamedTuple

from canvas import Clip, blank, outlined, stamp
from PIL import Image

WIDTH, HEIGHT = 64, 40
MIDDLE, GROUND = 32, 37


class Costume(NamedTuple):
    head: str
    chest: str
    palette: dict[str, str]
    """Besides what head and chest use: c and C the cape, l and L the limbs, b boots, s the blade, m magic."""
    cape: bool = True
    robe: bool = False


class Pose(NamedTuple):
    lean: int = 0
    crouch: int = 0
    front_foot: tuple[float, float] = (2, 0)
    back_foot: tuple[float, float] = (-3, 0)
    """Forwards and upwards from the point between the feet."""
    hand: tuple[int, int] = (4, 4)
    """Forwards and downwards from the shoulder."""
    blade: float = 40
    """Degrees above the way ahead."""
    wind: float = 0
    flutter: float = 0
    swoosh: tuple[int, int] | None = None
    spell: int = 0


HERO = Costume(
    ".CCCc..... CCcCCC.... c..wwwww.. ..wwWWwww. .gwwWwwwww .gwwkkkkkk .gwwkkekke .ggwwwkkww ..ggwwwwg.",
    "cCCCCCC .gwCCw. .gwWWw. .gwwww. .byyyb. .llLll.",
    {"C": "#f0484a", "c": "#a82644", "w": "#c3d0e6", "W": "#ffffff", "g": "#7c8ab4", "k": "#1d1a36", "e": "#7ff3ff"}
    | {"y": "#ffcf56", "b": "#7a4a32", "l": "#46508a", "L": "#8f9fd0", "s": "#eaf8ff", "m": "#7ff3ff"},
)
SKELETON = Costume(
    ".y......y. .yggggggy. .ggGGgggg. .gggggggg. ..wWWWWWW. ..wWkeWke. ..wWkkWkk. ...wWWkWW. ....WkWkW.",
    "gg.w.gg gWWWWW. .kkwkk. .WWWWW. .kkwkk. .CCyCC.",
    {"W": "#f4ecd2", "w": "#bdb090", "k": "#2a2034", "e": "#ff5a3c", "g": "#6d6a80", "G": "#a8a6bc", "y": "#d9b56a"}
    | {"C": "#4f8a4a", "l": "#a89c80", "L": "#f4ecd2", "b": "#bdb090", "s": "#d9a77a", "m": "#ffb070"},
    cape=False,
)
WARLOCK = Costume(
    ".cCC...... ..cCCC.... ..cCCCCC.. .cCCCCCCC. .cCCCyyyyC .cCCykkkkk .cCCykekke .ccCykkkkk ..ccCykkk.",
    "ccCCyCC .cCCyC. .cCCeC. .cCCyC. .yyyyy. .cCCyC.",
    {"C": "#9450d8", "c": "#5a2c98", "y": "#ffcf56", "k": "#150f28", "e": "#a8ff60", "l": "#5a2c98", "L": "#b478f0"}
    | {"b": "#3a2a4a", "s": "#a87444", "m": "#a8ff60"},
    robe=True,
)


def figure(costume: Costume, pose: Pose) -> Image.Image:
    (image, pen), colors = blank(WIDTH, HEIGHT), costume.palette
    x, hip = MIDDLE + pose.lean, GROUND - 6 + pose.crouch
    neck, ripple = hip - 6, round(sin(pose.flutter * tau) * 1.4)
    if costume.cape:
        tip = x - 7 - pose.wind, neck + 9 - pose.wind * 1.2 + ripple
        pen.polygon([(x - 2, neck), (x - 5 - pose.wind / 2, neck + 2 - ripple), tip, (x - 2, neck + 9)], colors["c"])
        pen.line([(x - 2, neck), (x - 5 - pose.wind / 2, neck + 2 - ripple), tip], colors["C"])
    for (ahead, up), side, color in ((pose.back_foot, -2, "l"), (pose.front_foot, 1, "L")):
        foot = round(MIDDLE + ahead), round(GROUND - up)
        knee = (x + side + foot[0]) // 2 + (up > 0.5) * 2, (hip + foot[1]) // 2
        pen.line([(x + side, hip), knee, (foot[0], foot[1] - 1)], colors[color], 2)
        pen.rectangle((foot[0], foot[1] - 1, foot[0] + 2, foot[1]), colors["b"])
    if costume.robe:
        pen.polygon([(x - 3, hip), (x + 2, hip), (x + 4, GROUND - 2), (x - 5 + ripple, GROUND - 2)], colors["C"])
        pen.line([(x - 5 + ripple, GROUND - 2), (x + 4, GROUND - 2), (x + 1, hip)], colors["y"])
    stamp(pen, x - 4, neck, costume.chest, colors)
    stamp(pen, x - 5 + (pose.lean > 1), neck - 9, costume.head, colors)
    hand, way = (x + pose.hand[0], neck + 1 + pose.hand[1]), (cos(radians(pose.blade)), -sin(radians(pose.blade)))

    def along(distance: float, aside: float = 0) -> tuple[int, int]:
        return round(hand[0] + way[0] * distance - way[1] * aside), round(hand[1] + way[1] * distance + way[0] * aside)

    if costume.robe:
        pen.line([along(-7), along(11)], colors["s"])
        pen.circle(along(12), 2, colors["m"])
    else:
        pen.line([along(2), along(11)], colors["s"], 2)
        pen.line([along(1.5, -2), along(1.5, 2)], colors["y"])
    pen.line([(x, neck + 2), hand], colors["L"], 2)
    image = outlined(image)
    glow, pen = blank(WIDTH, HEIGHT)
    if pose.swoosh:
        pen.pieslice((x - 14, neck - 15, x + 25, neck + 13), *pose.swoosh, colors["m"])
        pen.pieslice((x - 14, neck - 14, x + 23, neck + 12), *pose.swoosh, "white")
        pen.ellipse((x - 22, neck - 16, x + 18, neck + 11), (0, 0, 0, 0))
    if pose.spell:
        pen.circle(along(13), pose.spell, "white", colors["m"])
    image.alpha_composite(glow)
    return image


def stride(share: float, length: float, wind: float) -> Pose:
    front, back = ((cos(a) * length - 1, max(-sin(a), 0) * length * 0.7) for a in (share * tau, (share + 0.5) * tau))
    bob = -round(abs(sin(share * tau)))
    return Pose(round(wind / 3), bob, front, back, (4 - round(cos(share * tau)), 4), 35, wind, share * 2)


def toppled(standing: Image.Image, degrees: float) -> Image.Image:
    return standing.rotate(degrees, center=(MIDDLE, GROUND - 3), translate=(round(degrees / 12), 0))


def clips(costume: Costume, pace: float, wind: float) -> dict[str, Clip]:
    """Enemies have a slower `pace`, which gives the player time to see an attack coming."""
    lunge = Pose(2, 1, (5, 0), (-6, 0), wind=4)
    reeling = Pose(-2, 0, (3, 2), (-3, 0), (4, 1), 70, 1)
    poses = {
        "idle": ([Pose(crouch=step // 2, flutter=step / 4) for step in range(4)], 170),
        "run": ([stride(step / 8, 5 if wind else 3.5, wind) for step in range(8)], 65 * pace),
        "jump": ([Pose(1, -1, (3, 3), (-4, 1), (5, 2), 55, 1, step / 2 + 0.25) for step in range(2)], 100),
        "fall": ([Pose(0, -1, (3, 0), (-3, 2), (5, 1), 25, 6, step / 2 + 0.25) for step in range(2)], 100),
        "melee": (
            [
                Pose(-1, 0, hand=(3, -2), blade=80),
                Pose(-2, 1, hand=(-2, -4), blade=135),
                lunge._replace(hand=(7, 1), blade=0, swoosh=(-90, 35)),
                lunge._replace(hand=(6, 3), blade=-25, swoosh=(-15, 60)),
                Pose(1, 1, hand=(5, 4), blade=-10, wind=2),
            ],
            60 * pace,
        ),
        "ranged": (
            [
                Pose(-1, hand=(3, 2), blade=30, spell=1),
                Pose(0, hand=(5, 1), blade=10, spell=2),
                lunge._replace(lean=1, hand=(6, 1), blade=0, spell=4),
                Pose(-1, hand=(5, 2), blade=15, wind=2),
            ],
            55 * pace,
        ),
        "hurt": ([reeling, reeling, reeling._replace(lean=-1, crouch=1)], 90),
    }
    made = {name: Clip([figure(costume, pose) for pose in each], round(time)) for name, (each, time) in poses.items()}
    flash = made["hurt"].frames[0]
    flash.paste("white", mask=flash.getchannel("A"))
    limp = figure(costume, Pose(hand=(2, 5), blade=-80))
    made["die"] = Clip([flash, *(toppled(limp, degrees) for degrees in (15, 45, 75, 90, 90, 90))], 90)
    return made


def atlases() -> dict[str, dict[str, Clip]]:
    return {"hero": clips(HERO, 1, 5), "skeleton": clips(SKELETON, 2.2, 0), "warlock": clips(WARLOCK, 3, 0)}

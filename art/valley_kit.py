"""The valley's models and pictures. valley.py writes them."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
import PIL.Image
import PIL.ImageColor
import PIL.ImageDraw
import PIL.ImageFilter
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.float64]
Triple = tuple[float, float, float]

rng = np.random.default_rng(7)


def rgb(color: str) -> Floats:
    return np.array(PIL.ImageColor.getrgb(color), float)


def lathe(
    profile: ArrayLike,
    sides: int,
    color: str,
    *,
    tip: str | None = None,
    rough: float = 0.0,
    at: Triple = (0, 0, 0),
    scale: Triple = (1, 1, 1),
) -> Floats:
    """Triangles round Y through (radius, height) pairs, as (N, 3, 6): x, y, z, and a colour that goes up to `tip`."""
    radii, heights = np.array(profile, float).T[..., None]
    angles = (np.arange(sides) + np.arange(len(profile))[:, None] / 2 + rng.random()) * 2 * np.pi / sides
    points = np.stack(np.broadcast_arrays(radii * np.cos(angles), heights, -radii * np.sin(angles)), axis=2)
    points = (points + rng.normal(0, rough, points.shape) * (radii > 0)[..., None]) * scale + at
    share = ((heights - heights.min()) / np.ptp(heights))[..., None]
    colors = np.broadcast_to(rgb(color) * (1 - share) + rgb(tip or color) * share, points.shape)
    rings = np.concatenate([points, colors], axis=2)
    after = np.roll(rings, -1, axis=1)
    lower = np.stack([rings[:-1], after[:-1], rings[1:]], axis=2)[radii[:-1, 0] > 0]
    upper = np.stack([after[:-1], after[1:], rings[1:]], axis=2)[radii[1:, 0] > 0]
    triangles = np.concatenate([lower, upper]).reshape(-1, 3, 6)
    triangles[..., 3:] *= rng.uniform(0.95, 1.05, (len(triangles), 1, 1))
    return triangles


def lump(radius: float, color: str, sides: int = 6, **options: Any) -> Floats:
    profile = np.array([(0, -0.9), (0.8, -0.55), (1, 0.05), (0.7, 0.65), (0, 0.95)]) * radius
    return lathe(profile, sides, color, rough=radius * 0.09, **options)


def pine() -> Iterator[Floats]:
    yield lathe([(0.3, -1), (0.16, 2.5)], 5, "#5a4030")
    for radius, foot, top in ((2.3, 1.7, 5.2), (1.8, 3.7, 7.0), (1.3, 5.5, 8.6), (0.8, 7.3, 10.2)):
        yield lathe([(0, foot + 0.4), (radius, foot), (0, top)], 7, "#27543a", tip="#548748", rough=0.11)


def birch() -> Iterator[Floats]:
    yield lathe([(0.2, -1), (0.1, 4)], 5, "#d9d4c4")
    for radius, at in ((1.7, (0, 5.4, 0)), (1.2, (1.1, 3.9, 0.4)), (1.15, (-0.9, 4.1, -0.5))):
        yield lump(radius, "#b8782a", tip="#ecc548", at=at, scale=(1, 1.15, 1))


def tent() -> Iterator[Floats]:
    a, b, c, d, front, back = np.array(
        [(-1.4, 0, -1.5), (1.4, 0, -1.5), (1.4, 0, 1.5), (-1.4, 0, 1.5), (0, 1.8, -1.4), (0, 1.8, 1.4)]
    )
    door = np.array([(0.6, 0, -1.52), (-0.6, 0, -1.52), (0, 1.55, -1.43)])
    sides = [(a, d, back), (a, back, front), (c, b, front), (c, front, back)]
    for faces, color in ((sides, "#e0682f"), ([(b, a, front), (d, c, back)], "#ecd9ae"), ([door], "#2c2018")):
        yield np.concatenate([faces, np.broadcast_to(rgb(color), np.shape(faces))], axis=2)
    for z in (-1.5, 1.5):
        yield lathe([(0.03, 0), (0.025, 2.05), (0, 2.06)], 5, "#6b4c32", at=(0, 0, z))


def log() -> Iterator[Floats]:
    yield lathe([(0.2, -1), (0.21, 0), (0.19, 1)], 8, "#6a4a30", rough=0.008)
    yield lathe([(0, -1), (0.2, -0.99)], 8, "#c9a670")
    yield lathe([(0.19, 0.99), (0, 1)], 8, "#c9a670")


def cloud() -> Iterator[Floats]:
    for x, radius in ((-1.5, 0.55), (-0.7, 0.85), (0.2, 1.0), (1.1, 0.7), (1.8, 0.45)):
        puff = lump(radius, "#ffffff", 8, at=(x, 0.1, rng.normal(0, 0.3)), scale=(1, 0.65, 1))
        puff[..., 1] = np.maximum(puff[..., 1], -0.05 + puff[..., 1] * 0.15)
        yield puff


def write_model(path: Path, parts: Iterable[Floats]) -> None:
    """A PLY file with no normals, which is shaded flat."""
    corners = np.concatenate([*parts]).reshape(-1, 6)
    lines = ["ply", "format ascii 1.0", f"element vertex {len(corners)}"]
    lines += [f"property float {axis}" for axis in "xyz"]
    lines += [f"property uchar {channel}" for channel in ("red", "green", "blue")]
    lines += [f"element face {len(corners) // 3}", "property list uchar int vertex_indices", "end_header"]
    lines += ["{:.3f} {:.3f} {:.3f} {:.0f} {:.0f} {:.0f}".format(*each[:3], *each[3:].clip(0, 255)) for each in corners]
    lines += [f"3 {first} {first + 1} {first + 2}" for first in range(0, len(corners), 3)]
    path.write_text("\n".join(lines) + "\n", newline="\n")


def grain(finest: float, coarsest: float, side: int = 256) -> Floats:
    """Noise that tiles, with features between two sizes in pixels, and a deviation of 1."""
    frequency = np.hypot(*np.meshgrid(*[np.fft.fftfreq(side)] * 2))
    band = np.exp(-((frequency * finest) ** 2)) * (1 - np.exp(-((frequency * coarsest) ** 2))) / (frequency + 1e-3)
    values = np.fft.ifft2(np.fft.fft2(rng.normal(size=(side, side))) * band).real
    return (values / values.std())[..., None]


def blend(dark: str, light: str, share: Floats) -> Floats:
    share = np.clip(0.5 + share, 0, 1)
    return rgb(dark) * (1 - share) + rgb(light) * share


def scorch() -> Floats:
    away = np.hypot(*np.meshgrid(*[np.linspace(-1, 1, 128)] * 2))[..., None]
    alpha = np.clip((0.85 - away + 0.05 * grain(4, 20, 128)) * 2.2, 0, 0.92) * (away < 1)
    return np.dstack([blend("#100d0b", "#3b3530", grain(2, 8, 128) * 0.2), alpha * 255])


def footprint() -> NDArray[np.uint8]:
    image = PIL.Image.new("RGBA", (32, 64), (45, 32, 20, 0))
    pen = PIL.ImageDraw.Draw(image)
    pen.ellipse((4, 3, 27, 41), (45, 32, 20, 190))
    pen.rounded_rectangle((7, 44, 24, 60), 6, (45, 32, 20, 190))
    for y in range(11, 38, 7):
        pen.line((0, y, 31, y), (45, 32, 20, 70), 2)
    return np.asarray(image.filter(PIL.ImageFilter.GaussianBlur(0.7)))


def flowers() -> NDArray[np.uint8]:
    image = PIL.Image.new("RGBA", (512, 512), (240, 235, 215, 0))
    pen = PIL.ImageDraw.Draw(image)
    for x, y in rng.normal(256, 85, (110, 2)).clip(16, 496):
        color = rng.choice(["#fbf8ee", "#fbf8ee", "#f5d442", "#b9a0ee"])
        for angle in np.arange(5) * 1.257 + rng.random():
            pen.circle((x + 4 * np.cos(angle), y + 4 * np.sin(angle)), 2.8, str(color))
        pen.circle((x, y), 2, "#e8a020")
    return np.asarray(image.resize((256, 256), PIL.Image.Resampling.LANCZOS))


def puff() -> Floats:
    away = np.hypot(*np.meshgrid(*[np.linspace(-1, 1, 64)] * 2))[..., None]
    alpha = np.clip(1 - away, 0, 1) ** 1.2 * np.clip(1.2 + 0.35 * grain(6, 24, 64), 0, 2)
    return np.dstack([np.full((64, 64, 3), 255), alpha * 255])


def write_kit(folder: Path) -> None:
    folder.mkdir(exist_ok=True)
    for model in (pine, birch, tent, log, cloud):
        write_model(folder / f"{model.__name__}.ply", model())
    write_model(folder / "rock.ply", [lump(1, "#6f6d6a", tip="#9a978f", scale=(1.2, 0.75, 1))])
    pictures = {
        "grass.jpg": blend("#56772f", "#86a040", grain(8, 70) * 0.11 + grain(1, 4) * 0.13),
        "earth.jpg": blend("#8a7050", "#bba377", grain(6, 50) * 0.12 + grain(2, 4) * 0.15),
        "rock.jpg": blend("#55545a", "#918b85", grain(3, 90) * 0.12 + np.abs(grain(12, 50)) * 0.2 - 0.15),
        "snow.jpg": blend("#dde4f0", "#fafbff", grain(4, 60) * 0.15),
    } | {f"{picture.__name__}.png": picture() for picture in (scorch, footprint, flowers, puff)}
    for name, pixels in pictures.items():
        PIL.Image.fromarray(pixels.clip(0, 255).astype(np.uint8)).save(folder / name, quality=88)

"""Makes the models of the beacon sample: python art/beacon_models.py FOLDER"""

import sys
from collections.abc import Iterator
from math import cos, sin, tau
from pathlib import Path
from typing import Any

import numpy as np
from pyglm import glm
from valley_kit import Floats, Triple, lathe, lump, rgb, rng, write_model

import greenroom as gr

FUR, CREAM, SOOT, COAT, SCARF = "#e8742c", "#fff1dc", "#33262b", "#ffc53d", "#1f9aa0"
BRASS, IRON, WOOD = "#c8923f", "#2d3a4d", "#8a5d3b"
Part = tuple[Floats, Floats, Any, Floats]
"""Points, normals, triangles and colours."""


def turned(profile: Any, color: str, at: Triple = (0, 0, 0), size: Any = 1, turn: Triple = (0, 0, 0)) -> Part:
    """A smooth shape round Y, through (radius, height) pairs."""
    radii, heights = np.array(profile, float).T[..., None]
    angles = np.arange(sides := 14) * tau / sides

    def around(out: Floats, up: Floats) -> Floats:
        return np.stack(np.broadcast_arrays(out * np.cos(angles), up, -out * np.sin(angles)), axis=2).reshape(-1, 3)

    basis = np.array(glm.mat3_cast(glm.quat(glm.radians(glm.vec3(turn))))).T
    normals = around(np.gradient(heights, axis=0), -np.gradient(radii, axis=0)) / size @ basis
    a = np.arange((len(radii) - 1) * sides).reshape(-1, sides)
    b = np.roll(a, -1, axis=1)
    triangles = np.dstack([a, b, b + sides, a, b + sides, a + sides]).reshape(-1, 3)
    points = around(radii, heights) * size @ basis + at
    colors = np.broadcast_to(rgb(color) / 255, points.shape)
    return points, normals / np.linalg.norm(normals, axis=1, keepdims=True), triangles, colors


def ball(color: str, at: Triple, size: Any, turn: Triple = (0, 0, 0)) -> Part:
    return turned([(sin(each), -cos(each)) for each in np.linspace(0, tau / 2, 9)], color, at, size, turn)


def ring(color: str, at: Triple, radius: float, thickness: float, turn: Triple = (0, 0, 0)) -> Part:
    profile = [(radius + thickness * cos(each), thickness * sin(each)) for each in np.linspace(-tau / 2, tau / 2, 8)]
    return turned(profile, color, at, 1, turn)


def limb(parent: gr.GameObject, name: str, at: Triple, *parts: Part, **material: Any) -> gr.GameObject:
    points, normals, triangles, colors = zip(*parts, strict=True)
    firsts = np.cumsum([0, *map(len, points[:-1])])
    joined = np.vstack([each + first for each, first in zip(triangles, firsts, strict=True)])
    mesh = gr.Mesh(np.vstack(points), joined, np.vstack(normals), colors=np.vstack(colors))
    look = gr.MeshRenderer(mesh=mesh, material=gr.Material(**{"roughness": 0.7} | material))
    return parent.create(name, look, position=at)


def animate(scene: gr.Scene, clip: str, seconds: float, *tracks: tuple[str, str, float, float, float]) -> None:
    """A track is a limb, a field, its middle value, its swing and its phase in turns. A height swings twice."""
    timeline = scene.root.get(gr.Timeline) or scene.root.add(gr.Timeline())
    for name, field, middle, swing, phase in tracks:
        beats = 2 if field == "position.y" else 1
        keys = [(seconds * t / 12, middle + swing * sin(tau * (beats * t / 12 + phase))) for t in range(13)]
        timeline.set_keys(clip, scene.find(name), field, keys)


def stride(swing: float, middle: float = 0) -> list[tuple[str, str, float, float, float]]:
    ways = {"Left leg": 1, "Right leg": -1, "Left arm": -1, "Right arm": 1}
    return [(name, "rotation.x", middle * way, swing * way, 0) for name, way in ways.items()]


def fox() -> gr.Scene:
    """The keeper, 1.4 m tall, who faces +Z."""
    scene = gr.Scene()
    coat = [(0, -0.06), (0.27, -0.07), (0.29, -0.03), (0.25, 0.14), (0.2, 0.32), (0.13, 0.43), (0, 0.45)]
    hips = limb(
        scene.root, "Hips", (0, 0.4, 0), turned(coat, COAT), ring(SCARF, (0, 0.43, 0), 0.15, 0.06),
        ball(SOOT, (0, 0.27, 0.215), 0.022), ball(SOOT, (0, 0.14, 0.25), 0.022),
        ball(WOOD, (0, 0.23, -0.23), (0.16, 0.15, 0.1)), ball("#6b442b", (0, 0.3, -0.245), (0.165, 0.08, 0.1)),
    )  # fmt: skip
    cone = [(0, -0.1), (0.85, 0), (1, 0.2), (0.6, 0.65), (0, 1)]
    face = [ball(FUR, (0, 0.2, 0), (0.28, 0.235, 0.245)), ball(SOOT, (0, 0.15, 0.385), (0.04, 0.03, 0.03))]
    face.append(turned(cone, CREAM, (0, 0.12, 0.17), (0.12, 0.23, 0.085), (85, 0, 0)))
    for x in (-1, 1):
        face += [
            turned(cone, CREAM, (x * 0.1, 0.13, 0.07), (0.1, 0.25, 0.15), (0, 0, -x * 100)),
            turned(cone, FUR, (x * 0.15, 0.34, -0.02), (0.11, 0.3, 0.06), (0, 0, -x * 18)),
            turned(cone, CREAM, (x * 0.155, 0.37, 0.015), (0.065, 0.19, 0.035), (0, 0, -x * 18)),
            turned(cone, SOOT, (x * 0.21, 0.525, -0.02), (0.056, 0.125, 0.036), (0, 0, -x * 18)),
            ball(SOOT, (x * 0.11, 0.25, 0.205), (0.035, 0.052, 0.025)),
            ball("#ffffff", (x * 0.11 + 0.01, 0.27, 0.226), 0.012),
        ]
    limb(hips, "Head", (0, 0.45, 0.01), *face)
    brush = turned([(0, 0), (0.05, 0.05), (0.13, 0.24), (0.145, 0.36), (0.125, 0.46)], FUR, turn=(-68, 0, 0))
    tip = turned([(0.125, 0.46), (0.075, 0.58), (0, 0.7)], CREAM, turn=(-68, 0, 0))
    limb(hips, "Tail", (0, -0.02, -0.2), brush, tip)
    limb(hips, "Scarf", (0.13, 0.44, -0.12), ball(SCARF, (0.03, 0, -0.17), (0.06, 0.018, 0.2)))
    for side, x in (("Left", 1), ("Right", -1)):
        sleeve = ball(COAT, (x * 0.06, -0.11, 0), (0.07, 0.16, 0.07), (0, 0, x * 25))
        limb(hips, f"{side} arm", (x * 0.18, 0.33, 0), sleeve, ball(SOOT, (x * 0.13, -0.26, 0), 0.06))
        boot = ball(SCARF, (0, -0.345, 0.04), (0.08, 0.058, 0.125)), ball(SCARF, (0, -0.27, 0), (0.074, 0.1, 0.074))
        limb(hips, f"{side} leg", (x * 0.11, 0, 0), ball(SOOT, (0, -0.13, 0), (0.06, 0.17, 0.06)), *boot)
    gaits = {
        "idle": (3.0, 3, 0, 0.005, 0), "walk": (0.5, 42, 0, 0.025, 5), "run": (0.38, 65, 0, 0.045, 15),
        "jump": (0.6, 4, 45, 0, 6), "fall": (0.4, 14, -30, 0, -6),
    }  # fmt: skip
    for clip, (seconds, swing, middle, bob, lean) in gaits.items():
        animate(
            scene, clip, seconds, *stride(swing, middle), ("Hips", "position.y", 0.4, bob, 0.25),
            ("Hips", "rotation.x", lean, 1, 0), ("Tail", "rotation.y", 0, 22, 0.2), ("Head", "rotation.z", 0, 4, 0.1),
            ("Scarf", "rotation.x", -35 if clip == "idle" else 10, 4 + swing / 4, 0.3),
        )  # fmt: skip
    return scene


def sentry() -> gr.Scene:
    """A clockwork guard with one red eye, who faces +Z."""
    scene = gr.Scene()
    boiler = [(0, -0.08), (0.28, -0.04), (0.44, 0.2), (0.48, 0.5), (0.38, 0.76), (0, 0.84)]
    bands = ring(BRASS, (0, 0.2, 0), 0.44, 0.035), ring(BRASS, (0, 0.76, 0), 0.34, 0.05)
    hips = limb(scene.root, "Hips", (0, 0.6, 0), turned(boiler, IRON), *bands, ball(BRASS, (0, 0.5, 0.46), 0.08))
    helmet = ball(BRASS, (0, 0.16, 0), (0.3, 0.28, 0.3)), ring(IRON, (0, 0.17, 0.26), 0.14, 0.035, (90, 0, 0))
    spike = turned([(0.07, 0.4), (0.03, 0.5), (0, 0.66)], IRON)
    head = limb(hips, "Head", (0, 0.82, 0), *helmet, spike, roughness=0.45)
    eye = ball("#ff3020", (0, 0, 0), (0.125, 0.125, 0.06))
    limb(head, "Eye", (0, 0.17, 0.27), eye, emissive="#ff3818", emissive_strength=5)
    bows = [ring(BRASS, (x, 0, -0.24), 0.1, 0.03, (0, 0, 0)) for x in (-0.12, 0.12)]
    limb(hips, "Key", (0, 0.5, -0.45), ball(BRASS, (0, 0, -0.08), (0.035, 0.035, 0.18)), *bows)
    for side, x in (("Left", 1), ("Right", -1)):
        arm = ball(BRASS, (0, 0, 0), 0.14), ball(IRON, (x * 0.06, -0.25, 0), (0.07, 0.26, 0.07))
        limb(hips, f"{side} arm", (x * 0.52, 0.6, 0), *arm, ball(BRASS, (x * 0.07, -0.52, 0), 0.12))
        foot = ball(BRASS, (0, -0.53, 0.06), (0.14, 0.08, 0.21))
        limb(hips, f"{side} leg", (x * 0.2, 0, 0), ball(IRON, (0, -0.24, 0), (0.08, 0.3, 0.08)), foot)
    for clip, seconds, swing, look in (("idle", 3.0, 2, 35), ("walk", 0.9, 28, 8), ("run", 0.5, 48, 0)):
        waddle = ("Hips", "rotation.z", 0, swing / 6, 0.25)
        animate(scene, clip, seconds, *stride(swing), waddle, ("Head", "rotation.y", 0, look, 0))
        scene.root.require(gr.Timeline).set_keys(clip, scene.find("Key"), "rotation.z", [(0, 0), (seconds, 360)])
    return scene


def beam() -> gr.Scene:
    """Two cones of light along X, which fade with distance."""
    scene = gr.Scene()
    for name, turn in (("East", -90), ("West", 90)):
        points, normals, triangles, colors = turned(
            [(0.5 + y / 11, y) for y in range(0, 81, 8)], "#ffe2a0", turn=(0, 0, turn)
        )
        cone = points, normals, triangles, np.hstack([colors, 0.55 * (1 - np.abs(points[:, :1]) / 80.1) ** 2])
        limb(scene.root, name, (0, 0, 0), cone, unlit=True, alpha_mode="blend", double_sided=True)
    return scene


def pine() -> Iterator[Floats]:
    yield lathe([(0.24, -0.6), (0.13, 2)], 5, "#5d4034")
    for radius, foot, top in ((1.7, 1.5, 3.8), (1.4, 2.7, 5.0), (1.05, 3.9, 6.1), (0.65, 5.1, 7.2)):
        yield lathe([(0, foot + 0.3), (radius, foot), (0, top)], 8, "#1f5a52", tip="#5c9c62", rough=0.08)


def maple() -> Iterator[Floats]:
    yield lathe([(0.3, -0.6), (0.17, 1), (0.12, 3.2)], 6, "#6a4838", rough=0.02)
    crowns = (1.45, (0, 4.2, 0)), (1.1, (1.2, 3.3, 0.3)), (1.05, (-1, 3.4, -0.5)), (0.9, (-0.2, 3.1, 1.1))
    for radius, at in crowns:
        yield lump(radius, "#c8452c", 8, tip="#f7a93e", at=at)


def bush() -> Iterator[Floats]:
    for radius, at in ((0.6, (0, 0.35, 0)), (0.42, (0.55, 0.22, 0.15)), (0.38, (-0.45, 0.2, 0.3))):
        yield lump(radius, "#2c6648", 7, tip="#7aad52", at=at)


def rock() -> Iterator[Floats]:
    yield lump(1, "#686a7c", tip="#aaa5a8", scale=(1.2, 0.8, 1))


def blades(count: int, height: float) -> Iterator[Floats]:
    for x, z in rng.normal(0, 0.16, (count, 2)):
        blade = lathe([(0.035, 0), (0, height * rng.uniform(0.6, 1))], 3, "#5f9444", tip="#c6d46c", at=(x, -0.02, z))
        blade[..., [0, 2]] += blade[..., 1:2] * (x, z) * 2
        yield blade


def grass() -> Iterator[Floats]:
    yield from blades(7, 0.42)


def lupins() -> Iterator[Floats]:
    yield from blades(4, 0.35)
    for x, z in rng.normal(0, 0.16, (3, 2)):
        top = rng.uniform(0.5, 0.8)
        yield lathe([(0.015, 0), (0, top)], 3, "#4f8a44", at=(x, 0, z))
        yield lathe([(0, top - 0.32), (0.06, top - 0.25), (0, top)], 4, "#7d5fd0", tip="#f0c4f4", at=(x, 0, z))


def boat() -> Iterator[Floats]:
    long = (1, 1, 2.4)
    yield lathe([(0, -0.35), (0.6, -0.2), (0.88, 0.25)], 12, "#1c6a76", tip=SCARF, scale=long)
    yield lathe([(0.86, 0.2), (0.97, 0.42), (0.84, 0.43), (0.7, 0.16), (0, 0.15)], 12, WOOD, tip=CREAM, scale=long)
    yield lathe([(0.06, 0), (0.04, 4), (0, 4.05)], 6, WOOD, at=(0, 0, -0.6))
    corners = np.array([(0, 0.9, -0.55), (0.3, 1, 1.8), (0, 3.9, -0.55)])
    yield np.concatenate([[corners, corners[::-1]], np.broadcast_to(rgb("#f2dfc0"), (2, 3, 3))], axis=2)


def crystal() -> Iterator[Floats]:
    yield lathe([(0, -0.34), (0.2, -0.05), (0.17, 0.1), (0, 0.42)], 5, "#ff7a1c", tip="#ffe27a")


def cloud() -> Iterator[Floats]:
    for x, radius in ((-1.7, 0.5), (-0.8, 0.8), (0.2, 1.0), (1.2, 0.7), (2.1, 0.4)):
        yield lump(radius, "#f0b8b0", 8, tip="#fff4e4", at=(x, radius * 0.2, rng.normal(0, 0.3)), scale=(1.2, 0.36, 1))


def main(folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for figure in (fox, sentry, beam):
        figure().export(folder / f"{figure.__name__}.glb", overwrite=True)
    for model in (pine, maple, bush, rock, grass, lupins, boat, crystal, cloud):
        write_model(folder / f"{model.__name__}.ply", model())


if __name__ == "__main__":
    main(Path(sys.argv[1]))

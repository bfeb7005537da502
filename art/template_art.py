"""The hero's model, its sprite sheet, and the tiles and backdrops of the project templates."""

import json
import struct
from math import cos, radians, sin, tau
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image, ImageDraw

import greenroom as gr

ORANGE, CREAM, NAVY, CYAN = "#f08a3c", "#f6ecd9", "#27313f", "#7fe9ff"
GRASS, LIGHT_GRASS, DARK_GRASS = "#5fb34f", "#93d65c", "#3f8a47"
EARTH, DARK_EARTH, LIGHT_EARTH = "#96623f", "#74482f", "#ad7a50"
LIMBS = ("Left arm", "Right arm", "Left leg", "Right leg")
HIPS = 0.62


def write_hero_model(path: Path) -> None:
    """A robot 1.7 m tall that faces +Z, with a clip for each gait."""
    scene = gr.Scene()

    def part(parent: gr.GameObject, name: str, mesh: str, color: str, at: Any, size: Any, glow: str = "black") -> None:
        look = gr.MeshRenderer(mesh=f"builtin:{mesh}", color=color, roughness=0.5, emissive=glow)
        parent.create(name, look, position=at, scale=size)

    hips = scene.create("Hips", position=(0, HIPS, 0))
    part(hips, "Chest", "sphere", ORANGE, (0, 0.26, 0), (0.6, 0.68, 0.5))
    part(hips, "Pack", "cube", NAVY, (0, 0.32, -0.26), (0.34, 0.36, 0.16))
    part(hips, "Lamp", "cube", CYAN, (0, 0.38, -0.345), (0.2, 0.05, 0.02), CYAN)
    part(hips, "Head", "sphere", CREAM, (0, 0.8, 0), (0.6, 0.52, 0.54))
    part(hips, "Visor", "sphere", NAVY, (0, 0.8, 0.11), (0.48, 0.3, 0.38))
    for side, x in (("Left", 1), ("Right", -1)):
        part(hips, f"{side} eye", "sphere", CYAN, (x * 0.09, 0.81, 0.275), (0.06, 0.1, 0.04), CYAN)
        part(hips, f"{side} ear", "sphere", ORANGE, (x * 0.29, 0.8, 0), (0.1, 0.18, 0.18))
        arm = hips.create(f"{side} arm", position=(x * 0.34, 0.45, 0))
        part(arm, f"{side} sleeve", "sphere", CREAM, (0, -0.17, 0), (0.16, 0.46, 0.16))
        part(arm, f"{side} hand", "sphere", NAVY, (0, -0.41, 0), 0.17)
        leg = hips.create(f"{side} leg", position=(x * 0.14, 0, 0))
        part(leg, f"{side} shin", "cylinder", CREAM, (0, -0.25, 0), (0.17, 0.54, 0.17))
        part(leg, f"{side} boot", "sphere", NAVY, (0, -0.53, 0.05), (0.22, 0.18, 0.34))
    scene.export(path, overwrite=True)

    def stride(swing: float, bob: float, lean: float) -> list[list[float]]:
        turns = [tau * each / 12 for each in range(13)]
        return [[bob * cos(2 * t) - bob, lean, *(swing * sin(t) * way for way in (1, -1, -1, 1))] for t in turns]

    # A pose is the hips' rise and lean, and then each limb's swing in degrees.
    clips = {
        "idle": (2.4, [[0.012 * (cos(tau * t / 8) - 1), 0, *[4 * sin(tau * t / 8)] * 2, 0, 0] for t in range(9)]),
        "walk": (0.55, stride(40, 0.025, 4)),
        "run": (0.42, stride(62, 0.045, 14)),
        "jump": (0.2, [[0, 0, 0, 0, 0, 0], [0, 4, -150, 35, 30, -50]]),
        "fall": (0.5, [[0, 0, -140 + way, -140 - way, 15 + way, -15 - way] for way in (12, -12, 12)]),
    }
    _add_clips(path, clips)


def _add_clips(path: Path, clips: dict[str, tuple[float, list[list[float]]]]) -> None:
    content = path.read_bytes()
    end = 20 + struct.unpack_from("<I", content, 12)[0]
    model, data = json.loads(content[20:end]), bytearray(content[end + 8 :])
    nodes = {node.get("name"): index for index, node in enumerate(model["nodes"])}

    def accessor(values: Any, kind: str) -> int:
        array = np.array(values, np.float32)
        model["bufferViews"].append({"buffer": 0, "byteOffset": len(data), "byteLength": array.nbytes})
        limits = {"min": [float(array.min())], "max": [float(array.max())]} if kind == "SCALAR" else {}
        view = {"bufferView": len(model["bufferViews"]) - 1, "componentType": 5126, "count": len(array), "type": kind}
        model["accessors"].append(view | limits)
        data.extend(array.tobytes())
        return len(model["accessors"]) - 1

    model["animations"] = []
    for name, (seconds, poses) in clips.items():
        times = accessor(np.linspace(0, seconds, len(poses)), "SCALAR")
        tracks = [("Hips", "translation", accessor([(0, HIPS + pose[0], 0) for pose in poses], "VEC3"))]
        for column, node in enumerate(("Hips", *LIMBS), 1):
            halves = [radians(pose[column]) / 2 for pose in poses]
            tracks.append((node, "rotation", accessor([(sin(half), 0, 0, cos(half)) for half in halves], "VEC4")))
        targets = [{"node": nodes[node], "path": what} for node, what, _ in tracks]
        channels = [{"sampler": index, "target": target} for index, target in enumerate(targets)]
        samplers = [{"input": times, "output": output} for *_, output in tracks]
        model["animations"].append({"name": name, "channels": channels, "samplers": samplers})
    model["buffers"][0]["byteLength"] = len(data)
    text = json.dumps(model, separators=(",", ":")).encode()
    text += b" " * (-len(text) % 4)
    chunks = struct.pack("<I4s", len(text), b"JSON") + text + struct.pack("<I4s", len(data), b"BIN\0") + data
    path.write_bytes(struct.pack("<4sII", b"glTF", 2, 12 + len(chunks)) + chunks)


def write_checks(path: Path) -> None:
    """Two by two pale squares, which show distance and speed without darkening a colour."""
    Image.fromarray(np.array([[255, 243], [243, 255]], np.uint8).repeat(128, 0).repeat(128, 1)).save(path)


def write_hero_sheet(path: Path) -> None:
    """Eight frames of 16 by 24 pixels that face right: two idle, four of a walk, a jump and a fall."""
    # The body's drop, each foot's X and lift, and the hand's X and Y.
    frames = [
        (0, 5, 0, 9, 0, 7, 17), (1, 5, 0, 9, 0, 7, 17),
        (1, 3, 0, 11, 0, 4, 16), (0, 6, 2, 8, 0, 7, 17), (1, 11, 0, 3, 0, 10, 16), (0, 8, 0, 6, 2, 7, 17),
        (0, 4, 0, 10, 3, 12, 11), (0, 3, 2, 10, 0, 2, 11),
    ]  # fmt: skip
    sheet = Image.new("RGBA", (16 * len(frames), 24))
    for index, (drop, near, near_lift, far, far_lift, hand_x, hand_y) in enumerate(frames):
        pen = ImageDraw.Draw(frame := Image.new("RGBA", (16, 24)))
        for x, lift, color in ((far, far_lift, "#b9b1a3"), (near, near_lift, CREAM)):
            pen.line((6 + (x > 6) * 2, 18, x, 22 - lift), color, 2)
            pen.rectangle((x - 1, 22 - lift, x + 2, 23 - lift), NAVY)
        pen.rectangle((2, 13 + drop, 4, 17 + drop), NAVY)
        pen.rounded_rectangle((4, 11 + drop, 11, 19 + drop), 2, ORANGE, NAVY)
        pen.rounded_rectangle((2, 2 + drop, 13, 11 + drop), 3, CREAM, NAVY)
        pen.rectangle((7, 5 + drop, 12, 8 + drop), NAVY)
        pen.rectangle((4, 6 + drop, 5, 7 + drop), ORANGE)
        pen.point([(x, y + drop) for x in (9, 11) for y in (6, 7)], CYAN)
        pen.line((7, 14 + drop, hand_x, hand_y + drop), CREAM, 2)
        sheet.paste(frame, (16 * index, 0))
    sheet.save(path)


def write_tiles(path: Path) -> None:
    """One row: grass, earth, plank, bricks, flowers, bush, pole and flag."""
    sheet, chance = Image.new("RGBA", (128, 16)), np.random.default_rng(4)
    tiles = [Image.new("RGBA", (16, 16)) for _ in range(8)]
    grass, earth, plank, bricks, flowers, bush, pole, flag = map(ImageDraw.Draw, tiles)
    for pen in (grass, earth):
        pen.rectangle((0, 0, 15, 15), EARTH)
        for index, (x, y) in enumerate(chance.integers(0, 15, (7, 2)).tolist()):
            pen.line((x, y, x + 1, y), (DARK_EARTH, LIGHT_EARTH)[index % 2])
    for x in range(16):
        depth = (4, 5, 5, 4, 3, 4, 5, 4)[x % 8]
        for bottom, color in ((depth + 1, DARK_EARTH), (depth, DARK_GRASS), (depth - 1, GRASS), (0, LIGHT_GRASS)):
            grass.line((x, 0, x, bottom), color)
    plank.rectangle((0, 0, 15, 4), "#d09a58", DARK_EARTH)
    plank.line((1, 1, 14, 1), "#ecc27f")
    bricks.rectangle((0, 0, 15, 15), "#5d6678")
    for x, y in ((0, 0), (8, 0), (-4, 8), (4, 8), (12, 8)):
        bricks.rectangle((x, y, x + 6, y + 6), "#939db0")
        bricks.line((x, y, x + 6, y), "#b7c0d0")
    for x, top, color in ((3, 11, "#ffffff"), (8, 9, "#ffd54a"), (13, 12, "#ff8fa3")):
        flowers.line((x, top, x, 15), DARK_GRASS)
        flowers.ellipse((x - 1, top - 1, x + 1, top + 1), color)
    for box in ((0, 9, 8, 19), (7, 8, 15, 19), (3, 5, 12, 17)):
        bush.ellipse(box, GRASS, DARK_GRASS)
    bush.point([(6, 8), (7, 7), (8, 7), (10, 11), (4, 12)], LIGHT_GRASS)
    for pen in (pole, flag):
        pen.rectangle((2, 0, 3, 15), CREAM)
    flag.polygon([(4, 1), (15, 5), (4, 9)], "#e5484d")
    for index, tile in enumerate(tiles):
        sheet.paste(tile, (16 * index, 0))
    sheet.save(path)


def write_backdrops(folder: Path) -> None:
    """White hills and clouds that repeat sideways, to be tinted."""
    x, y = np.meshgrid(np.arange(384) * tau / 384, np.arange(256))
    is_hill = y > 44 + 20 * np.sin(x * 2) + 12 * np.sin(x * 3 + 1) + 5 * np.sin(x * 7 + 2)
    Image.fromarray(np.dstack([np.full((*x.shape, 3), 255), is_hill * 255]).astype(np.uint8)).save(folder / "hills.png")
    pen = ImageDraw.Draw(clouds := Image.new("RGBA", (384, 80)))
    for left, base in ((20, 40), (150, 70), (280, 28)):
        for start, size in ((0, 18), (10, 30), (30, 22), (44, 14)):
            pen.pieslice((left + start, base - size // 2, left + start + size, base + size // 2), 180, 360, "white")
    clouds.save(folder / "clouds.png")

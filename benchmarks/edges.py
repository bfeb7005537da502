"""Measures edge smoothing against the mean of 64 samples a pixel. Run it as `python -m benchmarks.edges`."""

from dataclasses import replace
from unittest.mock import patch

import numpy as np

import greenroom as gr
from greenroom.render.options import PRESETS

SIZE = (240, 135)
ACROSS = 8


def stage():
    scene = gr.Scene()
    scene.root.add(gr.Environment())
    scene.create("Sun", gr.Light3D(shadows=False), rotation=(-50, 30, 0))
    scene.create("Camera", gr.Camera(), position=(0, 0, 6))
    return scene


def boxes(random):
    scene = stage()
    for _ in range(25):
        look = gr.MeshRenderer(color=random.random(3))
        scene.create(None, look, position=random.uniform(-1, 1, 3) * (5, 3, 1), rotation=random.uniform(0, 90, 3))
    return scene


def wires(random):
    """From half a pixel to one pixel wide."""
    scene = stage()
    for width in random.uniform(0.026, 0.05, 25):
        place, turn = random.uniform(-3, 3, 3) * (1, 1, 0), (0, 0, random.uniform(0, 180))
        scene.create(None, gr.MeshRenderer(color="#202020"), position=place, rotation=turn, scale=(9, width, 0.001))
    return scene


def leaves(random):
    scene = stage()
    x, y = np.indices((64, 64)) / 31.5 - 1
    pixels = np.full((64, 64, 4), (40, 110, 30, 0), np.uint8)
    pixels[..., 3] = np.clip((0.8 * (1 - x * x) - 2 * np.abs(y)) * 4 + 0.5, 0, 1) * 255
    material = gr.Material(base_color_texture=gr.Texture(pixels), alpha_mode="mask")
    for _ in range(60):
        place, turn = random.uniform(-1, 1, 3) * (5, 3, 1), (0, 0, random.uniform(0, 180))
        scene.create(None, gr.MeshRenderer(mesh="builtin:quad", material=material), position=place, rotation=turn)
    return scene


def main():
    print("| Scene | None | FXAA | `high` | `ultra` |\n|---|---|---|---|---|")
    with gr.Renderer() as renderer:

        def picture(scene, size=SIZE, **preset):
            with patch.dict(PRESETS, high=replace(PRESETS["high"], **preset)):
                return renderer.render(scene, size).color[..., :3].astype(float)

        for make in (boxes, wires, leaves):
            scene = make(np.random.default_rng(0))
            large = picture(scene, (SIZE[0] * ACROSS, SIZE[1] * ACROSS), edges="none")
            samples = large.reshape(SIZE[1], ACROSS, SIZE[0], ACROSS, 3)
            reference, on_edge = samples.mean(axis=(1, 3)), np.ptp(samples, axis=(1, 3)).max(axis=2) > 16
            ways = {"edges": "none"}, {"edges": "fxaa"}, {}, {"edges": "none", "samples": PRESETS["ultra"].samples}
            errors = [np.abs(picture(scene, **way) - reference)[on_edge].mean() for way in ways]
            print(f"| {make.__name__} |", " | ".join(f"{each:.1f}" for each in errors), "|")


if __name__ == "__main__":
    main()

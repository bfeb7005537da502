"""A stroke on a small Landscape and on a large one, and what a frame, a ray and a walk cost on the large. CPU time."""

import tracemalloc

import numpy as np

import greenroom as gr
from greenroom.core.kernel import warm_kernels
from greenroom.editor.features.landscape.sculpting import Stroke, Tip
from greenroom.editor.model.document import Document
from greenroom.features.landscape.noise import noise
from greenroom.features.landscape.render.ground import Ground
from greenroom.render.gl_context import headless_context
from greenroom.render.graphics import Graphics
from greenroom.spatial.rays import Ray

from ..harness import Row, budget, median_cpu_ms

SMALL, LARGE = 257, 2049
FRAMES = 60


def hilly(resolution):
    land, across = gr.Landscape(resolution=resolution), np.arange(resolution) - resolution // 2.0
    land.set_heights(60 * noise(across / 300, across[:, None] / 300, 1, 6))
    gr.Scene().create("Ground", land)
    return land


def stroke_costs(graphics, land):
    """For each brush, of radius 16 points, a frame's touch and upload; then the memory that a stroke keeps for undo."""
    document, ground, costs = Document(land.object.scene), Ground(graphics, land.resolution), {}
    ground.follow(land)

    def stroke(brush, after, **tip):
        under_way = Stroke(land, Tip(radius=16, **tip), brush, 1)

        def frame(index):
            under_way.follow(Ray(np.array([index * 4.0 - 100, 100, 0]), np.array([0, -1.0, 0])), 1 / 20)
            after(land)

        with document.history.step(brush):
            return median_cpu_ms(frame, 50)

    for brush in ("raise", "smooth", "flatten", "noise", "paint"):
        costs[f"A frame of a stroke: {brush}", "ms"] = stroke(brush, ground.follow)
    costs["A frame of a stroke: fine paint", "ms"] = stroke("paint", ground.follow, fine=True)
    tracemalloc.start()
    stroke("raise", lambda land: None)
    costs["Undo memory of a stroke 200 m long", "kB"] = tracemalloc.get_traced_memory()[0] / 1000
    tracemalloc.stop()
    assert len(document.history.done) == 7
    ground.release()
    return costs


def on_the_large(graphics, land):
    scene, ground = land.object.scene, Ground(graphics, LARGE)
    ground.follow(land)
    tolerance = 2 * 2 * np.tan(np.radians(30)) / 1080
    chosen = median_cpu_ms(
        lambda index: ground.patches(np.array([900.0 + index, 70, 1000]), np.ones(3), tolerance), FRAMES
    )
    yield budget("Choose the detail for a moving 1080p camera", chosen, 2)
    ground.release()
    yield budget("A ray straight down", median_cpu_ms(lambda x: scene.raycast((x, 99, 0), (0, -1, 0)).point, FRAMES), 1)
    yield budget(
        "A ray over 1 km", median_cpu_ms(lambda z: scene.raycast((-1000, 99, z), (1, -0.1, 0.2)).point, FRAMES), 4
    )
    body = gr.Body()
    scene.create("Walker", gr.Collider3D(shape="capsule"), body, position=(0, land.height_at(0, 200) + 1.1, 200))

    def walk(_):
        body.velocity.x = 5
        scene.step()

    yield budget("A step with a walking Body", median_cpu_ms(walk, 120), 4)
    assert body.on_floor


def measure():
    warm_kernels()
    ctx = headless_context()
    with ctx:
        graphics, land = Graphics(ctx), hilly(LARGE)
        small, large = stroke_costs(graphics, hilly(SMALL)), stroke_costs(graphics, land)
        rows = [
            Row(f"{work}, {LARGE:,} points a side", large[work, unit], f"{SMALL} a side", small[work, unit], 0.67, unit)
            for work, unit in small
        ]
        rows += on_the_large(graphics, land)
        graphics.release()
    ctx.release()
    return rows

"""A fenced road over hills: this thread's CPU time to rebuild it after an edit, and to ask a spline a question."""

import tempfile
from pathlib import Path

import numpy as np

import greenroom as gr
from greenroom.scene.component_state import state_of

from ..harness import budget, median_cpu_ms


def fenced_road(panel, metres):
    scene, across = gr.Scene(), np.arange(1025)
    ground = scene.create("Ground").add(gr.Landscape(resolution=1025))
    ground.set_heights(3 * np.sin(across / 15) + 3 * np.cos(across / 20)[:, None])
    points = [(x - metres / 2, 0, 4 * np.sin(x / 10)) for x in range(0, metres + 1, 10)]
    spline = scene.create("Path").add(gr.Spline(points=points, follow_ground=True))
    fence = gr.SplineRepeat(prefab=panel, offset=(1.7, 0), both_sides=True, collider="box")
    built, meshes = [spline.object.add(gr.SplineSweep()), spline.object.add(fence)], []

    def edit(frame):
        spline.points[1] = np.add(points[1], (0, 0, (frame + 1) / 20))
        meshes.append([state_of(each).mesh for each in built][1])

    took = median_cpu_ms(edit, 15)
    assert len(set(meshes)) == 15
    assert meshes[-1].triangle_count > metres * 30
    yield budget(f"Move a point of {metres:,} m of fenced road", took, 16 * metres / 100)
    yield budget(f"point_at, on {metres:,} m", median_cpu_ms(spline.point_at, 100), 0.5)
    yield budget(f"nearest_point, on {metres:,} m", median_cpu_ms(lambda x: spline.nearest_point((x, 0, 9)), 40), 2)


def measure():
    with tempfile.TemporaryDirectory() as folder:
        panel = gr.Scene()
        panel.create("Post", gr.MeshRenderer(), position=(-0.95, 0.5, 0), scale=(0.1, 1, 0.1))
        for height in (0.4, 0.8):
            panel.create(None, gr.MeshRenderer(), position=(0, height, 0), scale=(2, 0.1, 0.05))
        panel.save(path := Path(folder) / "panel.scene.json")
        return [row for metres in (100, 1000) for row in fenced_road(path, metres)]

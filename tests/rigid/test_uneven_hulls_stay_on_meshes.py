import numpy as np
import pytest

import greenroom as gr


@pytest.mark.parametrize("ground", ["mesh", "landscape"])
def test_tumbling_hulls_come_to_rest_on_top(ground):
    scene, random = gr.Scene(), np.random.default_rng(1)
    if ground == "mesh":
        scene.create("Ground", gr.Collider3D(shape="mesh", mesh="builtin:plane"), scale=40)
    else:
        scene.create("Ground", gr.Landscape(resolution=33))
    turns = np.linspace(0, 2 * np.pi, 9)[:-1]
    base = np.stack([np.cos(turns), np.zeros(8), np.sin(turns)], axis=1) * 0.4
    points, rocks = np.concatenate([base, base[:3] * 0.7 + (0, 0.3, 0)]), []
    for at in range(12):
        shape = gr.Collider3D(shape="convex", points=points)
        place = {"position": (at % 4 * 2, 2, at // 4 * 2), "rotation": random.uniform(0, 90, 3)}
        rocks.append(scene.create(None, shape, gr.RigidBody(), **place))
    for _ in range(150):
        scene.step()
    lowest = [(points @ np.array(each.world_matrix)[1, :3]).min() + each.position.y for each in rocks]
    assert lowest == pytest.approx([0] * 12, abs=0.02)

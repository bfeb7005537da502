"""A GPU gets shaders that branch past needless work. Here they run in software, beside those that do all of it."""

import numpy as np
import pytest

import greenroom as gr
from greenroom.engine import engine_of
from greenroom.render.graphics import Graphics
from greenroom.render.options import Options
from greenroom.render.pipeline import Pipeline
from greenroom.render.target import Target


def hillside():
    scene = gr.Scene()
    scene.root.add(gr.Environment(indirect_light=True, shadow_distance=30))
    ground = scene.create("Ground", gr.Landscape(resolution=33)).get(gr.Landscape)
    ground.paint(2, (0, 0, 2), radius=3)
    for row in range(6):
        scene.create(f"Post {row}", gr.MeshRenderer(), position=(row % 3 - 1, 1, 4 - row * 3), scale=(0.4, 2, 0.4))
    scene.create("Sun", gr.Light3D(), rotation=(-35, 110, 0))
    scene.create("Lamp", gr.Light3D(kind="spot", intensity=20, range=5), position=(1, 3, 3), rotation=(-90, 0, 0))
    scene.create("Camera", gr.Camera(), position=(0, 2.5, 8), rotation=(-15, 0, 0))
    return scene


@pytest.mark.parametrize("quality", ["low", "high"])
def test_branching_changes_no_pixel(gl, quality):
    scene, graphics, pictures = hillside(), Graphics(gl), []
    target = Target(graphics)
    for graphics.defines in ((), ("BRANCHES",)):
        pipeline = Pipeline(graphics, engine_of(scene))
        pipeline.draw(pipeline.default_view((128, 96)), target, Options(quality=quality))
        pictures.append(target.read_color().astype(int))
        pipeline.release()
    assert any("BRANCHES" in key[2] for key in graphics.shared_objects if type(key) is tuple and key[0] == "mesh.vert")
    target.release()
    graphics.resources.release()
    assert pictures[0][..., :3].std() > 20
    assert np.abs(pictures[0] - pictures[1]).max() <= 2

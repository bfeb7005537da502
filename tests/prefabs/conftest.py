import pytest

import greenroom as gr


@pytest.fixture
def lamp(tmp_path):
    """The path of a prefab: Post, holding Bulb with a light, and Base beside it."""
    scene = gr.Scene()
    post = scene.create("Post", gr.MeshRenderer(mesh="builtin:cylinder"))
    post.create("Bulb", gr.Light3D(kind="point", intensity=5), position=(0, 2, 0))
    scene.create("Base")
    scene.save(tmp_path / "lamp.scene.json")
    return scene.path


@pytest.fixture
def street(lamp, tmp_path):
    """A saved scene with two lamps, Left and Right."""
    scene = gr.Scene()
    scene.instantiate(lamp, "Left", position=(-3, 0, 0))
    scene.instantiate(lamp, "Right", position=(3, 0, 0))
    scene.save(tmp_path / "street.scene.json")
    return scene

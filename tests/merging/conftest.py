import pytest

import greenroom as gr


@pytest.fixture
def versions(tmp_path):
    """Gives the paths of a scene, and of a copy of it for each function, which edits that copy."""
    lamp = gr.Scene()
    lamp.create("Post").create("Bulb", gr.Light3D())
    lamp.save(tmp_path / "lamp.scene.json")
    scene = gr.Scene()
    house = scene.create("House")
    house.create("Door", gr.MeshRenderer())
    house.create("Roof")
    scene.create("Crate")
    scene.create("Eye", gr.Camera())
    scene.instantiate(lamp.path, "Lamp")
    scene.save(tmp_path / "base.scene.json")

    def make(*edits):
        paths = [tmp_path / f"{name}.scene.json" for name in ("base", "ours", "theirs")[: len(edits) + 1]]
        for path, edit in zip(paths[1:], edits, strict=True):
            copy = gr.Scene.load(paths[0])
            edit(copy)
            copy.save(path)
        return paths

    return make

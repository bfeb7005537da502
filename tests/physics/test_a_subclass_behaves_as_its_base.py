import pytest

import greenroom as gr


class Heavy(gr.Body):
    mass: float = 2.0


class Heavier(Heavy):
    pass


class Ice(gr.Collider3D):
    slipperiness: float = 0.9


def falling(body, floor=gr.Collider3D):
    scene = gr.Scene()
    scene.create("Floor", floor(size=(20, 1, 20)), position=(0, -0.5, 0))
    scene.create("Box", gr.Collider3D(), body, position=(0, 1, 0))
    return scene


def heights(scene):
    found = []
    for _ in range(40):
        scene.step()
        found.append(scene["Box"].position.y)
    return found


@pytest.mark.parametrize(("body", "floor"), [(Heavy, gr.Collider3D), (Heavier, gr.Collider3D), (gr.Body, Ice)])
def test_it_falls_as_a_body_does_and_stands_on_the_floor(body, floor):
    path = heights(falling(body(), floor))
    assert path == heights(falling(gr.Body()))
    assert path[0] > 0.9 and path[-1] == pytest.approx(0.5, abs=0.01)


def test_a_subclass_of_a_collider_stops_a_ray():
    assert falling(gr.Body(), Ice).raycast((5, 3, 0), (0, -1, 0)).object.name == "Floor"


@pytest.fixture
def loaded(tmp_path):
    """The Box has a subclass of Body from a script, which is not loaded yet."""
    (tmp_path / "heavy.py").write_text("import greenroom as gr\nclass Heavy(gr.Body):\n    mass: float = 2.0\n")
    falling(gr.Body()).save(file := tmp_path / "level.scene.json")
    file.write_text(file.read_text("utf-8").replace('"Body":{}', '"heavy.py:Heavy":{"mass":5.0}'), "utf-8")
    return gr.Scene.load(file)


def test_one_from_a_file_stands_on_the_floor(loaded):
    assert heights(loaded)[-1] == pytest.approx(0.5, abs=0.01)
    assert loaded["Box"].get(gr.Body).mass == 5


def test_one_from_a_file_moves_from_the_first_step(loaded):
    assert heights(loaded) == heights(falling(gr.Body()))

import pickle

import numpy as np
import pytest

import greenroom as gr
from greenroom.engine import engine_of
from greenroom.simulation.debug import MOST_SHAPES


class Drawer(gr.Script):
    def update(self, dt):
        self.scene.debug.line((-50, 1, 0), (50, 1, 0), "#f0f")


def count(scene):
    return len(engine_of(scene).simulation.drawing.shapes())


@pytest.fixture
def scene():
    """Ten pixels to the metre at Z = 0, in a picture of 100 x 100."""
    scene = gr.Scene()
    scene.root.add(gr.Environment(background="color", background_color="black"))
    scene.create("Camera", gr.Camera(fov=90), position=(0, 0, 5))
    return scene


@pytest.fixture(scope="module")
def red():
    with gr.Renderer() as renderer:
        yield lambda scene, debug=True: np.asarray(renderer.render(scene, (100, 100), debug=debug))[..., 0]


def extent(picture):
    rows, columns = np.nonzero(picture > 100)
    return columns.min(), rows.min(), columns.max() + 1, rows.max() + 1


def test_a_line_shows_on_request_and_is_dim_behind_things(scene, red):
    scene.create("Box", gr.MeshRenderer(color="black"), position=(0, 0, 2))
    scene.debug.line((-4, 0.05), (4, 0.05), "red")
    plain, drawn = red(scene, debug=False), red(scene)
    assert (plain[49, 20], drawn[49, 20], drawn[46, 20], drawn[49, 5]) == (0, 255, 0, 0)
    assert drawn[49, 50] == pytest.approx(64 + 0.75 * plain[49, 50], abs=2)


@pytest.mark.parametrize(
    ("draw", "box"),
    [
        (lambda debug: debug.box((1, 0), (4, 2)), (40, 40, 80, 60)),
        (lambda debug: debug.box((0, 0), (4, 2), rotation=90), (40, 30, 60, 70)),
        (lambda debug: debug.sphere((0, 0, 0), 1), (40, 40, 60, 60)),
        (lambda debug: debug.arrow((0, 0), (3, 0)), (50, 48, 80, 52)),
        (lambda debug: debug.lines((0, 0), [(2, 0), (0, 3)]), (50, 20, 70, 50)),
        (lambda debug: debug.line((1, 0, 0), (1, 0, 50)), (60, 49, 100, 51)),
    ],
)
def test_shapes_are_where_they_were_put(scene, red, draw, box):
    draw(scene.debug)
    assert extent(red(scene)) == pytest.approx(box, abs=1.5)


def test_text_is_centred_on_its_point_unless_that_is_behind(scene, red):
    scene.debug.text((2, 3, 0), "HIH")
    scene.debug.text((0, 0, 9), "Behind")
    left, top, right, bottom = extent(red(scene))
    assert ((left + right) / 2, (top + bottom) / 2) == pytest.approx((70, 20), abs=2)


def test_shapes_last_a_step_or_their_game_time_and_stay_in_a_pause(scene):
    scene.create("Drawer", Drawer())
    scene.debug.box((0, 0, 0), seconds=0.5)
    for _ in range(30):
        scene.step()
    assert count(scene) == count(pickle.loads(pickle.dumps(scene.copy()))) == 2
    scene.step()
    scene.paused = True
    for _ in range(3):
        scene.step()
        scene.debug.text((0, 0), "Paused")
    assert count(scene) == 2
    scene.debug.clear()
    assert count(scene) == 0


def test_shapes_never_pile_up(scene):
    for _ in range(MOST_SHAPES + 10):
        scene.debug.line((0, 0), (1, 1))
        scene.debug.line((0, 0), (1, 1), seconds=float("inf"))
    assert count(scene) == 2 * MOST_SHAPES
    scene.switch_level("sample:orrery")
    assert count(scene) == 0


def test_bad_shapes_are_refused(scene):
    with pytest.raises(ValueError, match="finite"):
        scene.debug.line((0, 0, float("nan")), (1, 1, 1))
    with pytest.raises(ValueError, match="2 starts and 3 ends"):
        scene.debug.lines(np.zeros((2, 3)), np.zeros((3, 3)))


def test_the_viewport_and_the_game_view_show_them(ui):
    def magenta():
        ui.frames(2)
        return (np.abs(ui.picture()[..., :3].astype(int) - (255, 0, 255)).sum(axis=2) < 90).sum()

    assert magenta() == 0
    ui.scene.debug.sphere((0, 1, 0), 1, "#f0f")
    assert magenta() > 50
    ui.scene.debug.clear()
    ui.scene.create("Drawer", type("WithNoFile", (Drawer,), {"__module__": "notebook"})())
    assert magenta() == 0
    ui.menu("Play", "Play scene")
    ui.frames(3)
    assert ui.editor.playing and magenta() > 300

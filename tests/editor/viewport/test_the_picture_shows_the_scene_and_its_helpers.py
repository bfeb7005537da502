import numpy as np
import pytest

import greenroom as gr
from greenroom.editor.ui.panels.viewport.picture import Picture
from greenroom.scene.component_state import state_of
from support.viewport import cubes

ORANGE = (255, 158, 38)
FRONT = {"yaw": 0.0, "pitch": 0.0, "orthographic": True}


def has(colors, wanted, slack=30):
    return bool((np.abs(colors - wanted).max(axis=1) <= slack).any())


def red_cube(*position):
    scene = cubes(Cube=position)
    scene["Cube"].get(gr.MeshRenderer).color = (1, 0, 0, 1)
    return scene


def test_shading_modes_the_outline_and_hiding(ui, view):
    scene = red_cube(2.5, 2.5, 0)
    scene["Cube"].create("Child", gr.MeshRenderer(color=(0, 1, 0, 1)), position=(-5, 0, 0))
    view.load(scene, **FRONT)
    ui.press("Q")
    for mode, color in (("Normals", (128, 128, 255)), ("Unlit", (255, 0, 0))):
        ui.click("Shading", "Viewport")
        ui.click(mode)
        assert has(view.picture()(2.7, 2.4, 0), color, 2)
    assert not has(view.picture()(-2, 2.5, 0, reach=3), ORANGE)
    ui.select(scene["Cube"])
    around = view.picture()
    assert has(around(3, 2.5, 0, reach=3), ORANGE) and has(around(-2, 2.5, 0, reach=3), ORANGE)
    assert not has(around(2.5, 2.5, 0, reach=10), ORANGE)
    ui.select(scene["Child"])
    ui.press("Shift+H")
    around = view.picture()
    assert has(around(-2.5, 2.5, 0), (0, 255, 0)) and not has(around(2.5, 2.5, 0), (255, 0, 0))
    ui.press("Shift+H", "H")
    around = view.picture()
    assert not has(around(-2.5, 2.5, 0), (0, 255, 0)) and has(around(2.5, 2.5, 0), (255, 0, 0))
    ui.menu("View", "Shading", "Wireframe")
    assert not has(view.picture()(2.75, 2.5, 0), (255, 0, 0))


@pytest.mark.parametrize("far", [0, 1e7])
def test_the_grid_has_a_line_each_metre_and_objects_cover_it(ui, view, far):
    view.stage.preferences.mode = "unlit"
    # Turned, since a level axis may fall between two rows of pixels, and is then at half strength in both.
    view.load(red_cube(far, -0.5, 2), target=(far, 0, 0), yaw=20.0, pitch=-80.0)
    around = view.picture()
    assert np.ptp(around(far + 2, 0, 1.5, reach=2), axis=0).max() > 8
    assert np.ptp(around(far + 2.55, 0, 1.55, reach=1), axis=0).max() < 6
    assert has(around(far + 1.5, 0, 0, reach=2), (232, 96, 92), 45)
    assert (around(far, 0, 2, reach=5) == (255, 0, 0)).all()


def test_the_scene_is_drawn_only_when_it_is_seen_and_can_have_changed(ui, view):
    view.stage.preferences.mode = "unlit"
    cube = view.load(red_cube(0, 0, 0), **FRONT)["Cube"]
    picture = ui.editor.service(Picture)
    assert picture.scenes_drawn == 0
    view.picture()
    ui.move(view.at(1, 1, 0))
    view.picture()
    assert picture.scenes_drawn == 1
    state_of(cube.get(gr.MeshRenderer)).pose("color", (0.0, 0.0, 1.0, 1.0))
    ui.frames()
    assert has(view.picture()(0.2, 0.2, 0), (0, 0, 255))
    ui.click("Quality", "Viewport")
    ui.click("Medium")
    view.picture()
    assert picture.scenes_drawn == 3


def test_painting_the_interface_leaves_no_clipping_behind_for_the_shadow_maps(ui):
    wide = ui.ctx.simple_framebuffer((2048, 1), 1)
    ui.picture()
    wide.clear(1.0)
    assert set(wide.read(components=1)) == {255}
    for each in (*wide.color_attachments, wide.depth_attachment, wide):
        each.release()


def test_a_selected_camera_shows_its_frustum_and_what_it_sees(ui, view):
    scene = gr.Scene()
    scene.create(
        "Wall", gr.MeshRenderer(color=(0, 0, 0, 1), emissive=(0, 1, 0)), position=(0, 0, -50), scale=(500, 500, 1)
    )
    eye = scene.create("Eye", gr.Camera(fov=90))
    view.load(scene, yaw=-90.0, pitch=0.0, orthographic=True)
    lens = view.stage.lens
    x, y = (lens.corner + lens.size - 60).astype(int)
    before = ui.picture().astype(int)
    ui.select(eye)
    after = ui.picture().astype(int)
    assert after[y, x, 1] - after[y, x, 0] > 100 > before[y, x, 1] - before[y, x, 0]
    x, y = view.at(0, 3.5, -3.5).astype(int)
    assert np.abs(after - before)[y - 1 : y + 2, x].max() > 10


def test_a_light_shows_its_range_and_cone_and_their_handles_edit_them(ui, view):
    scene = gr.Scene()
    light = scene.create("Lamp", gr.Light3D(kind="point", range=3)).get(gr.Light3D)
    view.load(scene, **FRONT)
    ui.select(light.object)
    assert has(view.picture()(3 / 2**0.5, 3 / 2**0.5, 0, reach=2), (255, 230, 140))
    view.slide("Range -X", (-1, 0, 0), keys="Ctrl")
    assert (light.range, view.steps) == (4, ["Set range of Lamp"])
    light.kind, light.object.rotation = "spot", (-90, 0, 0)
    ui.frames(2)
    view.pull("Angle X", (8**0.5, 0, 0), (8**0.5 / 3**0.5, 0, 0))
    assert light.outer_angle == pytest.approx(30, abs=0.5)


def test_what_stands_in_front_of_the_selection_gets_no_outline(ui, view):
    scene = red_cube(2.5, 2.5, 0)
    scene.create("Wall", gr.MeshRenderer(color="#0000ff"), position=(2.5, 2.5, -3), scale=(3, 3, 1))
    view.load(scene, **FRONT)
    ui.press("Q")
    ui.select(scene["Wall"])
    around = view.picture()
    assert has(around(4, 2.5, -2.5, reach=3), ORANGE)
    assert not has(around(3, 2.5, 0.5, reach=5), ORANGE)


def test_the_grid_shows_on_a_light_background(ui, view):
    scene = gr.Scene()
    scene.create("Snow", gr.MeshRenderer(color="#d9d9d9"), position=(0, -1, 0), scale=(50, 1, 50))
    view.stage.preferences.mode = "unlit"
    view.load(scene, yaw=0.0, pitch=-80.0)
    assert np.ptp(view.picture()(2, 0, 1.5, reach=2), axis=0).min() > 12


def test_a_long_name_stays_on_the_camera_previews_plate(ui, view):
    scene = gr.Scene()
    eye = scene.create("W" * 60, gr.Camera())
    view.load(scene)
    ui.select(eye)
    lens = view.stage.lens
    right, bottom = (lens.corner + lens.size).astype(int)
    beside_the_plate = ui.picture()[bottom - 200 : bottom, right - 6 : right]
    eye.name = "W"
    ui.frames(2)
    assert (ui.picture()[bottom - 200 : bottom, right - 6 : right] == beside_the_plate).all()

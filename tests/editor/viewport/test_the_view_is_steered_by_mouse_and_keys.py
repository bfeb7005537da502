import numpy as np
import pytest

import greenroom as gr
from greenroom.editor.ui.panels.viewport.stage import Stage
from greenroom.editor.ui.services.files import Files
from support.viewport import cubes


def drag_by(ui, view, offset, **options):
    middle = view.stage.lens.middle
    ui.drag(middle, middle + offset, steps=2, **options)


def test_orbit_circles_the_target_and_pan_carries_it_with_the_mouse(ui, view):
    view.load(cubes(Cube=(0, 0, 0)))
    drag_by(ui, view, (100, 50), keys="Alt")
    assert (view.pose.yaw, view.pose.pitch, view.pose.target) == (pytest.approx(5), pytest.approx(-40), (0, 0, 0))
    before = view.at(0, 0, 0)
    drag_by(ui, view, (60, -30), button=2)
    assert view.at(0, 0, 0) - before == pytest.approx([60, -30], abs=1)
    assert (ui.selected, view.steps) == ([], [])


@pytest.mark.parametrize("orthographic", [False, True])
def test_the_wheel_zooms_towards_what_is_under_the_mouse(ui, view, orthographic):
    view.load(cubes(Cube=(3, 0, -2)), orthographic=orthographic)
    pixel, width = view.at(3, 0.5, -2), view.at(3.1, 0.5, -2)[0] - view.at(3, 0.5, -2)[0]
    ui.move(pixel)
    ui.scroll(5)
    assert view.at(3, 0.5, -2) == pytest.approx(pixel, abs=2)
    assert view.at(3.1, 0.5, -2)[0] - view.at(3, 0.5, -2)[0] == pytest.approx(width / 0.85**5, rel=0.03)


def test_flying_turns_on_the_spot_and_its_keys_choose_no_tool(ui, view):
    ui.select(view.load(cubes(Cube=(0, 0, 0)), yaw=0.0, pitch=0.0)["Cube"])
    captured = []
    ui.editor.capture_mouse = captured.append
    drag_by(ui, view, (-225, 0), button=1, release=False)
    assert (view.pose.yaw, *view.pose.eye) == pytest.approx((45, 0, 0, 10))
    ui.hold("E")
    ui.frames(9)
    ui.hold("E", False)
    assert view.pose.eye == pytest.approx([0, 1, 10])
    ui.hold("W")
    ui.hold("W", False)
    assert view.pose.eye == pytest.approx([-0.1 / 2**0.5, 1, 10 - 0.1 / 2**0.5])
    ui.lose_focus()
    assert (captured[0], captured[-1], ui.shows("Duplicate")) == (True, False, False)
    view.look()
    assert "Move X" in view.handles


def test_f_fills_the_view_with_the_selection_and_new_objects_go_there(ui, view):
    scene = view.load(cubes(Near=(0, 0, 0), Far=(500, 40, -300)))
    ui.select(scene["Far"])
    ui.press("F")
    view.glide()
    lens = view.stage.lens
    corners = np.array(
        [view.at(500 + x, 40 + y, -300 + z) for x in (-0.5, 0.5) for y in (-0.5, 0.5) for z in (-0.5, 0.5)]
    )
    assert lens.shows(corners).all()
    assert np.ptp(corners[:, 1]) > lens.size[1] / 2
    ui.menu("Create", "Empty")
    # On the face of the framed cube that is in view.
    assert tuple(scene["Empty"].position) == (500.35, 40.28, -299.5)
    ui.press("Shift+F")
    view.glide()
    assert view.stage.lens.shows(np.array([view.at(0, 0, 0), view.at(500, 40, -300)])).all()


def test_the_axis_widget_gives_orthographic_sides_until_the_next_orbit(ui, view):
    ui.click(view.handles["Compass Right"])
    assert (view.pose.side, view.pose.orthographic) == ("Right", True)
    assert view.at(5, 1, 1) == pytest.approx(view.at(-5, 1, 1))
    ui.click(view.handles["Compass Right"])
    assert view.pose.side == "Left"
    ui.drag(view.handles["Compass"], view.handles["Compass"] + (-50, 50))
    assert (view.pose.side, view.pose.orthographic) == ("", False)
    ui.press("Keypad 7")
    view.glide()
    assert view.at(1, 9, 0)[0] > view.at(0, 0, 0)[0]
    assert view.at(0, 9, 1)[1] > view.at(0, 0, 0)[1]


def test_2d_mode_stays_in_the_xy_plane_and_gives_the_3d_view_back(ui, view):
    cube = view.load(cubes(Cube=(0, 0, 0.25)))["Cube"]
    ui.select(cube)
    ui.click("2D")
    drag_by(ui, view, (80, 40), button=1)
    assert view.pose.axes.tolist() == np.eye(3).tolist()
    assert "Move Z" not in view.handles
    view.pull("Move centre", (0, 0, 0), (1.1, 2.1, 0), keys="Ctrl")
    assert tuple(cube.position) == (1, 2, 0.25)
    assert ui.editor.focus_point.z == 0
    ui.press("2")
    assert (view.pose.yaw, view.pose.pitch, view.pose.parallel) == (35, -25, False)


def test_a_camera_is_aligned_to_the_view_in_one_step(ui, view):
    scene = gr.Scene()
    camera = scene.create("Rig", rotation=(0, 90, 0), scale=(2, 2, 2)).create("Eye", gr.Camera())
    view.load(scene, yaw=90.0, pitch=-30.0)
    ui.menu("Object", "Align camera to view")
    assert tuple(camera.world_position) == pytest.approx((75**0.5, 5, 0), abs=1e-5)
    assert tuple(camera.rotation) == pytest.approx((-30, 0, 0), abs=1e-9)
    assert len(view.steps) == 1


def test_a_scene_opens_framed_and_later_as_it_was_left(ui, view, tmp_path):
    cubes(Cube=(100, 0, 0)).save(path := tmp_path / "far.scene.json")
    ui.editor.service(Files).open(str(path))
    ui.settle()
    assert view.pose.target == (100, 0, 0)
    drag_by(ui, view, (100, 0), keys="Alt")
    left = view.pose
    ui.press("Ctrl+N")
    assert view.pose.target == (0, 0, 0)
    ui.editor.service(Files).open(str(path))
    ui.settle()
    assert view.pose == left


def test_a_wide_world_opens_at_its_camera(ui, view):
    scene = cubes(West=(-300, 0, -9), East=(300, 0, 9))
    scene.create("Eye", gr.Camera(), position=(10, 2, 3), rotation=(-10, 70, 0))
    ui.load(scene)
    assert [*view.pose.eye, view.pose.pitch, view.pose.yaw] == pytest.approx([10, 2, 3, -10, 70])


def test_an_unsaved_scene_keeps_its_view_while_another_tab_is_in_front(ui, view):
    view.look(target=(5.0, 6.0, 7.0))
    ui.scene.create("Unsaved")
    ui.load(cubes(Cube=(100, 0, 0)))
    assert view.pose.target == (100, 0, 0)
    ui.press("Ctrl+Tab")
    assert view.pose.target == (5, 6, 7)


def test_a_2d_view_in_the_settings_of_version_1_is_restored(ui, view, tmp_path):
    gr.Scene().save(path := tmp_path / "a.scene.json")
    stored = {"target": [4, 2, 0], "yaw": 35, "pitch": -25, "distance": 9, "orthographic": False, "flat": True}
    ui.editor.settings.set("views", {path.as_posix(): stored})
    ui.editor.service(Files).open(path.as_posix())
    ui.until(lambda: ui.document.path)
    pose = ui.editor.service(Stage).camera.goal
    assert (pose.is_2d, pose.target, pose.distance) == (True, (4, 2, 0), 9)

import numpy as np
import pytest
from pytest import approx

import greenroom as gr
from greenroom.editor.ui.panels.viewport.navigation import Navigation
from greenroom.editor.ui.panels.viewport.picture import Picture
from greenroom.editor.ui.panels.viewport.tools.measure import Measure
from greenroom.editor.ui.panels.viewport.views import Views
from greenroom.editor.ui.services.files import Files
from support.clips import write_robot
from support.viewport import cubes

MAIN, TOP, FRONT, SIDE = range(4)


@pytest.fixture
def scene(ui, view):
    scene = view.load(cubes(Cube=(2, 1, -2), Other=(-2, 0, 2)))
    ui.press("4")
    return scene


def at(view, index, *point):
    lens = view.stage.lens_of(index)
    return lens.corner + tuple(lens.view().project(point))[:2]


def enter(view, index):
    view.ui.move(view.stage.lens_of(index).corner + 20)


def poses(view):
    return [camera.goal for camera in view.stage.views.cameras]


def test_each_view_shows_and_picks_the_scene_from_its_side(ui, view, scene):
    view.stage.preferences.mode = "unlit"
    scene["Cube"].get(gr.MeshRenderer).color = "#ff0000"
    ui.frames(2)
    pixels = ui.picture()
    for index, (right, down) in {TOP: (2, -2), FRONT: (2, -1), SIDE: (2, -1)}.items():
        lens = view.stage.lens_of(index)
        metre = lens.size[1] / (20 * np.tan(np.radians(25)))
        x, y = (lens.middle + np.array([right + 0.2, down + 0.2]) * metre).astype(int)
        assert pixels[y, x] == approx([255, 0, 0], abs=30)
    for index in range(4):
        ui.select()
        ui.click(at(view, index, 2, 1, -2))
        assert ui.selected == ["Cube"]
        ui.drag(at(view, index, -2, 0, 2) - 45, at(view, index, -2, 0, 2) + 45)
        assert ui.selected == ["Other"]


def test_a_drag_stays_with_its_view(ui, view, scene):
    ui.select(scene["Cube"])
    enter(view, FRONT)
    start, end = view.handles["Move centre"], at(view, FRONT, 12, 8, 0)
    assert view.stage.lens_of(MAIN).shows(end)
    ui.drag(start, end, keys="Ctrl")
    assert (tuple(scene["Cube"].position), len(view.steps)) == ((12, 8, -2), 1)


def test_steering_framing_and_bookmarks_act_on_the_view_under_the_mouse(ui, view, scene):
    before = poses(view)
    enter(view, TOP)
    ui.press("Alt+Shift+1")
    ui.scroll(2)
    ui.drag(at(view, TOP, 0, 0, 0), at(view, TOP, 1, 0, 0), button=1)
    assert [a == b for a, b in zip(poses(view), before, strict=True)] == [True, False, True, True]
    assert poses(view)[TOP].side == "Top"
    ui.select(scene["Cube"])
    enter(view, SIDE)
    ui.press("F")
    assert [pose.target == (2, 1, -2) for pose in poses(view)] == [False, False, False, True]
    ui.press("Alt+F")
    assert {pose.target for pose in poses(view)} == {(2, 1, -2)}
    ui.press("Alt+1")
    assert poses(view)[SIDE] == before[TOP]


def test_only_the_view_that_changed_is_drawn_again(ui, view, scene, tmp_path):
    scene.instantiate(write_robot(tmp_path), "Robot").get(gr.Animator3D).sample("lift", 0.5)
    picture = ui.editor.service(Picture)

    def drawn():
        before = picture.scenes_drawn
        ui.frames(2)
        ui.picture()
        return picture.scenes_drawn - before

    assert (drawn(), drawn()) == (4, 0)
    enter(view, FRONT)
    assert drawn() == 0
    ui.scroll(1)
    assert drawn() == 1
    scene["Cube"].position.x = 0
    assert (drawn(), drawn()) == (4, 0)
    ui.press("4")
    assert drawn() == 1


def test_dividers_are_dragged_and_a_view_is_maximised(ui, view, scene):
    stage = view.stage
    (corner, size), first = stage.area, stage.lens_of(TOP).size
    ui.select(scene["Cube"])
    ui.drag(corner + size / 2, corner + size / 2 + (60, -40))
    assert stage.lens_of(TOP).size == approx(first + np.array([60, -40]), abs=1)
    ui.drag(stage.lens_of(FRONT).corner + np.array([50, -1]), (0, 5000))
    assert stage.views.dividers[1] == 0.9 and stage.lens_of(TOP).size[0] == approx(first[0] + 60, abs=1)
    ui.click(stage.views.crossing(corner, size), count=2)
    assert (stage.views.dividers, ui.selected, view.steps) == ((0.5, 0.5), ["Cube"], [])
    enter(view, SIDE)
    ui.press("Shift+Space")
    assert (view.pose.side, stage.lens.size.tolist()) == ("Right", size.tolist())
    ui.press("Shift+Space")
    assert len(stage.views.shown) == 4
    ui.press("4")
    assert (view.pose.orthographic, stage.lens.size.tolist()) == (False, size.tolist())


def test_a_file_is_dropped_and_a_length_measured_on_the_grid_of_a_side_view(ui, view, scene, tmp_path):
    prefab = gr.Scene()
    prefab.create("Marker")
    prefab.save(tmp_path / "marker.scene.json")
    ui.document.save(str(tmp_path / "level.scene.json"))
    ui.press("Y")
    ui.move(at(view, SIDE, 0, 3, 3))
    ui.drop(tmp_path / "marker.scene.json")
    assert tuple(ui.document.selection.active.position) == (0, 3, 3)
    ui.press("M")
    ui.drag(at(view, FRONT, -4, -2, 0), at(view, FRONT, -1, 2, 0))
    assert ui.editor.service(Measure).ends.tolist() == [[-4, -2, 0], [-1, 2, 0]]


def test_a_brush_works_in_the_top_view_and_shows_in_the_others(ui, view):
    scene = gr.Scene()
    ground = scene.create("Ground", gr.Landscape())
    view.load(scene, distance=60.0)
    ui.select(ground)
    ui.press("4", "U")
    view.stage.views.dividers = 0.7, 0.5
    ui.move(spot := at(view, TOP, 10, 0, -10))
    x, y = at(view, MAIN, 10, 0, -10).astype(int)
    assert np.abs(ui.picture()[y - 1 : y + 2, x - 1 : x + 2].astype(int) - (255, 222, 89)).sum(axis=2).min() < 30
    ui.drag(spot, spot + 2)
    landscape = ground.get(gr.Landscape)
    assert landscape.height_at(10, -10) > 0 == landscape.height_at(-10, 10)


def test_the_split_comes_back_with_its_scene(ui, view, scene, tmp_path):
    ui.document.save(path := str(tmp_path / "level.scene.json"))
    enter(view, FRONT)
    ui.scroll(3)
    view.stage.views.dividers, before = (0.3, 0.6), poses(view)
    stored = ui.editor.service(Navigation).view_of(ui.document)
    ui.editor.finish()
    ui.restart()
    ui.editor.service(Files).open(path)
    ui.settle()
    assert (poses(view), view.stage.views.split, view.stage.views.dividers) == (before, True, (0.3, 0.6))
    damaged = Views.read(stored | {"split": stored["split"] | {"dividers": [7, 0]}})
    assert (damaged.shown, damaged.cameras[MAIN].goal) == ([MAIN], before[MAIN])

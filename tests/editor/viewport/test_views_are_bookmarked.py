import pytest

from greenroom.editor.ui.panels.viewport.stage import Stage
from greenroom.editor.ui.services.files import Files
from support.viewport import cubes


def reopen(ui, path):
    ui.editor.service(Files).open(str(path))
    ui.settle()


def go(ui, view, slot):
    ui.press(f"Alt+{slot}")
    view.glide()
    return view.pose


@pytest.fixture
def level(ui, tmp_path):
    cubes(Cube=(0, 0, 0)).save(path := tmp_path / "a.scene.json")
    reopen(ui, path)
    return path


def test_bookmarks_return_in_2d_and_3d_after_a_restart_and_leave_the_scene_alone(ui, view, level):
    before = level.read_bytes()
    view.look(target=(1.0, 2.0, 3.0), yaw=80.0)
    first = view.pose
    ui.press("Alt+Shift+1")
    view.look(target=(9.0, 4.0, 0.0), is_2d=True)
    second = view.pose
    ui.press("Alt+Shift+2")
    assert (go(ui, view, 1), go(ui, view, 3)) == (first, first)
    assert (view.steps, ui.document.unsaved, level.read_bytes()) == ([], False, before)
    ui.restart()
    reopen(ui, level)
    assert (go(ui, view, 2), go(ui, view, 1)) == (second, first)


def test_each_scene_has_its_own_and_the_menu_removes_one(ui, view, level, tmp_path):
    view.look(yaw=80.0)
    ui.menu("View", "Bookmarks", "Set", "Set bookmark 4")
    cubes().save(other := tmp_path / "b.scene.json")
    reopen(ui, other)
    assert go(ui, view, 4).yaw != 80
    reopen(ui, level)
    view.look()
    assert go(ui, view, 4).yaw == 80
    ui.menu("View", "Bookmarks", "Remove", "Remove bookmark 4")
    ui.restart()
    reopen(ui, level)
    view.look()
    assert go(ui, view, 4).yaw != 80


def test_those_of_an_untitled_scene_are_kept_once_it_is_saved(ui, view, tmp_path):
    view.load(cubes(), yaw=80.0)
    ui.press("Alt+Shift+1")
    ui.document.save(str(path := tmp_path / "new.scene.json"))
    ui.frames(2)
    ui.restart()
    reopen(ui, path)
    view.look()
    assert go(ui, view, 1).yaw == 80


def test_a_damaged_bookmark_does_not_take_the_others_with_it(ui, view, level):
    ui.editor.settings.set("view_bookmarks", {level.as_posix(): {"1": "far", "2": {"yaw": 80.0}}})
    ui.restart()
    reopen(ui, level)
    assert go(ui, view, 1).yaw != 80 and go(ui, view, 2).yaw == 80


@pytest.mark.parametrize("was_orthographic", [False, True])
@pytest.mark.parametrize("by_bookmark", [False, True])
def test_an_orbit_from_a_restored_top_view_returns_to_the_former_projection(
    ui, view, level, was_orthographic, by_bookmark
):
    view.look(orthographic=was_orthographic)
    ui.press("7", "Alt+Shift+1")
    ui.restart()
    reopen(ui, level)
    camera = ui.editor.service(Stage).camera
    if by_bookmark:
        ui.press("1", "5")
        go(ui, view, 1)
    assert (camera.goal.side, camera.goal.orthographic) == ("Top", True)
    camera.orbit(10, 10)
    assert camera.goal.orthographic == was_orthographic

import numpy as np
import pytest
from imgui_bundle import imgui

from support.viewport import cubes

ODD = (0.1234567890123, 1 / 3, -2 / 7)


@pytest.fixture
def cube(ui, view):
    cube = view.load(cubes(Cube=(0, 0, 0)))["Cube"]
    ui.select(cube)
    return cube


def grab(ui, view, handle, by=(0, 0)):
    ui.drag(view.handles[handle], view.handles[handle] + by, steps=1, release=False)


def keys(ui, text):
    """Send both the key and its character, as a keyboard does."""
    for character in text:
        ui.io.add_input_characters_utf8(character)
        ui.hold(character)
        ui.hold(character, False)


def test_enter_moves_by_the_typed_distance_as_one_step_and_no_digit_changes_the_view(ui, view, cube):
    cube.position = ODD
    ui.press("Y")
    pose, steps = view.pose, view.steps
    grab(ui, view, "Move X", (30, 0))
    keys(ui, "-2.57")
    assert view.stage.readout.startswith("[ -2.57 ]")
    ui.press("Enter")
    ui.move(view.at(3, 0, 3))
    ui.button(False)
    view.glide()
    assert tuple(cube.position) == (ODD[0] - 2.57, *ODD[1:])
    assert (view.pose, view.steps, ui.selected) == (pose, [*steps, "Move Cube"], ["Cube"])
    ui.press("Ctrl+Z", "2")
    assert tuple(cube.position) == ODD and view.pose.is_2d


def test_backspace_corrects_and_then_gives_the_drag_back_to_the_mouse(ui, view, cube):
    view.slide("Move Y", (0, 1, 0), release=False)
    ui.type("-.x")
    assert cube.position.y == 0
    ui.type("2.5")
    assert cube.position.y == -0.25
    ui.press("Backspace")
    ui.type("-")
    assert cube.position.y == 0.2
    ui.press("Backspace", "Backspace")
    assert cube.position.y == pytest.approx(1, abs=0.02)


def test_keys_that_pile_up_in_a_slow_frame_keep_their_order(ui, view, cube):
    grab(ui, view, "Move X")
    ui.frames(2)
    ui.io.add_input_characters_utf8("1")
    ui.io.add_key_event(imgui.Key.backspace, True)
    ui.io.add_key_event(imgui.Key.backspace, False)
    ui.type("3")
    assert cube.position.x == 3


def test_escape_cancels_and_the_next_drag_starts_afresh(ui, view, cube):
    grab(ui, view, "Move Z")
    keys(ui, "5")
    assert cube.position.z == 5
    ui.press("Escape")
    ui.button(False)
    assert (tuple(cube.position), view.steps) == ((0, 0, 0), [])
    ui.frames(2, dt=0.4)
    grab(ui, view, "Move Z")
    ui.type("1,5")
    ui.button(False)
    assert (tuple(cube.position), view.steps) == ((0, 0, 1.5), ["Move Cube"])


def test_in_a_plane_the_number_follows_the_axis_dragged_furthest_along(ui, view, cube):
    view.look(is_2d=True)
    grab(ui, view, "Move centre", (10, -60))
    keys(ui, "3")
    ui.press("Keypad_enter")
    assert tuple(cube.position) == (0, 3, 0) and view.pose.is_2d


@pytest.mark.parametrize("is_2d", [False, True])
@pytest.mark.parametrize(
    ("tool", "handle", "text", "field", "expected"),
    [
        ("E", "Rotate Z", "-372.25", "rotation", (0, 0, -372.25)),
        ("R", "Scale X", "0.125", "scale", (0.125, 1, 1)),
        ("R", "Scale Y", "-1", "scale", (1, -1, 1)),
        ("R", "Scale X", "0", "scale", (1, 1, 1)),
    ],
)
def test_degrees_and_factors_are_typed_too(ui, view, cube, is_2d, tool, handle, text, field, expected):
    view.look(is_2d=is_2d)
    before = tuple(getattr(cube, field))
    ui.press(tool)
    grab(ui, view, handle)
    keys(ui, text)
    ui.press("Enter")
    ui.button(False)
    assert tuple(getattr(cube, field)) == expected
    ui.press("Ctrl+Z")
    assert tuple(getattr(cube, field)) == before


def test_a_negative_factor_mirrors_a_turned_object_along_a_world_axis(ui, view, cube):
    cube.rotation = (10, 30, 0)
    before = np.array(cube.world_matrix)
    ui.press("R", "X")
    grab(ui, view, "Scale X")
    keys(ui, "-1")
    ui.press("Enter")
    assert np.array(cube.world_matrix) == pytest.approx(np.diag([-1, 1, 1, 1]) @ before)

import math

import numpy as np
import pytest
from pyglm import glm

import greenroom as gr
from greenroom.editor.model.playing import playing_copy
from greenroom.engine import engine_of
from support.viewport import cubes

ODD = (0.1234567890123, 1 / 3, -2 / 7)


def saved(scene):
    return engine_of(scene).to_bytes("/a.scene.json")


def test_an_arrow_moves_along_its_axis_and_leaves_the_other_numbers_exact(ui, view):
    cube = view.load(cubes(Cube=ODD))["Cube"]
    before = saved(ui.scene)
    ui.select(cube)
    view.slide("Move X", (2, 0, 0), ODD)
    assert cube.position.x == pytest.approx(ODD[0] + 2, abs=0.02)
    assert (cube.position.y, cube.position.z) == ODD[1:]
    assert view.steps == ["Move Cube"]
    ui.press("Ctrl+Z")
    assert saved(ui.scene) == before


def test_world_handles_move_in_the_world_under_a_turned_and_scaled_parent(ui, view):
    scene = gr.Scene()
    child = scene.create("Parent", rotation=(0, 0, 45), scale=(3, 3, 3)).create("Child", position=(0.1, 0.2, 0))
    view.load(scene)
    ui.select(child)
    start = np.array(child.world_position)
    view.slide("Move Y", (0, 1, 0), start)
    assert np.array(child.world_position) - start == pytest.approx([0, 1, 0], abs=0.015)
    start = np.array(child.world_position)
    ui.click("Snap", "Viewport")
    view.slide("Move X", (2.3, 0, 0), start)
    assert np.array(child.world_position) - start == pytest.approx([2, 0, 0], abs=1e-12)


def test_local_handles_follow_the_object_and_ctrl_snaps(ui, view):
    cube = view.load(cubes(Cube=(0, 0, 0)))["Cube"]
    cube.rotation = (0, 90, 0)
    ui.select(cube)
    ui.click("World", "Viewport")
    view.slide("Move X", (0, 0, -1.8), keys="Ctrl")
    assert tuple(cube.position) == (0, 0, -2)


def test_a_plane_handle_moves_several_objects_but_not_a_selected_child_twice(ui, view):
    scene = view.load(cubes(A=(2, 0.5, 0), B=(0, 0.5, 0)))
    child = scene["A"].create("Child", position=(0, 1, 0))
    ui.select(scene["A"], child, scene["B"])
    view.pull("Move XZ", (0.4, 0.5, 0.4), (1.4, 0.5, 2.4), keys="Ctrl")
    assert [tuple(each.position) for each in (scene["A"], scene["B"], child)] == [(3, 0.5, 2), (1, 0.5, 2), (0, 1, 0)]
    assert view.steps[-1] == "Move 2 objects"


def test_the_snap_step_can_be_typed_and_is_remembered(ui, view):
    ui.click("Snap settings")
    ui.enter("Move", "0.1")
    ui.press("Escape", "Y")
    ui.restart()
    cube = view.load(cubes(Cube=(0.2, 0, 0)))["Cube"]
    ui.select(cube)
    view.slide("Move X", (0.42, 0, 0), (0.2, 0, 0))
    assert cube.position.x == 0.6


def test_escape_takes_a_drag_back_and_leaves_no_step(ui, view):
    cube = view.load(cubes(Cube=ODD))["Cube"]
    ui.select(cube)
    view.slide("Move X", (2, 0, 0), ODD, release=False)
    assert cube.position.x > 2
    ui.press("Escape")
    ui.move(view.at(3, 0, 3))
    ui.button(False)
    assert (tuple(cube.position), view.steps, ui.document.unsaved, ui.selected) == (ODD, [], False, ["Cube"])


def test_losing_the_focus_ends_a_drag_as_one_whole_step(ui, view):
    cube = view.load(cubes(Cube=(0, 0, 0)))["Cube"]
    ui.select(cube)
    view.slide("Move X", (2.2, 0, 0), keys="Ctrl", release=False)
    ui.lose_focus()
    ui.move(view.at(-3, 0, 0))
    assert (tuple(cube.position), view.steps) == ((2, 0, 0), ["Move Cube"])
    ui.press("Ctrl+Z")
    assert tuple(cube.position) == (0, 0, 0)


def test_a_click_on_a_handle_edits_nothing(ui, view):
    ui.select(view.load(cubes(Cube=ODD))["Cube"])
    ui.click(view.handles["Move centre"])
    assert (view.steps, ui.selected) == ([], ["Cube"])


def turn(ui, view, handle, degrees, pivot=(0, 0, 0), **options):
    """Around the pivot, anticlockwise on the screen."""
    centre, place = view.at(*pivot), view.handles[handle]
    ui.drag(place, place, steps=1, release=False, **options)
    for step in range(1, 5):
        turned = complex(*(place - centre)) * np.exp(-1j * math.radians(degrees) * step / 4)
        ui.move(centre + np.array([turned.real, turned.imag]))
    ui.button(False)
    ui.hold(options.get("keys", ""), False)


def test_a_ring_adds_to_the_typed_angle_past_a_full_turn(ui, view):
    cube = view.load(cubes(Cube=(0, 0, 0)), yaw=0.0, pitch=-90.0)["Cube"]
    cube.rotation = (10.123456789, 350, 1 / 3)
    ui.select(cube)
    ui.press("E")
    turn(ui, view, "Rotate Y", 212, keys="Ctrl")
    assert tuple(cube.rotation) == (10.123456789, 560, 1 / 3)


def test_a_ring_seen_edge_on_still_turns(ui, view):
    cube = view.load(cubes(Cube=(0, 0, 0)), yaw=0.0, pitch=0.0, orthographic=True)["Cube"]
    ui.select(cube)
    ui.press("E")
    ui.drag(view.handles["Rotate Y"], view.handles["Rotate Y"] + (44, 0), keys="Ctrl")
    assert tuple(cube.rotation) == (0, 30, 0)


def test_several_turn_about_their_own_pivots_or_their_centre(ui, view):
    scene = view.load(cubes(A=(-1, 0, 0), B=(3, 0, 0)), is_2d=True)
    ui.select(scene["A"], scene["B"])
    ui.press("E")
    turn(ui, view, "Rotate Z", 90, (3, 0, 0), keys="Ctrl")
    assert [tuple(scene[name].position) for name in "AB"] == [(-1, 0, 0), (3, 0, 0)]
    ui.click("Pivot")
    turn(ui, view, "Rotate Z", 90, (1, 0, 0), keys="Ctrl")
    assert [tuple(scene[name].position) for name in "AB"] == [(1, -2, 0), (1, 2, 0)]
    assert [tuple(scene[name].rotation) for name in "AB"] == [(0, 0, 180)] * 2


def stretch(ui, view, handle, factor, pivot=(0, 0, 0)):
    centre, place = view.at(*pivot), view.handles[handle]
    ui.drag(place, centre + (place - centre) * factor, keys="Ctrl", steps=2)


def test_scaling_keeps_signs_and_never_reaches_zero(ui, view):
    cube = view.load(cubes(Cube=(0, 0, 0)))["Cube"]
    cube.scale, cube.rotation = (-1, 1 / 3, 1), (0, 30, 0)
    ui.select(cube)
    ui.press("R")
    stretch(ui, view, "Scale X", 2)
    assert (tuple(cube.scale), tuple(cube.rotation)) == ((-2, 1 / 3, 1), (0, 30, 0))
    stretch(ui, view, "Scale Z", -1)
    assert cube.scale.z == 0.1
    ui.drag(view.handles["Scale centre"], view.handles["Scale centre"] + (105, 0), keys="Ctrl")
    assert tuple(cube.scale) == pytest.approx((-4, 2 / 3, 0.2))


def test_scaling_along_a_world_axis_is_exact_for_a_turned_object(ui, view):
    scene = view.load(cubes(A=(-1, 0, 0), B=(1, 0, 0)))
    scene["A"].rotation = (0, 30, 0)
    before = {name: glm.dmat4(scene[name].world_matrix) for name in "AB"}
    ui.select(scene["A"], scene["B"])
    ui.press("R", "X", "Z")
    centre = (-1 - (math.cos(math.pi / 6) + 0.5) / 2 + 1.5) / 2
    stretch(ui, view, "Scale X", 2, (centre, 0, 0))
    change = np.array([[2, 0, 0, -centre], [0, 1, 0, 0], [0, 0, 1, 0], [0, 0, 0, 1]])
    for name in "AB":
        assert np.array(scene[name].world_matrix) == pytest.approx(change @ np.array(before[name]), abs=1e-9)
    assert (tuple(scene["B"].scale), tuple(scene["B"].shear)) == ((2, 1, 1), (0, 0, 0))


def test_what_is_locked_has_no_gizmo_and_stays_behind(ui, view):
    scene = view.load(cubes(A=(2, 0, 0), B=(0, 0, 0)))
    ui.select(scene["A"])
    ui.press("L")
    assert "Move X" not in view.handles
    ui.select(scene["B"], scene["A"])
    view.slide("Move Y", (0, 1, 0), keys="Ctrl")
    assert (scene["A"].position.y, scene["B"].position.y) == (0, 1)


def test_a_zero_scale_above_is_named_and_changes_nothing(ui, view):
    scene = gr.Scene()
    child = scene.create("Flat", scale=(1, 0, 1)).create("Child")
    view.load(scene)
    ui.select(child)
    view.slide("Move X", (1, 0, 0))
    assert "'Child'" in ui.take_errors()[0]
    assert view.steps == []


def test_in_play_the_gizmo_moves_the_copy_and_survives_its_destruction(ui, view):
    edited = view.load(cubes(Cube=(0, 0, 0)))
    ui.editor.playing = playing_copy(ui.document)
    ui.select(ui.scene["Cube"])
    view.slide("Move X", (1, 0, 0), keys="Ctrl", release=False)
    assert (ui.scene["Cube"].position.x, edited["Cube"].position.x) == (1, 0)
    ui.scene["Cube"].destroy()
    ui.move(view.at(3, 0, 0))
    ui.button(False)
    assert view.stage.drag is None


def test_shift_rests_a_moved_object_on_the_surface_under_the_mouse(ui, view):
    scene = view.load(cubes(Cube=(-2, 3, 0), Table=(2, 1, 0)))
    scene["Table"].scale = (2, 0.5, 2)
    ui.select(scene["Cube"])
    ui.drag(view.handles["Move centre"], view.at(2.3, 1.25, 0.2), keys="Shift")
    assert scene["Cube"].position.y == 1.75
    assert (scene["Cube"].position.x, scene["Cube"].position.z) == pytest.approx((2.3, 0.2), abs=0.04)


def test_it_can_turn_to_the_surface_too(ui, view):
    scene = view.load(cubes(Cube=(-2, 3, 0), Ramp=(1, 0, 0)))
    scene["Ramp"].scale, scene["Ramp"].rotation = (4, 1, 4), (30, 0, 0)
    normal = np.array([0, math.cos(math.pi / 6), 0.5])
    ui.select(scene["Cube"])
    for label in ("Snap settings", "Snap to surface", "Turn to the surface"):
        ui.click(label)
    ui.press("Escape")
    ui.drag(view.handles["Move centre"], view.at(*(normal / 2 + np.array([1, 0, 0]))))
    assert tuple(scene["Cube"].rotation) == pytest.approx((30, 0, 0), abs=1e-6)
    assert np.array(scene["Cube"].position) @ normal == pytest.approx(1, abs=1e-6)


def test_v_takes_a_vertex_exactly_onto_another(ui, view):
    scene = view.load(cubes(A=(-2.123, 0.4, 0), B=ODD))
    ui.select(scene["A"])
    ui.drag(view.at(-1.623, -0.1, 0.5) + 3, view.at(ODD[0] - 0.5, ODD[1] - 0.5, ODD[2] + 0.5) + 4, keys="V")
    assert tuple(scene["A"].position) == pytest.approx((ODD[0] - 1, *ODD[1:]), abs=1e-12)
    assert view.steps == ["Move A"]

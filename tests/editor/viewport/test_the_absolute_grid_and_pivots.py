import numpy as np
import pytest

import greenroom as gr
from greenroom.editor.model.placing.shapes import boxes_of
from greenroom.editor.ui.panels.viewport.preferences import Preferences
from support.viewport import cubes

ODD = (0.3, 0.2, -0.4)


def box(view, obj):
    return boxes_of(view.stage.shapes, [obj])[0]


def test_the_absolute_grid_snaps_only_dragged_axes_and_is_remembered(ui, view):
    cube = view.load(cubes(Cube=ODD))["Cube"]
    ui.select(cube)
    ui.click("Snap settings")
    ui.click("Absolute grid")
    ui.click(view.at(-3, 0, 3))
    ui.select(cube)
    ui.press("Y")
    view.slide("Move X", (1.9, 0, 0), through=ODD)
    assert (tuple(cube.position), view.steps) == ((2, 0.2, -0.4), ["Move Cube"])
    assert Preferences.read(ui.editor.settings).absolute_grid
    ui.press("Ctrl+Z", "2")
    view.glide()
    view.pull("Move centre", ODD, (1.2, 1.9, -0.4))
    assert tuple(cube.position) == (1, 2, -0.4)


@pytest.mark.parametrize("linked", [False, True])
def test_a_pivot_moves_while_mesh_collider_and_children_stay(ui, view, tmp_path, linked):
    scene = gr.Scene()
    door = scene.create("Door", gr.MeshRenderer(color=(1, 0, 0, 1)), gr.Collider3D(), scale=(2, 1, 1))
    door.create("Knob", gr.MeshRenderer(), position=(0, 0, -2))
    if linked:
        scene.save(tmp_path / "door.scene")
        scene = gr.Scene()
        door = scene.instantiate(tmp_path / "door.scene")["Door"]
    view.load(scene)
    ui.select(door)
    before = box(view, door)
    ui.press("P", "Y")
    view.slide("Move X", (1, 0, 0))
    assert (tuple(door.position), view.steps) == ((1, 0, 0), ["Move pivot"])
    assert np.allclose(box(view, door), before) and tuple(door.get(gr.Collider3D).center) == (-0.5, 0, 0)
    assert tuple(door.children[-1].get(gr.MeshRenderer).color) == (1, 0, 0, 1)
    __import__("PIL.Image").Image.fromarray(ui.picture()).save("/tmp/p14.png")  # SHOT
    ui.press("Ctrl+Z")
    assert tuple(door.position) == (0, 0, 0) and door.get(gr.MeshRenderer) and len(door.children) == 1


def test_a_flipped_sprite_stays_in_2d(ui, view):
    scene = gr.Scene()
    sprite = scene.create("Sprite", gr.Sprite(flip_x=True), scale=(2, 2, 1))
    view.load(scene)
    ui.select(sprite)
    ui.press("2", "P", "Y")
    view.glide()
    before = box(view, sprite)
    view.pull("Move centre", (0, 0, 0), (1, -1, 0))
    assert tuple(sprite.position) == (1, -1, 0) and np.allclose(box(view, sprite), before)


def test_the_pivot_of_a_light_is_refused(ui, view):
    scene = gr.Scene()
    lamp = scene.create("Lamp", gr.Light3D())
    view.load(scene)
    ui.select(lamp)
    ui.press("P")
    view.slide("Move X", (1, 0, 0))
    assert (tuple(lamp.position), view.steps) == ((0, 0, 0), [])
    assert "Light3D" in str(ui.take_errors())


def test_a_refusal_takes_back_the_pivots_that_had_already_moved(ui, view):
    scene = cubes(Cube=(2, 0, 0))
    sprite = scene.create("Sprite", gr.Sprite())
    view.load(scene)
    ui.select(scene["Cube"], sprite)
    ui.press("P")
    view.slide("Move Z", (0, 0, 1))
    assert "plane" in str(ui.take_errors())
    assert (tuple(scene["Cube"].position), view.steps) == ((2, 0, 0), []) and scene["Cube"].get(gr.MeshRenderer)


def test_the_menu_puts_a_pivot_at_the_base(ui, view):
    cube = view.load(cubes(Cube=(0, 2, 0)))["Cube"]
    ui.select(cube)
    before = box(view, cube)
    ui.menu("Object", "Pivot", "Pivot to base")
    assert (tuple(cube.position), view.steps) == ((0, 1.5, 0), ["Move pivot"]) and np.allclose(box(view, cube), before)


def test_a_part_of_an_instance_lands_on_the_world_grid(ui, view, tmp_path):
    cubes(Cube=(0, 0, 0)).save(tmp_path / "crate.scene")
    scene = gr.Scene()
    cube = scene.instantiate(tmp_path / "crate.scene", position=ODD)["Cube"]
    view.load(scene)
    ui.select(cube)
    ui.menu("View", "Tool", "Absolute grid")
    view.slide("Move X", (1.9, 0, 0), through=ODD, keys="Ctrl")
    assert tuple(cube.world_position) == pytest.approx((2, 0.2, -0.4))
    ui.press("Shift+G")
    assert tuple(cube.world_position) == pytest.approx((2, 0, 0)) and len(view.steps) == 2


def test_the_collider_of_a_turned_object_stays(ui, view):
    scene = gr.Scene()
    gate = scene.create("Gate", gr.Collider3D(), rotation=(10, 40, 0), scale=(2, 1, 3))
    view.load(scene)
    ui.select(gate)
    ui.press("P", "Y")
    view.slide("Move X", (1, 0, 0))
    centre = np.array(gate.world_matrix) @ (*gate.get(gr.Collider3D).center, 1)
    assert tuple(gate.position) == (1, 0, 0) and np.allclose(centre[:3], 0)

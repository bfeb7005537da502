import numpy as np
import pytest

import greenroom as gr
from greenroom.editor.model.placing.shapes import boxes_of
from greenroom.editor.ui.panels.viewport.preferences import Preferences
from greenroom.scene.component_state import state_of
from support.clips import write_robot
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


def painted():
    layer = gr.TileMap(cell_size=(2, 2))
    layer.set_tile(3, 1, 5)
    return layer


@pytest.mark.parametrize(
    ("make", "word"),
    [
        (lambda: gr.Light3D(kind="spot", intensity=7), "light"),
        (lambda: gr.Light2D(kind="point", range=3), "light"),
        (lambda: gr.Camera(fov=33), "camera"),
        (lambda: gr.Text(text="Exit", space="world"), "text"),
        (painted, "tiles"),
        (lambda: gr.Decal(size=(2, 3, 1)), "decal"),
        (lambda: gr.ParticleSystem(rate=0), "particles"),
        (lambda: gr.Landscape(), "ground"),
    ],
)
def test_what_has_no_offset_stays_in_place_on_a_child(ui, view, tmp_path, make, word):
    prefab, component = gr.Scene(), make()
    prefab.create("Thing", component, rotation=(10, 40, 0), scale=(2, 2, 2))
    prefab.save(tmp_path / "thing.scene.json")
    scene = gr.Scene()
    thing = scene.instantiate(tmp_path / "thing.scene.json", "Placed")["Thing"]
    view.load(scene)
    family, matrix = type(component), np.array(thing.world_matrix)
    values = dict(state_of(thing.get(family)).data())
    ui.select(thing)
    ui.press("P", "Y")
    view.slide("Move X", (1, 0, 0))
    assert (tuple(thing.position), view.steps, thing.get(family)) == ((1, 0, 0), ["Move pivot"], None)
    ui.document.save(str(tmp_path / "level.scene.json"))
    child = gr.Scene.load(tmp_path / "level.scene.json")["Placed"][f"Thing {word}"]
    assert np.allclose(child.world_matrix, matrix) and state_of(child.get(family)).data() == values
    ui.press("Ctrl+Z")
    assert not thing.children and state_of(thing.get(family)).data() == values


@pytest.mark.parametrize(
    ("make", "reason"), [(gr.Light3D, "shines the same from anywhere"), (gr.Text, "placed by its anchor")]
)
def test_what_has_no_place_has_no_pivot_unless_it_has_children(ui, view, make, reason):
    scene = gr.Scene()
    thing = scene.create("Thing", make())
    view.load(scene)
    ui.select(thing)
    ui.press("P", "Y")
    view.slide("Move X", (1, 0, 0))
    assert (tuple(thing.position), view.steps) == ((0, 0, 0), [])
    assert reason in str(ui.take_errors())
    child = thing.create("Child")
    view.slide("Move X", (1, 0, 0))
    assert (tuple(thing.position), tuple(child.world_position), len(thing.children)) == ((1, 0, 0), (0, 0, 0), 1)


def test_a_prop_on_a_bone_has_a_pivot_and_the_bone_has_none(ui, view, tmp_path):
    scene = gr.Scene()
    robot = scene.instantiate(write_robot(tmp_path), "Robot")
    prop = robot["Hand"].create("Prop", gr.Collider3D())
    view.load(scene, target=(0, 0, 7))
    ui.press("P", "Y")
    for obj in (robot["Hand"], prop):
        ui.select(obj)
        view.slide("Move X", (1, 0, 0), through=tuple(obj.world_position))
    assert "the clips of 'Robot' depend on it" in str(ui.take_errors())
    assert (tuple(prop.position), view.steps) == ((1, 0, 0), ["Move pivot"])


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

"""The Solid tools, by real input."""

import numpy as np
import pytest
from PIL import Image

import greenroom as gr
from greenroom.assets.material import Material
from greenroom.storage.material_writing import material_bytes
from support.viewport import ViewportDriver


@pytest.fixture
def view(ui):
    view = ViewportDriver(ui)
    view.load(gr.Scene(), distance=14.0)
    ui.click(view.at(0, 0, 0))
    return view


def with_wall(view, **pose):
    scene = gr.Scene()
    wall = scene.create("Wall", gr.Solid(size=(6, 3, 0.5)), position=(0, 1.5, 0), **pose)
    view.load(scene, distance=12.0)
    return wall


def drag(view, start, end, **options):
    view.ui.drag(view.at(*start), view.at(*end), **options)


def box_of(obj):
    world = np.array(obj.world_matrix)[:3]
    return (
        (world[:, 3] + np.outer((-0.5, 0.5), np.abs(world[:, :3]) @ np.array(obj.get(gr.Solid).size))).round(6).tolist()
    )


def test_a_footprint_and_a_height_make_one_step(ui, view):
    ui.press("B")
    drag(view, (-2.05, 0, -1.02), (2.05, 0, 1.97))
    assert not view.steps
    ui.click(view.at(2, 2.55, 2))
    assert box_of(ui.scene.find("Box")) == [[-2, 0, -1], [2, 2.5, 2]]
    assert (view.steps, ui.selected) == (["Draw box"], ["Box"])
    ui.press("O")
    assert box_of(ui.scene.find("Box inside")) == [[-1.75, 0.25, -0.75], [1.75, 2.25, 1.75]]
    ui.press("Ctrl+Z", "Ctrl+Z")
    assert ui.scene.stats().objects == 0


def test_a_storey_takes_the_material_of_the_solid_that_it_is_drawn_on(ui, view, tmp_path):
    (path := tmp_path / "brick.material.json").write_bytes(material_bytes(Material(), str(path)))
    (scene := gr.Scene()).create("House", below := gr.Solid(size=(4, 1, 4), material=path, texture_size=2, color="red"))
    view.load(scene, distance=12.0)
    ui.click(view.at(4, 0, 0))
    ui.press("B")
    drag(view, (-1, 0.5, -1), (1, 0.5, 1))
    ui.click(view.at(1, 2.5, 1))
    above = ui.scene.find("Box").get(gr.Solid)
    assert (above.material, above.texture_size, above.color) == (below.material, 2, below.color)


def test_escape_leaves_nothing(ui, view):
    ui.press("B")
    drag(view, (0, 0, 0), (2, 0, 2))
    ui.press("Escape")
    ui.click(view.at(2, 2, 2))
    assert not view.steps


def test_stairs_rise_the_way_that_they_were_dragged(ui, view):
    ui.press("B")
    ui.click("Stairs")
    drag(view, (-2, 0, 0), (2, 0, 1))
    ui.click(view.at(2, 2, 1))
    heights = [ui.scene.raycast((x, 9, 0.5), (0, -1, 0)).point.y for x in (-1.9, 1.9)]
    assert heights == pytest.approx([0.2, 2])


def test_an_outline_is_clicked_and_its_corners_drag(ui, view):
    ui.press("B")
    ui.click("Outline")
    for x, z in ((0, 0), (3, 0), (0, 3), (0, 0)):
        ui.click(view.at(x, 0, z))
    ui.click(view.at(0, 1, 0))
    assert box_of(ui.scene.find("Outline")) == [[0, 0, 0], [3, 1, 3]]
    assert [ui.scene.raycast((at, 9, at), (0, -1, 0)) is None for at in (1, 2)] == [False, True]
    ui.frames(2)
    view.pull("Corner 1", (3, 1, 0), (4, 1, -1))
    assert box_of(ui.scene.find("Outline")) == [[0, 0, -1], [4, 1, 3]]


def test_one_drag_cuts_right_through_a_wall(ui, view):
    wall = with_wall(view)
    ui.press("Shift+B")
    drag(view, (-1, 0.05, 0.25), (0.05, 2, 0.25))
    (door,) = wall.children
    assert box_of(door) == [[-1, 0, -0.25], [0, 2, 0.25]]
    assert view.steps == ["Cut an opening"]
    assert ui.scene.raycast((-0.5, 1, 5), (0, 0, -1)) is None
    ui.press("Ctrl+Z")
    assert ui.scene.raycast((-0.5, 1, 5), (0, 0, -1)).object is wall
    ui.press("Ctrl+Shift+Z", "Ctrl+Shift+A", "W")
    ui.click(view.at(-0.5, 1, 0))
    assert ui.selected == ["Opening"]


def test_an_arch_in_a_turned_and_mirrored_wall_is_upright_and_open(ui, view):
    wall = with_wall(view, rotation=(0, 30, 0), scale=(-1, 1, 1))
    ui.press("Shift+B")
    ui.click("Arch")
    right, out = np.array([0.75**0.5, 0, -0.5]), np.array([0.5, 0, 0.75**0.5])
    drag(view, out / 4 - right + (0, 0.05, 0), out / 4 + right + (0, 2.5, 0))
    assert tuple(wall.children[0].get(gr.Solid).size) == pytest.approx((2, 2.5, 0.5))
    hits = [ui.scene.raycast(out + right * x + (0, y, 0), -out) for x, y in ((0, 2.4), (0.9, 0.1), (0.9, 2.4))]
    assert [each is None for each in hits] == [True, True, False]


def test_pushing_in_makes_a_recess(ui, view):
    wall = with_wall(view)
    ui.press("B")
    drag(view, (0, 1, 0.25), (1, 2, 0.25))
    ui.click(view.at(1, 2, 0))
    assert box_of(wall.children[0]) == [[0, 1, 0], [1, 2, 0.25]]


def test_a_room_s_wall_takes_its_cavity_and_its_door_along(ui, view):
    scene = gr.Scene()
    room = scene.create("Room", gr.Solid(size=(4, 3, 4)), position=(0, 1.5, 0))
    inside = room.get(gr.Solid).hollow()
    door = room.create("Door", gr.Solid(size=(1, 2, 0.25), operation="subtract"), position=(0, -0.25, 1.875))
    crate = room.create("Crate", gr.Solid())
    view.load(scene, distance=14.0)
    ui.press("B")
    drag(view, (1.5, 2, 2), (1.5, 2, 3.05), keys="Shift")
    assert box_of(room) == [[-2, 0, -2], [2, 3, 3]]
    assert box_of(inside) == [[-1.75, 0.25, -1.75], [1.75, 2.75, 2.75]]
    assert box_of(door) == [[-0.5, 0.25, 2.75], [0.5, 2.25, 3]]
    ui.frames(2)
    view.pull("Size +X", (2, 1.5, 0.5), (3, 1.5, 0.5))
    assert box_of(room)[1] == [3, 3, 3]
    assert [tuple(each.world_position) for each in (door, crate)] == [(0, 1.25, 2.875), (0, 1.5, 0)]
    assert view.steps == ["Resize Room"] * 2


def test_a_material_dropped_with_shift_goes_on_one_face(ui, view, tmp_path):
    wall = with_wall(view)
    ui.document.save(str(tmp_path / "level.scene.json"))
    (tmp_path / "red.material.json").write_text('{"base_color": [1, 0, 0, 1]}')
    ui.move(view.at(1, 1, 0.25))
    ui.hold("Shift")
    ui.drop(tmp_path / "red.material.json")
    ui.hold("Shift", False)
    assert list(wall.get(gr.Solid).face_materials) == ["front"]
    assert not wall.get(gr.Solid).material


def test_converting_is_undone(ui, view):
    wall = with_wall(view)
    wall.get(gr.Solid).hollow(0.1)
    ui.select(wall)
    ui.menu("Object", "Solid", "Convert to a mesh")
    assert (wall.get(gr.Solid), len(wall.children), ui.scene.stats().triangles) == (None, 0, 24)
    ui.press("Ctrl+Z")
    assert (wall.get(gr.MeshRenderer), len(wall.children), ui.scene.stats().triangles) == (None, 1, 24)


def test_a_cut_goes_on_through_the_next_room_s_wall(ui, view):
    wall = with_wall(view)
    room = ui.scene.create("Room", gr.Solid(size=(6, 3, 4)), position=(0, 1.5, -2.25))
    room.get(gr.Solid).hollow()
    ui.press("Shift+B")
    drag(view, (-1, 0.5, 0.25), (0, 2, 0.25))
    assert [each.parent for each in ui.document.selection.objects] == [room, wall]
    assert ui.scene.raycast((-0.5, 1, 5), (0, 0, -1)).point.z == -4


def test_a_storey_snaps_to_the_edges_of_the_one_below(ui, view):
    scene = gr.Scene()
    scene.create("Below", gr.Solid(size=(4.1, 2, 4.1)), position=(0, 1, 0))
    view.load(scene, distance=22.0)
    ui.press("B")
    drag(view, (-1.9, 2, -1.9), (2, 2, 2))
    ui.click(view.at(2.05, 4, 2.05))
    assert box_of(ui.scene.find("Box")) == [[-2.05, 2, -2.05], [2.05, 4, 2.05]]


def test_the_inspector_clears_one_face_s_material(ui, view):
    solid = with_wall(view).get(gr.Solid)
    solid.face_materials = {"right": gr.Material(), "left": gr.Material()}
    ui.select(solid.object)
    ui.click("2 set")
    ui.click("face_materials.right")
    ui.click("None", "Popup")
    assert list(solid.face_materials) == ["left"]


def test_a_created_solid_holds_a_body_up_in_play(ui, view):
    ui.menu("Create", "Solid", "Box")
    top = ui.scene.find("Box").bounds[1]
    ui.scene.create("Ball", gr.Body(), gr.Collider3D(shape="sphere"), position=(top.x - 1, top.y + 0.6, top.z - 1))
    ui.press("F5")
    ui.frames(30)
    assert ui.editor.playing
    assert ui.scene.find("Ball").get(gr.Body).floor.name == "Box"


def with_rooms(view, storeys=1):
    scene = gr.Scene()
    for storey in range(storeys):
        scene.create(f"Room {storey}", gr.Solid(size=(6, 3, 4)), position=(0, 1.5 + 3 * storey, 0)).get(
            gr.Solid
        ).hollow()
    return view.load(scene, distance=14.0)


@pytest.mark.parametrize(("start", "end"), [(0.05, 2.5), (2.5, 0.05)])
def test_a_doorway_from_the_ground_starts_at_the_floor(ui, view, start, end):
    with_rooms(view)
    ui.press("Shift+B")
    drag(view, (-1, start, 2), (0, end, 2))
    assert box_of(ui.scene.find("Opening")) == [[-1, 0.25, 1.75], [0, 2.5, 2]]


@pytest.mark.parametrize("height", [2.5, 3])
def test_a_stairwell_goes_through_the_ceiling_and_the_floor_above(ui, view, height):
    scene = with_rooms(view, 2)
    flight = gr.Solid(shape="stairs", size=(1, height, 4))
    ui.select(scene.create("Stairs", flight, position=(0, 0.25 + height / 2, -1.25), rotation=(0, 90, 0)))
    ui.click("Cut a stairwell", "Inspector")
    assert view.steps[-1] == "Cut a stairwell for Stairs"
    below = [scene.raycast((x, 5, z), (0, -1, 0)).object.name for x, z in ((1.9, -0.8), (2.1, -1), (0, -0.7))]
    assert below == ["Stairs", "Room 1", "Room 1"]
    assert scene.raycast((1.9, 1, -1), (0, 1, 0)).point.y == pytest.approx(5.75)
    ui.click("Cut a stairwell", "Inspector")
    assert "reaches no Solid" in ui.take_errors()[0]


def test_a_dropped_picture_becomes_one_material_and_replaces_no_file(ui, view, tmp_path):
    Image.new("RGB", (4, 4), "red").save(tmp_path / "bricks.png")
    (tmp_path / "bricks.material.json").write_text("mine")
    solid = with_wall(view).get(gr.Solid)
    ui.move(view.at(2, 1, 0.25))
    ui.drop(tmp_path / "bricks.png")
    ui.hold("Shift")
    ui.drop(tmp_path / "bricks.png")
    assert solid.material.endswith("bricks 2.material.json") and solid.face_materials == {"front": solid.material}
    assert (tmp_path / "bricks.material.json").read_text() == "mine"
    red, green, _ = view.picture()(-2, 1, 0.25).ravel().tolist()
    assert red > green * 2
    assert view.steps == ["Set material of Wall", "Put a material on a face"]


def test_the_inspector_starts_with_the_shape(ui, view):
    ui.select(with_wall(view))
    tops = [ui.find(name, "Inspector").at()[1] for name in ("shape", "material", "collide", "group")]
    assert tops == sorted(tops)


def test_an_opening_behind_many_solids_keeps_its_icon(ui, view):
    scene = gr.Scene()
    wall = scene.create("Wall", gr.Solid(size=(6, 3, 0.5)), position=(0, 1.5, 0))
    wall.create("Door", gr.Solid(size=(1, 2, 0.5), operation="subtract"))
    wall.create("Peephole", gr.Solid(size=(0.05, 0.05, 0.05), operation="subtract"), position=(2, 1, 0))
    for _ in range(160):
        scene.create(None, gr.Solid(size=(0.1, 0.1, 0.1)), position=(0, 0, 2))
    view.load(scene, distance=12.0)
    for place, name in (((0, 1.5, 0), "Door"), ((2, 2.5, 0), "Wall")):
        ui.select()
        ui.click(view.at(*place))
        assert ui.selected == [name]

import pytest

import greenroom as gr
from support.viewport import cubes


@pytest.fixture
def table(view):
    scene = cubes(Table=(2, 1, 0))
    scene["Table"].scale = (3, 0.5, 3)
    return view.load(scene, target=(2.0, 1.25, 0.0))["Table"]


def import_file(ui, path):
    ui.press("Ctrl+I")
    ui.type(path.as_posix())
    ui.press("Enter")
    ui.until(lambda: ui.selected)


def test_a_new_cube_rests_on_the_grid_as_one_undo_step(ui, view):
    scene = view.load(gr.Scene())
    ui.menu("Create", "Mesh", "Cube")
    assert (tuple(scene["Cube"].position), view.steps) == ((0, 0.5, 0), ["Create Cube"])
    ui.press("Ctrl+Z")
    assert "Cube" not in scene
    ui.press("Ctrl+Y")
    assert scene["Cube"].position.y == 0.5


@pytest.mark.parametrize(
    ("menu", "height"),
    [(("Mesh", "Sphere"), 1.75), (("Collider3D",), 1.75), (("Empty",), 1.25), (("Light", "Point light"), 4.25)],
)
def test_a_new_object_goes_on_the_surface_in_view(ui, table, menu, height):
    ui.menu("Create", *menu)
    assert tuple(ui.scene[menu[-1]].position) == (2, height, 0)


def test_a_hidden_object_holds_nothing_up(ui, table):
    ui.select(table)
    ui.press("H")
    ui.menu("Create", "Mesh", "Cube")
    assert ui.scene["Cube"].position.y == 0.5


def test_at_the_foot_of_a_wall_a_cube_is_in_neither_wall_nor_floor(ui, view):
    scene = cubes(Wall=(0, 2, -0.5))
    scene["Wall"].scale = (8, 4, 1)
    view.load(scene, target=(0.0, 0.2, 0.0), yaw=0.0)
    ui.menu("Create", "Mesh", "Cube")
    assert tuple(scene["Cube"].position) == (0, 0.5, 0.5)


def test_in_2d_a_new_object_is_centred(ui, view):
    scene = view.load(gr.Scene())
    ui.click("2D")
    view.glide()
    ui.menu("Create", "Mesh", "Cube")
    assert tuple(scene["Cube"].position) == (0, 0, 0)


def test_an_import_rests_on_a_part_of_an_instance(ui, view, tmp_path):
    cubes(Box=(0, 0, 0)).save(path := tmp_path / "crate.scene.json")
    (scene := gr.Scene()).instantiate(path).position = (0, 2, 0)
    view.load(scene, target=(0.0, 2.5, 0.0))
    import_file(ui, path)
    assert (tuple(scene["crate 2"].position), len(view.steps)) == ((0, 3, 0), 1)


def test_the_noise_in_a_models_vertices_stays_out_of_its_position(ui, view, tmp_path):
    (path := tmp_path / "shard.obj").write_text("v 0 4e-9 0\nv 1 1 0\nv 0 1 1\nf 1 2 3\n")
    scene = view.load(gr.Scene())
    import_file(ui, path)
    assert tuple(scene["shard"].position) == (0, 0, 0)
    scene["shard"].position.y = 3
    ui.move(view.at(0, 0, 0))
    ui.press("G")
    assert scene["shard"].position.y == 0


def test_noise_that_a_file_brings_reads_as_zero(ui, view):
    scene = view.load(cubes(Box=(0, -4e-09, 0)))
    ui.select(scene["Box"])
    assert ui.field_text("position.y", "Inspector") == "0"
    assert scene["Box"].position.y == -4e-09


def test_an_empty_is_seen_and_picked_by_click_and_box(ui, view):
    scene = gr.Scene()
    scene.create("Spawn", position=(2, 1, 0))
    scene.create("Zone", gr.Collider3D(solid=False), position=(-2, 1, 0))
    scene.create("Group", position=(0, 2, 0)).create("Box", gr.MeshRenderer(), position=(0, -3, 0))
    view.load(scene)
    shown = view.picture()(2, 1, 0, reach=6)
    for place, names in (((2, 1, 0), ["Spawn"]), ((-2, 1, 0), ["Zone"]), ((0, 2, 0), [])):
        ui.press("Q")
        ui.click(view.at(*place))
        assert ui.selected == names
    ui.drag(view.at(2, 1, 0) - 30, view.at(2, 1, 0) + 30)
    assert ui.selected == ["Spawn"]
    ui.press("H")
    ui.click(view.at(2, 1, 0))
    assert ui.selected == []
    assert shown.max() > view.picture()(2, 1, 0, reach=6).max() + 40


def test_an_empty_in_a_prefab_is_picked_but_the_nodes_of_a_model_are_not(ui, view, tmp_path):
    (model := tmp_path / "rig.gltf").write_text(
        '{"asset": {"version": "2.0"}, "scenes": [{"nodes": [0]}],'
        ' "nodes": [{"name": "Bone", "translation": [-2, 1, 0]}]}'
    )
    prefab = cubes(Box=(0, 0, 0))
    prefab.create("Muzzle", position=(2, 1, 0))
    prefab.instantiate(model)
    prefab.save(path := tmp_path / "gun.scene.json")
    (scene := gr.Scene()).instantiate(path)
    view.load(scene)
    ui.press("Q")
    for name in ("gun", "Muzzle"):
        ui.click(view.at(2, 1, 0))
        assert ui.selected == [name]
    ui.click(view.at(-2, 1, 0))
    assert ui.selected == []

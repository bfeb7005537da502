import numpy as np
import PIL.Image
import pytest
from imgui_bundle import imgui

import greenroom as gr
from greenroom.editor.ui.dragging import Dragging
from support.viewport import cubes


@pytest.fixture
def crate(tmp_path):
    cubes(Box=(0, 0, 0)).save(path := tmp_path / "crate.scene.json")
    return path


@pytest.fixture
def table(ui, view):
    scene = view.load(cubes(Table=(2, 1, 0)))
    scene["Table"].scale = (3, 0.5, 3)
    ui.frames()
    return scene["Table"]


def drag_in(ui, monkeypatch, path, pixel):
    """From a source in the status bar, as the asset browser offers its files."""

    def offer():
        imgui.button("Source")
        ui.editor.service(Dragging).offer_files([path.as_posix()])

    monkeypatch.setitem(ui.editor._hooks, "status", [("Source", offer)])
    ui.frames(2)
    ui.drag("Source", pixel)


def positions(scene, names):
    return [tuple(scene[name].world_position) for name in names]


def test_a_dragged_prefab_rests_on_the_surface_under_the_mouse(ui, view, table, crate, monkeypatch):
    drag_in(ui, monkeypatch, crate, view.at(2.4, 1.25, 0.3))
    assert tuple(ui.scene["crate"].position) == pytest.approx((2.4, 1.75, 0.3), abs=0.04)
    assert ui.scene["crate"].position.y == 1.75
    ui.press("Ctrl+Z")
    assert "crate" not in ui.scene


def test_files_from_the_desktop_land_side_by_side_on_the_snapped_grid(ui, view, table, crate):
    ui.press("Y")
    ui.move(view.at(-3.2, 0, 1.9))
    ui.drop(crate, crate)
    assert positions(ui.scene, ["crate", "crate 2"]) == [(-3, 0.5, 2), (-2, 0.5, 2)]


def test_a_texture_goes_to_the_object_under_the_mouse(ui, view, table, tmp_path, monkeypatch):
    PIL.Image.new("RGB", (2, 2), "red").save(path := tmp_path / "RED.PNG")
    drag_in(ui, monkeypatch, path, view.at(2, 1.25, 0))
    assert table.get(gr.MeshRenderer).texture == path.as_posix()


def test_a_script_and_a_material_go_to_the_object_under_the_mouse(ui, view, table, tmp_path):
    (script := tmp_path / "spin.py").write_text(
        "import greenroom as gr\nclass Spin(gr.Script):\n    speed: float = 1.0\n"
    )
    (material := tmp_path / "gold.material.json").write_text("{}")
    ui.move(view.at(-3, 0, 0))
    ui.drop(material)
    assert "onto an object" in ui.messages("warning")[0]
    ui.move(view.at(2, 1.25, 0))
    ui.drop(script, material)
    assert table.get(gr.MeshRenderer).material == material.as_posix()
    assert any(key.endswith(":Spin") for key in table._components)


def test_a_script_goes_to_the_whole_prefab_unless_a_part_is_selected(ui, view, crate, tmp_path):
    (script := tmp_path / "spin.py").write_text("import greenroom as gr\nclass Spin(gr.Script): ...\n")
    whole = view.load(gr.Scene()).instantiate(crate)
    for obj, chosen in ((whole, []), (whole["Box"], [whole["Box"]])):
        ui.select(*chosen)
        ui.move(view.at(0.3, 0.5, -0.3))
        ui.drop(script)
        assert (view.steps[-1], ui.selected) == (f"Add Spin to {obj.name}", [obj.name])


def test_drop_to_floor_stacks_and_falls_back_on_the_grid(ui, view, table):
    scene = ui.scene
    for name, position in {"Top": (2, 9, 0), "Low": (2.2, 4, 0), "Edge": (3.8, 4, 1), "Off": (-4, -3, 0)}.items():
        scene.create(name, gr.MeshRenderer(), position=position)
    scene.create("Ball", gr.MeshRenderer(mesh="builtin:sphere"), position=(-6, 3, 0), rotation=(45, 0, 45))
    ui.select(*scene.root.children[1:])
    ui.press("G")
    assert positions(scene, ["Top", "Low", "Edge", "Off"]) == [
        (2, 2.75, 0),
        (2.2, 1.75, 0),
        (3.8, 1.75, 1),
        (-4, 0.5, 0),
    ]
    assert scene["Ball"].position.y == pytest.approx(0.5, abs=0.01)
    assert view.steps[-1] == "Drop to floor"


def test_align_and_distribute(ui, view):
    scene = cubes(A=(0, 3, 0.1), C=(10, 5, 0.3), B=(2, 1, 0.2))
    scene["C"].scale = (3, 3, 3)
    view.load(scene)
    ui.select(*scene.root.children)
    ui.menu("Object", "Align", "Align least Y")
    assert positions(scene, "ABC") == [(0, 1, 0.1), (2, 1, 0.2), (10, 2, 0.3)]
    ui.menu("Object", "Distribute", "Even centres along X")
    assert [x for x, _, _ in positions(scene, "ABC")] == [0, 5, 10]
    ui.menu("Object", "Distribute", "Even gaps along X")
    assert [x for x, _, _ in positions(scene, "ABC")] == [0, 4.5, 10]
    ui.press("Shift+G")
    assert scene["C"].position.z == 0
    assert view.steps == ["Align", "Distribute", "Distribute", "Snap to grid"]


def test_an_array_is_spaced_by_the_size_and_undone_at_once(ui, view, table):
    ui.select(table)
    ui.press("Ctrl+Shift+D")
    for field, text in (("Count X", "3"), ("Count Z", "2")):
        ui.click(ui.find(field).at(0.1))
        ui.press("Ctrl+A")
        ui.type(text)
    ui.press("Enter")
    assert [tuple(obj.position) for obj in ui.scene.walk()] == [(x, 1, z) for z in (0, 3) for x in (2, 5, 8)]
    assert ui.selected == ["Table", *(f"Table {number}" for number in range(2, 7))]
    ui.press("Ctrl+Z")
    assert list(ui.scene.walk()) == [table]


def test_an_array_is_previewed_as_its_count_is_typed(ui, view, table):
    ui.select(table)
    ui.press("Ctrl+Shift+D")
    ui.type("3")
    (preview,) = view.stage.debug_draw.wires
    assert preview.matrices[:, :, 3].tolist() == [[5, 1, 0], [8, 1, 0]]
    ui.press("Escape")
    assert (view.stage.debug_draw.wires, list(ui.scene.walk())) == ([], [table])


def test_an_array_past_the_limit_is_refused(ui, view, table):
    ui.select(table)
    ui.press("Ctrl+Shift+D")
    ui.enter(ui.find("Count X").at(0.1), "2000000000")
    assert "at most 200,000" in ui.take_errors()[0]
    assert list(ui.scene.walk()) == [table]


def test_a_group_keeps_its_members_in_place_and_ungroup_frees_them(ui, view):
    scene = cubes(First=(9, 9, 9), A=(0, 1, 0), Last=(8, 8, 8))
    scene["Last"].rotation = (0, 40, 0)
    scene["Last"].create("B", gr.MeshRenderer()).world_position = (4, 1, 0)
    scene["B"].world_quaternion = scene["A"].quaternion
    view.load(scene)
    before = np.array(scene["B"].world_matrix)
    ui.select(scene["B"], scene["A"])
    ui.press("Ctrl+G")
    assert [obj.name for obj in scene.walk()] == ["First", "Group", "A", "B", "Last"]
    assert tuple(scene["Group"].position) == pytest.approx((2, 0.5, 0))
    ui.press("Ctrl+Shift+G")
    assert [obj.name for obj in scene.root.children] == ["First", "A", "B", "Last"]
    assert np.array(scene["B"].world_matrix) == pytest.approx(before, abs=1e-9)
    assert view.steps == ["Group", "Ungroup"]


def test_a_prefab_that_is_dropped_during_an_isolation_rests_on_the_surface_too(ui, view, table, crate, monkeypatch):
    ui.select(table)
    ui.press("Shift+H")
    ui.select(ui.scene.root)
    ui.press("L")
    drag_in(ui, monkeypatch, crate, view.at(2.4, 1.25, 0.3))
    assert ui.scene["crate"].position.y == 1.75

import numpy as np
import pytest

import greenroom as gr
from greenroom.editor.ui.panels.assets.panel import AssetBrowser
from greenroom.editor.ui.panels.viewport.tools.place import Place
from support.viewport import cubes


@pytest.fixture
def tool(ui, view, tmp_path):
    """The Place tool, holding a 2 by 1 by 0.5 m wall whose origin is at a bottom corner."""
    wall, scene = gr.Scene(), gr.Scene()
    wall.create("Bricks", gr.MeshRenderer(), position=(1, 0.5, 0.25), scale=(2, 1, 0.5))
    wall.save(file := tmp_path / "wall.scene.json")
    scene.save(tmp_path / "level.scene.json")
    view.load(scene)
    ui.editor.service(AssetBrowser).selection.show([str(file)])
    ui.editor.service(AssetBrowser).selection.set([str(file)])
    ui.move(view.at(0, 0, 0))
    ui.press("K")
    ui.until(lambda: ui.editor.service(Place).ghost)
    return ui.editor.service(Place)


def poses(ui):
    return np.array([(*obj.position, obj.rotation.y) for obj in ui.scene.root.children])


def test_a_ghost_shows_where_a_turned_piece_lands_on_the_grid(ui, view, tool):
    ui.press("Y", "R")
    ui.move(view.at(2.05, 0, 0.95))
    ghosted, empty = (picture := view.picture())(2.25, 1, 0)[0], picture(3.5, 0, 1)[0]
    assert ghosted[2] - ghosted[0] > empty[2] - empty[0] + 15
    assert not ui.scene.root.children
    ui.click(view.at(2.05, 0, 0.95))
    assert poses(ui).tolist() == [[2, 0, 1, 90]]
    assert view.steps == ["Place wall.scene.json"]
    ui.press("Escape")
    assert tool.ghost is None


def test_pieces_snap_beside_and_on_top_of_a_turned_neighbour(ui, view, tool, tmp_path):
    first = ui.scene.root.instantiate(tmp_path / "wall.scene.json", position=(0.37, 0, 0.11), rotation=(0, 20, 0))
    to_world = np.array(first.world_matrix)[:3]
    ui.click(view.at(*to_world @ (3.2, 0, 0.4, 1)))
    ui.click(view.at(*to_world @ (1.1, 1, 0.3, 1)))
    expected = [(*to_world @ (2, 0, 0, 1), 20), (0.37, 1, 0.11, 20)]
    assert poses(ui)[1:] == pytest.approx(np.array(expected), abs=1e-5)


def test_a_drag_lays_a_row_as_one_step(ui, view, tool):
    ui.press("Y")
    ui.drag(view.at(0, 0, 2), view.at(5.2, 0, 2.3))
    assert poses(ui).tolist() == [[x, 0, 2, 0] for x in (0, 2, 4)]
    ui.press("Ctrl+Z")
    assert not ui.scene.root.children


def test_keys_go_to_the_tool_once_the_mouse_leaves_the_assets_panel(ui, view, tool):
    ui.click(ui.find("Search files").at(0.5, 3))
    assert isinstance(ui.editor.layout.focused, AssetBrowser)
    ui.move(view.at(0, 0, 0))
    ui.frames(2)
    ui.press("R")
    assert (ui.editor.layout.focused.title, tool.yaw) == ("Viewport", 90)


def fill(ui, **fields):
    for name, text in fields.items():
        ui.click(ui.find(name.replace("_", " ")).at(0.1))
        ui.press("Ctrl+A")
        ui.type(text)


def test_a_line_runs_along_the_objects_own_length(ui, view):
    scene = view.load(cubes(Box=(0, 0, 0)))
    scene["Box"].rotation = (0, 30, 0)
    ui.select(scene["Box"])
    ui.press("Ctrl+Shift+D")
    ui.click("Line")
    fill(ui, Count="3", Step_Y="0.5")
    ui.press("Enter")
    assert poses(ui) == pytest.approx(np.array([(n * 0.75**0.5, n / 2, -n / 2, 30) for n in range(3)]), abs=1e-5)


def test_a_circle_is_previewed_and_turns_its_copies(ui, view):
    ui.select(view.load(cubes(Box=(0, 0, 2)))["Box"])
    ui.press("Ctrl+Shift+D")
    ui.click("Circle")
    fill(ui, Count="4")
    expected = np.array([(2, 0, 0, 90), (0, 0, -2, 180), (-2, 0, 0, 270)])
    assert view.stage.debug_draw.wires[0].matrices[:, :, 3] == pytest.approx(expected[:, :3], abs=1e-9)
    ui.press("Enter")
    assert poses(ui)[1:] == pytest.approx(expected, abs=1e-9)


def test_randomise_previews_cancels_and_repeats_for_a_seed(ui, view):
    scene = view.load(cubes(**{f"Box {n}": (n * 2, 0, 0) for n in range(6)}))
    boxes = scene.root.children

    def state():
        return np.array([(*obj.position, *obj.rotation, *obj.scale, *obj.get(gr.MeshRenderer).color) for obj in boxes])

    before = state()
    ui.select(*boxes)
    ui.menu("Object", "Randomise…")
    fill(ui, Position_Z="2", Tint="50")
    ui.frames(3)
    shown = state()
    assert ((shown != before).any(axis=0) == [0, 0, 1, 0, 1, 0, 1, 1, 1, 1, 1, 1, 0]).all()
    assert (np.abs(shown - before).max(axis=0)[[2, 6, 9]] <= (2, 0.15, 0.5)).all()
    ui.click("Cancel")
    assert ((state() == before).all(), view.steps) == (True, [])
    ui.select(*boxes[::-1])
    ui.menu("Object", "Randomise…")
    ui.press("Enter")
    assert ((state() == shown).all(), view.steps) == (True, ["Randomise"])
    ui.press("Ctrl+Z")
    assert (state() == before).all()


def test_randomised_objects_stay_on_a_hill(ui, view):
    scene = gr.Scene()
    ground = scene.create("Ground").add(gr.Landscape(resolution=33))
    ground.sculpt("raise", (0, 0), 9, 4)
    tree = scene.create("Tree", gr.MeshRenderer(), position=(4, ground.height_at(4, 0) + 0.5, 0))
    view.load(scene)
    ui.select(tree)
    ui.menu("Object", "Randomise…")
    fill(ui, Position_X="3", Position_Z="3")
    ui.press("Enter")
    assert tree.position.z
    assert tree.position.y == pytest.approx(ground.height_at(tree.position.x, tree.position.z) + 0.5, abs=1e-5)

import numpy as np
import pytest

import greenroom as gr
from greenroom.editor.features.scatter.tool import ScatterBrush
from support.ground import ground
from support.viewport import ViewportDriver
from support.woods import spots, wood, write_tree


@pytest.fixture
def view(ui):
    ui.size = ui.io.display_size = (1100, 1150)
    ui.editor.service(ScatterBrush).tip.seeds.seed(1)
    return ViewportDriver(ui)


def test_an_item_is_dropped_in_and_a_stroke_goes_round_a_house(ui, view, tmp_path):
    scene = ground().object.scene
    scene.create("House", gr.MeshRenderer(), position=(5, 2, 0), scale=(6, 4, 6))
    view.load(scene, distance=70.0)
    ui.menu("Create", "Scatter")
    scatter = ui.scene["Scatter"].get(gr.Scatter)
    ui.click("Paint", "Inspector")
    ui.click(view.at(-5, 0, 0))
    assert "nothing to paint" in str(ui.messages("warning"))
    ui.move("+  Add item", "Inspector")
    ui.drop(write_tree(tmp_path))
    ui.drag(view.at(-5, 0, 0), view.at(18, 0, 0), steps=3)
    points = scatter.get_copies().positions
    assert len(points) > 15 and np.abs(points[:, 1]).max() < 1e-9 and points[:, 0].max() > 16
    assert (np.abs(points[:, ::2] - (5, 0)).max(axis=1) > 3).all()
    ui.click(view.at(18, 0, 0), keys="Shift")
    assert len(scatter.get_copies((18, 0), 5.5)) == 0
    assert view.steps == ["Create Scatter", "Add items to Scatter", "Paint Scatter", "Erase Scatter"]
    ui.press("Ctrl+Z")
    assert np.array_equal(scatter.get_copies().positions, points)


def test_items_are_set_aside_weighted_and_made_into_objects(ui, view):
    scatter = wood(items=["builtin:cone", "builtin:cube"])
    scatter.add("cone", [(10, 0)], scales=4)
    view.load(scatter.scene, distance=60.0)
    ui.click(view.at(10, 0.5, 0))
    assert ui.selected == ["Wood"]
    ui.enter("weights 1", "4", "Inspector")
    assert scatter.weights == {"cube": 4}
    ui.click("Paint", "Inspector")
    ui.click(ui.find_all("Item", "Inspector")[1].at())
    ui.click(view.at(10, 0, 0))
    painted = spots(scatter)
    assert len(painted) > 4 and set(scatter.get_copies().items) == {"cone"}
    ui.click("To objects", "Inspector")
    assert len(scatter.object.children) == len(painted) and scatter.count == 0
    ui.press("Ctrl+Z")
    assert spots(scatter) == painted and not scatter.object.children


def test_the_brush_makes_objects_of_what_it_covers(ui, view):
    scatter = wood()
    scatter.add("cone", [(8, 0), (10, 1), (25, 0)])
    view.load(scatter.scene, distance=60.0)
    ui.select(scatter.object)
    ui.press("J")
    ui.click("Make objects")
    ui.drag(view.at(9, 0, 3), view.at(12, 0, 3), steps=2)
    assert spots(scatter) == {(25, 0)} and sorted(each.position.x for each in scatter.object.children) == [8, 10]

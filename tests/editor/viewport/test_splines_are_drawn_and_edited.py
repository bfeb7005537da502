import numpy as np
import pytest

import greenroom as gr


def places(spline):
    return np.array([each.position for each in spline.points]) + spline.object.position


def draw(ui, view, *points):
    ui.move(view.at(*points[0]))
    ui.press("N")
    for point in points:
        ui.click(view.at(*point))
    return ui.document.selection.active.get(gr.Spline)


def test_points_are_added_inserted_moved_deleted_and_closed(ui, view):
    view.load(gr.Scene(), distance=16)
    ui.press("Y")
    step = view.stage.preferences.move_step
    spline = draw(ui, view, (0.1 * step, 0, 3), (4, 0, 3), (4, 0, -3))
    assert places(spline).tolist() == [[0, 0, 3], [4, 0, 3], [4, 0, -3]]
    ui.click(view.handles["Point 0"])
    assert spline.closed
    ui.click(view.handles["Point 1"])
    ui.press("C")
    assert spline.points[1] == gr.SplinePoint.corner((4, 0, 0))
    ui.drag(view.at(*spline.point_at(spline.length - 3)), view.at(-2, 0, -2))
    assert places(spline)[3].tolist() == [-2, 0, -2]
    ui.drag(view.handles["Point 3"], view.at(-2, 2, -2), keys="Shift")
    assert places(spline)[3].tolist() == [-2, 2, -2]
    ui.press("Delete")
    assert len(spline.points) == 3
    assert view.steps[2:] == [
        *("Add a point", "Close the spline", "Make a corner", "Insert a point", "Move a point", "Delete a point")
    ]
    ui.press(*["Ctrl+Z"] * 8)
    assert list(ui.scene.walk()) == []


def test_a_tangent_swings_its_opposite_unless_shift_is_held(ui, view):
    view.load(gr.Scene(), distance=16)
    ui.press("Y")
    spline = draw(ui, view, (0, 0, 3), (3, 0, 3), (6, 0, 3))
    ui.click(view.handles["Point 1"])
    ui.drag(view.handles["Tangent out"], view.at(3, 0, 1))
    assert spline.points[1] == gr.SplinePoint((3, 0, 0), (0, 0, 1), (0, 0, -2))
    ui.drag(view.handles["Tangent in"], view.at(1, 0, 3), keys="Shift")
    assert spline.points[1] == gr.SplinePoint((3, 0, 0), (-2, 0, 0), (0, 0, -2))


def test_inserting_between_set_tangents_keeps_the_shape(ui, view):
    scene = gr.Scene()
    points = [gr.SplinePoint((0, 0, 3), (-3, 0, 0)), gr.SplinePoint((4, 0, -3), (0, 0, 4))]
    spline = scene.create("Path").add(gr.Spline(points=points))
    view.load(scene, distance=16)
    ui.select(spline.object)
    before = np.array([spline.point_at(each) for each in range(8)])
    ui.click("Edit points")
    ui.click(view.at(*spline.point_at(3)))
    assert len(spline.points) == 3
    assert np.array([spline.point_at(each) for each in range(8)]) == pytest.approx(before, abs=1e-5)


def test_a_fenced_path_is_laid_over_a_hill_and_converted(ui, view, tmp_path):
    from greenroom.editor.ui.panels.assets.panel import AssetBrowser

    panel, scene = gr.Scene(), gr.Scene()
    panel.create("Board", gr.MeshRenderer(), position=(0, 0.5, 0), scale=(2, 1, 0.1))
    panel.save(file := tmp_path / "panel.scene.json")
    ground = scene.create("Ground").add(gr.Landscape(resolution=33))
    ground.sculpt("raise", (4, 0), 6, 1.5)
    scene.save(tmp_path / "level.scene.json")
    view.load(scene, distance=24)
    ui.editor.service(AssetBrowser).selection.show([str(file)])
    ui.editor.service(AssetBrowser).selection.set([str(file)])
    spline = draw(ui, view, (-2, 0, 0), (10, 0, 0))
    ui.click("Road", "Palette")
    ui.click("Repeat", "Palette")
    ui.frames(2)
    for z, above in ((0, 0.08), (1.7, 1), (-1.7, 1)):
        hit = scene.raycast((4, 9, z), (0, -1, 0))
        assert (hit.object, hit.point.y) == (spline.object, pytest.approx(ground.height_at(4, z) + above, abs=0.2))
    ui.click("Convert to objects", "Palette")
    ui.frames(2)
    assert len(spline.object.children) == 12
    ui.press("Ctrl+Z")
    assert (len(spline.object.children), spline.object.get(gr.SplineRepeat).both_sides) == (0, True)

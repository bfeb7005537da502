import numpy as np
import pytest

from greenroom.editor.ui.panels.viewport.tools.measure import Measure
from support.viewport import cubes


@pytest.fixture
def tool(ui, view):
    view.load(cubes(A=(-2, 0.5, 0), B=(2, 1.5, 0)))
    ui.press("M")
    return ui.editor.service(Measure)


def test_a_drag_measures_between_surfaces_and_edits_nothing(ui, view, tool):
    ui.drag(view.at(-2, 1, 0), view.at(2, 2, 0))
    assert tool.ends == pytest.approx(np.array([(-2, 1, 0), (2, 2, 0)]), abs=0.05)
    assert ui.shows("4.1", "Viewport")
    assert (view.steps, ui.selected, ui.document.unsaved) == ([], [], False)
    red, _, blue = view.picture()(-1, 1.25, 0, reach=2).T
    assert (red - blue).max() > 100


def test_v_takes_vertices_and_an_end_can_be_dragged_again(ui, view, tool):
    ui.drag(view.at(-1.5, 1, 0.5) + 3, view.at(1.5, 1, 0.5) - 3, keys="V")
    assert ui.find("3 m", "Viewport")
    ui.drag(view.handles["Measure end"], view.at(2.5, 1, 0.5) + 3, keys="V")
    assert ui.find("4 m", "Viewport")


def test_in_2d_it_measures_in_the_plane_and_ctrl_snaps(ui, view, tool):
    view.look(is_2d=True)
    ui.drag(view.at(-2.1, -1.9, 0), view.at(1.2, 2.1, 0), keys="Ctrl")
    assert tool.ends.tolist() == [[-2, -2, 0], [1, 2, 0]] and ui.find("5 m", "Viewport")


def test_escape_keeps_the_last_measurement_and_a_click_or_another_scene_clears_it(ui, view, tool):
    ui.drag(view.at(0, 0, 2), view.at(2, 0, 2), keys="Ctrl")
    ui.drag(view.at(-2, 1, 0), view.at(2, 2, 0), release=False)
    ui.press("Escape")
    ui.button(False)
    ui.frames()
    assert ui.find("2 m", "Viewport")
    ui.click(view.at(-3, 0, 2))
    assert tool.ends is None
    ui.drag(view.at(0, 0, 2), view.at(2, 0, 2))
    view.load(cubes())
    assert tool.ends is None

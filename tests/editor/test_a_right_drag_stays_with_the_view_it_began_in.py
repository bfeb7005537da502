"""A view's drag often ends over another panel, and in flight the hidden cursor wanders anywhere."""

import pytest

import greenroom as gr
from greenroom.editor.ui.panels.viewport.stage import Stage


def popups(ui):
    return ui.editor.imgui_context.open_popup_stack.size()


@pytest.mark.parametrize("playing", [False, True])
@pytest.mark.parametrize(
    ("label", "window"),
    [("Camera", "Hierarchy"), ("position.x", "Inspector"), ("Transform", "Inspector"), ("a.png", "")],
)
def test_its_release_opens_no_menu(ui, tmp_path, playing, label, window):
    (tmp_path / "a.png").touch()
    ui.click("The scene's folder", "Assets")
    ui.select(ui.scene["Sun"])
    middle = ui.editor.service(Stage).lens.middle
    if playing:
        ui.press("F5")
    ui.drag(middle, label, window, button=1)
    assert (popups(ui), ui.selected) == (0, ["Sun"])
    ui.click(label, window, button=1)
    assert popups(ui) == 1


@pytest.mark.parametrize("window", ["Hierarchy", "Inspector"])
def test_in_flight_the_wheel_sets_the_speed_and_scrolls_no_panel(ui, window):
    for index in range(80):
        ui.scene.create(f"Crate {index}", gr.MeshRenderer(), gr.Light3D(), gr.Camera())
    ui.select(ui.scene["Crate 0"])
    stage, target = ui.editor.service(Stage), ui.find("Crate 3" if window == "Hierarchy" else "Position", window)
    ui.drag(stage.lens.middle, target, button=1, release=False)
    ui.scroll(-1)
    assert stage.preferences.fly_speed == pytest.approx(6 / 1.25)
    assert ui.find(target.names[0], window).box == target.box


def test_while_panning_in_2d_the_wheel_zooms(ui):
    stage = ui.editor.service(Stage)
    ui.press("2")
    distance = stage.camera.pose.distance
    ui.drag(stage.lens.middle, stage.lens.middle + 40, button=1, release=False)
    ui.scroll(1)
    assert (stage.preferences.fly_speed, stage.camera.pose.distance) == (6, pytest.approx(distance * 0.85))

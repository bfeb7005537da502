import random

import numpy as np
import pytest

import greenroom as gr
from greenroom.editor.features.ui import presets
from greenroom.editor.features.ui.panel import UiPanel
from support.widgets import menu

pytestmark = pytest.mark.no_views


def spot(ui, obj, across=0.5, down=0.5, by=(0, 0)):
    """A point of a widget on the screen, and then `by` units from there."""
    panel = ui.editor.service(UiPanel)
    node = panel.layout.nodes_by_object[obj]
    low, high = np.reshape(node.box, (2, 2))
    return tuple(np.array([*panel.corner]) + low + (high - low) * (across, down) + np.multiply(by, node.scale))


def show(ui, scene):
    ui.load(scene)
    ui.editor.layout.show(ui.editor.service(UiPanel))
    ui.frames(4)


def test_a_drag_moves_snaps_resizes_and_is_one_undo_step(ui):
    scene = gr.Scene()
    scene.create("Other", gr.Button(offset=(-301, -200), size=(150, 48)))
    button = (obj := scene.create("Go")).add(gr.Button())
    show(ui, scene)
    ui.drag(spot(ui, obj), spot(ui, obj, by=(-253, 100)))
    assert ui.selected == ["Go"] and button.offset.x == -301 + (240 - 150) / 2 and abs(button.offset.y - 100) <= 4
    left, top = button.box[:2]
    ui.drag(spot(ui, obj, 1, 1), spot(ui, obj, 1, 1, by=(80, 40)))
    assert tuple(button.size) == (320, 88) and button.box[:2] == pytest.approx((left, top))
    ui.drag(spot(ui, obj), spot(ui, obj, by=(200, 0)), release=False)
    ui.press("Escape")
    ui.button(False)
    assert [each.label for each in ui.document.history.done] == ["Move Go", "Resize Go"]
    ui.press("Ctrl+Z", "Ctrl+Z")
    assert (*button.offset, *button.size) == (0, 0, 240, 48)
    ui.press("Shift+Right arrow")
    assert tuple(button.offset) == (10, 0)

    ui.click("Anchor")
    ui.click("top_right", keys="Shift")
    assert (button.anchor, *button.offset) == ("top_right", pytest.approx(10 + 120 - 640, abs=1), 360 - 24)
    ui.click("Screen shape")
    ui.click("9:16 portrait")
    width, height = ui.editor.service(UiPanel).layout.size
    assert width / height == pytest.approx(9 / 16, abs=0.01)


def test_a_drag_reorders_the_column_of_a_menu_that_is_closed(ui):
    scene = gr.Scene()
    top = menu(scene, A=gr.Button(), B=gr.Button(), C=gr.Button())
    top.active = False
    show(ui, scene)
    ui.select(top)
    ui.drag(spot(ui, scene["A"]), spot(ui, scene["C"], down=0.9))
    assert [each.name for each in top.children] == list("BCA") and len(ui.document.history.done) == 1


def test_random_gestures_break_nothing_and_are_all_undone(ui):
    scene, chance = gr.Scene(), random.Random(1)
    presets.hud(scene.create_actor("HUD"))
    presets.title_menu(scene.create_actor("Title"))
    show(ui, scene)
    ui.click("Screen shape")
    ui.click("9:16 portrait")
    before = ui.document.engine.to_bytes("/main.scene.json")
    for _ in range(20):
        if not (nodes := ui.editor.service(UiPanel).layout.nodes):
            break
        obj, by = chance.choice(nodes).object, (chance.uniform(-200, 200), chance.uniform(-200, 200))
        ui.select(obj)
        grip = chance.choice([0, 0.5, 1]), chance.choice([0.5, 1])
        ui.drag(spot(ui, obj, *grip), spot(ui, obj, *grip, by), keys=chance.choice(["", "", "Alt", "Ctrl"]), steps=1)
        ui.press(chance.choice(["Delete", "Ctrl+Z", "Ctrl+D", "Up arrow", "Escape", "Escape"]))
    assert len(ui.document.history.done) > 10
    while ui.document.history.done:
        ui.document.undo()
    assert ui.document.engine.to_bytes("/main.scene.json") == before


def test_play_takes_clicks_typing_and_the_clipboard(ui):
    scene = gr.Scene()
    menu(scene, B=gr.Button(anchor="top"), Name=gr.TextBox(state_name="name", size=(240, 200)))
    ui.load(scene)
    ui.click("Play scene")
    ui.click("game view")
    ui.type("né")
    ui.press("Ctrl+A", "Ctrl+C", "End", "Ctrl+V")
    assert ui.scene.state == {"name": "néné"} and not scene.state


def test_presets_are_whole_and_a_new_widget_goes_into_the_selected_panel(ui):
    scene = ui.load(gr.Scene())
    for name in ("Title menu", "Pause menu", "HUD", "Slider"):
        ui.menu("Create", "UI", name)
    assert [each.name for each in scene.root.children] == ["HUD", "Title menu", "Pause menu"]
    assert not scene.problems and len(ui.document.history.done) == 4
    ui.enter("Filter fields", "state")
    ui.click("state_name")
    ui.type("music_volume")
    ui.press("Enter")
    assert scene["HUD"]["Slider"].get(gr.Slider).state_name == "music_volume"

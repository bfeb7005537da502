import pytest
from imgui_bundle import imgui

import greenroom as gr

pytestmark = pytest.mark.no_views

UP, DOWN, LEFT, RIGHT = "Up arrow", "Down arrow", "Left arrow", "Right arrow"


@pytest.fixture
def lamp(ui):
    scene = gr.Scene()
    for name in ("First", "Lamp", "Last"):
        scene.create(name, gr.Light3D(kind="point"))
    ui.load(scene)
    ui.click("Lamp", "Hierarchy")
    return scene["Lamp"]


def highlighted(ui):
    """The label of the item that the keyboard's cursor is on."""
    context = ui.editor.imgui_context
    assert context.nav_cursor_visible
    window = context.nav_window
    return next(
        item.names[0] for item in ui.items if item.window == window.name and context.nav_id == window.get_id(item.label)
    )


def go_to(ui, label):
    for _ in range(30):
        ui.press(DOWN)
        if highlighted(ui) == label:
            return
    pytest.fail(f"the keys never reached {label}")


def is_open(ui):
    return bool(len(ui.editor.imgui_context.open_popup_stack))


def test_the_menu_bar_is_walked_and_a_submenu_item_is_run(ui, lamp):
    ui.press("Alt+M")
    assert ui.shows("Save")
    ui.press(RIGHT)
    assert ui.shows("Duplicate") and not ui.shows("Save")
    ui.press(RIGHT)
    go_to(ui, "Mesh")
    ui.press(RIGHT)
    assert highlighted(ui) == "Cube"
    ui.press(LEFT)
    assert highlighted(ui) == "Mesh" and not ui.shows("Cube")
    ui.press(RIGHT, DOWN)
    wanted = highlighted(ui)
    assert ui.selected == ["Lamp"]
    ui.press("Enter")
    assert ui.selected == [wanted] != ["Cube"] and not is_open(ui)
    ui.press(UP)
    assert ui.selected == ["Last"]


def test_a_context_menu_starts_at_its_top_and_gives_the_keys_back(ui, lamp):
    ui.click("Lamp", "Hierarchy", button=1)
    ui.press(DOWN)
    assert highlighted(ui) == "Create child"
    go_to(ui, "Duplicate")
    ui.press("Enter")
    assert ui.selected == ["Lamp 2"]
    ui.click("Lamp", "Hierarchy", button=1)
    ui.press(DOWN, RIGHT, DOWN, "Escape")
    assert not is_open(ui) and ui.selected == ["Lamp"]
    ui.press(UP)
    assert ui.selected == ["First"] and not ui.io.config_flags & imgui.ConfigFlags_.nav_enable_keyboard


def test_escape_leaves_the_menu_bar(ui, lamp):
    ui.click("Edit", "MainMenuBar")
    ui.press(DOWN, DOWN, "Escape")
    assert not is_open(ui) and ui.selected == ["Lamp"]
    ui.press(UP)
    assert ui.selected == ["First"]


def test_a_held_key_repeats_in_a_menu(ui, lamp):
    ui.click("Window", "MainMenuBar")
    ui.hold(DOWN)
    seen = set()
    for _ in range(20):
        ui.frames(dt=0.04)
        seen.add(highlighted(ui))
    ui.hold(DOWN, False)
    assert len(seen) > 3


@pytest.mark.parametrize(("keys", "kind"), [([DOWN, "Enter"], "spot"), ([DOWN, "Escape"], "point")])
def test_a_choice_starts_at_its_value(ui, lamp, keys, kind):
    ui.click("kind", "Inspector")
    ui.press(*keys)
    assert lamp.get(gr.Light3D).kind == kind and not is_open(ui)


def test_a_picker_keeps_its_own_keys(ui, lamp):
    decal = lamp.add(gr.Decal())
    lamp.remove(gr.Light3D)
    for obj in ui.scene.walk():
        obj.add(gr.MeshRenderer())
    ui.frames(2)
    ui.click("only_on", "Inspector")
    ui.type("la")
    ui.press(DOWN, "Enter")
    assert decal.only_on.name == "Last" and ui.selected == ["Lamp"]

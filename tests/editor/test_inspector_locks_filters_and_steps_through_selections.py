import pytest

import greenroom as gr

pytestmark = pytest.mark.no_views

BACK, FORWARD = "Ctrl+Left bracket", "Ctrl+Right bracket"


class Patrol(gr.Script):
    top_speed: float = 1.0
    posts: list[gr.GameObject] = gr.field([])
    waits: list[float] = gr.field([])
    grid: list[list[float]] = gr.field([])


def level(*scripts):
    scene = gr.Scene()
    scene.create("Guard", *scripts)
    scene.create("Lamp", gr.Light3D())
    scene.create("Gate")
    return scene


@pytest.fixture
def patrol(ui):
    ui.load(level(Patrol()))
    return ui.scene["Guard"].get(Patrol)


def visit(ui, *names):
    for name in names:
        ui.click(name, "Hierarchy")


def test_several_rows_are_dragged_into_a_locked_list(ui, patrol):
    visit(ui, "Guard")
    ui.click("Lock inspector")
    visit(ui, "Lamp")
    ui.click("Gate", "Hierarchy", keys="Ctrl")
    ui.drag(ui.find("Lamp", "Hierarchy"), "posts")
    assert [obj.name for obj in patrol.posts] == ["Lamp", "Gate"]
    ui.press("Ctrl+Z")
    assert not patrol.posts
    ui.click("Unlock inspector")
    assert ui.shows("2 objects", "Inspector")


def test_the_lock_outlasts_deletion_and_play_but_not_the_scene(ui):
    ui.load(level())
    visit(ui, "Lamp")
    ui.press("Ctrl+L", "Delete")
    assert ui.shows("was deleted", "Inspector")
    ui.press("Ctrl+Z")
    visit(ui, "Gate")
    ui.press("F5")
    ui.until(lambda: ui.editor.playing)
    ui.scene["Lamp"].get(gr.Light3D).intensity = 7
    ui.frames(2)
    assert ui.field_text("intensity") == "7"
    ui.press("F8")
    assert not ui.editor.playing and ui.field_text("intensity") != "7"
    ui.load(level())
    assert ui.shows("Select an object", "Inspector")


def test_the_add_component_command_goes_to_the_selection(ui, patrol):
    visit(ui, "Lamp")
    ui.press("Ctrl+L")
    visit(ui, "Gate")
    ui.press("Ctrl+K")
    ui.click("Camera", "Options")
    assert ui.scene["Gate"].get(gr.Camera) and not ui.scene["Lamp"].get(gr.Camera)


def test_selections_are_stepped_through(ui, patrol):
    visit(ui, "Guard", "Lamp", "Gate")
    ui.press(BACK, BACK, BACK)
    assert ui.selected == ["Guard"]
    ui.click("Next selection")
    assert ui.selected == ["Lamp"]
    visit(ui, "Guard")
    ui.press(FORWARD)
    assert ui.selected == ["Guard"] and not ui.document.history.done
    ui.click("Empty space", "Hierarchy")
    ui.click("Previous selection")
    assert ui.selected == ["Guard"]
    ui.load(level())
    ui.press(BACK)
    assert not ui.selected


def test_steps_skip_deleted_objects_until_undo_and_work_in_play(ui):
    ui.load(level())
    visit(ui, "Guard", "Lamp", "Gate")
    ui.scene["Lamp"].destroy()
    ui.press(BACK)
    assert ui.selected == ["Guard"]
    ui.press("Ctrl+Z", "F5")
    ui.until(lambda: ui.editor.playing)
    ui.click("Previous selection")
    assert ui.selected == ["Guard"]
    ui.click("Next selection")
    assert ui.selected == ["Lamp"]


def test_fields_are_filtered_even_in_folded_components(ui, patrol):
    visit(ui, "Guard")
    ui.click("Patrol", "Inspector")
    ui.enter("Filter fields", "SPEED top")
    assert not ui.find_all("posts") and not ui.find_all("position.x")
    ui.enter("top_speed", "3")
    assert patrol.top_speed == 3
    ui.enter("Filter fields", "rot")
    assert ui.find_all("rotation.x") and not ui.shows("Patrol", "Inspector")
    ui.enter("Filter fields", "%s")
    assert ui.shows("No field fits “%s”")
    ui.click("Filter fields")
    ui.press("Escape")
    assert ui.find_all("position.x") and not ui.find_all("top_speed")
    ui.enter("Filter fields", "a##b")
    ui.load(level())
    visit(ui, "Guard")
    assert ui.find_all("position.x")


def test_long_lists_start_folded_and_do_not_snap_shut(ui, patrol):
    patrol.waits, patrol.grid = [0.0] * 8, [[0.0] * 4] * 3
    visit(ui, "Guard")
    assert ui.find_all("waits.0") and not ui.find_all("grid.0")
    ui.click("waits.0", button=1)
    ui.click("Duplicate")
    assert len(patrol.waits) == 9 and ui.find_all("waits.0")
    ui.click("waits")
    ui.click("grid")
    assert ui.find_all("grid.0.0") and not ui.find_all("waits.0")

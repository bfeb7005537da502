"""Typing, edits made in Play and an export, when a command or the end of the editor comes upon them."""

import threading

import glfw
import pytest

import greenroom as gr
from greenroom.editor.ui import window
from greenroom.editor.ui.services import exporting
from greenroom.editor.ui.services.files import Files

pytestmark = pytest.mark.no_views


@pytest.fixture
def box(ui, tmp_path):
    scene = gr.Scene()
    box = scene.create("Box", position=(5, 0, 0))
    scene.save(tmp_path / "level.scene.json")
    ui.load(scene)
    ui.select(box)
    return box


def begin_typing(ui, field, text):
    ui.click(field, "Inspector")
    ui.type(text)


def close_the_window(ui):
    ui.editor.later(ui.editor.service(Files).quit)
    ui.frames(5)


def test_a_shortcut_ends_the_typing_and_the_sum_counts_once(ui, box):
    begin_typing(ui, "position.x", "+=1")
    ui.press("Ctrl+D", "Enter")
    assert (box.position.x, ui.scene["Box 2"].position.x) == (6, 6)


def test_play_runs_what_is_being_typed(ui, box):
    begin_typing(ui, "name", "Crate")
    ui.press("F5")
    assert "Crate" in ui.editor.playing.scene


def test_the_keys_that_edit_text_stay_with_the_field(ui, box):
    begin_typing(ui, "name", "Big crate")
    ui.press("Ctrl+Backspace")
    ui.type("barrel")
    ui.press("Enter")
    assert box.alive and box.name == "Big barrel"


def test_a_step_that_comes_between_two_keys_does_not_make_the_sum_count_twice(ui, box):
    begin_typing(ui, "position.x", "+=1")
    with ui.document.history.step("An import that has finished"):
        ui.scene.create("Tree")
    ui.press("Enter")
    assert box.position.x == 6
    ui.press("Ctrl+Z")
    assert (box.position.x, "Tree" in ui.scene) == (5, True)


def test_closing_the_window_asks_about_what_is_being_typed(ui, box):
    begin_typing(ui, "name", "Crate")
    close_the_window(ui)
    assert not ui.editor.finished
    ui.click("Save")
    assert ui.editor.finished and "Crate" in gr.Scene.load(ui.scene.path)


@pytest.mark.parametrize("keys", ["Ctrl+Q", "Ctrl+W"])
@pytest.mark.parametrize("answer", ["Keep", "Discard"])
def test_leaving_a_scene_during_play_offers_the_edits_made_in_it(ui, box, keys, answer):
    edited, path = ui.document, ui.scene.path
    ui.press("F5")
    ui.scene["Box"].position.x = 9
    # The game would take Ctrl+W.
    ui.click("Box", "Hierarchy")
    ui.press(keys)
    ui.click(answer)
    if answer == "Keep":
        ui.click("Save")
    assert ui.editor.finished if keys == "Ctrl+Q" else ui.document is not edited
    assert gr.Scene.load(path)["Box"].position.x == (9 if answer == "Keep" else 5)


def test_edits_made_in_play_while_another_scene_loads_are_offered(ui, box, tmp_path):
    gr.Scene().save(other := tmp_path / "other.scene.json")
    ui.press("F5")
    ui.editor.service(Files).open(other.as_posix())
    ui.scene["Box"].position.x = 9
    ui.until(lambda: ui.find_all("Discard"))
    ui.frames(2)
    assert ui.shows("You made these edits while playing")
    ui.click("Discard")
    assert ui.document.name == "other.scene.json"


def test_closing_the_window_leaves_the_offer_of_edits_made_in_play(ui, box):
    ui.press("F5")
    ui.scene["Box"].position.x = 9
    ui.press("F8")
    close_the_window(ui)
    assert not ui.editor.finished
    ui.click("Keep")
    assert box.position.x == 9


def test_the_editor_does_not_end_before_its_export_is_written(ui, box, tmp_path, monkeypatch):
    export, go_on = exporting.export_glb, threading.Event()
    monkeypatch.setattr(exporting, "export_glb", lambda *given, **named: go_on.wait(20) and export(*given, **named))
    ui.editor.service(exporting.Exporting).export((tmp_path / "out.glb").as_posix())
    close_the_window(ui)
    threading.Timer(0.3, go_on.set).start()
    ui.editor.tell_services("release")
    assert "Box" in gr.Scene.load(tmp_path / "out.glb")


def test_a_minimised_window_that_is_closed_comes_back_to_ask(ui, monkeypatch):
    """On Windows it has no framebuffer meanwhile, so no frame would run the command."""
    callbacks, restored = {}, []
    for name in [each for each in dir(glfw) if each.startswith("set_") and each.endswith("_callback")]:
        monkeypatch.setattr(glfw, name, lambda _, callback, name=name: callbacks.update({name: callback}))
    monkeypatch.setattr(window.imgui.backends, "glfw_init_for_opengl", lambda *_: None)
    monkeypatch.setattr(glfw, "set_window_should_close", lambda *_: None)
    monkeypatch.setattr(glfw, "get_window_attrib", lambda _, name: name == glfw.ICONIFIED)
    monkeypatch.setattr(glfw, "restore_window", restored.append)
    window._connect(1, ui.editor)
    callbacks["set_window_close_callback"](1)
    assert restored == [1]

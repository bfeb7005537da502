"""New, Open, Save and the prompts that guard unsaved work."""

import errno
import os

import pytest
from imgui_bundle import imgui

import greenroom as gr
from greenroom.editor.model import samples
from greenroom.editor.ui.menus import end_input_frame
from greenroom.editor.ui.panels.console import Console
from greenroom.editor.ui.window import let_settle


def save_as(ui, name):
    ui.press("Ctrl+A")
    ui.type(name)
    ui.press("Enter")


@pytest.fixture
def edited(ui):
    ui.menu("Create", "Mesh", "Cube")
    assert ui.document.unsaved
    return ui


def test_ctrl_s_on_a_new_scene_asks_for_a_name_in_the_window(edited, tmp_path):
    assert edited.shows("unsaved")
    edited.press("Ctrl+S")
    save_as(edited, "level")
    assert "Cube" in gr.Scene.load(tmp_path / "level.scene.json")
    assert not edited.document.unsaved
    assert not edited.shows("unsaved")


def test_undoing_back_to_the_saved_state_clears_the_mark(edited):
    edited.press("Ctrl+Z")
    assert "Cube" not in edited.scene
    assert not edited.document.unsaved
    edited.press("Ctrl+Shift+Z")
    assert edited.selected == ["Cube"]


@pytest.mark.parametrize(("answer", "kept"), [("Cancel", True), ("Don't save", False)])
def test_closing_asks_before_it_discards_work(edited, answer, kept):
    edited.press("Ctrl+W")
    edited.click(answer)
    assert ("Cube" in edited.scene) is kept


def test_quit_goes_on_only_after_the_save(edited, tmp_path):
    edited.press("Ctrl+Q")
    edited.click("Save")
    edited.press("Escape")
    assert not edited.editor.finished
    edited.press("Ctrl+Q")
    edited.click("Save")
    save_as(edited, "last")
    assert edited.editor.finished
    assert "Cube" in gr.Scene.load(tmp_path / "last.scene.json")


def test_a_full_disk_leaves_the_old_file_and_the_unsaved_mark(edited, tmp_path, monkeypatch):
    edited.press("Ctrl+S")
    save_as(edited, "level")
    before = (tmp_path / "level.scene.json").read_bytes()
    edited.menu("Create", "Empty")

    def full(_):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    monkeypatch.setattr(os, "fsync", full)
    edited.press("Ctrl+S")
    assert "No space left" in edited.take_errors()[0]
    assert edited.document.unsaved
    assert [(each.name, each.read_bytes()) for each in tmp_path.iterdir()] == [("level.scene.json", before)]


def test_save_as_asks_before_it_replaces_a_file(edited, tmp_path):
    other = tmp_path / "other.scene.json"
    gr.Scene().save(other)
    edited.press("Ctrl+Shift+S")
    save_as(edited, "other")
    assert "Cube" not in gr.Scene.load(other)
    edited.click("Replace")
    assert "Cube" in gr.Scene.load(other)


def test_a_broken_file_is_a_message_and_the_open_scene_stays(ui, tmp_path):
    (tmp_path / "bad.scene.json").write_text("{ nonsense")
    ui.press("Ctrl+O")
    ui.click("bad.scene.json", count=2)
    assert "bad.scene.json" in ui.take_errors()[0]
    assert "Camera" in ui.scene


def test_recent_files_and_closed_panels_are_remembered(edited, tmp_path):
    edited.press("Ctrl+S")
    save_as(edited, "a ## b")
    edited.menu("Window", "Console")
    edited.restart()
    assert not edited.find_all("Clear", "Console")
    edited.menu("File", "Open recent", (tmp_path / "a ## b.scene.json").as_posix())
    assert "Cube" in edited.scene


def test_objects_are_copied_between_scenes(edited):
    edited.scene["Cube"].create("Lid", position=(0, 1, 0))
    edited.press("Ctrl+C", "Ctrl+N")
    assert "Cube" not in edited.scene
    edited.press("Ctrl+V")
    assert edited.scene["Cube"].get(gr.MeshRenderer).mesh == "builtin:cube"
    assert edited.scene["Lid"].position == (0, 1, 0)


def test_a_sample_opens_as_a_copy_of_ones_own(ui, private_home):
    installed = samples.sample_path("orrery")
    before = sorted(installed.parent.rglob("*")), installed.read_bytes()
    ui.menu("File", "Open sample", "Orrery")
    ui.menu("Create", "Empty")
    ui.press("Ctrl+S")
    assert ui.scene.path.is_relative_to(private_home)
    assert "Empty" in gr.Scene.load(ui.scene.path)
    assert (sorted(installed.parent.rglob("*")), installed.read_bytes()) == before


def test_a_failing_panel_is_a_message_and_the_rest_still_works(ui, monkeypatch):
    def broken(_):
        imgui.begin_child("Left open")
        imgui.push_id("Left pushed")
        raise ZeroDivisionError("on purpose")

    ui.editor.layout.show(ui.editor.service(Console))
    monkeypatch.setattr(Console, "draw", broken)
    ui.menu("Create", "Empty")
    assert "Empty" in ui.scene
    (error,) = ui.take_errors()
    assert "Console failed: ZeroDivisionError" in error


def test_a_chord_that_is_let_go_within_one_slow_frame_counts(edited):
    edited.hold("Ctrl")
    edited.io.add_key_event(imgui.Key.d, True)
    end_input_frame()
    edited.hold("Ctrl+D", False)
    edited.settle()
    assert "Cube 2" in edited.scene


def test_a_key_in_the_frame_after_a_click_on_a_row_counts(edited):
    edited.select()
    edited.move("Cube", "Hierarchy")
    edited.button(True)
    edited.frames(2)
    edited.button(False)
    let_settle(edited.editor)
    edited.press("Delete")
    edited.frames(6)
    assert "Cube" not in edited.scene


def test_help_lists_the_shortcuts(ui):
    ui.press("F1")
    assert ui.shows("Duplicate")


def test_the_interface_zooms_and_remembers_it(ui):
    ui.press("Ctrl+=", "Ctrl+=", "Ctrl+-")
    ui.restart()
    assert imgui.get_style().font_scale_dpi == 1.125

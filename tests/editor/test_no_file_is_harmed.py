"""Files that the editor writes besides the scene, and scenes that go by two names."""

import os
import sys
from dataclasses import replace
from types import SimpleNamespace

import pytest

import greenroom as gr
from greenroom.assets.material import Material
from greenroom.editor.model import desktop, materials, prefabs, samples
from greenroom.editor.model.document import Document
from greenroom.editor.model.journal import Journal
from greenroom.editor.model.scripts import Trust
from greenroom.editor.model.settings import Settings
from greenroom.editor.ui.services.files import Files
from greenroom.editor.ui.services.prefabs import Prefabs

pytestmark = pytest.mark.no_views


@pytest.fixture
def alias(ui, tmp_path):
    """Another name of the open scene's file, as another letter case is on macOS: no real path shows it."""
    scene = gr.Scene()
    scene.create("Level")
    scene.save(tmp_path / "level.scene.json")
    ui.load(scene)
    os.link(scene.path, alias := tmp_path / "alias.scene.json")
    return alias


def test_a_prefab_is_not_written_over_the_open_scene_by_another_name(ui, alias):
    before = alias.read_bytes()
    with pytest.raises(gr.GreenroomError, match="is the open scene"):
        prefabs.make_prefab(ui.document, [ui.scene["Level"]], alias.as_posix())
    assert alias.read_bytes() == before


def test_a_scene_is_neither_opened_twice_nor_written_over_while_it_waits(ui, alias, tmp_path):
    service, before = ui.editor.service(Prefabs), alias.read_bytes()
    service.open_file(alias.as_posix())
    assert len(ui.editor.tabs) == 1
    gr.Scene().save(part := tmp_path / "part.scene.json")
    service.open_file(part.as_posix())
    ui.settle()
    service.ask_to_make(tmp_path.as_posix(), [ui.scene.create("alias")])
    ui.frames(4)
    ui.click("Save")
    ui.click("Replace")
    assert "is open" in ui.take_errors()[0] and alias.read_bytes() == before


def test_a_save_by_another_name_asks_about_a_change_on_disk(ui, alias):
    alias.write_bytes(theirs := alias.read_bytes().replace(b'"Level"', b'"Theirs"'))
    ui.editor.service(Files)._write(alias.as_posix(), None)
    assert alias.read_bytes() == theirs


def test_undo_gets_past_a_replaced_material_that_was_changed_again_and_keeps_the_change(tmp_path):
    (path := tmp_path / "a.material.json").write_bytes(b"{}")
    document = Document.new()
    renderer = document.scene.create("Box", gr.MeshRenderer()).get(gr.MeshRenderer)
    materials.save_material(document, Material(roughness=0.25), path.as_posix(), [renderer])
    path.write_bytes(later := path.read_bytes().replace(b"0.25", b"0.75"))
    document.undo()
    assert not renderer.material and path.read_bytes() == later


def test_a_copy_of_a_sample_that_was_cut_short_is_completed(monkeypatch):
    write = samples.write_file

    def write_until_a_script(path, data):
        if path.endswith(".py"):
            raise gr.GreenroomError("No space left on device")
        write(path, data)

    with monkeypatch.context() as patch, pytest.raises(gr.GreenroomError, match="No space left"):
        patch.setattr(samples, "write_file", write_until_a_script)
        samples.file_to_edit("sample:arena")
    assert gr.Scene.load(samples.file_to_edit("sample:arena")).problems == []


def test_two_editors_keep_each_others_recent_files():
    for settings, name in ((Settings(), "a"), (Settings(), "b")):
        settings.note_recent(name)
    assert Settings().recent_files == ["b", "a"]


def test_two_editors_keep_each_others_trusted_folders():
    for settings, name in ((Settings(), "a"), (Settings(), "b")):
        Trust(settings).grant([name])
    assert Settings().get("trusted_folders", []) == ["a", "b"]


@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere a name is always Unicode")
def test_a_folder_whose_name_is_not_utf_8_stops_neither_editing_nor_the_settings(tmp_path):
    gr.Scene().save(path := os.fsdecode(os.fsencode(tmp_path) + b"/caf\xe9/a.scene.json"))
    document, settings, warnings = Document.open(path), Settings(), []
    settings.note_recent(path)
    settings.set("zoom", 2.0)
    journal = Journal(document, warnings.append)
    for _ in range(2):
        with document.history.step("Create"):
            document.scene.create()
    journal.close(keep=False)
    assert ["Save often" in each for each in warnings] == [True]
    assert Settings().get("zoom", 1.0) == 2


@pytest.mark.parametrize(
    ("system", "name", "command"),
    [
        ("win32", "C:/my game/a,b.py", '"explorer" /select,"C:\\my game\\a,b.py"'),
        ("darwin", "/game/door.py", ["open", "-R", "/game/door.py"]),
        ("linux", "/game/door.py", ["xdg-open", "/game"]),
    ],
)
def test_the_file_manager_is_started_by_a_command_that_its_system_can_run(monkeypatch, system, name, command):
    started = []
    monkeypatch.setattr(desktop, "sys", SimpleNamespace(platform=system))
    monkeypatch.setattr(desktop, "find_program", str)
    monkeypatch.setattr(desktop.subprocess, "Popen", lambda given, **_: started.append(given))
    desktop.show_in_file_manager(name)
    assert started == [command]


@pytest.mark.skipif(sys.platform == "win32", reason="it needs an executable bit")
def test_no_program_is_taken_from_the_working_folder(tmp_path, monkeypatch):
    (tmp_path / "git").touch(0o755)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", os.pathsep.join(["", "."]))
    assert desktop.find_program("git") is None


def test_undo_leaves_a_value_of_a_material_that_someone_saved_since_and_says_so(tmp_path):
    document, path, warnings = Document.new(), tmp_path / "a.material.json", []
    document.warn = warnings.append
    materials.save_material(document, Material(), path.as_posix(), [])
    materials.edit_material(document, path.as_posix(), lambda old: replace(old, roughness=0.25, metallic=1.0))
    document.history.commit()
    path.write_bytes(path.read_bytes().replace(b"0.25", b"0.75"))
    document.undo()
    found = document.scene._assets.material(path.as_posix())
    assert (found.roughness, found.metallic) == (0.75, 0) and "keeps its roughness" in warnings[0]

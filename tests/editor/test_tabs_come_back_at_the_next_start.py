import pytest

import greenroom as gr
from greenroom.editor.model import tab_store
from greenroom.editor.model.document import Document
from greenroom.editor.model.recovery import leftovers
from greenroom.editor.model.settings import data_folder
from greenroom.editor.ui.panels.hierarchy.panel import Hierarchy
from greenroom.editor.ui.panels.viewport.stage import Stage
from greenroom.editor.ui.services.moving import Moving
from greenroom.editor.ui.services.tab_memory import TabMemory

A, B, C = (f"{name}.scene.json" for name in "abc")


def make(path):
    scene = gr.Scene()
    scene.create("Shelf").create("Crate", gr.MeshRenderer())
    scene.create("Barrel")
    scene.save(path)
    return path


def start_again(ui, file=None):
    ui.restart()
    restored = ui.editor.service(TabMemory).restore(Document.open(str(file)) if file else None)
    ui.settle()
    return restored


def names(ui):
    return [tab.name for tab in ui.editor.tabs]


@pytest.fixture
def project(ui, tmp_path):
    (tmp_path / "greenroom.toml").write_text("")
    ui.open(*(make(tmp_path / "levels" / name) for name in (A, B, C)))
    return tmp_path / "levels"


def test_tabs_come_back_as_they_were_left_and_only_the_front_one_is_read(ui, project):
    ui.click(A, "Tabs")
    before, scene, stage = (project / A).read_bytes(), ui.scene, ui.editor.service(Stage)
    ui.select(scene["Crate"])
    ui.editor.service(Hierarchy).view.outline.set_open(scene["Shelf"], False)
    ui.document.hidden.add(scene["Barrel"].id)
    ui.document.locked.add(scene["Shelf"].id)
    stage.camera.orbit(40, 0)
    yaw = stage.camera.goal.yaw
    ui.press("Ctrl+S")
    ui.click(B, "Tabs")
    assert start_again(ui)
    assert (names(ui), [each.name for each in ui.editor.documents]) == ([A, B, C], [B])
    ui.click(A, "Tabs")
    assert (ui.document.hidden, ui.document.locked) == ({scene["Barrel"].id}, {scene["Shelf"].id})
    assert (ui.selected, ui.editor.service(Stage).camera.goal.yaw) == (["Crate"], yaw)
    assert [obj.name for obj in ui.editor.service(Hierarchy).view.page()][1:] == ["Shelf", "Barrel"]
    assert (project / A).read_bytes() == before


def test_a_closed_tab_stays_closed_and_an_unread_one_takes_over(ui, project):
    start_again(ui)
    ui.press("Ctrl+W")
    assert (names(ui), ui.document.name) == ([A, B], B)
    start_again(ui)
    assert names(ui) == [A, B]
    ui.menu("File", "Close all tabs")
    assert not start_again(ui)


def test_a_missing_or_broken_file_is_a_message(ui, project):
    ui.editor.release()
    (project / C).unlink()
    (project / A).write_text("{ nonsense")
    ui.start()
    start_again(ui)
    assert C in ui.messages("warning")[0]
    ui.click(A, "Tabs")
    assert A in ui.take_errors()[0]
    assert (names(ui), ui.document.name) == ([B], B)


def test_each_project_has_its_own_tabs_and_a_launcher_gets_the_last(ui, project, tmp_path_factory, monkeypatch):
    other = tmp_path_factory.mktemp("other")
    start_again(ui, make(other / "levels" / "d.scene.json"))
    ui.open(make(other / "prefabs" / "e.scene.json"))
    assert names(ui) == ["d.scene.json", "e.scene.json"]
    monkeypatch.chdir(tmp_path_factory.mktemp("desktop"))
    start_again(ui)
    assert names(ui) == ["d.scene.json", "e.scene.json"]
    start_again(ui, project / B)
    assert (names(ui), ui.document.name) == ([A, B, C], B)


def test_two_editors_keep_each_others_tabs(ui, project):
    theirs = tab_store.OpenTab(make(project / "d.scene.json").as_posix(), project.parent.as_posix(), 1.0)
    tab_store.note_open([theirs])
    tab_store.note_closed({(project / A).as_posix()})
    ui.press("Ctrl+W")
    start_again(ui)
    assert sorted(names(ui)) == [A, B, "d.scene.json"]


def test_tabs_follow_files_that_move_whether_read_or_not(ui, project):
    ui.click(A, "Tabs")
    ui.document.hidden.add(hidden := ui.scene["Barrel"].id)
    ui.click(B, "Tabs")
    start_again(ui)
    ui.editor.service(Moving).move({project.as_posix(): (maps := project.with_name("maps")).as_posix()})
    ui.settle()
    start_again(ui)
    assert [tab.file for tab in ui.editor.tabs] == [(maps / name).as_posix() for name in (A, B, C)]
    ui.click(A, "Tabs")
    assert (ui.document.hidden, ui.messages("warning")) == ({hidden}, [])


def test_after_a_crash_every_unsaved_tab_is_recovered_into_its_place(ui, project):
    for name, x in ((A, 1), (C, 3)):
        ui.click(name, "Tabs")
        ui.scene["Crate"].position.x = x
    ui.press("Ctrl+N")
    ui.menu("Create", "Empty")
    start_again(ui)
    ui.click("Recover")
    assert len(ui.find_all("Recover")) == 2
    ui.click("Recover all")
    assert names(ui) == [A, B, C, "Untitled"]
    assert [tab.unsaved for tab in ui.editor.tabs] == [True, False, True, True]
    assert [each.scene["Crate"].position.x for each in ui.editor.documents[:2]] == [1, 3]
    assert leftovers() == []


def test_a_damaged_store_is_set_aside(ui, project):
    (data_folder() / "tabs.sqlite").write_bytes(b"not a database" * 100)
    ui.click(A, "Tabs")
    start_again(ui)
    assert names(ui) == [A, B, C]

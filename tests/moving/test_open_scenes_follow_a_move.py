from dataclasses import replace

import pytest

import greenroom as gr
from greenroom.editor.model import materials, recovery
from greenroom.editor.model.document import Document
from greenroom.editor.model.journal import Journal
from greenroom.editor.model.prefabs.rewriting import write_prefab
from greenroom.editor.model.scripts import Trust
from greenroom.editor.ui.services.files import Files
from greenroom.editor.ui.services.moving import Moving
from greenroom.editor.ui.services.tabs import Tabs
from support.moves import contents, picture, script_of, write

LEVEL = "levels/one.scene.json"
EVERYTHING = {name: f"game/x/{name}" for name in ("art", "code", "materials")} | {"prefabs": "p", LEVEL: "1.scene.json"}
pytestmark = pytest.mark.no_views


@pytest.fixture
def level(ui, project):
    Trust(ui.editor.settings).grant([str(project)])
    ui.editor.service(Files).show(Document.open(LEVEL))
    ui.settle()
    return ui.document


def move(ui, project, moves):
    pairs = {(project / old).as_posix(): (project / new).as_posix() for old, new in moves.items()}
    ui.editor.later(lambda: ui.editor.service(Moving).move(pairs))
    ui.settle()


def is_as_on_disk(document):
    with open(document.path, "rb") as file:
        return document.engine.to_bytes(document.path) == document.on_disk == file.read()


def test_a_move_undoes_to_the_byte_and_redoes(ui, project, level):
    before = contents(project)
    ui.press("Alt+Shift+1")
    move(ui, project, EVERYTHING)
    after = contents(project)
    assert level.path == f"{project.as_posix()}/1.scene.json" == ui.editor.settings.recent_files[0]
    assert list(ui.editor.settings.get("view_bookmarks", {})) == [level.path]
    assert (level.unsaved, level.scene.problems, is_as_on_disk(level)) == (False, [], True)
    assert level.scene["crate"]["Lid"].components[-1].speed == 5
    ui.press("Ctrl+Z")
    assert (contents(project), (project / "game").exists()) == (before, False)
    assert (level.unsaved, level.scene.problems, is_as_on_disk(level)) == (False, [], True)
    ui.press("Ctrl+Y")
    assert (contents(project), is_as_on_disk(level)) == (after, True)


def edit_in_every_way(level, project):
    scene, history, crate = level.scene, level.history, f"{project.as_posix()}/prefabs/crate.scene.json"
    with history.step("Field"):
        scene["Floor"].get(gr.MeshRenderer).texture = project / "art/moss.png"
    with history.step("Override"):
        scene["crate"]["Lid"].components[-1].speed = 7
    with history.step("Apply"):
        write_prefab(level, crate, level.unsaved_prefabs.content(crate).replace(b'"Lid"', b'"Lid","tags":["new"]'))
    level.follow_sources()
    with history.step("Remove"):
        scene["Hero"].remove(gr.Actions)
    with history.step("Delete"):
        scene["stack"].destroy()
    materials.edit_material(
        level, f"{project.as_posix()}/materials/oak.material.json", lambda m: replace(m, base_color_texture=None)
    )
    history.commit()


def test_unsaved_edits_stay_and_no_undo_brings_back_an_old_path(ui, project, level):
    picture(project / "art/moss.png")
    edit_in_every_way(level, project)
    tab = ui.editor.tab
    ui.editor.service(Files).show(prefab := Document.open("prefabs/stack.scene.json"))
    move(ui, project, EVERYTHING)
    assert (prefab.path, is_as_on_disk(prefab)) == (f"{project.as_posix()}/p/stack.scene.json", True)
    ui.editor.service(Tabs).select(tab)
    for _ in range(20):
        ui.editor.tell_services("poll")
        ui.frames()
    assert (ui.editor.dialogs, level.unsaved) == ([], True)
    edited = level.engine.to_bytes(level.path)
    while level.history.done:
        ui.press("Ctrl+Z")
        assert level.scene.problems == []
    assert (level.unsaved, is_as_on_disk(level)) == (False, True)
    assert (project / "game/x/materials/oak.material.json").read_text().count("../art/wood.png") == 2
    while level.history.undone:
        ui.press("Ctrl+Y")
    assert level.engine.to_bytes(level.path) == edited
    ui.press("Ctrl+S")
    saved = gr.Scene.load("1.scene.json")
    assert (saved.problems, list(saved["crate"]["Lid"].tags), level.unsaved) == ([], ["new"], False)
    assert not (project / "prefabs").exists() and not (project / "materials").exists()


def assert_recovered(project):
    (leftover,) = recovery.leftovers()
    document = recovery.recover(leftover)
    assert (document.path, document.scene.problems) == (f"{project.as_posix()}/1.scene.json", [])
    assert document.on_disk == (project / "1.scene.json").read_bytes()
    assert script_of(document.scene["crate"]["Lid"]).data()["speed"] == 7
    assert list(document.scene["crate"]["Lid"].tags) == ["new"]


def test_unsaved_work_is_recovered_after_a_move(ui, project, level):
    picture(project / "art/moss.png")
    edit_in_every_way(level, project)
    move(ui, project, EVERYTHING)
    ui.restart()
    assert_recovered(project)


def test_a_journal_that_was_left_behind_follows_too(cli, project):
    picture(project / "art/moss.png")
    journal = Journal(level := Document.open(LEVEL), pytest.fail)
    level.engine.wake(level.scene["crate"]["Lid"].components[-1])
    edit_in_every_way(level, project)
    journal.close(keep=True)
    for old, new in EVERYTHING.items():
        assert cli("mv", old, new).code == 0
    assert_recovered(project)


def test_a_running_game_goes_on(ui, project, level):
    ui.press("F5")
    ui.frames(5)
    script = ui.scene["crate"]["Lid"].components[-1]
    turns = script.turns
    move(ui, project, EVERYTHING)
    assert ui.scene["crate"]["Lid"].components[-1] is script and script.turns > turns > 0
    assert ui.scene.problems == []
    ui.press("F8")
    assert (level.scene.problems, is_as_on_disk(level)) == ([], True)


def test_the_editor_asks_before_it_breaks_code(ui, project, level):
    write(project / "game.py", 'load("art/wood.png")')
    move(ui, project, {"art": "pics"})
    assert ui.shows('game.py, line 1: load("art/wood.png")')
    ui.press("Enter")
    assert (project / "art").exists()
    move(ui, project, {"art": "pics"})
    ui.click("Move anyway")
    assert (project / "pics/wood.png").exists()


def test_undo_overwrites_nothing_and_covers_later_references(ui, project, level):
    move(ui, project, {"art/wood.png": "oak.png"})
    scene = gr.Scene()
    scene.create("Wall", gr.MeshRenderer(texture="oak.png"))
    scene.save("later.scene.json")
    write(project / "art/wood.png", "another")
    ui.press("Ctrl+Z")
    assert (project / "art/wood.png").read_text() == "another" and "exists" in ui.messages("warning")[-1]
    (project / "art/wood.png").unlink()
    ui.press("Ctrl+Y", "Ctrl+Z")
    assert not (project / "oak.png").exists()
    assert gr.Scene.load("later.scene.json").problems == level.scene.problems == []

import sqlite3

import pytest

import greenroom as gr
from greenroom.editor.model.journal import Journal, journal_folder
from greenroom.editor.model.recovery import leftovers


@pytest.fixture
def level(ui, tmp_path):
    """The path of the open scene, which holds Crate and Barrel."""
    scene = gr.Scene()
    scene.create("Crate")
    scene.create("Barrel")
    scene.save(tmp_path / "level.scene.json")
    return ui.load(scene).path


def on_disk(path, name, position):
    scene = gr.Scene.load(path)
    scene[name].position = position
    scene.save()
    return path.read_bytes()


def edit(ui, name, position):
    ui.scene[name].position = position
    ui.frames(2)


def positions(scene):
    return scene["Crate"].position.x, scene["Barrel"].position.x


def until_asked(ui):
    ui.until(lambda: ui.editor.dialogs)
    ui.frames(3)


def test_a_scene_that_was_never_saved_is_offered_until_it_is_taken_and_survives_a_second_crash(ui):
    ui.menu("Create", "Mesh", "Cube")
    ui.restart()
    ui.click("Later")
    assert "Cube" not in ui.scene
    ui.menu("File", "Recover unsaved work…")
    ui.click("Recover")
    assert "Cube" in ui.scene
    assert ui.document.unsaved
    ui.restart()
    assert len(ui.find_all("Recover")) == 1
    ui.press("Enter")
    assert "Cube" in ui.scene


def test_work_that_was_knowingly_given_up_is_not_offered(ui):
    ui.menu("Create", "Empty")
    ui.restart()
    ui.click("Discard…")
    ui.click("Discard")
    ui.menu("Create", "Empty")
    ui.press("Ctrl+Q")
    ui.click("Don't save")
    ui.restart()
    assert not ui.editor.dialogs
    assert leftovers() == []


def test_a_scene_and_the_prefab_opened_from_it_are_both_offered(ui, level):
    ui.press("Ctrl+N")
    ui.select(ui.scene.instantiate(level))
    ui.menu("Object", "Prefab", "Open prefab")
    edit(ui, "Crate", (1, 0, 0))
    ui.restart()
    assert ui.shows("Untitled", "Recover") and ui.shows("level.scene.json", "Recover")


def test_recovered_edits_merge_with_what_reached_the_file_meanwhile(ui, level):
    edit(ui, "Crate", (1, 0, 0))
    ui.restart()
    on_disk(level, "Barrel", (2, 0, 0))
    ui.click("Recover")
    until_asked(ui)
    assert ui.shows("Barrel: moved")
    ui.click("Merge")
    assert positions(ui.scene) == (1, 2)


def test_with_no_edits_a_changed_file_reloads_and_keeps_the_selection(ui, level):
    ui.select(ui.scene["Crate"])
    on_disk(level, "Barrel", (2, 0, 0))
    ui.until(lambda: positions(ui.scene) == (0, 2))
    assert (ui.selected, ui.document.unsaved, ui.editor.dialogs) == (["Crate"], False, [])
    another = gr.Scene()
    another.create("Made by a script")
    another.save(level)
    ui.until(lambda: "Made by a script" in ui.scene)
    ui.press("Ctrl+Z")
    assert positions(ui.scene) == (0, 2)
    ui.press("Ctrl+S")
    assert ui.shows("Something else changed level.scene.json")
    assert "Made by a script" in gr.Scene.load(level)


@pytest.mark.parametrize(
    ("answer", "expected", "unsaved"), [("Merge", (1, 2), True), ("Keep mine", (1, 0), True), ("Reload", (0, 2), False)]
)
def test_with_edits_the_designer_chooses(ui, level, answer, expected, unsaved):
    edit(ui, "Crate", (1, 0, 0))
    theirs = on_disk(level, "Barrel", (2, 0, 0))
    until_asked(ui)
    ui.click(answer)
    assert (positions(ui.scene), ui.document.unsaved, level.read_bytes()) == (expected, unsaved, theirs)
    ui.press("Ctrl+S")
    assert positions(gr.Scene.load(level)) == expected
    if answer != "Keep mine":
        ui.press("Ctrl+Z")
        assert positions(ui.scene) == (1, 0)


@pytest.mark.parametrize(("answer", "expected"), [("Merge", (1, 2)), ("Overwrite", (1, 0)), ("Cancel", (0, 2))])
def test_a_save_asks_before_it_overwrites_a_change_that_nobody_noticed(ui, level, answer, expected):
    edit(ui, "Crate", (1, 0, 0))
    theirs = on_disk(level, "Barrel", (2, 0, 0))
    ui.press("Ctrl+S")
    assert level.read_bytes() == theirs
    ui.click(answer)
    assert positions(gr.Scene.load(level)) == expected


def test_a_file_with_conflict_markers_is_neither_loaded_nor_overwritten(ui, level):
    level.write_bytes(broken := level.read_bytes().replace(b"[\n", b"[\n<<<<<<< HEAD\n"))
    ui.until(lambda: ui.messages("warning"))
    assert "git conflict markers" in ui.messages("warning")[0]
    ui.press("Ctrl+S", "Enter")
    assert "Crate" in ui.scene
    assert level.read_bytes() == broken


def test_the_conflicts_panel_shows_both_sides_and_a_pick_undoes(ui, level):
    edit(ui, "Crate", (1, 0, 0))
    on_disk(level, "Crate", (7, 0, 0))
    until_asked(ui)
    ui.click("Merge")
    ui.frames(3)
    assert ui.shows("(1, 0, 0)", "Conflicts")
    ui.click("(7, 0, 0)", "Conflicts")
    assert (positions(ui.scene), ui.scene.problems) == ((7, 0), [])
    ui.press("Ctrl+Z")
    assert positions(ui.scene) == (1, 0)
    assert [str(each) for each in ui.scene.problems] == [
        "Crate: Merge conflict: position. Ours: (1, 0, 0). Theirs: (7, 0, 0)."
    ]
    ui.click("Take all ours", "Conflicts")
    assert (positions(ui.scene), ui.scene.problems) == ((1, 0), [])


def test_a_scene_keeps_its_journal_on_the_way_back_from_a_prefab(ui, level):
    """A new one takes as long as a save, and a crash meanwhile would find none."""
    ui.press("Ctrl+N")
    ui.select(ui.scene.instantiate(level))
    (journal,) = journal_folder().glob("*.journal")
    ui.menu("Object", "Prefab", "Open prefab")
    edit(ui, "Crate", (1, 0, 0))
    ui.press("Ctrl+W")
    ui.click("Save")
    assert list(journal_folder().glob("*.journal")) == [journal]
    ui.scene["level"]["Crate"].position.y = 2
    ui.frames(2)
    ui.restart()
    ui.click("Recover")
    assert ui.scene["level"]["Crate"].position == (1, 2, 0)


def test_a_reload_that_was_undone_before_a_crash_is_still_asked_about(ui, level):
    theirs = on_disk(level, "Barrel", (2, 0, 0))
    ui.until(lambda: positions(ui.scene) == (0, 2))
    ui.press("Ctrl+Z")
    ui.restart()
    ui.click("Recover")
    ui.press("Ctrl+S")
    assert (positions(ui.scene), level.read_bytes()) == ((0, 0), theirs)
    assert ui.shows("Something else changed level.scene.json")


def test_recovered_work_keeps_its_old_journal_if_no_new_one_can_be_written(ui, monkeypatch):
    def full(*_):
        raise sqlite3.OperationalError("database or disk is full")

    ui.menu("Create", "Empty")
    ui.restart()
    with monkeypatch.context() as patch:
        patch.setattr(Journal, "_write_start", full)
        ui.click("Recover")
    ui.restart()
    ui.click("Recover")
    assert "Empty" in ui.scene


def test_a_save_asks_before_it_replaces_a_file_that_it_may_not_read(ui, level, monkeypatch):
    """As when a colleague saved it, in a shared folder, for their eyes only."""

    def refuse(path, mode):
        if mode == "rb" and path.endswith(level.name):
            raise PermissionError(13, "Permission denied")
        return open(path, mode)

    edit(ui, "Crate", (1, 0, 0))
    theirs = on_disk(level, "Barrel", (2, 0, 0))
    with monkeypatch.context() as patch:
        patch.setattr("greenroom.core.files.open", refuse, raising=False)
        ui.press("Ctrl+S")
        assert level.read_bytes() == theirs and ui.shows("Permission denied")
        ui.click("Overwrite")
    assert positions(gr.Scene.load(level)) == (1, 0)


def test_closing_a_scene_whose_file_was_deleted_offers_to_write_it_again(ui, level):
    content = level.read_bytes()
    level.unlink()
    ui.menu("File", "Close tab")
    ui.click("Save")
    assert level.read_bytes() == content
    assert "Crate" not in ui.scene

import gc
import threading
import weakref

import pytest

import greenroom as gr
from greenroom.editor.model import scripts
from greenroom.editor.model.recovery import leftovers
from greenroom.editor.ui.panels.viewport.stage import Stage
from greenroom.editor.ui.services.files import Files
from greenroom.editor.ui.services.jobs import Jobs
from greenroom.editor.ui.services.pictures import Pictures
from greenroom.editor.ui.services.tabs import Tabs

A, B, C = (f"{name}.scene.json" for name in "abc")


def make(path):
    scene = gr.Scene()
    scene.create("Crate", gr.MeshRenderer())
    scene.save(path)
    return path


def bar(ui):
    items = [item for item in ui.items if item.kind == "begin_tab_item" and item.window == "Tabs"]
    return [item.names[0] for item in sorted(items, key=lambda item: item.box[0])]


def move(ui, x):
    ui.scene["Crate"].position.x = x
    ui.frames(2)


@pytest.fixture
def three(ui, tmp_path):
    ui.open(*(make(tmp_path / name) for name in (A, B, C)))
    return ui


def test_each_tab_keeps_its_history_selection_and_view(three):
    ui, stage = three, three.editor.service(Stage)
    assert bar(ui) == [A, B, C]
    move(ui, 1)
    ui.select(ui.scene["Crate"])
    stage.camera.orbit(40, 0)
    pose = stage.camera.goal
    ui.click(A, "Tabs")
    assert (ui.document.name, ui.selected) == (A, [])
    assert stage.camera.goal != pose
    ui.press("Ctrl+Z", "Ctrl+Shift+Tab")
    assert (ui.document.name, ui.selected, stage.camera.goal) == (C, ["Crate"], pose)
    assert ui.scene["Crate"].position.x == 1
    ui.press("Ctrl+Z")
    assert ui.scene["Crate"].position.x == 0
    ui.press("Ctrl+Tab", "Ctrl+Tab")
    assert ui.document.name == B


def test_a_file_that_is_open_goes_to_its_tab_by_any_name(three, tmp_path):
    first = three.editor.documents[0]
    (tmp_path / "link.scene.json").symlink_to(tmp_path / A)
    three.open(tmp_path / "link.scene.json")
    assert (three.document, bar(three)) == (first, [A, B, C])


def test_namesakes_and_new_scenes_are_told_apart(ui, tmp_path):
    for _ in range(2):
        ui.menu("Create", "Empty")
        ui.press("Ctrl+N")
    ui.open(*(make(tmp_path / folder / "levels" / A) for folder in ("day", "night ## 100%")))
    assert bar(ui) == ["Untitled", "Untitled 2", f"day/levels/{A}", f"night ## 100%/levels/{A}"]


def test_tabs_are_dragged_closed_and_reopened(three):
    ui = three
    ui.drag(A, ui.find(C, "Tabs").at(0.6), "Tabs", steps=8)
    assert bar(ui) == [B, C, A]
    ui.click(C, "Tabs", button=2)
    assert (bar(ui), ui.document.name) == ([B, A], A)
    ui.press("Ctrl+Shift+T")
    assert (bar(ui), ui.document.name) == ([B, C, A], C)
    ui.click(ui.find(B, "Tabs").at(0.88))
    assert (bar(ui), ui.document.name) == ([C, A], C)
    ui.press("Ctrl+W", "Ctrl+W")
    assert bar(ui) == ["Untitled"]


def test_closing_asks_in_the_unsaved_tab_and_cancel_keeps_every_tab(three, tmp_path):
    ui = three
    move(ui, 1)
    ui.click(A, "Tabs")
    for answer, left in (("Cancel", [A, B, C]), ("Save", [A])):
        ui.click(A, "Tabs", button=1)
        ui.click("Close the others")
        assert ui.shows(f"Save the changes to {C}?") and ui.document.name == C
        ui.click(answer)
        assert bar(ui) == left
    assert gr.Scene.load(tmp_path / C)["Crate"].position.x == 1


def test_quit_asks_about_each_unsaved_tab(three, tmp_path):
    ui = three
    move(ui, 3)
    ui.click(A, "Tabs")
    move(ui, 1)
    ui.press("Ctrl+Q")
    ui.click("Don't save")
    ui.click("Cancel")
    assert [each.unsaved for each in ui.editor.documents] == [True, False, True]
    ui.press("Ctrl+Q")
    ui.click("Save")
    assert ui.shows(f"Save the changes to {A}?") and not ui.editor.finished
    ui.click("Don't save")
    assert ui.editor.finished
    assert [gr.Scene.load(tmp_path / name)["Crate"].position.x for name in (A, C)] == [0, 3]
    ui.restart()
    assert leftovers() == []


def test_save_all_asks_only_for_a_new_scenes_name(three, tmp_path):
    ui = three
    move(ui, 3)
    ui.press("Ctrl+N")
    ui.menu("Create", "Empty")
    ui.click(A, "Tabs")
    move(ui, 1)
    ui.press("Ctrl+Alt+S", "Ctrl+A")
    ui.type("d")
    ui.press("Enter")
    assert [gr.Scene.load(tmp_path / name)["Crate"].position.x for name in (A, B, C)] == [1, 0, 3]
    assert "Empty" in gr.Scene.load(tmp_path / "d.scene.json")
    assert ui.document.name == A


@pytest.mark.parametrize("unsaved", [False, True])
def test_save_as_takes_over_another_tabs_file_unless_that_has_edits(three, tmp_path, unsaved):
    ui = three
    move(ui, 3 * unsaved)
    ui.click(A, "Tabs")
    move(ui, 1)
    ui.press("Ctrl+Shift+S", "Ctrl+A")
    ui.type("c")
    ui.press("Enter")
    ui.click("Replace")
    assert any("unsaved changes in another tab" in each for each in ui.take_errors()) is unsaved
    assert bar(ui) == ([A, B, C] if unsaved else [C, B])
    assert gr.Scene.load(tmp_path / C)["Crate"].position.x == (0 if unsaved else 1)


def test_background_tabs_follow_the_disk_and_ask_only_in_front(three, tmp_path):
    ui, (first, second, _) = three, three.editor.documents
    ui.click(B, "Tabs")
    move(ui, 2)
    ui.click(C, "Tabs")
    for name in (B, A):
        scene = gr.Scene.load(tmp_path / name)
        scene.create("Barrel")
        scene.save()
    ui.until(lambda: "Barrel" in first.scene)
    assert not ui.editor.dialogs and "Barrel" not in second.scene
    ui.click(B, "Tabs")
    ui.until(lambda: ui.editor.dialogs)
    ui.frames(3)
    ui.click("Merge")
    assert "Barrel" in second.scene and second.scene["Crate"].position.x == 2


def test_a_half_typed_name_lands_in_the_tab_that_it_was_typed_in(three):
    ui = three
    for leave, name in ((lambda: ui.press("Ctrl+Tab"), "Box"), (lambda: ui.click(B, "Tabs"), "Chest")):
        document = ui.document
        ui.select(crate := ui.scene["Crate"])
        ui.press("F2", "Ctrl+A")
        ui.type(name)
        leave()
        assert (crate.name, len(document.history.done)) == (name, 1)
        assert ui.document is not document and "Crate" in ui.scene


def test_leaving_a_playing_tab_stops_it_and_offers_its_edits(three):
    ui, played = three, three.document
    ui.press("F5", "Ctrl+W")
    assert ui.editor.playing and bar(ui) == [A, B, C]
    move(ui, 4)
    ui.click(A, "Tabs")
    ui.click("Keep")
    assert (ui.editor.playing, ui.document.name) == (None, A)
    assert (played.scene["Crate"].position.x, ui.scene["Crate"].position.x) == (4, 0)


def test_a_job_waits_for_its_tab_and_ends_with_it(three):
    ui, jobs, go, seen = three, three.editor.service(Jobs), threading.Event(), []
    for _ in range(2):
        jobs.start("Working", lambda _: go.wait(5), lambda _: seen.append(ui.document.name))
        ui.editor.service(Tabs).select(ui.editor.tabs[ui.editor.tabs.index(ui.editor.tab) - 1])
    ui.editor.service(Files).close([ui.editor.tabs[1]])
    go.set()
    ui.settle()
    assert seen == []
    ui.click(C, "Tabs")
    assert seen == [C]


def test_a_file_that_arrives_waits_for_a_dialog_and_for_a_drag(three, tmp_path):
    ui, files = three, three.editor.service(Files)
    ui.press("Ctrl+Shift+S")
    ui.open(make(tmp_path / "d.scene.json"))
    assert ui.document.name == C
    ui.press("Escape")
    assert ui.document.name == "d.scene.json"
    middle = ui.editor.service(Stage).lens.middle
    ui.drag(middle - 200, middle + 200, release=False)
    files.open(str(make(tmp_path / "e.scene.json")))
    ui.until(ui.editor.service(Jobs).running[0].result.done)
    ui.frames(3)
    assert ui.document.name == "d.scene.json"
    ui.button(False)
    ui.settle()
    assert (ui.document.name, len(ui.editor.documents[3].selection)) == ("e.scene.json", 1)


def test_a_closed_tab_lets_go_of_its_scene_and_its_gpu_objects(three):
    ui = three
    middle = ui.editor.service(Stage).lens.middle
    ui.drag(middle - 90, middle + 90)
    ui.drag(middle, middle + 30)
    ui.menu("Create", "Light", "Point light")
    ui.press("F5", "F8", "Ctrl+S")
    ui.picture()
    held = [ui.document, ui.document.engine, ui.document.assets, ui.editor.service(Pictures).pipeline(ui.document)]
    held = list(map(weakref.ref, held))
    ui.press("Ctrl+W")
    ui.picture()
    gc.collect()
    assert [each() for each in held] == [None] * 4


def test_a_paste_in_another_folder_keeps_paths_scripts_and_instances(ui, tmp_path):
    (tmp_path / "kit").mkdir()
    (tmp_path / "kit" / "spin.py").write_text("import greenroom as gr\nclass Spin(gr.Script):\n    speed: float = 1\n")
    source = gr.Scene()
    source.instantiate(make(tmp_path / "kit" / "crate.scene.json"), "Box")["Crate"].position.y = 5
    source["Box"].add(gr.MeshRenderer(material=str(tmp_path / "kit" / "wood.material.json")))
    source.save(tmp_path / "kit" / A)
    ui.open(make(tmp_path / "levels" / "deep" / B), tmp_path / "kit" / A)
    scripts.add_script(ui.scene["Box"], f"{(tmp_path / 'kit' / 'spin.py').as_posix()}:Spin")
    ui.select(ui.scene["Box"])
    ui.press("Ctrl+C", "Ctrl+Tab", "Ctrl+V", "Ctrl+S")
    text = (tmp_path / "levels" / "deep" / B).read_text()
    assert all(f'"../../kit/{name}"' in text for name in ("crate.scene.json", "wood.material.json", "spin.py:Spin"))
    assert gr.Scene.load(tmp_path / "levels" / "deep" / B)["Box"]["Crate"].position.y == 5

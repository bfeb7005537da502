from pathlib import Path

import numpy as np
import pytest

import greenroom as gr
from greenroom.editor.model.document import Document
from greenroom.editor.ui.services.files import Files
from greenroom.scene.registry import registry, resolve
from support.projects import write_scene, write_scripts
from support.viewport import ViewportDriver


@pytest.fixture
def rows(ui):
    scene = gr.Scene()
    scene.create("Zone", gr.Reactions(), position=(-2, 0, 0))
    scene.create("Door", gr.MeshRenderer(), position=(2, 0, 0), tags={"wood"})
    ViewportDriver(ui).load(scene)
    ui.select(scene["Zone"])
    return scene["Zone"].get(gr.Reactions)


def test_a_row_is_built_from_pickers_reads_as_a_sentence_and_is_undone(ui, rows):
    ui.pick("Add reaction", "key")
    ui.pick("when.button", "e")
    ui.pick("do1", "tween")
    assert ui.shows("Choose the field")
    ui.click("Pick do1.target")
    ui.click(ViewportDriver(ui).at(2, 0, 0))
    ui.pick("do1.field", "position x")
    assert rows.rows[0]["do"][0]["value"] == 2
    ui.enter("do1.value", "5")
    ui.click("Condition")
    assert ui.shows("Choose the name of 'Only if'")
    ui.pick("if.name", "keys")
    ui.pick("if.test", "more than")
    ui.enter("if.value", "2")
    ui.enter("delay", "0.5")
    ui.click("Once")
    ui.pick("Do more", "count")
    ui.pick("do2.name", "key")
    assert ui.shows(
        "When E is pressed, if keys is more than 2, wait 0.5 s, "
        "tween position.x of “Door” to 5 in 1 s and add 1 to key (once)"
    )
    ui.press("Ctrl+Z", "Ctrl+Z")
    assert len(rows.rows[0]["do"]) == 1 and rows.rows[0]["once"] and rows.scene.problems == []


def test_the_settings_hold_still_under_the_mouse_as_the_sentence_grows(ui, rows):
    ui.pick("Add reaction", "start")
    ui.pick("do1", "count")
    ui.frames(3)
    place = ui.find("do1.name").at()
    ui.pick("do1.name", "gold " * 30 + "coins")
    ui.frames(3)
    assert ui.find("do1.name").at() == place
    assert ui.shows("add 1 to gold") and not ui.shows("add 1 to " + "gold " * 30)
    ui.move(ViewportDriver(ui).at(0, 0, 0))
    ui.frames(2)
    assert ui.shows("add 1 to " + "gold " * 30)


def test_rows_are_duplicated_reordered_switched_off_and_removed(ui, rows):
    def kinds():
        return [row["when"]["type"] for row in rows.rows]

    rows.add("start", "quit")
    rows.add("timer", "quit")
    ui.frames(2)
    ui.drag("Reaction 2", "Reaction 1")
    assert kinds() == ["timer", "start"]
    for number, entry in ((1, "Move down"), (2, "Duplicate"), (1, "Remove")):
        ui.click(f"Reaction {number} options")
        ui.click(entry)
    ui.click("Reaction 1 on")
    assert kinds() == ["timer", "timer"] and [row.get("enabled") for row in rows.rows] == [False, None]


def test_every_when_and_do_shows_its_settings(ui, rows):
    ui.pick("Add reaction", "start")
    for key, prefix, kinds in (("when", "when", registry().whens), ("do", "do1", registry().dos)):
        for name, target in kinds.items():
            rows.rows = [
                {**rows.rows[0], key: {"type": name, "field": "position.x"} if name in ("set", "tween") else name}
            ]
            ui.frames(2)
            for each in resolve(target)({}).settings():
                assert ui.find_all(f"{prefix}.{each.name}") or ui.find_all(f"{prefix}.{each.name}.x"), (name, each.name)


def test_a_method_is_picked_with_no_script_run_and_play_asks_for_trust(ui, tmp_path):
    source = (
        "open(__file__ + '.ran', 'w').close()\nclass Bell(gr.Script):\n    def ring(self): self.scene.state['n'] = 1"
    )
    write_scripts(tmp_path, bell=source)
    parts = {"bell.py:Bell": {}, "Reactions": {"rows": [{"when": "start", "do": "call"}]}}
    scene = ui.load(gr.Scene.load(write_scene(tmp_path / "main.scene.json", Tower=parts)))
    ui.select(scene["Tower"])
    ui.click("Reaction 1")
    ui.pick("do1.method", "ri")
    ui.press("F5")
    assert ui.shows("call Bell.ring() on this object") and not (tmp_path / "bell.py.ran").exists()
    ui.click("Trust and run")
    ui.frames(3)
    assert ui.scene.state == {"n": 1}


def test_typing_a_name_in_braces_switches_values_on_in_the_same_undo_step(ui, rows):
    label = ui.scene.create("Label").add(gr.Text())
    ui.select(label.object)
    ui.enter("text", "Coins: {coins}")
    assert label.shown == "Coins: 0"
    ui.press("Ctrl+Z")
    assert (label.text, label.show_values) == ("Text", False)


def test_the_viewport_draws_a_line_to_the_target(ui, rows):
    def amber():
        near = ViewportDriver(ui).picture()(0.2, 0, 0, reach=2)
        return bool((np.abs(near - (255, 194, 51)).max(axis=1) < 40).any())

    assert not amber()
    rows.add("start", {"type": "destroy", "target": ui.scene["Door"]})
    ui.frames(3)
    assert amber()


def test_the_changes_panel_words_a_new_row(ui, rows):
    ui.scene.save("level.scene.json")
    ui.editor.service(Files).show(Document.open(str(Path("level.scene.json").absolute())))
    ui.menu("Window", "Changes")
    ui.scene["Zone"].get(gr.Reactions).add("click", {"type": "destroy", "target": ui.scene["Door"]})
    ui.frames(5)
    assert ui.shows("added [When this object is clicked", "Changes")


class Guard(gr.Script):
    chasing: gr.GameObject | None = None


def test_a_field_that_holds_an_object_is_set_to_the_other_object(ui, rows):
    guard = rows.object.add(Guard())
    rows.add({"type": "event", "event": "seen"}, {"type": "set", "field": "Guard.chasing"})
    ui.frames(2)
    ui.click("Reaction 1")
    ui.pick("do1.value", "sender")
    ui.scene.send_event("seen", ui.scene["Door"])
    assert guard.chasing is ui.scene["Door"] and ui.scene.problems == []

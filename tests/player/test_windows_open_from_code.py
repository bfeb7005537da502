import pytest

import greenroom as gr
from greenroom.editor import edit
from greenroom.editor.model import prefabs
from greenroom.editor.model.lending import lent
from greenroom.editor.ui.services.files import Files
from greenroom.engine import engine_of

PROGRAM = """
import sys
from pathlib import Path

import numpy as np

import greenroom as gr
import greenroom.editor

class Mover(gr.Script):
    def __init__(self, note):
        self.note = note

    def update(self, dt):
        self.scene.state["steps"] += 1
        Path(self.note).write_text("ran")
        if self.scene.input.held("q"):
            sys.exit()

scene = gr.Scene()
scene.state["steps"] = 0
scene.create("Box", gr.MeshRenderer(color="red"))
scene.create("Mover", Mover(note := sys.argv[1]))
with gr.Renderer() as renderer:
    before = np.asarray(renderer.render(scene, (32, 32)))
    gr.play(scene, (160, 120), title="First")
    steps = scene.state["steps"]
    gr.play(scene, (160, 120), frames=3)
    assert scene.state["steps"] == steps + 3 and not scene.input.held("q")
    assert np.array_equal(renderer.render(scene, (32, 32)), before)
    for turn in range(2):
        Path(note).unlink()
        Path(f"{note}.{turn}").touch()
        greenroom.editor.edit(scene)
        assert scene.state["steps"] == steps + 3
    assert np.array_equal(renderer.render(scene, (32, 32)), before)
scene.step()
print(len(scene.root.children), "objects")
"""


def test_one_program_plays_and_edits_twice_between_renders(xvfb, tmp_path):
    (program := tmp_path / "game.py").write_text(PROGRAM)
    process = xvfb.launch_python(program, note := tmp_path / "note", title="First")
    xvfb.until(note.exists)
    xvfb.xdotool("keydown", "q", "sleep", 0.3, "keyup", "q")
    for turn in range(2):
        # X may give the next window the id of the last, so the program says when each editor is due.
        xvfb.until(note.with_suffix(f".{turn}").exists)
        xvfb.focus("Untitled")
        xvfb.press("ctrl+shift+n", "F5")
        xvfb.until(note.exists)
        xvfb.press("F8", "ctrl+q")
    assert process.communicate(timeout=60)[0].splitlines()[-1] == "4 objects"


ENDLESS_LIGHT = """
import threading

import greenroom as gr
from greenroom.render.indirect import lighting

lighting._find = lambda *_: threading.Event().wait()
scene = gr.Scene()
scene.create("Box", gr.Environment(indirect_light=True), gr.MeshRenderer())
gr.play(scene, (640, 360), title="Waiting")
print("closed after", scene.time)
"""


def test_a_player_that_waits_for_its_light_says_so_and_can_be_closed(xvfb):
    process = xvfb.launch_python("-c", ENDLESS_LIGHT, title="Waiting")
    xvfb.until(lambda: (xvfb.picture()[160:200, 240:400].min(axis=2) > 120).sum() > 50)
    xvfb.close_window()
    assert process.communicate(timeout=20)[0].splitlines()[-1] == "closed after 0.0"


@pytest.mark.no_views
def test_a_script_with_no_file_plays_and_the_scene_comes_back_plain(ui):
    class Rise(gr.Script):
        def update(self, dt):
            self.object.position.y += 1

    scene = gr.Scene()
    box = scene.create("Box", Rise())
    with lent(scene) as document:
        ui.editor.service(Files).show(document)
        ui.select(box)
        ui.press("Ctrl+D")
        ui.menu("Play", "Step")
        assert (ui.scene["Box"].position.y, box.position.y) == (1, 0)
        ui.menu("Play", "Stop")
        ui.menu("File", "Quit")
        assert ui.editor.finished
    engine = engine_of(scene)
    assert (engine.graph.listener, engine.refreshes_files) == (None, True)
    scene.step()
    assert [obj.position.y for obj in scene.walk()] == [1, 1]


def test_what_the_program_changed_counts_as_unsaved(tmp_path):
    scene = gr.Scene()
    scene.save(tmp_path / "level.scene.json")
    with lent(scene) as document:
        assert not document.unsaved
    scene.create("Box")
    with lent(scene) as document:
        assert document.unsaved


def test_an_apply_that_was_not_saved_loses_no_object(tmp_path):
    lamp, scene = gr.Scene(), gr.Scene()
    lamp.save(tmp_path / "lamp.scene.json")
    instance = scene.instantiate(lamp.path, "Lamp")
    instance.create("Shade")
    with lent(scene) as document:
        scene.create("Earlier")
        document.history.commit()
        prefabs.apply_all(document, instance)
        assert document.is_only_copy
    scene.save(tmp_path / "level.scene.json")
    assert [obj.name for obj in gr.Scene.load(scene.path).walk()] == ["Lamp", "Shade", "Earlier"]


@pytest.mark.parametrize("show", [gr.play, edit])
def test_no_window_opens_for_a_path_or_within_a_step(show):
    class Opener(gr.Script):
        def update(self, dt):
            show(self.scene)

    with pytest.raises(TypeError, match=r"Scene\.load"):
        show("level.scene.json")
    (scene := gr.Scene()).create("Opener", Opener())
    with pytest.raises(gr.ScriptError, match="own step"):
        scene.step()

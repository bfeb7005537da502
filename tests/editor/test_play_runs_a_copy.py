import gc
import weakref

import pytest

import greenroom as gr
from greenroom.editor.ui.services.play import Play
from greenroom.editor.ui.services.scripts import Scripts
from greenroom.engine import engine_of
from greenroom.scene.component_state import state_of
from support.projects import write_scene, write_scripts

WALK = """
    RUNS = []
    class Walk(gr.Script):
        speed: float = 60.0
        def start(self):
            RUNS.append(self)
            print("run", len(RUNS))
        def update(self, dt):
            self.object.position.x += self.speed * dt
"""


def open_project(ui, folder, source=WALK, **others):
    write_scripts(folder, walk=source)
    objects = {"Hero": {"walk.py:Walk": {}}, "Lamp": {}, **others}
    return ui.load(gr.Scene.load(write_scene(folder / "main.scene.json", **objects)))


def start(ui):
    ui.press("F5")
    if ui.editor.dialogs:
        ui.click("Trust and run")
    assert ui.editor.playing


def steps(ui):
    return ui.scene._simulation.steps


def saved(scene):
    return engine_of(scene).to_bytes(scene._graph.path)


def test_stop_gives_back_the_scene_and_its_history_and_no_global_outlives_a_run(ui, tmp_path):
    scene = open_project(ui, tmp_path)
    scene["Lamp"].position.y = 3
    ui.frames(2)
    before, history = saved(scene), list(ui.document.history.done)
    for _ in range(2):
        start(ui)
        ui.frames(5)
        assert ui.scene is not scene and ui.scene["Hero"].position.x == pytest.approx(steps(ui)) and steps(ui) >= 5
        assert ui.document.history.done == []
        ui.click("Stop")
        assert ui.scene is scene and not ui.editor.dialogs
    assert saved(scene) == before and ui.document.history.done == history
    assert set(ui.messages("print")) == {"run 1"}


def test_pause_and_step_and_a_stall_that_makes_nothing_jump(ui, tmp_path):
    open_project(ui, tmp_path)
    start(ui)
    before = steps(ui)
    ui.frames(dt=30)
    assert steps(ui) == before + 6
    ui.click("Pause")
    before = steps(ui)
    ui.frames(5)
    ui.click("Step")
    ui.press("F10")
    assert steps(ui) == before + 2
    ui.press("F7")
    assert steps(ui) > before + 2


def test_a_folders_scripts_run_only_once_trusted_and_the_question_comes_once(ui, tmp_path):
    source, proof = WALK + "    open(__file__ + '.ran', 'w').close()", tmp_path / "a" / "walk.py.ran"
    scene = open_project(ui, tmp_path / "a", source)
    ui.select(scene["Hero"])
    ui.press("F5")
    ui.click("Cancel")
    assert not proof.exists() and not ui.editor.playing and not ui.find_all("speed", "Inspector")
    ui.menu("Play", "Load scripts…")
    ui.click("Trust and run")
    assert proof.exists() and not ui.document.unsaved
    ui.enter("speed", "5", "Inspector")
    assert b'"speed":5' in saved(scene)
    ui.press("Ctrl+S")
    ui.restart()
    open_project(ui, tmp_path / "a")
    ui.press("F5")
    assert ui.editor.playing
    open_project(ui, tmp_path / "b")
    ui.press("F5")
    assert not ui.editor.playing and ui.shows(str(tmp_path / "b"))


def test_a_strangers_script_that_is_placed_during_play_waits_for_trust(ui, tmp_path):
    write_scripts(tmp_path / "kit", walk=WALK + "    open(__file__ + '.ran', 'w').close()")
    prefab = write_scene(tmp_path / "kit" / "kit.scene.json", Guest={"walk.py:Walk": {}})
    open_project(ui, tmp_path / "game")
    start(ui)
    ui.drop(prefab)
    assert "not been allowed" in ui.take_errors()[0] and not (tmp_path / "kit" / "walk.py.ran").exists()
    start(ui)
    assert ui.scene["kit"]["Guest"].position.x > 0


def test_edits_made_by_hand_are_offered_and_kept_as_one_step(ui, tmp_path):
    scene = open_project(ui, tmp_path, Crate={}, Shelf={})
    before = saved(scene)
    start(ui)
    ui.select(ui.scene["Hero"])
    ui.enter("speed", "7", "Inspector")
    ui.select(ui.scene["Lamp"])
    ui.enter("position.y", "4", "Inspector")
    for edit in (
        lambda copy: copy["Crate"].destroy(),
        lambda copy: copy["Hero"].clone("Twin", position=(1, 1, 1)),
        lambda copy: copy["Shelf"].add_child(copy["Lamp"]),
        lambda copy: copy["Twin"].add(gr.Camera(fov=30)),
        lambda copy: setattr(copy.batch([copy["Shelf"]]), "rotation", [(0, 370, 0)]),
        lambda copy: setattr(copy["Shelf"], "name", "Unwanted"),
    ):
        edit(ui.scene)
        ui.frames(2)
    ui.press("F8")
    ui.click("Rename Unwanted")
    ui.click("Keep")
    assert [each.name for each in scene.walk()] == ["Hero", "Shelf", "Lamp", "Twin"]
    assert scene["Hero"].position.x == 0 and scene["Hero"].components[0].speed == 7
    assert scene["Lamp"].position == (0, 4, 0) and scene["Shelf"].rotation == (0, 370, 0)
    assert scene["Twin"].get(gr.Camera).fov == 30 and type(scene["Twin"].components[1]) is type(
        scene["Hero"].components[0]
    )
    assert len(ui.document.history.done) == 1 and ui.messages("warning") == []
    ui.press("Ctrl+Z")
    assert saved(scene) == before


def test_a_kept_edit_in_a_prefab_is_an_override_and_what_its_script_did_is_not(ui, tmp_path):
    prefab = open_project(ui, tmp_path).path
    level = gr.Scene()
    level.instantiate(prefab, "Kit")
    level.save(tmp_path / "level.scene.json")
    ui.load(level)
    start(ui)
    ui.scene["Kit"]["Hero"].scale = (2, 2, 2)
    ui.press("F8", "Enter")
    level.save()
    hero = gr.Scene.load(level.path)["Kit"]["Hero"]
    assert hero.scale == (2, 2, 2) and hero.position == (0, 0, 0)


def test_edits_to_what_scripts_spawned_are_not_offered_and_undo_copes_with_their_names(ui, tmp_path):
    source = "class Walk(gr.Script):\n  def update(self, dt): 'Shot' in self.scene or self.scene.create('Shot')"
    open_project(ui, tmp_path, source)
    start(ui)
    ui.scene["Shot"].destroy()
    ui.frames(3)
    ui.press("Ctrl+Z")
    shots = [each for each in ui.scene.walk() if each.name.startswith("Shot")]
    assert [ui.scene[each.name] for each in shots] == shots and len(shots) == 2
    shots[0].position.x = 1
    ui.press("F8")
    assert not ui.editor.dialogs


def test_an_exception_pauses_and_saving_the_mended_script_lets_the_run_go_on(ui, tmp_path):
    scene = open_project(ui, tmp_path, WALK + "            assert self.object.position.x < 30, 'too far'")
    start(ui)
    ui.until(lambda: ui.editor.service(Play).paused)
    ui.frames(2)
    assert ui.shows(f"too far ({tmp_path.as_posix()}/walk.py, line 10)", "Game")
    (error,) = ui.take_errors()
    assert "'Hero'" in error and "position.x < 30" in error and "runner.py" not in error
    script, reached = ui.scene["Hero"].components[0], ui.scene["Hero"].position.x
    script.speed = 120
    write_scripts(
        tmp_path, walk=WALK.replace("+=", "-=").replace("speed: float", "size: int = 3\n        speed: float")
    )
    ui.until(lambda: "Reloaded walk.py" in ui.messages("info"))
    ui.press("F10")
    assert ui.scene["Hero"].position.x == pytest.approx(reached - 2)
    assert script.size == scene["Hero"].components[0].size == 3


def test_a_script_that_is_broken_when_the_scene_opens_loads_once_it_is_mended(ui, tmp_path):
    scene = open_project(ui, tmp_path, "class Walk(:")
    ui.menu("Play", "Load scripts…")
    ui.click("Trust and run")
    assert "line 2" in ui.take_errors()[0]
    assert "SyntaxError" in ui.editor.service(Scripts).failure(state_of(scene["Hero"].components[0]).key)
    write_scripts(tmp_path, walk=WALK)
    ui.until(lambda: isinstance(scene["Hero"].components[0], gr.Script))


def test_the_game_has_the_keys_while_its_view_has_the_focus_and_its_recording_replays(ui, tmp_path):
    source = """
        class Walk(gr.Script):
            def update(self, dt):
                given = self.scene.input
                self.object.position.x += given.axis("horizontal") * self.scene.random.random()
                self.object.position.y += given.pressed("mouse_left")
                self.object.position.z = given.mouse_position.x / given.view_size.x
    """
    open_project(ui, tmp_path, source)
    ui.press("Shift+F5", "Enter")
    ui.click("Trust and run")
    hero = ui.scene["Hero"]
    ui.select(hero)
    ui.press("Delete")
    ui.hold("D")
    ui.frames(5)
    left, top, right, bottom = ui.find("game view").box
    ui.click((left + (right - left) / 4, (top + bottom) / 2))
    assert hero.alive and hero.position.x > 1 and hero.position.y == 1
    assert hero.position.z == pytest.approx(0.25, abs=0.01)
    ui.click("Lamp", "Hierarchy")
    reached = hero.position.x
    ui.frames(5)
    assert hero.position.x == reached
    ui.hold("D", False)
    ui.press("F8")
    assert gr.replay(tmp_path / "main.replay.json", exact=True)["Hero"].position == hero.position


def test_a_game_that_holds_the_cursor_keeps_its_clicks_from_the_panels_until_escape(ui, tmp_path):
    source = """
        class Walk(gr.Script):
            def update(self, dt):
                self.scene.input.mouse_captured = True
                self.object.position.x += self.scene.input.mouse_motion.x
    """
    open_project(ui, tmp_path, source)
    captures = []
    ui.editor.capture_mouse = captures.append
    start(ui)
    ui.move((700, 300))
    before = ui.scene["Hero"].position.x
    ui.click("Lamp", "Hierarchy")
    assert ui.selected == [] and ui.scene["Hero"].position.x - before == pytest.approx(ui.mouse[0] - 700, abs=1)
    ui.press("Escape")
    ui.click("Lamp", "Hierarchy")
    assert ui.selected == ["Lamp"] and captures == [True, False]


def test_a_new_script_is_written_put_on_the_selection_and_runs(ui, tmp_path):
    scene = open_project(ui, tmp_path)
    ui.select(scene["Lamp"])
    ui.menu("Create", "New script…")
    ui.type("slow_turn")
    ui.press("Enter")
    ui.click("Trust and run")
    start(ui)
    assert ui.scene["Lamp"].rotation.y > 0 and "SlowTurn started on Lamp" in ui.messages("print")


def test_a_script_that_exits_stops_play_and_not_the_editor(ui, tmp_path):
    open_project(ui, tmp_path, "class Walk(gr.Script):\n  def update(self, dt): raise SystemExit")
    ui.press("F5")
    ui.click("Trust and run")
    assert not ui.editor.playing and "A script ended the game." in ui.messages("info")


def test_the_game_view_looks_through_the_camera_at_the_running_copy(ui, tmp_path):
    source = "class Walk(gr.Script):\n  def start(self): self.scene.root.add(gr.Environment(**SKY))\nSKY = "
    open_project(
        ui, tmp_path, source + repr({"background": "color", "background_color": "#ff0000"}), Eye={"Camera": {}}
    )
    start(ui)
    x, y = map(int, ui.find("game view").at())
    assert tuple(ui.picture()[y, x]) == (255, 0, 0)
    ui.press("F8")
    assert not ui.find_all("game view")


def test_each_run_has_its_own_single_enter_and_is_let_go_when_it_stops(ui, tmp_path):
    source = "class Walk(gr.Script):\n  def on_collision_enter(self, hit): print('met', hit.other.name)"
    open_project(ui, tmp_path, source, Hero={"walk.py:Walk": {}, "Collider3D": {}}, Lamp={"Collider3D": {}})
    for _ in range(2):
        start(ui)
        run = weakref.ref(ui.scene)
        ui.press("F8")
        assert [(each.text, each.count) for each in ui.editor.messages.all] == [("met Lamp", 1)]
        ui.editor.messages.clear()
        gc.collect()
        assert run() is None


def test_only_the_axes_and_cells_that_were_edited_are_kept(ui, tmp_path):
    scene = open_project(
        ui, tmp_path, WALK + "            self.scene['Map'].get(gr.TileMap).set_tile(9, 9, 2)", Map={"TileMap": {}}
    )
    start(ui)
    ui.select(ui.scene["Hero"])
    ui.enter("position.y", "4", "Inspector")
    ui.scene["Map"].get(gr.TileMap).set_tile(1, 1, 5)
    ui.frames(2)
    ui.press("F8", "Enter")
    tiles = scene["Map"].get(gr.TileMap)
    assert scene["Hero"].position == (0, 4, 0) and (tiles.get_tile(1, 1), tiles.get_tile(9, 9)) == (5, 0)


def test_a_level_restarts_as_it_is_in_the_editor(ui, tmp_path):
    scene = open_project(ui, tmp_path)
    scene["Lamp"].position.y = 3
    start(ui)
    ui.scene["Lamp"].destroy()
    ui.scene.switch_level("main.scene.json")
    ui.frames(3)
    assert ui.scene["Lamp"].position.y == 3

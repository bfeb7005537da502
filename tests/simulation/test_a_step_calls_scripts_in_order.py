import gc
import os
import site
import weakref

import pytest

import greenroom as gr
from greenroom.simulation.timings import Timings
from support.runs import run_steps


class Diary(gr.Script):
    def __init__(self, log=None, **hooks):
        self.log, self.hooks = [] if log is None else log, hooks

    def note(self, hook):
        self.log.append(f"{self.object.name}.{hook}")
        self.hooks.get(hook, lambda _: None)(self)

    def start(self):
        self.note("start")

    def update(self, dt):
        self.dt = dt
        self.note("update")

    def late_update(self, dt):
        self.note("late")

    def on_destroy(self):
        self.note("destroy")


@pytest.fixture
def scene():
    return gr.Scene()


def test_all_start_then_all_update_then_all_late_update(scene):
    log = []
    scene.create("A", Diary(log))
    scene.create("B", Diary(log))
    run_steps(scene, 2)
    each_step = ["A.update", "B.update", "A.late", "B.late"]
    assert log == ["A.start", "B.start", *each_step, *each_step]


@pytest.mark.parametrize("hook", ["start", "update", "late"])
def test_what_a_step_creates_first_updates_in_the_next(scene, hook):
    log = []
    scene.create("A", Diary(**{hook: lambda _: "B" in scene or scene.create("B", Diary(log))}))
    scene.step()
    assert "B" in scene and log == []
    scene.step()
    assert log == ["B.start", "B.update", "B.late"]


def test_a_destroyed_object_gets_no_update_and_is_readable_until_its_last_hook(scene):
    log, seen = [], []
    scene.create("A", Diary(update=lambda _: victim.alive and victim.destroy()))
    victim = scene.create("B", position=(1, 2, 3))
    victim.create("C", Diary(log, destroy=lambda script: seen.append(tuple(script.object.world_position))))
    run_steps(scene, 2)
    assert log == ["C.start", "C.destroy"] and seen == [(1, 2, 3)]
    with pytest.raises(ReferenceError):
        _ = victim.position


def test_on_destroy_can_destroy_more(scene):
    log = []
    last = scene.create("B", Diary(log))
    first = scene.create("A", Diary(log, destroy=lambda _: last.destroy()))
    scene.step()
    first.destroy()
    scene.step()
    assert log[-2:] == ["A.destroy", "B.destroy"]


def test_inactive_disabled_and_removed_scripts_rest(scene):
    log = []
    parent = scene.create("Parent", active=False)
    script = parent.create("A").add(Diary(log))
    scene.step()
    assert log == []
    parent.active = True
    scene.step()
    script.enabled = False
    scene.step()
    script.enabled = True
    scene.step()
    script.object.remove(script)
    scene.step()
    assert log == ["A.start", *["A.update", "A.late"] * 2]


def test_a_step_is_no_edit_and_its_ids_repeat():
    def run():
        scene, heard = gr.Scene(), []
        scene.create("A", Diary(update=lambda script: script.object.create(position=(scene.random.random(), 0, 0))))
        scene._graph.listener = heard.append
        run_steps(scene, 5)
        assert heard == []
        authored = scene.create()
        assert len(heard) == 1
        return [(each.id, each.position.x) for each in scene["A"].children], authored.id

    (first, first_authored), (second, second_authored) = run(), run()
    assert first == second and len(set(first)) == 5
    assert first_authored != second_authored


def test_a_failure_names_object_file_and_line_and_the_step_still_ends(scene):
    log = []
    culprit = scene.create("Culprit", Diary(update=lambda _: 1 / 0))
    line = test_a_failure_names_object_file_and_line_and_the_step_still_ends.__code__.co_firstlineno + 2
    scene.create("B", Diary(log))
    with pytest.raises(gr.ScriptError, match=rf"Diary.update on 'Culprit': ZeroDivisionError.*line {line}\)") as raised:
        scene.step()
    error = raised.value
    assert (error.file, error.line, error.object_id) == (__file__, line, culprit.id)
    assert isinstance(error.__cause__, ZeroDivisionError)
    assert log == ["B.start", "B.update", "B.late"]


def test_the_line_of_a_failure_is_the_users_wherever_the_project_and_its_libraries_lie(scene, monkeypatch):
    def defined_in(folder, source, **names):
        exec(compile(source, os.path.join(folder, "a.py"), "exec"), names)
        return names["f"]

    monkeypatch.setattr("greenroom.simulation.scripting.failures._PACKAGE_FOLDER", os.path.abspath("greenroom"))
    project = os.path.abspath("greenroom_game")
    library = defined_in(site.getusersitepackages(), "def f(): 1 / 0")
    scene.create("A", Diary(update=defined_in(project, "\ndef f(_): library()", library=library)))
    with pytest.raises(gr.ScriptError) as raised:
        scene.step()
    assert (raised.value.file, raised.value.line) == (os.path.join(project, "a.py"), 2)


def test_a_script_whose_start_failed_does_not_update_until_it_has_started(scene):
    script = scene.create("A").add(Diary(start=lambda _: [][0]))
    with pytest.raises(gr.ScriptError, match=r"Diary\.start"):
        scene.step()
    script.hooks.clear()
    scene.step()
    assert script.log == ["A.start", "A.start", "A.update", "A.late"]


def test_a_step_inside_a_step_and_a_bad_length_are_refused(scene):
    for dt in (-1, float("nan"), "soon"):
        with pytest.raises(gr.GreenroomError, match="dt"):
            scene.step(dt)
    scene.create("A", Diary(update=lambda _: scene.step()))
    with pytest.raises(gr.ScriptError, match="inside its own step"):
        scene.step()


def test_time_follows_the_scale_and_stands_still_in_a_pause(scene):
    class Menu(Diary):
        runs_while_paused = True

    plain, menu = scene.create("A").add(Diary()), scene.create("Menu").add(Menu())
    run_steps(scene, 60)
    assert scene.time == 1
    scene.time_scale = 0.5
    scene.step(1)
    assert (scene.time, plain.dt) == (1.5, 0.5)
    scene.paused = True
    scene.step(2)
    assert (scene.time, plain.dt, menu.dt) == (1.5, 0.5, 2)


def test_timers_fire_on_the_step_that_reaches_their_time(scene):
    fired = []

    def start(script):
        script.after(0.5, lambda: fired.append(("once", round(scene.time * 60))))
        script.ticker = script.every(0.2, lambda: fired.append(("tick", round(scene.time * 60))))
        script.after(0.3, lambda: fired.append("cancelled")).cancel()

    script = scene.create("A").add(Diary(start=start))
    run_steps(scene, 40)
    assert fired == [("tick", 12), ("tick", 24), ("once", 30), ("tick", 36)]
    assert script.ticker.pending
    script.object.destroy()
    run_steps(scene, 40)
    assert len(fired) == 4 and not script.ticker.pending


def test_a_repeating_timer_keeps_its_beat_late_in_a_run(scene):
    script, ticks = scene.create("A").add(Diary()), []
    scene.step(2**19)
    script.every(0.05, lambda: ticks.append(scene._simulation.steps - 1))
    run_steps(scene, 900)
    assert ticks == list(range(3, 901, 3))


def test_a_long_step_makes_up_for_ticks_and_a_timer_cannot_loop_within_one(scene):
    script, ticks, chain = scene.create("A").add(Diary()), [], []

    def again():
        chain.append(scene.time)
        script.after(0, again)

    script.every(0.25, lambda: ticks.append(scene.time))
    script.after(0, again)
    scene.step(1)
    assert (ticks, chain) == ([1] * 4, [1])
    with pytest.raises(gr.GreenroomError, match="least"):
        script.every(0, again)
    with pytest.raises(gr.GreenroomError, match="brackets"):
        script.after(1, None)


def test_destroyed_scripts_are_let_go_though_their_timers_are_far_off(scene):
    held = []
    for _ in range(300):
        script = scene.create().add(Diary(start=lambda script: script.after(1e6, script.start)))
        held.append(weakref.ref(script))
        scene.step()
        script.object.destroy()
    scene.step()
    gc.collect()
    assert sum(each() is not None for each in held) < 70


def test_a_level_is_switched_after_the_step(scene, tmp_path):
    second = gr.Scene()
    second.create("Goal", position=(5, 0, 0))
    second.save(tmp_path / "second.scene.json")
    log = []
    scene.root.add(Diary(log))
    old = scene.create("A", Diary(log, update=lambda _: scene.switch_level(tmp_path / "second.scene.json")))
    scene.step()
    assert log[-4:] == ["Scene.late", "A.late", "Scene.destroy", "A.destroy"]
    assert not old.alive and [each.name for each in scene.walk()] == ["Goal"]
    assert scene["Goal"].world_position.x == 5 and scene.path.name == "second.scene.json"
    log.clear()
    scene.step()
    assert log == []
    with pytest.raises(FileNotFoundError, match=r"third\.scene\.json"):
        scene.switch_level("third.scene.json")
    assert "Goal" in scene


def test_timings_are_kept_by_phase_and_by_script(scene):
    scene.create("A", Diary(update=lambda _: sum(range(20_000))))
    timings = scene._simulation.timings = Timings()
    run_steps(scene, 3)
    assert timings.steps == 3 and list(timings.scripts) == ["Diary"]
    assert list(timings.phases) == ["start", "update", "late update", "transforms", "freeing"]
    assert sum(timings.phases.values()) >= timings.scripts["Diary"] > 0


class Toucher(Diary):
    def on_collision_enter(self, hit):
        self.note(f"enter {hit.other.name}")

    def on_collision_exit(self, hit):
        self.note(f"exit {hit.other.name}")


def test_what_is_hit_in_the_step_of_its_birth_is_started_first(scene):
    log = []
    scene.create("A", gr.Collider3D(), Diary(start=lambda _: scene.create("B", gr.Collider3D(), Toucher(log))))
    scene.step()
    assert log == ["B.start", "B.enter A"]


@pytest.mark.parametrize("cause", ["on_destroy", "level", "pause"])
def test_exits_come_before_on_destroy_however_an_object_goes(scene, tmp_path, cause):
    log = []
    victim = scene.create("A", gr.Collider3D(), Toucher(log))
    scene.create("B", gr.Collider3D(), Toucher(log))
    killer = scene.create("Killer", Diary(destroy=lambda _: victim.destroy()))
    scene.step()
    if cause == "level":
        gr.Scene().save(tmp_path / "empty.scene.json")
        scene.switch_level(tmp_path / "empty.scene.json")
    else:
        scene.paused = cause == "pause"
        (victim if scene.paused else killer).destroy()
        scene.step()
    assert sorted(each for each in log[: log.index("A.destroy")] if "exit" in each) == ["A.exit B", "B.exit A"]


def test_the_root_too_has_its_exits_before_a_level_switch_ends_it(scene, tmp_path):
    log = []
    scene.root.add(gr.Collider3D())
    scene.root.add(Toucher(log))
    scene.create("A", gr.Collider3D())
    scene.step()
    gr.Scene().save(tmp_path / "empty.scene.json")
    scene.switch_level(tmp_path / "empty.scene.json")
    assert log[-2:] == ["Scene.exit A", "Scene.destroy"]


def test_a_handler_that_raises_costs_nobody_an_event(scene):
    log = []
    scene.create("A", gr.Collider3D(), Toucher(log, **{"enter B": lambda _: 1 / 0}))
    scene.create("B", gr.Collider3D(), Toucher(log, **{"enter A": lambda _: 1 / 0}))
    with pytest.raises(gr.ScriptError, match="on_collision_enter"):
        scene.step()
    scene.step()
    assert sorted(each for each in log if "enter" in each) == ["A.enter B", "B.enter A"]

import runpy
import tracemalloc
from random import Random

import pytest

import greenroom as gr
from greenroom.core.errors import InvalidValueError, ScriptError
from greenroom.editor.model.document import Document
from greenroom.editor.model.playing import playing_copy
from greenroom.editor.model.rewinding import keyframes
from greenroom.editor.model.rewinding.as_test import save_as_test
from greenroom.editor.model.rewinding.edit_log import Act
from greenroom.editor.model.rewinding.tape import Tape
from greenroom.engine import engine_of
from greenroom.player.runs import Run
from greenroom.simulation.recording import fingerprint
from support.projects import write_scene, write_scripts

WALK = """
    STEPS = [0]
    class Walk(gr.Script):
        speed: float = 60.0
        goal: gr.GameObject | None = None
        def update(self, dt):
            STEPS[0] += 1
            self.object.position.x += self.speed * dt * self.scene.input.axis("horizontal")
            self.object.position.z = STEPS[0] + self.scene.random.random()
            self.scene.state["steps"] = STEPS[0]
            if self.goal:
                self.object.position.y = self.goal.position.y
"""


@pytest.fixture(params=[0, 0.0005, 1e9], ids=["dense", "sparse", "none"])
def any_spacing(request, monkeypatch):
    """What a seek shows must not depend on where the keyframes fall."""
    monkeypatch.setattr(keyframes, "_LEAST_WORK", request.param)
    monkeypatch.setattr(keyframes, "_WORK_RATIO", 0)


def tape_of(path, record=None):
    copy = playing_copy(Document.open(str(path)))
    return Tape(copy, Run(copy.scene, record=record and str(record)))


def project(folder, source=WALK):
    write_scripts(folder, walk=source)
    return write_scene(folder / "main.scene.json", Hero={"walk.py:Walk": {}}, **{"Lamp #1 é": {}})


def play(tape, steps):
    for _ in range(steps):
        tape.step()


def hero(tape):
    return tape.document.scene["Hero"]


def tune(tape, speed):
    hero(tape).components[0].speed = speed
    tape.document.history.commit()


def run_again(tape, **options):
    tape.again(**options)
    if tape.goal is not None:
        tape.seek(tape.goal)
    play(tape, tape.end - tape.now)


@pytest.mark.parametrize("name", ["arena", "platformer"])
def test_every_seek_in_a_sample_shows_the_moment_that_was_played(name):
    tape, random, seen = tape_of(f"sample:{name}"), Random(1), {}
    for _ in range(150):
        if random.random() < 0.2:
            random.choice([(keys := tape.document.scene.input).press, keys.release])(random.choice("wadj"))
        tape.step()
        seen[tape.now] = fingerprint(tape.document.simulation), [each.name for each in tape.document.scene.walk()]
    for goal in [149, 148, 1, 150, *random.sample(range(1, 150), 6)]:
        tape.seek(goal)
        assert (fingerprint(tape.document.simulation), [each.name for each in tape.document.scene.walk()]) == seen[goal]


def test_edits_and_undo_are_part_of_the_run(tmp_path, any_spacing):
    tape, seen = tape_of(project(tmp_path)), {}
    scene, history = tape.document.scene, tape.document.history
    deeds = {
        5: lambda: tune(tape, 120),
        10: lambda: scene.create("Crate", position=(1, 2, 3)),
        15: lambda: scene["Lamp #1 é"].destroy(),
        20: history.undo,
        25: history.redo,
        28: lambda: (setattr(scene["Crate"].position, "y", 9), history.rollback()),
    }

    def moment():
        lists = [[step.label for step in each] for each in (history.done, history.undone)]
        return fingerprint(tape.document.simulation), hero(tape).components[0].speed, lists

    scene.input.press("d")
    for _ in range(30):
        tape.step()
        deeds.get(tape.now, int)()
        history.commit()
        seen[tape.now] = moment()
    assert hero(tape).position.x == pytest.approx(55)
    for goal in [*range(29, 0, -1), 30]:
        tape.seek(goal)
        assert moment() == seen[goal]
    tape.seek(7)
    history.undo()
    run_again(tape)
    assert hero(tape).position.x == pytest.approx(32) and "Crate" in scene


def test_a_new_value_is_not_taken_back_by_a_later_edit_and_trials_start_from_the_mark(tmp_path, any_spacing):
    tape = tape_of(project(tmp_path))
    tape.document.scene.input.press("d")
    play(tape, 20)
    tune(tape, 0)
    play(tape, 10)
    tape.seek(10)
    tune(tape, 120)
    run_again(tape)
    assert hero(tape).position.x == pytest.approx(10 + 20 * 2)
    tune(tape, 180)
    run_again(tape, from_mark=True)
    assert hero(tape).position.x == pytest.approx(10 + 20 * 3)
    ids, places = tape.trails.ghost[30]
    assert places[ids == hero(tape).id][0, 0] == pytest.approx(50)


@pytest.mark.parametrize("transient", ["", "__transient__ = ('plan',)"])
def test_a_script_that_cannot_be_captured_is_replayed_from_the_start(tmp_path, any_spacing, transient, capsys):
    source = f"""
        class Walk(gr.Script):
            {transient}
            def start(self):
                self.plan = (each * each for each in range(1000))
            def update(self, dt):
                self.object.position.x = next(self.plan)
                print("step")
    """
    tape = tape_of(project(tmp_path, source))
    play(tape, 30)
    for goal in (12, 11, 25):
        tape.seek(goal)
        assert hero(tape).position.x == (goal - 1) ** 2
    tape.again()
    assert "Walk.plan" in tape.keyframes.refusal and capsys.readouterr().out == "step\n" * 30


def test_a_seek_crosses_levels_and_the_restores_that_scripts_make(tmp_path, any_spacing):
    source = """
        class Walk(gr.Script):
            __transient__ = ("deaths",)
            deaths = 0
            def start(self):
                self.checkpoint = self.scene.snapshot()
                self.scene.input.tap("d")
            def update(self, dt):
                self.object.position.x += 1
                self.object.position.y += self.scene.input.pressed("d")
                if self.object.position.x == 6:
                    self.deaths += 1
                    scene = self.scene
                    scene.switch_level("next.scene.json") if self.deaths == 3 else scene.restore(self.checkpoint)
    """
    write_scene(tmp_path / "next.scene.json", Boss={})
    tape, seen = tape_of(project(tmp_path, source)), {}

    def moment():
        scene = tape.document.scene
        return (
            fingerprint(tape.document.simulation),
            scene.path.name,
            "Hero" in scene and hero(tape).components[0].deaths,
        )

    for _ in range(22):
        tape.step()
        seen[tape.now] = moment()
    assert seen[22][1] == "next.scene.json" and seen[13][2] == 2
    for goal in [*range(21, 0, -1), 22, 3]:
        tape.seek(goal)
        assert moment() == seen[goal]


def test_a_seek_passes_errors_and_names_the_one_that_it_ends_on(tmp_path):
    tape = tape_of(project(tmp_path, WALK + "            assert STEPS[0] != 5, 'ouch'"))
    play(tape, 4)
    with pytest.raises(ScriptError):
        tape.step()
    play(tape, 3)
    tape.seek(7)
    assert tape.failure is None and tape.document.scene.state["steps"] == 7
    tape.seek(5)
    assert "ouch" in str(tape.failure)


def test_a_recording_holds_the_run_that_was_kept(tmp_path, any_spacing, monkeypatch):
    monkeypatch.setattr("greenroom.simulation.recording._TRACES_IN_A_BLOCK", 16)
    tape = tape_of(project(tmp_path), file := tmp_path / "run.replay.json")
    keys = tape.document.scene.input
    keys.press("d")
    play(tape, 70)
    tape.seek(40)
    run_again(tape)
    tape.seek(20)
    tape.resume()
    assert tape.held() == {"d"}
    keys.release("d")
    keys.press("a")
    play(tape, 5)
    tape.seek(3)
    tape.run.end()
    replayed = gr.replay(file, exact=True)
    assert replayed.state["steps"] == 25 and replayed["Hero"].position.x == pytest.approx(15)


def test_what_the_hand_does_is_repeated_and_a_resume_lets_go(tmp_path, any_spacing):
    def holding(value):
        return lambda engine: engine.simulation.state.update(held=value)

    tape = tape_of(project(tmp_path))
    play(tape, 5)
    tape.act(Act("it was held", holding(True), holding(False)))
    play(tape, 5)
    tape.act(Act("it was held", holding(False)))
    for goal, held in ((4, None), (10, False), (7, True)):
        tape.seek(goal)
        assert tape.document.scene.state.get("held") is held
    tape.resume()
    assert tape.document.scene.state["held"] is False


@pytest.mark.parametrize("bulk", ["numpy.zeros(125_000)", "PIL.Image.new('L', (1000, 1000))"])
def test_memory_stays_under_the_cap_and_the_start_is_still_reached(tmp_path, monkeypatch, bulk):
    for name, value in (("_LEAST_WORK", 0), ("_WORK_RATIO", 0), ("MOST_BYTES", 5_000_000)):
        monkeypatch.setattr(keyframes, name, value)
    tape = tape_of(project(tmp_path, WALK + f"    import numpy, PIL.Image\n    BULK = {bulk}"))
    tape.step()
    tracemalloc.start()
    play(tape, 40)
    used = tracemalloc.get_traced_memory()[0]
    tracemalloc.stop()
    assert 3_000_000 < used < 5_500_000
    tape.seek(2)
    assert tape.document.scene.state["steps"] == 2


def saved_test(tape, folder):
    (file := folder / "tests" / "test_a moment.py").parent.mkdir(exist_ok=True)
    list(save_as_test(tape, str(folder / "main.scene.json"), str(file)))
    return runpy.run_path(str(file))


def test_a_saved_test_reaches_the_moment_with_its_edits(tmp_path):
    tape = tape_of(project(tmp_path))
    scene = tape.document.scene
    scene.input.press("d")
    play(tape, 30)
    tape.seek(0)
    tune(tape, 120)
    run_again(tape)
    scene["Lamp #1 é"].position.y = 4
    scene["Lamp #1 é"].look_at((3, 1, 2))
    hero(tape).components[0].goal = scene["Lamp #1 é"]
    scene.batch([scene["Lamp #1 é"]]).scale = [(2, 2, 2)]
    play(tape, 10)
    scene["Lamp #1 é"].destroy()
    play(tape, 10)
    tape.seek(45)
    names = saved_test(tape, tmp_path)
    names["test_a_moment"]()
    reached = gr.replay(names["REPLAY"], between_steps=names["edit"], exact=True)
    assert fingerprint(engine_of(reached).simulation) == fingerprint(tape.document.simulation)
    assert (reached["Hero"].position.x, reached["Hero"].position.y) == pytest.approx((90, 4))
    write_scripts(tmp_path, walk=WALK.replace("* dt", "* dt / 2"))
    with pytest.raises(AssertionError):
        names["test_a_moment"]()


def test_a_saved_test_of_an_error_fails_until_it_is_mended(tmp_path):
    tape = tape_of(project(tmp_path, WALK + "            assert STEPS[0] != 5, 'ouch'"))
    with pytest.raises(ScriptError):
        play(tape, 5)
    test = saved_test(tape, tmp_path)["test_a_moment"]
    with pytest.raises(ScriptError, match="ouch"):
        test()
    write_scripts(tmp_path, walk=WALK)
    test()


@pytest.mark.parametrize(
    ("source", "deed", "reason"),
    [
        (WALK.replace("self.scene.random", "__import__('random')"), lambda scene: None, "other random numbers"),
        (WALK, lambda scene: scene.create("Crate"), "added, moved or removed after step 3"),
    ],
)
def test_no_test_is_written_that_would_miss_the_moment(tmp_path, source, deed, reason):
    tape = tape_of(project(tmp_path, source))
    play(tape, 3)
    deed(tape.document.scene)
    play(tape, 3)
    with pytest.raises(InvalidValueError, match=reason):
        saved_test(tape, tmp_path)
    assert not list((tmp_path / "tests").iterdir())

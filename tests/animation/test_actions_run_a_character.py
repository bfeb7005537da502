import shutil
from typing import ClassVar

import pytest
from pytest import approx

import greenroom as gr
from greenroom.editor.model.document import Document
from greenroom.engine import engine_of
from support.clips import run, write_grid, write_robot

LOG = []


class Logged(gr.Action):
    def start(self):
        LOG.append(f"start {type(self).__name__}")

    def end(self):
        LOG.append(f"end {type(self).__name__} of {self.object.name}")


class Idle(Logged):
    clip = "idle"


class Attack(Logged):
    then = Idle
    frame_events: ClassVar = {"strike": 2}

    def on_event(self, name, *arguments):
        if name == "strike":
            self.actions.emit("damage", self.damage)


class Melee(Attack):
    clip, damage = "swing", 5


class Ranged(Attack):
    clip, damage, speed = "shoot", 2, 2


@pytest.fixture
def scene(tmp_path):
    LOG.clear()
    scene = gr.Scene()
    animator = gr.Animator2D(columns=4, rows=2, fps=10, custom_clips=["idle: 0-1", "swing: 2-5", "shoot: 4-7"])
    scene.create("Hero", gr.Sprite(image=write_grid(tmp_path / "hero.png")), animator, gr.Actions(Idle, Melee, Ranged))
    return scene


@pytest.fixture
def actions(scene):
    return scene["Hero"].get(gr.Actions)


def test_the_first_action_starts_with_the_first_step_and_plays_its_clip(scene, actions):
    assert (actions.names, actions.current, LOG) == (("Idle", "Melee", "Ranged"), "Idle", [])
    run(scene, 0.5)
    assert (LOG, scene["Hero"].get(gr.Animator2D).current) == (["start Idle"], "idle")
    assert actions.action.time == approx(0.5)


@pytest.mark.parametrize(("attack", "damage", "hit_at", "length"), [(Melee, 5, 0.2, 0.4), ("Ranged", 2, 0.1, 0.2)])
def test_attacks_share_a_base_and_return_to_idle_when_their_clip_ends(scene, actions, attack, damage, hit_at, length):
    heard = []
    actions.on("damage", lambda amount: heard.append((amount, scene.time)))
    actions.on_change(lambda former, current: current == "Idle" and heard.append((current, scene.time)))
    actions.current = attack
    assert isinstance(actions.action, Attack)
    run(scene, 1)
    assert heard == [(damage, approx(hit_at)), ("Idle", approx(length))]


def test_setting_the_current_action_again_does_nothing(scene, actions):
    for _ in range(10):
        actions.current = Melee
        scene.step()
    assert (LOG, scene["Hero"].get(gr.Animator2D).time) == (["start Melee"], approx(1 / 6))
    actions.set(Melee, restart=True)
    assert (LOG[1:], scene["Hero"].get(gr.Animator2D).time) == (["end Melee of Hero", "start Melee"], 0)


def test_an_interrupted_action_sends_no_more_events(scene, actions):
    heard = []
    actions.on("damage", heard.append)
    cancel = actions.on("damage", lambda _: heard.append("cancelled"))
    cancel()
    actions.current = Melee
    run(scene, 0.1)
    actions.current = Ranged
    run(scene, 1)
    assert heard == [2]


def test_an_action_may_hand_over_from_its_start_and_a_circle_is_refused(scene):
    class Passing(Logged):
        def start(self):
            self.actions.current = "Resting"
            super().start()

    class Resting(Logged):
        pass

    class Restless(gr.Action):
        def start(self):
            self.actions.set(Restless, restart=True)

    scene["Hero"].destroy()
    actions = scene.create("A", gr.Actions(Passing, Resting, Restless)).clone("B").get(gr.Actions)
    actions.current = Passing
    assert LOG == ["start Passing", "end Passing of B", "start Resting"]
    with pytest.raises(gr.GreenroomError, match="keep setting each other"):
        actions.current = Restless
    with pytest.raises(gr.GreenroomError, match="top level"):
        engine_of(scene).to_bytes("a.scene.json")


def test_a_model_below_the_character_plays_its_clips(tmp_path):
    class Slide(gr.Action):
        clip = "slide"

    class Lift(gr.Action):
        clip, then, fade = "lift", "Slide", 0.5
        time_events: ClassVar = {"top": 0.9}

    scene, heard = gr.Scene(), []
    hero = scene.create("Hero", gr.Actions(Slide, Lift, initial="Lift"))
    robot = hero.instantiate(write_robot(tmp_path))
    hero.get(gr.Actions).on("top", lambda: heard.append(scene.time))
    run(scene, 0.25)
    assert tuple(robot["Arm"].position) == approx((0, 0.5, 3.5))
    run(scene, 1.25)
    assert (tuple(robot["Arm"].position), heard) == (approx((0.5, 0, 0)), [approx(0.9)])


def test_the_current_action_ends_when_its_character_is_destroyed(scene):
    scene.step()
    scene["Hero"].destroy()
    run(scene, 0.1)
    assert LOG == ["start Idle", "end Idle of Hero"]


def test_the_roots_action_ends_with_its_level(tmp_path):
    ended = []

    class Wave(gr.Action):
        def end(self):
            ended.append(self.object.name)

    scene = gr.Scene()
    scene.save(tmp_path / "empty.scene.json")
    scene.root.add(gr.Actions(Wave))
    scene.step()
    scene.switch_level("empty.scene.json")
    scene.step()
    assert ended == ["Scene"]


def test_a_failure_names_the_action_the_object_and_the_line(scene, actions):
    class Broken(gr.Action):
        def update(self, dt):
            return 1 / 0

    actions.classes.append(Broken)
    actions.current = Broken
    with pytest.raises(gr.GreenroomError, match=r"Broken.update on 'Hero': ZeroDivisionError.*line \d+"):
        scene.step()
    with pytest.raises(KeyError, match="Did you mean 'Melee'"):
        actions.current = "Mele"


WALKER = """
import pathlib, greenroom as gr
pathlib.Path(__file__).with_name("ran").touch()

class Walk(gr.Action):
    def update(self, dt):
        self.object.position.x += 1
"""


@pytest.fixture
def project(tmp_path):
    scene = gr.Scene()
    scene.save(tmp_path / "game" / "level.scene.json")
    (tmp_path / "game" / "walker.py").write_text(WALKER)
    scene.create("Walker", gr.Actions("walker.py:Walk"))
    scene.save()
    return scene.path.parent


def test_saved_actions_run_no_code_until_the_first_step_even_in_a_moved_project(project):
    moved = shutil.move(project, project.with_name("새 폴더"))
    saved = (moved / "level.scene.json").read_bytes()
    assert b'"walker.py:Walk"' in saved
    scene = gr.Scene.load(moved / "level.scene.json")
    scene.save()
    assert (scene["Walker"].get(gr.Actions).current, scene.problems, scene.path.read_bytes()) == ("Walk", [], saved)
    assert not (moved / "ran").exists()
    scene.step()
    assert scene["Walker"].position.x == 1


def test_an_override_of_the_classes_survives_undo_save_and_load(project):
    document = Document(gr.Scene())
    document.save(str(project.parent / "world.scene.json"))
    with document.history.step("Place"):
        actions = document.scene.instantiate(project / "level.scene.json", "Level")["Walker"].get(gr.Actions)
    actions.classes.append("game/walker.py:Run")
    document.undo()
    assert actions.names == ("Walk",)
    document.redo()
    document.save()
    loaded = gr.Scene.load(document.path)["Level"]["Walker"].get(gr.Actions)
    assert list(loaded.classes) == list(actions.classes)


def test_a_running_action_takes_its_reloaded_code(project):
    scene = gr.Scene.load(project / "level.scene.json")
    scene.step()
    (project / "walker.py").write_text(WALKER.replace("+= 1", "+= 10"))
    scene._simulation.reload_scripts([str(project / "walker.py")])
    scene.step()
    assert scene["Walker"].position.x == 11


@pytest.mark.parametrize(
    ("source", "message"), [("class Walk(:", "walker.py, line 1"), ("class Walks: 1 / 0", "Did you mean 'Walks'")]
)
def test_a_syntax_error_and_a_missing_class_are_problems_before_anything_runs(project, source, message):
    (project / "walker.py").write_text(source)
    (problem,) = gr.Scene.load(project / "level.scene.json").problems
    assert message in problem.message


def test_a_missing_file_is_reported_and_its_actions_are_kept(project):
    (project / "walker.py").unlink()
    scene = gr.Scene.load(project / "level.scene.json")
    assert "walker.py does not exist" in str(*scene.problems)
    with pytest.raises(gr.GreenroomError, match=r"'Walker'.*walker\.py does not exist"):
        scene.step()
    assert scene["Walker"].get(gr.Actions).names == ("Walk",)


def test_cancelling_twice_leaves_another_use_of_the_same_callback():
    actions, heard = gr.Scene().create("Hero", gr.Actions()).get(gr.Actions), []
    cancel, _ = actions.on("step", heard.append), actions.on("step", heard.append)
    cancel()
    cancel()
    actions.emit("step", 1)
    assert heard == [1]


def test_a_callback_that_an_earlier_one_cancels_is_not_called():
    actions, heard = gr.Scene().create("Hero", gr.Actions()).get(gr.Actions), []
    actions.on("step", lambda _: cancel())
    cancel = actions.on("step", heard.append)
    actions.emit("step", 1)
    assert heard == []


def test_an_action_that_failed_to_start_is_tried_again(scene):
    class Flaky(gr.Action):
        clip, then, is_mended = "swing", Idle, False

        def start(self):
            assert self.is_mended

    scene["Hero"].remove(gr.Actions)
    scene["Hero"].add(gr.Actions(Flaky, Idle))
    with pytest.raises(gr.ScriptError):
        scene.step()
    Flaky.is_mended = True
    run(scene, 1)
    assert LOG == ["start Idle"]

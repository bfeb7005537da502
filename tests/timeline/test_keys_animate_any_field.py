import copy
import pickle
import random

import numpy as np
import pytest
from pyglm import glm

import greenroom as gr
from greenroom.engine import engine_of
from greenroom.features.timeline import channels
from greenroom.features.timeline.easing import EASES, handles_of
from support.clips import write_robot
from support.runs import run_steps

MOTOR = """
import greenroom as gr
open(__file__ + ".ran", "w").close()

class Motor(gr.Script):
    power: float = 1.0
    gear: int = 0
    label: str = ""
"""


@pytest.fixture
def scene():
    return gr.Scene()


@pytest.fixture
def door(scene):
    return scene.create("Door", gr.Light3D(intensity=1), position=(0, 0, 7))


@pytest.fixture
def timeline(scene):
    return scene.create("Director").add(gr.Timeline())


def test_own_fields_axes_and_components_follow_their_keys(scene, door, timeline):
    timeline.set_keys("open", door, "position.x", [(0, 0), (1, 4)])
    timeline.set_keys("open", door, "rotation", [(0, (0, 0, 0)), (1, (0, 720, 0))])
    timeline.set_keys("open", door, "scale", [(0, 1), (1, 5)])
    timeline.set_keys("open", door, "Light3D.intensity", [(0, 0), (1, 8)])
    timeline.set_keys("open", door, "Light3D.color", [(0, "black"), (1, "white")])
    timeline.set_keys("open", door, "Light3D.color.r", [(0, 1)])
    timeline.set_keys("open", door, "Light3D.kind", [(0, "point", "back"), (0.5, "spot")])
    timeline.set_keys("open", door, "active", [(0, True), (1, False)])
    timeline.play("open")
    run_steps(scene, 15)
    light = door.get(gr.Light3D)
    assert (*door.world_position, *door.rotation, *door.scale) == pytest.approx((1, 0, 7, 0, 180, 0, 2, 2, 2))
    assert (light.intensity, *light.color) == pytest.approx((2, 1, 0.25, 0.25))
    run_steps(scene, 14)
    assert light.kind == "point"
    run_steps(scene, 1)
    assert (light.kind, door.active) == ("spot", True)
    run_steps(scene, 30)
    assert (door.position.x, door.rotation.y, door.active, timeline.playing) == (4, 720, False, False)
    door.position.x = -1
    run_steps(scene, 1)
    assert door.position.x == -1


def test_one_axis_of_a_rotation_keeps_the_others_of_a_quaternion(door, timeline):
    door.quaternion = glm.angleAxis(glm.radians(30.0), glm.dvec3(1, 0, 0))
    timeline.set_key("turn", door, "rotation.y", 0, 50)
    timeline.sample("turn", 0)
    assert tuple(door.rotation) == pytest.approx((30, 50, 0))


@pytest.mark.parametrize(
    ("ease", "expected"),
    [
        ("linear", 0.25),
        ("step", 0),
        ("ease_in", 1 / 16),
        ("ease_out", 7 / 16),
        ("ease_in_out", 5 / 32),
        ("smooth", 5 / 32),
        ("bounce", 7.5625 / 16),
        ((0.25, 0.1, 0.25, 1), 0.408511),
    ],
)
def test_eases_match_values_worked_out_by_hand(door, timeline, ease, expected):
    timeline.set_keys("go", door, "position.x", [(1, 0, ease), (3, 1)])
    assert timeline.values_at("go", door, "position.x", [0, 1.5, 9]) == pytest.approx([0, expected, 1], abs=1e-6)
    assert door.position.x == 0


@pytest.mark.parametrize("ease", ["linear", "ease_in", "ease_out", "ease_in_out", "back"])
def test_an_ease_and_its_handles_are_one_curve(door, timeline, ease):
    curves = []
    for each in (ease, handles_of(ease)):
        timeline.set_keys("go", door, "position.x", [(0, 0, each), (1, 1)])
        curves.append(timeline.values_at("go", door, "position.x", np.linspace(0, 1, 11)))
    assert curves[0] == pytest.approx(curves[1])


def test_smooth_keys_have_no_corner_and_no_overshoot(door, timeline):
    timeline.set_keys("go", door, "position.x", [(t, x, "smooth") for t, x in [(0, 0), (1, 1), (3, 9), (4, 9.1)]])
    values = np.array(timeline.values_at("go", door, "position.x", np.linspace(0, 4, 4001)))
    speeds = np.diff(values) * 1000
    assert speeds.min() >= 0
    assert np.abs(np.diff(speeds)).max() < 0.02
    assert speeds[1000] == pytest.approx(3, abs=0.01)


def test_an_overshoot_stops_at_the_fields_limit(door, timeline):
    timeline.set_keys("dim", door, "Light3D.intensity", [(0, 5, "back"), (1, 0)])
    timeline.sample("dim", 0.6)
    assert door.get(gr.Light3D).intensity == 0


@pytest.mark.parametrize("compiled", [False, True])
def test_the_kernel_poses_the_same_bits_as_value_at(scene, timeline, monkeypatch, compiled):
    loop = channels._write.compiled() if compiled else channels._write.interpreted
    monkeypatch.setattr(channels, "_write", lambda _, *arguments: loop(*arguments))
    rng, tracks = random.Random(1), []
    for ease in (*EASES, (0, 2, 1, -1), (1, 0, 0, 1)):
        for field in ("position", "rotation", "scale"):
            keys = [(rng.uniform(0, 3), [rng.uniform(-9, 9) for _ in "xyz"], ease) for _ in range(5)]
            timeline.set_keys("all", obj := scene.create(), field, keys)
            tracks.append((obj, field))
    for time in (rng.uniform(0, timeline.duration("all")) for _ in range(10)):
        timeline.sample("all", time)
        for obj, field in tracks:
            assert tuple(getattr(obj, field)) == timeline.value_at("all", obj, field, time)


def test_controls_and_events(scene, door, timeline):
    timeline.set_keys("go", door, "position.x", [(0, 0), (1, 60)])
    heard = []
    timeline.on_end(heard.append)
    timeline.on_time("go", 0.5, lambda: heard.append(round(door.position.x)))
    timeline.play("go")
    run_steps(scene, 10)
    timeline.pause()
    run_steps(scene, 10)
    assert door.position.x == pytest.approx(10)
    timeline.time = 0.25
    assert door.position.x == 15
    timeline.resume()
    run_steps(scene, 50)
    timeline.play("go", reverse=True, speed=2)
    run_steps(scene, 31)
    assert (heard, door.position.x) == ([30, "go", 30, "go"], 0)
    timeline.set_length("go", 2)
    timeline.play("go", loop=True)
    run_steps(scene, 130)
    assert door.position.x == pytest.approx(10)


def test_a_fade_blends_both_moving_clips_and_starts_from_what_is_there(scene, door, timeline):
    timeline.set_keys("a", door, "position.x", [(0, 0), (2, 20)])
    timeline.set_key("a", door, "rotation.y", 0, 350)
    for field, value in {"position.x": -10, "position.z": 11, "rotation.y": 10, "Light3D.intensity": 5}.items():
        timeline.set_key("b", door, field, 0, value)
    timeline.play("a")
    run_steps(scene, 30)
    timeline.play("b", fade=1)
    run_steps(scene, 15)
    assert (*door.position, door.rotation.y) == pytest.approx((7.5 * 0.75 - 2.5, 0, 8, -5))
    assert door.get(gr.Light3D).intensity == pytest.approx(2)
    run_steps(scene, 46)
    assert (*door.position, door.rotation.y) == (-10, 0, 11, 10)


def test_keys_can_be_edited_while_they_play(scene, door, timeline):
    others = [scene.create() for _ in range(40)]
    for obj in (door, *others):
        timeline.set_keys("go", obj, "position", [(0, (0, 0, 0)), (1, (60, 0, 0))])
    timeline.play("go")
    for step in range(1, 30):
        timeline.set_key("go", door, "position", 1, (60 * step, 0, 0))
        others.pop().destroy()
        others[0].add_child(others[-1], keep_world=False)
        scene.step()
        assert (door.position.x, others[-1].position.x) == pytest.approx((step * step, step))
    assert engine_of(scene).system(gr.Timeline)._channels.count < 1400


def test_editing_keys_tracks_and_clips(scene, door, timeline):
    timeline.set_key("open", door, "position.z", 0.1 + 0.2, ease="step")
    timeline.set_key("open", door, "position.z", 0.3, 8)
    timeline.set_key("open", door, "position.z", 2, 9)
    timeline.move_key("open", door, "position.z", 2, 0)
    assert timeline.keys("open", door, "position.z") == (gr.Key(0, 9), gr.Key(0.3, 8, "step"))
    timeline.autoplay = "open"
    timeline.copy_clip("open", "copy")
    timeline.rename_clip("open", "shut")
    timeline.add_clip("wait", 3)
    assert (timeline.clips, timeline.autoplay) == (("shut", "copy", "wait"), "shut")
    assert [timeline.duration(each) for each in timeline.clips] == [0.3, 0.3, 3]
    timeline.remove_key("shut", door, "position.z", 0.3)
    timeline.remove_track("copy", door, "position.z")
    timeline.remove_clip("wait")
    assert timeline.tracks == (gr.Track("shut", door, "position.z", (gr.Key(0, 9),)),)
    assert (timeline.clips, timeline.duration("shut")) == (("shut", "copy"), 0)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("intensity", 0, 1), "Did you mean 'Light3D.intensity'"),
        (("Light3D.intensty", 0, 1), "intensity"),
        (("Light3D", 0, 1), "is a component"),
        (("position.w", 0, 1), "axes are x, y, z"),
        (("position", 0, 1), "three numbers"),
        (("Light3D.intensity", 0, -1), "at least 0"),
        (("position.x", -1, 0), "from 0 to"),
        (("position.x", 0, float("nan")), "finite"),
        (("position.x", 0, 0, "lineer"), "linear"),
        (("position.x", 0, 0, (2, 0, 0, 0)), "each x from 0 to 1"),
    ],
)
def test_a_bad_key_is_refused_and_changes_nothing(door, timeline, arguments, message):
    with pytest.raises(gr.GreenroomError, match=message):
        timeline.set_key("open", door, *arguments)
    assert timeline.clips == ()


def test_the_limit_on_keys_holds(door, timeline, monkeypatch):
    monkeypatch.setattr("greenroom.features.timeline.tracks.MOST_KEYS", 3)
    timeline.set_keys("a", door, "position.x", [(0, 0), (1, 1), (2, 2)])
    for add in (lambda: timeline.set_key("b", door, "scale", 0), lambda: timeline.copy_clip("a", "b")):
        with pytest.raises(gr.GreenroomError, match="at most 3 keys"):
            add()
    assert timeline.clips == ("a",)


def test_a_broken_track_is_a_problem_and_keeps_its_keys(scene, door, timeline, tmp_path):
    gone = scene.create("Gone")
    for obj, field in ((gone, "position.x"), (door, "Light3D.intensity"), (door, "position.y")):
        timeline.set_keys("go", obj, field, [(0, 0), (1, 60)])
    gone.destroy()
    door.remove(door.get(gr.Light3D))
    scene.save(tmp_path / "a.scene.json")
    scene = gr.Scene.load(scene.path)
    door, timeline = scene["Door"], scene["Director"].get(gr.Timeline)
    first, second = (each.message for each in scene.problems)
    assert "position.x in 'go' is broken. Its object is gone." in first
    assert "'Door' has no field or component 'Light3D'" in second
    timeline.play("go")
    run_steps(scene, 10)
    assert door.position.y == pytest.approx(10)
    light = door.add(gr.Light3D())
    run_steps(scene, 1)
    assert light.intensity == pytest.approx(11)
    timeline.retarget(*timeline.tracks[0][:3], door)
    run_steps(scene, 1)
    assert (door.position.x, scene.problems) == (pytest.approx(12), [])


def test_a_scripts_fields_are_posed_before_and_after_it_loads(scene, door, timeline, tmp_path):
    (tmp_path / "motor.py").write_text(MOTOR)
    scene.save(path := tmp_path / "a.scene.json")
    path.write_text(path.read_text().replace('"Light3D"', '"motor.py:Motor":{},"Light3D"'))
    scene = gr.Scene.load(path)
    door, timeline = scene["Door"], scene["Director"].get(gr.Timeline)
    timeline.set_keys("go", door, "Motor.power", [(0, 0.0), (1, 1.0)])
    timeline.set_keys("go", door, "Motor.gear", [(0, 0), (1, 10)])
    timeline.set_keys("go", door, "Motor.label", [(0, "slow"), (0.5, "fast")])
    timeline.sample("go", 0.32)
    assert (scene.problems, (tmp_path / "motor.py.ran").exists()) == ([], False)
    scene.step()
    (motor,) = [each for each in door.components if isinstance(each, gr.Script)]
    assert (motor.power, motor.gear, motor.label) == (0.32, 3, "slow")
    timeline.play("go")
    run_steps(scene, 60)
    assert (motor.power, motor.gear, motor.label) == (1, 10, "fast")


def test_a_misspelt_field_of_an_unloaded_script_is_a_problem(scene, door, timeline, tmp_path):
    (tmp_path / "motor.py").write_text(MOTOR)
    scene.save(path := tmp_path / "a.scene.json")
    path.write_text(path.read_text().replace('"Light3D"', '"motor.py:Motor":{},"Light3D"'))
    scene = gr.Scene.load(path)
    scene["Director"].get(gr.Timeline).set_key("go", scene["Door"], "Motor.powr", 0, 1.0)
    (problem,) = scene.problems
    assert "Motor has no field 'powr'. Did you mean 'power'?" in problem.message
    assert not (tmp_path / "motor.py.ran").exists()


def test_a_track_plays_a_models_clips_and_previews_are_lifted_exactly(scene, door, timeline, tmp_path):
    robot, camera = scene.instantiate(write_robot(tmp_path)), scene.create("Eye", gr.Camera())
    timeline.set_keys("show", robot, "Animator3D.clip", [(1, "slide"), (4, "lift"), (6, "")])
    timeline.set_key("show", None, "camera", 0, camera)
    for field, value in {"name": "Gate", "Light3D.range": 2, "rotation.x": 4}.items():
        timeline.set_key("show", door, field, 0, value)
    before = engine_of(scene).to_bytes(str(tmp_path / "a.scene.json"))
    for time, expected in [(4.5, (0, 2, 0)), (1.5, (0.5, 0, 0)), (3.25, (0.25, 0, 0)), (0.5, (0, 0, 7))]:
        timeline.sample("show", time)
        assert tuple(robot["Arm"].position) == pytest.approx(expected)
    assert door.name == "Gate"
    timeline.sample("show", 2)
    assert [engine_of(scene).system(each).lift_poses() for each in (gr.Timeline, gr.Animator3D)] == [
        {timeline: ("show", 2)},
        {},
    ]
    assert engine_of(scene).to_bytes(str(tmp_path / "a.scene.json")) == before
    timeline.set_key("show", robot, "Animator3D.clip", 5, "lfit")
    assert "Did you mean 'lift'" in scene.problems[0].message


def test_an_action_plays_a_timelines_clip_beside_a_models(scene, tmp_path):
    class Open(gr.Action):
        clip, then = "open", "Slide"

    class Slide(gr.Action):
        clip = "slide"

    robot = scene.instantiate(write_robot(tmp_path))
    robot.add(gr.Timeline()).set_keys("open", robot, "position.y", [(0, 0), (0.5, 3)])
    actions = robot.add(gr.Actions(Open, Slide))
    run_steps(scene, 40)
    assert (robot.position.y, actions.current, robot.get(gr.Animator3D).current) == (3, "Slide", "slide")


def test_a_snapshot_in_a_fade_continues_bit_for_bit(scene, door, timeline):
    cameras = [scene.create(name, gr.Camera()) for name in "AB"]
    timeline.set_keys("a", door, "position", [(0, (0, 0, 0), "elastic"), (1, (1, 2, 3))])
    timeline.set_keys("a", None, "camera", [(0, cameras[1])])
    timeline.set_keys("b", door, "Light3D.intensity", [(0, 0, (0.3, 0, 0.1, 1)), (1, 9)])
    timeline.set_keys("b", None, "camera", [(0.3, cameras[0]), (0.6, None)])
    timeline.play("a")
    scene.tween(door, "scale", 3, 0.6, "bounce")
    scene.tween(door, "Light3D.range", 3, 0.6)
    run_steps(scene, 10)
    timeline.play("b", fade=0.5)
    run_steps(scene, 5)

    def trace(each):
        for _ in range(40):
            each.step()
            light, priorities = each["Door"].get(gr.Light3D), [each[name].get(gr.Camera).priority for name in "AB"]
            yield np.array(each["Door"].world_matrix).tobytes(), light.intensity, light.range, priorities

    saved, twins = scene.snapshot(), [copy.deepcopy(scene), pickle.loads(pickle.dumps(scene))]
    expected = list(trace(scene))
    assert len({each[0] for each in expected}) > 20
    timeline.remove_clip("a")
    scene.step()
    scene.restore(saved)
    assert [list(trace(each)) for each in (scene, *twins)] == [expected] * 3


@pytest.mark.parametrize("rider", [gr.Body, gr.RigidBody])
def test_a_keyed_platform_carries_its_rider(scene, rider):
    lift = scene.create("Lift", gr.Collider3D(size=(4, 1, 4), solid=True), gr.Timeline())
    crate = scene.create("Crate", gr.Collider3D(solid=True), rider(), position=(0, 1, 0))
    keys = [(0, (0, 0, 0), "smooth"), (2, (3, 2, 0), "smooth"), (4, (3, 0, 2))]
    lift.get(gr.Timeline).set_keys("ride", lift, "position", keys)
    run_steps(scene, 60)
    lift.get(gr.Timeline).play()
    for _ in range(24):
        run_steps(scene, 10)
        assert tuple(crate.position - lift.position) == pytest.approx((0, 1, 0), abs=0.08)


@pytest.mark.parametrize("pushed", [gr.Body, gr.RigidBody])
def test_a_keyed_wall_pushes(scene, pushed):
    scene.create("Floor", gr.Collider3D(size=(20, 1, 20), solid=True), position=(0, -1, 0))
    wall = scene.create("Wall", gr.Collider3D(size=(1, 3, 4), solid=True), gr.Timeline(autoplay="push"))
    crate = scene.create("Crate", gr.Collider3D(solid=True), pushed(), position=(2, 0, 0))
    wall.get(gr.Timeline).set_keys("push", wall, "position.x", [(0, 0, "smooth"), (3, 4)])
    run_steps(scene, 190)
    assert tuple(crate.position) == pytest.approx((5, 0, 0), abs=0.08)

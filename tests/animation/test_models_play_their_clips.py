from math import cos, radians, sin

import pytest
from pytest import approx

import greenroom as gr
from greenroom.editor.model import prefabs
from greenroom.editor.model.document import Document
from greenroom.engine import engine_of
from greenroom.prefabs.instancing import rebuild_instance
from support.clips import run, write_model, write_robot


@pytest.fixture
def scene(tmp_path):
    scene = gr.Scene()
    scene.instantiate(write_robot(tmp_path), "Robot")
    return scene


@pytest.fixture
def animator(scene):
    return scene["Robot"].get(gr.Animator3D)


def arm(scene, robot="Robot"):
    return tuple(scene[robot]["Arm"].position)


@pytest.mark.parametrize(
    ("kind", "values", "expected"),
    [
        ("STEP", [[1, 0, 0], [3, 0, 0]], 1),
        ("LINEAR", [[1, 0, 0], [3, 0, 0]], 1.5),
        # Hermite at a quarter of 2 s: 27/32 * 1 + 9/64 * 2 * 4 + 5/32 * 3 - 3/64 * 2 * -2.
        ("CUBICSPLINE", [[9, 0, 0], [1, 0, 0], [4, 0, 0], [-2, 0, 0], [3, 0, 0], [9, 0, 0]], 2.625),
    ],
)
def test_keys_are_interpolated_and_held_outside_their_times(tmp_path, kind, values, expected):
    model = write_model(tmp_path / "m.gltf", [{"name": "A"}], {"go": [(0, "translation", [1, 3], values, kind)]})
    scene = gr.Scene.load(model)
    for time, x in ((-5, 1), (0.5, 1), (1.5, expected), (3, 3), (99, 3)):
        scene.root.get(gr.Animator3D).sample("go", time)
        assert scene["A"].position.x == approx(x)


@pytest.mark.parametrize("degrees", [0, 0.01, 22.9, 23, 170])
def test_rotations_take_the_shorter_arc_at_an_even_pace(tmp_path, degrees):
    keys = [[0, 0, 0, 1], [0, -sin(radians(degrees / 2)), 0, -cos(radians(degrees / 2))]]
    scene = gr.Scene.load(write_model(tmp_path / "m.gltf", [{"name": "A"}], {"go": [(0, "rotation", [0, 1], keys)]}))
    scene.root.get(gr.Animator3D).sample(0, 0.2)
    assert scene["A"].rotation.y == approx(degrees / 5, abs=1e-5)


def test_each_sample_starts_from_the_rest_pose(scene, animator):
    animator.sample("slide", 1)
    assert arm(scene) == (1, 0, 0)
    animator.sample("wave", 0.5)
    assert arm(scene) == (0, 0, 7)
    assert scene["Robot"]["Hand"].rotation.y == approx(90)


def test_a_clip_loops_at_its_speed(scene, animator):
    assert animator.clips == ("slide", "lift", "wave")
    animator.speed = 2
    animator.play("slide", speed=1.5)
    run(scene, 1)
    assert (animator.current, animator.playing, animator.time) == ("slide", True, approx(1))
    assert arm(scene) == approx((1, 0, 0))


def test_reverse_runs_from_the_end_and_ends_once(scene, animator):
    ends = []
    animator.on_end(lambda name: ends.append((name, scene.time)))
    animator.play("lift", reverse=True, loop=False)
    run(scene, 0.25)
    assert arm(scene) == approx((0, 3, 0))
    run(scene, 2)
    assert ends == [("lift", approx(1))]
    assert arm(scene) == (0, 0, 0)
    assert not animator.playing


def test_playing_the_current_clip_again_carries_on(scene, animator):
    for _ in range(30):
        animator.play("slide")
        scene.step()
    assert animator.time == approx(0.5)
    animator.play("slide", restart=True)
    assert animator.time == 0


def test_a_cross_fade_blends_two_moving_clips(scene, animator):
    animator.play("slide")
    run(scene, 0.5)
    animator.play("lift", fade=1)
    run(scene, 0.25)
    assert arm(scene) == approx((0.75 * 0.75, 0.25 * 1, 0))
    run(scene, 1)
    assert arm(scene) == approx((0, 1, 0))


def test_a_fade_that_is_interrupted_does_not_jump(scene, animator):
    for clip in ("slide", "lift", "wave") * 4:
        animator.play(clip, fade=0.4, loop=False)
        before = arm(scene)
        scene.step(1e-6)
        assert arm(scene) == approx(before, abs=0.02)
        run(scene, 0.1)
    run(scene, 1)
    assert arm(scene) == (0, 0, 7)


@pytest.mark.parametrize("reverse", [False, True])
@pytest.mark.parametrize("dt", [1 / 60, 0.25, 3.25])
def test_timed_events_fire_once_a_lap_in_order_at_any_step(scene, animator, dt, reverse):
    heard = []
    for time in (0.75, 0.5):
        animator.on_time("lift", time, lambda time=time: heard.append(time))
    animator.play("lift", reverse=reverse)
    for _ in range(round(3.25 / dt)):
        scene.step(dt)
    assert heard == ([0.75, 0.5] * 3 + [0.75] if reverse else [0.5, 0.75] * 3)


def test_pause_seek_stop_and_cancel(scene, animator):
    heard = []
    cancel = animator.on_time("slide", 0.2, lambda: heard.append(1))
    animator.play("slide")
    animator.pause()
    run(scene, 0.5)
    animator.time = 1.5
    assert arm(scene) == (1.5, 0, 0)
    cancel()
    animator.resume()
    run(scene, 1)
    animator.stop()
    run(scene, 1)
    assert (arm(scene), animator.current, heard) == (approx((0.5, 0, 0)), None, [])


def test_an_inactive_or_disabled_animator_waits(scene, animator):
    animator.autoplay = "slide"
    scene["Robot"].active = False
    run(scene, 0.2)
    scene["Robot"].active, animator.enabled = True, False
    run(scene, 0.2)
    assert arm(scene) == (0, 0, 7)
    animator.enabled = True
    run(scene, 0.2)
    assert arm(scene) == approx((0.2, 0, 0))


def test_a_pose_is_no_edit_and_no_override(scene, animator, tmp_path):
    document = Document(scene)
    document.save(str(tmp_path / "a.scene.json"))
    saved = scene.path.read_bytes()
    animator.sample("lift", 0.5)
    animator.play("slide")
    run(scene, 0.5)
    assert not document.unsaved
    document.save()
    assert scene.path.read_bytes() == saved


@pytest.mark.parametrize("unpacked", [False, True])
def test_a_renamed_node_moves_the_same_after_save_and_load(scene, animator, tmp_path, unpacked):
    if unpacked:
        prefabs.unpack(Document(scene), scene["Robot"])
    scene["Robot"].get(gr.Animator3D).autoplay = "slide"
    scene["Robot"]["Arm"].name = "Limb"
    scene.save(tmp_path / "a.scene.json")
    for each in (scene, gr.Scene.load(scene.path)):
        run(each, 0.5)
        assert tuple(each["Robot"]["Limb"].position) == approx((0.5, 0, 0))


def test_a_sword_follows_the_hand_and_a_clone_keeps_its_own_time(scene, animator):
    sword = scene["Robot"]["Hand"].create("Sword", position=(0, 0, -1))
    twin = scene["Robot"].clone("Twin")
    twin.get(gr.Animator3D).play("lift")
    animator.play("wave", loop=False)
    run(scene, 0.5)
    assert tuple(sword.world_position) == approx((0, 0, 7), abs=1e-6)
    assert arm(scene, "Twin") == approx((0, 2, 0))


def test_clips_go_on_when_targets_move_in_the_hierarchy_or_go(scene, animator):
    animator.play("slide")
    scene["Robot"].create("Later").add_child(scene["Robot"]["Arm"], keep_world=False)
    scene["Robot"]["Hand"].destroy()
    bystander = scene.create("Bystander")
    run(scene, 0.5)
    assert arm(scene) == approx((0.5, 0, 0))
    animator.sample("wave", 0.5)
    assert tuple(bystander.rotation) == (0, 0, 0)


def test_a_spawned_character_is_posed_at_once_and_first_moves_in_the_next_step(scene, tmp_path):
    class Spawner(gr.Script):
        def start(self):
            scene.instantiate(tmp_path / "robot.gltf", "New").get(gr.Animator3D).autoplay = "slide"

    scene.create("Spawner", Spawner())
    scene.step()
    assert arm(scene, "New") == (0, 0, 0)
    scene.step(0.5)
    assert arm(scene, "New") == (0.5, 0, 0)


def test_a_playing_clip_follows_its_model_when_that_is_exported_again(scene, animator, tmp_path):
    animator.play("slide")
    run(scene, 0.5)
    clips = {"new": [(0, "scale", [0], [[1, 1, 1]])], "slide": [(0, "translation", [0, 1], [[0, 0, 0], [8, 0, 0]])]}
    scene._assets.forget(write_model(tmp_path / "robot.gltf", [{"name": "Arm"}], clips).as_posix())
    rebuild_instance(scene["Robot"], engine_of(scene).prefabs.get)
    run(scene, 0.25)
    assert arm(scene) == approx((6, 0, 0))


def test_an_end_handler_may_destroy_its_object(scene, animator):
    animator.on_end(lambda _: scene["Robot"].destroy())
    animator.play("wave", loop=False)
    run(scene, 1)
    assert "Robot" not in scene


def test_mistakes_are_named(scene, animator):
    with pytest.raises(KeyError, match="Did you mean 'slide'"):
        animator.play("slid")
    with pytest.raises(gr.GreenroomError, match="no clip 3"):
        animator.sample(3, 0)
    with pytest.raises(ValueError, match="never reaches"):
        animator.on_time("lift", 2, print)
    animator.autoplay = "lifts"
    assert "Did you mean 'lift'" in str(*scene.problems)
    scene.step()
    assert animator.current is None


def test_a_model_that_cannot_be_read_is_a_problem(tmp_path):
    (tmp_path / "bad.glb").write_text("junk")
    scene = gr.Scene()
    scene.create("A", gr.Animator3D(model=tmp_path / "bad.glb", autoplay="walk"))
    (problem,) = scene.problems
    assert problem.message.startswith("Animator3D.model: ") and "bad.glb" in problem.message

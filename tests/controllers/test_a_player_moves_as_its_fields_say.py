import os
import pickle
import random
import subprocess
import sys
from math import sqrt

import numpy as np
import pytest
from pyglm import glm
from pytest import approx

import greenroom as gr
from greenroom.features.animation.gaits import clip_by_name
from support.clips import run, write_grid, write_model
from support.runs import drive

corner = gr.SplinePoint.corner


def level(is_2d=False, width=200, **fields):
    scene = gr.Scene()
    if is_2d:
        floor, own = gr.Collider2D(size=(width, 1)), gr.Collider2D(size=(0.6, 1), center=(0, 0.5))
        fields["mode"] = "side_view"
    else:
        floor, own = gr.Collider3D(size=(width, 1, width)), gr.Collider3D(size=(0.6, 1.8, 0.6), center=(0, 0.9, 0))
    scene.create("Floor", floor, position=(0, -0.5, 0))
    player = scene.create("Player", own, gr.Body(gravity=24), gr.PlayerController(**fields))
    run(scene, 0.05)
    return scene, player, player.require(gr.Body)


def heights(scene, steps):
    return [scene.step() or scene["Player"].position.y for _ in range(steps)]


def test_it_speeds_up_along_the_cameras_view_and_turns_to_face_that_way():
    scene, player, body = level()
    scene.create("Camera", gr.Camera(), rotation=(-90, 90, 0))
    scene.input.press("w")
    run(scene, 0.05)
    assert tuple(body.velocity) == approx((-2, 0, 0))
    scene.input.press("d"), scene.input.press("shift")
    run(scene, 0.4)
    assert tuple(body.velocity) == approx((-7 / sqrt(2), 0, -7 / sqrt(2)))
    assert tuple(player.forward) == approx((-sqrt(0.5), 0, -sqrt(0.5)))
    scene.input.release("w"), scene.input.release("d")
    run(scene, 0.15)
    assert tuple(body.velocity) == (0, 0, 0)


@pytest.mark.parametrize("is_2d", [False, True])
def test_a_held_jump_has_its_height_and_a_tap_is_lower(is_2d):
    scene, _, body = level(is_2d, jump_height=2)
    scene.input.press("space")
    assert max(heights(scene, 60)) == approx(2, abs=0.01) and body.on_floor
    scene.input.release("space"), scene.step()
    scene.input.tap("space")
    assert 0.3 < max(heights(scene, 40)) < 0.7


@pytest.mark.parametrize(("late", "jumps"), [(5, True), (10, False)])
def test_coyote_time_allows_one_late_jump(late, jumps):
    scene, _, body = level(True, width=1)
    scene.input.press("d")
    while body.on_floor:
        scene.step()
    heights(scene, late)
    scene.input.tap("space"), scene.step()
    assert (body.velocity.y > 7) == jumps
    scene.input.tap("space"), scene.step()
    assert body.velocity.y < 7.5


@pytest.mark.parametrize(("early", "jumps"), [(5, True), (10, False)])
def test_a_press_just_before_landing_jumps(early, jumps):
    scene, player, _ = level(True)
    player.position.y = 3
    falling = sum(each > 0.01 for each in heights(scene.copy(), 50))
    heights(scene, falling - early)
    scene.input.press("space")
    assert (heights(scene, early + 12)[-1] > 0.5) == jumps


@pytest.mark.parametrize(("is_2d", "key"), [(True, "down"), (False, "c")])
def test_one_press_drops_through_one_platform(is_2d, key):
    scene, player, body = level(is_2d)
    for height in (2, 4):
        deck = gr.Collider2D(size=(3, 0.2), one_way=True) if is_2d else gr.Collider3D(size=(3, 0.2, 3), one_way=True)
        scene.create(f"Deck {height}", deck, position=(0, height, 0))
    player.position.y = 4.2
    run(scene, 0.3)
    scene.input.press(key)
    run(scene, 1)
    assert body.floor is scene["Deck 2"]


@pytest.mark.parametrize("is_2d", [False, True])
def test_a_jump_on_a_moving_platform_lands_where_it_began(is_2d):
    scene, player, body = level(is_2d, width=2)
    scene["Floor"].add(
        gr.PathFollower(speed=5, path=scene.create("Rail", gr.Spline(points=[(0, -0.5, 0), (50, -0.5, 0)])))
    )
    run(scene, 0.3)
    place = player.position.x - scene["Floor"].position.x
    scene.input.press("space")
    assert max(heights(scene, 60)) > 1 and body.on_floor
    assert player.position.x - scene["Floor"].position.x == approx(place, abs=0.1)


def test_without_gravity_a_side_view_moves_on_both_axes():
    scene, _, body = level(True)
    body.gravity = 0
    scene.input.press("w")
    run(scene, 0.2)
    assert tuple(body.velocity) == approx((0, 4, 0))


def test_it_respawns_at_its_checkpoint():
    scene, player, _ = level(True, width=4, respawn_below=-2)
    player.position.x = 1
    player.require(gr.PlayerController).set_checkpoint()
    player.position.x = 9
    run(scene, 0.6)
    assert tuple(player.position) == approx((1, 0, 0), abs=0.01)


@pytest.mark.parametrize("camera", ["fixed", "loose", "following"])
def test_in_first_person_the_mouse_turns_the_eyes_and_the_walk(camera):
    scene, player, body = level(mode="first_person")
    eyes = (scene if camera == "loose" else player).create("Eyes", gr.Camera(), position=(0, 1.6, 0))
    if camera == "following":
        eyes.add(gr.FollowCamera())
        eyes.position = (0, 3, 5)
    scene.input.move_mouse(600, 200), scene.input.press("w")
    run(scene, 0.3)
    assert scene.input.mouse_captured and tuple(body.velocity) == approx((4, 0, 0))
    assert tuple(eyes.forward) == approx((sqrt(0.75), -0.5, 0))
    assert tuple(eyes.world_position - player.position) == approx((0, 1.6, 0), abs=1e-3)


def test_the_eyes_glide_up_a_step():
    scene, player, _ = level(mode="first_person")
    eyes = player.create("Eyes", gr.Camera(), position=(0, 1.6, 0))
    scene.create("Step", gr.Collider3D(size=(4, 0.5, 20)), position=(0, 0, -11))
    scene.input.press("w")
    seen = [scene.step() or eyes.world_position.y for _ in range(70)]
    assert np.diff(seen).max() < 0.07 and seen[-1] == approx(1.85, abs=0.01)


def clips_seen(scene, animator):
    seen = []
    for keys, steps in (("", 3), ("d", 12), ("d shift", 12), ("a space", 32), ("", 30)):
        for key in ("a", "d", "shift", "space"):
            (scene.input.press if key in keys.split() else scene.input.release)(key)
        for _ in range(steps):
            scene.step()
            seen += [] if seen[-1:] == [animator.current] else [animator.current]
    return seen


def test_it_drives_a_model_inside_nested_prefabs_and_lets_other_clips_finish(tmp_path):
    track = [(0, "translation", [0, 0.2], [[0, 0, 0], [0, 0.1, 0]])]
    names = ["Rig|WalkBackwards", "Rig|Walk", "Rig|Idle_01", "Rig|SPRINT", "Hop", "Wave"]
    (inner := gr.Scene()).instantiate(write_model(tmp_path / "m.gltf", [{"name": "Hips"}], dict.fromkeys(names, track)))
    inner.save(tmp_path / "figure.scene.json")
    scene, player, _ = level(jump_clip="Hop")
    animator = player.instantiate(tmp_path / "figure.scene.json").get_in_children(gr.Animator3D)
    seen = clips_seen(scene, animator)
    assert seen[:4] == ["Rig|Idle_01", "Rig|Walk", "Rig|SPRINT", "Hop"] and seen[-1] == "Rig|Idle_01"
    assert tuple(-player.forward) == approx((-1, 0, 0)), "a model's face is on +Z"
    animator.play("Wave", loop=False)
    run(scene, 0.15)
    assert animator.current == "Wave"
    run(scene, 0.15)
    assert animator.current == "Rig|Idle_01"


def test_it_drives_and_mirrors_a_sprite(tmp_path):
    scene, player, _ = level(True)
    sprite = player.add(gr.Sprite(image=write_grid(tmp_path / "hero.png")))
    animator = player.add(gr.Animator2D(columns=4, custom_clips=["idle: 0", "run: 1", "jump: 2", "fall: 3"]))
    seen = clips_seen(scene, animator)
    assert seen[:4] == ["idle", "run", "jump", "fall"] and seen[-1] == "idle"
    assert sprite.flip_x and tuple(player.rotation) == (0, 0, 0)


def test_clips_are_found_by_whole_words():
    assert clip_by_name("run", ("Drunk", "Prune")) == ""
    assert clip_by_name("idle", ("Survey", "Walk", "Run")) == "Survey"
    assert (clip_by_name("walk", ("Take 001",)), clip_by_name("walk", ("Idle",))) == ("Take 001", "")


def test_what_is_missing_is_a_problem_and_stops_no_step():
    scene = gr.Scene()
    scene.create(
        "Bare", gr.PlayerController(jump_key="spcae", walk_clip="Stroll"), gr.FollowCamera(), gr.PathFollower()
    )
    text = " ".join(str(each) for each in scene.problems)
    for part in ("moves a Body", "'space'", "no clip 'Stroll'", "moves a Camera", "no Spline"):
        assert part in text
    scene["Bare"].add(gr.Body())
    run(scene, 0.1)
    assert scene["Bare"].position.y < 0


def test_a_camera_orbits_by_the_mouse_and_cuts_to_a_teleport():
    scene, player, _ = level()
    camera = player.create("Camera", gr.Camera(), gr.FollowCamera())
    scene.input.move_mouse(-600, 200)
    scene.step()
    expected = (5 * sqrt(0.75), 1.2 + 2.5, 0)
    assert tuple(camera.world_position) == approx(expected, abs=0.01)
    player.position.z = 1
    scene.step()
    assert camera.world_position.z == approx(1 - np.exp(-1 / 60 / 0.12))
    player.position.z, player.rotation.y = 40, 77
    scene.step()
    assert tuple(camera.world_position - player.position) == approx(expected, abs=0.01)


def test_a_swinging_camera_comes_round_behind():
    scene = gr.Scene()
    scene.create("Rail", gr.Spline(points=[(0, 0, 0), (99, 0, 0)])).create("Car", gr.PathFollower(speed=20))
    follow = gr.FollowCamera(target=scene["Car"], swing=True, mouse_orbit=False)
    scene.create("Camera", gr.Camera(), follow)
    run(scene, 2)
    assert follow.yaw == approx(-90, abs=1) and not scene.input.mouse_captured


def test_a_camera_never_leaves_a_room_or_touches_its_walls():
    scene, _, _ = level(speed=9)
    scene.create("Room", gr.Solid(size=(4.2, 2.4, 4.2)), position=(0, 1.1, 0)).require(gr.Solid).hollow(0.1)
    camera = scene.create("Camera", gr.Camera(), gr.FollowCamera(offset=(0.8, 2.5, 0), smoothing=0.3))
    chance, x, furthest = random.Random(1), 0, 0
    for step in range(150):
        for key in ("w", "a", "s", "d", "space") if step % 25 == 0 else ():
            chance.choice((scene.input.press, scene.input.release))(key)
        scene.input.move_mouse(x := x + chance.uniform(-100, 200), chance.uniform(-300, 300))
        scene.step()
        assert (np.abs(np.array(camera.position) - (0, 1.1, 0)) < np.array((2, 1.1, 2)) - 0.24).all()
        furthest = max(furthest, glm.distance(camera.position, scene["Player"].position))
    assert furthest > 1.8


def test_a_camera_ignores_triggers_and_characters_and_eases_back_from_a_wall():
    scene, _, _ = level()
    camera = scene.create("Camera", gr.Camera(), gr.FollowCamera())
    scene.create("Zone", gr.Collider3D(solid=False), position=(0, 1.2, 1))
    scene.create("Guard", gr.Collider3D(), gr.Body(gravity=0), position=(0, 1.2, 2))
    wall = scene.create("Wall", gr.Collider3D(), position=(0, 1.2, 4))
    scene.step()
    assert camera.position.z == approx(3.25, abs=0.02)
    wall.destroy(), scene.step()
    assert 3.25 < camera.position.z < 3.5
    run(scene, 2)
    assert camera.position.z == approx(5, abs=0.01)


def test_a_2d_camera_has_a_dead_zone_and_limits():
    scene = gr.Scene()
    target = scene.create("Target")
    follow = gr.FollowCamera(target=target, offset=(0, 0, 0), smoothing=0, look_ahead=0, dead_zone=(2, 2))
    camera = scene.create("Camera", gr.Camera(projection="orthographic", size=6), follow, position=(0, 0, 20))
    follow.limit_right = 6
    for x, expected in ((0, 0), (0.9, 0), (2.5, 1.5), (1, 1.5), (3.9, 2)):
        target.position.x = x
        scene.step()
        assert tuple(camera.position) == approx((expected, 0, 20))
    follow.limit_left = 1
    scene.step()
    assert camera.position.x == 3.5, "a level that is narrower than the view is centred"


def on_a_path(closed=False, **fields):
    scene = gr.Scene()
    path = scene.create(
        "Path", gr.Spline(points=[corner((0, 0, 0)), corner((3, 0, 0)), corner((3, 0, 4))], closed=closed)
    )
    return scene, path.create("Cart").add(gr.PathFollower(**fields))


@pytest.mark.parametrize(
    ("fields", "seconds", "place"),
    [
        ({"mode": "once"}, 9, (3, 0, 4)),
        ({"mode": "loop"}, 4, (1, 0, 0)),
        ({"mode": "loop", "closed": True}, 4.75, (1.5, 0, 2)),
        ({"mode": "loop", "closed": True, "backwards": True, "wait": 1}, 8.25, (1.5, 0, 2)),
        ({"wait": 0.33}, 4.25, (3, 0, 4 - 0.84)),
        ({"wait_at_points": 1}, 2.25, (3, 0, 0)),
        ({"wait_at_points": 1}, 3, (3, 0, 1)),
    ],
)
def test_a_follower_is_where_its_speed_and_waits_put_it(fields, seconds, place):
    scene, follower = on_a_path(**fields)
    for _ in range(round(seconds * 4)):
        scene.step(0.25)
    assert tuple(follower.object.position) == approx(place, abs=1e-6)


def test_a_follower_is_started_stopped_and_reversed():
    scene, follower = on_a_path(mode="once", playing=False, facing="turn", turn_speed=90)
    for call, seconds, distance in (("stop", 1, 0), ("play", 1, 2), ("stop", 1, 2), ("play", 9, 7), ("play", 2, 4)):
        getattr(follower, call)(), scene.step(seconds)
        assert follower.distance == approx(distance)
    assert tuple(follower.object.forward) == approx((0, 0, 1))
    follower.reverse(), scene.step(9)
    assert follower.distance == 0 and not follower.playing


def test_a_follower_eases_and_tilts():
    scene, follower = on_a_path(mode="once", acceleration=4, speed=3, facing="tilt")
    scene["Path"].require(gr.Spline).points = [(0, 0, 0), (4, 3, 0)]
    speeds = np.diff([0] + [scene.step() or follower.distance for _ in range(160)]) * 60
    assert speeds.max() == approx(3) and np.abs(np.diff(speeds)).max() < 0.4 and not follower.playing
    assert tuple(follower.object.forward) == approx((0.8, 0.6, 0))


def test_a_follower_carries_a_rigid_body():
    scene, follower = on_a_path(mode="once", acceleration=2)
    scene["Path"].require(gr.Spline).points = [(0, 0, 0), (3, 1, 0)]
    follower.object.add(gr.Collider3D(size=(3, 0.2, 3)))
    crate = scene.create("Crate", gr.Collider3D(), gr.RigidBody(), position=(0, 0.6, 0))
    run(scene, 3)
    assert tuple(crate.position) == approx((3, 1.6, 0), abs=0.1)


@pytest.mark.parametrize("mode", ["third_person", "first_person", "side_view"])
def test_a_restored_or_pickled_run_repeats_bit_for_bit(mode):
    scene, player, _ = level(mode=mode)
    player.create("Camera", gr.Camera(), gr.FollowCamera())
    rail = scene.create("Rail", gr.Spline(points=[(0, -0.5, 0), (1, 0, 0)]))
    scene["Floor"].add(gr.PathFollower(path=rail, wait=0.2, acceleration=9))
    scene.step(), scene.input.move_mouse(70, 30)
    drive(scene, 0, 25)
    saved, twin = scene.snapshot(), pickle.loads(pickle.dumps(scene))
    expected = drive(scene, 25, 65)
    scene.input.move_mouse(500, 90)
    drive(scene, 0, 10, seed=1)
    scene.restore(saved)
    assert drive(scene, 25, 65) == drive(twin, 25, 65) == expected


@pytest.mark.parametrize("mode", ["third_person", "first_person"])
def test_the_mouse_is_freed_for_the_next_level(mode, tmp_path):
    gr.Scene().save(menu := tmp_path / "menu.scene.json")
    scene, player, _ = level(mode=mode)
    player.create("Camera", gr.Camera(), gr.FollowCamera())
    scene.step()
    assert scene.input.mouse_captured
    scene.switch_level(menu)
    assert not scene.input.mouse_captured


def test_a_window_that_opens_away_from_the_cursor_does_not_turn_the_view(xvfb):
    program = (
        "import greenroom as gr; scene = gr.Scene(); camera = gr.FollowCamera(target=scene.create('Target'))\n"
        "scene.create('Camera', gr.Camera(), camera); gr.play(scene, size=(64, 48), quality='low', frames=30)\n"
        "assert scene.input.mouse_captured and (camera.yaw, camera.pitch) == (0, 0), (camera.yaw, camera.pitch)"
    )
    subprocess.run([sys.executable, "-c", program], env=os.environ | {"DISPLAY": xvfb.name}, check=True, timeout=120)


def test_a_camera_stays_behind_what_it_ignores():
    scene = gr.Scene()
    target, wood = scene.create("Target"), scene.create("Wood")
    wood.create("Trunk", gr.Collider3D(size=(1, 9, 1)), position=(0, 0, 3))
    follow = scene.create("Camera", gr.Camera()).add(gr.FollowCamera(target=target, distance=5, ignore=[wood, None]))
    scene.step()
    assert round(follow.object.position.z, 6) == 5
    follow.ignore = []
    scene.step()
    assert follow.object.position.z < 2.5

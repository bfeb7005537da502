from math import pi, sqrt

import numpy as np
import pytest
from pytest import approx

import greenroom as gr
from greenroom.scene.component_state import state_of
from support.rigid import G, Log, body, crate, floored, run


def period(values):
    values = np.array(values)
    at = np.flatnonzero((values[:-1] < 0) & (values[1:] >= 0))
    return np.diff(at + values[at] / (values[at] - values[at + 1])).mean() / 60


@pytest.mark.parametrize(("kind", "shape"), [("hinge", "sphere"), ("ball", "sphere"), ("hinge", "circle")])
def test_a_pendulum_has_its_period(kind, shape):
    scene, joint = gr.Scene(), gr.Joint(kind=kind, anchor=(0, 2, 0), axis=(0, 0, 1))
    bob = crate(scene, (0, 0, 0), joint, shape=shape, velocity=(0.5, 0, 0), angular_damping=0)
    inertia = 2**2 + 0.5**2 * (0.4 if shape == "sphere" else 0.5)
    assert period(run(scene, 9, lambda: bob.position.x)) == approx(2 * pi * sqrt(inertia / (G * 2)), rel=0.005)


def test_a_spring_follows_hookes_law():
    scene = gr.Scene()
    bouncing = crate(scene, (0, -2, 0), gr.Joint(kind="spring", stiffness=50, damping=0), mass=2)
    calm = crate(scene, (5, -2, 0), gr.Joint(kind="spring", other_anchor=(5, 0, 0), rest_length=1, damping=20), mass=2)
    roped = crate(scene, (9, -1, 0), gr.Joint(kind="spring", other_anchor=(9, 0, 0), stiffness=0, max_length=3))
    heights = run(scene, 5, lambda: bouncing.position.y + 2 + 2 * G / 50)
    assert period(heights) == approx(2 * pi * sqrt(2 / 50), rel=0.01)
    assert calm.require(gr.Joint).distance == approx(1 + 2 * G / 100, abs=0.01)
    assert roped.position.y == approx(-3, abs=0.01)


def test_limits_and_motors():
    scene = gr.Scene()
    door = crate(scene, (0, 0, 0), gr.Joint(anchor=(-0.5, 0, 0), limits=(-10, 70), motor_speed=45, motor_force=500))
    lift = crate(scene, (5, 0, 0), gr.Joint(kind="slider", limits=(0, 1.5), motor_speed=1, motor_force=2 * G))
    weak = crate(scene, (10, 0, 0), gr.Joint(kind="slider", motor_speed=1, motor_force=G / 2))
    cone = crate(scene, (15, 0, 0), gr.Joint(kind="ball", anchor=(-1, 0, 0), axis=(1, 0, 0), max_swing=30))
    run(scene, 1)
    assert door.require(gr.Joint).angle == approx(45, abs=0.5) == door.rotation.y
    assert body(weak).velocity.y == approx(-G / 2, rel=0.01)
    run(scene, 2)
    assert door.require(gr.Joint).angle == approx(70, abs=0.5)
    assert lift.require(gr.Joint).distance == approx(1.5, abs=0.005) == lift.position.y
    assert cone.position.y == approx(-0.5, abs=0.02)
    door.require(gr.Joint).motor_speed = -90
    run(scene, 2)
    assert door.require(gr.Joint).angle == approx(-10, abs=0.5)


@pytest.mark.parametrize(
    "values",
    [{"kind": "fixed"}, {"kind": "slider", "limits": (0, 1)}, {"kind": "spring", "stiffness": 0, "max_length": 1}],
)
@pytest.mark.parametrize("share", [0.9, 1.3])
def test_a_joint_breaks_at_its_force(values, share):
    scene, joint = gr.Scene(), gr.Joint(break_force=10 * G * share, **values)
    weight = crate(scene, (0, -1, 0), joint, log := Log(), mass=10)
    run(scene, 1)
    assert (joint.enabled, log.events) == ((True, []) if share > 1 else (False, [("break", joint)]))
    assert weight.position.y == approx(-1, abs=0.01) if share > 1 else weight.position.y < -4


@pytest.mark.parametrize("share", [0.8, 1.5])
def test_a_joint_breaks_at_its_torque(share):
    scene, joint = gr.Scene(), gr.Joint(kind="fixed", anchor=(-1, 0, 0), break_torque=G * share)
    crate(scene, (0, 0, 0), joint)
    run(scene, 1)
    assert joint.enabled == (share > 1)


@pytest.mark.parametrize("share", [0.9, 2])
def test_a_blow_to_a_sleeping_body_counts_as_its_force_over_one_step(share):
    """The ball gives between once and twice its momentum, by how far the joint springs back."""
    scene, joint = gr.Scene(), gr.Joint(kind="fixed", break_force=2 * 5 * 60 * share)
    post = crate(scene, (0, 0, 0), joint, gravity_scale=0)
    crate(scene, (-6.02, 0, 0), shape="sphere", mass=2, gravity_scale=0, velocity=(5, 0, 0))
    run(scene, 0.9)
    assert body(post).sleeping
    run(scene, 0.4)
    assert joint.enabled == (share > 1)


def test_a_joint_follows_what_it_holds_and_lets_go_when_that_is_destroyed():
    scene = gr.Scene()
    hook = scene.create("Hook", gr.Collider3D())
    load = crate(scene, (0, -0.7, 0), gr.Joint(kind="fixed", other=hook))
    below = crate(scene, (0, -1.4, 0), gr.Joint(kind="fixed", other=load))
    for _ in range(60):
        scene.step()
        hook.position.x += 0.05
    run(scene, 2)
    assert tuple(below.position) == approx((3, -1.4, 0), abs=0.01) and body(below).sleeping
    hook.destroy()
    run(scene, 1)
    assert load.position.y < -4 and load.position.y - below.position.y == approx(0.7, abs=0.01)


def test_a_door_swings_freely_in_the_frame_that_it_overlaps():
    scene = gr.Scene()
    post = scene.create("Post", gr.Collider3D())
    door = crate(scene, (0.6, 0, 0), gr.Joint(other=post, anchor=(-0.6, 0, 0), motor_speed=60, motor_force=1))
    run(scene, 2)
    assert body(door).angular_velocity.y == approx(60, abs=1) and door.require(gr.Joint).angle > 90


def test_joints_in_a_nested_prefab_hold_their_own_instance(tmp_path):
    chain, last = gr.Scene(), None
    for index in range(3):
        last = crate(
            chain, (index + 1, 0, 0), gr.Joint(kind="ball", other=last, anchor=(-1, 0, 0)), name=f"Link{index}"
        )
        body(last).damping = 2
    chain.save(tmp_path / "chain.scene.json")
    (lamp := gr.Scene()).instantiate(tmp_path / "chain.scene.json")
    lamp.save(tmp_path / "lamp.scene.json")
    scene = gr.Scene()
    lamps = [scene.instantiate(tmp_path / "lamp.scene.json", position=(x, 9, 0), scale=2) for x in (0, 30)]
    run(scene, 1)
    lamps[1].position.z += 500
    run(scene, 7)
    for each in lamps:
        (tip,) = each.find_all(name="Link2")
        assert tuple(tip.world_position - each.position) == approx((0, -6, 0), abs=0.1)


def test_a_held_point_follows_the_hand_and_is_let_go():
    box = crate(scene := floored(), (0, 0.5, 0), mass=40)
    run(scene, 1)
    system = state_of(body(box)).system
    assert system.contact_points().impulses.sum() == approx(40 * G / 60, rel=0.01)
    assert system.contact_points().points[:, 1] == approx(0, abs=1e-3)
    system.hold(body(box), (0.5, 1, 0))
    system.drag((3, 4, 1))
    run(scene, 3)
    assert tuple(system.held_point()) == approx((3, 4, 1), abs=0.05)
    system.release()
    run(scene, 3)
    assert box.position.y == approx(0.5, abs=0.01)


def driven(parent, kind="hinge", limits=(0, 90), speed=90, shape="box"):
    joint = gr.Joint(kind=kind, anchor=(-0.5, 0, 0), limits=limits, motor_speed=speed, motor_force=500)
    return crate(parent, (1, 0, 0), joint, shape=shape, gravity_scale=0)


@pytest.mark.parametrize("way", ["saved", "instance", "cloned"])
@pytest.mark.parametrize(
    ("kind", "shape", "most"), [("hinge", "box", 90), ("hinge", "rectangle", 90), ("slider", "box", 2)]
)
def test_a_joint_that_is_copied_half_way_keeps_its_range(tmp_path, kind, shape, most, way):
    door = driven(scene := gr.Scene(), kind, (0, most), most, shape)
    if way == "instance":
        scene.save(tmp_path / "door.scene.json")
        (scene := gr.Scene()).instantiate(tmp_path / "door.scene.json")
    run(scene, 0.5)
    if way == "cloned":
        copy = door.clone()
        door.destroy()
    else:
        scene.save(tmp_path / "saved.scene.json")
        copy = [*(scene := gr.Scene.load(tmp_path / "saved.scene.json")).root.walk()][-1]
    joint = copy.require(gr.Joint)
    assert joint.start_angle + joint.start_distance == approx(most / 2, rel=0.05)
    run(scene, 1)
    opened = (1, 2, 0) if kind == "slider" else (0.5, 0, -0.5) if shape == "box" else (0.5, 0.5, 0)
    assert tuple(copy.position) == approx(opened, abs=0.01)
    joint.motor_speed = -most
    run(scene, 1.5)
    assert tuple(copy.position) == approx((1, 0, 0), abs=0.01)


def test_a_saved_spring_and_ball_keep_their_zero_and_saving_changes_no_run(tmp_path):
    def build():
        scene = gr.Scene()
        crate(scene, (0, -1, 0), gr.Joint(kind="spring", stiffness=20, damping=5), name="Weight")
        joint = gr.Joint(kind="ball", anchor=(-1, 0, 0), axis=(1, 0, 0), max_swing=40)
        crate(scene, (5, 0, 0), joint, name="Arm", angular_damping=3)
        return scene

    scene, plain = build(), build()
    run(scene, 0.3)
    scene.save(tmp_path / "saved.scene.json")
    run(plain, 0.3)
    loaded = gr.Scene.load(tmp_path / "saved.scene.json")
    for each in (scene, plain, loaded):
        run(each, 3)
        assert (each["Weight"].position.y, each["Arm"].rotation.z) == approx((-1 - G / 20, -40), rel=0.02)
    assert [each.world_matrix for each in scene.root.walk()] == [each.world_matrix for each in plain.root.walk()]


def test_assigning_the_start_moves_the_zero_and_switching_on_clears_it():
    joint = driven(scene := gr.Scene()).require(gr.Joint)
    run(scene, 1.5)
    joint.start_angle = 60
    run(scene, 1)
    assert (joint.angle, *joint.object.position) == approx((90, 0.25, 0, -sqrt(3) / 4), abs=0.02)
    joint.enabled, joint.motor_speed, body(joint.object).angular_velocity = False, 0, (0, 0, 0)
    scene.step()
    joint.enabled = True
    scene.step()
    assert joint.angle == approx(0, abs=0.1)


@pytest.mark.parametrize("shape", ["box", "rectangle"])
def test_a_mirrored_door_opens_as_a_mirror_image(shape):
    scene = gr.Scene()
    right, left = (driven(scene.create(position=(x, 0, 0), scale=(x, 1, 1)), shape=shape) for x in (1, -1))
    run(scene, 1.5)
    x, y, z = right.world_position
    assert abs(y + z) == approx(0.5, abs=0.01) and tuple(left.world_position) == approx((-x, y, z), abs=0.01)


@pytest.mark.parametrize("shape", ["box", "rectangle"])
def test_a_door_that_is_flipped_with_its_parent_keeps_its_range(shape):
    door = driven(house := (scene := gr.Scene()).create("House"), shape=shape)
    run(scene, 0.5)
    house.scale.x = -1
    assert door.require(gr.Joint).angle == approx(45, abs=2)
    run(scene, 1)
    assert tuple(door.world_position) == approx((-0.5, 0, -0.5) if shape == "box" else (-0.5, 0.5, 0), abs=0.01)


def test_a_hinge_stays_in_place_when_its_parent_grows():
    door = driven(house := (scene := gr.Scene()).create("House"), speed=0)
    run(scene, 0.1)
    house.scale = 3
    run(scene, 0.5)
    assert tuple(door.world_position) == approx((3, 0, 0), abs=0.01)

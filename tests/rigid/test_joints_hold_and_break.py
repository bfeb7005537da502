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

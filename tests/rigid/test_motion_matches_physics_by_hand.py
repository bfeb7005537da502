"""Every expected value is a textbook formula."""

from math import cos, degrees, exp, radians, sin

import numpy as np
import pytest
from pytest import approx

import greenroom as gr
from support.rigid import G, body, crate, floored, run


@pytest.mark.parametrize("scale", [1, 0.5, -1])
def test_free_fall(scale):
    box = crate(scene := gr.Scene(), (0, 0, 0), gravity_scale=scale)
    run(scene, 2)
    assert body(box).velocity.y == approx(-2 * G * scale, rel=1e-4)
    assert box.position.y == approx(-G * scale * 2**2 / 2, rel=0.003)


@pytest.mark.parametrize("shape", ["sphere", "circle"])
@pytest.mark.parametrize(("bounce", "height"), [(0.5, 2), (0.8, 2), (0.8, 3.1), (0.6, 7), (0.9, 1.3)])
def test_a_bounce_reaches_the_square_of_its_share(shape, bounce, height):
    scene = floored(flat=shape == "circle")
    ball = crate(scene, (0, height + 0.5, 0), shape=shape, bounce=bounce)
    heights = np.array(run(scene, 3, lambda: ball.position.y - 0.5))
    assert heights[np.argmax(np.diff(heights) > 0) :].max() == approx(height * bounce**2, rel=0.04)


@pytest.mark.parametrize("shape", ["box", "rectangle"])
@pytest.mark.parametrize("friction", [0.2, 0.5])
@pytest.mark.parametrize("locks", [{}, {"lock_position": "z", "lock_rotation": "xy"}, {"lock_rotation": "xyz"}])
def test_a_slide_has_its_length(shape, friction, locks):
    scene = floored(flat=shape == "rectangle")
    box = crate(scene, (0, 0.5, 0), shape=shape, friction=friction, velocity=(5, 0, 0), **locks)
    run(scene, 3.5)
    assert box.position.x == approx(5**2 / (2 * friction * G), rel=0.02)
    assert body(box).sleeping


@pytest.mark.parametrize(("shape", "inertia"), [("sphere", 2 / 5), ("circle", 1 / 2)])
def test_a_ball_and_a_disc_roll_down_a_slope(shape, inertia):
    scene, slope = floored(flat=shape == "circle"), radians(20)
    scene.find("Floor").position, scene.find("Floor").rotation = (0, 0, 0), (0, 0, -20)
    ball = crate(scene, (sin(slope), cos(slope), 0), shape=shape, angular_damping=0)
    run(scene, 2)
    speed = G * sin(slope) / (1 + inertia) * 2
    assert np.linalg.norm(body(ball).velocity) == approx(speed, rel=0.01)
    assert body(ball).angular_velocity.z == approx(-degrees(speed / 0.5), rel=0.01)


@pytest.mark.parametrize(("bounce", "after"), [(0, (1, 1)), (1, (-2, 2))])
def test_a_collision_keeps_momentum(bounce, after):
    scene, values = gr.Scene(), {"shape": "sphere", "gravity_scale": 0, "bounce": bounce}
    one, other = crate(scene, (0, 0, 0), velocity=(4, 0, 0), **values), crate(scene, (2, 0, 0), mass=3, **values)
    run(scene, 1)
    assert body(one).velocity.x + 3 * body(other).velocity.x == approx(4, rel=1e-5)
    assert (body(one).velocity.x, body(other).velocity.x) == approx(after, abs=0.03)


def test_forces_impulses_and_damping():
    scene, values = gr.Scene(), {"mass": 2, "gravity_scale": 0, "angular_damping": 0}
    pushed, struck, turned = (crate(scene, (x, 0, 0), **values) for x in (0, 10, 20))
    slowed = crate(scene, (30, 0, 0), damping=1.5, velocity=(0, 0, 4), **values)
    body(struck).apply_impulse((0, 0, 1), point=(10.5, 0, 0))
    # A cube's inertia is m / 6.
    assert tuple(body(struck).velocity) == approx((0, 0, 0.5))
    assert tuple(body(struck).angular_velocity) == approx((0, -degrees(0.5 / (2 / 6)), 0), rel=1e-5)
    for _ in range(60):
        body(pushed).apply_force((0, 6, 0))
        body(turned).apply_torque((1, 0, 0))
        scene.step()
    assert body(slowed).velocity.z == approx(4 * exp(-1.5), rel=0.03)
    run(scene, 0.5)
    assert body(pushed).velocity.y == approx(3, rel=1e-4)
    assert body(turned).angular_velocity.x == approx(degrees(3), rel=1e-3)


def test_a_crate_on_a_tenth_of_its_base_falls_and_one_on_most_of_it_stays():
    scene = floored()
    falls, stays = crate(scene, (100.4, 0.5, 0)), crate(scene, (99.9, 0.5, 5))
    run(scene, 2)
    assert falls.position.y < -3 and stays.position.y == approx(0.5, abs=0.002)


def test_colliders_below_the_object_share_its_mass_by_volume():
    hammer = gr.Scene().create("Hammer", gr.RigidBody(mass=9, gravity_scale=0))
    hammer.create("Grip", gr.Collider3D())
    hammer.create("Head", gr.Collider3D(), position=(4.5, 0, 0), scale=2)
    hammer.create("Aura", gr.Collider3D(solid=False), position=(-9, 0, 0))
    body(hammer).apply_impulse((0, 9, 0), point=(4, 0, 0))
    assert tuple(body(hammer).velocity) == approx((0, 1, 0))
    assert tuple(body(hammer).angular_velocity) == approx((0, 0, 0), abs=1e-3)


@pytest.mark.parametrize("can_sleep", [True, False])
def test_a_tower_and_a_pyramid_stand_for_20_seconds(can_sleep):
    scene = floored()
    places = [(0, 0.5 + level, -5) for level in range(10)]
    places += [(1.02 * (at + level / 2), 0.5 + level, 0) for level in range(20) for at in range(20 - level)]
    assert len(places) == 10 + 210
    boxes = [crate(scene, place, can_sleep=can_sleep) for place in places]
    run(scene, 20)
    assert np.abs(scene.batch(boxes).position - places).max() < 0.08
    assert {body(box).sleeping for box in boxes} == {can_sleep}


@pytest.mark.parametrize("wall", ["box", "mesh", "rectangle", "rigid", "moving"])
def test_a_ball_at_300_metres_a_second_stops_at_a_2_cm_wall(wall):
    scene, flat = gr.Scene(), wall == "rectangle"
    collider = gr.Collider3D(shape="mesh", mesh="builtin:cube") if wall == "mesh" else gr.Collider3D()
    obstacle = scene.create("Wall", gr.Collider2D() if flat else collider, position=(42.3, 0, 0), scale=(0.02, 9, 9))
    if wall == "rigid":
        obstacle.add(gr.RigidBody(mass=1e5, gravity_scale=0))
    values = {"velocity": (300, 0, 0), "gravity_scale": 0, "continuous": wall in ("rigid", "moving")}
    ball = crate(scene, (0, 0, 0), shape="circle" if flat else "sphere", **values)
    ball.scale = 0.1
    for _ in range(30):
        obstacle.position.y += 0.01 * (wall == "moving")
        scene.step()
        assert ball.position.x < 42.3
    assert ball.position.x == approx(42.24, abs=0.03)


def test_locked_axes_hold():
    scene = floored()
    rail = crate(scene, (0, 3, 0), lock_position="yz", lock_rotation="xz", damping=0)
    body(rail).apply_impulse((1, 2, 3), point=(0.5, 3.5, 0.5))
    run(scene, 1)
    assert tuple(rail.position) == approx((1, 3, 0), abs=1e-3) and tuple(rail.up) == approx((0, 1, 0), abs=1e-5)
    rail.position = (0, 7, 2)
    run(scene, 1)
    assert tuple(rail.position) == approx((1, 7, 2), abs=1e-3)


def test_a_slow_body_drifts_on_and_a_sleeping_one_waits():
    scene = gr.Scene()
    slow, held = crate(scene, (0, 0, 0), gravity_scale=0, velocity=(0.03, 0, 0)), crate(scene, (5, 0, 0))
    body(held).sleeping = True
    run(scene, 2)
    assert slow.position.x == approx(0.06, rel=1e-3) and held.position.y == 0
    body(held).velocity.x = 1
    run(scene, 1)
    assert held.position.x == approx(6, rel=1e-3) and held.position.y < -4


@pytest.mark.parametrize("shape", ["box", "sphere", "rectangle"])
def test_a_dropped_body_stops_at_the_floor_and_not_in_it(shape):
    scene = floored(flat=shape == "rectangle")
    boxes = [crate(scene, (at * 2, 0.5 + height, 0), shape=shape) for at, height in enumerate((0.3, 1, 3, 9, 9.1, 15))]
    assert np.min(run(scene, 2, lambda: [box.position.y for box in boxes])) == approx(0.5, abs=0.01)

from math import nan, sqrt

import numpy as np
import pytest
from pytest import approx

import greenroom as gr
from support.rigid import G, Log, body, crate, floored, run


@pytest.mark.parametrize("height", [0.7, 2, 2.07, 5])
@pytest.mark.parametrize("shape", ["sphere", "circle"])
def test_a_landing_is_one_enter_with_its_point_and_impulse(shape, height):
    scene = floored(flat=shape == "circle")
    heard = scene.find("Floor").add(Log())
    ball = crate(scene, (3, height + 0.5, 0), log := Log(), shape=shape, mass=2)
    run(scene, 3)
    assert log.kinds == heard.kinds == ["enter"]
    hit, opposite = log.events[0][1], heard.events[0][1]
    assert hit.impulse == opposite.impulse == approx(2 * sqrt(2 * G * height), rel=0.1)
    assert tuple(hit.point) == approx((3, 0, 0), abs=0.01) and hit.point == opposite.point
    assert tuple(hit.normal) == approx((0, 1, 0)) == tuple(-opposite.normal)
    assert ball.components[0].touching == [scene.find("Floor")]
    assert scene.raycast(*((3, 9), (0, -1)) if shape == "circle" else ((3, 9, 0), (0, -1, 0))).object is ball
    ball.destroy()
    scene.step()
    assert heard.kinds == ["enter", "exit"]


@pytest.mark.parametrize("time_scale", [1, 4])
def test_every_bounce_is_an_enter_and_an_exit(time_scale):
    scene = floored()
    scene.time_scale = time_scale
    crate(scene, (0, 0.5 + G / 2, 0), log := Log(), shape="sphere", bounce=1)
    run(scene, 6 / time_scale)
    assert log.kinds == ["enter", "exit"] * 3
    assert [hit.impulse for _, hit in log.events] == approx([2 * G, 0] * 3, rel=0.04)


def test_a_sleeper_still_has_stays_and_a_trigger_notices_a_body():
    class Scale(gr.Script):
        def on_collision_stay(self, hit):
            self.read = self.scene.time, hit.impulse

    scene = floored()
    box = scene.create("Box", gr.RigidBody(mass=3), scale := Scale(), position=(0, 4, 0))
    box.create("Part", gr.Collider3D())
    box.create("Inner", gr.Collider3D(size=(0.5, 0.5, 0.5)))
    scene.create("Zone", gr.Collider3D(solid=False), log := Log(), position=(0.9, 2.2, 0))
    run(scene, 3)
    assert body(box).sleeping and scale.read == approx((3, 3 * G / 60), rel=0.01)
    assert log.kinds == ["enter", "exit"] and log.events[0][1].impulse == 0


def test_hooks_that_destroy_and_spawn_leave_one_exit_for_each_enter():
    open_pairs, counts = set(), []

    class Brittle(gr.Script):
        def on_collision_enter(self, hit):
            assert (self.object.id, hit.other.id) not in open_pairs
            open_pairs.add((self.object.id, hit.other.id))
            counts.append(1)
            if hit.impulse > 3 and self.object.alive:
                self.object.destroy()
                crate(self.scene, np.add(hit.point, (0, self.scene.random.uniform(1, 3), 0)), Brittle(), bounce=0.4)

        def on_collision_exit(self, hit):
            open_pairs.remove((self.object.id, hit.other.id))

    scene = floored()
    for index in range(20):
        crate(scene, (index % 3 * 0.7, 1 + index * 1.1, 0), Brittle())
    run(scene, 4)
    for obj in scene.find_all(component=gr.RigidBody):
        obj.destroy()
    scene.step()
    assert len(counts) > 60 and not open_pairs


@pytest.mark.parametrize(
    ("shape", "at", "point"),
    [("sphere", (0.3, 0.9, 0.2), (0.3, 0.45, 0.2)), ("box", (0.8, 0.9, 0), (0.4, 0.45, 0))],
)
def test_plain_colliders_have_a_point_too(shape, at, point):
    scene = gr.Scene()
    scene.create(None, gr.Collider3D())
    mover = scene.create(None, gr.Collider3D(shape=shape), log := Log(), position=at)
    scene.step()
    mover.position.y += 9
    assert tuple(log.events[0][1].point) == approx(point) and log.events[0][1].impulse == 0


def test_groups_decide_however_many_there_are():
    scene, boxes = gr.Scene(), []
    for index in range(40):
        scene.create(None, gr.Collider3D(group=f"shelf {index}"), position=(index * 2, -0.5, 0))
        boxes.append(crate(scene, (index * 2, 0.5, 0)))
        boxes[-1].require(gr.Collider3D).collides_with = [f"shelf {index - index % 2}"]
    coin = crate(scene, (0, 0.5, 0), shape="circle")
    run(scene, 1)
    assert [box.position.y > 0 for box in boxes] == [True, False] * 20 and coin.position.y < -4
    boxes[0].require(gr.Collider3D).collides_with = []
    run(scene, 1)
    assert boxes[0].position.y < -4


def walker(scene, position, flat=False):
    collider = gr.Collider2D(size=(1, 2)) if flat else gr.Collider3D(shape="capsule")
    return scene.create(None, collider, gr.Body(), position=position)


@pytest.mark.parametrize("flat", [False, True])
@pytest.mark.parametrize(("mass", "moves"), [(1, True), (40, True), (400, False)])
def test_a_body_pushes_what_is_light_enough(flat, mass, moves):
    scene = floored(flat=flat)
    box, player = (
        crate(scene, (2, 0.5, 0), shape="rectangle" if flat else "box", mass=mass),
        walker(scene, (0, 1, 0), flat),
    )
    run(scene, 1)
    log, player.require(gr.Body).velocity.x = box.add(Log()), 2
    run(scene, 3)
    assert [kind for kind, hit in log.events if hit.other is player] == ["enter"]
    assert box.position.x > 6 if moves else box.position.x == approx(2, abs=0.01)
    assert box.position.x - player.position.x == approx(1, abs=0.05) and box.position.y == approx(0.5, abs=0.01)


def test_a_body_stands_on_rides_and_weighs_on_rigid_bodies():
    scene = floored()
    raft, rider = crate(scene, (0, 0.5, 0), friction=0), walker(scene, (0, 2.5, 0))
    plank = crate(scene, (0, 1, 9), gr.Joint(axis=(0, 0, 1), limits=(-10, 10)), mass=30)
    plank.scale = (6, 0.2, 2)
    walker(scene, (2, 2.2, 9))
    log = rider.add(Log())
    run(scene, 2)
    assert rider.require(gr.Body).floor is raft and body(raft).sleeping
    assert plank.require(gr.Joint).angle == approx(-10, abs=0.5)
    body(raft).velocity.x = 2
    run(scene, 2)
    assert tuple(rider.position) == approx((4, 2, 0), abs=0.02) and raft.position.x == approx(4, abs=0.02)
    assert log.kinds == ["enter"]


def test_a_body_feels_the_blow_of_what_is_thrown_at_it():
    log = walker(scene := floored(), (0, 1, 0)).add(Log())
    ball = crate(scene, (-4.1, 1.2, 0), shape="sphere", mass=2, gravity_scale=0, velocity=(10, 0, 0))
    run(scene, 0.5)
    assert next(hit.impulse for _, hit in log.events if hit.other is ball) == approx(20, rel=0.1)
    assert log.object.position.x < 0.2 and body(ball).velocity.x == approx(0, abs=0.1)


def test_a_body_that_flies_carries_what_lies_on_it():
    tray = (scene := gr.Scene()).create("Tray", gr.Collider3D(size=(4, 1, 4)), gr.Body(gravity=0))
    box = crate(scene, (0, 1, 0), friction=1)
    run(scene, 1)
    tray.require(gr.Body).velocity = (1, 1, 0)
    run(scene, 2)
    assert tray.position.y > 1.9 and tuple(box.position - tray.position) == approx((0, 1, 0), abs=0.08)


@pytest.mark.parametrize("flat", [False, True])
def test_scripted_colliders_carry_and_push_sleepers(flat):
    scene, shape = floored(flat=flat), "rectangle" if flat else "box"
    kind = gr.Collider2D if flat else gr.Collider3D
    lift, ram = (
        scene.create(None, kind(), position=(0, 3, 0), scale=(4, 1, 4)),
        scene.create(None, kind(), position=(20, 0.6, 0)),
    )
    carried, pushed = crate(scene, (0, 4, 0), shape=shape, friction=1), crate(scene, (22, 0.5, 0), shape=shape)
    run(scene, 1)
    assert body(carried).sleeping and body(pushed).sleeping
    for _ in range(180):
        lift.position += (0.01, 0.01, 0)
        ram.position.x += 0.02
        scene.step()
    assert tuple(carried.position) == approx((1.8, 5.8, 0), abs=0.04) and pushed.position.x == approx(24.6, abs=0.03)
    run(scene, 2)
    assert body(carried).sleeping
    lift.position.x += 50
    run(scene, 2)
    assert tuple(carried.position) == approx((1.8, 0.5, 0), abs=0.1)


@pytest.mark.parametrize("scale", [(1, 1, 1), (2, 2, 2), (-1, 1, 1), (1, 3, 0.5)])
def test_a_parent_changes_no_motion_and_no_size(scale):
    def matrices(parented):
        scene = gr.Scene()
        holder = scene.create("Holder", position=(1, 2, 3), rotation=(20, 30, 40), scale=scale)
        box = crate(holder, (0, 1, 0), velocity=(1, 2, 3), angular_velocity=(90, 20, 50))
        if not parented:
            placed, box = box.world_matrix, crate(scene, (0, 0, 0), velocity=(1, 2, 3), angular_velocity=(90, 20, 50))
            holder.destroy()
            box.world_matrix = placed
        run(scene, 1)
        return np.array(box.world_matrix)

    assert matrices(True) == approx(matrices(False), abs=1e-4)


def test_a_body_below_another_moves_on_its_own():
    scene = floored()
    upper = crate(scene, (0, 9, 0), angular_velocity=(0, 90, 0))
    resting = crate(upper, (5, -8.5, 0))
    inner = crate(resting, (0, 0, 5))
    run(scene, 1)
    assert tuple(resting.world_position) == approx((5, 0.5, 0), abs=0.002) and body(resting).sleeping
    assert tuple(inner.world_position) == approx((5, 0.5, 5), abs=0.002)


def test_teleporting_scaling_and_switching_off():
    scene = floored()
    lower, upper = crate(scene, (0, 0.5, 0)), crate(scene, (0, 1.5, 0))
    run(scene, 1)
    lower.position = (60, 0.5, 60)
    run(scene, 2)
    assert tuple(lower.position) == approx((60, 0.5, 60), abs=0.002) and upper.position.y == approx(0.5, abs=0.002)
    upper.scale = 0.5
    run(scene, 1)
    assert upper.position.y == approx(0.25, abs=0.002)
    lower.position, body(lower).velocity = (0, 50, 0), (0, 0, 0)
    run(scene, 1)
    lower.active, height = False, lower.position.y
    run(scene, 1)
    lower.active, body(lower).enabled = True, False
    run(scene, 1)
    body(lower).enabled, body(lower).mass = True, 5
    assert lower.position.y == height
    run(scene, 1)
    assert body(lower).velocity.y == approx(-2 * G, rel=1e-4)


@pytest.mark.parametrize("time_scale", [0, 0.25, 10])
def test_pause_and_time_scale(time_scale):
    scene = floored()
    box = crate(scene, (0, 0.5, 0), velocity=(5, 0, 0))
    scene.paused = True
    run(scene, 0.2)
    assert box.position.x == 0
    scene.paused, scene.time_scale = False, time_scale
    run(scene, 1)
    seconds = min(time_scale, 5 / (0.5 * G))
    assert box.position.x == approx(5 * seconds - 0.5 * G * seconds**2 / 2, rel=0.02)


def test_a_save_keeps_the_motion_of_plain_objects_and_of_instances(tmp_path):
    crate(prefab := gr.Scene(), (0, 0, 0), name="Box", angular_velocity=(0, 30, 0), angular_damping=0)
    prefab.save(tmp_path / "box.scene.json")
    scene = gr.Scene()
    scene.instantiate(tmp_path / "box.scene.json")
    crate(scene, (5, 0, 0), name="Box", angular_velocity=(0, 30, 0), angular_damping=0)
    run(scene, 1)
    scene.save(tmp_path / "level.scene.json")
    run(loaded := gr.Scene.load(tmp_path / "level.scene.json"), 1)
    for box in loaded.find_all(name="Box"):
        assert (box.position.y, box.rotation.y) == approx((-G * 2, 60), rel=0.005)
    assert len(loaded.find_all(name="Box")) == 2


@pytest.mark.parametrize(
    ("act", "message"),
    [
        (lambda each: setattr(each, "mass", 0), "RigidBody.mass must be at least"),
        (lambda each: setattr(each, "velocity", (0, nan, 0)), "RigidBody.velocity"),
        (lambda each: setattr(each, "angular_velocity", (0, 1e40, 0)), "at most"),
        (lambda each: each.apply_force((nan, 0, 0)), "force"),
        (lambda each: each.apply_impulse((1, 0, 0), (nan, 0, 0)), "point"),
    ],
)
def test_bad_numbers_are_refused(act, message):
    with pytest.raises(ValueError, match=message):
        act(body(crate(gr.Scene(), (0, 0, 0))))


@pytest.mark.parametrize(
    ("parts", "message"),
    [
        (lambda: [gr.Collider3D(shape="convex", points=[(0, 0, 0), (1, 0, 0), (0, 1, 1), (1, 1, 1)])], "is flat"),
        (lambda: [gr.Collider3D(shape="mesh", mesh="builtin:plane")], "is flat"),
        (lambda: [gr.Collider3D(size=(1, 0, 1))], "is flat"),
        (lambda: [gr.Collider3D(), gr.Collider2D()], "both 2D and 3D"),
        (lambda: [gr.Body()], "a Body moves the same object"),
        (lambda: [gr.Joint(axis=(0, 0, 0))], "axis has no length"),
        (lambda: [gr.Joint(limits=(5, -5))], "lower one first"),
    ],
)
def test_what_cannot_run_is_named_once_and_stops_nothing_else(parts, message):
    scene = gr.Scene()
    scene.create("Odd", gr.RigidBody(), *parts())
    sound = crate(scene, (9, 0, 0))
    assert message in str(scene.problems)
    with pytest.raises(ValueError, match=f"'Odd' cannot run: .*{message}"):
        scene.step()
    run(scene, 1)
    assert body(sound).velocity.y == approx(-G * 61 / 60, rel=1e-4)


def test_a_few_listeners_in_a_crowd_hear_what_they_would_among_many():
    def heard(listening):
        scene, logs = floored(), []
        scene.create("Zone", gr.Collider3D(size=(9, 0.2, 9), solid=False), position=(0, 1.2, 0))
        for index in range(300):
            box = crate(scene, (index // 2 % 15 * 1.2, 2 + index % 2 * 1.5, index // 30 * 1.2))
            logs += [box.add(Log())] if index < listening else []
        run(scene, 0.8)
        return [[(kind, hit.other.name, hit.depth, hit.impulse) for kind, hit in log.events] for log in logs[:4]]

    assert heard(4) == heard(40) and all(len(each) >= 2 for each in heard(4))


def test_a_destroyed_body_still_gives_its_velocity_and_a_new_level_starts_clean(tmp_path):
    seen = []

    class Debris(gr.Script):
        def start(self):
            self.body = body(self.object)
            self.after(1, self.object.destroy)

        def on_destroy(self):
            seen.append(self.body.velocity.y)

    crate(level := floored(at=(0, -3, 0)), (0, 1, 0), name="Box")
    level.save(tmp_path / "level.scene.json")
    crate(scene := floored(), (0, 50, 0), Debris())
    crate(scene, (0, 0.5, 0), gr.Joint())
    run(scene, 1.1)
    assert seen == approx([-G], rel=0.02)
    scene.switch_level(tmp_path / "level.scene.json")
    run(scene, 2)
    assert scene.find("Box").position.y == approx(-2.5, abs=0.002)


class Presses(gr.Script):
    def start(self):
        self.impulses = []

    def on_collision_enter(self, hit):
        if hit.other.name == "Walker":
            self.impulses.append(hit.impulse)

    on_collision_stay = on_collision_enter


def test_a_body_that_stands_on_a_crate_presses_with_its_weight():
    crate(scene := floored(), (0, 0.5, 0), felt := Presses(), mass=50)
    scene.create("Walker", gr.Collider3D(shape="capsule"), gr.Body(mass=60), position=(0, 2.2, 0))
    run(scene, 2)
    assert len(felt.impulses) > 60 and felt.impulses[-60:] == approx([60 * G / 60] * 60) and min(felt.impulses) > 0


def test_a_body_that_pushes_a_heavy_crate_presses_with_all_its_strength():
    crate(scene := floored(), (0, 1, 0), felt := Presses(), mass=5000).scale = 2
    walker = scene.create("Walker", gr.Collider3D(shape="capsule"), gr.Body(mass=60), position=(-2, 1, 0))
    walker.require(gr.Body).velocity.x = 2
    run(scene, 1.5)
    assert felt.impulses[-30:] == approx([60 * G / 60] * 30, rel=0.01) and min(felt.impulses) > 0


def test_a_solid_falls_as_its_shape_with_the_rigid_body_on_or_above_it():
    scene = floored()
    arch = scene.create("Arch", gr.Solid(size=(3, 2, 1)), gr.RigidBody(), position=(0, 2, 0))
    arch.create("Gap", gr.Solid(size=(2, 1.5, 2), operation="subtract"), position=(0, -0.5, 0))
    scene.create("Stone", gr.Collider3D(size=(1, 0.8, 1)), position=(0, 0.4, 0))
    holder = scene.create("Holder", gr.RigidBody(), position=(5, 1, 0))
    holder.create("Slab", gr.Solid(size=(2, 1, 2)), position=(0, 1, 0))
    run(scene, 1.5)
    assert (arch.position.y, holder.position.y) == approx((1, -0.5), abs=0.02)

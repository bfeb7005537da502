import pickle
import random
import subprocess
import sys

import numpy as np
import pytest
from pytest import approx

import greenroom as gr
from greenroom.scene.component_state import state_of
from support.rigid import body, crate, floored, run
from support.runs import drive


class Chaos(gr.Script):
    """Does a little of everything that a game does to bodies."""

    felt: float = 0.0

    def update(self, dt):
        chance, scene = self.scene.random, self.scene
        self.object.position.x += dt if scene.time % 2 < 1 else 0
        scene.find("Walker").require(gr.Body).velocity.x = 2
        target, roll = chance.choice(scene.find_all(component=gr.RigidBody)), chance.random()
        if roll < 0.08:
            shape = chance.choice(["box", "sphere", "capsule", "cylinder", "circle"])
            crate(scene, (chance.uniform(-3, 3), 5, chance.uniform(-1, 1)), shape=shape, bounce=0.3)
        elif roll < 0.1:
            target.destroy()
        elif roll < 0.2:
            body(target).apply_impulse((0, 2, 1), np.add(target.position, (0.2, 0, 0)))
        elif roll < 0.22:
            target.position = (chance.choice([0, 5000]), 4, 0)
        elif roll < 0.24:
            body(target).mass = chance.uniform(1, 4)
        elif roll < 0.26:
            scene.find("Land").require(gr.Landscape).sculpt("raise", (0, 0), 4, 0.02)

    def on_collision_stay(self, hit):
        self.felt += hit.impulse + hit.point.x


def busy_scene():
    scene = gr.Scene()
    scene.create("Land", gr.Landscape(resolution=33))
    scene.create("Map", gr.TileMap(one_way=True)).require(gr.TileMap).fill(-5, -1, 10, 1, 1)
    scene.create("Ram", gr.Collider3D(), Chaos(), position=(-3, 0.6, 0))
    scene.create("Walker", gr.Collider3D(shape="capsule"), gr.Body(), position=(-4, 1, 1.2))
    for x in range(3):
        scene.create(None, gr.Collider3D(shape="mesh", mesh="builtin:cube"), position=(x, 0, -1))
    last = None
    for index in range(12):
        joint = gr.Joint(kind="ball", other=last, anchor=(0, -0.5, 0), break_force=300)
        last = crate(scene, (index % 3 * 0.9 - 1, 1 + index * 1.1, 0.3), *[joint] * (index > 8))
    return scene


def test_a_restore_a_copy_and_a_pickle_continue_alike():
    scene, saved, ends = busy_scene(), {}, {}
    for step in range(0, 120, 40):
        body(scene.find_all(component=gr.RigidBody)[0]).apply_impulse((1, 0, 0))
        saved[step], ends[step] = scene.snapshot(), drive(scene, step, step + 40)
    assert scene.find("Ram").require(Chaos).felt
    for step in (80, 0, 40):
        scene.restore(saved[step])
        (other := gr.Scene()).restore(pickle.loads(pickle.dumps(saved[step])))
        for each in (scene.copy(), other, scene):
            assert drive(each, step, step + 40) == ends[step]


def test_looking_changes_no_run():
    watched, chance = busy_scene(), random.Random(1)
    for step in range(150):
        watched.step()
        watched.raycast((chance.uniform(-3, 3), 9, 0), (0, -1, 0))
        for obj in watched.find_all(component=gr.RigidBody):
            assert body(obj).velocity is not None and obj.components[0].touching is not None and obj.bounds != ()
        state_of(body(obj)).system.contact_points()
        if step % 30 == 0:
            watched.snapshot()
            assert "RigidBody" not in str(watched.problems)
    plain = busy_scene()
    run(plain, 2.5)
    seen = [[tuple(obj.position) for obj in each.walk()] for each in (watched, plain)]
    assert seen[0] == seen[1] and watched.find("Ram").require(Chaos).felt == plain.find("Ram").require(Chaos).felt


def pile(scene, at):
    scene.create(None, gr.Collider3D(size=(40, 1, 40)), position=np.add(at, (0, -0.5, 0)))
    boxes = [crate(scene, np.add(at, (index % 3 * 0.625, 1 + index * 1.125, index % 2 * 0.25))) for index in range(12)]
    return [*boxes, crate(scene, np.add(at, (9, 5, 9)), gravity_scale=0, velocity=(0.05, 0, 0))]


def test_piles_100_km_away_fall_as_the_one_at_the_origin_does_in_the_same_scene():
    scene, places = gr.Scene(), [(0, 0, 0), (100_000, 0, 0), (-100_000, 5000, 100_000)]
    piles = [pile(scene, at) for at in places]
    run(scene, 5)
    near, *far = (scene.batch(boxes).position - at for boxes, at in zip(piles, places, strict=True))
    assert near[:12, 1].max() < 3 and near[12, 0] == approx(9.25, abs=1e-3)
    for each in far:
        assert each == approx(near, abs=1e-6)


def test_a_body_crosses_a_kilometre_to_hit_another():
    scene, values = gr.Scene(), {"shape": "sphere", "gravity_scale": 0, "continuous": True}
    one, other = crate(scene, (0, 0, 0), velocity=(200, 0, 0), **values), crate(scene, (1500, 0, 0), **values)
    run(scene, 8)
    assert body(one).velocity.x + body(other).velocity.x == approx(200) and body(other).velocity.x > 90


@pytest.mark.parametrize("x", [0, 90_000])
def test_a_floor_200_km_wide_is_exact_everywhere(x):
    scene = floored()
    scene.find("Floor").scale = (1000, 1, 1000)
    box = crate(scene, (x, 0.5, x), velocity=(5, 0, 0))
    run(scene, 2)
    assert (box.position.x - x, box.position.y) == approx((25 / 9.81, 0.5), rel=0.02) and body(box).sleeping


def test_rapier_is_imported_only_to_run_a_rigid_body():
    program = """
import sys, greenroom as gr
scene = gr.Scene()
box = scene.create(None, gr.Collider3D(), gr.Body(), gr.Joint())
scene.step(); scene.raycast((0, 5, 0), (0, -1, 0)); scene.copy(); scene.problems; gr.RigidBody()
import greenroom.features.rigid.system  # As the player does, to compile every kernel.
assert "rapier3d" not in sys.modules
scene.create(None, gr.RigidBody()); scene.step()
assert "rapier3d" in sys.modules
"""
    subprocess.run([sys.executable, "-c", program], check=True)

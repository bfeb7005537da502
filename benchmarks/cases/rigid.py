"""5,000 boxes fall into heaps, beside bare Rapier and Panda3D's Bullet with the same boxes.

Greenroom's time is a whole `scene.step()`, with the transforms written back. Rapier's is `world.step()` alone. Bullet
writes its nodes' transforms. All three use one thread, and take turns step by step. The clock is the
process's CPU time, since Rapier steps on a thread of its own.
"""

from time import process_time

import numpy as np

import greenroom as gr
from greenroom.simulation.system import warm_up

from ..harness import Row, budget

COUNT, SIDE, STEPS = 5_000, 25, 180


def places():
    at = np.arange(COUNT)
    grid = np.stack([at % SIDE - SIDE / 2, at // SIDE**2 + 1, at // SIDE % SIDE - SIDE / 2], axis=1) * 1.5
    return (grid + np.random.default_rng(3).uniform(-0.2, 0.2, (COUNT, 3))).tolist()


class Listener(gr.Script):
    def on_collision_enter(self, hit):
        pass


def greenroom_world(*, listens=False):
    scene = gr.Scene()
    scene.create(None, gr.Collider3D(size=(400, 1, 400)), position=(0, -0.5, 0))
    boxes = [scene.create(None, gr.Collider3D(), gr.RigidBody(), position=place) for place in places()]
    for box in boxes[:10] if listens else ():
        box.add(Listener())
    return scene.step, lambda: scene.batch(boxes).position[:, 1], [box.require(gr.RigidBody) for box in boxes]


def rapier_world():
    import rapier3d as rp

    world = rp.PhysicsWorld(gravity=(0, -9.81, 0))
    world.set_num_threads(1)
    world.add_collider(rp.Collider.cuboid(200, 0.5, 200).translation((0, -0.5, 0)))
    box = rp.Collider.cuboid(0.5, 0.5, 0.5)
    handles = [world.add_body(rp.RigidBody.dynamic().translation(tuple(place)), [box]) for place in places()]
    return world.step, lambda: [world.rigid_bodies[each].translation.y for each in handles]


def bullet_world():
    from panda3d import bullet
    from panda3d.core import NodePath, Vec3

    world, root = bullet.BulletWorld(), NodePath("root")
    world.set_gravity(Vec3(0, -9.81, 0))

    def add(shape, place, mass):
        path = root.attach_new_node(node := bullet.BulletRigidBodyNode(""))
        node.add_shape(shape)
        node.set_mass(mass)
        path.set_pos(*place)
        world.attach(node)
        return path

    add(bullet.BulletBoxShape(Vec3(200, 0.5, 200)), (0, -0.5, 0), 0)
    box = bullet.BulletBoxShape(Vec3(0.5))
    paths = [add(box, place, 1) for place in places()]
    return lambda: world.do_physics(1 / 60, 0), lambda: [each.get_y(root) for each in paths]


def measure():
    warm_up(wait=True)
    worlds = [greenroom_world(), greenroom_world(listens=True), rapier_world(), bullet_world()]
    times = np.zeros((STEPS + 1, len(worlds)))
    for row in times:
        for at, (step, *_) in enumerate(worlds):
            start = process_time()
            step()
            row[at] = (process_time() - start) * 1000
    for _, heights, *_ in worlds:
        assert min(heights()) > 0.4 and np.mean(heights()) < 4.1, "The boxes have landed, and none fell through."
    ours, heard, rapier, bullet = times[1:].mean(axis=0).tolist()
    work = f"{COUNT:,} falling boxes, mean of {STEPS} steps"
    yield Row(work, ours, "bare Rapier", rapier, goal=0.5)
    yield Row(work, ours, "Panda3D's Bullet", bullet, goal=1)
    yield Row("The same with collision hooks on 10 boxes", heard, "bare Rapier", rapier, goal=0.5)
    yield Row("The first step, which makes the bodies", times[0, 0], "a later step", ours)
    step, _, bodies = worlds[0]
    for _ in range(60):
        if all(body.sleeping for body in bodies):
            break
        for _ in range(60):
            step()
    assert all(body.sleeping for body in bodies)
    start = process_time()
    for _ in range(1000):
        step()
    yield budget(f"{COUNT:,} sleeping boxes, a step", process_time() - start, 0.5)

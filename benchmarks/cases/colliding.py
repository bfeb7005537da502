"""A whole step of moving colliders, beside python-fcl finding the same contacts.

python-fcl gets its dynamic AABB tree and its own C++ callback, and is timed from being given the new positions
until it holds the contacts. It sends no events.
"""

from itertools import count

import numpy as np

import greenroom as gr

from ..harness import Row, best_ms

MOVING, LISTENERS = 10_000, 100
FRAMES = 16


class Listener(gr.Script):
    heard = 0

    def on_collision_enter(self, hit):
        self.heard += 1

    on_collision_stay = on_collision_exit = on_collision_enter


def frames_of(number, contact_volume):
    """Positions that drift to and fro, in a cube of the size that gives a contact for every ten colliders."""
    random = np.random.default_rng(7)
    start = random.uniform(0, (5 * number * contact_volume) ** (1 / 3), (number, 3))
    drift = random.normal(0, 0.05, (number, 3))
    return [start + drift * abs(frame - FRAMES // 2) for frame in range(FRAMES)]


def greenroom_step(shape, frames):
    scene = gr.Scene()
    objects = [scene.create(None, gr.Collider3D(shape=shape)) for _ in frames[0]]
    for obj in objects[:LISTENERS]:
        obj.add(Listener())
    batch, frame = scene.batch(objects), count()

    def step():
        batch.position = frames[next(frame) % FRAMES]
        scene.step()

    def contacts(positions):
        batch.position = positions
        numbers = {obj: number for number, obj in enumerate(objects)}
        assert sum(obj.get(Listener).heard for obj in objects[:LISTENERS])
        return {frozenset((numbers[obj], numbers[other])) for obj in objects for other in obj.components[0].touching}

    return step, contacts


def fcl_step(shape, frames):
    import fcl

    shapes = [fcl.Sphere(0.5) if shape == "sphere" else fcl.Box(1, 1, 1) for _ in frames[0]]
    objects = [fcl.CollisionObject(each, fcl.Transform(place)) for each, place in zip(shapes, frames[0], strict=True)]
    manager, frame = fcl.DynamicAABBTreeCollisionManager(), count()
    manager.registerObjects(objects)
    manager.setup()

    def collide(positions):
        for obj, position in zip(objects, positions, strict=True):
            obj.setTranslation(position)
        manager.update()
        data = fcl.CollisionData(fcl.CollisionRequest(num_max_contacts=1_000_000, enable_contact=True))
        manager.collide(data, fcl.defaultCollisionCallback)
        return data.result.contacts

    def contacts(positions):
        numbers = {id(each): number for number, each in enumerate(shapes)}
        return {frozenset((numbers[id(each.o1)], numbers[id(each.o2)])) for each in collide(positions)}

    return lambda: collide(frames[next(frame) % FRAMES]), contacts


def among_still(number):
    """A step in which ten colliders move, and the rest stand sunk in the ground."""
    scene, frames = gr.Scene(), frames_of(10, 4.2)
    scene.create(None, gr.Collider3D(size=(2000, 1, 2000)), position=(0, -3.5, 0))
    for index in range(number):
        scene.create(None, gr.Collider3D(), position=(index % 316 * 2, -3, index // 316 * 2))
    batch = scene.batch([scene.create(None, gr.Collider3D(shape="sphere"), Listener()) for _ in range(10)])
    frame = count()

    def step():
        batch.position = frames[next(frame) % FRAMES]
        scene.step()

    return best_ms(step, 60)


def measure():
    for shape, plural, contact_volume in (("sphere", "spheres", 4.19), ("box", "boxes", 8.0)):
        frames = frames_of(MOVING, contact_volume)
        (ours, our_contacts), (theirs, their_contacts) = greenroom_step(shape, frames), fcl_step(shape, frames)
        # In turns, so that a busy spell of the machine falls on both.
        times = np.min([(best_ms(ours, 2 * FRAMES), best_ms(theirs, FRAMES // 2)) for _ in range(5)], axis=0).tolist()
        contacts = our_contacts(frames[3])
        assert contacts == their_contacts(frames[3])
        work = f"{MOVING:,} moving {plural}, {len(contacts):,} contacts, {LISTENERS} listeners"
        yield Row(work, times[0], "python-fcl", times[1], goal=5)
        if shape == "sphere":
            many = best_ms(greenroom_step(shape, frames_of(MOVING * 10, contact_volume))[0], 10)
            yield Row("Ten times the spheres and contacts", many, "ten such steps", times[0] * 10)
    yield Row(
        "10 colliders move among 100,000 still", among_still(100_000), "among 1,000", among_still(1_000), goal=0.5
    )

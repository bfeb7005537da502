"""Characters and rays on a floor of kit tiles, each with a mesh collider."""

import tempfile
from itertools import product

import numpy as np

import greenroom as gr
from greenroom.engine import engine_of
from greenroom.simulation.system import warm_up

from ..harness import Row, best_ms, budget
from ..levels import kit_model

SIDE = 60
WALKERS = 500
STEPS = 40
VELOCITY = 1.5, 0.5
DT = 1 / 60


def floor(folder):
    scene = gr.Scene()
    for x, z in product(range(SIDE), repeat=2):
        scene.instantiate(kit_model(folder, "floor"), position=(x, 0, z)).add(gr.Collider3D(shape="mesh"))
    return scene


def starts():
    return [(3 + index % 25 * 2.0, 1.0, 3 + index // 25 * 2.0) for index in range(WALKERS)]


def timed_steps(step):
    for _ in range(20):
        step()
    return best_ms(step, STEPS)


def our_walk(scene):
    shape = {"shape": "capsule", "radius": 0.3, "height": 1.8}
    walkers = [scene.create(None, gr.Collider3D(**shape), gr.Body(), position=start) for start in starts()]
    for walker in walkers:
        walker.get(gr.Body).velocity = VELOCITY[0], 0, VELOCITY[1]
    return timed_steps(scene.step), np.array([tuple(walker.position) for walker in walkers])


def rapier_walk(scene):
    """As Rapier's guide has it: a kinematic body for each character, moved by the controller, and then a step."""
    import rapier3d as rp

    tile = scene.root.children[0]
    path = next(obj.get(gr.MeshRenderer).mesh for obj in tile.walk() if obj.get(gr.MeshRenderer))
    (primitive,) = engine_of(scene).assets.mesh(path).primitives
    vertices, triangles = np.array(primitive.positions, "f4"), np.array(primitive.indices, "u4").reshape(-1, 3)
    world = rp.PhysicsWorld(gravity=(0, 0, 0))
    for x, z in product(range(SIDE), repeat=2):
        world.add_collider(rp.Collider.trimesh(vertices, triangles).translation((x, 0, z)))
    kinematic, capsule = rp.RigidBody.kinematic_position_based, rp.SharedShape.capsule_y(0.6, 0.3)
    handles = [world.add_body(kinematic().translation(start), [rp.Collider.capsule_y(0.6, 0.3)]) for start in starts()]
    walkers = [(world.rigid_bodies[each], rp.QueryFilter().exclude_rigid_body(each), [0.0]) for each in handles]
    controller = rp.KinematicCharacterController(autostep=rp.CharacterAutostep())
    world.step()

    def step():
        queries = world.query_pipeline
        for body, others, fall in walkers:
            fall[0] -= 9.81 * DT
            wanted = VELOCITY[0] * DT, fall[0] * DT, VELOCITY[1] * DT
            moved = controller.move_shape(DT, None, None, queries, capsule, body.position, wanted, others)
            body.set_next_kinematic_translation(body.translation + moved.translation)
            if moved.grounded:
                fall[0] = 0.0
        world.step()

    return timed_steps(step), np.array([body.translation.to_tuple() for body, _, _ in walkers])


class Prober(gr.Script):
    def update(self, dt):
        self.object.position.x += dt
        self.hit = self.scene.raycast(self.object.position, (0, -1, 0), 5)


def probing(scene):
    """Each has a collider, so each move changes what the next ray may meet."""
    places = [(3 + index % 50, 1, 3 + index // 50) for index in range(2000)]
    probers = [scene.create(None, gr.Collider3D(shape="sphere", radius=0.2), Prober(), position=at) for at in places]
    milliseconds = timed_steps(scene.step)
    assert all(abs(each.get(Prober).hit.distance - 1) < 0.1 for each in probers)
    return milliseconds


def measure():
    warm_up(wait=True)
    with tempfile.TemporaryDirectory() as folder:
        (theirs, their_ends), (ours, our_ends) = rapier_walk(scene := floor(folder)), our_walk(scene)
        # Rapier keeps a gap above the floor, and now and then catches on an edge between tiles.
        assert np.median(np.abs(our_ends - their_ends), axis=0).max() < 0.1, (our_ends[:3], their_ends[:3])
        yield Row("A step of 500 Bodies walking on 3,600 mesh tiles", ours, "Rapier's controller", theirs, 1)
        yield budget("A step of 2,000 scripts that each move and then cast a ray", probing(floor(folder)), 40)

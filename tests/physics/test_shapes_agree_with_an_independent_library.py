"""The reference shapes are worked out here from each object's matrix, by the rules in docs/physics.md."""

from itertools import combinations, combinations_with_replacement, product

import fcl
import numpy as np
import pytest
from pyglm import glm

import greenroom as gr
from greenroom.assets.shapes import builtin_mesh

CORNERS = np.array(list(product((-0.5, 0.5), repeat=3)))
SIDES = [(0, 1, 3, 2), (4, 6, 7, 5), (0, 4, 5, 1), (2, 3, 7, 6), (0, 2, 6, 4), (1, 5, 7, 3)]
FLAT = ("rectangle", "circle", "polygon")
UNSURE = 1e-4
"""The library's own tolerance: pairs that come this near to just touching prove nothing."""


class Ear(gr.Script):
    hit = None

    def on_collision_enter(self, hit):
        self.hit = hit


def random_collider(scene, random, shape):
    """On a turned child of an unevenly scaled parent, so that it is sheared."""
    flat = shape in FLAT
    count, turns = (2, (0, 0, 180)) if flat else (3, (180, 180, 180))
    fields = {
        "size": random.uniform(0.2, 2, count),
        "radius": random.uniform(0.2, 0.7),
        "center": random.uniform(-0.2, 0.2, count),
    }
    if not flat:
        fields |= {"height": random.uniform(0.5, 3), "mesh": "builtin:cone"}
    if shape == "convex":
        fields["points"] = random.uniform(-1, 1, (9, 3))
    if shape == "polygon":
        angles = np.sort(random.uniform(0, 2 * np.pi, 6))
        fields["points"] = np.stack([np.cos(angles), np.sin(angles)], axis=1)
    collider = (gr.Collider2D if flat else gr.Collider3D)(shape=shape, **fields)
    obj = scene.root
    for components in ((), (collider, Ear())):
        scale = random.uniform(0.6, 1.5, 3) * random.choice((1, 1, -1), 3)
        place = {"position": random.uniform(-0.6, 0.6, 3), "rotation": random.uniform(-1, 1, 3) * turns}
        obj = obj.create(None, *components, scale=scale, **place)
    return collider


def wrapped(points):
    """A convex solid, by trying every three points as a face."""
    trios = np.array(list(combinations(range(len(points)), 3)))
    a, b, c = points[trios].transpose(1, 0, 2)
    heights = np.einsum("tpk,tk->tp", points - a[:, None], np.cross(b - a, c - a))
    faces = np.concatenate([trios[heights.max(axis=1) < 1e-12], trios[heights.min(axis=1) > -1e-12, ::-1]])
    used, faces = np.unique(faces, return_inverse=True)
    faces = faces.reshape(-1, 3)
    return fcl.Convex(points[used], len(faces), np.insert(faces, 0, 3, axis=1).ravel())


def prism(ring, along, linear):
    """`ring` goes anticlockwise as seen from the end that `along` points to."""
    count, way = len(ring), 1 if np.linalg.det(linear) > 0 else -1
    faces = [list(range(count)), list(range(2 * count - 1, count - 1, -1))]
    faces += [[at, at + count, (at + 1) % count + count, (at + 1) % count] for at in range(count)]
    listed = np.concatenate([(len(face), *face[::way]) for face in faces])
    return fcl.Convex(np.concatenate([ring + along, ring - along]) @ linear.T, len(faces), listed)


def reference(collider, offset=(0, 0, 0)):
    matrix = np.array(collider.object.world_matrix)
    linear, flat = matrix[:3, :3].copy(), isinstance(collider, gr.Collider2D)
    centre = linear @ (*collider.center, 0)[:3] + matrix[:3, 3] + offset
    if flat:
        linear[:, 2], centre[2] = (0, 0, 1), 0
    lengths = np.linalg.norm(linear, axis=0)
    if collider.shape in ("sphere", "circle"):
        radius = collider.radius * lengths[: 2 if flat else 3].max()
        return fcl.CollisionObject(fcl.Sphere(radius), fcl.Transform(centre))
    if collider.shape == "capsule":
        radius = collider.radius * lengths[[0, 2]].max()
        turn = glm.mat3_cast(glm.dquat(glm.dvec3(0, 0, 1), glm.dvec3(*linear[:, 1] / lengths[1])))
        capsule = fcl.Capsule(radius, max(collider.height * lengths[1] - 2 * radius, 1e-9))
        return fcl.CollisionObject(capsule, fcl.Transform(np.array(turn), centre))
    if collider.shape == "mesh":
        (part,) = builtin_mesh(collider.mesh).primitives
        shape, faces = fcl.BVHModel(), part.indices.reshape(-1, 3)
        points = part.positions @ linear.T
        faces = faces[np.cross(*(points[faces[:, 1:]] - points[faces[:, :1]]).transpose(1, 0, 2)).any(axis=1)]
        shape.beginModel(len(points), len(faces))
        shape.addSubModel(points, faces)
        shape.endModel()
    elif collider.shape == "convex":
        shape = wrapped(np.array(collider.points) @ linear.T)
    elif collider.shape == "polygon":
        shape = prism(np.pad(np.array(collider.points), ((0, 0), (0, 1))), np.array([0, 0, 10]), linear)
    elif collider.shape == "cylinder":
        angles = np.arange(32) * np.pi / 16
        ring = np.stack([np.cos(angles), 0 * angles, -np.sin(angles)], axis=1) * collider.radius
        shape = prism(ring, np.array([0, collider.height / 2, 0]), linear)
    else:
        way = 1 if np.linalg.det(linear) > 0 else -1
        faces = np.array([(4, *side[::way]) for side in SIDES]).ravel()
        shape = fcl.Convex(CORNERS * (*collider.size, 20)[:3] @ linear.T, 6, faces)
    return fcl.CollisionObject(shape, fcl.Transform(centre))


def collides(one, other):
    return bool(fcl.collide(one, other, fcl.CollisionRequest(), fcl.CollisionResult()))


PAIRS = [
    *combinations_with_replacement(("box", "sphere", "capsule", "mesh"), 2),
    *combinations_with_replacement(("rectangle", "circle"), 2),
    *product(("convex", "cylinder"), ("box", "sphere", "capsule", "convex", "mesh")),
    ("cylinder", "cylinder"),
    *product(("polygon",), FLAT),
]


@pytest.mark.parametrize(("first", "second"), PAIRS)
def test_a_pair_touches_when_the_library_says_so_and_the_hit_is_the_shortest_way_out(first, second):
    random, outcomes = np.random.default_rng(PAIRS.index((first, second))), []
    for _ in range(20 if second == "mesh" or first in ("convex", "cylinder") else 60):
        scene = gr.Scene()
        one, other = random_collider(scene, random, first), random_collider(scene, random, second)
        scene.step()
        hit, answer = one.object.get(Ear).hit, other.object.get(Ear).hit
        outcomes.append(hit is not None)
        if hit is not None and hit.depth < UNSURE:
            continue
        fixed = reference(other)
        assert (hit is not None) == collides(reference(one), fixed) == (one.touching == [other.object])
        if hit is None:
            continue
        assert (answer.other, answer.normal, answer.depth) == (one.object, -hit.normal, hit.depth)
        assert glm.length(hit.normal) == pytest.approx(1)
        if second != "mesh":
            assert not collides(reference(one, np.array(hit.normal) * (hit.depth + UNSURE)), fixed)
            ways = random.normal(size=(12, 3)) * (1, 1, first not in FLAT) * 0.3 + hit.normal
            for way in ways / np.linalg.norm(ways, axis=1)[:, None]:
                assert collides(reference(one, way * (hit.depth - UNSURE)), fixed)
    assert 0.15 < np.mean(outcomes) < 0.95


@pytest.mark.parametrize("shape", ["box", "sphere", "capsule", "cylinder", "convex", "mesh", *FLAT])
def test_a_ray_stops_where_the_library_first_finds_the_shape(shape):
    random, count, hits = np.random.default_rng(5), 2 if shape in FLAT else 3, 0

    def rod(start, end):
        turn = np.array(glm.mat3_cast(glm.dquat(glm.dvec3(0, 0, 1), glm.normalize(glm.dvec3(*(end - start))))))
        thin = fcl.Box(UNSURE, UNSURE, np.linalg.norm(end - start))
        return fcl.CollisionObject(thin, fcl.Transform(turn, (start + end) / 2))

    for _ in range(40):
        scene, plane = gr.Scene(), (1, 1, count == 3)
        collider = random_collider(scene, random, shape)
        origin = random.normal(size=3) * plane
        origin *= 8 / np.linalg.norm(origin)
        way = (np.array(collider.object.world_position) + random.normal(size=3) * 0.5) * plane - origin
        way /= np.linalg.norm(way)
        hit, target = scene.raycast(origin[:count], way[:count] * 3), reference(collider)
        assert not collides(rod(origin, origin + way * (hit.distance - 0.01 if hit else 20)), target)
        if hit:
            hits += 1
            assert collides(rod(origin, origin + way * (hit.distance + 0.001)), target)
            assert np.allclose(hit.point, origin + way * hit.distance)
            assert np.dot(hit.normal, way) < 0
    assert 10 < hits < 40


@pytest.mark.parametrize(
    ("first", "second", "position", "depth"),
    [
        ("sphere", "sphere", (0, 0, 0), 1),
        ("sphere", "capsule", (0, 0.2, 0), 1),
        ("capsule", "capsule", (0, 0.5, 0), 1),
        ("box", "box", (0, 0, 0), 1),
        ("sphere", "box", (0.5, 0.5, 0.5), 0.5),
        ("capsule", "box", (0.25, 0, 0), 0.75),
    ],
)
def test_shapes_in_line_with_each_other_still_get_a_way_out(first, second, position, depth):
    scene = gr.Scene()
    one = scene.create(None, gr.Collider3D(shape=first), Ear(), position=position)
    scene.create(None, gr.Collider3D(shape=second))
    scene.step()
    hit = one.get(Ear).hit
    assert hit.depth == pytest.approx(depth)
    one.position += hit.normal * (depth + 1e-6)
    assert one.get(gr.Collider3D).touching == []


def test_colliders_that_are_flush_do_not_touch_and_2d_never_meets_3d():
    scene = gr.Scene()
    row = scene.create(rotation=(10, 20, 30))
    boxes = [row.create(None, gr.Collider3D(), position=(x, 0, 0)) for x in range(3)]
    near, far = (scene.create(None, gr.Collider2D(), position=(0, 0, z)) for z in (0, 50))
    assert [box.get(gr.Collider3D).touching for box in boxes] == [[], [], []]
    assert near.get(gr.Collider2D).touching == [far]


def test_a_mesh_collider_follows_the_mesh_that_its_object_draws():
    scene = gr.Scene()
    ring = scene.create("Ring", gr.Collider3D(shape="mesh"))

    def height():
        hit = scene.raycast((0, 5, 0), (0, -1, 0))
        return hit and round(hit.point.y, 6)

    assert height() is None
    drawn = ring.add(gr.MeshRenderer())
    assert height() == 0.5
    drawn.mesh = "builtin:torus"
    assert height() is None
    drawn.mesh = "builtin:capsule"
    assert height() == 1
    ring.get(gr.Collider3D).center = (0, 1, 0)
    assert height() == 2
    ring.remove(drawn)
    assert height() is None
    ring.get(gr.Collider3D).mesh = "missing.glb"
    assert height() is None
    assert "missing.glb" in str(scene.problems[0])

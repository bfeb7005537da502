import pickle

import numpy as np
import pytest

import greenroom as gr
from support.navigation import KERNELS, block, length, samples, tiles_of, wall_with_door, yard

RADIUS = 0.3


def turned(turn):
    c, s = np.cos(np.radians(turn)), np.sin(np.radians(turn))
    return np.array([[c, -s], [s, c]])


def clearance(points, boxes):
    """The distance from (..., 2) points to the nearest of some turned rectangles."""
    gaps = [np.abs((points - (x, z)) @ turned(turn).T) - (w / 2, d / 2) for x, z, w, d, _, turn in boxes]
    return np.min([np.linalg.norm(each.clip(0), axis=-1) for each in gaps], axis=0)


def shortest(boxes, places):
    """All shortest distances between places, on a visibility graph whose nodes lie on arcs around the corners."""
    nodes = [places]
    for x, z, w, d, _, turn in boxes:
        for quarter, signs in enumerate([(1, 1), (-1, 1), (-1, -1), (1, -1)]):
            angles = np.radians(90 * quarter + np.array([22.5, 67.5]))
            arc = np.stack([np.cos(angles), np.sin(angles)], axis=1) * RADIUS * 1.0825
            nodes.append((arc + np.multiply(signs, (w / 2, d / 2))) @ turned(turn) + (x, z))
    nodes = np.concatenate(nodes)
    nodes = nodes[(clearance(nodes, boxes) > RADIUS - 1e-6) & (np.abs(nodes).max(axis=1) < 12 - RADIUS)]
    costs = np.linalg.norm(nodes[:, None] - nodes, axis=2)
    for x, z, w, d, _, turn in boxes:
        local = (nodes - (x, z)) @ turned(turn).T
        enters, leaves = np.zeros_like(costs), np.ones_like(costs)
        for angle in np.radians(np.arange(0, 360, 45)):
            normal = np.array([np.cos(angle), np.sin(angle)])
            outside = local @ normal - np.abs(normal) @ (w / 2, d / 2) - RADIUS + 1e-6
            rate = outside - outside[:, None] + 1e-300
            share = -outside[:, None] / rate
            enters, leaves = (
                np.where(rate < 0, np.maximum(enters, share), enters),
                np.where(rate > 0, np.minimum(leaves, share), leaves),
            )
        costs[enters < leaves] = np.inf
    for via in range(len(nodes)):
        costs = np.minimum(costs, costs[:, via, None] + costs[via])
    return costs[: len(places), : len(places)]


def ratios_in_clutter(seed):
    chance, scene, boxes = np.random.default_rng(seed), yard(), []
    while len(boxes) < 18:
        box = (
            *chance.uniform(-8.5, 8.5, 2),
            chance.uniform(0.1, 5),
            chance.uniform(0.05, 1.5),
            3,
            chance.uniform(0, 180),
        )
        rim = (
            np.array([(a, b) for a in np.linspace(-0.5, 0.5, 30) for b in np.linspace(-0.5, 0.5, 9)])
            * box[2:4]
            @ turned(box[5])
            + box[:2]
        )
        # A gap that is within three cells of the walker's width may count as closed.
        if not boxes or clearance(rim, boxes).min() > 1.0:
            boxes.append(box)
            block(scene, *box)
    places = chance.uniform(-11, 11, (40, 2))
    places = places[clearance(places, boxes) > 0.6][:12]
    best = shortest(boxes, places)
    for one, other in zip(*np.triu_indices(len(places), 1), strict=True):
        start, end = (np.insert(places[each], 1, 0) for each in (one, other))
        path = scene.find_path(start, end)
        assert np.allclose([path[0], path[-1]], [start, end], atol=0.01)
        assert clearance(samples(path)[:, ::2], boxes).min() >= RADIUS - 1e-4
        yield length(path) / best[one, other]


@pytest.mark.parametrize("seed", range(4))
def test_paths_keep_the_radius_from_walls_and_are_near_the_shortest(seed):
    ratios = list(ratios_in_clutter(seed))
    assert min(ratios) > 0.99
    assert np.mean(ratios) < 1.015
    assert max(ratios) < 1.1


@pytest.mark.parametrize("kind", ["sphere", "capsule", "cylinder", "convex", "mesh", "mirrored", "scatter", "solid"])
def test_every_kind_of_collider_is_walked_round(kind):
    scene, tall = yard(12), {"position": (0, 1, 0), "scale": (2, 2, 2)}
    if kind == "scatter":
        scene.create(None, gr.Scatter(items=["builtin:cylinder"], solid=True)).get(gr.Scatter).add(
            "cylinder", [(0, 0.5, 0)], scales=2
        )
    elif kind == "solid":
        scene.create(None, gr.Solid(shape="cylinder"), **tall)
    elif kind in ("convex", "mesh", "mirrored"):
        collider = gr.Collider3D(shape="convex" if kind == "convex" else "mesh", mesh="builtin:cylinder")
        scene.create(None, collider, position=(0, 2, 0), scale=(-2 if kind == "mirrored" else 2, 4, 2))
    else:
        scene.create(None, gr.Collider3D(shape=kind), **tall)
    path = scene.find_path((-4, 0, 0), (4, 0, 0))
    assert 1.29 < np.linalg.norm(samples(path)[:, ::2], axis=1).min() < 1.5
    # Two tangents and an arc, around a circle of 1.3 m.
    assert length(path) == pytest.approx(2 * (16 - 1.69) ** 0.5 + 2 * 1.3 * np.arcsin(1.3 / 4), rel=0.02)
    inside = scene.find_path((0, 0, 0), (0, 0, 0))[0]
    assert inside.y > 1.5 or np.linalg.norm(inside.xz) > 1.29


def test_what_moves_or_is_not_solid_is_no_obstacle():
    scene = yard(12)
    for extra in (gr.Body(), gr.RigidBody(), gr.NavAgent()):
        scene.create(None, extra).create(None, gr.Collider3D(size=(1, 3, 4)))
    scene.create(None, gr.Collider3D(size=(1, 3, 4), solid=False))
    scene.create(None, gr.Collider2D(size=(1, 3)))
    glass = scene.create(None, gr.Collider3D(size=(1, 3, 4), group="glass"))
    assert length(scene.find_path((-4, 0, 0), (4, 0, 0))) > 9
    scene.root.add(gr.NavMesh(ignore_groups=["glass"]))
    assert len(scene.find_path((-4, 0, 0), (4, 0, 0))) == 2
    glass.get(gr.Collider3D).group = "stone"
    assert length(scene.find_path((-4, 0, 0), (4, 0, 0))) > 9


def test_solids_give_doorways_stairs_and_a_floor_above_a_floor():
    scene = yard()
    house = scene.create("House", gr.Solid(size=(8, 3, 8)), position=(0, 1.5, 0))
    house.create("Room", gr.Solid(size=(7.4, 3, 7.4), operation="subtract"), position=(0, -0.3, 0))
    assert scene.find_path((0, 0, -8), (0, 0, 0)) is None
    house.create("Door", gr.Solid(size=(1, 2.2, 1), operation="subtract"), position=(2, -0.5, -4))
    walk = samples(scene.find_path((0, 0, -8), (0, 0, 0)))
    assert np.abs(walk[np.abs(walk[:, 2] + 3.85) < 0.15, 0] - 2).max() <= 0.5 - RADIUS + 1e-6
    assert scene.find_path((0, 0, 0), (0, 3, 0)) is None
    scene.create("Stairs", gr.Solid(shape="stairs", size=(1.5, 3, 5)), position=(0, 1.5, 6.5))
    walk = samples(scene.find_path((0, 0, 0), (0, 3, 0)))
    assert np.allclose(walk[[0, -1]], [(0, 0, 0), (0, 3, 0)], atol=0.01)
    assert walk[:, 2].min() < -4
    climbing = walk[(walk[:, 1] > 0.7) & (walk[:, 1] < 2.9)]
    assert np.abs(climbing[:, 0]).max() <= 0.75 - RADIUS + 1e-6
    assert np.abs(climbing[:, 1] - (9 - climbing[:, 2]) * 0.6).max() < 0.3
    for size in ({"radius": 0.55}, {"height": 2.3}):
        assert scene.find_path((0, 0, -8), (0, 0, 0), nav_mesh=gr.NavMesh(**size)) is None


def test_paths_lie_on_a_landscape_and_avoid_steep_ground_and_swept_walls():
    yard()
    scene, across = gr.Scene(), np.arange(33) - 16.0
    land = scene.create("Land").add(gr.Landscape(resolution=33, spacing=1))
    land.set_heights(hills := np.sin(across / 3) * np.ones((33, 1)))
    path = scene.find_path((-9, 0, 0), (9, 0, 0))
    assert np.abs((walk := samples(path))[:, 1] - np.interp(walk[:, 0], across, hills[0])).max() < 0.08
    builds = tiles_of(scene).builds
    hills[:2, :2] = 5
    land.set_heights(hills)
    assert scene.find_path((-9, 0, 0), (9, 0, 0)) == path
    assert tiles_of(scene).builds == builds
    hills[12:21, 16] = 4
    land.set_heights(hills)
    assert np.abs(samples(scene.find_path((-9, 0, 0), (9, 0, 0)))[:, 2]).max() > 4.3
    scene.create(None, gr.Spline(points=[(4, 0, -17), (4, 0, 17)], follow_ground=True), gr.SplineSweep(profile="wall"))
    assert scene.find_path((-9, 0, 0), (9, 0, 0)) is None
    assert 3 < scene.find_path((-9, 0, 0), (9, 0, 0), partial=True)[-1].x < 4 - RADIUS


@pytest.mark.parametrize(
    ("height", "slope", "is_way"), [(0.3, 0, True), (0.35, 0, False), (0, 44, True), (0, 47, False)]
)
def test_steps_and_slopes_have_their_limits(height, slope, is_way):
    scene = yard(12)
    scene.create(
        None, gr.Collider3D(size=(8, 2, 4), center=(4, -1, 0)), position=(0, height, 0), rotation=(0, 0, slope)
    )
    assert (scene.find_path((-3, 0, 0), (3, height + 3 * np.tan(np.radians(slope)), 0)) is not None) == is_way


def test_a_door_rebuilds_only_its_own_tiles_and_history_leaves_no_trace():
    scene = yard(40)
    door, ends = wall_with_door(scene), ((-15, 0, -15), (15, 0, 12))
    assert scene.find_path(*ends) is None
    closed, builds = scene.snapshot(), tiles_of(scene).builds
    assert builds > 25
    door.position = (0, 5, 0)
    path = scene.find_path(*ends)
    assert path == pickle.loads(pickle.dumps(scene)).find_path(*ends)
    door.position, builds = (0, 6, 0), tiles_of(scene).builds
    assert scene.find_path(*ends) == path
    assert tiles_of(scene).builds == builds + 4
    scene.restore(closed)
    assert scene.find_path(*ends) is None
    door.active = False
    assert scene.find_path(*ends) == path
    door.active = True
    assert scene.find_path(*ends) is None
    door.destroy()
    assert scene.find_path(*ends) == path


def test_bad_input_is_named_and_far_points_have_no_path():
    scene = yard(8)
    assert scene.find_path((0, 0, 0), (30, 0, 0)) is scene.find_path((1e300, 0, 0), (0, 0, 0)) is None
    assert gr.Scene().find_path((0, 0, 0), (1, 0, 0)) is None
    with pytest.raises(gr.GreenroomError, match="start"):
        scene.find_path((0, 0), (1, 0, 0))
    with pytest.raises(gr.GreenroomError, match="nav_mesh"):
        scene.find_path((0, 0, 0), (1, 0, 0), nav_mesh=scene["Floor"])


def test_kernels_give_the_same_bits_as_python(monkeypatch):
    def run(scene):
        scene.root.add(gr.NavMesh(cell_size=0.25))
        scene["Floor"].position = (8, -0.5, 8)
        block(scene, 8, 8, 2, 0.5, turn=30)
        agents = [scene.create(None, gr.NavAgent(), position=(8, 0, z)) for z in (6, 10)]
        for one, other in (agents, agents[::-1]):
            one.get(gr.NavAgent).go_to(other)
        for _ in range(40):
            scene.step(0.05)
        return scene.find_path((8, 0, 6), (8, 0, 10)), [tuple(each.position) for each in agents]

    compiled, other = run(yard(7)), yard(7)
    monkeypatch.setattr(type(KERNELS[0]), "__call__", lambda self, _, *arguments: self.interpreted(*arguments))
    assert run(other) == compiled

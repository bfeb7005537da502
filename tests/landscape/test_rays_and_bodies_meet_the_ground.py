import numpy as np
import pytest
from pyglm import glm

import greenroom as gr
from support.ground import ground, hills


def test_a_ray_stops_where_a_march_along_it_first_goes_under_the_ground():
    land = ground(hills, resolution=257, place={"position": (5, -3, 9), "rotation": (0, 40, 0), "scale": (1, 2, 1.5)})
    scene, rng, hits = land.object.scene, np.random.default_rng(3), 0
    for _ in range(12):
        origin = glm.dvec3(rng.uniform(-40, 40), 9, rng.uniform(-40, 40))
        way = glm.normalize(glm.dvec3(rng.normal(), -rng.uniform(0.1, 0.5), rng.normal()))
        if hit := scene.raycast(origin, way):
            hits += 1
            assert hit.collider is land and hit.normal.y > 0
            assert hit.point.y == pytest.approx(land.height_at(hit.point.x, hit.point.z), abs=1e-5)
        for far in np.linspace(0, hit.distance - 0.01 if hit else 300, 40):
            x, y, z = origin + way * far
            assert (height := land.height_at(x, z)) is None or y > height
    assert hits >= 9


def test_a_ray_meets_a_flat_ground_on_a_point_and_sees_a_stroke_at_once():
    land = ground()
    scene = land.object.scene
    assert scene.raycast((4, 10, 4), (0, -1, 0)).distance == pytest.approx(10)
    land.sculpt("raise", (4, 4), 5, 3)
    assert scene.raycast((4, 10, 4), (0, -1, 0)).distance == pytest.approx(7)
    assert scene.raycast((40, 10, 4), (0, -1, 0)) is None


def walker(land, x):
    parts = gr.Collider3D(shape="capsule", radius=0.3, height=1.8, center=(0, 0.9, 0)), gr.Body()
    return land.object.scene.create("Walker", *parts, position=(x, land.height_at(x, 0.3) + 0.1, 0.3))


def test_a_body_walks_over_hills_at_full_speed_without_leaving_them():
    land = ground(hills)
    obj = walker(land, -15)
    body = obj.get(gr.Body)
    for step in range(150):
        body.velocity.x = 10
        obj.scene.step()
        if step > 15:
            assert body.floor is land.object
            assert obj.position.y == pytest.approx(land.height_at(obj.position.x, obj.position.z), abs=0.04)
    assert obj.position.x == pytest.approx(10, abs=0.1)


def test_a_cliff_stops_a_body_and_a_pit_dug_under_it_drops_it():
    land = ground(lambda x, z: np.maximum(x - 2, 0) * 3)
    obj = walker(land, 0)
    for _ in range(40):
        obj.get(gr.Body).velocity.x = 5
        obj.scene.step()
    assert obj.position.x < 2.1 and obj.position.y < 0.35
    obj.get(gr.Body).velocity.x = 0
    land.sculpt("flatten", obj.position, 6, height=-1, hardness=1)
    for _ in range(45):
        obj.scene.step()
    assert obj.position.y == pytest.approx(-1, abs=0.01)


def test_a_body_stays_on_ground_that_is_raised_under_it():
    land = ground()
    obj = walker(land, 0)
    for _ in range(30):
        land.sculpt("raise", (0, 0), 8, 0.1, hardness=0.5)
        obj.scene.step()
    assert obj.position.y == pytest.approx(3, abs=0.02)

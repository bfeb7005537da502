import numpy as np
import pytest

import greenroom as gr

DOWN = (0, -1, 0)


def numbers(hit):
    return pytest.approx((hit.distance, *hit.point, *hit.normal), abs=1e-5)


def ground(scene, kind):
    """Level at a height of 0 around the origin."""
    if kind == "landscape":
        return scene.create(None, gr.Landscape())
    if kind == "tiles":
        layer = scene.create(None, gr.TileMap())
        layer.get(gr.TileMap).fill(-9, -1, 18, 1, 1)
        return layer
    place = {"position": (0, -0.5, 0), "scale": (9, 1, 9)}
    if kind in ("rectangle", "polygon"):
        return scene.create(None, gr.Collider2D(shape=kind, points=[(-1, 0.5), (0, -1), (1, 0.5)]), **place)
    return scene.create(None, gr.Collider3D(shape=kind, height=1), gr.MeshRenderer(), **place)


@pytest.mark.parametrize("kind", ["box", "cylinder", "convex", "mesh", "landscape", "rectangle", "polygon", "tiles"])
def test_every_shape_lands_on_every_kind_of_ground(kind):
    scene = gr.Scene()
    floor, flat = ground(scene, kind), kind in ("rectangle", "polygon", "tiles")
    count, turn = (2, 45) if flat else (3, (0, 0, 45))
    origin, way, cube = (0.3, 5, 0)[:count], DOWN[:count], (1, 1, 1)[:count]
    ball = scene.sphere_cast(origin, 0.5, way)
    assert ball.object is floor
    assert numbers(ball) == (4.5, 0.3, 0, 0, 0, 1, 0)
    assert numbers(scene.capsule_cast(origin, 0.5, 3, way)) == (3.5, 0.3, 0, 0, 0, 1, 0)
    leaning = scene.capsule_cast(origin, 0.5, 3, way, rotation=turn)
    assert numbers(leaning) == (4.5 - 0.5**0.5, 0.3 + 0.5**0.5, 0, 0, 0, 1, 0)
    on_edge = scene.box_cast(origin, cube, way, rotation=turn)
    assert (on_edge.distance, on_edge.point.x, on_edge.point.y) == pytest.approx((5 - 0.5**0.5, 0.3, 0), abs=1e-5)
    assert abs(on_edge.point.z) <= 0.5
    assert numbers(scene.sphere_cast((-3, 2.5, 0)[:count], 0.5, (2, -1, 0)[:count])) == (20**0.5, 1, 0, 0, 0, 1, 0)
    assert scene.sphere_cast(origin, 0.5, way, 4.49) is None
    assert scene.sphere_cast(origin, 0.5, (0, 1, 0)[:count]) is None
    assert scene.box_cast((-3, 0.5, 0)[:count], cube, (1, 0, 0)[:count]) is None


@pytest.mark.parametrize("shape", ["sphere", "capsule", "circle"])
def test_round_things_meet_on_the_line_between_their_centres(shape):
    scene, count = gr.Scene(), 2 if shape == "circle" else 3
    scene.create(None, gr.Collider2D(shape=shape, radius=3) if count == 2 else gr.Collider3D(shape=shape, radius=3))
    assert numbers(scene.sphere_cast((-10, 3, 0)[:count], 2, (1, 0, 0)[:count])) == (6, -2.4, 1.8, 0, -0.8, 0.6, 0)
    side = scene.box_cast((-10, 0.3, 0)[:count], (2, 2, 2)[:count], (1, 0, 0)[:count])
    assert (side.distance, *side.point) == pytest.approx((6, -3, 0, 0), abs=5e-3)


def test_the_point_of_a_box_that_overhangs_is_on_both():
    scene = gr.Scene()
    scene.create(None, gr.Collider3D())
    hit = scene.box_cast((1.4, 5, 1.3), (2, 2, 2), DOWN)
    assert 0.4 <= hit.point.x <= 0.5 and 0.3 <= hit.point.z <= 0.5
    assert (hit.distance, hit.point.y) == pytest.approx((3.5, 0.5), abs=1e-5)


def test_a_cast_stops_just_before_an_overlap_begins():
    random, scene, hits = np.random.default_rng(3), gr.Scene(), 0
    for shape in ("box", "sphere", "capsule", "cylinder", "convex", "mesh") * 2:
        pose = {"position": random.uniform(-3, 3, 3), "rotation": random.uniform(0, 360, 3)}
        scene.create(None, gr.Collider3D(shape=shape, mesh="builtin:cone"), **pose)
    for _ in range(30):
        origin, size, turn = random.normal(size=3), random.uniform(0.2, 1, 3), random.uniform(0, 360, 3)
        origin *= 9 / np.linalg.norm(origin)
        way = random.uniform(-2, 2, 3) - origin
        way /= np.linalg.norm(way)
        hit = scene.box_cast(origin, size, way, rotation=turn)
        assert not any(
            scene.overlap_box(origin + way * each, size, turn)
            for each in np.linspace(0, hit.distance - 1e-4 if hit else 18, 8)
        )
        if hit:
            hits += 1
            assert scene.overlap_box(origin + way * (hit.distance + 1e-4), size, turn) == [hit.object]
            assert scene.overlap_sphere(hit.point, 1e-4) == [hit.object]
    assert hits > 10


def test_casts_choose_colliders_as_rays_do_and_pass_out_of_their_start():
    scene = gr.Scene()
    scene.create("Own", gr.Collider3D())
    zone = scene.create("Zone", gr.Collider3D(solid=False), position=(2, 0, 0))
    crate = scene.create("Crate", gr.Collider3D(), position=(4, 0, 0))
    wall = scene.create("Wall", gr.Collider3D(group="level"), position=(6, 0, 0))
    choices = [{}, {"solid_only": True}, {"ignore": [zone, crate]}, {"groups": "level"}]
    assert [scene.sphere_cast((0, 0, 0), 0.3, (1, 0, 0), **each).object for each in choices] == [
        zone,
        crate,
        wall,
        wall,
    ]
    assert scene.sphere_cast((0, 0), 0.3, (1, 0)) is None
    for radius, way, words in ((-1, DOWN, "radius"), (1, (0, 0, 0), "cannot be zero"), (1, (1, 0), "direction")):
        with pytest.raises(gr.GreenroomError, match=words):
            scene.sphere_cast((0, 0, 0), radius, way)

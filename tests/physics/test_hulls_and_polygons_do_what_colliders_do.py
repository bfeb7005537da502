import pickle

import numpy as np
import pytest

import greenroom as gr
from greenroom.engine import engine_of
from greenroom.features.physics import hull_pool
from greenroom.features.physics.collisions import Collisions
from support.local_shapes import local_shape
from support.runs import run_steps

CUP = [(-2, 0), (2, 0), (2, 3), (1, 3), (1, 1), (-1, 1), (-1, 3), (-2, 3)]
WEDGE = [(x, y, z) for x, y in ((0, 0), (4, 0), (4, 2)) for z in (-2, 2)]


class Ear(gr.Script):
    heard: int = 0

    def on_collision_enter(self, hit):
        self.heard += 1


def shape_of(collider):
    return local_shape(engine_of(collider.scene).simulation.system(Collisions).space, collider)


def area(piece):
    (x, y), (u, v) = piece.T, np.roll(piece, -1, axis=0).T
    return (x @ v - y @ u) / 2


def is_inside(point, outline):
    (x, y), crossings = point, 0
    for (ax, ay), (bx, by) in zip(outline, np.roll(outline, -1, axis=0), strict=True):
        crossings += (ay > y) != (by > y) and x < ax + (y - ay) / (by - ay) * (bx - ax)
    return crossings % 2 == 1


@pytest.mark.parametrize("seed", range(6))
def test_a_concave_polygon_holds_the_points_that_a_crossing_count_says(seed):
    random = np.random.default_rng(seed)
    angles = np.linspace(0, 2 * np.pi, 14, endpoint=False)[:: 1 if seed % 2 else -1]
    outline = np.stack([np.cos(angles), np.sin(angles)], axis=1) * random.uniform(0.3, 2, (14, 1)) + (0.5, 0)
    scene = gr.Scene()
    star = scene.create(None, gr.Collider2D(shape="polygon", points=outline), rotation=(0, 0, 30), scale=(-2, 1, 1))
    matrix = np.array(star.world_matrix)[:2, :2]
    for point in random.uniform(-1.5, 2, (40, 2)):
        assert bool(scene.overlap_sphere(matrix @ point, 0)) == is_inside(point, outline)
    pieces = shape_of(star.get(gr.Collider2D)).pieces
    assert min(map(area, pieces)) > 0
    assert sum(map(area, pieces)) == pytest.approx(abs(area(outline)))
    # The cuts between the pieces are inside too.
    for a, b in (side for piece in pieces for side in zip(piece, np.roll(piece, -1, axis=0), strict=True)):
        if is_inside((a + b) / 2 + 1e-6 * np.array([b[1] - a[1], a[0] - b[0]]), outline):
            assert scene.overlap_sphere(matrix @ (a + b) / 2, 0) == [star]


def test_rays_and_bodies_reach_the_bottom_of_a_cup_and_stop_at_its_wall():
    scene = gr.Scene()
    cup = scene.create("Cup", gr.Collider2D(shape="polygon", points=CUP))
    hit = scene.raycast((0, 9), (0, -1))
    assert (*hit.point, *hit.normal) == pytest.approx((0, 1, 0, 0, 1, 0))
    assert scene.raycast((0, 2), (1, 0)).distance == pytest.approx(1)
    box = scene.create(None, gr.Collider2D(size=(0.5, 0.5)), gr.Body(), position=(-0.5, 3, 0))
    run_steps(scene, 50)
    box.get(gr.Body).velocity.x = 3
    run_steps(scene, 40)
    assert tuple(box.position) == pytest.approx((0.75, 1.25, 0), abs=1e-3)
    assert box.get(gr.Collider2D).touching == [cup]


def test_a_concave_body_comes_down_over_a_post():
    scene = gr.Scene()
    scene.create(None, gr.Collider2D(size=(1, 10)), position=(0, -5, 0))
    cap = scene.create(None, gr.Collider2D(shape="polygon", points=CUP), gr.Body(), position=(0, 4, 0))
    cap.rotation.z = 180
    run_steps(scene, 70)
    assert cap.position.y == pytest.approx(1, abs=1e-3)
    assert cap.get(gr.Body).on_floor


@pytest.mark.parametrize("shape", ["capsule", "box", "cylinder"])
def test_a_body_walks_up_a_convex_ramp(shape):
    scene = gr.Scene()
    scene.create(None, gr.Collider3D(size=(40, 1, 40)), position=(0, -0.5, 0))
    scene.create(None, gr.Collider3D(shape="convex", points=WEDGE))
    walker = scene.create(None, gr.Collider3D(shape=shape, size=(1, 2, 1)), gr.Body(), position=(-1, 1, 0))
    walker.get(gr.Body).velocity.x = 4
    run_steps(scene, 45)
    above = 0.5 + 0.5 * 1.25**0.5 if shape == "capsule" else 1.25
    assert tuple(walker.position) == pytest.approx((2, 1 + above, 0), abs=2e-3)
    assert tuple(walker.get(gr.Body).floor_normal) == pytest.approx(np.array([-1, 2, 0]) / 5**0.5, abs=1e-4)


@pytest.mark.parametrize("shape", ["convex", "cylinder", "polygon"])
@pytest.mark.parametrize("fast", [True, False])
def test_a_fast_one_notices_a_thin_wall(shape, fast):
    scene, kind = gr.Scene(), gr.Collider2D if shape == "polygon" else gr.Collider3D
    scene.create(None, kind(), scale=(0.01, 9, 9))
    points = {"points": CUP} if shape == "polygon" else {}
    shot = scene.create(None, kind(shape=shape, fast=fast, **points), gr.MeshRenderer(), Ear(), position=(-9, 0, 0))
    scene.step()
    shot.position.x = 9
    scene.step()
    assert shot.get(Ear).heard == fast


def test_a_convex_shape_wraps_the_meshes_below_and_follows_them():
    scene = gr.Scene()
    pair = scene.create(None, gr.Collider3D(shape="convex"))
    assert "hull of a mesh" in str(scene.problems[0])
    pair.create(None, gr.MeshRenderer(), position=(-2, 0, 0))
    right = pair.create(None, gr.MeshRenderer(), position=(2, 0, 0))
    assert scene.raycast((0, 9, 0), (0, -1, 0)).point.y == pytest.approx(0.5)
    right.position.y = 2
    assert scene.raycast((-0.5, 9, 0), (0, -1, 0)).point.y == pytest.approx(1.5)
    assert scene.overlap_sphere((0, 1, 0), 0) == [pair]
    assert len(shape_of(pair.get(gr.Collider3D)).pieces[0]) == 12


def test_a_hull_of_many_corners_keeps_its_size():
    points = np.random.default_rng(0).normal(size=(3000, 3))
    points /= np.linalg.norm(points, axis=1, keepdims=True)
    scene = gr.Scene()
    ball = scene.create(None, gr.Collider3D(shape="convex", points=points))
    assert 100 < len(shape_of(ball.get(gr.Collider3D)).pieces[0]) <= 128
    assert all(2 - 1e-9 < scene.raycast(way * 3, -way).distance < 2.05 for way in points[:30])


@pytest.mark.parametrize("points", [[(0, 0, 0)], [(-1, -1, -1), (1, 1, 1)], [(1, 1, 0), (-1, -1, 1), (-1, -1, -1)]])
def test_a_hull_with_no_volume_still_collides(points):
    scene = gr.Scene()
    flat = scene.create(None, gr.Collider3D(shape="convex", points=points))
    assert scene.overlap_box((0, 0, 0), (0.1, 0.1, 0.1)) == [flat]
    assert scene.overlap_box((0.5, -0.5, 0), (0.1, 0.1, 0.1)) == []


def test_an_outline_that_crosses_itself_is_filled_and_one_without_area_is_a_problem():
    scene = gr.Scene()
    bow = scene.create(None, gr.Collider2D(shape="polygon", points=[(-1, -1), (1, 1), (1, -1), (-1, 1)]))
    assert [bool(scene.overlap_sphere(at, 0)) for at in ((-0.5, 0), (0.5, 0), (0, 0.5))] == [True, True, False]
    for points, words in (([], "no area"), ([(0, 0), (1, 1), (2, 2)], "no area"), ([(0, 0)] * 1025, "limit is 1,024")):
        bow.get(gr.Collider2D).points = points
        assert words in str(scene.problems[0])
        assert scene.overlap_sphere((0, 0), 9) == []


def test_a_polygon_that_keeps_changing_does_not_pile_up(monkeypatch):
    monkeypatch.setattr(hull_pool, "_SPARE", 100)
    scene = gr.Scene()
    growing = scene.create(None, gr.Collider2D(shape="polygon")).get(gr.Collider2D)
    scene.create(None, gr.Collider2D(shape="polygon", points=CUP), position=(9, 0, 0))
    for step in range(1, 120):
        growing.points = [(-1, 0), (1, 0), (step / 200, 1)]
        assert scene.raycast((step / 200, 5), (0, -1)).distance == pytest.approx(4, abs=1e-6)
        assert scene.raycast((9, 5), (0, -1)).distance == pytest.approx(4)
    assert len(engine_of(scene).simulation.system(Collisions).space.hulls.numbers) < 3000


def test_a_run_among_hulls_in_nested_prefabs_goes_on_alike_after_a_restore_and_a_pickle(tmp_path):
    ramp = gr.Scene()
    ramp.create(None, gr.Collider3D(shape="convex", points=WEDGE, one_way=True))
    ramp.create(None, gr.Collider3D(shape="convex"), gr.MeshRenderer(), position=(0, -0.5, 0), scale=(30, 1, 30))
    ramp.save(tmp_path / "ramp.scene.json")
    (outer := gr.Scene()).instantiate(tmp_path / "ramp.scene.json")
    outer.save(tmp_path / "outer.scene.json")
    (scene := gr.Scene()).instantiate(tmp_path / "outer.scene.json")
    scene.create("Can", gr.Collider3D(shape="cylinder"), gr.Body(velocity=(4, 0, 0.3)), position=(-1, 1, 0))
    run_steps(scene, 10)
    snapshot, copy = scene.snapshot(), pickle.loads(pickle.dumps(scene))
    run_steps(scene, 20)
    end = tuple(scene["Can"].position)
    assert end[1] == pytest.approx(1.75, abs=0.01)
    scene.create(None, gr.Collider2D(shape="polygon", points=CUP)).get(gr.Collider2D).touching  # noqa: B018
    scene.restore(snapshot)
    for each in (scene, copy):
        run_steps(each, 20)
        assert tuple(each["Can"].position) == end


def test_one_branch_reshapes_a_polygon_while_another_makes_it_one_way(tmp_path, cli):
    (scene := gr.Scene()).create("Cup", gr.Collider2D(shape="polygon"))
    scene.save(base := tmp_path / "base.scene.json")
    for name, value in (("points", CUP), ("one_way", True)):
        setattr((branch := gr.Scene.load(base))["Cup"].get(gr.Collider2D), name, value)
        branch.save(tmp_path / f"{name}.scene.json")
    ours = tmp_path / "points.scene.json"
    assert cli("merge", base, ours, tmp_path / "one_way.scene.json").code == 0
    merged = gr.Scene.load(ours)["Cup"].get(gr.Collider2D)
    assert (list(map(tuple, merged.points)), merged.one_way) == (CUP, True)

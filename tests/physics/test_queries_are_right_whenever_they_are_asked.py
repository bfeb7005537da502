from math import dist, inf, sqrt
from random import Random

import numpy as np
import pytest
from pyglm import glm

import greenroom as gr
from greenroom.features.physics.collisions import Collisions
from support.surfaces import Hills, Tiles


def test_a_ray_gives_the_nearest_hit_and_can_choose():
    scene = gr.Scene()
    player = scene.create("Player", gr.Collider3D())
    player.create("Gun", gr.Collider3D(shape="sphere", radius=0.1), position=(1, 0, 0))
    scene.create("Mist", gr.Collider3D(solid=False), position=(3, 0, 0))
    wall = scene.create("Wall", gr.Collider3D(group="level", collides_with=[]), position=(6, 0, 0), scale=(2, 9, 9))
    scene.create("Sprite", gr.Collider2D(), position=(8, 0, 0))

    def names(distance=inf, **choice):
        hits = scene.raycast_all((0, 0, 0), (2, 0, 0), distance, **choice)
        assert scene.raycast((0, 0, 0), (2, 0, 0), distance, **choice) == (hits[0] if hits else None)
        return [hit.object.name for hit in hits]

    assert names() == ["Gun", "Mist", "Wall"]
    assert names(ignore=player) == ["Mist", "Wall"]
    assert names(ignore=[player, wall]) == ["Mist"]
    assert names(solid_only=True) == ["Gun", "Wall"]
    assert names(groups="level") == names(groups={"level", "unused"}) == ["Wall"]
    assert names(4.9, groups="level") == names(0) == names(groups=[]) == []
    hit = scene.raycast((0, 1, 0), (1, 0, 0))
    assert (hit.collider, hit.normal) == (wall.get(gr.Collider3D), glm.dvec3(-1, 0, 0))
    assert (*hit.point, hit.distance) == pytest.approx((5, 1, 0, 5))
    assert scene.raycast((0, 0), (1, 0)).object.name == "Sprite"


def test_overlaps_follow_their_shape():
    scene = gr.Scene()
    ball = scene.create("Ball", gr.Collider3D(shape="sphere", radius=0.2), position=(2, 2, 0))
    disc = scene.create("Disc", gr.Collider2D(shape="circle", radius=0.2), position=(2, 2, 7))
    assert scene.overlap_sphere((0, 0, 0), sqrt(8) - 0.19) == scene.overlap_sphere((2, 2.1, 0), 0) == [ball]
    assert scene.overlap_sphere((0, 0, 0), sqrt(8) - 0.21) == []
    assert scene.overlap_box((0, 0, 0), (6, 0.1, 0.1), (0, 0, 45)) == [ball]
    assert scene.overlap_box((0, 0), (6, 0.1), 45) == scene.overlap_sphere((2, 2), 1) == [disc]
    assert scene.overlap_box((0, 0), (6, 0.1), -45) == scene.overlap_box((0, 0), (6, 0.1)) == []


@pytest.mark.parametrize(
    ("ask", "words"),
    [
        (lambda scene: scene.raycast((0, 0, 0), (0, 0, 0)), "cannot be zero"),
        (lambda scene: scene.raycast((0, 0), (1, 0, 0)), "direction takes 2 numbers"),
        (lambda scene: scene.raycast(5, (1, 0, 0)), "origin takes three numbers"),
        (lambda scene: scene.raycast((0, 0, np.nan), (1, 0, 0)), "finite"),
        (lambda scene: scene.raycast((0, 0, 0), (1, 0, 0), -1), "at least 0"),
        (lambda scene: scene.raycast((0, 0, 0), (1, 0, 0), group="a"), "Did you mean 'groups'"),
        (lambda scene: scene.overlap_sphere((0, 0, 0), 1, ignore="Player"), "ignore takes a GameObject"),
        (lambda scene: scene.overlap_box((0, 0, 0), (1, -1, 1)), "size must be at least 0"),
    ],
)
def test_a_bad_question_is_refused_with_its_cause(ask, words):
    with pytest.raises(gr.GreenroomError, match=words):
        ask(gr.Scene())


def test_answers_match_brute_force_as_colliders_come_go_move_and_lie_still():
    scene, random = gr.Scene(), Random(3)

    def place():
        return [random.uniform(0, 12) for _ in range(3)]

    balls = [scene.create(None, gr.Collider3D(shape="sphere"), position=place()) for _ in range(150)]
    for index in range(120):
        random.choice(balls).position = place()
        balls.pop(random.randrange(len(balls))).destroy()
        balls.append(scene.create(None, gr.Collider3D(shape="sphere"), position=place()))
        if index % 3 == 0:
            scene.step()
        centre = place()
        assert set(scene.overlap_sphere(centre, 2)) == {ball for ball in balls if dist(ball.position, centre) < 2.5}
        ahead = {ball for ball in balls if dist(ball.position.yz, centre[1:]) < 0.5}
        assert {hit.object for hit in scene.raycast_all((-1, *centre[1:]), (1, 0, 0))} == ahead


def test_the_editor_can_ask_without_a_step_or_a_script():
    class Loud(gr.Script):
        def on_collision_enter(self, hit):
            raise AssertionError

    scene = gr.Scene()
    scene.create("Pill", gr.Collider3D(shape="capsule", center=(0, 1, 0)), Loud(), scale=(2, 3, 1), rotation=(0, 0, 90))
    box = scene.create("Box", gr.Collider3D(), position=(-5, 0, 0))
    scene.create("Far", gr.Collider3D(), position=(9, 0, 0))
    collisions = scene._simulation.system(Collisions)
    assert collisions.touching(gr.Collider3D).tolist() == [True, True, False]
    assert collisions.world_shapes(gr.Collider3D)[0] == pytest.approx([-3, 0, 0, 0, 0, 0, -2, 0, 0, 0, 0, 0, 1])
    box.destroy()
    assert not collisions.touching(gr.Collider3D).any()
    assert collisions.touching(gr.Collider2D).shape == (0,)


def test_a_height_field_is_asked_only_for_what_is_near():
    scene = gr.Scene()
    land = scene.create("Land", Hills(height=2, group="ground"), position=(0, 10, 0), scale=(2, 1, 2))
    hills = land.get(Hills)
    for x, z in ((6, 0), (-1500, 1998)):
        hit = scene.raycast((x, 99, z), (0, -1, 0), groups="ground")
        assert (hit.collider, hit.point.y) == (hills, pytest.approx(10 + hills.level(x / 2, z / 2)))
        assert hit.normal.y > 0.9
    assert scene.raycast((0, 11, 0), (1, 0, 0)).point.x == pytest.approx(4.2, abs=0.1)
    assert scene.raycast((2049, 99, 0), (0, -1, 0)) is None
    everything = scene.create("Sky", gr.Collider3D(size=(5000, 50, 5000), solid=False))
    ball = scene.create("Ball", gr.Collider3D(shape="sphere"), position=(0, 10.4, 0))
    assert hills.touching == [everything, ball]
    assert hills.given < 1500
    hills.height, ball.position = 0, (0, 10.6, 0)
    assert scene.overlap_sphere((0, 10, 0), 0.3) == [everything, ball, land]
    assert hills.touching == [everything]
    hills.enabled = False
    assert scene.raycast((9, 20, 0), (0, -1, 0)) is None


@pytest.mark.parametrize(
    ("outline", "top"),
    [
        (((0, 0), (1, 0), (1, 1), (0, 1)), 1),
        (((0.5, 0), (1, 0.25), (1, 0.75), (0.5, 1), (0, 0.75), (0, 0.25)), 0.875),
        (((0, 0), (1, 0), (1, 1)), 0.25),
        (((0, 0), (1, 0), (1, 1), (0, 0.5)), 0.625),
    ],
)
def test_tiles_of_any_convex_outline_are_met_by_rays_and_send_events(outline, top):
    heard = []

    class Ear(gr.Script):
        def on_collision_enter(self, hit):
            heard.append(hit.depth)

        def on_collision_exit(self, hit):
            heard.append(hit.other.name)

    scene = gr.Scene()
    tiles = scene.create("Map", Tiles(), position=(100, 0, -4)).get(Tiles)
    tiles.outline = outline
    scene.create("Coin", gr.Collider2D(shape="circle", radius=0.1), Ear(), position=(103.25, top + 0.05, 0))
    scene.step()
    tiles.fill([(3, 0), (3, -70)])
    assert scene.raycast((103.25, 300), (0, -1), ignore=scene["Coin"]).point.y == pytest.approx(top)
    scene.step()
    tiles.fill([(3, -70)])
    scene.step()
    assert heard == [pytest.approx(0.06, abs=0.011), "Map"]
    assert scene.raycast((103.25, 0), (0, -1)).point.y == pytest.approx(top - 70)


def test_a_mesh_scaled_to_no_thickness_is_still_there_and_one_scaled_to_nothing_is_not():
    scene = gr.Scene()
    sheet = scene.create("Sheet", gr.MeshRenderer(), gr.Collider3D(shape="mesh"), scale=(9, 0, 9))
    assert scene.raycast((1, 2, 3), (0, -1, 0)).distance == pytest.approx(2)
    assert scene.overlap_sphere((1, 0.4, 3), 0.5) == [sheet]
    sheet.scale = 0, 0, 0
    assert scene.overlap_sphere((0, 0, 0), 1) == []

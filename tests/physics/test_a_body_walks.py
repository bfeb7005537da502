"""Every walker is 1 wide and 2 tall, and its origin is at its feet."""

from math import cos, radians, sin, tan
from random import Random

import pytest

import greenroom as gr
from support.surfaces import Hills, Tiles

NEAR = 1e-3


class Level:
    def __init__(self, kind):
        self.shape, _, self.meshes = kind.partition(" among ")
        self.scene, self.flat = gr.Scene(), kind in ("rectangle", "circle")

    def block(self, left, right, bottom, top, parent=None, **fields):
        if self.meshes:
            fields |= {"shape": "mesh", "mesh": "builtin:cube"}
        collider = (gr.Collider2D if self.flat else gr.Collider3D)(**fields)
        middle, size = ((left + right) / 2, (bottom + top) / 2, 0), (right - left, top - bottom, 20)
        return (parent or self.scene).create(None, collider, position=middle, scale=size)

    def floor(self):
        return self.block(-50, 50, -1, 0)

    def ramp(self, start, degrees):
        self.block(0, 40, -1, 0, self.scene.create(position=(start, 0, 0), rotation=(0, 0, degrees)))

    def walker(self, x=0.0, y=0.0, parent=None, **fields):
        middle = 0.5 if self.shape in ("sphere", "circle") else 1
        if self.flat:
            collider = gr.Collider2D(shape=self.shape, size=(1, 2), center=(0, middle))
        else:
            collider = gr.Collider3D(shape=self.shape, size=(1, 2, 1), center=(0, middle, 0))
        self.object = (parent or self.scene).create(None, collider, gr.Body(**fields), position=(x, y, 0))
        self.body = self.object.get(gr.Body)
        return self.object

    def run(self, steps, x=None, z=None, grounded=False):
        """The position after each step, with the velocity set before each as a player's script sets it."""
        path = []
        for _ in range(steps):
            if x is not None:
                self.body.velocity = x, self.body.velocity.y, z or 0
            self.scene.step()
            assert self.body.on_floor or not grounded, f"in the air at {self.object.position}"
            path.append(self.object.world_position)
        return path


@pytest.fixture(params=["capsule", "box", "capsule among meshes", "box among meshes", "rectangle", "circle"])
def level(request):
    return Level(request.param)


@pytest.mark.parametrize("start", [(3, 0), (40, -900), (0, 0), (-0.3, 0)])
def test_it_lands_and_then_never_moves(level, start):
    floor = level.floor()
    walker = level.walker(y=start[0], velocity=(0, start[1], 0))
    level.run(50)
    path = level.run(30, grounded=True)
    assert path == path[:1] * 30
    assert tuple(path[0]) == pytest.approx((0, 0, 0), abs=1e-9)
    assert (level.body.velocity, level.body.floor) == ((0, 0, 0), floor)
    assert floor.components[0].touching == [walker]
    floor.destroy()
    assert level.run(10)[-1].y < -0.1
    assert not level.body.on_floor


def test_a_jump_follows_its_parabola_and_a_ceiling_ends_it(level):
    level.floor()
    level.walker(gravity=10)
    level.run(2)
    level.body.velocity.y = 5
    heights = [point.y for point in level.run(62)]
    assert heights[:59] == pytest.approx([5 * step / 60 - 5 * (step / 60) ** 2 for step in range(1, 60)])
    assert level.body.on_floor
    level.block(-5, 5, 2.5, 3)
    level.body.velocity.y = 100
    assert level.run(1)[0].y == pytest.approx(1.5 if level.shape == "circle" else 0.5)
    assert (level.body.on_ceiling, level.body.velocity.y) == (True, 0)


@pytest.mark.parametrize("shape", ["capsule", "box", "sphere"])
def test_it_slides_along_a_wall_of_many_boxes_and_rests_in_a_corner(shape):
    level = Level(shape)
    level.floor()
    for z in range(-1, 6):
        level.scene.create(None, gr.Collider3D(size=(1, 4, 1)), position=(2, 2, z))
    level.scene.create(None, gr.Collider3D(size=(20, 4, 1)), position=(0, 2, 5), rotation=(0, -20, 0))
    level.walker()
    path = level.run(60, x=3, z=3, grounded=True)
    assert tuple(path[-1]) == pytest.approx((1, 0, 3), abs=NEAR)
    assert (level.body.on_wall, level.body.velocity) == (True, (0, 0, 3))
    path = level.run(60, x=3, z=3, grounded=True)
    assert tuple(path[-1]) == pytest.approx(tuple(path[-10]), abs=1e-6)
    assert path[-1].x == pytest.approx(1, abs=NEAR)


def test_it_catches_on_no_seam_even_in_a_passage_of_its_own_height(level):
    for x in range(-1, 9):
        level.block(x, x + 1, -1, 0)
        level.block(x, x + 1, 2, 3)
    level.walker(step_height=0)
    for step, point in enumerate(level.run(60, x=7, grounded=True), 1):
        assert tuple(point) == pytest.approx((7 * step / 60, 0, 0), abs=1e-6)


@pytest.mark.parametrize(("rise", "tread"), [(0.18, 0.25), (0.3, 0.6)])
@pytest.mark.parametrize("speed", [0.6, 5])
def test_it_climbs_stairs_and_keeps_to_them_on_the_way_down(level, rise, tread, speed):
    level.floor()
    for stair in range(3):
        level.block(0.6 + stair * tread, 20, stair * rise, (stair + 1) * rise)
    level.walker()
    level.run(1)
    steps = round((0.8 + 2 * tread) / speed * 60) + 2
    top = level.run(steps, x=speed, grounded=True)[-1]
    assert top.y == pytest.approx(3 * rise, abs=NEAR)
    assert top.x == pytest.approx(speed * steps / 60, abs=0.02)
    assert level.run(steps, x=-speed, grounded=True)[-1].y == pytest.approx(0, abs=NEAR)


@pytest.mark.parametrize("height", [0.32, 0.45, 3])
def test_a_ledge_above_its_step_height_is_a_wall(level, height):
    level.floor()
    level.block(1, 5, 0, height)
    level.walker()
    path = level.run(40, x=3, grounded=True)
    assert max(point.y for point in path) < NEAR
    assert 0.5 - NEAR < path[-1].x < 0.55
    assert level.body.on_wall


@pytest.mark.parametrize("degrees", [10, 45])
def test_it_walks_up_and_down_a_slope_and_stands_still_on_it(level, degrees):
    level.floor()
    level.ramp(1, degrees)
    level.walker()
    before, after = level.run(60, x=4, grounded=True)[-2:]
    assert after.x == pytest.approx(4, abs=NEAR)
    assert after.y - before.y == pytest.approx(4 / 60 * tan(radians(degrees)))
    assert tuple(level.body.floor_normal) == pytest.approx((-sin(radians(degrees)), cos(radians(degrees)), 0))
    assert level.run(20, x=0, grounded=True) == [after] * 20
    assert level.run(30, x=-10, grounded=True)[-1].y == pytest.approx(0, abs=NEAR)


@pytest.mark.parametrize("degrees", [50, 75])
def test_it_cannot_climb_a_steep_slope_and_slides_down_one(level, degrees):
    level.floor()
    level.ramp(1, degrees)
    level.walker()
    path = level.run(40, x=4, grounded=True)
    assert max(point.y for point in path) < NEAR
    assert tuple(path[-1]) == pytest.approx(tuple(path[-2]), abs=1e-6)
    level.object.position = 1, 2.5, 0
    assert level.run(80, x=0)[-1].y == pytest.approx(0, abs=NEAR)


def test_it_comes_to_rest_between_two_steep_sides(level):
    level.ramp(0, 60)
    level.block(-40, 0, -1, 0, level.scene.create(rotation=(0, 0, -60)))
    level.walker(x=0.2, y=2)
    level.run(60)
    path = level.run(10, grounded=True)
    assert tuple(path[-1]) == pytest.approx(tuple(path[0]), abs=1e-6)
    assert path[0].x == pytest.approx(0, abs=NEAR)


@pytest.mark.parametrize("way", [(0.2, 0, 0), (0, 0.7, 0), (0.1, -0.7, 0)])
@pytest.mark.parametrize("as_child", [False, True])
def test_it_rides_a_platform(level, way, as_child):
    platform = level.scene.create()
    level.block(-1, 1, -0.2, 0, platform)
    level.walker(parent=platform if as_child else None)
    level.run(2)
    for _ in range(20):
        platform.position += way
        assert tuple(level.run(1, grounded=True)[0]) == pytest.approx(tuple(platform.position), abs=1e-6)


def test_it_rides_a_turntable_and_another_body():
    level = Level("box")
    table = level.block(-5, 5, -1, 0)
    rider = level.walker(x=2, y=2)
    crate = level.walker(x=2)
    level.run(2)
    for _ in range(30):
        table.rotation.y += 3
        table.position.y += 0.05
        level.run(1, grounded=True)
    assert tuple(crate.position) == pytest.approx((0, 1.5, -2), abs=1e-6)
    assert tuple(rider.position) == pytest.approx((0, 3.5, -2), abs=1e-6)
    assert rider.get(gr.Body).floor is crate


def test_a_wall_pushes_it_and_wipes_it_off_a_platform(level):
    platform, wall = level.floor(), level.block(-3, -1, 0, 4)
    level.walker()
    for _ in range(20):
        wall.position.x += 0.1
        level.run(1, grounded=True)
    assert level.object.position.x == pytest.approx(1.5, abs=NEAR)
    for _ in range(20):
        platform.position.x -= 0.1
        level.run(1, grounded=True)
    assert tuple(level.object.position) == pytest.approx((1.5, 0, 0), abs=NEAR)


def test_bodies_stop_each_other_but_triggers_and_other_groups_stop_none(level):
    level.floor()
    level.block(1, 2, 0, 3, solid=False)
    level.block(2, 3, 0, 3, collides_with=["monsters"])
    other = level.walker(x=9, velocity=(-3, 0, 0))
    level.walker()
    end = level.run(90, x=5)[-1]
    assert end.x == pytest.approx(5, abs=0.1)
    assert other.position.x - end.x == pytest.approx(1, abs=NEAR)


def test_without_gravity_it_slides_in_any_direction_and_without_a_solid_collider_nothing_stops_it(level):
    level.block(-50, 50, 3, 4)
    ghost = level.scene.create(None, gr.Body(velocity=(0, 6, 0), gravity=0))
    level.walker(gravity=0, velocity=(3, 3, 0))
    assert tuple(level.run(60)[-1]) == pytest.approx((3, 2 if level.shape == "circle" else 1, 0), abs=NEAR)
    assert level.body.velocity == (3, 0, 0)
    assert ghost.position.y == pytest.approx(6)


def test_a_body_with_a_mesh_moves_as_the_box_around_it():
    level = Level("box")
    level.floor()
    cone = level.scene.create(None, gr.Collider3D(shape="mesh", mesh="builtin:cone"), gr.Body(), position=(0, 1, 0))
    for _ in range(30):
        level.scene.step()
    assert (cone.position.y, cone.get(gr.Body).on_floor) == (pytest.approx(0.5), True)


def test_its_colliders_may_be_on_children_and_its_parent_may_be_turned_and_scaled():
    level = Level("box")
    level.floor()
    level.block(3, 4, 0, 5)
    cart = level.scene.create(rotation=(0, 90, 0), scale=(2, 2, 2)).create(None, gr.Body(velocity=(3, 0, 0)))
    for z in (-0.5, 0.5):
        cart.create(None, gr.Collider3D(shape="sphere", radius=0.25), position=(0, -1, z))
    cart.position.y = 1.5
    for _ in range(60):
        level.scene.step()
    assert tuple(cart.world_position) == pytest.approx((1.5, 2.5, 0), abs=NEAR)


@pytest.mark.parametrize("shape", ["capsule", "box"])
@pytest.mark.parametrize("height", [0, 1.5])
def test_it_keeps_its_speed_over_triangles_even_after_starting_half_sunk(shape, height):
    level = Level(shape)
    hills = level.scene.create(None, Hills(height=height)).get(Hills)
    level.walker(y=-0.9)
    start = level.run(2)[-1]
    for step, point in enumerate(level.run(45, x=9, z=4, grounded=True), 1):
        assert (point.x - start.x, point.z - start.z) == pytest.approx((9 * step / 60, 4 * step / 60), abs=NEAR)
        assert -0.03 <= point.y - hills.level(point.x, point.z) <= height * 0.2 + 1e-6
    assert hills.given < 100 * 47


@pytest.mark.parametrize("shape", ["rectangle", "circle"])
def test_it_runs_over_tiles_and_falls_along_a_wall_of_them(shape):
    level = Level(shape)
    level.scene.create(None, Tiles().fill([(x, -1) for x in range(-1, 8)] + [(6, y) for y in range(9)]))
    level.walker(step_height=0)
    assert tuple(level.run(30, x=8, grounded=True)[-1]) == pytest.approx((4, 0, 0), abs=1e-6)
    level.object.position = 5.5, 5, 0
    assert tuple(level.run(62, x=8)[-1]) == pytest.approx((5.5, 0, 0), abs=1e-6)


@pytest.mark.parametrize("shape", ["capsule", "box", "circle"])
def test_a_wild_run_through_clutter_never_ends_a_step_inside_anything(shape):
    level, random = Level(shape), Random(shape)
    level.floor()
    for _ in range(25):
        holder = level.scene.create(
            position=(random.choice((-1, 1)) * random.uniform(2, 7), random.uniform(-1, 2), random.uniform(-4, 4)),
            rotation=[random.uniform(0, 90) * (axis == 2 or not level.flat) for axis in range(3)],
            scale=[random.uniform(0.3, 2) for _ in range(3)],
        )
        solids = ["rectangle", "circle"] if level.flat else ["box", "box", "sphere", "capsule", "mesh"]
        holder.add((gr.Collider2D if level.flat else gr.Collider3D)(shape=random.choice(solids)))
        holder.add(gr.MeshRenderer())

    class Feeler(gr.Script):
        deepest, touches = 0.0, 0

        def on_collision_enter(self, hit):
            self.deepest, self.touches = max(self.deepest, hit.depth), self.touches + 1

    Feeler.on_collision_stay = Feeler.on_collision_enter
    feeler = level.walker().add(Feeler())
    for _ in range(25):
        if level.body.on_floor:
            level.body.velocity.y = random.choice((0, 0, 6))
        home = level.object.position
        level.run(12, x=random.uniform(-14, 14) - home.x, z=0 if level.flat else random.uniform(-9, 9) - home.z)
    assert feeler.touches > 60
    assert feeler.deepest < NEAR


def test_a_save_keeps_where_a_body_took_an_object_of_a_prefab(tmp_path):
    source = gr.Scene()
    source.create("Crate", gr.Collider3D(), gr.Body())
    source.save(tmp_path / "crate.scene.json")
    scene = gr.Scene()
    scene.instantiate(tmp_path / "crate.scene.json")
    for _ in range(60):
        scene.step()
    scene.save(tmp_path / "slot.scene.json")
    crate = gr.Scene.load(scene.path)["crate"]["Crate"]
    assert (crate.position.y, crate.get(gr.Body).velocity.y) == pytest.approx((-9.81 / 2, -9.81))


def test_a_body_that_a_step_spawns_first_moves_in_the_next_so_that_its_whole_way_is_swept():
    scene, heard = gr.Scene(), []

    class Gun(gr.Script):
        def start(self):
            scene.create("Shot", gr.Collider3D(fast=True), gr.Body(gravity=0, velocity=(600, 0, 0)))

        def on_collision_enter(self, hit):
            heard.append(hit.other.name)

    scene.create("Target", gr.Collider3D(solid=False), Gun(), position=(5, 0, 0))
    scene.step()
    assert scene["Shot"].position.x == 0
    scene.step()
    assert (scene["Shot"].position.x, heard) == (pytest.approx(10), ["Shot"])


@pytest.mark.parametrize("velocity", [(3, 0, 0), (0, 3, 0), (0, -3, 0)])
def test_a_body_below_another_goes_with_it_and_is_not_in_its_way(level, velocity):
    lift = level.scene.create(None, gr.Body(gravity=0))
    level.block(-3, 3, -1, 0, lift)
    level.block(-1.5, -0.5, 0, 3, lift)
    level.walker(parent=lift)
    level.run(2)
    lift.get(gr.Body).velocity = velocity
    for step in range(1, 21):
        expected = [part * step / 60 for part in velocity]
        assert tuple(level.run(1, grounded=True)[0]) == pytest.approx(expected, abs=1e-6)
        assert tuple(lift.position) == pytest.approx(expected, abs=1e-6)


def test_it_meets_another_body_where_that_has_just_gone(level):
    cart = level.scene.create(None, gr.Body(gravity=0, velocity=(-30, 0, 0)))
    level.block(1.2, 2.2, -1, 3, cart)
    level.walker(gravity=0, velocity=(30, 0, 0))
    assert (level.run(1)[0].x, cart.position.x) == pytest.approx((0.2, -0.5), abs=NEAR)

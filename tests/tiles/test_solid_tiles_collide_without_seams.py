"""Bodies, rays and events against a TileMap, across the seams of tiles, of merged rectangles and of chunks."""

import numpy as np
import pytest

import greenroom as gr
from greenroom.scene.component_state import state_of

SHAPES = {
    "box": {"size": (0.8, 1)},
    "tile-sized box": {"size": (1, 1)},
    "circle": {"shape": "circle", "radius": 0.5},
}
LATTICES = [
    {},
    {"shape": "isometric"},
    {"shape": "hexagon", "stagger": "odd rows"},
    {"shape": "hexagon", "stagger": "even columns"},
    {"shape": "hexagon", "stagger": "even rows", "hex_side": 0},
]
any_lattice = pytest.mark.parametrize("fields", LATTICES)
any_shape = pytest.mark.parametrize("shape", SHAPES.values(), ids=SHAPES)


def level(**fields):
    scene = gr.Scene()
    return scene, scene.create("Map", gr.TileMap(**fields)).get(gr.TileMap)


def run(scene, body, steps, **velocity):
    for _ in range(steps):
        for axis, speed in velocity.items():
            setattr(body.velocity, axis, speed)
        scene.step()
        yield body.object.position


@any_shape
@pytest.mark.parametrize("speed", [18, -18])
def test_a_body_keeps_its_speed_and_height_along_a_floor(shape, speed):
    scene, tiles = level()
    tiles.fill(-10, -1, 20, 1, 1)
    for x in range(-10, 10, 3):
        tiles.fill(x, -3, 1, 2, 2)
    start = -speed / 6
    body = scene.create("Hero", gr.Collider2D(**shape), gr.Body(step_height=0), position=(start, 0.5, 0)).get(gr.Body)
    for step, position in enumerate(run(scene, body, 20, x=speed), 1):
        assert (position.x, position.y) == pytest.approx((start + speed * step / 60, 0.5), abs=0.005)
        assert body.on_floor and not body.on_wall
    assert body.floor is tiles.object


@any_shape
@pytest.mark.parametrize("speed", [12, -12])
def test_a_body_pressed_on_a_wall_slides_past_every_seam(shape, speed):
    scene, tiles = level()
    for y in range(-6, 6):
        # Rows of unequal length are never merged, so each is a piece of its own.
        tiles.fill(1, y, 1 + y % 2, 1, 1)
    body = scene.create("Hero", gr.Collider2D(**shape), gr.Body(), position=(0.5, -speed / 6, 0)).get(gr.Body)
    body.gravity = 1e-9
    for step, position in enumerate(run(scene, body, 20, x=5, y=speed), 1):
        assert position.y == pytest.approx(-speed / 6 + speed * step / 60, abs=0.005)
        assert not body.on_floor and not body.on_ceiling
    assert body.on_wall


def test_a_body_lands_on_a_moved_and_scaled_map_from_a_great_speed():
    scene, tiles = level(cell_size=(0.5, 0.25))
    tiles.object.position, tiles.object.scale = (100, 7, 3), (2, 2, 1)
    tiles.fill(-4, 1, 8, 1, 1)
    body = scene.create("Hero", gr.Collider2D(), gr.Body(velocity=(0, -900, 0)), position=(101, 40, 0)).get(gr.Body)
    *_, position = run(scene, body, 5)
    assert position.y == pytest.approx(7 + 2 * 0.25 * 2 + 0.5, abs=0.005) and body.on_floor


def test_a_resting_body_falls_when_its_tile_is_erased():
    scene, tiles = level()
    tiles.fill(-3, -1, 7, 1, 1)
    body = scene.create("Hero", gr.Collider2D(size=(0.8, 1)), gr.Body(), position=(0.5, 0.5, 0)).get(gr.Body)
    list(run(scene, body, 10))
    tiles.set_tile(0, -1, 0)
    *_, position = run(scene, body, 30)
    assert position.y < -0.5


@pytest.mark.parametrize(("collision", "distance"), [("all", 1), ("listed", 3), ("none", None)])
def test_collision_chooses_the_tiles_that_stop_a_ray(collision, distance):
    scene, tiles = level(collision=collision, solid_tiles=[5])
    tiles.set_tiles(1, 0, [[2, 0, 5 | gr.TileMap.FLIP_X]])
    hit = scene.raycast((0, 0.5), (1, 0))
    assert (hit and hit.distance) == (distance and pytest.approx(distance))
    assert hit is None or (hit.collider is tiles and tuple(hit.normal) == pytest.approx((-1, 0, 0)))


def test_a_run_over_many_trigger_tiles_is_one_enter_and_one_exit():
    heard = []

    class Listener(gr.Script):
        def on_collision_enter(self, hit):
            heard.append(("enter", hit.other.name))

        def on_collision_exit(self, hit):
            heard.append(("exit", hit.other.name))

    scene, tiles = level(solid=False)
    tiles.set_tiles(-2, 0, [[1, 2, 3, 4]])
    hero = scene.create("Hero", gr.Collider2D(), gr.Body(gravity=0), Listener(), position=(-4, 0.5, 0))
    list(run(scene, hero.get(gr.Body), 30, x=16))
    assert heard == [("enter", "Map"), ("exit", "Map")]


@any_lattice
def test_a_point_is_solid_exactly_where_its_cell_holds_a_tile(fields):
    scene, tiles = level(cell_size=(1.5, 1), **fields)
    random = np.random.default_rng(3)
    tiles.set_tiles(-4, -4, random.integers(0, 2, (8, 8)))
    for point in random.uniform(-5, 5, (40, 2)).tolist():
        assert bool(scene.overlap_sphere(point, 1e-4)) == bool(tiles.get_tile(*tiles.cell_at(point))), point


@any_lattice
def test_the_outline_parts_solid_from_empty_and_encloses_every_tile(fields):
    _, tiles = level(cell_size=(1.5, 1), **fields)
    solid = np.random.default_rng(4).integers(0, 2, (7, 7))
    tiles.set_tiles(-3, -4, solid)
    starts, ends = state_of(tiles).outline((-50, -50, 100, 100)).transpose(1, 0, 2)
    for start, way in zip(starts, ends - starts, strict=True):
        point, left = start + way * 0.37, np.array([-way[1], way[0]]) * 1e-3
        assert [tiles.get_tile(*tiles.cell_at((point + each).tolist())) for each in (left, -left)] == [1, 0]
    share = {"rectangle": 1, "isometric": 0.5, "hexagon": (1 + tiles.hex_side) / 2}[tiles.shape]
    enclosed = (starts[:, 0] * ends[:, 1] - starts[:, 1] * ends[:, 0]).sum() / 2
    assert enclosed == pytest.approx(solid.sum() * 1.5 * share)

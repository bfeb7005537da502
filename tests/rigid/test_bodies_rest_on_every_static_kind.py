import numpy as np
import PIL.Image
import pytest
from pytest import approx

import greenroom as gr
from support.rigid import body, crate, floored, run


def grid_mesh(count, size=40):
    xs, zs = np.meshgrid(*[np.linspace(-size / 2, size / 2, count + 1)] * 2)
    at = (np.arange(count)[:, None] * (count + 1) + np.arange(count)).ravel()
    faces = np.stack([at, at + count + 1, at + 1, at + 1, at + count + 1, at + count + 2], axis=1).reshape(-1, 3)
    return gr.Mesh(np.stack([xs, 0 * xs, zs], axis=-1).reshape(-1, 3), faces)


def tiles(scene, make):
    return [scene.create(None, make(), position=(x, -0.5, z)) for x in range(-6, 15) for z in (-1, 0, 1)]


def tile_map(scene, **values):
    (made := scene.create("Map", gr.TileMap(**values), position=(-20, 0, 3)).require(gr.TileMap)).fill(0, -2, 99, 2, 1)
    return made


def scattered(scene):
    made = scene.create("Rocks", gr.Scatter(solid=True)).require(gr.Scatter)
    made.add("slab" if made.add_item("builtin:cube", name="slab") else "", [(0, -20, 0)], scales=[40])


def road(scene):
    path = scene.create("Road", gr.Spline(points=[(-9, 0, 0), (30, 0, 0)]), gr.SplineSweep())
    path.position.y -= scene.raycast((0, 9, 0), (0, -1, 0)).point.y


GROUNDS = {
    "mesh": lambda scene: scene.create(None, gr.Collider3D(shape="mesh", mesh=grid_mesh(9))),
    "large mesh": lambda scene: scene.create(None, gr.Collider3D(shape="mesh", mesh=grid_mesh(150))),
    "upside-down mesh": lambda scene: scene.create(
        None, gr.Collider3D(shape="mesh", mesh=grid_mesh(9)), scale=(1, -1, 1)
    ),
    "landscape": lambda scene: scene.create(None, gr.Landscape(spacing=0.25, resolution=257)),
    "solid": lambda scene: scene.create(None, gr.Solid(size=(40, 1, 9)), position=(0, -0.5, 0)),
    "scatter": scattered,
    "road": road,
    "cylinder": lambda scene: scene.create(None, gr.Collider3D(shape="cylinder", radius=20), position=(0, -1, 0)),
    "flat hull": lambda scene: scene.create(None, gr.Collider3D(shape="convex", mesh=grid_mesh(1))),
    "box tiles": lambda scene: tiles(scene, gr.Collider3D),
    "mesh tiles": lambda scene: tiles(scene, lambda: gr.Collider3D(shape="mesh", mesh="builtin:cube")),
    "hull tiles": lambda scene: tiles(scene, lambda: gr.Collider3D(shape="convex", mesh="builtin:cube")),
    "2D tile map": tile_map,
    "2D one-way tile map": lambda scene: tile_map(scene, one_way=True),
    "2D rectangles": lambda scene: [scene.create(None, gr.Collider2D(), position=(x, -0.5, x)) for x in range(-6, 15)],
    "2D polygon": lambda scene: scene.create(
        None,
        gr.Collider2D(
            shape="polygon", points=[(-9, 0), (-9, -3), (0, -1), (3, -3), (6, -1), (20, -3), (20, 0), (4, 0)]
        ),
    ),
}


@pytest.mark.parametrize("ground", GROUNDS)
@pytest.mark.parametrize("is_round", [False, True])
def test_a_body_lands_and_then_slides_over_every_seam(ground, is_round):
    GROUNDS[ground](scene := gr.Scene())
    shape = (("box", "sphere"), ("rectangle", "circle"))[ground.startswith("2D")][is_round]
    thing = crate(scene, (-3.2, 2, 0.1), shape=shape)
    run(scene, 2)
    assert tuple(thing.position) == approx((-3.2, 0.5, 0.1), abs=0.03) and body(thing).sleeping
    body(thing).friction, body(thing).velocity = 0, (6, 0, 0)
    assert run(scene, 2, lambda: thing.position.y) == approx([0.5] * 120, abs=0.004)
    assert body(thing).velocity.x == approx(6, abs=0.02)


def test_a_side_that_a_neighbour_covered_stops_things_once_that_is_gone():
    row = tiles(scene := floored(at=(0, -1, 0)), gr.Collider3D)
    ball = crate(scene, (3, 0.25, 0), shape="sphere")
    ball.scale = 0.5
    run(scene, 1)
    next(each for each in row if each.position == (3, -0.5, 0)).destroy()
    run(scene, 1)
    body(ball).velocity = (1, 0, 0)
    assert max(run(scene, 1, lambda: ball.position.x)) == approx(3.25, abs=0.02) and ball.position.y < -0.7


def test_sleepers_follow_edits_to_the_ground_under_them_and_sleep_through_others():
    scene = gr.Scene()
    land, level = scene.create(None, gr.Landscape()).require(gr.Landscape), tile_map(scene)
    box, coin, other = crate(scene, (0, 0.5, 0)), crate(scene, (0, 0.5, 0), shape="circle"), crate(scene, (50, 0.5, 50))
    run(scene, 1)
    land.sculpt("lower", (0, 0), 9, 2)
    level.fill(18, -1, 4, 1, 0)
    assert all(run(scene, 2, lambda: body(other).sleeping))
    assert box.position.y == approx(land.height_at(0, 0) + 0.5, abs=0.1) and box.position.y < -1
    assert coin.position.y == approx(-0.5, abs=0.01)


def test_a_snapshot_holds_only_the_ground_near_bodies():
    scene = gr.Scene()
    scene.create(None, gr.Landscape(resolution=1025))
    ball = crate(scene, (-480, 0.5, 9), shape="sphere", friction=0, velocity=(100, 0, 0))

    def packed():
        groups = scene.snapshot().__greenroom__.groups
        return [each for kind, _, states in groups if kind.name == "packed" for each in states]

    run(scene, 9)
    assert tuple(ball.position) == approx((420, 0.5, 9), abs=0.2)
    assert sum(map(len, packed())) < 8e6, "Its two million triangles would take over 300 MB."
    body(ball).velocity = (0, 0, 0)
    run(scene, 1)
    before = packed()
    scene.step()
    assert packed()[0] is before[0]


def test_a_concave_mesh_on_a_body_keeps_its_hollow():
    arch = (scene := floored()).create("Arch", gr.RigidBody(), gr.Collider3D(shape="mesh"), position=(0, 0.5, 0))
    for position, scale in (((-1.5, 1, 0), (1, 2, 2)), ((1.5, 1, 0), (1, 2, 2)), ((0, 2.5, 0), (4, 1, 2))):
        arch.create(None, gr.MeshRenderer(mesh="builtin:cube"), position=position, scale=scale)
    ball = crate(scene, (0, 0.5, -6), shape="sphere", friction=0, velocity=(0, 0, 4))
    run(scene, 3)
    assert tuple(ball.position) == approx((0, 0.5, 6), abs=0.02)
    assert tuple(arch.position) == approx((0, 0, 0), abs=0.08)


@pytest.mark.parametrize("shape", ["capsule", "cylinder", "convex", "polygon", "solid"])
def test_every_shape_can_be_a_body(shape):
    scene = floored(flat=shape == "polygon")
    thing = scene.create("Thing", gr.RigidBody(lock_rotation="xyz"), position=(0, 4, 0), scale=(1, 2, 1.5))
    made = {
        "polygon": gr.Collider2D(shape="polygon"),
        "solid": gr.Solid(),
        "convex": gr.Collider3D(shape="convex", mesh="builtin:cube"),
    }
    thing.add(made.get(shape) or gr.Collider3D(shape=shape))
    run(scene, 2)
    assert thing.position.y == approx(2 if shape in ("capsule", "cylinder") else 1, abs=0.005)
    assert tuple(thing.scale) == (1, 2, 1.5)


@pytest.mark.parametrize("platform", ["box", "mesh", "rectangle", "tiles"])
@pytest.mark.parametrize(("speed", "size"), [(9, 1), (25, 0.2)])
def test_a_one_way_platform_is_passed_from_below_and_holds_from_above(platform, speed, size):
    scene, flat = gr.Scene(), platform in ("rectangle", "tiles")
    if platform == "tiles":
        scene.create(None, gr.TileMap(one_way=True)).require(gr.TileMap).fill(-3, -1, 6, 1, 1)
    else:
        values = {"mesh": "builtin:cube"} if platform == "mesh" else {}
        collider = (gr.Collider2D if flat else gr.Collider3D)(shape=platform, one_way=True, **values)
        scene.create(None, collider, position=(0, -0.1, 0), scale=(6, 0.2, 6))
    thing = crate(scene, (0.3, -2, 0), shape="rectangle" if flat else "box", velocity=(0, speed, 0))
    short = crate(scene, (2, -2, 0), shape="rectangle" if flat else "box", velocity=(0, 6.5, 0))
    thing.scale = size
    assert max(run(scene, 6.5, lambda: thing.position.y)) == approx(speed**2 / 2 / 9.81 - 2, abs=0.1)
    assert thing.position.y == approx(size / 2, abs=0.01) and short.position.y < -50


def test_a_disc_rolls_down_tileds_own_slopes(tmp_path):
    PIL.Image.new("RGB", (16, 16), "red").save(tmp_path / "t.png")
    cells = ",".join("1" if x + y == 39 else "0" for y in range(40) for x in range(40))
    (tmp_path / "hill.tmx").write_text(f"""<map orientation="orthogonal" width="40" height="40"
tilewidth="16" tileheight="16">
<tileset firstgid="1" tilewidth="16" tileheight="16" tilecount="1" columns="1"><image source="t.png"/>
<tile id="0"><objectgroup><object x="0" y="16"><polygon points="0,0 16,0 16,-16"/></object></objectgroup></tile>
</tileset><layer name="Hill" width="40" height="40"><data encoding="csv">{cells}</data></layer></map>""")
    scene = gr.Scene.load(tmp_path / "hill.tmx")
    disc = crate(scene, (39, -1 + 0.5**0.5, 0), shape="circle", angular_damping=0)
    assert run(scene, 3, lambda: disc.position.y - disc.position.x) == approx([0.5**0.5 - 40] * 180, abs=0.015)
    assert np.linalg.norm(body(disc).velocity) == approx(9.81 * 0.5**0.5 / 1.5 * 3, rel=0.01)

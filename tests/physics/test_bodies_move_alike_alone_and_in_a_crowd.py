import numpy as np
import pytest

import greenroom as gr
from greenroom.engine import engine_of
from greenroom.features.physics import body_kernels, supply, surfaces
from greenroom.features.physics.collisions import Collisions
from greenroom.features.tilemap.tile_map import TileMapState


def wooded_hills(**placement):
    body_kernels.move_bodies.compiled()
    scene, chance = gr.Scene(), np.random.default_rng(0)
    level = scene.create("Level")
    level.create("Ground").add(gr.Landscape(resolution=129, spacing=0.5)).set_heights(
        chance.uniform(0, 0.2, (129, 129))
    )
    wood = level.create("Wood").add(gr.Scatter(items=["builtin:cylinder", "builtin:cube"], solid=True))
    for name in ("cylinder", "cube"):
        wood.add(name, chance.uniform(-20, 20, (150, 2)))
    for name, value in placement.items():
        setattr(level, name, value)
    return scene


def tiles():
    scene = gr.Scene()
    layer = scene.create("Tiles", rotation=(0, 0, 10)).add(gr.TileMap(one_way_tiles=[2]))
    for x, y, tile in np.random.default_rng(0).integers((-20, -4, 1), (20, 4, 3), (150, 3)).tolist():
        layer.set_tile(x, y, tile)
    return scene


def by_box(placed, boxes):
    found = [[] for _ in boxes]
    for pieces, index, one_way in placed.for_bodies(boxes):
        for piece, box in zip(pieces, np.broadcast_to(index, len(pieces)), strict=True):
            found[box].append((piece.tobytes(), one_way))
    return found


@pytest.mark.parametrize(
    ("build", "family"),
    [
        (wooded_hills, gr.Landscape),
        (wooded_hills, gr.Scatter),
        (lambda: wooded_hills(rotation=(5, 33, -4), scale=(1.3, 0.7, -0.9), position=(0.1, 0.2, 3)), gr.Landscape),
        (lambda: wooded_hills(rotation=(5, 33, -4), scale=(1.3, 0.7, -0.9), position=(0.1, 0.2, 3)), gr.Scatter),
        (tiles, gr.TileMap),
    ],
)
def test_a_box_gets_the_same_pieces_alone_as_among_others(monkeypatch, build, family):
    scene, chance = build(), np.random.default_rng(1)
    space = engine_of(scene).simulation.system(Collisions).space
    space.refresh()
    placed = space.placed(int(space.proxies_of(family)[0]))
    # Whole numbers put the sides of the boxes on those of the cells. Some boxes are outside, and one is large.
    lows = chance.integers((-36, -2, -20), (36, 1, 20), (120, 3)) * 1.0
    boxes = np.hstack([lows, lows + chance.integers(1, 4, (120, 3))])
    boxes[60:] += chance.uniform(0, 0.9, (60, 6))
    boxes[7], boxes[8] = (-10, -1, -10, 25, 1, 0), np.nan
    if family is gr.TileMap:
        boxes[:, 2], boxes[:, 5] = -1, 1
    together = by_box(placed, boxes)
    assert sum(map(bool, together)) > 20
    assert together == by_box(placed, boxes)
    monkeypatch.setattr(TileMapState, "region_key", lambda *_: None)
    assert together == [by_box(placed, box[None])[0] for box in boxes]


def run_crowd():
    """Some walk, some rest until they are pushed, and some start deep in the ground."""
    scene, chance, bodies = wooded_hills(), np.random.default_rng(2), []
    for index, (x, z) in enumerate(chance.uniform(-8, 8, (30, 2))):
        parts = gr.Collider3D(shape="capsule", radius=0.3, height=1.8), gr.Body()
        bodies.append(scene.create(None, *parts, position=(x, 1.15 if index % 5 else 0.5, z)).get(gr.Body))
    for step in range(25):
        for body in bodies[::3] if step < 20 else bodies:
            body.velocity = (3, body.velocity.y, -2)
        scene.step(1 / 30)
    return [tuple(body.object.position) for body in bodies]


def test_a_run_does_not_depend_on_how_many_bodies_are_supplied_at_once(monkeypatch):
    usual = run_crowd()
    assert min(y for _, y, _ in usual) > 0.85
    for count in (1, 7):
        monkeypatch.setattr(supply, "_AT_ONCE", count)
        assert run_crowd() == usual


def test_a_crowd_asks_a_surface_once_a_step_and_not_at_all_at_rest(monkeypatch):
    body_kernels.move_bodies.compiled()
    scene, asked, for_bodies = gr.Scene(), [], surfaces.Placed.for_bodies
    scene.create("Ground", gr.Landscape(resolution=65))
    for x in range(-20, 20, 2):
        scene.create(None, gr.Collider3D(), gr.Body(), position=(x, 0.51, 0))
    monkeypatch.setattr(
        surfaces.Placed, "for_bodies", lambda self, boxes: asked.append(len(boxes)) or for_bodies(self, boxes)
    )
    scene.step()
    assert asked == [20]
    for _ in range(20):
        scene.step()
    asked.clear()
    scene.step()
    assert not asked


def test_cached_tiles_follow_an_edit_and_a_restore():
    scene = gr.Scene()
    layer = scene.create("Tiles").add(gr.TileMap())
    layer.fill(-3, -1, 6, 1, 1)
    walker = scene.create(None, gr.Collider2D(), gr.Body(velocity=(0.1, 0, 0)), position=(0.1, 0.51, 0))

    def height_later():
        for _ in range(10):
            scene.step(1 / 30)
        return walker.position.y

    assert height_later() == pytest.approx(0.5, abs=0.01)
    before = scene.snapshot()
    layer.fill(-2, -1, 4, 1, 0)
    assert height_later() < 0.2
    scene.restore(before)
    assert height_later() == pytest.approx(0.5, abs=0.01)

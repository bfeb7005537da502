import numpy as np
import pytest
from pyglm import glm

import greenroom as gr
from greenroom.editor.model.samples import preview_path, sample_path


@pytest.fixture(scope="module")
def valley():
    return gr.Scene.load(sample_path("valley"))


def walk(scene, start, seconds, *keys):
    """Gives the hiker's place after each step."""
    hiker, land = scene["Hiker"], scene["Ground"].get(gr.Landscape)
    hiker.position, scene["Camera"].rotation.y = (start[0], land.height_at(*start) + 0.1, start[1]), 0
    for key in keys:
        scene.input.press(key)
    places = [scene.step(1 / 30) or glm.dvec3(hiker.position) for _ in range(round(seconds * 30))]
    for key in keys:
        scene.input.release(key)
    return places


def test_it_is_whole_and_small_and_its_trees_stand_on_the_ground(valley):
    assert not valley.problems and preview_path("valley").is_file()
    assert sum(each.stat().st_size for each in valley.path.parent.rglob("*.*")) < 2_000_000
    trees, land = valley["Forest"].children, valley["Ground"].get(gr.Landscape)
    assert len(trees) == 3000 and all(tree.id in valley._graph.instances for tree in trees)
    assert max(abs(y - land.height_at(x, z)) for x, y, z in valley.batch(trees).position[::20]) < 0.01


def test_the_hiker_runs_up_the_trail_on_the_ground_and_leaves_footprints(valley):
    land = valley["Ground"].get(gr.Landscape)
    places = walk(valley, (1, 8), 2.5, "s", "left_shift")[6:]
    assert places[-1].z == pytest.approx(8 + 2.5 * 9, abs=0.2)
    assert np.ptp([each.y for each in places]) > 0.3
    assert [each.y for each in places] == pytest.approx([land.height_at(each.x, each.z) for each in places], abs=0.03)
    prints = [each.world_position for each in land.object.children if each.get(gr.Decal)]
    assert len(prints) == 13
    assert [each.y for each in prints] == pytest.approx([land.height_at(each.x, each.z) for each in prints])
    assert glm.distance(valley["Camera"].position, places[-1] + (0, 2.5, 0)) == pytest.approx(8.5, abs=0.1)
    assert valley["Flames"].get(gr.ParticleSystem).count > 30


def test_the_lake_and_a_trunk_stop_the_hiker(valley):
    land = valley["Ground"].get(gr.Landscape)
    shore = next(z for z in range(0, -90, -1) if land.height_at(-8, z) < 0)
    *_, before, last = walk(valley, (-8, shore + 1), 1.5, "w", "left_shift")
    assert last.z == before.z and -0.85 < last.y < -0.3
    tree = min(valley["Forest"].children, key=lambda each: glm.length(each.position))
    last = walk(valley, (tree.position.x, tree.position.z + 1.5), 0.5, "w")[-1]
    assert 0.4 < glm.distance(last.xz, tree.position.xz) < 0.8

from itertools import combinations

import numpy as np
import pytest

import greenroom as gr
from greenroom.core.kernel import Kernel
from greenroom.features.physics import continuous, convex, shapes, sweep
from greenroom.spatial import bvh

KERNELS = {convex.meet_pairs, continuous.mark_starts, shapes.place, sweep.sweep_columns, bvh.search_boxes}
SHAPES = "rectangle", "circle", "polygon", "box", "sphere", "capsule", "cylinder", "convex"


def test_every_call_in_a_busy_scene_gives_the_same_bits_both_ways(monkeypatch):
    called, ordinary = set(), Kernel.__call__

    def both_ways(kernel, work, *arguments):
        if kernel not in KERNELS:
            return ordinary(kernel, work, *arguments)
        called.add(kernel)
        copies = [each.copy() if isinstance(each, np.ndarray) else each for each in arguments]
        result = kernel.interpreted(*arguments)
        assert kernel.compiled()(*copies) == result
        assert [np.asarray(each).tobytes() for each in copies] == [np.asarray(each).tobytes() for each in arguments]
        return result

    class Ear(gr.Script):
        def on_collision_enter(self, hit):
            pass

    monkeypatch.setattr(Kernel, "__call__", both_ways)
    scene, random = gr.Scene(), np.random.default_rng(1)
    for index in range(160):
        shape = SHAPES[index % len(SHAPES)] if index > 2 else "mesh"
        collider = (gr.Collider2D if shape in SHAPES[:3] else gr.Collider3D)(shape=shape, fast=index % 7 == 0)
        pose = {"position": random.uniform(0, 12, 3), "rotation": random.uniform(0, 360, 3)}
        extra = [gr.Body(velocity=random.normal(0, 20, 3))] if index % 14 == 7 else []
        scene.create(None, collider, gr.MeshRenderer(), Ear(), *extra, scale=random.uniform(0.5, 2, 3), **pose)
    for _ in range(3):
        scene.step()
        assert scene.raycast_all((0, 0, 0), (1, 1, 1))
    assert called == KERNELS


@pytest.mark.parametrize("spread", [(9, 9, 9), (300, 0, 0), (30, 0, 30), (0, 0, 0)])
def test_the_sweep_and_the_tree_find_each_overlap_once_however_boxes_are_spread(spread):
    random = np.random.default_rng(2)
    low = random.uniform(-1, 1, (200, 3)) * spread
    boxes = np.hstack([low, low + random.uniform(0.01, 2, (200, 3))])
    boxes[:2], boxes[2:4] = (-900, -1, -900, 900, 0, 900), boxes[2:4] + 1e18
    rows = boxes.tolist()
    expected = [
        (a, b)
        for a, b in combinations(range(200), 2)
        if all(rows[a][k] <= rows[b][k + 3] and rows[b][k] <= rows[a][k + 3] for k in range(3))
    ]
    assert sorted(map(tuple, np.sort(np.array(sweep.overlapping(boxes)).T).tolist())) == expected
    found = np.array(bvh.BVH(boxes, np.arange(200)).search(boxes, boxes)).T.tolist()
    assert sorted((a, b) for a, b in found if a < b) == expected

import json
import pickle

import numpy as np
import pytest

import greenroom as gr
from greenroom.storage.comparing.merge import merge_files


def spline_of(points, **values):
    return gr.Scene().create("Path").add(gr.Spline(points=points, **values))


def parabola():
    """y = x² from 0 to 2, as a cubic."""
    return spline_of(
        [gr.SplinePoint((0, 0, 0), tangent_out=(2 / 3, 0, 0)), gr.SplinePoint((2, 4, 0), (-2 / 3, -8 / 3, 0))]
    )


def arc_length(x):
    return x / 2 * np.sqrt(1 + 4 * x * x) + np.arcsinh(2 * x) / 4


@pytest.mark.parametrize("x", [0, 0.3, 1, 1.77, 2])
def test_a_parabola_agrees_with_its_closed_forms(x):
    spline, tangent = parabola(), np.array([1, 2 * x, 0]) / np.hypot(1, 2 * x)
    assert spline.length == pytest.approx(arc_length(2), abs=1e-9)
    assert tuple(spline.point_at(arc_length(x))) == pytest.approx((x, x * x, 0), abs=1e-9)
    assert tuple(spline.direction_at(arc_length(x))) == pytest.approx(tangent, abs=1e-6)
    outside = np.array([x, x * x, 5]) + 3 * np.array([tangent[1], -tangent[0], 0])
    assert tuple(spline.nearest_point(outside)) == pytest.approx((x, x * x, 0), abs=1e-6)
    assert spline.nearest_distance(outside) == pytest.approx(arc_length(x), abs=1e-6)


def test_distances_are_world_metres_and_wrap_or_stop():
    spline = spline_of([gr.SplinePoint.corner(each) for each in [(0, 0, 0), (3, 0, 0), (3, 0, 4)]])
    assert (spline.length, *spline.point_at(99), *spline.point_at(-1)) == pytest.approx((7, 3, 0, 4, 0, 0, 0))
    spline.closed = True
    assert (spline.length, *spline.point_at(13), *spline.direction_at(-1)) == pytest.approx(
        (12, 1, 0, 0, -0.6, 0, -0.8)
    )
    spline.object.scale, spline.object.position = (2, 1, 2), (0, 5, 0)
    assert (spline.length, *spline.point_at(8)) == pytest.approx((24, 6, 5, 2))


def test_the_nearest_point_beats_a_dense_search_of_a_tangle():
    random = np.random.default_rng(3)
    spline = spline_of(random.uniform(-5, 5, (12, 3)), closed=True)
    dense = np.array([spline.point_at(each) for each in np.linspace(0, spline.length, 600)])
    assert np.linalg.norm(np.diff(dense, axis=0), axis=1).sum() == pytest.approx(spline.length, rel=5e-3)
    for point in random.uniform(-6, 6, (30, 3)):
        found = np.linalg.norm(np.array(spline.nearest_point(point)) - point)
        assert -0.1 < found - np.linalg.norm(dense - point, axis=1).min() <= 1e-9


def test_few_or_repeated_points_give_an_answer_or_a_clear_error():
    assert spline_of([]).length == 0
    with pytest.raises(gr.GreenroomError, match="no points"):
        spline_of([]).point_at(0)
    for points in ([(1, 2, 3)], [(1, 2, 3)] * 3):
        spline = spline_of(points, closed=True)
        assert (*spline.point_at(4), *spline.nearest_point((0, 0, 0)), spline.length) == (1, 2, 3, 1, 2, 3, 0)
    assert tuple(spline_of([(0, 0, 0), (2, 0, 0), (2, 0, 0)]).direction_at(2)) == pytest.approx((1, 0, 0))
    for points, words in (([(1, 2)], "3 numbers"), ([(0, np.nan, 0)], "finite"), (np.zeros((2001, 3)), "2,000")):
        with pytest.raises(gr.GreenroomError, match=words):
            spline_of(points)


def test_points_survive_a_file_a_snapshot_and_a_pickle(tmp_path):
    spline = parabola()
    spline.points.append((5, 5, 5))
    points, length, saved = list(spline.points), spline.length, spline.scene.snapshot()
    spline.scene.save(tmp_path / "a.scene.json")
    del spline.points[0]
    assert spline.length < length
    spline.scene.restore(saved)
    for scene in (spline.scene, gr.Scene.load(tmp_path / "a.scene.json"), pickle.loads(pickle.dumps(spline.scene))):
        assert (scene["Path"].get(gr.Spline).points, scene["Path"].get(gr.Spline).length) == (points, length)


A, B, C, D = ([x, 0, 0] for x in (0, 10, 20, 30))
NEW, OTHER, HIGH_B, HIGH_C = [5, 0, 2], [25, 0, 2], [10, 1, 0], [20, 1, 0]
STILL = [0, 0, 0]


@pytest.mark.parametrize(
    ("ours", "theirs", "expected"),
    [
        ([A, HIGH_B, C, D], [A, B, HIGH_C, D], [A, HIGH_B, HIGH_C, D]),
        ([A, NEW, HIGH_B, C, D], [A, B, HIGH_C, OTHER, D], [A, NEW, HIGH_B, HIGH_C, OTHER, D]),
        ([A, HIGH_C, D], [NEW, B, C, D, OTHER], [NEW, HIGH_C, D, OTHER]),
        ([A, HIGH_B, C, D], [A, [B, STILL, STILL], C, D], [A, [HIGH_B, STILL, STILL], C, D]),
        ([A, HIGH_B, C, D], [A, [10, 2, 0], C, D], None),
        ([A, HIGH_B, C, D], [A, C, D], None),
        ([A, B, C, D, NEW], [A, B, C, D, OTHER], None),
    ],
)
def test_branches_merge_point_by_point(tmp_path, ours, theirs, expected):
    spline, path, versions = spline_of([]), tmp_path / "a.scene.json", []
    for points in ([A, B, C, D], ours, theirs):
        spline.points = points
        spline.scene.save(path)
        versions.append(path.read_bytes())
    for sides in (versions[1:], versions[:0:-1]):
        merged = merge_files(versions[0], *sides, str(path))
        assert bool(merged.conflicts) == (expected is None)
        if expected:
            assert json.loads(merged.content)["objects"][1]["components"]["Spline"]["points"] == expected

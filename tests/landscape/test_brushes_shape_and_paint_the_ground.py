import tracemalloc

import numpy as np
import pytest

import greenroom as gr
from greenroom.editor.model.document import Document
from support.ground import ground, hills, places


def test_raise_and_lower_fall_off_smoothly_to_the_rim():
    land = ground()
    land.sculpt("raise", (3, -5), 10, 2)
    x, z = places(land)
    inward = np.clip(1 - np.hypot(x - 3, z + 5) / 10, 0, 1)
    assert land.get_heights() == pytest.approx(2 * (3 * inward**2 - 2 * inward**3), abs=1e-4)
    land.sculpt("lower", (3, -5), 10, 2)
    assert not land.get_heights().any()


def test_a_brush_is_round_and_in_metres_however_the_object_is_placed():
    land = ground(place={"position": (100, 7, 0), "rotation": (0, 30, 0), "scale": (2, 4, 0.5)})
    land.sculpt("raise", (101, 2), 9, 3, hardness=1)
    for angle in np.radians(np.arange(0, 360, 30)):
        heights = [land.height_at(101 + far * np.cos(angle), 2 + far * np.sin(angle)) for far in (6.5, 11.5)]
        assert heights == pytest.approx([10, 7])


def test_flatten_goes_to_a_height_or_to_that_of_its_middle():
    land = ground(hills, place={"position": (0, 10, 0)})
    middle = land.height_at(8, 0)
    land.sculpt("flatten", (8, 0), 5, hardness=1)
    land.sculpt("flatten", (-20, 0), 5, height=4, hardness=1)
    assert [land.height_at(11, 1), land.height_at(-22, 2)] == pytest.approx([middle, 4])


def test_smooth_takes_out_bumps_and_leaves_a_slope_even_at_the_edge():
    land = ground(lambda x, z: x / 2)
    land.sculpt("smooth", (30, 30), 12)
    x, z = places(land)
    assert land.get_heights() == pytest.approx(x / 2, abs=1e-4)
    land.set_heights(x / 2 + (-1) ** (x + z))
    land.sculpt("smooth", (0, 0), 12, hardness=1)
    bumps = np.abs(land.get_heights() - x / 2)
    assert bumps[np.hypot(x, z) < 11] == pytest.approx(1 / 9, abs=1e-4)
    assert bumps[np.hypot(x, z) > 12] == pytest.approx(1)


def test_noise_is_bounded_and_follows_its_seed():
    results = []
    for seed in (1, 1, 2):
        (land := ground()).sculpt("noise", (0, 0), 20, 2, hardness=1, size=4, seed=seed)
        results.append(land.get_heights())
    assert -2 <= results[0].min() < -0.7 and 0.7 < results[0].max() <= 2
    assert np.array_equal(results[0], results[1]) and not np.array_equal(results[0], results[2])


def test_paint_takes_its_share_from_the_other_layers():
    land = ground()
    land.paint(1, (0, 0), 8, hardness=1)
    land.paint(3, (0, 0), 20, 0.25, hardness=1)
    weights = land.get_weights()
    assert weights[32, [32, 47, 60]] == pytest.approx(
        np.array([(0, 0.75, 0, 0.25), (0.75, 0, 0, 0.25), (1, 0, 0, 0)]), abs=0.005
    )
    assert weights.sum(axis=2) == pytest.approx(1)
    for _ in range(40):
        land.paint(0, (0, 0), 30, 0.25, hardness=1)
    assert (land.get_weights()[..., 0] == 1).all()


def test_a_touch_beside_the_ground_does_nothing():
    land = ground()
    for brush in ("raise", "smooth", "flatten", "noise"):
        land.sculpt(brush, (500, 0), 5)
    land.paint(1, (0, -500), 5)
    assert not land.get_heights().any() and land.height_at(500, 0) is None


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda land: land.sculpt("rase", (0, 0), 1), "raise"),
        (lambda land: land.sculpt("raise", (0, 0), -1), "radius"),
        (lambda land: land.sculpt("raise", (0, float("nan")), 1), "at"),
        (lambda land: land.sculpt("smooth", (0, 0), 1, 2), "amount"),
        (lambda land: land.paint(4, (0, 0), 1), "layer"),
        (lambda land: land.set_heights(np.zeros((4, 4))), r"\(65, 65\)"),
        (lambda land: land.set_heights(np.full((65, 65), np.inf)), "finite"),
        (lambda land: land.set_heights(np.full((65, 65), 1e6)), "100,000"),
        (lambda land: land.resample(100), "129"),
    ],
)
def test_a_wrong_call_says_why_and_changes_nothing(call, message):
    land = ground(hills)
    before = land.get_heights()
    with pytest.raises(gr.GreenroomError, match=message):
        call(land)
    assert np.array_equal(land.get_heights(), before)


def test_resampling_keeps_the_ground_and_a_new_resolution_adds_round_it():
    land = ground(hills)
    land.paint(2, (10, 0), 6, hardness=1)
    before = land.get_heights()
    land.resample(129)
    assert (land.size, land.spacing) == (64, 0.5)
    assert np.array_equal(land.get_heights()[::2, ::2], before)
    assert land.get_weights()[64, [84, 44], 2].tolist() == [1, 0]
    land.resolution = 257
    assert land.size == 128 and land.height_at(50, 0) == 0
    assert land.height_at(9, 4) == pytest.approx(hills(9, 4), abs=1e-4)


def test_a_stroke_on_a_large_ground_keeps_only_its_own_area_for_undo():
    land = ground(lambda x, z: x / 9, resolution=2049)
    document, before = Document(land.object.scene), land.heights
    land.height_at(0, 0)
    tracemalloc.start()
    with document.history.step("Raise"):
        for x in range(60):
            land.sculpt("raise", (x, 0), 10)
    kept, most = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    # Six blocks of 64 by 64 take 98 kB, and the whole ground 17 MB.
    assert kept < 200_000 and most < 600_000
    document.undo()
    assert land.heights == before


def test_the_file_keeps_every_height_and_stats_measure_them(tmp_path):
    land = ground(hills, place={"position": (0, 5, 0)})
    land.paint(2, (3, 3), 9, 0.6)
    land.object.scene.save(path := tmp_path / "a.scene.json")
    written, scene = path.read_bytes(), gr.Scene.load(path)
    loaded = scene["Ground"].get(gr.Landscape)
    assert np.array_equal(loaded.get_heights(), land.get_heights())
    assert np.array_equal(loaded.get_weights(), land.get_weights())
    scene.save()
    assert path.read_bytes() == written
    heights, stats = hills(*places(land)) + 5, scene.stats()
    assert stats.triangles == 2 * 64 * 64
    assert np.array(stats.bounds) == pytest.approx(
        np.array([(-32, heights.min(), -32), (32, heights.max(), 32)]), abs=1e-4
    )


def test_sculpting_an_instance_overrides_its_heights_and_it_still_follows_the_paint(tmp_path):
    source = ground(hills)
    source.object.scene.save(tmp_path / "hill.scene.json")
    level = gr.Scene()
    level.instantiate(tmp_path / "hill.scene.json", "Plain")
    level.instantiate(tmp_path / "hill.scene.json", "Dug")["Ground"].get(gr.Landscape).sculpt("lower", (0, 0), 4, 3)
    level.save(tmp_path / "level.scene.json")
    source.paint(1, (0, 0), 4)
    source.object.scene.save()
    level = gr.Scene.load(level.path)
    lands = [level[name]["Ground"].get(gr.Landscape) for name in ("Plain", "Dug")]
    assert [(each.height_at(0, 0), each.get_weights()[32, 32, 1]) for each in lands] == [(0, 1), (-3, 1)]


@pytest.mark.parametrize(("theirs", "code"), [((20, 20), 0), ((7, 5), 1)])
def test_branches_merge_unless_they_sculpt_the_same_points(cli, tmp_path, theirs, code):
    paths = [tmp_path / f"{name}.scene.json" for name in ("base", "ours", "theirs")]
    ground().object.scene.save(paths[0])
    for path, at, metres in ((paths[1], (5, 5), 1), (paths[2], theirs, 2)):
        scene = gr.Scene.load(paths[0])
        scene["Ground"].get(gr.Landscape).sculpt("raise", at, 2.5, metres, hardness=1)
        scene.save(path)
    assert "21 heights changed" in cli("diff", *paths[:2]).out
    assert cli("merge", *paths).code == code
    merged = gr.Scene.load(paths[1])["Ground"].get(gr.Landscape)
    assert (merged.height_at(5, 5), merged.height_at(theirs[0] + 2, theirs[1])) == (1, 2)

"""The files in version_1/ stand for what users have stored. Never change them, nor expected.json."""

import json

import numpy as np
import pytest

import greenroom as gr
from support.frozen import VERSION_1, copy_of_version_1, plain

EXPECTED = json.loads((VERSION_1 / "expected.json").read_text("utf-8"))


@pytest.fixture(params=["as stored", "saved again"])
def scene(request, tmp_path):
    scene = gr.Scene.load(path := copy_of_version_1(tmp_path))
    if request.param == "saved again":
        scene.save()
        scene = gr.Scene.load(path)
    return scene


def test_every_object_keeps_its_place_and_its_id(scene):
    assert scene.problems == []
    for obj, expected in zip(scene.walk(), EXPECTED, strict=True):
        found = f"{obj.id:016x}", obj.name, obj.parent.name, isinstance(obj, gr.Actor), obj.active, sorted(obj.tags)
        assert found == tuple(expected[key] for key in ("id", "name", "parent", "actor", "active", "tags"))
        assert np.array(obj.world_matrix)[:3].ravel() == pytest.approx(expected["world"], abs=1e-8), obj.name


def test_every_field_keeps_its_value_whether_it_was_written_or_left_at_its_default(scene, tmp_path):
    # A step of no time loads the script, and moves nothing.
    scene.step(0)
    for obj, expected in zip(scene.walk(), EXPECTED, strict=True):
        components = {type(each).__name__: each for each in obj.components}
        assert list(components) == list(expected["components"])
        for name, fields in expected["components"].items():
            assert {field: plain(getattr(components[name], field), tmp_path) for field in fields} == fields, obj.name


def test_overrides_hold_through_nested_prefabs(scene):
    left, right = scene["Gate"]["Left"], scene["Gate"]["Right"]
    assert [each["Bulb"].get(gr.Light3D).intensity for each in (left, right)] == [8, 20]
    assert tuple(left["Moth"].world_position) == pytest.approx((0, 3, -3))
    assert [obj.name for obj in right.walk()] == ["Mast", "Bulb"]


def test_tiles_heights_and_paint_are_whole(scene):
    tiles, land = scene["Tiles"].get(gr.TileMap), scene["Ground"].get(gr.Landscape)
    assert tiles.get_tiles(-71, -1, 142, 1).tolist() == [[0, *[4] * 140, 0]]
    assert tiles.get_tile(66, 65, flips=True) == 3 | gr.TileMap.FLIP_X | gr.TileMap.FLIP_DIAGONAL
    z, x = np.mgrid[:65, :65]
    assert land.get_heights() == pytest.approx(x / 16 - z / 32, abs=1e-4)
    assert (land.get_weights().argmax(axis=2) == np.where(x < 32, 0, 2)).all()


def test_a_recording_still_plays(tmp_path):
    keeper = gr.replay(copy_of_version_1(tmp_path).with_name("walk.replay.json"))["Keeper"]
    assert tuple(keeper.position) == pytest.approx((2.5, 0.5, 0), abs=0.01)
    assert keeper.get(gr.Actions).current == "Rest"

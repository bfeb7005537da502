import json

import jsonschema
import numpy as np
import pytest
from pytest import approx

import greenroom as gr
from greenroom.storage.schema import scene_schema


@pytest.mark.parametrize(
    ("field", "value", "words"),
    [
        ("color_over_life", [], "1 to 16"),
        ("color_over_life", "#ff0000", "takes a list"),
        ("color_over_life", [(0, "reddish")], r"colour of ParticleSystem.color_over_life\[0\]"),
        ("size_over_life", [(0, 1)] * 1_000_000, "1 to 16"),
        ("size_over_life", [1, 0], "a time and a value"),
        ("size_over_life", [(2, 1)], "time of .* at most 1"),
        ("size_over_life", [(0, float("nan"))], "finite"),
        ("bursts", [(0, 1.5)], "whole number"),
        ("bursts", [(0, 1)] * 9, "0 to 8"),
    ],
    ids=lambda each: str(each)[:12] if not isinstance(each, list) else "",
)
def test_keys_that_do_not_fit_are_refused(field, value, words):
    with pytest.raises(gr.GreenroomError, match=words):
        gr.ParticleSystem(**{field: value})


def test_keys_are_put_in_order_and_a_change_to_the_list_writes_through():
    particles = gr.ParticleSystem(color_over_life=[(1, "#00000000"), (0, (1, 0, 0))])
    particles.color_over_life.append((0.5, "#00ff00"))
    assert particles.color_over_life == [(0, (1, 0, 0, 1)), (0.5, (0, 1, 0, 1)), (1, (0, 0, 0, 0))]


def test_a_curve_meets_its_keys_smoothly_and_never_passes_them():
    kind, times = gr.ParticleSystem.size_over_life.field_type, np.linspace(0, 1, 1001)
    assert kind.sample(((0.2, 1), (0.6, 3)), times) == approx(np.interp(times, (0.2, 0.6), (1, 3)))
    values = kind.sample(((0, 0), (0.1, 5), (0.5, 5.5), (1, 0)), times)
    assert values[[0, 100, 500, 1000]] == approx([0, 5, 5.5, 0])
    assert values.max() == approx(5.5) and np.abs(np.diff(values, 2)).max() < 0.003
    assert kind.sample(((0, 1), (0.5, 1), (0.5, 2), (1, 2)), np.array([0.499, 0.501])) == approx([1, 2])


def test_they_are_saved_overridden_compared_and_merged(cli, tmp_path):
    fire = gr.Scene()
    fire.create("Flame", gr.ParticleSystem(bursts=[(3, 4)]), gr.Decal())
    fire.save(tmp_path / "fire.scene.json")
    assert "burst at 3 s never comes" in str(fire.problems[0])
    camp = gr.Scene()
    camp.instantiate(fire.path, "Fire")
    paths = [tmp_path / f"{name}.scene.json" for name in ("base", "ours", "theirs")]
    camp.save(paths[0])
    edits = ("size_over_life", [(0, 2)]), ("color_over_life", [(1, "#ff0000")])
    for path, (field, value) in zip(paths[1:], edits, strict=True):
        branch = gr.Scene.load(paths[0])
        setattr(branch["Fire"]["Flame"].get(gr.ParticleSystem), field, value)
        branch.save(path)
    assert "ParticleSystem.size_over_life changed to ((0, 2))" in cli("diff", *paths[:2]).out
    assert cli("merge", *paths).code == 0
    flame = gr.Scene.load(paths[1])["Fire"]["Flame"].get(gr.ParticleSystem)
    assert (flame.size_over_life, flame.color_over_life, flame.bursts) == ([(0, 2)], [(1, (1, 0, 0, 1))], [(3, 4)])
    validator, text = jsonschema.Draft7Validator(scene_schema()), json.dumps(json.loads(paths[1].read_text()))
    assert validator.is_valid(json.loads(text))
    assert not validator.is_valid(json.loads(text.replace("[[0.0, 2.0]]", "[[7, 2]]").replace("[[0, 2]]", "[[7, 2]]")))

import shutil

import numpy as np
import pytest

import greenroom as gr
from greenroom.core.cache import Shipping, cache_folder
from greenroom.engine import engine_of
from greenroom.render.indirect import store
from greenroom.render.indirect.watching import Scenery
from greenroom.render.indirect.world import likeness_of


def likeness(x=3.0, color=(0.5, 0.5, 0.5), sky=1.0, order=1):
    scene = gr.Scene()
    for number in range(20):
        scene.create(f"Wall {number}", gr.MeshRenderer(), position=(100 * number, 0, 0))
    scene.create("Door", gr.MeshRenderer(mesh="builtin:sphere", color=color), position=(x, 0, 5))
    scenery = Scenery(engine_of(scene).simulation)
    scenery.follow()
    scenery.settle()
    return lambda: likeness_of(scenery.batches()()[::order], np.zeros((1, 14)), np.full((8, 3), sky))


@pytest.mark.parametrize(
    ("change", "found"),
    [
        ({"x": 3 + 1e-6, "sky": 1 + 1e-6, "color": (0.5 + 1e-7, 0.5, 0.5)}, "built"),
        ({"order": -1}, "built"),
        ({"x": 3.02}, "own"),
        ({"color": (0.6, 0.5, 0.5)}, "own"),
        ({"sky": 1.02}, "own"),
    ],
)
def test_rounding_finds_it_and_a_real_change_does_not(change, found, monkeypatch, tmp_path):
    monkeypatch.setenv("GREENROOM_CACHE", str(tmp_path / "maker"))
    monkeypatch.setattr(Shipping, "used", set())
    store.name_in_build("built", likeness())
    assert Shipping.used == {cache_folder("likeness") / "built.npz"}
    monkeypatch.setattr(Shipping, "used", None)
    monkeypatch.setattr(Shipping, "folder", shutil.move(tmp_path / "maker", tmp_path / "game"))
    assert store.name_in_build("own", likeness(**change)) == found

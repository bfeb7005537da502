import random

import pytest

import greenroom as gr
from greenroom.engine import engine_of
from support.viewport import cubes

KEYS = [*"QWERXYZFGHL12357", "Shift+H", "Alt+H", "Alt+L", "Shift+G", "Ctrl+G", "Ctrl+Shift+G", "Ctrl+Shift+F", "Ctrl+Z"]


@pytest.mark.parametrize("seed", [0])
def test_random_gestures_raise_nothing_and_undo_to_the_first_file(ui, view, seed):
    chance = random.Random(seed)
    scene = cubes(A=(0, 0, 0), B=(2, 1, 0), C=(-2, 0, 1))
    scene["B"].rotation, scene["B"].scale = (20, 30, 40), (1, -2, 0.5)
    scene["B"].create("Pill", gr.Collider3D(shape="capsule"), position=(1, 0, 0))
    scene["A"].add(gr.Collider3D())
    scene["C"].add(gr.Collider2D())
    scene.create("Spot", gr.Light3D(kind="spot"), position=(0, 3, 0))
    scene.create("Eye", gr.Camera(), position=(0, 1, 3))
    first = engine_of(view.load(scene)).to_bytes("/a.scene.json")

    def anywhere():
        lens = view.stage.lens
        return lens.corner + lens.size * (chance.uniform(0.03, 0.97), chance.uniform(0.03, 0.97))

    for _ in range(25):
        objects = list(scene.walk())
        ui.select(*chance.sample(objects, chance.choice([1, 1, 2, 3])))
        ui.press(chance.choice(KEYS))
        handles = [place for place in view.handles.values() if view.stage.lens.shows(place, -10)]
        start = chance.choice(handles) if handles and chance.random() < 0.8 else anywhere()
        keys, button = chance.choice(["", "", "Ctrl", "Shift", "Alt", "V"]), chance.choice([0, 0, 0, 0, 1, 2])
        ui.drag(start, anywhere(), keys=keys, button=button, steps=1, release=False)
        chance.choice([ui.lose_focus, lambda: ui.press("Escape"), lambda: ui.scroll(3), *[ui.frames] * 4])()
        ui.button(False, button)
        ui.hold(keys, False)
    assert view.steps
    while view.steps:
        ui.document.undo()
    assert engine_of(scene).to_bytes("/a.scene.json") == first

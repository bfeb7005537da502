import os
import random

import pytest

import greenroom as gr
from greenroom.engine import engine_of

pytestmark = pytest.mark.no_views

TEXTS = [
    "1",
    "-0",
    "0",
    "1e300",
    "1e-320",
    "*=1e200",
    "+=2",
    "",
    " ",
    "a##b",
    "%s",
    "가",
    "#123456",
    "t:",
    "Crate",
    "nan",
]
KEYS = "Enter,Escape,Tab,F2,Delete,Ctrl+Z,Ctrl+Y,Ctrl+D,Ctrl+A,Ctrl+K,Up Arrow,Down Arrow,Left Arrow,Ctrl+Up Arrow,End"
# These write files, open other programs or leave the scene.
AVOIDED = ("Apply", "Edit script", "Open prefab", "Save", "New script", "Make prefab", "Browse")


@pytest.mark.parametrize("seed", range(int(os.environ.get("GREENROOM_MONKEY_RUNS", 1))))
def test_no_error_appears_and_undoing_everything_gives_the_first_file(ui, tmp_path, seed):
    chance, path = random.Random(seed), str(tmp_path / "level.scene.json")
    prefab = gr.Scene()
    prefab.create("Bulb", gr.Light3D(kind="spot")).create("Glow", gr.Text())
    prefab.save(tmp_path / "lamp.scene.json")
    scene = gr.Scene()
    scene.instantiate(tmp_path / "lamp.scene.json")
    scene.create_actor("Yard", scale=(1, 2, 3)).create("Crate", gr.MeshRenderer(morph_weights=[1]), gr.Collider3D())
    scene.create("Crate", gr.MeshRenderer(metallic=0.5), rotation=(10, 20, 30))
    scene.save(path)
    before = engine_of(scene).to_bytes(path)
    ui.load(scene)

    def spot():
        wanted = chance.choice([("Hierarchy",), ("Inspector",), ("Inspector",), ("Popup", "Menu_", "Combo")])
        items = [each for each in ui.items if any(name in each.window for name in wanted)]
        items = [each for each in items if not any(word in each.label for word in AVOIDED)]
        return chance.choice(items).at(chance.random(), chance.random()) if items else (100, 100)

    for _ in range(150):
        match chance.randrange(10):
            case 0:
                ui.drag(spot(), spot(), steps=2)
            case 1 | 2:
                ui.press(chance.choice(KEYS.split(",")))
            case 3 | 4:
                ui.type(chance.choice(TEXTS))
            case 5:
                ui.click(spot(), button=1)
            case _:
                ui.click(spot(), keys=chance.choice(["", "", "", "", "Ctrl", "Shift"]))
        ui.editor.dialogs.clear()
    ui.press("Escape", "Escape")
    # A refused edit, such as a move out of a link, has a message of its own and no traceback.
    assert [text for text in ui.take_errors() if "Traceback" in text] == []
    assert ui.document.history.done or ui.document.history.undone
    while ui.document.history.done:
        ui.document.undo()
    assert engine_of(scene).to_bytes(path) == before

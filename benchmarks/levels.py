"""A level as designers build one: instances of a room, which holds instances of four kit models."""

import importlib.util
import shutil
import sys
from pathlib import Path

import greenroom as gr

KIT = Path(__file__).resolve().parents[2] / "shared" / "corpus" / "kit" / "mini-arena"
MODELS = {"Floor": "floor", "Wall": "wall", "Column": "column", "Statue": "statue"}
ROOMS = 10_000

_SCRIPT = """import greenroom as gr


class Room(gr.Script):
    visits: int = 0

    def update(self, dt):
        pass
"""


def kit_model(folder, name):
    """The path of a kit model, once the kit is copied into a folder."""
    if not (kit := Path(folder) / "kit").is_dir():
        shutil.copytree(KIT, kit)
    return str(kit / f"{name}.glb")


def place_of(index):
    return index % 100 * 4.0, 0.0, index // 100 * 4.0


def _room_script(folder):
    (file := folder / "room.py").write_text(_SCRIPT)
    spec = importlib.util.spec_from_file_location("room", file)
    module = sys.modules["room"] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module.Room


def write_level(folder, rooms=ROOMS, *, playable=False):
    """Every tenth room has overrides. A playable one has a mesh collider on each model and a script on each room."""
    folder = Path(folder)
    folder.mkdir(exist_ok=True)
    room = gr.Scene()
    for index, (name, model) in enumerate(MODELS.items()):
        placed = room.instantiate(kit_model(folder, model), name, position=(index % 2 * 1.5, 0, index // 2 * 1.5))
        if playable:
            placed.add(gr.Collider3D(shape="mesh"))
    if playable:
        room.root.add(_room_script(folder)())
    room.save(room_path := folder / "room.scene.json")
    level = gr.Scene()
    for index in range(rooms):
        placed = level.instantiate(room_path, f"Room {index}", position=place_of(index))
        if index % 10 == 0:
            placed["Statue"].rotation.y = 90
            placed["Column"].active = False
    level.save(path := folder / "level.scene.json")
    assert level.stats().objects >= rooms * 9
    return str(path)

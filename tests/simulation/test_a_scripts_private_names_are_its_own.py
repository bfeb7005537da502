"""Whatever a script calls its own attributes, they do not reach the engine's."""

import json

import pytest

import greenroom as gr

NAMES = """_key _slot _record _values _object _fields _family _state _info _bindings _unknown_fields _graph _scene _row
_id _alive _components _enabled _speed _timers _started key slot values info""".split()  # noqa: SIM905

DOOR = f"""
import greenroom as gr

class Door(gr.Script):
    speed: float = 1.0
    visits: list[int] = []

    def start(self):
        for name in {NAMES}:
            setattr(self, name, "gold")
        self.after(0, lambda: self.visits.append(7))

    def update(self, dt):
        self.object.position.x += self.speed
"""


@pytest.fixture
def scene(tmp_path):
    """Its door has started, and has run for two steps."""
    (tmp_path / "door.py").write_text(DOOR, "utf-8")
    lines = [
        {"id": "1", "name": "Level"},
        {"id": "2", "parent": "1", "name": "Door", "components": {"door.py:Door": {"speed": 3}}},
    ]
    file = tmp_path / "level.scene.json"
    file.write_text(json.dumps({"format": "greenroom-scene", "version": 1, "objects": lines}), "utf-8")
    scene = gr.Scene.load(file)
    scene.step()
    scene.step()
    return scene


def test_the_script_runs_and_reads_back_what_it_set(scene):
    door = scene["Door"].get(gr.Script)
    assert (scene["Door"].position.x, door.speed, door.visits) == (6, 3, [7])
    assert {getattr(door, name) for name in NAMES} == {"gold"}


def test_a_save_holds_its_class_and_its_fields_and_nothing_else(scene):
    scene.save()
    saved = json.loads(scene.path.read_text("utf-8"))["objects"][1]
    assert saved["components"] == {"door.py:Door": {"speed": 3, "visits": [7]}}
    again = gr.Scene.load(scene.path)
    again.step()
    assert (again.problems, again["Door"].position.x) == ([], 9)


def test_it_can_be_cloned_and_removed(scene):
    door, clone = scene["Door"], scene["Door"].clone()
    assert type(clone.get(gr.Script)) is type(door.get(gr.Script))
    door.remove(door.get(gr.Script))
    scene.step()
    assert (door.position.x, clone.position.x) == (6, 9)

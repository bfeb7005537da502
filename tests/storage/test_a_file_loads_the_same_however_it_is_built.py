"""The builder works a column at a time and stamps instances. The result must be that of one object after another."""

import json
import random
from contextlib import suppress

import pytest
from msgspec.structs import replace

import greenroom as gr
from greenroom.engine import engine_of
from greenroom.scene import builder
from greenroom.scene.component_state import state_of
from greenroom.scene.snapshots import snapshot
from greenroom.storage import plain_lines
from support.random_edits import random_edit


def outcome(file):
    try:
        scene = gr.Scene.load(file)
    except gr.GreenroomError as error:
        return str(error)
    objects = [
        (obj.name, obj.actor.find(obj.name) is obj, obj.active_in_hierarchy, obj.world_matrix) for obj in scene.walk()
    ]
    return (
        [
            replace(each, instance=each.instance and replace(each.instance, prefab=None, originals={}))
            for each in snapshot(scene.root)
        ],
        [(component.object.id, state_of(component).slot) for obj in scene.walk() for component in obj.components],
        objects,
        [str(problem) for problem in scene.problems],
        engine_of(scene).to_bytes(str(file)),
    )


def both_ways(file, monkeypatch):
    monkeypatch.setattr(plain_lines, "LINES_AT_ONCE", 3)
    monkeypatch.setattr(builder, "_RECORDS_AT_ONCE", 3)
    monkeypatch.setattr(builder, "MANY", 1)
    in_bulk = outcome(file)
    monkeypatch.setattr(builder, "MANY", 10**9)
    monkeypatch.setattr("greenroom.prefabs.expansion.keeps_structure", lambda instance: False)
    assert outcome(file) == in_bulk
    return in_bulk


@pytest.mark.parametrize("seed", range(8))
def test_a_random_scene(seed, tmp_path, monkeypatch):
    rng, scene, file = random.Random(seed), gr.Scene(), tmp_path / "level.scene.json"
    for _ in range(150):
        with suppress(gr.GreenroomError):
            random_edit(rng, scene)
    scene.create("Last").create("Leaf")
    scene.save(file)
    assert both_ways(file, monkeypatch)[-1] == file.read_bytes()


@pytest.mark.parametrize("seed", range(8))
def test_random_nested_prefabs(seed, tmp_path, monkeypatch):
    rng, files = random.Random(seed), []
    for depth in range(3):
        scene = gr.Scene()
        for _ in range(6 if files else 0):
            scene.instantiate(rng.choice(files), position=(rng.random(), 0, 0))
        for _ in range(25):
            with suppress(gr.GreenroomError):
                random_edit(rng, scene)
        scene.save(file := tmp_path / f"{depth}.scene.json")
        files.append(file)
    assert both_ways(file, monkeypatch)[-1] == file.read_bytes()


TANGLES = {
    "an id twice in one piece": lambda objects: objects[8].update(id=objects[7]["id"]),
    "an id twice in two pieces": lambda objects: objects[9].update(id=objects[1]["id"]),
    "the root's id again": lambda objects: objects[9].update(id=objects[0]["id"]),
    "a name twice": lambda objects: objects[9].update(name=objects[1]["name"]),
    "a parent later in the piece": lambda objects: objects[7].update(parent=objects[9]["id"]),
    "a parent in a later piece": lambda objects: objects[2].update(parent=objects[9]["id"]),
    "its own parent": lambda objects: objects[8].update(parent=objects[8]["id"]),
    "no such parent": lambda objects: objects[8].update(parent="abc"),
    "a second root": lambda objects: objects[8].pop("parent"),
    "the root last": lambda objects: objects.append(objects.pop(0)),
}


def flat_file(tmp_path, change):
    scene, file = gr.Scene(), tmp_path / "level.scene.json"
    for number in range(1, 10):
        scene.create(f"n{number}", position=(number, 0, 0))
    scene.save(file)
    data = json.loads(file.read_bytes())
    change(data["objects"])
    file.write_text(json.dumps(data))
    return file


@pytest.mark.parametrize("tangle", TANGLES)
def test_a_tangled_file_is_sorted_out_or_refused(tangle, tmp_path, monkeypatch):
    loaded = both_ways(flat_file(tmp_path, TANGLES[tangle]), monkeypatch)
    assert isinstance(loaded, str) != (tangle in ("a name twice", "the root last") or "later" in tangle)


def test_a_file_that_is_not_depth_first(tmp_path, monkeypatch):
    file = flat_file(tmp_path, lambda objects: objects[9].update(parent=objects[1]["id"]))
    both_ways(file, monkeypatch)
    assert gr.Scene.load(file)["n1"].children[0].world_position.x == 10


def test_a_fault_is_numbered_in_the_whole_file(tmp_path, monkeypatch):
    file = flat_file(tmp_path, lambda objects: objects[8].update(position=[1, 2]))
    assert "object 9 ('n8'): position" in both_ways(file, monkeypatch)

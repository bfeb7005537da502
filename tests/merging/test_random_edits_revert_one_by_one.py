"""The Changes view's model, held against the scene file itself: no differences means the same bytes."""

import random
from contextlib import suppress

import pytest

import greenroom as gr
from greenroom.editor.model import operations, prefabs
from greenroom.editor.model.changes.comparison import Comparison
from greenroom.editor.model.changes.describing import described
from greenroom.editor.model.changes.reverting import revert, revert_all
from greenroom.editor.model.document import Document
from greenroom.storage.comparing.diff import diff_files


@pytest.fixture
def document(tmp_path):
    lamp = gr.Scene()
    lamp.create("Post", gr.MeshRenderer()).create("Bulb", gr.Light3D(), position=(0, 2, 0))
    lamp.create("Mosaic", gr.TileMap()).get(gr.TileMap).set_tile(0, 0, 1)
    lamp.save(tmp_path / "lamp.scene.json")
    street = gr.Scene()
    street.instantiate(tmp_path / "lamp.scene.json").position = (1, 0, 0)
    street.create("Sign", gr.MeshRenderer())
    street.save(tmp_path / "street.scene.json")
    scene = gr.Scene()
    for index in range(3):
        house = scene.create(f"House {index}", gr.MeshRenderer(), position=(index, 0, 0), rotation=(0, 30 * index, 0))
        house.create(f"Door {index}", gr.MeshRenderer(color="#884400")).create(f"Knob {index}")
    scene.instantiate(tmp_path / "street.scene.json")
    scene.instantiate(tmp_path / "lamp.scene.json")["Bulb"].create("Moth").position = (0, 1, 0)
    scene["lamp"]["Bulb"].get(gr.Light3D).intensity = 7
    scene.save(tmp_path / "level.scene.json")
    return Document.open(str(tmp_path / "level.scene.json"))


def edit_at_random(document, chance):
    every = sorted(document.graph.objects.values(), key=lambda obj: (obj.name, [*obj.world_position]))
    obj, other = (chance.choice(every) for _ in range(2))
    with suppress(gr.GreenroomError), document.history.step("Edit"):
        match chance.randrange(11):
            case 0:
                obj.position = (chance.randrange(5), 1, 2)
            case 1:
                obj.name = chance.choice([other.name, f"Name {chance.random()}"])
            case 2:
                obj.create(f"New {chance.random()}", gr.MeshRenderer())
            case 3:
                obj.destroy()
            case 4 | 5 if obj.parent:
                operations.reparent(document, [obj], other)
            case 6 if obj.parent:
                obj.parent.add_child(obj, index=0)
            case 7:
                obj.remove(obj.components[0]) if obj.components else obj.add(gr.Camera(fov=30))
            case 8 if obj.components:
                obj.components[0].enabled = chance.random() < 0.5
            case 9 if obj.get(gr.TileMap):
                obj.get(gr.TileMap).set_tile(chance.randrange(3), 0, 2)
            case 10 if obj.id in document.graph.instances:
                prefabs.unpack(document, obj)


def file_differences(document):
    now = document.engine.to_bytes(document.path)
    return [f"{each.object}: {each.text}" for each in diff_files(document.on_disk, document.path, now, document.path)]


def from_scratch(document):
    fresh = Comparison(document, document.on_disk)
    fresh.refresh()
    fresh.close()
    return fresh.found


@pytest.mark.parametrize("seed", [*range(24), 45, 55])
def test_reverting_every_listed_change_gives_the_saved_file_and_each_revert_undoes(document, seed):
    chance, comparison = random.Random(seed), Comparison(document, document.on_disk)
    for _ in range(10):
        edit_at_random(document, chance)
        if chance.random() < 0.15:
            document.undo()
        comparison.refresh()
        assert comparison.found == from_scratch(document)
        assert comparison.found or not file_differences(document)
    edited, steps = document.engine.to_bytes(document.path), len(document.history.done)
    for _ in range(200):
        if not (listed := comparison.differences()):
            break
        assert all(described(comparison, each)[0] for each in listed)
        try:
            revert(comparison, [chance.choice(listed)])
        except gr.GreenroomError as error:
            assert "Revert that first" in str(error)
        comparison.refresh()
        assert comparison.found == from_scratch(document)
    assert (comparison.differences(), file_differences(document)) == ([], [])
    while len(document.history.done) > steps:
        document.undo()
    assert document.engine.to_bytes(document.path) == edited
    revert_all(comparison)
    comparison.refresh()
    assert (comparison.found, document.engine.to_bytes(document.path)) == ({}, document.on_disk)

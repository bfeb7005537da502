import pytest

import greenroom as gr
from greenroom.editor.model import conflicts, prefabs
from greenroom.editor.model.changes.comparison import Comparison
from greenroom.editor.model.changes.describing import described
from greenroom.editor.model.document import Document
from support.instances import has_overrides
from support.timelines import OPEN, edited, key, keys_of, write_door, write_house


@pytest.fixture
def door(tmp_path):
    return write_door(tmp_path)


@pytest.fixture
def document(door):
    return Document(gr.Scene.load(write_house(door)))


def test_undo_and_revert_take_an_instances_keys_back(document):
    front = document.scene["Front"]
    key(front, 1, 5)
    document.undo()
    assert (keys_of(front), has_overrides(front)) == (OPEN, False)
    document.redo()
    assert keys_of(front) == [(0, 0), (1, 5), (2, 45)]
    prefabs.revert(document, front, "Timeline", "tracks")
    assert (keys_of(document.scene["Front"]), has_overrides(document.scene["Front"])) == (OPEN, False)


def test_applying_and_reloading_leave_other_overrides_in_place(document, door):
    scene = document.scene
    key(scene["Front"], 1, 5)
    key(scene["Back"], 2)
    prefabs.apply_all(document, scene["Front"])
    document.save()
    assert keys_of(gr.Scene.load(door).root) == [(0, 0), (1, 5), (2, 45)]
    assert (keys_of(scene["Back"]), has_overrides(scene["Front"])) == ([(0, 0), (1, 5)], False)
    edited(door, lambda source: key(source.root, 3, 7))
    scene._assets.forget(door.as_posix())
    document.follow_sources()
    scene["Back"].get(gr.Timeline).sample("open", 2)
    assert (keys_of(scene["Back"]), scene["Back"]["Leaf"].rotation.y) == ([(0, 0), (1, 5), (3, 7)], 6)


def test_unpacking_stacks_the_keys_of_two_levels(door, tmp_path):
    scene = gr.Scene()
    house = scene.instantiate(edited(write_house(door), lambda each: key(each["Front"], 2)), "House")
    key(house["Front"], 1, 5)
    scene.save(tmp_path / "street.scene.json")
    prefabs.unpack(document := Document(scene), house)
    document.save()
    edited(door, lambda source: key(source.root, 0, 1))
    assert keys_of(gr.Scene.load(scene.path)["House"]["Front"]) == [(0, 1), (1, 5)]


def test_resolving_a_conflict_changes_only_its_key(cli, door, tmp_path):
    ours, theirs = (
        edited(door, lambda scene, value=value: key(scene.root, 1, value), tmp_path / f"{value}.scene.json")
        for value in (70, 100)
    )
    assert cli("merge", door, ours, theirs).code == 1
    document = Document(gr.Scene.load(ours))
    key(document.scene.root, 2, 3)
    conflicts.resolve_all(document, "theirs")
    assert (keys_of(document.scene.root), document.scene.problems) == ([(0, 0), (1, 100), (2, 3)], [])


def test_the_changes_view_names_the_key(document):
    key(document.scene["Front"], 1, 5)
    comparison = Comparison(document, document.on_disk)
    comparison.refresh()
    (told,) = [described(comparison, each)[0] for found in comparison.found.values() for each in found]
    assert told == 'Timeline.tracks (override): rotation.y of "Leaf" in "open": key at 1 s changed from 90 to 5'

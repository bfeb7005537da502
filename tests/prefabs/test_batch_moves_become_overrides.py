import numpy as np
import pytest

import greenroom as gr
from greenroom.editor.model import prefabs
from greenroom.editor.model.document import Document
from greenroom.editor.model.journal import Journal
from greenroom.editor.model.recovery import leftovers, recover
from greenroom.scene.records import OBJECT

pytestmark = pytest.mark.parametrize("count", [3, 70], ids=["few", "many"])
every_part = pytest.mark.parametrize(
    "pick",
    [lambda row: row, lambda row: row["Lamp"], lambda row: row["Lamp"]["Bulb"]],
    ids=["instance", "nested instance", "object in that"],
)
every_field = pytest.mark.parametrize("field", ["position", "rotation", "scale", "quaternion_xyzw"])


@pytest.fixture
def town(lamp, tmp_path, count):
    """A loaded scene of corners, each of which holds a Lamp."""
    corner, town = gr.Scene(), gr.Scene()
    corner.instantiate(lamp, "Lamp", position=(1, 0, 1))
    corner.save(tmp_path / "corner.scene.json")
    for _ in range(count):
        town.instantiate(corner.path)
    town.save(tmp_path / "town.scene.json")
    return gr.Scene.load(town.path)


def batch_of(scene, pick):
    """It leaves the first corner out."""
    return scene.batch([pick(corner) for corner in scene.root.children[1:]])


def move(batch, field):
    values = np.random.default_rng(0).uniform(1, 2, getattr(batch, field).shape)
    setattr(batch, field, values / np.linalg.norm(values, axis=1, keepdims=True))
    return batch.world_matrices


@every_part
@every_field
def test_a_move_is_an_override_of_that_field_and_is_saved(town, pick, field):
    moved = move(batch_of(town, pick), field)
    town.save()
    for scene in (town, gr.Scene.load(town.path)):
        first, *others = map(pick, scene.root.children)
        assert np.allclose(batch_of(scene, pick).world_matrices, moved, rtol=0, atol=1e-12)
        for name in ("position", "rotation", "scale"):
            expected = name == field.replace("quaternion_xyzw", "rotation")
            assert {prefabs.is_overridden(each, OBJECT, name) for each in others} == {expected}
        assert not prefabs.is_overridden(first)


@every_part
@every_field
def test_undo_takes_the_override_away_and_redo_brings_it_back(town, pick, field):
    document, batch, original = Document(town), batch_of(town, pick), town.path.read_bytes()
    before = batch.world_matrices
    with document.history.step("Move"):
        moved = move(batch, field)
    document.save()
    edited = town.path.read_bytes()
    for travel, matrices, content in ((document.undo, before, original), (document.redo, moved, edited)):
        travel()
        document.save()
        assert np.array_equal(batch.world_matrices, matrices)
        assert town.path.read_bytes() == content
    assert edited != original


def test_undoing_a_second_move_keeps_the_first_as_an_override(town):
    document, bulbs = Document(town), batch_of(town, lambda corner: corner["Lamp"]["Bulb"])
    for _ in range(2):
        with document.history.step("Raise"):
            bulbs.position += (0, 1, 0)
    document.undo()
    document.save()
    heights = [corner["Lamp"]["Bulb"].position.y for corner in gr.Scene.load(town.path).root.children]
    assert heights == [2] + [3] * (len(heights) - 1)


def test_moved_objects_stay_when_the_prefab_moves_its_own_and_are_recovered(town, lamp):
    document = Document(town)
    journal = Journal(document, pytest.fail)
    with document.history.step("Raise"):
        batch_of(town, lambda corner: corner["Lamp"]["Bulb"]).position += (0, 1, 0)
    source = gr.Scene.load(lamp)
    source["Bulb"].position.y = 7
    source.save()
    document.assets.forget(lamp.as_posix())
    document.follow_sources()
    journal.close(keep=True)
    for scene in (town, recover(*leftovers()).scene):
        heights = [corner["Lamp"]["Bulb"].position.y for corner in scene.root.children]
        assert heights == [7] + [3] * (len(heights) - 1)

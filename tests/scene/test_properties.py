import contextlib
import random

import msgspec
import numpy as np
import pytest

import greenroom as gr
from greenroom.editor.model.history import History
from greenroom.engine import engine_of
from greenroom.prefabs.expansion import collapse
from greenroom.prefabs.instancing import rebuild_instance
from greenroom.scene import builder, snapshots
from greenroom.scene.component_state import class_info
from greenroom.scene.snapshots import snapshot
from greenroom.storage.line_format import read_line, write_line
from greenroom.storage.plain_lines import read_lines, write_lines
from support.random_edits import random_edit
from support.shuffled import shuffle


@pytest.fixture(autouse=True)
def both_paths(seed, monkeypatch):
    """Odd seeds take the bulk path for every subtree, however small."""
    if seed % 2:
        for module in (builder, snapshots):
            monkeypatch.setattr(module, "MANY", 2)


def turn(axis, degrees):
    a, b = (axis + 1) % 3, (axis + 2) % 3
    matrix, c, s = np.eye(3), np.cos(np.radians(degrees)), np.sin(np.radians(degrees))
    matrix[a, a], matrix[a, b], matrix[b, a], matrix[b, b] = c, -s, s, c
    return matrix


def oracle(obj):
    x, y, z = obj.rotation
    xy, xz, yz = obj.shear
    local = np.eye(4)
    shear = [[1, xy, xz], [0, 1, yz], [0, 0, 1]]
    local[:3, :3] = turn(1, y) @ turn(0, x) @ turn(2, z) @ shear @ np.diag(list(obj.scale))
    local[:3, 3] = list(obj.position)
    return local if obj.parent is None else oracle(obj.parent) @ local


def world(obj):
    return np.array(obj.world_matrix.to_list()).T


def content(scene):
    """Everything about a scene's objects, whether or not its scripts are loaded."""

    def fields(component):
        data = component.unknown_fields | component.values
        if ":" in component.key:
            return data
        return {name: field.default for name, field in class_info(component.cls).fields.items()} | data

    own = ("id", "parent", "name", "actor", "active", "tags", "position", "rotation", "scale", "shear")
    return [
        ([getattr(record, name) for name in own], {each.key: fields(each) for each in record.components})
        for record in snapshot(scene.root)
    ]


def scene_with_sources(rng, folder):
    """An empty saved scene, and two files to link to, of which the second links to the first."""
    sources = []
    for name in ("inner", "outer"):
        source = gr.Scene()
        source.save(folder / "parts" / f"{name}.scene.json")
        source.create("A").create("B").create("C")
        shuffle(rng, source, 25, sources)
        source.save()
        sources.append(source.path)
    scene = gr.Scene()
    scene.save(folder / "level.scene.json")
    return scene, sources


@pytest.mark.parametrize("seed", range(12))
def test_random_edits_agree_with_a_naive_matrix_oracle(seed):
    rng, scene = random.Random(seed), gr.Scene()
    for _ in range(60):
        shuffle(rng, scene, 4)
        objects = [scene.root, *scene.walk()]
        probe = rng.choice(objects)
        np.testing.assert_allclose(world(probe), oracle(probe), rtol=1e-9, atol=1e-9)
        if rng.random() < 0.3:
            expected = [oracle(obj) for obj in objects]
            np.testing.assert_allclose(scene.batch(objects).world_matrices, expected, rtol=1e-9, atol=1e-9)
            for obj in objects[1:]:
                assert obj.actor.find(obj.name) is obj
                assert obj.active_in_hierarchy == (obj.active and obj.parent.active_in_hierarchy)


@pytest.mark.parametrize("seed", range(8))
def test_reparenting_keeps_every_world_matrix(seed):
    rng, scene = random.Random(seed), gr.Scene()
    shuffle(rng, scene, 150)
    objects = [scene.root, scene.create(), *scene.walk()]
    before = scene.batch(objects).world_matrices
    for _ in range(30):
        with contextlib.suppress(gr.GreenroomError):
            rng.choice(objects).add_child(rng.choice(objects))
    np.testing.assert_allclose([world(obj) for obj in objects], before, rtol=1e-9, atol=1e-9)


@pytest.mark.parametrize("seed", range(25))
def test_undo_and_redo_pass_through_every_file_byte_for_byte(seed, tmp_path):
    rng = random.Random(seed)
    scene, sources = scene_with_sources(rng, tmp_path)
    history = History(scene._graph)

    def state():
        return engine_of(scene).to_bytes(scene._graph.path), content(scene)

    states = [state()]
    for _ in range(40):
        with history.step("Edit"):
            shuffle(rng, scene, rng.randrange(1, 6), sources)
        if len(history.done) == len(states):
            states.append(state())
        assert state() == states[-1]
    for expected in states[-2::-1]:
        history.undo()
        assert state() == expected
    assert state()[0] == scene.path.read_bytes()
    for expected in states[1:]:
        history.redo()
        assert state() == expected


@pytest.mark.parametrize("seed", range(25))
def test_a_saved_scene_loads_the_same_and_saves_identically(seed, tmp_path):
    rng = random.Random(seed)
    scene, sources = scene_with_sources(rng, tmp_path)
    for _ in range(5):
        shuffle(rng, scene, 40, sources)
        scene.save()
        saved = scene.path.read_bytes()
        loaded = gr.Scene.load(scene.path)
        assert content(loaded) == content(scene)
        loaded.save()
        assert scene.path.read_bytes() == saved
        for identity in list(scene._graph.instances):
            rebuild_instance(scene._graph.objects[identity], engine_of(scene).prefabs.get_or_stand_in)
        assert content(loaded) == content(scene)


@pytest.mark.parametrize("seed", range(6))
def test_a_refused_edit_changes_nothing(seed, tmp_path):
    rng = random.Random(seed)
    scene, sources = scene_with_sources(rng, tmp_path)
    history, refused = History(scene._graph), 0
    for _ in range(150):
        before = content(scene)
        try:
            random_edit(rng, scene, sources)
        except gr.GreenroomError:
            refused += 1
            assert content(scene) == before
            assert not history.has_open_edits
        history.commit()
    assert refused


@pytest.mark.parametrize("seed", range(6))
def test_the_quick_line_codec_agrees_with_the_general_one(seed, tmp_path):
    rng = random.Random(seed)
    scene, sources = scene_with_sources(rng, tmp_path)
    shuffle(rng, scene, 200, sources)
    records, folder = collapse(snapshot(scene.root)), scene._graph.folder
    lines = [msgspec.json.encode(write_line(record, folder)) for record in records]
    assert write_lines(records, folder).splitlines() == lines
    read_lines([msgspec.Raw(line) for line in lines], folder, found := [])
    assert found == [read_line(msgspec.json.decode(line), folder) for line in lines]

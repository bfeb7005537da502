import contextlib
import random

import pytest

import greenroom as gr
from greenroom.editor.model import conflicts
from greenroom.editor.model.document import Document
from greenroom.engine import engine_of
from greenroom.storage.comparing.diff import diff_files
from greenroom.storage.comparing.merge import merge_files
from support.random_edits import Everything, edit_component, vector
from support.scenes import copy_of
from support.shuffled import level_with_prefabs, look, shuffle


def base_level(seed, folder):
    rng = random.Random(seed)
    document, sources = level_with_prefabs(rng, folder)
    document.graph.id_source = random.Random(seed)
    shuffle(rng, document.scene, 40, sources)
    document.save()
    return rng, document.path, sources


def opened(path, content):
    with open(path, "wb") as file:
        file.write(content)
    return gr.Scene.load(path)


def move(obj, other, rng):
    obj.position = vector(rng, 3)


def turn(obj, other, rng):
    obj.rotation = vector(rng, 400)


def reparent(obj, other, rng):
    other.add_child(obj, keep_world=False)


def independent_edits(rng, scene, reparenting):
    """Edits as functions of a scene, no two of which touch the same object and field."""
    objects = list(scene.walk())
    doomed = [obj for obj in objects if not obj.children and rng.random() < 0.15]
    kept = [obj.id for obj in objects if obj not in doomed]
    anchors = [scene.root.id, *kept]

    def create(obj, other, rng):
        obj._graph.id_source = rng
        obj.create(f"new {rng.random()}", Everything(target=other), position=vector(rng, 3))

    ways = [
        lambda obj, other, rng: setattr(obj, "name", f"renamed {rng.random()}"),
        move,
        turn,
        lambda obj, other, rng: setattr(obj, "active", not obj.active),
        *[reparent] * reparenting,
        lambda obj, other, rng: [edit_component(rng, obj, [other]) for _ in range(3)],
        create,
    ]
    plans = [(lambda obj, other, rng: obj.destroy(), obj.id, scene.root.id, 0) for obj in doomed]
    plans += [(way, each, rng.choice(anchors), rng.random()) for each in kept for way in ways if rng.random() < 0.15]
    rng.shuffle(plans)
    return plans


def perform(scene, plan):
    way, subject, other, seed = plan
    way(scene._graph.objects[subject], scene._graph.objects[other], random.Random(seed))


def unordered(scene):
    return {each["id"]: each for each in look(scene)}


@pytest.mark.parametrize("reparenting", [False, True])
@pytest.mark.parametrize("seed", range(10))
def test_edits_to_different_objects_and_fields_merge_to_the_same_scene_in_either_order(seed, reparenting, tmp_path):
    rng, path, _ = base_level(seed, tmp_path)
    together, *branches = (gr.Scene.load(path) for _ in range(3))
    base, done = engine_of(together).to_bytes(path), 0
    for plan in independent_edits(rng, together, reparenting):
        # A new parent and a transform, its own or one above it, are not independent.
        branch = branches[0] if reparenting and plan[0] in (move, turn, reparent) else rng.choice(branches)
        trial = [copy_of(branch), copy_of(together)]
        with contextlib.suppress(gr.GreenroomError):
            for scene in (*trial, branch, together):
                perform(scene, plan)
            done += 1
    ours, theirs = (engine_of(each).to_bytes(path) for each in branches)
    merged, mirrored = merge_files(base, ours, theirs, path), merge_files(base, theirs, ours, path)
    assert done
    assert merged.conflicts == []
    assert merged == mirrored
    assert unordered(opened(path, merged.content)) == unordered(together)


@pytest.mark.parametrize("seed", range(10))
def test_any_two_branches_merge_to_a_file_that_opens_and_whose_conflicts_can_be_settled(seed, tmp_path):
    rng, path, sources = base_level(seed, tmp_path)
    branches = [gr.Scene.load(path) for _ in range(2)]
    base, known = engine_of(branches[0]).to_bytes(path), set(branches[0]._graph.objects)
    for branch in branches:
        shuffle(rng, branch, 40, sources)
    ours, theirs = (engine_of(each).to_bytes(path) for each in branches)
    for one_sided in ((base, ours), (ours, base), (ours, ours)):
        merged = merge_files(base, *one_sided, path)
        assert merged.conflicts == []
        assert look(opened(path, merged.content)) == look(branches[0])
    assert diff_files(base, path, ours, path)

    merged = merge_files(base, ours, theirs, path)
    document = Document(opened(path, merged.content))
    ids = [set(each._graph.objects) for each in branches]
    assert (ids[0] | ids[1]) - known <= document.graph.objects.keys()
    assert len(conflicts.conflicts_in(document.graph)) == len(merged.conflicts)
    before = engine_of(document.scene).to_bytes(path)
    for side in ("ours", "theirs"):
        conflicts.resolve_all(document, side)
        assert conflicts.conflicts_in(document.graph) == []
        assert look(opened(path, engine_of(document.scene).to_bytes(path))) == look(document.scene)
        document.undo()
        assert engine_of(document.scene).to_bytes(path) == before

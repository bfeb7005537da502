import contextlib
import random

import pytest

import greenroom as gr
from greenroom.editor.model import prefabs
from greenroom.engine import engine_of
from support.instances import has_overrides
from support.shuffled import level_with_prefabs, look, names_are_settled, shuffle


def edited_level(seed, folder):
    rng = random.Random(seed)
    document, sources = level_with_prefabs(rng, folder)
    with document.history.step("Edit"):
        shuffle(rng, document.scene, 50, sources[:1])
    return rng, document, sources


def instances(document):
    return [obj for obj in document.scene.walk() if prefabs.instance_of(obj) is obj]


def check_saves_and_undoes(document, sources, before, files):
    document.save()
    after, written = look(document.scene), [each.read_bytes() for each in sources]
    assert look(gr.Scene.load(document.path)) == after
    while document.history.done[-1].label != "Edit":
        document.undo()
    document.save()
    assert (look(document.scene), [each.read_bytes() for each in sources]) == (before, files)
    while document.history.undone:
        document.redo()
    document.save()
    assert (look(document.scene), [each.read_bytes() for each in sources]) == (after, written)


@pytest.mark.parametrize("seed", range(6))
def test_unpacking_and_making_prefabs_leave_the_scene_as_it_looked(seed, tmp_path):
    rng, document, sources = edited_level(seed, tmp_path)
    before, looked = look(document.scene), look(document.scene, ids=False)
    for number in range(4):
        if actors := instances(document):
            prefabs.unpack(document, rng.choice(actors), completely=rng.random() < 0.2)
        if tops := [obj for obj in document.scene.root.children if isinstance(obj, gr.Actor)]:
            prefabs.make_prefab(document, [rng.choice(tops)], f"made {number}.scene.json")
        assert look(document.scene, ids=False) == looked
    check_saves_and_undoes(document, sources, before, [each.read_bytes() for each in sources])


@pytest.mark.parametrize("seed", range(8))
def test_applying_leaves_the_instance_as_it_looked(seed, tmp_path):
    rng, document, sources = edited_level(seed, tmp_path)
    before, files = look(document.scene), [each.read_bytes() for each in sources]
    for actor in instances(document):
        # One that holds another instance would see that one change.
        if actor.alive and not any(prefabs.instance_of(obj) is obj for obj in actor.walk()):
            names = names_are_settled(document.scene)
            looked = look(actor, ids=False, names=names)
            with contextlib.suppress(gr.GreenroomError):
                prefabs.apply(document, rng.choice([actor, *actor.walk()]))
            with contextlib.suppress(gr.GreenroomError):
                prefabs.apply_all(document, actor)
            if (
                (preserved := document.graph.preserved.get(actor.id))
                and preserved.under
                and not names_are_settled(document.scene)
            ):
                # It took its own parent out of the prefab around it, and its name is taken where it was put instead.
                looked[0] |= {"name": actor.name} if names else {}
            assert look(actor, ids=False, names=names) == looked
    check_saves_and_undoes(document, sources, before, files)


@pytest.mark.parametrize("seed", range(4))
def test_a_reverted_instance_is_like_a_new_one(seed, tmp_path):
    _, document, sources = edited_level(seed, tmp_path)
    before = look(document.scene)
    for actor in document.scene.root.children:
        if prefabs.instance_of(actor):
            prefabs.revert_all(document, actor)
            place = {"position": actor.position, "name": actor.name}
            fresh = gr.Scene().instantiate(document.graph.instances[actor.id].path, **place)
            reverted, new = look(actor, ids=False), look(fresh, ids=False)
            assert (reverted[0] | {"rotation": 0}, reverted[1:]) == (new[0] | {"rotation": 0}, new[1:])
            assert not has_overrides(actor)
    check_saves_and_undoes(document, sources, before, [each.read_bytes() for each in sources])


@pytest.mark.parametrize("seed", range(5))
def test_undo_stays_sound_while_sources_change_underneath(seed, tmp_path):
    rng = random.Random(seed)
    document, sources = level_with_prefabs(rng, tmp_path)
    history, first = document.history, document.scene.path.read_bytes()
    for _ in range(30):
        choice = rng.random()
        if choice < 0.2:
            source = gr.Scene.load(rng.choice(sources))
            shuffle(rng, source, 8)
            source.save()
            steps, unsaved = len(history.done), document.unsaved
            document.scene._assets.forget(source._graph.path)
            document.follow_sources()
            assert (len(history.done), document.unsaved) == (steps, unsaved)
        elif choice < 0.6:
            with history.step("Edit"):
                shuffle(rng, document.scene, 5, sources)
        else:
            rng.choice([document.undo, document.undo, document.redo])()
        probe = tmp_path / "probe.scene.json"
        probe.write_bytes(engine_of(document.scene).to_bytes(document.path))
        names = names_are_settled(document.scene)
        assert look(gr.Scene.load(probe), names=names) == look(document.scene, names=names)
    while history.done:
        document.undo()
    assert engine_of(document.scene).to_bytes(document.path) == first
    assert not document.unsaved

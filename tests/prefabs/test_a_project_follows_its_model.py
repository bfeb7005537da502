"""Random work on a level with nested prefabs, held to a model: what it looked like at each point of its history."""

import contextlib
import os
import random

import pytest

import greenroom as gr
from greenroom.editor.model import disk, prefabs
from greenroom.editor.model.document import Document
from greenroom.editor.model.journal import Journal
from greenroom.editor.model.recovery import leftovers, recover
from support.random_edits import Everything
from support.shuffled import level_with_prefabs, look, shuffle

SEEDS = range(int(os.environ.get("GREENROOM_SEEDS", 12)))


def instances(scene):
    return [obj for obj in scene.walk() if prefabs.instance_of(obj) is obj]


def seen(scene, ids=True):
    """Names are left out: a prefab's object gives way when its name is taken, and takes it back at the next load."""
    return look(scene, ids=ids, names=False)


class Project:
    def __init__(self, seed, folder):
        self.rng, self.folder, self.made = random.Random(seed), folder, 0
        document, self.sources = level_with_prefabs(self.rng, folder)
        self.journal = None
        self.open(document)
        self.edit()
        self.save()

    def open(self, document):
        if self.journal:
            self.journal.close(keep=False)
        self.document, self.journal = document, Journal(document, pytest.fail)
        document.graph.id_source = random.Random(self.rng.random())
        self.history = {0: seen(document.scene)}
        """What the level looked like after so many steps."""

    @property
    def scene(self):
        return self.document.scene

    def step(self, change):
        before = len(self.document.history.done)
        with contextlib.suppress(gr.GreenroomError):
            change()
        if (count := len(self.document.history.done)) != before:
            self.history[count] = seen(self.scene)

    def edit(self):
        def change():
            with self.document.history.step("Edit"):
                shuffle(self.rng, self.scene, 12, self.sources)

        self.step(change)

    def apply(self):
        if actors := instances(self.scene):
            self.step(lambda: prefabs.apply_all(self.document, self.rng.choice(actors)))

    def unpack(self):
        if actors := instances(self.scene):
            self.step(
                lambda: prefabs.unpack(self.document, self.rng.choice(actors), completely=self.rng.random() < 0.2)
            )

    def make_prefab(self):
        self.made += 1
        if tops := [obj for obj in self.scene.root.children if isinstance(obj, gr.Actor)]:
            self.step(lambda: prefabs.make_prefab(self.document, [self.rng.choice(tops)], f"{self.made}.scene.json"))

    def undo(self):
        self.document.undo()

    def redo(self):
        self.document.redo()

    def save(self):
        self.document.save()
        self.saved = seen(self.scene)

    def discard(self):
        self.open(Document.open(self.document.path))
        assert seen(self.scene) == self.saved

    def kill(self):
        before, unsaved = seen(self.scene), self.document.unsaved
        self.journal.close(keep=True)
        if found := leftovers():
            self.open(recover(found[0]))
            found[0].discard()
        else:
            assert not unsaved
            self.discard()
        assert seen(self.scene) == before

    def pull(self):
        """Someone else saves the level, and the editor merges that or reloads."""
        other, before, merging = gr.Scene.load(self.document.path), seen(self.scene), self.rng.random() < 0.7
        other.create(name := f"Theirs {self.rng.random()}")
        other.save()
        self.saved = seen(other)
        self.step(
            lambda: (disk.merge if merging else disk.reload)(self.document, self.document.path, other.path.read_bytes())
        )
        # An earlier pull that was undone comes in again too.
        now, ours = seen(self.scene), {each["id"] for each in before}
        assert name in self.scene
        assert [each for each in now if each["id"] in ours] == before if merging else now == self.saved

    def check(self):
        assert seen(self.scene) == self.history[len(self.document.history.done)]
        assert seen(gr.Scene.load(self.document.path)) == self.saved

    @contextlib.contextmanager
    def missing(self, path):
        os.rename(path, hidden := path.with_suffix(".away"))
        self.open(Document.open(self.document.path))
        yield
        self.document.save()
        os.rename(hidden, path)
        self.scene._assets.forget(path.as_posix())
        self.document.follow_sources()


def test_a_merge_keeps_an_apply_that_was_saved_and_then_undone_past_an_earlier_merge(tmp_path):
    gr.Scene().save(tmp_path / "room.scene.json")
    level = gr.Scene()
    level.instantiate(tmp_path / "room.scene.json", "Room").create("Lamp")
    level.save(path := tmp_path / "level.scene.json")
    document = Document.open(str(path))

    def pull(name):
        (other := gr.Scene.load(path)).create(name)
        other.save()
        disk.merge(document, document.path, path.read_bytes())

    prefabs.apply_all(document, document.scene["Room"])
    pull("First")
    document.save()
    document.undo()
    document.undo()
    pull("Second")
    assert [obj.name for obj in document.scene.walk()] == ["Room", "Lamp", "Second"]


@pytest.mark.parametrize("seed", SEEDS)
def test_the_files_hold_what_was_last_saved_whatever_the_order(seed, tmp_path):
    project = Project(seed, tmp_path)
    names = "edit edit apply apply apply unpack make_prefab undo undo undo redo save save discard kill pull"
    for _ in range(40):
        getattr(project, project.rng.choice(names.split()))()
        project.check()
    project.journal.close(keep=False)


@pytest.mark.parametrize("operation", ["save", "unpack", "make_prefab", "apply"])
@pytest.mark.parametrize("seed", SEEDS)
def test_nothing_is_lost_while_a_source_is_missing(seed, operation, tmp_path):
    project = Project(seed, tmp_path)
    for _ in range(3):
        project.edit()
    project.scene.create("Watcher", Everything(friends=list(project.scene.walk())))
    project.save()
    before = gr.Scene.load(project.document.path)
    with project.missing(project.rng.choice(project.sources) if operation != "apply" else project.sources[0]):
        if operation != "apply":
            getattr(project, operation)()
        elif outers := [each for each in instances(project.scene) if len(instances(each)) == 0]:
            actor = project.rng.choice(outers)
            project.step(lambda: prefabs.apply_all(project.document, actor))
    after = gr.Scene.load(project.document.path)
    if operation != "apply":
        assert seen(after, ids=False) == seen(project.scene, ids=False) == seen(before, ids=False)
    elif outers:
        assert seen(after._graph.objects[actor.id], ids=False) == seen(before._graph.objects[actor.id], ids=False)
    project.journal.close(keep=False)


@pytest.mark.parametrize("seed", SEEDS)
def test_apply_keeps_the_order_of_siblings_while_a_nested_prefab_is_missing(seed, tmp_path):
    rng, paths = random.Random(seed), [tmp_path / f"{name}.scene.json" for name in ("inner", "outer", "level")]
    for depth, path in enumerate(paths):
        scene = gr.Scene()
        top = scene.instantiate(paths[depth - 1], f"Link {depth}") if depth else scene.root
        for number in range(3):
            parent = rng.choice([top, top, *(each for each in top.walk() if isinstance(each, gr.Actor))])
            parent.add_child(parent.create(f"Own {depth}{number}"), index=rng.choice([None, 0, 1, 2]))
            with contextlib.suppress(gr.GreenroomError):
                rng.choice([top, parent]).add_child(rng.choice(list(top.walk())), index=rng.randrange(3))
        scene.save(path)
    before = seen(gr.Scene.load(paths[2]), ids=False), [each.name for each in gr.Scene.load(paths[2]).walk()]
    os.rename(paths[0], hidden := tmp_path / "away")
    document = Document.open(str(paths[2]))
    with contextlib.suppress(gr.GreenroomError):
        prefabs.apply_all(document, document.scene["Link 2"])
    document.save()
    os.rename(hidden, paths[0])
    after = gr.Scene.load(paths[2])
    assert (seen(after, ids=False), [each.name for each in after.walk()]) == before


@pytest.mark.parametrize("seed", SEEDS)
def test_a_scene_that_uses_the_level_keeps_its_overrides_when_the_level_is_reorganised(seed, tmp_path):
    project = Project(seed, tmp_path)
    world = gr.Scene()
    objects = list(world.instantiate(project.document.path, "Level").walk())
    for number, obj in enumerate(objects):
        obj.tags = {str(number)}
        obj.create(f"Guest {number}")
    world.root.add(Everything(friends=objects))
    world.save(tmp_path / "world.scene.json")
    live, count = Document.open(str(world.path)), len(objects)
    for operation in project.rng.choices(["unpack", "make_prefab", "apply"], k=5):
        if operation == "apply":
            # Only what was added, so that no object leaves any other instance.
            added = [obj for obj in project.scene.walk() if prefabs.is_added(obj)]
            project.step(lambda added=added: added and prefabs.apply_added(project.document, added[0]))
        else:
            getattr(project, operation)()
        project.save()
        live.assets.refresh([project.document.path])
        live.follow_sources()
        for scene in (gr.Scene.load(world.path), live.scene):
            friends = scene.root.get(Everything).friends
            assert [each and each.tags for each in friends] == [{str(number)} for number in range(count)]
            assert all(f"Guest {number}" in [each.name for each in obj.children] for number, obj in enumerate(friends))
    project.journal.close(keep=False)

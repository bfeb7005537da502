"""Reloading or applying changes what differs in each instance, and leaves the rest of the scene and its history."""

import pytest

import greenroom as gr
from greenroom.editor.model import prefabs
from greenroom.editor.model.document import Document
from greenroom.editor.model.journal import Journal
from greenroom.editor.model.recovery import leftovers, recover
from greenroom.scene.changes import PrefabChange, SubtreeChange
from greenroom.scene.tree import subtree

EDITS = {
    "a field": lambda lamp: setattr(lamp["Bulb"].get(gr.Light3D), "intensity", 9),
    "a position": lambda lamp: setattr(lamp["Bulb"], "position", (0, 3, 0)),
    "a new component": lambda lamp: lamp["Bulb"].add(gr.Collider3D()),
    "a new object": lambda lamp: lamp["Bulb"].create("Shade", gr.MeshRenderer()),
    "a removed object": lambda lamp: lamp["Base"].destroy(),
    "a name": lambda lamp: setattr(lamp["Base"], "name", "Foot"),
}
every_edit = pytest.mark.parametrize("edit", EDITS.values(), ids=EDITS)


@pytest.fixture(params=[3, 70], ids=["few", "many"])
def document(request, lamp, tmp_path):
    """Lamp 0, Lamp 1 and so on. The last overrides its bulb's intensity."""
    scene = gr.Scene()
    for index in range(request.param):
        last = scene.instantiate(lamp, f"Lamp {index}", position=(index, 0, 0))
    last["Bulb"].get(gr.Light3D).intensity = 1
    scene.save(tmp_path / "street.scene.json")
    return Document.open(scene.path.as_posix())


def reload(document, path, edit):
    source = gr.Scene.load(path)
    edit(source)
    source.save()
    document.assets.forget(path.as_posix())
    document.follow_sources()


def look(scene):
    return [(obj.id, obj.name, tuple(obj.world_position), repr(obj.components)) for obj in subtree(scene.root)]


def posts(scene):
    """What no edit touches. Objects and components compare by identity."""
    return [(lamp, lamp["Post"], lamp["Post"].get(gr.MeshRenderer)) for lamp in scene.root.children]


def move(document, x):
    with document.history.step("Move"):
        document.scene["Lamp 1"]["Post"].position.x = x


@every_edit
def test_a_reload_is_one_change_that_keeps_handles_and_gives_what_a_fresh_load_does(document, lamp, edit):
    scene, heard = document.scene, []
    kept, before, watcher = posts(scene), look(scene), document.graph.watch(gr.MeshRenderer)
    slots = set(watcher.changed())
    document.history.on_played.append(lambda changes, side: heard.extend(changes))
    reload(document, lamp, edit)
    assert [(type(change), len(change.ids)) for change in heard] == [(PrefabChange, len(kept))]
    assert look(scene) == look(gr.Scene.load(scene.path)) != before
    assert posts(scene) == kept and slots.isdisjoint(watcher.changed())
    assert scene.root.children[-1]["Bulb"].get(gr.Light3D).intensity == 1
    assert not document.unsaved and not document.history.done


@every_edit
def test_earlier_steps_undo_and_redo_over_the_new_prefab(document, lamp, edit):
    scene = document.scene
    move(document, 4)
    move(document, 5)
    document.undo()
    reload(document, lamp, edit)
    post = scene["Lamp 1"]["Post"]
    document.undo()
    assert look(scene) == look(gr.Scene.load(scene.path))
    document.redo()
    document.redo()
    assert post.position.x == 5
    document.save()
    assert look(scene) == look(gr.Scene.load(scene.path))


@every_edit
def test_applying_is_one_step_that_rebuilds_no_other_instance(document, edit):
    scene, heard = document.scene, []
    first, other = scene["Lamp 0"], scene["Lamp 1"]
    with document.history.step("Edit"):
        edit(first)
    kept, before = posts(scene), look(scene)
    document.history.on_played.append(lambda changes, side: heard.extend(changes))
    prefabs.apply_all(document, first)
    applied = look(scene)
    assert len(document.history.done) == 2 and applied != before
    document.undo()
    assert look(scene) == before
    document.redo()
    assert look(scene) == applied and posts(scene) == kept
    assert {change.id for change in heard if isinstance(change, SubtreeChange)} <= {first.id}
    assert [(obj.name, obj.position, repr(obj.components)) for obj in subtree(other)[1:]] == [
        (obj.name, obj.position, repr(obj.components)) for obj in subtree(first)[1:]
    ]
    document.save()
    assert look(gr.Scene.load(scene.path)) == applied


@every_edit
@pytest.mark.parametrize("way", ["reload", "apply"])
def test_work_from_before_and_after_it_is_recovered(document, lamp, edit, way):
    journal = Journal(document, pytest.fail)
    move(document, 4)
    if way == "reload":
        reload(document, lamp, edit)
    else:
        with document.history.step("Edit"):
            edit(document.scene["Lamp 0"])
        prefabs.apply_all(document, document.scene["Lamp 0"])
    with document.history.step("Later"):
        document.scene["Lamp 2"]["Bulb"].create("Moth", position=(1, 0, 0))
    move(document, 5)
    document.undo()
    journal.close(keep=True)
    found = recover(*leftovers())
    assert found.unsaved and look(found.scene) == look(document.scene)
    found.save()
    assert look(gr.Scene.load(found.path)) == look(document.scene)

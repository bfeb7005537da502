"""A door prefab with one keyed track, and a house that has two of them."""

import greenroom as gr

OPEN = [(0, 0), (1, 90), (2, 45)]


def keys_of(actor):
    return [key[:2] for key in actor.get(gr.Timeline).keys("open", actor["Leaf"], "rotation.y")]


def key(actor, time, value=None, **more):
    timeline, track = actor.get(gr.Timeline), ("open", actor["Leaf"], "rotation.y")
    timeline.remove_key(*track, time) if value is None else timeline.set_key(*track, time, value, **more)


def edited(path, edit, to=None):
    scene = gr.Scene.load(path)
    edit(scene)
    scene.save(to)
    return scene.path


def write_door(folder):
    scene = gr.Scene()
    scene.root.add(gr.Timeline()).set_keys("open", scene.create("Leaf"), "rotation.y", OPEN)
    scene.save(folder / "door.scene.json")
    return scene.path


def write_house(door):
    scene = gr.Scene()
    scene.instantiate(door, "Front")
    scene.instantiate(door, "Back")
    scene.save(door.parent / "house.scene.json")
    return scene.path

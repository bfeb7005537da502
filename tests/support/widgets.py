"""Small menus, and input for them."""

import greenroom as gr
from greenroom.engine import engine_of


def view(scene, width, height):
    engine_of(scene).simulation.input_feed.events.append(("view", float(width), float(height)))
    scene.step()


def menu(scene, name="Menu", panel=(), **widgets):
    """A column in the middle, in which a unit is a pixel."""
    top = scene.create(name, gr.Panel(**{"layout": "column", "menu": True, "reference_size": 0, **dict(panel)}))
    for each, widget in widgets.items():
        top.create(each, widget)
    return top


def count(obj, when, name):
    (obj.get(gr.Reactions) or obj.add(gr.Reactions())).add(when, {"type": "count", "name": name})


def tap(scene, *chords):
    for chord in chords:
        for key in chord.split("+"):
            scene.input.press(key)
        for key in chord.split("+"):
            scene.input.release(key)
        scene.step()


def focus(scene):
    controls = [each for obj in scene.walk() for each in obj.components if hasattr(each, "focused")]
    return next((each.object.name for each in controls if each.focused), None)

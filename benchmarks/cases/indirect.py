"""Indirect light: how long a picture waits for it, with compiled kernels and an empty cache of light."""

import os
import tempfile
from importlib import import_module
from importlib.resources import files
from time import perf_counter, process_time

import numpy as np

import greenroom as gr
from greenroom.simulation.system import warm_up

from ..harness import Row, apart, budget

SIZE = (64, 48)


def room():
    """A dozen boxes: 6 x 3 x 5 m inside, with a window, a table top, a cupboard and a crate."""
    scene = gr.Scene()
    scene.create("Sky", gr.Environment())
    scene.create("Sun", gr.Light3D(intensity=6), rotation=(-35, -70, 0))
    scene.create("Camera", gr.Camera(fov=70), position=(2.2, 1.6, 2.2), rotation=(-8, 35, 0))
    for name, position, scale, color in (
        ("Floor", (0, -0.1, 0), (6.4, 0.2, 5.4), "#b08860"),
        ("Ceiling", (0, 3.1, 0), (6.4, 0.2, 5.4), "#e8e8e8"),
        ("North", (0, 1.5, -2.6), (6.4, 3, 0.2), "#e0e0e0"),
        ("South", (0, 1.5, 2.6), (6.4, 3, 0.2), "#e0e0e0"),
        ("East", (3.1, 1.5, 0), (0.2, 3, 5), "#70a080"),
        ("Sill", (-3.1, 0.45, 0), (0.2, 0.9, 5), "#e0e0e0"),
        ("Lintel", (-3.1, 2.7, 0), (0.2, 0.6, 5), "#e0e0e0"),
        ("Left", (-3.1, 1.65, 1.8), (0.2, 1.5, 1.4), "#e0e0e0"),
        ("Right", (-3.1, 1.65, -1.8), (0.2, 1.5, 1.4), "#e0e0e0"),
        ("Table", (0.3, 0.75, -0.8), (1.6, 0.06, 0.9), "#906030"),
        ("Cupboard", (-1.6, 1, -2.2), (1.2, 2, 0.6), "#4060b0"),
        ("Crate", (1.6, 0.25, -1.9), (0.5, 0.5, 0.5), "#c03020"),
    ):
        scene.create(name, gr.MeshRenderer(color=color), position=position, scale=scale)
    return scene


def town():
    """10,000 sheds of nine boxes."""
    scene, random = gr.Scene(), np.random.default_rng(0)
    scene.create("Sky", gr.Environment())
    scene.create("Camera", gr.Camera(far=30), position=(4, 2, 4))
    parts = [((0, y, 0), (4.2, 0.2, 4.2)) for y in (-0.1, 3.1)] + [((x, 1.5, 0), (0.2, 3, 4)) for x in (-2, 2)]
    parts += [((0, 1.5, -2), (4, 3, 0.2)), *(((x, 1.5, 2), (1.4, 3, 0.2)) for x in (-1.3, 1.3))]
    for x, z in np.ndindex(100, 100):
        crates = [((a, 0.3, b), (0.6, 0.6, 0.6)) for a, b in random.uniform(-1.5, 1.5, (2, 2))]
        for position, scale in parts + crates:
            scene.create(None, gr.MeshRenderer(), position=np.add(position, (x * 8, 0, z * 8)), scale=scale)
    return scene


def valley():
    return gr.Scene.load(str(files("greenroom.scenes") / "valley" / "valley.scene.json"))


def waits(make, moved):
    """Seconds by the clock and of the processors, for the first light, an edit and a turn of the sun."""
    import_module("greenroom.render.indirect.solver")
    warm_up(wait=True)
    scene, times = make(), []
    environment = scene["Sky"].require(gr.Environment)

    def picture():
        start = perf_counter(), process_time()
        renderer.render(scene, SIZE, quality="low")
        return perf_counter() - start[0], process_time() - start[1]

    with gr.Renderer() as renderer, tempfile.TemporaryDirectory() as os.environ["GREENROOM_CACHE"]:
        environment.indirect_light = False
        picture()
        environment.indirect_light = True
        times.append(("first light", picture()))
        scene.create("Moved", gr.MeshRenderer(), position=moved, scale=(0.4, 0.4, 0.4))
        times.append(("after adding a box", picture()))
        if sun := scene.find("Sun"):
            sun.rotation.y += 10
            times.append(("after turning the sun", picture()))
    return times


def measure():
    rows = []
    for name, make, most in (
        ("A room of a dozen boxes", room, 30),
        ("The valley", valley, 0),
        ("90,000 boxes", town, 0),
    ):
        for work, (clock, processors) in apart(waits, make, (1, 0.2, 1)):
            rows.append(Row(f"{name}: {work}", clock, "processor time", processors, unit="s"))
            if most and work == "first light":
                rows.append(budget(f"{name}: {work}", clock, most, "s"))
    return rows

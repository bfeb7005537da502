"""The viewport on a saved scene of 100,000 cubes: CPU time of whole frames, driven by input, not rasterised."""

from time import thread_time

import numpy as np
from imgui_bundle import imgui

import greenroom as gr
from greenroom.editor.model.document import Document
from greenroom.editor.ui.panels.viewport.bar import Bar
from greenroom.editor.ui.panels.viewport.handles import Handles
from greenroom.editor.ui.panels.viewport.tools.move import Move
from greenroom.editor.ui.panels.viewport.tools.rotate import Rotate
from greenroom.editor.ui.panels.viewport.tools.scale import Scale
from greenroom.simulation.system import warm_up

from ..editing import editor_at_1080p
from ..harness import budget
from .panels import frame_ms

COUNT = 100_000


def slowest_frame(editor, *events):
    """In milliseconds, with two frames after each event."""
    times = []
    for event in events:
        for act in (event, lambda: None):
            start = thread_time()
            act()
            editor.frame()
            times.append(thread_time() - start)
    return max(times) * 1000


def drag(editor, start, *path):
    io = imgui.get_io()
    return slowest_frame(
        editor,
        lambda: io.add_mouse_pos_event(*start),
        lambda: io.add_mouse_button_event(0, True),
        *(lambda point=point: io.add_mouse_pos_event(*point) for point in path),
        lambda: io.add_mouse_button_event(0, False),
    )


def open_cubes(editor, folder):
    scene = gr.Scene()
    cubes = [scene.create(None, gr.MeshRenderer(), position=(index % 316, 0, index // 316)) for index in range(COUNT)]
    scene.save(f"{folder}/cubes.scene.json")
    editor.replace_document(document := Document(scene))
    return document, cubes


def with_all_selected(editor, folder):
    document, cubes = open_cubes(editor, folder)
    batch, stage = document.scene.batch(cubes), editor.service(Bar).stage
    frame_ms(editor, frames=4)
    took = drag(editor, stage.lens.corner + 12, stage.lens.corner + stage.lens.size - 12)
    assert len(document.selection) == COUNT, len(document.selection)
    yield budget("Box select 100,000", took, 200)
    document.selection.set(cubes[::-1])
    yield budget("A still frame with the viewport, 100,000 selected", frame_ms(editor), 4)
    for tool, handle, field in ((Move, "X", "position"), (Rotate, "view", "rotation"), (Scale, "X", "scale")):
        editor.service(Bar).choose(editor.service(tool))
        editor.frame()
        before, start = getattr(batch, field), editor.service(Handles).places[f"{tool.name} {handle}"]
        took = drag(editor, start, start + 20, start + 40)
        assert (getattr(batch, field) != before).any(axis=1).all()
        yield budget(f"{tool.name} 100,000 with the gizmo, slowest frame", took, 200)
        yield budget("Undo that", slowest_frame(editor, document.undo), 200)
        assert np.array_equal(getattr(batch, field), before)


def measure():
    warm_up(wait=True)
    with editor_at_1080p() as (editor, home):
        return list(with_all_selected(editor, home))

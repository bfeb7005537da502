"""Dragging a cutter with the gizmo among 2,000 Solids: this thread's CPU time for a frame, driven by input.

No two of the 1,000 walls are alike, and each has a doorway. The sun casts shadows. A frame is the panels, the new mesh
and its upload. With the draw calls, a software driver also transforms and bins every triangle on this thread, so
one row runs all of our drawing code and leaves out only that last call.
"""

from functools import partial
from importlib import import_module
from time import thread_time
from unittest import mock

import moderngl
import numpy as np
from imgui_bundle import imgui

import greenroom as gr
from greenroom.editor.model.document import Document
from greenroom.editor.ui.panels.viewport.camera import Pose
from greenroom.editor.ui.panels.viewport.handles import Handles
from greenroom.editor.ui.panels.viewport.stage import Stage
from greenroom.editor.ui.services.pictures import Pictures
from greenroom.scene.component_state import state_of
from greenroom.simulation.system import warm_up

from ..editing import editor_at_1080p
from ..harness import budget, median_cpu_ms

WALLS, ACROSS, FRAMES = 1000, 32, 60


def level(one_tree):
    scene = gr.Scene()
    scene.create("Sun", gr.Light3D(), rotation=(-50, 30, 0))
    top = scene.create("Floor", gr.Solid(size=(200, 0.2, 200))) if one_tree else scene.root
    doors = []
    for index in range(WALLS):
        place = (index % ACROSS - 16) * 6, 1.6, (index // ACROSS - 16) * 6
        wall = top.create(None, gr.Solid(size=(4 + index / WALLS, 3, 0.25)), position=place)
        doors.append(wall.create(None, gr.Solid(size=(1, 2, 0.25), operation="subtract"), position=(0, -0.5, 0)))
    return scene, doors[16 * ACROSS + 16]


def dragging(editor, one_tree):
    scene, door = level(one_tree)
    start = thread_time()
    assert scene.stats().triangles >= WALLS * 28
    building = (thread_time() - start) * 1000
    editor.replace_document(document := Document(scene))
    document.selection.set([door])
    io, wall, meshes = imgui.get_io(), state_of(door.parent.get(gr.Solid)), set()
    editor.service(Stage).camera.jump(Pose(distance=15.0))
    screen = editor.ctx.simple_framebuffer((1920, 1080))
    for _ in range(4):
        editor.frame()
        editor.painter.paint(screen)
    grip = editor.service(Handles).places["Move X"]
    for event in (lambda: io.add_mouse_pos_event(*grip), lambda: io.add_mouse_button_event(0, True)):
        event()
        editor.frame()

    def frame(then, way, index):
        io.add_mouse_pos_event(*(grip + np.array([way * (8 + index), 0])))
        editor.frame()
        then()
        meshes.add(wall.mesh)

    undrawn = median_cpu_ms(partial(frame, editor.service(Pictures).pipeline(document).sync, 1), FRAMES)
    drawn = median_cpu_ms(partial(frame, partial(editor.painter.paint, screen), -1), FRAMES, editor.ctx.finish)
    with mock.patch.object(moderngl.VertexArray, "render", lambda *_, **__: None):
        ours = median_cpu_ms(partial(frame, partial(editor.painter.paint, screen), 2), FRAMES, editor.ctx.finish)
    io.add_mouse_button_event(0, False)
    editor.frame()
    assert len(meshes) > FRAMES * 2, "The wall was not cut anew in each frame."
    how = "all under one floor" if one_tree else "in 1,000 trees"
    yield budget(f"Drag a cutter among 2,000 Solids, {how}", undrawn, 16)
    yield budget("The same with every pass, up to the driver's draw call", ours, 16)
    yield budget("The same with the draw calls and the driver", drawn, 16)
    yield budget(f"Mesh all of them, {how}", building, 2000)


def measure():
    import_module("greenroom.features.solids.render")
    warm_up(wait=True)
    with editor_at_1080p() as (editor, _):
        return [row for one_tree in (False, True) for row in dragging(editor, one_tree)]

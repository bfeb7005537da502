"""The Changes panel on a saved scene of 100,000 cubes: CPU time of whole frames, driven by input, not rasterised."""

from statistics import median
from time import thread_time

from imgui_bundle import imgui

from greenroom.editor.model.changes.reverting import revert
from greenroom.editor.ui.panels.changes.panel import Changes
from greenroom.editor.ui.panels.changes.tracking import Tracking
from greenroom.editor.ui.panels.viewport.handles import Handles
from greenroom.simulation.system import warm_up

from ..editing import editor_at_1080p
from ..harness import budget
from .panels import frame_ms
from .viewport import COUNT, drag, open_cubes, slowest_frame


def drag_frames(editor, steps=60):
    """Each frame of a drag of the Move gizmo, press and release included, in milliseconds."""
    io, times = imgui.get_io(), []
    frame_ms(editor, frames=3)
    start = editor.service(Handles).places["Move X"]
    moves = [lambda step=step: io.add_mouse_pos_event(*(start + step)) for step in range(steps)]
    press, release = (lambda down=down: io.add_mouse_button_event(0, down) for down in (True, False))
    for event in (moves[0], lambda: None, press, *moves, release, lambda: None):
        began = thread_time()
        event()
        editor.frame()
        times.append((thread_time() - began) * 1000)
    return times


def until_listed(editor, count):
    """The total, in milliseconds."""
    tracked, began = editor.service(Tracking).tracked, thread_time()
    editor.frame()
    while not tracked.comparison.is_current:
        editor.frame()
    assert len(tracked.listed) == count, len(tracked.listed)
    return (thread_time() - began) * 1000


def in_a_level(editor, folder):
    document, cubes = open_cubes(editor, folder)
    document.selection.set([cubes[COUNT // 2]])
    frame_ms(editor, frames=4)
    yield budget("Drag one of 100,000, Changes closed, median frame", median(drag_frames(editor)), 8)
    editor.layout.show(editor.service(Changes))
    yield budget("Open Changes on unsaved edits, longest frame", opening := slowest_frame(editor, lambda: None), 1500)
    yield budget("Until all are compared", opening + until_listed(editor, 1), 4000)
    document.selection.set([cubes[COUNT // 2 + 1]])
    times = drag_frames(editor)
    until_listed(editor, 2)
    yield budget("Drag one, Changes open, median frame", median(times), 8)
    yield budget("The same, slowest frame", max(times), 16)
    tracked = editor.service(Tracking).tracked
    yield budget("Revert it", slowest_frame(editor, lambda: revert(tracked.comparison, tracked.listed[:1])), 100)
    document.selection.set(cubes)
    frame_ms(editor, frames=4)
    start = editor.service(Handles).places["Move X"]
    yield budget("Move all 100,000, Changes open, slowest frame", drag(editor, start, start + 20, start + 40), 200)
    yield budget("Until all are listed", until_listed(editor, COUNT), 5000)
    document.selection.set([cubes[COUNT // 2]])
    yield budget("Drag one with 100,000 listed, median frame", median(drag_frames(editor)), 8)


def measure():
    warm_up(wait=True)
    with editor_at_1080p() as (editor, home):
        return list(in_a_level(editor, home))

"""The Timeline panel with many keys: CPU time of whole frames, laid out, not rasterised, viewport closed."""

import math

from imgui_bundle import imgui

import greenroom as gr
from greenroom.editor.features.timeline.animating import Animating
from greenroom.editor.features.timeline.key_editing import KeyEditing
from greenroom.editor.features.timeline.panel import TimelinePanel
from greenroom.editor.model.document import Document

from ..editing import editor_at_1080p
from ..harness import budget
from .panels import frame_ms

TRACKS, KEYS, FRAME = 100, 100, 16.7


def with_many_keys(editor):
    scene = gr.Scene()
    timeline = scene.root.add(gr.Timeline())
    for index in range(TRACKS):
        keys = [(time / 10, (index, math.sin(time + index), time), "smooth") for time in range(KEYS)]
        timeline.set_keys("move", obj := scene.create(), "position", keys)
    editor.replace_document(Document(scene))
    editor.document.selection.set([obj])
    panel, animating, io = editor.service(TimelinePanel), editor.service(Animating), imgui.get_io()
    editor.layout.show(panel)
    frame_ms(editor, frames=4)

    def scrub():
        animating.seek((animating.session.time + 0.03) % 9)

    yield budget(f"Scrub {TRACKS * KEYS:,} keys in {TRACKS} tracks, dope sheet", frame_ms(editor, scrub, 40), FRAME)
    assert obj.world_position != obj.position
    panel.tracks.shows_curves = True
    yield budget("The same in the curve editor", frame_ms(editor, scrub, 40), FRAME)
    yield budget("Pan the curves", frame_ms(editor, lambda: panel.time.pan(1), 40), FRAME)
    panel.tracks.shows_curves = False
    editor.service(KeyEditing).select_all()
    mouse = [panel.time.pixel(1.0), panel.curves.top + 10]
    io.add_mouse_pos_event(*mouse)
    frame_ms(editor, frames=2)
    io.add_mouse_button_event(0, True)
    frame_ms(editor, frames=2)

    def drag():
        mouse[0] += panel.time.scale / 10
        io.add_mouse_pos_event(*mouse)

    yield budget("Drag all of the keys", frame_ms(editor, drag, 20), 2 * FRAME)
    assert timeline.tracks[0].keys[0].time > 1


def measure():
    with editor_at_1080p(views=False) as (editor, _):
        frame_ms(editor, frames=4)
        return list(with_many_keys(editor))

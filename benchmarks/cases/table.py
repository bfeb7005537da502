"""The Table panel with 100,000 rows, half of them inside prefab instances. CPU time, frames not rasterised."""

import os
import random
from unittest import mock

from imgui_bundle import imgui

import greenroom as gr
from greenroom.core.collector import collector_paused
from greenroom.editor.model.document import Document
from greenroom.editor.model.table import NAME, Column, Sort, components_in
from greenroom.editor.ui.panels.table.panel import TablePanel
from greenroom.editor.ui.service import Panel
from greenroom.scene.records import OBJECT

from ..editing import editor_at_1080p
from ..harness import budget, median_cpu_ms

ROWS = 100_000
COLOR, POSITION = Column("MeshRenderer", "color"), Column(OBJECT, "position")
SHADOWS = Column("MeshRenderer", "cast_shadows")


def level(folder):
    rng, prefab, path = random.Random(1), gr.Scene(), os.path.join(folder, "shelf.scene.json")
    for index in range(10):
        prefab.create(f"Box {index}", gr.MeshRenderer(), position=(index, 0, 0))
    prefab.save(path)
    scene, rows = gr.Scene(), []
    with collector_paused():
        for index in range(ROWS // 20):
            rows += scene.instantiate(path, name=f"Shelf {index}").children
        for index in range(ROWS // 2):
            look = gr.MeshRenderer(color=(rng.randrange(256) / 255, 0, 0))
            rows.append(scene.create(f"Crate {index}", look, position=(rng.random(), 0, 0)))
    rng.shuffle(rows)
    return scene, rows


def in_the_table(editor, folder):
    scene, rows = level(folder)
    editor.replace_document(Document(scene))
    panel, io, history = editor.service(TablePanel), imgui.get_io(), editor.document.history
    panel.headers.columns += [COLOR, SHADOWS]
    editor.layout.show(panel)

    def frames(count=1, prepare=lambda: None):
        return median_cpu_ms(lambda _: editor.frame(), count, prepare)

    def timed(work, runs=3):
        """The work and the frame that shows it."""
        return median_cpu_ms(lambda run: (work(run), editor.frame()), runs)

    frames(4)
    yield budget("Select 100,000 and list them", timed(lambda _: editor.document.selection.set(rows), 1), 400)
    frames(3)
    window = next(each for each in editor.imgui_context.windows if "/Rows " in each.name and each.active)
    assert len(panel.table.rows) == ROWS and window.size.y > 800
    io.add_mouse_pos_event(window.pos.x + 50, window.pos.y + 200)
    yield budget("A frame, the window full of rows, the mouse on one", frames(100), 8)
    yield budget("The same, scrolling", frames(100, lambda: io.add_mouse_wheel_event(0, -1)), 8)
    assert window.scroll.y > 1000
    for column in (POSITION, COLOR, NAME):
        took = timed(lambda run, column=column: panel.table.sort_by(Sort(column, bool(run % 2))))
        yield budget(f"Sort by {column.field}", took, 500)
    panel.table.choose_all()

    def set_all(column, write):
        def work(run):
            with history.step(""):
                write(panel.table.targets(rows[0]), run)

        steps = len(history.done)
        yield budget(f"Set {column.field} in every row", timed(work), 1000)
        assert len(history.done) == steps + 3
        yield budget("Undo that", timed(lambda _: editor.document.undo()), 1000)

    yield from set_all(POSITION, lambda chosen, run: chosen.change_axis("position", 1, lambda old: old + 1))
    yield from set_all(
        COLOR, lambda chosen, run: components_in(chosen.objects, COLOR.key).change("color", lambda old: (0, 1, run / 4))
    )


def measure():
    with mock.patch.object(TablePanel, "dock", "centre"), editor_at_1080p(views=False) as (editor, home):
        editor.frame()
        for part in editor.parts(Panel):
            if part.dock == "bottom":
                editor.layout.hide(part)
        return list(in_the_table(editor, home))

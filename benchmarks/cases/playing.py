"""What the editor does between the press of Play and the first picture."""

import greenroom as gr
from greenroom.editor.model.document import Document
from greenroom.editor.model.playing import playing_copy
from greenroom.engine import engine_of
from greenroom.render.gl_context import current_context_kept, headless_context
from greenroom.render.graphics import Graphics
from greenroom.render.pipeline import Pipeline

from ..harness import Row, best_ms

COUNT = 100_000


def measure():
    scene = gr.Scene()
    nodes = [scene.root]
    for index in range(COUNT):
        nodes.append(nodes[index // 8].create(None, gr.MeshRenderer()))
    document, runs = Document(scene), []

    def play():
        copy = playing_copy(document).scene
        copy.step()
        runs.append(Pipeline(graphics, engine_of(copy)))
        runs[-1].sync()

    with current_context_kept():
        graphics = Graphics(headless_context())
        milliseconds = best_ms(play, 3, lambda: runs and runs.pop().release())
        graphics.ctx.release()
    yield Row("Play starts on 100,000 cubes: copy, first step, renderer's sync", milliseconds, "the limit", 1000, 1)

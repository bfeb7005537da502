"""An inventory of 300 buttons: this thread's CPU time for a step, and for the widgets' pass less its draw call."""

import greenroom as gr
from greenroom.engine import engine_of
from greenroom.features.ui.render.widget_pass import WidgetPass
from greenroom.render.gl_context import headless_context
from greenroom.render.graphics import Graphics
from greenroom.render.options import Options, sorted_ids
from greenroom.render.target import Target
from greenroom.spatial.view import View

from ..harness import budget, median_cpu_ms
from .particles import Undrawn

ROWS, COLUMNS, SIZE = 15, 20, (1920, 1080)


def measure():
    scene, graphics = gr.Scene(), Graphics(headless_context())
    top = scene.create("Inventory", gr.Panel(layout="column", gap=4, size=(1200, 640), menu=True))
    top.create("Health", gr.Bar(state_name="health", maximum=100))
    top.create("Score", gr.Text(text="{score}", show_values=True))
    for row in range(ROWS):
        line = top.create(None, gr.Panel(layout="row", gap=4, width_mode="fill", height_mode="fill"))
        for column in range(COLUMNS):
            line.create(None, gr.Button(text=str(row * COLUMNS + column), width_mode="fill", height_mode="fill"))
    engine = engine_of(scene)
    engine.simulation.input_feed.events.append(("view", *map(float, SIZE)))
    widgets, view = WidgetPass(graphics, graphics.resources.part(), engine.simulation), View.framing(None, SIZE)
    context = Undrawn(
        graphics, engine.graph, view, Target(graphics), Options(), gr.Environment(), sorted_ids(frozenset())
    )

    def frame(change):
        def run(number):
            change(number)
            scene.step()
            widgets.overlay(context)

        return median_cpu_ms(run, 60)

    yield budget("A step and a frame with 300 buttons, when nothing changes", frame(lambda _: None), 0.5)
    assert context.instances > 60 * ROWS * COLUMNS
    yield budget("When the focus moves", frame(lambda _: scene.input.tap("right")), 4)
    yield budget("When a bar changes", frame(lambda number: scene.state.update(health=number)), 4)
    yield budget("When a label changes", frame(lambda number: scene.state.update(score=number)), 8)

"""The CPU's share of a frame with 100,000 live particles: the step, then sorting them and sending them to the GPU."""

import greenroom as gr
from greenroom.render.context import headless_context
from greenroom.render.drawing import Drawing
from greenroom.render.graphics import Graphics
from greenroom.render.options import Options, sorted_ids
from greenroom.render.pipeline import Pipeline
from greenroom.render.target import Target
from greenroom.render.view import View
from greenroom.simulation.system import warm_up

from ..harness import Row, best_ms

PARTICLES, FRAMES = 100_000, 120
BUDGET = "the budget", 4.0, 1


class Undrawn(Drawing):
    """Makes every call but the draw itself, which a software renderer would do on the CPU."""

    instances = 0

    def render(self, array, vertices=-1, instances=1, first=0):
        self.instances += instances


def frame_ms(graphics, emitters, lifetime_variation=0.0, **fields):
    scene, lifetime = gr.Scene(), 2
    rate = PARTICLES / (lifetime * (1 - lifetime_variation / 2)) / emitters
    fields |= {"rate": rate, "lifetime": lifetime, "lifetime_variation": lifetime_variation, "max_particles": 1_000_000}
    fields |= {"prewarm": True, "gravity": (0, -2, 0), "drag": 0.3, "speed": 4, "speed_variation": 0.5, "angle": 40}
    for seed in range(emitters):
        scene.create(None, gr.ParticleSystem(seed=seed, **fields), position=(seed % 32, 0, seed // 32))
    pipeline, target = Pipeline(graphics, scene), Target(graphics)
    view, environment = View.framing(pipeline.bounds(), (1920, 1080)), gr.Environment()

    def frame():
        scene.step()
        pipeline.sync()
        drawing = Undrawn(graphics, scene._graph, view, target, Options(), environment, sorted_ids(frozenset()))
        pipeline._draw_transparent(drawing, wireframe=False)
        assert abs(drawing.instances - PARTICLES) < PARTICLES / 100, drawing.instances

    frame()
    milliseconds = best_ms(frame, FRAMES)
    pipeline.release()
    target.release()
    return milliseconds


def measure():
    graphics = Graphics(headless_context())
    warm_up().join()
    yield Row(f"Step and send {PARTICLES:,} additive particles", frame_ms(graphics, 1, blend="additive"), *BUDGET)
    yield Row("The same with alpha, sorted", frame_ms(graphics, 1), *BUDGET)
    yield Row("Sorted, with lifetimes that vary by half", frame_ms(graphics, 1, 0.5), *BUDGET)
    yield Row("Sorted, from 20 emitters", frame_ms(graphics, 20), *BUDGET)
    yield Row("Sorted, from 1,000 emitters", frame_ms(graphics, 1000), *BUDGET)
    graphics.ctx.release()

"""The CPU's share of a frame with 100,000 live particles: the step, then sorting them and sending them to the GPU.

And that of a frame with hundreds of decals.
"""

import greenroom as gr
from greenroom.engine import engine_of
from greenroom.render.gl_context import headless_context
from greenroom.render.graphics import Graphics
from greenroom.render.options import Options, sorted_ids
from greenroom.render.pipeline import Pipeline
from greenroom.render.render_context import RenderContext
from greenroom.render.target import Target
from greenroom.simulation.system import warm_up
from greenroom.spatial.view import View

from ..harness import Row, budget, median_cpu_ms

PARTICLES, FRAMES = 100_000, 120
BUDGET = 4.0


class Undrawn(RenderContext):
    """Makes every call but the draw itself, which a software renderer would do on the CPU."""

    instances = 0

    def render(self, array, vertices=-1, instances=1, first=0):
        self.instances += instances


def cpu_ms(work):
    return median_cpu_ms(lambda _: work(), FRAMES)


def decals_ms(graphics, count):
    scene = gr.Scene()
    scene.create("Wall", gr.MeshRenderer(), gr.Collider3D(), scale=(8, 8, 1))
    pipeline, target = Pipeline(graphics, engine_of(scene)), Target(graphics)
    view, environment = View.framing(scene.stats().bounds, (1920, 1080)), gr.Environment()

    def frame():
        hit = scene.raycast((scene.random.uniform(-3, 3), scene.random.uniform(-3, 3), 5), (0, 0, -1))
        gr.Decal.spawn(hit, keep=count, size=(0.1, 0.1, 0.1))
        pipeline.sync()
        drawing = Undrawn(graphics, scene._graph, view, target, Options(), environment, sorted_ids(frozenset()))
        for each in pipeline._having("after_opaque"):
            each.after_opaque(drawing)
        return drawing.instances

    assert [frame() for _ in range(count)][-1] == count
    milliseconds = cpu_ms(frame)
    pipeline.release()
    target.release()
    return milliseconds


def frame_ms(graphics, emitters, lifetime_variation=0.0, **fields):
    scene, lifetime = gr.Scene(), 2
    rate = PARTICLES / (lifetime * (1 - lifetime_variation / 2)) / emitters
    fields |= {"rate": rate, "lifetime": lifetime, "lifetime_variation": lifetime_variation, "max_particles": 1_000_000}
    fields |= {"prewarm": True, "gravity": (0, -2, 0), "drag": 0.3, "speed": 4, "speed_variation": 0.5, "angle": 40}
    for seed in range(emitters):
        scene.create(None, gr.ParticleSystem(seed=seed, **fields), position=(seed % 32, 0, seed // 32))
    pipeline, target = Pipeline(graphics, engine_of(scene)), Target(graphics)
    view, environment = View.framing(scene.stats().bounds, (1920, 1080)), gr.Environment()

    def frame():
        scene.step()
        pipeline.sync()
        drawing = Undrawn(graphics, scene._graph, view, target, Options(), environment, sorted_ids(frozenset()))
        pipeline._draw_transparent(drawing, wireframe=False)
        assert abs(drawing.instances - PARTICLES) < PARTICLES / 100, drawing.instances

    frame()
    milliseconds = cpu_ms(frame)
    pipeline.release()
    target.release()
    return milliseconds


def measure():
    graphics = Graphics(headless_context())
    warm_up(wait=True)
    yield budget(f"Step and send {PARTICLES:,} additive particles", frame_ms(graphics, 1, blend="additive"), BUDGET)
    yield budget("The same with alpha, sorted", frame_ms(graphics, 1), BUDGET)
    yield budget("Sorted, with lifetimes that vary by half", frame_ms(graphics, 1, 0.5), BUDGET)
    yield budget("Sorted, from 20 emitters", frame_ms(graphics, 20), BUDGET)
    yield budget("Sorted, from 1,000 emitters", frame_ms(graphics, 1000), BUDGET)
    swirling = {"turbulence": 1, "speed_over_life": [(0, 2), (1, 0)], "spin": 90, "spin_over_life": [(0, 1), (1, 0)]}
    yield budget("Additive, with turbulence and curves", frame_ms(graphics, 1, blend="additive", **swirling), BUDGET)
    yield budget("Sorted, with turbulence and curves", frame_ms(graphics, 1, **swirling), BUDGET)
    yield Row("Cast a ray, spawn a decal and send 500", decals_ms(graphics, 500), "a frame at 60 Hz", 1000 / 60)
    graphics.ctx.release()

"""Many labelled pictures: a plain loop beside `render_many`, and the cost of a mask."""

import io
import zlib
from time import perf_counter

import numpy as np

import greenroom as gr
from greenroom.render.many.processes import default_count

from ..harness import Row, best_ms

WORKERS = default_count()
COUNT = 30 * WORKERS


def _job(size, steps):
    """The arena after some steps of a fight, as the checksum of a PNG."""
    scene = gr.Scene.load("sample:arena")
    scene.input.press("j")
    start = scene.snapshot()

    def job(renderer, number):
        for _ in range(steps + number % 7):
            scene.step()
        renderer.render(scene, size, quality="low").save(stream := io.BytesIO())
        return zlib.crc32(stream.getvalue())

    return job, lambda: scene.restore(start)


def _seconds(work):
    start = perf_counter()
    return work(), perf_counter() - start


def _compared(work, size, steps):
    job, rewind = _job(size, steps)

    def loop():
        with gr.Renderer() as renderer:
            return [rewind() or job(renderer, number) for number in range(COUNT)]

    ours, parallel = _seconds(lambda: list(gr.render_many(job, range(COUNT), progress=False)))
    theirs, serial = _seconds(loop)
    assert ours == theirs
    return Row(f"{COUNT} pictures {work}, by {WORKERS} workers", parallel, "a plain loop", serial, unit="s")


def measure():
    yield _compared("of the arena at 1280 x 720", (1280, 720), 0)
    yield _compared("at 160 x 120, each after 120 steps", (160, 120), 120)
    scene = gr.Scene()
    model = scene.create("Model")
    for place in np.random.default_rng(0).uniform(-5, 5, (100, 3)):
        model.create(None, gr.MeshRenderer(), position=place)
    for _ in range(100_000):
        scene.create()
    with gr.Renderer() as renderer:
        drawing = best_ms(lambda: renderer.render(scene, quality="low"))
        frame = renderer.render(scene, quality="low")
    yield Row(
        "Box of a model of 100 parts among 100,000 objects", best_ms(lambda: frame.box(model)), "its frame", drawing
    )

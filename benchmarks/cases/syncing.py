"""One small change, then a step and the renderer's sync: among 100,000 cubes and among 1,000."""

import itertools
from collections import deque

import greenroom as gr
from greenroom.engine import engine_of
from greenroom.render.gl_context import headless_context
from greenroom.render.graphics import Graphics
from greenroom.render.pipeline import Pipeline

from ..harness import Row, best_ms

ROUNDS = 50


def changes(scene, nodes):
    numbers, leaf, made, bullets = itertools.count(), nodes[-1], [], deque()

    def shoot():
        bullets.extend(scene.create(None, gr.MeshRenderer(mesh="builtin:sphere")) for _ in range(200))
        while len(bullets) > 200:
            bullets.popleft().destroy()

    return {
        "Rename one leaf": lambda: setattr(leaf, "name", f"Leaf {next(numbers)}"),
        "Move one leaf": lambda: setattr(leaf, "position", (next(numbers), 0, 0)),
        "Reparent one leaf": lambda: nodes[1 + next(numbers) % 2].add_child(leaf),
        "Create one leaf": lambda: made.append(nodes[1].create(None, gr.MeshRenderer())),
        "Destroy one leaf": lambda: made.pop().destroy(),
        "Spawn 200 bullets and destroy 200": shoot,
    }


def microseconds(graphics, count):
    scene = gr.Scene()
    nodes = [scene.create(None, gr.MeshRenderer())]
    for index in range(1, count):
        nodes.append(nodes[(index - 1) // 8].create(None, gr.MeshRenderer(), position=(1, 0, 0)))
    pipeline = Pipeline(graphics, engine_of(scene))
    pipeline.sync()

    def rounds(change):
        for _ in range(ROUNDS):
            change()
            scene.step()
            pipeline.sync()

    times = {work: best_ms(lambda change=change: rounds(change), 5) for work, change in changes(scene, nodes).items()}
    pipeline.release()
    return {work: milliseconds * 1000 / ROUNDS for work, milliseconds in times.items()}


def measure():
    graphics = Graphics(headless_context())
    # The large scene goes first, so that both have compiled kernels.
    many, few = microseconds(graphics, 100_000), microseconds(graphics, 1000)
    graphics.ctx.release()
    for work in many:
        yield Row(f"{work}, step, sync the renderer", many[work], "among 1,000", few[work], 1 / 2, "µs")

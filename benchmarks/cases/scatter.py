"""A stroke among 5,000 copies and among 500,000, and what else the large Scatter costs. CPU time."""

import tempfile
import tracemalloc
from pathlib import Path

import msgspec
import numpy as np

import greenroom as gr
from greenroom.core.kernel import warm_kernels
from greenroom.editor.features.scatter.stroke import Stroke, Tip
from greenroom.editor.model.document import Document
from greenroom.editor.model.journal_format import write_changes
from greenroom.engine import engine_of
from greenroom.render.gl_context import headless_context
from greenroom.render.graphics import Graphics
from greenroom.render.pipeline import Pipeline
from greenroom.spatial.index import Surface

from ..harness import Row, budget, cpu_ms, median_cpu_ms

SMALL, LARGE, DENSITY = 5_000, 500_000, 0.5


def wood(count):
    scene, side = gr.Scene(), (count / DENSITY) ** 0.5
    scene.create("Ground", gr.Landscape(resolution=1025))
    scatter = scene.create("Wood", gr.Scatter(items=["builtin:cone", "builtin:cube"])).get(gr.Scatter)
    scatter.density, scatter.spacing, scatter.solid = DENSITY, 0.5, True
    scatter.add("cone", np.random.default_rng(1).uniform(-side / 2, side / 2, (count, 2)))
    return scatter


def stroke_costs(pipeline, scatter):
    """A brush of radius 6 m goes 60 m. A frame is its dab, and the update of the GPU's tables."""
    scene, costs = scatter.scene, {}
    document, land = Document(scene), scene["Ground"].get(gr.Landscape)

    def stroke(mode, z, after):
        under_way = Stroke(scatter, Tip(), mode, ["cube"] if mode == "paint" else None)

        def frame(index):
            under_way.follow(Surface(np.array([index * 2.0 - 30, 0, z]), np.eye(3)[1], land.object, True), hidden)
            after()

        with document.history.step(mode):
            cost = median_cpu_ms(frame, 30)
        assert under_way.changed > 150
        return cost

    hidden = np.zeros(len(document.graph.transforms.owners), np.bool_)
    for mode in ("paint", "erase"):
        costs[f"A frame of a stroke: {mode}", "ms"] = stroke(mode, -20, pipeline.sync)
    costs["A frame of sculpting under it", "ms"] = median_cpu_ms(
        lambda index: (land.sculpt("raise", (index * 2 - 30, 0), 8, 0.1), pipeline.sync()), 30
    )
    document.history.commit()
    tracemalloc.start()
    stroke("paint", 20, lambda: None)
    costs["Undo memory of a stroke", "kB"] = tracemalloc.get_traced_memory()[0] / 1000
    tracemalloc.stop()
    entries = write_changes(document.history.done[-1].changes, "new", "/", {})
    costs["Journal of a stroke", "kB"] = len(msgspec.json.encode(list(entries))) / 1000
    return costs


def on_the_large(scatter):
    scene = scatter.scene
    yield budget("A level ray of 50 m", median_cpu_ms(lambda i: scene.raycast((i, 0.4, 99), (1, 0, 0), 50), 60), 2)
    body = scene.create("Walker", gr.Collider3D(shape="capsule"), gr.Body(), position=(0, 2, 99)).get(gr.Body)

    def walk(_):
        body.velocity.x = 4
        scene.step()

    yield budget("A step with a walking Body", median_cpu_ms(walk, 120), 4)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "wood.scene.json"
        yield budget("The first save", cpu_ms(lambda: scene.save(path)), 2000)
        yield budget("The file", path.stat().st_size / 1e6, 10, "MB")
        yield budget("Loading", cpu_ms(lambda: gr.Scene.load(path)), 2000)


def measure():
    warm_kernels()
    ctx, costs = headless_context(), []
    with ctx:
        graphics = Graphics(ctx)
        for count in (SMALL, LARGE):
            pipeline = Pipeline(graphics, engine_of((scatter := wood(count)).scene))
            first = cpu_ms(pipeline.sync)
            costs.append(stroke_costs(pipeline, scatter))
            pipeline.release()
        graphics.release()
    ctx.release()
    small, large = costs
    rows = [
        Row(f"{work}, {LARGE:,} copies", large[work, unit], f"{SMALL:,} copies", small[work, unit], 0.67, unit)
        for work, unit in small
    ]
    return [*rows, budget("Filling the GPU's tables", first, 3000), *on_the_large(scatter)]

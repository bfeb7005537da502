"""Whole frames at 1080p, to the moment the GPU has finished, with every object in view.

On a software renderer there are a hundred times fewer objects and no goals: that only shows that the cases run.
"""

import itertools
import math
import statistics
import sys
import tempfile
from pathlib import Path
from time import perf_counter

import moderngl
import numpy as np
from pyglm import glm

import greenroom as gr
from greenroom.engine import engine_of
from greenroom.render.gl_context import headless_context
from greenroom.render.graphics import Graphics
from greenroom.render.options import Options
from greenroom.render.pipeline import Pipeline
from greenroom.render.target import Target

from ..harness import Row, apart
from ..models import write_dancer, write_vases
from ..panda_drawing import Stage, frame_times

SIZE = (1920, 1080)
SPACING = 2.0


def grid(count):
    """Places in a 16:9 wall, so that no object hides another."""
    across = math.ceil(math.sqrt(count * 16 / 9))
    rows, columns = np.divmod(np.arange(count), across)
    return np.column_stack([columns - columns.max() / 2, rows - rows.max() / 2, 0 * rows]) * SPACING


def staged(places, aspect=16 / 9):
    """A scene with a sun, and a camera that sees all the places."""
    scene, distance = gr.Scene(), 1.8 * float((places.max(axis=0) / (aspect, 1, 1)).max() + SPACING)
    scene.create("Camera", gr.Camera(near=distance / 10, far=distance * 2), position=(0, 0, distance))
    scene.create("Sun", gr.Light3D(shadows=False), rotation=(-40, 30, 0))
    return scene


def cubes(count, aspect=16 / 9):
    places = grid(count)
    scene = staged(places, aspect)
    batch = scene.batch([scene.create(None, gr.MeshRenderer()) for _ in range(count)])
    batch.position, batch.rotation = places, (20, 30, 0)
    return scene, batch


def turner(batch):
    """Each call gives every object a quaternion of its own, unlike its last one."""
    turns = np.random.default_rng(0).normal(size=(3, len(batch), 4))
    upcoming = itertools.cycle(turns / np.linalg.norm(turns, axis=2, keepdims=True))
    return lambda: setattr(batch, "quaternion_xyzw", next(upcoming))


class Bench:
    def __init__(self):
        self.ctx = headless_context()
        self.graphics = Graphics(self.ctx)
        self.target = Target(self.graphics)
        self.shrink, self.frames = (100, 3) if self.graphics.software else (1, 40)
        print(f"Drawing with {self.ctx.info['GL_RENDERER']}", file=sys.stderr)

    def median_ms(self, frame):
        """Frames differ, unlike CPU work, so this is the median and not the best. The first few warm it up."""
        times = []
        for _ in range(self.frames * 5 // 4 + 1):
            start = perf_counter()
            frame()
            self.ctx.finish()
            times.append(perf_counter() - start)
        return statistics.median(times[-self.frames :]) * 1000

    def frame_ms(self, scene, count, change=lambda: None):
        pipeline, options = Pipeline(self.graphics, engine_of(scene)), Options(quality="high")

        def frame():
            change()
            pipeline.draw(pipeline.default_view(SIZE), self.target, options)

        milliseconds = self.median_ms(frame)
        pipeline.draw(pipeline.default_view(SIZE), self.target, Options(quality="high", exact_surfaces=True))
        # Of a million cubes, each smaller than a pixel, some fall between pixel centres.
        seen = np.count_nonzero(np.unique(self.target.read_surface(0, 0, *SIZE).ids))
        assert seen == count or seen > 500_000, f"{seen} of {count} objects are in the picture"
        pipeline.release()
        return milliseconds

    def bare_ms(self, scene, batch):
        """The same cubes as one unlit instanced draw, with nothing else in the frame."""
        ctx, cube, folder = self.ctx, scene._assets.mesh("builtin:cube").primitives[0], Path(__file__).parent.parent
        program = ctx.program((folder / "bare.vert").read_text(), (folder / "bare.frag").read_text())
        view = Pipeline(self.graphics, engine_of(scene)).default_view(SIZE)
        program["u_clip"].write(glm.mat4(view.projection_matrix * view.view_matrix))
        matrices = batch.world_matrices.swapaxes(1, 2).astype(np.float32).tobytes()
        content = [(ctx.buffer(cube.positions), "3f", "a_position"), (ctx.buffer(matrices), "16f/i", "a_world")]
        array = ctx.vertex_array(program, content, ctx.buffer(cube.indices))

        def frame():
            self.target.framebuffer.use()
            self.target.framebuffer.clear()
            ctx.enable_only(moderngl.DEPTH_TEST | moderngl.CULL_FACE)
            array.render(instances=len(batch))

        return self.median_ms(frame)

    def panda_ms(self, scene, turning=False):
        """Call it right after `frame_ms` of the still scene, whose picture it is checked against."""
        objects = [obj for obj in scene.walk() if obj.get(gr.MeshRenderer)]
        names = dict.fromkeys(obj.get(gr.MeshRenderer).mesh for obj in objects)
        parts = [scene._assets.mesh(name).primitives[0] for name in names]
        meshes = [(each.positions, each.normals, each.indices) for each in parts]
        stage = Stage(SIZE, scene["Camera"].position.z, meshes, np.array(scene.batch(objects).world_matrices))
        times, theirs = apart(frame_times, stage, turning)
        ours = self.target.read_surface(0, 0, *SIZE).ids != 0
        overlap = (ours & theirs).sum() / (ours | theirs).sum()
        assert overlap > 0.95, f"Panda3D's picture overlaps ours by {overlap:.3f}"
        return times

    def row(self, work, milliseconds, limit, against="the goal", ratio=1.0):
        return Row(work, milliseconds, against, limit, None if self.graphics.software else ratio)


def many_cubes(bench):
    count = 100_000 // bench.shrink
    scene, batch = cubes(count)
    still, panda = bench.frame_ms(scene, count), bench.panda_ms(scene, turning=True)
    turning = bench.frame_ms(scene, count, turner(batch))
    for state, ours, goal, theirs in (("still", still, 8, panda[0]), ("all turning", turning, 16, panda[1])):
        yield bench.row(f"{count:,} lit cubes, {state}", ours, goal)
        yield bench.row(f"{count:,} lit cubes, {state}", ours, theirs, "Panda3D", 50)
    scene["Sun"].get(gr.Light3D).shadows = True
    yield bench.row("The same with sun shadows", bench.frame_ms(scene, count, turner(batch)), 33)


def a_million_cubes(bench):
    count = 1_000_000 // bench.shrink
    scene, batch = cubes(count)
    ours, bare = bench.frame_ms(scene, count), bench.bare_ms(scene, batch)
    yield bench.row(f"{count:,} lit cubes, still", ours, bare, "one bare instanced draw", 1 / 2)


def distinct_meshes(bench, folder):
    places = grid(2000 // bench.shrink)
    scene = staged(places)
    scene.instantiate(write_vases(folder / "vases.gltf", places))
    work = f"{len(places):,} objects, each with its own mesh and material"
    yield bench.row(work, bench.frame_ms(scene, len(places)), bench.panda_ms(scene)[0], "Panda3D")


def characters(bench, folder):
    places, dancer = grid(500 // bench.shrink), write_dancer(folder / "dancer.gltf")
    scene = staged(places)
    for index, place in enumerate(places):
        animator = scene.instantiate(dancer, position=place).get(gr.Animator3D)
        animator.play("Sway")
        animator.time = index * 2 / len(places)
    work = f"{len(places)} characters of 30 bones and 3,072 triangles, stepped and drawn"
    yield bench.row(work, bench.frame_ms(scene, len(places), scene.step), 16)


def reading_back(bench):
    count = 1000 // bench.shrink
    scene, batch = cubes(count, 640 / 480)
    turn = turner(batch)
    with gr.Renderer() as renderer:

        def frame():
            turn()
            picture = renderer.render(scene, (640, 480))
            return picture.color, picture.depth, picture.ids

        # Small work runs as Python for a second before it is compiled.
        for _ in range(bench.frames * 10):
            frame()
        milliseconds = bench.median_ms(frame)
        assert len(np.unique(frame()[2])) == count + 1
    yield bench.row(f"640 x 480 colour, depth and ids read back, {count:,} moving", milliseconds, 1000 / 300)


def measure():
    bench = Bench()
    with tempfile.TemporaryDirectory() as folder:
        yield from many_cubes(bench)
        yield from distinct_meshes(bench, Path(folder))
        yield from characters(bench, Path(folder))
        yield from reading_back(bench)
        yield from a_million_cubes(bench)
    bench.ctx.release()

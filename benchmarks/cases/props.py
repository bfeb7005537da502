"""10,000 scanned apples of 7,012 triangles, seen from eye height at 1080p, to the moment the GPU has finished.

On a software renderer there are a hundred times fewer, and no goals: that only shows that the case runs.
"""

import itertools
import math
import statistics
import sys
from dataclasses import replace
from pathlib import Path
from time import perf_counter

import numpy as np

import greenroom as gr
from greenroom.engine import engine_of
from greenroom.render.levels.simplifier import simplify
from greenroom.render.levels.store import levels_of
from greenroom.render.options import Options
from greenroom.render.pipeline import Pipeline

from ..harness import Row, apart, best_ms, gl_finish
from .drawing import SIZE, Bench

APPLE = Path(__file__).parents[3] / "shared/corpus/gltf/showcase/apple/food_apple_01_1k.gltf"
SPACING, EYE_HEIGHT, PITCH, FOV = 0.2, 1.7, -18, 60
STRIDE = 1.4 / 60
"""Metres a frame, at a walk."""


def places(count):
    """The nearest places of a jittered grid that are in view, each with a turn about Y."""
    x, z = np.mgrid[-150:150, 0:150].reshape(2, -1) * SPACING
    inside = np.flatnonzero((z > 1.8) & (np.abs(x) < z * 0.9))
    kept, random = inside[np.argsort(np.hypot(x, z)[inside], kind="stable")[:count]], np.random.default_rng(0)
    jitter = random.uniform(-0.04, 0.04, (count, 3)) * (1, 0, 1)
    return np.column_stack([x[kept], np.zeros(count), -z[kept]]) + jitter, random.uniform(0, 360, count)


def orchard(count):
    scene = gr.Scene()
    scene.create("Camera", gr.Camera(fov=FOV), position=(0, EYE_HEIGHT, 0), rotation=(PITCH, 0, 0))
    scene.create("Sun", gr.Light3D(shadows=False), rotation=(-40, 30, 0))
    scene.create("Ground", gr.MeshRenderer(mesh="builtin:plane", color="#6a7a50"), scale=(80, 1, 80))
    for place, turn in zip(*places(count), strict=True):
        scene.instantiate(APPLE, position=place, rotation=(0, turn, 0))
    return scene


def theirs(count, frames):
    """threepp's time with one InstancedMesh, and the share of the picture that its apples cover."""
    import threepp as tp

    context = tp.EglContext(*SIZE, require_hardware=False)
    renderer, scene, parts = tp.GLRenderer(context, *SIZE), tp.Scene(), []
    model = tp.GLTFLoader().load(str(APPLE)).scene
    model.traverse(lambda each: parts.append(each) if isinstance(each, tp.Mesh) else None)
    apples, placed = tp.InstancedMesh(parts[0].geometry, parts[0].material, count), tp.Object3D()
    for index, (place, turn) in enumerate(zip(*places(count), strict=True)):
        placed.position.set(*place)
        placed.rotation.y = math.radians(turn)
        placed.update_matrix_world()
        apples.set_matrix_at(index, placed.matrix_world)
    sun, camera = tp.DirectionalLight(), tp.PerspectiveCamera(FOV, SIZE[0] / SIZE[1], 0.1, 1000)
    sun.position.set(0.38, 0.64, 0.66)
    camera.position.set(0, EYE_HEIGHT, 0)
    camera.rotation.x, apples.frustum_culled = math.radians(PITCH), False
    for each in (apples, sun, tp.AmbientLight()):
        scene.add(each)
    finish, times = gl_finish(), []
    for _ in range(frames + 2):
        start = perf_counter()
        renderer.render(scene, camera)
        finish()
        times.append(perf_counter() - start)
    return statistics.median(times[2:]) * 1000, renderer.read_pixels()[..., :3].any(axis=2).mean()


class Props(Bench):
    def __init__(self):
        super().__init__()
        self.count = 10_000 // self.shrink
        self.scene = orchard(self.count)
        self.pipeline = Pipeline(self.graphics, engine_of(self.scene))

    def draw(self, detail, timed=False):
        options = Options(quality="high", detail=detail, timed=timed)
        return self.pipeline.draw(self.pipeline.default_view(SIZE), self.target, options)

    def picture(self, detail):
        self.draw(detail)
        return self.target.read()[0][..., :3].astype(float)

    def walking_ms(self):
        """The camera walks forward and looks about, so that culling, levels and cascades change in every frame."""
        camera, steps = self.scene["Camera"], itertools.count()

        def frame():
            step = next(steps)
            camera.position, camera.rotation = (0, EYE_HEIGHT, -step * STRIDE), (PITCH, 8 * math.sin(step / 10), 0)
            self.draw("levels")

        milliseconds = self.median_ms(frame)
        camera.position, camera.rotation = (0, EYE_HEIGHT, 0), (PITCH, 0, 0)
        return milliseconds


def cached_ms(mesh):
    """Each copy of the mesh is new to the process, so its levels come from the disk."""
    return best_ms(lambda: levels_of(replace(mesh)))


def measure():
    if not APPLE.exists():
        print(f"{APPLE} is not there, so the props are left out.", file=sys.stderr)
        return
    bench = Props()
    assert bench.draw("full")["mesh"].triangles == bench.count * 7012 + 2, "Not every apple is in view."
    ids = bench.target.read_surface(0, 0, *SIZE).ids
    their_ms, their_share = apart(theirs, bench.count, bench.frames // 2)
    share = ((ids != 0) & (ids != bench.scene["Ground"].id)).mean()
    assert abs(their_share / share - 1) < 0.1, f"Apples cover {their_share:.3f} of threepp's picture, not {share:.3f}."
    apple = bench.scene._assets.mesh(str(APPLE))
    yield Row("Simplify the apple", best_ms(lambda: simplify(apple), 3), "reading its levels", cached_ms(apple))
    for shadows in (False, True):
        bench.scene["Sun"].get(gr.Light3D).shadows = shadows
        work = f"{bench.count:,} apples{', with sun shadows' * shadows}"
        goal = (20,) if shadows else (their_ms, "threepp", 10)
        full, difference = bench.median_ms(lambda: bench.draw("full")), bench.picture("full") - bench.picture("levels")
        still, triangles = bench.median_ms(lambda: bench.draw("levels")), bench.draw("levels")["mesh"].triangles
        yield bench.row(f"{work}, still camera", still, *goal)
        yield bench.row(f"{work}, walking camera", bench.walking_ms(), *goal)
        yield Row(f"{work}, still camera, {triangles:,} triangles", still, "full detail", full)
        yield Row(f"{work}: mean colour error", np.abs(difference).mean(), "the goal", 2, 1, "of 255")
    bench.ctx.release()

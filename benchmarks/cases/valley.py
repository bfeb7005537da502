"""A step and a frame of the valley sample at 1080p, to the moment the GPU has finished, as the hiker walks and turns.

The time of each pass goes to the standard error. On a software renderer the picture is tiny and there are no goals:
that only shows that the case runs.
"""

import math
import statistics
import sys
import tempfile
from collections import defaultdict
from importlib.resources import files
from pathlib import Path
from time import perf_counter

import numpy as np

import greenroom as gr
from greenroom.engine import engine_of
from greenroom.render.options import Options
from greenroom.render.pipeline import Pipeline
from greenroom.simulation.system import warm_up

from ..harness import Row, apart, gl_finish
from .drawing import SIZE, Bench

VALLEY = Path(str(files("greenroom") / "scenes/valley/valley.scene.json"))
LIGHT = ("ambient_occlusion", "indirect_light")


def valley(*switches):
    scene = gr.Scene.load(VALLEY)
    for name in LIGHT:
        setattr(scene["Sky"].get(gr.Environment), name, name in switches)
    return scene


class Walk:
    """W is held, and the camera turns at 100 degrees a second for a quarter of the time."""

    def __init__(self, bench, scene):
        self.bench, self.scene, self.pipeline = bench, scene, Pipeline(bench.graphics, engine_of(scene))
        self.size, self.frames = ((192, 108), 8) if bench.graphics.software else (SIZE, 240)
        self.poses, self._steps = [], 0
        scene.input.press("w")
        # The first frames import the passes, and so declare their kernels.
        self.run(1)
        self.run(1)
        warm_up(wait=True)
        self.run(self.frames // 4)

    def run(self, frames, timed=False, overlapped=False):
        """Milliseconds by name, for each frame. If `overlapped`, the GPU draws during the next step, as in a window."""
        times, keys, options = defaultdict(lambda: np.zeros(frames)), self.scene.input, Options(**self.options(timed))
        for frame in range(frames):
            turn, self._steps = self._steps % 240 // 30, self._steps + 1
            for key, when in (("q", 1), ("e", 5)):
                (keys.press if turn == when else keys.release)(key)
            start = perf_counter()
            self.scene.step()
            stepped = perf_counter()
            passes = self.pipeline.draw(view := self.pipeline.default_view(self.size), self.bench.target, options)
            issued = perf_counter()
            if not overlapped or frame == frames - 1:
                self.bench.ctx.finish()
            end = perf_counter()
            seconds = {"step": stepped - start, "draw": end - stepped, "waiting": end - issued, "all": end - start}
            for name, each in seconds.items():
                times[name][frame] = each * 1000
            for name, each in passes.items():
                times[name][frame], times[f"{name} calls"][frame] = each.milliseconds, each.draw_calls
            self.poses.append(np.array(view.matrix))
        return times

    def options(self, timed):
        """The player's: its first frame waits for the light, and later ones do not."""
        lags = self._steps > 0
        return {"quality": "high", "timed": timed, "detail": "ready", "light_may_lag": lags, "surfaces_are_read": False}

    def measure(self, title):
        plain, timed = self.run(self.frames), self.run(self.frames // 4, timed=True)
        print(f"{title}\n{'mean ms':>20} {'CPU':>7} {'with GPU':>9} {'calls':>6}", file=sys.stderr)
        for name in (each for each in list(plain) if not each.endswith(" calls")):
            figures = plain[name].mean(), timed[name].mean(), plain[f"{name} calls"].mean()
            print("{:>20} {:7.2f} {:9.2f} {:6.1f}".format(name, *figures), file=sys.stderr)
        return plain


def theirs(path, size, poses, fov):
    """threepp's time for the exported meshes along the same walk, with one shadow map, and the share they cover."""
    import threepp as tp

    context = tp.EglContext(*size, require_hardware=False)
    renderer, scene, model = tp.GLRenderer(context, *size), tp.Scene(), tp.GLTFLoader().load(path).scene

    def prepare(each):
        each.cast_shadow = each.receive_shadow = isinstance(each, tp.Mesh)

    model.traverse(prepare)
    sun, camera = tp.DirectionalLight(), tp.PerspectiveCamera(fov, size[0] / size[1], 0.3, 2500)
    sun.position.set(-250, 135, 100)
    sun.set_shadow_frustum(-150, 150, 150, -150)
    sun.shadow.map_size, sun.cast_shadow, renderer.shadow_map_enabled = tp.Vector2(4096, 4096), True, True
    for each in (model, sun, tp.AmbientLight()):
        scene.add(each)
    finish, times = gl_finish(), []
    for pose in poses:
        camera.position.set(*pose[:3, 3])
        camera.look_at(tp.Vector3(*(pose[:3, 3] - pose[:3, 2])))
        start = perf_counter()
        renderer.render(scene, camera)
        finish()
        times.append(perf_counter() - start)
    return statistics.median(times) * 1000, renderer.read_pixels()[..., :3].any(axis=2).mean()


def beside_threepp(walk, ours):
    walk.pipeline.draw(walk.pipeline.default_view(walk.size), walk.bench.target)
    share = (walk.bench.target.read_surface(0, 0, *walk.size).ids != 0).mean()
    with tempfile.TemporaryDirectory() as folder:
        walk.scene.export(path := f"{folder}/valley.glb")
        fov = walk.scene["Camera"].get(gr.Camera).fov
        their_ms, their_share = apart(theirs, path, walk.size, walk.poses[::-8][::-1], fov)
    assert math.isclose(their_share, share, abs_tol=0.05), f"threepp covers {their_share:.3f}, not {share:.3f}."
    return Row("Its frame alone", ours, "threepp, meshes and one shadow map only", their_ms)


def measure():
    bench = Bench()
    for title, switches, goal in (("The valley", (), 12), ("With ambient occlusion and indirect light", LIGHT, 16)):
        walk = Walk(bench, valley(*switches))
        times = walk.measure(title)
        yield bench.row(f"{title}: a step and a frame, the median", np.median(times["all"]), goal)
        yield Row("The same, the 95th percentile", np.percentile(times["all"], 95), "the goal", goal)
        overlapped = walk.run(walk.frames, overlapped=True)["all"].mean()
        yield Row("The same, the mean with no wait between frames", overlapped, "the goal", goal)
        if not switches:
            yield beside_threepp(walk, np.median(times["draw"]))
        walk.pipeline.release()
    bench.ctx.release()

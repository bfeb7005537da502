"""From starting Python to a world position in a sample scene, and to a game's first frame with nothing compiled."""

import os
import subprocess
import sys
import tempfile
import time

from greenroom.editor.model.samples import sample_path

from ..harness import Row, best_ms, budget

_GAME = """
import sys, time
import greenroom as gr
from greenroom.simulation.system import warm_up

scene, renderer, slowest = gr.Scene.load(sys.argv[1]), gr.Renderer(), 0.0
renderer.render(scene, size=(1280, 720))
print(time.time())
warm_up()
for _ in range(1200):
    start = time.perf_counter()
    scene.step()
    slowest = max(slowest, time.perf_counter() - start)
    time.sleep(1 / 60)
print(slowest)
"""


def cold_start():
    """As the player does it: after the first frame, the kernels compile on a thread while the game runs."""
    with tempfile.TemporaryDirectory() as cache:
        command, start = [sys.executable, "-I", "-c", _GAME, sample_path("arena")], time.time()
        environment = os.environ | {"NUMBA_CACHE_DIR": cache, "MESA_SHADER_CACHE_DIR": cache, "GREENROOM_CACHE": cache}
        output = subprocess.run(command, env=environment, check=True, stdout=subprocess.PIPE, text=True).stdout
    first_frame, slowest = map(float, output.split()[-2:])
    yield budget("With empty caches, the arena's first frame", first_frame - start, 4, "s")
    yield Row("The slowest of its next 1,200 steps", slowest * 1000, "a frame at 60 Hz", 1000 / 60)


def measure():
    def run_ms(program):
        return best_ms(lambda: subprocess.run([sys.executable, "-I", "-c", program], check=True), 15)

    ours = f"import greenroom as gr; gr.Scene.load({str(sample_path('orrery'))!r})['Sun']['Earth'].world_position"
    yield Row("Start, load the orrery, read a position", run_ms(ours), "`import numpy`", run_ms("import numpy"), 0.5)
    yield from cold_start()

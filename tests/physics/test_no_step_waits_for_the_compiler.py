"""With an empty kernel cache and a compiler that is held at its start, steps go on as Python."""

import os
import subprocess
import sys

import pytest

PROGRAM = """
import threading

from numba.core import event

import greenroom as gr
from greenroom.core import kernel
from greenroom.simulation.system import warm_up

is_held = threading.Event()


class Hold(event.Listener):
    def on_start(self, _):
        assert threading.current_thread() is not threading.main_thread(), "a step ran the compiler"
        is_held.set()
        threading.Event().wait()

    def on_end(self, _):
        pass


# The pass comes after numba has said that it compiles, which is how kernels learn that the cache is empty.
event.register("numba:run_pass", Hold())
{reason}
scene = gr.Scene()
scene.create("Floor", gr.Collider3D(size=(20, 1, 20)), position=(0, -0.5, 0))
box = scene.create("Box", gr.Collider3D(), gr.Body(), position=(0, 1, 0))
scene.step()
is_held.wait()
for _ in range(40):
    scene.step()
print(round(box.position.y, 2), scene.raycast((5, 3, 0), (0, -1, 0)).object.name)
"""

REASONS = {
    "the player or the editor starts": "warm_up()",
    "small calls add up": "kernel.PATIENCE = 0",
    "the work is large": "kernel.LARGE_WORK = 1",
}


@pytest.mark.parametrize("reason", REASONS)
def test_a_body_lands_while_the_compiler_never_finishes(reason, tmp_path):
    # A step that waited would wait for ever. The timeout only ends such a run.
    done = subprocess.run(
        [sys.executable, "-c", PROGRAM.format(reason=REASONS[reason])],
        env=os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)},
        cwd=tmp_path,
        capture_output=True,
        text=True,
        timeout=120,
    )
    assert (done.stdout, done.stderr) == ("0.5 Floor\n", "")

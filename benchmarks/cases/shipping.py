"""The size of built games, and the time from starting one to its first frame. With no display it starts Xvfb."""

import os
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager

from greenroom.editor.model.building.build import build, project_to_build
from greenroom.editor.model.projects import create_project
from greenroom.editor.model.samples import sample_path

from ..harness import Row, budget


@contextmanager
def display():
    if sys.platform != "linux" or os.environ.get("DISPLAY"):
        yield {}
        return
    command = ["Xvfb", "-displayfd", "1", "-screen", "0", "1280x720x24", "-nolisten", "tcp", "-noreset"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as server:
        try:
            yield {"DISPLAY": f":{server.stdout.readline().strip()}"}
        finally:
            server.terminate()


def first_frame(program, environment):
    """Seconds by the clock and of the processor. The game draws one frame and exits, which is counted too."""
    start, before = time.perf_counter(), os.times()
    subprocess.run([program, "--frames", "0"], env=environment, check=True)
    return time.perf_counter() - start, sum(os.times()[2:4]) - sum(before[2:4])


def measure():
    with tempfile.TemporaryDirectory() as folder, display() as screen:
        create_project(template := f"{folder}/template".replace("\\", "/"), "third-person")
        sources = {name: sample_path(name).as_posix() for name in ("beacon", "arena", "valley")} | {
            "template": template
        }
        for name, source in sources.items():
            built = build(project_to_build(source), f"{folder}/out", lambda *_: None)
            yield budget(f"The built {name}", built.size / 1e6, 300, "MB")
            fresh = dict.fromkeys(
                ("MESA_SHADER_CACHE_DIR", "GREENROOM_CACHE", "GREENROOM_HOME"), f"{folder}/{name} home"
            )
            cold, *warm = (first_frame(built.program, os.environ | screen | fresh) for _ in range(4))
            for when, (clock, processor) in ("the first time", cold), ("from then on", min(warm)):
                yield budget(f"Its first frame, {when}", clock, 3, "s")
                yield Row("The same", clock, "its processor time", processor, unit="s")

import os
import subprocess
import sys

import pytest

import greenroom as gr
from support.projects import write_scene, write_scripts

FORKING = """
import os, signal, greenroom as gr
gr.render(gr.Scene(), size=(8, 8))
if os.fork():
    os.wait()
else:
    signal.alarm(30)
    try:
        gr.render(gr.Scene(), size=(8, 8))
    except gr.GreenroomError as error:
        print(error, flush=True)
    os._exit(0)
"""

UNWRITABLE = """
import tempfile
def refuse(*_, **__): raise PermissionError("read-only")
tempfile.TemporaryFile = refuse  # how numba finds out whether a folder can be written
import greenroom as gr, numpy as np
scene = gr.Scene()
batch = scene.batch([scene.create() for _ in range(20_000)])
batch.position = np.ones((20_000, 3))
scene.step()
print(batch.world_matrices[-1, :3, 3].sum())
"""


def output_of(code):
    return subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout


@pytest.mark.skipif(not hasattr(os, "fork"), reason="there is no fork")
def test_a_forked_worker_is_told_to_spawn():
    assert "spawn" in output_of(FORKING)


def test_a_kernel_cache_that_cannot_be_written_stops_nothing():
    assert output_of(UNWRITABLE) == "3.0\n"


@pytest.mark.parametrize("folder", ["Scripts", "lib"])
def test_a_projects_folder_wins_over_one_of_pythons_own(tmp_path, monkeypatch, folder):
    for place in ("python", "game"):
        (tmp_path / place / folder).mkdir(parents=True)
    monkeypatch.syspath_prepend(tmp_path / "python")
    write_scripts(tmp_path / "game" / folder, tuning="HEIGHT = 4")
    source = (
        f"from {folder} import tuning\nclass Up(gr.Script):\n  def start(self): self.object.position.y = tuning.HEIGHT"
    )
    write_scripts(tmp_path / "game", up=source)
    scene = gr.Scene.load(write_scene(tmp_path / "game" / "a.scene.json", A={"up.py:Up": {}}))
    scene.step()
    assert scene["A"].position.y == 4

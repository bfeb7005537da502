"""From starting Python to a world position in the sample scene."""

import subprocess
import sys

from greenroom.editor.model.samples import sample_path

from ..harness import Row, best_ms


def measure():
    def run_ms(program):
        return best_ms(lambda: subprocess.run([sys.executable, "-I", "-c", program], check=True), 15)

    ours = f"import greenroom as gr; gr.Scene.load({str(sample_path('orrery'))!r})['Sun']['Earth'].world_position"
    yield Row("Start, load the orrery, read a position", run_ms(ours), "`import numpy`", run_ms("import numpy"), 0.5)

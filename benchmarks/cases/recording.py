"""What recording adds to a step, and the size of the file."""

import os
import tempfile

import greenroom as gr
from greenroom.engine import engine_of
from greenroom.player.runs import Run
from greenroom.simulation.traces import Tracer

from ..harness import Row, best_ms


def measure():
    for name, key in (("arena", "j"), ("valley", "w")):
        with tempfile.TemporaryDirectory() as folder:
            run = Run(scene := gr.Scene.load(f"sample:{name}"), record=f"{folder}/run")
            scene.input.press(key)
            for _ in range(1800):
                run.step()
            run.end()
            size = 2 * os.path.getsize(run.record) / 1000
        label = f"Trace a step of the {name}, {len(list(scene.walk())):,} objects, {size:.0f} kB a minute"
        yield Row(label, best_ms(Tracer(engine_of(scene).simulation).trace, 50), "the step", best_ms(scene.step, 50))

"""What being able to rewind adds to Play, and how long a seek takes."""

import tempfile
from random import Random
from time import thread_time

from greenroom.editor.model.document import Document
from greenroom.editor.model.playing import playing_copy
from greenroom.editor.model.rewinding.keyframes import MOST_BYTES
from greenroom.editor.model.rewinding.tape import Tape
from greenroom.player.runs import Run
from greenroom.simulation.system import warm_up

from ..harness import Row, budget
from ..levels import write_level


class _TimedRun(Run):
    """Times the step alone, so that the rest of the same call is what recording adds."""

    last = 0.0

    def step(self, fed_by_scripts=0):
        began = thread_time()
        super().step(fed_by_scripts)
        self.last = thread_time() - began


def _cpu_ms(work, *arguments):
    began = thread_time()
    result = work(*arguments)
    return (thread_time() - began) * 1000, result


def _rows(name, path, steps, seeks, is_held_to_goals=False):
    document = Document.open(path)
    copying, copy = _cpu_ms(playing_copy, document)
    run, random = _TimedRun(copy.scene), Random(0)
    starting, tape = _cpu_ms(Tape, copy, run)
    tape.step()
    stepping, added, deadline = [], [], thread_time() + 15
    copy.scene.input.press("j")
    while tape.now < steps and thread_time() < deadline:
        if random.random() < 0.05:
            random.choice([copy.scene.input.press, copy.scene.input.release])(random.choice("wasd"))
        added.append(_cpu_ms(tape.step)[0] - run.last * 1000)
        stepping.append(run.last * 1000)
    step, size = sum(stepping) / len(stepping), tape.keyframes.size / 2**20
    name = f"{name}, {len(copy.graph.objects):,} objects"
    yield Row(
        f"Recording a step of {name}", sum(added) / len(added), "the step", step, 10 if is_held_to_goals else None
    )
    yield Row("  The most that it added to one step", max(added), "the slowest step", max(stepping))
    yield Row("  Added to the start of Play", starting, "copying the scene", copying)
    if size:
        yield budget(f"  Snapshots after {tape.now:,} steps", size, MOST_BYTES / 2**20, "MB")
    slowest = max(_cpu_ms(tape.seek, random.randrange(tape.end))[0] for _ in range(seeks))
    label = f"  The slowest of {seeks} seeks"
    yield budget(label, slowest, 100) if is_held_to_goals else Row(label, slowest, "a step", step)


def measure():
    warm_up()
    yield from _rows("the arena", "sample:arena", 3600, 60, is_held_to_goals=True)
    yield from _rows("the valley", "sample:valley", 3600, 10)
    with tempfile.TemporaryDirectory() as folder:
        yield from _rows("a level", write_level(folder, 11_112, playable=True), 300, 3)

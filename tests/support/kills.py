"""Kills the real editor at random moments, and checks each time what the next one recovers.

With a display: PYTHONPATH=tests python -m support.kills 100
"""

import os
import random
import subprocess
import sys
import tempfile
import threading
import time
from collections import Counter
from pathlib import Path

import greenroom as gr

KILLS_A_SERIES = 10


def run_and_kill(arguments, environment, cue, turns, delay):
    """The robot's lines. It is killed `delay` seconds after it says `cue`, once it has finished `turns` gestures."""
    command = [sys.executable, "-m", "support.killed_editor", *map(str, arguments)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, env=environment, text=True) as editor:
        (watchdog := threading.Timer(120, editor.kill)).start()
        lines = []
        try:
            for line in editor.stdout:
                lines.append(line.strip().split(maxsplit=1))
                finished = sum(each[0] == "finished" for each in lines)
                if finished >= turns and (lines[-1][0] == cue or finished > turns + 30):
                    time.sleep(delay)
                    break
            else:
                raise AssertionError(f"the editor ended or hung by itself, after {lines[-5:]}")
        finally:
            editor.kill()
            watchdog.cancel()
        return lines + [line.strip().split(maxsplit=1) for line in editor.stdout]


def series(folder, rng, kills, *, with_file, display=None):
    """Each editor carries on from the one before. Gives what each was doing when it died."""
    prefab, level = folder / "part.scene.json", folder / "level.scene.json"
    scene = gr.Scene()
    scene.create("A").create("B")
    scene.save(prefab)
    for _ in range(400):
        scene.create()
    scene.save(level)
    environment = os.environ | {"GREENROOM_HOME": str(folder / "home"), "PYTHONPATH": str(Path(__file__).parents[1])}
    environment |= {"DISPLAY": display} if display else {}
    allowed, untouched, doing = None, None, []
    for count in range(kills + 1):
        cue = rng.choice(["finishing", "finishing", "dragging", "recovering", *["saving"] * 4 * with_file])
        turns = 0 if cue == "recovering" else rng.randint(3, 6)
        delay = rng.uniform(0, {"saving": 0.006, "recovering": 0.5}.get(cue, rng.choice([0.005, 0.1])))
        if count == kills:
            cue, turns = "finished", 1
        lines = run_and_kill([rng.getrandbits(32), prefab, *[level] * with_file], environment, cue, turns, delay)
        assert not [line for line in lines if line[0] == "error"], lines
        gr.Scene.load(level)
        states = [line for line in lines if line[0] in ("finished", "finishing")]
        offered = ["recovering"] in lines
        # An untouched new scene has nothing to lose, and gets other ids each time.
        if states and allowed and (with_file or offered or untouched not in allowed):
            assert states[0][1] in allowed, f"work was lost at kill {count}, while {doing[-1]}"
        if states and not offered:
            untouched = states[0][1]
        if states:
            # A gesture whose end the kill overtook may be there or not, but never in part.
            allowed = {line[1] for line in states[-2 if states[-1][0] == "finishing" else -1 :]}
        doing.append(lines[-1][0])
    return doing[:-1]


if __name__ == "__main__":
    total, moments = int(sys.argv[1]), Counter()
    for number, done in enumerate(range(0, total, KILLS_A_SERIES)):
        with tempfile.TemporaryDirectory() as scratch:
            count = min(KILLS_A_SERIES, total - done)
            moments.update(series(Path(scratch), random.Random(number), count, with_file=number % 3 != 1))
        print(f"{moments.total()} kills, nothing lost. Last words: {dict(moments)}", flush=True)

"""Capturing and restoring the arena in the thick of a fight."""

import pickle
from pathlib import Path

import greenroom as gr

from ..harness import Row, best_ms, budget

SCENES = Path(__file__).parents[2] / "scenes"


def measure():
    scene = gr.Scene.load(SCENES / "arena/arena.scene.json")
    scene.input.press("j")
    busiest = 0, scene.snapshot()
    for _ in range(1800):
        scene.step()
        if (count := len(list(scene.walk()))) > busiest[0]:
            busiest = count, scene.snapshot()
    count, saved = busiest

    def play_on():
        scene.restore(saved)
        for _ in range(30):
            scene.step()

    scene.restore(saved)
    taking = best_ms(scene.snapshot, 50)
    yield budget(f"Snapshot of the arena at its busiest, {count} objects", taking, 2)
    yield budget("Restore it after 30 more steps", best_ms(lambda: scene.restore(saved), 20, play_on), 2)
    yield Row("Copy it", best_ms(scene.copy), "a snapshot", taking)
    yield Row("Pickle and unpickle it", best_ms(lambda: pickle.loads(pickle.dumps(scene))), "a snapshot", taking)
    valley = gr.Scene.load(SCENES / "valley/valley.scene.json")
    valley.step()
    yield Row("Snapshot of the valley", best_ms(valley.snapshot), "the arena's", taking)

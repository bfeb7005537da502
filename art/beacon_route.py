"""Plays the beacon sample to its end with a gamepad, and records that: python art/beacon_route.py FOLDER

A sample is never written to, so FOLDER is a copy of scenes/beacon. Copy victory.replay.json back from it.
"""

import sys
from collections.abc import Callable
from math import hypot
from pathlib import Path

import greenroom as gr
from greenroom.engine import engine_of
from greenroom.simulation.recording import Recorder

STEP = 1 / 20
"""Three times the usual, to keep the test of the recording short."""


class Pilot:
    """It never turns the camera, so the stick's up is -Z."""

    def __init__(self, folder: Path) -> None:
        self.scene = gr.Scene.load(folder / "beacon.scene.json")
        self.scene.random.seed(0)
        self.keeper = self.scene["Keeper"]
        self.recorder = Recorder(engine_of(self.scene).simulation, str(self.scene.path), 0, STEP)

    def until(self, is_done: Callable[[], object]) -> None:
        for _ in range(600):
            place = self.keeper.position.to_tuple()
            self.recorder.step()
            if self.scene.state.get("times_caught"):
                sys.exit(f"Caught after {self.scene.time:.1f} s, near {place}.")
            if is_done():
                return
        sys.exit(f"Stuck at {self.keeper.position}.")

    def wait(self, seconds: float) -> None:
        self.steer(0, 0)
        end = self.scene.time + seconds
        self.until(lambda: self.scene.time >= end)

    def steer(self, x: float, z: float) -> None:
        self.scene.input.set_axis("pad_left_x", round(x, 2))
        self.scene.input.set_axis("pad_left_y", round(-z, 2))

    def go(self, *stops: tuple[float, float]) -> None:
        for x, z in stops:

            def is_there(x: float = x, z: float = z) -> bool:
                away = hypot(across := x - self.keeper.position.x, along := z - self.keeper.position.z)
                if away > 0.25:
                    self.steer(across / away, along / away)
                return away < 0.25

            self.until(is_there)

    def jump_to(self, x: float, z: float) -> None:
        self.scene.input.press("pad_a")
        self.go((x, z))
        self.wait(0.6)
        self.scene.input.release("pad_a")
        self.wait(0.05)


def win(pilot: Pilot) -> None:
    scene, go, wait = pilot.scene, pilot.go, pilot.wait
    wait(0.3)
    scene.input.tap("pad_a")
    wait(2.1)
    scene.input.press("pad_left_trigger")
    go((-3, 37), (0, 32), (0, 29.7))
    wait(1.5)
    go((0, 18), (2, 12), (9, 4), (12, 4))
    scene.input.release("pad_left_trigger")
    go((15.5, 4))
    wait(0.3)
    pilot.jump_to(16.4, 4)
    pilot.jump_to(18.3, 4)
    scene.input.press("pad_left_trigger")
    go(
        (14, 4),
        (12, 0),
        (12, -6),
        (13, -14.5),
        (15.5, -15.3),
        (19, -17),
        (15.5, -15.3),
        (13, -14.5),
        (12, -6),
        (9, 0),
        (-6, 2),
    )
    go((-11, 2), (-15, 4.6), (-19.6, 2), (-15, -0.6), (-11, 2), (-6, 2), (-7, -8), (-5, -13), (0, -16), (0, -18.5))
    wait(1)
    go((0, -21.5), (1.8, -22.8), (1.8, -30.4), (0, -31), (0, -38.4))
    scene.input.tap("pad_x")
    wait(8.2)


if __name__ == "__main__":
    win(pilot := Pilot(Path(sys.argv[1])))
    if not pilot.scene["Ending"].active:
        sys.exit(f"The lamp is not lit: {pilot.scene.state}")
    pilot.recorder.save(f"{sys.argv[1]}/victory.replay.json")
    print(f"Won in {pilot.scene.time:.0f} s.")

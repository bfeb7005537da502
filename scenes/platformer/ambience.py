"""The camera, the backdrop, and what flickers."""

from math import exp, sin

import greenroom as gr


class SideScroll(gr.Script):
    """Follows a target from side to side, a little behind it."""

    target: gr.GameObject | None = None
    left: float = gr.field(0.0, unit="m", help="The furthest that it goes to the left.")
    right: float = gr.field(100.0, unit="m", help="The furthest that it goes to the right.")
    stiffness: float = gr.field(6.0, min=0, unit="1/s")

    def late_update(self, dt: float) -> None:
        if self.target is not None:
            goal = min(max(self.target.world_position.x + 2, self.left), self.right)
            self.object.position.x += (goal - self.object.position.x) * (1 - exp(-self.stiffness * dt))


class Parallax(gr.Script):
    """Makes a child of the camera seem far away, by sliding back a share of the way that the camera goes."""

    share: float = gr.field(0.2, min=0, max=1, help="0 is as far as the sky, and 1 as near as the level.")

    def start(self) -> None:
        self.camera = self.object.parent or self.object
        self.anchor = self.object.position.x + self.camera.position.x * self.share

    def late_update(self, dt: float) -> None:
        self.object.position.x = self.anchor - self.camera.position.x * self.share


class Flicker(gr.Script):
    """Makes a Light2D waver like a flame."""

    amount: float = gr.field(0.08, min=0, max=0.5)

    def start(self) -> None:
        self.light = self.object.require(gr.Light2D)
        self.steady = self.light.intensity
        # The scene's own random numbers, so that a recorded run repeats.
        self.phase = self.scene.random.uniform(0, 100)

    def update(self, dt: float) -> None:
        time = self.scene.time + self.phase
        self.light.intensity = self.steady * (1 + self.amount * (sin(time * 9) + sin(time * 23)))


class Spark(gr.Script):
    """Goes when its clip ends."""

    def start(self) -> None:
        self.object.require(gr.Animator2D).on_end(lambda clip: self.object.destroy())

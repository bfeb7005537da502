from typing import Literal

from pyglm import glm

import greenroom as gr


class Keeper(gr.Script):
    """A field of every kind."""

    lives: int = 3
    speed: float = 1.0
    armed: bool = False
    motto: str = ""
    gait: Literal["walk", "run"] = "walk"
    home: glm.dvec3 = (0, 0, 0)
    tint: gr.Color = "#ffffff"
    badge: gr.Asset = ""
    patience: float | None = None
    watches: gr.GameObject | None = None
    route: list[glm.dvec2] = gr.field([])

    def update(self, dt):
        self.object.position.x += self.scene.input.axis("horizontal") * self.speed * dt


class Rest(gr.Action):
    clip = "rest"


class Wave(gr.Action):
    clip = "wave"
    then = Rest

"""Small movements that make the arena feel alive."""

from math import exp, sin, tau

from pyglm import glm

import greenroom as gr


class Spark(gr.Script):
    """A chip that flies off, bounces and shrinks away."""

    velocity: gr.Vector3 = gr.field()
    seconds: float = gr.field(0.6, min=0.01, unit="s")

    def start(self) -> None:
        self.after(self.seconds, self.object.destroy)

    def update(self, dt: float) -> None:
        self.velocity.y -= 22 * dt
        if self.object.position.y < 0.05:
            self.velocity.y = abs(self.velocity.y) * 0.5
        self.object.position += self.velocity * dt
        self.object.scale *= exp(-2 * dt / self.seconds)


def burst(source: gr.GameObject, color: gr.ColorLike, count: int, size: float) -> None:
    """Scatter glowing chips from where an object is."""
    scene = source.scene
    # The scene's own random numbers, so that a recorded run repeats.
    between = scene.random.uniform
    for _ in range(count):
        scene.create(
            None,
            gr.MeshRenderer(color=color, emissive=color, emissive_strength=1.5, cast_shadows=False),
            Spark(velocity=(between(-5, 5), between(2, 9), between(-5, 5)), seconds=between(0.4, 0.9)),
            position=source.world_position,
            rotation=(between(0, 90), between(0, 90), 0),
            scale=(size, size, size),
        )


class Sway(gr.Script):
    """Moves its object to and fro. A Body that stands on it rides along."""

    reach: glm.dvec3 = gr.field((0, 0.2, 0), unit="m")
    period: float = gr.field(2.0, min=0.1, unit="s")
    spin: float = gr.field(0.0, unit="°/s")

    def start(self) -> None:
        self.home = glm.dvec3(self.object.position)
        self.began = self.scene.time

    def update(self, dt: float) -> None:
        self.object.position = self.home + self.reach * sin((self.scene.time - self.began) / self.period * tau)
        self.object.rotation.y += self.spin * dt


class Follow(gr.Script):
    """Keeps its object at an offset from a target, a little behind its movement."""

    target: gr.GameObject | None = None
    offset: glm.dvec3 = gr.field((0, 13, 11), unit="m")
    stiffness: float = gr.field(5.0, min=0, unit="1/s")

    def late_update(self, dt: float) -> None:
        if self.target is not None:
            way = self.target.world_position + self.offset - self.object.position
            self.object.position += way * (1 - exp(-self.stiffness * dt))

"""What the player fires."""

from effects import burst
from monster import Monster
from pyglm import glm

import greenroom as gr


class Bullet(gr.Script):
    """Flies along its -Z. Its collider is `fast`, so it cannot pass through anything between two steps."""

    speed: float = gr.field(28.0, min=0, unit="m/s")

    def start(self) -> None:
        self.direction = -glm.dvec3(glm.normalize(self.object.world_matrix[2]))
        self.after(1.5, self.object.destroy)

    def update(self, dt: float) -> None:
        self.object.position += self.direction * (self.speed * dt)

    def on_collision_enter(self, hit: gr.Hit) -> None:
        # Both sides hear of an enter, even if one of them has just been destroyed.
        if hit.other.alive and (monster := hit.other.get(Monster)):
            monster.take_hit(self.direction)
        burst(self.object, (1.0, 0.8, 0.3), count=3, size=0.14)
        self.object.destroy()

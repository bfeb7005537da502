"""What chases the player."""

from math import atan2, degrees, exp, hypot

from effects import burst
from pyglm import glm

import greenroom as gr


class Monster(gr.Script):
    """Hops after the player, and dies at the fifth hit."""

    health: int = gr.field(5, min=0, help="How many more hits it takes.")
    speed: float = gr.field(2.2, min=0, unit="m/s")
    skin: gr.GameObject | None = gr.field(None, help="The part that flashes when it is hit.")
    label: gr.GameObject | None = gr.field(None, help="Shows its health.")

    def start(self) -> None:
        self.push = glm.dvec3()
        self.show(glow=0)

    def update(self, dt: float) -> None:
        body, player = self.object.get(gr.Body), self.scene.find("Player")
        if body is None or player is None:
            return
        way = player.world_position - self.object.world_position
        pace = self.speed / max(hypot(way.x, way.z), 0.5)
        self.object.rotation.y = degrees(atan2(-way.x, -way.z))
        body.velocity.x = way.x * pace + self.push.x
        body.velocity.z = way.z * pace + self.push.z
        if body.on_floor:
            body.velocity.y = 9.0 if body.on_wall else 3.5
        self.push *= exp(-8 * dt)

    def take_hit(self, direction: glm.dvec3) -> None:
        self.health -= 1
        if self.health <= 0:
            burst(self.object, (1.0, 0.25, 0.4), count=14, size=0.35)
            self.object.destroy()
        else:
            self.push = direction * 5.0
            self.show(glow=2)
            self.after(0.08, lambda: self.show(glow=0))

    def show(self, glow: float) -> None:
        if self.skin and (look := self.skin.get(gr.MeshRenderer)):
            look.emissive_strength = glow
        if self.label and (text := self.label.get(gr.Text)):
            text.text = "•" * self.health

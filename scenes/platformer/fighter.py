"""What the hero and the enemies have in common."""

from pyglm import glm

import greenroom as gr


class Fighter(gr.Script):
    """Health, facing and taking hits. Its Body does the falling, so gravity and the floor hold in every action."""

    health: int = gr.field(3, min=0)
    speed: float = gr.field(2.0, min=0, unit="m/s")
    reach: float = gr.field(1.6, min=0, unit="m", help="Of its sword.")
    grace: float = gr.field(0.0, min=0, unit="s", help="How long it cannot be hurt after a hit.")
    foes: str = gr.field("hero", help="The collider group that its attacks hurt.")
    bullet: gr.Asset = gr.field(accepts="scene", help="The prefab that its ranged attack fires.")

    def start(self) -> None:
        self.body = self.object.require(gr.Body)
        self.sprite = self.object.require(gr.Sprite)
        self.actions = self.object.require(gr.Actions)
        self.next_bullet = self.bullet
        self.safe_until = 0.0

    @property
    def facing(self) -> int:
        """1 for right, -1 for left."""
        return -1 if self.sprite.flip_x else 1

    def face(self, way: float) -> None:
        if way * self.facing < 0:
            self.sprite.flip_x = way < 0

    def ahead(self, distance: float) -> glm.dvec2:
        """A point in front of its chest."""
        feet = self.object.world_position
        return glm.dvec2(feet.x + self.facing * distance, feet.y + 0.7)

    def take_hit(self, damage: int, push: float) -> None:
        """`push` is the speed at which it is knocked to the right."""
        if not self.health or self.scene.time < self.safe_until:
            return
        self.health = max(self.health - damage, 0)
        self.safe_until = self.scene.time + self.grace
        self.body.velocity = glm.dvec3(push, 4, 0)
        self.face(-push)
        self.actions.set("Hurt" if self.health else "Die", restart=True)

    def late_update(self, dt: float) -> None:
        if self.health and self.object.world_position.y < -2:
            self.health = 0
            self.actions.set("Die")

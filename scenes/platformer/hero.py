"""The player's character: the keys, and the actions of getting about."""

from fighter import Fighter
from moves import Attack, Hurt, Melee, Move, Ranged

import greenroom as gr

FORGIVENESS = 0.1
"""Seconds after leaving a ledge, or before landing, in which a jump still counts."""


class Hero(Fighter):
    """Steers here and not in the actions, so that running and jumping go on through an attack."""

    jump_speed: float = gr.field(14.0, min=0, unit="m/s")
    charge_time: float = gr.field(0.7, min=0.01, unit="s", help="How long to hold the key for a charged bullet.")
    piercing_bullet: gr.Asset = gr.field(accepts="scene")
    charged_bullet: gr.Asset = gr.field(accepts="scene")
    glow: gr.GameObject | None = gr.field(None, help="Its Light2D grows with the charge.")

    def start(self) -> None:
        super().start()
        keys = self.scene.input
        keys.bind("jump", "space", "w", "up")
        keys.bind("sword", "j", "z")
        keys.bind("shoot", "k", "x")
        keys.bind("pierce", "l", "c")
        self.charge = 0.0
        self.left_floor = self.asked_to_jump = -1.0

    def update(self, dt: float) -> None:
        keys = self.scene.input
        if not isinstance(self.actions.action, Hurt):
            self.run()
            self.jump()
            if not isinstance(self.actions.action, Attack):
                self.attack()
        if not keys.held("shoot") and self.charge < 1:
            self.charge = 0.0
        elif self.health:
            self.charge = min(self.charge + dt / self.charge_time, 1.0)
        if self.glow is not None:
            self.glow.require(gr.Light2D).intensity = 4 * self.charge**3

    def run(self) -> None:
        way = self.scene.input.axis("horizontal")
        self.body.velocity.x = way * self.speed
        self.face(way)

    def jump(self) -> None:
        keys, body, now = self.scene.input, self.body, self.scene.time
        if body.on_floor:
            self.left_floor = now
        if keys.pressed("jump"):
            self.asked_to_jump = now
        if now - min(self.left_floor, self.asked_to_jump) < FORGIVENESS:
            body.velocity.y = self.jump_speed
            self.left_floor = self.asked_to_jump = -1.0
        elif keys.released("jump") and body.velocity.y > 0:
            body.velocity.y /= 2

    def attack(self) -> None:
        keys = self.scene.input
        if self.charge == 1 and not keys.held("shoot"):
            self.charge = 0.0
            self.shoot(self.charged_bullet)
        elif keys.pressed("sword"):
            self.actions.set(Melee)
        elif keys.pressed("shoot"):
            self.shoot(self.bullet)
        elif keys.pressed("pierce"):
            self.shoot(self.piercing_bullet)

    def shoot(self, prefab: str) -> None:
        self.next_bullet = prefab
        self.actions.set(Ranged)


class Roam(Move):
    """Shows what the Body is doing. Setting the current action again does nothing, so this can ask in every step."""

    def update(self, dt: float) -> None:
        body = self.fighter.body
        if body.on_floor:
            self.actions.set(Run if body.velocity.x else Idle)
        else:
            self.actions.set(Jump if body.velocity.y > 0 else Fall)


class Idle(Roam):
    clip = "idle"


class Run(Roam):
    clip = "run"


class Jump(Roam):
    clip = "jump"


class Fall(Roam):
    clip = "fall"

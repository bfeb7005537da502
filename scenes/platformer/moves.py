"""The actions that the hero and the enemies share. Each of them has an Idle of its own to go back to."""

from math import exp
from typing import Any, ClassVar

from bullets import BulletManager
from fighter import Fighter

import greenroom as gr


class Move(gr.Action):
    @property
    def fighter(self) -> Fighter:
        return self.object.require(Fighter)


class Attack(Move):
    """Lands on the third frame of its clip. It leaves the Body alone, so it works on the run and in the air."""

    then = "Idle"
    frame_events: ClassVar = {"strike": 2}

    def on_event(self, name: str, *arguments: Any) -> None:
        if name == "strike":
            self.strike()

    def strike(self) -> None:
        raise NotImplementedError


class Melee(Attack):
    clip = "melee"

    def strike(self) -> None:
        fighter = self.fighter
        for foe in self.scene.overlap_box(
            fighter.ahead(fighter.reach / 2), (fighter.reach, 1.4), groups=[fighter.foes]
        ):
            foe.require(Fighter).take_hit(1, push=fighter.facing * 4)


class Ranged(Attack):
    clip = "ranged"

    def strike(self) -> None:
        self.scene["Bullets"].require(BulletManager).fire(self.fighter.next_bullet, self.fighter)


class Hurt(Move):
    clip = "hurt"
    then: str | type[gr.Action] | None = "Idle"

    def update(self, dt: float) -> None:
        self.fighter.body.velocity.x *= exp(-6 * dt)


class Die(Hurt):
    clip = "die"
    then = None
    loop = False

    def start(self) -> None:
        # Bullets fly over the fallen, and only the floor still holds them.
        self.object.require(gr.Collider2D).collides_with = ["level"]

    def on_clip_end(self) -> None:
        self.actions.emit("died")

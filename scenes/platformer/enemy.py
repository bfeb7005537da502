"""Guards that rest, patrol, and attack when they see the hero."""

from fighter import Fighter
from moves import Melee, Move, Ranged

import greenroom as gr

GLANCE = 0.12
"""Seconds between two looks at the way ahead. Rays cost too much to cast in every step."""


class Enemy(Fighter):
    """It shoots if it has a bullet, and otherwise walks up and uses its sword."""

    beat: float = gr.field(2.0, min=0, unit="m", help="How far it patrols to each side of its post.")
    sight: float = gr.field(6.0, min=0, unit="m")
    wakes_within: float = gr.field(11.0, min=0, unit="m", help="While the hero is further off, it only rests.")
    rest: float = gr.field(0.8, min=0, unit="s", help="Its pause at each end of the beat, and after an attack.")

    def start(self) -> None:
        super().start()
        self.post = self.object.world_position.x
        self.actions.on("died", self.object.destroy)

    @property
    def awake(self) -> bool:
        away: float = abs(self.scene["Hero"].world_position.x - self.post)
        return away < self.wakes_within

    def distance_to_foe(self) -> float | None:
        """None unless a living one is ahead, with no wall between."""
        seen = self.scene.raycast(self.ahead(0), (self.facing, 0), self.sight, groups=["level", self.foes])
        foe = seen.object.get(Fighter) if seen else None
        return seen.distance if seen and foe and foe.health else None

    def can_walk_on(self) -> bool:
        """Whether there is floor ahead, and no wall."""
        floor = self.scene.raycast(self.ahead(0.6), (0, -1), 1.2, groups=["level"])
        return floor is not None and not self.scene.raycast(self.ahead(0), (self.facing, 0), 0.6, groups=["level"])

    def at_end_of_beat(self) -> bool:
        return (self.object.world_position.x - self.post) * self.facing >= self.beat


class Guard(Move):
    @property
    def enemy(self) -> Enemy:
        return self.object.require(Enemy)


class Idle(Guard):
    clip = "idle"

    def start(self) -> None:
        self.enemy.body.velocity.x = 0

    def update(self, dt: float) -> None:
        enemy = self.enemy
        if self.time >= enemy.rest and enemy.awake:
            if enemy.distance_to_foe() is None and (enemy.at_end_of_beat() or not enemy.can_walk_on()):
                enemy.face(-enemy.facing)
            self.actions.set(Patrol)


class Patrol(Guard):
    clip = "run"

    def start(self) -> None:
        self.next_glance = 0.0

    def update(self, dt: float) -> None:
        if self.time >= self.next_glance:
            self.next_glance = self.time + GLANCE
            self.decide()

    def decide(self) -> None:
        enemy = self.enemy
        distance = enemy.distance_to_foe()
        if distance is not None and (enemy.bullet or distance < enemy.reach):
            enemy.body.velocity.x = 0
            self.actions.set(Ranged if enemy.bullet else Melee)
        elif not enemy.can_walk_on() or (distance is None and enemy.at_end_of_beat()):
            self.actions.set(Idle)
        else:
            enemy.body.velocity.x = enemy.facing * enemy.speed

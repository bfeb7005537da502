"""Three kinds of bullet from one base class, and the manager that fires, moves and clears them all."""

from fighter import Fighter

import greenroom as gr


class Bullet(gr.Script):
    """Hurts a foe, and stops there or at a wall. A kind of bullet overrides what it does otherwise."""

    speed: float = gr.field(14.0, min=0, unit="m/s")
    damage: int = gr.field(1, min=0)
    range: float = gr.field(12.0, min=0, unit="m", help="How far it has left to fly.")
    spark: gr.Asset = gr.field(accepts="scene", help="The prefab that shows where it hits.")

    @property
    def direction(self) -> int:
        return -1 if self.object.require(gr.Sprite).flip_x else 1

    def on_collision_enter(self, hit: gr.Hit) -> None:
        self.scene.instantiate(self.spark, position=self.object.world_position)
        self.meet(hit.other.get(Fighter))

    def meet(self, target: Fighter | None) -> None:
        """`target` is None for a wall."""
        if target is not None:
            target.take_hit(self.damage, push=self.direction * 2)
        if target is None or not self.passes_through():
            self.object.destroy()

    def passes_through(self) -> bool:
        return False


class NormalBullet(Bullet):
    """Hurts the first foe that it meets."""


class PiercingBullet(Bullet):
    """Goes on through a row of foes."""

    passes: int = gr.field(3, min=0, help="How many more it can go through.")

    def passes_through(self) -> bool:
        if not self.passes:
            return False
        self.passes -= 1
        return True


class ChargedBullet(Bullet):
    """Bursts on whatever it meets, and throws back every foe nearby."""

    blast: float = gr.field(1.5, min=0, unit="m")

    def meet(self, target: Fighter | None) -> None:
        here, groups = self.object.world_position, self.object.require(gr.Collider2D).collides_with
        for obj in self.scene.overlap_sphere((here.x, here.y), self.blast, groups=groups):
            if foe := obj.get(Fighter):
                foe.take_hit(self.damage, push=self.direction * 8)
        self.object.destroy()


class BulletManager(gr.Script):
    """Every bullet in flight is a child of its object."""

    most: int = gr.field(32, min=1, help="Past this many, the oldest makes way.")

    def fire(self, prefab: str, shooter: Fighter) -> None:
        if len(self.object.children) >= self.most:
            self.object.children[0].destroy()
        shot, start = self.object.instantiate(prefab), shooter.ahead(0.4)
        shot.world_position = (start.x, start.y, 0)
        shot.require(gr.Sprite).flip_x = shooter.facing < 0
        shot.require(gr.Collider2D).collides_with = ["level", shooter.foes]

    def update(self, dt: float) -> None:
        for shot in list(self.object.children):
            bullet = shot.require(Bullet)
            if step := min(bullet.speed * dt, bullet.range):
                shot.position.x += bullet.direction * step
                bullet.range -= step
            else:
                shot.destroy()

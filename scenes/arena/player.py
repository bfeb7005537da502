"""Running, jumping and shooting."""

from math import atan2, degrees, exp

from effects import burst
from monster import Monster
from pyglm import glm

import greenroom as gr


class Player(gr.Script):
    """Runs by the keys, and aims at the cursor. Firing with J aims at the nearest monster."""

    speed: float = gr.field(7.0, min=0, unit="m/s")
    jump_speed: float = gr.field(10.0, min=0, unit="m/s")
    health: int = gr.field(5, min=0)
    magazine: int = gr.field(12, min=1, help="Bullets between two reloads.")
    fire_interval: float = gr.field(0.14, min=0.01, unit="s")
    reload_time: float = gr.field(0.9, min=0, unit="s")
    bullet: gr.Asset = gr.field(accepts="scene", help="The prefab that is fired.")
    muzzle: gr.GameObject | None = gr.field(None, help="Where bullets start.")
    camera: gr.GameObject | None = gr.field(None, help="What the cursor is seen through.")

    def start(self) -> None:
        self.scene.input.bind("fire", "mouse_left", "j")
        self.full_health, self.bullets = self.health, self.magazine
        self.next_shot = self.safe_until = 0.0
        self.push = glm.dvec3()
        self.uses_mouse = False

    def update(self, dt: float) -> None:
        keys, body = self.scene.input, self.object.get(gr.Body)
        if body is None:
            return
        way = glm.dvec3(keys.axis("horizontal"), 0, -keys.axis("vertical"))
        run = way * (self.speed / max(glm.length(way), 1.0)) + self.push
        body.velocity.x, body.velocity.z = run.x, run.z
        if keys.held("space") and body.on_floor:
            body.velocity.y = self.jump_speed
        self.push *= exp(-6 * dt)
        if glm.length(aim := self.aim() or way) > 0:
            self.object.rotation.y = degrees(atan2(-aim.x, -aim.z))
        if keys.held("fire") and self.bullets and self.scene.time >= self.next_shot:
            self.fire()

    def aim(self) -> glm.dvec3 | None:
        """The way to what the player points at, if anything."""
        keys, here = self.scene.input, self.object.world_position
        if keys.held("j"):
            self.uses_mouse = False
            near = self.scene.overlap_sphere(here, 16, groups=["monster"])
            return min((each.world_position - here for each in near), key=lambda way: glm.length(way), default=None)
        self.uses_mouse |= glm.length(keys.mouse_motion) > 0
        if not self.uses_mouse or self.camera is None:
            return None
        origin, direction = keys.mouse_ray(self.camera)
        return origin + direction * ((here.y - origin.y) / min(direction.y, -0.01)) - here

    def fire(self) -> None:
        start, aim = (self.muzzle or self.object).world_position, self.aim()
        shot = self.scene.instantiate(self.bullet, position=start, rotation=self.object.rotation)
        if aim is not None:
            shot.rotation.x = degrees(atan2(aim.y, glm.length(glm.dvec2(aim.x, aim.z))))
        self.bullets -= 1
        self.next_shot = self.scene.time + self.fire_interval
        if not self.bullets:
            self.after(self.reload_time, self.reload)

    def reload(self) -> None:
        self.bullets = self.magazine

    def on_collision_enter(self, hit: gr.Hit) -> None:
        self.on_collision_stay(hit)

    def on_collision_stay(self, hit: gr.Hit) -> None:
        if "health" in hit.other.tags and self.health < self.full_health:
            self.health += 1
            burst(hit.other, (0.4, 1.0, 0.5), count=10, size=0.2)
            hit.other.active = False
            self.after(12, lambda: setattr(hit.other, "active", True))
        elif hit.other.get(Monster) and self.scene.time >= self.safe_until:
            self.health -= 1
            self.safe_until = self.scene.time + 1.2
            self.push = hit.normal * 14.0
            burst(self.object, (0.3, 0.8, 1.0), count=8 if self.health else 30, size=0.25)
            self.object.active = self.health > 0

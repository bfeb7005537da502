"""The hiker, the camera that follows, and the fire's light."""

from math import atan2, degrees, exp, pi, sin

from pyglm import glm

import greenroom as gr

_DOWN = (0, -1, 0)


class Hiker(gr.Script):
    """Walks the way that the keys point as the camera sees it, and leaves footprints."""

    speed: float = gr.field(3.5, min=0, unit="m/s")
    run_speed: float = gr.field(9.0, min=0, unit="m/s")
    jump_speed: float = gr.field(7.0, min=0, unit="m/s")
    stride: float = gr.field(0.8, min=0.1, unit="m", help="From one footprint to the next, at a walk.")
    deepest: float = gr.field(-0.8, unit="m", help="The hiker wades no lower than this.")
    footprint: gr.Asset = gr.field(accepts="image")
    camera: gr.GameObject | None = gr.field(None, help="W walks away from it.")
    limbs: list[gr.GameObject] = gr.field([], help="They swing in turn, one forwards and the next back.")

    def start(self) -> None:
        self.steps, self.swing = 0.0, 0.0

    def update(self, dt: float) -> None:
        keys, obj, body = self.scene.input, self.object, self.object.get(gr.Body)
        if body is None:
            return
        way = glm.dvec3(keys.axis("horizontal"), 0, -keys.axis("vertical"))
        if self.camera is not None:
            way = glm.dvec3(glm.rotateY(way, glm.radians(self.camera.rotation.y)))
        running = keys.held("shift")
        way *= (self.run_speed if running else self.speed) / max(glm.length(way), 1.0)
        if speed := glm.length(way):
            turn = (degrees(atan2(-way.x, -way.z)) - obj.rotation.y + 180) % 360 - 180
            obj.rotation.y += turn * (1 - exp(-12 * dt))
            if not self.can_stand(obj.world_position + way * (0.5 / speed)):
                way, speed = glm.dvec3(), 0.0
        body.velocity.x, body.velocity.z = way.x, way.z
        if keys.held("space") and body.on_floor:
            body.velocity.y = self.jump_speed
        before, self.steps = self.steps, self.steps + body.on_floor * speed * dt / (self.stride * (1 + running))
        if int(self.steps) != int(before):
            self.leave_footprint(1 if int(self.steps) % 2 else -1)
        self.swing += (min(speed * 9, 55) - self.swing) * (1 - exp(-10 * dt))
        for index, limb in enumerate(self.limbs):
            limb.rotation.x = self.swing * sin((self.steps + index + 0.5) * pi)

    def can_stand(self, place: glm.dvec3) -> bool:
        """Not in deep water, and not beyond the edge of the world."""
        hit = self.scene.raycast(place + glm.dvec3(0, 5, 0), _DOWN, groups=["ground"])
        return hit is not None and hit.point.y > min(self.deepest, self.object.world_position.y)

    def leave_footprint(self, side: int) -> None:
        above = self.object.world_position + glm.mat3_cast(self.object.world_quaternion) * glm.dvec3(
            0.11 * side, 0.5, -0.2
        )
        if hit := self.scene.raycast(above, _DOWN, 1.0, groups=["ground"]):
            mark = gr.Decal.spawn(hit, keep=60, texture=self.footprint, size=(0.16, 0.34, 0.5), only_on=hit.object)
            mark.object.look_at(
                hit.point - hit.normal, glm.mat3_cast(self.object.world_quaternion) * glm.dvec3(0, 0, -1)
            )


class Orbit(gr.Script):
    """Keeps a camera behind its target and above the ground. A drag, or Q and E, turns it; the wheel zooms."""

    target: gr.GameObject | None = gr.field(None)
    distance: float = gr.field(8.0, min=2, max=60, unit="m")
    height: float = gr.field(2.2, unit="m", help="Of the point that it looks at, above the target.")
    ground: gr.GameObject | None = gr.field(None, help="A Landscape to stay out of.")

    def late_update(self, dt: float) -> None:
        keys, obj = self.scene.input, self.object
        if self.target is None:
            return
        drag = keys.mouse_motion * (0.25 if keys.held("mouse_left") or keys.held("mouse_right") else 0.0)
        pitch = min(max(obj.rotation.x - drag.y, -80.0), 25.0)
        obj.rotation = (pitch, obj.rotation.y - drag.x + (keys.held("q") - keys.held("e")) * 100 * dt, 0)
        self.distance = min(max(self.distance * 0.9**keys.wheel, 2.0), 60.0)
        place = self.target.world_position + glm.mat3_cast(obj.world_quaternion) * glm.dvec3(0, 0, self.distance)
        place.y += self.height
        land = self.ground.get(gr.Landscape) if self.ground else None
        if land is not None and (floor := land.height_at(place.x, place.z)) is not None:
            place.y = max(place.y, floor + 0.6, 0.4)
        obj.world_position = place


class Flicker(gr.Script):
    intensity: float = gr.field(40.0, min=0, unit="cd")

    def update(self, dt: float) -> None:
        if light := self.object.get(gr.Light3D):
            light.intensity = self.intensity * (1 + sum(0.09 * sin(self.scene.time * rate) for rate in (7, 13, 29)))

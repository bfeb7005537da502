"""Headings, and turning a model or a sprite to face the way that it goes."""

from __future__ import annotations

from math import asin, atan2, copysign, degrees, exp, radians, remainder
from typing import Literal, TypeVar

from pyglm import glm

from greenroom.components.mesh_renderer import MeshRenderer
from greenroom.features.animation.animator3d import Animator3D
from greenroom.features.physics.collider2d import Collider2D
from greenroom.features.sprites.sprite import Sprite
from greenroom.scene.component import Component
from greenroom.scene.component_state import class_info, state_of
from greenroom.scene.internal import components_of, of_family
from greenroom.scene.objects import GameObject
from greenroom.scene.tree import subtree
from greenroom.simulation.input import Input

C = TypeVar("C", bound=Component)
Front = Literal["auto", "+z", "-z", "+x", "-x"]
FRONT_HELP = "The side with its face. With auto, that is +Z for a model, +X for a sprite, and else -Z."
_SIDES = {"+z": (0, 0, 1), "-z": (0, 0, -1), "+x": (1, 0, 0), "-x": (-1, 0, 0)}


def look_motion(controls: Input, per_pixel: float, per_push: float) -> glm.dvec2:
    """The degrees that the mouse and the "look" binding ask to turn in this step, rightwards and downwards."""
    mouse = controls.mouse_motion * per_pixel if controls.mouse_captured else glm.dvec2()
    # A small push turns by less than its share, for fine aim.
    stick = controls.vector("look")
    return mouse + glm.dvec2(stick.x, -stick.y) * (glm.length(stick) * per_push)


def parts(top: GameObject, family: type[C]) -> list[C]:
    """The components that are switched on, on an object and below it."""
    found = (of_family(obj, family) for obj in subtree(top))
    return [each for each in found if each is not None and is_on(each)]


def is_on(component: Component) -> bool:
    return state_of(component).slot >= 0 and component.enabled and component.object.active_in_hierarchy


def has_follow_camera(obj: GameObject) -> bool:
    """It goes by the family's name, since the module of FollowCamera imports those that ask."""
    return any(class_info(each).family.__name__ == "FollowCamera" for each in components_of(obj).values())


def yaw_of(direction: glm.dvec3) -> float:
    """Degrees from -Z, anticlockwise as seen from above."""
    return degrees(atan2(-direction.x, -direction.z))


def pitch_of(direction: glm.dvec3) -> float:
    """Degrees above the horizon, of a unit vector."""
    return degrees(asin(min(max(direction.y, -1), 1)))


def orientation(yaw: float, pitch: float = 0.0) -> glm.dquat:
    return glm.dquat(glm.dvec3(radians(pitch), radians(yaw), 0))


def heading(obj: GameObject, front: glm.dvec3 | None = None) -> float:
    """The yaw of an object's -Z, or of another of its sides. If that is vertical, its Y axis gives the yaw."""
    way = obj.forward if front is None else obj.world_quaternion * front
    return yaw_of(way if abs(way.y) < 0.9999 else obj.up * -way.y)


def front_of(obj: GameObject, front: Front) -> glm.dvec3:
    if front == "auto":
        meshes = (state_of(each).stored("mesh") for each in parts(obj, MeshRenderer))
        front = "+z" if parts(obj, Animator3D) or any(not each.startswith("builtin:") for each in meshes) else "-z"
    return glm.dvec3(*_SIDES[front])


def turn(obj: GameObject, angle: float) -> None:
    """Turn about the scene's Y."""
    if abs(angle) > 1e-9:
        obj.world_quaternion = orientation(angle) * obj.world_quaternion


def face(obj: GameObject, direction: glm.dvec3, front: Front, most: float) -> None:
    """Turn towards a direction, by at most so many degrees. Sprites are mirrored instead."""
    is_2d, sprites = bool(parts(obj, Collider2D)), parts(obj, Sprite)
    if is_2d or (sprites and not parts(obj, MeshRenderer)):
        flipped = (direction.x < 0) != (front == "-x")
        for sprite in sprites if abs(direction.x) > 1e-6 else ():
            if sprite.flip_x != flipped:
                sprite.flip_x = flipped
        # Turning a 2D collider would flatten it, so only a model below it turns.
        models = [each.object for each in parts(obj, Animator3D) if not parts(each.object, Collider2D)]
        if not models:
            return
        obj = models[0]
    if abs(direction.x) + abs(direction.z) > 1e-6:
        angle = remainder(yaw_of(direction) - heading(obj, front_of(obj, front)), 360)
        turn(obj, copysign(min(abs(angle), most), angle))


def catch_up(seconds: float, dt: float) -> float:
    """The share of a gap that exponential smoothing closes in one step, whatever the step's length."""
    return 1 - exp(-dt / seconds) if seconds else 1.0

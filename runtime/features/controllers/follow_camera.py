from __future__ import annotations

from collections.abc import Iterator
from math import radians, remainder, tan
from typing import ClassVar, Literal

from pyglm import glm

from greenroom.assets.cache import Assets
from greenroom.components.camera import Camera
from greenroom.features.physics.body import Body
from greenroom.features.physics.collider3d import Collider3D
from greenroom.scene.component import Component
from greenroom.scene.component_state import ComponentState, state_of
from greenroom.scene.converted import ListOf, Vector2, Vector3
from greenroom.scene.fields import field
from greenroom.scene.internal import graph_of, of_family
from greenroom.scene.objects import GameObject
from greenroom.scene.tree import is_within
from greenroom.scene.values import finite
from greenroom.spatial.view import scene_camera

from . import facing
from .player_controller import PlayerController

_TELEPORT = 3.0
"""Metres. A target that goes further in one step was put there, and the camera cuts to it."""
_SKIN = 0.01
_BACKING_OUT = 0.25
"""Seconds of smoothing on the way back from a wall. The way in has none."""
_LEADING = 0.5
_ORBIT = {"mode": ("auto", "orbit")}
_SIDE = {"mode": ("auto", "side")}


class FollowCameraState(ComponentState["FollowCamera"]):
    moves = "surely"
    object: GameObject

    angles: tuple[float, float] | None = None
    """Yaw and pitch. They are kept here, since the camera may be a child of a target that turns."""
    last: glm.dvec3 | None = None
    """Where the target was in the last step. None makes the camera cut."""
    focus = anchor = glm.dvec3()
    """The smoothed point that it looks at, and the middle of the dead zone. Both are replaced, never changed."""
    reach = lead = heading = 0.0
    depth: float | None = None
    has_mouse = False

    def target(self) -> GameObject | None:
        if self.stored("target") is not None:
            return self.component.target
        players = [each.object for each in graph_of(self.object).tables.of(PlayerController) if facing.is_on(each)]
        above = [each for each in players if is_within(self.object, each)]
        if above or players:
            return (above or players)[0]
        # A player that is switched off, as for a cut scene, still turns its children.
        parent = self.object.parent
        return parent if parent is not None and parent.parent is not None else None

    def yaw_and_pitch(self) -> tuple[float, float]:
        return self.angles or (facing.heading(self.object), facing.pitch_of(self.object.forward))

    def update(self, dt: float) -> None:
        camera, target = of_family(self.object, Camera), self.target()
        if camera is None or target is None or is_within(target, self.object):
            return
        player = of_family(target, PlayerController)
        if player and player.mode == "first_person" and state_of(player).camera() is self.object:
            self.angles = self.last = None
            return
        point = target.world_position + glm.dvec3(self.component.offset)
        if self.last is None or glm.distance(point, self.last) > _TELEPORT * max(dt * 60, 1):
            self.focus = self.anchor = self.last = point
            self.reach, self.lead = self.component.distance, 0.0
            is_cut = True
        else:
            is_cut = False
        is_side = camera.projection == "orthographic" or (player is not None and player.mode == "side_view")
        if self.component.mode == "side" or (self.component.mode == "auto" and is_side and self._looks_along_z()):
            self._follow_from_side(camera, point, point.x - self.last.x, dt, is_cut)
        else:
            self._orbit(target, point, dt, is_cut, can_turn=not is_side)
        self.last = point

    def _looks_along_z(self) -> bool:
        return abs(remainder(self.yaw_and_pitch()[0], 360)) < 1

    def _orbit(self, target: GameObject, point: glm.dvec3, dt: float, is_cut: bool, can_turn: bool) -> None:
        follow, obj, controls = self.component, self.object, self.object.scene.input
        (yaw, pitch), before = self.yaw_and_pitch(), self.focus
        self.focus = before + (point - before) * facing.catch_up(follow.smoothing, dt)
        if follow.swing and not is_cut and follow.distance:
            behind = before + facing.orientation(yaw) * glm.dvec3(0, 0, follow.distance)
            yaw = facing.yaw_of(self.focus - behind)
        if follow.mouse_orbit and (can_turn or follow.mode == "orbit") and scene_camera(graph_of(obj)) is obj:
            if not self.has_mouse:
                self.has_mouse = controls.mouse_captured = True
            motion = facing.look_motion(controls, follow.sensitivity, follow.stick_speed * dt)
            yaw, pitch = yaw - motion.x, pitch + (motion.y if follow.invert_y else -motion.y)
            pitch = min(max(pitch, follow.min_pitch), follow.max_pitch)
        self.angles = remainder(yaw, 360), pitch
        turned = facing.orientation(*self.angles)
        pivot, back, reach = self.focus, turned * glm.dvec3(0, 0, 1), follow.distance
        if follow.avoid_walls:
            # The focus lags and is offset, so it may itself be beyond a wall. The target's middle never is.
            middle, radius = _clear_space(target, point, follow.radius)
            if gap := glm.distance(middle, pivot):
                pivot = middle + (way := (pivot - middle) / gap) * self._free(target, middle, way, gap, radius)
            reach = self._free(target, pivot, back, reach, radius)
        self.reach = min(reach, self.reach + (reach - self.reach) * facing.catch_up(_BACKING_OUT, dt))
        obj.world_position, obj.world_quaternion = pivot + back * self.reach, turned

    def _free(self, target: GameObject, start: glm.dvec3, way: glm.dvec3, most: float, radius: float) -> float:
        """How far the camera can go before a wall. Other characters are no walls."""
        scene, ignored = target.scene, [target, self.object, *filter(None, self.component.ignore)]
        while hit := scene.sphere_cast(start, radius, way, most, ignore=ignored, solid_only=True):
            if (body := hit.object.get_in_parent(Body)) is None:
                most = max(hit.distance - _SKIN, 0)
                break
            ignored.append(body.object)
        # A sphere passes out of what it starts in, so a ray makes sure.
        hit = scene.raycast(start, way, most, ignore=ignored, solid_only=True) if most else None
        return max(hit.distance - radius, 0) if hit else most

    def _follow_from_side(self, camera: Camera, point: glm.dvec3, moved: float, dt: float, is_cut: bool) -> None:
        follow, obj = self.component, self.object
        self.angles = self.yaw_and_pitch()
        half = glm.dvec3(follow.dead_zone.x, follow.dead_zone.y, 0) / 2
        self.anchor = glm.dvec3(glm.clamp(self.anchor, point - half, point + half))
        if abs(moved) > 1e-4:
            self.heading = 1.0 if moved > 0 else -1.0
        if not is_cut:
            self.lead += (self.heading * follow.look_ahead - self.lead) * facing.catch_up(_LEADING, dt)
        goal = self._within_limits(camera, self.anchor + glm.dvec3(self.lead, 0, 0))
        self.focus = goal if is_cut else self.focus + (goal - self.focus) * facing.catch_up(follow.smoothing, dt)
        turned = facing.orientation(*self.angles)
        place = self._within_limits(camera, self.focus) + turned * glm.dvec3(0, 0, follow.distance)
        if camera.projection == "orthographic" and not self.angles[1]:
            self.depth = place.z = obj.world_position.z if self.depth is None else self.depth
        obj.world_position, obj.world_quaternion = place, turned

    def _within_limits(self, camera: Camera, point: glm.dvec3) -> glm.dvec3:
        """The nearest point from which the view shows nothing beyond the limits. A narrower level is centred."""
        follow, size = self.component, self.object.scene.input.view_size
        is_flat = camera.projection == "orthographic"
        high = camera.size / 2 if is_flat else follow.distance * tan(radians(camera.fov / 2))
        return glm.dvec3(
            _between(point.x, follow.limit_left, follow.limit_right, high * size.x / max(size.y, 1)),
            _between(point.y, follow.limit_bottom, follow.limit_top, high),
            point.z,
        )

    def problems(self, assets: Assets) -> Iterator[str]:
        follow = self.component
        if of_family(self.object, Camera) is None:
            yield "FollowCamera: it moves a Camera, and this object has none. Add one."
        if (target := self.target()) is not None and is_within(target, self.object):
            yield "FollowCamera: its target is on or below the camera, so it can never catch up. Use a separate object."
        if follow.min_pitch > follow.max_pitch:
            yield "FollowCamera: min_pitch is above max_pitch."


def _between(value: float, low: float | None, high: float | None, margin: float) -> float:
    if low is not None and high is not None and high - low < 2 * margin:
        return (low + high) / 2
    value = value if low is None else max(value, low + margin)
    return value if high is None else min(value, high - margin)


def _clear_space(target: GameObject, point: glm.dvec3, radius: float) -> tuple[glm.dvec3, float]:
    """The centre and radius of a sphere that no wall reaches into, since it is inside the target's collider."""
    for collider in facing.parts(target, Collider3D):
        if collider.solid and collider.shape not in ("mesh", "convex"):
            half = min(collider.size) / 2 if collider.shape == "box" else collider.radius
            middle = glm.dvec3(collider.object.world_matrix * glm.dvec4(glm.dvec3(collider.center), 1))
            return middle, min(radius, 0.9 * half * min(map(abs, collider.object.world_scale)))
    return point, radius


class FollowCamera(Component):
    """Moves its object's Camera after a target: round it in 3D, clear of walls, or beside it in 2D."""

    __slots__ = ()
    __greenroom__: ClassVar[FollowCameraState]

    target: GameObject | None = field(None, help="What it follows. Unset, that is the player, or else its parent.")
    mode: Literal["auto", "orbit", "side"] = field(
        "auto", help="With auto, a camera that looks along -Z is a side view if it is orthographic or its player is."
    )
    offset: Vector3 = field((0, 1.2, 0), unit="m", help="From the target's origin to the point that it looks at.")
    distance: float = field(5.0, min=0, max=1e6, unit="m", help="How far back it stays. A 2D camera keeps its own Z.")
    smoothing: float = field(0.12, min=0, unit="s", help="How long it takes to make up most of a lag. 0 is rigid.")
    mouse_orbit: bool = field(True, help="Turn round the target by the captured mouse and the look stick.", when=_ORBIT)
    sensitivity: float = field(0.15, min=0, max=10, unit="°/px", help="Of the mouse.", when=_ORBIT)
    stick_speed: float = field(180.0, min=0, max=1e4, unit="°/s", help="Of the look stick.", when=_ORBIT)
    invert_y: bool = field(False, help="Pushing the mouse away looks down.", when=_ORBIT)
    min_pitch: float = field(-75.0, min=-89, max=89, unit="°", help="How far down the mouse can look.", when=_ORBIT)
    max_pitch: float = field(35.0, min=-89, max=89, unit="°", help="How far up the mouse can look.", when=_ORBIT)
    swing: bool = field(False, help="Come round behind the target as it moves, as if on a leash.", when=_ORBIT)
    avoid_walls: bool = field(True, help="Move in front of solid colliders that would hide the target.", when=_ORBIT)
    ignore: ListOf[GameObject | None] = field(
        [], help="Objects that do not count as walls, such as a wood.", when=_ORBIT
    )
    radius: float = field(0.25, min=0, max=1e3, unit="m", help="The room that it keeps from walls.", when=_ORBIT)
    dead_zone: Vector2 = field((1, 2), min=0, unit="m", help="The box in which the target moves freely.", when=_SIDE)
    look_ahead: float = field(1.0, min=0, max=1e6, unit="m", help="How far it leads the way of travel.", when=_SIDE)
    limit_left: float | None = field(None, unit="m", help="The view shows nothing left of this X.", when=_SIDE)
    limit_right: float | None = field(None, unit="m", help="The view shows nothing right of this X.", when=_SIDE)
    limit_bottom: float | None = field(None, unit="m", help="The view shows nothing below this Y.", when=_SIDE)
    limit_top: float | None = field(None, unit="m", help="The view shows nothing above this Y.", when=_SIDE)

    @property
    def yaw(self) -> float:
        """Degrees from -Z, anticlockwise as seen from above. It starts as the camera was placed."""
        return state_of(self).yaw_and_pitch()[0]

    @yaw.setter
    def yaw(self, value: float) -> None:
        state_of(self).angles = finite(value, "yaw"), self.pitch

    @property
    def pitch(self) -> float:
        """Degrees above the horizon. It starts as the camera was placed."""
        return state_of(self).yaw_and_pitch()[1]

    @pitch.setter
    def pitch(self, value: float) -> None:
        state_of(self).angles = self.yaw, finite(value, "pitch")

    def snap(self) -> None:
        """Cut to the target in the next step, with no smoothing."""
        state_of(self).last = None

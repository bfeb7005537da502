from __future__ import annotations

from collections.abc import Callable, Iterator
from math import sqrt
from typing import ClassVar, Literal

from pyglm import glm

from greenroom.assets.cache import Assets
from greenroom.components.camera import Camera
from greenroom.core.errors import NotFoundError, did_you_mean
from greenroom.features.animation.gaits import GAITS, STAND_INS, clip_by_name
from greenroom.features.animation.playback import Playback
from greenroom.features.physics.body import Body
from greenroom.features.physics.collider2d import Collider2D
from greenroom.features.physics.collider3d import Collider3D
from greenroom.scene.component import Component
from greenroom.scene.component_state import ComponentState, state_of
from greenroom.scene.fields import field
from greenroom.scene.internal import graph_of, of_family
from greenroom.scene.objects import GameObject
from greenroom.scene.tree import subtree
from greenroom.simulation.bindings import project_bindings
from greenroom.simulation.input import Input, InputFeed
from greenroom.spatial.view import scene_camera

from . import facing
from .clips import animators_of
from .cutscenes import is_cut_away

_NEVER = 1e9
_SLACK = 1e-9
"""Keeps a time that is a whole number of steps from being lost to rounding."""
_FASTEST_FLOOR = 30.0
"""Metres a second. A floor that seems to be faster was put there."""
_EYE_SMOOTHING = 0.07
_FIRST_PERSON = {"mode": ("first_person",)}
_SEEN = {"mode": ("third_person", "side_view")}
_ANIMATED = {"animate": (True,)}


class PlayerControllerState(ComponentState["PlayerController"]):
    object: GameObject

    since_floor = since_jump_key = _NEVER
    is_rising = False
    """Whether it is on the way up in a jump that letting go of the key cuts short."""
    is_launched = was_down = False
    floor: tuple[GameObject, glm.dvec3] | None = None
    """What it stood on in the last step, and where that was."""
    drift = (0.0, 0.0, 0.0)
    """The velocity of its floor, which it keeps in the air."""
    home: glm.dvec3 | None = None
    shown: tuple[str, ...] = ()
    """The clip that it last chose for each animator."""
    pitch: float | None = None
    eye_lag = 0.0
    floor_height: float | None = None

    def update(self, dt: float) -> None:
        player, obj = self.component, self.object
        if (body := of_family(obj, Body)) is None or not body.enabled:
            return
        is_waiting = player.wait_for_cuts and is_cut_away(obj)
        controls = Input(InputFeed()) if is_waiting else obj.scene.input
        if self.home is None:
            self.home = obj.world_position
        if player.respawn_below is not None and obj.world_position.y < player.respawn_below:
            player.respawn()
        if player.mode == "first_person" and not is_waiting:
            self._look(controls, dt)
        wish, is_running = self._wish(controls, body), _ask(controls.held, player.run_key)
        velocity = glm.dvec3(body.velocity) + self._change_floor(body, dt)
        velocity = self._walk(velocity, wish * (player.run_speed if is_running else player.speed), body, dt)
        if body.gravity:
            velocity.y = self._jump(velocity.y, controls, body, dt)
            self._drop(controls, body)
        if velocity != body.velocity:
            body.velocity = velocity
        if player.mode != "first_person" and glm.length(wish):
            facing.face(obj, wish, player.front, player.turn_speed * dt)
        if player.animate:
            self._animate(velocity, body)

    def _wish(self, controls: Input, body: Body) -> glm.dvec3:
        """The direction that the keys ask for, at most 1 long."""
        across, ahead = controls.axis("horizontal"), controls.axis("vertical")
        if self.component.mode == "side_view":
            wish = glm.dvec3(across, 0 if body.gravity else ahead, 0)
        else:
            wish = facing.orientation(self._view_yaw()) * glm.dvec3(across, 0, -ahead)
        return wish / max(glm.length(wish), 1)

    def _change_floor(self, body: Body, dt: float) -> glm.dvec3:
        """The velocity to add as it leaves or meets a moving floor. On the floor, the Body does the carrying."""
        before, floor = self.floor, body.floor
        self.floor = None if floor is None else (floor, floor.world_position)
        drift = glm.dvec3(self.drift[0], 0, self.drift[2])
        if self.floor is None:
            return drift if before else glm.dvec3()
        speed = (self.floor[1] - before[1]) / dt if before and before[0] is floor else glm.dvec3()
        self.drift = (speed.x, speed.y, speed.z) if glm.length(speed) < _FASTEST_FLOOR else (0.0, 0.0, 0.0)
        return glm.dvec3() if before else -drift

    def _walk(self, velocity: glm.dvec3, wanted: glm.dvec3, body: Body, dt: float) -> glm.dvec3:
        player = self.component
        most = (player.acceleration if glm.length(wanted) else player.braking) * dt
        if body.gravity:
            wanted.y = velocity.y
            if not body.on_floor:
                wanted += glm.dvec3(self.drift[0], 0, self.drift[2])
                most *= player.air_control
        gap = glm.distance(wanted, velocity)
        return wanted if gap <= most else velocity + (wanted - velocity) * (most / gap)

    def _jump(self, upwards: float, controls: Input, body: Body, dt: float) -> float:
        """The new vertical speed."""
        player = self.component
        self.since_floor = 0.0 if body.on_floor else self.since_floor + dt
        is_pressed = _ask(controls.pressed, player.jump_key)
        self.since_jump_key = 0.0 if is_pressed else self.since_jump_key + dt
        is_asked = self.since_jump_key <= player.jump_buffer + _SLACK
        if self.is_launched or (is_asked and self.since_floor <= player.coyote_time + _SLACK and player.jump_height):
            self.is_rising, self.is_launched = not self.is_launched, False
            self.since_floor = self.since_jump_key = _NEVER
            return sqrt(2 * body.gravity * player.jump_height) + max(self.drift[1], 0)
        if self.is_rising and (upwards <= 0 or not _ask(controls.held, player.jump_key)):
            self.is_rising = False
            upwards *= player.jump_cut if upwards > 0 else 1
        if upwards < 0 and not body.on_floor:
            upwards -= body.gravity * (player.fall_gravity - 1) * dt
        return max(upwards, body.gravity * dt - player.max_fall_speed) if upwards < 0 else upwards

    def _drop(self, controls: Input, body: Body) -> None:
        player = self.component
        is_down = _ask(controls.held, player.drop_key) or (
            player.mode == "side_view" and controls.axis("vertical") < -0.5
        )
        if is_down and not self.was_down:
            body.drop_through()
        self.was_down = is_down

    def camera(self) -> GameObject | None:
        """The camera that it steers by: in first person its own, if it has one, and else the scene's."""
        own = facing.parts(self.object, Camera) if self.component.mode == "first_person" else []
        return own[0].object if own else scene_camera(graph_of(self.object))

    def _mounted_camera(self) -> GameObject | None:
        """A camera that was placed on the player as its eyes, and so goes along by itself."""
        own = facing.parts(self.object, Camera)
        return own[0].object if own and not facing.has_follow_camera(own[0].object) else None

    def _view_yaw(self) -> float:
        if self.component.mode == "first_person" and self._mounted_camera() is None:
            return facing.heading(self.object, facing.front_of(self.object, self.component.front))
        return facing.heading(camera) if (camera := self.camera()) else 0.0

    def _look(self, controls: Input, dt: float) -> None:
        player = self.component
        if self.pitch is None:
            self.pitch = facing.pitch_of(eyes.forward) if (eyes := self._mounted_camera()) else 0.0
            controls.mouse_captured = True
        motion = facing.look_motion(controls, player.sensitivity, player.stick_speed * dt)
        if controls.mouse_captured or glm.length(motion):
            facing.turn(self.object, -motion.x)
            self.pitch = min(max(self.pitch + (motion.y if player.invert_y else -motion.y), -89.0), 89.0)

    def place_eyes(self, dt: float) -> None:
        """In first person, after the Body has moved. The eyes lag behind a change of floor height, to smooth stairs."""
        obj, body = self.object, of_family(self.object, Body)
        if self.component.mode != "first_person" or self.pitch is None or body is None or not (camera := self.camera()):
            return
        if self.component.wait_for_cuts and is_cut_away(obj):
            return
        height, former = obj.world_position.y, self.eye_lag
        rise = height - self.floor_height if body.on_floor and self.floor_height is not None else 0.0
        lag = min(max(former - rise, -body.step_height), body.step_height) * (1 - facing.catch_up(_EYE_SMOOTHING, dt))
        self.eye_lag, self.floor_height = lag if abs(lag) > 1e-5 else 0.0, height if body.on_floor else None
        if camera is obj:
            camera.world_quaternion = facing.orientation(facing.heading(obj))
            return
        if camera is not self._mounted_camera():
            camera.world_position = obj.world_position + glm.dvec3(0, self.component.eye_height + self.eye_lag, 0)
        elif self.eye_lag != former:
            camera.world_position += glm.dvec3(0, self.eye_lag - former, 0)
        camera.world_quaternion = facing.orientation(self._view_yaw(), self.pitch)

    def clip_for(self, gait: str, animator: Playback) -> str:
        """The clip that is chosen for a gait, or else found by name, or ""."""
        names, chosen = tuple(state_of(animator).known_clips), self.stored(f"{gait}_clip")
        return str(chosen) if chosen in names else clip_by_name(gait, names)

    def _animate(self, velocity: glm.dvec3, body: Body) -> None:
        player = self.component
        speed = glm.length(glm.dvec3(velocity.x, 0, velocity.z) if body.gravity else velocity)
        # A moment in the air, as over a bump, is no fall.
        if body.gravity and self.since_floor > 0.1:
            gait = "jump" if velocity.y > 0 else "fall"
        else:
            is_fast = speed > (player.speed + player.run_speed) / 2 > player.speed
            gait = "run" if is_fast else "walk" if speed > 0.1 else "idle"
        animators = animators_of(self.object)
        before = self.shown if len(self.shown) == len(animators) else ("?",) * len(animators)
        self.shown = tuple(self._show(*each, gait, speed) for each in zip(animators, before, strict=True))

    def _show(self, animator: Playback, before: str, gait: str, speed: float) -> str:
        while not (clip := self.clip_for(gait, animator)) and gait in STAND_INS:
            gait = STAND_INS[gait]
        is_theirs, is_in_air = animator.current != before, gait in ("jump", "fall")
        if not clip:
            if before and not is_theirs:
                animator.time = 0
                animator.pause()
        # A clip that something else started plays on until it ends or the gait changes. A jump holds its last pose.
        elif clip != before or (not animator.playing if is_theirs else not is_in_air):
            usual = {"walk": self.component.speed, "run": self.component.run_speed}.get(gait)
            rate = round(min(max(speed / usual, 0.5), 2), 2) if usual else 1
            animator.play(clip, loop=gait != "jump", speed=rate, fade=self.component.fade)
        return clip

    def problems(self, assets: Assets) -> Iterator[str]:
        player, below = self.component, subtree(self.object)
        if of_family(self.object, Body) is None:
            yield "PlayerController: it moves a Body, and this object has none. Add one."
        elif not any(
            (each := of_family(obj, Collider3D) or of_family(obj, Collider2D)) and each.solid for obj in below
        ):
            yield "PlayerController: there is no solid collider on or below the object, so it cannot stand. Add one."
        if player.mode != "side_view" and any(of_family(obj, Collider2D) for obj in below):
            yield "PlayerController: its collider is 2D, so its mode must be side_view."
        if player.mode == "first_person" and of_family(self.object, Camera):
            yield "PlayerController: a Camera on the player itself cannot look up or down. Put it on a child."
        for name in ("jump_key", "run_key", "drop_key"):
            if (key := self.stored(name)) and key not in (
                known := project_bindings(graph_of(self.object).folder).buttons
            ):
                yield f"PlayerController.{name}: there is no key named {key!r}.{did_you_mean(key, known)}"
        animators = animators_of(self.object) if self.object.active_in_hierarchy else None
        names = [name for each in animators or () for name in state_of(each).known_clips]
        for gait in GAITS if animators is not None else ():
            if (clip := self.stored(f"{gait}_clip")) and clip not in names:
                yield f"PlayerController.{gait}_clip: there is no clip {clip!r}.{did_you_mean(clip, names)}"


def _ask(question: Callable[[str], bool], key: str) -> bool:
    try:
        return bool(key) and question(key)
    except NotFoundError:
        # `problems` reports it.
        return False


class PlayerController(Component):
    """Walks, runs and jumps its object's Body by keys, mouse or gamepad, and plays its model's or sprite's clips."""

    __slots__ = ()
    __greenroom__: ClassVar[PlayerControllerState]

    mode: Literal["third_person", "first_person", "side_view"] = field(
        "third_person", help="The first two move as the camera looks. A side view moves along X, in 2D or 3D."
    )
    speed: float = field(4.0, min=0, max=1000, unit="m/s", help="How fast it walks.")
    run_speed: float = field(7.0, min=0, max=1000, unit="m/s", help="How fast it goes while the run key is held.")
    acceleration: float = field(40.0, min=0, max=1e6, unit="m/s²", help="How quickly it gets going and turns back.")
    braking: float = field(50.0, min=0, max=1e6, unit="m/s²", help="How quickly it stops. Less is like ice.")
    air_control: float = field(0.5, min=0, max=1, help="The share of those two that it has in the air.")
    turn_speed: float = field(900.0, min=0, unit="°/s", help="How fast it turns to face its way.", when=_SEEN)
    front: facing.Front = field("auto", help=facing.FRONT_HELP)
    respawn_below: float | None = field(None, unit="m", help="If it falls below this Y, it goes back to its start.")
    jump_height: float = field(1.3, min=0, max=1000, unit="m", help="With the key held. 0 is no jumping.")
    jump_cut: float = field(0.45, min=0, max=1, help="The share of its upward speed that is left on letting go.")
    fall_gravity: float = field(1.5, min=0, max=100, unit="x", help="Multiplies the Body's gravity on the way down.")
    max_fall_speed: float = field(30.0, min=0, unit="m/s", help="It falls no faster.")
    coyote_time: float = field(0.12, min=0, max=10, unit="s", help="How long after leaving a ledge it can still jump.")
    jump_buffer: float = field(0.12, min=0, max=10, unit="s", help="How long before landing a press still counts.")
    jump_key: str = field("jump", help="The binding, key or button that jumps.")
    run_key: str = field("run", help="Hold it to run.")
    drop_key: str = field("drop", help="Drops through a one-way platform. In a side view, so do S and Down.")
    wait_for_cuts: bool = field(True, help="Ignore input while a playing Timeline shows another camera.")
    sensitivity: float = field(0.15, min=0, max=10, unit="°/px", help="Of mouse look.", when=_FIRST_PERSON)
    stick_speed: float = field(180.0, min=0, max=1e4, unit="°/s", help="Of the look stick.", when=_FIRST_PERSON)
    invert_y: bool = field(False, help="Pushing the mouse away looks down.", when=_FIRST_PERSON)
    eye_height: float = field(
        1.6, unit="m", help="Where it holds a camera that is not fixed below it, above its origin.", when=_FIRST_PERSON
    )
    animate: bool = field(True, help="Play the clips of the animators on and below it.")
    idle_clip: str = field("", help="For standing. Left empty, a clip is found by its name.", when=_ANIMATED)
    walk_clip: str = field("", help="For walking. Its pace follows the speed.", when=_ANIMATED)
    run_clip: str = field("", help="For running. With none, the walk is played faster.", when=_ANIMATED)
    jump_clip: str = field("", help="For the way up. It is played once.", when=_ANIMATED)
    fall_clip: str = field("", help="For the way down. With none, the jump goes on.", when=_ANIMATED)
    fade: float = field(0.15, min=0, max=10, unit="s", help="The cross-fade between a model's clips.", when=_ANIMATED)

    def jump(self) -> None:
        """Jump to the full height in the next step, even from the air."""
        state_of(self).is_launched = True

    def respawn(self) -> None:
        """Go back to where it started, or to where `set_checkpoint` was last called."""
        state = state_of(self)
        if state.home is not None:
            self.object.world_position, state.drift, state.floor = state.home, (0.0, 0.0, 0.0), None
            if body := of_family(self.object, Body):
                body.velocity = (0, 0, 0)

    def set_checkpoint(self) -> None:
        """Make the place where it is now the one that it respawns at."""
        state_of(self).home = self.object.world_position

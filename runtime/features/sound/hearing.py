"""How a scene's voices are heard: buses, distance, panning and the voice limit. This only reads the scene."""

from __future__ import annotations

from math import hypot, sqrt
from numbers import Real
from typing import TYPE_CHECKING, Any

from pyglm import glm

from greenroom.components.camera import Camera
from greenroom.features.controllers.follow_camera import FollowCamera
from greenroom.scene.component_state import state_of
from greenroom.scene.graph import Graph
from greenroom.scene.internal import of_family
from greenroom.simulation.system import Phase
from greenroom.spatial.view import scene_camera

from .mixer import Line
from .system import Sounds
from .voices import Voice

if TYPE_CHECKING:
    from greenroom.simulation.loop import Simulation

MAX_HEARD = 32
_WIDEST = 0.9
"""The pan of a sound that is straight to one side. One ear alone is unpleasant in headphones."""
_FASTEST = 16.0


class _Listener:
    """It faces as the camera does, and stands at what the camera follows, so that orbiting changes no volume."""

    def __init__(self, graph: Graph) -> None:
        self._camera = obj = scene_camera(graph)
        if obj is None:
            return
        follow, camera = of_family(obj, FollowCamera), of_family(obj, Camera)
        target = state_of(follow).target() if follow is not None and follow.enabled else None
        self._place = (target or obj).world_position
        self._right, self._forward = glm.dvec3(obj.right), glm.dvec3(obj.forward)
        is_flat = camera is not None and camera.projection == "orthographic"
        self._depth = self._forward if is_flat and (target is None or abs(self._forward.z) > 0.999) else None
        self._breadth = camera.size / 2 if camera is not None and is_flat else 1.0

    def gains(self, voice: Voice) -> tuple[float, float]:
        if self._camera is None:
            return 1.0, 1.0
        offset, near, far = voice.position - self._place, voice.settings.near, voice.settings.range
        if self._depth is not None:
            offset -= self._depth * glm.dot(offset, self._depth)
        if not (distance := glm.length(offset)) < far:
            return 0.0, 0.0
        gain = 1.0 if distance <= near else ((far - distance) / (far - near)) ** 2
        # What passes close by glides from one side to the other.
        pan = _WIDEST * glm.dot(offset, self._right) / hypot(distance, self._breadth)
        return gain * sqrt(min(1 - pan, 1)), gain * sqrt(min(1 + pan, 1))


def voices_of(simulation: Simulation) -> list[Voice]:
    systems = simulation.active_systems(Phase.SOUND)
    return [voice for each in systems if isinstance(each, Sounds) for voice in each.voices]


def _volume(state: dict[Any, Any], name: str) -> float:
    value: Any = state.get(name, 1.0)
    if not isinstance(value, Real):
        return 1.0
    return 1.0 if not value < 1 else max(float(value), 0.0)


def lines_of(simulation: Simulation) -> list[Line]:
    """The loudest voices, with music and menus first. The others keep time, and come in when there is room."""
    state, listener = simulation.state, None
    ranked: list[tuple[tuple[bool, float, int], Line]] = []
    master, scale = _volume(state, "volume"), 0.0 if simulation.paused else simulation.time_scale
    for voice in voices_of(simulation):
        settings, file, left, right = voice.settings, voice.file, 1.0, 1.0
        if settings.spatial:
            listener = listener or _Listener(simulation.graph)
            left, right = listener.gains(voice)
        if file is None or not (left or right):
            continue
        gain = master * _volume(state, f"{settings.bus}_volume") * settings.volume * voice.level
        speed = min(voice.speed * (1.0 if settings.real_time else scale), _FASTEST)
        line = Line(voice.key, file, voice.time, speed, left * gain, right * gain, settings.loop, settings.spatial)
        ranked.append(((settings.real_time, max(line.left, line.right), len(ranked)), line))
    if len(ranked) > MAX_HEARD:
        ranked = sorted(ranked, reverse=True)[:MAX_HEARD]
    return [line for _, line in ranked]

"""For `greenroom render`: when a frame is taken, and from where."""

from collections.abc import Callable
from dataclasses import replace
from math import ceil, tau

from pyglm import glm

from greenroom.api import Scene
from greenroom.components.camera import Camera
from greenroom.core.errors import InvalidValueError, NotFoundError, did_you_mean
from greenroom.engine import engine_of
from greenroom.scene.names import checked_name
from greenroom.scene.objects import GameObject
from greenroom.scene.registry import registry
from greenroom.simulation.system import Phase
from greenroom.spatial.view import View, scene_camera

STEP = 1 / 60
Size = tuple[int, int]
ViewAt = Callable[[float], GameObject | View | None]
"""Takes the elapsed fraction of the sequence."""


class Clock:
    """Without scripts only animators and particles move, since neither runs any of the scene's code."""

    def __init__(self, scene: Scene, run_scripts: bool) -> None:
        self._scene, self._run_scripts = scene, run_scripts
        self._time = 0.0

    @property
    def moves_anything(self) -> bool:
        simulation = engine_of(self._scene).simulation
        return self._run_scripts or any(simulation.active_systems(each) for each in (Phase.ANIMATORS, Phase.PARTICLES))

    def go_to(self, time: float) -> None:
        span, self._time = time - self._time, time
        steps, simulation = max(ceil(span / STEP - 1e-6), 1), engine_of(self._scene).simulation
        if self._run_scripts:
            for _ in range(steps):
                self._scene.step(span / steps)
            return
        # An animator's pose depends on its time alone, so it gets there in one move.
        for phase, moves in ((Phase.ANIMATORS, 1), (Phase.PARTICLES, steps)):
            for system in simulation.active_systems(phase):
                for _ in range(moves):
                    system.begin_step()
                    system.update(span / moves)


def start_clips(scene: Scene, clip: str | None, *, first_of_a_model: bool) -> None:
    if start := registry().service("start clips"):
        start(engine_of(scene).graph, clip, first_of_a_model=first_of_a_model)


def _path(obj: GameObject) -> str:
    """Its name, after those of the Actors that it is inside."""
    names = [obj.name]
    while (obj := obj.actor).parent is not None:
        names.insert(0, obj.name)
    return "/".join(names)


def find_camera(scene: Scene, name: str) -> GameObject:
    """By its path, such as `Player/Camera`, or by its name alone where no other camera has it."""
    cameras = {_path(camera.object): camera.object for camera in engine_of(scene).graph.tables.of(Camera)}
    name = checked_name(name)
    paths = [name] if name in cameras else [path for path, obj in cameras.items() if obj.name == name]
    if len(paths) > 1:
        raise InvalidValueError(f"Several cameras are called {name!r}. Give one of {', '.join(map(repr, paths[:10]))}.")
    if not paths:
        known = ", ".join(map(repr, list(cameras)[:10])) or "none"
        raise NotFoundError(
            f"There is no camera {name!r}.{did_you_mean(name, cameras) or f' The cameras are: {known}.'}"
        )
    return cameras[paths[0]]


def _framing(scene: Scene, size: Size) -> tuple[View, glm.dvec3]:
    """A view of the whole scene, and the middle of it."""
    bounds = engine_of(scene).spatial.scene_bounds()
    return View.framing(bounds, size), glm.dvec3() if bounds is None else glm.dvec3(*bounds.mean(axis=0))


def viewpoint(scene: Scene, camera: GameObject | None, size: Size) -> ViewAt:
    """A view that frames the scene is chosen once, or it would shake with whatever moves."""
    framing = _framing(scene, size)[0]
    return lambda share: camera or scene_camera(engine_of(scene).graph) or framing


def turntable(scene: Scene, camera: GameObject | None, size: Size) -> ViewAt:
    framing, (x, y, z) = _framing(scene, size)
    start = framing if camera is None else View.of_camera(camera, size)

    def view_at(share: float) -> View:
        turn = glm.dmat4(glm.mat4_cast(glm.dquat(glm.dvec3(0, share * tau, 0))))
        turn[3] = glm.dvec4(x, y, z, 1) - turn * glm.dvec4(x, y, z, 0)
        return replace(start, matrix=glm.dmat4(turn * start.matrix))

    return view_at

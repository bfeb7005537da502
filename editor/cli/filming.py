"""For `greenroom render`: when a frame is taken, and from where."""

from collections.abc import Callable
from dataclasses import replace
from math import ceil, tau

from pyglm import glm

from ...api import Scene
from ...components.animator2d import Animator2D
from ...components.animator3d import Animator3D
from ...components.camera import Camera
from ...components.playback import Playback
from ...errors import InvalidValueError, NotFoundError, did_you_mean
from ...render.headless import Renderer
from ...render.view import View, scene_camera
from ...scene.names import checked_name
from ...scene.objects import GameObject
from ...simulation.system import Phase

STEP = 1 / 60
Size = tuple[int, int]
ViewAt = Callable[[float], GameObject | View | None]
"""Takes the share of the sequence that has passed."""


class Clock:
    """Without scripts only animators and particles move, since neither runs any of the scene's code."""

    def __init__(self, scene: Scene, run_scripts: bool) -> None:
        self._scene, self._run_scripts = scene, run_scripts
        self._time = 0.0

    def go_to(self, time: float) -> None:
        span, self._time = time - self._time, time
        steps, simulation = max(ceil(span / STEP - 1e-6), 1), self._scene._simulation
        if self._run_scripts:
            for _ in range(steps):
                self._scene.step(span / steps)
            return
        for system in simulation._active_systems(Phase.ANIMATORS, Phase.PARTICLES):
            # An animator's pose depends on its time alone, so it gets there in one move.
            moves = 1 if system.phase is Phase.ANIMATORS else steps
            for _ in range(moves):
                system.begin_step()
                system.update(span / moves)


def start_clips(scene: Scene, clip: str | None, *, first_of_a_model: bool) -> None:
    if clip is None:
        if first_of_a_model and scene.path is None and (own := scene.root.get(Animator3D)) and own._known_clips:
            own.play(0)
        return
    animators: list[Playback] = [*scene._graph.tables.of(Animator3D), *scene._graph.tables.of(Animator2D)]
    having = [animator for animator in animators if clip in animator._known_clips]
    if not having:
        names = list(dict.fromkeys(name for animator in animators for name in animator._known_clips))
        hint = did_you_mean(clip, names) or f" The clips are: {', '.join(map(repr, names[:40])) or 'none'}."
        raise NotFoundError(f"No animator has a clip {clip!r}.{hint}")
    for animator in having:
        animator.play(clip)


def _path(obj: GameObject) -> str:
    """Its name, after those of the Actors that it is inside."""
    names = [obj.name]
    while (obj := obj._actor)._parent is not None:
        names.insert(0, obj.name)
    return "/".join(names)


def find_camera(scene: Scene, name: str) -> GameObject:
    """By its path, such as `Player/Camera`, or by its name alone where no other camera has it."""
    cameras = {_path(camera.object): camera.object for camera in scene._graph.tables.of(Camera)}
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


def _framing(renderer: Renderer, scene: Scene, size: Size) -> tuple[View, glm.dvec3]:
    """A view of the whole scene, and the middle of it."""
    with renderer._current():
        bounds = renderer._pipeline(scene).bounds()
    return View.framing(bounds, size), glm.dvec3() if bounds is None else glm.dvec3(*bounds.mean(axis=0))


def viewpoint(renderer: Renderer, scene: Scene, camera: GameObject | None, size: Size) -> ViewAt:
    """A view that frames the scene is chosen once, or it would shake with whatever moves."""
    framing = _framing(renderer, scene, size)[0]
    return lambda share: camera or scene_camera(scene._graph) or framing


def turntable(renderer: Renderer, scene: Scene, camera: GameObject | None, size: Size) -> ViewAt:
    framing, (x, y, z) = _framing(renderer, scene, size)
    start = framing if camera is None else View.of_camera(camera, size)

    def view_at(share: float) -> View:
        turn = glm.dmat4(glm.mat4_cast(glm.dquat(glm.dvec3(0, share * tau, 0))))
        turn[3] = glm.dvec4(x, y, z, 1) - turn * glm.dvec4(x, y, z, 0)
        return replace(start, matrix=glm.dmat4(turn * start.matrix))

    return view_at

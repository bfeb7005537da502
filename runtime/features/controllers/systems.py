"""The systems of the stock parts. A scene has few of each, so they are plain loops."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, ClassVar

from pyglm import glm

from greenroom.scene.component import Component
from greenroom.scene.component_state import state_of
from greenroom.scene.objects import GameObject
from greenroom.scene.values import not_negative, triple
from greenroom.simulation.system import System

from .facing import is_on
from .follow_camera import FollowCamera
from .path_follower import PathFollower
from .player_controller import PlayerController

if TYPE_CHECKING:
    from greenroom.simulation.loop import Simulation


class _Each(System):
    family: ClassVar[type[Component]]

    def __init__(self, simulation: Simulation) -> None:
        super().__init__(simulation)
        self._due: list[Any] = []

    def begin_step(self) -> None:
        self._due = list(self.graph.tables.of(self.family))

    def update(self, dt: float) -> None:
        due, self._due = self._due, []
        for component in due if dt else ():
            if is_on(component):
                self._update(state_of(component), dt)

    def _update(self, state: Any, dt: float) -> None:
        state.update(dt)


class PathFollowers(_Each):
    family = PathFollower

    def saved(self) -> Iterator[tuple[GameObject, Any]]:
        for follower in self.graph.tables.of(PathFollower):
            yield follower.object, (state_of(follower).waiting, state_of(follower).pace)

    def load_saved(self, obj: GameObject, data: Any) -> None:
        if follower := obj.get(PathFollower):
            state_of(follower).waiting, state_of(follower).pace = (not_negative(each, "A pace") for each in data)


class PlayerControllers(_Each):
    family = PlayerController

    def saved(self) -> Iterator[tuple[GameObject, Any]]:
        for player in self.graph.tables.of(PlayerController):
            if (home := state_of(player).home) is not None:
                yield player.object, tuple(home)

    def load_saved(self, obj: GameObject, data: Any) -> None:
        if player := obj.get(PlayerController):
            state_of(player).home = glm.dvec3(*triple(data, "A checkpoint"))


class FirstPersonCameras(_Each):
    family = PlayerController

    def _update(self, state: Any, dt: float) -> None:
        state.place_eyes(dt)

    def end_root(self) -> None:
        if any(state_of(each).pitch is not None for each in self.graph.tables.of(PlayerController)):
            self.simulation.input.mouse_captured = False


class FollowCameras(_Each):
    family = FollowCamera

    def begin_step(self) -> None:
        super().begin_step()
        for camera in filter(is_on, self._due):
            # Take its angles before a parent turns it.
            state_of(camera).angles = state_of(camera).yaw_and_pitch()

    def end_root(self) -> None:
        """Free the mouse, since the next level may be a menu."""
        if any(state_of(each).has_mouse for each in self.graph.tables.of(FollowCamera)):
            self.simulation.input.mouse_captured = False

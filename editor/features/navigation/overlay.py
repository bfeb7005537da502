"""Viewport overlays: the walkable ground, and each selected agent's route and sight."""

from __future__ import annotations

from itertools import pairwise, product
from time import perf_counter
from typing import TYPE_CHECKING, Any

import numpy as np
from imgui_bundle import imgui

from greenroom.core.kernel import compile_in_background
from greenroom.editor.ui.icons import component_icon
from greenroom.editor.ui.panels.viewport.debug_draw import Color, arc, frame, path
from greenroom.editor.ui.panels.viewport.extending import Overlay
from greenroom.features.navigation.behaviour import patrol_of, place_of, point_of
from greenroom.features.navigation.nav_agent import NavAgent
from greenroom.features.navigation.nav_mesh import NavMesh, Settings, settings_of, usual_settings
from greenroom.features.navigation.outline import lines_of, trace_lines
from greenroom.features.navigation.paths import Paths, draped
from greenroom.features.navigation.pool import TILE
from greenroom.features.navigation.regions import make_tile
from greenroom.features.navigation.search import drape, search, straighten
from greenroom.features.navigation.tiles import Key, Meshes, Tiles, UnbuiltError
from greenroom.features.navigation.voxels import rasterise
from greenroom.scene.columns import Floats
from greenroom.scene.component_state import state_of
from greenroom.scene.internal import graph_of, of_family
from greenroom.scene.objects import GameObject
from greenroom.scene.values import Vec3

if TYPE_CHECKING:
    from greenroom.editor.ui.editor import Editor

BLUE, GREEN, RED, AMBER = (0.15, 0.65, 1.0, 1.0), (0.35, 1.0, 0.45, 1.0), (1.0, 0.3, 0.25, 1.0), (1.0, 0.75, 0.25, 0.8)
_SECONDS, _SECONDS_AT_REST = 0.005, 0.02
"""How long the mesh, and again the routes, may be built in a frame. It is less during a drag and in Play."""
_SHOWN = 12
"""Tiles to each side of what the camera looks at."""
_RAISED = frame(np.array([0, 0.04, 0]), np.eye(3))
_NO_LINES = np.zeros((0, 2, 3))


def settings_for(agent: NavAgent) -> Settings:
    chosen = agent.nav_mesh and of_family(agent.nav_mesh, NavMesh)
    return settings_of(chosen) if chosen else usual_settings(graph_of(agent.object))


def meshes_of(obj: GameObject) -> Meshes:
    meshes = graph_of(obj).host.simulation.helper(Meshes)
    meshes.refresh()
    return meshes


class NavMeshes(Overlay[NavMesh]):
    """Shows the mesh of the selected NavMesh or NavAgent. Otherwise it shows one that has `always_show`."""

    family = NavMesh

    def __init__(self, editor: Editor) -> None:
        super().__init__(editor)
        self._is_compiling = False
        self.closing()

    def closing(self) -> None:
        self._tiles: Tiles | None = None
        self._stamp: object = None
        self._frame = -1
        self.pending: list[Key] = []
        self._lines: dict[Key, tuple[bytes, Floats, Floats]] = {}
        self.rim, self._grid = _NO_LINES, _NO_LINES

    def icon(self, component: NavMesh) -> tuple[str, Color]:
        return component_icon("NavMesh"), BLUE

    def is_ready(self) -> bool:
        """Whether the kernels are compiled. As Python, one tile would stall a frame."""
        if all(each.is_compiled for each in (rasterise, make_tile, trace_lines, search, straighten, drape)):
            return True
        if not self._is_compiling:
            self._is_compiling = True
            compile_in_background(lambda: None)
        self.editor.keep_awake()
        return False

    def draw_all(self) -> None:
        document = self.stage.document
        if (obj := document.selection.active) and (chosen := of_family(obj, NavMesh)):
            self.show(obj, settings_of(chosen))
        elif not (obj and of_family(obj, NavAgent)):
            for each in document.graph.tables.of(NavMesh):
                if each.always_show and each.enabled and each.object.active_in_hierarchy:
                    self.show(each.object, settings_of(each))
                    break

    def show(self, obj: GameObject, settings: Settings) -> None:
        if self._frame != imgui.get_frame_count() and self.is_ready():
            self._catch_up(meshes_of(obj), settings)
            self._frame = imgui.get_frame_count()
        self.stage.debug_draw.wire(self._grid, _RAISED, (*BLUE[:3], 0.45), 1.0)
        self.stage.debug_draw.wire(self.rim, _RAISED, BLUE, 2.0)

    def _catch_up(self, meshes: Meshes, settings: Settings) -> None:
        is_busy = imgui.is_any_mouse_down() or self.stage.drag or self.stage.document.graph.host.simulation.steps
        tiles, deadline = meshes.of(settings), perf_counter() + (_SECONDS if is_busy else _SECONDS_AT_REST)
        if tiles is not self._tiles:
            self._tiles, self._lines = tiles, {}
        x, _, z = (int(each // (TILE * tiles.cell)) for each in self.stage.camera.pose.target)
        has_changed = False
        if self._stamp != (stamp := (tiles.version, x, z)):
            keys: set[Key] = set()
            for x0, z0, x1, z1 in tiles.ranges_of(meshes.level.boxes).tolist():
                keys.update(
                    product(
                        range(max(x0, x - _SHOWN), min(x1, x + _SHOWN) + 1),
                        range(max(z0, z - _SHOWN), min(z1, z + _SHOWN) + 1),
                    )
                )
            has_changed = not self._lines or not keys.issuperset(self._lines)
            self._stamp, self._lines = stamp, {key: lines for key, lines in self._lines.items() if key in keys}
            self.pending = [key for key in keys if not self._is_shown(tiles, key)]
            self.pending.sort(key=lambda key: -abs(key[0] - x) - abs(key[1] - z))
        while self.pending and perf_counter() < deadline:
            tiles.build(key := self.pending.pop())
            if not self._is_shown(tiles, key):
                self._lines[key], has_changed = (tiles.built[key].digest, *lines_of(tiles, key)), True
        if has_changed:
            self.rim = np.concatenate([_NO_LINES, *(each[1] for each in self._lines.values())])
            self._grid = np.concatenate([_NO_LINES, *(each[2] for each in self._lines.values())])
        if self.pending:
            self.editor.keep_awake()

    def _is_shown(self, tiles: Tiles, key: Key) -> bool:
        return key in self._lines and tiles.is_current(key) and self._lines[key][0] == tiles.built[key].digest


class NavAgents(Overlay[NavAgent]):
    family = NavAgent

    def __init__(self, editor: Editor) -> None:
        super().__init__(editor)
        self._frame, self._deadline = -1, 0.0
        self.closing()

    def closing(self) -> None:
        self.legs: dict[tuple[Vec3, Vec3], tuple[int, Floats, bool]] = {}
        """The way between two stops: the version of the mesh, its segments, and whether it gets there."""

    def draw_selected(self, component: NavAgent) -> None:
        obj, state, draw = component.object, state_of(component), self.stage.debug_draw
        settings, ground, here = settings_for(component), self.editor.service(NavMeshes), place_of(obj)
        if obj is self.stage.document.selection.active and not of_family(obj, NavMesh):
            ground.show(obj, settings)
        if component.target or component.target_tag:
            self._draw_sight(component, np.array(here))
        if len(ahead := state.route[max(state.corner - 1, 0) :]) > 1:
            draw.wire(path(np.concatenate([[(here[0], ahead[0, 1], here[2])], ahead[1:]])), _RAISED, AMBER, 4.0)
        stops, spline = patrol_of(component)
        points = [point_of(each) for each in stops]
        if points and component.patrol_mode == "loop" and (spline is None or spline.closed):
            points.append(points[0])
        if len(points) > 1 and ground.is_ready():
            legs = self._legs(obj, meshes_of(obj).of(settings), list(pairwise(points)))
            for arrives, color in ((True, GREEN), (False, RED)):
                draw.wire(
                    np.concatenate([_NO_LINES, *(each[1] for each in legs if each[2] == arrives)]), _RAISED, color, 3.0
                )

    def _legs(self, obj: GameObject, tiles: Tiles, wanted: list[tuple[Vec3, Vec3]]) -> list[tuple[int, Floats, bool]]:
        if self._frame != imgui.get_frame_count():
            self._frame, self._deadline = imgui.get_frame_count(), perf_counter() + _SECONDS
        if len(self.legs) > 20_000:
            self.legs.clear()
        paths = graph_of(obj).host.simulation.helper(Paths)
        for ends in sorted(wanted, key=lambda ends: self.legs.get(ends, (0,))[0]):
            if ends in self.legs and self.legs[ends][0] == tiles.version:
                break
            try:
                with tiles.until(self._deadline):
                    route = paths.route(tiles, *ends)
                    line = draped(tiles, route.corners) if route.is_complete else np.array(ends)
            except UnbuiltError:
                self.editor.keep_awake()
                break
            self.legs[ends] = tiles.version, path(line), route.is_complete
        return [self.legs[ends] for ends in wanted if ends in self.legs]

    def _draw_sight(self, agent: NavAgent, here: Floats) -> None:
        way = np.array([*agent.object.forward]) * (1, 0, 1) * (1 if agent.front == "-z" else -1)
        way *= min(agent.sight_range, 1e6) / max(float(np.linalg.norm(way)), 1e-9)
        rim = arc(way, np.cross(way, (0, 1, 0)), -agent.sight_angle / 2, agent.sight_angle / 2) + here
        self.stage.debug_draw.lines(path(rim if agent.sight_angle >= 360 else np.vstack([here, rim, here])), AMBER)


def draw_activity(editor: Editor, agents: list[Any]) -> None:
    """In Play, what the agent is doing."""
    state = state_of(agents[0])
    if len(agents) == 1 and graph_of(agents[0].object).host.simulation.steps:
        trouble = (
            ""
            if state.goal is None or state.is_complete
            else ", with no way there"
            if len(state.route)
            else ", but off the NavMesh"
        )
        imgui.text_disabled(f"Now {state.activity}{trouble}")

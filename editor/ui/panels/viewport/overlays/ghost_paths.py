"""Draws the path that objects took before a rewind, beside the one that they take now."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

import numpy as np
from imgui_bundle import ImVec4
from numpy.typing import NDArray

from greenroom.components.camera import Camera
from greenroom.editor.model.rewinding.tape import Tape
from greenroom.editor.model.rewinding.trails import paths
from greenroom.editor.ui import theme
from greenroom.editor.ui.services.play import Play
from greenroom.editor.ui.widgets import em
from greenroom.scene.columns import Floats

from ..debug_draw import DebugDraw, packed
from ..extending import SceneOverlay

if TYPE_CHECKING:
    from greenroom.editor.ui.editor import Editor

GHOST = ImVec4(0.86, 0.78, 1.0, 1.0)
_MOST_PATHS = 6
_REACH = 5 * 60
"""Steps of path that are drawn on each side of the present."""
_TELEPORT = 3.0
"""Metres. A longer move in one step is not joined by a line."""

_Path = tuple[NDArray[np.int64], Floats]


class GhostPaths(SceneOverlay):
    """Follows the selected objects or, if none of those has moved, the first to have left their old paths."""

    def __init__(self, editor: Editor) -> None:
        super().__init__(editor)
        self.old: dict[int, _Path] = {}
        self.new: dict[int, _Path] = {}
        self._strayed: dict[int, None] = {}
        self._found_for: object = None

    def update(self) -> None:
        tape = self.editor.service(Play).tape
        if tape is None or not tape.trails.ghost:
            self.old, self.new, self._strayed, self._found_for = {}, {}, {}, None
        elif self._found_for != (state := (tape.now, tape.trails.version, tape.document.selection.version)):
            self._found_for, trails = state, tape.trails
            steps = range(max(tape.now - _REACH, next(iter(trails.ghost)) - 1), tape.now + _REACH)
            selected = list(tape.document.selection.ids)[-_MOST_PATHS:]
            old = {
                each: path for each, path in paths(trails.ghost, steps, selected).items() if np.ptp(path[1], 0).any()
            }
            self.old = old or paths(trails.ghost, steps, self._note_strays(tape))
            self.new = paths(trails.present, steps, self.old)

    def _note_strays(self, tape: Tape) -> dict[int, None]:
        strayed = set(tape.trails.strayed(tape.now))
        for obj in filter(None, map(tape.document.graph.objects.get, sorted(strayed))):
            only_follows = obj.get(Camera) or (obj.parent is not None and obj.parent.id in strayed)
            # Bullets and sparks would bury the path that is being tuned.
            is_spawned = not tape.document.simulation.level and obj.id not in self.editor.document.graph.objects
            if not (only_follows or is_spawned) and len(self._strayed) < _MOST_PATHS:
                self._strayed[obj.id] = None
        return self._strayed

    def draw(self) -> None:
        self.draw_with(self.stage.debug_draw, self.stage.lens.project)

    def draw_with(self, drawing: DebugDraw, project: Callable[[Floats], Floats]) -> None:
        """`project` gives window coordinates, or NaN for a point behind the camera."""
        if (tape := self.editor.service(Play).tape) is None:
            return
        for steps, places in self.old.values():
            pixels = project(places)
            for piece in _pieces(places, pixels):
                drawing.bold_stroke(piece, GHOST, 2.0, 0.75)
            here = pixels[max(int(np.searchsorted(steps, tape.now, "right")) - 1, 0)]
            if np.isfinite(here).all():
                drawing.screen.add_circle_filled(here.tolist(), em(0.55), packed(GHOST, 0.3))
                drawing.screen.add_circle(here.tolist(), em(0.55), packed(GHOST), 0, em(0.12))
        for _, places in self.new.values():
            for piece in _pieces(places, project(places)):
                drawing.bold_stroke(piece, theme.ACCENT, 2.0, 1.0)


def _pieces(places: Floats, pixels: Floats) -> list[Floats]:
    moves = np.linalg.norm(np.diff(places, axis=0), axis=1)
    # ImGui draws spikes where a line has the same point twice.
    kept = np.flatnonzero(np.append(True, moves > 1e-6))
    jumps = np.linalg.norm(np.diff(places[kept], axis=0), axis=1) > _TELEPORT
    breaks = np.flatnonzero(jumps | np.isnan(np.diff(pixels[kept], axis=0)).any(axis=1)) + 1
    return [each for each in np.split(pixels[kept], breaks) if len(each) > 1]

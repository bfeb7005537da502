"""The paths of moving objects in the viewport, and the notice that a clip is being previewed."""

from __future__ import annotations

from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING

import numpy as np
from imgui_bundle import icons_fontawesome_6 as fa
from pyglm import glm

from greenroom.editor.ui.panels.viewport.debug_draw import packed, path
from greenroom.editor.ui.panels.viewport.extending import SceneOverlay
from greenroom.editor.ui.panels.viewport.stage import Drag
from greenroom.editor.ui.widgets import elided, em
from greenroom.scene.columns import Floats
from greenroom.scene.objects import GameObject
from greenroom.scene.records import OBJECT

from . import colors
from .animating import Animating
from .pose import field_value

if TYPE_CHECKING:
    from greenroom.editor.ui.editor import Editor

_MOST_PATHS, _MOST_DOTS, _SAMPLES = 12, 100, 96
_FIELDS = ("position", "rotation", "scale")
_FAINT = (colors.ANIMATED.x, colors.ANIMATED.y, colors.ANIMATED.z, 0.45)


@dataclass(frozen=True)
class Path:
    owner: GameObject
    segments: Floats
    keys: dict[float, Floats]
    """The world position at each key, by its time."""


def _matrix(position: glm.dvec3, rotation: glm.dvec3, scale: glm.dvec3) -> glm.dmat4:
    matrix = glm.translate(glm.dmat4(), position)
    for axis in (1, 0, 2):
        matrix = glm.rotate(matrix, glm.radians(rotation[axis]), glm.dvec3(*(each == axis for each in range(3))))
    return glm.scale(matrix, scale)


class Paths(SceneOverlay):
    def __init__(self, editor: Editor) -> None:
        super().__init__(editor)
        self._animating = editor.service(Animating)
        self._made_for: tuple[object, object] = None, None
        self.paths: list[Path] = []

    def closing(self) -> None:
        self._made_for, self.paths = (None, None), []

    def _path_of(self, obj: GameObject) -> Path | None:
        """The way of an object's origin, which the tracks of the objects above it move too."""
        fields, chain = self._animating.fields, [obj]
        while chain[0].parent:
            chain.insert(0, chain[0].parent)
        tracks = {each: [fields.get((each.id, OBJECT, name), []) for name in _FIELDS] for each in chain}
        tracks[obj][1:] = [], []
        while chain and not any(tracks[chain[0]]):
            del chain[0]
        if not chain:
            return None
        above = chain[0].parent.world_matrix if chain[0].parent else glm.dmat4()
        resting = {each: [tuple(getattr(each, name)) for name in _FIELDS] for each in chain}

        def place(time: float) -> list[float]:
            matrix = above
            for each in chain:
                parts = zip(tracks[each], resting[each], strict=True)
                matrix = matrix * _matrix(*(glm.dvec3(*field_value(own, time, rest)) for own, rest in parts))
            return [*glm.dvec3(matrix[3])]

        times = sorted({key[0] for each in chain for own in tracks[each] for track in own for key in track.keys})
        dots = times if len(times) <= _MOST_DOTS else []
        samples = sorted({*np.linspace(times[0], times[-1], _SAMPLES if dots else 5 * _SAMPLES).tolist(), *dots})
        points = dict(zip(samples, np.array([place(time) for time in samples]), strict=True))
        line = np.array([*points.values()])
        return Path(obj, path(line), {time: points[time] for time in dots}) if np.ptp(line, axis=0).any() else None

    def draw(self) -> None:
        animating, document = self._animating, self.editor.document
        if self.editor.playing or animating.timeline is None:
            self.paths = []
            return
        if self._made_for[0] is not animating.tracks or self._made_for[1] != document.selection.version:
            self._made_for = animating.tracks, document.selection.version
            moved = [identity for identity, key, name in animating.fields if (key, name) == (OBJECT, "position")]
            others = [document.graph.objects[each] for each in moved] if len(moved) <= _MOST_PATHS else []
            objects = dict.fromkeys([*document.selection.objects[-_MOST_PATHS:], *others])
            self.paths = [*filter(None, map(self._path_of, objects))]
            active, moving = document.selection.active, [each.owner for each in self.paths]
            if active and active not in moving and (active.id, OBJECT, "rotation") in animating.fields:
                # A hinge stays where it is, so show the swing of what hangs on it.
                swings = filter(None, map(self._path_of, active.children[:_MOST_PATHS]))
                self.paths += [Path(active, each.segments, {}) for each in swings]
        for each in self.paths:
            selected = each.owner in document.selection
            if selected or animating.is_previewing:
                self.stage.debug_draw.lines(each.segments, colors.ANIMATED if selected else _FAINT, 2.0)
            for time, point in each.keys.items() if each.owner is document.selection.active else ():
                self.handles.dot(f"Key at {time:g} s", point, partial(self._go_to, time), colors.ANIMATED)

    def _go_to(self, time: float) -> Drag:
        self._animating.seek(time)
        return Drag("", lambda: None)


class PreviewNotice(SceneOverlay):
    """Frames the viewport while it shows a pose, and says what an edit will change."""

    def draw(self) -> None:
        animating, stage = self.editor.service(Animating), self.stage
        if not animating.is_previewing or not (animating.timeline or animating.session.recording):
            return
        session, lens = animating.session, stage.lens
        color = colors.RECORDING if session.recording else colors.ANIMATED
        low, high = (lens.corner + 1).tolist(), (lens.corner + lens.size - 1).tolist()
        stage.debug_draw.screen.add_rect(low, high, packed(color, 0.8), thickness=em(0.13))
        if stage.in_first_view:
            icon, state = (fa.ICON_FA_CIRCLE, "Recording") if session.recording else (fa.ICON_FA_EYE, "Previewing")
            effect = "Every edit sets a key" if session.recording else "Editing an animated field sets its key"
            text = (
                f"{icon}  {state} {elided(session.clip or 'a new clip', em(10))} at {session.time:.2f} s  ·  {effect}"
            )
            corner = lens.corner[0] + em(0.5), lens.corner[1] + lens.size[1] - em(3.7)
            stage.debug_draw.label(corner, text, color)

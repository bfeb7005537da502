"""The viewport overlay for a Sound: its icon, and its two distances with their handles."""

from functools import partial

import numpy as np

from greenroom.editor.ui.icons import component_icon
from greenroom.editor.ui.panels.viewport.debug_draw import SPHERE, Color, frame, matrix_of
from greenroom.editor.ui.panels.viewport.extending import Overlay
from greenroom.features.sound.sound import Sound
from greenroom.scene.component_state import state_of

_COLORS: dict[str, Color] = {"near": (0.62, 0.95, 0.85, 1.0), "range": (0.35, 0.72, 0.68, 1.0)}


class SoundRanges(Overlay[Sound]):
    family = Sound
    has_size_handles = True

    def icon(self, component: Sound) -> tuple[str, Color]:
        return component_icon("Sound"), _COLORS["near"]

    def draw_selected(self, component: Sound) -> None:
        # Distances are in the world's metres, whatever the object's scale.
        for name, color in _COLORS.items() if state_of(component).settings().spatial else ():
            place = frame(matrix_of(component.object)[:, 3], np.eye(3) * getattr(component, name))
            self.stage.debug_draw.wire(SPHERE, place, color)

    def draw_handles(self, component: Sound) -> None:
        origin = matrix_of(component.object)[:, 3]
        for name, color in _COLORS.items() if state_of(component).settings().spatial else ():
            for letter, axis in zip("XYZ", np.eye(3), strict=True):
                label, resize = f"{name.capitalize()} {{}}{letter}", partial(_resize, component, name)
                self.handles.slider_pair(label, origin, axis, getattr(component, name), resize, color)


def _resize(sound: Sound, name: str, metres: float) -> None:
    """Neither passes the other."""
    setattr(sound, name, min(metres, sound.range) if name == "near" else min(max(metres, sound.near), 1e6))

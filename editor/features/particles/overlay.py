"""The viewport overlay for an emitter: icon, shape outline and size handles."""

from functools import partial
from math import atan2, cos, degrees, radians, sin

import numpy as np

from greenroom.editor.ui.icons import component_icon
from greenroom.editor.ui.panels.viewport.debug_draw import BOX, CIRCLE, DOME, SPHERE, Color, arc, matrix_of, path
from greenroom.editor.ui.panels.viewport.extending import Overlay
from greenroom.features.particles.particle_system import ParticleSystem
from greenroom.scene.columns import Floats
from greenroom.scene.component_state import state_of

from .preview import ParticlePreview

_FLAME = (1.0, 0.68, 0.38, 1.0)
_X, _Y, _Z = np.eye(3)
_LEVEL_RING = arc(_Z, _X)
_ROUND = {"sphere": (SPHERE, "XYZ"), "hemisphere": (DOME, "XZ"), "circle": (CIRCLE, "XY")}
"""For each round shape, its outline and the axes that have radius handles."""
_SLANT = 1.0
"""The slant length at which a cone is drawn, in metres."""


def _mouth(emitter: ParticleSystem) -> tuple[float, float]:
    """The radius and the height of the cone's far rim."""
    return emitter.radius + sin(radians(emitter.angle)) * _SLANT, cos(radians(emitter.angle)) * _SLANT


def _outline(emitter: ParticleSystem) -> Floats:
    if emitter.shape == "cone":
        radius, height = _mouth(emitter)
        base, rim = _LEVEL_RING * emitter.radius, _LEVEL_RING * radius + _Y * height
        return np.concatenate([path(base), path(rim), np.stack([base, rim], axis=1)[:-1:12]])
    if emitter.shape == "box":
        return np.array(BOX * state_of(emitter).stored("box_size") / 2)
    return _ROUND[emitter.shape][0] * emitter.radius if emitter.shape in _ROUND else np.zeros((0, 2, 3))


class Emitters(Overlay[ParticleSystem]):
    family = ParticleSystem
    has_size_handles = True

    def icon(self, component: ParticleSystem) -> tuple[str, Color]:
        return component_icon("ParticleSystem"), _FLAME

    def draw_selected(self, component: ParticleSystem) -> None:
        self.stage.debug_draw.wire(_outline(component), matrix_of(component.object), _FLAME)
        if component.object is self.stage.document.selection.active:
            self.editor.service(ParticlePreview).draw_controls(component)

    def draw_handles(self, component: ParticleSystem) -> None:
        matrix, pair = matrix_of(component.object), partial(self.handles.slider_pair, color=_FLAME)
        origin, axes = matrix[:, 3], dict(zip("XYZ", matrix[:, :3].T, strict=True))
        if component.shape == "box":
            for index, (name, axis) in enumerate(axes.items()):
                resize = partial(state_of(component).set_part, "box_size", index)
                pair(f"Size {{}}{name}", origin, axis / 2, state_of(component).stored("box_size")[index], resize)
        elif component.shape != "point":
            for name in _ROUND[component.shape][1] if component.shape in _ROUND else "XZ":
                resize = partial(setattr, component, "radius")
                pair(f"Radius {{}}{name}", origin, axes[name], component.radius, resize)
        if component.shape == "cone":
            (radius, height), base = _mouth(component), component.radius

            def widen(wanted: float) -> None:
                component.angle = round(degrees(atan2(max(wanted - base, 0), height or _SLANT / 10)), 1)
                self.stage.readout = f"Angle  {component.angle:g}°"

            for name in "XZ":
                pair(f"Angle {{}}{name}", origin + axes["Y"] * height, axes[name], radius, widen)

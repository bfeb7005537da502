"""Adding sweeps and repeats to a spline, and turning a repeat into objects. Each is one undo step."""

import os

from greenroom.core.errors import InvalidValueError
from greenroom.editor.model import operations
from greenroom.editor.model.document import Document
from greenroom.features.splines.repeat import SplineRepeat
from greenroom.features.splines.spline import Spline
from greenroom.features.splines.sweep import SplineSweep
from greenroom.scene.component import Component
from greenroom.scene.component_state import state_of
from greenroom.scene.objects import GameObject

_COLORS = {"road": "#9a8463", "wall": "#a5a29b", "pipe": "#7d8794"}
_VERGE = 0.2
"""Between a road's edge and what is repeated beside it, in metres."""


def _add(obj: GameObject, name: str, component: Component) -> None:
    """An object has one component of a class, so a second goes on a child."""
    (obj.create(operations.free_name(name, obj)) if obj.get(type(component)) else obj).add(component)


def add_sweep(document: Document, spline: Spline, profile: str) -> None:
    with document.history.step(f"Add a {profile}"):
        sweep = SplineSweep(color=_COLORS[profile])
        state_of(sweep).assign(state_of(sweep).info.fields["profile"], profile)
        _add(spline.object, profile.capitalize(), sweep)
        if profile == "road" and (repeat := spline.object.get(SplineRepeat)) and not any(repeat.offset):
            _line_the_road(repeat, sweep)


def add_repeat(document: Document, spline: Spline, path: str) -> None:
    if document.is_at(path):
        raise InvalidValueError(f"{document.name} cannot be repeated in itself.")
    name = os.path.basename(path).partition(".")[0]
    with document.history.step(f"Repeat {name}"):
        _add(spline.object, name, repeat := SplineRepeat(prefab=path))
        if (piece := state_of(repeat).piece()) and not piece.solid.primitives:
            repeat.collider = "box"
        if (sweep := spline.object.get(SplineSweep)) and sweep.profile == "road":
            _line_the_road(repeat, sweep)


def _line_the_road(repeat: SplineRepeat, road: SplineSweep) -> None:
    repeat.offset, repeat.both_sides = (round(road.width / 2 + _VERGE, 6), 0), True


def convert(document: Document, repeats: list[SplineRepeat]) -> None:
    with document.history.step("Convert to objects"):
        made = [obj for each in repeats for obj in each.to_objects()]
    document.selection.set(made or document.selection.objects)

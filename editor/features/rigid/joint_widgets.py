"""A Joint's fields in the inspector, with the units and the starting values that suit its kind."""

from dataclasses import replace
from typing import Any, cast

from imgui_bundle import imgui

from greenroom.editor.ui.panels.inspector import lines
from greenroom.editor.ui.panels.inspector.slot import Slot
from greenroom.editor.ui.panels.inspector.widgets.nested import draw_optional
from greenroom.editor.ui.panels.inspector.widgets.plain import draw_number
from greenroom.editor.ui.widgets import tooltip
from greenroom.features.rigid.joint import Joint
from greenroom.scene.field_types import NumberType, OptionalType, VectorType

_UNITS = {"limits": ("°", "m"), "motor_speed": ("°/s", "m/s"), "motor_force": ("N·m", "N")}
"""For a joint that turns, and for a slider."""
_STARTS: dict[str, tuple[Any, Any]] = {
    "limits": ((-90.0, 90.0), (-1.0, 1.0)),
    "max_swing": (45.0, 45.0),
    "rest_length": (1.0, 1.0),
    "max_length": (5.0, 5.0),
    "break_force": (1000.0, 1000.0),
    "break_torque": (1000.0, 1000.0),
}
"""What ticking a field gives. Zero would jam the joint, or break it at once."""
FIELDS = [*(_UNITS | _STARTS)]


def draw_field(slot: Slot) -> None:
    slides = cast(Joint, slot.component).kind == "slider"
    if slot.name in _UNITS:
        slot = replace(slot, declared=replace(slot.declared, unit=_UNITS[slot.name][slides]))
    if isinstance(slot.field_type, OptionalType):
        start = _STARTS[slot.name][slides]
        draw_optional(slot.through(lambda change: lambda old: _ticked(old, change(old), start)))
    elif isinstance(slot.field_type, VectorType):
        for end, width in enumerate(lines.columns(imgui.calc_item_width(), 2)):
            if end:
                lines.beside()
            imgui.set_next_item_width(width)
            draw_number(slot.part(end, NumberType(False, slot.field_type.range), ("lower", "upper")[end]))
            tooltip(("The lower limit", "The upper limit")[end])
    else:
        draw_number(slot)


def _ticked(old: Any, new: Any, start: Any) -> Any:
    return start if old is None and new in (0, (0, 0)) else new

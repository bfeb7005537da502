"""Reads gamepads through GLFW's mappings, which give every known model the layout of an Xbox pad."""

from collections.abc import Mapping
from math import hypot
from typing import Any

from greenroom.simulation.controls import PAD_AXES, PAD_BUTTONS, PADS

DEAD_ZONE, TRIGGER_DEAD_ZONE = 0.2, 0.05
_RIM = 0.95
"""A worn stick never quite reaches 1."""

Reading = tuple[set[str], dict[str, float]]
"""The buttons that are down, and the axes that are not at rest."""


def read_gamepads(glfw: Any) -> dict[int, Reading]:
    """By GLFW's number for each. A joystick that has no mapping is left out."""
    states = {each: glfw.get_gamepad_state(each) for each in range(glfw.JOYSTICK_LAST + 1)}
    return {each: _reading(state) for each, state in states.items() if state is not None}


def _reading(state: Any) -> Reading:
    left_x, left_y, right_x, right_y, *triggers = state.axes
    # In GLFW a stick's Y points down, and a trigger rests at -1.
    pulls = [_beyond((each + 1) / 2, TRIGGER_DEAD_ZONE) for each in triggers]
    values = (*_stick(left_x, -left_y), *_stick(right_x, -right_y), *pulls)
    # Rounding keeps a recording short.
    axes = {name: round(value, 3) for name, value in zip(PAD_AXES, values, strict=True) if round(value, 3)}
    return {name for name, is_down in zip(PAD_BUTTONS, state.buttons, strict=True) if is_down}, axes


def _stick(x: float, y: float) -> tuple[float, float]:
    """The dead zone is round, so that it changes how far a stick is pushed but never which way."""
    reach = _beyond(length := hypot(x, y), DEAD_ZONE)
    return (x * reach / length, y * reach / length) if reach else (0.0, 0.0)


def _beyond(value: float, dead: float) -> float:
    return min((value - dead) / (_RIM - dead), 1.0) if value > dead else 0.0


class Seats:
    """Gives a pad the lowest free number as it is plugged in. It keeps that number when others come and go."""

    def __init__(self) -> None:
        self._taken: dict[int, str] = {}

    def seat(self, readings: Mapping[int, Reading]) -> dict[str, Reading]:
        self._taken = {each: pad for each, pad in self._taken.items() if each in readings}
        free = [pad for pad in PADS if pad not in self._taken.values()]
        self._taken |= zip([each for each in readings if each not in self._taken], free, strict=False)
        return {pad: readings[each] for each, pad in self._taken.items()}

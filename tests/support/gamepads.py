"""A stand-in for GLFW's gamepad functions, since a test machine has no pad."""

from types import SimpleNamespace

_BUTTONS = {"a": 0, "b": 1, "x": 2, "y": 3, "start": 7, "up": 11, "right": 12}
_AXES = {"left_x": 0, "left_y": 1, "right_x": 2, "right_y": 3, "left_trigger": 4, "right_trigger": 5}


class FakeGlfw:
    JOYSTICK_LAST = 15

    def __init__(self):
        self.pads = {}

    def hold(self, *buttons, joystick=0, **axes):
        """Plug a pad in if need be. The axes are in GLFW's terms: Y points down, and a trigger rests at -1."""
        state = self.pads[joystick] = SimpleNamespace(buttons=[0] * 15, axes=[0.0] * 4 + [-1.0] * 2)
        for name in buttons:
            state.buttons[_BUTTONS[name]] = 1
        for name, value in axes.items():
            state.axes[_AXES[name]] = value

    def get_gamepad_state(self, joystick):
        return self.pads.get(joystick)

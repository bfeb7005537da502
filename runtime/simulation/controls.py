"""The names of keys, mouse buttons, and the buttons and axes of gamepads."""

from string import ascii_lowercase, digits

MOUSE_BUTTONS = ("mouse_left", "mouse_right", "mouse_middle")
_NAMED_KEYS = """
    space enter escape tab backspace insert delete home end page_up page_down left right up down caps_lock
    left_shift right_shift left_ctrl right_ctrl left_alt right_alt left_super right_super
    apostrophe backslash comma equal grave_accent left_bracket minus period right_bracket semicolon slash
    keypad_add keypad_decimal keypad_divide keypad_enter keypad_multiply keypad_subtract
"""
KEYS = (
    *ascii_lowercase,
    *digits,
    *(f"f{number}" for number in range(1, 13)),
    *(f"keypad_{digit}" for digit in digits),
    *_NAMED_KEYS.split(),
)
"""Keys are named by their position on a US keyboard, so that WASD is in the same place on every layout."""

PADS = ("pad1", "pad2", "pad3", "pad4")
_PAD_BUTTONS = "a b x y left_bumper right_bumper back start guide left_stick right_stick up right down left"
PAD_BUTTONS = tuple(_PAD_BUTTONS.split())
"""In GLFW's order, and named by their position on an Xbox pad. The last four are the D-pad."""
PAD_AXES = {
    "left_x": ("left_stick_left", "left_stick_right"),
    "left_y": ("left_stick_down", "left_stick_up"),
    "right_x": ("right_stick_left", "right_stick_right"),
    "right_y": ("right_stick_down", "right_stick_up"),
    "left_trigger": ("", "left_trigger"),
    "right_trigger": ("", "right_trigger"),
}
"""In GLFW's order. Each has the buttons that its negative and positive halves count as."""
_PAD_CONTROLS = (*PAD_BUTTONS, *(half for halves in PAD_AXES.values() for half in halves if half))

HALVES = {
    f"{pad}_{axis}": tuple((f"{pad}_{half}", sign) for half, sign in zip(halves, (-1, 1), strict=True) if half)
    for pad in PADS
    for axis, halves in PAD_AXES.items()
}
"""For each axis of each pad, its buttons and their signs."""
AXIS_OF = {button: (axis, sign) for axis, halves in HALVES.items() for button, sign in halves}
BUTTONS = frozenset((*KEYS, *MOUSE_BUTTONS, *(f"{pad}_{each}" for pad in PADS for each in _PAD_CONTROLS)))
"""What an event can name."""
_EITHER_SIDE = {name: (f"left_{name}", f"right_{name}") for name in ("shift", "ctrl", "alt", "super")}
_ANY_PAD = {f"pad_{each}": tuple(f"{pad}_{each}" for pad in PADS) for each in _PAD_CONTROLS}
CONTROLS: dict[str, tuple[str, ...]] = {name: (name,) for name in sorted(BUTTONS)} | _EITHER_SIDE | _ANY_PAD
"""The buttons that each name stands for."""
COMMON_CONTROLS = (*MOUSE_BUTTONS, *_EITHER_SIDE, *KEYS, *_ANY_PAD)
"""The names to offer in a list, which leaves out those of single pads."""
STICK_AXES = {
    f"{pad}_{axis}": tuple(CONTROLS[f"{pad}_{half}"] if half else () for half in halves)
    for pad in ("pad", *PADS)
    for axis, halves in PAD_AXES.items()
}
"""The negative and positive buttons of each axis of a pad, or of any pad."""

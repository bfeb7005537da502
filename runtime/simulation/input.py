"""Keys, mouse and named axes. Windows, replays and tests all feed input through the same event queue."""

from collections.abc import Callable, Iterable
from string import ascii_lowercase, digits
from typing import Literal

from pyglm import glm

from greenroom.components.camera import Camera
from greenroom.core.errors import InvalidValueError, NotFoundError, did_you_mean
from greenroom.scene.objects import GameObject
from greenroom.scene.values import finite, flag, text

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
BUTTONS = frozenset((*KEYS, *MOUSE_BUTTONS))
_EITHER_SIDE = {name: (f"left_{name}", f"right_{name}") for name in ("shift", "ctrl", "alt", "super")}

EventKind = Literal["button", "axis", "position", "motion", "wheel", "view"]
Event = tuple[EventKind, str | float, float]
"""("button", name, 0 or 1), ("axis", name, value), or ("position" | "motion" | "wheel" | "view", x, y)."""


class InputFeed:
    """The engine's side of an Input: the queue of events for the next step."""

    def __init__(self) -> None:
        self.events: list[Event] = []
        self.sample: Callable[[], None] = self.events.clear
        """Applies the queued events. Called at the start of each step."""


class Input:
    """Keyboard and mouse state. Input takes effect at the start of the next step, and is constant during it."""

    def __init__(self, feed: InputFeed) -> None:
        self._bindings: dict[str, tuple[str, ...]] = {**{name: (name,) for name in BUTTONS}, **_EITHER_SIDE}
        self._axes: dict[str, tuple[tuple[str, ...], tuple[str, ...]]] = {
            "horizontal": (("a", "left"), ("d", "right")),
            "vertical": (("s", "down"), ("w", "up")),
        }
        self._queue, feed.sample = feed.events, self._sample
        self._down: set[str] = set()
        self._pressed: set[str] = set()
        self._released: set[str] = set()
        self._set_axes: dict[str, float] = {}
        self._pairs = dict.fromkeys(("position", "motion", "wheel"), (0.0, 0.0)) | {"view": (640.0, 480.0)}
        self._mouse_captured = False

    def held(self, name: str) -> bool:
        """Whether a key, a mouse button or a bound name is down. The shortest tap is held for one step."""
        buttons = self._buttons(name)
        return not (self._down.isdisjoint(buttons) and self._pressed.isdisjoint(buttons))

    def pressed(self, name: str) -> bool:
        """Whether the button was pressed since the previous step."""
        return not self._pressed.isdisjoint(self._buttons(name))

    def released(self, name: str) -> bool:
        """Whether the button was released since the previous step."""
        return not self._released.isdisjoint(self._buttons(name))

    def axis(self, name: str) -> float:
        """From -1 to 1. "horizontal" and "vertical" follow WASD and the arrow keys."""
        if name in self._set_axes:
            return self._set_axes[name]
        if name not in self._axes:
            hint = did_you_mean(str(name), self._axes) or " Define it with bind_axis."
            raise NotFoundError(f"There is no axis named {name!r}.{hint}")
        negative, positive = self._axes[name]
        return float(any(map(self.held, positive)) - any(map(self.held, negative)))

    @property
    def mouse_position(self) -> glm.dvec2:
        """Pixels from the top left corner of the view."""
        return glm.dvec2(*self._pairs["position"])

    @property
    def mouse_motion(self) -> glm.dvec2:
        """Pixels that the mouse has moved since the step before, rightwards and downwards."""
        return glm.dvec2(*self._pairs["motion"])

    @property
    def wheel(self) -> float:
        """Notches that the wheel has turned since the step before. Away from the player is positive."""
        return self._pairs["wheel"][1]

    @property
    def view_size(self) -> glm.dvec2:
        """The width and height of the view, in pixels."""
        return glm.dvec2(*self._pairs["view"])

    @property
    def mouse_captured(self) -> bool:
        """Set it to hide the cursor and get unbounded `mouse_motion`. Escape frees the cursor until the next click."""
        return self._mouse_captured

    @mouse_captured.setter
    def mouse_captured(self, value: bool) -> None:
        self._mouse_captured = flag(value, "mouse_captured")

    def mouse_ray(self, camera: GameObject) -> tuple[glm.dvec3, glm.dvec3]:
        """The origin and the unit direction of the ray under the cursor, for `scene.raycast`."""
        from greenroom.spatial.view import View

        if not isinstance(camera, GameObject) or camera.get(Camera) is None:
            raise InvalidValueError(f"mouse_ray takes an object that has a Camera, not {camera!r}.")
        width, height = self._pairs["view"]
        return View.of_camera(camera, (round(width), max(round(height), 1))).ray(*self._pairs["position"])

    def bind(self, name: str, *buttons: str) -> None:
        """Give a name of your own to one or more buttons: `bind("jump", "space", "w")`."""
        if text(name, "name").lower() in BUTTONS or not buttons:
            raise InvalidValueError(f"bind takes a name that is no key's, then buttons: not {(name, *buttons)}.")
        self._bindings[name] = self._all_of(buttons)

    def bind_axis(self, name: str, negative: str | Iterable[str], positive: str | Iterable[str]) -> None:
        """Define an axis by its negative and positive buttons: `bind_axis("turn", "q", "e")`."""
        self._axes[text(name, "name")] = self._all_of(negative), self._all_of(positive)

    def press(self, name: str) -> None:
        """Hold a button down until `release`. For a bound name, this presses its first button."""
        self._queue.append(("button", self._buttons(name)[0], 1))

    def release(self, name: str) -> None:
        """Let go of a button."""
        self._queue += [("button", button, 0) for button in self._buttons(name)]

    def tap(self, name: str) -> None:
        """Press a button for one step."""
        self.press(name)
        self.release(name)

    def set_axis(self, name: str, value: float) -> None:
        """Hold an axis at a value, overriding its buttons, until it is set to 0."""
        if abs(finite(value, "An axis")) > 1:
            raise InvalidValueError(f"An axis goes from -1 to 1, not to {value}.")
        self._queue.append(("axis", text(name, "name"), float(value)))

    def move_mouse(self, x: float, y: float) -> None:
        """Move the cursor to a pixel of the view. The movement counts as `mouse_motion`."""
        self._queue.append(("position", finite(x, "x"), finite(y, "y")))

    def scroll(self, notches: float) -> None:
        """Turn the wheel."""
        self._queue.append(("wheel", 0.0, finite(notches, "notches")))

    def _all_of(self, names: str | Iterable[str]) -> tuple[str, ...]:
        return tuple(
            button for name in ([names] if isinstance(names, str) else names) for button in self._buttons(name)
        )

    def _buttons(self, name: str) -> tuple[str, ...]:
        found = self._bindings.get(text(name, "A button's name")) or self._bindings.get(name.lower())
        if found is None:
            hint = did_you_mean(name, self._bindings) or " Define it with bind."
            raise NotFoundError(f"There is no key, mouse button or binding named {name!r}.{hint}")
        return found

    def _sample(self) -> None:
        pairs = self._pairs
        pairs["motion"] = pairs["wheel"] = (0.0, 0.0)
        self._pressed.clear()
        self._released.clear()
        for kind, first, value in self._queue:
            if isinstance(first, str):
                self._take_named(kind, first, value)
            elif kind == "position":
                x, y = pairs[kind]
                self._add("motion", first - x, value - y)
                pairs[kind] = first, value
            elif kind == "view":
                pairs[kind] = first, value
            else:
                self._add(kind, first, value)
        self._queue.clear()

    def _add(self, kind: str, x: float, y: float) -> None:
        self._pairs[kind] = self._pairs[kind][0] + x, self._pairs[kind][1] + y

    def _take_named(self, kind: str, name: str, value: float) -> None:
        if kind == "axis":
            self._axes.setdefault(name, ((), ()))
            self._set_axes[name] = value
            if not value:
                del self._set_axes[name]
        elif value and name not in self._down:
            self._down.add(name)
            self._pressed.add(name)
        elif not value and name in self._down:
            self._down.remove(name)
            self._released.add(name)

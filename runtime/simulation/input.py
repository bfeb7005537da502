"""Keys, mouse, gamepads and bindings. Windows, replays and tests all feed input through the same event queue."""

from collections.abc import Callable, Iterable
from typing import Literal

from pyglm import glm

from greenroom.components.camera import Camera
from greenroom.core.errors import InvalidValueError, NotFoundError, did_you_mean
from greenroom.scene.graph import Graph
from greenroom.scene.objects import GameObject
from greenroom.scene.values import finite, flag, text

from .bindings import BUILT_IN, Bindings, axes_of, project_bindings
from .controls import AXIS_OF, BUTTONS, HALVES, PADS, STICK_AXES

EventKind = Literal["button", "axis", "pad", "text", "switch", "position", "motion", "wheel", "view"]
Event = tuple[EventKind, str | float, float]
"""("button", name, 0 or 1), ("axis", name, value), ("pad", a pad's axis, value), ("pad", a pad, 1 if it is plugged
in), ("text", characters, 0), ("switch", a setting, 0 or 1),
or ("position" | "motion" | "wheel" | "view", x, y)."""
Hearer = Callable[[str, str, bool], bool]
"""Is told of ("button", name, is down), ("text", characters, True) and ("position", "", True) in their order.

It returns whether to hide a press or the characters from the game.
"""
_PRESS_AT, _RELEASE_AT = 0.5, 0.4
"""How far a stick or a trigger goes to count as a button. The gap keeps one that trembles from pressing again."""


class InputFeed:
    """The engine's side of an Input: the queue of events for the next step, and the state that they have led to."""

    def __init__(self, graph: Graph | None = None) -> None:
        self.events: list[Event] = []
        self.down: set[str] = set()
        self.pressed: set[str] = set()
        self.released: set[str] = set()
        self.taken: set[str] = set()
        """Buttons that the game's UI has used. `Input` does not show them until they have been released."""
        self.set_axes: dict[str, float] = {}
        self.pads: dict[str, float] = {}
        """The pads that are plugged in, and those of their axes that are not at rest."""
        self.typed = ""
        self.settings: dict[str, bool] = {}
        """The values of `scene.state` that the window has just switched, as F11 does."""
        self.pairs = dict.fromkeys(("position", "motion", "wheel"), (0.0, 0.0)) | {"view": (640.0, 480.0)}
        self.menu_open = self.is_typing = False
        """Set by the game's UI. An open menu frees a captured mouse."""
        self.copied = ""
        """Text for the window to put on the clipboard."""
        self._graph = graph
        self._bindings: Bindings | None = None

    @property
    def bindings(self) -> Bindings:
        """Those that the project had when they were first needed, unless a replay has set its own."""
        if self._bindings is None:
            self._bindings = project_bindings(self._graph.folder) if self._graph else BUILT_IN
        return self._bindings

    @bindings.setter
    def bindings(self, value: Bindings) -> None:
        self._bindings = value

    def problems(self) -> list[str]:
        """What is wrong with the bindings in the project's file as it is now."""
        return project_bindings(self._graph.folder).problems if self._graph else []

    def sample(self, hear: Hearer = lambda *_: False) -> None:
        """Apply the queued events. Called at the start of each step."""
        pairs = self.pairs
        pairs["motion"] = pairs["wheel"] = (0.0, 0.0)
        self.typed = ""
        self.taken &= self.down
        self.settings.clear()
        self.pressed.clear()
        self.released.clear()
        for kind, first, value in self.events:
            if isinstance(first, str):
                self._take_named(kind, first, value, hear)
            elif kind == "position":
                x, y = pairs[kind]
                self._add("motion", first - x, value - y)
                pairs[kind] = first, value
                hear(kind, "", True)
            elif kind == "view":
                pairs[kind] = first, value
            else:
                self._add(kind, first, value)
        self.events.clear()

    def _add(self, kind: str, x: float, y: float) -> None:
        self.pairs[kind] = self.pairs[kind][0] + x, self.pairs[kind][1] + y

    def _take_named(self, kind: str, name: str, value: float, hear: Hearer) -> None:
        if kind == "button":
            self._set_button(name, bool(value), hear)
        elif kind == "text":
            self.typed += "" if hear(kind, name, True) else name
        elif kind == "switch":
            self.settings[name] = bool(value)
        elif kind == "axis":
            self.set_axes[name] = value
        elif kind == "pad":
            self.pads[name] = value
            if not value:
                del self.pads[name]
            for button, sign in HALVES.get(name, ()):
                self._set_button(button, value * sign >= (_RELEASE_AT if button in self.down else _PRESS_AT), hear)

    def _set_button(self, name: str, is_down: bool, hear: Hearer) -> None:
        if is_down != (name in self.down):
            self.down ^= {name}
            (self.pressed if is_down else self.released).add(name)
            if hear("button", name, is_down):
                self.taken.add(name)
            elif is_down:
                self.taken.discard(name)


class Input:
    """Keyboard, mouse and gamepads. Input takes effect at the start of the next step, and is constant during it."""

    def __init__(self, feed: InputFeed) -> None:
        self._feed, self._queue = feed, feed.events
        self._bound: dict[str, tuple[str, ...]] = {}
        self._axes: dict[str, tuple[tuple[str, ...], ...]] = {}
        self._mouse_captured = False

    def held(self, name: str) -> bool:
        """Whether a key, a button or a bound name is down. The shortest tap is held for one step."""
        buttons = self._buttons(name)
        return self._any(self._feed.down, buttons) or self._any(self._feed.pressed, buttons)

    def pressed(self, name: str) -> bool:
        """Whether the button was pressed since the previous step."""
        return self._any(self._feed.pressed, self._buttons(name))

    def released(self, name: str) -> bool:
        """Whether the button was released since the previous step."""
        return self._any(self._feed.released, self._buttons(name))

    def _any(self, among: set[str], buttons: tuple[str, ...]) -> bool:
        return not among.isdisjoint(buttons) and not among.intersection(buttons) <= self._feed.taken

    def axis(self, name: str) -> float:
        """From -1 to 1. "horizontal" and "vertical" follow WASD, the arrow keys, the left stick and the D-pad."""
        feed = self._feed
        if value := feed.set_axes.get(text(name, "An axis's name")):
            return value
        if (sides := self._axes.get(name) or feed.bindings.axes.get(name)) is None:
            if name in feed.set_axes:
                return 0.0
            hint = did_you_mean(name, [*self._axes, *feed.bindings.axes]) or " Define it with bind_axis."
            raise NotFoundError(f"There is no axis named {name!r}.{hint}")
        return self._strength(sides[1]) - self._strength(sides[0])

    def _strength(self, buttons: tuple[str, ...]) -> float:
        feed, most = self._feed, 0.0
        for button in buttons if feed.down or feed.pressed or feed.pads else ():
            if button in feed.taken:
                continue
            axis, sign = AXIS_OF.get(button, ("", 0))
            most = max(most, feed.pads.get(axis, 0) * sign or float(button in feed.down or button in feed.pressed))
        return most

    def vector(self, name: str) -> glm.dvec2:
        """Right and up, at most 1 long. "move" and "look" are built in, and "pad_left" and "pad_right" are sticks."""
        axes, known = axes_of(text(name, "A vector's name")), self._feed.bindings
        if not all(each in known.axes or each in self._axes for each in axes):
            hint = did_you_mean(name, known.table) or " Define it in the project's settings."
            raise NotFoundError(f"There is no vector named {name!r}.{hint}")
        found = glm.dvec2(*map(self.axis, axes))
        return found / max(glm.length(found), 1)

    @property
    def pads(self) -> tuple[int, ...]:
        """The numbers of the gamepads that are plugged in, from 1 to 4."""
        return tuple(number for number, pad in enumerate(PADS, 1) if pad in self._feed.pads)

    @property
    def typed(self) -> str:
        """The characters that were typed since the previous step, in the player's keyboard layout."""
        return self._feed.typed

    @property
    def mouse_position(self) -> glm.dvec2:
        """Pixels from the top left corner of the view."""
        return glm.dvec2(*self._feed.pairs["position"])

    @property
    def mouse_motion(self) -> glm.dvec2:
        """Pixels that the mouse has moved since the step before, rightwards and downwards."""
        return glm.dvec2(*self._feed.pairs["motion"])

    @property
    def wheel(self) -> float:
        """Notches that the wheel has turned since the step before. Away from the player is positive."""
        return self._feed.pairs["wheel"][1]

    @property
    def view_size(self) -> glm.dvec2:
        """The width and height of the view, in pixels."""
        return glm.dvec2(*self._feed.pairs["view"])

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
        width, height = self._feed.pairs["view"]
        return View.of_camera(camera, (round(width), max(round(height), 1))).ray(*self._feed.pairs["position"])

    def bind(self, name: str, *buttons: str) -> None:
        """Give a name of your own to one or more buttons: `bind("jump", "space", "w")`."""
        if text(name, "name").lower() in BUTTONS or not buttons:
            raise InvalidValueError(f"bind takes a name that is no key's, then buttons: not {(name, *buttons)}.")
        self._bound[name] = self._all_of(buttons)

    def bind_axis(self, name: str, negative: str | Iterable[str], positive: str | Iterable[str]) -> None:
        """Define an axis by its negative and positive buttons: `bind_axis("turn", "q", "e")`."""
        self._axes[text(name, "name")] = self._all_of(negative), self._all_of(positive)

    def press(self, name: str) -> None:
        """Hold a button down until `release`. For a bound name, this presses its first button."""
        self._queue += [("button", button, 1) for button in self._buttons(name)[:1]]

    def release(self, name: str) -> None:
        """Let go of a button."""
        self._queue += [("button", button, 0) for button in self._buttons(name)]

    def tap(self, name: str) -> None:
        """Press a button for one step."""
        self.press(name)
        self.release(name)

    def set_axis(self, name: str, value: float) -> None:
        """Hold an axis at a value, overriding its buttons, until it is set to 0. "pad_left_x" moves a stick."""
        if abs(finite(value, "An axis")) > 1:
            raise InvalidValueError(f"An axis goes from -1 to 1, not to {value}.")
        if text(name, "name") in STICK_AXES:
            self._queue.append(("pad", name.replace("pad_", "pad1_"), float(value)))
        else:
            self._queue.append(("axis", name, float(value)))

    def type_text(self, characters: str) -> None:
        """Type characters. No key is pressed."""
        self._queue.append(("text", text(characters, "characters"), 0))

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
        known = self._feed.bindings.buttons
        for spelling in (text(name, "A button's name"), name.lower()):
            if (found := self._bound.get(spelling, known.get(spelling))) is not None:
                return found
        hint = did_you_mean(name, [*self._bound, *known]) or " Define it in the project's settings, or with bind."
        raise NotFoundError(f"There is no key, mouse button or binding named {name!r}.{hint}")

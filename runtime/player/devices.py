"""Translates a window's keyboard, mouse and gamepads into scene input, for the player and the editor's game view."""

from collections.abc import Callable, Mapping

from greenroom.simulation.controls import CONTROLS, PADS
from greenroom.simulation.loop import Simulation

from .gamepads import Reading, Seats

_MOST_PASTED = 4000


class Devices:
    """Forwards input changes to a scene. The cursor is captured while a script asks, unless the user has freed it."""

    def __init__(self, simulation: Simulation) -> None:
        self._input, self._events = simulation.input, simulation.input_feed.events
        self._feed, self._seats = simulation.input_feed, Seats()
        self.down: set[str] = set()
        self._pads: dict[str, float] = {}
        """What was last sent of each pad and its axes, as in `InputFeed.pads`."""
        self._freed = self._was_asked = False
        self._cursor: tuple[float, float] | None = None
        self._position = (0.0, 0.0)
        """The cursor position last sent to the scene. It is not updated while the cursor is captured."""
        self._was_captured = False
        self._view = (0, 0)

    @property
    def captured(self) -> bool:
        if self._was_asked != self._is_asked:
            # A game that takes the mouse anew gets it, even if it was Escape that closed its menu.
            self._was_asked, self._freed = self._is_asked, False
        return self._is_asked and not self._freed

    @property
    def _is_asked(self) -> bool:
        return self._input.mouse_captured and not self._feed.menu_open

    @property
    def is_in_use(self) -> bool:
        """Whether a button is down or a stick is pushed."""
        return bool(self.down or self._pads.keys() - PADS)

    def take_over(self, down: set[str]) -> None:
        """Go on from an earlier moment, in which these buttons were held."""
        self.down, self._position = down, (self._input.mouse_position.x, self._input.mouse_position.y)
        self._pads = dict(self._feed.pads)
        # Where the cursor went in the meantime is no movement in the game.
        self._view, self._freed, self._cursor = (0, 0), False, None

    def button(self, name: str, down: bool) -> None:
        if down == (name in self.down):
            return
        if down and name == "escape":
            self._freed = True
        elif down and name.startswith("mouse_"):
            self._freed = False
        self.down ^= {name}
        self._events.append(("button", name, int(down)))

    def gamepads(self, readings: Mapping[int, Reading]) -> None:
        """Take the present state of every pad. One that has been unplugged lets go of all that it held."""
        pads = self._seats.seat(readings)
        down = {f"{pad}_{button}" for pad, (buttons, _) in pads.items() for button in buttons}
        for name in sorted(down ^ {each for each in self.down if each.startswith(PADS)}):
            self.button(name, name in down)
        axes = {f"{pad}_{axis}": value for pad, (_, values) in pads.items() for axis, value in values.items()}
        self._set_pads(dict.fromkeys(pads, 1.0) | axes)

    def _set_pads(self, now: dict[str, float]) -> None:
        changed = sorted(name for name in now | self._pads if now.get(name) != self._pads.get(name))
        self._events += [("pad", name, now.get(name, 0.0)) for name in changed]
        self._pads = now

    def switch(self, setting: str, is_on: bool) -> None:
        self._events.append(("switch", setting, int(is_on)))

    def text(self, characters: str) -> None:
        if characters:
            self._input.type_text(characters)

    def paste(self, read: Callable[[], str]) -> None:
        """Call this as V is pressed. Only a text box that has the focus gets the clipboard, since a replay keeps it."""
        ctrl, command, alt = (not self.down.isdisjoint(CONTROLS[each]) for each in ("ctrl", "super", "alt"))
        if self._feed.is_typing and (ctrl or command) and not alt:
            self.text(read()[:_MOST_PASTED])

    def take_copied(self) -> str:
        """What a text box has copied since the last call, for the clipboard."""
        copied, self._feed.copied = self._feed.copied, ""
        return copied

    def cursor(self, x: float, y: float) -> None:
        former, self._cursor = self._cursor, (x, y)
        # Capturing or releasing the cursor makes its position jump.
        jumped, self._was_captured = self._was_captured != self.captured, self.captured
        if former == (x, y):
            return
        if not self._is_asked:
            self._input.move_mouse(x, y)
            if jumped or former != self._position:
                # The user did not make this movement, so cancel it out of `mouse_motion`.
                self._events.append(("motion", self._position[0] - x, self._position[1] - y))
            self._position = x, y
        elif self.captured and former is not None and not jumped:
            self._events.append(("motion", x - former[0], y - former[1]))

    def wheel(self, notches: float) -> None:
        if notches:
            self._input.scroll(notches)

    def view(self, size: tuple[int, int]) -> None:
        if size != self._view:
            self._view = size
            self._events.append(("view", float(size[0]), float(size[1])))

    def lose_focus(self) -> None:
        """Release all held buttons, because their release events would go to another window."""
        for name in sorted(self.down):
            self.button(name, False)
        self._set_pads({name: value for name, value in self._pads.items() if name in PADS})
        self._freed = self._was_asked = self._is_asked
        self._cursor = None

"""Translates a window's keyboard and mouse events into scene input. Used by the player and the editor's game view."""

from greenroom.simulation.loop import Simulation


class Devices:
    """Forwards input changes to a scene. The cursor is captured while a script asks, unless the user has freed it."""

    def __init__(self, simulation: Simulation) -> None:
        self._input, self._events = simulation.input, simulation.input_feed.events
        self.down: set[str] = set()
        self._freed = False
        self._cursor: tuple[float, float] | None = None
        self._position = (0.0, 0.0)
        """The cursor position last sent to the scene. It is not updated while the cursor is captured."""
        self._was_captured = False
        self._view = (0, 0)

    @property
    def captured(self) -> bool:
        return self._input.mouse_captured and not self._freed

    def take_over(self, down: set[str]) -> None:
        """Go on from an earlier moment, in which these buttons were held."""
        self.down, self._position = down, (self._input.mouse_position.x, self._input.mouse_position.y)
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

    def cursor(self, x: float, y: float) -> None:
        former, self._cursor = self._cursor, (x, y)
        # Capturing or releasing the cursor makes its position jump.
        jumped, self._was_captured = self._was_captured != self.captured, self.captured
        if former == (x, y):
            return
        if not self._input.mouse_captured:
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
        self._freed, self._cursor = self._input.mouse_captured, None

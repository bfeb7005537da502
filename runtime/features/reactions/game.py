"""The Whens and Dos of a whole game: pausing, the window, and saves."""

from __future__ import annotations

from typing import TYPE_CHECKING, Literal

from greenroom.core.errors import FileError, FormatError, NotFoundError
from greenroom.scene.fields import field
from greenroom.scene.phrased import Words
from greenroom.simulation.saves import FULLSCREEN, MOST_SLOTS, is_players_own

from .parts import Do, When

if TYPE_CHECKING:
    from .runner import Run


class Pause(Do):
    """Stop the game and free the mouse, or go on. Menus, and the key of this row, still work in between."""

    title = "Pause or resume the game"

    mode: Literal["toggle", "pause", "resume"] = field("toggle")

    def phrase(self, words: Words) -> str:
        return f"{'pause or resume' if self.mode == 'toggle' else self.mode} the game"

    def run(self, run: Run) -> None:
        simulation, runner = run.simulation, run.reaction.runner
        pauses = not simulation.paused if self.mode == "toggle" else self.mode == "pause"
        if pauses != simulation.paused:
            simulation.paused, had_mouse = pauses, simulation.input.mouse_captured
            simulation.input.mouse_captured = not pauses and (runner.had_mouse or had_mouse)
            runner.had_mouse = pauses and had_mouse


class Paused(When):
    """The game stops or goes on, whatever the cause."""

    title = "The game is paused or resumed"

    change: Literal["paused", "resumed"] = field("paused")

    def key(self, owner: object) -> str:
        return self.change

    def phrase(self, words: Words) -> str:
        return f"the game is {self.change}"


class Fullscreen(Do):
    """Fill the screen, or go back to a window. The game remembers it. Play in the editor stays in its panel."""

    title = "Full screen"

    mode: Literal["toggle", "on", "off"] = field("toggle")

    def phrase(self, words: Words) -> str:
        return "toggle full screen" if self.mode == "toggle" else f"switch full screen {self.mode}"

    def run(self, run: Run) -> None:
        state = run.simulation.state
        state[FULLSCREEN] = not state.get(FULLSCREEN) if self.mode == "toggle" else self.mode == "on"


class _OnSlot(Do):
    slot: int = field(1, min=1, max=MOST_SLOTS, help="Each slot holds one saved game.")

    def phrase(self, words: Words) -> str:
        return self.title.lower() + f" (slot {self.slot})" * (self.slot != 1)

    def run(self, run: Run) -> None:
        from greenroom.snapshots.save_games import report

        try:
            self.act(run)
        except (FileError, FormatError, NotFoundError) as error:
            report(run.simulation, str(error))

    def act(self, run: Run) -> None:
        raise NotImplementedError


class Save(_OnSlot):
    """Save the level as it is at the end of this step, with the game's values. Then has_save is set."""

    title = "Save the game"

    def act(self, run: Run) -> None:
        run.simulation.graph.root.scene.save_game(self.slot)


class Load(_OnSlot):
    """Go on from the saved game, in whichever level it was saved. If that fails, the value save_error says why."""

    title = "Load the saved game"

    def act(self, run: Run) -> None:
        run.simulation.graph.root.scene.load_game(self.slot)


class DeleteSave(_OnSlot):
    """Empty a slot, as when the game has been won."""

    title = "Delete the saved game"

    def act(self, run: Run) -> None:
        run.simulation.graph.root.scene.delete_save(self.slot)


class Reset(Do):
    """Forget the game's values, such as the score, for a new game. Settings and saves stay."""

    title = "Reset all values"

    def phrase(self, words: Words) -> str:
        return "reset all values"

    def run(self, run: Run) -> None:
        state = run.simulation.state
        for name in [each for each in state if not is_players_own(each)]:
            del state[name]


class Loaded(When):
    """The first step after a saved game was loaded. Objects that had started before the save do not start again."""

    title = "A saved game is loaded"

    def phrase(self, words: Words) -> str:
        return "a saved game is loaded"

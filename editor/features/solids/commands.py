"""The commands for Solids, and the settings that their tools share."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import partial

from imgui_bundle import icons_fontawesome_6 as fa

from greenroom.editor.model.selection import topmost
from greenroom.editor.ui.panels.viewport.stage import Stage
from greenroom.editor.ui.service import Command, Service
from greenroom.features.solids.solid import Solid

from .stairwells import CLIMBED, cut_stairwell

GRIDS = (0.01, 0.05, 0.1, 0.25, 0.5, 1.0, 2.0, 4.0)
_OPERATIONS = {"add": "Add", "subtract": "Subtract", "intersect": "Intersect"}


class SolidCommands(Service):
    grid = 0.25
    """The step that drawing and resizing snap to, in metres."""
    is_drawing = False

    def commands(self) -> Iterator[Command]:
        command = partial(Command, "Object/Solid", enabled=self._has_solid, group=15, context=True)
        yield command("Hollow into a room", lambda: self.hollow(self._selected()), ("O",), fa.ICON_FA_BOX_OPEN)
        yield command(
            "Cut a stairwell",
            lambda: self.open_above(self._selected()),
            (),
            fa.ICON_FA_STAIRS,
            enabled=self._has_stairs,
        )
        for operation, label in _OPERATIONS.items():
            operate = partial(self._each, label, partial(_set_operation, operation))
            yield command(label, lambda operate=operate: operate(self._selected()))  # type: ignore[misc]
        yield command("Convert to a mesh", lambda: self.convert(self._selected()), (), fa.ICON_FA_CUBE)

    def change_grid(self, steps: int) -> None:
        self.grid = GRIDS[min(max(GRIDS.index(self.grid) + steps, 0), len(GRIDS) - 1)]

    def _has_solid(self) -> bool:
        return bool((obj := self.editor.shown.selection.active) and obj.get(Solid))

    def _has_stairs(self) -> bool:
        return bool(
            (obj := self.editor.shown.selection.active) and (solid := obj.get(Solid)) and solid.shape in CLIMBED
        )

    def _selected(self) -> list[Solid]:
        return [solid for obj in self.editor.shown.selection.objects if (solid := obj.get(Solid))]

    def _each(self, verb: str, act: Callable[[Solid], object], solids: list[Solid]) -> None:
        who = solids[0].object.name if len(solids) == 1 else f"{len(solids):,} Solids"
        with self.editor.shown.history.step(f"{verb} {who}"):
            for solid in solids:
                act(solid)

    def hollow(self, solids: list[Solid]) -> None:
        """The walls are one step of the grid thick, so that the inside lies on the grid too."""
        self._each("Hollow", lambda solid: solid.hollow(self.grid), solids)

    def open_above(self, solids: list[Solid]) -> None:
        stairs = [each for each in solids if each.shape in CLIMBED]
        self._each("Cut a stairwell for", partial(cut_stairwell, self.editor.service(Stage)), stairs)

    def convert(self, solids: list[Solid]) -> None:
        self._each(
            "Convert", Solid.convert_to_mesh, [obj.require(Solid) for obj in topmost([each.object for each in solids])]
        )


def _set_operation(operation: str, solid: Solid) -> None:
    solid.operation = operation  # type: ignore[assignment]

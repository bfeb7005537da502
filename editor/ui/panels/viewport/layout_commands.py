"""The Object menu: aligning, grouping, hiding and locking."""

from collections.abc import Callable, Iterator
from functools import cached_property, partial

from imgui_bundle import icons_fontawesome_6 as fa

from greenroom.editor.model.placing.arranging import Arranging
from greenroom.editor.model.placing.neighbours import Neighbour
from greenroom.editor.model.placing.randomising import Variation
from greenroom.editor.model.placing.shapes import boxes_of
from greenroom.editor.model.placing.transforming import rotation_about
from greenroom.editor.ui.dialogs import Dialog
from greenroom.editor.ui.service import Command
from greenroom.editor.ui.widgets import em
from greenroom.spatial.bounds import around
from greenroom.spatial.rays import AXES

from .array_dialog import ArrayDialog
from .bar import Bar
from .debug_draw import BOX, HOT
from .extending import StagePart
from .randomise_dialog import RandomiseDialog

_EDGES = {"least": 0.0, "centre": 0.5, "greatest": 1.0}


class LayoutCommands(StagePart):
    def commands(self) -> Iterator[Command]:
        yield from self._arranging_commands()
        stage = self.stage
        marking = partial(Command, "Object", enabled=lambda: stage.document.selection.active, group=20, context=True)
        yield marking("Hide", lambda: self._toggle(stage.document.hidden), ("H",), fa.ICON_FA_EYE_SLASH)
        yield marking("Lock", lambda: self._toggle(stage.document.locked), ("L",), fa.ICON_FA_LOCK)
        yield marking(
            "Isolate",
            self._isolate,
            ("Shift+H",),
            fa.ICON_FA_BULLSEYE,
            enabled=lambda: stage.document.selection.active or stage.document.isolated,
            checked=lambda: bool(stage.document.isolated),
        )
        undoing = partial(Command, "Object", group=20)
        yield undoing(
            "Show all", self._show_all, ("Alt+H",), enabled=lambda: stage.document.hidden or stage.document.isolated
        )
        yield undoing(
            "Unlock all", lambda: stage.document.locked.clear(), ("Alt+L",), enabled=lambda: stage.document.locked
        )

    def _arranging_commands(self) -> Iterator[Command]:
        stage = self.stage

        def command(
            menu: str, label: str, act: Callable[[Arranging], object], least: int = 1, *keys: str, icon: str = ""
        ) -> Command:
            def run() -> None:
                act(self._arranging())

            def enabled() -> bool:
                movable = stage.row_flags.movable
                enough = bool(movable and movable[0].parent) and len(stage.document.selection) >= least
                return enough and self.editor.service(Bar).leaves(keys)

            return Command(f"Object{menu}", label, run, keys, icon, enabled, group=10, context=True)

        yield command("", "Group", Arranging.group, 1, "Ctrl+G", icon=fa.ICON_FA_OBJECT_GROUP)
        yield command("", "Ungroup", Arranging.ungroup, 1, "Ctrl+Shift+G", icon=fa.ICON_FA_OBJECT_UNGROUP)
        yield command("", "Duplicate in an array…", self._ask_for_array, 1, "Ctrl+Shift+D", icon=fa.ICON_FA_TABLE_CELLS)
        yield command("", "Randomise…", self._ask_to_randomise, icon=fa.ICON_FA_DICE)
        yield command("", "Drop to floor", Arranging.drop_to_floor, 1, "G", icon=fa.ICON_FA_ARROWS_DOWN_TO_LINE)
        yield command("", "Snap to grid", lambda each: each.snap_to_grid(stage.preferences.move_step), 1, "Shift+G")
        yield command("/Pivot", "Pivot to centre", partial(Arranging.centre_pivots, height=0.5))
        yield command("/Pivot", "Pivot to base", partial(Arranging.centre_pivots, height=0.0))
        for axis, name in enumerate("XYZ"):
            for edge, share in _EDGES.items():
                yield command("/Align", f"Align {edge} {name}", partial(Arranging.align, axis=axis, share=share), 2)
            for what in ("centres", "gaps"):
                act = partial(Arranging.distribute, axis=axis, gaps=what == "gaps")
                yield command("/Distribute", f"Even {what} along {name}", act, 3)

    def _arranging(self) -> Arranging:
        return Arranging(self.stage.document, self.stage.row_flags, self.stage.shapes)

    def _ask_for_array(self, _: Arranging) -> None:
        box = around(boxes_of(self.stage.shapes, self.stage.document.selection.tops, fitted=True))
        # A line starts out end to end along the first object's own X, which may point anywhere.
        own = Neighbour.of(self.stage.document.selection.tops[0], self.stage.shapes)
        step = rotation_about(AXES[1], own.yaw)[:, 0] * (own.box[1, 0] - own.box[0, 0]) if own else AXES[0]
        self._ask(ArrayDialog(box, step, lambda pattern: self._arranging().duplicate_in_array(pattern)))

    def _ask_to_randomise(self, _: Arranging) -> None:
        self._ask(RandomiseDialog(self.editor, self._variation))

    @cached_property
    def _variation(self) -> Variation:
        return Variation()

    def _ask(self, dialog: Dialog) -> None:
        if self.stage.visible:
            dialog.corner = tuple((self.stage.lens.corner + em(0.5)).tolist())
        self.editor.ask(dialog)

    def draw_preview(self) -> None:
        for dialog in self.editor.dialogs:
            if isinstance(dialog, ArrayDialog):
                self.stage.debug_draw.wire(BOX, dialog.boxes(), HOT)

    def _toggle(self, marked: set[int]) -> None:
        """Add the selection to a set of ids, or remove it if all of it is already there."""
        ids = {obj.id for obj in self.stage.document.selection.objects}
        marked.difference_update(ids) if ids <= marked else marked.update(ids)

    def _isolate(self) -> None:
        document = self.stage.document
        document.isolated = set() if document.isolated else {obj.id for obj in document.selection.objects}

    def _show_all(self) -> None:
        self.stage.document.hidden.clear()
        self.stage.document.isolated.clear()

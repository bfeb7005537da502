from collections.abc import Iterator, Mapping, Sequence
from typing import Annotated, Any, ClassVar

from greenroom.assets.cache import Assets
from greenroom.scene.component import Component
from greenroom.scene.component_state import ComponentState, state_of
from greenroom.scene.converted import Converted
from greenroom.scene.fields import field
from greenroom.scene.own_fields import is_transform_path

from .problems import Checker
from .rows import RowsType


class ReactionsState(ComponentState["Reactions"]):
    # `problems` says which row has lost its object.
    optional_references = ("rows",)

    def steered(self) -> list[int]:
        checker, dos = Checker(self.component.object), [do for row in self.stored("rows") for do in row["do"]]
        tweens = [do for do in dos if do["type"] == "tween" and is_transform_path(do.get("field", ""))]
        # A pickup counts too, or the light would be worked out again for each one that is taken.
        entered = [do for row in self.stored("rows") if row["when"]["type"] == "enter" for do in row["do"]]
        pickups = [do for do in entered if do["type"] == "destroy" and not do.get("target")]
        return [obj.id for do in (*tweens, *pickups) if (obj := checker.object(do.get("target")))]

    def problems(self, assets: Assets) -> Iterator[str]:
        checker = Checker(self.component.object)
        for number, row in enumerate(self.stored("rows"), 1):
            yield from (f"Reaction {number}: {each}" for each in checker.problems(row))


class Reactions(Component):
    """Rows of "when this happens, do that": doors, pickups, switches and counters with no script."""

    __slots__ = ()
    __greenroom__: ClassVar[ReactionsState]

    rows: Annotated[Converted[tuple[Mapping[str, Any], ...], Sequence[Mapping[str, Any]]], RowsType()] = field(
        (), help="Each has a When and some Dos. Those that one thing sets off run from the top down."
    )

    def add(
        self,
        when: str | Mapping[str, Any],
        *dos: str | Mapping[str, Any],
        condition: Mapping[str, Any] | None = None,
        delay: float = 0.0,
        once: bool = False,
    ) -> None:
        """Append a row. A When or a Do is its type's name, or a dict of its "type" and its settings."""
        row = {"when": when, "if": condition, "delay": delay, "do": dos, "once": once}
        self.rows = (*state_of(self).stored("rows"), row)

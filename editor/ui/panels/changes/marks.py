"""The icon and colour of each kind of change, and which of them a row of the hierarchy shows."""

from typing import NamedTuple

from imgui_bundle import ImVec4
from imgui_bundle import icons_fontawesome_6 as fa

from greenroom.editor.model.changes.comparison import Difference
from greenroom.editor.ui import theme
from greenroom.scene.internal import first_child
from greenroom.scene.objects import GameObject

from .tracking import Tracked


class Mark(NamedTuple):
    icon: str
    color: ImVec4
    meaning: str


ADDED = Mark(fa.ICON_FA_CIRCLE_PLUS, theme.ACCENT, "Added")
REMOVED = Mark(fa.ICON_FA_CIRCLE_MINUS, theme.ERROR, "A child was removed")
CHANGED = Mark(fa.ICON_FA_PEN, theme.WARNING, "Changed")
BELOW = Mark(fa.ICON_FA_ELLIPSIS, theme.WARNING, "Something below it changed")


def mark_of(difference: Difference) -> Mark:
    return {"added": ADDED, "removed": REMOVED}.get(difference.kind, CHANGED)


def row_marks(tracked: Tracked, obj: GameObject, is_open: bool) -> list[Mark]:
    """The object's own change, and then what the rows below it do not show."""
    if (comparison := tracked.comparison) is None:
        return []
    own = [ADDED] if obj.id not in comparison.old.objects else [CHANGED] if obj.id in comparison.found else []
    if obj.id in tracked.above and not is_open and first_child(obj) is not None:
        return [*own, BELOW]
    return [*own, REMOVED] if obj.id in tracked.bereft else own

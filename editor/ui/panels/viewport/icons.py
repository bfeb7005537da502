"""Viewport icons for objects that have no geometry to click on."""

from __future__ import annotations

from collections.abc import Iterator
from math import dist
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from greenroom.editor.ui import theme
from greenroom.editor.ui.widgets import em
from greenroom.scene.internal import row_of
from greenroom.scene.objects import GameObject

from .compositing import OUTLINE
from .debug_draw import SHADE, Color, packed
from .extending import Overlay, StagePart

if TYPE_CHECKING:
    from greenroom.editor.ui.editor import Editor

_MOST_ICONS = 150
"""The limit per class of component. The nearest are drawn."""
_ICON_RADIUS = 0.85


class _Icon(NamedTuple):
    object: GameObject
    place: list[float]
    depth: float
    glyph: str
    color: Color


class Icons(StagePart):
    def __init__(self, editor: Editor) -> None:
        super().__init__(editor)
        self._icons: list[_Icon] = []
        self._laid_out_for: object = None

    def tables(self) -> Iterator[tuple[Overlay[Any], Any]]:
        """Each overlay that shows icons now, and the table of its components."""
        tables = self.stage.document.graph.tables
        for part in self.editor.services if self.stage.preferences.icons else ():
            if isinstance(part, Overlay) and type(part).icon is not Overlay.icon and len(tables.of(part.family)):
                yield part, tables.of(part.family)

    def draw(self) -> None:
        stage, row_flags, radius = self.stage, self.stage.row_flags, em(_ICON_RADIUS)
        if self._laid_out_for != (state := stage.state):
            self._laid_out_for, self._icons = state, self._lay_out()
        for icon in self._icons:
            stage.debug_draw.screen.add_circle_filled(icon.place, radius, packed(SHADE))
            if row_flags.selected[row_of(icon.object)]:
                stage.debug_draw.screen.add_circle(icon.place, radius, packed(OUTLINE), 0, em(0.12))
            stage.debug_draw.text(icon.place, icon.glyph, icon.color)

    def _lay_out(self) -> list[_Icon]:
        """One icon per object, furthest first."""
        stage, lens, columns = self.stage, self.stage.lens, self.stage.document.graph.transforms.columns
        icons = {}
        for overlay, table in self.tables():
            points = columns.world[table.rows, :, 3]
            pixels, depths = lens.project(points), lens.depth(points)
            shown = (columns.active_in_hierarchy[table.rows] > 0) & ~stage.row_flags.hidden[table.rows]
            slots = np.flatnonzero(shown & lens.shows(pixels, em(1)))
            for slot in slots[np.argsort(depths[slots])[:_MOST_ICONS]].tolist():
                if look := overlay.icon(component := table.items[slot]):
                    obj, color = component.object, look[1] if component.enabled else theme.DIM
                    icons[obj] = _Icon(obj, pixels[slot].tolist(), depths[slot], look[0], color)
        return sorted(icons.values(), key=lambda icon: -icon.depth)

    def closing(self) -> None:
        self._icons, self._laid_out_for = [], None

    def under_mouse(self) -> GameObject | None:
        """The nearest unlocked object whose icon is under the mouse."""
        mouse, locked = self.stage.mouse.tolist(), self.stage.row_flags.locked
        for obj, place, *_ in reversed(self._icons):
            if dist(place, mouse) <= em(_ICON_RADIUS) and obj.alive and not locked[row_of(obj)]:
                return obj
        return None

"""Viewport icons for objects that have no geometry to click on."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import islice
from math import dist
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from greenroom.editor.model.placing.empties import empty_rows, is_model_node
from greenroom.editor.ui import theme
from greenroom.editor.ui.icons import object_icon
from greenroom.editor.ui.widgets import em
from greenroom.scene.columns import Rows
from greenroom.scene.internal import row_of
from greenroom.scene.objects import GameObject

from .compositing import OUTLINE
from .debug_draw import SHADE, Color, packed
from .extending import Overlay, StagePart

if TYPE_CHECKING:
    from greenroom.editor.ui.editor import Editor

_MOST_ICONS = 150
"""The limit per class of component, and for empty objects. The nearest are drawn."""
_MOST_EXAMINED = 2000
"""How many empty objects, nearest first, are searched for those that get an icon."""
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
        self._laid_out: dict[int, tuple[object, list[_Icon]]] = {}
        """For each view, its icons and the state that they were laid out for."""

    @property
    def _icons(self) -> list[_Icon]:
        return self._laid_out.get(self.stage.view, (None, []))[1]

    def tables(self) -> Iterator[tuple[Overlay[Any], Any]]:
        """Each overlay that shows icons now, and the table of its components."""
        tables = self.stage.document.graph.tables
        for part in self.editor.parts(Overlay) if self.stage.preferences.icons else ():
            if type(part).icon is not Overlay.icon and len(tables.of(part.family)):
                yield part, tables.of(part.family)

    def draw(self) -> None:
        stage, row_flags, radius = self.stage, self.stage.row_flags, em(_ICON_RADIUS)
        if self._laid_out.get(stage.view, (None,))[0] != (state := stage.state):
            self._laid_out[stage.view] = state, self._lay_out()
        for icon in self._icons:
            stage.debug_draw.screen.add_circle_filled(icon.place, radius, packed(SHADE))
            if row_flags.selected[row_of(icon.object)]:
                stage.debug_draw.screen.add_circle(icon.place, radius, packed(OUTLINE), 0, em(0.12))
            stage.debug_draw.text(icon.place, icon.glyph, icon.color)

    def rows(self) -> Rows:
        """The rows of the objects that may have an icon."""
        return np.concatenate([self._empty_rows(), *(table.rows for _, table in self.tables())])

    def _empty_rows(self) -> Rows:
        if not self.stage.preferences.icons:
            return np.zeros(0, np.int32)
        return empty_rows(self.stage.document.graph, [overlay.family for overlay, _ in self.tables()])

    def _nearest(self, rows: Rows, most: int) -> Iterator[tuple[int, list[float], float]]:
        """The index in `rows`, the pixel and the depth of the nearest objects in view."""
        stage, lens, columns = self.stage, self.stage.lens, self.stage.document.graph.transforms.columns
        points = columns.world[rows, :, 3]
        pixels, depths = lens.project(points), lens.depth(points)
        shown = (columns.active_in_hierarchy[rows] > 0) & ~stage.row_flags.hidden[rows]
        found = np.flatnonzero(shown & lens.shows(pixels, em(1)))
        found = found[np.argsort(depths[found])[:most]]
        return zip(found.tolist(), pixels[found].tolist(), depths[found].tolist(), strict=True)

    def _empties(self) -> Iterator[_Icon]:
        rows, owners = self._empty_rows(), self.stage.document.graph.transforms.owners
        for index, place, depth in self._nearest(rows, _MOST_EXAMINED):
            # An icon on every bone would bury a character.
            if (obj := owners[rows[index]]) and not is_model_node(obj):
                yield _Icon(obj, place, depth, object_icon(obj), theme.TEXT)

    def _lay_out(self) -> list[_Icon]:
        """One icon per object, furthest first."""
        icons = {icon.object: icon for icon in islice(self._empties(), _MOST_ICONS)}
        for overlay, table in self.tables():
            slots = np.arange(len(table.rows)) if (some := overlay.icon_slots()) is None else some
            for index, place, depth in self._nearest(table.rows[slots], _MOST_ICONS):
                if look := overlay.icon(component := table.items[slots[index]]):
                    obj, color = component.object, look[1] if component.enabled else theme.DIM
                    icons[obj] = _Icon(obj, place, depth, look[0], color)
        return sorted(icons.values(), key=lambda icon: -icon.depth)

    def closing(self) -> None:
        self._laid_out.clear()

    def under_mouse(self) -> GameObject | None:
        """The nearest unlocked object whose icon is under the mouse."""
        mouse, locked = self.stage.mouse.tolist(), self.stage.row_flags.locked
        for obj, place, *_ in reversed(self._icons):
            if dist(place, mouse) <= em(_ICON_RADIUS) and obj.alive and not locked[row_of(obj)]:
                return obj
        return None

"""The viewport overlay for reactions: an arrow from each object that is watched, and to each that is acted on."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import islice
from typing import TYPE_CHECKING

import numpy as np
from imgui_bundle import icons_fontawesome_6 as fa

from greenroom.editor.ui.panels.viewport.debug_draw import Color
from greenroom.editor.ui.panels.viewport.extending import Overlay
from greenroom.editor.ui.registry import editor_registry
from greenroom.features.reactions.reactions import Reactions
from greenroom.features.reactions.rows import dos_of, when_of
from greenroom.scene.columns import Floats
from greenroom.scene.component_state import state_of
from greenroom.scene.internal import row_of
from greenroom.scene.objects import GameObject
from greenroom.scene.values import referred_ids
from greenroom.spatial.rays import across, unit

if TYPE_CHECKING:
    from greenroom.editor.ui.editor import Editor

AMBER = (1.0, 0.76, 0.2, 1.0)
_MOST_SHOWN = 500
Link = tuple[GameObject, GameObject]


def links_of(reactions: Reactions) -> Iterator[Link]:
    """From cause to effect."""
    own = reactions.object
    for row in state_of(reactions).stored("rows"):
        for index, part in enumerate([when_of(row), *dos_of(row)] if "enabled" not in row else ()):
            for identity in referred_ids(tuple([getattr(part, each.name) for each in part.settings()])):
                if (obj := own.scene.by_id(identity)) is not None and obj is not own:
                    yield (own, obj) if index else (obj, own)


def arrows(ends: Floats) -> Floats:
    """Segments for (N, 2, 3) lines. The head is at two thirds of the way, where the target does not hide it."""
    segments = [ends]
    for start, end in ends:
        if length := float(np.linalg.norm(end - start)):
            size, ahead, tip = min(length / 6, 0.3), unit(end - start), start + (end - start) * 2 / 3
            sides = np.array(across(ahead)) * size * 0.4
            segments.append(np.array([(tip, tip - ahead * size + side) for side in (*sides, *-sides)]))
    return np.concatenate(segments)


class Links(Overlay[Reactions]):
    family = Reactions

    def __init__(self, editor: Editor) -> None:
        super().__init__(editor)
        self._all: tuple[object, list[Link]] = None, []
        self._drawn: tuple[object, Floats] = None, np.zeros((0, 2, 3))

    def icon(self, component: Reactions) -> tuple[str, Color] | None:
        """Only for an object that would not show otherwise, such as a trigger."""
        obj = component.object
        foremost, _ = min(editor_registry().traits_on(obj), key=lambda each: each[1].rank)
        return (fa.ICON_FA_BOLT, AMBER) if foremost is component and obj.parent else None

    def _segments(self, links: list[Link]) -> Floats:
        return arrows(np.array([[each.world_position for each in link] for link in links]).reshape(-1, 2, 3))

    def draw_all(self) -> None:
        stage, graph, flags = self.stage, self.stage.document.graph, self.stage.row_flags
        if not stage.preferences.icons:
            return
        table = graph.tables.of(Reactions)
        if self._all[0] != (stamp := (id(graph), table.version, graph.structure_version)):
            found = (link for each in table if state_of(each).referred_ids() for link in links_of(each))
            self._all = stamp, list(dict.fromkeys(islice(found, _MOST_SHOWN)))
        if self._drawn[0] != (moved := (stamp, flags.version, stage.shapes.stamp)):
            shown = [link for link in self._all[1] if not any(flags.hidden[row_of(each)] for each in link)]
            self._drawn = moved, self._segments(shown)
        stage.debug_draw.lines(self._drawn[1], (*AMBER[:3], 0.45))

    def draw_selected(self, component: Reactions) -> None:
        self.stage.debug_draw.lines(self._segments(list(dict.fromkeys(links_of(component)))), AMBER, 2.5)

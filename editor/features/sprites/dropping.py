"""Creates sprites from images and atlases that are dropped on empty space or on a backdrop."""

from __future__ import annotations

import os
from contextlib import suppress
from typing import TYPE_CHECKING

from pyglm import glm

from greenroom.core.errors import GreenroomError
from greenroom.editor.features.tilemap.painting import sprite_look
from greenroom.editor.model import operations
from greenroom.editor.model.document import Document
from greenroom.editor.ui.panels.viewport.stage import Stage
from greenroom.features.sprites.animator2d import Animator2D
from greenroom.features.sprites.atlas import ATLAS_SUFFIXES, load_atlas
from greenroom.features.sprites.sheet import WHOLE, Sheet
from greenroom.features.sprites.sprite import Sprite
from greenroom.features.tilemap.tile_map import TileMap
from greenroom.prefabs.instancing import stem
from greenroom.scene.component_state import state_of
from greenroom.scene.objects import GameObject

if TYPE_CHECKING:
    from greenroom.editor.ui.editor import Editor

_ORDERS = 1_000_000
_ROOM_FOR_BACKDROPS = 10


def is_backdrop(sprite: Sprite, is_large: bool) -> bool:
    stored = state_of(sprite).stored
    is_scenery = stored("parallax") != (1, 1) or stored("repeat") != (1, 1) or sprite.endless != "none"
    return is_scenery or sprite.order < 0 or (is_large and bool(stored("image")))


def make_sprites(editor: Editor, paths: list[str], point: glm.dvec3, backdrop: GameObject | None) -> None:
    """Create a row of sprites starting at `point`. Their pixel size matches the scene's tiles, if it has any."""
    document, lens = editor.shown, editor.service(Stage).active_lens
    look, seen = (
        sprite_look(document),
        lens.size * lens.pixel_size(lens.eye + lens.axes[2] * -glm.distance(point, glm.dvec3(*lens.eye))),
    )
    made: list[GameObject] = []
    with document.history.step(f"Place {os.path.basename(paths[0])}" if len(paths) == 1 else "Place sprites"):
        for path in paths:
            sprite = Sprite(image=_atlas_of(document, path) or path, **look)
            sheet = state_of(sprite).sheet(document.assets)
            width = sheet.cells[0].full_width / sprite.pixels_per_unit
            if order := _order(document, backdrop, is_large=not sheet.names and width >= seen[0] / 2):
                sprite.order = order
            animators = [Animator2D(autoplay=_first_clip(sheet))] if len(sheet.cells) > 1 else []
            point.x += width / 2 * bool(made)
            made.append(operations.create(document, stem(path), sprite, *animators, at=point))
            point.x += width / 2
    document.selection.set(made)


def _atlas_of(document: Document, image: str) -> str:
    """The atlas of the same name that cuts an image into frames, or ""."""
    for path in (os.path.splitext(image)[0] + suffix for suffix in ATLAS_SUFFIXES):
        with suppress(GreenroomError):
            if os.path.isfile(path) and load_atlas(document.assets, path).image == image:
                return path
    return ""


def _order(document: Document, backdrop: GameObject | None, is_large: bool) -> int:
    """In front of what it was dropped on. A picture so large that it would hide the level goes behind the tiles."""
    sprite, tiles = (backdrop.get(Sprite), backdrop.get(TileMap)) if backdrop else (None, None)
    if is_large and (layers := [each.order for each in document.graph.tables.of(TileMap)]):
        behind = [each.order + 1 for each in document.graph.tables.of(Sprite) if each.order < min(layers)]
        return max(behind, default=max(min(layers) - _ROOM_FOR_BACKDROPS, -_ORDERS))
    return min(max(under.order + 1, 0), _ORDERS) if (under := sprite or tiles) else 0


def _first_clip(sheet: Sheet) -> str:
    """One called idle, or else the first that moves."""
    clips = sheet.clips
    return min(clips, key=lambda name: ("idle" not in name.lower(), len(clips[name].frames) < 2), default=WHOLE)

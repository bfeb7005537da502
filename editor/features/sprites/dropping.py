"""Creates sprites from images that are dropped on empty space."""

import os

from pyglm import glm

from greenroom.editor.features.tilemap.painting import sprite_look
from greenroom.editor.model import operations
from greenroom.editor.model.document import Document
from greenroom.features.sprites.sprite import Sprite
from greenroom.prefabs.instancing import stem
from greenroom.scene.objects import GameObject


def make_sprites(document: Document, paths: list[str], point: glm.dvec3) -> None:
    """Create a row of sprites starting at `point`. Their pixel size matches the scene's tiles, if it has any."""
    look = sprite_look(document)
    made: list[GameObject] = []
    with document.history.step(f"Place {os.path.basename(paths[0])}" if len(paths) == 1 else "Place sprites"):
        for path in paths:
            sprite = Sprite(image=path, **look)
            half = document.assets.image(path).pixels.shape[1] / sprite.pixels_per_unit / 2
            point.x += half * bool(made)
            made.append(operations.create(document, stem(path), sprite, at=point))
            point.x += half
    document.selection.set(made)

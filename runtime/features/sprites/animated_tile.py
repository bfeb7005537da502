from collections.abc import Iterator
from typing import ClassVar

from greenroom.assets.cache import Assets
from greenroom.core.errors import GreenroomError, InvalidValueError
from greenroom.features.tilemap.file_kinds import TILED_SUFFIXES
from greenroom.features.tilemap.tileset import MAX_NUMBER, Frames, Picture
from greenroom.scene.component import Component
from greenroom.scene.component_state import ComponentState
from greenroom.scene.field_types import Asset
from greenroom.scene.fields import field
from greenroom.scene.internal import of_family

from .sprite import Sprite


class AnimatedTileState(ComponentState["AnimatedTile"]):
    dependents: ClassVar = {"tileset": ("tile",)}

    def animation(self, assets: Assets) -> tuple[Frames, dict[int, Picture]]:
        """The frames, and the picture of each tile among them. Raises if there are none, or one has no picture."""
        from greenroom.features.tilemap.tiled import load_tiled

        path, tile = self.stored("tileset"), self.stored("tile")
        if not path.lower().endswith(TILED_SUFFIXES):
            raise InvalidValueError("It needs a tileset or a map of Tiled's.")
        tileset = load_tiled(assets, path).tileset
        if not (frames := tileset.animations.get(tile)):
            raise InvalidValueError(f"The tileset has no animation for tile {tile}.")
        pictures = {}
        for number, _ in frames:
            if (picture := tileset.picture(number)) is None:
                raise InvalidValueError(f"The tileset has no tile {number}, which is a frame of tile {tile}.")
            pictures[number] = picture
        return frames, pictures

    def problems(self, assets: Assets) -> Iterator[str]:
        if of_family(self.component.object, Sprite) is None:
            yield "AnimatedTile: its object has no Sprite to show the frames. Add one."
        try:
            self.animation(assets)
        except GreenroomError as error:
            yield f"AnimatedTile: {error}"


class AnimatedTile(Component):
    """Shows a Tiled tile's animation on its object's Sprite, in step with the same tile in every TileMap."""

    __slots__ = ()
    __greenroom__: ClassVar[AnimatedTileState]

    tileset: Asset = field("", accepts="tileset", help="A Tiled tileset or map.")
    tile: int = field(1, min=1, max=MAX_NUMBER, help="The number of the tile that has the animation.")

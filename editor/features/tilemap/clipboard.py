"""Tiles as text for the system's clipboard, so that they reach other layers, tabs and windows."""

import os
from typing import Annotated

import msgspec
import numpy as np

from greenroom.features.tilemap.tileset import NUMBER, Picture, Tileset

from .painting import LARGEST_STAMP, Stamp

_Key = tuple[str, int, int, int, int]
_Row = Annotated[
    list[Annotated[int, msgspec.Meta(ge=0, lt=1 << 32)]], msgspec.Meta(min_length=1, max_length=LARGEST_STAMP)
]


class Copied(msgspec.Struct, rename={"rows": "greenroom-tiles"}):
    rows: Annotated[list[_Row], msgspec.Meta(min_length=1, max_length=LARGEST_STAMP)]
    pictures: dict[int, _Key]
    """Each number's image and rectangle. Another tileset may have the same picture under another number."""

    def stamp_for(self, tileset: Tileset) -> tuple[Stamp, int]:
        """The tiles as that tileset numbers them, and how many of their pictures it lacks. Those keep their numbers."""
        tiles = np.array(self.rows, np.uint32)
        moved = {number: key for number, key in self.pictures.items() if _key_in(tileset, number) != key}
        known = {_key(picture): number for number, _, picture in tileset.pictures()} if moved else {}
        numbers, at = np.unique(tiles & NUMBER, return_inverse=True)
        anew = np.array(
            [known.get(moved[each], each) if each in moved else each for each in numbers.tolist()], np.uint32
        )
        lacking = sum(key not in known for key in moved.values())
        return Stamp.of(tiles & ~np.uint32(NUMBER) | anew[at].reshape(tiles.shape)), lacking


def _key(picture: Picture) -> _Key:
    # By name alone, since each project has its own copy of a sheet.
    return os.path.basename(picture.image.path or picture.image.name), *picture[1:]


def _key_in(tileset: Tileset, number: int) -> _Key | None:
    picture = tileset.picture(number)
    return None if picture is None else _key(picture)


def to_text(stamp: Stamp, tileset: Tileset) -> str:
    pictures = {number: key for number in sorted(stamp.numbers) if (key := _key_in(tileset, number))}
    return msgspec.json.encode(Copied(stamp.tiles.tolist(), pictures)).decode()


def from_text(text: str) -> Copied | None:
    try:
        copied = msgspec.json.decode(text, type=Copied)
    except (msgspec.DecodeError, UnicodeError, RecursionError):
        return None
    return copied if len(set(map(len, copied.rows))) == 1 else None

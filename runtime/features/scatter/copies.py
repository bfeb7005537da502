"""The stored form of a copy, which is part of the file format, and the form in which the API gives copies."""

import zlib
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from greenroom.core.errors import InvalidValueError
from greenroom.scene.columns import Floats
from greenroom.scene.point_set import PointLayout, Records

CELL = 16.0
"""The side of a cell in local metres. Copies are stored, culled and searched by the cell that they stand in."""
FURTHEST, HIGHEST = 1e7, 2e5
SMALLEST, LARGEST = 1e-3, 1e4
_ACROSS, _UPWARDS, _TURN = 65_536 / CELL, 10_000, 32_767
"""Stored steps in a metre along the ground, in a metre of height, and in a quaternion's unit."""
_LEANS = 254

RECORD = np.dtype(
    [
        ("place", "<u2", 2),
        ("height", "<i4"),
        ("item", "<u4"),
        ("turn", "<i2", 4),
        ("scale", "<f2"),
        ("tint", "u1", 3),
        # 0 for a copy that stays where it is. One that follows the ground has 1, plus how far it leans with the slope.
        ("ground", "u1"),
        ("sink", "<f2"),
    ]
)
COPIES = PointLayout(RECORD, "copies")
Keys = NDArray[np.int64]


@dataclass(frozen=True, eq=False)
class Copies:
    """Some of a Scatter's copies, as `Scatter.get_copies` gives them. Each array has a row for each copy."""

    items: list[str]
    """The name of each copy's item."""
    positions: Floats
    """(N, 3), in the world."""
    quaternions_xyzw: Floats
    """(N, 4), in the world."""
    scales: Floats
    """(N,), before the item's size and the object's scale."""
    tints: Floats
    """(N, 3) sRGB colours, from 0 to 1."""

    def __len__(self) -> int:
        return len(self.items)


def item_id(name: str) -> int:
    """Records name their item by a checksum, so that two branches can add items without agreeing on numbers."""
    return zlib.crc32(name.encode())


def encoded(
    points: Floats, items: NDArray[np.uint32], turns: Floats, scales: Floats, tints: Floats
) -> tuple[Keys, Records]:
    """Records that do not follow the ground, after the cell of each. All is in local space."""
    if not (np.abs(points) <= (FURTHEST, HIGHEST, FURTHEST)).all():
        raise InvalidValueError(
            f"A copy lies within {FURTHEST:,.0f} m of its Scatter, and within {HIGHEST:,.0f} m above or below it."
        )
    steps, records = np.rint(points[:, ::2] * _ACROSS).astype(np.int64), np.zeros(len(points), RECORD)
    records["place"], records["height"] = steps & 0xFFFF, np.rint(points[:, 1] * _UPWARDS)
    records["item"], records["turn"], records["scale"] = items, np.rint(turns * _TURN), scales
    records["tint"] = np.rint(tints * 255)
    return steps >> 16, records


def put_on_ground(records: Records, which: NDArray[np.bool_], lean: float, sink: float) -> None:
    records["ground"][which], records["sink"][which] = 1 + round(lean * _LEANS), sink


def points_of(keys: Keys, records: Records) -> Floats:
    """Where the copies were painted."""
    x, z = (keys * CELL + records["place"] / _ACROSS).T
    return np.stack([x, records["height"] / _UPWARDS, z], axis=1)


def leans_of(records: Records) -> Floats:
    return np.asarray((records["ground"] - 1.0) / _LEANS)


def finite(halves: NDArray[np.float16]) -> Floats:
    """A file may hold any bits."""
    return np.nan_to_num(halves.astype(np.float64), posinf=0, neginf=0)

"""Terrains: which of them lies at each side and corner of a tile. Tiled calls a set of them a Wang set."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import product
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from greenroom.core.constant import Constant

POINTS = ("n", "ne", "e", "se", "s", "sw", "w", "nw")
"""A tile's sides and corners, in Tiled's order."""
STEPS = ((0, 1), (1, 1), (1, 0), (1, -1), (0, -1), (-1, -1), (-1, 0), (-1, 1))
"""From a cell to its neighbour beyond each point."""
MAX_TERRAINS, MAX_TERRAIN_TILES = 254, 4096
"""In one set."""
FLIP_SHIFT = 29
"""A cell's bits from here up are its flips: diagonal, then Y, then X."""
Marks = NDArray[np.uint8]
"""(..., 8): the terrain at each point, counted from 1. 0 is none."""


def _flipped_points(flips: int) -> list[int]:
    """For each point of a flipped tile, the point of the plain tile that shows there."""
    found = []
    for x, y in STEPS:
        x, y = -x if flips & 4 else x, -y if flips & 2 else y
        found.append(STEPS.index((-y, -x) if flips & 1 else (x, y)))
    return found


_FLIPPED = np.array([_flipped_points(flips) for flips in range(8)])


@dataclass(frozen=True, eq=False)
class TerrainSet(Constant):
    """Terrains that border on each other, and their tiles."""

    name: str
    terrains: tuple[str, ...]
    tiles: Mapping[int, tuple[int, ...]]
    """The marks of each tile number."""
    flips: tuple[int, ...] = (0,)
    """The combinations of flip bits with which its tiles may be placed."""

    @cached_property
    def numbers(self) -> NDArray[np.uint32]:
        return np.array(sorted(self.tiles), np.uint32)

    @cached_property
    def marks(self) -> Marks:
        return np.array([self.tiles[each] for each in self.numbers.tolist()], np.uint8).reshape(-1, 8)

    @cached_property
    def kind(self) -> Literal["corner", "edge", "mixed"]:
        return "edge" if not self.marks[:, 1::2].any() else "mixed" if self.marks[:, ::2].any() else "corner"

    @cached_property
    def used(self) -> NDArray[np.bool_]:
        """The points that its kind matches."""
        return np.tile([self.kind != "corner", self.kind != "edge"], 4)

    @cached_property
    def is_open(self) -> bool:
        """Whether it has tiles that border on nothing, as a platform's do."""
        return bool((self.marks[:, self.used] == 0).any())

    @cached_property
    def borders(self) -> NDArray[np.bool_]:
        """Whether two terrains meet on any tile, indexed by both."""
        marks, found = self.marks[:, self.used], np.zeros((len(self.terrains) + 1,) * 2, np.bool_)
        found[marks[:, :, None], marks[:, None]] = True
        return found

    @cached_property
    def choices(self) -> tuple[NDArray[np.uint32], Marks]:
        """Every way to place one of its tiles, and the marks that each then has."""
        cells = np.concatenate([self.numbers | np.uint32(flips << FLIP_SHIFT) for flips in self.flips])
        return cells, self.read(cells)[1]

    def read(self, cells: NDArray[np.uint32]) -> tuple[NDArray[np.bool_], Marks]:
        """Which cells hold its tiles, and their marks as they are flipped. Other cells have none."""
        numbers = cells & np.uint32((1 << FLIP_SHIFT - 1) - 1)
        at = np.searchsorted(self.numbers, numbers).clip(max=len(self.numbers) - 1)
        known = self.numbers[at] == numbers
        return known, self.marks[:, _FLIPPED][at, cells >> FLIP_SHIFT] * known[..., None]

    def joins_cells(self, color: int) -> bool:
        """Whether a terrain is a path or a blob, which runs from cell to cell, and not a fill that spills over them."""
        has = self.marks == color
        between = has[:, ::2] & np.roll(has[:, ::2], -1, axis=1)
        return self.kind == "edge" or (self.kind == "mixed" and not (has[:, 1::2] & ~between).any())


class Terrain(NamedTuple):
    within: TerrainSet
    color: int

    @property
    def numbers(self) -> set[int]:
        """The tiles that have any of it."""
        marks = self.within.marks
        return set(self.within.numbers[(marks == self.color).any(axis=1) | ~marks.any(axis=1)].tolist())

    @property
    def sample(self) -> int:
        """The tile that has the most of it."""
        return int(self.within.numbers[(self.within.marks == self.color).sum(axis=1).argmax()])


def by_name(sets: tuple[TerrainSet, ...]) -> dict[str, Terrain]:
    """The terrains of sets with tiles. A name that is taken gets its set's name in front, and then a number."""
    found: dict[str, Terrain] = {}
    for each in sets:
        for color, name in enumerate(each.terrains if each.tiles else (), 1):
            label = name or f"{each.name} {color}"
            label = f"{each.name}/{label}" if label in found else label
            found[f"{label} {len(found) + 1}" if label in found else label] = Terrain(each, color)
    return found


Definitions = tuple[tuple[str, tuple[tuple[str, str], ...]], ...]


@lru_cache(maxsize=32)
def defined_sets(definitions: Definitions) -> tuple[TerrainSet, ...]:
    """The sets of a TileMap's own terrains. Those that cover different parts of one tile are one set."""
    groups: list[dict[str, dict[int, list[str]]]] = []
    for name, listed in definitions:
        tiles = {int(number): points.split() for number, points in listed}
        touching = [group for group in groups if any(_meet(tiles, other) for other in group.values())]
        groups = [group for group in groups if group not in touching]
        groups.append({key: value for group in touching for key, value in group.items()} | {name: tiles})
    return tuple(map(_set_of, groups))


def _meet(one: dict[int, list[str]], other: dict[int, list[str]]) -> bool:
    return any(one[each] and other[each] and set(one[each]).isdisjoint(other[each]) for each in one.keys() & other)


def _set_of(group: dict[str, dict[int, list[str]]]) -> TerrainSet:
    marks: dict[int, list[int]] = {}
    for color, tiles in enumerate(group.values(), 1):
        for number, points in tiles.items():
            own = marks.setdefault(number, [0] * 8)
            for point in points:
                own[POINTS.index(point)] = color
    return TerrainSet(next(iter(group)), tuple(group), {number: tuple(each) for number, each in marks.items()})


def block_marks(block: NDArray[np.uint32]) -> Iterator[tuple[int, str]]:
    """The points of each tile in a picture of a piece of terrain, indexed [y, x]: where it goes on to a neighbour."""
    solid = np.pad(block != 0, 1)
    for y, x in np.argwhere(block).tolist():
        joined = [all(solid[y + 1 + j, x + 1 + i] for i, j in product((0, dx), (0, dy))) for dx, dy in STEPS]
        yield int(block[y, x]), " ".join(point for point, is_joined in zip(POINTS, joined, strict=True) if is_joined)

"""Reads a Tiled tileset's Wang sets, and the terrain types that came before them, from its JSON layout."""

from collections.abc import Iterator
from math import isfinite
from typing import Any

from .terrains import MAX_TERRAIN_TILES, MAX_TERRAINS, TerrainSet
from .tiled_format import integer, string
from .tiled_xml import Fields
from .tileset import MAX_NUMBER

MAX_SETS = 256


def read_chances(fields: Fields, first: int) -> dict[int, float]:
    """The probability of each tile that states one."""
    stated = [each for each in _tiles(fields) if "probability" in each]
    chances = {first + integer(each, "id", None): float(each["probability"]) for each in stated}
    return {number: max(chance, 0.0) for number, chance in chances.items() if isfinite(chance)}


def read_sets(fields: Fields, first: int) -> Iterator[TerrainSet]:
    listed, flips = fields.get("wangsets") or (), _flips(fields.get("transformations") or {})
    if len(listed) > MAX_SETS:
        raise ValueError(f"it has more than {MAX_SETS} Wang sets")
    for each in listed:
        # Before Tiled 1.5, edges and corners count their colours apart.
        edges, corners = each.get("edgecolors") or [], each.get("cornercolors") or []
        tiles = {}
        for tile in each.get("wangtiles") or ():
            if not any(_is_set(tile, flip) for flip in ("hflip", "vflip", "dflip")):
                marks = _numbers(tile["wangid"], 8)
                marks[1::2] = [mark and mark + len(edges) for mark in marks[1::2]]
                tiles[integer(tile, "tileid", None)] = marks
        yield _checked(string(each, "name"), each.get("colors") or edges + corners, tiles, first, flips)
    if terrains := fields.get("terrains"):
        tiles = {}
        for tile in filter(lambda each: each.get("terrain"), _tiles(fields)):
            top_left, top_right, left, right = (each + 1 for each in _numbers(tile["terrain"], 4))
            tiles[integer(tile, "id", None)] = [0, top_right, 0, right, 0, left, 0, top_left]
        yield _checked(string(fields, "name"), terrains, tiles, first, flips)


def _tiles(fields: Fields) -> list[Fields]:
    listed = fields.get("tiles") or []
    return [tile | {"id": key} for key, tile in listed.items()] if type(listed) is dict else listed


def _numbers(given: Any, count: int) -> list[int]:
    if type(given) is str and given.startswith("0x"):
        given = [int(given, 16) >> 4 * place & 15 for place in range(8)]
    numbers = [int(each) if each != "" else -1 for each in (given.split(",") if type(given) is str else given)]
    if len(numbers) != count:
        raise ValueError(f"a tile lists {len(numbers)} terrains, not {count}")
    return numbers


def _is_set(fields: Fields, name: str) -> bool:
    return fields.get(name) in (True, "1", "true")


def _flips(allowed: Fields) -> tuple[int, ...]:
    """The combinations of the X, Y and diagonal bits that the allowed transformations make."""
    across, down, turns = (_is_set(allowed, name) for name in ("hflip", "vflip", "rotate"))
    if turns:
        return tuple(range(8)) if across or down else (0, 0b101, 0b110, 0b011)
    return tuple(sorted({0, 4 * across, 2 * down, 4 * across + 2 * down}))


def _checked(
    name: str, colors: list[Fields], tiles: dict[int, list[int]], first: int, flips: tuple[int, ...]
) -> TerrainSet:
    if len(colors) > MAX_TERRAINS or len(tiles) > MAX_TERRAIN_TILES:
        raise ValueError(f"{name!r} has more than {MAX_TERRAINS} terrains or {MAX_TERRAIN_TILES:,} tiles")
    for number, marks in tiles.items():
        if not (0 <= min(marks) <= max(marks) <= len(colors) and 0 <= number <= MAX_NUMBER - first):
            raise ValueError(f"tile {number} of {name!r} is out of range, or names a terrain that the set lacks")
    marked = {first + number: tuple(marks) for number, marks in tiles.items() if any(marks)}
    return TerrainSet(name, tuple(string(each, "name") for each in colors), marked, flips)

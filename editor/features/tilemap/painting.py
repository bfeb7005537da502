"""The editing operations of the tile tool: painting with a stamp, adding layers, and marking tiles as solid."""

from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from greenroom.assets.cache import Assets
from greenroom.core.errors import GreenroomError
from greenroom.editor.model import operations
from greenroom.editor.model.document import Document
from greenroom.features.tilemap.lattice import Rectangle
from greenroom.features.tilemap.tile_map import TileMap
from greenroom.features.tilemap.tileset import FLIP_DIAGONAL, FLIP_X, FLIP_Y, NUMBER, TURN_120
from greenroom.scene.component_state import state_of
from greenroom.scene.internal import graph_of
from greenroom.scene.own_fields import TRANSFORM_FIELDS

Cell = tuple[int, int]
Tiles = NDArray[np.uint32]
LARGEST_STAMP = 256


def _has(tiles: Tiles, flag: int) -> Tiles:
    return np.asarray(tiles & flag != 0, np.uint32)


def _with_sixths(tiles: Tiles, sixths: NDArray[np.integer]) -> Tiles:
    """Set hexagonal tiles' rotation in 60° steps: one flag adds 60°, another 120°, and both flips together 180°."""
    turns = np.array([0, FLIP_DIAGONAL, TURN_120], np.uint32)
    half = np.where(sixths % 6 >= 3, np.uint32(FLIP_X | FLIP_Y), np.uint32(0))
    return np.asarray((tiles & (NUMBER | FLIP_X | FLIP_Y) ^ half) | turns[sixths % 3], np.uint32)


def sixths_of(tiles: Tiles) -> NDArray[np.int64]:
    return (_has(tiles, FLIP_DIAGONAL) + 2 * _has(tiles, TURN_120)).astype(np.int64)


@dataclass(frozen=True, eq=False)
class Stamp:
    """The brush's tiles, indexed [y, x]. Empty cells are skipped, except that a wholly empty stamp erases."""

    tiles: Tiles

    @classmethod
    def of(cls, tiles: object) -> "Stamp":
        cells = np.array(tiles, np.uint32, ndmin=2)
        return cls(np.where(cells & NUMBER, cells, np.uint32(0)))

    @property
    def numbers(self) -> set[int]:
        return set(np.unique(self.tiles & NUMBER).tolist()) - {0}

    def flipped(self, flag: int, hexagons: bool) -> "Stamp":
        tiles = (self.tiles[:, ::-1] if flag == FLIP_X else self.tiles[::-1]) ^ np.uint32(flag)
        return Stamp.of(_with_sixths(tiles, -sixths_of(tiles)) if hexagons else tiles)

    def turned(self, hexagons: bool) -> "Stamp":
        """Rotate the stamp 90° clockwise. With hexagons, each tile rotates 60° in place instead."""
        if hexagons:
            return Stamp.of(_with_sixths(self.tiles, sixths_of(self.tiles) + 1))
        tiles = self.tiles.T[::-1]
        flips = (1 - _has(tiles, FLIP_Y)) * FLIP_X | _has(tiles, FLIP_X) * FLIP_Y
        return Stamp.of((tiles & (NUMBER | FLIP_DIAGONAL) ^ FLIP_DIAGONAL) | flips)

    def area_at(self, cell: Cell) -> Rectangle:
        """The cells that the stamp covers when it is centred on `cell`."""
        height, width = self.tiles.shape
        return cell[0] - (width - 1) // 2, cell[1] - (height - 1) // 2, width, height


ERASER = Stamp.of(0)


def layers_with(layer: TileMap) -> list[TileMap]:
    """The TileMaps that share its parent, the frontmost first."""
    obj = layer.object
    found = [each for each in graph_of(obj).tables.of(TileMap) if each.object.parent is obj.parent]
    return sorted(found, key=lambda each: (-each.order, -each.object.id))


def add_layer(document: Document, layer: TileMap) -> None:
    """Add an empty layer in front of the others, with the transform and fields of `layer`."""
    obj, values = layer.object, {name: value for name, value in state_of(layer).values.items() if name != "cells"}
    values["order"] = min(layers_with(layer)[0].order + 1, 1_000_000)
    with document.history.step("Add a layer"):
        new = operations.create(document, "Layer", TileMap(**values), parent=obj.parent or obj)
        for name in TRANSFORM_FIELDS if obj.parent else ():
            if getattr(new, name) != getattr(obj, name):
                setattr(new, name, getattr(obj, name))


def sprite_look(document: Document) -> dict[str, Any]:
    """Field values that make a new Sprite match the scene's tiles. Empty if the scene has none."""
    for layer in document.graph.tables.of(TileMap):
        with suppress(GreenroomError):
            if layer.tileset:
                pixels = state_of(layer).cell_pixels(state_of(layer).tileset(document.assets).tile_size)
                return {"pixels_per_unit": max(pixels[0] / layer.cell_size.x, 0.001), "crisp": layer.crisp}
    return {}


def has_mark(layer: TileMap, terrain: str, number: int, point: str) -> bool:
    """Whether a terrain covers a point of a tile or, for the point "", has the tile at all."""
    points = state_of(layer).stored("terrains")[terrain].get(str(number))
    return points is not None and point in ("", *points.split())


def set_mark(layer: TileMap, terrain: str, number: int, point: str, on: bool) -> None:
    """Add or remove what `has_mark` tells of."""
    if has_mark(layer, terrain, number, point) == on:
        return
    terrains, key = {name: dict(tiles) for name, tiles in state_of(layer).stored("terrains").items()}, str(number)
    if on or point:
        terrains[terrain][key] = " ".join({*terrains[terrain].get(key, "").split()} ^ {point})
    else:
        del terrains[terrain][key]
    layer.terrains = terrains


def solid_numbers(layer: TileMap, assets: Assets) -> set[int]:
    if layer.collision == "all":
        return {number for _, run in state_of(layer).tileset(assets).numbered() for number in run}
    return set(state_of(layer).stored("solid_tiles")) if layer.collision == "listed" else set()


def set_solid(layer: TileMap, assets: Assets, numbers: set[int], solid: bool) -> None:
    """Set whether some tile numbers collide, without changing that for the others."""
    now = solid_numbers(layer, assets)
    layer.solid_tiles = sorted(now | numbers if solid else now - numbers)
    layer.collision = "listed"

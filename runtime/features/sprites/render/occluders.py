"""2D shadow occluders: the edges of solid colliders and the outlines of solid tiles. Nothing here uses GL."""

from collections.abc import Iterator
from math import ceil
from typing import Any

import numpy as np
from numpy.typing import NDArray

from greenroom.features.physics.collider2d import Collider2D
from greenroom.features.physics.collisions import Collisions
from greenroom.features.physics.convex import HULL, KIND, RADIUS
from greenroom.features.physics.space import Space
from greenroom.features.tilemap.lattice import SQUARE
from greenroom.features.tilemap.solid_tiles import SolidTiles
from greenroom.features.tilemap.tile_map import TileMap
from greenroom.render.render_context import RenderContext
from greenroom.scene.columns import Floats
from greenroom.scene.component_state import state_of
from greenroom.scene.grid import CHUNK, Key
from greenroom.simulation.loop import Simulation

Indices = NDArray[np.intp]
Batch = tuple[Indices, Floats]
"""N edges: the index of each one's light, and its (N, 2, 2) endpoints relative to that light."""

_TURNS = np.linspace(0, 2 * np.pi, 32, endpoint=False)
_CIRCLE, _RECTANGLE = np.stack([np.cos(_TURNS), np.sin(_TURNS)], axis=1), SQUARE * 2 - 1


class Obstacles:
    def __init__(self, simulation: Simulation) -> None:
        self._graph, self._simulation = simulation.graph, simulation
        self._maps = self._graph.watch(TileMap)
        self._rims: dict[int, _Rim] = {}

    @property
    def _space(self) -> Space:
        return self._simulation.system(Collisions).space

    def sync(self) -> None:
        """The colliders are the simulation's own, so they are read before any matrix is blended for a frame."""
        self._space.refresh()

    def far_sides(self, context: RenderContext, centres: Floats, ranges: Floats, groups: list[Any]) -> Batch:
        """The edges that face away from each light. Only these cast shadows, so that the occluder itself is lit.

        `groups` has each light's `shadow_groups`.
        """
        wanted = [self._space.filter.wanted(True, each) for each in groups]
        lights = centres, ranges, self._space.filter.accepts[wanted]
        batches = [(np.zeros(0, np.intp), np.zeros((0, 2, 2)))]
        batches += [*self._of_colliders(context, *lights), *self._of_tiles(context, *lights)]
        owners, sides = (np.concatenate(each) for each in zip(*batches, strict=True))
        facing_away = _turning(sides) > 0
        return owners[facing_away], sides[facing_away]

    def _solid(self, context: RenderContext, family: type[Collider2D | TileMap]) -> tuple[Indices, Indices]:
        """The slots and broad-phase proxies of the components that cast shadows."""
        space, proxies = self._space, self._space.proxies_of(family)
        exists = np.isfinite(space.boxes[proxies, 0]) & context.shown(self._graph.tables.of(family).rows)
        slots = np.flatnonzero(space.solid[proxies] & exists)
        return slots, proxies[slots]

    def _of_colliders(self, context: RenderContext, centres: Floats, ranges: Floats, accepts: Any) -> Iterator[Batch]:
        space, proxies = self._space, self._solid(context, Collider2D)[1]
        lights, near = _meeting(centres, ranges, space.boxes[proxies, :2], space.boxes[proxies, 3:5])
        casts = accepts[lights, space.groups[proxies[near]]]
        lights, proxies = lights[casts], proxies[near[casts]]
        is_polygon = space.shapes[proxies, KIND] >= HULL
        for proxy in np.unique(proxies[is_polygon]).tolist():
            yield self._of_polygon(proxy, lights[proxies == proxy], centres)
        lights, shapes = lights[~is_polygon], space.shapes[proxies[~is_polygon]]
        middles, radii = shapes[:, None, :2] - centres[lights, None], shapes[:, RADIUS, None, None]
        axes, is_round = shapes[:, 3:9].reshape(-1, 2, 3)[:, :, :2], shapes[:, RADIUS] > 0
        axes[_turning(axes) < 0, 0] *= -1
        for which, offsets in ((is_round, radii[is_round] * _CIRCLE), (~is_round, _RECTANGLE @ axes[~is_round])):
            sides = _sides(middles[which] + offsets)
            # Skip a collider that contains the light, so that a character does not block its own lantern.
            outside = (_turning(sides) <= 0).any(axis=1)
            yield lights[which][outside].repeat(sides.shape[1]), sides[outside].reshape(-1, 2, 2)

    def _of_polygon(self, proxy: int, lights: Indices, centres: Floats) -> Batch:
        shape = self._space.shapes[proxy]
        axes = shape[3:9].reshape(2, 3)[:, :2]
        outline = self._space.hull_of[proxy].outline[:, :: 1 if _turning(axes) > 0 else -1, :2] @ axes + shape[:2]
        sides = outline - centres[lights, None, None]
        # Seen from a light inside it, the outline goes once round.
        outside = np.arctan2(_turning(sides), sides.prod(axis=2).sum(axis=2)).sum(axis=1) < np.pi
        return lights[outside].repeat(len(outline)), sides[outside].reshape(-1, 2, 2)

    def _of_tiles(self, context: RenderContext, centres: Floats, ranges: Floats, accepts: Any) -> Iterator[Batch]:
        table = self._maps.table
        for slot in self._maps.changed():
            if (layer := table.items[slot]) is None or not (slot in self._rims and self._rims[slot].follow(layer)):
                self._rims.pop(slot, None)
        for slot, proxy in zip(*(each.tolist() for each in self._solid(context, TileMap)), strict=True):
            lights, layer = np.flatnonzero(accepts[:, self._space.groups[proxy]]), table.items[slot]
            if layer is None or not len(lights):
                continue
            rim = self._rims.get(slot) or self._rims.setdefault(slot, _Rim(layer))
            world = self._graph.transforms.columns.world[table.rows[slot]]
            linear, shift, circles = world[:2, :2].T, world[:2, 3], (centres[lights], ranges[lights])
            hulls = rim.hulls @ linear + shift
            chunks = np.unique(_meeting(*circles, hulls.min(axis=1), hulls.max(axis=1))[1])
            if len(chunks):
                sides = np.concatenate([rim.sides(layer, rim.keys[each]) for each in chunks.tolist()]) @ linear + shift
                sides = sides if _turning(linear) > 0 else sides[:, ::-1]
                owners, near = _meeting(*circles, sides.min(axis=1), sides.max(axis=1))
                yield lights[owners], sides[near] - centres[lights[owners], None]


class _Rim:
    """The anticlockwise boundary edges of a layer's solid cells, computed lazily and cached per chunk."""

    def __init__(self, layer: TileMap) -> None:
        self._rules, self._cells = _rules(layer), layer.cells
        self._found: dict[Key, Floats] = {}
        self._list_chunks(self._rules)

    def _list_chunks(self, rules: SolidTiles) -> None:
        lattice = rules.lattice
        self.keys = [key for key, _ in self._cells.chunks()]
        starts = np.reshape(self.keys, (-1, 1, 2)) * CHUNK @ lattice.basis.T
        spare = ceil(rules.overhang * np.abs(lattice.inverse).sum(axis=1).max())
        self.hulls: Floats = starts + lattice.hull((-spare, -spare, CHUNK + 2 * spare, CHUNK + 2 * spare))

    def follow(self, layer: TileMap) -> bool:
        """Invalidate the chunks that changed. Returns False if the whole cache is out of date."""
        if self._rules != _rules(layer):
            return False
        former, self._cells = self._cells, layer.cells
        if changed := list(former.changed_chunks(self._cells)):
            for key in {(x + across, y + up) for x, y in changed for across in (-1, 0, 1) for up in (-1, 0, 1)}:
                self._found.pop(key, None)
            self._list_chunks(self._rules)
        return True

    def sides(self, layer: TileMap, key: Key) -> Floats:
        if key not in self._found:
            lattice, first = state_of(layer).lattice, np.multiply(key, CHUNK)
            solid = state_of(layer).solid_cells((key[0] * CHUNK - 1, key[1] * CHUNK - 1, CHUNK + 2, CHUNK + 2))
            cells, outline = np.argwhere(solid[1:-1, 1:-1])[:, ::-1], _sides(lattice.outline)
            # The neighbour across an edge depends on whether the cell is in a staggered row or column.
            steps = [
                [np.subtract(lattice.cell_at(lattice.centres(cell) + side.sum(axis=0)), cell) for side in outline]
                for cell in ((0, 0), (1, 1))
            ]
            beyond = cells[:, None] + np.array(steps)[cells[:, 0 if lattice.in_columns else 1] % 2] + 1
            owners, which = np.nonzero(~solid[beyond[..., 1], beyond[..., 0]])
            self._found[key] = lattice.centres(cells[owners] + first)[:, None] + outline[which]
            shaped = state_of(layer).solid_tiles.shape_outlines(
                layer.cells, (key[0] * CHUNK, key[1] * CHUNK, CHUNK, CHUNK)
            )
            self._found[key] = np.concatenate([self._found[key], shaped])
        return self._found[key]


def _rules(layer: TileMap) -> SolidTiles:
    return state_of(layer).solid_tiles


def _sides(corners: Floats) -> Floats:
    return np.stack([corners, np.roll(corners, -1, axis=-2)], axis=-2)


def _turning(pairs: Floats) -> Floats:
    """The 2D cross product: positive where the second vector is anticlockwise from the first."""
    return pairs[..., 0, 0] * pairs[..., 1, 1] - pairs[..., 0, 1] * pairs[..., 1, 0]


def _meeting(centres: Floats, ranges: Floats, lows: Floats, highs: Floats) -> tuple[Indices, Indices]:
    """The (light, box) index pairs where the box overlaps the bounding square of the light's range."""
    starts, stops = centres - ranges[:, None], centres + ranges[:, None]
    near = np.flatnonzero(((lows <= stops.max(axis=0)) & (highs >= starts.min(axis=0))).all(axis=1))
    (left, bottom), (right, top) = lows[near].T, highs[near].T
    met = (left <= stops[:, :1]) & (right >= starts[:, :1]) & (bottom <= stops[:, 1:]) & (top >= starts[:, 1:])
    lights, boxes = np.nonzero(met)
    return lights, near[boxes]

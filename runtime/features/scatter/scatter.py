from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from itertools import pairwise
from math import inf
from typing import Annotated, Any, ClassVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from greenroom.assets.cache import Assets
from greenroom.assets.color import to_linear, to_srgb
from greenroom.assets.material import Material
from greenroom.assets.shaders.faults import shader_faults
from greenroom.components import scenery
from greenroom.components.mesh_renderer import MeshRenderer, renderers_of
from greenroom.core.errors import GreenroomError, InvalidTypeError, InvalidValueError, NotFoundError, did_you_mean
from greenroom.features.landscape.heightfield import HIGHEST
from greenroom.features.physics.surface import Batch, Surface, SurfaceState
from greenroom.scene.columns import Floats
from greenroom.scene.component import Component
from greenroom.scene.component_state import class_info, state_of
from greenroom.scene.converted import Converted, PathLike, Words
from greenroom.scene.field_types import AssetType, NumberType, OpaqueColor, Range
from greenroom.scene.fields import field
from greenroom.scene.graph import Graph
from greenroom.scene.grid_type import PointSetType
from greenroom.scene.internal import graph_of, row_of
from greenroom.scene.objects import GameObject, Numbers
from greenroom.scene.point_set import PointSet, Records
from greenroom.scene.tree import subtree
from greenroom.scene.values import numbers, shown, text
from greenroom.spatial.bounds import transformed
from greenroom.spatial.index import Mask
from greenroom.spatial.rays import Ray, unit

from . import turns
from .brush import WHOLE_HEIGHT, Dab, Reach
from .copies import CELL, COPIES, LARGEST, SMALLEST, Copies, Keys, encoded, finite, item_id, put_on_ground
from .fields import ByName, ItemsType, name_for
from .grounds import draped
from .items import Item, is_mesh
from .placement import Placed, Placement, Placements
from .scenery import copies_as_scenery

MOST_OBJECTS = 100_000
_WEIGHT, _SIZE = NumberType(False, Range(0, 1e6)), NumberType(False, Range(SMALLEST, LARGEST))
_MOST_MARKED = 12_000
_RING = np.array([(1, 0, 0), (0, 0, 1), (-1, 0, 0), (0, 0, -1)])
_DIAMOND = np.stack([_RING, np.roll(_RING, 1, axis=0)], axis=1)


class ScatterState(SurfaceState["Scatter"]):
    @property
    def placement(self) -> Placement:
        return graph_of(self.component.object).host.simulation.helper(Placements).of(self)

    @property
    def world(self) -> Floats:
        return np.array(self.component.object.world_matrix)

    @property
    def from_world(self) -> Floats:
        if not 1e-200 < abs(np.linalg.det(world := self.world)) < 1e200:
            raise InvalidValueError("This Scatter is scaled to nothing.")
        return np.asarray(np.linalg.inv(world))

    @property
    def world_turn(self) -> Floats:
        turn = self.component.object.world_quaternion
        return np.array([turn.x, turn.y, turn.z, turn.w])

    def scenery(self, assets: Assets) -> Iterable[scenery.Batch]:
        return copies_as_scenery(self.placement, self.world, self.stored("cast_shadows"), assets)

    def item(self, name: str) -> Item:
        return graph_of(self.component.object).host.simulation.helper(Placements).item(self.stored("items")[name])

    def names(self, only: Words | str | None) -> list[str]:
        items = self.stored("items")
        names = list(items) if only is None else [only] if isinstance(only, str) else list(only)
        for name in names:
            if text(name, "An item's name") not in items:
                raise NotFoundError(f"This Scatter has no item {name!r}.{did_you_mean(name, items)}")
        return names

    def encoded(
        self, points: Floats, ids: NDArray[np.uint32], rotations: Floats, scales: Floats, tints: Floats
    ) -> tuple[Keys, Records]:
        """Records for copies that are given in the world."""
        local = turns.product(self.world_turn * turns.INVERSE, rotations)
        return encoded(turns.moved(self.from_world, points), ids, local, scales, tints)

    def within(self, reach: Reach | None, only: Words | str | None = None) -> Placed:
        placement = self.placement
        if reach is None:
            placed = placement.place([key for key, _ in placement.copies.chunks()])
        else:
            placed = placement.place(placement.keys_near(*transformed(reach.box[None], self.from_world[None, :3])[0]))
            placed = placed.only(reach.holds(turns.moved(self.world, placed.points)))
        if only is None:
            return placed
        return placed.only(np.isin(placed.records["item"], [item_id(name) for name in self.names(only)]))

    def dab(self, reach: Reach, seed: int, only: Words | str | None, on: Mask | None, ignored: Mask | None) -> int:
        weights = {name: weight for name in self.names(only) if (weight := self.stored("weights").get(name, 1.0))}
        if not weights:
            raise InvalidValueError("There is nothing to paint. Add an item, and give it a weight above 0.")
        found = Dab(self.component, reach, seed, weights).records(on, ignored)
        return 0 if found is None else self.put(*found)

    def put(self, keys: Keys, records: Records) -> int:
        before = self.component.count
        if len(keys):
            self.component.copies = self.component.copies.added(keys, records)
        return self.component.count - before

    def take_away(self, placed: Placed) -> int:
        if len(placed.keys):
            self.component.copies = self.component.copies.removed(placed.keys, placed.records)
        return len(placed.keys)

    def make_objects(self, placed: Placed) -> list[GameObject]:
        placement, made = self.placement, []
        placed = placed.only(placed.kinds < len(placement.items))
        if len(placed.kinds) > MOST_OBJECTS:
            raise InvalidValueError(f"At most {MOST_OBJECTS:,} copies become objects at once. Take a part of them.")
        for kind in np.unique(placed.kinds).tolist():
            if (item := placement.items[kind]).failure or not item.path:
                raise InvalidValueError(f"The item {placement.names[kind]!r} cannot be read. {item.failure}")
        parent, tints = self.component.object, to_linear(placed.records["tint"] / 255)
        poses = placed.points.tolist(), placed.turns.tolist(), placed.scales.tolist()
        for kind, tint, position, turn, scale in zip(placed.kinds.tolist(), tints, *poses, strict=True):
            item = placement.items[kind]
            obj = (
                parent.create(None, MeshRenderer(mesh=item.path))
                if is_mesh(item.path)
                else parent.instantiate(item.path)
            )
            turned = turns.product(np.array(turn), np.array(obj.quaternion_xyzw))
            obj.position, obj.quaternion_xyzw, obj.scale = position, turned, obj.scale * scale
            for renderer in {each for below in subtree(obj) for each in renderers_of(below)} if tint.min() < 1 else ():
                renderer.color = (*to_srgb(to_linear(renderer.color[:3]) * tint).clip(0, 1).round(4), renderer.color[3])
            made.append(obj)
        self.take_away(placed)
        return made

    def problems(self, assets: Assets) -> Iterator[str]:
        placement = self.placement
        for name, item in zip(placement.names, placement.items, strict=True):
            if item.failure:
                yield f"Scatter: the item {name!r} is not whole. {item.failure}"
            elif not item.parts:
                yield f"Scatter: the item {name!r} has no mesh."
        with suppress(GreenroomError):
            for each in dict.fromkeys(self.materials(assets)):
                yield from (f"Scatter: {fault}" for fault in shader_faults(assets, each.shader, each.uniforms))
        if lost := placement.counts[-1]:
            yield f"Scatter: {lost:,} copies are of an item that is gone. Add it again under its name, or erase them."

    def materials(self, assets: Assets) -> list[Material]:
        parts = [part for item in self.placement.items for part in item.parts]
        return [each for part in parts for each in state_of(part.component).materials(assets)]

    def files_behind(self) -> Iterable[str]:
        return {file for name in self.stored("items") for file in self.item(name).files}

    def bounds(self, assets: Assets) -> Floats | None:
        return self.placement.bounds

    @classmethod
    def reshaped(cls, graph: Graph) -> Iterable[int]:
        """Any of them, since the ground may have changed. The bounds are cached."""
        return [state_of(each).slot for each in graph.tables.of(Scatter)]

    def measure(self, assets: Assets) -> tuple[int, Floats, bool]:
        counts = zip(self.placement.items, self.placement.counts.tolist(), strict=False)
        return sum(item.triangle_count * count for item, count in counts), self.vertices(assets), False

    def point_outline(self, points: PointSet) -> Floats:
        placed = self.placement.place([key for key, _ in points.chunks()], points)
        some = slice(None, None, len(placed.kinds) // _MOST_MARKED + 1)
        widths = np.array([*(np.abs(each.box[:, ::2]).max() for each in self.placement.items), 0])[placed.kinds[some]]
        sizes = np.maximum(widths * placed.scales[some], 0.1)[:, None, None, None]
        return np.asarray(placed.points[some, None, None] + _DIAMOND * sizes).reshape(-1, 2, 3)

    def collision_bounds(self) -> Floats | None:
        """Physics asks again only after an edit of the Scatter, so this leaves room for any sculpting and leaning."""
        if not self.stored("solid") or (box := (placement := self.placement).bounds) is None:
            return None
        rise = np.max([turns.UP, *(np.abs(each.matrix[:3, 1]) for each in placement.grounds)], axis=0)
        margin = rise * 2 * HIGHEST + placement.longest
        return np.array([box[0] - margin, box[1] + margin])

    def span(self) -> float:
        return 4 * CELL

    def pieces(self, low: Floats, high: Floats) -> Floats:
        return self._triangles(low, high, None)

    def pieces_for_each(self, lows: Floats, highs: Floats) -> Iterator[Batch]:
        placement = self.placement
        for key, some in placement.keys_near_each(lows, highs):
            placed, boxes = placement.solids_in(key)
            meets = ((boxes[:, 0] <= highs[some, None]) & (boxes[:, 1] >= lows[some, None])).all(axis=2)
            for box, index in np.argwhere(meets).tolist():
                corners = turns.moved(placed.matrices[index], placement.items[placed.kinds[index]].triangles)
                yield _reaching(corners, lows[some[box]], highs[some[box]]), some.item(box), False

    def pieces_along(self, start: Floats, end: Floats) -> Iterator[tuple[float, Floats]]:
        ray, box = Ray(start, end - start), self.placement.bounds
        if box is None or (enters := float(ray.enters(box[None])[0])) > 1:
            return
        leaves = 1 - float(Ray(end, start - end).enters(box[None])[0])
        stretches = int(np.abs(ray.direction[::2]).max() * max(leaves - enters, 0) / CELL) + 1
        shares = np.linspace(enters, max(leaves, enters), stretches + 1).tolist()
        for near, far in pairwise(shares):
            ends = np.array([ray.at(near), ray.at(far)])
            yield far, self._triangles(ends.min(axis=0) - 1e-6, ends.max(axis=0) + 1e-6, ray)

    def _triangles(self, low: Floats, high: Floats, ray: Ray | None) -> Floats:
        placement, found = self.placement, [np.zeros((0, 3, 3))]
        for key in placement.keys_near(low, high):
            placed, boxes = placement.solids_in(key)
            near = np.flatnonzero(((boxes[:, 0] <= high) & (boxes[:, 1] >= low)).all(axis=1))
            for index in (near if ray is None else near[ray.enters(boxes[near]) < inf]).tolist():
                found.append(turns.moved(placed.matrices[index], placement.items[placed.kinds[index]].triangles))
        return _reaching(np.concatenate(found), low, high)


def _reaching(corners: Floats, low: Floats, high: Floats) -> Floats:
    return np.asarray(corners[((corners.min(axis=1) <= high) & (corners.max(axis=1) >= low)).all(axis=1)])


_Numbers = Converted[dict[str, float], Mapping[str, float]]


class Scatter(Surface, Component):
    """Many painted copies of a few models or prefabs, such as a wood. They are data, not objects."""

    __slots__ = ()
    __greenroom__: ClassVar[ScatterState]

    solid: bool = field(False, help="Whether the copies stop Bodies and rays, by their colliders or else their meshes.")
    copies: Annotated[PointSet, PointSetType(COPIES)] = field(help="What was painted.")
    items: Annotated[Converted[dict[str, str], Mapping[str, PathLike] | Iterable[PathLike]], ItemsType()] = field(
        help="The models and prefabs to paint, by name."
    )
    weights: Annotated[_Numbers, ByName(_WEIGHT)] = field(help="How often each item is painted. 1 if not given.")
    sizes: Annotated[_Numbers, ByName(_SIZE)] = field(help="Scales all the copies of each item. 1 if not given.")
    density: float = field(0.1, min=1e-6, max=1000, unit="/m²", help="How many copies the brush fills an area up to.")
    spacing: float = field(1.5, min=0, max=1e4, unit="m", help="The least distance from a new copy to any other.")
    min_slope: float = field(0.0, min=0, max=180, unit="°", help="Flatter surfaces get no copies.")
    max_slope: float = field(45.0, min=0, max=180, unit="°", help="Steeper surfaces get no copies. A wall is 90.")
    min_height: float | None = field(None, unit="m", help="Nothing is painted below this world Y.")
    max_height: float | None = field(None, unit="m", help="Nothing is painted above this world Y.")
    turn: float = field(360.0, min=0, max=360, unit="°", help="The range of a new copy's random turn about its own Y.")
    tilt: float = field(0.0, min=0, max=180, unit="°", help="The most that a new copy tips over at random.")
    align: float = field(0.0, min=0, max=1, help="0 stands a new copy upright, and 1 square to the surface.")
    sink: float = field(0.0, min=-1e3, max=1e3, unit="m", help="How deep a new copy is set into the surface.")
    min_scale: float = field(0.8, min=SMALLEST, max=LARGEST, help="The least random scale of a new copy.")
    max_scale: float = field(1.2, min=SMALLEST, max=LARGEST, help="The greatest random scale of a new copy.")
    tint: OpaqueColor = field((1, 1, 1), help="A new copy's colours are multiplied by a shade from this to the other.")
    other_tint: OpaqueColor = field((0.85, 0.85, 0.85), help="The other end of the random tint.")
    cast_shadows: bool = field(True, help="Whether the copies block light.")
    levels_of_detail: bool = field(True, help="Whether fewer triangles are drawn for copies that are small on screen.")
    draw_distance: float | None = field(None, min=0, unit="m", help="Cells further from the camera are not drawn.")

    @property
    def count(self) -> int:
        """How many copies there are."""
        return self.copies.count

    def add_item(self, model: PathLike, *, weight: float = 1.0, size: float = 1.0, name: str | None = None) -> str:
        """Add a model, a prefab or one mesh to paint with. Returns its name, which by default is its file's."""
        state, path = state_of(self), AssetType("scene").check(model, "model")
        weight, size = _WEIGHT.check(weight, "weight"), _SIZE.check(size, "size")
        name = name_for(path, state.stored("items")) if name is None else text(name, "name")
        if name in state.stored("items"):
            raise InvalidValueError(f"This Scatter already has an item {name!r}.")
        self.items = {**state.stored("items"), name: path}
        for key, value in (("weights", weight), ("sizes", size)):
            if state.stored(key).get(name, 1.0) != value:
                setattr(self, key, {**state.stored(key), name: value})
        return name

    def remove_item(self, name: str) -> None:
        """Remove an item, and erase its copies."""
        state = state_of(self)
        state.take_away(state.within(None, [name]))
        for key in ("items", "weights", "sizes"):
            if name in state.stored(key):
                setattr(self, key, {other: value for other, value in state.stored(key).items() if other != name})

    def paint(
        self,
        at: Numbers,
        radius: float,
        *,
        seed: int = 0,
        only: Words | str | None = None,
        on: GameObject | None = None,
        normal: Numbers = (0, 1, 0),
    ) -> int:
        """Fill a circle up to the density, and return how many copies that added. All lengths are in world space.

        `at` as (x, z) paints the top surfaces at any height. As (x, y, z) it reaches `radius` each way along `normal`.
        `only` names the items to use. `on` limits the surfaces to those of an object and its descendants.
        """
        seed, targets = int(NumberType(True, Range()).check(seed, "seed")), None
        if on is not None:
            if not isinstance(on, GameObject) or on.scene is not self.scene:
                raise InvalidTypeError(f"on takes an object of this scene, not {shown(on)}.")
            (transforms := graph_of(on).transforms).propagate()
            targets = np.zeros(len(transforms.owners), np.bool_)
            targets[[row_of(each) for each in subtree(on)]] = True
        return state_of(self).dab(_reach(at, radius, normal), seed, only, targets, None)

    def erase(self, at: Numbers, radius: float, *, only: Words | str | None = None, normal: Numbers = (0, 1, 0)) -> int:
        """Remove the copies that stand where `paint` would reach, and return how many there were."""
        return state_of(self).take_away(state_of(self).within(_reach(at, radius, normal), only))

    def add(
        self,
        item: str,
        positions: ArrayLike,
        *,
        turns: ArrayLike = 0.0,
        scales: ArrayLike = 1.0,
        tints: ArrayLike = (1.0, 1.0, 1.0),
    ) -> int:
        """Add copies of an item at world positions, whatever the brush's settings. Returns how many are new.

        Positions of (N, 3) are fixed. Those of (N, 2), as x and z, stand on a Landscape and follow it. `turns` are
        degrees about Y, or (N, 4) quaternions as x, y, z, w. Each keyword takes one value for all, or one for each.
        """
        return _add(state_of(self), item, positions, turns, scales, tints)

    def get_copies(
        self, at: Numbers | None = None, radius: float | None = None, *, only: Words | str | None = None
    ) -> Copies:
        """All the copies as they stand now, or those that `erase` would remove. The order is that of their cells."""
        state = state_of(self)
        placed = state.within(None if at is None and radius is None else _reach(at, radius, (0, 1, 0)), only)
        names, records = [*state.placement.names, ""], placed.records
        return Copies(
            [names[kind] for kind in placed.kinds.tolist()],
            turns.moved(state.world, placed.points),
            turns.product(state.world_turn, placed.turns),
            finite(records["scale"]),
            records["tint"] / 255,
        )

    def to_objects(
        self, at: Numbers | None = None, radius: float | None = None, *, only: Words | str | None = None
    ) -> list[GameObject]:
        """Replace the copies that `get_copies` would give with instances of their items, as children of the object."""
        reach = None if at is None and radius is None else _reach(at, radius, (0, 1, 0))
        return state_of(self).make_objects(state_of(self).within(reach, only))

    def clear(self) -> None:
        """Erase every copy. The items stay."""
        self.copies = class_info(self).fields["copies"].default


def _reach(at: Any, radius: Any, normal: Numbers) -> Reach:
    if not hasattr(at, "__len__") or len(at) not in (2, 3):
        raise InvalidTypeError(f"at takes (x, z) or (x, y, z), not {shown(at)}.")
    middle, way = np.array(numbers(at, len(at), "at")), unit(np.array(numbers(normal, 3, "normal")))
    radius = NumberType(False, Range(1e-6, 1e9)).check(radius, "radius")
    if not way.any():
        raise InvalidValueError("normal cannot have length zero.")
    return (
        Reach(middle, radius, way, radius)
        if len(at) == 3
        else Reach(np.insert(middle, 1, 0), radius, turns.UP, WHOLE_HEIGHT)
    )


def _array(values: ArrayLike, what: str, shape: tuple[int, ...] | None = None, limits: Range | None = None) -> Floats:
    try:
        array = np.asarray(values, np.float64)
        array = array if shape is None else np.broadcast_to(array, shape)
    except (TypeError, ValueError):
        wanted = "numbers" if shape is None else f"numbers that fit the shape {shape}"
        raise InvalidTypeError(f"{what} takes {wanted}, not {shown(values)}.") from None
    if not np.isfinite(array).all():
        raise InvalidValueError(f"{what} must be finite.")
    for end in (array.min(), array.max()) if limits and array.size else ():
        (limits or Range()).hold(end, what)
    return array


def _add(state: ScatterState, item: str, positions: Any, angles: Any, scales: Any, tints: Any) -> int:
    (name,), points, angles = state.names([item]), _array(positions, "positions"), _array(angles, "turns")
    if not points.size:
        return 0
    if (points := np.atleast_2d(points)).shape[1:] not in ((2,), (3,)):
        raise InvalidValueError(f"positions has the shape (N, 2) or (N, 3), not {points.shape}.")
    count, on_ground = len(points), points.shape[1] == 2
    if angles.ndim < 2:
        rotations = turns.about(turns.UP, _array(angles, "turns", (count,)))
    elif not (rotations := unit(_array(angles, "turns", (count, 4)))).any(axis=1).all():
        raise InvalidValueError("turns holds a quaternion of length zero.")
    if on_ground:
        local = turns.moved(state.from_world, np.insert(points, 1, 0, axis=1))
        spots, _, ups = draped(state.placement.grounds, local)
        if len(off := np.flatnonzero(~ups.any(axis=1))):
            raise InvalidValueError(f"There is no Landscape at {tuple(points[off[0]].tolist())}. Give x, y and z.")
        points = turns.moved(state.world, spots)
    scales, tints = _array(scales, "scales", (count,), _SIZE.range), _array(tints, "tints", (count, 3), Range(0, 1))
    keys, records = state.encoded(points, np.full(count, item_id(name), np.uint32), rotations, scales, tints)
    put_on_ground(records, np.full(count, on_ground), 0, 0)
    return state.put(keys, records)

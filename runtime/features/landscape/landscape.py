import os
from collections.abc import Iterator
from math import inf
from typing import Annotated, Any, ClassVar, get_args

import numpy as np
from numpy.typing import ArrayLike, NDArray

from greenroom.assets.cache import Assets
from greenroom.assets.color import to_linear
from greenroom.assets.image import PLACEHOLDER
from greenroom.assets.material import Material
from greenroom.assets.mesh import Mesh, Primitive
from greenroom.components import scenery
from greenroom.core.errors import GreenroomError, InvalidTypeError, InvalidValueError
from greenroom.features.physics.surface import Batch, Surface, SurfaceState
from greenroom.scene.columns import Floats
from greenroom.scene.component import Component
from greenroom.scene.component_state import class_info, state_of
from greenroom.scene.field_types import Asset, AssetType, ChoiceType, NumberType, OpaqueColor, Range
from greenroom.scene.fields import field
from greenroom.scene.grid import Grid
from greenroom.scene.grid_type import GridType
from greenroom.scene.internal import graph_of
from greenroom.scene.objects import Numbers
from greenroom.scene.overrides import note_field
from greenroom.scene.values import finite, flag, numbers, shown, text
from greenroom.spatial.rays import Ray
from greenroom.storage.overwriting import check_output

from .brushes import Brush, Touch
from .height_maps import WHITE, HeightMap, read_height_map, write_height_map
from .heightfield import (
    CELL_CORNERS,
    FINE,
    FINE_WEIGHTS,
    FULL,
    HEIGHTS,
    HIGHEST,
    LAYERS,
    RESOLUTIONS,
    WEIGHTS,
    Block,
    Heightfield,
    Resolution,
    all_layers,
    as_steps,
    resampled,
)
from .painting import HEIGHT_FADE, SLOPE_FADE, Limits, Paint, Share, hold_fine
from .ramps import ramped
from .shapes import BUILT_IN, Picture, Shape, read_picture

_MOST_SNAPPED_TO = 257
"""The most points per side that are offered for vertex snapping."""
_MOST_TRACED = 513
"""The most points per side that indirect light is traced through."""
USUAL_RANGE = (0.0, 100.0)
"""The default heights of black and white, for a height map that does not record them."""
_LEAST_SPACING, _GREATEST_SPACING = 1e-3, 1e4

BrushShape = str | os.PathLike[str] | ArrayLike
Interval = tuple[float | None, float | None]


def _texture() -> Any:
    return field("", accepts="image", help="Repeats across the ground where this layer is painted.")


def _color(layer: int, default: str) -> Any:
    return field(default, help="The layer's colour while it has no texture.", when={f"texture_{layer}": ("",)})


def _tint() -> Any:
    return field("#ffffff", help="Multiplies the layer's texture or colour.")


def _tile() -> Any:
    return field(8.0, min=1e-3, max=1e8, unit="m", help="The width of one repeat of the texture.")


class LandscapeState(SurfaceState["Landscape"]):
    is_ground = True
    followed: Heightfield | None = None

    dependents: ClassVar = {"spacing": ("resolution", "heights", "weights", "fine_weights")}

    def take_heights(self, found: HeightMap, low: float | None, high: float | None) -> None:
        low, high = _range(low, high, found.range or USUAL_RANGE)
        resolution = next(each for each in RESOLUTIONS if each >= max(*found.levels.shape, self.component.resolution))
        self.refit(resolution, found.levels * ((high - low) / WHITE) + low)

    @property
    def paint(self) -> Paint:
        return Paint(self.component.weights, self.component.fine_weights, self.component.resolution // 2)

    def take_paint(self, paint: Paint) -> None:
        for name, grid in (("weights", paint.coarse), ("fine_weights", paint.fine)):
            if grid != self.stored(name):
                setattr(self.component, name, grid)

    def lay_paint(self, block: Block, layer: int, share: Share, limits: Limits, fine: bool) -> None:
        share = limits.applied(share, self.heightfield, self.world_matrix)
        self.take_paint((self.paint.finely_painted if flag(fine, "fine") else self.paint.painted)(block, layer, share))

    def layer_shares(self, stride: int) -> Floats:
        return all_layers(self.paint.at_points(stride)) / FULL

    def mean_color(self, layer: int, assets: Assets) -> Floats:
        """The layer's mean colour in linear space: how it looks from far away."""
        return self._untinted(layer, assets) * to_linear(self.stored(f"tint_{layer}"))

    def ground_mesh(self, most_points: int, assets: Assets, name: str = "") -> Mesh:
        """The ground with at most so many points a side, and its paint as vertex colours."""
        points, landscape = self.heightfield.points(most_points), self.component
        side, stride = len(points), (landscape.resolution - 1) // (len(points) - 1)
        along_z, along_x = np.gradient(points[..., 1], landscape.spacing * stride)
        normals = np.dstack([-along_x, np.ones_like(along_x), -along_z]).reshape(-1, 3)
        looks = np.array([(*self.mean_color(layer, assets), 1) for layer in range(LAYERS)])
        firsts = np.arange(side * side).reshape(side, side)[:-1, :-1]
        primitive = Primitive(
            points.reshape(-1, 3).astype(np.float32),
            (firsts[..., None, None] + CELL_CORNERS @ (1, side)).astype(np.uint32).ravel(),
            material=Material(name, roughness=landscape.roughness),
            normals=(normals / np.linalg.norm(normals, axis=1, keepdims=True)).astype(np.float32),
            colors=(self.layer_shares(stride).reshape(-1, LAYERS) @ looks).clip(0, 1).astype(np.float32),
        )
        return Mesh((primitive,), name)

    def scenery(self, assets: Assets) -> Iterator[scenery.Batch]:
        look = scenery.Look(self.ground_mesh(_MOST_TRACED, assets), is_ground=True)
        yield scenery.Batch(look, self.world_matrix[None], np.ones((1, 3)))

    def _untinted(self, layer: int, assets: Assets) -> Floats:
        if not (path := self.stored(f"texture_{layer}")):
            return to_linear(self.stored(f"color_{layer}"))
        try:
            pixels = assets.image(path).pixels
        except GreenroomError:
            pixels = PLACEHOLDER.pixels
        some = pixels[:: len(pixels) // 32 | 1, :: pixels.shape[1] // 32 | 1, :3]
        return np.asarray(to_linear(some / 255).mean(axis=(0, 1)))

    def refit(self, resolution: Resolution, heights: Floats) -> None:
        spacing = _number(self.component.size / (resolution - 1), "The new spacing", _LEAST_SPACING, _GREATEST_SPACING)
        if is_rescaled := resolution != self.component.resolution:
            self.take_paint(self.paint.resampled(resolution))
            self.component.resolution, self.component.spacing = resolution, spacing
        self.component.heights = _grid_of(Grid(HEIGHTS), as_steps(resampled(heights, resolution)))
        for name in ("heights", "weights", "fine_weights") if is_rescaled and self.object else ():
            # Override the whole grid: after resampling, its points no longer match the prefab's.
            note_field(self.component.object, self.key, name, self.stored(name))

    @property
    def heightfield(self) -> Heightfield:
        if self.followed is None or self.followed.resolution != self.component.resolution:
            self.followed = Heightfield(self.component.resolution)
        self.followed.follow(self.component.heights, self.component.spacing)
        return self.followed

    @property
    def world_matrix(self) -> Floats:
        return np.eye(3, 4) if self.object is None else np.array(self.object.world_matrix)[:3]

    def local_point(self, at: Any) -> Floats:
        """Convert a world position to local space. An (x, z) pair is projected vertically onto the object's plane."""
        if not hasattr(at, "__len__") or len(at) not in (2, 3):
            raise InvalidTypeError(f"at takes (x, z) or (x, y, z), not {shown(at)}.")
        point, world = np.array(numbers(at, len(at), "at")), self.world_matrix
        if np.linalg.det(world[:, :3]) == 0 or (len(point) == 2 and np.linalg.det(world[::2, 0:3:2]) == 0):
            raise InvalidValueError("This Landscape is scaled to nothing, or stands on its edge.")
        if len(point) == 3:
            return np.asarray(np.linalg.solve(world[:, :3], point - world[:, 3]))
        x, z = np.linalg.solve(world[::2, 0:3:2], point - world[::2, 3])
        return np.array([x, 0, z])

    def ground_point(self, at: Any) -> Floats:
        """As `local_point`, but an (x, z) pair lies on the ground, or level with its nearest edge."""
        point = self.local_point(at)
        if len(at) == 2:
            x, _, z = np.clip(point, *self.collision_bounds())
            point[1] = self.heightfield.height_at(x, z) or 0.0
        return point

    def brush_touch(self, middle: Floats, radius: float, hardness: float, shape: BrushShape, angle: float) -> Touch:
        radius, hardness = _number(radius, "radius", 1e-6, 1e12), _number(hardness, "hardness", 0, 1)
        form = self.brush_shape(shape), finite(angle, "angle")
        return Touch.at(self.heightfield, self.world_matrix, middle, radius, hardness, *form)

    def brush_shape(self, shape: BrushShape | Picture) -> Shape:
        if isinstance(shape, Picture):
            return shape
        if isinstance(shape, str) and not os.path.splitext(shape)[1]:
            return str(ChoiceType(BUILT_IN).check(shape, "shape"))
        if isinstance(shape, (str, os.PathLike)):
            return read_picture(self.file_path(shape))
        strengths = _array(shape, "shape")
        if strengths.ndim != 2 or not strengths.size or not 0 <= strengths.min() <= strengths.max() <= 1:
            raise InvalidValueError("shape takes a name, a picture's path, or a 2D array of numbers from 0 to 1.")
        return Picture(strengths)

    def flatten_level(self, block: Block, middle: Floats, height: float | None) -> float | Floats:
        """The local heights of a block that lie at world height `height`, or by default the height at `middle`."""
        if height is None:
            x, _, z = np.clip(middle, *self.collision_bounds())
            return self.heightfield.height_at(x, z) or 0.0
        a, b, c, shift = self.world_matrix[1].tolist()
        if not b:
            raise InvalidValueError("A Landscape that stands on its edge cannot be flattened to a height.")
        return np.asarray(
            (finite(height, "height") - shift - (block.xs * a + block.zs * c) * self.component.spacing) / b
        )

    def checked_array(self, values: ArrayLike, what: str, *channels: int, detail: int = 1) -> Floats:
        array, side = _array(values, what), (self.component.resolution - 1) * detail + 1
        if array.shape != (shape := (side, side, *channels)):
            raise InvalidValueError(f"At this resolution the {what} have the shape {shape}, not {array.shape}.")
        if not np.isfinite(array).all():
            raise InvalidValueError(f"The {what} must be finite.")
        return array

    def file_path(self, path: str | os.PathLike[str]) -> str:
        folder = os.getcwd() if self.object is None else graph_of(self.object).folder
        return str(AssetType().anchored(AssetType("file").check(path, "path"), folder))

    def collision_bounds(self) -> Floats:
        return self.heightfield.bounds()

    def bounds(self, assets: Assets) -> Floats:
        return self.heightfield.bounds()

    def vertices(self, assets: Assets) -> Floats:
        return self.heightfield.points(_MOST_SNAPPED_TO).reshape(-1, 3)

    def raycast(self, assets: Assets, ray: Ray) -> tuple[float, Floats] | None:
        return self.heightfield.raycast(ray)

    def cell_outline(self, marked: NDArray[np.bool_], x: int, y: int) -> Floats:
        return self.heightfield.outline(marked, x, y)

    def measure(self, assets: Assets) -> tuple[int, Floats, bool]:
        return 2 * (self.component.resolution - 1) ** 2, self.heightfield.bounds_under(self.world_matrix), True

    def span(self) -> float:
        return 32 * self.component.spacing

    def pieces(self, low: Floats, high: Floats) -> Floats:
        return self.heightfield.triangles_in(low, high)

    def pieces_for_each(self, lows: Floats, highs: Floats) -> Iterator[Batch]:
        yield *self.heightfield.triangles_in_each(lows, highs), False

    def pieces_along(self, start: Floats, end: Floats) -> Iterator[tuple[float, Floats]]:
        return self.heightfield.triangles_along(start, end)


class Landscape(Surface, Component):
    """Terrain that can be sculpted and painted: a square heightfield centred on its object. It is also a collider."""

    __slots__ = ()
    __greenroom__: ClassVar[LandscapeState]

    resolution: Resolution = field(129, help="Points along a side. More add ground round what is there.")
    spacing: float = field(1.0, min=_LEAST_SPACING, max=_GREATEST_SPACING, unit="m", help="From one point to the next.")
    heights: Annotated[Grid, GridType(HEIGHTS)] = field(help="What was sculpted.")
    weights: Annotated[Grid, GridType(WEIGHTS)] = field(help="What was painted. Layer 0 shows where no other does.")
    fine_weights: Annotated[Grid, GridType(FINE_WEIGHTS)] = field(
        help="Paint with 4 by 4 points to a cell, over the rest."
    )
    texture_0: Asset = _texture()
    color_0: OpaqueColor = _color(0, "#62803f")
    tint_0: OpaqueColor = _tint()
    tile_0: float = _tile()
    texture_1: Asset = _texture()
    color_1: OpaqueColor = _color(1, "#86694a")
    tint_1: OpaqueColor = _tint()
    tile_1: float = _tile()
    texture_2: Asset = _texture()
    color_2: OpaqueColor = _color(2, "#77787c")
    tint_2: OpaqueColor = _tint()
    tile_2: float = _tile()
    texture_3: Asset = _texture()
    color_3: OpaqueColor = _color(3, "#eceff4")
    tint_3: OpaqueColor = _tint()
    tile_3: float = _tile()
    roughness: float = field(1.0, min=0, max=1, help="Less makes the ground look wet.")
    pixel_error: float = field(2.0, min=0, unit="px", help="How far distant ground may stray from its true shape.")
    cast_shadows: bool = field(True, help="Whether the ground blocks light.")

    @property
    def size(self) -> float:
        """The length of a side, before the object's scale."""
        return (self.resolution - 1) * self.spacing

    def height_at(self, x: float, z: float) -> float | None:
        """The world Y of the ground at a world X and Z, or None outside the landscape."""
        x, z, world = finite(x, "x"), finite(z, "z"), state_of(self).world_matrix
        if world[0, 1] or world[2, 1]:
            raise InvalidValueError("height_at needs a Landscape that is not tilted. Use scene.raycast.")
        point = state_of(self).local_point((x, z))
        height = state_of(self).heightfield.height_at(point[0], point[2])
        return None if height is None else float(world[1] @ (point[0], height, point[2], 1))

    def sculpt(
        self,
        brush: Brush,
        at: Numbers,
        radius: float,
        amount: float = 1.0,
        *,
        hardness: float = 0.0,
        height: float | None = None,
        size: float | None = None,
        seed: int = 0,
        shape: BrushShape = "round",
        angle: float = 0.0,
    ) -> None:
        """Apply one dab of a brush. `at` is (x, z) or (x, y, z), and all lengths are in world space.

        `amount` is metres for "raise", "lower" and "noise", and a blend factor up to 1 for "smooth" and "flatten".
        `hardness` is the fraction of the radius that gets the full effect. "flatten" moves towards `height`, by default
        the height at the centre. "noise" has bumps `size` apart, by default a third of the radius.

        `shape` is "round", "square", "clouds", "ridges", "splatter", "streaks", the path of a picture, or a 2D array
        of strengths from 0 to 1. `angle` turns it anticlockwise, in degrees.
        """
        brush = ChoiceType(get_args(Brush)).check(text(brush, "brush"), "brush")
        amount = _number(amount, "amount", 0, 1 if brush in ("smooth", "flatten") else HIGHEST)
        middle, heightfield, world = (
            state_of(self).local_point(at),
            state_of(self).heightfield,
            state_of(self).world_matrix,
        )
        touch, tall = (
            state_of(self).brush_touch(middle, radius, hardness, shape, angle),
            float(np.linalg.norm(world[:, 1])),
        )
        if not touch.block:
            return
        if brush == "smooth":
            self.heights = touch.smoothed(heightfield, amount)
        elif brush == "flatten":
            self.heights = touch.flattened(
                heightfield, state_of(self).flatten_level(touch.block, middle, height), amount
            )
        elif brush == "noise":
            size = radius / 3 if size is None else _number(size, "size", 1e-6, None)
            self.heights = touch.roughened(heightfield, amount / tall, size, _whole(seed, "seed", None, None))
        else:
            self.heights = touch.raised(heightfield, (amount if brush == "raise" else -amount) / tall)

    def ramp(self, start: Numbers, end: Numbers, width: float, *, falloff: float | None = None) -> None:
        """Make an even slope, `width` metres wide. An end is (x, y, z), or (x, z) for the ground's height there.

        The ground around blends into it over `falloff` metres, by default half the width.
        """
        state, width = state_of(self), _number(width, "width", 1e-6, 1e12)
        falloff = width / 2 if falloff is None else _number(falloff, "falloff", 0, 1e12)
        ends = state.ground_point(start), state.ground_point(end)
        self.heights = ramped(state.heightfield, state.world_matrix, *ends, width, falloff)

    def paint(
        self,
        layer: int,
        at: Numbers,
        radius: float,
        amount: float = 1.0,
        *,
        hardness: float = 0.0,
        shape: BrushShape = "round",
        angle: float = 0.0,
        slope: Interval | None = None,
        height: Interval | None = None,
        slope_fade: float = SLOPE_FADE,
        height_fade: float = HEIGHT_FADE,
        fine: bool = False,
    ) -> None:
        """Paint one dab of a layer, from 0 to 3. It takes the fraction `amount` of the other layers' weight.

        `shape` and `angle` are as for `sculpt`. `slope`, in degrees, and `height`, in world metres, are pairs of the
        least and the greatest that take paint; None leaves an end open. Paint fades in over `slope_fade` and
        `height_fade` inside them. With `fine`, it has 4 by 4 points to each cell of the grid.
        """
        layer, amount = _whole(layer, "layer", 0, LAYERS - 1), _number(amount, "amount", 0, 1)
        state, limits = state_of(self), _limits(slope, height, slope_fade, height_fade)
        touch = state.brush_touch(state.local_point(at), radius, hardness, shape, angle)
        state.lay_paint(touch.block, layer, lambda block, detail: touch.cover_of(block, detail) * amount, limits, fine)

    def fill(
        self,
        layer: int,
        amount: float = 1.0,
        *,
        slope: Interval | None = None,
        height: Interval | None = None,
        slope_fade: float = SLOPE_FADE,
        height_fade: float = HEIGHT_FADE,
        fine: bool = False,
    ) -> None:
        """Paint a layer on all the ground within the limits, which are as for `paint`."""
        layer, amount = _whole(layer, "layer", 0, LAYERS - 1), _number(amount, "amount", 0, 1)
        limits, whole = _limits(slope, height, slope_fade, height_fade), Block.whole(self.resolution)
        state_of(self).lay_paint(
            whole, layer, lambda block, _: np.full((block.depth, block.width), amount), limits, fine
        )

    def get_heights(self) -> Floats:
        """A copy of all heights, in local metres, indexed [z, x] from the corner at -X and -Z."""
        return state_of(self).heightfield.heights(Block.whole(self.resolution))

    def set_heights(self, heights: ArrayLike) -> None:
        """Replace all heights. The array has the same layout as that of `get_heights`."""
        array = state_of(self).checked_array(heights, "heights")
        if np.abs(array).max() > HIGHEST:
            raise InvalidValueError(f"Heights run from {-HIGHEST:,.0f} to {HIGHEST:,.0f} m.")
        self.heights = _grid_of(Grid(HEIGHTS), as_steps(array))

    def get_weights(self, *, fine: bool = False) -> Floats:
        """A copy of the layer weights, from 0 to 1, indexed [z, x, layer]. With `fine`, at 4 points to each step."""
        if not flag(fine, "fine"):
            return state_of(self).layer_shares(1)
        hold_fine(whole := Block.whole((self.resolution - 1) * FINE + 1))
        return all_layers(np.concatenate([state_of(self).paint.at_fine_points(each) for each in whole.strips()])) / FULL

    def set_weights(self, weights: ArrayLike, *, fine: bool = False) -> None:
        """Replace all paint. Each point's weights are normalized to sum to 1; if all are 0, it shows layer 0."""
        if flag(fine, "fine"):
            hold_fine(Block.whole((self.resolution - 1) * FINE + 1))
        array = state_of(self).checked_array(weights, "weights", LAYERS, detail=FINE if fine else 1)
        if array.min() < 0:
            raise InvalidValueError("A weight cannot be negative.")
        # Round the cumulative sums, so that the rounded weights still add up to FULL.
        sums = array.cumsum(axis=2)
        sums *= FULL / np.maximum(sums[..., -1:], 1e-300)
        stored, half = np.diff(np.rint(sums, out=sums).astype(np.uint8), axis=2), self.resolution // 2
        state_of(self).take_paint(
            Paint.of_fine(stored) if fine else Paint(_grid_of(Grid(WEIGHTS), stored), Grid(FINE_WEIGHTS), half)
        )

    def resample(self, resolution: int) -> None:
        """Change the resolution, keeping the size, shape and paint."""
        resolution = class_info(self).fields["resolution"].field_type.check(resolution, "resolution")
        state_of(self).refit(resolution, self.get_heights())

    def import_heights(self, path: str | os.PathLike[str], low: float | None = None, high: float | None = None) -> None:
        """Replace the heights with those of a height map, with black at `low` and white at `high`.

        They default to the range recorded in a PNG from `export_heights`, or else to 0 and 100. The ground keeps its
        size and paint. Its resolution is raised if the map needs it, and is never lowered.
        """
        state_of(self).take_heights(read_height_map(state_of(self).file_path(path)), low, high)

    def export_heights(
        self,
        path: str | os.PathLike[str],
        low: float | None = None,
        high: float | None = None,
        *,
        overwrite: bool = False,
    ) -> tuple[float, float]:
        """Write a 16-bit .png or .r16. Returns the heights of black and white: by default the lowest and highest.

        Without `overwrite`, it refuses to replace a file that the scene depends on, or one of another type.
        """
        if not overwrite:
            check_output(
                state_of(self).file_path(path),
                graph_of(self.object).host.dependencies if state_of(self).object else set,
            )
        least, greatest = state_of(self).collision_bounds()[:, 1].tolist()
        low, high = _range(low, high, (least, greatest))
        if least < low - 1e-4 or greatest > high + 1e-4:
            raise InvalidValueError(f"The heights run from {least:g} to {greatest:g} m, beyond {low:g} to {high:g}.")
        levels = np.rint(((self.get_heights() - low) / (high - low or 1)).clip(0, 1) * WHITE).astype(np.uint16)
        write_height_map(state_of(self).file_path(path), levels, low, high)
        return low, high


def _number(value: Any, what: str, least: float | None, most: float | None) -> float:
    return NumberType(False, Range(least, most)).check(value, what)


def _whole(value: Any, what: str, least: int | None, most: int | None) -> int:
    return int(NumberType(True, Range(least, most)).check(value, what))


def _array(values: Any, what: str) -> Floats:
    try:
        return np.asarray(values, np.float64)
    except (TypeError, ValueError):
        raise InvalidTypeError(f"The {what} must be an array of numbers, not {shown(values)}.") from None


def _interval(value: Any, what: str, least: float | None, most: float | None) -> tuple[float, float]:
    if value is None:
        return -inf, inf
    if isinstance(value, (str, dict, set)) or not hasattr(value, "__len__") or len(value) != 2:
        raise InvalidTypeError(f"{what} takes a pair, the least and the greatest, not {shown(value)}.")
    low = None if value[0] is None else _number(value[0], f"The least {what}", least, most)
    high = inf if value[1] is None else _number(value[1], f"The greatest {what}", least if low is None else low, most)
    return -inf if low is None else low, high


def _limits(slope: Any, height: Any, slope_fade: float, height_fade: float) -> Limits:
    fades = _number(slope_fade, "slope_fade", 0, 90), _number(height_fade, "height_fade", 0, HIGHEST)
    return Limits(_interval(slope, "slope", 0, 90), _interval(height, "height", None, None), *fades)


def _range(low: float | None, high: float | None, usual: tuple[float, float]) -> tuple[float, float]:
    low = _number(usual[0] if low is None else low, "low", -HIGHEST, HIGHEST)
    return low, _number(usual[1] if high is None else high, "high", low, HIGHEST)


def _grid_of(empty: Grid, cells: Any) -> Grid:
    return empty.written(-(len(cells) // 2), -(len(cells) // 2), cells)

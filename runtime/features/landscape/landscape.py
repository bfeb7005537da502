import os
from collections.abc import Iterator
from typing import Annotated, Any, ClassVar, get_args

import numpy as np
from numpy.typing import ArrayLike, NDArray

from greenroom.assets.cache import Assets
from greenroom.assets.color import to_linear
from greenroom.assets.image import PLACEHOLDER
from greenroom.core.errors import GreenroomError, InvalidTypeError, InvalidValueError
from greenroom.features.physics.surface import Surface, SurfaceState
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
from greenroom.scene.values import finite, numbers, shown, text
from greenroom.spatial.rays import Ray
from greenroom.storage.overwriting import check_output

from .brushes import Brush, Touch
from .height_maps import WHITE, HeightMap, read_height_map, write_height_map
from .heightfield import (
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

_MOST_SNAPPED_TO = 257
"""The most points per side that are offered for vertex snapping."""
USUAL_RANGE = (0.0, 100.0)
"""The default heights of black and white, for a height map that does not record them."""
_LEAST_SPACING, _GREATEST_SPACING = 1e-3, 1e4


def _texture() -> Any:
    return field("", accepts="image", help="Repeats across the ground where this layer is painted.")


def _color(layer: int, default: str) -> Any:
    return field(default, help="The layer's colour while it has no texture.", when={f"texture_{layer}": ("",)})


def _tile() -> Any:
    return field(8.0, min=1e-3, max=1e8, unit="m", help="The width of one repeat of the texture.")


class LandscapeState(SurfaceState["Landscape"]):
    is_ground = True
    followed: Heightfield | None = None

    dependents: ClassVar = {"spacing": ("resolution", "heights", "weights")}

    def take_heights(self, found: HeightMap, low: float | None, high: float | None) -> None:
        low, high = _range(low, high, found.range or USUAL_RANGE)
        resolution = next(each for each in RESOLUTIONS if each >= max(*found.levels.shape, self.component.resolution))
        self.refit(resolution, found.levels * ((high - low) / WHITE) + low)

    def layer_shares(self, stride: int) -> Floats:
        return (
            all_layers(Block.whole(self.component.resolution).read(self.component.weights)[::stride, ::stride]) / FULL
        )

    def mean_color(self, layer: int, assets: Assets) -> Floats:
        """The layer's mean colour in linear space: how it looks from far away."""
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
            if len(self.component.weights):
                painted = resampled(Block.whole(self.component.resolution).read(self.component.weights), resolution)
                self.component.weights = _grid_of(Grid(WEIGHTS), np.floor(painted + 1e-6))
            self.component.resolution, self.component.spacing = resolution, spacing
        self.component.heights = _grid_of(Grid(HEIGHTS), as_steps(resampled(heights, resolution)))
        for name in ("heights", "weights") if is_rescaled and self.object else ():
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

    def brush_touch(self, middle: Floats, radius: float, hardness: float) -> Touch:
        radius, hardness = _number(radius, "radius", 1e-6, 1e12), _number(hardness, "hardness", 0, 1)
        return Touch.at(self.heightfield, self.world_matrix, middle, radius, hardness)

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

    def checked_array(self, values: ArrayLike, what: str, *channels: int) -> Floats:
        try:
            array = np.asarray(values, np.float64)
        except (TypeError, ValueError):
            raise InvalidTypeError(f"The {what} must be an array of numbers, not {shown(values)}.") from None
        if array.shape != (shape := (self.component.resolution, self.component.resolution, *channels)):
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
    texture_0: Asset = _texture()
    color_0: OpaqueColor = _color(0, "#62803f")
    tile_0: float = _tile()
    texture_1: Asset = _texture()
    color_1: OpaqueColor = _color(1, "#86694a")
    tile_1: float = _tile()
    texture_2: Asset = _texture()
    color_2: OpaqueColor = _color(2, "#77787c")
    tile_2: float = _tile()
    texture_3: Asset = _texture()
    color_3: OpaqueColor = _color(3, "#eceff4")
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
    ) -> None:
        """Apply one dab of a round brush. `at` is (x, z) or (x, y, z), and all lengths are in world space.

        `amount` is metres for "raise", "lower" and "noise", and a blend factor up to 1 for "smooth" and "flatten".
        `hardness` is the fraction of the radius that gets the full effect. "flatten" moves towards `height`, by default
        the height at the centre. "noise" has bumps `size` apart, by default a third of the radius.
        """
        brush = ChoiceType(get_args(Brush)).check(text(brush, "brush"), "brush")
        amount = _number(amount, "amount", 0, 1 if brush in ("smooth", "flatten") else HIGHEST)
        middle, heightfield, world = (
            state_of(self).local_point(at),
            state_of(self).heightfield,
            state_of(self).world_matrix,
        )
        touch, tall = state_of(self).brush_touch(middle, radius, hardness), float(np.linalg.norm(world[:, 1]))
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

    def paint(self, layer: int, at: Numbers, radius: float, amount: float = 1.0, *, hardness: float = 0.0) -> None:
        """Paint one dab of a layer, from 0 to 3. It takes the fraction `amount` of the other layers' weight."""
        layer, amount = _whole(layer, "layer", 0, LAYERS - 1), _number(amount, "amount", 0, 1)
        if (touch := state_of(self).brush_touch(state_of(self).local_point(at), radius, hardness)).block:
            self.weights = touch.painted(self.weights, layer, amount)

    def get_heights(self) -> Floats:
        """A copy of all heights, in local metres, indexed [z, x] from the corner at -X and -Z."""
        return state_of(self).heightfield.heights(Block.whole(self.resolution))

    def set_heights(self, heights: ArrayLike) -> None:
        """Replace all heights. The array has the same layout as that of `get_heights`."""
        array = state_of(self).checked_array(heights, "heights")
        if np.abs(array).max() > HIGHEST:
            raise InvalidValueError(f"Heights run from {-HIGHEST:,.0f} to {HIGHEST:,.0f} m.")
        self.heights = _grid_of(Grid(HEIGHTS), as_steps(array))

    def get_weights(self) -> Floats:
        """A copy of the layer weights, from 0 to 1, indexed [z, x, layer]."""
        return state_of(self).layer_shares(1)

    def set_weights(self, weights: ArrayLike) -> None:
        """Replace all layer weights. Each point's are normalized to sum to 1; if all are 0, it shows layer 0."""
        array = state_of(self).checked_array(weights, "weights", LAYERS)
        if array.min() < 0:
            raise InvalidValueError("A weight cannot be negative.")
        # Round the cumulative sums, so that the rounded weights still add up to FULL.
        sums = array.cumsum(axis=2)
        sums *= FULL / np.maximum(sums[..., -1:], 1e-300)
        self.weights = _grid_of(Grid(WEIGHTS), np.diff(np.rint(sums, out=sums).astype(np.uint8), axis=2))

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


def _range(low: float | None, high: float | None, usual: tuple[float, float]) -> tuple[float, float]:
    low = _number(usual[0] if low is None else low, "low", -HIGHEST, HIGHEST)
    return low, _number(usual[1] if high is None else high, "high", low, HIGHEST)


def _grid_of(empty: Grid, cells: Any) -> Grid:
    return empty.written(-(len(cells) // 2), -(len(cells) // 2), cells)

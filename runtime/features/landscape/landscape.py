import os
from typing import Annotated, Any, ClassVar, get_args

import numpy as np
from numpy.typing import ArrayLike

from greenroom.core.errors import InvalidValueError
from greenroom.features.physics.surface import Surface
from greenroom.scene.columns import Floats
from greenroom.scene.component import Component
from greenroom.scene.component_state import class_info, state_of
from greenroom.scene.field_types import Asset, ChoiceType, OpaqueColor
from greenroom.scene.fields import field
from greenroom.scene.grid import Grid
from greenroom.scene.grid_type import GridType
from greenroom.scene.internal import graph_of
from greenroom.scene.objects import Numbers
from greenroom.scene.values import finite, flag, text
from greenroom.storage.overwriting import check_output

from .arguments import BrushShape, Interval, height_range, number_in, paint_limits, whole_number_in
from .brushes import Brush
from .height_maps import WHITE, read_height_map, write_height_map
from .heightfield import (
    FINE,
    FINE_WEIGHTS,
    FULL,
    HEIGHTS,
    HIGHEST,
    LAYERS,
    WEIGHTS,
    Block,
    Resolution,
    all_layers,
    as_steps,
    centred_grid,
)
from .painting import HEIGHT_FADE, SLOPE_FADE, Paint, hold_fine
from .ramps import ramped
from .state import GREATEST_SPACING, LEAST_SPACING, LandscapeState


def _texture() -> Any:
    return field("", accepts="image", help="Repeats across the ground where this layer is painted.")


def _color(layer: int, default: str) -> Any:
    return field(default, help="The layer's colour while it has no texture.", when={f"texture_{layer}": ("",)})


def _tint() -> Any:
    return field("#ffffff", help="Multiplies the layer's texture or colour.")


def _tile() -> Any:
    return field(8.0, min=1e-3, max=1e8, unit="m", help="The width of one repeat of the texture.")


class Landscape(Surface, Component):
    """Terrain that can be sculpted and painted: a square heightfield centred on its object. It is also a collider."""

    __slots__ = ()
    __greenroom__: ClassVar[LandscapeState]

    resolution: Resolution = field(129, help="Points along a side. More add ground round what is there.")
    spacing: float = field(1.0, min=LEAST_SPACING, max=GREATEST_SPACING, unit="m", help="From one point to the next.")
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
        amount = number_in(amount, "amount", 0, 1 if brush in ("smooth", "flatten") else HIGHEST)
        state = state_of(self)
        middle, heightfield = state.local_point(at), state.heightfield
        touch = state.brush_touch(middle, radius, hardness, shape, angle)
        tall = float(np.linalg.norm(state.world_matrix[:, 1]))
        if not touch.block:
            return
        if brush == "smooth":
            self.heights = touch.smoothed(heightfield, amount)
        elif brush == "flatten":
            self.heights = touch.flattened(heightfield, state.flatten_level(touch.block, middle, height), amount)
        elif brush == "noise":
            size = radius / 3 if size is None else number_in(size, "size", 1e-6, None)
            self.heights = touch.roughened(heightfield, amount / tall, size, whole_number_in(seed, "seed", None, None))
        else:
            self.heights = touch.raised(heightfield, (amount if brush == "raise" else -amount) / tall)

    def ramp(self, start: Numbers, end: Numbers, width: float, *, falloff: float | None = None) -> None:
        """Make an even slope, `width` metres wide. An end is (x, y, z), or (x, z) for the ground's height there.

        The ground around blends into it over `falloff` metres, by default half the width.
        """
        state, width = state_of(self), number_in(width, "width", 1e-6, 1e12)
        falloff = width / 2 if falloff is None else number_in(falloff, "falloff", 0, 1e12)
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
        layer, amount = whole_number_in(layer, "layer", 0, LAYERS - 1), number_in(amount, "amount", 0, 1)
        state, limits = state_of(self), paint_limits(slope, height, slope_fade, height_fade)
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
        layer, amount = whole_number_in(layer, "layer", 0, LAYERS - 1), number_in(amount, "amount", 0, 1)
        limits, whole = paint_limits(slope, height, slope_fade, height_fade), Block.whole(self.resolution)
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
        self.heights = centred_grid(Grid(HEIGHTS), as_steps(array))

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
            Paint.of_fine(stored) if fine else Paint(centred_grid(Grid(WEIGHTS), stored), Grid(FINE_WEIGHTS), half)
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
        low, high = height_range(low, high, (least, greatest))
        if least < low - 1e-4 or greatest > high + 1e-4:
            raise InvalidValueError(f"The heights run from {least:g} to {greatest:g} m, beyond {low:g} to {high:g}.")
        levels = np.rint(((self.get_heights() - low) / (high - low or 1)).clip(0, 1) * WHITE).astype(np.uint16)
        write_height_map(state_of(self).file_path(path), levels, low, high)
        return low, high

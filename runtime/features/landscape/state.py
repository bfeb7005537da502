"""A Landscape as the engine sees it: its shape for physics, picking and light, and the steps of its edits."""

import os
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from greenroom.assets.cache import Assets
from greenroom.assets.color import to_linear
from greenroom.assets.image import PLACEHOLDER
from greenroom.assets.material import Material
from greenroom.assets.mesh import Mesh, Primitive
from greenroom.components import scenery
from greenroom.core.errors import GreenroomError, InvalidTypeError, InvalidValueError
from greenroom.features.physics.surface import Batch, SurfaceState
from greenroom.scene.columns import Floats
from greenroom.scene.field_types import AssetType, ChoiceType
from greenroom.scene.grid import Grid
from greenroom.scene.internal import graph_of
from greenroom.scene.overrides import note_field
from greenroom.scene.values import finite, flag, numbers, shown
from greenroom.spatial.rays import Ray

from .arguments import BrushShape, array_of, height_range, number_in
from .brushes import Touch
from .height_maps import WHITE, HeightMap
from .heightfield import (
    CELL_CORNERS,
    FULL,
    HEIGHTS,
    LAYERS,
    RESOLUTIONS,
    Block,
    Heightfield,
    Resolution,
    all_layers,
    as_steps,
    centred_grid,
    resampled,
)
from .painting import Limits, Paint, Share
from .shapes import BUILT_IN, Picture, Shape, read_picture

if TYPE_CHECKING:
    from .landscape import Landscape

_MOST_SNAPPED_TO = 257
"""The most points per side that are offered for vertex snapping."""
_MOST_TRACED = 513
"""The most points per side that indirect light is traced through."""
USUAL_RANGE = (0.0, 100.0)
"""The default heights of black and white, for a height map that does not record them."""
LEAST_SPACING, GREATEST_SPACING = 1e-3, 1e4


class LandscapeState(SurfaceState["Landscape"]):
    component: "Landscape"
    is_ground = True
    followed: Heightfield | None = None

    dependents: ClassVar = {"spacing": ("resolution", "heights", "weights", "fine_weights")}

    def take_heights(self, found: HeightMap, low: float | None, high: float | None) -> None:
        low, high = height_range(low, high, found.range or USUAL_RANGE)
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
        spacing = number_in(self.component.size / (resolution - 1), "The new spacing", LEAST_SPACING, GREATEST_SPACING)
        if is_rescaled := resolution != self.component.resolution:
            self.take_paint(self.paint.resampled(resolution))
            self.component.resolution, self.component.spacing = resolution, spacing
        self.component.heights = centred_grid(Grid(HEIGHTS), as_steps(resampled(heights, resolution)))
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
        radius, hardness = number_in(radius, "radius", 1e-6, 1e12), number_in(hardness, "hardness", 0, 1)
        form = self.brush_shape(shape), finite(angle, "angle")
        return Touch.at(self.heightfield, self.world_matrix, middle, radius, hardness, *form)

    def brush_shape(self, shape: BrushShape | Picture) -> Shape:
        if isinstance(shape, Picture):
            return shape
        if isinstance(shape, str) and not os.path.splitext(shape)[1]:
            return str(ChoiceType(BUILT_IN).check(shape, "shape"))
        if isinstance(shape, (str, os.PathLike)):
            return read_picture(self.file_path(shape))
        strengths = array_of(shape, "shape")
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
        array, side = array_of(values, what), (self.component.resolution - 1) * detail + 1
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

"""From a footprint on a surface, and a height, to a Solid."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np
from imgui_bundle import icons_fontawesome_6 as fa
from pyglm import glm

from greenroom.assets.mesh import Mesh
from greenroom.editor.model import operations
from greenroom.editor.model.placing.transforming import tidied
from greenroom.editor.ui.panels.viewport.debug_draw import frame, matrix_of
from greenroom.editor.ui.panels.viewport.stage import Stage
from greenroom.features.solids.shapes import LARGEST
from greenroom.features.solids.solid import Solid
from greenroom.scene.columns import Floats
from greenroom.scene.component_state import state_of
from greenroom.scene.objects import GameObject
from greenroom.spatial.index import Surface
from greenroom.spatial.rays import AXES, Ray, cross, unit
from greenroom.spatial.triangles import triangles_of

SHAPES = {
    "box": ("Box", fa.ICON_FA_CUBE),
    "ramp": ("Ramp", fa.ICON_FA_ARROW_TREND_UP),
    "prism": ("Prism", fa.ICON_FA_TENT),
    "stairs": ("Stairs", fa.ICON_FA_STAIRS),
    "spiral_stairs": ("Spiral stairs", fa.ICON_FA_HURRICANE),
    "cylinder": ("Cylinder", fa.ICON_FA_DATABASE),
    "sphere": ("Sphere", fa.ICON_FA_CIRCLE),
    "arch": ("Arch", fa.ICON_FA_ARCHWAY),
    "outline": ("Outline", fa.ICON_FA_DRAW_POLYGON),
}
"""Each shape's label and icon."""
_LEAST_UPWARD = 0.5
_INSIDE = 1e-4
_WALL = 1.0
"""The thickest neighbour that a cut goes on through, in metres."""
_PROBES = np.array([(0.5, 0.5), (0.05, 0.5), (0.95, 0.5), (0.5, 0.05), (0.5, 0.95)])


@dataclass(frozen=True, eq=False)
class Plane:
    """A surface to draw on, with the origin of its grid."""

    origin: Floats
    axes: Floats
    """As rows: across, out of the surface, and towards the viewer on a floor or downwards on a wall."""
    solid: Solid | None

    @classmethod
    def of(cls, surface: Surface) -> Plane:
        """On a Solid the grid starts at its corner and turns with it. On a Landscape the plane is level."""
        solid, origin, own = surface.object and surface.object.get(Solid), np.zeros(3), AXES
        normal = AXES[1] if surface.is_ground else unit(surface.normal.round(6))
        if solid:
            matrix = matrix_of(solid.object)
            origin, own = matrix[:, 3] - matrix[:, :3] @ np.array(solid.size) / 2, unit(matrix[:, :3].T)
            faces = unit(np.asarray(np.linalg.pinv(matrix[:, :3]), np.float64))
            if abs(facing := (faces @ normal)[side := np.abs(faces @ normal).argmax()]) > 1 - 1e-9:
                normal = faces[side] * np.sign(facing)
        is_level = abs(normal[1]) > 0.9999
        across = own[np.abs(own[:, 1]) < 0.9][0] if is_level else cross(AXES[1], normal)
        across = unit(across - normal * (across @ normal))
        # The mesh is float32, so the point that was hit is a little off its face.
        origin = origin + normal * round(float((surface.point - origin) @ normal), 5)
        return cls(origin, np.array([across, normal, cross(across, normal)]), solid or None)

    @property
    def is_wall(self) -> bool:
        return bool(abs(self.axes[1, 1]) < _LEAST_UPWARD)

    def point(self, place: Floats, height: float = 0.0) -> Floats:
        """The world points of (..., 2) places on the plane."""
        return np.asarray(self.origin + place @ self.axes[::2] + self.axes[1] * height)

    def place(self, ray: Ray, step: float, reach: float) -> Floats | None:
        """Where a ray meets the plane: on an edge of the Solid's box if one is within reach, else on whole steps."""
        if (point := ray.on_plane(self.origin, self.axes[1])) is None:
            return None
        exact = self.axes[::2] @ (point - self.origin)
        place = (exact / step).round() * step
        if self.solid:
            matrix = matrix_of(self.solid.object)
            half = np.abs(self.axes[::2] @ matrix[:, :3]) @ np.array(self.solid.size) / 2
            middle = self.axes[::2] @ (matrix[:, 3] - self.origin)
            edge = middle + np.where(exact < middle, -half, half)
            place = np.where(np.abs(edge - exact) < min(reach, step), edge, place)
        return place if np.abs(place).max() < LARGEST / 2 else None


@dataclass(eq=False)
class Sketch:
    plane: Plane
    shape: str
    corners: Floats
    """(N, 2) on the plane: the two ends of a drag, or the points of an outline."""
    height: float = 0.0
    """Out of the surface. Into a Solid, it cuts."""

    @property
    def sides(self) -> Floats:
        return np.asarray(np.ptp(self.corners, axis=0))

    @property
    def has_area(self) -> bool:
        return bool(self.sides.min() > _INSIDE)

    @property
    def cuts(self) -> bool:
        return self.height < 0 and self.plane.solid is not None

    def _turn(self) -> Floats:
        """The Solid's axes as rows, in the plane's space."""
        if self.shape == "outline" or (self.shape in ("cylinder", "sphere") and self.plane.is_wall):
            return AXES
        if self.plane.is_wall:
            return np.array([AXES[0], -AXES[2], AXES[1]])
        up, drawn = AXES[1] * np.sign(self.plane.axes[1, 1]), self.corners[-1] - self.corners[0]
        longer = int(self.sides[1] >= self.sides[0])
        if self.shape in ("ramp", "stairs"):
            back = -AXES[longer * 2] * (np.sign(drawn[longer]) or 1)
        else:
            back = AXES[{"prism": longer * 2, "arch": 2 - longer * 2}.get(self.shape, 2)]
        return np.array([cross(up, back), up, back])

    def placed(self) -> tuple[Floats, dict[str, Any]]:
        """The Solid's (3, 4) world matrix, and its fields."""
        turn, middle = self._turn(), self.corners.min(axis=0) + self.sides / 2
        size = np.abs(turn) @ (self.sides[0], min(abs(self.height), LARGEST), self.sides[1])
        values: dict[str, Any] = {"shape": self.shape} if self.shape != "box" else {}
        values["size"] = tidied(size).tolist()
        if self.shape == "outline":
            values["outline"] = tidied(self.corners - middle).tolist()
        if self.cuts:
            values |= {"operation": "subtract"} | ({"thickness": 0} if self.shape == "arch" else {})
        return frame(self.plane.point(middle, self.height / 2), turn @ self.plane.axes), values

    def create(self, parent: GameObject) -> GameObject:
        obj = parent.create(operations.free_name("Opening" if self.cuts else SHAPES[self.shape][0], parent), Solid())
        self.write(obj)
        if (below := self.plane.solid) and below.material and not self.cuts:
            solid = obj.require(Solid)
            solid.material, solid.texture_size, solid.color = below.material, below.texture_size, below.color
        return obj

    def write(self, obj: GameObject) -> None:
        (matrix, values), solid = self.placed(), obj.require(Solid)
        for name, value in values.items():
            setattr(solid, name, value)
        obj.world_matrix = glm.dmat4(*np.vstack([matrix, (0, 0, 0, 1)]).T.ravel().tolist())
        obj.position, obj.rotation = (tidied(np.array(each)).tolist() for each in (obj.position, obj.rotation))


class Gauge:
    """Measures what lies behind a footprint. It keeps each Solid as it was before the cut."""

    def __init__(self, stage: Stage, solid: Solid) -> None:
        flags, self._solid = stage.row_flags, solid
        self._pieces = (pieces := stage.shapes.pieces()).only(~(flags.hidden | flags.locked)[pieces.rows])
        self._owners = list(stage.document.graph.transforms.owners)
        self._meshes: dict[Solid, Mesh | None] = {}

    def through(self, sketch: Sketch) -> tuple[float, list[Solid]]:
        """The depth that goes right through, or 0 if the footprint is off the Solid, and the Solids on the way.

        The way goes on through walls and floors that touch, such as the next room's.
        """
        places, plane = sketch.corners.min(axis=0) + _PROBES * sketch.sides, sketch.plane
        depths = [each for place in places if (each := self._way_out(self._solid, plane, place, 0))]
        # A much longer way is along the floor or the next wall, which should stay.
        depth, solids = max((each for each in depths if each < min(depths) * 3), default=0.0), [self._solid]
        starts = [0.0, depth] if depth else []
        for start in starts:
            point, boxes = plane.point(places[0], -start - _INSIDE), self._pieces.boxes
            for row in self._pieces.rows[((boxes[:, 0] < point) & (point < boxes[:, 1])).all(axis=1)].tolist():
                other = (obj := self._owners[row]) and obj.get(Solid)
                if (
                    other
                    and other not in solids
                    and 0 < (way := self._way_out(other, plane, places[0], start)) <= _WALL
                ):
                    solids.append(other)
                    starts.append(start + way)
        return max(starts, default=0.0), solids

    def keep_floor(self, sketch: Sketch, depth: float) -> None:
        """Start a doorway at the floor behind the wall. Lower, it would be a trench that adds no headroom."""
        plane, top = sketch.plane, sketch.corners.min(axis=0) + sketch.sides * (0.5, 0)
        if plane.axes[2, 1] > -0.9999 or sketch.shape not in ("box", "arch") or not depth:
            return
        ray = Ray(plane.point(top, -depth - 10 * _INSIDE), plane.axes[2]).into(matrix_of(self._solid.object))
        mesh = self._meshes[self._solid]
        hit = triangles_of(mesh).raycast(ray.origin, ray.direction) if ray and mesh else None
        if ray and hit and hit[1] @ ray.direction < 0 and 0 < sketch.sides[1] - hit[0] <= _WALL and hit[0] > _INSIDE:
            sketch.corners[:, 1] = np.minimum(sketch.corners[:, 1], top[1] + round(hit[0], 5))

    def _way_out(self, solid: Solid, plane: Plane, place: Floats, start: float) -> float:
        """How much further the Solid goes on from this depth, or 0 if it is not there."""
        if solid not in self._meshes:
            self._meshes[solid] = state_of(solid).mesh
        ray = Ray(plane.point(place, -start - _INSIDE), -plane.axes[1]).into(matrix_of(solid.object))
        hit = triangles_of(mesh).raycast(ray.origin, ray.direction) if ray and (mesh := self._meshes[solid]) else None
        return round(hit[0] + _INSIDE, 5) if ray and hit and hit[1] @ ray.direction > 0 else 0.0

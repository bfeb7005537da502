"""Layout commands. Each is one undo step and skips locked objects."""

import numpy as np

from greenroom.core.errors import InvalidValueError
from greenroom.scene import edits, tree
from greenroom.scene.columns import Floats
from greenroom.scene.internal import components_of
from greenroom.spatial.bounds import around
from greenroom.spatial.index import Pieces, SpatialIndex, Surface
from greenroom.spatial.rays import AXES, Ray

from .. import operations
from ..document import Document
from .arrays import Block, Circle, make_array
from .pivots import move_pivots
from .row_flags import Mask, RowFlags
from .shapes import boxes_of
from .transforming import Transforming, tidied

MOST_DROPPED = 5_000
"""The limit on new objects, children included."""
_FEET = np.array([(0.5, 0.5), (0.02, 0.02), (0.02, 0.98), (0.98, 0.02), (0.98, 0.98)])
"""Where rays are cast down to find the floor, as fractions of the box's width and depth."""


def resting_point(box: Floats, origin: Floats, normal: Floats) -> Floats:
    """The point of a box, in line with its object's origin, that touches a surface facing `normal`."""
    axis, point = int(np.argmax(np.abs(normal) * (1, 1.5, 1))), origin.copy()
    point[axis] = box[int(normal[axis] < 0), axis]
    return point


class Arranging:
    def __init__(self, document: Document, row_flags: RowFlags, shapes: SpatialIndex) -> None:
        self._document, self._row_flags, self._shapes = document, row_flags, shapes
        row_flags.refresh()
        self._objects = row_flags.movable

    def _move(self, label: str, offsets: Floats) -> None:
        with self._document.history.step(label):
            Transforming(self._objects).move(offsets)

    def _rest(self, label: str, offsets: Floats, axes: tuple[bool, bool, bool] = (True, True, True)) -> None:
        """Move, ending on whole micrometres along `axes`. Meshes are float32, and would leave heights like -4e-09."""
        origins = Transforming(self._objects).origins
        self._move(label, np.where(axes, (origins + offsets).round(6) - origins, offsets))

    def align(self, axis: int, share: float) -> None:
        """Align the minimum (0), centre (0.5) or maximum (1) of each box with that of the last selected object."""
        edges = boxes_of(self._shapes, self._objects, fitted=True)[:, :, axis] @ (1 - share, share)
        active = self._document.selection.objects[-1:]
        goal = boxes_of(self._shapes, active, fitted=True)[0, :, axis] @ (1 - share, share)
        self._move("Align", np.outer(goal - edges, AXES[axis]))

    def distribute(self, axis: int, *, gaps: bool) -> None:
        """Space the centres, or the gaps, evenly between the two outermost objects."""
        spans = boxes_of(self._shapes, self._objects, fitted=True)[:, :, axis]
        order = np.argsort(spans.mean(axis=1), kind="stable")
        centres, sizes = spans.mean(axis=1)[order], (spans[:, 1] - spans[:, 0])[order] * gaps
        packed = np.cumsum(sizes) - sizes / 2 - sizes[0] / 2
        offsets = np.zeros((len(order), 3))
        offsets[order, axis] = packed + np.linspace(centres[0], centres[-1] - packed[-1], len(order)) - centres
        self._move("Distribute", offsets)

    def snap_to_grid(self, step: float) -> None:
        origins = Transforming(self._objects).origins
        self._move("Snap to grid", (origins / step).round() * step - origins)

    def centre_pivots(self, height: float) -> None:
        """Put each origin in the middle of its object's box, at its base (0) or halfway up (0.5)."""
        boxes = boxes_of(self._shapes, self._objects, fitted=True)
        goals = boxes[:, 0] + (boxes[:, 1] - boxes[:, 0]) * (0.5, height, 0.5)
        offsets = goals - Transforming(self._objects).origins
        with self._document.history.step("Move pivot"):
            # Meshes are float32, so the middle of a centred one is a hair off its origin.
            move_pivots(self._document, self._objects, np.where(np.abs(offsets) < 1e-6, 0.0, offsets))

    def drop_to_floor(self) -> None:
        """Drop each object onto the highest surface below its centre, other dropped objects included, or the grid."""
        if len(self._objects) > MOST_DROPPED:
            raise InvalidValueError(f"At most {MOST_DROPPED:,} objects can be dropped at once. Select fewer.")
        boxes = boxes_of(self._shapes, self._objects, fitted=True)
        still = self._shapes.pieces(~(self._row_flags.selected | self._row_flags.hidden))
        offsets, landed = np.zeros((len(boxes), 3)), np.zeros(len(boxes), np.bool_)
        for index in np.argsort(boxes[:, 0, 1], kind="stable").tolist():
            box = boxes[index]
            floors = self._floors_under(box, still) + boxes[landed & _over(boxes, box, 1e-9), 1, 1].tolist()
            offsets[index, 1] = max(floors, default=0.0) - box[0, 1]
            boxes[index], landed[index] = box + offsets[index], True
        self._rest("Drop to floor", offsets, (False, True, False))

    def lift_out_of_floor(self, boxes: Floats) -> None:
        """Raise newly placed objects that reach into the surface below their centre, or through the grid."""
        self._objects = self._document.selection.tops
        still = self._shapes.pieces(~(self._row_flags.selected | self._row_flags.hidden))
        floors = [max(self._floors_under(box, still), default=0.0 if box[1, 1] > 0 else -np.inf) for box in boxes]
        self._rest("Place", np.outer((floors - boxes[:, 0, 1]).clip(0), AXES[1]))

    def _floors_under(self, box: Floats, pieces: Pieces) -> list[float]:
        shapes, hidden, near = self._shapes, self._row_flags.hidden, pieces.only(_over(pieces.boxes, box, -1e-9))
        if not len(near.rows):
            return []
        starts = [box[0] + (box[1] - box[0]) * (x, 0.5, z) + (0, 1e-9, 0) for x, z in _FEET]
        middle, *others = (shapes.cast(Ray(start, -AXES[1]), hidden, near) for start in starts)
        middle = middle or shapes.cast(Ray(starts[0], AXES[1]), hidden, near.only(shapes.grounds(near)))
        found = [middle, *(each for each in others if each and not (each.is_ground and middle))]
        return [float(surface.point[1]) for surface in found if surface]

    def set_down(self, surface: Surface, sideways: Floats, boxes: Floats) -> None:
        """Rest newly placed objects on a surface, in a row that starts at its point and runs along a world axis."""
        # Not `movable`: new objects may already be hidden or locked, through the root or by isolation.
        placed = self._objects = self._document.selection.tops
        moving = Transforming(placed)
        feet = np.array([resting_point(*each, surface.normal) for each in zip(boxes, moving.origins, strict=True)])
        spans = np.sort((boxes - moving.origins[:, None]) @ sideways, axis=1)
        shifts = np.cumsum([0, *(spans[:-1, 1] - spans[1:, 0])])
        self._rest("Place", surface.point - feet + np.outer(shifts, sideways))

    def duplicate_in_array(self, pattern: Block | Circle) -> None:
        document, originals = self._document, operations.selected_subtrees(self._document)
        with document.history.step("Duplicate in an array"):
            copies = make_array(originals, pattern)
        if copies:
            document.selection.set([*originals, *copies])

    def group(self) -> None:
        """Put the selection under a new object, placed at the bottom centre of its bounds."""
        document, members = self._document, operations.selected_subtrees(self._document)
        first = members[0]
        for member in members:
            while first.parent is not None and not tree.is_within(member, first.parent):
                first = first.parent
        parent, box = first.parent or first, around(boxes_of(self._shapes, members))
        with document.history.step("Group"):
            group = parent.create(operations.free_name("Group", parent))
            group.world_position = tidied(resting_point(box, box.mean(axis=0), AXES[1])).tolist()
            edits.move(group, parent, first, keep_world=False)
            operations.reparent(document, members, group)
        document.selection.set([group])

    def ungroup(self) -> None:
        """Move each selected object's children to its parent, then delete it if it has no components."""
        document, freed = self._document, []
        with document.history.step("Ungroup"):
            for holder in operations.selected_subtrees(document):
                if holder.parent is not None and (children := tree.children(holder)):
                    operations.reparent(document, children, holder.parent, holder)
                    freed += children
                    if not components_of(holder):
                        holder.destroy()
        document.selection.set(freed or document.selection.objects)


def _over(boxes: Floats, box: Floats, least: float) -> Mask:
    """Which of `boxes` overlap `box` by more than `least` metres in both X and Z."""
    shared = np.minimum(boxes[:, 1, ::2], box[1, ::2]) - np.maximum(boxes[:, 0, ::2], box[0, ::2])
    return (shared[:, 0] > least) & (shared[:, 1] > least)

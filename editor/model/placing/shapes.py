"""World bounding boxes of objects, descendants included."""

from collections.abc import Sequence

import numpy as np

from greenroom.scene.columns import Floats
from greenroom.scene.objects import GameObject
from greenroom.spatial.bounds import around, merged
from greenroom.spatial.index import SpatialIndex
from greenroom.spatial.rays import unit

from .row_flags import labels_below, rows_of

_MOST_FITTED = 5000
"""The most rotated shapes whose boxes one call fits to their vertices. Beyond that, box corners are used."""


def box_to_frame(index: SpatialIndex, tops: Sequence[GameObject]) -> Floats:
    """The box around subtrees. One with parallax is taken where it will be once the camera has come to it."""
    index.graph.transforms.propagate()
    pieces = index.pieces(labels_below(index.graph, rows_of(tops)) > 0)
    framed = index.to_frame(pieces)
    return around(boxes_of(index, tops) if framed is pieces else framed.boxes)


def boxes_of(index: SpatialIndex, tops: Sequence[GameObject], *, fitted: bool = False) -> Floats:
    """The (N, 2, 3) bounds of each subtree. One with no geometry gets a point at its origin."""
    index.graph.transforms.propagate()
    rows, world = rows_of(tops), index.graph.transforms.columns.world
    labels = labels_below(index.graph, rows)
    pieces = index.pieces(labels > 0)
    if fitted:
        turned = np.flatnonzero((np.abs(unit(world[pieces.rows, :, :3])).max(axis=2) < 1 - 1e-12).any(axis=1))
        for at in turned.tolist() if len(turned) <= _MOST_FITTED else ():
            if len(points := index.vertices(pieces, at)):
                pieces.boxes[at] = points.min(axis=0), points.max(axis=0)
    boxes = merged(pieces.boxes, labels[pieces.rows] - 1, len(rows))
    empty = np.isinf(boxes[:, 0, 0])
    boxes[empty] = world[rows[empty], None, :, 3]
    return boxes

"""Shape casts: how far a sphere, a box or a capsule can move before it meets a collider."""

from collections.abc import Iterator
from itertools import pairwise
from math import ceil, inf

import numpy as np

from greenroom.scene.columns import Floats
from greenroom.spatial.bvh import Indices

from .convex import AXES, EXTENT, GAP, NORMAL, RADIUS, STILL, TIME, TINY
from .shapes import SKIN, boxes_around
from .space import Space
from .surfaces import meet_pieces

CLEARANCE = 1e-7
"""The shape is this much smaller on each side, so that it slides along what it is flush with, over any seam."""
_STRETCHES = 64
_SLICES = 16
_TOUCHING = 1e-6


def swept_box(shape: Floats, start: Floats, end: Floats) -> Floats:
    """The (1, 6) box around a shape as its offset goes from `start` to `end`."""
    return np.asarray(boxes_around(shape) + np.concatenate([np.minimum(start, end), np.maximum(start, end)]))


def first_hit(
    space: Space, shape: Floats, way: Floats, length: float, proxies: Indices
) -> tuple[int, float, Floats, Floats] | None:
    """The proxy, distance, point and normal of the first hit along a unit vector. A tie goes to the earlier proxy."""
    enters, leaves = _spans(shape, way, length, space.boxes[proxies])
    order = np.argsort(enters, kind="stable")
    best: tuple[float, int, Floats, Floats] | None = None
    for at in order[(enters <= leaves)[order]].tolist():
        if best and enters[at] > best[0]:
            break
        for start, end, pieces in _obstacles(space, int(proxies[at]), shape, way, enters[at], leaves[at]):
            if best and start > best[0]:
                break
            # The path starts at the origin, so that what the shape starts in is passed wherever it is found.
            met = meet_pieces(shape, pieces, space.hulls.numbers, np.concatenate([np.zeros(3), way * end]))
            met[met[:, GAP] < -TINY, TIME] = inf
            first = met[:, TIME].argmin()
            if (time := met[first, TIME]) <= 1 and (not best or (time * end, at) < best[:2]):
                best = float(time * end), at, met[first, NORMAL:], pieces[first : first + 1]
    if best is None:
        return None
    distance, at, normal, piece = best
    arrived = shape.copy()
    arrived[0, :AXES] += way * distance
    return int(proxies[at]), distance, _contact(arrived, piece, normal, space.hulls.numbers), normal


def _spans(shape: Floats, way: Floats, length: float, boxes: Floats) -> tuple[Floats, Floats]:
    """The distances between which the shape's box overlaps each box."""
    own = boxes_around(shape)[0]
    with np.errstate(all="ignore"):
        one, other = (boxes[:, :3] - own[3:]) / way, (boxes[:, 3:] - own[:3]) / way
    enters, leaves = np.fmin(one, other).max(axis=1), np.fmax(one, other).min(axis=1)
    return np.maximum(enters, 0), np.minimum(leaves, length)


def _obstacles(
    space: Space, proxy: int, shape: Floats, way: Floats, enters: float, leaves: float
) -> Iterator[tuple[float, float, Floats]]:
    """A collider's convex shapes in batches, the nearest first, each with the stretch of the path that it is for."""
    if not space.pieced[proxy]:
        yield enters, leaves, space.shapes[proxy : proxy + 1]
        return
    count = min(ceil((leaves - enters) / max(8 * shape[0, EXTENT:].max(), SKIN)), _STRETCHES)
    ends = np.linspace(enters, leaves, max(count, 1) + 1).tolist()
    for start, end in pairwise(ends):
        for pieces in space.placed(proxy).within(swept_box(shape, way * start, way * end)[0]):
            yield start, end, pieces


def _contact(shape: Floats, piece: Floats, normal: Floats, hulls: Floats) -> Floats:
    """A point where two touching shapes meet: near the middle of the patch, if a side or an edge lies flat."""
    axes = shape[0, AXES:RADIUS].reshape(3, 3)
    leans = axes @ normal
    lies_flat = np.abs(leans) <= _TOUCHING
    feature = shape[0].copy()
    feature[:AXES] -= (np.sign(leans) * ~lies_flat) @ axes + normal * feature[RADIUS]
    feature[AXES:RADIUS], feature[RADIUS] = (axes * lies_flat[:, None]).ravel(), 0.0
    # Cut the corner, edge or side that faces the piece into slices, and keep one that touches.
    shares = np.linspace(-1, 1, 2 * _SLICES + 1)[1::2, None]
    for at in range(AXES, RADIUS, 3):
        while np.abs(half := feature[at : at + 3]).max() > _TOUCHING:
            slices = np.tile(feature, (_SLICES, 1))
            slices[:, :AXES] += shares * half
            slices[:, at : at + 3] /= _SLICES
            gaps = meet_pieces(piece, slices, hulls, STILL, inf)[:, GAP]
            touching = np.flatnonzero(gaps <= gaps.min() + _TOUCHING)
            if len(touching) > 2 and touching[-1] - touching[0] < len(touching):
                feature[:AXES], feature[at : at + 3] = slices[touching, :AXES].mean(axis=0), 0.0
            else:
                feature = slices[touching[len(touching) // 2]]
    return np.asarray(feature[:AXES])

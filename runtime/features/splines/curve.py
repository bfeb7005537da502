"""A chain of cubic Bézier segments, measured by arc length. A parameter is a segment's index plus t."""

from collections.abc import Callable
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from greenroom.scene.columns import Floats
from greenroom.spatial.rays import unit

from .points import Points, position_of, tangents_of

Indices = NDArray[np.intp]
_SPANS = 16
"""The intervals into which the table of distances divides a segment."""
_NODES, _WEIGHTS = np.polynomial.legendre.leggauss(6)
_TO_POWERS = np.array([[1.0, 0, 0, 0], [-3, 3, 0, 0], [3, -6, 3, 0], [-1, 3, -3, 1]])
_DRAPE_STEP = 0.5
_MOST_DRAPED = 20_000
"""A longer curve is draped in longer steps."""


def norms(vectors: Floats) -> Floats:
    return np.asarray(np.sqrt((vectors * vectors).sum(axis=-1)))


def handles_of(points: Points, closed: bool) -> tuple[Floats, Floats, Floats]:
    """Each point's position, tangent in and tangent out, with the automatic ones worked out."""
    places = np.array([position_of(each) for each in points]).reshape(-1, 3)
    ahead, behind = np.roll(places, -1, axis=0) - places, places - np.roll(places, 1, axis=0)
    if not closed:
        ahead[-1:], behind[:1] = 0, 0
    # Each handle is a third of its own chord, so a short segment beside a long one does not overshoot.
    way = unit(unit(ahead) + unit(behind))
    before, after = -way * norms(behind)[:, None] / 3, way * norms(ahead)[:, None] / 3
    for index, point in enumerate(points):
        if tangents := tangents_of(point):
            before[index], after[index] = tangents
    if not closed and len(points) > 2:
        # A free end has no curvature: it aims at its neighbour's handle.
        if not tangents_of(points[0]):
            after[0] = (ahead[0] + before[1]) / 2
        if not tangents_of(points[-1]):
            before[-1] = (after[-2] - behind[-1]) / 2
    return places, before, after


def divided(counts: Indices) -> Floats:
    """The parameters that cut each segment into that many equal parts, with both ends of the chain."""
    segments = np.repeat(np.arange(len(counts)), counts)
    steps = np.arange(len(segments)) - (np.cumsum(counts) - counts)[segments]
    return np.append(segments + steps / counts[segments], len(counts))


class Curve:
    def __init__(self, controls: Floats, closed: bool, knots: Indices | None = None, spans: int = _SPANS) -> None:
        self.controls, self.closed, self._spans = controls, closed, spans
        self.knots = np.arange(len(controls) + 1) if knots is None else knots
        """The parameters of the spline's own points. A closed curve has its first at the end too."""
        self._powers = _TO_POWERS @ (controls - controls[:, :1])

    @classmethod
    def through(cls, points: Points, closed: bool) -> "Curve":
        """The curve through at least one point."""
        closed = closed and len(points) > 1
        places, before, after = handles_of(points if len(points) > 1 else (position_of(points[0]),) * 2, closed)
        controls = np.stack([places, places + after, np.roll(places + before, -1, 0), np.roll(places, -1, 0)], axis=1)
        # Between two corners the speed would fall to zero at each end. Thirds give the same line at an even speed.
        straight = ~(after.any(axis=1) | np.roll(before, -1, 0).any(axis=1))
        controls[straight] = np.linspace(controls[straight, 0], controls[straight, 3], 4, axis=1)
        return cls(controls if closed else controls[:-1], closed)

    def transformed(self, matrix: Floats) -> "Curve":
        return Curve(self.controls @ matrix[:, :3].T + matrix[:, 3], self.closed, self.knots, self._spans)

    def draped(self, drop: Callable[[Floats], Floats]) -> "Curve":
        """The same curve from above, in short segments whose ends have been moved by `drop`."""
        lengths = np.diff(self._table[:: self._spans])
        counts = np.maximum(np.ceil(lengths / max(_DRAPE_STEP, self.length / _MOST_DRAPED)), 1).astype(np.intp)
        cuts = divided(counts)
        segments, ends = cuts[:-1].astype(np.intp), self.points(cuts)
        thirds = np.diff(cuts)[:, None] / 3
        leaving, arriving = (self._velocities(segments, each - segments) * thirds for each in (cuts[:-1], cuts[1:]))
        controls = np.stack([ends[:-1], ends[:-1] + leaving, ends[1:] - arriving, ends[1:]], axis=1)
        # Bend each segment as little as possible: its handles rise in proportion to how far along they are.
        along = np.cumsum(np.pad(norms(np.diff(controls[..., ::2], axis=1)), ((0, 0), (1, 0))), axis=1)
        shares = np.where(along[:, 3:] > 0, along / np.maximum(along[:, 3:], 1e-300), np.linspace(0, 1, 4))
        controls[..., 1] = ends[:-1, 1:2] + np.diff(ends[:, 1])[:, None] * shares
        moves = drop(ends) - ends
        controls += moves[:-1, None] + np.diff(moves, axis=0)[:, None] * shares[..., None]
        return Curve(controls, self.closed, np.append(0, np.cumsum(counts)), 2)

    def _split(self, parameters: Floats) -> tuple[Indices, Floats]:
        segments = np.minimum(parameters.astype(np.intp), len(self.controls) - 1)
        return segments, parameters - segments

    def points(self, parameters: Floats) -> Floats:
        segments, t = self._split(parameters)
        powers, t = self._powers[segments], t[:, None]
        return np.asarray(self.controls[segments, 0] + t * (powers[:, 1] + t * (powers[:, 2] + t * powers[:, 3])))

    def _velocities(self, segments: Indices, t: Floats) -> Floats:
        powers, t = self._powers[segments], t[..., None]
        return np.asarray(powers[..., 1, :] + t * (2 * powers[..., 2, :] + 3 * t * powers[..., 3, :]))

    def directions(self, parameters: Floats, *, arriving: bool = False) -> Floats:
        """Unit tangents. At a corner, the one that leaves it, or else the one `arriving`."""
        segments = np.maximum(np.ceil(parameters) - 1, 0).astype(np.intp) if arriving else self._split(parameters)[0]
        # A handle of no length has no direction at the very end, so look just inside.
        return unit(self._velocities(segments, (parameters - segments).clip(1e-7, 1 - 1e-7)))

    def _lengths(self, segments: Indices, start: Floats, stop: Floats) -> Floats:
        """Arc lengths within segments, by Gauss-Legendre quadrature."""
        half = (stop - start) / 2
        t = (start + half)[:, None] + half[:, None] * _NODES
        return np.asarray((norms(self._velocities(segments[:, None], t)) * _WEIGHTS).sum(axis=1) * half)

    @cached_property
    def _table(self) -> Floats:
        segments, t = self._split(np.arange(len(self.controls) * self._spans) / self._spans)
        return np.append(0.0, np.cumsum(self._lengths(segments, t, t + 1 / self._spans)))

    @property
    def length(self) -> float:
        return float(self._table[-1])

    def distances(self, parameters: Floats) -> Floats:
        spans = np.minimum((parameters * self._spans).astype(np.intp), len(self._table) - 2)
        segments, start = self._split(spans / self._spans)
        return np.asarray(self._table[spans] + self._lengths(segments, start, parameters - segments))

    def parameters(self, distances: Floats) -> Floats:
        """The inverse of `distances`, by Newton's method. Distances wrap on a closed curve, and stop at the ends."""
        table, length = self._table, self.length
        distances = distances % length if self.closed and length else distances.clip(0, length)
        last = max(int(np.searchsorted(table, length)) - 1, 0)
        spans = np.minimum(np.searchsorted(table, distances, "right") - 1, last)
        segments, start = self._split(spans / self._spans)
        wanted, width = distances - table[spans], 1 / self._spans
        t = start + width * wanted / np.maximum(table[spans + 1] - table[spans], 1e-300)
        for _ in range(20):
            errors = self._lengths(segments, start, t) - wanted
            if np.abs(errors).max(initial=0) <= 1e-12 * length:
                break
            t = (t - errors / np.maximum(norms(self._velocities(segments, t)), 1e-9)).clip(start, start + width)
        return np.asarray(segments + t)

    @cached_property
    def _samples(self) -> tuple[Floats, Floats]:
        parameters = np.arange(len(self._table)) / self._spans
        return parameters, self.points(parameters)

    def nearest(self, point: Floats) -> float:
        """The parameter of the nearest point. Every interval that could hold it is narrowed down."""
        parameters, samples = self._samples
        gaps = norms(samples - point)
        bounds = (gaps[:-1] + gaps[1:] - np.diff(self._table)) / 2
        best, width = parameters[:-1][bounds <= gaps.min() * (1 + 1e-9) + 1e-9] + 0.5 / self._spans, 0.5 / self._spans
        for _ in range(6):
            tried = (best[:, None] + np.linspace(-width, width, 33)).clip(0, len(self.controls))
            gaps = norms(self.points(tried.ravel()) - point).reshape(tried.shape)
            best, width = tried[np.arange(len(best)), gaps.argmin(axis=1)], width / 16
        return float(best[gaps.min(axis=1).argmin()])

    def flattened(self, degrees: float = 5.0) -> Floats:
        """The parameters of a polyline that turns by about that much at a time."""
        first, middle, last = np.moveaxis(unit(np.diff(self.controls, axis=1)), 1, 0)
        # A leg of no length takes its neighbour's direction.
        middle = np.where(middle.any(axis=1, keepdims=True), middle, first)
        cosines = [np.where(each.any(axis=1), (each * middle).sum(axis=1), 1) for each in (first, last)]
        turns = np.degrees(np.arccos(np.clip(cosines, -1, 1)).sum(axis=0))
        return divided(np.maximum(np.ceil(turns / degrees), 1).astype(np.intp))

"""Writes animation keyframes to a GLB file."""

import numpy as np
from numpy.typing import NDArray

from ..clip import Track
from ..posing import unit_vectors
from . import schema
from .packing import Glb

_INTERPOLATIONS = {ours: theirs for theirs, ours in schema.INTERPOLATIONS.items()}


def _rising(times: NDArray[np.float64]) -> NDArray[np.float32]:
    """Make times non-negative and strictly increasing as float32. Viewed as integers, adjacent floats differ by 1."""
    bits, steps = (times.clip(0) + 0.0).astype(np.float32).view(np.int32), np.arange(len(times), dtype=np.int32)
    return np.asarray(np.maximum.accumulate(bits - steps) + steps, np.int32).view(np.float32)


class KeyWriter:
    """Writes each track once, so that all instances of a model share its accessors."""

    def __init__(self, glb: Glb) -> None:
        self._glb = glb
        self._times: dict[bytes, int] = {}
        self._tracks: dict[Track, schema.Keys] = {}

    def keys(self, track: Track) -> schema.Keys:
        if track not in self._tracks:
            self._tracks[track] = self._written(track)
        return self._tracks[track]

    def _written(self, track: Track) -> schema.Keys:
        times, values, interpolation = _rising(track.times), track.values.astype(np.float32), track.interpolation
        if interpolation == "cubic" and len(times) == 1:
            values, interpolation = values[:, 1], "step"
        if track.path == "rotation":
            turns = values[:, 1] if interpolation == "cubic" else values
            turns[:] = unit_vectors(turns, (0, 0, 0, 1))
        if times.tobytes() not in self._times:
            self._times[times.tobytes()] = self._glb.accessor(times, bounded=True)
        return schema.Keys(
            input=self._times[times.tobytes()],
            output=self._glb.accessor(values.reshape(-1, 1 if track.path == "weights" else values.shape[-1])),
            interpolation=_INTERPOLATIONS[interpolation],
        )

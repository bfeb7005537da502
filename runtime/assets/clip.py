"""Animation clips and their keyframe tracks."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import NDArray


@dataclass(frozen=True, eq=False)
class Track:
    """The keyframes of one property of one node."""

    node: int
    """An index into the `targets` of the model's Animator3D, so that renaming a node breaks nothing."""
    path: Literal["position", "rotation", "scale", "weights"]
    times: NDArray[np.float64]
    """In seconds, ascending."""
    values: NDArray[np.float64]
    """(keys, width); for cubic keys (keys, 3, width) as in-tangent, value, out-tangent. Rotations are x, y, z, w."""
    interpolation: Literal["step", "linear", "cubic"] = "linear"


@dataclass(frozen=True, eq=False)
class Clip:
    name: str
    """Unique within its model."""
    tracks: tuple[Track, ...]

    @property
    def duration(self) -> float:
        return max((float(track.times[-1]) for track in self.tracks if len(track.times)), default=0.0)

"""All the clips of one model, packed for the sampling kernel."""

from typing import Any

import numpy as np

from greenroom.assets.clip import Clip
from greenroom.core.constant import Constant

from .sampling import CUBIC, LINEAR, POSITION, ROTATION, SCALE, STEP, WEIGHT

_PATHS = {"position": POSITION, "rotation": ROTATION, "scale": SCALE, "weights": WEIGHT}
_INTERPOLATIONS = {"step": STEP, "linear": LINEAR, "cubic": CUBIC}


class Keys(Constant):
    """A model's keyframes, by channel. A channel is a node's position, rotation or scale, or one morph weight."""

    def __init__(self, clips: tuple[Clip, ...]) -> None:
        self.source: tuple[Clip, ...] | None = clips
        """None once unpickled, until the model has been read in this process."""
        self.durations = {clip.name: clip.duration for clip in clips}
        found: dict[tuple[int, int, int], dict[int, tuple[int, ...]]] = {}
        times, values = [np.zeros(0)], [np.zeros(0)]
        first_key = first_value = 0
        for index, clip in enumerate(clips):
            for track in clip.tracks:
                if not (count := len(track.times)):
                    continue
                path, width, kind = _PATHS[track.path], track.values.shape[-1], _INTERPOLATIONS[track.interpolation]
                for part in range(width if path == WEIGHT else 1):
                    tracks = found.setdefault((track.node, path, part), {})
                    tracks[index] = first_key, count, first_value + part, width, kind
                times.append(track.times)
                values.append(track.values.reshape(-1))
                first_key, first_value = first_key + count, first_value + track.values.size
        channels = sorted(found)
        self.times = np.concatenate(times, dtype=np.float64)
        self.values = np.concatenate(values, dtype=np.float64)
        self.nodes = sorted({node for node, _, _ in channels})
        """The indices into an animator's `targets` that any clip animates."""
        place = {node: index for index, node in enumerate(self.nodes)}
        self.channels = np.array([(place[node], path) for node, path, _ in channels], np.int32).reshape(-1, 2)
        """For each channel: its index in `nodes`, and its path."""
        self.tracks = np.zeros((len(clips), len(channels), 5), np.int64)
        """By clip and channel: first key, count of keys (0 for no track), first value, width and interpolation."""
        self.morphs: dict[int, list[int]] = {}
        """The weight channels of each morphed node, in order, keyed by its index in `nodes`."""
        for number, channel in enumerate(channels):
            for index, row in found[channel].items():
                self.tracks[index, number] = row
            if channel[1] == WEIGHT:
                self.morphs.setdefault(place[channel[0]], []).append(number)

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"source": None}

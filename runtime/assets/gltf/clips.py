"""Reads glTF animations as Clips."""

from unicodedata import normalize

import numpy as np
from numpy.typing import NDArray

from greenroom.core.errors import FormatError
from greenroom.scene.names import unique_name

from ..clip import Clip, Track
from . import schema
from .accessors import Accessors
from .container import item
from .nodes import Nodes

_TYPES = {"translation": "VEC3", "rotation": "VEC4", "scale": "VEC3", "weights": "SCALAR"}


def read_clips(gltf: schema.Gltf, accessors: Accessors, nodes: Nodes) -> tuple[tuple[Clip, ...], tuple[int, ...]]:
    """The clips, and the animated nodes, which `Track.node` indexes."""
    clips: dict[str, Clip] = {}
    counters: dict[str, int] = {}
    targets: dict[int, int] = {}
    for animation in gltf.animations:
        name = unique_name(normalize("NFC", animation.name or "Clip"), clips, counters)
        tracks: dict[tuple[int, str], Track] = {}
        for channel in animation.channels:
            index, path = channel.target.node, channel.target.path
            if index is None or index not in nodes.places or path not in _TYPES:
                continue
            moved = nodes.drawers.get(index, ()) if path == "weights" else [nodes.places[index]]
            width = len(nodes.all[moved[0]].weights) if moved and path == "weights" else schema.WIDTHS[_TYPES[path]]
            if not (moved and width):
                continue
            try:
                keys = item(animation.samplers, channel.sampler, "animation sampler")
                times, values = _keys(keys, _TYPES[path], width, accessors)
            except FormatError as error:
                raise FormatError(f"Clip {name!r}: {error}") from None
            kind, interpolation = schema.PATHS[path], schema.INTERPOLATIONS[keys.interpolation]
            accessors.spend(len(moved) * 100)
            for place in moved if len(times) else ():
                tracks[place, path] = Track(targets.setdefault(place, len(targets)), kind, times, values, interpolation)
        clips[name] = Clip(name, tuple(tracks.values()))
    return tuple(clips.values()), tuple(targets)


def _keys(
    keys: schema.Keys, kind: str, width: int, accessors: Accessors
) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    times, values = accessors.finite(keys.input, "SCALAR")[:, 0], accessors.finite(keys.output, kind)
    shape = (len(times), 3, width) if keys.interpolation == "CUBICSPLINE" else (len(times), width)
    if values.size != np.prod(shape):
        raise FormatError(f"{len(times):,} keys need {np.prod(shape):,} numbers, and there are {values.size:,}.")
    values = values.reshape(shape)
    if (np.diff(times) < 0).any():
        order = np.argsort(times, kind="stable")
        times, values = times[order], values[order]
    return times, values

"""Sound files in the Assets panel and the viewport."""

from __future__ import annotations

import os
from collections.abc import Callable
from functools import partial
from itertools import islice
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray
from pyglm import glm

from greenroom.editor.model import operations
from greenroom.features.sound.files import decoded, load_sound, read_sound
from greenroom.features.sound.sound import Sound

from .listening import Listening

if TYPE_CHECKING:
    from greenroom.editor.ui.editor import Editor

_INK, _GROUND = (110, 205, 190, 255), (110, 205, 190, 26)
_MOST_CHUNKS = 3000
"""A thumbnail shows about the first four minutes."""
_BAR, _GAP = 3, 1


def waveform(path: str, side: int) -> NDArray[np.uint8]:
    """A square picture of a file's peaks over time."""
    file, bars = read_sound(path), side // (_BAR + _GAP)
    stride = min(max(file.frames // (bars * 8), 1), 1024)
    chunks = (np.abs(chunk).max(axis=1) for chunk in islice(decoded(file), _MOST_CHUNKS))
    peaks = np.concatenate([np.maximum.reduceat(each, np.arange(0, len(each), stride)) for each in chunks])
    peaks = np.maximum.reduceat(peaks, np.arange(bars) * len(peaks) // bars)
    heights = np.maximum(peaks / max(peaks.max(), 0.05) * side * 0.4, 1)
    columns = np.arange(side)
    reach = heights[np.minimum(columns // (_BAR + _GAP), bars - 1)] * (columns % (_BAR + _GAP) >= _GAP)
    # Filtering wraps one edge round to the other.
    reach[-1] = 0
    is_ink = np.abs(np.arange(side) + 0.5 - side / 2)[:, None] < reach
    return np.where(is_ink[..., None], _INK, _GROUND).astype(np.uint8)


def actions_for(editor: Editor, path: str) -> dict[str, Callable[[], object]]:
    listening = editor.service(Listening)
    return {"Listen" if listening.progress(path) is None else "Stop listening": partial(listening.audition, path)}


def place_sounds(editor: Editor, paths: list[str], point: glm.dvec3) -> None:
    """A sound that is dropped into a level is most often its ambience, so a long one loops from the start."""
    document, made = editor.shown, []
    with document.history.step(f"Place {os.path.basename(paths[0])}" if len(paths) == 1 else "Place sounds"):
        for path in paths:
            sound = Sound(file=path)
            if load_sound(document.assets, path).seconds >= 3:
                sound.autoplay = sound.loop = True
            made.append(operations.create(document, os.path.splitext(os.path.basename(path))[0], sound, at=point))
    document.selection.set(made)

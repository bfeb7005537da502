"""Each emitter's appearance, packed into the table that particles.vert reads."""

from functools import lru_cache
from math import radians
from typing import cast

import numpy as np
from numpy.typing import NDArray

from greenroom.assets.color import to_linear
from greenroom.render.programs import id_words
from greenroom.scene.component_state import class_info, state_of
from greenroom.scene.keyframe_types import Keys, RampType

from ..over_life import PARTS, integral
from ..particle_system import ParticleSystem

TEXELS = 128
"""Texels per emitter: a header, then the colour, size and turn at each hundredth of a particle's life."""
_HEADER, _SAMPLES = 4, PARTS + 1


def _sampled(name: str, keys: Keys) -> NDArray[np.float64]:
    return cast(RampType, class_info(ParticleSystem).fields[name].field_type).sample(
        keys, np.arange(_SAMPLES) / (_SAMPLES - 1)
    )


@lru_cache(maxsize=64)
def _over_life(gradient: Keys, curve: Keys, spin: Keys) -> NDArray[np.uint32]:
    texels = np.zeros((_SAMPLES, 4), np.uint32)
    texels.view(np.uint16)[:, :4] = np.round(_sampled("color_over_life", gradient) * 65535)
    texels.view(np.float32)[:, 2] = _sampled("size_over_life", curve)
    texels.view(np.float32)[:, 3] = integral(spin)
    return texels


def write_look(emitter: ParticleSystem, words: NDArray[np.uint32]) -> None:
    texels, additive = words.reshape(TEXELS, 4), emitter.blend == "additive"
    texels.view(np.float32)[:_HEADER] = (
        (*to_linear(emitter.color[:3]) * (emitter.brightness if additive else 1), emitter.color[3]),
        (emitter.size_variation, radians(emitter.spin), emitter.random_rotation, emitter.stretch),
        (emitter.columns, emitter.rows, additive, emitter.softness),
        (0, 0, bool(emitter.texture), 0),
    )
    texels[3, :2] = id_words(emitter.object.id)
    texels[_HEADER : _HEADER + _SAMPLES] = _over_life(
        *map(state_of(emitter).stored, ("color_over_life", "size_over_life", "spin_over_life"))
    )

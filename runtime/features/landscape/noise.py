"""Value noise, for the noise brush and the built-in brush shapes."""

from typing import Any

import numpy as np

from greenroom.scene.columns import Floats

_OCTAVES = 3


def eased(share: Floats) -> Floats:
    return share * share * (3 - 2 * share)


def noise(xs: Floats, zs: Floats, seed: int, octaves: int = _OCTAVES) -> Floats:
    """Fractal value noise between -1 and 1, with features about 1 apart. It is the same on every machine."""
    total: Any = 0.0
    for octave in range(octaves):
        x, z = xs * 2**octave + 0.37 * octave, zs * 2**octave + 0.61 * octave
        column, row = np.floor(x), np.floor(z)
        (a, b), (c, d) = ([_hashed(column + i, row + j, seed * 31 + octave) for i in (0, 1)] for j in (0, 1))
        along_x, along_z = eased(x - column), eased(z - row)
        total = total + ((a + (b - a) * along_x) * (1 - along_z) + (c + (d - c) * along_x) * along_z) / 2**octave
    return np.asarray(total / (2 - 2 ** (1 - octaves)))


def _hashed(columns: Floats, rows: Floats, seed: int) -> Floats:
    x, z = ((each % (1 << 32)).astype(np.uint32) for each in (columns, rows))
    bits = x * np.uint32(0x9E3779B1) ^ (z + np.uint32(seed * 0x632BE5AB % (1 << 32))) * np.uint32(0x85EBCA77)
    for factor in (0x2C1B3C6D, 0x297A2D39):
        bits = (bits ^ (bits >> 15)) * np.uint32(factor)
    return np.asarray(bits / (1 << 31) - 1)

"""The built-in meshes. Each is centred and one metre wide; the capsule is two metres tall."""

from collections.abc import Callable
from functools import cache

import numpy as np
from numpy.typing import ArrayLike

from greenroom.core.errors import NotFoundError, did_you_mean

from .mesh import Mesh, Primitive

_SEGMENTS = 32
_Profile = list[tuple[float, float, float, float]]
"""The points of a lathe profile, top down: radius, height, and the normal's radial and vertical components."""


def _primitive(positions: ArrayLike, normals: ArrayLike, uv: ArrayLike, indices: ArrayLike) -> Primitive:
    return Primitive(
        np.asarray(positions, np.float32).reshape(-1, 3),
        np.asarray(indices, np.uint32).reshape(-1),
        normals=np.asarray(normals, np.float32).reshape(-1, 3),
        uv0=np.asarray(uv, np.float32).reshape(-1, 2),
    )


def _squares(faces: list[tuple[ArrayLike, ArrayLike]], distance: float) -> Primitive:
    """One square for each (normal, up)."""
    corners = np.array([(0, 1), (1, 1), (1, 0), (0, 0)])
    positions, normals = [], []
    for normal, up in np.array(faces, float):
        across = np.cross(up, normal)
        positions.append([normal * distance + across * (u - 0.5) + up * (0.5 - v) for u, v in corners])
        normals.append([normal] * 4)
    indices = np.arange(len(faces))[:, None] * 4 + (0, 1, 2, 0, 2, 3)
    return _primitive(positions, normals, [corners] * len(faces), indices)


def _turned(profile: _Profile) -> Primitive:
    """Revolve a profile about Y. Two points at the same position make a hard edge."""
    radius, height, outward, upward = np.array(profile).T.round(12)[:, :, None]
    u = np.linspace(0, 1, _SEGMENTS + 1)
    x, z = -np.sin(u * 2 * np.pi).round(12), -np.cos(u * 2 * np.pi).round(12)
    along = np.concatenate([[0], np.hypot(np.diff(radius[:, 0]), np.diff(height[:, 0])).cumsum()])
    positions = np.stack(np.broadcast_arrays(radius * x, height, radius * z), axis=-1).reshape(-1, 3)
    normals = np.stack(np.broadcast_arrays(outward * x, upward, outward * z), axis=-1)
    uv = np.stack(np.broadcast_arrays(u, along[:, None] / along[-1]), axis=-1)
    row = _SEGMENTS + 1
    first = np.arange((len(profile) - 1) * row).reshape(-1, row)[:, :-1].reshape(-1, 1)
    triangles = (first + np.array([0, row, row + 1, 0, row + 1, 1])).reshape(-1, 3)
    a, b, c = positions[triangles.T]
    return _primitive(positions, normals, uv, triangles[np.cross(b - a, c - a).any(axis=1)])


def _arc(start: float, stop: float, radius: float, centre: tuple[float, float] = (0, 0)) -> _Profile:
    """A circular arc as a profile. The angles are in turns, measured from straight up."""
    angles = np.linspace(start, stop, round((stop - start) * _SEGMENTS) + 1) * 2 * np.pi
    return [(centre[0] + radius * np.sin(a), centre[1] + radius * np.cos(a), np.sin(a), np.cos(a)) for a in angles]


_UP = (0, 1, 0)
_TOP: _Profile = [(0, 0.5, 0, 1), (0.5, 0.5, 0, 1)]
_BASE: _Profile = [(0.5, -0.5, 0, -1), (0, -0.5, 0, -1)]
_SLANT = (2 / 5**0.5, 1 / 5**0.5)
_SIDES: list[tuple[ArrayLike, ArrayLike]] = [(n, _UP) for n in ((1, 0, 0), (-1, 0, 0), (0, 0, 1), (0, 0, -1))]

SHAPES: dict[str, Callable[[], Primitive]] = {
    "builtin:cube": lambda: _squares([*_SIDES, (_UP, (0, 0, -1)), ((0, -1, 0), (0, 0, 1))], 0.5),
    "builtin:sphere": lambda: _turned(_arc(0, 0.5, 0.5)),
    "builtin:plane": lambda: _squares([(_UP, (0, 0, -1))], 0.0),
    "builtin:cylinder": lambda: _turned([*_TOP, (0.5, 0.5, 1, 0), (0.5, -0.5, 1, 0), *_BASE]),
    "builtin:cone": lambda: _turned([(0, 0.5, *_SLANT), (0.5, -0.5, *_SLANT), *_BASE]),
    "builtin:capsule": lambda: _turned(_arc(0, 0.25, 0.5, (0, 0.5)) + _arc(0.25, 0.5, 0.5, (0, -0.5))),
    "builtin:torus": lambda: _turned(_arc(0, 1, 0.125, (0.375, 0))),
}


@cache
def builtin_mesh(name: str) -> Mesh:
    if name not in SHAPES:
        raise NotFoundError(f"There is no mesh {name!r}.{did_you_mean(name, SHAPES)}")
    return Mesh((SHAPES[name](),), name.partition(":")[2])

from collections.abc import Iterable
from dataclasses import replace
from typing import Any, ClassVar, Literal

import numpy as np
from numpy.typing import NDArray
from pyglm import glm

from greenroom.assets.cache import Assets
from greenroom.assets.image import PLACEHOLDER
from greenroom.assets.material import Material, Texture
from greenroom.assets.mesh import Mesh, Primitive
from greenroom.assets.polygons import triangulated
from greenroom.components.generated_mesh import material_or
from greenroom.core.errors import GreenroomError, InvalidValueError
from greenroom.features.physics.generated import GeneratedCollider
from greenroom.scene.columns import Floats
from greenroom.scene.component import Component
from greenroom.scene.converted import Converted, Vector2, VectorLike
from greenroom.scene.field_types import Asset, Color
from greenroom.scene.fields import field
from greenroom.spatial.rays import unit

from .along import AlongState, hold_triangles
from .curve import Curve, Indices, divided, norms
from .stations import Framing, Stations, stations_on

MOST_CORNERS = 256
_PIPE_SIDES = 16
_CREASE = np.cos(np.radians(35))
_ACROSS = 0.5
"""On the ground, a profile bends this often, in metres."""
_MOST_BENDS = 64
_FRAMING: dict[str, Framing] = {"road": "level", "wall": "upright", "pipe": "free", "custom": "level"}
_PLAIN = Material("Sweep", roughness=0.9)


class SweepState(AlongState["SplineSweep"]):
    def tint(self) -> tuple[float, ...]:
        return tuple(self.stored("color"))

    def outline(self) -> tuple[Floats, bool]:
        """The profile's corners, clockwise as seen along the spline, and whether the last joins the first."""
        sweep = self.component
        if sweep.profile == "pipe":
            angles = np.arange(_PIPE_SIDES) * 2 * np.pi / _PIPE_SIDES
            return -sweep.radius * np.stack([np.sin(angles), np.cos(angles)], axis=1), True
        if sweep.profile != "custom":
            is_road = sweep.profile == "road"
            half, top = (sweep.width / 2, sweep.rise) if is_road else (sweep.thickness / 2, sweep.height)
            # A road reaches as far below the spline as above, so that no gap shows under its edges.
            foot = -top if is_road else 0.0
            return np.array([(-half, foot), (-half, top), (half, top), (half, foot)]), True
        corners = np.array(self.stored("outline")).reshape(-1, 2)
        if not 2 <= len(corners) <= MOST_CORNERS:
            raise InvalidValueError(f"An outline takes 2 to {MOST_CORNERS} corners, not {len(corners):,}.")
        is_loop = sweep.closed_outline and len(corners) > 2
        (x, y), (next_x, next_y) = corners.T, np.roll(corners, -1, axis=0).T
        return corners[::-1] if is_loop and (x * next_y - next_x * y).sum() > 0 else corners, is_loop

    def build(self, curve: Curve, assets: Assets) -> tuple[Mesh | None, Mesh | None]:
        sweep, (outline, is_loop) = self.component, self.outline()
        outline = np.concatenate([outline, outline[:is_loop]]) + self.stored("offset")
        outline = outline[np.append(True, norms(np.diff(outline, axis=0)) > 0)]
        if len(outline) < 2:
            return None, None
        hugs, bent = self.ground() is not None and sweep.profile != "pipe", outline
        if hugs:
            cuts = divided(np.ceil(np.abs(np.diff(outline[:, 0])) / _ACROSS).clip(1, _MOST_BENDS).astype(np.intp))
            bent = np.stack([np.interp(cuts, np.arange(len(outline)), each) for each in outline.T], axis=1)
        framing = "upright" if hugs else _FRAMING[sweep.profile]
        stations = stations_on(curve, framing, float(np.abs(outline[:, 0] if framing == "upright" else outline).max()))
        hold_triangles(2 * len(stations.points) * len(bent))
        rings = stations.rings(bent)
        if hugs:
            feet = stations.rings(bent * (1, 0))
            rings += self.dropped(feet.reshape(-1, 3)).reshape(feet.shape) - feet
        parts = [_skin(rings, bent, stations, is_loop, curve.closed, is_wall=sweep.profile == "wall")]
        if is_loop and not curve.closed and len(bent) > 3:
            parts += [_cap(rings[0, :-1], bent[:-1], is_start=True), _cap(rings[-1, :-1], bent[:-1], is_start=False)]
        starts = np.cumsum([0, *(len(part[0]) for part in parts)])
        positions, normals, uvs = (np.concatenate([part[at] for part in parts]) for at in range(3))
        primitive = Primitive(
            positions.astype(np.float32),
            np.concatenate([part[3] + start for part, start in zip(parts, starts, strict=False)], None).astype("u4"),
            material=self._material(assets, is_loop),
            normals=normals.astype(np.float32),
            uv0=(uvs / sweep.tile).astype(np.float32),
        )
        return (mesh := Mesh((primitive,), self.component.object.name)), mesh

    def _material(self, assets: Assets, is_loop: bool) -> Material:
        material = material_or(assets, self.stored("material"), _PLAIN)
        if path := self.stored("texture"):
            try:
                image = assets.image(path)
            except GreenroomError:
                image = PLACEHOLDER
            material = replace(material, base_color_texture=Texture(image))
        return material if is_loop else replace(material, double_sided=True)


_Part = tuple[Floats, Floats, Floats, Indices]
"""Positions, normals, UVs and triangles."""


def _split(sharp: NDArray[np.bool_], closed: bool) -> tuple[Indices, Indices]:
    """List each index of a strip, and each sharp inner one twice. Also gives the entry whose normal each shares."""
    counts = np.where(sharp, 2, 1)
    counts[[0, -1]] = 1
    entries = np.repeat(np.arange(len(sharp)), counts)
    shared = np.arange(len(entries))
    shared[-1] *= not closed or bool(sharp[0])
    return entries, shared


def _skin(rings: Floats, outline: Floats, stations: Stations, is_loop: bool, closed: bool, *, is_wall: bool) -> _Part:
    edges = np.diff(outline, axis=0)
    ways = unit(np.concatenate([edges[-1:], edges, edges[:1]]))
    columns, same_column = _split((ways[:-1] * ways[1:]).sum(axis=1) < _CREASE, is_loop)
    rows, same_row = _split(stations.corners, closed)
    positions, width = rings[rows][:, columns].reshape(-1, 3), len(columns)
    cells = (np.flatnonzero(np.diff(rows))[:, None] * width + np.flatnonzero(np.diff(columns))).reshape(-1, 1)
    quads = cells + np.array([0, 1, width + 1, width])
    facing = np.cross(positions[quads[:, 2]] - positions[quads[:, 0]], positions[quads[:, 3]] - positions[quads[:, 1]])
    shared = (same_row[:, None] * width + same_column).ravel()
    sums = [np.bincount(shared[quads].ravel(), each.repeat(4), len(positions)) for each in unit(facing).T]
    around = np.append(0, np.cumsum(norms(edges)))
    u, v = around[columns], -stations.distances[rows, None]
    if is_wall:
        # A picture of bricks stands upright on both faces, and reads from left to right.
        rises = ways[columns + np.append(np.diff(columns), 0), 1]
        u, v = v * np.where(rises > 0, 1, -1), np.where(rises, -outline[columns, 1], outline[columns, 0])
    uvs = np.stack(np.broadcast_arrays(u, v), axis=2).reshape(-1, 2)
    return positions, unit(np.stack(sums, axis=1)[shared]), uvs, quads[:, [0, 1, 2, 0, 2, 3]].reshape(-1, 3)


def _cap(ring: Floats, outline: Floats, *, is_start: bool) -> _Part:
    triangles = triangulated(np.pad(outline, ((0, 0), (0, 1))), np.array([len(outline)]))[:, :: -1 if is_start else 1]
    a, b, c = ring[triangles.T]
    return ring, np.tile(unit(np.cross(b - a, c - a).sum(axis=0)), (len(ring), 1)), outline * (1, -1), triangles


def _size(default: float, profile: str, text: str) -> Any:
    return field(default, min=0, max=1e6, unit="m", help=text, when={"profile": (profile,)})


class SplineSweep(GeneratedCollider, Component):
    """Sweeps a profile along the Spline on or above its object, to make a road, a wall or a pipe."""

    __slots__ = ()
    __greenroom__: ClassVar[SweepState]

    profile: Literal["road", "wall", "pipe", "custom"] = field("road", help="The cross-section.")
    width: float = _size(3.0, "road", "From edge to edge.")
    rise: float = _size(0.08, "road", "How far the surface is above the spline.")
    height: float = _size(2.0, "wall", "From the spline to the top.")
    thickness: float = _size(0.3, "wall", "From face to face.")
    radius: float = _size(0.25, "pipe", "From the spline to the outside.")
    outline: Converted[list[glm.dvec2], Iterable[VectorLike]] = field(
        [(-0.5, 0), (0, 0.5), (0.5, 0)],
        min=-1e6,
        max=1e6,
        unit="m",
        help="The profile's corners, to the right of the spline and above it.",
        when={"profile": ("custom",)},
    )
    closed_outline: bool = field(
        True, help="Whether the last corner joins the first, and the ends are capped.", when={"profile": ("custom",)}
    )
    offset: Vector2 = field((0, 0), min=-1e6, max=1e6, unit="m", help="Moves the profile to the right and up.")
    material: Asset = field("", accepts="material", help="A material file, or a model's.")
    texture: Asset = field("", accepts="image", help="Takes the place of the material's colour texture.")
    color: Color = field((1, 1, 1, 1), help="Multiplies the material's colour.")
    tile: float = field(1.0, min=1e-3, max=1e8, unit="m", help="The size of one repeat of a texture.")

from dataclasses import dataclass
from itertools import pairwise
from math import floor
from typing import ClassVar, Literal

import numpy as np
from pyglm import glm

from greenroom.assets.cache import Assets
from greenroom.assets.mesh import Mesh
from greenroom.assets.shapes import builtin_mesh
from greenroom.core.errors import InvalidValueError
from greenroom.features.physics.collider3d import Collider3D
from greenroom.features.physics.generated import GeneratedCollider
from greenroom.scene.columns import Floats
from greenroom.scene.component import Component
from greenroom.scene.component_state import state_of
from greenroom.scene.converted import Vector2, Vector3
from greenroom.scene.field_types import Asset
from greenroom.scene.fields import field
from greenroom.scene.geometry import rotation_matrix
from greenroom.scene.internal import graph_of
from greenroom.scene.objects import Actor
from greenroom.spatial.rays import AXES, unit

from .along import AlongState, hold_triangles
from .curve import Curve, norms
from .piece import PIECE_FIELDS, Piece, Pieces, bare, copied
from .stations import stations_on

MOST_COPIES = 10_000


@dataclass(frozen=True, eq=False)
class Repeated(Mesh):
    """A row as one mesh, which remembers what it was made of."""

    copies: tuple[tuple[Piece, Floats], ...] = ()
    """Each piece, with the local (3, 4) matrix of each of its copies."""


class RepeatState(AlongState["SplineRepeat"]):
    @property
    def _pieces(self) -> Pieces:
        return graph_of(self.component.object).host.simulation.helper(Pieces)

    def piece(self, name: str = "prefab") -> Piece | None:
        return self._pieces.get(path) if (path := self.stored(name)) else None

    def files_behind(self) -> set[str]:
        return {path for name in PIECE_FIELDS for path in self._pieces.files_of(self.stored(name))}

    def key_of_sources(self) -> object:
        versions = [(path := self.stored(name)) and self._pieces.version_of(path) for name in PIECE_FIELDS]
        return super().key_of_sources(), *versions

    def copies(self, curve: Curve) -> list[tuple[str, Piece, Floats]]:
        """The prefab, and then the post: its path, its meshes and the local (3, 4) matrix of each copy."""
        if (piece := self.piece()) is None:
            return []
        matrices, posts = self._placements(curve, piece)
        found = [(self.stored("prefab"), piece, matrices)]
        if len(posts) and (post := self.piece("post")):
            found.append((self.stored("post"), post, posts))
        return found

    def _placements(self, curve: Curve, piece: Piece) -> tuple[Floats, Floats]:
        repeat, points = self.component, piece.shown.points
        own = np.array(rotation_matrix((0.0, repeat.turn, 0.0))) * self.stored("scale")
        sizes = np.ptp(points * self.stored("scale"), axis=0) if len(points) else np.zeros(3)
        if sizes[2] > sizes[0] * 1.001:
            own = np.array([[0.0, 0, -1], [0, 1, 0], [1, 0, 0]]) @ own
        lengthwise = points @ own[0] if len(points) else np.zeros(1)
        length, middle = float(np.ptp(lengthwise)), float(lengthwise.min() + lengthwise.max()) / 2
        if repeat.spacing is None and length < 1e-6:
            raise InvalidValueError("The prefab shows nothing with a length. Give a spacing.")
        right, up = self.stored("offset")
        signs = (1, -1) if repeat.both_sides and right else (1,)
        found = [self._row(curve, right * sign, length, MOST_COPIES // len(signs)) for sign in signs]
        # The copies on the far side turn about, so that both rows show the path the same face.
        axes = np.concatenate([row[1] * (sign, 1, sign) for row, sign in zip(found, signs, strict=False)])
        origins = np.concatenate([row[0] for row in found]) + AXES[1] * up
        if repeat.spacing is None:
            origins -= axes[:, :, 0] * middle
        posts = np.concatenate([self._posts(row[2], row[1], curve.closed) for row in found])
        return np.concatenate([axes @ own, origins[..., None]], axis=2), posts

    def _posts(self, joints: Floats, axes: Floats, closed: bool) -> Floats:
        """The matrices of one row's posts. Each is upright, and turned halfway between its two copies."""
        ways = unit(axes[:, :, 0] * (1, 0, 1))
        ways = (np.vstack([ways[-1 if closed else 0], ways]) + np.vstack([ways, ways[-1]]))[: len(joints)]
        ways = unit(np.where(norms(ways)[:, None] > 1e-9, ways, AXES[0]))
        turns = np.stack([ways, np.tile(AXES[1], (len(ways), 1)), np.cross(ways, AXES[1])], axis=2)
        origins = joints + AXES[1] * self.stored("offset")[1]
        posts = np.concatenate([turns * self.stored("scale"), origins[..., None]], axis=2)
        if self.stored("posts") == "ends":
            return posts[:0] if closed or not len(posts) else posts[[0, -1]]
        return posts[:-1] if closed else posts

    def _row(self, curve: Curve, aside: float, length: float, most: int) -> tuple[Floats, Floats, Floats]:
        """The middles of one row's copies, their axes as columns (along, up, right), and their joints."""
        line, corners = stations_on(curve, "upright", abs(aside), 1.0).beside(aside)
        repeat, line = self.component, self.dropped(line)
        along = np.append(0, np.cumsum(norms(np.diff(line, axis=0))))
        total = float(along[-1])

        def at(distances: Floats) -> Floats:
            distances = distances % total if curve.closed and total else distances
            return self.dropped(np.stack([np.interp(distances, along, each) for each in line.T], axis=1))

        if repeat.spacing is None:
            ends = np.unique([0, *along[corners], total])
            counts = [max(round((stop - start) / (length + repeat.gap)), 1) for start, stop in pairwise(ends)]
            _hold_copies(sum(counts), most)
            cuts = [np.linspace(*run, count, endpoint=False) for run, count in zip(pairwise(ends), counts, strict=True)]
            joints = at(np.concatenate([*cuts, [total]], dtype=np.float64))
            middles, chords = (joints[:-1] + joints[1:]) / 2, np.diff(joints, axis=0)
            chords /= length + repeat.gap
        else:
            count = max(round(total / repeat.spacing), 1) if curve.closed else floor(total / repeat.spacing + 1e-6) + 1
            _hold_copies(count, most)
            distances, half = (
                np.arange(count, dtype=np.float64) * (total / count if curve.closed else repeat.spacing),
                max(length / 2, 1e-3),
            )
            joints = np.zeros((0, 3))
            middles, chords = at(distances), unit(at(distances + half) - at(distances - half))
            if repeat.slope != "tilt":
                chords /= np.maximum(norms(chords[:, ::2]), 0.1)[:, None]
        sideways = np.cross(chords, AXES[1])
        sideways = unit(np.where(norms(sideways)[:, None] > 1e-9, sideways, AXES[2]))
        upwards = unit(np.cross(sideways, chords)) if repeat.slope == "tilt" else np.tile(AXES[1], (len(chords), 1))
        if repeat.slope == "upright":
            if repeat.spacing is None:
                # Stand on the lower end, so that no light shows under a step.
                middles[:, 1] = np.minimum(joints[:-1, 1], joints[1:, 1])
            chords = chords * (1, 0, 1)
        axes = np.stack([chords, upwards, sideways], axis=2)
        # Where the spline is vertical, only a tilted copy has a direction to lie in.
        axes[np.linalg.det(axes) < 1e-9] = AXES
        return middles, axes, joints

    def build(self, curve: Curve, assets: Assets) -> tuple[Mesh | None, Mesh | None]:
        if not (copies := [(piece, self._solid(piece), matrices) for _, piece, matrices in self.copies(curve)]):
            return None, None
        hold_triangles(sum(_weight(piece.shown, solid) * len(matrices) for piece, solid, matrices in copies))
        name = self.component.object.name
        parts = tuple(copied(part, at) for piece, _, at in copies for part in piece.shown.primitives)
        shown = Repeated(parts, name, copies=tuple((piece, at) for piece, _, at in copies))
        solid = Mesh(tuple(copied(part, at) for _, mesh, at in copies for part in mesh.primitives), name)
        return shown, solid if solid.primitives else None

    def _solid(self, piece: Piece) -> Mesh:
        solid = piece.solid
        if self.stored("collider") == "mesh":
            solid = Mesh(tuple(bare(piece.shown)))
        elif self.stored("collider") == "box" and piece.shown.primitives:
            low, high = piece.shown.bounds
            box = np.column_stack([np.diag(high - low), (low + high) / 2])
            solid = Mesh(tuple(copied(part, box[None]) for part in bare(builtin_mesh("builtin:cube"))))
        return solid


def _weight(shown: Mesh, solid: Mesh) -> int:
    """What one copy counts as, in triangles. Points and lines take memory too."""
    vertices = sum(len(part.positions) for part in shown.primitives)
    return max(shown.triangle_count, solid.triangle_count, vertices // 3)


def _hold_copies(count: int, most: int) -> None:
    if count > most:
        raise InvalidValueError(f"A row would have {count:,} copies; the limit is {MOST_COPIES:,} in all.")


class SplineRepeat(GeneratedCollider, Component):
    """Repeats a prefab or model along the Spline on or above its object. Its longer side, X or Z, lies along it."""

    __slots__ = ()
    __greenroom__: ClassVar[RepeatState]

    prefab: Asset = field("", accepts="scene", help="The prefab or model. Copies have its meshes and colliders.")
    spacing: float | None = field(
        None, min=1e-3, unit="m", help="Between copies. If unset, they meet end to end, stretched a little to fit."
    )
    gap: float = field(0.0, min=0, max=1e6, unit="m", help="Left between their ends.", when={"spacing": (None,)})
    post: Asset = field(
        "", accepts="scene", help="A prefab or model to stand upright at the copies' ends.", when={"spacing": (None,)}
    )
    posts: Literal["joints", "ends"] = field(
        "joints", help="Posts go at every joint and both ends, or at the ends alone.", when={"spacing": (None,)}
    )
    slope: Literal["skew", "upright", "tilt"] = field(
        "skew", help="On a slope: keep posts upright while rails follow it, stand level in steps, or lean with it."
    )
    offset: Vector2 = field((0, 0), min=-1e6, max=1e6, unit="m", help="Moves the row to the right and up.")
    both_sides: bool = field(False, help="Add a second row, as far to the left as the offset is to the right.")
    turn: float = field(0.0, unit="°", help="Turns each copy about its Y.")
    scale: Vector3 = field((1, 1, 1), min=1e-6, max=1e6, help="Scales each copy along its own axes.")
    collider: Literal["prefab", "box", "mesh"] = field(
        "prefab", help="What each copy collides as: the prefab's own colliders, a box around it, or its triangles."
    )
    levels_of_detail: bool = field(True, help="Whether fewer triangles are drawn for copies that are small on screen.")

    def to_objects(self) -> list[Actor]:
        """Replace this component with an instance for each copy and post, below its object, and return those."""
        obj, state = self.object, state_of(self)
        curve, made = state.local_curve(), []
        for path, piece, matrices in state.copies(curve) if curve else ():
            for matrix in matrices:
                made.append(copy := obj.instantiate(path))
                copy.world_matrix = obj.world_matrix * glm.dmat4(*np.vstack([matrix, (0, 0, 0, 1)]).T.ravel().tolist())
                if self.collide and self.collider != "prefab":
                    _make_solid(copy, self, piece)
        obj.remove(self)
        return made


def _make_solid(copy: Actor, repeat: SplineRepeat, piece: Piece) -> None:
    collider, (low, high) = copy.get(Collider3D) or copy.add(Collider3D()), piece.shown.bounds.round(6)
    if repeat.collider == "box":
        collider.shape, collider.size, collider.center = "box", high - low, (low + high) / 2
    else:
        collider.shape, collider.center = "mesh", (0, 0, 0)
    for name in ("group", "collides_with", "solid"):
        if getattr(collider, name) != getattr(repeat, name):
            setattr(collider, name, getattr(repeat, name))

"""A collider's shape in its object's own space."""

from typing import NamedTuple

import numpy as np

from greenroom.features.physics.collider import Collider
from greenroom.features.physics.collider2d import Collider2D
from greenroom.features.physics.collider3d import Collider3D
from greenroom.features.physics.space import Space
from greenroom.scene.columns import Floats
from greenroom.scene.component_state import state_of
from greenroom.spatial.triangles import triangles_of


class LocalShape(NamedTuple):
    kind: str
    """The collider's `shape`."""
    center: Floats
    """Three numbers. Everything below is measured from here."""
    half: Floats
    """Three numbers: half the size of a box, a rectangle, a sphere, a circle, a capsule or a cylinder."""
    pieces: tuple[Floats, ...] = ()
    """One (N, 3) hull for a convex shape or a cylinder, or a polygon's (N, 2) convex pieces, anticlockwise."""
    triangles: Floats | None = None
    """The (N, 3, 3) corners of a mesh."""


def local_shape(space: Space, collider: Collider2D | Collider3D) -> LocalShape | None:
    """None if it is switched off, or has no points or triangles. The object's scale is not applied."""
    space.refresh()
    base: Collider = collider
    stored, kind, proxy = state_of(base).stored, collider.shape, space.proxy_of(collider)
    center, none = np.array((*stored("center"), 0.0)[:3]), np.zeros(3)
    if not collider.enabled:
        return None
    if kind in ("box", "rectangle"):
        return LocalShape(kind, center, np.array((*stored("size"), 0.0)[:3]) / 2)
    if kind == "mesh":
        mesh = space.mesh_of(proxy)
        return None if mesh is None else LocalShape(kind, center, none, (), triangles_of(mesh).corners)
    if kind in ("convex", "polygon"):
        hull = space.hull_of.get(proxy)
        return None if hull is None else LocalShape(kind, center, none, hull.pieces)
    half = np.array([1, 1, kind != "circle"]) * float(stored("radius"))
    if kind in ("capsule", "cylinder"):
        half[1] = max(stored("height") / 2, half[0] if kind == "capsule" else 0)
    return LocalShape(kind, center, half, (space.hull_of[proxy].pieces[0] * half,) if kind == "cylinder" else ())

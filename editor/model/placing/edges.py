"""A mesh's crease and boundary edges."""

from weakref import WeakKeyDictionary

import numpy as np

from greenroom.assets.mesh import Mesh
from greenroom.scene.columns import Floats
from greenroom.spatial.rays import unit

_MOST_EDGES = 20_000
_MOST_TRIANGLES = 200_000
_SMOOTH = 0.9999
"""An edge is omitted if the cosine between its two faces is at least this."""
_known: WeakKeyDictionary[Mesh, Floats] = WeakKeyDictionary()


def telling_edges(mesh: Mesh) -> Floats:
    """The (N, 2, 3) edges, except those between coplanar faces. A very dense mesh is sampled evenly."""
    if mesh not in _known:
        solid = [each.positions[each.indices] for each in mesh.primitives if each.mode == "triangles"]
        triangles = np.concatenate([np.zeros((0, 3)), *solid]).reshape(-1, 3, 3)
        edges = _creases(triangles[:: len(triangles) // _MOST_TRIANGLES + 1])
        _known[mesh] = edges[:: len(edges) // _MOST_EDGES + 1].copy()
    return _known[mesh]


def _creases(triangles: Floats) -> Floats:
    normals = unit(np.cross(triangles[:, 1] - triangles[:, 0], triangles[:, 2] - triangles[:, 0])).repeat(3, axis=0)
    points, welded = np.unique(triangles.reshape(-1, 3), axis=0, return_inverse=True)
    ends = np.sort(welded.reshape(-1, 3)[:, [0, 1, 1, 2, 2, 0]].reshape(-1, 2), axis=1)
    _, first, which, counts = np.unique(ends @ (len(points), 1), True, True, True)
    bent = np.abs(np.einsum("ij,ij->i", normals, normals[first][which])) < _SMOOTH
    edges: Floats = points[ends[first[(counts == 1) | (np.bincount(which, bent, len(first)) > 0)]]]
    return edges

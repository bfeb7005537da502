from math import pi

import numpy as np
import pytest

from greenroom.assets.shapes import builtin_mesh

VOLUMES = {
    "cube": 1,
    "sphere": pi / 6,
    "cylinder": pi / 4,
    "cone": pi / 12,
    "capsule": pi / 6 + pi / 4,
    "torus": 2 * pi**2 * 0.375 * 0.125**2,
    "plane": 0,
}


@pytest.mark.parametrize("name", VOLUMES)
def test_a_built_in_mesh_is_a_metre_wide_and_faces_outward(name):
    mesh = builtin_mesh(f"builtin:{name}")
    (primitive,) = mesh.primitives
    corners = primitive.indices.reshape(-1, 3).T
    a, b, c = primitive.positions[corners]
    assert np.sum(a * np.cross(b, c)) / 6 == pytest.approx(VOLUMES[name], rel=0.02)
    assert (np.sum(np.cross(b - a, c - a) * primitive.normals[corners].sum(axis=0), axis=1) > 0).all()
    assert mesh.bounds[:, [0, 2]].tolist() == [[-0.5, -0.5], [0.5, 0.5]]

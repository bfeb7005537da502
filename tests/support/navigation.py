"""Levels for the navigation tests."""

from itertools import pairwise

import numpy as np

import greenroom as gr
from greenroom.engine import engine_of
from greenroom.features.navigation import crowd, outline, regions, search, sight, voxels
from greenroom.features.navigation.nav_mesh import usual_settings
from greenroom.features.navigation.tiles import Meshes

KERNELS = (
    *(voxels.rasterise, regions.make_tile, crowd.move, sight.meets_any, outline.trace_lines),
    *(search.search, search.straighten, search.drape),
)


def yard(side=24):
    for each in KERNELS:
        each.compiled()
    scene = gr.Scene()
    scene.create("Floor", gr.Collider3D(size=(side, 1, side)), position=(0, -0.5, 0))
    return scene


def block(scene, x, z, width, depth, height=3, turn=0, name=None):
    return scene.create(
        name, gr.Collider3D(size=(width, height, depth)), position=(x, height / 2, z), rotation=(0, turn, 0)
    )


def wall_with_door(scene, width=1.0):
    """A wall along X with a gap at the origin. Returns the door that fills it."""
    for side in (-1, 1):
        block(scene, side * (10 + width / 2), 0, 20, 0.4)
    return block(scene, 0, 0, width, 0.1, name="Door")


def tiles_of(scene):
    engine = engine_of(scene)
    return engine.simulation.helper(Meshes).of(usual_settings(engine.graph))


def length(points):
    return np.linalg.norm(np.diff(np.array(points), axis=0), axis=1).sum()


def samples(points, spacing=0.02):
    points = np.array(points)
    return np.concatenate([np.linspace(a, b, int(np.linalg.norm(b - a) / spacing) + 2) for a, b in pairwise(points)])

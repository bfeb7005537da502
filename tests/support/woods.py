"""Scatters on ground whose shape is a formula."""

import numpy as np

import greenroom as gr

from .ground import ground


def wood(shape=None, items=("builtin:cone",), place=(), **fields):
    """The Scatter of an object "Wood", beside a Landscape "Ground" that runs from -32 to 32."""
    scene = ground(shape).object.scene
    return scene.create("Wood", gr.Scatter(items=items, **fields), **dict(place)).get(gr.Scatter)


def land_of(scatter):
    return scatter.scene["Ground"].get(gr.Landscape)


def spots(scatter):
    return {(round(x, 3), round(z, 3)) for x, _, z in scatter.get_copies().positions.tolist()}


def gaps_to_ground(scatter):
    return np.array([y - land_of(scatter).height_at(x, z) for x, y, z in scatter.get_copies().positions.tolist()])


def write_tree(folder):
    """A prefab: a red trunk with a thin collider, under a nested and mirrored prefab of a green crown."""
    crown, tree = gr.Scene(), gr.Scene()
    crown.create("Leaves", gr.MeshRenderer(mesh="builtin:sphere", color="lime"), scale=(-1, 1, 1))
    crown.save(folder / "crown.scene.json")
    tree.create("Trunk", gr.MeshRenderer(color="red"), position=(0, 1, 0), scale=(0.4, 2, 0.4))
    tree.create("Core", gr.Collider3D(size=(0.2, 2, 0.2)), position=(0, 1, 0))
    tree.instantiate(folder / "crown.scene.json", position=(0, 2.5, 0))
    tree.save(folder / "tree.scene.json")
    return folder / "tree.scene.json"

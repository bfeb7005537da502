"""Models for the material extensions that no model of the corpus has: nine shapes each, three of them with maps."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

import greenroom as gr
from greenroom.engine import absolute, engine_of
from greenroom.scene.snapshots import snapshot
from greenroom.storage.export.glb import export_glb

WALL = "Wall"
"""What glass is seen against. Its own pixels count for nothing in the colour error."""
_V, _U = np.indices((64, 64)) / 64 * 2 * np.pi
_WAVES = 0.5 + 0.5 * np.sin(np.dstack([3 * _U, 4 * _V, 2 * (_U + _V), 5 * _U - _V]))
"""Each channel has its own pattern, so reading the wrong one shows."""
_BUMPS = np.dstack([0.5 + 0.25 * np.sin(8 * _U), 0.5 + 0.25 * np.sin(8 * _V), np.full_like(_U, 0.95)])

SWATCHES: dict[str, tuple[Callable[[float], dict[str, Any]], list[str]]] = {
    "transmission": (lambda x: {"transmission": 1, "base_color": (1, 1 - x / 3, 1 - x / 2)}, ["transmission"]),
    "volume": (
        lambda x: {"transmission": 1, "thickness": 0.3 + x, "attenuation_color": "#60c0e0", "attenuation_distance": 1},
        ["thickness"],
    ),
    "ior": (lambda x: {"transmission": 1, "thickness": 0.5, "ior": 1.1 + 1.3 * x}, []),
    "specular": (
        lambda x: {"base_color": "#303030", "specular": 1 - x / 2, "specular_color": "#ff8020", "ior": 1.5 + 3 * x},
        ["specular", "specular_color"],
    ),
    "clearcoat": (
        lambda x: {"base_color": "#801010", "metallic": x, "clearcoat": 1, "clearcoat_roughness": x / 2},
        ["clearcoat", "clearcoat_roughness", "clearcoat_normal"],
    ),
    "sheen": (
        lambda x: {"base_color": "#202060", "sheen_color": "#ffc0a0", "sheen_roughness": 0.2 + 0.8 * x},
        ["sheen_color", "sheen_roughness"],
    ),
}
"""The fields of each column, from 0 to 1, and the maps of the top row."""


def write_swatch(name: str, path: Path) -> None:
    scene, (fields_of, maps) = gr.Scene(), SWATCHES[name]
    textures = {f"{each}_texture": gr.Texture(_BUMPS if "normal" in each else _WAVES) for each in maps}
    for row, column in np.ndindex(3, 3):
        fields: Any = fields_of(column / 2) | {"roughness": (0.0, 0.4, 0.2)[row]} | (textures if row == 2 else {})
        mesh = "builtin:cube" if (row, column) == (1, 1) else "builtin:sphere"
        renderer = gr.MeshRenderer(mesh=mesh, material=gr.Material(**fields))
        scene.create(None, renderer, position=(1.2 * (column - 1), 1.2 * (row - 1), 0))
    if "transmission" in fields:
        squares = np.array([(0.9, 0.8, 0.3), (0.2, 0.3, 0.6)])[(np.indices((128, 128)) // 8).sum(axis=0) % 2]
        wall = gr.MeshRenderer(texture=gr.Texture(squares), roughness=1)
        scene.create(WALL, wall, position=(-0.9, -0.7, -0.9), scale=(6, 6, 0.1))
    export_glb(snapshot(scene.root), engine_of(scene).assets, absolute(path), scene_folder="", allow_outside=True)

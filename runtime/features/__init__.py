"""One folder a feature. The editor has a folder of the same name for each."""

import importlib

from greenroom import components
from greenroom.scene.registry import Registry

FEATURES = (
    "physics",
    "animation",
    "text",
    "particles",
    "landscape",
    "tilemap",
    "decals",
    "solids",
    "splines",
    "scatter",
    "rigid",
    "sprites",
    "controllers",
    "navigation",
    "timeline",
    "reactions",
    "ui",
    "sound",
)
"""Each may import those before it."""


def register_all(registry: Registry) -> None:
    components.register(registry)
    for name in FEATURES:
        importlib.import_module(f"{__name__}.{name}").register(registry)

"""Greenroom's runtime: load, build, step and render scenes. Importing it loads no GL, ImGui or numba."""

import importlib
from typing import TYPE_CHECKING

from .api import Scene
from .components import BUILT_IN as _BUILT_IN
from .errors import GreenroomError, ScriptError
from .render.frame import Frame
from .render.headless import Renderer, render
from .replays import replay
from .scene.component import Component
from .scene.fields import field
from .scene.kinds import Asset, Color
from .scene.objects import Actor, GameObject

if TYPE_CHECKING:
    from .components.actions import Action, Actions
    from .components.animator2d import Animator2D
    from .components.animator3d import Animator3D
    from .components.body import Body
    from .components.camera import Camera
    from .components.collider import Hit, RayHit
    from .components.collider2d import Collider2D
    from .components.collider3d import Collider3D
    from .components.decal import Decal
    from .components.environment import Environment
    from .components.landscape import Landscape
    from .components.light2d import Light2D
    from .components.light3d import Light3D
    from .components.mesh_renderer import MeshRenderer
    from .components.particle_system import ParticleSystem
    from .components.script import Script
    from .components.sprite import Sprite
    from .components.text import Text
    from .components.tile_map import TileMap
else:
    _BESIDE_COMPONENTS = {"Action": "actions", "Hit": "collider", "RayHit": "collider", "Script": "script"}

    def __getattr__(name):
        """A component is imported when it is first named, so that a program starts as quickly as its scene allows."""
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}", name=name)
        file = _BESIDE_COMPONENTS.get(name)
        module = file and importlib.import_module(f".components.{file}", __name__)
        found = globals()[name] = getattr(module, name) if module else _BUILT_IN[name]
        return found

    def __dir__():
        return __all__


__all__ = [
    "Action",
    "Actions",
    "Actor",
    "Animator2D",
    "Animator3D",
    "Asset",
    "Body",
    "Camera",
    "Collider2D",
    "Collider3D",
    "Color",
    "Component",
    "Decal",
    "Environment",
    "Frame",
    "GameObject",
    "GreenroomError",
    "Hit",
    "Landscape",
    "Light2D",
    "Light3D",
    "MeshRenderer",
    "ParticleSystem",
    "RayHit",
    "Renderer",
    "Scene",
    "Script",
    "ScriptError",
    "Sprite",
    "Text",
    "TileMap",
    "field",
    "render",
    "replay",
]

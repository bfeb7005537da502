"""Greenroom's runtime: load, build, step and render scenes. Importing it loads no GL, ImGui or numba."""

from typing import TYPE_CHECKING

from .api import Scene
from .core.errors import GreenroomError, ReplayError, ScriptError, ShaderError
from .core.version import VERSION
from .player.launch import play
from .render.frame import Frame
from .render.headless import Renderer, render
from .render.many import render_many
from .replays import replay
from .scene import registry as _registry
from .scene.batch import Batch
from .scene.component import Component
from .scene.converted import ColorLike, Vector2, Vector3, VectorLike
from .scene.field_types import ScriptAsset as Asset
from .scene.field_types import ScriptColor as Color
from .scene.fields import field
from .scene.objects import Actor, GameObject
from .simulation.input import Input

__version__: str = VERSION

if TYPE_CHECKING:
    from .assets.memory.material import Material
    from .assets.memory.mesh import Mesh
    from .assets.memory.texture import Texture
    from .components.camera import Camera
    from .components.environment import Environment
    from .components.light3d import Light3D
    from .components.mesh_renderer import MeshRenderer
    from .components.uniforms import ScreenEffect, Uniforms
    from .features.animation.actions import Action, Actions
    from .features.animation.animator3d import Animator3D
    from .features.controllers.follow_camera import FollowCamera
    from .features.controllers.path_follower import PathFollower
    from .features.controllers.player_controller import PlayerController
    from .features.decals.decal import Decal
    from .features.landscape.landscape import Landscape
    from .features.navigation.nav_agent import NavAgent
    from .features.navigation.nav_mesh import NavMesh
    from .features.particles.particle_system import ParticleSystem
    from .features.physics.body import Body
    from .features.physics.collider import Collider, Hit, RayHit
    from .features.physics.collider2d import Collider2D
    from .features.physics.collider3d import Collider3D
    from .features.reactions.reactions import Reactions
    from .features.rigid.joint import Joint
    from .features.rigid.rigid_body import RigidBody
    from .features.scatter.copies import Copies
    from .features.scatter.scatter import Scatter
    from .features.solids.solid import Solid
    from .features.sound.footsteps import Footsteps
    from .features.sound.mix import Mix
    from .features.sound.sound import Sound
    from .features.splines.points import SplinePoint
    from .features.splines.repeat import SplineRepeat
    from .features.splines.spline import Spline
    from .features.splines.sweep import SplineSweep
    from .features.sprites.animated_tile import AnimatedTile
    from .features.sprites.animator2d import Animator2D
    from .features.sprites.light2d import Light2D
    from .features.sprites.sprite import Sprite
    from .features.text.text import Text
    from .features.tilemap.tile_map import TileMap
    from .features.timeline.timeline import Timeline
    from .features.timeline.tracks import Key, Track
    from .features.timeline.tweens import Tween
    from .features.ui.widgets import Bar, Button, Panel, Picture, Slider, TextBox, Toggle
    from .simulation.debug import Debug
    from .simulation.scripting.script import Script, Timer
    from .snapshots.snapshot import Snapshot
    from .spatial.stats import Stats
    from .storage.problems import Problem
else:

    def __getattr__(name):
        """A component is imported when it is first named, so that a program starts as quickly as its scene allows."""
        if name not in __all__ or name not in _registry.registry().public_names:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}", name=name)
        found = globals()[name] = _registry.resolve(_registry.registry().public_names[name])
        return found

    def __dir__():
        return __all__


__all__ = [
    "Action",
    "Actions",
    "Actor",
    "AnimatedTile",
    "Animator2D",
    "Animator3D",
    "Asset",
    "Bar",
    "Batch",
    "Body",
    "Button",
    "Camera",
    "Collider",
    "Collider2D",
    "Collider3D",
    "Color",
    "ColorLike",
    "Component",
    "Copies",
    "Debug",
    "Decal",
    "Environment",
    "FollowCamera",
    "Footsteps",
    "Frame",
    "GameObject",
    "GreenroomError",
    "Hit",
    "Input",
    "Joint",
    "Key",
    "Landscape",
    "Light2D",
    "Light3D",
    "Material",
    "Mesh",
    "MeshRenderer",
    "Mix",
    "NavAgent",
    "NavMesh",
    "Panel",
    "ParticleSystem",
    "PathFollower",
    "Picture",
    "PlayerController",
    "Problem",
    "RayHit",
    "Reactions",
    "Renderer",
    "ReplayError",
    "RigidBody",
    "Scatter",
    "Scene",
    "ScreenEffect",
    "Script",
    "ScriptError",
    "ShaderError",
    "Slider",
    "Snapshot",
    "Solid",
    "Sound",
    "Spline",
    "SplinePoint",
    "SplineRepeat",
    "SplineSweep",
    "Sprite",
    "Stats",
    "Text",
    "TextBox",
    "Texture",
    "TileMap",
    "Timeline",
    "Timer",
    "Toggle",
    "Track",
    "Tween",
    "Uniforms",
    "Vector2",
    "Vector3",
    "VectorLike",
    "field",
    "play",
    "render",
    "render_many",
    "replay",
]

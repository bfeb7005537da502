"""Ready players for the Create menu, and the other components that a stock part needs when it is added."""

from collections.abc import Iterator
from functools import partial
from typing import Literal

from imgui_bundle import icons_fontawesome_6 as fa
from pyglm import glm

from greenroom.components.camera import Camera
from greenroom.components.mesh_renderer import MeshRenderer
from greenroom.editor.model import operations
from greenroom.editor.ui.panels.inspector.adding import AddListener
from greenroom.editor.ui.panels.viewport.arriving import Arriving
from greenroom.editor.ui.service import Command
from greenroom.features.controllers.facing import front_of, heading, orientation, parts
from greenroom.features.controllers.follow_camera import FollowCamera
from greenroom.features.controllers.path_follower import PathFollower
from greenroom.features.controllers.player_controller import PlayerController
from greenroom.features.physics.body import Body
from greenroom.features.physics.collider2d import Collider2D
from greenroom.features.physics.collider3d import Collider3D
from greenroom.features.solids.solid import Solid
from greenroom.features.splines.spline import Spline
from greenroom.features.sprites.sprite import Sprite
from greenroom.scene.component import Component
from greenroom.scene.component_state import state_of
from greenroom.scene.internal import graph_of
from greenroom.scene.objects import GameObject

Kind = Literal["Third person", "First person", "Side view", "2D"]
KINDS: tuple[Kind, ...] = ("Third person", "First person", "Side view", "2D")
GRAVITY = 24.0
"""With real gravity, a jump of a useful height feels like floating."""
_HEIGHT, _RADIUS = 1.8, 0.3


class StockParts(AddListener):
    def commands(self) -> Iterator[Command]:
        for kind in KINDS:
            yield Command("Create/Player", kind, partial(self._create, kind), icon=fa.ICON_FA_GAMEPAD, group=20)

    def _create(self, kind: Kind) -> None:
        document, arriving = self.editor.shown, self.editor.service(Arriving)
        with document.history.step("Create Player"):
            point = glm.dvec3(*arriving.surface_in_view().point.tolist())
            at = glm.dvec3(point.x, point.y, 0) if kind == "2D" else point
            build_player(operations.create(document, "Player", at=at, actor=True), kind)

    def component_added(self, component: Component) -> None:
        if isinstance(component, PlayerController):
            equip(component)
        elif isinstance(component, FollowCamera) and component.object.get(Camera) is None:
            # On anything but an empty object, a camera is more likely a slip, which the problem list explains.
            if len(component.object.components) == 1 and not component.object.children:
                component.object.add(_foremost_camera(component.object))
        elif isinstance(component, PathFollower) and state_of(component).spline() is None:
            _give_path(component)


def build_player(obj: GameObject, kind: Kind) -> None:
    """Make an empty object a player with a stand-in figure and a camera. Its origin is at its feet."""
    middle = (0, _HEIGHT / 2, 0)
    obj.tags |= {"player"}
    if kind == "2D":
        obj.add(PlayerController(mode="side_view", speed=6, run_speed=9, acceleration=60, jump_height=2.4))
        obj.add(Body(gravity=36))
        obj.add(Collider2D(size=(0.7, 1), center=(0, 0.5)))
        obj.create("Figure", Sprite(tint="#f0a04b", pivot=(0.5, 0)), scale=(0.7, 1, 1))
    else:
        mode = {"Third person": "third_person", "First person": "first_person", "Side view": "side_view"}[kind]
        obj.add(PlayerController(mode=mode))  # type: ignore[arg-type]
        obj.add(Body(gravity=GRAVITY))
        obj.add(Collider3D(shape="capsule", radius=_RADIUS, height=_HEIGHT, center=middle))
    if kind in ("Third person", "Side view"):
        figure, color = obj.create("Figure"), "#f0a04b"
        trunk = MeshRenderer(mesh="builtin:cylinder", color=color)
        figure.create("Trunk", trunk, position=(0, 0.9, 0), scale=(0.6, 1.2, 0.6))
        for name, height in (("Head", 1.5), ("Base", 0.3)):
            figure.create(name, MeshRenderer(mesh="builtin:sphere", color=color), position=(0, height, 0), scale=0.6)
        figure.create("Visor", MeshRenderer(color="#27313f"), position=(0, 1.5, -0.22), scale=(0.4, 0.14, 0.2))
    if kind == "First person":
        obj.create("Eyes", _foremost_camera(obj, fov=70, near=0.05), position=(0, 1.6, 0))
    else:
        _give_camera(obj, 1 if kind == "2D" else _HEIGHT, 0)


def equip(player: PlayerController) -> None:
    """Give a bare model or sprite what it lacks of the tag, a Body, a fitted collider and a camera that follows it."""
    obj = player.object
    obj.tags |= {"player"}
    if obj.get(Body) is None:
        obj.add(Body(gravity=GRAVITY))
    colliders = [each for each in parts(obj, Collider3D) if each.solid]
    is_sprite = bool(parts(obj, Sprite)) and not colliders and not parts(obj, MeshRenderer)
    if is_sprite or parts(obj, Collider2D):
        player.mode = "side_view"
        if not parts(obj, Collider2D):
            obj.add(Collider2D()).fit()
    elif obj.get(Camera):
        player.mode = "first_person"
    if player.mode != "side_view" and all(each.object is obj and each.shape == "mesh" for each in colliders):
        own = obj.get(Collider3D)
        _fit_capsule(
            own
            if own and own.solid
            else (obj.create(operations.free_name("Collider", obj)) if own else obj).add(Collider3D())
        )
        for solid in parts(obj, Solid):
            solid.collide = False
    low, high = (box[0].y, box[1].y) if (box := obj.bounds) else (obj.world_position.y, obj.world_position.y + _HEIGHT)
    feet, height = low - obj.world_position.y, high - low
    player.eye_height = round(feet + 0.89 * height, 3)
    if not parts(obj, Camera) and not len(graph_of(obj).tables.of(FollowCamera)):
        _give_camera(obj, height, feet)


def _fit_capsule(collider: Collider3D) -> None:
    """It takes the narrower width, so that outstretched arms and a tail do not keep it out of doorways."""
    collider.shape = "box"
    if not collider.fit():
        collider.size, collider.center = (2 * _RADIUS, _HEIGHT, 2 * _RADIUS), (0, _HEIGHT / 2, 0)
    width, height, depth = collider.size
    scales = [abs(each) for each in collider.object.world_scale]
    # A capsule lies along its object's Y and stays round, which suits only what is upright and evenly scaled.
    if abs(collider.object.up.y) > 0.99 and max(scales) < 1.01 * min(scales):
        radius = min(max(min(width, depth) / 2, height / 6), height / 2)
        collider.shape, collider.radius, collider.height = "capsule", round(radius, 4), height
        state_of(collider).reset("size")


def _foremost_camera(obj: GameObject, fov: float = 60, near: float = 0.1) -> Camera:
    priority = max((each.priority + 1 for each in graph_of(obj).tables.of(Camera)), default=1)
    return Camera(priority=priority, fov=fov, near=near)


def _give_camera(obj: GameObject, height: float, feet: float) -> None:
    """A camera below the player, placed where it will start, at a distance that suits the player's height."""
    player, camera = obj.require(PlayerController), _foremost_camera(obj)
    follow = FollowCamera(offset=(0, round(feet + height * 2 / 3, 3), 0), distance=round(max(height * 25 / 9, 3), 2))
    yaw, pitch = heading(obj, front_of(obj, player.front)), -18.0
    if parts(obj, Collider2D):
        camera.projection, camera.size = "orthographic", float(f"{max(height * 6, 12):.2g}")
        follow.mode, follow.distance, yaw, pitch = "side", 10, 0, 0
    elif player.mode == "side_view":
        follow.mode, follow.distance, yaw, pitch = "side", follow.distance * 2, 0, -8
    made = obj.create(operations.free_name("Player camera", obj), camera, follow)
    made.world_quaternion = turned = orientation(yaw, pitch)
    made.world_position = obj.world_position + glm.dvec3(follow.offset) + turned * glm.dvec3(0, 0, follow.distance)


def _give_path(follower: PathFollower) -> None:
    """A short straight Spline beside the object, from where it stands."""
    obj = follower.object
    if obj.parent is not None and not parts(obj, Spline):
        spline = Spline(points=[(0, 0, 0), (4, 0, 0)])
        follower.path = obj.parent.create(
            operations.free_name(f"{obj.name} path", obj.parent), spline, position=obj.position
        )

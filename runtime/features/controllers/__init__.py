"""Stock parts that make a level playable with no script: a player, its camera, and things that follow a spline."""

from greenroom.scene.registry import Registry
from greenroom.simulation.system import Phase


def register(registry: Registry) -> None:
    registry.add_components(
        f"{__name__}.player_controller:PlayerController",
        f"{__name__}.follow_camera:FollowCamera",
        f"{__name__}.path_follower:PathFollower",
    )
    registry.add_system(f"{__name__}.systems:PathFollowers", Phase.CONTROLLERS, serves="PathFollower")
    registry.add_system(f"{__name__}.systems:PlayerControllers", Phase.CONTROLLERS, serves="PlayerController")
    registry.add_system(f"{__name__}.systems:FirstPersonCameras", Phase.CAMERAS, serves="PlayerController")
    registry.add_system(f"{__name__}.systems:FollowCameras", Phase.CAMERAS, serves="FollowCamera")
    registry.add_methods("PathFollower", "play", "stop", "reverse")
    registry.add_methods("PlayerController", "jump", "respawn", "set_checkpoint")
    registry.add_methods("FollowCamera", "snap")

"""Reactions: "when this happens, do that", with no script."""

from greenroom.scene.registry import Registry
from greenroom.simulation.system import Phase

_WHENS = {
    "start": "Start",
    "enter": "Enter",
    "leave": "Leave",
    "key": "Key",
    "click": "Click",
    "timer": "Timer",
    "clip_end": "ClipEnd",
    "event": "Event",
    "value": "Value",
}
_DOS = {
    "play": "Play",
    "set": "Set",
    "tween": "Tween",
    "activate": "Activate",
    "spawn": "Spawn",
    "destroy": "Destroy",
    "count": "Count",
    "send": "Send",
    "call": "Call",
    "level": "SwitchLevel",
    "quit": "Quit",
}
_GAME_WHENS = {"paused": "Paused", "loaded": "Loaded"}
_GAME_DOS = {
    "pause": "Pause",
    "fullscreen": "Fullscreen",
    "save": "Save",
    "load": "Load",
    "delete_save": "DeleteSave",
    "reset": "Reset",
}


def register(registry: Registry) -> None:
    registry.add_components(f"{__name__}.reactions:Reactions")
    registry.add_system(f"{__name__}.runner:ReactionRunner", Phase.ACTIONS, serves="Reactions")
    registry.add_service("clip renaming", f"{__name__}.renaming:follow_clip")
    for name, cls in _WHENS.items():
        registry.add_when(name, f"{__name__}.whens:{cls}")
    for name, cls in _DOS.items():
        registry.add_do(name, f"{__name__}.dos:{cls}")
    for name, cls in _GAME_WHENS.items():
        registry.add_when(name, f"{__name__}.game:{cls}")
    for name, cls in _GAME_DOS.items():
        registry.add_do(name, f"{__name__}.game:{cls}")
    for animator in ("Animator2D", "Animator3D", "Timeline"):
        registry.add_methods(animator, "play", "pause", "resume", "stop")
    registry.add_methods("ParticleSystem", "play", "stop", "emit")
    registry.add_methods("NavAgent", "chase", "give_up", "stop", "resume", "restart_patrol")

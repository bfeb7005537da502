"""Finds a character's idle, walk, run, jump and fall clips by their names."""

import re
from functools import lru_cache

GAITS = {
    "idle": ("idl", "stand", "breath", "survey", "rest", "static"),
    "walk": ("walk", "move", "jog", "run"),
    "run": ("run", "sprint", "jog"),
    "jump": ("jump", "leap"),
    "fall": ("fall",),
}
"""How a word in the name of each gait's clip may begin, the likeliest first."""
STAND_INS = {"run": "walk", "fall": "jump", "jump": "idle"}
"""The gait that is shown in place of one that has no clip."""


@lru_cache(maxsize=256)
def clip_by_name(gait: str, names: tuple[str, ...]) -> str:
    """The clip whose name suits a gait, or "". The shortest wins, so "Walk" comes before "WalkBackwards"."""
    for start in GAITS[gait]:
        if fitting := [name for name in names if any(word.startswith(start) for word in _words(name))]:
            return min(fitting, key=len)
    # A character that comes with one clip of no telling name is nearly always walking.
    is_untold = len(names) == 1 and not any(word.startswith(sum(GAITS.values(), ())) for word in _words(names[0]))
    return names[0] if gait == "walk" and is_untold else ""


def _words(name: str) -> list[str]:
    return [word.lower() for word in re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])", name)]

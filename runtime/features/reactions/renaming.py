"""Keeps rows in step with a clip that is renamed."""

from typing import Any

from greenroom.features.animation.playback import Playback, animators
from greenroom.scene.component_state import state_of
from greenroom.scene.internal import graph_of
from greenroom.scene.values import FrozenDict

from .problems import Checker
from .reactions import Reactions


def follow_clip(animator: Playback, old: str, new: str) -> None:
    """Call this while the clip still has its old name."""

    def followed(part: FrozenDict, checker: Checker) -> Any:
        top = checker.object(part.get("target", part.get("object"))) if part.get("clip") == old else None
        players = (each for each in animators(top) if old in state_of(each).known_clips) if top else iter(())
        return FrozenDict(part, clip=new) if next(players, None) is animator else part

    for reactions in graph_of(animator.object).tables.of(Reactions):
        checker, rows = Checker(reactions.object), state_of(reactions).stored("rows")
        renamed = tuple(
            FrozenDict(row, when=followed(row["when"], checker), do=tuple(followed(do, checker) for do in row["do"]))
            for row in rows
        )
        if renamed != rows:
            reactions.rows = renamed

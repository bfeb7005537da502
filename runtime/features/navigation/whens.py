"""The reaction to a chase."""

from __future__ import annotations

from collections.abc import Iterator
from math import dist
from typing import TYPE_CHECKING, Literal

from greenroom.features.reactions.parts import named
from greenroom.features.reactions.whens import Filed, OnObject
from greenroom.scene.component_state import state_of
from greenroom.scene.fields import field
from greenroom.scene.objects import GameObject
from greenroom.scene.phrased import Words

from .behaviour import place_of
from .nav_agent import NavAgent

if TYPE_CHECKING:
    from greenroom.features.reactions.problems import Checker
    from greenroom.features.reactions.runner import ReactionRunner

_REACH, _ESCAPE = 0.25, 0.75
"""Metres beyond `stop_distance`: the target is caught within the first, and free again past the second."""
_HEIGHT = 1.5
"""The two origins may be at the feet or at the middle, so this much height between them is no distance."""


class Chase(OnObject):
    """A NavAgent gives chase, gets within its stop distance of the target, or gives up."""

    title = "A guard sees, catches or loses its target"
    other = "The target"

    action: Literal["catches", "sees", "loses"] = field("catches")

    def phrase(self, words: Words) -> str:
        return f"{named(self.object, words)} {self.action} its target"

    def problems(self, checker: Checker) -> Iterator[str]:
        if obj := checker.object(self.object):
            if not (agents := _agents(obj)):
                yield f"{obj.name!r} has no NavAgent."
            elif not any(each.target or each.target_tag for each in agents):
                yield f"The NavAgent of {obj.name!r} chases nothing. Give it a target or a target tag."

    @classmethod
    def poll(cls, runner: ReactionRunner, filed: Filed) -> None:
        by_object: dict[int, list[NavAgent]] = {}
        for agent in runner.graph.tables.of(NavAgent):
            if state_of(agent).last_seen is not None and agent.enabled and agent.object.active_in_hierarchy:
                obj: GameObject | None = agent.object
                while obj is not None:
                    by_object.setdefault(obj.id, []).append(agent)
                    obj = obj.parent
        causes = []
        for identity, reactions in filed.items():
            for reaction in reactions:
                when, before = reaction.when, reaction.memory or {}
                assert isinstance(when, Chase) and isinstance(identity, int)
                now = {
                    state_of(agent): target
                    for agent in by_object.get(identity, ())
                    if (target := state_of(agent).quarry) is not None
                    and (when.action != "catches" or _has_caught(agent, target, state_of(agent) in before))
                }
                new, old = (before, now) if when.action == "loses" else (now, before)
                causes += [(reaction, target) for agent, target in new.items() if agent not in old]
                reaction.memory = now
        runner.fire(causes)


def _agents(top: GameObject) -> list[NavAgent]:
    return [each for obj in (top, *top.walk()) for each in obj.components if isinstance(each, NavAgent)]


def _has_caught(agent: NavAgent, target: GameObject, had: bool) -> bool:
    if agent.activity != "chasing" or agent.stopped or not (target.alive and target.active_in_hierarchy):
        return False
    here, there = place_of(agent.object), place_of(target)
    reach = agent.stop_distance + (_ESCAPE if had else _REACH)
    return dist(here[::2], there[::2]) <= reach and abs(here[1] - there[1]) <= max(reach, _HEIGHT)

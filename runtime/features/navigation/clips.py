"""Plays the idle, walk and run clips of the models that NavAgents move."""

from __future__ import annotations

from pyglm import glm

from greenroom.features.animation.animator3d import Animator3D
from greenroom.features.animation.gaits import clip_by_name
from greenroom.scene.component_state import state_of
from greenroom.scene.internal import of_family
from greenroom.scene.objects import GameObject
from greenroom.simulation.system import System

from .nav_agent import NavAgent

_TURNS = 8
"""Each animator is looked at once in this many steps, which keeps a crowd cheap."""
_FADE = 0.2


class AgentClips(System):
    def update(self, dt: float) -> None:
        animators = self.graph.tables.of(Animator3D).items
        for animator in animators[self.simulation.steps % _TURNS :: _TURNS] if dt else ():
            agent = animator and _agent_of(animator.object)
            if animator and agent and agent.animate and agent.enabled and animator.enabled:
                _show(agent, animator)


def _agent_of(obj: GameObject | None) -> NavAgent | None:
    while obj is not None and obj.active_in_hierarchy:
        if agent := of_family(obj, NavAgent):
            return agent
        obj = obj.parent
    return None


def _show(agent: NavAgent, animator: Animator3D) -> None:
    names = tuple(state_of(animator).known_clips)
    idle, walk, run = (clip_by_name(gait, names) for gait in ("idle", "walk", "run"))
    if animator.playing and animator.current not in (idle, walk, run):
        return
    speed = glm.length(agent.velocity)
    if speed <= 0.1:
        clip, usual = idle, 0.0
    elif run and speed > max(agent.speed * 1.1, (agent.speed + agent.chase_speed) / 2):
        clip, usual = run, agent.chase_speed
    else:
        clip, usual = walk, agent.speed
    if clip:
        rate = round(min(max(speed / usual, 0.5), 2), 1) if usual else 1
        animator.play(clip, loop=True, speed=rate, fade=_FADE)
    elif animator.playing and animator.current != idle:
        animator.time = 0
        animator.pause()

"""Naming the attribute through which a snapshot reached something that it cannot capture."""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import suppress
from types import ModuleType
from typing import TYPE_CHECKING, Any

from greenroom.core.checkpoint import Checkpoint
from greenroom.core.constant import is_ours
from greenroom.core.errors import GreenroomError, InvalidTypeError
from greenroom.core.state_kinds import ATTRIBUTES
from greenroom.scene.component import Component
from greenroom.scene.objects import GameObject
from greenroom.simulation.scripting.namespaces import NAMESPACE
from greenroom.simulation.system import System
from greenroom.simulation.timers import ScheduledCall

from .capture import fixed_parts, held_parts, visitor_for

if TYPE_CHECKING:
    from greenroom.engine import Engine


def refusal(engine: Engine, checkpoint: Checkpoint, culprit: object) -> InvalidTypeError:
    everything = [obj for _, objects, _ in checkpoint.groups for obj in objects]
    landmarks = [each for each in everything if isinstance(each, (Component, GameObject, System))]
    outside = {*map(id, (*fixed_parts(engine), *held_parts(engine), *landmarks))}
    place, cure = "A callback", "Keep it out of the scene."
    for label, value, its_cure in _places(engine, checkpoint):
        (search := Checkpoint(visitor_for)).seen = outside
        search.reach([value])
        search.walk()
        if any(each is culprit for each in search.opaque):
            place, cure = label, its_cure
            break
    what = f"{culprit.name!r} of another scene" if isinstance(culprit, GameObject) else f"a {type(culprit).__name__}"
    return InvalidTypeError(f"The scene cannot be captured. {place} holds {what}, whose state cannot be saved. {cure}")


def _places(engine: Engine, checkpoint: Checkpoint) -> Iterator[tuple[str, Any, str]]:
    """Where users keep things, most specific first: a label, what is there, and what to do about it."""
    entries = [
        (kind, *entry) for kind, objects, states in checkpoint.groups for entry in zip(objects, states, strict=True)
    ]
    holders = [(obj, state) for kind, obj, state in entries if kind.name == ATTRIBUTES and not is_ours(type(obj))]
    for holder, state in holders:
        if on := _on(holder):
            for name, value in state.items():
                yield f"{type(holder).__name__}.{name}{on}", value, _leave_out(name, "its class")
    for key, value in engine.simulation.state.items():
        yield f"scene.state[{key!r}]", value, "Keep it somewhere else."
    for kind, holder, state in entries:
        for name, value in state.items() if kind is NAMESPACE else ():
            if isinstance(holder, ModuleType):
                file = os.path.basename(holder.__file__ or "")
                yield f"The global {name} in {file}", value, _leave_out(name, "that file")
            else:
                yield f"{holder.__name__}.{name}", value, _leave_out(name, "its class")
        if isinstance(holder, ScheduledCall):
            cure = "Let its function reach that through an attribute that is listed in `__transient__`."
            yield f"A timer of {type(holder.owner).__name__}{_on(holder.owner)}", holder.callback, cure
    for holder, state in holders:
        for name, value in state.items():
            yield f"{type(holder).__name__}.{name}", value, _leave_out(name, "its class")


def _on(holder: Any) -> str:
    with suppress(GreenroomError, AttributeError):
        if isinstance(holder.object, GameObject):
            return f" on {holder.object.name!r}"
    return ""


def _leave_out(name: str, where: str) -> str:
    return f'To leave it out of snapshots, put `__transient__ = ("{name}",)` in {where}.'

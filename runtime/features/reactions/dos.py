"""What a reaction can do. A Do whose target has been destroyed does nothing."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterable
from numbers import Real
from typing import TYPE_CHECKING, Annotated, Any, Literal

from pyglm import glm

from greenroom.core.errors import InvalidTypeError, InvalidValueError, NotFoundError, did_you_mean
from greenroom.features.timeline.easing import EASES
from greenroom.scene import properties
from greenroom.scene.component import Placeholder
from greenroom.scene.component_state import state_of
from greenroom.scene.converted import Vector3
from greenroom.scene.field_types import Asset, ChoiceType, ReferenceType
from greenroom.scene.fields import field as declare
from greenroom.scene.hooks import check_runs_when_called
from greenroom.scene.internal import graph_of, row_of
from greenroom.scene.objects import GameObject
from greenroom.scene.phrased import Words
from greenroom.scene.records import OBJECT
from greenroom.scene.values import Ref
from greenroom.simulation.events import send_event
from greenroom.simulation.scripting.script import Script
from greenroom.storage.script_source import ScriptReader

from . import members
from .parts import Do, named
from .settings import OTHER, EventName, FieldValueType, NameType, Plain, Target, ValueName
from .whens import Value

if TYPE_CHECKING:
    from .problems import Checker
    from .runner import Run


class OnTarget(Do):
    """A base for what is done to one object."""

    target: Target = declare(help="The object to act on.")

    def run(self, run: Run) -> None:
        if obj := run.object(self.target):
            self.act(obj, run)

    def act(self, obj: GameObject, run: Run) -> None:
        raise NotImplementedError

    def repeats_on_load(self, run: Run) -> bool:
        from greenroom.snapshots.level_changes import is_saved

        return not is_saved(run.object(self.target))

    def problems(self, checker: Checker) -> Iterable[str]:
        if obj := checker.object(self.target):
            self.check(obj)
        return ()

    def check(self, obj: GameObject) -> None:
        """Raise what `act` would for this object, with no effect and no script run."""


class Play(OnTarget):
    """Play a clip of a Timeline or an animator, on the target or below it."""

    title = "Play a clip"

    clip: Annotated[str, NameType("clip", "First")] = declare()
    reverse: bool = declare(False, help="Backwards, from where the clip is now. It closes a door that is opening.")
    loop: bool = declare(False)
    restart: bool = declare(False, help="From the start, even if it is playing.")

    def phrase(self, words: Words) -> str:
        how = " backwards" * self.reverse + " from the start" * self.restart
        clip = words(self.clip) if self.clip else "the first clip"
        return f"{'loop' if self.loop else 'play'} {clip}{how} on {named(self.target, words)}"

    def check(self, obj: GameObject) -> None:
        members.animator_with(obj, self.clip)

    def act(self, obj: GameObject, run: Run) -> None:
        animator = members.animator_with(obj, self.clip)
        animator.play(self.clip or 0, loop=self.loop, reverse=self.reverse, restart=self.restart)


class Set(OnTarget):
    """Give a field of the target, or of one of its components or scripts, a value."""

    title = "Set a field"

    field: Annotated[str, NameType("field")] = declare()
    value: Annotated[Any, FieldValueType()] = declare()

    def phrase(self, words: Words) -> str:
        if not self.field:
            return f"set a field of {named(self.target, words)}"
        return f"set {self.field} of {named(self.target, words)} to {words(_rounded(self.value))}"

    def check(self, obj: GameObject) -> None:
        owner, name, _ = members.split_field(self.field)
        if owner and type(component := members.component_named(obj, owner)) is Placeholder:
            known = ScriptReader(graph_of(obj).folder).fields(state_of(component).key)
            if known is not None and name not in known:
                raise NotFoundError(f"{owner} has no field {name!r} to set.{did_you_mean(name, known)}")
        else:
            self._checked(members.property_of(obj, self.field))

    def _checked(self, found: members.Property) -> Any:
        return OTHER if self._takes_other(found) else found.field_type.check(self.value, self.field)

    def _takes_other(self, found: members.Property) -> bool:
        return self.value == OTHER and isinstance(found.field_type, ReferenceType)

    def act(self, obj: GameObject, run: Run) -> None:
        found = members.property_of(obj, self.field)
        value = self._checked(found)
        if self._takes_other(found):
            value = found.field_type.check(run.object(OTHER), self.field)
        if found.axis is not None:
            holder = obj if found.key == OBJECT else members.component_named(obj, members.split_field(self.field)[0])
            parts = list(getattr(holder, found.declared.name))
            parts[found.axis] = value
            value = found.declared.field_type.check(parts, self.field)
        properties.edit(obj, found.key, found.declared.name, value)


def _rounded(value: Any) -> Any:
    return tuple(map(_rounded, value)) if type(value) is tuple else round(value, 4) if type(value) is float else value


class Tween(Set):
    """Change a number, a vector or a colour smoothly, from what it is now."""

    title = "Tween a field"

    seconds: float = declare(1.0, min=0, unit="s")
    ease: Annotated[str, ChoiceType(EASES)] = declare("ease_in_out")

    def phrase(self, words: Words) -> str:
        how = "" if self.ease == self.fields["ease"].default else f" ({self.ease})"
        return f"tween{super().phrase(words).removeprefix('set')} in {self.seconds:g} s{how}"

    def _checked(self, found: members.Property) -> Any:
        if not members.blends(found.field_type):
            raise InvalidTypeError(f"{self.field} has no values in between, so it cannot be tweened. Set it instead.")
        return super()._checked(found)

    def act(self, obj: GameObject, run: Run) -> None:
        value = self._checked(members.property_of(obj, self.field))
        obj.scene.tween(obj, self.field, value, seconds=self.seconds, ease=self.ease)


class Activate(OnTarget):
    """Switch an object, and all below it, on or off."""

    title = "Activate or deactivate"

    mode: Literal["activate", "deactivate", "toggle"] = declare("activate")

    def phrase(self, words: Words) -> str:
        return f"{self.mode} {named(self.target, words)}"

    def act(self, obj: GameObject, run: Run) -> None:
        obj.active = not obj.active if self.mode == "toggle" else self.mode == "activate"


class Spawn(Do):
    """Add an instance of a prefab or a model to the level."""

    title = "Spawn a prefab"

    prefab: Asset = declare(accepts="scene")
    at: Target = declare(help="It gets this object's place and rotation, and does not become its child.")
    offset: Vector3 = declare(unit="m", help="From there, along that object's axes.")

    def phrase(self, words: Words) -> str:
        stored: Any = self.offset
        where = f"{words(_rounded(stored))} from" if any(stored) else "at"
        return f"spawn {_file(self.prefab, words)} {where} {named(self.at, words)}"

    def run(self, run: Run) -> None:
        reaction = run.reaction
        at = run.object(self.at) if type(self.at) is Ref else run.other if self.at else reaction.object
        if at is not None and row_of(at):
            position, turn = at.world_position, at.world_quaternion
        elif at is reaction.object and run.place:
            position, turn = glm.dvec3(*run.place[0]), glm.dquat(*run.place[1])
        else:
            return
        lineage = self._lineage(run)
        made = run.simulation.graph.root.instantiate(self.prefab)
        made.world_position = glm.dvec3(position) + glm.dquat(turn) * glm.dvec3(*self.offset)
        made.world_quaternion = glm.dquat(turn) * made.world_quaternion
        if lineage:
            reaction.runner.spawned[made] = lineage

    def _lineage(self, run: Run) -> tuple[str, ...]:
        """A prefab that spawns itself as it starts is a chain too, with a link in each step."""
        reaction = run.reaction
        if reaction.kind != "start" or reaction.condition or run.place:
            return ()
        top: GameObject | None = reaction.object
        while top is not None and top not in reaction.runner.spawned_before:
            top = top.parent
        lineage = (*(reaction.runner.spawned_before[top] if top else ()), str(self.prefab))
        if lineage[-1] in lineage[:-1]:
            names = " -> ".join(map(os.path.basename, lineage))
            raise InvalidValueError(f"An endless chain of spawns was stopped: {names}. Give it a delay or a condition.")
        return lineage


def _file(path: Any, words: Words) -> str:
    return words(path) if path else "..."


class Destroy(OnTarget):
    """Remove an object and all below it."""

    title = "Destroy an object"

    def phrase(self, words: Words) -> str:
        return f"destroy {named(self.target, words)}"

    def act(self, obj: GameObject, run: Run) -> None:
        obj.destroy()


class Count(Do):
    """Change a value of scene.state, such as the score. One that is not set counts as 0."""

    title = "Count a value"

    name: ValueName = declare(help="Any name, such as coins. A Text shows it as {coins}.")
    operation: Literal["add", "subtract", "set"] = declare("add")
    amount: float = declare(1.0)

    def phrase(self, words: Words) -> str:
        name, amount = self.name or "...", words(self.amount)
        phrases = {"add": f"add {amount} to {name}", "subtract": f"subtract {amount} from {name}"}
        return phrases.get(self.operation, f"set {name} to {amount}")

    def run(self, run: Run) -> None:
        state = run.simulation.state
        amount = int(self.amount) if self.amount.is_integer() else self.amount
        old = 0 if self.operation == "set" else state.get(self.name, 0)
        if not isinstance(old, Real):
            raise InvalidTypeError(f"scene.state[{self.name!r}] holds a {type(old).__name__}, which cannot be counted.")
        state[self.name] = old + (-amount if self.operation == "subtract" else amount)
        Value.test_again(run.reaction.runner, self.name)


class Send(Do):
    """Send a named event, which other reactions and scripts hear at once."""

    title = "Send an event"

    event: EventName = declare()
    to: Literal["everyone", "target"] = declare("everyone", help="Every object, or only one and those below it.")
    target: Target = declare(when={"to": ("target",)})

    def phrase(self, words: Words) -> str:
        whom = f" to {named(self.target, words)}" if self.to == "target" else ""
        return f"send {words(self.event) if self.event else '...'}{whom}"

    def run(self, run: Run) -> None:
        owner, to = run.reaction.object, run.object(self.target) if self.to == "target" else None
        if to is not None or self.to == "everyone":
            send_event(run.simulation, self.event, owner if row_of(owner) else None, to)


class Call(OnTarget):
    """Call a public method of a script, or one such as play or stop of a built-in component."""

    title = "Call a method"

    method: Annotated[str, NameType("method")] = declare()
    argument: Plain = declare(help="A number or some text for a script's method. Leave it empty for none.")

    def phrase(self, words: Words) -> str:
        given = "" if self.argument is None else words(self.argument)
        return f"call {self.method or '...'}({given}) on {named(self.target, words)}"

    def check(self, obj: GameObject) -> None:
        owner, _, name = self.method.rpartition(".")
        names = members.method_names(members.component_named(obj, owner), graph_of(obj).folder)
        if names is not None and name not in names:
            raise NotFoundError(f"{owner} has no method {name!r} that a reaction may call.{did_you_mean(name, names)}")

    def act(self, obj: GameObject, run: Run) -> None:
        (owner, _, name), scripts = self.method.rpartition("."), run.simulation.scripts
        component = members.component_named(obj, owner)
        if type(component) is Placeholder:
            # The loader refuses a file that is not trusted.
            component = scripts.load(component)
        self.check(obj)
        function = members.methods_of(type(component))[name]
        check_runs_when_called(function, self.method)
        if not isinstance(component, Script):
            function(component, *self._arguments(component))
        elif scripts.ensure_started(component):
            scripts.call(obj, owner, name, function, (component, *self._arguments(component)))

    def _arguments(self, component: Any) -> tuple[Any, ...]:
        if self.argument is not None and not state_of(component).info.is_users:
            raise InvalidValueError(f"{self.method} takes no argument from a reaction.")
        return () if self.argument is None else (self.argument,)


class SwitchLevel(Do):
    """Replace the level by another scene file, once the step is over. The values of scene.state stay."""

    title = "Switch level"

    level: Asset = declare(accepts="scene")

    def phrase(self, words: Words) -> str:
        return f"switch to {_file(self.level, words)}"

    def run(self, run: Run) -> None:
        run.simulation.graph.root.scene.switch_level(self.level)


class Quit(Do):
    """Close the game, or stop Play, once the step is over."""

    title = "Quit"

    def phrase(self, words: Words) -> str:
        return "quit"

    def run(self, run: Run) -> None:
        if not run.simulation.stepping:
            sys.exit()
        run.simulation.after_step.append(sys.exit)

"""What can set a reaction off."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Iterator, Mapping
from functools import partial
from typing import TYPE_CHECKING, Annotated, Any, ClassVar, Literal

from greenroom.core.errors import NotFoundError, did_you_mean
from greenroom.features.animation.playback import animators
from greenroom.features.physics.carriers import carrier_of
from greenroom.features.physics.collider import Collider, Hit
from greenroom.features.physics.listeners import ENTER, EXIT
from greenroom.scene.component_state import state_of
from greenroom.scene.fields import field
from greenroom.scene.internal import sorted_tags
from greenroom.scene.objects import GameObject
from greenroom.scene.phrased import Words
from greenroom.simulation.bindings import project_bindings
from greenroom.simulation.scripting.script import SHORTEST_PERIOD

from .clicks import clicked_among
from .members import animator_with
from .parts import Condition, When, named
from .settings import EventName, NameType, Source

if TYPE_CHECKING:
    from .problems import Checker
    from .runner import Reaction, ReactionRunner

Filed = Mapping[Hashable, Iterable["Reaction"]]


class Start(When):
    """The first step in which the object is active."""

    title = "This object starts"

    def phrase(self, words: Words) -> str:
        return "this object starts"


class OnObject(When):
    """A base for what happens to one object. `notify` finds it by that object's id."""

    object: Source = field(help="The object to watch, with all that is below it.")

    def key(self, owner: GameObject) -> Hashable:
        return self.object.id if self.object else owner.id


class Enter(OnObject):
    """A collider begins to touch the object's collider."""

    title = "Something enters"
    other = "What entered"
    hooks = (ENTER, EXIT)
    _hook: ClassVar[str] = ENTER

    tag: Annotated[str, NameType("tag", "Any")] = field(help="Only an object with this tag, or a part of one.")
    group: Annotated[str, NameType("group", "Any")] = field(help="Only a collider of this group.")

    def phrase(self, words: Words) -> str:
        which = f" tagged {self.tag}" * bool(self.tag) + f" of the group {self.group}" * bool(self.group)
        return f"something{which} {'enters' if self._hook == ENTER else 'leaves'} {named(self.object, words)}"

    def problems(self, checker: Checker) -> Iterator[str]:
        if (obj := checker.object(self.object)) and not any(
            isinstance(each, Collider) for below in (obj, *obj.walk()) for each in below.components
        ):
            yield f"{obj.name!r} has no collider. Add one, and untick Solid to make it a trigger."

    def hear(self, reaction: Reaction, hook: str, *arguments: Any) -> GameObject | None:
        """An object with several colliders enters with its first, and leaves with its last."""
        hit: Hit = arguments[0]
        reaction.memory = reaction.memory or ({}, {})
        contacts, counts = reaction.memory
        pair = state_of(hit.collider), state_of(hit.other_collider)
        if hook == EXIT:
            if (visitor := contacts.pop(pair, None)) is None:
                return None
            counts[visitor] -= 1
            is_change = not counts[visitor] and not counts.pop(visitor)
        else:
            visitor = self._visitor(hit, reaction.runner.simulation.steps <= reaction.first_step)
            if visitor is None or pair in contacts:
                return None
            contacts[pair], counts[visitor] = visitor, counts.get(visitor, 0) + 1
            is_change = counts[visitor] == 1
        return visitor if is_change and hook == self._hook else None

    def _visitor(self, hit: Hit, is_first_step: bool) -> GameObject | None:
        if self.group and hit.other_collider.group != self.group:
            return None
        if self.tag:
            tagged: GameObject | None = hit.other
            while tagged is not None and self.tag not in sorted_tags(tagged):
                tagged = tagged.parent
            return tagged
        carrier = carrier_of(hit.other)
        # The floor that a trigger was placed in has not entered it.
        if is_first_step and not (self.group or carrier or carrier_of(state_of(hit.collider).object)):
            return None
        return carrier or hit.other


class Leave(Enter):
    """A collider no longer touches the object's collider."""

    title = "Something leaves"
    other = "What left"
    _hook = EXIT


class Key(When):
    """A binding of the project, a key, or a button of the mouse or a gamepad."""

    title = "A key is pressed"
    polls_paused = True

    button: Annotated[str, NameType("key")] = field("space")
    action: Literal["pressed", "released"] = field("pressed")
    while_paused: bool = field(False, help="Also while the game is paused. A row that resumes it always does.")

    def key(self, owner: GameObject) -> Hashable:
        return self.button, self.action

    def phrase(self, words: Words) -> str:
        return f"{self.button.replace('_', ' ').title() or '...'} is {self.action}"

    def problems(self, checker: Checker) -> Iterator[str]:
        # A script may bind a name as it starts, so only a near miss of a key's name is sure to be wrong.
        known = project_bindings(checker.graph.folder).buttons
        if not {self.button, self.button.lower()} & known.keys() and (hint := did_you_mean(self.button, known)):
            try:
                checker.graph.host.simulation.input.pressed(self.button)
            except NotFoundError:
                yield f"There is no key, mouse button or binding named {self.button!r}.{hint}"

    def begin(self, reaction: Reaction) -> None:
        reaction.runner.simulation.input.pressed(self.button)

    @classmethod
    def poll(cls, runner: ReactionRunner, filed: Filed) -> None:
        keys, causes = runner.simulation.input, []
        for reactions in filed.values():
            when: Any = next(iter(reactions)).when
            try:
                if (keys.pressed if when.action == "pressed" else keys.released)(when.button):
                    causes += [(each, None) for each in reactions if not runner.is_paused or _hears_paused(each)]
            except NotFoundError:
                # `begin` has reported it.
                continue
        runner.fire(causes)


def _hears_paused(reaction: Reaction) -> bool:
    """The pause binding and its keys count too, since their rows may close a menu that pauses the game."""
    when: Any = reaction.when
    buttons = reaction.runner.simulation.input_feed.bindings.buttons
    is_pause_key = not set(buttons["pause"]).isdisjoint(buttons.get(when.button.lower(), ()))
    return when.while_paused or is_pause_key or any(each["type"] == "pause" for each in reaction.row["do"])


class Click(OnObject):
    """The left mouse button is pressed on the object's mesh, sprite or collider."""

    title = "An object is clicked"
    other = "What was clicked"

    def phrase(self, words: Words) -> str:
        return f"{named(self.object, words)} is clicked"

    @classmethod
    def poll(cls, runner: ReactionRunner, filed: Filed) -> None:
        if runner.simulation.input.pressed("mouse_left") and (found := clicked_among(runner.graph, filed)):
            runner.notify("click", found[0].id, found[1])


class Timer(When):
    """Game time passes, counted from the object's start."""

    title = "Time passes"

    seconds: float = field(1.0, min=SHORTEST_PERIOD, unit="s")
    repeat: bool = field(True, help="Again and again, and at most once in a step.")

    def phrase(self, words: Words) -> str:
        return f"{'another ' * self.repeat}{self.seconds:g} s has passed"

    def begin(self, reaction: Reaction) -> None:
        reaction.memory = reaction.runner.step_began
        reaction.runner.schedule(reaction, reaction.memory + self.seconds)

    def wake(self, reaction: Reaction) -> None:
        if self.repeat:
            # Multiply, because the rounding error of a running sum would eventually make it a step late.
            laps = (reaction.runner.simulation.time - reaction.memory + 2e-9) // self.seconds
            reaction.runner.schedule(reaction, reaction.memory + (laps + 1) * self.seconds)
        reaction.fire()


class ClipEnd(OnObject):
    """A clip that does not loop reaches its end, on the object or below it."""

    title = "A clip ends"
    other = "What played it"

    clip: Annotated[str, NameType("clip", "Any")] = field()

    def phrase(self, words: Words) -> str:
        return f"{words(self.clip) if self.clip else 'a clip'} ends on {named(self.object, words)}"

    def problems(self, checker: Checker) -> Iterable[str]:
        if obj := checker.object(self.object):
            animator_with(obj, self.clip)
        return ()

    def begin(self, reaction: Reaction) -> None:
        top = reaction.runner.graph.objects.get(self.object.id) if self.object else reaction.object
        found = animators(top) if top else ()
        reaction.memory = [each.on_end(partial(self._ended, reaction, each.object)) for each in found]

    def _ended(self, reaction: Reaction, player: GameObject, clip: str) -> None:
        if self.clip in ("", clip):
            reaction.fire(player)

    def end(self, reaction: Reaction) -> None:
        for cancel in reaction.memory or ():
            cancel()


class Event(When):
    """A reaction or a script sends an event of this name."""

    title = "An event is sent"
    other = "The sender"

    event: EventName = field()

    def key(self, owner: GameObject) -> Hashable:
        return self.event

    def phrase(self, words: Words) -> str:
        return f"the event {words(self.event) if self.event else '...'} is sent"


class Value(When, Condition):
    """A value of scene.state passes the test, having failed it before. One that is not set passes none."""

    title = "A value reaches a number"
    fields = Condition.fields
    polls_paused = True

    def key(self, owner: GameObject) -> Hashable:
        return self.name

    def phrase(self, words: Words) -> str:
        if self.test == ">=":
            return f"{self.name or '...'} reaches {words(self.value)}"
        return Condition.phrase(self, words)

    @classmethod
    def poll(cls, runner: ReactionRunner, filed: Filed) -> None:
        for name in list(filed):
            cls.test_again(runner, name)

    @staticmethod
    def test_again(runner: ReactionRunner, name: Hashable) -> None:
        state, causes = runner.simulation.state, []
        for reaction in runner.filed("value", name):
            when: Any = reaction.when
            held, reaction.memory = reaction.memory, name in state and when.holds(state) and reaction.is_active
            if reaction.memory and not held:
                causes.append((reaction, None))
        runner.fire(causes)

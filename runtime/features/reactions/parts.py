"""The parts of a reaction. A feature adds its own by subclassing When or Do, for `Registry.add_when` or `add_do`.

A part declares its settings as a component declares its fields, and has them as attributes in their stored form.
"""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Iterator, Mapping
from typing import TYPE_CHECKING, Any, ClassVar

from greenroom.core.constant import Constant
from greenroom.scene.fields import Field, declared_fields, field
from greenroom.scene.objects import GameObject
from greenroom.scene.phrased import Words

from .settings import OTHER, TEST_WORDS, TESTS, Plain, Test, ValueName

if TYPE_CHECKING:
    from .problems import Checker
    from .runner import Reaction, ReactionRunner, Run


class Part(Constant):
    title: ClassVar[str]
    """Its entry in the inspector's list. The first line of the docstring is the help."""
    fields: ClassVar[dict[str, Field]] = {}

    def __init_subclass__(cls) -> None:
        cls.fields = cls.fields | declared_fields(cls, cls.fields)

    def __init__(self, stored: Mapping[str, Any]) -> None:
        vars(self).update({name: stored.get(name, each.default) for name, each in self.fields.items()})

    def settings(self) -> Iterator[Field]:
        """The settings that apply, given the others."""
        for each in self.fields.values():
            if all(getattr(self, other) in allowed for other, allowed in (each.declared.when or {}).items()):
                yield each

    def phrase(self, words: Words) -> str:
        """Its share of the row's sentence, such as "the key E is pressed" or "destroy this object"."""
        raise NotImplementedError

    def problems(self, checker: Checker) -> Iterable[str]:
        """What is wrong besides a missing object, file or name. This must run no script."""
        return ()


class When(Part):
    """Something that happens. Whoever sees it happen calls `ReactionRunner.notify`, or `fire` from a method here."""

    hooks: ClassVar[tuple[str, ...]] = ()
    """The script hooks that `hear` is told of, on the object whose id `key` gives."""
    other: ClassVar[str] = ""
    """Words for the object that sets it off, such as "what entered". "" if there is none."""
    polls_paused: ClassVar[bool] = False
    """Whether `poll` is called while the game is paused too."""

    def key(self, owner: GameObject) -> Hashable:
        """What the runner files the reaction under, so that `notify` finds it at once: an object's id, or a name."""
        return None

    def begin(self, reaction: Reaction) -> None:
        """Called in the first step in which the reaction is active."""

    def end(self, reaction: Reaction) -> None:
        """Called when a reaction that has begun is removed, or is given another When."""

    def wake(self, reaction: Reaction) -> None:
        """Called at the time that was given to `ReactionRunner.schedule`."""

    def hear(self, reaction: Reaction, hook: str, *arguments: Any) -> GameObject | None:
        """Return the object that sets the reaction off, or None if this does not."""
        return None

    @classmethod
    def poll(cls, runner: ReactionRunner, filed: Mapping[Hashable, Iterable[Reaction]]) -> None:
        """Called once a step while the scene has such reactions, with all of them by their keys."""


class Do(Part):
    def run(self, run: Run) -> None:
        """Do it. An exception is reported as a script's would be."""
        raise NotImplementedError

    def repeats_on_load(self, run: Run) -> bool:
        """Whether a start row does this again after a load, because no saved game holds what it did."""
        return False


class Condition(Part):
    """A test of a value in `scene.state`."""

    title = "Only if"

    name: ValueName = field(
        help="The name of the value. One that is not set counts as 0. has_save is 1 if a save exists."
    )
    test: Test = field(">=")
    value: Plain = field(1)

    def holds(self, state: Mapping[Any, Any]) -> bool:
        try:
            return bool(TESTS[self.test](state.get(self.name, 0), self.value))
        except TypeError:
            # Text is neither more nor less than a number.
            return False

    def phrase(self, words: Words) -> str:
        if self.name == "has_save" and (exists := self.holds({self.name: True})) != self.holds({}):
            return "a save exists" if exists else "no save exists"
        return f"{self.name or '...'} {TEST_WORDS[self.test]} {words(self.value)}"


def named(target: Any, words: Words) -> str:
    """Words for the value of a Source or a Target."""
    return "this object" if target is None else "the other object" if target == OTHER else words(target)

"""What widgets set off. A Button sets off the When that a click on a mesh does."""

from collections.abc import Iterator
from typing import ClassVar

from greenroom.features.reactions.parts import named
from greenroom.features.reactions.problems import Checker
from greenroom.features.reactions.whens import OnObject
from greenroom.scene.phrased import Words

from .widgets import Panel, Slider, TextBox, Toggle, Widget, widget_on


class _OnWidget(OnObject):
    other = "The widget"
    _kinds: ClassVar[tuple[type[Widget], ...]]

    def phrase(self, words: Words) -> str:
        return f"{named(self.object, words)} is {type(self).__name__.lower()}"

    def problems(self, checker: Checker) -> Iterator[str]:
        obj = checker.object(self.object)
        if obj and not any(isinstance(widget_on(each), self._kinds) for each in (obj, *obj.walk())):
            yield f"{obj.name!r} has no {' or '.join(each.__name__ for each in self._kinds)}."


class Changed(_OnWidget):
    """The player changes the value of a Slider, a Toggle or a TextBox."""

    title = "A widget is changed"
    _kinds = (Slider, Toggle, TextBox)


class Submitted(_OnWidget):
    """The player presses Enter in a TextBox, or lets go of a Slider."""

    title = "A widget is submitted"
    _kinds = (TextBox, Slider)


class Cancelled(_OnWidget):
    """The player presses Escape, or a gamepad's B or Start, in a menu or a TextBox."""

    title = "A menu is cancelled"
    _kinds = (Panel, TextBox)

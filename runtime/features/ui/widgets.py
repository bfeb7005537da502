"""The components of a game's interface. Their lengths are in units, of which a window's shorter side has 720."""

from __future__ import annotations

from collections.abc import Iterator
from math import isfinite
from numbers import Real
from typing import Annotated, Any, ClassVar, Literal, TypeVar, cast

from greenroom.assets.cache import Assets
from greenroom.core.errors import InvalidValueError
from greenroom.features.reactions.settings import NameType
from greenroom.features.text.text import Anchor
from greenroom.scene.component import Component
from greenroom.scene.component_state import ComponentState, state_of
from greenroom.scene.converted import Converted, Vector2, VectorLike
from greenroom.scene.field_types import Asset, Color, Range, VectorType
from greenroom.scene.fields import Field, field
from greenroom.scene.internal import components_of
from greenroom.scene.objects import GameObject

from . import bindings

LONGEST = 100_000.0
MOST_TYPED = 2000
ACCENT = (0.31, 0.56, 1.0)
INK = (0.94, 0.95, 0.98)
_WELL = (0.03, 0.04, 0.06, 0.75)
_STACKED = {"layout": ("row", "column")}

_SECTIONS = {
    "": "text value max_length minimum maximum step direction image fit layout padding gap justify align",
    "Behaviour": "menu pauses disabled click_through",
    "Place": "anchor offset size width_mode height_mode margin reference_size",
    "Bound to": "state_name target target_field",
    "Look": "color fill_color accent text_color font_size font corner_radius shadow crisp opacity",
    "Skin": "skin fill_skin knob_skin skin_border skin_scale skin_tint",
}
SECTIONS = {heading: names.split() for heading, names in _SECTIONS.items()}
"""The order of the fields in the inspector, by heading."""

SizeMode = Literal["fixed", "fit", "fill"]
W = TypeVar("W", bound="Widget")


class EdgesType(VectorType):
    """Left, top, right and bottom. It reads as a tuple."""

    def __init__(self) -> None:
        super().__init__(4, Range(0, LONGEST))

    def present(self, stored: Any, owner: ComponentState[Any], field: str) -> Any:
        return stored


Edges = Annotated[Converted[tuple[float, float, float, float], VectorLike], EdgesType()]


def _size(width: float, height: float) -> Any:
    return field((width, height), min=0, max=LONGEST, help="Its width and height, where their mode is fixed.")


def _radius(default: float) -> Any:
    return field(default, min=0, max=LONGEST, help="How round its corners are.")


def _color(default: tuple[float, ...]) -> Any:
    return field(default, help="Its background, if it has no skin.")


class WidgetState(ComponentState[W]):
    @property
    def is_outside_saves(self) -> bool:  # type: ignore[override]
        """A game that was saved from a menu must not come back with that menu open."""
        return isinstance(panel := self.component, Panel) and (panel.menu or panel.pauses)

    def declarations(self) -> dict[str, Field]:
        fields = self.info.fields
        return {name: fields[name] for names in SECTIONS.values() for name in names if name in fields} | fields

    def problems(self, assets: Assets) -> Iterator[str]:
        widget = self.component
        if (first := widget_on(widget.object)) is not widget:
            yield f"An object shows one widget, and this has a {type(first).__name__}. Move the other to a child."
        if isinstance(widget, Bound):
            yield from bindings.problems(widget)
        if isinstance(widget, Ranged) and widget.maximum <= widget.minimum:
            yield "Its maximum must be more than its minimum."


class Widget(Component, abstract=True):
    """A rectangle on the screen. It lies in the nearest widget above it, or else in the window."""

    __slots__ = ()
    __greenroom__: ClassVar[WidgetState[Any]]

    anchor: Anchor = field("center", help="The corner or side that it keeps to, unless it is in a row or a column.")
    offset: Vector2 = field(min=-LONGEST, max=LONGEST, help="Moves it rightwards and downwards from there.")
    size: Vector2 = _size(240, 48)
    width_mode: SizeMode = field("fixed", help="Keep its size, fit what it holds, or fill the room that there is.")
    height_mode: SizeMode = field("fixed", help="The same for its height.")
    margin: float = field(0.0, min=0, max=LONGEST, help="Its distance from the edges that it keeps to or fills.")
    reference_size: float = field(
        720.0,
        min=0,
        max=LONGEST,
        help="For an outermost widget: the units in the window's shorter side. With 0, a unit is a pixel.",
    )
    opacity: float = field(1.0, min=0, max=1, help="Fades it, with all that it holds.")
    click_through: bool = field(False, help="Let clicks pass to what is behind it.")

    @property
    def box(self) -> tuple[float, float, float, float] | None:
        """Left, top, right and bottom, in pixels of a view of `scene.input.view_size`. None while it is hidden."""
        node = state_of(self).system.layout().nodes_by_object.get(self.object)
        return node.box if node else None


class Skinned(Widget, abstract=True):
    """A widget with a background: a rounded rectangle, or an image."""

    __slots__ = ()

    color: Color = _color(_WELL)
    corner_radius: float = _radius(10)
    skin: Asset = field(accepts="image", help="An image to draw in place of its background.")
    skin_border: Edges = field(help="The skin's left, top, right and bottom edges, in its pixels. They do not stretch.")
    skin_scale: float = field(1.0, min=0.01, max=100, help="How many units a pixel of those edges takes.")
    skin_tint: Color = field((1.0, 1.0, 1.0), help="Multiplies the skin's colours.")


class Lettered(Widget, abstract=True):
    """A widget with words of its own."""

    __slots__ = ()

    text: str = field("", help="What it says. {value} is its own value, and another {name} is one of scene.state.")
    text_color: Color = field(INK, help="The colour of the letters.")
    font_size: float = field(20.0, min=1, max=1000, help="The size of the letters.")
    font: Asset = field(accepts="font", help="A TrueType or OpenType file.")


class Bound(Widget, abstract=True):
    """A widget that can stand for a value of `scene.state`, or for a field."""

    __slots__ = ()

    state_name: Annotated[str, NameType("value", "None")] = field("", help="The value of scene.state to bind it to.")
    target: GameObject | None = field(None, help="The object with the field to bind it to. By default its own.")
    target_field: Annotated[str, NameType("field", "None")] = field("", help="That field, such as Light3D.intensity.")

    def _suited(self, given: Any) -> Any:
        """A bound value as this widget's own. None if it is of the wrong kind."""
        return given

    @property
    def shown(self) -> Any:
        """The value that it shows: what it is bound to, or else its own."""
        bound = bindings.read(self)
        suited = None if bound is None else self._suited(bound)
        return getattr(self, "value", None) if suited is None else suited


class Control(Widget, abstract=True):
    """A widget that the player works."""

    __slots__ = ()

    disabled: bool = field(False, help="Grey it out. It then takes no input.")
    accent: Color = field(ACCENT, help="The colour of its focus ring, and of its highlights.")

    @property
    def focused(self) -> bool:
        """Whether the keyboard and the gamepad work it."""
        return state_of(self).system.focus is self

    def focus(self) -> None:
        """Give it the keyboard and the gamepad. In a menu that has just been activated, it has them first."""
        if not self.object.active_in_hierarchy:
            raise InvalidValueError(f"{self.object.name!r} cannot take the focus while it is inactive.")
        state_of(self).system.give_focus(self)


class Ranged(Bound, abstract=True):
    """A widget that shows a number between two others."""

    __slots__ = ()

    value: float = field(0.5, help="The number. What it is bound to shows in its place.")
    minimum: float = field(0.0, help="The value at which it is empty.")
    maximum: float = field(1.0, help="The value at which it is full.")
    fill_skin: Asset = field(accepts="image", help="An image for the filled part, with the same edges as the skin.")

    def _suited(self, given: Any) -> float | None:
        return float(given) if isinstance(given, Real) and abs(cast(float, given)) < 1e308 else None

    @property
    def share(self) -> float:
        """How full it is, from 0 to 1."""
        span = self.maximum - self.minimum
        return min(max(float(self.shown - self.minimum) / span, 0.0), 1.0) if span > 0 and isfinite(span) else 0.0


class Panel(Bound, Skinned, Component):
    """Holds other widgets and labels: freely, in a row or in a column. It can be a menu."""

    __slots__ = ()

    size: Vector2 = _size(360, 240)
    color: Color = _color((0.09, 0.105, 0.14, 0.96))
    corner_radius: float = _radius(16)
    layout: Literal["free", "row", "column"] = field("free", help="How its children are placed. Free is by anchors.")
    padding: Vector2 = field(min=0, max=LONGEST, help="The space inside its sides, and inside its top and bottom.")
    gap: float = field(12.0, min=0, max=LONGEST, help="The space between two children.", when=_STACKED)
    justify: Literal["start", "center", "end", "spread"] = field(
        "center", help="Where the children go along the row or the column.", when=_STACKED
    )
    align: Literal["start", "center", "end"] = field("center", help="Where they go across it.", when=_STACKED)
    shadow: float = field(24.0, min=0, max=1000, help="How far its shadow reaches, if it has no skin.")
    menu: bool = field(False, help="While it shows, it has the focus, frees the mouse and takes every click.")
    pauses: bool = field(False, help="Pause the game while it shows.")
    disabled: bool = field(False, help="Grey out the controls in it.")


class Button(Control, Lettered, Skinned, Component):
    """A button, which a click, Enter, Space or a gamepad presses."""

    __slots__ = ()

    text: str = field("Button", help="What it says. A {name} shows that value of scene.state.")
    color: Color = _color((0.2, 0.23, 0.3))


class Picture(Widget, Component):
    """An image on the screen, such as a logo or an icon."""

    __slots__ = ()

    size: Vector2 = _size(128, 128)
    image: Asset = field(accepts="image", help="With none, it is a plain rectangle.")
    color: Color = field((1.0, 1.0, 1.0), help="Multiplies the image's colours.")
    fit: Literal["contain", "cover", "stretch"] = field(
        "contain", help="Show all of the image, crop it to the rectangle, or stretch it."
    )
    corner_radius: float = _radius(0)
    crisp: bool = field(False, help="Keep the edges of its pixels sharp, for pixel art.")


class Bar(Ranged, Lettered, Skinned, Component):
    """Shows how much of something there is, such as health or progress."""

    __slots__ = ()

    size: Vector2 = _size(240, 24)
    font_size: float = field(15.0, min=1, max=1000, help="The size of the letters.")
    fill_color: Color = field((0.24, 0.72, 0.45), help="The colour of the filled part.")
    direction: Literal["right", "left", "up", "down"] = field("right", help="The way in which it fills.")


class Slider(Ranged, Control, Skinned, Component):
    """Sets a number, by a drag or with left and right."""

    __slots__ = ()

    size: Vector2 = _size(240, 32)
    color: Color = _color((0.25, 0.28, 0.36))
    step: float = field(0.0, min=0, help="If not 0, the value keeps to multiples of this from the minimum.")
    knob_skin: Asset = field(accepts="image", help="An image for the knob.")


class Toggle(Bound, Control, Lettered, Skinned, Component):
    """A switch, with its words beside it."""

    __slots__ = ()

    size: Vector2 = _size(240, 36)
    color: Color = _color((0.25, 0.28, 0.36))
    corner_radius: float = _radius(14)
    text: str = field("Toggle", help="What it says. A {name} shows that value of scene.state.")
    value: bool = field(False, help="Whether it is on. What it is bound to replaces this.")
    fill_skin: Asset = field(accepts="image", help="The skin while it is on.")
    knob_skin: Asset = field(accepts="image", help="An image for the knob.")

    def _suited(self, given: Any) -> bool | None:
        return bool(given) if isinstance(given, Real) else None


class TextBox(Bound, Control, Lettered, Skinned, Component):
    """One line for the player to type in."""

    __slots__ = ()

    text: str = field("", help="A hint that shows while it is empty.")
    value: str = field("", help="What has been typed. What it is bound to replaces this.")
    max_length: int = field(100, min=1, max=MOST_TYPED, help="The most characters that can be typed.")

    def _suited(self, given: Any) -> str | None:
        return given if isinstance(given, str) else None


def widget_on(obj: GameObject) -> Widget | None:
    return next((each for each in components_of(obj).values() if isinstance(each, Widget)), None)


def lineage(obj: GameObject | None) -> Iterator[GameObject]:
    """An object, and then each one above it."""
    while obj is not None:
        yield obj
        obj = obj.parent


def is_in_widget(obj: GameObject) -> bool:
    """The tweens and the timeline of such an object run on while the game is paused."""
    return obj.alive and any(map(widget_on, lineage(obj)))


def value_above(obj: GameObject) -> Any:
    """What `{value}` stands for in a label: the value of the nearest widget that has one. None if there is none."""
    widgets = map(widget_on, lineage(obj))
    return next((value for each in widgets if isinstance(each, Bound) and (value := each.shown) is not None), None)

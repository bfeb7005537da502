"""The registry through which features and plug-ins extend the editor."""

from __future__ import annotations

import importlib
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING, Any, NamedTuple

from greenroom.scene.component import Component
from greenroom.scene.component_state import class_info
from greenroom.scene.field_types import FieldType
from greenroom.scene.internal import components_of
from greenroom.scene.objects import Actor, GameObject

if TYPE_CHECKING:
    from pyglm import glm

    from greenroom.spatial.index import Surface

    from .editor import Editor
    from .panels.inspector.slot import Slot
    from .service import Service

Widget = Callable[["Slot"], None]
Section = Callable[["Editor", list[Any]], None]
Maker = Callable[[], Component | list[Component]]
Converter = Callable[[str, Actor], None]


@dataclass(frozen=True)
class Traits:
    """How the editor treats a class of component."""

    icon: str
    rank: int
    """An object shows the icon of its component with the lowest rank."""
    in_create_menu: bool = True
    dimensions: int = 0
    """2 or 3 for a component that is drawn. A scene with only 2D components opens in the 2D view."""
    is_light: bool = False
    """Whether it stays on when a selection is isolated."""
    faces_surfaces: bool = False
    """Whether surface snapping aligns its +Z with the normal, instead of its +Y."""
    is_backdrop: Callable[[Any, bool], bool] = lambda component, is_large: False
    """Whether an image dropped on it is placed in front of it, instead of becoming its texture.

    It is told whether the object spans half of the view.
    """
    cell: Callable[[Any], tuple[float, float]] | None = None
    """For a component that is made of cells, their size. A new one is put a whole number of them from the origin."""
    paint_face: Callable[[Surface, str], None] | None = None
    """Gives a material that is dropped with Shift held to the one face at a point."""


class Preset(NamedTuple):
    """An entry of the Create menu."""

    submenu: str
    label: str
    icon: str
    make: Maker


class FileKind(NamedTuple):
    """How the editor shows and uses a kind of asset that a feature adds."""

    thumbnail: Callable[[str, int], Any]
    """Takes a path and a side, and returns that square's RGBA pixels. It is called on a worker thread."""
    actions: Callable[[Editor, str], dict[str, Callable[[], object]]]
    """The entries of a file's menu. The first is what a double click does."""
    place: Callable[[Editor, list[str], glm.dvec3], None]
    """Creates objects from files that are dropped into the viewport."""


class EditorRegistry:
    def __init__(self) -> None:
        self.services: list[type[Service]] = []
        self.traits: dict[str, Traits] = {}
        self.presets: list[Preset] = []
        self.widgets: dict[type[FieldType] | str, Widget] = {}
        self.headings: dict[str, str] = {}
        self.sections: dict[str, list[Section]] = {}
        self.converters: dict[str, Converter] = {}
        self.file_kinds: dict[str, FileKind] = {}
        """By what an Asset field `accepts`."""
        self.place_images: Callable[[Editor, list[str], glm.dvec3, GameObject | None], None] | None = None
        """Creates objects from images and atlases that are dropped on empty space, or on the backdrop given last."""
        self.pasters: list[Callable[[Editor, str], bool]] = []
        """Each is offered clipboard text that holds no objects, and returns whether it was its own."""
        self.binding_places: list[tuple[str, ...]] = []
        """Where components name a binding: a field, and the keys inside its value. These follow a rename."""

    def add_services(self, *classes: type[Service]) -> None:
        """Register panels, tools and other services. The editor creates one of each, and calls them in this order."""
        self.services += classes

    def describe(self, component: str, icon: str, **traits: Any) -> None:
        self.traits[component] = Traits(icon, **traits)

    def add_preset(self, submenu: str, label: str, icon: str, make: Maker) -> None:
        self.presets.append(Preset(submenu, label, icon, make))

    def add_widget(self, what: type[FieldType] | str, widget: Widget) -> None:
        """Register a widget for a field type and its subclasses, or for one field, such as "Animator3D.autoplay"."""
        self.widgets[what] = widget

    def add_heading(self, after: str, text: str) -> None:
        """Start a group of fields in the inspector after one field, such as "ParticleSystem.seed"."""
        self.headings[after] = text

    def add_section(self, component: str, section: Section) -> None:
        """Register a section to draw under a component's fields, or under any script's with "Script".

        One script is named by its class. It is called with that component of each selected object.
        """
        self.sections.setdefault(component, []).append(section)

    def add_converter(self, suffix: str, converter: Converter) -> None:
        """Register a function that builds ordinary objects from a file, under a new Actor, when it is imported."""
        self.converters[suffix] = converter

    def traits_on(self, obj: GameObject) -> list[tuple[Component, Traits]]:
        families = [(each, class_info(class_info(each).family).key) for each in components_of(obj).values()]
        return [(each, self.traits[family]) for each, family in families if family in self.traits]


@cache
def editor_registry() -> EditorRegistry:
    made = EditorRegistry()
    importlib.import_module("greenroom.editor.features").register_all(made)
    return made

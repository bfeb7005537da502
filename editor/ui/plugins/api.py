"""`Plugin`, the editor as a plug-in sees it. Its members without an underscore are public."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path
from typing import Any, Literal, TypeVar, get_args

import numpy as np
from imgui_bundle import icons_fontawesome_6 as fa
from imgui_bundle import imgui
from pyglm import glm

from greenroom.api import Scene
from greenroom.core.errors import InvalidTypeError, InvalidValueError, did_you_mean
from greenroom.editor.model.browsing import USABLE
from greenroom.editor.model.placing.shapes import boxes_of
from greenroom.scene.component import Component, short_name
from greenroom.scene.component_state import class_info
from greenroom.scene.objects import Actor, GameObject
from greenroom.scene.values import shown, triple
from greenroom.spatial.rays import Ray, unit

from ..menus import MENUS, chord
from ..panels.viewport.stage import Stage
from ..service import Command
from ..services.files import PLACEABLE
from ..widgets import literal
from . import parts
from .host import Host
from .viewport import Point, SurfaceHit, Tool, Viewport, objects_of, public_hit, subtrees

Level = Literal["info", "warning", "error"]
Action = TypeVar("Action", bound=Callable[[], object])
Overlay = TypeVar("Overlay", bound=Callable[[Viewport], object])
Section = TypeVar("Section", bound=Callable[[list[Any]], object])
Importer = TypeVar("Importer", bound=Callable[[Path, Actor], object])
T = TypeVar("T", bound=Tool)
_MODIFIERS = ("Ctrl", "Alt", "Shift")


class Plugin:
    """What a plug-in's `register(plugin)` is given. Its decorators add to the editor, and work only in that call."""

    def __init__(self, host: Host) -> None:
        self._host, self._editor = host, host.editor
        self._added: list[Command] = []

    def command(
        self,
        label: str,
        *,
        menu: str = "Tools",
        shortcut: str = "",
        icon: str = "",
        enabled: Callable[[], object] | None = None,
    ) -> Callable[[Action], Action]:
        """Add a function to a menu, such as "Tools/Rocks", and to the palette. Each run is one undo step."""
        host, path = self._host, "/".join(literal(each.strip()) for each in menu.strip("/").split("/"))
        if path.partition("/")[0] not in MENUS:
            raise InvalidValueError(f"menu must begin with one of {', '.join(MENUS)}, not {shown(menu)}.")
        keys, glyph = self._claim(path, label, shortcut), _glyph(icon)
        allowed = partial(host.ask, f"`enabled` of {label}", enabled) if enabled else lambda: True

        def add(function: Action) -> Action:
            run = partial(host.step, label.rstrip("…"), function)
            host.registry.add_services(parts.command_part(Command(path, label, run, keys, glyph, allowed, group=60)))
            return function

        return add

    def panel(
        self, title: str, *, dock: parts.Dock = "bottom", icon: str = "puzzle-piece"
    ) -> Callable[[Action], Action]:
        """Add a dockable panel, which the function fills with ImGui items. `dock` is where it first appears."""
        if dock not in get_args(parts.Dock):
            raise InvalidValueError(f"dock takes one of {get_args(parts.Dock)}, not {shown(dock)}.")
        self._claim("Window", name := literal(_name(title)))
        glyph = _glyph(icon)

        def add(function: Action) -> Action:
            self._host.registry.add_services(parts.panel_part(self._host, name, glyph, dock, function))
            return function

        return add

    def tool(self, name: str, *, shortcut: str = "", icon: str = "puzzle-piece") -> Callable[[type[T]], type[T]]:
        """Add a subclass of Tool to the viewport's toolbar. One instance is made, with no arguments."""
        keys, glyph = self._claim("View/Tool", name, shortcut), _glyph(icon)

        def add(cls: type[T]) -> type[T]:
            if not (isinstance(cls, type) and issubclass(cls, Tool)):
                raise InvalidTypeError(f"tool decorates a subclass of greenroom.editor.Tool, not {shown(cls)}.")
            self._host.registry.add_services(parts.tool_part(self._host, name, glyph, keys, cls()))
            return cls

        return add

    def overlay(self, name: str) -> Callable[[Overlay], Overlay]:
        """Add a function that draws on a Viewport in every frame. View > Show switches it off and on."""
        self._claim("View/Show", name)

        def add(function: Overlay) -> Overlay:
            self._host.registry.add_services(parts.overlay_part(self._host, name, function))
            return function

        return add

    def section(self, component: type[Component]) -> Callable[[Section], Section]:
        """Add ImGui items under a component's fields. The function gets that component of each selected object."""
        self._check_registering()
        if not (isinstance(component, type) and issubclass(component, Component)):
            raise InvalidTypeError(f"section takes a component's class, such as gr.Light3D, not {shown(component)}.")
        name = short_name(class_info(component).key)

        def add(function: Section) -> Section:
            self._host.registry.add_section(name, parts.section_part(self._host, name, function))
            return function

        return add

    def importer(self, *suffixes: str) -> Callable[[Importer], Importer]:
        """Add a file format to Import. The function gets the file and a new Actor, and builds objects under that."""
        self._check_registering()
        if not suffixes or not all(isinstance(each, str) and each[:1] == "." and each[1:] for each in suffixes):
            raise InvalidValueError(f'importer takes one or more suffixes, such as ".csv", not {shown(suffixes)}.')
        registries = [*self._editor.registries, self._host.registry]
        for suffix in map(str.lower, suffixes):
            # A suffix must not be, or end, one that the editor knows, as ".json" ends ".scene.json".
            is_built_in = any(each.endswith(suffix) for each in (*PLACEABLE, *USABLE))
            if is_built_in or any(suffix in each.converters for each in registries):
                raise InvalidValueError(f"{suffix} files have an importer already.")

        def add(function: Importer) -> Importer:
            for suffix in suffixes:
                self._host.registry.add_converter(suffix.lower(), parts.converter_part(self._host, function))
            return function

        return add

    def on_unload(self, function: Action) -> Action:
        """Have a function called when this version of the plug-in is replaced or goes, to stop what it started."""
        self._host.cleanups.append(function)
        return function

    @property
    def scene(self) -> Scene:
        """The scene in front, or its playing copy during Play. It changes, so read it at each use."""
        return self._editor.shown.scene

    @property
    def selection(self) -> list[GameObject]:
        """A copy of the selected objects, in the order of selection. Assign to select others."""
        return list(self._editor.shown.selection.objects)

    @selection.setter
    def selection(self, objects: Iterable[GameObject]) -> None:
        self._editor.shown.selection.set(objects_of(self._editor.shown.graph, objects))

    @property
    def playing(self) -> bool:
        """Whether `scene` is the copy that Play runs."""
        return self._editor.playing is not None

    @property
    def project(self) -> Path:
        """The top folder of the scene's project."""
        return Path(self._editor.home.project)

    @property
    def settings(self) -> dict[str, Any]:
        """The plug-in's own JSON values. They last across reloads and runs, and are kept with the user's settings."""
        return self._host.settings

    def message(self, text: str, level: Level = "info") -> None:
        """Show a message in the corner and in the console."""
        if level not in get_args(Level):
            raise InvalidValueError(f"level takes one of {get_args(Level)}, not {shown(level)}.")
        self._editor.messages.add(level, str(text))

    def undo_label(self, label: str) -> None:
        """Name the undo step of the edits that this command, stroke, panel or section is making."""
        self._host.undo_label = str(label)

    def later(self, label: str, function: Callable[[], object]) -> None:
        """Run a function before the next frame, as a command. This is the one member that a thread may use."""
        self._editor.later(partial(self._host.step, label, function), label)

    def bounds(self, obj: GameObject) -> tuple[glm.dvec3, glm.dvec3]:
        """The low and the high corner of the world box around an object and its descendants."""
        document = self._editor.shown
        if not objects_of(document.graph, [obj]):
            raise InvalidValueError("An object that was destroyed has no bounds.")
        low, high = boxes_of(document.engine.spatial, [obj], fitted=True)[0].tolist()
        return glm.dvec3(*low), glm.dvec3(*high)

    def raycast(self, origin: Point, direction: Point, ignore: Iterable[GameObject] = ()) -> SurfaceHit | None:
        """The first visible surface along a ray, or None. It passes through `ignore` and their descendants."""
        stage = self._editor.service(Stage)
        ray = Ray(np.array(triple(origin, "origin")), unit(np.array(triple(direction, "direction"))))
        if not ray.direction.any():
            raise InvalidValueError("direction must not be zero.")
        ignored = subtrees(stage.document.graph, ignore)
        with np.errstate(all="ignore"):
            found = stage.shapes.cast(ray, ignored | stage.row_flags.hidden)
        return public_hit(found) if found else None

    def _check_registering(self) -> None:
        if not self._host.registering:
            raise InvalidValueError("A plug-in adds to the editor only while its `register` runs.")

    def _claim(self, menu: str, label: str, shortcut: str = "") -> tuple[str, ...]:
        """Reserve a menu entry. Returns its shortcuts: none if the one that it asks for is in use."""
        self._check_registering()
        others, keys = [*self._editor.commands(), *self._added], _shortcuts(shortcut)
        if (menu, _name(label)) in [(each.menu, each.label) for each in others]:
            raise InvalidValueError(f"{menu.replace('/', ' > ')} has {label!r} already. Choose another name.")
        if keys and (holder := next((each for each in others if chord(keys[0]) in map(chord, each.keys)), None)):
            name = self._host.source.name
            self.message(f"{name}: {keys[0]} belongs to {holder.label!r}, so {label!r} has no shortcut.", "warning")
            keys = ()
        self._added.append(Command(menu, label, lambda: None, keys))
        return keys


def _name(text: str) -> str:
    if not (isinstance(text, str) and text.strip()):
        raise InvalidValueError(f'The decorator takes a name, as in @plugin.command("Scatter"), not {shown(text)}.')
    return text


def _shortcuts(text: str) -> tuple[str, ...]:
    """A shortcut in the editor's own spelling, so that "shift + ctrl + k" gives "Ctrl+Shift+K"."""
    if not text:
        return ()
    *held, key = [each.strip().title() for each in text.split("+")]
    try:
        is_key = imgui.Key.tab <= chord(key) < imgui.Key.mod_ctrl
    except (AttributeError, TypeError):
        is_key = False
    if not (is_key and set(held) <= set(_MODIFIERS)):
        raise InvalidValueError(f'{shown(text)} is not a shortcut. Write one like "Ctrl+Shift+K", "Alt+1" or "F6".')
    return ("+".join([*(each for each in _MODIFIERS if each in held), key]),)


def _glyph(icon: str) -> str:
    """The character of a Font Awesome icon, by its name there."""
    if not icon:
        return ""
    if not (glyph := getattr(fa, f"ICON_FA_{icon.upper().replace('-', '_')}", "")):
        known = [name[8:].lower().replace("_", "-") for name in dir(fa) if name.startswith("ICON_FA_")]
        raise InvalidValueError(f"Font Awesome 6 has no icon {icon!r}.{did_you_mean(icon, known)}")
    return str(glyph)

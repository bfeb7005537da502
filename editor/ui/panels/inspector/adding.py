"""The Add component button and its list."""

from __future__ import annotations

import inspect
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from imgui_bundle import icons_fontawesome_6 as fa
from imgui_bundle import imgui

from greenroom.core.collector import collector_paused
from greenroom.editor.model.multi_edit import Objects
from greenroom.editor.model.project_files import short_path
from greenroom.editor.model.scripts import script_keys
from greenroom.editor.ui.icons import component_icon
from greenroom.editor.ui.picker import Option, Picker, narrowed
from greenroom.editor.ui.service import Service
from greenroom.editor.ui.services.project import ProjectFiles
from greenroom.editor.ui.services.scripts import Scripts
from greenroom.editor.ui.widgets import em
from greenroom.scene.component import Component, short_name
from greenroom.scene.internal import components_of
from greenroom.scene.objects import GameObject
from greenroom.scene.registry import BUILT_IN
from greenroom.storage.dependencies import script_file

if TYPE_CHECKING:
    from greenroom.editor.ui.editor import Editor


class AddListener(Service):
    def component_added(self, component: Component) -> None:
        """Called after Add component has put a built-in one on an object, in the same undo step."""
        raise NotImplementedError


def draw_add_button(editor: Editor, chosen: Objects, open_now: bool, reveal: Callable[[str], object]) -> None:
    """Draw the button and its popup. `reveal` is called with the key of the chosen component."""
    imgui.dummy((0, em(0.3)))
    if imgui.button(f"{fa.ICON_FA_CIRCLE_PLUS}  Add component", (-1, 0)) or open_now:
        imgui.open_popup("Add component")
    editor.service(Picker).popup("Add component", lambda: partial(narrowed, _options(editor, chosen, reveal)))


def _options(editor: Editor, chosen: Objects, reveal: Callable[[str], object]) -> list[Option]:
    def option(key: str, add: Callable[[], object], detail: str = "", help: str = "") -> Option:
        def choose() -> None:
            reveal(key)
            add()

        return Option(component_icon(key), short_name(key), choose, detail, help)

    shared = {group.key for group in chosen.components()[0]}
    options = []
    for key, cls in sorted(BUILT_IN.items()):
        if key not in shared:
            summary = inspect.cleandoc(cls.__doc__ or "").partition("\n")[0]
            options.append(option(key, partial(_add, editor, chosen.objects, key, cls), help=summary))
    scripts, project = editor.service(Scripts), editor.service(ProjectFiles)
    for key in script_keys(project.files((".py",))):
        if key not in shared:
            add = partial(scripts.add, chosen.objects, key)
            options.append(option(key, add, short_path(script_file(key), project.folder)))

    def new_script() -> None:
        # A new script goes to the selection, which a locked inspector may not be showing.
        if editor.shown.selection.objects != chosen.objects:
            editor.shown.selection.set(chosen.objects)
        scripts.new_script()

    return [*options, Option(fa.ICON_FA_FILE_CODE, "New script…", new_script)]


def _add(editor: Editor, objects: list[GameObject], key: str, make: Callable[[], Component]) -> None:
    listeners = editor.parts(AddListener)
    with editor.shown.history.step(""), collector_paused():
        for obj in objects:
            if obj.alive and key not in components_of(obj):
                component = obj.add(make())
                for listener in listeners:
                    listener.component_added(component)
